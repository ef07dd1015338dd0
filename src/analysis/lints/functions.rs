//! `constant-result` and `endless-recursion`.

use super::Warning;
use super::forms::Form;
use crate::analysis::meaning::{self, Effect, Functions, Outcome};
use crate::analysis::passage::{Edit, Passage};
use crate::compiler::ir::{Expr, Lambda, Node};
use crate::data::heap::Value;
use crate::runtime::Vm;

/// For a predicate that has no way to give one of its answers.
pub fn constant_result(vm: &mut Vm, form: &Form, known: &mut Functions) -> Option<Warning> {
    (form.operator(vm) == "DEFUN").then_some(())?;
    let (function, lambda) = form.node.descendants().find_map(|node| match &node.expr {
        Expr::Lambda(lambda) => Some((node, lambda)),
        _ => None,
    })?;
    let mut outcomes = meaning::outcomes(vm, &lambda.body, Value::NIL, |_, _| None);
    let count = outcomes.len();
    outcomes.retain(|outcome| meaning::callee(vm, outcome.node) != Some(lambda.name));
    let is_t = |outcome: &Outcome| meaning::constant(outcome.node) == Some(Value::T);
    let (answer, other) = match outcomes.first()? {
        _ if count < 2 => return None,
        _ if outcomes.iter().all(Outcome::is_nil) => ("NIL", "T"),
        _ if outcomes.iter().all(is_t) => ("T", "NIL"),
        _ => return None,
    };
    if known.effect_apart_from(vm, form.tree, function, lambda.name) != Effect::None {
        return None;
    }
    let (passage, name) = (form.passage(vm)?, vm.name_of(lambda.name)?);
    let hint = format!("one of its cases should give {other}; look at the base case first");
    let base = Passage::of(vm, outcomes[0].form).filter(|_| outcomes.len() < count);
    let base = base.and_then(|own| match &*own.operator() {
        "cond" => own.element(1)?.element(1),
        "if" => own.element(2),
        _ => None,
    });
    let edits = base.filter(|own| own.is(answer)).map(|own| own.replaced(other.to_lowercase()));
    let message = format!("{name} always returns {answer}, whatever it is given");
    Some(Warning::new(
        "constant-result",
        &passage.element(1)?,
        message,
        passage.advise(hint, edits.unwrap_or_default()),
    ))
}

pub fn endless_recursion(vm: &mut Vm, form: &Form, known: &mut Functions) -> Option<Warning> {
    let lambda = form.lambda().filter(|own| own.name.is_true() && own.name == form.list.car())?;
    let (function, local) = (form.function?, form.node.parts.first().and_then(meaning::variable));
    let effect = match form.node.expr {
        Expr::Call(_) if is_global(vm, form, lambda) => {
            known.effect_apart_from(vm, form.tree, function, lambda.name)
        }
        Expr::Funcall { .. } if is_recursive(form, function) => {
            known.effect(vm, form.tree, function, local)
        }
        _ => return None,
    };
    (effect < Effect::Any).then_some(())?;
    let (call, name) = (form.passage(vm)?, vm.name_of(lambda.name)?);
    let is_unchanged = |(argument, id): (&Node, &usize)| {
        meaning::variable(argument) == Some(*id) && !form.tree.variables[*id].is_assigned
    };
    let arguments = meaning::arguments(form.node);
    let is_choice = |node: &Node| {
        matches!(
            node.expr,
            Expr::If
                | Expr::Or
                | Expr::Leave(_)
                | Expr::Go(..)
                | Expr::Lambda(_)
                | Expr::Next { .. }
        )
    };
    let (message, advice) = if !lambda.body.descendants().any(is_choice) {
        (
            format!("{name} has no base case, so it never ends"),
            "test for the simplest case first, and answer that with no further call".into(),
        )
    } else if arguments.len() == lambda.parameters.len()
        && arguments.iter().zip(&lambda.parameters).all(is_unchanged)
    {
        let smaller = smaller_argument(&call).unwrap_or_default();
        let advice = call.advise("give it something nearer to the base case", smaller);
        (format!("{name} calls itself with the same arguments, so it never ends"), advice)
    } else {
        return None;
    };
    Some(Warning::new("endless-recursion", &call, message, advice))
}

/// False for an `flet` that calls the global function which it hides, and for a method.
fn is_global(vm: &Vm, form: &Form, lambda: &Lambda) -> bool {
    let defines = |node: &Node| {
        let is_it =
            |part: &Node| matches!(&part.expr, Expr::Lambda(own) if std::ptr::eq(&**own, lambda));
        meaning::standard_callee(vm, node) == "%DEFINE-FUNCTION" && node.parts.iter().any(is_it)
    };
    form.tree.root.descendants().any(defines)
}

/// Whether a call of a local function is one of the `labels` that it is in.
fn is_recursive(form: &Form, function: &Node) -> bool {
    let called = form.node.parts.first().and_then(meaning::variable);
    form.tree.root.descendants().any(|node| {
        matches!(node.expr, Expr::SetLocal(id) if Some(id) == called)
            && std::ptr::eq(&node.parts[0], function)
    })
}

/// The call with the argument that the function tests with `null` or `zerop` made smaller.
fn smaller_argument(call: &Passage) -> Option<Vec<Edit>> {
    let whole = call.enclosing().last()?.text().to_lowercase();
    call.elements().skip(1).find_map(|argument| {
        let name = argument.text().to_lowercase();
        let is_tested =
            |tests: &[&str]| tests.iter().any(|own| whole.contains(&format!("({own} {name})")));
        let is_counted = is_tested(&["zerop"]) || whole.contains(&format!("= {name} 0)"));
        let step =
            is_tested(&["null", "endp"]).then_some("(rest ").or(is_counted.then_some("(1- "));
        step.map(|step| argument.wrapped(step, ")"))
    })
}
