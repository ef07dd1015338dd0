//! `courselisp test`: replays transcripts, and shows or mends their differences.

use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use super::messages::{CANNOT_RUN, at_path, cannot_run, show, warn};
use super::units;
use crate::host::capacity::on_large_stack;
use crate::host::{Host, SystemFiles};
use crate::runtime::Options;
use crate::teaching::batch::count_of;
use crate::teaching::course;
use crate::teaching::transcript::compare::passes;
use crate::teaching::transcript::diff::diff;
use crate::teaching::transcript::document::{Document, has_extension, is_markdown};
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::{Example, Transcript};
use crate::teaching::transcript::replay::{Replay, Trust};
use crate::teaching::transcript::update::updated_lines;

#[derive(clap::Args)]
pub struct Arguments {
    /// Transcripts, Markdown files with `transcript` blocks, or folders of either
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Rewrite the expected text to what comes out
    #[arg(long)]
    update: bool,
    /// The time for one example
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = units::seconds)]
    time_limit: Duration,
    /// The most live data, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = units::bytes)]
    memory_limit: usize,
    /// The most output from one example, in megabytes or with a unit
    #[arg(long, value_name = "SIZE", default_value = "16M", value_parser = units::bytes)]
    output_limit: usize,
    /// Use only the Lisp definitions of the course's functions
    #[arg(long)]
    no_native: bool,
}

#[derive(Default)]
struct Totals {
    passed: usize,
    failed: usize,
    updated: usize,
    /// Whether some file could not be tested at all.
    is_incomplete: bool,
}

pub fn run(arguments: Arguments) -> u8 {
    let mut totals = Totals::default();
    on_large_stack(|| arguments.paths.iter().for_each(|path| visit(path, &arguments, &mut totals)));
    let Totals { passed, failed, updated, is_incomplete } = totals;
    let count = passed + failed + updated;
    if count == 0 {
        return if is_incomplete { CANNOT_RUN } else { cannot_run("no transcript was found") };
    }
    let updates = if arguments.update { format!(", {updated} updated") } else { String::new() };
    show(&format!("{}: {passed} passed{updates}, {failed} failed\n", count_of(count, "example")));
    if is_incomplete { CANNOT_RUN } else { u8::from(failed > 0) }
}

fn visit(path: &Path, arguments: &Arguments, totals: &mut Totals) {
    for document in documents(path) {
        if let Err(reason) = document.and_then(|path| test_file(&path, arguments, totals)) {
            warn(reason);
            totals.is_incomplete = true;
        }
    }
}

/// The file `top`, or the transcripts and Markdown files under the folder `top`, in order.
fn documents(top: &Path) -> impl Iterator<Item = Result<PathBuf, String>> {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_document = move |path: &Path| {
        !path.is_dir() && (path == top || has_extension(path, "transcript") || is_markdown(path))
    };
    let walk = WalkDir::new(top).sort_by_file_name().into_iter();
    let visible = walk.filter_entry(move |entry| entry.depth() == 0 || !is_hidden(entry));
    visible.filter_map(move |entry| match entry {
        Ok(entry) => is_document(entry.path()).then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(at_path(error.path().unwrap_or(top))(error.io_error()?))),
    })
}

fn test_file(path: &Path, arguments: &Arguments, totals: &mut Totals) -> Result<(), String> {
    let document = Document::read(path).map_err(|error| error.to_string())?;
    // A scheme may do no more than join others.
    let mut comments = document.transcripts.iter().flat_map(|transcript| &transcript.comments);
    let joins = comments.any(|comment| comment.text.starts_with("include "));
    if !joins
        && !is_markdown(path)
        && document.transcripts.iter().all(|transcript| transcript.examples.is_empty())
    {
        return Err(at_path(path)("there is no example: no line starts with `> ` or `[1]> `"));
    }
    let mut changes = Vec::new();
    for transcript in &document.transcripts {
        for (example, outcome) in replay(transcript, path, arguments) {
            let place = format!("{}:{}", path.display(), example.line);
            if passes(example, &outcome) {
                totals.passed += 1;
                continue;
            }
            let new_lines = arguments.update.then(|| updated_lines(example, &outcome)).flatten();
            let verdict = if new_lines.is_some() { "updated" } else { "failed" };
            show(&format!(
                "{place}: {verdict}\n> {}\n{}\n",
                example.source(),
                diff(example, &outcome)
            ));
            totals.failed += usize::from(new_lines.is_none());
            changes.extend(new_lines.map(|lines| (example, lines)));
        }
    }
    if !changes.is_empty() {
        document.rewrite(&changes).map_err(|error| error.to_string())?;
        totals.updated += changes.len();
    }
    Ok(())
}

fn replay<'a>(
    transcript: &'a Transcript,
    path: &Path,
    arguments: &Arguments,
) -> impl Iterator<Item = (&'a Example, Outcome)> {
    let options = Options {
        memory_limit: arguments.memory_limit,
        keeps_failed_calls: true,
        load_paths: Vec::from_iter(path.parent().map(Path::to_owned)),
        ..Options::default()
    };
    let mut replay = Replay::new(arguments.output_limit, Trust::Full, |console| {
        course::session(options, Host::new(console, SystemFiles), !arguments.no_native)
    });
    transcript.examples.iter().enumerate().map(move |(index, example)| {
        let mut outcome = replay.run(example, arguments.time_limit);
        // A recorded session may end with a program that exits.
        if outcome.ending == Ending::Exit
            && example.is_from_dribble
            && index + 1 == transcript.examples.len()
        {
            outcome.ending = Ending::Returned;
        }
        (example, outcome)
    })
}
