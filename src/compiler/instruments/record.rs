//! The record of a run: the value of each part of the program, in the order they were found.
//!
//! Each node of a function's tree has a *probe*, which says what the node is. Each time that the
//! node gives a value, a *step* is added. A step comes just after the steps that were taken inside
//! it, and knows the first of those, so the record is a tree in postorder. `(+ x 1)` leaves:
//!
//! ```text
//! index  probe    value  first
//!   7    read X     2      7
//!   8    constant   1      8
//!   9    call +     3      7
//! ```
//!
//! A form that is left by an error or a `return` adds no step. Those inside it then count as parts
//! of the next form that does finish, which for a `return` is the block that it gives a value to.

use std::cell::{Cell, RefCell};
use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::meter::variable;
use crate::data::error::Result;
use crate::data::heap::{Trace, Tracer, Value};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::Kind;

/// A record that grows past this many steps starts again.
const MOST_STEPS: usize = 1 << 20;
/// How many parts of a value its digest covers. A report shows fewer.
const DIGESTED_PARTS: usize = 48;

pub type ProbeId = u32;

#[derive(Clone, Copy)]
pub struct Probe {
    pub role: Role,
    /// The innermost form that the user wrote.
    pub site: Option<Site>,
    /// The probe of the node around it, in the same function.
    pub parent: Option<ProbeId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Constant,
    Read(Identity),
    Bind(Identity),
    Assign(Identity),
    /// The parameter with this index, as its function starts.
    Parameter(Identity, usize),
    /// A loop's variable, as it takes an element of the sequence that the second one started as.
    Element(Identity, Identity),
    /// Its parts are the arguments, and then each call of a user's function that it has led to.
    Call(Value),
    /// The whole body of a function with this name.
    Function(Value, Kind),
    /// An `if`, whose parts are the test and the branch that was taken.
    Choice,
    /// The choice between an optional argument and its default.
    Default,
    /// Any other form whose value is that of its last part.
    Sequence,
    /// A form that the user wrote. Only a spectator hears of these.
    Form {
        is_call: bool,
        /// Whether its value becomes that of the form or the function around it.
        is_result: bool,
    },
    Other,
}

/// Which variable is meant.
#[derive(Clone, Copy, PartialEq)]
pub struct Identity {
    pub name: Value,
    /// `None` for a special variable, or one that is bound in code which was compiled apart.
    pub number: Option<usize>,
}

impl Identity {
    pub fn by_name(name: Value) -> Identity {
        Identity { name, number: None }
    }

    pub fn may_be(self, other: Identity) -> bool {
        self.name == other.name && self.number.zip(other.number).is_none_or(|(a, b)| a == b)
    }
}

pub struct Step {
    pub probe: ProbeId,
    /// The index of the first step that was taken inside this one, or else its own.
    pub first: usize,
    pub value: Value,
    digest: u32,
}

impl Step {
    /// Whether its value still looks as it did.
    pub fn is_unchanged(&self) -> bool {
        digest(self.value) == self.digest
    }
}

#[derive(Default)]
pub struct Record {
    pub probes: RefCell<Vec<Probe>>,
    pub steps: RefCell<Vec<Step>>,
    /// How many earlier steps have been thrown away.
    dropped: Cell<usize>,
    variables_numbered: Cell<usize>,
    /// A symbol whose value is the number of steps taken, or NIL until the record begins.
    counter: Cell<Value>,
}

// SAFETY: every value is updated.
unsafe impl Trace for Record {
    fn trace(&self, tracer: &mut Tracer) {
        self.counter.trace(tracer);
        for step in self.steps.borrow_mut().iter_mut() {
            tracer.update(&mut step.value);
        }
        for probe in self.probes.borrow_mut().iter_mut() {
            match &mut probe.role {
                Role::Read(variable)
                | Role::Bind(variable)
                | Role::Assign(variable)
                | Role::Parameter(variable, _) => tracer.update(&mut variable.name),
                Role::Element(element, cursor) => {
                    tracer.update(&mut element.name);
                    tracer.update(&mut cursor.name);
                }
                Role::Call(name) | Role::Function(name, _) => tracer.update(name),
                Role::Constant | Role::Choice | Role::Default | Role::Sequence => {}
                Role::Form { .. } | Role::Other => {}
            }
        }
    }
}

impl Record {
    pub(super) fn begin(&self, vm: &Vm) {
        vm.symbol(self.counter(vm)).value.set(Value::fixnum(0));
    }

    pub(super) fn counter(&self, vm: &Vm) -> Value {
        variable(vm, &self.counter, Value::NIL)
    }

    pub fn probe(&self, id: ProbeId) -> Probe {
        self.probes.borrow()[id as usize]
    }

    pub(super) fn add_probe(&self, probe: Probe) -> ProbeId {
        let mut probes = self.probes.borrow_mut();
        probes.push(probe);
        (probes.len() - 1) as ProbeId
    }

    /// Sets `count` numbers aside for a function's variables, and gives the first.
    pub(super) fn number_variables(&self, count: usize) -> usize {
        self.variables_numbered.replace(self.variables_numbered.get() + count)
    }
}

/// Adds a step. The arguments are the probe, what the counter held when its node began, and a list
/// of the node's values, which are returned.
pub(in crate::compiler) fn add_step(vm: &mut Vm, arguments: &[Value]) -> Result<Value> {
    let &[probe, began, values] = arguments else { unreachable!("a probe has three arguments") };
    let record = vm.part::<Record>();
    let mut steps = record.steps.borrow_mut();
    if steps.len() == MOST_STEPS {
        record.dropped.update(|dropped| dropped + MOST_STEPS);
        steps.clear();
    }
    let first = began.as_index().unwrap_or(0).saturating_sub(record.dropped.get());
    let probe = probe.as_index().unwrap_or(0) as ProbeId;
    steps.push(Step { probe, first, value: values.car(), digest: digest(values.car()) });
    vm.symbol(record.counter.get()).value.set((record.dropped.get() + steps.len()).into());
    if values.is_cons() && values.cdr().is_nil() {
        return Ok(vm.set_values(&[values.car()]));
    }
    Ok(vm.set_values(&values.to_vec()?))
}

/// A hash of the first parts of a value. Addresses play no part, since the collector changes them.
fn digest(value: Value) -> u32 {
    fn add(value: Value, hasher: &mut FxHasher, parts_left: &mut usize) {
        let Some(left) = parts_left.checked_sub(1) else { return };
        *parts_left = left;
        let add_part = |part| add(part, hasher, parts_left);
        if value.is_cons() {
            [value.car(), value.cdr()].into_iter().for_each(add_part);
        } else if let Some(array) = value.as_array() {
            array.elements().iter().take(left).for_each(add_part);
        } else if let Some(instance) = value.as_instance() {
            instance.slots.values().take(left).for_each(add_part);
        } else if !value.moves() {
            hasher.write_u64(value.bits());
        }
        hasher.write_usize(left);
    }
    let mut hasher = FxHasher::default();
    add(value, &mut hasher, &mut DIGESTED_PARTS.clone());
    hasher.finish() as u32
}
