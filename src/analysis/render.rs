//! Diagnostics as text for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::data::error::Failure;
use crate::data::error::diagnostic::{Diagnostic, Reading, Severity, Span, Step};
use crate::host::Console;

/// Values that fit in this many columns share a line.
const WIDTH: usize = 80;
const MOST_MENDED_LINES: usize = 8;
const LONGEST_LINE: usize = 400;

/// How places are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// Each at the start of a line, as `file:line:column: `, which `next-error` follows.
    Emacs,
}

impl Style {
    pub fn of(console: &dyn Console) -> Style {
        if console.is_in_emacs() { Style::Emacs } else { Style::Plain }
    }

    /// What ended an evaluation, marked as CLISP marks an error.
    pub fn failure(self, failure: &Failure) -> String {
        match failure {
            Failure::Error(diagnostic)
            | Failure::TimeLimit(Some(diagnostic))
            | Failure::Interrupted(Some(diagnostic))
            | Failure::Signal(_, Some(diagnostic)) => self.report(diagnostic),
            Failure::Interrupted(None) | Failure::TimeLimit(None) => format!("*** - {failure}"),
            _ => failure.to_string(),
        }
    }

    pub fn report(self, diagnostic: &Diagnostic) -> String {
        self.opening(diagnostic) + &self.explanation(diagnostic)
    }

    /// A problem that was found without running the program.
    pub fn finding(self, diagnostic: &Diagnostic) -> String {
        let details = self.details(diagnostic);
        match (self, &diagnostic.span) {
            (Style::Emacs, Some(_)) => details.trim_start().to_owned(),
            _ => heading(diagnostic) + &details,
        }
    }

    /// The lines under the message, each after a newline.
    pub fn details(self, diagnostic: &Diagnostic) -> String {
        self.whereabouts(diagnostic) + &self.explanation(diagnostic)
    }

    /// The start of a report, which can be shown before the error is looked into.
    pub fn opening(self, diagnostic: &Diagnostic) -> String {
        format!("*** - {}{}", diagnostic.message, self.whereabouts(diagnostic))
    }

    fn whereabouts(self, diagnostic: &Diagnostic) -> String {
        let Diagnostic { span, values, .. } = diagnostic;
        let parts = (span.iter().map(|span| self.snippet(span, diagnostic)))
            .chain((!values.is_empty()).then(|| readings(values)));
        parts.map(|part| format!("\n{part}")).collect()
    }

    /// The rest of a report, each line after a newline.
    pub fn explanation(self, diagnostic: &Diagnostic) -> String {
        let Diagnostic { cause, hint, trial, backtrace, notes, .. } = diagnostic;
        let cause = (!cause.is_empty()).then(|| format!("Cause: {}", cause.join(";\n       ")));
        let parts = (cause.into_iter())
            .chain(hint.iter().map(|hint| format!("Hint: {hint}")))
            .chain(mended(diagnostic))
            .chain(trial.map(str::to_owned))
            .chain((!backtrace.is_empty()).then(|| self.backtrace(backtrace, false)))
            .chain(notes.iter().cloned());
        parts.map(|part| format!("\n{part}")).collect()
    }

    pub fn backtrace(self, steps: &[Step], is_numbered: bool) -> String {
        let width = steps.iter().map(Step::count).sum::<usize>().to_string().len();
        let (mut text, mut number) = ("Backtrace, innermost call first:".to_owned(), 1);
        for step in steps {
            let label = match step {
                _ if !is_numbered => String::new(),
                Step::Call { .. } | Step::TopLevel(_) => format!("{number:width$}: "),
                _ => " ".repeat(width + 2),
            };
            text += &format!("\n{}", self.step(step, &label));
            number += step.count();
        }
        text
    }

    /// One line of a backtrace.
    pub fn step(self, step: &Step, label: &str) -> String {
        let (what, place, note) = match step {
            Step::Call { words, has_more_arguments, place, expanding } => {
                let more = if *has_more_arguments { " ..." } else { "" };
                let note =
                    expanding.as_ref().map(|at| format!(", expanding the macro call at {at}"));
                (format!("({}{more})", words.join(" ")), place.as_ref(), note.unwrap_or_default())
            }
            Step::TopLevel(place) => ("top level".to_owned(), Some(place), String::new()),
            Step::Repeated(count) => {
                return format!("  {label}... {count} more calls like these ...");
            }
            Step::Omitted(count) => return format!("  {label}... {count} more calls ..."),
        };
        match (self, place) {
            (Style::Emacs, Some(place)) => format!("{place}: note: {label}{what}{note}"),
            (Style::Plain, Some(place)) => format!("  {label}{what} at {place}{note}"),
            (_, None) => format!("  {label}{what}{note}"),
        }
    }

    /// The span's first line, with its part of that line underlined.
    fn snippet(self, span: &Span, diagnostic: &Diagnostic) -> String {
        let Span { source, start, end, first_line: line } = span;
        let offset =
            |column: usize| line.char_indices().nth(column - 1).map_or(line.len(), |(at, _)| at);
        let (from, to) = (
            offset(start.column),
            if end.line == start.line { offset(end.column) } else { line.len() },
        );
        let underline = AnnotationKind::Primary.span(from..to.min(line.trim_end().len()).max(from));
        let snippet =
            Snippet::source(line).path(source).line_start(start.line).annotation(underline);
        let text = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        match (self, text.trim_end().split_once('\n')) {
            (Style::Emacs, Some((_, below))) => {
                let heading = heading(diagnostic);
                let heading = heading.lines().next().unwrap_or_default();
                format!("{source}:{}:{}: {heading}\n{below}", start.line, start.column)
            }
            _ => text.trim_end().to_owned(),
        }
    }
}

fn heading(Diagnostic { severity, message, kind, .. }: &Diagnostic) -> String {
    match severity {
        Severity::Error => format!("error: {message}"),
        Severity::Warning => format!("warning: {message} [{kind}]"),
        Severity::Note => format!("note: {message}"),
    }
}

pub fn readings(values: &[Reading]) -> String {
    let each: Vec<String> =
        values.iter().map(|reading| format!("{} = {}", reading.name, reading.value)).collect();
    let is_short = each.iter().map(|text| text.len() + 2).sum::<usize>() < WIDTH;
    format!("Values: {}", each.join(if is_short { ", " } else { "\n        " }))
}

/// `None` if there is too much to show whole, since a part of a mend would break the program.
fn mended(Diagnostic { mend, mended_source, .. }: &Diagnostic) -> Option<String> {
    let lines: Vec<(usize, &String)> =
        mend.iter().flat_map(|mended| (*mended.numbers.start()..).zip(&mended.lines)).collect();
    if lines.len() > MOST_MENDED_LINES || lines.iter().any(|(_, line)| line.len() > LONGEST_LINE) {
        return None;
    }
    let width = lines.last()?.0.to_string().len();
    let show = |(number, line): &(usize, &String)| {
        let line = line.replace(|character: char| character.is_control() && character != '\t', " ");
        format!("\n{number:width$} | {}", line.trim_end())
    };
    let source = mended_source.as_ref().map_or(String::new(), |name| format!(", in {name}"));
    Some(format!("Mended{source}:{}", lines.iter().map(show).collect::<String>()))
}
