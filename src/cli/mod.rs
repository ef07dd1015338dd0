//! The command line.

mod course;
mod subcommands;
mod units;

use std::ffi::OsString;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    ExitCode::from(subcommands::run(&words).unwrap_or_else(|| subcommands::parse_and_run(&words)))
}
