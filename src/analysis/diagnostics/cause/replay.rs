//! Working out what value a form had, after the event.
//!
//! This is not an evaluator. It knows only variables that have not changed and calls that change
//! nothing, and gives up on anything else.

use rustc_hash::FxHashMap;

use crate::analysis::meaning::{self, Effect, Functions, Outcome, Start, standard};
use crate::compiler::ir::{Expr, Node, Test, Tree, VarId};
use crate::data::heap::{Flag, Value, sym};
use crate::runtime::Vm;
use crate::runtime::function::{Function, Role};

/// How many nodes may be looked at for one error.
const FUEL: usize = 20_000;

/// One call, running or finished.
pub struct Scene<'t> {
    pub tree: &'t Tree,
    pub starts: FxHashMap<VarId, Start<'t>>,
    seen: Vec<(VarId, Value)>,
    /// Its `since` is the call.
    pub caller: Option<View<'t>>,
}

/// A scene, as it was when the node `since` began.
#[derive(Clone, Copy)]
pub struct View<'t> {
    pub scene: &'t Scene<'t>,
    pub since: &'t Node,
}

/// What a call gives for one parameter.
pub enum Argument<'t> {
    Given(View<'t>, &'t Node),
    Missing,
}

impl<'t> Scene<'t> {
    pub fn new(tree: &'t Tree, seen: Vec<(VarId, Value)>, caller: Option<View<'t>>) -> Scene<'t> {
        Scene { tree, starts: meaning::starts(&tree.root), seen, caller }
    }

    /// The function's body, seen from its start.
    pub fn body(&'t self) -> View<'t> {
        View { scene: self, since: &self.tree.root.children()[0] }
    }

    pub fn argument(&self, id: VarId) -> Option<Argument<'t>> {
        let (Expr::Lambda(lambda), Some(caller)) = (&self.tree.root.expr, self.caller) else {
            return None;
        };
        let (signature, given) = (&lambda.signature, meaning::arguments(caller.since));
        let index = lambda.parameters.iter().position(|own| *own == id)?;
        let positional = signature.required + signature.optional;
        let found = match index.checked_sub(positional) {
            None => given.get(index),
            Some(past) => {
                let keyword = signature
                    .keywords
                    .as_ref()?
                    .get(past.checked_sub(signature.has_rest.into())?)?;
                meaning::keyword_argument(given.get(positional..)?, *keyword)
            }
        };
        Some(found.map_or(Argument::Missing, |node| Argument::Given(caller, node)))
    }
}

pub struct Replay {
    /// The value that was wrong, and the operator that refused it.
    pub datum: Value,
    pub operator: String,
    pub functions: Functions,
    fuel: usize,
    /// Whether a value has been worked out from something that could have been changed since.
    has_read_state: bool,
}

impl Replay {
    pub fn new(datum: Value, operator: String) -> Replay {
        Replay {
            datum,
            operator,
            functions: Functions::default(),
            fuel: FUEL,
            has_read_state: false,
        }
    }

    /// `None` once enough has been done.
    pub fn spend(&mut self, vm: &Vm) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        vm.check_depth().ok()
    }

    /// The outcomes of a node that its tests allow.
    pub fn outcomes<'t>(
        &mut self,
        vm: &mut Vm,
        view: View<'t>,
        node: &'t Node,
        form: Value,
    ) -> Vec<Outcome<'t>> {
        meaning::outcomes(vm, node, form, |vm, test| {
            let earlier = std::mem::take(&mut self.has_read_state);
            let value = self.value(vm, view, test);
            // A function such as "visit unless visited" has made its own test come out otherwise.
            let tree = view.scene.tree;
            let is_spoilt = self.has_read_state
                && self.functions.effect(vm, tree, &tree.root, None) == Effect::Any;
            self.has_read_state |= earlier;
            value.filter(|_| !is_spoilt).map(Value::is_true)
        })
    }

    pub fn value(&mut self, vm: &mut Vm, view: View, node: &Node) -> Option<Value> {
        self.spend(vm)?;
        let [only] = self.outcomes(vm, view, node, Value::NIL)[..] else { return None };
        self.value_of(vm, view, only)
    }

    pub fn value_of(&mut self, vm: &mut Vm, view: View, outcome: Outcome) -> Option<Value> {
        let node = outcome.node;
        match node.expr {
            _ if outcome.is_nil() => Some(Value::NIL),
            Expr::Const(value) => Some(value),
            Expr::Local(id) => self.variable(vm, view, id),
            Expr::Global(name) => {
                self.has_read_state |= !vm.symbol(name).has(Flag::Constant);
                vm.symbol(name).value.get().bound()
            }
            Expr::FunctionOf(link) => vm.symbol(vm.linked_symbol(link)).function.get().bound(),
            Expr::Test(Test::Eq) => {
                let pair = self.values(vm, view, &node.parts)?;
                Some((pair[0] == pair[1]).into())
            }
            Expr::Call(link) => self.call(vm, view, node, vm.linked_symbol(link)),
            _ => None,
        }
    }

    fn values(&mut self, vm: &mut Vm, view: View, nodes: &[Node]) -> Option<Vec<Value>> {
        nodes.iter().map(|node| self.value(vm, view, node)).collect()
    }

    fn variable(&mut self, vm: &mut Vm, view: View, id: VarId) -> Option<Value> {
        let View { scene, since } = view;
        let is_assigned = scene.tree.variables[id].is_assigned;
        if let Some((_, value)) = scene.seen.iter().find(|(own, _)| *own == id) {
            return (!is_assigned || !since.may_assign(id)).then_some(*value);
        }
        match (scene.starts.get(&id), scene.argument(id)) {
            _ if is_assigned => None,
            (Some(start), _) => self.value(vm, view.back_to(*start), start.value),
            (_, Some(Argument::Given(caller, node))) => self.value(vm, caller, node),
            (_, missing) => missing.map(|_| Value::UNBOUND),
        }
    }

    fn call(&mut self, vm: &mut Vm, view: View, call: &Node, symbol: Value) -> Option<Value> {
        let function = vm.symbol(symbol).function.get();
        if let Some(builtin) = vm.builtin(function) {
            let arguments = self.values(vm, view, &call.parts)?;
            self.has_read_state |= arguments.iter().any(|own| own.moves() || own.is_foreign());
            self.has_read_state |= builtin.name == "GET";
            let is_safe = is_repeatable(vm, builtin.name, &arguments);
            return is_safe.then(|| (builtin.run)(vm, &arguments).ok())?;
        }
        if let Role::Reader(access) = Function::of(function)?.role() {
            self.has_read_state = true;
            let object = self.value(vm, view, call.parts.first()?)?;
            return access.slot(vm, object).ok().map(|slot| slot.get());
        }
        self.inside(vm, view, call, |this, vm, body| this.value(vm, body, body.since))
    }

    /// Lets `work` look at the body of the user's function that a node calls.
    pub fn inside<T>(
        &mut self,
        vm: &mut Vm,
        view: View,
        call: &Node,
        work: impl FnOnce(&mut Replay, &mut Vm, View) -> Option<T>,
    ) -> Option<T> {
        let function = Function::of(vm.symbol(meaning::callee(vm, call)?).function.get())?;
        let tree = self.functions.tree(vm, function)?;
        let Expr::Lambda(lambda) = &tree.root.expr else { return None };
        let required = lambda.parameters.iter().zip(&call.parts).take(lambda.signature.required);
        let seen: Vec<_> =
            required.filter_map(|(id, node)| Some((*id, self.value(vm, view, node)?))).collect();
        // A recursion about which nothing is known would only go round.
        let mut callers = std::iter::successors(Some(view), |own| own.scene.caller);
        let is_idle = seen.len() < lambda.signature.required.max(1)
            && callers.any(|own| {
                std::ptr::eq(own.scene.tree, &*tree) && own.scene.seen.len() <= seen.len()
            });
        if is_idle || callers.count() > 200 {
            return None;
        }
        let outer = Scene { starts: view.scene.starts.clone(), seen: view.held(), ..*view.scene };
        let scene = Scene::new(&tree, seen, Some(View { scene: &outer, since: call }));
        work(self, vm, scene.body())
    }
}

impl<'t> View<'t> {
    /// The view from when a variable was bound, if that was earlier.
    pub fn back_to(self, start: Start<'t>) -> View<'t> {
        let is_earlier = start.binder.descendants().any(|own| std::ptr::eq(own, self.since));
        View { since: if is_earlier { start.binder } else { self.since }, ..self }
    }

    /// What was seen of the variables that have kept their values.
    pub fn held(self) -> Vec<(VarId, Value)> {
        let has_held =
            |id: VarId| !self.scene.tree.variables[id].is_assigned || !self.since.may_assign(id);
        self.scene.seen.iter().copied().filter(|(id, _)| has_held(*id)).collect()
    }
}

/// Whether a builtin can be run again with these arguments, and nobody the wiser.
fn is_repeatable(vm: &mut Vm, name: &str, arguments: &[Value]) -> bool {
    let test_not = vm.keyword("TEST-NOT");
    let is_fine = |pair: &[Value]| {
        let function =
            if pair[1].is_symbol() { vm.symbol(pair[1]).function.get() } else { pair[1] };
        ![sym::KEY_TEST, sym::KEY_KEY, test_not].contains(&pair[0])
            || vm.builtin(function).is_some_and(|own| standard::is_pure(own.name))
    };
    standard::is_pure(name)
        && !name.starts_with('%')
        && standard::function_argument(name).is_none()
        && arguments.windows(2).all(is_fine)
}
