//! When to collect next, and whether the system has the memory for that.

use std::cell::Cell;

use super::Heap;
use crate::host::capacity::can_allocate;

/// The least that is allocated between two collections.
const LEAST_BUDGET: usize = 2 << 20;
/// While the heap is small, a few megabytes more save many collections.
const MOST_EXTRA: usize = 6 << 20;
/// What any system is trusted to give, and what is kept spare for Rust's own needs.
const SPARE: usize = 32 << 20;

pub(super) struct Budget {
    /// What survived the last collection, plus what has been allocated since.
    bytes: Cell<usize>,
    survived: usize,
    /// The bytes allocated before the last collection, over the heap's whole life.
    past_allocation: u64,
    /// The size at which the next collection is due.
    threshold: usize,
    /// A size at which the system is known to leave room for a collection.
    assured: Cell<usize>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            bytes: Cell::new(0),
            survived: 0,
            past_allocation: 0,
            threshold: LEAST_BUDGET,
            assured: Cell::new(SPARE / 2),
        }
    }
}

impl Heap {
    /// Counts memory that a foreign object has taken since it was made.
    #[inline]
    pub fn note_growth(&self, bytes: usize) {
        self.budget.bytes.set(self.bytes().saturating_add(bytes));
        if self.bytes() > self.budget.threshold {
            self.tripwire.trip();
        }
    }

    /// The size of the heap, garbage included. It grows a chunk at a time.
    pub fn bytes(&self) -> usize {
        self.budget.bytes.get()
    }

    /// Like [`bytes`](Self::bytes), but to the nearest object.
    pub fn used_bytes(&self) -> usize {
        self.bytes().saturating_sub(self.space.room())
    }

    /// What the last collection kept, frozen objects included.
    pub fn survived_bytes(&self) -> usize {
        self.budget.survived
    }

    pub fn total_allocation(&self) -> u64 {
        self.budget.past_allocation + self.used_bytes().saturating_sub(self.budget.survived) as u64
    }

    pub fn wants_collection(&self) -> bool {
        self.stress || self.bytes() > self.budget.threshold
    }

    /// Whether the system would let the heap grow to `size`, and then be copied.
    #[inline]
    pub fn can_grow_to(&self, size: usize) -> bool {
        size <= self.budget.assured.get() || self.ask_for(size.saturating_add(size / 8))
    }

    #[cold]
    fn ask_for(&self, size: usize) -> bool {
        let more = size.saturating_mul(2).saturating_sub(self.bytes()).saturating_add(SPARE);
        let is_given = can_allocate(more);
        if is_given {
            self.budget.assured.set(size);
        }
        is_given
    }

    /// Lets the heap grow in proportion to the work of a collection, so that the cost per
    /// allocation is constant, but not far past the limit or past what the system will give.
    pub(super) fn plan_next_collection(&mut self, survived: usize, allocation: u64) {
        self.budget = Budget { survived, past_allocation: allocation, ..Budget::default() };
        self.budget.bytes.set(survived + self.space.room());
        let room = self.limit.saturating_sub(survived) + self.limit / 8;
        let wanted = 2 * survived + (3 * survived).min(MOST_EXTRA) + self.stack_bytes;
        let mut budget = wanted.max(LEAST_BUDGET).min(room);
        while budget > survived / 8 && !self.can_grow_to(survived + budget) {
            budget /= 2;
        }
        self.budget.threshold = self.bytes() + budget;
    }

    /// Whether the system has refused the memory that the next collection will need.
    pub fn is_starved(&self) -> bool {
        !self.can_grow_to(self.budget.threshold)
    }

    pub(super) fn threshold(&self) -> usize {
        self.budget.threshold
    }

    /// A threshold for the time of a freeze, when a collection cannot free what came before.
    pub fn threshold_from_now(&self) -> usize {
        let budget = self.bytes().max(LEAST_BUDGET).min(self.limit / 2);
        let assured = self.budget.assured.get().max(self.bytes()) + LEAST_BUDGET;
        // Freezes may nest without end, and must not put off the check of the limit for ever.
        let overdue = self.limit.max(self.survived_bytes()) + (self.limit / 8).max(LEAST_BUDGET);
        (self.bytes() + budget).min(assured).min(overdue)
    }

    pub fn replace_threshold(&mut self, threshold: usize) -> usize {
        let old = std::mem::replace(&mut self.budget.threshold, threshold);
        self.note_growth(0);
        old
    }
}
