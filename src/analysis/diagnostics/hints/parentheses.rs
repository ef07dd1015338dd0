//! Hints for errors that come of a misplaced parenthesis.
//!
//! Odd indentation alone is not enough. The error must be one that moving the parenthesis can cure.

use crate::analysis::misplaced::{self, Misplaced};
use crate::analysis::passage::{Advice, Passage};
use crate::data::error::{Condition, Fault, Incident};
use crate::runtime::Vm;

pub fn for_misplaced(vm: &Vm, incident: &Incident, form: &Passage) -> Option<Advice> {
    let name = match incident.fault {
        Fault::UnboundVariable { name } | Fault::UndefinedFunction { name } => vm.name_of(name),
        _ if incident.condition == Condition::ProgramError => None,
        _ => return None,
    };
    let is_cause = |misplaced: &Misplaced| match name {
        Some(name) => {
            ends_scope(misplaced, form, name) || turns_clause_into_call(misplaced, form, name)
        }
        None if matches!(incident.fault, Fault::UnknownBlock { .. }) => {
            misplaced.is_closed_early && misplaced.strays.iter().any(|stray| holds(stray, form))
        }
        None => is_reshaped(misplaced, form),
    };
    let misplaced = misplaced::find(&form.source).into_iter().find(is_cause)?;
    let Advice { hint, mend } = misplaced.advice();
    Some(Advice { hint: format!("{}; {hint}", misplaced.description()), mend })
}

fn holds(outer: &Passage, inner: &Passage) -> bool {
    outer.range.contains(&inner.range.start)
}

fn mentions(form: &Passage, name: &str) -> bool {
    form.words().any(|word| word.is(name))
}

/// Whether the form has gained or lost elements, or is one of those elements.
fn is_reshaped(misplaced: &Misplaced, form: &Passage) -> bool {
    let parents = [&misplaced.strays[0], &misplaced.lists[0]].map(|own| own.enclosing().next());
    let mut forms = misplaced.lists.iter().chain(&misplaced.strays).chain(parents.iter().flatten());
    forms.any(|own| own.range.start == form.range.start)
}

/// Whether a list that binds the name is closed before the name is used.
fn ends_scope(misplaced: &Misplaced, form: &Passage, name: &str) -> bool {
    let binds = |list: &Passage| {
        let header = list.element(if list.operator().starts_with("def") { 2 } else { 1 });
        list.operator() == "loop" && mentions(list, name)
            || header.is_some_and(|header| mentions(&header, name))
    };
    let uses =
        |stray: &Passage| (holds(stray, form) || holds(form, stray)) && mentions(stray, name);
    misplaced.is_closed_early
        && misplaced.lists.iter().any(binds)
        && misplaced.strays.iter().any(uses)
}

/// Whether a clause or a binding is taken for a call, or a call for one of those.
fn turns_clause_into_call(misplaced: &Misplaced, form: &Passage, name: &str) -> bool {
    let has_clauses = |list: &Passage| {
        let operator = list.operator();
        operator.is_empty() || operator == "cond" || operator.ends_with("case")
    };
    let list = &misplaced.lists[0];
    let is_clause =
        !misplaced.is_closed_early && list.enclosing().next().is_some_and(|own| has_clauses(&own));
    let is_near =
        is_reshaped(misplaced, form) || misplaced.strays.iter().any(|own| holds(own, form));
    (has_clauses(list) || is_clause)
        && is_near
        && misplaced.strays.iter().any(|own| own.operator().eq_ignore_ascii_case(name))
}
