//! The command line.

mod arena;
mod check;
mod console;
mod course;
mod editor;
mod flags;
mod fmt;
mod mark;
mod run;
mod subcommands;
mod test;
mod units;

use std::ffi::OsString;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    ExitCode::from(subcommands::run(&words).or_else(|| fmt::run(&words)).unwrap_or_else(|| {
        run::run(words.iter().skip(1).map(|word| word.to_string_lossy().into_owned()))
    }))
}
