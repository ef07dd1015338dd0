//! Trying mends: each is replayed, and judged by how far the program then gets.
//!
//! A program can be made to finish by an edit that merely keeps it away from the form that failed.
//! So a mend counts for less for each form that it leaves unreached.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::replay::{Plan, Reached, Replay, Replayer};
use super::{Budget, is_same_error};
use crate::analysis::mends::recheck::Rechecker;
use crate::analysis::mends::{Candidate, Clues, Cost, Shortlist};
use crate::data::error::diagnostic::Diagnostic;
use crate::data::error::{Failure, Result};
use crate::host::platform::processor_time;
use crate::runtime::Vm;

/// A mend that costs more than this, with what its trial adds, is too far-fetched to show.
const DEAREST: Cost = 55;
/// What is added if the program no longer prints what it did before the error.
const OTHER_OUTPUT: Cost = 10;
const AGAINST_THE_CAUSE: Cost = 16;
/// Two mends whose costs are this close are equally likely.
const TIE: Cost = 2;
/// Mends that cost up to this much more than the best so far may still reach more forms.
const MARGIN: Cost = 10;
/// How many mends are checked for each that may be run.
const CHECKS_FOR_EACH_RUN: usize = 6;
/// A trial may take twice as long as the failing run did, and this much more.
const EXTRA_TICKS: u64 = 1_000_000;
const EXTRA_TIME: Duration = Duration::from_millis(150);

/// The run that failed, as it was replayed.
pub struct Original<'o> {
    pub error: &'o Diagnostic,
    pub position: Vec<usize>,
    pub reached: FxHashSet<Reached>,
    pub output: String,
    /// Whether the record shows why there was a NIL, which leaves less room for a slip.
    pub explains_nil: bool,
    /// The ticks of its last evaluation, and the time of the whole.
    pub ticks: u64,
    pub time: Duration,
}

/// A mend with which the program gets past the error.
struct Success {
    candidate: Candidate,
    has_finished: bool,
    output: String,
    cost: Cost,
    forms_reached: usize,
}

#[derive(Default)]
pub struct Trials {
    successes: Vec<Success>,
    /// Whether the hint came with a mend, and that made some difference.
    pub is_hint_borne_out: bool,
    /// Whether the time ran out with some mends still to try.
    pub is_unfinished: bool,
}

impl Trials {
    /// `vm` has the program's definitions, and is used for checking.
    pub fn hold(
        vm: &mut Vm,
        replayer: &Replayer,
        original: &Original,
        clues: &Clues,
        budget: &mut Budget,
        deadline: Duration,
    ) -> Trials {
        let mut trials = Trials::default();
        let mut rechecker = Rechecker::new(None, CHECKS_FOR_EACH_RUN * budget.replays);
        let mut try_all = || -> Result<()> {
            let mut shortlist = Shortlist::new(vm, clues, &mut rechecker)?;
            while budget.replays > 0
                && let Some(candidate) = shortlist.next_within(vm, trials.dearest_worth_trying())?
            {
                budget.replays -= 1;
                let replay = replayer.replay(Plan {
                    mend: Some(&candidate.mend),
                    record: None,
                    ticks: 2 * original.ticks + EXTRA_TICKS,
                    deadline: deadline.min(processor_time() + 2 * original.time + EXTRA_TIME),
                });
                if let Some(replay) = replay {
                    trials.judge(original, clues, candidate, replay);
                }
                vm.poll()?;
            }
            Ok(())
        };
        let is_unfinished = try_all().is_err();
        Trials { is_unfinished, ..trials }
    }

    fn dearest_worth_trying(&self) -> Cost {
        let best = self.successes.iter().map(|success| success.cost + MARGIN).min();
        best.unwrap_or(DEAREST).min(DEAREST)
    }

    fn judge(&mut self, original: &Original, clues: &Clues, candidate: Candidate, trial: Replay) {
        self.is_hint_borne_out |= candidate.is_hinted && !is_same_error(original.error, &trial);
        let ending = cost_of_ending(original, &candidate, &trial);
        let Some(ending) = ending else { return };
        let reached = trial.reached();
        let mut cost = candidate.cost + ending;
        cost += cost_of_avoiding(original, clues, &candidate, &reached);
        if !trial.output.starts_with(original.output.trim_end()) {
            cost += OTHER_OUTPUT;
        }
        if original.explains_nil {
            // An operator that takes the NIL only hides it.
            let head = clues.form.as_ref().and_then(|form| form.element(0));
            let hides_it = head.is_some_and(|head| head.range == candidate.mend.extent());
            cost += AGAINST_THE_CAUSE * if hides_it { 3 } else { 1 };
        }
        if cost <= DEAREST {
            let (has_finished, forms_reached) = (ending == 0, reached.len());
            self.successes.push(Success {
                candidate,
                has_finished,
                output: trial.output,
                cost,
                forms_reached,
            });
        }
    }

    /// Adds the best mend to a report. False if there is none.
    pub fn show_best(mut self, error: &mut Diagnostic) -> bool {
        let most = self.successes.iter().map(|success| success.forms_reached).max().unwrap_or(0);
        for success in &mut self.successes {
            success.cost += 3 * (most - success.forms_reached).saturating_sub(1).min(8) as Cost;
        }
        self.successes.sort_by_key(|success| success.cost);
        let Some((best, others)) = self.successes.split_first() else { return false };
        let is_rival =
            |other: &&Success| other.cost < best.cost + TIE && other.output != best.output;
        if let Some(rival) = others.iter().find(is_rival) {
            let (one, other) = (&best.candidate.hint, &rival.candidate.hint);
            error.hint = Some(format!("there are two ways to mend it:\n  - {one}\n  - {other}"));
            error.trial = Some("Each change gets past this error, but the results differ.");
            return true;
        }
        error.hint = Some(best.candidate.hint.clone());
        best.candidate.mend.show_in(error);
        error.trial = Some(match best.has_finished {
            true => "With this change, the program runs to its end.",
            false => "With this change, the program gets past this error.",
        });
        true
    }
}

/// `None` if the trial does not show that the program gets past the error.
fn cost_of_ending(original: &Original, candidate: &Candidate, trial: &Replay) -> Option<Cost> {
    let is_further = trial.position > original.position;
    let is_cure = candidate.cures_error == Some(true) || candidate.cost <= 0;
    let is_level = trial.position == original.position && is_cure;
    match &trial.outcome {
        Ok(()) | Err(Failure::Exit(0)) => Some(0),
        Err(Failure::Error(error)) => {
            // An error in what was edited, or in what uses its value, is likely to be its fault.
            let span = error.span.as_ref()?;
            let lines = span.start.line..=span.end.line;
            let mended = candidate.mend.lines();
            let mut suspect_lines = mended.iter().map(|lines| *lines.numbers.start());
            let is_near = suspect_lines.any(|line| lines.contains(&line))
                || original.error.span.as_ref().is_some_and(|at| at.start.line == span.start.line);
            match (is_further, is_cure) {
                _ if is_near => None,
                (true, true) => Some(30),
                (true, false) => Some(45),
                _ => is_level.then_some(70),
            }
        }
        // It has been stopped, or has asked for more input than was typed.
        Err(_) if is_further => Some(20),
        Err(_) => is_level.then_some(35),
    }
}

fn cost_of_avoiding(
    original: &Original,
    clues: &Clues,
    candidate: &Candidate,
    reached: &FxHashSet<Reached>,
) -> Cost {
    // The edited form itself may no longer be known by its operator.
    let lost = original.reached.difference(reached).count().saturating_sub(1);
    let avoids_failing_form = clues.form.as_ref().is_some_and(|form| {
        let failing = (form.source.name.clone(), form.line(), form.operator());
        let extent = candidate.mend.extent();
        let is_edited = extent.start < form.range.end && form.range.start <= extent.end;
        !is_edited && original.reached.contains(&failing) && !reached.contains(&failing)
    });
    6 * lost.min(6) as Cost + if avoids_failing_form { 25 } else { 0 }
}
