//! What each top-level form of a program defines, and what it needs.

use serde::{Deserialize, Serialize};

use super::meaning;
use crate::compiler::ir::{Expr, Node, Tree};
use crate::data::heap::{Value, sym};
use crate::data::source::{BUNDLED_PREFIX, Site};
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;

/// Quoted data may be circular.
const MOST_CELLS: usize = 10_000;

/// The standard functions that are given a function, or its name.
#[rustfmt::skip]
const CALLERS: &[&str] = &[
    "APPLY", "COMPLEMENT", "EVAL", "EVERY", "FDEFINITION", "FUNCALL", "NOTANY", "NOTEVERY",
    "REDUCE", "SOME", "SORT", "STABLE-SORT", "SYMBOL-FUNCTION",
];

/// Names are in lower case.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    /// The name of its file.
    pub source: String,
    /// The name of the function or macro, if the form defines one.
    pub operator: Option<String>,
    /// Every name to which it may give a meaning.
    pub defines: Vec<String>,
    /// The global functions, macros and variables that it may need.
    pub mentions: Vec<String>,
    /// The operators that are called or passed in its own text, each with its line.
    pub calls: Vec<(String, usize)>,
}

impl Outline {
    pub fn is_bundled(&self) -> bool {
        self.source.starts_with(BUNDLED_PREFIX)
    }
}

pub fn of(vm: &Vm, form: Value, site: Site, tree: &Tree) -> Option<Outline> {
    let (source, _) = vm.sources.find(site)?;
    let name = |symbol: Value| vm.name_of(symbol).map(str::to_lowercase);
    let is_macro = vm.name_of(form.car()) == Some("DEFMACRO");
    let mut calls = Vec::new();
    let mut mentions = Vec::new();
    for node in tree.root.descendants() {
        let place = vm.sources.find(node.origin.site.unwrap_or(site));
        let line = place.map_or(0, |(source, offset)| source.line_at(offset).0);
        let called = called_at(vm, node, is_macro);
        calls.extend(called.iter().filter_map(|callee| Some((name(*callee)?, line))));
        mentions.extend(called);
        match node.expr {
            Expr::Call(link) | Expr::FunctionOf(link) => mentions.push(vm.linked_symbol(link)),
            Expr::Global(variable) => mentions.push(variable),
            Expr::Const(data) => mentions.extend(conses(data).map(Value::car).chain([data])),
            _ => {}
        }
    }
    Some(Outline {
        source: source.name.clone(),
        operator: name(form.nth(1)).filter(|_| is_macro || form.car() == sym::DEFUN),
        defines: given_meanings(&tree.root).into_iter().filter_map(name).collect(),
        mentions: mentions.into_iter().filter_map(name).collect(),
        calls,
    })
}

/// The operators that are called or passed in the text of a form.
pub fn called_symbols(vm: &Vm, form: Value, tree: &Tree) -> Vec<Value> {
    let is_macro = vm.name_of(form.car()) == Some("DEFMACRO");
    tree.root.descendants().flat_map(|node| called_at(vm, node, is_macro)).collect()
}

/// The operators that the source names at this node, leaving out what a standard macro adds.
fn called_at(vm: &Vm, node: &Node, is_in_macro: bool) -> Vec<Value> {
    let Expr::Written(form) = node.expr else { return Vec::new() };
    let bare = node.bare();
    let is_local = |function: &Node| matches!(function.expr, Expr::Local(_));
    match (form.car(), &bare.expr) {
        (sym::FUNCTION, Expr::FunctionOf(_)) => vec![form.nth(1)],
        (sym::FUNCTION, _) => Vec::new(),
        (sym::BACKQUOTE | sym::QUOTE, _) if is_in_macro => heads(form.nth(1)),
        (operator, Expr::Funcall { .. })
            if operator != sym::FUNCALL && is_local(&bare.parts[0]) =>
        {
            Vec::new()
        }
        (operator, _) => [operator].into_iter().chain(passed_names(vm, form)).collect(),
    }
}

/// Which argument of the standard function of this name is a function, if one must be.
pub fn function_position(name: &str) -> Option<usize> {
    let takes_function = CALLERS.contains(&name) || name.starts_with("MAP") || name.contains("-IF");
    let is_second = name.contains("SORT") || name.contains("SUBST") || name == "MAP";
    takes_function.then_some(usize::from(is_second))
}

/// The arguments that a call, if it is of a standard function, gives as functions.
pub fn function_arguments(call: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    let position = function_position(&call.operator().to_uppercase());
    let pairs = call.elements().zip(call.elements().skip(1)).enumerate();
    pairs.filter_map(move |(index, (previous, argument))| {
        (Some(index) == position || previous.is(":key") || previous.is(":test")).then_some(argument)
    })
}

/// The functions that a call names by quoting, as in `(funcall 'sort ...)` or `:test 'equal`.
fn passed_names(vm: &Vm, form: Value) -> Vec<Value> {
    let position = meaning::standard_name(vm, form.car()).and_then(function_position);
    let pairs = form.items().zip(form.cdr().items()).take(MOST_CELLS).enumerate();
    let mut names = Vec::new();
    for (index, (previous, argument)) in pairs {
        let is_function =
            Some(index) == position || matches!(previous, sym::KEY_KEY | sym::KEY_TEST);
        if is_function && argument.car() == sym::QUOTE {
            names.extend(heads(argument.nth(1)));
        }
    }
    names
}

/// A symbol itself, or the first element of each list in some code that is only data so far.
fn heads(code: Value) -> Vec<Value> {
    let inner = conses(code).map(Value::car).filter(|element| element.is_cons());
    [code, code.car()].into_iter().chain(inner.map(Value::car)).collect()
}

/// Each cons of some data, or of as much of it as is worth a look.
pub fn conses(data: Value) -> impl Iterator<Item = Value> {
    let mut pending = Vec::from_iter(data.is_cons().then_some(data));
    let next = move || {
        let cons = pending.pop()?;
        pending.extend([cons.cdr(), cons.car()].into_iter().filter(|part| part.is_cons()));
        Some(cons)
    };
    std::iter::from_fn(next).take(MOST_CELLS)
}

/// Every way to define something quotes or assigns its name, outside any function.
fn given_meanings(root: &Node) -> Vec<Value> {
    let (mut names, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        if let Expr::Const(name) | Expr::SetGlobal(name) = node.expr {
            names.extend(name.non_nil().filter(|name| *name != Value::T));
        }
        pending.extend(&node.parts);
    }
    names
}
