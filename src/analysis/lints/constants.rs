//! `constant-changed`: a quoted list is a part of the code, so a change to it lasts.

use super::Warning;
use super::forms::Form;
use crate::analysis::meaning::{self, constant, standard};
use crate::compiler::ir::{Expr, Node};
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
        let temporary =
            meaning::variable(object).and_then(|id| starts.get(&id)).map(|start| start.value);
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

pub fn changed(vm: &Vm, form: &Form) -> Option<Warning> {
    let object = changed_by(vm, form).filter(|_| form.function.is_some())?;
    let Some(id) = meaning::variable(object) else {
        return Some(warning(&literal(vm, object)?, &form.syntax(vm)?));
    };
    let start = *meaning::starts(form.function?).get(&id)?;
    let is_assigned = |node: &Node| matches!(node.expr, Expr::SetLocal(assigned) if assigned == id);
    // `(setf x (sort x ...))` changes the list before it assigns.
    let holds_form = |node: &Node| node.descendants().any(|inner| std::ptr::eq(inner, form.node));
    let is_replaced = form.neighbours().0.any(|node| is_assigned(node) && !holds_form(node));
    (!is_replaced).then(|| Some(warning(&literal(vm, start.value)?, &form.syntax(vm)?)))?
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
