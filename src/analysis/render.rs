//! Diagnostics as text for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::data::error::Failure;
use crate::data::error::diagnostic::{Diagnostic, Severity, Span, Step};

/// What ended an evaluation, marked as CLISP marks an error.
pub fn failure(failure: &Failure) -> String {
    match failure {
        Failure::Error(diagnostic) | Failure::TimeLimit(Some(diagnostic)) => report(diagnostic),
        Failure::Interrupted | Failure::TimeLimit(None) => format!("*** - {failure}"),
        _ => failure.to_string(),
    }
}

pub fn report(diagnostic: &Diagnostic) -> String {
    format!("*** - {}{}", diagnostic.message, details(diagnostic))
}

/// A problem that was found without running the program.
pub fn finding(diagnostic: &Diagnostic) -> String {
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    format!("{severity}: {}{}", diagnostic.message, details(diagnostic))
}

/// The lines under the message, each after a newline.
pub fn details(diagnostic: &Diagnostic) -> String {
    let Diagnostic { span, hint, backtrace: steps, notes, .. } = diagnostic;
    let parts = (span.iter().map(snippet))
        .chain(hint.iter().map(|hint| format!("Hint: {hint}")))
        .chain((!steps.is_empty()).then(|| backtrace(steps)))
        .chain(notes.iter().cloned());
    parts.map(|part| format!("\n{part}")).collect()
}

pub fn backtrace(steps: &[Step]) -> String {
    steps
        .iter()
        .fold("Backtrace, innermost call first:".to_owned(), |text, own| text + "\n  " + &step(own))
}

fn step(step: &Step) -> String {
    match step {
        Step::Call { words, has_more_arguments, place, expanding } => {
            let more = if *has_more_arguments { " ..." } else { "" };
            let place = place.as_ref().map_or(String::new(), |place| format!(" at {place}"));
            let note = expanding
                .as_ref()
                .map_or(String::new(), |call| format!(", expanding the macro call at {call}"));
            format!("({}{more}){place}{note}", words.join(" "))
        }
        Step::TopLevel(place) => format!("top level at {place}"),
        Step::Repeated(count) => format!("... {count} more calls like these ..."),
        Step::Omitted(count) => format!("... {count} more calls ..."),
    }
}

/// The span's first line, with its part of that line underlined.
fn snippet(Span { source, start, end, first_line: line }: &Span) -> String {
    let offset =
        |column: usize| line.char_indices().nth(column - 1).map_or(line.len(), |(at, _)| at);
    let (from, to) = (
        offset(start.column),
        if end.line == start.line { offset(end.column) } else { line.len() },
    );
    let underline = AnnotationKind::Primary.span(from..to.min(line.trim_end().len()).max(from));
    let snippet = Snippet::source(line).path(source).line_start(start.line).annotation(underline);
    Renderer::plain()
        .render(&[Group::with_level(Level::ERROR).element(snippet)])
        .trim_end()
        .to_owned()
}
