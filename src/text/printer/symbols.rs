//! The text of a symbol: its package prefix, its letter case and its escapes.

use super::Settings;
use super::atoms::spell_quoted;
use super::settings::Case;
use crate::data::characters::{downcase, is_alphanumeric, upcase};
use crate::data::heap::{Value, sym};
use crate::data::objects::package::Package;
use crate::runtime::Vm;
use crate::text::reader::readtable::Case::{Downcase, Invert, Upcase};
use crate::text::reader::readtable::Readtable;

pub fn spell(vm: &Vm, text: &mut String, symbol: Value, settings: &Settings) {
    let name = vm.symbol(symbol).name();
    if settings.escape {
        spell_prefix(vm, text, symbol, settings);
    }
    spell_name(vm, text, name, settings);
}

fn spell_prefix(vm: &Vm, text: &mut String, symbol: Value, settings: &Settings) {
    let name = vm.symbol(symbol).name();
    let is_accessible =
        || vm.current_package().find(name).is_some_and(|(found, _)| found == symbol);
    match vm.symbol(symbol).package.get().foreign::<Package>() {
        Some(home) if home == vm.packages.keyword => text.push(':'),
        None => text.push_str(if settings.gensym { "#:" } else { "" }),
        Some(_) if !settings.readably && is_accessible() => {}
        Some(home) => {
            spell_name(vm, text, &home.name(), settings);
            text.push_str(if home.external(name).is_some() && !settings.readably {
                ":"
            } else {
                "::"
            });
        }
    }
}

/// Appends a name so that the reader, with the present readtable, would make that name of it.
pub fn spell_name(vm: &Vm, text: &mut String, name: &str, settings: &Settings) {
    let has_upper = || name.chars().any(|character| downcase(character) != character);
    let has_lower = || name.chars().any(|character| upcase(character) != character);
    let readtable = vm.variable(sym::READTABLE).foreign::<Readtable>();
    let reading = readtable.map_or(Upcase, |readtable| readtable.case.get());
    let would_change =
        || (reading == Upcase && has_lower()) || (reading == Downcase && has_upper());
    if settings.readably || (settings.escape && (would_change() || needs_bars(name, settings.base)))
    {
        return spell_quoted(text, name.chars(), '|');
    }
    match (reading, settings.case) {
        (Upcase, Case::Lower) => text.extend(name.chars().map(downcase)),
        (Downcase, Case::Upper) => text.extend(name.chars().map(upcase)),
        (Invert, _) if !has_lower() => text.extend(name.chars().map(downcase)),
        (Invert, _) if !has_upper() => text.extend(name.chars().map(upcase)),
        (Upcase | Downcase, Case::Capitalized) => {
            let mut in_word = false;
            text.extend(name.chars().map(|character| {
                match (std::mem::replace(&mut in_word, is_alphanumeric(character)), reading) {
                    (true, Upcase) => downcase(character),
                    (false, Downcase) => upcase(character),
                    _ => character,
                }
            }));
        }
        _ => text.push_str(name),
    }
}

fn needs_bars(name: &str, base: u32) -> bool {
    let is_syntax = |character: char| {
        matches!(character, '(' | ')' | '\'' | '"' | '`' | ',' | ';' | ':' | '|' | '\\')
            || character.is_whitespace()
            || character.is_control()
    };
    name.bytes().all(|byte| byte == b'.')
        || name.starts_with('#')
        || name.contains(is_syntax)
        || is_potential_number(name, base)
}

/// Whether the standard reserves this token for numbers (section 2.3.1.1).
fn is_potential_number(name: &str, base: u32) -> bool {
    let radix = if name.contains('.') { 10 } else { base.max(10) };
    let is_digit = |byte: u8| char::from(byte).is_digit(radix);
    let bytes = name.as_bytes();
    let is_letter_at = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_alphabetic);
    let may_stand = |(index, &byte): (usize, &u8)| {
        let is_lone_letter =
            is_letter_at(index) && !is_letter_at(index.wrapping_sub(1)) && !is_letter_at(index + 1);
        is_digit(byte) || b"+-/.^_".contains(&byte) || is_lone_letter
    };
    bytes.first().is_some_and(|&first| is_digit(first) || b"+-.^_".contains(&first))
        && bytes.iter().any(|&byte| is_digit(byte))
        && !name.ends_with(['+', '-'])
        && bytes.iter().enumerate().all(may_stand)
}
