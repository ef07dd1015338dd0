//! `constant-changed`: a quoted list is a part of the code, so a change to it lasts.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Warning;
use super::forms::Form;
use crate::analysis::meaning::{self, constant, standard};
use crate::compiler::ir::{Expr, Node, VarId};
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

/// What the form itself changes a part of, leaving out what the forms inside it do.
fn changed_by<'t>(vm: &Vm, form: &Form<'t>) -> Option<&'t Node> {
    let mut pending = vec![form.node];
    let mut object = std::iter::from_fn(|| {
        let node = pending.pop()?;
        pending.extend(node.parts.iter().filter(|part| !matches!(part.expr, Expr::Written(_))));
        Some(node)
    })
    .find_map(|call| {
        call.parts.get(standard::changed_argument(meaning::standard_callee(vm, call))?)
    })?;
    let starts = meaning::starts(form.node);
    loop {
        let temporary = meaning::variable(object).and_then(|id| starts.get(&id)).copied();
        let part = standard::container_of(meaning::standard_callee(vm, object));
        match temporary.or_else(|| meaning::arguments(object).get(part?)) {
            Some(whole) => object = whole,
            None => return Some(object),
        }
    }
}

/// The text of a quoted list, or of a vector that is the last element of the form around it.
fn literal(vm: &Vm, node: &Node) -> Option<SyntaxNode> {
    let (value, around) = (constant(node)?, SyntaxNode::at(vm, node.origin.site?)?);
    match node.expr {
        Expr::Written(_) => value.is_cons().then_some(around),
        _ => around.elements().last().filter(|last| last.text().starts_with("#(")),
    }
}

fn warning(literal: &SyntaxNode, changer: &SyntaxNode) -> Warning {
    let (what, copier) = match literal.text().starts_with('#') {
        true => ("vector", "(copy-seq "),
        false => ("quoted list", "(copy-tree "),
    };
    let message = format!(
        "this {what} is a constant, but line {} changes it, and the next call finds it changed",
        changer.line()
    );
    let advice = literal.advise("make a new one each time", literal.wrapped(copier, ")"));
    Warning::new("constant-changed", literal, message, advice)
}

/// Whether the variable may have been given another value by the time that the form runs.
fn is_replaced_before(form: &Form, id: VarId) -> bool {
    let is_assigned = |node: &Node| matches!(node.expr, Expr::SetLocal(assigned) if assigned == id);
    // `(setf x (sort x ...))` changes the list before it assigns.
    let holds_form = |node: &Node| node.descendants().any(|inner| std::ptr::eq(inner, form.node));
    form.neighbours().0.any(|node| is_assigned(node) && !holds_form(node))
}

/// The literal that a part of a form in a function is, or that it names as a variable.
fn literal_behind(vm: &Vm, form: &Form, object: &Node) -> Option<SyntaxNode> {
    let function = form.function?;
    let Some(id) = meaning::variable(object) else { return literal(vm, object) };
    let start = *meaning::starts(function).get(&id)?;
    literal(vm, start).filter(|_| !is_replaced_before(form, id))
}

pub fn changed(vm: &Vm, form: &Form) -> Option<Warning> {
    let literal = literal_behind(vm, form, changed_by(vm, form)?)?;
    Some(warning(&literal, &form.syntax(vm)?))
}

/// The function that a form is in, and the position of the parameter that `object` is.
fn parameter_behind(form: &Form, object: &Node) -> Option<(Value, usize)> {
    let id = meaning::variable(object)?;
    let position = form.position_of_parameter(id)?;
    let function = form.lambda()?.name.non_nil()?;
    (!is_replaced_before(form, id)).then_some((function, position))
}

/// For a quoted list that is passed to a function which changes it, itself or through others.
pub fn changed_by_helpers(vm: &Vm, forms: &[Form]) -> Vec<Warning> {
    let mut calls: FxHashMap<Value, Vec<&Form>> = FxHashMap::default();
    for form in forms.iter().filter(|form| meaning::callee(vm, form.node) == Some(form.list.car()))
    {
        calls.entry(form.list.car()).or_default().push(form);
    }
    let change =
        |form: &Form| Some((parameter_behind(form, changed_by(vm, form)?)?, form.syntax(vm)?));
    let mut pending: Vec<_> = forms.iter().rev().filter_map(change).collect();
    let mut followed = FxHashSet::default();
    let mut warnings = Vec::new();
    while let Some(((function, position), changer)) = pending.pop() {
        if !followed.insert((function, position)) {
            continue;
        }
        for call in calls.get(&function).into_iter().flatten() {
            let Some(argument) = meaning::arguments(call.node).get(position) else { continue };
            if let Some(parameter) = parameter_behind(call, argument) {
                pending.push((parameter, changer.clone()));
            } else if let Some(literal) = literal_behind(vm, call, argument)
                && Rc::ptr_eq(&literal.source, &changer.source)
            {
                warnings.push(warning(&literal, &changer).uncertain());
            }
        }
    }
    warnings
}

/// For a function that "resets" a global variable to a quoted list, which another changes.
pub fn changed_globals(vm: &Vm, forms: &[Form]) -> Vec<Warning> {
    let global = |form: &Form| {
        let Expr::Global(name) = changed_by(vm, form)?.bare().expr else { return None };
        Some((name, form.syntax(vm)?))
    };
    let changes: Vec<_> = forms.iter().filter_map(global).collect();
    let reset = |node: &Node| {
        let Expr::SetGlobal(name) = node.expr else { return None };
        let (_, changer) = changes.iter().find(|(changed, _)| *changed == name)?;
        Some(warning(&literal(vm, &node.parts[0])?, changer).uncertain())
    };
    let in_functions = forms.iter().filter(|form| form.function.is_some());
    in_functions
        .flat_map(|form| std::iter::once(form.node).chain(&form.node.parts))
        .filter_map(reset)
        .collect()
}
