//! `check`, `mark` and `arena --perfect`, on the page's files.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::channel;
use super::messages::{Answer, Event, FailedExample, Finding, Folder, PartMarks};
use crate::data::error::diagnostic::Diagnostic;
use crate::frontends::editing::checking::{TIME_WHILE_TYPING, harmless_session};
use crate::host::files::MemoryFiles;
use crate::teaching::arena::entrant::{Entrant, Program};
use crate::teaching::arena::rating::positions::POSITIONS;
use crate::teaching::arena::rating::{self, report::Rating};
use crate::teaching::arena::{self, Rules};
use crate::teaching::batch::table::Style;
use crate::teaching::class::handins::HandIn;
use crate::teaching::confinement::{File, Limits};
use crate::teaching::edition::PublicChecks;
use crate::teaching::edition::contents::Contents;
use crate::teaching::marking::agreement::Inputs;
use crate::teaching::marking::examiner::{self, Plan};
use crate::teaching::marking::marks::{self, rounded};
use crate::teaching::marking::scheme::folder::Assignment;
use crate::teaching::marking::scheme::{Paper, Scheme};
use crate::teaching::marking::{preparation, report};

/// Those of `mark`, with twice its time, since a browser is slower.
const LIMITS: Limits = Limits { time: Duration::from_secs(10), memory: 256 << 20, output: 1 << 20 };

pub fn check(files: Folder, file: &str) -> Result<Vec<Finding>, String> {
    let folder = MemoryFiles::default();
    files.into_iter().for_each(|(name, contents)| folder.set(&name, Some(contents.into_bytes())));
    let mut session = harmless_session(folder, Vec::new());
    session.set_time_limit(Some(TIME_WHILE_TYPING));
    let checked = session.check(&[file.into()]).map_err(|failure| failure.to_string())?;
    let mut problems = [checked.problems, checked.repeats].concat();
    problems.retain(|problem| problem.span.as_ref().is_none_or(|span| span.source == file));
    let finding = |Diagnostic { severity, kind, message, span, hint, mend, .. }| Finding {
        severity,
        kind,
        message,
        span,
        hint,
        mend,
    };
    Ok(problems.into_iter().map(finding).collect())
}

fn as_bytes(files: impl IntoIterator<Item = (String, Contents)>) -> Vec<File> {
    files.into_iter().map(|(name, contents)| (name, contents.into_bytes())).collect()
}

fn hand_in(files: Folder) -> HandIn {
    HandIn::of("your files", as_bytes(files))
}

pub fn mark(files: Folder, checks: PublicChecks) -> Result<Answer, String> {
    let PublicChecks { name, text, supplied, .. } = checks;
    let mut scheme =
        Scheme::of(Assignment::in_memory(&name, name.as_ref(), &text, as_bytes(supplied))?)?;
    preparation::prepare(&mut scheme, LIMITS, Inputs::ForMarking)?;
    let (plan, hand_ins) = (
        Plan {
            limits: LIMITS,
            jobs: 1,
            wants_findings: false,
            explanations: examiner::EXPLANATIONS_FOR_ONE,
        },
        [hand_in(files)],
    );
    let marks = &examiner::mark_all(&scheme, &hand_ins, &plan)?[0];
    let parts = marks.parts.iter().map(|earned| part_marks(&scheme.papers[0], earned)).collect();
    Ok(Answer::Mark { notes: marks.notes.clone(), loading: report::describe_set_up(marks), parts })
}

fn part_marks(paper: &Paper, earned: &marks::PartMarks) -> PartMarks {
    let failure = |(index, report): (usize, String)| {
        let (step, call) = (&earned.steps[index], earned.verdicts[index].failed_call.clone());
        let set_up = paper.set_up_for(step).map(|needed| needed.example.source());
        let forms = Vec::from_iter(set_up.chain([call.unwrap_or_else(|| step.example.source())]));
        FailedExample { report, forms: forms.join("\n") }
    };
    PartMarks {
        name: earned.part.name.clone(),
        marks: rounded(earned.part.marks),
        score: rounded(earned.automatic_score()),
        is_hidden: earned.part.is_hidden,
        is_by_hand: earned.part.is_by_hand,
        examples: earned.questions().count(),
        passes: earned.passes(),
        unchecked: earned.part.withheld,
        forfeits: earned.forfeit.is_some(),
        remarks: report::describe_score(earned),
        failures: report::failed_steps(earned, earned.open_verdicts()).map(failure).collect(),
    }
}

/// Sends its progress, and the rating so far after each depth. Returns why the file cannot play,
/// if it cannot.
pub fn rate(files: Folder, file: &str, deepest: u8) -> Result<Option<String>, String> {
    let rules = Rules { time_per_move: LIMITS.time, natives: true, ..Rules::default() };
    let mut program = Program::from_hand_in(&hand_in(files), file, &rules.game)?;
    program.name = file.into();
    let (_, loading) = program.load(&rules).map_err(|fault| fault.to_string())?;
    channel::send(Event::Loading(report::describe_skipped(&loading.skipped_forms)));
    let programs = vec![program];
    if let Some(reason) = arena::qualify(&programs, &rules, 1)?.remove(0) {
        return Ok(Some(reason));
    }
    let entrants = Entrant::all(programs, &Vec::from_iter(1..=deepest));
    let mut answers = vec![Vec::new()];
    for depth in 1..entrants.len() {
        let count = AtomicUsize::new(0);
        let tick = || {
            let done = count.fetch_add(1, Relaxed) + 1;
            channel::send(Event::Progress { depth, done, of: POSITIONS.len() });
        };
        answers.extend(rating::rate(&entrants[depth..=depth], &rules, 1, &tick)?);
        let rating = Rating::new(&entrants[..=depth], &answers);
        channel::send(Event::Rating {
            table: rating.table(Style::Figures).0,
            mistakes: rating.simplest_mistakes(),
            failures: rating.failures().trim().into(),
            page: rating.page().render(),
        });
    }
    Ok(None)
}
