//! Probes that tell a spectator what the program does, while it does it.
//!
//! A form or a function becomes `(let ((depth (enter probe))) (leave (%list-values form)))`. The
//! variable is special, so the VM restores it after any `return`, `throw` or error. Each report
//! compares it with the number of forms that are open, and so learns which have been abandoned.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::constant;
use super::meter::variable;
use super::record::{Probe, ProbeId, Record, Role};
use crate::compiler::ir::{Expr, Node, Target};
use crate::data::error::Result;
use crate::data::heap::{Trace, Tracer, Value};
use crate::runtime::builtin::BuiltinFn;
use crate::runtime::function::Kind;
use crate::runtime::{Instruments, Vm};

/// Hears of a run. It must call no Lisp, and must keep any values in roots.
pub trait Spectator {
    /// A call of a function begins. The name of a `lambda` is NIL.
    fn enter_call(&mut self, vm: &mut Vm, call: CallStart) -> Result<()>;

    fn enter_form(&mut self, _vm: &mut Vm, _probe: ProbeId) -> Result<()> {
        Ok(())
    }

    /// The innermost call or form ends. It has no value if a jump or an error has abandoned it.
    fn leave(&mut self, vm: &mut Vm, value: Option<Value>) -> Result<()>;

    /// A variable is read, bound or assigned, or a function has returned.
    fn note(&mut self, _vm: &mut Vm, _probe: ProbeId, _value: Value) -> Result<()> {
        Ok(())
    }
}

pub struct CallStart {
    pub probe: ProbeId,
    pub name: Value,
    pub arguments: Vec<Value>,
}

#[derive(Default)]
struct Live {
    spectator: RefCell<Option<Rc<RefCell<dyn Spectator>>>>,
    /// How many forms and calls the spectator takes to be open.
    open: Cell<usize>,
    /// The special variable that says how many really are.
    depth: Cell<Value>,
}

// SAFETY: the one value is updated. A spectator has roots for its values.
unsafe impl Trace for Live {
    fn trace(&self, tracer: &mut Tracer) {
        self.depth.trace(tracer);
    }
}

fn depth_variable(vm: &Vm) -> Value {
    variable(vm, &vm.part::<Live>().depth, Value::fixnum(0))
}

/// Whether a run can be watched now. One that is being watched or replayed already cannot.
pub fn can_watch(vm: &Vm) -> bool {
    vm.part::<Live>().spectator.borrow().is_none() && vm.options.instruments == Instruments::None
}

/// Does `work`, with the user's functions reporting to `spectator`.
pub fn watch<T>(
    vm: &mut Vm,
    instruments: Instruments,
    spectator: Rc<RefCell<dyn Spectator>>,
    work: impl FnOnce(&mut Vm) -> T,
) -> T {
    let live = vm.part::<Live>();
    live.spectator.replace(Some(spectator));
    live.open.set(0);
    refit(vm, instruments);
    let outcome = work(vm);
    refit(vm, Instruments::None);
    live.spectator.take();
    vm.part::<Record>().probes.take();
    outcome
}

/// Changes what the calls that begin from now on will report. Those that are running go on as
/// they were.
pub fn refit(vm: &mut Vm, instruments: Instruments) {
    vm.options.instruments = instruments;
    vm.outdate_code();
}

pub fn probe(vm: &Vm, id: ProbeId) -> Probe {
    vm.part::<Record>().probe(id)
}

pub(super) fn is_reported(vm: &Vm, role: Role) -> bool {
    match role {
        Role::Function(_, kind) => kind == Kind::Ordinary,
        Role::Constant | Role::Choice | Role::Default | Role::Sequence | Role::Other => false,
        _ => vm.options.instruments == Instruments::Steps,
    }
}

/// Makes code that does what `node` does, and reports it.
pub(super) fn reporting(vm: &Vm, node: Node, probe: ProbeId, role: Role) -> Node {
    let origin = node.origin;
    let probe = constant(Value::fixnum(probe.into()), origin);
    let hook = |run: BuiltinFn, parts| Node::new(Expr::Builtin(run), parts, origin);
    let values = Node::new(Expr::ListValues, vec![node], origin);
    if !matches!(role, Role::Form { .. } | Role::Function(..)) {
        return hook(note, vec![probe, values]);
    }
    let targets = vec![Target::Special(depth_variable(vm))];
    let parts = vec![hook(enter, vec![probe]), hook(leave, vec![values])];
    Node::new(Expr::Let { targets, is_parallel: true }, parts, origin)
}

/// Tells the spectator of the forms that have been abandoned, and then of `news`, after which
/// `change` more forms are open. Returns that number.
fn report(
    vm: &mut Vm,
    change: isize,
    news: impl FnOnce(&mut dyn Spectator, &mut Vm) -> Result<()>,
) -> Result<usize> {
    let live = vm.part::<Live>();
    let Some(spectator) = live.spectator.borrow().clone() else { return Ok(0) };
    let spectator = &mut *spectator.borrow_mut();
    let depth = vm.variable(depth_variable(vm)).as_index().unwrap_or(0);
    while live.open.get() > depth {
        live.open.update(|open| open - 1);
        spectator.leave(vm, None)?;
    }
    live.open.set(depth.saturating_add_signed(change));
    news(spectator, vm)?;
    Ok(live.open.get())
}

fn probe_id(argument: Value) -> ProbeId {
    argument.as_index().unwrap_or(0) as ProbeId
}

fn enter(vm: &mut Vm, arguments: &[Value]) -> Result<Value> {
    let id = probe_id(arguments[0]);
    let depth = report(vm, 1, |spectator, vm| {
        let Role::Function(name, _) = probe(vm, id).role else {
            return spectator.enter_form(vm, id);
        };
        let arguments = vm.frames().next().map(|call| call.arguments()).unwrap_or_default();
        spectator.enter_call(vm, CallStart { probe: id, name, arguments })
    })?;
    Ok(depth.into())
}

fn leave(vm: &mut Vm, arguments: &[Value]) -> Result<Value> {
    let values = arguments[0];
    report(vm, -1, |spectator, vm| spectator.leave(vm, Some(values.car())))?;
    Ok(vm.set_values(&values.to_vec()?))
}

fn note(vm: &mut Vm, arguments: &[Value]) -> Result<Value> {
    let (id, values) = (probe_id(arguments[0]), arguments[1]);
    report(vm, 0, |spectator, vm| spectator.note(vm, id, values.car()))?;
    Ok(vm.set_values(&values.to_vec()?))
}
