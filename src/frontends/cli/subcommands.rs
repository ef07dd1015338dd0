//! The commands that are named by the first word, such as `courselisp test`.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand};

use super::{arena, check, course, mark, test};
use crate::teaching::batch::table::printable;
use crate::teaching::class::handins::{self, HandIn};
use crate::teaching::class::tree;
use crate::teaching::confinement::worker;

/// The exit status of a command that could not do its work.
pub const CANNOT_RUN: u8 = 2;

#[derive(Parser)]
#[command(name = "courselisp", bin_name = "courselisp")]
pub struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report mistakes in files without running them
    Check(check::Arguments),
    /// List the bundled course files, or copy them out
    Course(course::Arguments),
    /// Play Connect-4 heuristics against each other
    Arena(arena::Arguments),
    /// Replay transcripts, and show where they differ
    Test(test::Arguments),
    /// Mark hand-ins against a transcript
    Mark(mark::Arguments),
    #[command(name = worker::COMMAND, hide = true)]
    Worker,
}

/// Runs the command that the first word after the program's name names, if there is one.
/// Other start-ups do not pay for building the parser.
pub fn run(words: &[OsString]) -> Option<u8> {
    Command::has_subcommand(words.get(1)?.to_str()?).then(|| parse_and_run(words))
}

fn parse_and_run(words: &[OsString]) -> u8 {
    match CommandLine::parse_from(words).command {
        Command::Check(arguments) => check::run(arguments),
        Command::Course(arguments) => course::run(arguments),
        Command::Arena(arguments) => arena::run(arguments),
        Command::Test(arguments) => test::run(arguments),
        Command::Mark(arguments) => mark::run(arguments),
        Command::Worker => worker::run().map_or_else(cannot_run, |()| 0),
    }
}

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

/// The hand-ins in a download, with a warning for each file that is nobody's.
pub fn read_class(
    path: &Path,
    ignored: &[PathBuf],
    submitted: &[String],
) -> Result<Vec<HandIn>, String> {
    let entries = tree::read(path, ignored).map_err(at_path(path))?;
    let class = handins::divide(entries, &tree::name(path), submitted).map_err(at_path(path))?;
    for name in &class.strays {
        warn(format!("{name} belongs to no student, and is not marked"));
    }
    Ok(class.hand_ins)
}
