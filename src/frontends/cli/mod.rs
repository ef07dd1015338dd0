//! The command line.

mod arena;
mod assignment;
mod check;
mod console;
mod course;
mod download;
mod editor;
mod effort;
mod flags;
mod fmt;
mod help;
mod mark;
mod messages;
mod run;
mod subcommands;
mod test;
mod units;

use std::ffi::OsString;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    // On Windows, the program must expand `*.lisp`. A Lisp program's own words stay as typed.
    let expanded: Vec<OsString> = wild::args_os().collect();
    let words = if words.get(1).is_some_and(|first| first == "-c") { &expanded } else { &words };
    ExitCode::from(subcommands::run(&expanded).or_else(|| fmt::run(&expanded)).unwrap_or_else(
        || {
            crate::host::capacity::keep_to_one_arena();
            run::run(words.iter().skip(1).map(|word| word.to_string_lossy().into_owned()))
        },
    ))
}
