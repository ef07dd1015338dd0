//! The console, and the dribble file that records what passes through it.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use super::{Stream, column_after, file};
use crate::data::error::{Error, Failure, Result};
use crate::data::heap::{Handle, Value, sym};
use crate::runtime::Vm;

#[derive(Default)]
pub struct Terminal {
    pub(super) stream: Value,
    pub(super) error_stream: Value,
    dribble: Option<Handle<Stream>>,
    pub stopwatch: Stopwatch,
}

/// The time since the interpreter started, and how much of it was spent waiting.
pub struct Stopwatch {
    started: Instant,
    waited: Duration,
}

impl Default for Stopwatch {
    fn default() -> Stopwatch {
        Stopwatch { started: Instant::now(), waited: Duration::ZERO }
    }
}

impl Stopwatch {
    pub fn real_time(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn run_time(&self) -> Duration {
        self.real_time().saturating_sub(self.waited)
    }

    pub fn note_wait(&mut self, since: Instant) {
        self.waited += since.elapsed();
    }
}

/// Starts or stops copying to a file stream, and returns the one that was in use.
pub fn set_dribble(vm: &mut Vm, stream: Option<Handle<Stream>>) -> Option<Handle<Stream>> {
    // The property keeps the stream alive.
    vm.set_property(
        sym::TERMINAL_IO,
        sym::STANDARD_OUTPUT,
        stream.map_or(Value::NIL, Handle::value),
    );
    std::mem::replace(&mut vm.terminal.dribble, stream)
}

pub(super) fn record(vm: &Vm, text: &str) {
    if let Some(dribble) = vm.terminal.dribble {
        // A dribble that can no longer be written must not stop the program.
        let _ = file::write_text(vm, dribble, text);
        dribble.column.set(column_after(dribble.column.get(), text));
    }
}

pub(super) fn closed(_: std::io::Error) -> Error {
    Failure::OutputClosed.into()
}

pub(super) fn flush(vm: &mut Vm) -> Result<()> {
    if let Some(dribble) = vm.terminal.dribble {
        let _ = file::save(&dribble);
    }
    vm.console.flush().map_err(closed)
}

/// Waits for the next line. Input that cannot be read counts as ended.
pub(super) fn read_line(vm: &mut Vm, stream: &Stream) -> Result<Option<String>> {
    flush(vm)?;
    let start = Instant::now();
    let line = vm.console.read_line();
    vm.terminal.stopwatch.note_wait(start);
    if vm.console.echoes_input() && !matches!(line, Ok(None)) {
        stream.column.set(0);
    }
    match line {
        Ok(Some(line)) => {
            record(vm, &line);
            Ok(Some(line))
        }
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            record(vm, "\n");
            Err(Failure::Interrupted.into())
        }
        Ok(None) | Err(_) => Ok(None),
    }
}
