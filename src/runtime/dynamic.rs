//! The dynamic stack: special bindings, catches and cleanups.
//!
//! Machine code pushes and pops entries itself, so their layout is fixed, and the stack has its
//! length and its address in fields of its own.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use super::code::Reg;
use super::stack::Frame;
use crate::data::heap::{Inside, Tracer, Value};

pub(super) const BINDING: u64 = 0;
pub(super) const CATCH: u64 = 1;
pub(super) const CLEANUP: u64 = 2;

/// In memory, the first word tells the variant, and its fields follow in order.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(super) enum Dynamic {
    Binding {
        symbol: Value,
        cell: Inside<Cell<Value>>,
        outer: Value,
    } = BINDING,
    Catch {
        tag: Value,
        landing: Frame,
        dst: Reg,
        live: Reg,
    } = CATCH,
    Cleanup {
        function: Value,
        frame: Frame,
    } = CLEANUP,
    /// Sits on top of the bindings of one `progv`, so that they count as one entry.
    Group(usize),
}

impl Dynamic {
    pub fn trace(&mut self, tracer: &mut Tracer) {
        match self {
            Dynamic::Binding { symbol, outer, .. } => {
                tracer.keep(*symbol);
                tracer.update(outer);
            }
            Dynamic::Catch { tag: value, .. } | Dynamic::Cleanup { function: value, .. } => {
                tracer.update(value)
            }
            Dynamic::Group(_) => {}
        }
    }
}

/// It derefs to the entries that are in use.
#[derive(Default)]
pub(super) struct DynamicStack {
    entries: Vec<Dynamic>,
    pub used: usize,
    /// The length and the address of `entries`.
    pub room: usize,
    pub start: *mut Dynamic,
}

impl DynamicStack {
    #[inline(always)]
    pub fn push(&mut self, entry: Dynamic) {
        if self.used == self.room {
            self.grow();
        }
        self.entries[self.used] = entry;
        self.used += 1;
    }

    #[cold]
    fn grow(&mut self) {
        self.room += (self.room / 4).max(64);
        self.entries.resize(self.room, Dynamic::Group(0));
        self.start = self.entries.as_mut_ptr();
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Dynamic> {
        self.used = self.used.checked_sub(1)?;
        Some(self.entries[self.used])
    }
}

impl Deref for DynamicStack {
    type Target = [Dynamic];

    #[inline(always)]
    fn deref(&self) -> &[Dynamic] {
        &self.entries[..self.used]
    }
}

impl DerefMut for DynamicStack {
    fn deref_mut(&mut self) -> &mut [Dynamic] {
        &mut self.entries[..self.used]
    }
}
