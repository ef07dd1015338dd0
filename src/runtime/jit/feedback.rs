//! Type feedback: the unusual cases that the dispatch loop has seen at each instruction.
//!
//! Machine code is made for the usual case, such as fixnums, unless the feedback shows another.

use std::cell::{Cell, OnceCell};

use super::Position;
use crate::data::heap::Value;
use crate::runtime::code::Code;
use crate::runtime::stack::Frame;

/// A set of cases. The types of the left operand have three bits, and then come those of the right.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Seen(u8);

impl Seen {
    pub const FIXNUM: Seen = Seen(1);
    pub const SINGLE: Seen = Seen(2);
    pub const DOUBLE: Seen = Seen(4);
    /// The `car` or `cdr` of NIL, or an `aref` of a vector that is not simple.
    pub const VARIANT: Seen = Seen(1 << 6);
    /// A case that machine code leaves to the dispatch loop.
    pub const OTHER: Seen = Seen(1 << 7);

    #[inline(always)]
    pub fn numbers(left: Value, right: Value) -> Seen {
        Seen(Seen::number(left).0 | Seen::number(right).0 << 3)
    }

    #[inline(always)]
    fn number(value: Value) -> Seen {
        if value.is_fixnum() {
            Seen::FIXNUM
        } else if value.as_single().is_some() {
            Seen::SINGLE
        } else if value.as_double().is_some() {
            Seen::DOUBLE
        } else {
            Seen::default()
        }
    }

    pub fn has(self, other: Seen) -> bool {
        self.0 & other.0 != 0
    }

    /// The types of the left operand, and those of the right.
    pub fn operands(self) -> [Seen; 2] {
        [Seen(self.0 & 7), Seen(self.0 >> 3 & 7)]
    }
}

/// An entry for each instruction of some code. Most code meets no unusual case, and has no table.
#[derive(Default)]
pub(super) struct Feedback(OnceCell<Vec<Cell<Seen>>>);

impl Feedback {
    pub fn of(&self, index: usize) -> Seen {
        self.0.get().map_or(Seen::default(), |table| table[index].get())
    }

    pub fn add(&self, code: &Code, index: usize, seen: Seen) {
        let table = self.0.get_or_init(|| vec![Cell::default(); code.ops().len()]);
        table[index].update(|earlier| Seen(earlier.0 | seen.0));
    }
}

/// Adds to the feedback of the instruction that the frame's `pc` is at.
#[inline(never)]
pub fn note(frame: Frame, seen: Seen) {
    if let Some(Position { code, index, .. }) = Position::of(frame) {
        code.jit.feedback.add(&code, index, seen);
    }
}
