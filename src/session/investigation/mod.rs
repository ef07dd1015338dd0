//! Looking into an error, by doing the session again where that has no effect.
//!
//! 1. A first replay checks that the same error comes, and counts the work on the way to it.
//! 2. A second records the last stretch of that work, and the record gives the cause.
//! 3. Each further replay tries one mend.
//!
//! If the first does not come to the same error, nothing more is said.

pub(super) mod replay;
mod trials;

use std::rc::Rc;
use std::time::Duration;

use super::Session;
use crate::data::error::Failure;
use crate::data::error::diagnostic::Diagnostic;
use crate::host::platform::processor_time;
use replay::{ENDLESS, Findings, Plan, Replay, Replayer};
use trials::{Original, Trials};

/// How many of the last calls and turns of loops are recorded.
const TICKS_RECORDED: u64 = 20_000;
/// How far each earlier evaluation is repeated at first. A long one is seldom needed.
const EARLIER_TICKS: u64 = 500_000;
/// A replay of a program that used up its memory gets only this much, to fail sooner.
const MEMORY_TO_EXHAUST: usize = 8 << 20;

/// Says whether a source, by its name, may be quoted and mended.
pub type IsUsers = Rc<dyn Fn(&str) -> bool>;

/// What may be spent on looking into errors.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Processor time.
    pub time: Duration,
    pub replays: usize,
    /// The most live data in one replay, in bytes.
    pub memory: usize,
}

impl Budget {
    /// It leaves a whole report within a second.
    pub const USUAL: Budget =
        Budget { time: Duration::from_millis(800), replays: 150, memory: 128 << 20 };
    pub const THOROUGH: Budget =
        Budget { time: Duration::from_secs(120), replays: 2000, memory: usize::MAX };

    fn times(self, factor: u32) -> Budget {
        Budget { time: self.time * factor, replays: self.replays * factor as usize, ..self }
    }
}

/// How the errors of one session are looked into.
pub struct Investigator {
    pub for_each_error: Budget,
    /// What is left for all of them together. There is no such limit while someone is typing.
    pub in_all: Option<Budget>,
    /// What the user can type to have more time spent.
    pub way_to_look_further: Option<&'static str>,
    pub is_users: IsUsers,
    /// Whether the evaluations before the one that failed must not be spoken of.
    pub keeps_secrets: bool,
}

impl Investigator {
    pub fn new(for_each_error: Budget) -> Investigator {
        Investigator {
            for_each_error,
            in_all: None,
            way_to_look_further: None,
            is_users: Rc::new(|_| true),
            keeps_secrets: false,
        }
    }

    /// For a session that may have any number of errors, with nobody waiting for each.
    pub fn for_batch() -> Investigator {
        Investigator { in_all: Some(Budget::USUAL.times(4)), ..Investigator::new(Budget::USUAL) }
    }
}

fn is_exhaustion(error: &Diagnostic) -> bool {
    matches!(error.kind, "StackOverflow" | "OutOfMemory" | "DataTooDeep")
}

fn is_same_error(error: &Diagnostic, replay: &Replay) -> bool {
    let Err(Failure::Error(again)) = &replay.outcome else { return false };
    (is_exhaustion(error) && is_exhaustion(again))
        || (again.message == error.message && again.span == error.span)
}

/// Why an investigation has ended early.
enum Halt {
    OverBudget,
    /// The replay has gone another way.
    Diverged,
}

impl Session {
    /// The report of the last error, as it was first given.
    pub fn last_error(&self) -> Option<Diagnostic> {
        Some(self.history.as_ref()?.last_error.as_ref()?.0.clone())
    }

    /// Adds what can be found of its cause and its mend to the report of the last error.
    pub fn investigate(&self, investigator: &mut Investigator, error: &mut Diagnostic) {
        let Some(history) = &self.history else { return };
        let Some((_, count)) = history.last_error.as_ref().filter(|(last, _)| last == error) else {
            return;
        };
        let mut budget = investigator.for_each_error;
        if let Some(left) = investigator.in_all {
            (budget.time, budget.replays) =
                (budget.time.min(left.time), budget.replays.min(left.replays));
        }
        if budget.time.is_zero() || budget.replays < 2 {
            return;
        }
        let (start, replays) = (processor_time(), budget.replays);
        let memory = if is_exhaustion(error) { MEMORY_TO_EXHAUST } else { budget.memory };
        let mut replayer = Replayer::new(&self.vm, history, *count, memory);
        let outcome = investigator.look_into(error, &mut replayer, &mut budget);
        if let (Err(Halt::OverBudget), Some(way)) = (outcome, investigator.way_to_look_further) {
            error.notes.push(format!("There was no time to look into this fully. {way}"));
        }
        if let Some(left) = &mut investigator.in_all {
            left.time = left.time.saturating_sub(processor_time() - start);
            left.replays -= replays - budget.replays;
        }
    }
}

impl Investigator {
    fn look_into(
        &self,
        error: &mut Diagnostic,
        replayer: &mut Replayer,
        budget: &mut Budget,
    ) -> Result<(), Halt> {
        let start = processor_time();
        let deadline = start + budget.time;
        budget.replays -= 2;
        let mut survey = survey(error, replayer, start + budget.time / 4)?;
        let time = processor_time() - start;

        let earliest = if self.keeps_secrets { survey.ticks_before_last } else { 0 };
        // A recursion without end has no wrong value to follow.
        let recorded_ticks = if is_exhaustion(error) { 0 } else { TICKS_RECORDED };
        let from = survey.ticks.saturating_sub(recorded_ticks).max(earliest);
        let record = Some((from, Rc::clone(&self.is_users)));
        let recorded = replayer.replay(Plan { mend: None, record, ticks: ENDLESS, deadline });
        let recorded = confirmed(error, recorded)?;
        let Findings { cause, explains_nil, clues } = recorded.findings.ok_or(Halt::Diverged)?;
        drop(recorded.session);

        let original = Original {
            error,
            position: std::mem::take(&mut survey.position),
            reached: survey.reached(),
            output: std::mem::take(&mut survey.output),
            explains_nil,
            ticks: survey.ticks - survey.ticks_before_last,
            time,
        };
        let stopper = survey.session.vm.host.stopper.clone();
        let trials = replayer.watching(&stopper, deadline, || {
            survey
                .session
                .run(|vm, _| Ok(Trials::hold(vm, replayer, &original, &clues, budget, deadline)))
        });
        let trials = trials.map_err(|_| Halt::Diverged)?;

        error.cause = cause;
        let (is_hint_borne_out, is_unfinished) = (trials.is_hint_borne_out, trials.is_unfinished);
        if trials.show_best(error) {
            return Ok(());
        }
        if let Some(advice) = clues.advice {
            let stands = advice.mend.is_none() || is_hint_borne_out || is_unfinished;
            error.hint = stands.then(|| error.hint.take().unwrap_or(advice.hint));
        }
        if is_unfinished { Err(Halt::OverBudget) } else { Ok(()) }
    }
}

/// The first replay. It is made again in full if cutting an evaluation short has changed the end.
fn survey(error: &Diagnostic, replayer: &mut Replayer, deadline: Duration) -> Result<Replay, Halt> {
    let plan = || Plan { mend: None, record: None, ticks: ENDLESS, deadline };
    replayer.earlier_ticks = EARLIER_TICKS;
    let mut replay = replayer.replay(plan());
    if replay.as_ref().is_some_and(|replay| replay.was_abridged && !is_same_error(error, replay)) {
        replayer.earlier_ticks = ENDLESS;
        replay = replayer.replay(plan());
    }
    confirmed(error, replay)
}

fn confirmed(error: &Diagnostic, replay: Option<Replay>) -> Result<Replay, Halt> {
    let replay = replay.ok_or(Halt::OverBudget)?;
    match &replay.outcome {
        _ if is_same_error(error, &replay) => Ok(replay),
        Err(Failure::TimeLimit(_)) => Err(Halt::OverBudget),
        Err(Failure::Error(other)) if is_exhaustion(other) => Err(Halt::OverBudget),
        _ => Err(Halt::Diverged),
    }
}
