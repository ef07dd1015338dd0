//! Hints for errors that come of a misplaced parenthesis.
//!
//! Odd indentation alone is not enough. The error must be one that moving the parenthesis can cure.

use crate::analysis::advice::Advice;
use crate::analysis::misplaced::{self, Misplaced};
use crate::data::error::{Condition, Fault, Incident};
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

pub fn for_misplaced(vm: &Vm, incident: &Incident, form: &SyntaxNode) -> Option<Advice> {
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
            misplaced.is_closed_early && misplaced.strays.iter().any(|stray| stray.holds(form))
        }
        None => is_reshaped(misplaced, form),
    };
    let misplaced = misplaced::find(form).into_iter().find(is_cause)?;
    let Advice { hint, mend } = misplaced.advice();
    Some(Advice { hint: format!("{}; {hint}", misplaced.description()), mend })
}

fn mentions(form: &SyntaxNode, name: &str) -> bool {
    form.words().any(|word| word.is(name))
}

/// Whether the form has gained or lost elements, or is one of those elements.
fn is_reshaped(misplaced: &Misplaced, form: &SyntaxNode) -> bool {
    let parents = [&misplaced.strays[0], &misplaced.lists[0]].map(|child| child.enclosing().next());
    let mut forms = misplaced.lists.iter().chain(&misplaced.strays).chain(parents.iter().flatten());
    forms.any(|reshaped| reshaped == form)
}

/// Whether a list that binds the name is closed before the name is used.
fn ends_scope(misplaced: &Misplaced, form: &SyntaxNode, name: &str) -> bool {
    let binds = |list: &SyntaxNode| {
        let header = list.element(if list.operator().starts_with("def") { 2 } else { 1 });
        list.operator() == "loop" && mentions(list, name)
            || header.is_some_and(|header| mentions(&header, name))
    };
    let uses =
        |stray: &SyntaxNode| (stray.holds(form) || form.holds(stray)) && mentions(stray, name);
    misplaced.is_closed_early
        && misplaced.lists.iter().any(binds)
        && misplaced.strays.iter().any(uses)
}

/// Whether a clause or a binding is taken for a call, or a call for one of those.
fn turns_clause_into_call(misplaced: &Misplaced, form: &SyntaxNode, name: &str) -> bool {
    let has_clauses = |list: &SyntaxNode| {
        let operator = list.operator();
        operator.is_empty() || operator == "cond" || operator.ends_with("case")
    };
    let list = &misplaced.lists[0];
    let is_clause = !misplaced.is_closed_early
        && list.enclosing().next().is_some_and(|outer| has_clauses(&outer));
    let is_near =
        is_reshaped(misplaced, form) || misplaced.strays.iter().any(|stray| stray.holds(form));
    (has_clauses(list) || is_clause)
        && is_near
        && misplaced.strays.iter().any(|stray| stray.operator().eq_ignore_ascii_case(name))
}
