//! How unlike ordinary Lisp some code looks.
//!
//! `(+ total)` is legal, and is no reason for a warning. But a mend that writes it is unlikely to
//! be right, and one that takes it away is likely to be. Only such differences count, so code that
//! is odd on purpose costs nothing.

use super::Cost;
use crate::analysis::meaning::standard::{self, Names};
use crate::compiler::list_path;
use crate::text::syntax::SyntaxNode;

const TAKE_SEVERAL: Names = Names("+ * / = /= < > <= >= and or append nconc max min setf setq");
const TAKE_TWO: Names = Names("= /= < > <= >= - /");
const GIVE_LISTS: Names = Names("cdr rest cddr cons list append reverse mapcar remove");
const LOOPS: Names = Names("dolist dotimes do do*");

pub fn of(root: &SyntaxNode) -> Cost {
    let lists = root.code().filter(SyntaxNode::is_list);
    let of_list = |list: SyntaxNode| {
        let elements: Vec<SyntaxNode> = list.elements().collect();
        of_arguments(&list, elements.get(1..).unwrap_or_default()) + of_body(&list, &elements)
    };
    lists.map(of_list).sum::<Cost>() + root.elements().map(|form| of_walk(&form)).sum::<Cost>()
}

fn of_arguments(call: &SyntaxNode, arguments: &[SyntaxNode]) -> Cost {
    let operator = call.operator();
    let by_count = match (operator.as_str(), arguments.len()) {
        (_, 0 | 1) if TAKE_SEVERAL.contains(&operator) => 35,
        ("if", 2) | ("-", 1) | ("list", 0) => 12,
        (_, 3..) if TAKE_TWO.contains(&operator) => 8,
        _ => 0,
    };
    let gives_list =
        |form: &SyntaxNode| GIVE_LISTS.contains(&form.operator()) || form.prefix() == "'";
    let gives_element = |form: &SyntaxNode| matches!(&*form.operator(), "car" | "first");
    let is_quoted_variable = |form: &SyntaxNode| {
        let name = form.operand().filter(|name| form.prefix() == "'" && name.is_name());
        let parameters = form.top_level().element(2).into_iter().flat_map(|list| list.elements());
        name.is_some_and(|name| parameters.into_iter().any(|variable| variable.is(name.text())))
    };
    let by_kind = match (operator.as_str(), arguments) {
        _ if standard::takes_numbers(&operator.to_uppercase()) => arguments.iter().any(gives_list),
        ("cons", [first, rest]) => {
            matches!(&*first.operator(), "cdr" | "rest") || gives_element(rest)
        }
        ("atom" | "listp" | "numberp" | "symbolp", [only]) => gives_list(only),
        _ => arguments.iter().any(|argument| argument.operator() == "mapc"),
    };
    let is_repeated = |pair: &[SyntaxNode]| pair[0].is_list() && pair[0].text() == pair[1].text();
    let has_repeat = operator != "*" && arguments.windows(2).any(is_repeated);
    by_count
        + 15 * Cost::from(by_kind || arguments.iter().any(is_quoted_variable))
        + 25 * Cost::from(has_repeat)
}

/// For a body that is empty, or that works out a value and drops it.
fn of_body(list: &SyntaxNode, elements: &[SyntaxNode]) -> Cost {
    let (operator, outer) = (list.operator(), list.parent().map(|outer| outer.operator()));
    let start = match operator.as_str() {
        _ if outer.as_deref() == Some("cond") => 1,
        "progn" => 1,
        "when" | "unless" | "let" | "let*" | "lambda" | "dolist" | "dotimes" => 2,
        "defun" | "defmacro" => 3,
        _ => return 0,
    };
    let body = elements.get(start..).unwrap_or_default();
    let Some((_, earlier)) = body.split_last() else { return 50 };
    let dropped = if LOOPS.contains(&operator) { body } else { earlier };
    25 * dropped.iter().filter(|form| is_only_a_value(form, 0)).count().min(2) as Cost
}

fn is_only_a_value(form: &SyntaxNode, depth: usize) -> bool {
    let name = form.operator().to_uppercase();
    match name.as_str() {
        _ if !form.is_list() => form.is_atom() || form.prefix() == "'",
        "IF" if depth < 10 => form.elements().skip(2).all(|at| is_only_a_value(&at, depth + 1)),
        _ => standard::is_pure(&name) && !standard::MAPPERS.contains(&name),
    }
}

/// For a recursive function that takes the first of a list and never the rest, or the other way.
fn of_walk(definition: &SyntaxNode) -> Cost {
    let name = definition.element(1).map(|name| name.name()).unwrap_or_default();
    let calls: Vec<SyntaxNode> = definition.code().filter(SyntaxNode::is_list).take(2000).collect();
    if definition.operator() != "defun" || !calls.iter().any(|call| call.operator() == name) {
        return 0;
    }
    let takes = |variable: &SyntaxNode, letter: char| {
        calls.iter().any(|call| {
            list_path(&call.operator().to_uppercase()).is_some_and(|path| path.ends_with(letter))
                && call.element(1).is_some_and(|argument| argument.is(variable.text()))
        })
    };
    let parameters = definition.element(2).into_iter().flat_map(|list| list.elements());
    12 * parameters.filter(|variable| takes(variable, 'A') != takes(variable, 'D')).count() as Cost
}
