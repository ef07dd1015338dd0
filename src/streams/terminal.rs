//! The console, and the dribble file that records what passes through it.

use std::io::{ErrorKind, Write};

use super::Stream;
use crate::error::{Error, Failure, Result};
use crate::heap::Value;
use crate::vm::Vm;

#[derive(Default)]
pub struct Terminal {
    pub(super) stream: Value,
    pub(super) error_stream: Value,
    /// The file of an active `dribble`.
    pub dribble: Option<Box<dyn Write>>,
}

impl Terminal {
    /// A dribble that can no longer be written must not stop the program.
    pub(super) fn record(&mut self, text: &str) {
        if let Some(dribble) = &mut self.dribble {
            let _ = dribble.write_all(text.as_bytes());
        }
    }
}

pub(super) fn closed(_: std::io::Error) -> Error {
    Failure::OutputClosed.into()
}

pub(super) fn flush(vm: &mut Vm) -> Result<()> {
    if let Some(dribble) = &mut vm.terminal.dribble {
        let _ = dribble.flush();
    }
    vm.console.flush().map_err(closed)
}

/// Waits for the next line. Input that cannot be read counts as ended.
pub(super) fn read_line(vm: &mut Vm, stream: &Stream) -> Result<Option<String>> {
    flush(vm)?;
    let line = vm.console.read_line();
    if vm.console.echoes_input() && !matches!(line, Ok(None)) {
        stream.column.set(0);
    }
    match line {
        Ok(Some(line)) => {
            vm.terminal.record(&line);
            Ok(Some(line))
        }
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            vm.terminal.record("\n");
            Err(Failure::Interrupted.into())
        }
        Ok(None) | Err(_) => Ok(None),
    }
}
