//! `discarded-value`: a form that is there for its value, in a place where nothing takes that.

use super::Warning;
use super::forms::{Fate, Form};
use crate::analysis::advice::Advice;
use crate::analysis::meaning::{self, Effect, Functions, standard};
use crate::compiler::ir::{Expr, Node};
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

const NAME: &str = "discarded-value";

pub fn value(vm: &mut Vm, form: &Form, known: &mut Functions) -> Option<Warning> {
    if matches!(form.operator(vm), "DOLIST" | "DOTIMES") {
        return result_inside_loop(vm, form);
    }
    if form.fate != Fate::Discarded {
        return None;
    }
    let name = form.function_name(vm).to_owned();
    if let Some(index) = standard::recycled_argument(&name) {
        return recycled(vm, form, &name, index);
    }
    if is_conditional(vm, form.list) {
        return conditional(vm, form, known);
    }
    if !standard::is_pure(&name) || standard::MAPPERS.contains(&name) || name == "VALUES" {
        return None;
    }
    // Where nothing else happens in a conditional either, that is what is reported.
    let is_parent = |node: &&Node| matches!(node.expr, Expr::Written(list) if list == form.parent);
    let parent = is_conditional(vm, form.parent)
        .then(|| form.tree.root.descendants().find(is_parent))
        .flatten();
    let written = form.syntax(vm)?;
    let update = as_update(&written, &name);
    if update.is_none()
        && parent.is_some_and(|parent| known.effect(vm, form.tree, parent, None) == Effect::None)
    {
        return None;
    }
    // A function that is handed over may be there for what it does.
    let has_function = standard::function_argument(&name).is_some();
    if has_function && known.effect(vm, form.tree, form.node, None) != Effect::None {
        return None;
    }
    let update = update.map(|advice| match parent.is_some() && !form.is_in_loop {
        true => Advice { hint: advice.hint + "; to return it instead, use RETURN-FROM", ..advice },
        false => advice,
    });
    let message = format!("{name} changes nothing, and the value that it returns is thrown away");
    Some(Warning::new(
        NAME,
        &written,
        message,
        update.unwrap_or_else(|| "use its value, or remove it".into()),
    ))
}

fn is_conditional(vm: &Vm, form: Value) -> bool {
    matches!(
        meaning::standard_name(vm, form.car()),
        Some("IF" | "WHEN" | "UNLESS" | "COND" | "CASE")
    )
}

fn is_variable(word: &SyntaxNode) -> bool {
    let is_name = word.text().starts_with(|first: char| first.is_alphabetic() || first == '*');
    is_name && !word.is("nil") && !word.is("t")
}

fn stored(call: &SyntaxNode, place: &SyntaxNode) -> Advice {
    let hint = format!("to change {}, store the result with SETF", place.excerpt().to_uppercase());
    call.advise(hint, call.wrapped(&format!("(setf {} ", place.text()), ")"))
}

/// The call as an assignment to the variable that it seems meant to change.
fn as_update(call: &SyntaxNode, name: &str) -> Option<Advice> {
    let index = match name {
        "+" | "-" | "*" | "/" | "1+" | "1-" | "MAX" | "MIN" => {
            call.elements().skip(1).position(|argument| is_variable(&argument))? + 1
        }
        "CONS" | "ADJOIN" | "NTHCDR" | "STRING-TRIM" | "CONCATENATE" => 2,
        "REMOVE-DUPLICATES" => 1,
        _ if name.starts_with("REMOVE") => 2,
        _ if name.starts_with("SUBST") || name == "ACONS" => 3,
        _ if standard::COPIERS.contains(name) => 1,
        _ => return None,
    };
    call.element(index).filter(is_variable).map(|place| stored(call, &place))
}

fn recycled(vm: &mut Vm, form: &Form, name: &str, index: usize) -> Option<Warning> {
    let (call, sequence) = (form.syntax(vm)?, form.list.nth(index + 1));
    let mut argument = call.element(index + 1)?;
    let is_copy = argument.operator().starts_with("copy-");
    if is_copy {
        argument = argument.element(1)?;
    }
    // A vector is sorted and reversed in place.
    let whole = call.top_level();
    let is_for_vectors = |word: SyntaxNode| {
        ["aref", "svref", "elt", "across", "make-array", "vector"]
            .iter()
            .any(|operator| word.is(operator))
    };
    let is_vector =
        sequence.is_symbol() && vm.symbol(sequence).value.get().as_simple_vector().is_some();
    if !is_copy && !name.starts_with("DELETE") && (is_vector || whole.words().any(is_for_vectors)) {
        return None;
    }
    let message = match is_copy {
        true => format!("{name} is given a copy, and the result that it returns is thrown away"),
        false => format!(
            "the result of {name} is thrown away, and a list that it is given may be spoilt"
        ),
    };
    let warning = Warning::new(NAME, &call, message, stored(&call, &argument));
    Some(if is_copy { warning } else { warning.uncertain() })
}

/// For an `if` that is used as other languages use `if ... return`.
fn conditional(vm: &mut Vm, form: &Form, known: &mut Functions) -> Option<Warning> {
    let is_updated = |node: &Node| {
        let Expr::Written(list) = node.expr else { return false };
        SyntaxNode::of(vm, list)
            .is_some_and(|call| as_update(&call, meaning::standard_callee(vm, node)).is_some())
    };

    let branches = &form.node.descendants().find(|node| matches!(node.expr, Expr::If))?.parts[1..];
    if branches.iter().flat_map(Node::descendants).any(is_updated)
        || known.effect(vm, form.tree, form.node, None) != Effect::None
    {
        return None;
    }
    let (written, operator) = (form.syntax(vm)?, form.operator(vm));
    let function = form.lambda().and_then(|lambda| vm.name_of(lambda.name.non_nil()?));
    let (exit, hint) = match (form.is_in_loop, function) {
        (true, _) => ("(return ".to_owned(), "to leave the loop with a value, use RETURN"),
        (_, Some(name)) => (
            format!("(return-from {} ", name.to_lowercase()),
            "only the last form gives a function its value; make what follows the other branch, \
             or use RETURN-FROM",
        ),
        _ => (String::new(), "only the last form of a body gives its value"),
    };
    let result = written.element(2).filter(|_| form.list.skip(3).is_nil() && !exit.is_empty());
    let result = result.filter(|_| !matches!(operator, "COND" | "CASE"));
    let advice =
        written.advise(hint, result.map(|result| result.wrapped(&exit, ")")).unwrap_or_default());
    let message =
        format!("the value of this {operator} is thrown away, and the code goes on after it");
    Some(Warning::new(NAME, &written, message, advice))
}

/// For `(dolist (x xs) (incf sum x) sum)`.
fn result_inside_loop(vm: &Vm, form: &Form) -> Option<Warning> {
    let last = form.list.skip(2).items().last()?;
    let is_variable =
        last.is_symbol() && form.tree.variables.iter().any(|variable| variable.name == last);
    if !is_variable || form.fate != Fate::Returned || !form.list.nth(1).skip(2).is_nil() {
        return None;
    }
    let written = form.syntax(vm)?;
    let (header, word) = (written.element(1)?, written.elements().last()?);
    let mut edits = header.extended(&format!(" {}", word.text()));
    let code_before = word.source.text[..word.range.start].trim_end();
    edits.push((code_before.len()..word.range.end, String::new()));
    let message =
        format!("a {} throws away the values of its body, and returns NIL", form.operator(vm));
    Some(Warning::new(NAME, &word, message, written.advise("make this the loop's result", edits)))
}
