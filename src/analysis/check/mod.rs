//! `courselisp check`: finds mistakes without running the program.
//!
//! Only what later forms need in order to be understood is evaluated: the definitions of
//! functions, macros, structures and packages. Everything else is analysed and thrown away.

mod indentation;
mod names;
mod neighbours;
mod problems;
mod reading;
pub mod systems;
mod watchdog;

use super::diagnostics::hints::Known;
use super::lints;
use super::meaning;
use super::mends::recheck::Rechecker;
use super::misuses;
use super::outline::Outline;
use super::render::Style;
use crate::compiler;
use crate::compiler::ir::{Node, Tree};
use crate::data::error::diagnostic::Diagnostic;
use crate::data::source::Site;
use crate::stdlib::encodings;
use crate::stdlib::prelude::*;
use crate::text::streams;
use names::LateMacroCalls;
use neighbours::Neighbours;
use reading::{Program, Purpose};

/// How many mends are tried in one check.
const MOST_RECHECKS: usize = 500;

#[derive(Default)]
pub struct Checked {
    /// In the order of their places.
    pub problems: Vec<Diagnostic>,
    /// The later uses of each name that is undefined. An editor marks these too.
    pub repeats: Vec<Diagnostic>,
    /// Where the indentation shows a misplaced parenthesis, which formatting would hide.
    pub misplaced: Vec<Diagnostic>,
    pub outlines: Vec<Outline>,
}

/// Checks some files, which are taken to be one program. Its definitions are evaluated, so the
/// interpreter should be one that will be thrown away.
pub fn check(vm: &mut Vm, files: &[Value]) -> Result<Checked> {
    vm.with_bindings(&[(sym::HANDLER_CLUSTERS, Value::NIL)], |vm| {
        let program = Program::read(vm, files, Purpose::Analysis)?;
        conclude(vm, program)
    })
}

/// Each top-level form of a program with its tree, for a caller that wants no report.
pub fn analysed_forms(vm: &mut Vm, files: &[Value]) -> Result<Vec<(Value, Option<Site>, Tree)>> {
    vm.with_bindings(&[(sym::HANDLER_CLUSTERS, Value::NIL)], |vm| {
        Ok(Program::read(vm, files, Purpose::Analysis)?.forms)
    })
}

builtins!(
    /// Reports what cannot be read in a file on standard error. Returns their number, and 0.
    #[lisp("%CHECK-FILE")]
    fn check_file(vm: &mut Vm, file: Value, format: Value) -> Result<(usize, usize)> {
        let mut bindings = vec![(sym::HANDLER_CLUSTERS, Value::NIL)];
        if vm.keyword_name(format) != Some("DEFAULT") {
            bindings.push((encodings::default_variable(vm), format));
        }
        let program =
            vm.with_bindings(&bindings, |vm| Program::read(vm, &[file], Purpose::Syntax))?;
        let problems = program.problems.finish(vm).problems;
        for problem in &problems {
            let text = Style::of(&*vm.host.console).finding(problem) + "\n";
            streams::write(vm, streams::error_terminal(vm), &text)?;
        }
        Ok((problems.len(), 0))
    }
);

/// Adds what can be told only once the whole program has been read.
fn conclude(vm: &mut Vm, mut program: Program) -> Result<Checked> {
    let late_calls = LateMacroCalls::find(vm, &program.findings);
    for mistake in &program.findings.mistakes {
        if !late_calls.hold(mistake.site) {
            program.problems.add_incident(vm, mistake, None, &Known::default());
        }
    }
    let mut misuses = misuses::find(vm, &program.findings, &program.findings)?;
    misuses.retain(|misuse| !late_calls.hold(misuse.usage.site));
    let files = std::mem::take(&mut program.files);
    let neighbours = Neighbours::of(&files);
    names::report(vm, &misuses, &program.findings, &neighbours, &mut program.problems);

    let trees = trees_to_lint(vm, &mut program, &late_calls);
    let mut warnings = lints::in_program(vm, &trees, &program.findings);
    let mut misplaced = Vec::new();
    let mut rechecker = Rechecker::new(Some(&program.findings), MOST_RECHECKS);
    for file in &files {
        warnings.extend(lints::in_text(&file.root));
        misplaced.extend(indentation::misleading(vm, &file.root, &mut rechecker)?);
    }
    let mut misplaced = lints::without_allowed(misplaced);
    let diagnostics = misplaced.iter().map(lints::Warning::diagnostic).collect();
    warnings.append(&mut misplaced);
    program.problems.seek_mends(vm, &mut rechecker)?;
    program.problems.add_warnings(vm, warnings, &mut rechecker)?;
    vm.poll()?;
    Ok(Checked {
        misplaced: diagnostics,
        outlines: program.outlines,
        ..program.problems.finish(vm)
    })
}

/// A form that calls a macro from further down is analysed again, now that the macro is known.
/// It is left out if it calls something that is still unknown, and so may be a macro too.
fn trees_to_lint(vm: &mut Vm, program: &mut Program, late_calls: &LateMacroCalls) -> Vec<Tree> {
    let is_late = |node: &Node| late_calls.start_at(node.origin.site);
    let mut trees = Vec::new();
    for (form, site, tree) in std::mem::take(&mut program.forms) {
        if !tree.root.descendants().any(is_late) {
            trees.push(tree);
        } else if let Ok(again) = compiler::inspect(vm, form, site, &mut program.findings) {
            let is_unknown = |node: &Node| meaning::callee(vm, node).is_some() && is_late(node);
            if !again.root.descendants().any(is_unknown) {
                trees.push(again);
            }
        }
    }
    trees
}
