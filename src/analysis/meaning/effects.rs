//! Whether code does anything besides computing its value.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{arguments, bound_by, constant, keyword_argument, standard, standard_name, variable};
use crate::compiler::{
    self,
    ir::{Expr, Node, Target, Tree, VarId},
};
use crate::data::heap::{Handle, Value, sym};
use crate::runtime::Vm;
use crate::runtime::function::{Function, Role};

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Effect {
    None,
    Prints,
    /// It may change something, read input, leave by an exit, or do what cannot be seen.
    Any,
}

/// What has been found out about the user's functions, as they are defined now.
#[derive(Default)]
pub struct Functions {
    trees: FxHashMap<Value, Option<Rc<Tree>>>,
    effects: FxHashMap<Value, Effect>,
    /// The functions whose effects are being worked out, outermost first.
    pending: Vec<Value>,
    /// The outermost of those that an answer has taken to have no effect.
    assumed: Option<usize>,
}

impl Functions {
    pub fn tree(&mut self, vm: &mut Vm, function: Handle<Function>) -> Option<Rc<Tree>> {
        let is_users = !function.is_library && function.source.get().is_cons();
        let survey = || compiler::survey_function(vm, function).ok().map(Rc::new);
        is_users.then(|| self.trees.entry(function.value()).or_insert_with(survey).clone())?
    }

    /// `own` is a local function that is taken to have no effect.
    pub fn effect(
        &mut self,
        vm: &mut Vm,
        tree: &Tree,
        node: &Node,
        itself: Option<VarId>,
    ) -> Effect {
        let mut inside: FxHashSet<VarId> = FxHashSet::from_iter(itself);
        let mut effect = Effect::None;
        for part in node.descendants() {
            inside.extend(bound_by(part));
            let unless_inside = |id| if inside.contains(&id) { Effect::None } else { Effect::Any };
            effect = effect.max(match part.expr {
                Expr::SetLocal(id) | Expr::Leave(id) | Expr::Go(id, _) => unless_inside(id),
                Expr::Next { element, .. } => unless_inside(element),
                Expr::Funcall { .. } => variable(&part.parts[0])
                    .filter(|id| !tree.variables[*id].name.is_symbol())
                    .map_or(Effect::Any, unless_inside),
                Expr::Call(_) if calls_unknown_function(vm, part) => Effect::Any,
                Expr::Call(link) | Expr::FunctionOf(link) => {
                    self.effect_of_calling(vm, vm.linked_symbol(link))
                }
                Expr::Let { ref targets, .. }
                    if targets.iter().any(|target| matches!(target, Target::Special(_))) =>
                {
                    Effect::Any
                }
                Expr::SetGlobal(_) | Expr::Throw { .. } | Expr::Progv | Expr::Fail(_) => {
                    Effect::Any
                }
                _ => Effect::None,
            });
            if effect == Effect::Any {
                break;
            }
        }
        effect
    }

    /// The effect of a function, apart from that of its calls of the global function `name`.
    pub fn effect_apart_from(
        &mut self,
        vm: &mut Vm,
        tree: &Tree,
        node: &Node,
        name: Value,
    ) -> Effect {
        self.pending.push(name);
        let effect = self.effect(vm, tree, node, None);
        self.pending.pop();
        self.assumed.take_if(|depth| *depth >= self.pending.len());
        effect
    }

    fn effect_of_calling(&mut self, vm: &mut Vm, symbol: Value) -> Effect {
        if let Some(name) = standard_name(vm, symbol) {
            let prints =
                standard::PRINTERS.contains(name) || standard::SILENT_PRINTERS.contains(name);
            let otherwise = if prints { Effect::Prints } else { Effect::Any };
            return if standard::is_pure(name) { Effect::None } else { otherwise };
        }
        if let Some(depth) = self.pending.iter().position(|pending| *pending == symbol) {
            self.assumed = Some(self.assumed.unwrap_or(depth).min(depth));
            return Effect::None;
        }
        let function = Function::of(vm.symbol(symbol).function.get());
        match (self.effects.get(&symbol), function.map(|function| (function, function.role()))) {
            (Some(known), _) => *known,
            (_, Some((_, Role::Reader(_) | Role::Predicate(_)))) => Effect::None,
            (_, Some((function, Role::Plain | Role::Native(_)))) if vm.descend().is_ok() => {
                let tree = self.tree(vm, function);
                let effect = tree.map_or(Effect::Any, |tree| {
                    self.effect_apart_from(vm, &tree, &tree.root, symbol)
                });
                // An answer that rests on a caller which is not yet known cannot be kept as it is.
                self.effects
                    .insert(symbol, if self.assumed.is_some() { Effect::Any } else { effect });
                effect
            }
            _ => Effect::Any,
        }
    }
}

/// Whether a standard function is given a function that is not written out as `#'f` or `lambda`.
fn calls_unknown_function(vm: &Vm, call: &Node) -> bool {
    let arguments = arguments(call);
    let first = standard::function_argument(super::standard_callee(vm, call));
    let by_keyword = [sym::KEY_TEST, sym::KEY_KEY, vm.keyword("TEST-NOT")]
        .map(|keyword| keyword_argument(arguments, keyword));
    let is_known = |function: &Node| {
        let quoted = constant(function).and_then(|name| standard_name(vm, name));
        matches!(function.bare().expr, Expr::FunctionOf(_) | Expr::Lambda(_))
            || quoted.is_some_and(standard::is_pure)
    };
    !first
        .and_then(|index| arguments.get(index))
        .into_iter()
        .chain(by_keyword.into_iter().flatten())
        .all(is_known)
}
