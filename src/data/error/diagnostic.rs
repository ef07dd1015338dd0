//! What a user is told about a mistake, as plain data.
//!
//! A diagnostic holds no Lisp value and no layout, so it can outlive its interpreter, and each
//! front end can show it in its own way.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Names the kind of mistake for programs, as the message does for people.
    pub kind: &'static str,
    pub message: String,
    pub span: Option<Span>,
    /// The variables of the form that failed.
    pub values: Vec<Reading>,
    /// How the value that was wrong came about, a sentence for each step back.
    pub cause: Vec<String>,
    pub hint: Option<String>,
    /// The source as it would be with the hint followed.
    pub mend: Vec<MendedLines>,
    /// The name of the source that those lines are in, if it is not the span's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mended_source: Option<String>,
    /// What was seen when the program was run with them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<&'static str>,
    /// Innermost first.
    pub backtrace: Vec<Step>,
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(
        severity: Severity,
        kind: &'static str,
        message: String,
        span: Option<Span>,
    ) -> Diagnostic {
        Diagnostic {
            severity,
            kind,
            message,
            span,
            values: Vec::new(),
            cause: Vec::new(),
            hint: None,
            mend: Vec::new(),
            mended_source: None,
            trial: None,
            backtrace: Vec::new(),
            notes: Vec::new(),
        }
    }
}

/// A variable and its value, which may be shortened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Reading {
    pub name: String,
    pub value: String,
}

/// What should stand in place of some whole lines of a source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MendedLines {
    pub numbers: std::ops::RangeInclusive<usize>,
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Severity {
    Error,
    Warning,
    /// Nothing is wrong, but the program has stopped here.
    Note,
}

/// A stretch of a source text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Span {
    /// What the text is called: a file's name, or the prompt.
    pub source: String,
    pub start: Point,
    /// Just past the last character.
    pub end: Point,
    /// The whole line that the span starts on.
    pub first_line: String,
}

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Point {
    pub line: usize,
    pub column: usize,
}

/// Where something starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Place {
    pub source: String,
    pub point: Point,
}

/// `file:line:column`
impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}:{}", self.source, self.point.line, self.point.column)
    }
}

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Step {
    Call {
        /// The function's name and its arguments, each shortened.
        words: Vec<String>,
        has_more_arguments: bool,
        place: Option<Place>,
        /// For a macro, the call that it is expanding.
        expanding: Option<Place>,
    },
    TopLevel(Place),
    /// This many more calls of a recursion.
    Repeated(usize),
    /// This many calls that there was no room for.
    Omitted(usize),
}

impl Step {
    /// How many calls it stands for.
    pub fn count(&self) -> usize {
        match self {
            Step::Repeated(count) | Step::Omitted(count) => *count,
            Step::Call { .. } | Step::TopLevel(_) => 1,
        }
    }
}
