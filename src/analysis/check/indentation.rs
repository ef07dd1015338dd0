//! `misleading-indentation`: a parenthesis that is not where the indentation shows it to be.
//!
//! A beginner's indentation is weak evidence, so the mend is tried before anything is said. It must
//! bring no new fault. Then the warning is given if the mend cures one, or if it leaves the code
//! indented exactly by convention.

use crate::analysis::advice::Mend;
use crate::analysis::indent;
use crate::analysis::lints::Warning;
use crate::analysis::mends::recheck::Rechecker;
use crate::analysis::misplaced::{self, Misplaced};
use crate::stdlib::prelude::*;
use crate::text::syntax::{self, SyntaxNode};

pub fn misleading(vm: &mut Vm, root: &SyntaxNode, checker: &mut Rechecker) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    for misplaced in misplaced::find(root) {
        let advice = misplaced.advice();
        if let Some(mend) = &advice.mend
            && is_borne_out(vm, &misplaced, mend, checker)?
        {
            let message = format!("{}, though it is not indented so", misplaced.description());
            let place = &misplaced.strays[0];
            warnings.push(Warning::new("misleading-indentation", place, message, advice));
        }
    }
    Ok(warnings)
}

fn is_borne_out(
    vm: &mut Vm,
    misplaced: &Misplaced,
    mend: &Mend,
    checker: &mut Rechecker,
) -> Result<bool> {
    let after = checker.after(vm, mend)?;
    let Some((before, after)) = checker.before(vm, mend)?.zip(after) else { return Ok(false) };
    if after.has_fault_beyond(before) {
        return Ok(false);
    }
    if before.has_fault_beyond(&after) {
        return Ok(true);
    }
    let mended = syntax::parse(&mend.applied_to(misplaced.forms()));
    Ok(indent::margins(&mended).is_ok_and(|moves| moves.is_empty()) && changes_meaning(misplaced))
}

/// Good programmers leave the body of a `let` unindented to save room, or start a call's last
/// argument at the left. It matters only for a list that makes sense with or without the strays.
fn changes_meaning(misplaced: &Misplaced) -> bool {
    let (list, stray) = (&misplaced.lists[0], &misplaced.strays[0]);
    let outer_operator = list.enclosing().next().map(|outer| outer.operator()).unwrap_or_default();
    let fewest_elements = match &*list.operator() {
        _ if matches!(&*outer_operator, "cond" | "case") => 2,
        "loop" | "cond" => 2,
        "if" | "when" | "unless" | "dolist" | "dotimes" | "case" | "format" => 3,
        "and" | "or" | "+" | "-" | "*" | "/" | "max" | "min" | "list" | "append" => 3,
        "defun" | "defmacro" | "do" | "do*" => 4,
        _ => return false,
    };
    let before_stray = list.elements().filter(|element| element.range.start < stray.range.start);
    before_stray.count() >= fewest_elements - usize::from(misplaced.is_closed_early)
}
