//! What every command says, and its status when it cannot do its work.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use crate::teaching::batch::table::printable;

/// The exit status of a command that could not do its work.
pub const CANNOT_RUN: u8 = 2;

/// Writes to standard output. If the reader has gone, the command still finishes its work.
pub fn show(text: &str) {
    let _ = io::stdout().write_all(printable(text).as_bytes());
}

pub fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "courselisp: {}", printable(&message.to_string()));
}

pub fn cannot_run(reason: impl Display) -> u8 {
    warn(reason);
    CANNOT_RUN
}

/// Adds the file's name to an error.
pub fn at_path<E: Display>(path: &Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}
