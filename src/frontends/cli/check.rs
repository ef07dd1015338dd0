//! `courselisp check` and `-c`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use super::flags::Flags;
use super::subcommands::cannot_run;
use crate::analysis::check::{Problem, check};
use crate::host::Silence;
use crate::session::{Options, Session, on_large_stack};

/// Macros run during a check, and one may never finish.
const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Arguments {
    /// The files, which are checked together as one program
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Also look in this folder for the files that they load
    #[arg(long, value_name = "FOLDER")]
    load_path: Vec<PathBuf>,
}

/// Status 1 if there is an error, and 0 if there are only warnings.
pub fn run(arguments: Arguments) -> u8 {
    let outcome = on_large_stack(|| {
        let options = Options {
            load_paths: arguments.load_path,
            time_limit: Some(TIME_LIMIT),
            ..Options::default()
        };
        // What the program's macros print stays out of the report.
        Session::new(options, Box::new(Silence)).run(|vm| {
            let files: Vec<_> =
                arguments.files.iter().map(|file| vm.string(&file.to_string_lossy())).collect();
            check(vm, &files, true)
        })
    });
    outcome.map_or_else(cannot_run, |problems| report(&problems))
}

pub fn run_as_clisp(flags: Flags) -> u8 {
    run(Arguments { files: flags.files_to_check, load_path: flags.load_paths })
}

fn report(problems: &[Problem]) -> u8 {
    let errors = problems.iter().filter(|problem| problem.is_error).count();
    let counted =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    if !problems.is_empty() {
        let text: String = problems.iter().map(|problem| format!("{}\n\n", problem.text)).collect();
        let _ = writeln!(
            io::stderr(),
            "{text}{}, {}",
            counted(errors, "error"),
            counted(problems.len() - errors, "warning")
        );
    }
    (errors > 0).into()
}
