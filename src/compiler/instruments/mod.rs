//! Instruments: what is compiled into the user's functions when a run is being watched.
//!
//! In a replay, the [`meter`] counts the work done and marks the forms that are reached, and the
//! [`record`] has the value of every part of the program. In an ordinary session, the same probes
//! can report [`live`] to a spectator. All are added to the tree between analysis and code
//! generation, so an ordinary run pays nothing for them, and the VM knows nothing of them.

pub mod live;
pub mod meter;
pub mod record;

use std::cell::RefCell;
use std::mem::replace;

use rustc_hash::FxHashSet;

use super::ir::{Expr, Lambda, Node, Target, Test, VarId, Variable};
use super::watch::is_a_step;
use crate::data::error::Result;
use crate::data::heap::{Root, Value, sym};
use crate::data::source::Site;
use crate::runtime::code::Origin;
use crate::runtime::function::{Function, Role as FunctionRole};
use crate::runtime::{Instruments, Vm};
use meter::Meter;
use record::{Identity, Probe, ProbeId, Record, Role};

/// Whether a function's tree is to have instruments. A structure's constructor counts as built in.
pub(super) fn are_wanted(vm: &Vm, function: &Function) -> bool {
    vm.options.instruments != Instruments::None
        && !function.is_library
        && !matches!(function.role(), FunctionRole::Constructor(_))
}

pub(super) fn add(vm: &Vm, lambda: &mut Lambda, variables: &[Variable]) -> Result<()> {
    let instruments = vm.options.instruments;
    let record = (instruments != Instruments::Meter).then(|| vm.part::<Record>());
    let fitter = Fitter {
        vm,
        variables,
        captured: lambda.captures.len(),
        first_number: record.as_ref().map_or(0, |record| record.number_variables(variables.len())),
        meter: instruments.are_for_replay().then(|| vm.part::<Meter>()),
        record,
        results: RefCell::default(),
    };
    fitter.function(lambda)
}

struct Fitter<'a> {
    vm: &'a Vm,
    variables: &'a [Variable],
    /// How many of the variables belong to a function that was compiled earlier.
    captured: usize,
    /// What the record calls the first of the variables.
    first_number: usize,
    /// `None` if the probes report to a spectator.
    meter: Option<Root<Meter>>,
    record: Option<Root<Record>>,
    /// The forms whose value becomes that of the form or the function around them.
    results: RefCell<FxHashSet<Site>>,
}

fn constant(value: Value, origin: Origin) -> Node {
    Node::new(Expr::Const(value), Vec::new(), origin)
}

impl Fitter<'_> {
    fn function(&self, lambda: &mut Lambda) -> Result<()> {
        let origin = lambda.body.origin;
        let body = replace(&mut lambda.body, constant(Value::NIL, origin));
        let probe = self.probe(Role::Function(lambda.name, lambda.kind), origin, None);
        self.note_results(&body);
        let mut parts = Vec::new();
        for (index, id) in lambda.parameters.iter().enumerate() {
            let role = Role::Parameter(self.identity(*id), index);
            parts.extend(self.glance(role, *id, origin, probe));
        }
        parts.push(self.node(body, probe)?);
        let body = self.probed(Node::new(Expr::Progn, parts, origin), probe);
        lambda.body = Node::new(Expr::Progn, vec![self.tick(origin), body], origin);
        Ok(())
    }

    fn tick(&self, origin: Origin) -> Node {
        match &self.meter {
            Some(meter) => meter.tick(self.vm, origin),
            None => constant(Value::NIL, origin),
        }
    }

    /// Fits the `meaning` of a form that the user wrote.
    fn written(
        &self,
        form: Value,
        meaning: Node,
        origin: Origin,
        parent: Option<ProbeId>,
    ) -> Result<Node> {
        if let (Some(meter), None) = (&self.meter, &self.record) {
            let parts = vec![meter.mark(self.vm, form, origin), self.node(meaning, parent)?];
            return Ok(Node::new(Expr::Progn, parts, origin));
        }
        if self.meter.is_some() || !is_a_step(form) {
            return self.node(meaning, parent);
        }
        let is_call = match meaning.expr {
            Expr::CallOf(name) => name == form.car(),
            Expr::Funcall { .. } => true,
            _ => false,
        };
        let is_result = origin.site.is_some_and(|site| self.results.borrow().contains(&site));
        let probe = self.probe(Role::Form { is_call, is_result }, origin, parent);
        self.note_results(&meaning);
        Ok(self.probed(self.node(meaning, probe)?, probe))
    }

    /// Finds the outermost written forms that can give a node its value.
    fn note_results(&self, node: &Node) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            match node.expr {
                Expr::Written(_) => self.results.borrow_mut().extend(node.origin.site),
                Expr::If => pending.extend(&node.parts[1..]),
                Expr::Or | Expr::Progn | Expr::Let { .. } | Expr::Receive(_) | Expr::Block(_) => {
                    pending.extend(node.parts.last())
                }
                _ => {}
            }
        }
    }

    /// `parent` is the probe of the nearest node around this one that has one.
    fn node(&self, mut node: Node, parent: Option<ProbeId>) -> Result<Node> {
        self.vm.check_depth()?;
        let origin = node.origin;
        let role = match &mut node.expr {
            Expr::Written(form) => {
                return self.written(*form, node.parts.remove(0), origin, parent);
            }
            // The call that `funcall` stands for says more than its own name does.
            Expr::CallOf(sym::FUNCALL) => return self.node(node.parts.remove(0), parent),
            Expr::CallOf(name) => {
                let name = *name;
                node = node.parts.remove(0);
                Some(self.role_of_call(name, &node))
            }
            Expr::Tag(..) => {
                let parts = vec![node, self.tick(origin)];
                return Ok(Node::new(Expr::Progn, parts, origin));
            }
            Expr::Next { element, cursor, .. } => {
                let role = Role::Element(self.identity(*element), self.identity(*cursor));
                let Some(glance) = self.glance(role, *element, origin, parent) else {
                    return Ok(node);
                };
                let found =
                    Node::new(Expr::Progn, vec![glance, constant(Value::T, origin)], origin);
                return Ok(Node::new(
                    Expr::If,
                    vec![node, found, constant(Value::NIL, origin)],
                    origin,
                ));
            }
            Expr::Lambda(lambda) => {
                self.function(lambda)?;
                Some(Role::Other)
            }
            _ => self.role_of(&node),
        };
        let probe = role.and_then(|role| self.probe(role, origin, parent));
        let node = self.with_fitted_parts(node, probe.or(parent))?;
        Ok(self.probed(node, probe))
    }

    fn with_fitted_parts(&self, node: Node, parent: Option<ProbeId>) -> Result<Node> {
        let Node { expr, parts, origin, .. } = node;
        let targets = if let Expr::Let { targets, .. } = &expr { &targets[..] } else { &[] };
        let mut fitted = Vec::with_capacity(parts.len());
        for (index, part) in parts.into_iter().enumerate() {
            if index == 0 && named_callee(&expr, &part).is_some() {
                fitted.push(part);
                continue;
            }
            let binding = match targets.get(index) {
                _ if matches!(part.expr, Expr::Unset) => None,
                Some(Target::Lexical(id)) => {
                    let origin = Origin { site: self.variables[*id].site, ..origin };
                    self.probe(Role::Bind(self.identity(*id)), origin, parent)
                }
                Some(Target::Special(name)) => {
                    self.probe(Role::Bind(Identity::by_name(*name)), origin, parent)
                }
                None => None,
            };
            fitted.push(self.probed(self.node(part, binding.or(parent))?, binding));
        }
        Ok(Node::new(expr, fitted, origin))
    }

    /// `None` for a node that has no value, or that is only a part of the code for some call.
    fn role_of(&self, node: &Node) -> Option<Role> {
        Some(match node.expr {
            Expr::Const(_) => Role::Constant,
            Expr::Local(id) => Role::Read(self.identity(id)),
            Expr::Global(name) => Role::Read(Identity::by_name(name)),
            Expr::SetLocal(id) => Role::Assign(self.identity(id)),
            Expr::SetGlobal(name) => Role::Assign(Identity::by_name(name)),
            Expr::If if asks_if_left_out(&node.parts[0]) => Role::Default,
            Expr::If => Role::Choice,
            Expr::Or | Expr::Progn | Expr::Let { .. } | Expr::Receive(_) | Expr::Block(_) => {
                Role::Sequence
            }
            Expr::Catch | Expr::Protect | Expr::Progv => Role::Sequence,
            Expr::Funcall { .. } => {
                let link = named_callee(&node.expr, &node.parts[0]);
                Role::Call(link.map_or(sym::FUNCALL, |link| self.vm.linked_symbol(link)))
            }
            Expr::Unset | Expr::Leave(_) | Expr::Go(..) | Expr::Throw { .. } | Expr::Fail(_) => {
                return None;
            }
            Expr::Instruction(_) => return None,
            _ => Role::Other,
        })
    }

    /// `defparameter` and `defvar` assign by calling `set`.
    fn role_of_call(&self, name: Value, call: &Node) -> Role {
        match call.parts.first().map(|first| &first.bare().expr) {
            Some(Expr::Const(variable)) if self.vm.name_of(name) == Some("SET") => {
                Role::Assign(Identity::by_name(*variable))
            }
            _ => Role::Call(name),
        }
    }

    fn identity(&self, id: VarId) -> Identity {
        let number = (id >= self.captured).then_some(self.first_number + id);
        Identity { name: self.variables[id].name, number }
    }

    /// `None` if nothing wants to hear of it.
    fn probe(&self, role: Role, origin: Origin, parent: Option<ProbeId>) -> Option<ProbeId> {
        if self.meter.is_none() && !live::is_reported(self.vm, role) {
            return None;
        }
        Some(self.record.as_ref()?.add_probe(Probe { role, site: origin.site, parent }))
    }

    fn probed(&self, node: Node, probe: Option<ProbeId>) -> Node {
        let Some((record, probe)) = self.record.as_ref().zip(probe) else { return node };
        if self.meter.is_none() {
            return live::reporting(self.vm, node, probe, record.probe(probe).role);
        }
        let origin = node.origin;
        Node::new(Expr::Probe { probe, counter: record.counter(self.vm) }, vec![node], origin)
    }

    /// Reads a variable only so that its value is recorded.
    fn glance(
        &self,
        role: Role,
        id: VarId,
        origin: Origin,
        parent: Option<ProbeId>,
    ) -> Option<Node> {
        let probe = self.probe(role, origin, parent)?;
        Some(self.probed(Node::new(Expr::Local(id), Vec::new(), origin), Some(probe)))
    }
}

/// The link of `f` in `(funcall #'f ...)`, as `setf` writes it. That counts as a call of `f`.
fn named_callee(call: &Expr, first_part: &Node) -> Option<u32> {
    match (call, &first_part.expr) {
        (Expr::Funcall { spreads: false }, Expr::FunctionOf(link)) => Some(*link),
        _ => None,
    }
}

/// Whether this is the test by which an optional parameter gets its default.
fn asks_if_left_out(test: &Node) -> bool {
    matches!(test.expr, Expr::Test(Test::Eq))
        && matches!(test.parts[1].expr, Expr::Const(Value::UNBOUND))
}
