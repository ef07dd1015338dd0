//! Streams: the console, strings, files, and the streams that are made of others.
//!
//! The reader parses buffered text, so character input is text and a byte offset.
//! A file gives a block at a time, and the console a line.
//! Every output stream knows its column, which `fresh-line` and wrapping need.

mod bytes;
mod channel;
mod characters;
mod designators;
mod file;
mod input;
mod output;
mod terminal;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use bytes::{ByteFormat, byte_format, has_byte, read_byte, write_byte};
pub use characters::{ErrorAction, ExternalFormat};
pub use designators::pathname_from;
pub use file::{Contents, File, close, close_all, file_error, flush};
pub use input::{
    Buffer, Lookahead, advance, clear_input, extend, lookahead, move_to, peek_char, read_char,
    read_line, unread_char,
};
pub use output::{
    column, column_after, elastic_newline, fresh_line, is_console, write, write_aside,
    write_coloured, write_note,
};
use terminal::Terminal;
pub use terminal::{note_sleep, own_time, record, run_time, set_dribble, take_copy};

use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{self, Foreign, Handle, Tracer, Value, sym};
use crate::data::pathname::Pathname;
use crate::runtime::Vm;
use crate::runtime::arguments::LispType;
use crate::text::printer::Page;

pub struct Stream {
    pub kind: Kind,
    pub is_open: Cell<bool>,
    pub column: Cell<usize>,
    /// Whether the last output was an elastic newline, which a newline after it merges with.
    pub is_elastic: Cell<bool>,
}

pub enum Kind {
    Terminal(RefCell<Buffer>),
    ErrorTerminal,
    /// A string or a source text that is being read.
    Text(RefCell<Buffer>),
    File(Box<File>),
    StringOutput(RefCell<String>),
    /// Output to a string that has a fill pointer.
    FillPointer(Cell<Value>),
    /// What a `print-object` method writes to: the printer's unfinished work.
    Page(RefCell<Page>),
    Synonym(Value),
    TwoWay {
        input: Value,
        output: Value,
    },
    Echo {
        input: Value,
        output: Value,
        /// Bytes that were unread, and must not be echoed twice.
        echoed: Cell<usize>,
    },
    Broadcast(Vec<Value>),
    /// The streams that have not been used up, in reverse order.
    Concatenated(RefCell<Vec<Value>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
}

impl Stream {
    pub fn new(kind: Kind) -> Stream {
        Stream {
            kind,
            is_open: Cell::new(true),
            column: Cell::new(0),
            is_elastic: Cell::new(false),
        }
    }

    /// The name of the stream's class.
    pub fn class_name(&self) -> &'static str {
        Foreign::kind(self).class_name()
    }

    /// Whether data can flow this way. A synonym stream must be resolved first.
    pub fn allows(&self, direction: Direction) -> bool {
        match &self.kind {
            Kind::File(file) if direction == Direction::Input => file.access.reads,
            Kind::File(file) => file.access.writes,
            Kind::Terminal(_) | Kind::Synonym(_) | Kind::TwoWay { .. } | Kind::Echo { .. } => true,
            Kind::Text(_) | Kind::Concatenated(_) => direction == Direction::Input,
            _ => direction == Direction::Output,
        }
    }

    pub fn file(&self) -> Option<&File> {
        match &self.kind {
            Kind::File(file) => Some(file),
            _ => None,
        }
    }
}

impl LispType for Stream {
    const TYPE: &'static str = "stream";
}

// SAFETY: every value is traced, and saving a file reads none.
unsafe impl Foreign for Stream {
    fn kind(&self) -> heap::Kind {
        match self.kind {
            Kind::File(_) => heap::Kind::FileStream,
            Kind::Text(_) | Kind::StringOutput(_) | Kind::FillPointer(_) => {
                heap::Kind::StringStream
            }
            Kind::Synonym(_) => heap::Kind::SynonymStream,
            Kind::TwoWay { .. } => heap::Kind::TwoWayStream,
            Kind::Echo { .. } => heap::Kind::EchoStream,
            Kind::Broadcast(_) => heap::Kind::BroadcastStream,
            Kind::Concatenated(_) => heap::Kind::ConcatenatedStream,
            _ => heap::Kind::Stream,
        }
    }

    fn trace(&self, tracer: &mut Tracer) {
        use crate::data::heap::Trace;
        match &self.kind {
            Kind::FillPointer(string) => string.trace(tracer),
            Kind::Text(buffer) => buffer.borrow().string.trace(tracer),
            Kind::Synonym(symbol) => tracer.keep(*symbol),
            Kind::TwoWay { input, output } | Kind::Echo { input, output, .. } => {
                tracer.keep(*input);
                tracer.keep(*output);
            }
            Kind::Broadcast(streams) => streams.iter().for_each(|stream| tracer.keep(*stream)),
            Kind::Concatenated(streams) => streams.trace(tracer),
            _ => {}
        }
    }

    fn owned_bytes(&self) -> usize {
        match &self.kind {
            Kind::Text(buffer) => buffer.borrow().text.len(),
            Kind::StringOutput(text) => text.borrow().len(),
            // Counting its buffers also has forgotten files closed before descriptors run out.
            Kind::File(_) if self.is_open.get() => 2 * channel::BLOCK,
            _ => 0,
        }
    }
}

/// Defines the standard streams.
pub fn install(vm: &mut Vm) {
    let terminal = make(vm, Kind::Terminal(RefCell::default()));
    let error_terminal = make(vm, Kind::ErrorTerminal);
    vm.part::<Terminal>().stream.set(terminal);
    vm.part::<Terminal>().error_stream.set(error_terminal);
    for name in [
        "*STANDARD-INPUT*",
        "*STANDARD-OUTPUT*",
        "*TRACE-OUTPUT*",
        "*TERMINAL-IO*",
        "*QUERY-IO*",
        "*DEBUG-IO*",
    ] {
        vm.define_variable(name, terminal);
    }
    vm.define_variable("*ERROR-OUTPUT*", error_terminal);
    vm.define_variable("*DEFAULT-PATHNAME-DEFAULTS*", vm.foreign(Pathname::default()).value());
}

pub fn make(vm: &Vm, kind: Kind) -> Value {
    vm.foreign(Stream::new(kind)).value()
}

/// The console's own stream, whatever the variables hold.
pub fn terminal(vm: &Vm) -> Value {
    vm.part::<Terminal>().stream.get()
}

pub fn error_terminal(vm: &Vm) -> Value {
    vm.part::<Terminal>().error_stream.get()
}

/// A stream that reads the characters of a Lisp string that have these indexes.
pub fn from_string(vm: &Vm, string: Value, part: std::ops::Range<usize>) -> Value {
    let mut buffer = Buffer {
        first_index: part.start,
        string: Cell::new(string),
        uncopied: part,
        ..Buffer::default()
    };
    buffer.copy_more();
    make(vm, Kind::Text(RefCell::new(buffer)))
}

/// A stream that reads a text. `origin` is only handed back in a [`Lookahead`].
pub fn from_text(vm: &Vm, text: Rc<String>, origin: Option<u32>) -> Value {
    make(vm, Kind::Text(RefCell::new(Buffer { text, origin, ..Buffer::default() })))
}

pub fn input_stream(vm: &mut Vm, designator: Value) -> Result<Value> {
    designated(vm, designator, sym::STANDARD_INPUT)
}

pub fn output_stream(vm: &mut Vm, designator: Value) -> Result<Value> {
    designated(vm, designator, sym::STANDARD_OUTPUT)
}

fn designated(vm: &Vm, designator: Value, standard: Value) -> Result<Value> {
    let stream = match designator {
        Value::NIL => vm.variable(standard),
        Value::T => vm.variable(sym::TERMINAL_IO),
        _ => designator,
    };
    as_stream(stream).map(Handle::value)
}

fn as_stream(value: Value) -> Result<Handle<Stream>> {
    value.foreign().ok_or_else(|| Error::wrong_type(value, "stream"))
}

/// Synonym streams can be tied in a ring, so a chain of streams is followed only this far.
const LONGEST_CHAIN: usize = 1000;

/// The stream itself or, for a synonym stream, the one that it stands for.
pub fn without_synonyms(vm: &Vm, stream: Value) -> Result<Handle<Stream>> {
    follow(vm, stream, None)
}

/// The open stream that does the work of `stream` in one direction.
#[inline]
pub fn working_end(vm: &Vm, stream: Value, direction: Direction) -> Result<Handle<Stream>> {
    let end = follow(vm, stream, Some(direction))?;
    let problem = match direction {
        _ if end.is_open.get() && end.allows(direction) => return Ok(end),
        _ if !end.is_open.get() => "has been closed",
        Direction::Input => "is not an input stream",
        Direction::Output => "is not an output stream",
    };
    Err(stream_error(end.value(), problem))
}

fn follow(vm: &Vm, start: Value, direction: Option<Direction>) -> Result<Handle<Stream>> {
    let mut stream = as_stream(start)?;
    for _ in 0..LONGEST_CHAIN {
        stream = as_stream(match (&stream.kind, direction) {
            _ if !stream.is_open.get() => return Ok(stream),
            (Kind::Synonym(symbol), _) => vm.variable(*symbol),
            (Kind::TwoWay { input, .. }, Some(Direction::Input)) => *input,
            (Kind::TwoWay { output, .. } | Kind::Echo { output, .. }, Some(Direction::Output)) => {
                *output
            }
            _ => return Ok(stream),
        })?;
    }
    Err(stream_error(start, "leads back to itself"))
}

#[cold]
pub fn stream_error(stream: Value, problem: &str) -> Error {
    Fault::BadStream { stream, problem: problem.into() }.raise().with_slot("STREAM", stream)
}

#[cold]
pub fn end_of_file(stream: Value) -> Error {
    Fault::EndOfFile { stream }.raise().with_slot("STREAM", stream)
}
