//! `misleading-indentation`: a parenthesis that is not where the indentation shows it to be.
//!
//! A beginner's indentation is weak evidence, so the mend is tried before anything is said. It must
//! bring no new fault. Then the warning is given if the mend cures one, or if it leaves the code
//! indented exactly by convention.

use std::collections::BTreeSet;

use super::names;
use super::neighbours::Neighbours;
use super::reading::File;
use crate::analysis::diagnostics::message;
use crate::analysis::indent;
use crate::analysis::lints::{self, Warning};
use crate::analysis::misplaced::{self, Misplaced};
use crate::compiler::{self, Findings};
use crate::stdlib::loading::{read_source_form, source_stream};
use crate::stdlib::prelude::*;
use crate::text::syntax::{self, SyntaxNode};

/// What a piece of code can rely on being defined.
pub struct Context<'a> {
    pub program: &'a Findings,
    pub neighbours: &'a Neighbours<'a>,
}

pub fn misleading(vm: &mut Vm, file: &File, context: &Context) -> Result<Vec<Warning>> {
    vm.with_bindings(&[(sym::PACKAGE, file.package)], |vm| {
        let mut warnings = Vec::new();
        for misplaced in misplaced::find(&file.root) {
            if is_borne_out(vm, &misplaced, context)? {
                let message = format!("{}, though it is not indented so", misplaced.description());
                let (place, advice) = (&misplaced.strays[0], misplaced.advice());
                warnings.push(Warning::new("misleading-indentation", place, message, advice));
            }
        }
        Ok(warnings)
    })
}

fn is_borne_out(vm: &mut Vm, misplaced: &Misplaced, context: &Context) -> Result<bool> {
    let (written, mended) = misplaced.texts();
    let before = faults(vm, &written, context)?;
    let after = faults(vm, &mended, context)?;
    if after != before {
        return Ok(after.is_subset(&before));
    }
    let is_tidy = indent::margins(&syntax::parse(&mended)).is_ok_and(|moves| moves.is_empty());
    Ok(is_tidy && changes_meaning(misplaced))
}

/// The message of each error and warning that some top-level forms would get.
fn faults(vm: &mut Vm, text: &str, context: &Context) -> Result<BTreeSet<String>> {
    let mut faults = BTreeSet::new();
    if syntax::parse(text).elements().any(|form| has_swallowed_function(&form)) {
        faults.insert("one function is defined inside another".to_owned());
    }
    let stream = source_stream(vm, "", text.to_owned());
    let mut findings = Findings::default();
    while let Ok((form, true)) = read_source_form(vm, stream) {
        match compiler::inspect(vm, form, vm.sources.site_of(form), &mut findings) {
            Ok(tree) => {
                faults.extend(lints::in_tree(vm, &tree).into_iter().map(|lint| lint.message))
            }
            Err(_) => drop(faults.insert("a macro fails".to_owned())),
        }
        vm.poll()?;
    }
    faults.extend(findings.mistakes.iter().map(|mistake| message(vm, mistake)));
    for misuse in names::misuses(vm, &findings, context.program)? {
        if misuse.unloaded_file(vm, context.neighbours).is_none() {
            faults.insert(message(vm, &misuse.incident));
        }
    }
    Ok(faults)
}

/// Whether a function's definition holds another that starts in column 0.
fn has_swallowed_function(form: &SyntaxNode) -> bool {
    let is_flush_left = |inner: &SyntaxNode| inner.source.point_at(inner.range.start).column == 1;
    form.operator() == "defun" && form.definitions().skip(1).any(|inner| is_flush_left(&inner.form))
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
