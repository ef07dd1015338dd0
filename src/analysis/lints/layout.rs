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
    misplaced::find(source).into_iter().map(warning).map(Warning::uncertain).collect()
}

pub fn defined_twice(source: &Rc<Source>) -> Vec<Warning> {
    let (mut unused, mut warnings) = (FxHashMap::<String, usize>::default(), Vec::new());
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
        if let Some(line) = unused.insert(name.text().to_uppercase(), form.line()) {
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
