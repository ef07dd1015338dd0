//! The heap: where Lisp objects live and how dead ones are reclaimed.
//!
//! Most conses die young, so allocation bumps a pointer and collection copies the few survivors.
//! Copying changes addresses, which leads to one rule:
//!
//! **A [`Value`] stays valid until the builtin that holds it returns.**
//!
//! Safe code has no way to break it:
//!
//! - Allocating never collects. Only the VM does, between instructions.
//! - When Rust calls back into Lisp, the VM first takes a [`Freeze`], and collections during that
//!   call leave every older object in place. To freeze less is `unsafe`.
//! - A builtin has nowhere to keep a value after it returns but in another object or a [`Root`],
//!   and both are traced. Values are not `Send`, so no `static` can hold one.
//!
//! Under stress, the VM collects at every safepoint, and the heap poisons the old space and
//! verifies the new.

mod array;
mod bignum;
mod bits;
mod budget;
mod collector;
mod foreign;
mod inside;
mod kind;
#[cfg(jit)]
pub mod layout;
mod list;
mod object;
mod roots;
mod space;
mod survey;
pub mod sym;
mod symbol;
#[cfg(test)]
mod tests;
mod value;

use std::cell::RefCell;

use crate::host::Tripwire;
pub use array::{Array, ElementType, Elements, Shape};
pub use collector::Tracer;
pub use foreign::{Foreign, Handle};
pub use inside::{Cells, Held, Inside};
pub use kind::Kind;
pub use list::{ListBuilder, ListEnd};
pub use roots::{Root, Trace};
pub use symbol::{Flag, Name, Symbol, SymbolId};
pub use value::{Cons, MOST_NEGATIVE_FIXNUM, MOST_POSITIVE_FIXNUM, Value};

/// Marks how old an object must be to stay in place. See the module's rule.
#[derive(Clone, Copy, Default)]
pub struct Freeze {
    position: space::Position,
    foreigns: usize,
}

pub struct Heap {
    space: space::Space,
    symbols: symbol::SymbolTable,
    foreigns: RefCell<Vec<*mut foreign::ForeignBox<dyn Foreign>>>,
    spare_numbers: RefCell<foreign::SpareNumbers>,
    roots: roots::Roots,
    budget: budget::Budget,
    /// The size of the VM's stack, which a collection must scan as well.
    pub stack_bytes: usize,
    pub limit: usize,
    pub stress: bool,
    epoch: u64,
    /// Tripped when a collection is due.
    pub tripwire: Tripwire,
}

impl Heap {
    pub fn new(limit: usize, tripwire: Tripwire) -> Heap {
        let heap = Heap {
            space: space::Space::new(),
            symbols: symbol::SymbolTable::default(),
            foreigns: RefCell::default(),
            spare_numbers: RefCell::default(),
            roots: roots::Roots::default(),
            budget: budget::Budget::default(),
            stack_bytes: 0,
            limit,
            stress: false,
            epoch: 0,
            tripwire,
        };
        for name in sym::NAMES {
            heap.make_symbol(name.strip_prefix(':').unwrap_or(name), Value::NIL);
        }
        heap
    }

    #[inline(always)]
    fn allocate(&self, words: usize) -> *mut Value {
        self.space.bump(words).unwrap_or_else(|| self.allocate_in_new_chunk(words))
    }

    #[cold]
    #[inline(never)]
    fn allocate_in_new_chunk(&self, words: usize) -> *mut Value {
        let (start, bytes) = self.space.grow(words);
        self.note_growth(bytes);
        start
    }

    pub fn freeze(&self) -> Freeze {
        Freeze { position: self.space.position(), foreigns: self.foreigns.borrow().len() }
    }

    /// The number of collections so far. Addresses are stable while it stays the same.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: no box is marked outside a collection, and nothing will use one again.
        unsafe { foreign::sweep(self.foreigns.get_mut(), self.spare_numbers.get_mut()) };
    }
}
