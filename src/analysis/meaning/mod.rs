//! What code means, as far as its analysed tree shows: what it calls, what it can return, and
//! whether it does anything else. The lints ask this.

mod effects;
mod outcomes;
pub mod standard;

use rustc_hash::FxHashMap;

use crate::compiler::LambdaList;
use crate::compiler::ir::{Expr, Node, Target, VarId};
use crate::data::error::Arity;
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::runtime::function::{Function, Role};
pub use effects::{Effect, Functions};
pub use outcomes::{Outcome, outcomes};

/// The symbol of the global function that a node calls.
pub fn callee(vm: &Vm, node: &Node) -> Option<Value> {
    let Expr::Call(link) = node.bare().expr else { return None };
    Some(vm.linked_symbol(link))
}

/// The name of a function or a macro of the library's, unless the user has replaced it.
pub fn standard_name(vm: &Vm, symbol: Value) -> Option<&str> {
    let name = vm.name_of(symbol)?;
    let cells = vm.symbol(symbol);
    let is_standard = cells.function.get() == cells.original.get()
        && (cells.original.get().bound().is_some()
            || crate::data::heap::sym::is_special_operator(symbol));
    is_standard.then_some(name)
}

/// The name of the standard function that a node calls. It is empty if there is none.
pub fn standard_callee<'v>(vm: &'v Vm, node: &Node) -> &'v str {
    callee(vm, node).and_then(|symbol| standard_name(vm, symbol)).unwrap_or_default()
}

/// The arguments of a call of a global or a local function.
pub fn arguments(node: &Node) -> &[Node] {
    let node = node.bare();
    match node.expr {
        Expr::Call(_) => &node.parts,
        Expr::Funcall { .. } => &node.parts[1..],
        _ => &[],
    }
}

/// The argument that follows a keyword.
pub fn keyword_argument(arguments: &[Node], keyword: Value) -> Option<&Node> {
    arguments.windows(2).find(|pair| constant(&pair[0]) == Some(keyword)).map(|pair| &pair[1])
}

pub fn constant(node: &Node) -> Option<Value> {
    let Expr::Const(value) = node.bare().expr else { return None };
    Some(value)
}

pub fn variable(node: &Node) -> Option<VarId> {
    let Expr::Local(id) = node.bare().expr else { return None };
    Some(id)
}

/// The variables, blocks and tagbodies that a node itself binds.
pub fn bound_by(node: &Node) -> Vec<VarId> {
    match &node.expr {
        Expr::Let { targets, .. } => targets.iter().filter_map(lexical).collect(),
        Expr::Receive(ids) => ids.clone(),
        Expr::Lambda(lambda) => lambda.parameters.clone(),
        Expr::Block(id) | Expr::Tagbody { id, .. } => vec![*id],
        _ => Vec::new(),
    }
}

fn lexical(target: &Target) -> Option<VarId> {
    let Target::Lexical(id) = target else { return None };
    Some(*id)
}

/// The node that gives each variable of a `let` its first value.
pub fn starts(root: &Node) -> FxHashMap<VarId, &Node> {
    let mut starts = FxHashMap::default();
    for binder in root.descendants() {
        if let Expr::Let { targets, .. } = &binder.expr {
            let start = |(target, value)| Some((lexical(target)?, value));
            starts.extend(targets.iter().zip(&binder.parts).filter_map(start));
        }
    }
    starts
}

pub fn arity_of(vm: &Vm, function: Value) -> Option<Arity> {
    if let Some(builtin) = vm.builtin(function) {
        return Some(builtin.arity());
    }
    let function = Function::of(function)?;
    match function.role() {
        Role::Reader(_) | Role::Predicate(_) => Some(Arity { least: 1, most: 1 }),
        Role::Writer(_) | Role::Dispatcher(_) => None,
        _ => LambdaList::parse(vm, function.source.get().car(), false)
            .ok()
            .map(|list| list.signature().arity()),
    }
}
