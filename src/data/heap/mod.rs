//! The heap: where Lisp objects live and how dead ones are reclaimed.
//!
//! Most conses die young, so allocation bumps a pointer and collection copies
//! the few survivors. Copying changes addresses, which leads to one rule:
//!
//! **A [`Value`] stays valid until the builtin that holds it returns.**
//! Allocating never collects; the VM does, between instructions. When Rust calls
//! back into Lisp (a macro, a `print-object` method), the VM first takes a
//! [`Freeze`], and collections during that call leave every older object in place.
//! A value that must outlive its builtin belongs in a symbol or in a [`Foreign`]
//! object that traces it.

mod array;
mod collector;
mod foreign;
mod list;
mod object;
mod space;
pub mod sym;
mod symbol;
mod value;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use array::{Array, ElementType, Elements, Shape};
pub use collector::{Trace, Tracer};
pub use foreign::{Foreign, Handle};
pub use list::{ListBuilder, ListEnd};
pub use object::Instance;
pub use symbol::{Flag, Name};
pub use value::{Cons, MOST_NEGATIVE_FIXNUM, MOST_POSITIVE_FIXNUM, Value};

/// The least that is allocated between two collections.
const LEAST_BUDGET: usize = 2 << 20;

/// Marks how old an object must be to stay in place. See the module's rule.
#[derive(Clone, Copy, Default)]
pub struct Freeze {
    position: space::Position,
    foreigns: usize,
}

/// A word that the VM compares with its stack pointer at every call and jump.
/// Zeroing it, from any thread, brings the VM to a safepoint.
#[derive(Clone, Default)]
pub struct Tripwire(Arc<AtomicUsize>);

impl Tripwire {
    pub fn trip(&self) {
        self.0.store(0, Ordering::SeqCst);
    }

    pub fn word(&self) -> &AtomicUsize {
        &self.0
    }
}

pub struct Heap {
    space: space::Space,
    symbols: symbol::SymbolTable,
    foreigns: RefCell<Vec<*mut foreign::ForeignBox<dyn Foreign>>>,
    /// What survived the last collection, plus what has been allocated since.
    bytes: Cell<usize>,
    live_bytes: usize,
    frozen_bytes: usize,
    /// The bytes allocated before the last collection, over the heap's whole life.
    past_allocation: u64,
    /// The size at which the next collection is due.
    threshold: usize,
    /// The size of the VM's stack, which a collection must scan as well.
    pub root_bytes: usize,
    pub limit: usize,
    /// Collect at every safepoint, and poison the old space.
    pub stress: bool,
    epoch: u64,
    pub tripwire: Tripwire,
}

impl Heap {
    pub fn new(limit: usize) -> Heap {
        let heap = Heap {
            space: space::Space::new(),
            symbols: symbol::SymbolTable::default(),
            foreigns: RefCell::default(),
            bytes: Cell::new(0),
            live_bytes: 0,
            frozen_bytes: 0,
            past_allocation: 0,
            threshold: LEAST_BUDGET,
            root_bytes: 0,
            limit,
            stress: false,
            epoch: 0,
            tripwire: Tripwire::default(),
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

    /// Counts memory that a foreign object has taken since it was made.
    #[inline]
    pub fn note_growth(&self, bytes: usize) {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        if self.bytes.get() > self.threshold {
            self.tripwire.trip();
        }
    }

    pub fn wants_collection(&self) -> bool {
        self.stress || self.bytes.get() > self.threshold
    }

    /// Lets the heap grow in proportion to the work of a collection, so that the cost per
    /// allocation is constant, but not far past the limit.
    fn plan_next_collection(&mut self, live_bytes: usize) {
        self.past_allocation = self.total_allocation();
        self.live_bytes = live_bytes;
        self.bytes.set(live_bytes);
        let room = self.limit.saturating_sub(live_bytes) + self.limit / 8;
        self.threshold =
            live_bytes + (2 * live_bytes + self.root_bytes).max(LEAST_BUDGET).min(room);
    }

    /// Gives a call from Rust its own budget, since a collection during it could not free what
    /// came before. Returns the threshold for [`resume`](Self::resume).
    pub fn postpone_collection(&mut self) -> usize {
        let budget = self.bytes().max(LEAST_BUDGET).min(self.limit / 2);
        std::mem::replace(&mut self.threshold, self.bytes.get() + budget)
    }

    pub fn resume(&mut self, threshold: usize) {
        self.threshold = threshold;
        self.note_growth(0);
    }

    pub fn freeze(&self) -> Freeze {
        Freeze { position: self.space.position(), foreigns: self.foreigns.borrow().len() }
    }

    /// The size of the heap, garbage included.
    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// What the last collection found to be in use, apart from frozen objects.
    pub fn live_bytes(&self) -> usize {
        self.live_bytes - self.frozen_bytes
    }

    pub fn total_allocation(&self) -> u64 {
        self.past_allocation + (self.bytes.get() - self.live_bytes) as u64
    }

    /// The number of collections so far. Addresses are stable while it stays the same.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        collector::sweep(self.foreigns.get_mut());
    }
}
