//! What the dispatch loop has seen of the unusual cases of each instruction.
//!
//! Native code is made for the usual case, such as fixnums, unless there is evidence of another.
//! Instructions share the table's entries by their addresses. A clash can only cost time.

use std::cell::Cell;

use crate::data::heap::Value;
use crate::runtime::code::Op;

const ENTRIES: usize = 1 << 14;

/// The kinds of the left operand have three bits, and then come those of the right.
#[derive(Clone, Copy, PartialEq)]
pub struct Seen(u8);

impl Seen {
    pub const FIXNUM: Seen = Seen(1);
    pub const SINGLE: Seen = Seen(2);
    pub const DOUBLE: Seen = Seen(4);
    /// The `car` or `cdr` of NIL, or an `aref` of a vector that is not simple.
    pub const VARIANT: Seen = Seen(1 << 6);
    /// A case that native code leaves to the dispatch loop.
    pub const OTHER: Seen = Seen(1 << 7);

    #[inline(always)]
    pub fn numbers(left: Value, right: Value) -> Seen {
        let kind = |value: Value| match () {
            () if value.is_fixnum() => Seen::FIXNUM.0,
            () if value.as_single().is_some() => Seen::SINGLE.0,
            () if value.as_double().is_some() => Seen::DOUBLE.0,
            () => 0,
        };
        Seen(kind(left) | kind(right) << 3)
    }

    pub fn has(self, other: Seen) -> bool {
        self.0 & other.0 != 0
    }

    /// The kinds of each operand.
    pub fn sides(self) -> [Seen; 2] {
        [Seen(self.0 & 7), Seen(self.0 >> 3 & 7)]
    }
}

pub struct Evidence(Box<[Cell<u8>; ENTRIES]>);

impl Default for Evidence {
    fn default() -> Evidence {
        Evidence(Box::new([const { Cell::new(0) }; ENTRIES]))
    }
}

impl Evidence {
    #[inline(always)]
    fn entry(&self, op: *const Op) -> &Cell<u8> {
        &self.0[op.addr() / size_of::<Op>() % ENTRIES]
    }

    #[inline(always)]
    pub fn note(&self, op: *const Op, seen: Seen) {
        self.entry(op).update(|old| old | seen.0);
    }

    pub fn of(&self, op: *const Op) -> Seen {
        Seen(self.entry(op).get())
    }

    /// New code may lie where other code has been.
    pub fn forget(&self, ops: &[Op]) {
        ops.iter().for_each(|op| self.entry(op).set(0));
    }
}
