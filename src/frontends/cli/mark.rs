//! `courselisp mark`: marks a class's hand-ins and writes the reports.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::subcommands::{at_path, cannot_run, show, warn};
use super::units;
use crate::teaching::batch::{self, count_of};
use crate::teaching::marking::handins::{self, HandIn};
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::report::{feedback, gradescope, html, junit, summary};
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::worker::Limits;
use crate::teaching::marking::{schedule, tree};

#[derive(clap::Args)]
pub struct Arguments {
    /// A transcript with `;;; submit` and `;;; part` lines, or a bundled one:
    /// q1, q2, hanoi, c4-array
    scheme: PathBuf,
    /// A folder or a zip of hand-ins, or one hand-in
    submissions: PathBuf,
    /// Write the marks as a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a text file for each student
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Write one page with the class's figures and every diff
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write Gradescope's results.json, for one hand-in
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// The time for one example
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = units::seconds)]
    time_limit: Duration,
    /// The most live data, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = units::bytes)]
    memory_limit: usize,
    /// The most output from one example, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "1M", value_parser = units::bytes)]
    output_limit: usize,
    /// Hand-ins to mark at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Arguments {
    fn report_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.csv, &self.feedback, &self.html, &self.junit, &self.gradescope].into_iter().flatten()
    }
}

pub fn run(arguments: Arguments) -> u8 {
    mark(&arguments).map_or_else(cannot_run, |()| 0)
}

fn mark(arguments: &Arguments) -> Result<(), String> {
    let scheme = Scheme::read(&arguments.scheme).map_err(|error| error.to_string())?;
    arguments
        .report_paths()
        .try_for_each(|path| check_report_path(path, arguments).map_err(at_path(path)))?;
    let hand_ins = find_hand_ins(arguments, &scheme)?;
    let limits = Limits {
        time: arguments.time_limit,
        memory: arguments.memory_limit,
        output: arguments.output_limit,
    };
    let class = schedule::mark_all(&scheme, &hand_ins, limits, batch::job_count(arguments.jobs))
        .map_err(|error| format!("cannot run a hand-in: {error}"))?;
    show(&format!(
        "{}\n{}\n",
        summary::table(&scheme, &class).to_text(),
        summary::one_line(&scheme, &class)
    ));
    write_reports(arguments, &scheme, &class)
}

/// Refuses a place where a report would replace the scheme or a student's work.
fn check_report_path(path: &Path, arguments: &Arguments) -> Result<(), &'static str> {
    let Ok(path) = fs::canonicalize(path) else { return Ok(()) };
    let [scheme, submissions] =
        [&arguments.scheme, &arguments.submissions].map(|path| fs::canonicalize(path).ok());
    let is_work = |submissions: &PathBuf| {
        path == *submissions || path.starts_with(submissions) && tree::holds_lisp(&path)
    };
    match scheme.as_ref() == Some(&path) || submissions.as_ref().is_some_and(is_work) {
        true => Err("a report there would overwrite the scheme or a hand-in"),
        false => Ok(()),
    }
}

fn find_hand_ins(arguments: &Arguments, scheme: &Scheme) -> Result<Vec<HandIn>, String> {
    let path = &arguments.submissions;
    let ignored: Vec<PathBuf> =
        arguments.report_paths().chain([&arguments.scheme]).cloned().collect();
    let entries = tree::read(path, &ignored).map_err(at_path(path))?;
    let class = handins::divide(entries, &tree::name(path), &scheme.submitted);
    for name in &class.strays {
        warn(format!("{name} belongs to no student, and is not marked"));
    }
    match (class.hand_ins.len(), &arguments.gradescope) {
        (1, _) | (2.., None) => Ok(class.hand_ins),
        (0, None) => Err(at_path(path)("there is no hand-in")),
        (count, Some(_)) => handins::as_one(class.hand_ins, &tree::name(path))
            .map(|one| vec![one])
            .ok_or_else(|| {
                format!(
                    "--gradescope is for one hand-in, but {} holds {}",
                    path.display(),
                    count_of(count, "hand-in")
                )
            }),
    }
}

/// Writes every report that it can, and then names those that it could not.
fn write_reports(arguments: &Arguments, scheme: &Scheme, class: &[Marks]) -> Result<(), String> {
    let mut failures = Vec::new();
    let mut write = |path: &Option<PathBuf>, writer: &dyn Fn(&Path) -> std::io::Result<()>| {
        let Some(path) = path else { return };
        let result = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| writer(path));
        failures.extend(result.map_err(at_path(path)).err());
    };
    write(&arguments.csv, &|path| summary::table(scheme, class).write_csv(path));
    write(&arguments.feedback, &|path| feedback::write(path, scheme, class));
    write(&arguments.html, &|path| fs::write(path, html::render(scheme, class)));
    write(&arguments.junit, &|path| fs::write(path, junit::render(scheme, class)?));
    write(&arguments.gradescope, &|path| fs::write(path, gradescope::render(scheme, &class[0])));
    if failures.is_empty() { Ok(()) } else { Err(format!("cannot write {}", failures.join("; "))) }
}
