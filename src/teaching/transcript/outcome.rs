//! What happened when an example ran.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::parse::ERROR_MARK;

const LONGEST_HEADLINE: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The screen before the values: output, with the answers that were typed.
    pub printed: String,
    /// The lines of `printed`, from 0, that end in a typed answer.
    pub typed_lines: Vec<usize>,
    /// What was typed on them.
    pub answers: Vec<String>,
    pub values: Vec<String>,
    pub ending: Ending,
    /// Whether the error, if there was one, is that `load` found no file.
    pub lacks_a_file: bool,
    /// Whether it was typed in CLISP's debugger, and needs a call that has not been kept.
    pub needs_another_call: bool,
    pub ran_out_of_memory: bool,
    /// Whether it asked for input that the transcript does not have.
    pub ran_out_of_input: bool,
    /// The reports of the top-level forms that a `load` skipped.
    pub skipped_forms: Vec<String>,
    /// The undefined functions that it called, even if it handled the error.
    pub missing_functions: BTreeSet<String>,
    /// Whether the error, if there was one, is that one of them is undefined.
    pub lacks_a_function: bool,
}

/// How an evaluation ended. It is kept apart from the output, so no printed text can imitate it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Returned,
    Error(String),
    Exit,
    Interrupted,
    TimeLimit,
    OutputLimit,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Ending::Returned => "returned",
            Ending::Error(_) => "signalled an error",
            Ending::Exit => "called exit",
            Ending::Interrupted => "was interrupted",
            Ending::TimeLimit => "ran past the time limit",
            Ending::OutputLimit => "printed more than the output limit",
        })
    }
}

impl Ending {
    /// What stopped the example, in words that follow its name. `None` if it returned.
    pub fn trouble(&self) -> Option<String> {
        match self {
            Ending::Returned => None,
            Ending::Error(report) => Some(format!("gave the error: {}", headline(report))),
            ending => Some(ending.to_string()),
        }
    }
}

/// The start of an error's report, short enough for a table.
pub fn headline(report: &str) -> String {
    let line = report.lines().next().unwrap_or_default().trim().trim_start_matches(ERROR_MARK);
    let mut chars = line.chars();
    let start: String = chars.by_ref().take(LONGEST_HEADLINE).collect();
    start + if chars.next().is_some() { "..." } else { "" }
}

/// Values as the REPL shows them.
pub fn show_values(values: &[String]) -> String {
    values.join(" ;\n")
}

#[cfg(test)]
impl Outcome {
    pub fn returning(printed: &str, value: &str) -> Outcome {
        Outcome { printed: printed.into(), values: vec![value.into()], ..Outcome::default() }
    }

    pub fn failing(printed: &str, report: &str) -> Outcome {
        let ending = Ending::Error(report.into());
        Outcome { printed: printed.into(), ending, ..Outcome::default() }
    }
}
