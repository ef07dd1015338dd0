//! The directives that print an object, an integer or a character, and their padding.

use dashu_int::IBig;

use super::{Arguments, Call, Formatter, words};
use crate::data::characters;
use crate::data::error::Condition;
use crate::data::error::{Error, Result};
use crate::data::heap::Value;
use crate::data::number::Number;
use crate::runtime::Checkpoint;
use crate::text::printer::{self, Item, Settings};
use crate::text::streams::column_after;

/// The columns that a text takes, with line ends and tabs counting for none.
pub fn width(text: &str) -> usize {
    text.split(['\n', '\t']).map(|line| column_after(0, line)).sum()
}

impl Formatter<'_> {
    /// `~A` and `~S`
    pub(super) fn object(
        &mut self,
        call: &Call,
        object: Value,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        let settings = Settings::current(self.vm, Some(call.directive.letter == 'S'))?;
        let as_empty_list = call.directive.colon && object.is_nil();
        let (columns, least_padding) = (call.count(0, 0)?, call.count(2, 0)?);
        if columns == 0 && least_padding == 0 && !as_empty_list {
            return self.output.print(self.vm, object, settings, Some(checkpoint));
        }
        let item = if as_empty_list { "()".into() } else { Item::Object(object) };
        let text = printer::render_from(self.vm, Some(checkpoint), item, settings, 0)?;
        let shortfall = columns.saturating_sub(width(&text) + least_padding);
        let padding =
            least_padding.saturating_add(shortfall.next_multiple_of(call.count(1, 1)?.max(1)));
        self.padded(&text, call.pad_character(3)?, padding, call.directive.at)
    }

    fn padded(&mut self, text: &str, pad: char, padding: usize, on_left: bool) -> Result<()> {
        self.repeat(pad, if on_left { padding } else { 0 })?;
        self.output.text.push_str(text);
        self.repeat(pad, if on_left { 0 } else { padding })
    }

    pub(super) fn right_aligned(&mut self, text: &str, pad: char, columns: usize) -> Result<()> {
        self.padded(text, pad, columns.saturating_sub(width(text)), true)
    }

    /// What a numeric directive prints for an argument that is not of its kind.
    pub(super) fn stand_in(
        &mut self,
        object: Value,
        base: u32,
        pad: char,
        columns: usize,
    ) -> Result<()> {
        let settings = Settings { base, radix: false, ..Settings::current(self.vm, Some(false))? };
        let text = printer::render(self.vm, Item::Object(object), settings, 0)?;
        self.right_aligned(&text, pad, columns)
    }

    /// `~D` and its kin. Their own parameters start at index `first`.
    pub(super) fn integer(
        &mut self,
        call: &Call,
        object: Value,
        base: u32,
        first: usize,
    ) -> Result<()> {
        let (columns, pad) = (call.count(first, 0)?, call.pad_character(first + 1)?);
        let mut text = match (object.as_fixnum(), as_integer(object)) {
            (Some(small), _) if base == 10 => small.to_string(),
            (_, Some(integer)) => format!("{:#}", integer.in_radix(base as _)),
            (_, None) => return self.stand_in(object, base, pad, columns),
        };
        if call.directive.colon {
            text = with_commas(
                &text,
                call.character(first + 2)?.unwrap_or(','),
                call.count(first + 3, 3)?.max(1),
            );
        }
        if call.directive.at && !text.starts_with('-') {
            text.insert(0, '+');
        }
        self.right_aligned(&text, pad, columns)
    }

    /// `~R`
    pub(super) fn radix(&mut self, call: &Call, object: Value) -> Result<()> {
        match call.integer(0)? {
            Some(base @ 2..=36) => return self.integer(call, object, base as u32, 1),
            Some(_) => return Err(call.mistake("needs a radix from 2 to 36")),
            None => {}
        }
        let integer = as_integer(object)
            .ok_or_else(|| self.wrong_argument(call, object, "an integer", "integer"))?;
        let text = match (call.directive.at, call.directive.colon) {
            (true, old) => words::roman(&integer, old).ok_or(if old {
                "takes 1 to 4999"
            } else {
                "takes 1 to 3999"
            }),
            (false, false) => words::cardinal(&integer).ok_or("has no words for so large a number"),
            (false, true) => words::ordinal(&integer).ok_or("has no words for so large a number"),
        };
        self.output.text.push_str(&text.map_err(|problem| call.mistake(problem))?);
        Ok(())
    }

    /// `~C`
    pub(super) fn character(&mut self, call: &Call, object: Value) -> Result<()> {
        let character = object
            .as_char()
            .ok_or_else(|| self.wrong_argument(call, object, "a character", "character"))?;
        match characters::name_of(character) {
            Some(name) if call.directive.colon => self.output.text.push_str(&name),
            _ if call.directive.at && !call.directive.colon => {
                self.output.print(self.vm, object, Settings::current(self.vm, Some(true))?, None)?
            }
            _ => self.output.text.push(character),
        }
        Ok(())
    }

    /// `~P`
    pub(super) fn plural(&mut self, call: &Call, arguments: &mut Arguments) -> Result<()> {
        if call.directive.colon {
            arguments.next = arguments
                .next
                .checked_sub(1)
                .ok_or_else(|| call.mistake("has no earlier argument to use"))?;
        }
        let (singular, plural) = if call.directive.at { ("y", "ies") } else { ("", "s") };
        self.output.text.push_str(if call.take(arguments)? == Value::fixnum(1) {
            singular
        } else {
            plural
        });
        Ok(())
    }

    /// `~T`
    pub(super) fn tabulate(&mut self, call: &Call) -> Result<()> {
        let (target, step, column) = (call.count(0, 1)?, call.count(1, 1)?, self.output.column());
        let spaces = match (call.directive.at, step) {
            _ if call.directive.colon => 0,
            (true, _) => (column + target).next_multiple_of(step.max(1)) - column,
            (false, _) if column < target => target - column,
            (false, 0) => 0,
            (false, _) => step - (column - target) % step,
        };
        self.repeat(' ', spaces)
    }

    #[cold]
    pub(super) fn wrong_argument(
        &mut self,
        call: &Call,
        object: Value,
        kind: &str,
        specifier: &'static str,
    ) -> Error {
        let problem = format!("needs {kind}, not {}", printer::brief(self.vm, object, 60));
        call.mistake(&problem)
            .amend(|incident| incident.condition = Condition::TypeError)
            .expecting(object, specifier)
    }
}

fn as_integer(object: Value) -> Option<IBig> {
    match object.as_number()?.into_owned() {
        Number::Integer(integer) => Some(integer),
        _ => None,
    }
}

fn with_commas(number: &str, comma: char, interval: usize) -> String {
    let digits = number.trim_start_matches('-');
    let mut text = number[..number.len() - digits.len()].to_owned();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(interval) {
            text.push(comma);
        }
        text.push(digit);
    }
    text
}
