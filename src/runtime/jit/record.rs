//! What is kept with each piece of bytecode: how hot it is, and its native code.

use std::cell::{Cell, OnceCell, RefCell};

use super::evidence::{Evidence, Seen};
use super::machine::MachineCode;
use super::routines::Entry;
use crate::data::heap::{Trace, Tracer, Value};
use crate::runtime::code::Op;

/// One translation of some bytecode.
pub(super) struct Unit {
    pub machine_code: MachineCode,
    pub assumptions: Assumptions,
}

#[derive(Default)]
pub(super) struct Assumptions {
    /// The instructions at which it can be entered.
    pub entrances: Vec<usize>,
    /// The global functions that it has built in, each under its name. Machine code reads the
    /// cells, so each is in a box of its own.
    #[allow(clippy::vec_box)]
    pub functions: Vec<Box<(Value, Cell<Value>)>>,
    /// What had been seen of each instruction, and whether it has since met something else.
    pub evidence: Vec<(Seen, Cell<bool>)>,
}

#[derive(Default)]
pub struct Record {
    /// About how many calls and turns of loops it has been interpreted for since it was compiled.
    pub(super) heat: Cell<u64>,
    pub(super) translations: Cell<u32>,
    /// How often a function that it had built in has been redefined.
    pub(super) discards: Cell<u32>,
    pub(super) is_trivial: OnceCell<bool>,
    current: RefCell<Option<Unit>>,
    /// Code that a call on the processor's stack may still have to return through.
    retired: RefCell<Vec<MachineCode>>,
}

impl Record {
    pub(super) fn has_code(&self) -> bool {
        self.current.borrow().is_some()
    }

    pub(super) fn entry_at(&self, index: usize) -> Option<Entry> {
        let current = self.current.borrow();
        let unit = current.as_ref().filter(|unit| unit.assumptions.entrances.contains(&index))?;
        Some(unit.machine_code.entry())
    }

    pub(super) fn note_miss(&self, index: usize) {
        if let Some(unit) = &*self.current.borrow() {
            unit.assumptions.evidence[index].1.set(true);
        }
    }

    /// An instruction that has missed for no reason that the dispatch loop knows would miss again.
    pub(super) fn learn_from_misses(&self, ops: &[Op], evidence: &Evidence) {
        let current = self.current.borrow();
        let earlier = current.iter().flat_map(|unit| &unit.assumptions.evidence);
        for (op, (seen, has_missed)) in ops.iter().zip(earlier) {
            if has_missed.get() && evidence.of(op) == *seen {
                evidence.note(op, Seen::OTHER);
            }
        }
    }

    /// Whether it has built in the function of this name or, with no name, any function.
    pub(super) fn depends_on(&self, name: Option<Value>) -> bool {
        let current = self.current.borrow();
        let mut functions = current.iter().flat_map(|unit| &unit.assumptions.functions);
        functions.any(|own| name.is_none_or(|name| name == own.0))
    }

    pub(super) fn replace(&self, unit: Option<Unit>, is_native_code_running: bool) {
        let mut retired = self.retired.borrow_mut();
        retired.extend(self.current.replace(unit).map(|old| old.machine_code));
        retired.retain(|_| is_native_code_running);
        self.heat.set(0);
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        for unit in self.current.borrow().iter() {
            unit.assumptions.functions.iter().for_each(|own| own.1.trace(tracer));
        }
    }

    pub fn bytes(&self) -> usize {
        self.current.borrow().as_ref().map_or(0, |unit| unit.machine_code.bytes)
    }
}
