//! How an operator is called, as text such as `(nth index list)`, for the REPL and `describe`.

use super::{Kind, TEXT};
use crate::data::heap::{Flag, Value, sym};
use crate::data::objects::class::Class;
use crate::data::objects::package::Status;
use crate::host::Names;
use crate::runtime::Vm;
use crate::runtime::function::{Function, Role};
use crate::stdlib::reference;
use crate::text::printer::{self, Settings};
use crate::text::syntax;

/// The macros whose own lambda lists would not help, because they are taken apart in Rust.
const WITH_SYNTAX: &str = "case cond defmacro defstruct defun do do* dolist dotimes lambda \
                           multiple-value-bind setf";

/// The keywords, the standard names, and whatever the user has defined. A name that was
/// only ever mistyped is left out.
pub fn names(vm: &Vm) -> Names {
    let is_meaningful = |(symbol, status): &(Value, Status)| {
        let cells = vm.symbol(*symbol);
        let is_defined =
            [&cells.function, &cells.value].iter().any(|cell| cell.get() != Value::UNBOUND);
        is_defined
            || cells.has(Flag::Special)
            || Class::named(vm, *symbol).is_some()
            || *status == Status::Inherited
    };
    let name = |symbol| vm.symbol(symbol).name().to_lowercase();
    let symbols = vm.current_package().accessible().into_iter().filter(is_meaningful);
    let keywords = vm
        .packages
        .keyword
        .accessible()
        .into_iter()
        .map(|(keyword, _)| (format!(":{}", name(keyword)), None));
    symbols.map(|(symbol, _)| (name(symbol), of_definition(vm, symbol))).chain(keywords).collect()
}

/// The usage of a function, or of a symbol whose definition is in Rust or is the user's.
pub fn of_definition(vm: &Vm, designator: Value) -> Option<String> {
    let (name, definition) = match designator.is_symbol() {
        true => (designator, vm.symbol(designator).function.get()),
        false => (
            vm.builtin_name(designator).unwrap_or_else(|| vm.function_name(designator)),
            designator,
        ),
    };
    let function = definition.as_macro().unwrap_or(definition);
    let role = Function::of(function).map(|function| function.role());
    let lambda_list = match vm.builtin(function) {
        Some(builtin) if builtin.is_macro => match syntax_of(&builtin.name.to_lowercase()) {
            None => builtin.lambda_list(),
            syntax => return syntax,
        },
        Some(builtin) => builtin.lambda_list(),
        None if matches!(role, Some(Role::Reader(_) | Role::Predicate(_))) => "(object)".to_owned(),
        None if matches!(role, Some(Role::Dispatcher(_))) => return None,
        None => sketch(vm, vm.function_source(function)?.car(), 4).to_lowercase(),
    };
    Some(call(&vm.name_of(name.non_nil().unwrap_or(sym::LAMBDA))?.to_lowercase(), &lambda_list))
}

/// The usage of a special operator or of a definition in `lisp/lib`, which need not be loaded.
pub fn in_library(name: &str) -> Option<String> {
    syntax_of(name).or_else(|| {
        let start = super::entries(&name.to_uppercase())
            .iter()
            .find(|entry| entry.kind == Kind::Operator)?
            .start;
        let rest = &TEXT[start as usize..];
        let definition = syntax::parse(&rest[syntax::first_form(rest)?]).element(0)?;
        Some(call(name, definition.element(2)?.text()))
    })
}

fn syntax_of(name: &str) -> Option<String> {
    let is_special = sym::all().any(|(symbol, operator)| {
        sym::is_special_operator(symbol) && operator.eq_ignore_ascii_case(name)
    });
    let has_syntax = is_special || WITH_SYNTAX.split(' ').any(|operator| operator == name);
    has_syntax.then(|| Some(reference::entry(name)?.usage.to_owned()))?
}

fn call(name: &str, lambda_list: &str) -> String {
    let parameters =
        lambda_list.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or_default();
    let words: Vec<&str> = std::iter::once(name).chain(parameters.split_whitespace()).collect();
    format!("({})", words.join(" "))
}

/// A lambda list as short text. Whatever is nested too deeply is left out.
fn sketch(vm: &Vm, object: Value, depth: usize) -> String {
    let mut text = String::new();
    if object.is_cons() && depth > 0 {
        let items: Vec<String> =
            object.items().take(20).map(|item| sketch(vm, item, depth - 1)).collect();
        text = format!("({})", items.join(" "));
    } else if !printer::append_atom(
        vm,
        &mut text,
        object,
        &Settings { escape: !object.is_symbol() || vm.is_keyword(object), ..Settings::brief(10) },
    ) {
        text.push_str("...");
    }
    text
}
