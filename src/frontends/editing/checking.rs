//! The interpreter in which a program is checked.

use std::path::PathBuf;
use std::time::Duration;

use crate::host::files::MemoryFiles;
use crate::host::{Host, Silence};
use crate::runtime::Options;
use crate::session::Session;
use crate::teaching::course;

/// Macros run during a check, and one may never stop taking memory.
const MEMORY_LIMIT: usize = 128 << 20;

/// The time limit of a check that the user has asked for.
pub const TIME_ON_REQUEST: Duration = Duration::from_secs(10);

/// Nobody waits longer for findings while they type.
pub const TIME_WHILE_TYPING: Duration = Duration::from_secs(2);

/// What the program's macros print is dropped, and what they write stays in `files`.
pub fn harmless_session(files: MemoryFiles, load_paths: Vec<PathBuf>) -> Session {
    let options = Options { load_paths, memory_limit: MEMORY_LIMIT, ..Options::default() };
    course::session(options, Host::new(Silence, files), true)
}
