//! `lost-assignment`: assigning to a parameter, as if the caller's variable would change.

use super::Warning;
use super::forms::{Fate, Form};
use crate::analysis::meaning;
use crate::compiler::ir::{Expr, Node, VarId};
use crate::data::heap::Flag;
use crate::runtime::Vm;

/// The required parameter that the form assigns, and its position.
fn assigned_parameter(vm: &Vm, form: &Form) -> Option<(VarId, usize)> {
    let place = match form.operator(vm) {
        "SETQ" | "SETF" if form.list.skip(3).is_nil() => form.list.nth(1),
        "INCF" | "DECF" => form.list.nth(1),
        "PUSH" | "PUSHNEW" => form.list.nth(2),
        _ => return None,
    };
    let is_place = |node: &Node| match node.expr {
        Expr::SetLocal(id) if form.tree.variables[id].name == place => Some(id),
        _ => None,
    };
    let id = form.node.descendants().find_map(is_place)?;
    let position = form.position_of_parameter(id)?;
    let is_plain = !form.tree.variables[id].is_captured && !vm.symbol(place).has(Flag::Special);
    is_plain.then_some((id, position))
}

fn warning(vm: &Vm, form: &Form, id: VarId) -> Option<Warning> {
    let name = vm.name_of(form.tree.variables[id].name)?;
    let function = vm.name_of(form.lambda()?.name.non_nil()?)?.to_lowercase();
    let message = format!(
        "this assignment is lost: {name} is a parameter, so the caller's variable does not change"
    );
    let hint = format!(
        "return the new value, and have the caller store it: (setf variable ({function} ...))"
    );
    Some(Warning::new("lost-assignment", &form.syntax(vm)?, message, hint))
}

/// For an assignment that nothing in the function reads afterwards.
pub fn never_read(vm: &Vm, form: &Form) -> Option<Warning> {
    if form.fate != Fate::Discarded || form.is_in_loop {
        return None;
    }
    let (id, _) = assigned_parameter(vm, form)?;
    let may_read =
        |node: &Node| matches!(node.expr, Expr::Fail(_)) || meaning::variable(node) == Some(id);
    (!form.neighbours().1.any(may_read)).then(|| warning(vm, form, id))?
}

/// For an assignment whose value the function returns, to callers that all throw it away.
pub fn lost_at_return(vm: &Vm, forms: &[Form]) -> Vec<Warning> {
    let lost = |form: &Form| {
        let (id, position) =
            assigned_parameter(vm, form).filter(|_| form.fate == Fate::Returned)?;
        let name = form.lambda()?.name.non_nil()?;
        let is_mentioned = |other: &&Form| {
            other.list.items().take(2).any(|element| element == name)
                && other.operator(vm) != "DEFUN"
        };
        let calls: Vec<&Form> = forms.iter().filter(is_mentioned).collect();
        let is_dropped = |call: &&Form| {
            call.list.car() == name && matches!(call.fate, Fate::Discarded | Fate::Outermost)
        };
        let passes_variable = |call: &&Form| {
            let argument = meaning::arguments(call.node).get(position);
            argument
                .is_some_and(|argument| matches!(argument.expr, Expr::Local(_) | Expr::Global(_)))
        };
        (calls.iter().all(is_dropped) && calls.iter().any(passes_variable))
            .then(|| warning(vm, form, id))?
    };
    forms.iter().filter_map(lost).map(Warning::uncertain).collect()
}
