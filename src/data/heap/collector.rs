//! The collector: it copies the moving objects, and marks and sweeps symbols and foreign
//! objects, in one pass that keeps its own stack.
//!
//! Copying is depth first, so a list and its elements end up side by side in memory.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::foreign::sweep;
use super::object::{Header, extent};
use super::space::{CHUNK_WORDS, Space};
use super::symbol::SymbolTable;

use super::{Freeze, Heap, Trace, Value, sym};

/// Replaces the first word of a copied object. The second word is then its new value.
const FORWARDED: Value = Value::from_bits(u64::MAX);
/// Fills dead space under stress: a cons at an address that no process can read.
const POISON: Value = Value::from_bits(0xDEAD_0000_0000_0001);

/// What a holder of values shows them to.
pub struct Tracer<'h> {
    space: &'h Space,
    symbols: &'h SymbolTable,
    /// Where the objects that may move are, in order of address. `None` if all may.
    movable: Option<Vec<Range<*mut Value>>>,
    /// Symbols and foreign objects that are marked but not yet scanned.
    pending: Vec<Value>,
    /// Fields of copied objects that still hold old addresses. The next to visit is last.
    fields: Vec<*mut Value>,
    large: FxHashSet<*mut Value>,
    /// The values shown so far, if they are only being listed.
    listed: Option<Vec<Value>>,
}

impl Tracer<'_> {
    fn new(heap: &Heap, movable: Option<Vec<Range<*mut Value>>>) -> Tracer<'_> {
        Tracer {
            space: &heap.space,
            symbols: &heap.symbols,
            movable,
            pending: Vec::new(),
            fields: Vec::new(),
            large: FxHashSet::default(),
            listed: None,
        }
    }

    /// The values that `show` traces. Nothing is moved or marked.
    pub(super) fn list(heap: &Heap, show: impl FnOnce(&mut Tracer)) -> Vec<Value> {
        let mut tracer = Tracer { listed: Some(Vec::new()), ..Tracer::new(heap, None) };
        show(&mut tracer);
        tracer.listed.unwrap_or_default()
    }

    /// Keeps the object alive, and updates `value` if the object moves.
    #[inline(always)]
    pub fn update(&mut self, value: &mut Value) {
        match &mut self.listed {
            Some(listed) => listed.push(*value),
            None if value.moves() => *value = self.forward(*value),
            None => self.mark(*value),
        }
    }

    /// Keeps alive an object that never moves: a symbol or a foreign object.
    #[inline(always)]
    pub fn keep(&mut self, mut value: Value) {
        assert!(!value.moves(), "a value that moves must be updated");
        self.update(&mut value);
    }

    #[inline(always)]
    fn mark(&mut self, value: Value) {
        let was_marked = match (value.symbol_index(), value.box_header()) {
            (Some(index), _) if index >= sym::NAMES.len() => {
                self.symbols.get(index).marked.replace(true)
            }
            (_, Some(header)) => header.marked.replace(true),
            _ => true,
        };
        if !was_marked {
            self.pending.push(value);
        }
    }

    #[inline(always)]
    fn is_frozen(&self, words: *mut Value) -> bool {
        self.movable.as_ref().is_some_and(|ranges| {
            let candidate = ranges.partition_point(|range| range.end <= words);
            !ranges.get(candidate).is_some_and(|range| range.contains(&words))
        })
    }

    #[inline(always)]
    fn forward(&mut self, value: Value) -> Value {
        let old = value.address();
        if self.is_frozen(old) {
            return value;
        }
        // SAFETY: `old` is a live object of at least two words, and `new` has the same size.
        unsafe {
            if *old == FORWARDED {
                return *old.add(1);
            }
            let new = match value.is_cons() {
                true => self.copy(old, 2),
                false if Header(*old).words() > CHUNK_WORDS => {
                    return self.keep_in_place(value, old);
                }
                false => self.copy(old, Header(*old).words()),
            };
            let moved = Value::pointer(new, value.tag());
            old.cast::<[Value; 2]>().write([FORWARDED, moved]);
            self.schedule_fields(new);
            moved
        }
    }

    /// Updates a field, and goes straight on through any conses that it leads to.
    ///
    /// # Safety
    /// The field holds a value that moves, and is in an object that has reached its place.
    #[inline(always)]
    unsafe fn forward_chain(&mut self, mut field: *mut Value) {
        unsafe {
            while (*field).is_cons() && self.movable.is_none() && *(*field).address() != FORWARDED {
                let (old, value) = ((*field).address(), *field);
                let ([car, cdr], new) = (*old.cast::<[Value; 2]>(), self.copy(old, 2));
                *field = Value::pointer(new, value.tag());
                old.cast::<[Value; 2]>().write([FORWARDED, *field]);
                [car, cdr]
                    .into_iter()
                    .filter(|part| !part.moves())
                    .for_each(|part| self.mark(part));
                field = match (car.moves(), cdr.moves()) {
                    (false, false) => return,
                    (false, true) => new.add(1),
                    (true, has_more) => {
                        self.fields.extend(has_more.then(|| new.add(1)));
                        new
                    }
                };
            }
            *field = self.forward(*field);
        }
    }

    /// A large object has a chunk to itself, which is cheaper to keep than to copy.
    #[cold]
    unsafe fn keep_in_place(&mut self, value: Value, object: *mut Value) -> Value {
        if self.large.insert(object) {
            unsafe { self.schedule_fields(object) };
        }
        value
    }

    #[inline(always)]
    unsafe fn copy(&self, old: *mut Value, words: usize) -> *mut Value {
        let new = self.space.bump(words).unwrap_or_else(|| self.space.grow(words).0);
        unsafe { old.copy_to_nonoverlapping(new, words) };
        new
    }

    /// Sees to it that what an object refers to is traced. Returns the object's size.
    ///
    /// # Safety
    /// `object` is the start of an object that will not move again in this collection.
    #[inline(always)]
    unsafe fn schedule_fields(&mut self, object: *mut Value) -> usize {
        let mut schedule = |index: usize| match unsafe { *object.add(index) } {
            value if value.moves() => self.fields.push(object.wrapping_add(index)),
            value => self.mark(value),
        };
        // A cons is by far the most common, and needs no loop.
        match unsafe { extent(object) } {
            (Range { start: 0, end: 2 }, words) => {
                schedule(1);
                schedule(0);
                words
            }
            (fields, words) => {
                fields.rev().for_each(schedule);
                words
            }
        }
    }

    /// Treats the frozen objects of one chunk as roots.
    fn scan_frozen(&mut self, objects: Range<*mut Value>) {
        let mut object = objects.start;
        while object < objects.end {
            // SAFETY: a chunk holds whole objects, one after another.
            object = unsafe { object.add(self.schedule_fields(object)) };
        }
        self.finish();
    }

    /// Traces everything that can be reached from what has been seen so far.
    fn finish(&mut self) {
        loop {
            while let Some(field) = self.fields.pop() {
                // SAFETY: the field is in an object that has reached its place.
                unsafe { self.forward_chain(field) };
            }
            let Some(value) = self.pending.pop() else { return };
            match (value.symbol_index(), value.as_foreign()) {
                (Some(index), _) => self.scan_symbol(index),
                (_, Some(foreign)) => foreign.object.trace(self),
                _ => {}
            }
        }
    }

    fn scan_symbol(&mut self, index: usize) {
        self.symbols.get(index).cells().into_iter().for_each(|cell| cell.trace(self));
    }

    /// In [`Trace::forget_dead`]: where an object now is, if it is still alive.
    pub fn survivor(&self, value: Value) -> Option<Value> {
        let old = value.address();
        if !value.moves() {
            let is_alive = match (value.symbol_index(), value.box_header()) {
                (Some(index), _) => self.symbols.get(index).marked.get(),
                (_, Some(header)) => header.marked.get(),
                _ => true,
            };
            return is_alive.then_some(value);
        }
        if self.is_frozen(old) || self.large.contains(&old) {
            return Some(value);
        }
        // SAFETY: the old space stays readable until the collection ends.
        unsafe { (*old == FORWARDED).then(|| *old.add(1)) }
    }
}

impl Heap {
    /// Reclaims whatever is neither frozen nor reachable from a root or from what `others` traces.
    ///
    /// # Safety
    /// Every value that will be used again is in a root, is traced by `others` or is older than
    /// `frozen`, which was taken after any freeze that a collection has used since.
    pub unsafe fn collect(&mut self, frozen: Option<Freeze>, mut others: impl FnMut(&mut Tracer)) {
        let allocation = self.total_allocation();
        let Freeze { position, foreigns: frozen_foreigns } = frozen.unwrap_or_default();
        let (emptied, mut ranges) = self.space.split_off(position);
        ranges.retain(|range| !range.is_empty());
        ranges.sort_by_key(|range| range.start);
        let mut tracer = Tracer::new(self, frozen.map(|_| ranges.clone()));
        self.space.objects().into_iter().for_each(|objects| tracer.scan_frozen(objects));
        // A reused slot does not tell a symbol's age, so a freeze holds every symbol.
        let root_symbols = if frozen.is_some() { self.symbols.len() } else { sym::NAMES.len() };
        for index in (0..root_symbols).filter(|index| self.symbols.get(*index).in_use) {
            self.symbols.get(index).marked.set(true);
            tracer.scan_symbol(index);
        }
        self.foreign_values_before(frozen_foreigns)
            .into_iter()
            .for_each(|value| tracer.mark(value));
        let roots = self.roots.alive();
        roots.iter().for_each(|root| root.trace(&mut tracer));
        others(&mut tracer);
        tracer.finish();
        roots.iter().for_each(|root| root.forget_dead(&tracer));

        let (large, emptied) =
            emptied.into_iter().partition(|chunk| tracer.large.contains(&chunk.objects().start));
        ranges.retain(|range| !tracer.large.contains(&range.start));
        self.space.take_back(position, large);
        self.symbols.sweep();
        // SAFETY: whatever can still be used has been marked.
        let foreign_bytes = unsafe { sweep(self.foreigns.get_mut(), self.spare_numbers.get_mut()) };
        if self.stress {
            for Range { start, end } in ranges {
                // SAFETY: the range is dead, and its chunk is still allocated.
                unsafe { std::slice::from_raw_parts_mut(start, end.offset_from_unsigned(start)) }
                    .fill(POISON);
            }
            assert_eq!(self.verify(others), Ok(()), "a value has outlived its object");
        }
        self.epoch += 1;
        let survived =
            self.space.bytes_before(self.space.position()) + foreign_bytes + self.symbols.bytes();
        // The old space goes back first, since the plan asks the system what it has left.
        self.space.recycle(emptied, (3 * survived).max(self.threshold()).min(64 << 20));
        self.plan_next_collection(survived, allocation);
    }
}
