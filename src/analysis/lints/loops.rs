//! `endless-loop`: a loop that can end only by a test, whose variables nothing in it assigns.

use super::Warning;
use super::forms::Form;
use crate::analysis::meaning::{self, standard};
use crate::compiler::ir::{Expr, Node, VarId};
use crate::runtime::Vm;

pub fn endless(vm: &Vm, form: &Form) -> Option<Warning> {
    let operator = form.operator(vm);
    if !matches!(operator, "DO" | "DO*" | "LOOP") {
        return None;
    }
    let body = repeated_part(form.node)?;
    let mut tested = Vec::new();
    for test in deciding_tests(body)? {
        tested.extend(variables_deciding(vm, test)?);
    }
    let may_change = |id: &VarId| {
        let is_assigned = |node: &Node| matches!(node.expr, Expr::SetLocal(set) if set == *id);
        let is_bound = |node: &Node| meaning::bound_by(node).contains(id);
        form.tree.variables[*id].needs_cell()
            || body.descendants().any(|node| is_assigned(node) || is_bound(node))
    };
    if tested.iter().any(may_change) {
        return None;
    }
    let name = vm.name_of(form.tree.variables[*tested.first()?].name)?;
    let written = form.syntax(vm)?;
    let message =
        format!("nothing in this {operator} changes {name}, so once it has begun it never ends");
    let mut bindings = written.element(1).into_iter().flat_map(|list| list.elements());
    let binding = bindings.find(|binding| binding.operator().eq_ignore_ascii_case(name));
    Some(match binding.filter(|_| operator != "LOOP") {
        Some(binding) => {
            let hint = format!("give it a step form: ({} first-value step)", name.to_lowercase());
            Warning::new("endless-loop", &binding, message, hint)
        }
        None => {
            let hint = format!("give {name} its next value inside the loop, with SETF");
            Warning::new("endless-loop", &written.element(0)?, message, hint)
        }
    })
}

/// The tagbody of the loop's own expansion, as opposed to that of a form which is written in it.
fn repeated_part(node: &Node) -> Option<&Node> {
    match node.expr {
        Expr::Tagbody { .. } => Some(node),
        Expr::Written(_) => None,
        _ => node.parts.iter().find_map(repeated_part),
    }
}

/// The tests on the way to each exit from a tagbody. `None` if it can be left without a test.
fn deciding_tests(body: &Node) -> Option<Vec<&Node>> {
    let inner_labels: Vec<VarId> =
        body.parts.iter().flat_map(Node::descendants).flat_map(meaning::bound_by).collect();
    let is_exit = |node: &Node| match node.expr {
        Expr::Leave(id) | Expr::Go(id, _) => !inner_labels.contains(&id),
        _ => false,
    };
    // The jump that repeats the loop is the last that is one of its statements.
    let repeat = body.parts.iter().rfind(|statement| matches!(statement.expr, Expr::Go(..)))?;
    let mut tests = Vec::new();
    let mut pending = vec![(body, false)];
    while let Some((node, mut is_guarded)) = pending.pop() {
        match node.expr {
            Expr::Throw { .. } | Expr::Fail(_) => return None,
            Expr::If | Expr::Or if node.descendants().any(is_exit) => {
                let count = if matches!(node.expr, Expr::If) { 1 } else { node.parts.len() - 1 };
                tests.extend(&node.parts[..count]);
                is_guarded = true;
            }
            _ if is_exit(node) && !is_guarded && !std::ptr::eq(node, repeat) => return None,
            _ => {}
        }
        pending.extend(node.children().iter().map(|child| (child, is_guarded)));
    }
    Some(tests)
}

/// The variables of a test, if nothing else can change its answer. A part of a list can be changed.
fn variables_deciding(vm: &Vm, test: &Node) -> Option<Vec<VarId>> {
    let mut variables = Vec::new();
    for node in test.descendants() {
        match node.expr {
            Expr::Local(id) => variables.push(id),
            Expr::Written(_) | Expr::Const(_) | Expr::If | Expr::Or | Expr::Test(_) => {}
            Expr::Call(_) if standard::looks_at_no_part(meaning::standard_callee(vm, node)) => {}
            _ => return None,
        }
    }
    Some(variables)
}
