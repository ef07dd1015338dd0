//! The console, and the dribble file that records what passes through it.

use std::cell::{Cell, RefCell};
use std::io::ErrorKind;
use std::time::Duration;

use super::{Stream, column_after, file};
use crate::data::error::{Error, Failure, Result};
use crate::data::heap::{Handle, Trace, Tracer, Value};
use crate::runtime::Vm;

#[derive(Default)]
pub(super) struct Terminal {
    pub stream: Cell<Value>,
    pub error_stream: Cell<Value>,
    dribble: Cell<Option<Handle<Stream>>>,
    /// What has passed since it was last taken, if anyone is taking it.
    copy: RefCell<Option<String>>,
    slept: Cell<Duration>,
    /// The time spent waiting for input.
    waited: Cell<Duration>,
}

// SAFETY: every value is traced.
unsafe impl Trace for Terminal {
    fn trace(&self, tracer: &mut Tracer) {
        self.stream.trace(tracer);
        self.error_stream.trace(tracer);
        self.dribble.get().into_iter().for_each(|dribble| tracer.keep(dribble.value()));
    }
}

/// The time since the interpreter started, less what it has spent waiting for input.
pub fn own_time(vm: &Vm) -> Duration {
    vm.host.clock.elapsed().saturating_sub(vm.part::<Terminal>().waited.get())
}

/// The same, less what it has spent asleep.
pub fn run_time(vm: &Vm) -> Duration {
    own_time(vm).saturating_sub(vm.part::<Terminal>().slept.get())
}

/// Says that the interpreter has been asleep since the clock showed `start`.
pub fn note_sleep(vm: &Vm, start: Duration) {
    vm.part::<Terminal>().slept.update(|slept| slept + (vm.host.clock.elapsed() - start));
}

/// Starts or stops copying to a file stream, and returns the one that was in use.
pub fn set_dribble(vm: &Vm, stream: Option<Handle<Stream>>) -> Option<Handle<Stream>> {
    vm.part::<Terminal>().dribble.replace(stream)
}

/// Gives what has passed through the console since the last call, and says whether to go on
/// keeping it.
pub fn take_copy(vm: &Vm, goes_on: bool) -> String {
    vm.part::<Terminal>().copy.replace(goes_on.then(String::new)).unwrap_or_default()
}

/// Copies text to the dribble, and to whoever else is keeping it.
pub fn record(vm: &Vm, text: &str) {
    let terminal = vm.part::<Terminal>();
    if let Some(copy) = &mut *terminal.copy.borrow_mut() {
        copy.push_str(text);
    }
    if let Some(dribble) = terminal.dribble.get() {
        // A dribble that can no longer be written must not stop the program.
        let _ = file::write_text(vm, dribble, text);
        dribble.column.set(column_after(dribble.column.get(), text));
    }
}

pub(super) fn closed(error: std::io::Error) -> Error {
    Failure::from(error).into()
}

pub(super) fn flush(vm: &mut Vm) -> Result<()> {
    if let Some(dribble) = vm.part::<Terminal>().dribble.get() {
        let _ = file::save(&dribble);
    }
    vm.host.console.flush().map_err(closed)
}

/// Waits for the next line. Input that cannot be read counts as ended.
pub(super) fn read_line(vm: &mut Vm, stream: &Stream) -> Result<Option<String>> {
    flush(vm)?;
    let start = vm.host.clock.elapsed();
    let line = vm.host.console.read_line();
    vm.part::<Terminal>().waited.update(|waited| waited + (vm.host.clock.elapsed() - start));
    if vm.host.console.echoes_input() && !matches!(line, Ok(None)) {
        stream.column.set(0);
    }
    match line {
        Ok(Some(line)) => {
            record(vm, &line);
            Ok(Some(line))
        }
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            record(vm, "\n");
            Err(vm.host.stopper.take().map_or(Failure::Interrupted(None), Failure::from).into())
        }
        Ok(None) | Err(_) => Ok(None),
    }
}
