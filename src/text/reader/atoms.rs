//! From the text of a token to a number or a symbol.

use super::parser::{Dialect, Reader};
use super::readtable::Case;
use crate::data::error::{Fault, Result};
use crate::data::heap::Value;
use crate::data::number;
use crate::text::tokens::is_zero_width;

/// A token with its escapes removed and its case converted.
struct Spelling {
    text: String,
    /// The offsets of the colons that were not escaped.
    colons: Vec<usize>,
    has_escapes: bool,
}

/// Each character of a token, and whether it is escaped.
fn characters(token: &str, dialect: Dialect) -> impl Iterator<Item = (char, bool)> {
    let (mut rest, mut is_barred) = (token.chars(), false);
    std::iter::from_fn(move || {
        loop {
            let character = rest.next()?;
            match dialect.role(character) {
                '\\' => return Some((rest.next()?, true)),
                '|' => is_barred = !is_barred,
                _ if is_zero_width(character) && !is_barred => {}
                _ => return Some((character, is_barred)),
            }
        }
    })
}

fn only(mut converted: impl ExactSizeIterator<Item = char>) -> Option<char> {
    converted.next().filter(|_| converted.len() == 0)
}

fn spell(token: &str, dialect: Dialect) -> Spelling {
    let has = |test: fn(char) -> bool| {
        characters(token, dialect).any(|(character, is_escaped)| !is_escaped && test(character))
    };
    let case = match dialect.readtable.map_or(Case::Upcase, |readtable| readtable.case.get()) {
        Case::Invert if !has(char::is_uppercase) => Case::Upcase,
        Case::Invert if !has(char::is_lowercase) => Case::Downcase,
        case => case,
    };
    let mut spelling = Spelling {
        text: String::with_capacity(token.len()),
        colons: Vec::new(),
        has_escapes: token.contains(|character| matches!(dialect.role(character), '\\' | '|')),
    };
    for (character, is_escaped) in characters(token, dialect) {
        if character == ':' && !is_escaped {
            spelling.colons.push(spelling.text.len());
        }
        spelling.text.push(match case {
            _ if is_escaped => character,
            Case::Upcase if character.is_ascii() => character.to_ascii_uppercase(),
            Case::Upcase => only(character.to_uppercase()).unwrap_or(character),
            Case::Downcase => only(character.to_lowercase()).unwrap_or(character),
            Case::Preserve | Case::Invert => character,
        });
    }
    spelling
}

impl Reader<'_, '_> {
    pub(super) fn atom(&mut self, token: &str) -> Result<Value> {
        let Spelling { text, colons, has_escapes } = spell(token, self.dialect);
        if !has_escapes {
            if let Some(number) = self.number(&text, self.base)? {
                return Ok(number);
            }
            if text.bytes().all(|byte| byte == b'.') {
                return Err(Fault::MisplacedDot.raise());
            }
        }
        let packages = &self.vm.packages;
        let (prefix, name, is_internal) = match colons[..] {
            [] => return Ok(packages.intern(self.vm, &text, self.package)),
            [colon] => (&text[..colon], &text[colon + 1..], false),
            [first, second] if second == first + 1 => (&text[..first], &text[second + 1..], true),
            _ => {
                return Err(Fault::TooManyColons { token: token.into() }.raise());
            }
        };
        if prefix.is_empty() {
            return Ok(self.vm.keyword(name));
        }
        let Some(package) = self.vm.package_named(prefix)? else {
            let error = Fault::UnknownPackagePrefix { name: prefix.into() }.raise();
            return Err(if name.is_empty() {
                error.with_hint(format!(
                    "a colon marks a package; write |{text}| for a symbol that ends in one"
                ))
            } else {
                error
            });
        };
        let packages = &self.vm.packages;
        if is_internal || package == packages.keyword {
            return Ok(packages.intern(self.vm, name, package));
        }
        match package.external(name) {
            Some(symbol) => Ok(symbol),
            // One of CLISP's extensions that we lack is an error only if it is used.
            None if package == packages.ext => Ok(packages.intern(self.vm, name, package)),
            None => self.vm.missing_symbol(package, name).ok_or_else(|| {
                Fault::NotExternal { package: package.name(), name: name.into() }.raise()
            }),
        }
    }

    pub(super) fn number(&self, text: &str, radix: u32) -> Result<Option<Value>> {
        if radix <= 10
            && !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
        {
            return Ok(None);
        }
        match number::parse(text, radix, self.float_format) {
            Ok(number) => Ok(number.map(|number| self.vm.number(number))),
            Err(error) => {
                Err(Fault::BadNumber { text: text.into(), why: error.to_string() }.raise())
            }
        }
    }

    pub(super) fn uninterned(&self, token: &str) -> Result<Value> {
        match spell(token, self.dialect) {
            Spelling { text, colons, .. } if colons.is_empty() => {
                Ok(self.vm.make_symbol(text, Value::NIL))
            }
            _ => Err(Fault::ColonInUninterned.raise()),
        }
    }
}
