//! `misleading-indentation` and `defined-twice`, which need only a file's text.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Warning;
use crate::analysis::misplaced::{self, Misplaced};
use crate::analysis::passage::Passage;
use crate::data::source::Source;

pub fn misleading_indentation(source: &Rc<Source>) -> Vec<Warning> {
    let warning = |misplaced: Misplaced| {
        let message = format!("{}, though it is not indented so", misplaced.description());
        Warning::new("misleading-indentation", &misplaced.strays[0], message, misplaced.advice())
    };
    misplaced::find(source)
        .into_iter()
        .filter(changes_meaning)
        .map(warning)
        .map(Warning::uncertain)
        .collect()
}

/// Good programmers leave the body of a `let` unindented to save room, or start a call's last
/// argument at the left. It matters only for a list that makes sense with or without the strays.
fn changes_meaning(misplaced: &Misplaced) -> bool {
    let (list, stray) = (&misplaced.lists[0], &misplaced.strays[0]);
    let is_clause =
        list.enclosing().next().is_some_and(|own| matches!(&*own.operator(), "cond" | "case"));
    let least = match &*list.operator() {
        _ if is_clause => 2,
        "loop" | "cond" => 2,
        "if" | "when" | "unless" | "dolist" | "dotimes" | "case" | "format" => 3,
        "and" | "or" | "+" | "-" | "*" | "/" | "max" | "min" | "list" | "append" => 3,
        "defun" | "defmacro" | "do" | "do*" => 4,
        _ => return false,
    };
    let before = list.elements().take_while(|own| own.range.start < stray.range.start).count();
    before >= least - usize::from(misplaced.is_closed_early)
}

pub fn defined_twice(source: &Rc<Source>) -> Vec<Warning> {
    let (mut unused, mut warnings) = (FxHashMap::<String, Passage>::default(), Vec::new());
    for form in Passage::whole(source).top_level_forms() {
        let operator = form.operator();
        let name = form.element(1).filter(|_| operator == "defun");
        let Some(name) = name else {
            // Any other form may call the first definition, before the second replaces it.
            let calls = |own: Passage| own.is_list() && !own.operator().starts_with("make-");
            let is_variable =
                ["defvar", "defparameter", "defconstant", "setq", "setf"].contains(&&*operator);
            let may_call =
                if is_variable { form.elements().any(calls) } else { !operator.starts_with("def") };
            if may_call {
                unused.clear();
            }
            continue;
        };
        let earlier = unused.insert(name.text().to_uppercase(), form.clone());
        if let Some(line) = earlier.filter(|own| own.text() != form.text()).map(|own| own.line()) {
            let message = format!(
                "{} is defined twice, and this replaces the definition on line {line} everywhere",
                name.text().to_uppercase()
            );
            let hint = "give one of them another name, or remove it";
            warnings.push(Warning::new("defined-twice", &name, message, hint));
        }
    }
    warnings
}
