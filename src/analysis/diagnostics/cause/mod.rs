//! Where a wrong value came from.
//!
//! Nothing is recorded while a program runs. After the error, the failing form's argument is
//! followed back through the trees of the running functions, and into functions that have
//! returned. Where one of those had a choice, its tests are [worked out again](replay).

mod reasons;
mod replay;
mod trail;

use std::rc::Rc;

use super::backtrace;
use crate::analysis::advice::Advice;
use crate::analysis::meaning::{self, bound_by};
use crate::compiler::ir::{Expr, Node, Tree, VarId};
use crate::data::error::{Condition, Incident};
use crate::data::heap::{Handle, Value};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::Function;
use replay::{Replay, Scene, View};

/// How many running calls a value is followed back through.
const MOST_CALLS: usize = 50;

pub struct Cause {
    pub sentences: Vec<String>,
    pub advice: Option<Advice>,
}

/// What is needed of a running call.
struct Running {
    function: Handle<Function>,
    site: Option<Site>,
    variables: Vec<(Value, Value)>,
    /// What its instruction works on, and where each value was computed.
    operands: Vec<(Value, Site)>,
}

pub fn of(vm: &mut Vm, incident: &Incident, site: Site) -> Option<Cause> {
    let datum = incident.slots.iter().find(|(name, _)| *name == "DATUM")?.1;
    (incident.condition == Condition::TypeError && incident.site.is_none()).then_some(())?;
    let running = |call: backtrace::Call| Running {
        function: call.function,
        site: call.site(),
        variables: call.readings(vm),
        operands: call.running.operands(),
    };
    let calls: Vec<Running> = backtrace::calls(vm).take(MOST_CALLS).map(running).collect();
    calls.first().filter(|innermost| innermost.site == Some(site))?;
    let operator =
        incident.operator.and_then(|name| vm.name_of(name)).unwrap_or_default().to_owned();
    Replay::new(datum, operator).enter(vm, &calls, None)
}

impl Replay {
    /// Sets the scene of each call, from the outermost in, and then explains the innermost.
    fn enter(&mut self, vm: &mut Vm, calls: &[Running], caller: Option<View>) -> Option<Cause> {
        let (call, inner) = calls.split_last()?;
        let tree: Option<Rc<Tree>> = self.functions.tree(vm, call.function);
        let is_here =
            |node: &&Node| node.origin.site == call.site && !matches!(node.expr, Expr::Written(_));
        let here: Vec<&Node> =
            tree.iter().flat_map(|own| own.root.descendants()).filter(is_here).collect();
        let Some(callee) = inner.last() else {
            let tree = tree.as_deref()?;
            return here.into_iter().find_map(|node| {
                let scene = Scene::new(tree, seen_at(tree, node, &call.variables), caller);
                self.failure(vm, View { scene: &scene, since: node }, &call.operands)
            });
        };
        let name = callee.function.name.get();
        let is_the_call = |node: &&Node| match node.expr {
            Expr::Funcall { spreads: false } => name.is_true() && node.origin.name == name,
            _ => meaning::callee(vm, node).is_some_and(|own| Some(own) == vm.symbol_behind(name)),
        };
        match (tree.as_deref(), here.into_iter().find(is_the_call)) {
            (Some(tree), Some(node)) => {
                let scene = Scene::new(tree, seen_at(tree, node, &call.variables), caller);
                self.enter(vm, inner, Some(View { scene: &scene, since: node }))
            }
            _ => self.enter(vm, inner, None),
        }
    }
}

/// Which of the tree's variables each of a frame's is, when the frame is at `node`.
fn seen_at(tree: &Tree, node: &Node, variables: &[(Value, Value)]) -> Vec<(VarId, Value)> {
    let Expr::Lambda(lambda) = &tree.root.expr else { return Vec::new() };
    let mut visible = lambda.captures.clone();
    // Each node is listed with what it adds to the scope, and with the size of the scope outside.
    let mut pending = vec![(&tree.root, Vec::new(), visible.len())];
    while let Some((next, added, outside)) = pending.pop() {
        visible.truncate(outside);
        visible.extend(added);
        if std::ptr::eq(next, node) {
            break;
        }
        let (bound, children) = (bound_by(next), next.children());
        for (index, child) in children.iter().enumerate() {
            let count = match next.expr {
                _ if index + 1 == children.len() => bound.len(),
                Expr::Let { is_parallel: false, .. } => index.min(bound.len()),
                _ => 0,
            };
            pending.push((child, bound[..count].to_vec(), visible.len()));
        }
    }
    let id = |name| visible.iter().rfind(|id| tree.variables[**id].name == name).copied();
    variables.iter().filter_map(|(name, value)| Some((id(*name)?, *value))).collect()
}
