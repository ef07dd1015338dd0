//! What the JIT keeps with each piece of bytecode: how hot it is, and its machine code.

use std::cell::{Cell, OnceCell, RefCell};

use super::feedback::{Feedback, Seen};
use super::routines::Entry;
use super::unit::Unit;
use crate::data::heap::{Tracer, Value};
use crate::runtime::code::Code;

#[derive(Default)]
pub struct CodeState {
    /// About how many ticks have been spent interpreting it since it was last translated.
    pub(super) heat: Cell<u64>,
    pub(super) translations: Cell<u32>,
    /// How often its machine code has been thrown away because a function was redefined.
    pub(super) invalidations: Cell<u32>,
    pub(super) is_trivial: OnceCell<bool>,
    pub(super) feedback: Feedback,
    unit: RefCell<Option<Unit>>,
}

impl CodeState {
    pub(super) fn has_machine_code(&self) -> bool {
        self.unit.borrow().is_some()
    }

    /// The machine code, if it can be entered at this instruction.
    pub(super) fn entry_at(&self, index: usize) -> Option<Entry> {
        let unit = self.unit.borrow();
        let unit = unit.as_ref()?;
        unit.assumptions().entry_points.contains(&index).then(|| unit.machine_code().entry())
    }

    pub(super) fn note_failed_guard(&self, index: usize) {
        if let Some(unit) = &*self.unit.borrow() {
            unit.failed_guards[index].set(true);
        }
    }

    /// A guard that has failed without adding to the feedback would fail again in a new
    /// translation, so its instruction is marked as having other cases.
    pub(super) fn learn_from_failed_guards(&self, code: &Code) {
        let Some(unit) = &*self.unit.borrow() else { return };
        for (index, assumed) in unit.assumptions().feedback.iter().enumerate() {
            if unit.failed_guards[index].get() && self.feedback.of(index) == *assumed {
                self.feedback.add(code, index, Seen::OTHER);
            }
        }
    }

    /// Whether its machine code assumes the function of this name or, with no name, any function.
    pub(super) fn assumes(&self, name: Option<Value>) -> bool {
        let Some(unit) = &*self.unit.borrow() else { return false };
        let functions = &unit.assumptions().functions;
        name.map_or(!functions.is_empty(), |name| functions.contains(&name))
    }

    pub(super) fn replace_unit(&self, unit: Option<Unit>) {
        self.unit.replace(unit);
        self.heat.set(0);
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        if let Some(unit) = &*self.unit.borrow() {
            unit.trace(tracer);
        }
    }

    pub fn bytes(&self) -> usize {
        self.unit.borrow().as_ref().map_or(0, |unit| unit.machine_code().bytes)
    }
}
