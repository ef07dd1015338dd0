//! How a hand-in did on one example.

use std::time::Duration;

use crate::teaching::confinement::Run;
use crate::teaching::transcript::compare::{lacks_its_value, passes};
use crate::teaching::transcript::diff::{diff, excerpt};
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::Example;

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub passed: bool,
    /// What stopped the example, if it did not return.
    pub trouble: Option<String>,
    /// If it failed, what was typed and then the diff.
    pub report: String,
    /// The reports of the top-level forms that a `load` skipped.
    pub skipped_forms: Vec<String>,
    /// Whether it passed only because what it printed was overlooked.
    pub printed_more: bool,
    /// Whether it ran out of time or of memory.
    pub has_overrun: bool,
    pub lacks_a_file: bool,
    /// Whether it failed only because a right answer changed an argument.
    pub changed_an_argument: bool,
    /// For an agreement, the call on which it failed.
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
    pub failed_call: Option<String>,
    /// What a measure has found.
    pub figure: Option<f64>,
    pub time: Duration,
}

impl Verdict {
    pub fn of(example: &Example, Run { outcome, time, .. }: &Run) -> Verdict {
        let in_silence =
            Outcome { printed: String::new(), typed_lines: Vec::new(), ..outcome.clone() };
        let is_exact = passes(example, outcome);
        let passed = is_exact || !outcome.printed.is_empty() && passes(example, &in_silence);
        let verdict = Verdict {
            passed,
            printed_more: passed && !is_exact && !example.ends_with_load(),
            skipped_forms: outcome.skipped_forms.iter().map(|report| excerpt(report)).collect(),
            ..Verdict::after(outcome, *time)
        };
        let source = example.source();
        if is_exact && lacks_its_value(example, outcome) {
            let trouble = "printed its answer, and returned no value";
            let report = format!("> {source}\n+ [the example {trouble}]\n");
            Verdict { passed: false, trouble: Some(trouble.into()), report, ..verdict }
        } else if passed {
            Verdict { trouble: None, lacks_a_file: false, ..verdict }
        } else {
            Verdict { report: format!("> {source}\n{}", diff(example, outcome)), ..verdict }
        }
    }

    pub fn pass() -> Verdict {
        Verdict { passed: true, ..Verdict::default() }
    }

    /// Turns a pass into a failure, since the function that was to be tried does not exist.
    pub fn lacking(self, example: &Example, function: &str) -> Verdict {
        let trouble =
            format!("needed {}, which the hand-in does not define", function.to_uppercase());
        let report = format!("> {}\n+ [the example {trouble}]\n", example.source());
        Verdict { passed: false, trouble: Some(trouble), report, ..self }
    }

    /// A failure, with what the way that it ended says.
    pub fn after(outcome: &Outcome, time: Duration) -> Verdict {
        Verdict {
            trouble: outcome.ending.trouble(),
            has_overrun: outcome.ending == Ending::TimeLimit || outcome.ran_out_of_memory,
            lacks_a_file: outcome.lacks_a_file,
            time,
            ..Verdict::default()
        }
    }
}
