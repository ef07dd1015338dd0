//! The commands that are named by the first word, such as `courselisp test`.

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use super::messages::cannot_run;
use super::{arena, check, course, mark, test};
use crate::teaching::confinement::worker;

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
    /// List or copy the bundled course files, and make, check and release assignments
    Course(course::Arguments),
    /// Play Connect-4 heuristics against each other
    Arena(arena::Arguments),
    /// Replay transcripts, and show where they differ
    Test(test::Arguments),
    /// Mark hand-ins against an assignment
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
