//! Reading and writing characters, lines and bytes.

use std::cell::Cell;

use super::prelude::*;
use super::printing::long_string;
use super::sequences::bounds;
use crate::data::heap::Cons;
use crate::runtime::arguments::{Parameter, ParameterKind};
use crate::text::streams::{self, Direction, Kind};

/// An optional input stream designator.
#[derive(Clone, Copy)]
pub struct Input(pub Value);

/// An optional output stream designator.
#[derive(Clone, Copy)]
pub struct Output(pub Value);

impl Parameter<'_> for Input {
    const KIND: ParameterKind = ParameterKind::Optional;

    fn take(vm: &mut Vm, arguments: &mut &[Value]) -> Result<Input> {
        let designator = Value::take(vm, arguments)?;
        streams::input_stream(vm, designator).map(Input)
    }
}

impl Parameter<'_> for Output {
    const KIND: ParameterKind = ParameterKind::Optional;

    fn take(vm: &mut Vm, arguments: &mut &[Value]) -> Result<Output> {
        let designator = Value::take(vm, arguments)?;
        streams::output_stream(vm, designator).map(Output)
    }
}

builtins!(
    /// Ends the line.
    #[lisp("TERPRI")]
    fn terpri(vm: &mut Vm, stream: Output) -> Result<()> {
        streams::write(vm, stream.0, "\n")
    }

    /// Ends the line unless it is empty, and returns true if it did.
    #[lisp("FRESH-LINE")]
    fn fresh_line(vm: &mut Vm, stream: Output) -> Result<bool> {
        streams::fresh_line(vm, stream.0)
    }

    /// Writes one character, and returns it.
    #[lisp("WRITE-CHAR")]
    fn write_char(vm: &mut Vm, character: char, stream: Output) -> Result<char> {
        streams::write(vm, stream.0, character.encode_utf8(&mut [0; 4])).map(|()| character)
    }

    /// Writes the characters of `string`, and returns it.
    #[lisp("WRITE-STRING")]
    fn write_string(
        vm: &mut Vm,
        string: Value,
        stream: Output,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let text = part_of_string(vm, string, start, end)?;
        streams::write(vm, stream.0, &text).map(|()| string)
    }

    /// Writes the characters of `string` and ends the line.
    #[lisp("WRITE-LINE")]
    fn write_line(
        vm: &mut Vm,
        string: Value,
        stream: Output,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let text = part_of_string(vm, string, start, end)? + "\n";
        streams::write(vm, stream.0, &text).map(|()| string)
    }

    /// Writes an integer to a binary stream, and returns it.
    #[lisp("WRITE-BYTE")]
    fn write_byte(vm: &mut Vm, byte: Value, stream: Value) -> Result<Value> {
        streams::write_byte(vm, stream, byte).map(|()| byte)
    }

    /// Writes the characters or bytes of `sequence`, and returns it.
    #[lisp("WRITE-SEQUENCE")]
    fn write_sequence(
        vm: &mut Vm,
        sequence: Value,
        stream: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let stream = streams::output_stream(vm, stream)?;
        if sequence.as_string().is_some() {
            return write_string(vm, sequence, Output(stream), start, end);
        }
        let items = match sequence.as_vector() {
            Some(elements) => elements.iter().collect(),
            None => as_list(sequence)?.to_vec()?,
        };
        for &item in &items[bounds(sequence, items.len(), start, end)?] {
            match item.as_char() {
                Some(character) => drop(write_char(vm, character, Output(stream))?),
                None => streams::write_byte(vm, stream, item)?,
            }
        }
        Ok(sequence)
    }

    /// Sends on any output that is waiting.
    #[lisp("FINISH-OUTPUT")]
    fn finish_output(vm: &mut Vm, stream: Output) -> Result<()> {
        streams::flush(vm, stream.0)
    }

    /// Sends on any output that is waiting.
    #[lisp("FORCE-OUTPUT")]
    fn force_output(vm: &mut Vm, stream: Output) -> Result<()> {
        streams::flush(vm, stream.0)
    }

    /// Does nothing, since output that has been written is never taken back.
    #[lisp("CLEAR-OUTPUT")]
    fn clear_output(vm: &mut Vm, stream: Output) -> Result<()> {
        streams::working_end(vm, stream.0, Direction::Output).map(drop)
    }

    /// Reads one character. At the end it signals an error, or returns `eof-value` if `eof-error-p`
    /// is NIL.
    #[lisp("READ-CHAR")]
    fn read_char(
        vm: &mut Vm,
        stream: Input,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
        _recursive_p: Option<bool>,
    ) -> Result<Value> {
        or_end(streams::read_char(vm, stream.0)?, stream, eof_error_p, eof_value)
    }

    /// Like `read-char`, but returns NIL if nothing has been typed yet.
    #[lisp("READ-CHAR-NO-HANG")]
    fn read_char_no_hang(
        vm: &mut Vm,
        stream: Input,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
        _recursive_p: Option<bool>,
    ) -> Result<Value> {
        if would_wait(vm, stream)? {
            Ok(Value::NIL)
        } else {
            read_char(vm, stream, eof_error_p, eof_value, None)
        }
    }

    /// Returns the next character without using it up. A `peek-type` of T first skips
    /// whitespace, and a character first skips up to that character.
    #[lisp("PEEK-CHAR")]
    fn peek_char(
        vm: &mut Vm,
        peek_type: Option<Value>,
        stream: Input,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
        _recursive_p: Option<bool>,
    ) -> Result<Value> {
        let peek_type = peek_type.unwrap_or_default();
        if !matches!(peek_type, Value::NIL | Value::T) && peek_type.as_char().is_none() {
            return Err(Error::wrong_type(peek_type, "(or boolean character)"));
        }
        let is_skipped = |next: char| {
            peek_type
                .as_char()
                .map_or(peek_type.is_true() && next.is_whitespace(), |wanted| next != wanted)
        };
        while streams::peek_char(vm, stream.0)?.is_some_and(is_skipped) {
            streams::read_char(vm, stream.0)?;
        }
        or_end(streams::peek_char(vm, stream.0)?, stream, eof_error_p, eof_value)
    }

    /// Puts back the character that was read last.
    #[lisp("UNREAD-CHAR")]
    fn unread_char(vm: &mut Vm, character: char, stream: Input) -> Result<()> {
        streams::unread_char(vm, stream.0, character)
    }

    /// Reads a line as a string. The second value is true if the input ended before a newline.
    #[lisp("READ-LINE")]
    fn read_line(
        vm: &mut Vm,
        stream: Input,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
        _recursive_p: Option<bool>,
    ) -> Result<(Value, bool)> {
        Ok(match streams::read_line(vm, stream.0)? {
            Some((line, is_unfinished)) => (long_string(vm, &line)?, is_unfinished),
            None => (or_end(None::<Value>, stream, eof_error_p, eof_value)?, true),
        })
    }

    /// Reads an integer from a binary stream.
    #[lisp("READ-BYTE")]
    fn read_byte(
        vm: &mut Vm,
        stream: Value,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
    ) -> Result<Value> {
        or_end(streams::read_byte(vm, stream)?, Input(stream), eof_error_p, eof_value)
    }

    /// Fills `sequence` from a stream, and returns the index of the first element that it left
    /// alone.
    #[lisp("READ-SEQUENCE")]
    fn read_sequence(
        vm: &mut Vm,
        sequence: Value,
        stream: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<usize> {
        let stream = streams::input_stream(vm, stream)?;
        let is_binary = streams::byte_format(vm, stream, Direction::Input)?.is_some();
        let (elements, mut conses) = (sequence.as_vector(), Vec::<Cons>::new());
        if elements.is_none() {
            as_list(sequence)?.proper_length()?;
            conses.extend(sequence.conses());
        }
        let range =
            bounds(sequence, elements.map_or(conses.len(), |elements| elements.len()), start, end)?;
        for index in range.clone() {
            let item = if is_binary {
                streams::read_byte(vm, stream)?
            } else {
                streams::read_char(vm, stream)?.map(Value::from)
            };
            match (item, elements) {
                (None, _) => return Ok(index),
                (Some(item), None) => conses[index].set_car(item),
                (Some(item), Some(elements)) => {
                    elements.set(index, item).ok_or_else(|| {
                        Error::wrong_type(item, elements.element_type().specifier())
                    })?;
                }
            }
        }
        Ok(range.end)
    }

    /// Returns true if there is input that can be read at once.
    #[lisp("LISTEN")]
    fn listen(vm: &mut Vm, stream: Input) -> Result<bool> {
        if let Some(has_byte) = streams::has_byte(vm, stream.0)? {
            return Ok(has_byte);
        }
        Ok(!would_wait(vm, stream)? && streams::peek_char(vm, stream.0)?.is_some())
    }

    /// Throws away what has been typed at the keyboard and not yet read.
    #[lisp("CLEAR-INPUT")]
    fn clear_input(vm: &mut Vm, stream: Input) -> Result<()> {
        streams::clear_input(vm, stream.0)
    }
);

/// What was read or, at the end of input, what the caller has asked for then.
fn or_end(
    found: Option<impl Into<Value>>,
    stream: Input,
    is_error: Option<bool>,
    eof_value: Option<Value>,
) -> Result<Value> {
    match found {
        Some(found) => Ok(found.into()),
        None if is_error == Some(false) => Ok(eof_value.unwrap_or_default()),
        None => Err(streams::end_of_file(stream.0)),
    }
}

/// Whether reading would wait for someone to type. Piped input counts as already there.
fn would_wait(vm: &mut Vm, stream: Input) -> Result<bool> {
    let is_console =
        matches!(streams::working_end(vm, stream.0, Direction::Input)?.kind, Kind::Terminal(_));
    Ok(is_console
        && vm.host.console.echoes_input()
        && streams::lookahead(vm, stream.0)?.unread().is_empty())
}

fn as_list(sequence: Value) -> Result<Value> {
    if sequence.is_list() { Ok(sequence) } else { Err(Error::wrong_type(sequence, "sequence")) }
}

pub fn part_of_string(
    vm: &mut Vm,
    string: Value,
    start: Option<usize>,
    end: OrNil<usize>,
) -> Result<String> {
    let Chars(characters) = Chars::from_value(vm, string)?;
    Ok(characters[bounds(string, characters.len(), start, end)?].iter().map(Cell::get).collect())
}
