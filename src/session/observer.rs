//! What a front end with more than text to show can learn from the prompt.

use std::cell::OnceCell;

use super::debugger::calls::Calls;
use crate::analysis::render::Style;
use crate::data::error::Failure;
use crate::data::error::diagnostic::{Place, Reading, Span, Step};
use crate::runtime::Vm;

pub trait Observer: Send {
    /// Shows the start of a report, until the whole of it takes its place.
    fn show_opening(&self, text: &str);

    /// Shows a report, in place of the console. Each of the `calls` is one of its lines.
    fn show_report(&self, text: &str, calls: Vec<FailedCall>);

    /// Hears of each prompt.
    fn note_prompt(&self, position: Position);

    /// Where the form that has just been typed stands in a file, if it was sent from one.
    fn take_origin(&self) -> Option<Place>;
}

/// Where a prompt is.
pub struct Position {
    /// Whether no program is waiting to go on.
    pub is_at_top: bool,
    /// Whether this is the first prompt since the program stopped.
    pub is_new_stop: bool,
    pub stopped_at: Option<Span>,
    pub can_step: bool,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FailedCall {
    pub line: String,
    pub variables: Vec<Reading>,
}

#[derive(Default)]
pub(super) struct Observed(pub OnceCell<Box<dyn Observer>>);

pub(super) fn failed_calls(vm: &mut Vm, failure: &Failure) -> Vec<FailedCall> {
    let (Failure::Error(diagnostic) | Failure::Interrupted(Some(diagnostic))) = failure else {
        return Vec::new();
    };
    let (kept, mut calls, mut number) = (Calls::of_last_error(vm), Vec::new(), 0);
    for step in &diagnostic.backtrace {
        number += step.count();
        // The calls that are kept may be an earlier error's.
        if matches!(step, Step::Call { .. }) && kept.step(number) == Some(step) {
            let line = Style::Plain.step(step, "");
            calls.push(FailedCall { line, variables: kept.readings(vm, number) });
        }
    }
    calls
}
