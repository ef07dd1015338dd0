//! `courselisp check` and `-c`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::console::style;
use super::flags::Flags;
use super::messages::{at_path, cannot_run};
use crate::data::error::diagnostic::{Diagnostic, Severity};
use crate::frontends::editing::checking::{TIME_ON_REQUEST, harmless_session};
use crate::host::capacity::on_large_stack;
use crate::host::files::MemoryFiles;
use crate::host::{SystemFiles, replace_file};
use crate::session::Session;
use crate::teaching::batch::count_of;

#[derive(clap::Args)]
pub struct Arguments {
    /// The files, which are checked together as one program
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Also look in this folder for the files that they load
    #[arg(long, value_name = "FOLDER")]
    load_path: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> u8 {
    on_large_stack(|| {
        let mut session = harmless_session(MemoryFiles::over(SystemFiles), arguments.load_path);
        check(&mut session, &arguments.files)
    })
}

/// Status 1 if there is an error, and 0 if there are only warnings.
fn check(session: &mut Session, files: &[PathBuf]) -> u8 {
    session.set_time_limit(Some(TIME_ON_REQUEST));
    let outcome = session.check(files).map_err(|failure| style().failure(&failure));
    outcome.map_or_else(cannot_run, |checked| report(&checked.problems))
}

pub fn run_as_clisp(flags: Flags) -> u8 {
    let files: Vec<PathBuf> = flags.files_to_check.iter().map(|(file, _)| file.clone()).collect();
    on_large_stack(|| {
        let mut session =
            harmless_session(MemoryFiles::over(SystemFiles), flags.load_paths.clone());
        if let Some(charset) = flags.file_charset {
            session.set_file_charset(charset);
        }
        if !flags.preliminaries.is_empty() {
            session = super::run::start(&flags, false);
            let loaded = flags
                .preliminaries
                .iter()
                .try_for_each(|step| super::run::prepare(&mut session, step));
            if let failed @ 1.. = super::run::conclude(&mut session, loaded) {
                return failed;
            }
        }
        let mut status = check(&mut session, &files);
        for (file, output) in &flags.files_to_check {
            if let (0, Some(output)) = (status, output) {
                status = write_compiled(&mut session, file, output).map_or_else(cannot_run, |()| 0);
            }
        }
        status.max(super::run::conclude(&mut session, Ok(())))
    })
}

/// Every function is compiled when it is first called, so the result is a copy of the source.
fn write_compiled(session: &mut Session, file: &Path, output: &Path) -> Result<(), String> {
    let text = session.source_text(file).map_err(|failure| style().failure(&failure))?;
    let output = match output.extension() {
        _ if output.is_dir() => {
            output.join(file.file_name().unwrap_or_default()).with_extension("fas")
        }
        None => output.with_extension("fas"),
        Some(_) => output.to_owned(),
    };
    replace_file(&output, text.as_bytes()).map_err(at_path(&output))
}

fn report(problems: &[Diagnostic]) -> u8 {
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    if !problems.is_empty() {
        let text: String =
            problems.iter().map(|problem| style().finding(problem) + "\n\n").collect();
        let warnings = count_of(problems.len() - errors, "warning");
        let silencing = match problems.iter().find(|problem| problem.severity == Severity::Warning)
        {
            Some(first) => format!(
                "To silence a warning, end its line with a comment such as ; allow: {}\n",
                first.kind
            ),
            None => String::new(),
        };
        let _ =
            writeln!(io::stderr(), "{text}{silencing}{}, {warnings}", count_of(errors, "error"));
    }
    (errors > 0).into()
}
