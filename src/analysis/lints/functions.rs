//! `constant-result` and `endless-recursion`.

use super::Warning;
use super::forms::Form;
use crate::analysis::advice::Edit;
use crate::analysis::meaning::{self, Effect, Functions, Outcome};
use crate::compiler::ir::{Expr, Lambda, Node};
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

/// For a predicate that has no way to give one of its answers.
pub fn constant_result(vm: &mut Vm, form: &Form, known: &mut Functions) -> Option<Warning> {
    if form.operator(vm) != "DEFUN" {
        return None;
    }
    let (function, lambda) = form.node.descendants().find_map(|node| match &node.expr {
        Expr::Lambda(lambda) => Some((node, lambda)),
        _ => None,
    })?;
    let mut outcomes = meaning::outcomes(vm, &lambda.body);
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
    let (written, name) = (form.syntax(vm)?, vm.name_of(lambda.name)?);
    let hint = format!("one of its cases should give {other}; look at the base case first");
    let base = SyntaxNode::of(vm, outcomes[0].form).filter(|_| outcomes.len() < count);
    let base = base.and_then(|choice| match &*choice.operator() {
        "cond" => choice.element(1)?.element(1),
        "if" => choice.element(2),
        _ => None,
    });
    let edits =
        base.filter(|result| result.is(answer)).map(|result| result.replaced(other.to_lowercase()));
    let message = format!("{name} always returns {answer}, whatever it is given");
    Some(Warning::new(
        "constant-result",
        &written.element(1)?,
        message,
        written.advise(hint, edits.unwrap_or_default()),
    ))
}

pub fn endless_recursion(vm: &mut Vm, form: &Form, known: &mut Functions) -> Option<Warning> {
    let lambda =
        form.lambda().filter(|lambda| lambda.name.is_true() && lambda.name == form.list.car())?;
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
    if effect >= Effect::Any {
        return None;
    }
    let (call, name) = (form.syntax(vm)?, vm.name_of(lambda.name)?);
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
            |part: &Node| matches!(&part.expr, Expr::Lambda(made) if std::ptr::eq(&**made, lambda));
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

/// The call with an argument made smaller, if the function tests that as a list or as a number.
fn smaller_argument(call: &SyntaxNode) -> Option<Vec<Edit>> {
    call.elements().skip(1).find_map(|argument| {
        let mentions = call.top_level().words().filter(|word| word.is(argument.text()));
        let step = mentions.filter_map(|word| step_towards_end(&word.parent()?)).next()?;
        Some(argument.wrapped(step, ")"))
    })
}

/// How a variable gets nearer to passing a test that it is an argument of.
fn step_towards_end(test: &SyntaxNode) -> Option<&'static str> {
    let is_small_number = |form: SyntaxNode| matches!(form.text(), "0" | "1" | "2");
    match &*test.operator() {
        "null" | "endp" => Some("(rest "),
        "zerop" => Some("(1- "),
        "=" | "<" | "<=" | ">" | ">=" if test.elements().any(is_small_number) => Some("(1- "),
        _ => None,
    }
}
