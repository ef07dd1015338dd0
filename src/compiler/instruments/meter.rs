//! The meter, which counts a replay's work and marks the forms that it reaches.
//!
//! A *tick* is a call of one of the user's functions, or a turn of one of their loops. The count
//! is the same on every machine, so it can bound a replay, and can name a moment in one. It is kept
//! by ordinary instructions on global variables, which the JIT makes nearly free.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::constant;
use super::record::Record;
use crate::compiler::ir::{Expr, Node, Test};
use crate::data::error::{Failure, Result};
use crate::data::heap::{Trace, Tracer, Value};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::code::Origin;

#[derive(Default)]
pub struct Meter {
    /// Two symbols, whose values are the ticks so far, and the count past which the meter rings.
    count: Cell<Value>,
    alarm: Cell<Value>,
    stop_after: Cell<u64>,
    record_after: Cell<Option<u64>>,
    /// For each form, a symbol that is given a value when it is reached, and its operator.
    marks: RefCell<FxHashMap<Site, (Value, Value)>>,
}

// SAFETY: every value is updated.
unsafe impl Trace for Meter {
    fn trace(&self, tracer: &mut Tracer) {
        self.count.trace(tracer);
        self.alarm.trace(tracer);
        for (mark, operator) in self.marks.borrow_mut().values_mut() {
            tracer.update(mark);
            tracer.update(operator);
        }
    }
}

/// The symbol that is kept in `slot`. It is made, with this value, when it is first wanted.
pub(super) fn variable(vm: &Vm, slot: &Cell<Value>, first_value: Value) -> Value {
    if slot.get().is_nil() {
        slot.set(vm.temporary("INSTRUMENT"));
        vm.symbol(slot.get()).value.set(first_value);
    }
    slot.get()
}

impl Meter {
    pub fn ticks(&self, vm: &Vm) -> u64 {
        vm.variable(variable(vm, &self.count, Value::fixnum(0))).as_natural().unwrap_or(0)
    }

    /// Has the program stopped, as if by Ctrl-C, after this many more ticks.
    pub fn allow(&self, vm: &Vm, ticks: u64) {
        self.stop_after.set(self.ticks(vm) + ticks);
        self.set_alarm(vm);
    }

    /// Has the record begin once the count is past `ticks`.
    pub fn record_after(&self, vm: &Vm, ticks: u64) {
        self.record_after.set(Some(ticks));
        self.set_alarm(vm);
    }

    /// Each form that has been reached, with its operator.
    pub fn reached(&self, vm: &Vm) -> Vec<(Site, Value)> {
        let marks = self.marks.borrow();
        let reached = marks.iter().filter(|(_, (mark, _))| vm.variable(*mark) == Value::T);
        reached.map(|(site, (_, operator))| (*site, *operator)).collect()
    }

    fn set_alarm(&self, vm: &Vm) {
        let due = self.stop_after.get().min(self.record_after.get().unwrap_or(u64::MAX));
        let alarm = variable(vm, &self.alarm, Value::fixnum(0));
        vm.symbol(alarm).value.set(Value::fixnum(due as i64));
    }

    /// Makes `(if (> (setq count (+ count 1)) alarm) (ring))`.
    pub(super) fn tick(&self, vm: &Vm, origin: Origin) -> Node {
        let node = |expr, parts| Node::new(expr, parts, origin);
        let count = variable(vm, &self.count, Value::fixnum(0));
        let alarm = variable(vm, &self.alarm, Value::fixnum(0));
        let one = constant(Value::fixnum(1), origin);
        let sum = node(Expr::Add, vec![node(Expr::Global(count), Vec::new()), one]);
        let operands =
            vec![node(Expr::SetGlobal(count), vec![sum]), node(Expr::Global(alarm), Vec::new())];
        let is_due = node(Expr::Test(Test::Greater), operands);
        let ringing = node(Expr::Builtin(ring), Vec::new());
        node(Expr::If, vec![is_due, ringing, constant(Value::NIL, origin)])
    }

    /// Makes the code that marks a form as reached.
    pub(super) fn mark(&self, vm: &Vm, form: Value, origin: Origin) -> Node {
        let Some(site) = origin.site else { return constant(Value::NIL, origin) };
        let mut marks = self.marks.borrow_mut();
        let (mark, _) = marks.entry(site).or_insert_with(|| (vm.temporary("MARK"), form.car()));
        Node::new(Expr::SetGlobal(*mark), vec![constant(Value::T, origin)], origin)
    }
}

fn ring(vm: &mut Vm, _: &[Value]) -> Result<Value> {
    let meter = vm.part::<Meter>();
    if meter.ticks(vm) > meter.stop_after.get() {
        return Err(Failure::Interrupted(None).into());
    }
    meter.record_after.set(None);
    meter.set_alarm(vm);
    vm.part::<Record>().begin(vm);
    Ok(Value::NIL)
}
