//! `courselisp test`: runs unit tests, and replays transcripts to show or mend their differences.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use super::messages::{CANNOT_RUN, at_path, cannot_run, show, warn};
use super::units;
use crate::analysis::check::systems::is_definition;
use crate::host::capacity::on_large_stack;
use crate::host::{Host, SystemFiles};
use crate::runtime::Options;
use crate::session::investigation::Investigator;
use crate::stdlib::loading::has_lisp_extension;
use crate::teaching::batch::count_of;
use crate::teaching::class::handins::HandIn;
use crate::teaching::class::tree;
use crate::teaching::confinement::{Limits, Sandbox};
use crate::teaching::course;
use crate::teaching::marking::agreement::Inputs;
use crate::teaching::marking::examiner::{self, Plan};
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::scheme::folder::folder_of;
use crate::teaching::marking::{preparation, report};
use crate::teaching::transcript::compare::passes;
use crate::teaching::transcript::diff::diff;
use crate::teaching::transcript::document::{Document, has_extension, is_markdown};
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::{Example, Transcript};
use crate::teaching::transcript::replay::{Replay, Trust};
use crate::teaching::transcript::update::updated_lines;
use crate::teaching::unit_tests;
use crate::text::reader::decode::decode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Transcripts, Markdown files with `transcript` blocks, Lisp files of unit tests, .asd files,
    /// or folders of these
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
        return if is_incomplete {
            CANNOT_RUN
        } else {
            cannot_run("no transcript or unit test was found")
        };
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

/// The file `top`, or the transcripts and unit tests under the folder `top`, in order.
fn documents(top: &Path) -> impl Iterator<Item = Result<PathBuf, String>> {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_document = move |path: &Path| {
        let is_transcript = has_extension(path, "transcript") || is_markdown(path);
        !path.is_dir() && (path == top || is_transcript || holds_unit_tests(path, top))
    };
    let walk = WalkDir::new(top).sort_by_file_name().into_iter();
    let visible = walk.filter_entry(move |entry| entry.depth() == 0 || !is_hidden(entry));
    visible.filter_map(move |entry| match entry {
        Ok(entry) => is_document(entry.path()).then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(at_path(error.path().unwrap_or(top))(error.io_error()?))),
    })
}

/// A file with an `.asd` file beside or above it is left to that, since it may need its system.
fn holds_unit_tests(path: &Path, top: &Path) -> bool {
    let has_system = |folder: &Path| {
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.any(|entry| is_definition(&entry.path()))
    };
    let text = || decode(&fs::read(path).ok()?).ok();
    is_definition(path)
        || has_lisp_extension(path)
            && text().is_some_and(|text| unit_tests::is_test_file(&text))
            && !path
                .ancestors()
                .skip(1)
                .take_while(|folder| folder.starts_with(top))
                .any(has_system)
}

/// Each test is an example, with its own time limit.
fn run_unit_tests(path: &Path, arguments: &Arguments, totals: &mut Totals) -> Result<(), String> {
    let mut replay = start(path, None, arguments);
    let mut run = |form: String| replay.run(&Example::of_form(&form), arguments.time_limit);
    let loading = run(unit_tests::collecting(&path.to_string_lossy())).ending;
    // A file may end by running its tests and leaving.
    if !matches!(loading, Ending::Returned | Ending::Exit) {
        let ending = replay.explain_error(&mut Investigator::for_batch()).unwrap_or(loading);
        let report =
            if let Ending::Error(report) = &ending { report } else { &format!("It {ending}.") };
        show(&format!("{}: loading failed\n{report}\n\n", path.display()));
        totals.failed += 1;
        return Ok(());
    }
    let count = run(unit_tests::counting()).values.concat().parse().unwrap_or(0);
    if count == 0 && arguments.paths.iter().any(|named| named == path) {
        return Err(at_path(path)("it defines no test with FiveAM or lisp-unit"));
    }
    for number in 0..count {
        let outcome = run(unit_tests::running(number));
        if outcome.values == ["T"] {
            totals.passed += 1;
            continue;
        }
        totals.failed += 1;
        match outcome.ending.trouble() {
            None => show(&outcome.printed),
            Some(trouble) => {
                show(&format!("{} {trouble}\n\n", run(unit_tests::describing(number)).printed))
            }
        }
    }
    Ok(())
}

fn test_file(path: &Path, arguments: &Arguments, totals: &mut Totals) -> Result<(), String> {
    let holds_transcript = || {
        Document::read(path).is_ok_and(|document| {
            document.transcripts.iter().any(|transcript| !transcript.examples.is_empty())
        })
    };
    if is_definition(path) || has_lisp_extension(path) && !holds_transcript() {
        fs::metadata(path).map_err(at_path(path))?;
        return run_unit_tests(path, arguments, totals);
    }
    let document = Document::read(path).map_err(|error| error.to_string())?;
    let has = |directive| {
        document
            .comments()
            .any(|comment| comment.text.trim_start_matches('@').starts_with(directive))
    };
    if document.comments().any(|comment| comment.text.starts_with("@checks ")) && !is_markdown(path)
    {
        return run_checks(path, arguments, totals);
    }
    // A scheme may do no more than join others, or ask for random inputs.
    let joins = has("include ") || has("part ");
    if !joins
        && !is_markdown(path)
        && document.transcripts.iter().all(|transcript| transcript.examples.is_empty())
    {
        return Err(at_path(path)("there is no example: no line starts with `> ` or `[1]> `"));
    }
    let (sandbox, mut changes) = (models_sandbox(path)?, Vec::new());
    for transcript in &document.transcripts {
        for (example, outcome) in replay(transcript, path, sandbox.as_ref(), arguments) {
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

/// Marks the files beside a release's public checks, as the teacher will. They are never updated.
fn run_checks(path: &Path, arguments: &Arguments, totals: &mut Totals) -> Result<(), String> {
    let limits = Limits {
        time: arguments.time_limit,
        memory: arguments.memory_limit,
        output: arguments.output_limit,
    };
    let mut scheme = Scheme::read(path)?;
    preparation::prepare(&mut scheme, limits, Inputs::ForMarking)?;
    let folder = std::path::absolute(path).map_err(at_path(path))?.with_file_name("");
    let files = tree::read(&folder, &scheme.sources).map_err(at_path(&folder))?;
    let hand_ins = [HandIn { name: "this folder".into(), files, ..HandIn::default() }];
    let explanations = examiner::EXPLANATIONS_FOR_ONE;
    let plan = Plan { limits, jobs: 1, wants_findings: false, explanations };
    let marks = &examiner::mark_all(&scheme, &hand_ins, &plan)?[0];
    marks.notes.iter().for_each(|note| show(&format!("{}: {note}\n", path.display())));
    let loading = report::describe_set_up(marks);
    if marks.has_nothing_to_mark() || !loading.is_empty() {
        show(&format!("{}: loading failed\n{loading}\n\n", path.display()));
        totals.failed += 1;
    } else if marks.parts.iter().all(|earned| earned.steps.is_empty()) {
        totals.passed += 1;
    }
    for earned in marks.parts.iter().filter(|_| !marks.has_nothing_to_mark()) {
        let failures = report::failures(earned, &earned.verdicts);
        if !failures.is_empty() || earned.forfeit.is_some() {
            let (place, name) = (scheme.papers[0].place(earned.part.line), &earned.part.name);
            show(&format!(
                "{place}: {name} failed\n{}{}\n",
                report::describe_score(earned),
                failures.join("\n")
            ));
        }
        let passed = if earned.forfeit.is_some() { 0 } else { earned.passes() };
        totals.passed += passed;
        totals.failed += earned.questions().count() - passed;
    }
    Ok(())
}

/// An assignment's scheme is replayed on its model, so that `--update` records the model's answers.
fn models_sandbox(path: &Path) -> Result<Option<Sandbox>, String> {
    if folder_of(path).is_none() {
        return Ok(None);
    }
    let Scheme { papers, sources, .. } = Scheme::read(path)?;
    let paper = papers.iter().find(|paper| paper.path == sources[0]);
    Ok(paper.map(|paper| paper.sandbox(paper.teachers_work(), true)))
}

fn start(path: &Path, sandbox: Option<&Sandbox>, arguments: &Arguments) -> Replay {
    let options = Options {
        memory_limit: arguments.memory_limit,
        keeps_failed_calls: true,
        keeps_journal: true,
        load_paths: Vec::from_iter(path.parent().map(Path::to_owned)),
        ..Options::default()
    };
    Replay::new(arguments.output_limit, Trust::Full, |console| {
        let host = match sandbox {
            Some(sandbox) => Host::new(console, sandbox.files()),
            None => Host::new(console, SystemFiles),
        };
        course::session(options, host, !arguments.no_native)
    })
}

fn replay<'a>(
    transcript: &'a Transcript,
    path: &Path,
    sandbox: Option<&Sandbox>,
    arguments: &Arguments,
) -> impl Iterator<Item = (&'a Example, Outcome)> {
    let mut replay = start(path, sandbox, arguments);
    let mut investigator = Investigator::for_batch();
    transcript.examples.iter().enumerate().map(move |(index, example)| {
        let mut outcome = replay.run(example, arguments.time_limit);
        if outcome.is_unexpected_error(example) && !arguments.update {
            outcome.ending = replay.explain_error(&mut investigator).unwrap_or(outcome.ending);
        }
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
