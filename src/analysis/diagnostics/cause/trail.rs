//! Following a value back from the form that refused it.

use super::Cause;
use super::reasons::Reason;
use super::replay::{Argument, Replay, Scene, View};
use crate::analysis::meaning::{self, Outcome, standard};
use crate::compiler::ir::{Expr, Node, VarId};
use crate::data::heap::{ListEnd, Value, sym};
use crate::data::objects::equality::{eql, equal};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::Function;
use crate::text::syntax::SyntaxNode;

/// How far a value could be followed.
#[derive(Default)]
pub struct Trail {
    /// The first call of one of the user's functions that it came out of.
    pub call: Option<SyntaxNode>,
    pub reason: Option<Reason>,
}

impl From<Reason> for Trail {
    fn from(reason: Reason) -> Trail {
        Trail { call: None, reason: Some(reason) }
    }
}

impl Replay {
    /// Explains the error, if it is the node `view.since` that failed.
    pub(super) fn failure(
        &mut self,
        vm: &mut Vm,
        view: View,
        operands: &[(Value, Site)],
    ) -> Option<Cause> {
        let trail = match view.since.expr {
            Expr::Next { cursor, .. } => {
                let list = view.scene.starts.get(&cursor)?.value;
                let value = self.value(vm, view, list).filter(|own| self.is_to_blame(*own))?;
                self.follow(vm, view, list, value)
            }
            Expr::Call(_) => match self.culprit(vm, view, operands) {
                Some((argument, value)) => self.follow(vm, view, argument, value),
                None => self.mapped_element(vm, view),
            },
            _ => None,
        }?;
        trail.told(vm, self.datum, view.since.origin.site?)
    }

    /// Whether a value is the datum, or a list that ends in it.
    fn is_to_blame(&self, value: Value) -> bool {
        eql(value, self.datum)
            || matches!(value.measure(), (_, ListEnd::Dotted(end)) if eql(end, self.datum))
    }

    /// The argument of the failing call that was wrong, and its value.
    fn culprit<'t>(
        &mut self,
        vm: &mut Vm,
        view: View<'t>,
        operands: &[(Value, Site)],
    ) -> Option<(&'t Node, Value)> {
        let (call, name) = (view.since, meaning::standard_callee(vm, view.since));
        let takes_numbers = standard::takes_numbers(name);
        // A macro's expansion makes other calls too, and those that only read cannot refuse NIL.
        let is_operator =
            meaning::callee(vm, call).is_some_and(|own| vm.name_of(own) == Some(&self.operator));
        (is_operator || takes_numbers).then_some(())?;
        let mut suspects = Vec::new();
        for argument in &call.parts {
            let written = view.unwrapped(argument);
            let is_inside = |site: Site| {
                Some(site) != call.origin.site
                    && written.descendants().any(|own| own.origin.site == Some(site))
            };
            let held = operands.iter().find(|(_, site)| is_inside(*site)).map(|(value, _)| *value);
            // A loop over a dotted list holds only its end by the time that it fails.
            let whole = self.value(vm, view, argument);
            let value =
                whole.filter(|own| own.is_cons() && self.is_to_blame(*own)).or(held).or(whole);
            suspects.extend(value.filter(|own| self.is_to_blame(*own)).map(|own| (argument, own)));
        }
        (takes_numbers || suspects.len() == 1).then(|| suspects.first().copied())?
    }

    /// For a NIL that comes from a function which the failing call has had applied to a list.
    fn mapped_element(&mut self, vm: &mut Vm, view: View) -> Option<Trail> {
        let function = view.mapped_function(vm).filter(|_| self.datum.is_nil())?.bare();
        let reason = match function.expr {
            Expr::FunctionOf(link) => {
                let function = Function::of(vm.symbol(vm.linked_symbol(link)).function.get())?;
                match self.functions.tree(vm, function) {
                    Some(tree) => {
                        let scene = Scene::new(&tree, Vec::new(), None);
                        self.follow(vm, scene.body(), scene.body().since, Value::NIL)?.reason
                    }
                    None => {
                        Reason::of_slot(vm, &function, SyntaxNode::at(vm, view.since.origin.site?)?)
                            .map(|own| Reason {
                                subject: vm.name_of(function.name.get()).map(str::to_owned),
                                ..own
                            })
                    }
                }
            }
            _ => self.follow(vm, view, function.children().first()?, Value::NIL)?.reason,
        }?;
        Some(Reason { is_certain: false, ..reason }.into())
    }

    /// Why a node had the value `wanted`.
    pub(super) fn follow(
        &mut self,
        vm: &mut Vm,
        view: View,
        node: &Node,
        wanted: Value,
    ) -> Option<Trail> {
        self.spend(vm)?;
        if let Some(reason) = Reason::of_pop(vm, view.unwrapped(node)).filter(|_| wanted.is_nil()) {
            return Some(reason.into());
        }
        let mut ways = self.outcomes(vm, view, node, Value::NIL);
        if ways.len() > 1 {
            ways.retain(|way| self.may_give(vm, view, *way, wanted));
            ways.dedup_by(|a, b| {
                a.is_nil()
                    && b.is_nil()
                    && a.form == b.form
                    && vm.name_of(a.form.car()) != Some("COND")
            });
        }
        if let [only] = ways[..] {
            return self.follow_outcome(vm, view, only, wanted);
        }
        // It is still worth saying that one of the ways gives NIL without its author asking for it.
        ways.retain(|way| way.is_nil() || meaning::standard_callee(vm, way.node) == "FORMAT");
        let [way] = ways[..] else { return None };
        let reason = Reason::of_fall(vm, way).filter(|_| wanted.is_nil())?;
        Some(Reason { is_certain: false, ..reason }.within(vm, view).into())
    }

    fn may_give(&mut self, vm: &mut Vm, view: View, way: Outcome, wanted: Value) -> bool {
        if let Some(value) = self.value_of(vm, view, way) {
            return equal(vm, value, wanted).unwrap_or(true) && !(way.is_true && wanted.is_nil());
        }
        if wanted.is_true() {
            return true;
        }
        let is_recursion = view.calls_itself(vm, way.node);
        let inside = |this: &mut Replay, vm: &mut Vm, body: View| {
            this.spend(vm)?;
            let ways = this.outcomes(vm, body, body.since, Value::NIL);
            Some(ways.into_iter().any(|way| this.may_give(vm, body, way, wanted)))
        };
        // What a function gets from itself, it must have made in one of its other ways.
        !(way.is_true || standard::is_never_nil(meaning::standard_callee(vm, way.node)))
            && self.inside(vm, view, way.node, inside).unwrap_or(!is_recursion)
    }

    fn follow_outcome(
        &mut self,
        vm: &mut Vm,
        view: View,
        way: Outcome,
        wanted: Value,
    ) -> Option<Trail> {
        if let Expr::Local(id) = way.node.expr {
            return self.follow_variable(vm, view, id, wanted);
        }
        // The data may have changed since, and then what is seen of it now would mislead.
        if self.value_of(vm, view, way).is_some_and(|now| !equal(vm, now, wanted).unwrap_or(false))
        {
            return None;
        }
        if let Some(trail) = self.follow_container(vm, view, way, wanted) {
            return Some(trail);
        }
        if let Some(reason) = self.reason(vm, view, way, wanted) {
            return Some(reason.within(vm, view).into());
        }
        let inside = |this: &mut Replay, vm: &mut Vm, body: View| {
            Some(this.follow(vm, body, body.since, wanted).unwrap_or_default())
        };
        let is_method = meaning::callee(vm, way.node)
            .is_some_and(|own| vm.generic_of(vm.symbol(own).function.get()).is_some());
        let trail = match way.node.expr {
            Expr::Funcall { .. } => self.follow_local_call(vm, view, way.node, wanted)?,
            _ if is_method => Trail::default(),
            _ => self.inside(vm, view, way.node, inside)?,
        };
        Some(Trail { call: SyntaxNode::of(vm, way.form), ..trail })
    }

    /// For a function of an `flet` or a `labels` in the same tree.
    fn follow_local_call(
        &mut self,
        vm: &mut Vm,
        view: View,
        call: &Node,
        wanted: Value,
    ) -> Option<Trail> {
        let id = meaning::variable(&call.parts[0])?;
        let start = view.scene.starts.get(&id)?;
        let assigned = start
            .binder
            .descendants()
            .find(|own| matches!(own.expr, Expr::SetLocal(own) if own == id));
        let Expr::Lambda(lambda) = &assigned.map_or(start.value, |own| &own.parts[0]).expr else {
            return None;
        };
        // A recursion in it would be taken for this call, whose variables it shares.
        lambda.body.descendants().all(|own| !std::ptr::eq(own, call)).then_some(())?;
        let required =
            lambda.parameters.iter().zip(&call.parts[1..]).take(lambda.signature.required);
        let mut seen = view.held();
        seen.extend(required.filter_map(|(id, node)| Some((*id, self.value(vm, view, node)?))));
        let scene = Scene::new(view.scene.tree, seen, None);
        Some(
            self.follow(vm, View { scene: &scene, since: &lambda.body }, &lambda.body, wanted)
                .unwrap_or_default(),
        )
    }

    /// A part of NIL is NIL, and any other wrong part was put there when its list was made.
    fn follow_container(
        &mut self,
        vm: &mut Vm,
        view: View,
        way: Outcome,
        wanted: Value,
    ) -> Option<Trail> {
        let index = standard::container_of(meaning::standard_callee(vm, way.node))?;
        let container = way.node.parts.get(index)?;
        match self.value(vm, view, container) {
            Some(value) if value.is_nil() || wanted.is_true() => {
                self.follow(vm, view, container, value)
            }
            None if wanted.is_nil() => {
                let reason =
                    self.follow(vm, view, container, wanted)?.reason.filter(|own| own.is_lookup)?;
                Some(Reason { is_certain: false, ..reason }.into())
            }
            _ => None,
        }
    }

    fn follow_variable(
        &mut self,
        vm: &mut Vm,
        view: View,
        id: VarId,
        wanted: Value,
    ) -> Option<Trail> {
        let (scene, variable) = (view.scene, &view.scene.tree.variables[id]);
        if let Some(reason) = wanted.is_nil().then(|| Reason::of_start(vm, scene, id)).flatten() {
            return Some(reason.into());
        }
        if variable.is_assigned {
            return self.follow_assigned(vm, view, id, wanted);
        }
        match (scene.starts.get(&id), scene.argument(id)) {
            (Some(start), _) => self.follow(vm, view.back_to(*start), start.value, wanted),
            (_, Some(Argument::Given(caller, node))) => self.follow(vm, caller, node, wanted),
            _ => None,
        }
    }

    /// For a variable that only one form could have given the value.
    fn follow_assigned(
        &mut self,
        vm: &mut Vm,
        view: View,
        id: VarId,
        wanted: Value,
    ) -> Option<Trail> {
        let start = *view.scene.starts.get(&id)?;
        let view = view.back_to(start);
        let mut givers = vec![start.value];
        for node in start.binder.descendants() {
            match node.expr {
                Expr::SetLocal(own) if own == id => givers.push(&node.parts[0]),
                Expr::Next { element, cursor, .. } if element == id => {
                    let list = view.scene.starts.get(&cursor)?.value;
                    let value = self.value(vm, view, list).filter(|_| wanted.is_true())?;
                    return self.follow(vm, view, list, value);
                }
                _ => {}
            }
        }
        givers.retain(|giver| {
            let ways = self.outcomes(vm, view, giver, Value::NIL);
            ways.into_iter().any(|way| self.may_give(vm, view, way, wanted))
        });
        let [giver] = givers[..] else { return None };
        self.follow(vm, view, giver, wanted)
    }
}

impl<'t> View<'t> {
    /// The form that a node stands for, if it is a variable that a macro has made.
    pub fn unwrapped(self, node: &'t Node) -> &'t Node {
        let start = meaning::variable(node).and_then(|id| self.scene.starts.get(&id));
        let is_made = |start: &&meaning::Start| start.binder.origin.site == node.origin.site;
        start.filter(is_made).map_or(node, |start| start.value)
    }

    /// The `f` of `(sort moves #'< :key #'f)`, or of `(apply #'max (mapcar #'f moves))`.
    fn mapped_function(self, vm: &Vm) -> Option<&'t Node> {
        if let Some(key) = meaning::keyword_argument(&self.since.parts, sym::KEY_KEY) {
            return Some(key);
        }
        let is_fold = matches!(meaning::standard_callee(vm, self.since), "APPLY" | "REDUCE");
        let ([_, list], true) = (&self.since.parts[..], is_fold) else { return None };
        let id = meaning::variable(list).filter(|id| !self.scene.tree.variables[*id].is_assigned);
        let list = id.and_then(|id| self.scene.starts.get(&id)).map_or(list, |start| start.value);
        meaning::arguments(list).first().filter(|_| meaning::standard_callee(vm, list) == "MAPCAR")
    }

    pub fn calls_itself(self, vm: &Vm, node: &Node) -> bool {
        let Expr::Lambda(lambda) = &self.scene.tree.root.expr else { return false };
        meaning::callee(vm, node) == Some(lambda.name)
    }
}
