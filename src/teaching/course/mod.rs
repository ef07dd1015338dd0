//! The course: its Lisp files, and the builtins that they call.

pub mod events;
pub mod files;
mod natives;
mod opponent;
mod picture;
mod screen;

use crate::host::Host;
use crate::runtime::Options;
use crate::session::Session;
use crate::stdlib::bundle::{self, Bundle};
use files::{BUNDLED, BundledFile, EXERCISES, Kind};

/// An interpreter with all the course's files. `natives` lets Rust stand in for `won?` and
/// `board-value`.
pub fn session(options: Options, host: Host, natives: bool) -> Session {
    session_offering(options, host, natives, |_| true)
}

pub fn session_offering(
    options: Options,
    host: Host,
    natives: bool,
    is_offered: impl Fn(&BundledFile) -> bool,
) -> Session {
    let offered = BUNDLED.iter().filter(|file| is_offered(file));
    let entry = |file: &BundledFile| bundle::BundledFile {
        name: file.name,
        text: file.text,
        is_assumed: file.kind == Kind::Supplied,
    };
    let bundle = Bundle {
        files: offered.map(entry).collect(),
        description: "a course file",
        help: "(load 'minimax) (play)   play Connect-4",
        marks: &["x", "o"],
        exercises: EXERCISES.iter().map(|exercise| exercise.name).collect(),
        how_to_start: "It is for you to write: see `courselisp course` for a starter",
    };
    let natives = if natives { natives::BUILTINS } else { natives::off::BUILTINS };
    Session::new(options, host).with_bundle(
        bundle,
        &[natives, events::BUILTINS, opponent::BUILTINS, picture::BUILTINS, screen::BUILTINS],
    )
}
