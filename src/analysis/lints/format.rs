//! `format-arguments`: a control string that does not use exactly the arguments it is given.

use super::Warning;
use super::forms::Form;
use crate::analysis::meaning;
use crate::runtime::Vm;
use crate::text::format::parse::{self, Directive, Parameter, Piece};

pub fn arguments(vm: &Vm, form: &Form) -> Option<Warning> {
    let index = match form.function_name(vm) {
        "FORMAT" => 1,
        "ERROR" | "WARN" | "BREAK" | "Y-OR-N-P" | "YES-OR-NO-P" => 0,
        _ => return None,
    };
    let (control, others) = meaning::arguments(form.node).get(index..)?.split_first()?;
    let control = parse::parse(meaning::constant(control)?.to_text()?.chars().collect()).ok()?;
    let (used, given) = (taken_by_all(&control.pieces)?, others.len());
    let call = form.syntax(vm).filter(|_| used != given)?;
    let string = call.element(index + 1).filter(|argument| argument.text().starts_with('"'))?;
    let plural = if used == 1 { "" } else { "s" };
    let message = format!(
        "the directives of this string take {used} argument{plural}, but it is given {given}"
    );
    if used > given {
        return Some(Warning::new(
            "format-arguments",
            &string,
            message,
            "give it a value for each directive, or remove one",
        ));
    }
    let spare = call.element(index + 2 + used)?;
    let body = &string.text()[..string.text().len() - 1];
    let end = string.range.start + body.trim_end_matches("~%").len();
    let hint = format!("{} is never printed; put a ~a where it belongs", spare.excerpt());
    let advice = call.advise(hint, vec![(end..end, " ~a".repeat(given - used))]);
    Some(Warning::new("format-arguments", &spare, message, advice))
}

/// `None` if it depends on their values.
fn taken_by_all(pieces: &[Piece]) -> Option<usize> {
    let taken = |piece: &Piece| match piece {
        Piece::Text(_) => Some(0),
        Piece::Directive(directive) => taken_by(directive),
    };
    pieces.iter().map(taken).sum()
}

fn taken_by(directive: &Directive) -> Option<usize> {
    let Directive { letter, colon, at, parameters, clauses, .. } = directive;
    let in_clauses: Vec<Option<usize>> =
        clauses.iter().map(|clause| taken_by_all(&clause.pieces)).collect();
    let directly = match (letter, colon, at) {
        _ if parameters.contains(&Parameter::ArgumentCount) => return None,
        ('*' | '^' | '<', ..) | ('{' | '?', _, true) => return None,
        ('%' | '&' | '|' | '~' | 'T' | 'I' | '_' | '.', ..) | ('P', true, _) => 0,
        ('?', ..) => 2,
        ('{', ..) => 1 + usize::from(clauses[0].pieces.is_empty()),
        ('(', ..) => in_clauses[0]?,
        ('[', _, true) => in_clauses[0].filter(|count| *count == 1)?,
        ('[', ..) => {
            let is_even =
                parameters.is_empty() && in_clauses.iter().all(|count| *count == in_clauses[0]);
            1 + in_clauses[0].filter(|_| is_even)?
        }
        _ => 1,
    };
    Some(directly + parameters.iter().filter(|given| **given == Parameter::NextArgument).count())
}
