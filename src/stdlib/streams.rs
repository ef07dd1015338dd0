//! Making streams, and asking about them.

use std::cell::{Cell, RefCell};

use super::prelude::*;
use super::printing::long_string;
use crate::text::streams::{self, Direction, Kind, Stream};

builtins!(
    /// Returns true if `object` is a stream.
    #[lisp("STREAMP")]
    fn streamp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.foreign::<Stream>().is_some())
    }

    /// Returns true if `stream` can be read from.
    #[lisp("INPUT-STREAM-P")]
    fn input_stream_p(vm: &mut Vm, stream: Value) -> Result<bool> {
        Ok(streams::without_synonyms(vm, stream)?.allows(Direction::Input))
    }

    /// Returns true if `stream` can be written to.
    #[lisp("OUTPUT-STREAM-P")]
    fn output_stream_p(vm: &mut Vm, stream: Value) -> Result<bool> {
        Ok(streams::without_synonyms(vm, stream)?.allows(Direction::Output))
    }

    /// Returns true if `stream` has not been closed.
    #[lisp("OPEN-STREAM-P")]
    fn open_stream_p(_vm: &mut Vm, stream: Handle<Stream>) -> Result<bool> {
        Ok(stream.is_open.get())
    }

    /// Returns true if `stream` is a screen and keyboard.
    #[lisp("INTERACTIVE-STREAM-P")]
    fn interactive_stream_p(vm: &mut Vm, stream: Value) -> Result<bool> {
        Ok(matches!(streams::without_synonyms(vm, stream)?.kind, Kind::Terminal(_))
            && vm.host.console.is_terminal())
    }

    /// Returns the type of what `stream` carries.
    #[lisp("STREAM-ELEMENT-TYPE")]
    fn stream_element_type(vm: &mut Vm, stream: Value) -> Result<Value> {
        let stream = streams::without_synonyms(vm, stream)?;
        let direction =
            if stream.allows(Direction::Input) { Direction::Input } else { Direction::Output };
        let of_file = stream.file().and_then(streams::File::byte_format);
        Ok(
            match (
                &stream.kind,
                of_file.or_else(|| streams::byte_format(vm, stream.value(), direction).ok()?),
            ) {
                (Kind::Broadcast(parts), _) if parts.is_empty() => Value::T,
                (_, Some(format)) => {
                    vm.list(&[vm.system_symbol(format.type_name()), format.bits.into()])
                }
                (_, None) => vm.system_symbol("CHARACTER"),
            },
        )
    }

    /// Closes `stream`. As in CLISP, what has been written is kept even with `abort`.
    #[lisp("CLOSE")]
    fn close(vm: &mut Vm, stream: Handle<Stream>, #[key] _abort: Option<bool>) -> Result<bool> {
        streams::close(vm, stream).map(|()| true)
    }

    /// Returns a stream that reads the characters of `string`.
    #[lisp("MAKE-STRING-INPUT-STREAM")]
    fn make_string_input_stream(
        vm: &mut Vm,
        string: Value,
        start: Option<usize>,
        end: OrNil<usize>,
    ) -> Result<Value> {
        let Chars(characters) = Chars::from_value(vm, string)?;
        let (start, end) = (start.unwrap_or(0), end.0.unwrap_or(characters.len()));
        if characters.get(start..end).is_none() {
            let fault = Fault::BadStringBounds { start, end, length: characters.len() };
            return Err(fault.raise().expecting(start.into(), "null"));
        }
        Ok(streams::from_string(vm, string, start..end))
    }

    /// Returns the index in its string of the next character that a string stream would give.
    #[lisp("%STRING-STREAM-INDEX")]
    fn string_stream_index(_vm: &mut Vm, stream: Handle<Stream>) -> Result<Option<usize>> {
        let Kind::Text(buffer) = &stream.kind else { return Ok(None) };
        let buffer = buffer.borrow();
        Ok(Some(buffer.first_index + buffer.characters_read()))
    }

    /// Returns a stream that collects its output for `get-output-stream-string`.
    #[lisp("MAKE-STRING-OUTPUT-STREAM")]
    fn make_string_output_stream(
        vm: &mut Vm,
        #[key] _element_type: Option<Value>,
    ) -> Result<Value> {
        Ok(streams::make(vm, Kind::StringOutput(RefCell::default())))
    }

    /// Returns what has been written to a string stream since the last call.
    #[lisp("GET-OUTPUT-STREAM-STRING")]
    fn get_output_stream_string(vm: &mut Vm, stream: Handle<Stream>) -> Result<Value> {
        let Kind::StringOutput(text) = &stream.kind else {
            return Err(Error::wrong_type(stream.value(), "string-stream"));
        };
        stream.column.set(0);
        long_string(vm, &text.take())
    }

    /// Returns a stream that adds its output to a string with a fill pointer.
    #[lisp("%FILL-POINTER-STREAM")]
    fn fill_pointer_stream(vm: &mut Vm, string: Value) -> Result<Value> {
        let characters = string
            .as_string()
            .filter(|_| string.as_array().is_some_and(|array| array.fill_pointer().is_some()));
        let characters = characters.ok_or_else(|| {
            Error::wrong_type(string, "(and string (satisfies array-has-fill-pointer-p))")
        })?;
        // Looking further back would make adding to one long line cost the square of its length.
        const WIDEST: usize = 1000;
        let last_line =
            characters.values().rev().take(WIDEST).take_while(|character| *character != '\n');
        let stream = vm.foreign(Stream::new(Kind::FillPointer(Cell::new(string))));
        stream.column.set(last_line.count());
        Ok(stream.value())
    }

    /// Returns a stream that stands for whatever stream the variable `symbol` holds.
    #[lisp("MAKE-SYNONYM-STREAM")]
    fn make_synonym_stream(vm: &mut Vm, symbol: Sym) -> Result<Value> {
        Ok(streams::make(vm, Kind::Synonym(symbol.0)))
    }

    /// Returns a stream that reads from `input` and writes to `output`.
    #[lisp("MAKE-TWO-WAY-STREAM")]
    fn make_two_way_stream(vm: &mut Vm, input: Value, output: Value) -> Result<Value> {
        let (input, output) =
            (flowing(vm, input, Direction::Input)?, flowing(vm, output, Direction::Output)?);
        Ok(streams::make(vm, Kind::TwoWay { input, output }))
    }

    /// Returns a two-way stream that also copies what it reads to `output`.
    #[lisp("MAKE-ECHO-STREAM")]
    fn make_echo_stream(vm: &mut Vm, input: Value, output: Value) -> Result<Value> {
        let (input, output) =
            (flowing(vm, input, Direction::Input)?, flowing(vm, output, Direction::Output)?);
        Ok(streams::make(vm, Kind::Echo { input, output, echoed: Cell::new(0) }))
    }

    /// Returns a stream that writes to all of `outputs`.
    #[lisp("MAKE-BROADCAST-STREAM")]
    fn make_broadcast_stream(vm: &mut Vm, outputs: &[Value]) -> Result<Value> {
        let outputs = outputs
            .iter()
            .map(|output| flowing(vm, *output, Direction::Output))
            .collect::<Result<_>>()?;
        Ok(streams::make(vm, Kind::Broadcast(outputs)))
    }

    /// Returns a stream that reads each of `inputs` in turn.
    #[lisp("MAKE-CONCATENATED-STREAM")]
    fn make_concatenated_stream(vm: &mut Vm, inputs: &[Value]) -> Result<Value> {
        let inputs = inputs
            .iter()
            .rev()
            .map(|input| flowing(vm, *input, Direction::Input))
            .collect::<Result<_>>()?;
        Ok(streams::make(vm, Kind::Concatenated(RefCell::new(inputs))))
    }

    /// Returns the variable of a synonym stream.
    #[lisp("SYNONYM-STREAM-SYMBOL")]
    fn synonym_stream_symbol(vm: &mut Vm, stream: Value) -> Result<Value> {
        parts(vm, stream, "SYNONYM-STREAM").map(Value::car)
    }

    /// Returns the stream that a two-way stream reads from.
    #[lisp("TWO-WAY-STREAM-INPUT-STREAM")]
    fn two_way_stream_input_stream(vm: &mut Vm, stream: Value) -> Result<Value> {
        parts(vm, stream, "TWO-WAY-STREAM").map(Value::car)
    }

    /// Returns the stream that a two-way stream writes to.
    #[lisp("TWO-WAY-STREAM-OUTPUT-STREAM")]
    fn two_way_stream_output_stream(vm: &mut Vm, stream: Value) -> Result<Value> {
        parts(vm, stream, "TWO-WAY-STREAM").map(|parts| parts.nth(1))
    }

    /// Returns the stream that an echo stream reads from.
    #[lisp("ECHO-STREAM-INPUT-STREAM")]
    fn echo_stream_input_stream(vm: &mut Vm, stream: Value) -> Result<Value> {
        parts(vm, stream, "ECHO-STREAM").map(Value::car)
    }

    /// Returns the stream that an echo stream writes to.
    #[lisp("ECHO-STREAM-OUTPUT-STREAM")]
    fn echo_stream_output_stream(vm: &mut Vm, stream: Value) -> Result<Value> {
        parts(vm, stream, "ECHO-STREAM").map(|parts| parts.nth(1))
    }

    /// Returns the streams that a broadcast stream writes to.
    #[lisp("BROADCAST-STREAM-STREAMS")]
    fn broadcast_stream_streams(vm: &mut Vm, stream: Value) -> Result<Value> {
        parts(vm, stream, "BROADCAST-STREAM")
    }

    /// Returns the streams that a concatenated stream has not yet used up.
    #[lisp("CONCATENATED-STREAM-STREAMS")]
    fn concatenated_stream_streams(vm: &mut Vm, stream: Value) -> Result<Value> {
        parts(vm, stream, "CONCATENATED-STREAM")
    }

    /// Copies all that passes through the console to a file stream, or stops if given NIL.
    /// Returns the stream that was being copied to.
    #[lisp("%RECORD-CONSOLE")]
    fn record_console(
        vm: &mut Vm,
        stream: OrNil<Handle<Stream>>,
    ) -> Result<Option<Handle<Stream>>> {
        Ok(streams::set_dribble(vm, stream.0))
    }
);

/// The stream, if data can flow through it in this direction.
fn flowing(vm: &Vm, stream: Value, direction: Direction) -> Result<Value> {
    match direction {
        _ if streams::without_synonyms(vm, stream)?.allows(direction) => Ok(stream),
        Direction::Input => {
            Err(Error::wrong_type(stream, "(and stream (satisfies input-stream-p))"))
        }
        Direction::Output => {
            Err(Error::wrong_type(stream, "(and stream (satisfies output-stream-p))"))
        }
    }
}

/// A list of what a stream of this class is made from.
fn parts(vm: &Vm, stream: Value, class: &str) -> Result<Value> {
    let found = stream.foreign::<Stream>().filter(|stream| stream.class_name() == class);
    match found.as_ref().map(|stream| &stream.kind) {
        Some(Kind::Synonym(symbol)) => Ok(vm.list(&[*symbol])),
        Some(Kind::TwoWay { input, output } | Kind::Echo { input, output, .. }) => {
            Ok(vm.list(&[*input, *output]))
        }
        Some(Kind::Broadcast(outputs)) => Ok(vm.list(outputs)),
        Some(Kind::Concatenated(inputs)) => Ok(vm.list_of(inputs.borrow().iter().rev().copied())),
        _ => Err(Error::wrong_type(stream, class.to_lowercase())),
    }
}
