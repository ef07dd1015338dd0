//! `identity-comparison` and `constant-comparison`: tests whose answer is known beforehand.

use super::Warning;
use super::forms::Form;
use crate::analysis::meaning::{self, constant, standard};
use crate::compiler::ir::Node;
use crate::data::heap::{Flag, Value, sym};
use crate::runtime::Vm;

const BY_IDENTITY: &str = "identity-comparison";

fn kind_of(object: Value) -> Option<&'static str> {
    object.as_string().map(|_| "string").or(object.is_cons().then_some("list"))
}

/// What a node makes, if nothing from elsewhere can be `eql` to that.
fn new_object(vm: &Vm, node: &Node) -> Option<&'static str> {
    let first = meaning::arguments(node).first();
    match meaning::standard_callee(vm, node) {
        "LIST" | "CONS" if first.is_some() => Some("list"),
        "READ-LINE" if meaning::arguments(node).len() < 3 => Some("string"),
        "FORMAT" if first.and_then(constant) == Some(Value::NIL) => Some("string"),
        name if standard::NEW_STRINGS.contains(name) => Some("string"),
        _ => kind_of(constant(node)?),
    }
}

pub fn by_identity(vm: &Vm, form: &Form) -> Option<Warning> {
    let (name, arguments) = (form.function_name(vm), meaning::arguments(form.node));
    let message = |name: &str, kind: &str| {
        format!("{name} tells two {kind}s apart even if they look the same, so this never matches")
    };
    if let "EQ" | "EQL" = name {
        let kind = arguments.iter().find_map(|argument| new_object(vm, argument))?;
        let call = form.syntax(vm)?;
        let advice = call.advise("compare them with EQUAL", call.element(0)?.replaced("equal"));
        return Some(Warning::new(BY_IDENTITY, &call, message(name, kind), advice));
    }
    if let "CASE" | "ECASE" = form.operator(vm) {
        let is_string = |key: Value| key.as_string().is_some();
        let has_string = |clause: Value| {
            is_string(clause.car()) || clause.car().items().take(100).any(is_string)
        };
        let index = form.list.items().skip(2).position(has_string)?;
        let key = form.syntax(vm)?.element(index + 2)?.element(0)?;
        return Some(Warning::new(
            BY_IDENTITY,
            &key,
            message("CASE", "string"),
            "use COND, and test with EQUAL",
        ));
    }
    if !standard::FINDERS.contains(name)
        && !matches!(name, "REMOVE" | "DELETE" | "COUNT" | "ADJOIN")
    {
        return None;
    }
    let [item, sequence] = arguments else { return None };
    let in_table = || {
        let table = constant(sequence).filter(|table| table.is_cons())?;
        let key = |entry: Value| if name == "ASSOC" { entry.car() } else { entry };
        (name != "RASSOC" && table.items().take(100).all(|entry| key(entry).as_string().is_some()))
            .then_some("string")
    };
    let kind = new_object(vm, item).or_else(in_table)?;
    let call = form.syntax(vm)?;
    let advice = call.advise("have it compare with EQUAL", call.extended(" :test #'equal"));
    Some(Warning::new(BY_IDENTITY, &call, message(name, kind), advice))
}

/// For `(equal 'previous 'current)`.
pub fn of_quoted_names(vm: &Vm, form: &Form) -> Option<Warning> {
    if !matches!(
        form.function_name(vm),
        "EQ" | "EQL" | "EQUAL" | "EQUALP" | "STRING=" | "STRING-EQUAL"
    ) {
        return None;
    }
    let [first, second] = meaning::arguments(form.node) else { return None };
    let is_true = constant(first)? == constant(second)?;
    let names_variable = |index: &usize| {
        let (argument, name) = (form.list.nth(*index), form.list.nth(*index).nth(1));
        let is_global = || vm.symbol(name).has(Flag::Special) && !vm.is_library_symbol(name);
        argument.car() == sym::QUOTE
            && name.is_symbol()
            && (form.tree.variables.iter().any(|variable| variable.name == name) || is_global())
    };
    let call = form.syntax(vm)?;
    let quote = |index| call.element(index).filter(|argument| argument.text().starts_with('\''));
    let quotes: Vec<_> = (1..=2).filter(names_variable).filter_map(quote).collect();
    let hint = format!(
        "to compare the value of {}, leave the quote out",
        quotes.first()?.text()[1..].to_uppercase()
    );
    let edits =
        quotes.iter().map(|quoted| (quoted.range.start..quoted.range.start + 1, String::new()));
    let message = format!(
        "this is {} true, because a quoted name is the symbol itself and not its value",
        if is_true { "always" } else { "never" }
    );
    Some(Warning::new("constant-comparison", &call, message, call.advise(hint, edits.collect())))
}
