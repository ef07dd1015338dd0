//! The text of objects that have no parts to wrap.

use std::cell::Cell;
use std::fmt::Write;

use super::settings::Case;
use super::{Settings, symbols};
use crate::data::characters;
use crate::data::heap::{Elements, Value};
use crate::data::number::{FloatFormat, Number};
use crate::data::pathname::Pathname;
use crate::runtime::Vm;

/// Appends the text of `object`. Returns false, having added nothing, if it is not such an atom.
#[inline]
pub fn spell(vm: &Vm, text: &mut String, object: Value, settings: &Settings) -> bool {
    if object.is_symbol() {
        symbols::spell(vm, text, object, settings);
    } else if let (Some(integer), 10, false) = (object.as_fixnum(), settings.base, settings.radix) {
        let _ = write!(text, "{integer}");
    } else if let Some(elements) = object.as_vector() {
        return spell_vector(text, elements, settings);
    } else if let Some(character) = object.as_char() {
        spell_character(text, character, settings);
    } else if let Some(number) = object.as_number().filter(|number| number.is_real()) {
        spell_real(text, &number, settings);
    } else if let Some(pathname) = object.foreign::<Pathname>() {
        text.push_str(if settings.escape { "#P" } else { "" });
        spell_string(text, pathname.to_string().chars(), settings.escape);
    } else {
        return false;
    }
    true
}

/// Appends a string or a bit vector, and returns false for any other vector.
pub fn spell_vector(text: &mut String, elements: Elements, settings: &Settings) -> bool {
    match elements.slice(0, settings.brief.unwrap_or(usize::MAX)) {
        Elements::Characters(characters) => {
            spell_string(text, characters.iter().map(Cell::get), settings.escape)
        }
        Elements::Bits(bits) if settings.array => {
            text.push_str("#*");
            text.extend(bits.values().map(|bit| if bit { '1' } else { '0' }));
        }
        _ => return false,
    }
    true
}

fn spell_string(text: &mut String, characters: impl Iterator<Item = char>, escape: bool) {
    if escape { spell_quoted(text, characters, '"') } else { text.extend(characters) }
}

pub fn spell_quoted(text: &mut String, characters: impl Iterator<Item = char>, quote: char) {
    text.push(quote);
    for character in characters {
        if character == quote || character == '\\' {
            text.push('\\');
        }
        text.push(character);
    }
    text.push(quote);
}

fn spell_character(text: &mut String, character: char, settings: &Settings) {
    if !settings.escape {
        return text.push(character);
    }
    text.push_str("#\\");
    match characters::name_of(character) {
        Some(name) if settings.case == Case::Lower => text.push_str(&name.to_lowercase()),
        Some(name) => text.push_str(&name),
        None => text.push(character),
    }
}

fn spell_real(text: &mut String, number: &Number, settings: &Settings) {
    // Working out even the first digits of a huge number takes longer than a report should.
    const HUGE_BITS: usize = 1 << 16;
    if settings.brief.is_some() && number.bit_count() > HUGE_BITS {
        let digits = (number.bit_count() as f64 * std::f64::consts::LOG10_2) as usize;
        return text.push_str(&format!("#<number of about {digits} digits>"));
    }
    let is_integer = matches!(number, Number::Integer(_));
    let base = if settings.readably { 10 } else { settings.base };
    if settings.radix && number.is_rational() {
        let _ = match base {
            2 => write!(text, "#b"),
            8 => write!(text, "#o"),
            16 => write!(text, "#x"),
            10 if is_integer => Ok(()),
            _ => write!(text, "#{base}r"),
        };
    }
    // To be read back under any default, a float needs its own exponent marker.
    let default = match number.float_format() {
        Some(FloatFormat::Single) if settings.readably => FloatFormat::Double,
        Some(_) if settings.readably => FloatFormat::Single,
        _ => settings.float_format,
    };
    text.push_str(&number.to_text(base, default));
    if settings.radix && is_integer && base == 10 {
        text.push('.');
    }
}
