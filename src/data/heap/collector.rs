//! The collector: it copies the moving objects, and marks and sweeps symbols and foreign
//! objects, in one pass that keeps its own stack.
//!
//! Copying is depth first, so a list and its elements end up side by side in memory.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::foreign::{Foreign, ForeignBox};
use super::object::Header;
use super::space::{CHUNK_WORDS, Space};
use super::symbol::SymbolTable;
use super::value::tag;
use super::{Freeze, Heap, Value, sym};

/// Replaces the first word of a copied object. The second word is then its new value.
const FORWARDED: Value = Value(u64::MAX);
/// Fills dead space under stress: a cons at an address that no process can read.
const POISON: Value = Value(0xDEAD_0000_0000_0001);

/// Something that holds values from outside the heap.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);
}

impl Trace for Cell<Value> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        let mut value = self.get();
        tracer.update(&mut value);
        self.set(value);
    }
}

impl Trace for RefCell<Vec<Value>> {
    fn trace(&self, tracer: &mut Tracer) {
        self.borrow_mut().iter_mut().for_each(|value| tracer.update(value));
    }
}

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
}

impl Tracer<'_> {
    /// Keeps the object alive, and updates `value` if the object moves.
    #[inline(always)]
    pub fn update(&mut self, value: &mut Value) {
        if value.moves() {
            *value = self.forward(*value);
        } else {
            self.keep(*value);
        }
    }

    /// Keeps alive an object that never moves: a symbol or a foreign object.
    #[inline(always)]
    pub fn keep(&mut self, value: Value) {
        debug_assert!(!value.moves());
        let mark = match (value.symbol_index(), value.box_header()) {
            (Some(index), _) if index >= sym::NAMES.len() => &self.symbols.get(index).marked,
            (_, Some(header)) => &header.marked,
            _ => return,
        };
        if !mark.replace(true) {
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
        let old = (value.0 & !tag::MASK) as *mut Value;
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
            value => self.keep(value),
        };
        // Only a header has the header tag, so anything else starts a cons.
        let header = Header(unsafe { *object });
        if header.0.tag() != tag::HEADER {
            schedule(1);
            schedule(0);
            return 2;
        }
        if header.holds_values() {
            (1..=header.length()).rev().for_each(schedule);
        }
        header.words()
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
    pub fn finish(&mut self) {
        loop {
            while let Some(field) = self.fields.pop() {
                // SAFETY: the field is in an object that has reached its place.
                unsafe { *field = self.forward(*field) };
            }
            let Some(value) = self.pending.pop() else { return };
            match (value.symbol_index(), value.box_header().and_then(|header| header.whole.get())) {
                (Some(index), _) => self.scan_symbol(index),
                // SAFETY: the box is live until the sweep.
                (_, Some(whole)) => unsafe { &*whole }.object.trace(self),
                _ => {}
            }
        }
    }

    fn scan_symbol(&mut self, index: usize) {
        self.symbols.get(index).cells().into_iter().for_each(|cell| cell.trace(self));
    }

    /// After [`finish`](Self::finish): where a cons now is, if it is still alive.
    pub fn survivor(&self, value: Value) -> Option<Value> {
        let old = (value.0 & !tag::MASK) as *mut Value;
        if !value.moves() || self.is_frozen(old) {
            return Some(value);
        }
        // SAFETY: the old space stays readable until the collection ends.
        unsafe { (*old == FORWARDED).then(|| *old.add(1)) }
    }
}

impl Heap {
    /// Reclaims whatever is neither frozen nor reachable from the values that `roots` traces.
    ///
    /// # Safety
    /// Every value that will be used again is traced by `roots` or is older than `frozen`.
    pub unsafe fn collect(&mut self, frozen: Option<Freeze>, roots: impl FnOnce(&mut Tracer)) {
        let Freeze { position, foreigns: frozen_foreigns } = frozen.unwrap_or_default();
        let (emptied, mut ranges) = self.space.split_off(position);
        ranges.retain(|range| !range.is_empty());
        ranges.sort_by_key(|range| range.start);
        let mut tracer = Tracer {
            space: &self.space,
            symbols: &self.symbols,
            movable: frozen.map(|_| ranges.clone()),
            pending: Vec::new(),
            fields: Vec::new(),
            large: FxHashSet::default(),
        };
        self.space.objects().into_iter().for_each(|objects| tracer.scan_frozen(objects));
        // A reused slot does not tell a symbol's age, so a freeze holds every symbol.
        let root_symbols = if frozen.is_some() { self.symbols.len() } else { sym::NAMES.len() };
        for index in (0..root_symbols).filter(|index| self.symbols.get(*index).in_use) {
            self.symbols.get(index).marked.set(true);
            tracer.scan_symbol(index);
        }
        for whole in &self.foreigns.borrow()[..frozen_foreigns] {
            // SAFETY: the list holds only live boxes.
            tracer.keep(unsafe { &**whole }.value());
        }
        roots(&mut tracer);
        tracer.finish();

        let (large, emptied) =
            emptied.into_iter().partition(|chunk| tracer.large.contains(&chunk.objects().start));
        ranges.retain(|range| !tracer.large.contains(&range.start));
        self.space.take_back(position, large);
        self.symbols.sweep();
        let foreign_bytes = sweep(self.foreigns.get_mut());
        if self.stress {
            for range in ranges {
                // SAFETY: the range is dead, and its chunk is still allocated.
                unsafe {
                    std::slice::from_raw_parts_mut(
                        range.start,
                        range.end.offset_from_unsigned(range.start),
                    )
                }
                .fill(POISON);
            }
        }
        self.epoch += 1;
        self.frozen_bytes = self.space.bytes_before(position);
        self.plan_next_collection(
            self.space.bytes_before(self.space.position()) + foreign_bytes + self.symbols.bytes(),
        );
        self.space.recycle(emptied, self.threshold.min(64 << 20));
    }
}

/// Drops the unmarked boxes, and returns the bytes of the others.
pub(super) fn sweep(boxes: &mut Vec<*mut ForeignBox<dyn Foreign>>) -> usize {
    let mut bytes = 0;
    // SAFETY: each box came from `Box::into_raw`, and leaves the list when it is dropped.
    boxes.retain(|&whole| unsafe {
        let alive = (*whole).header.marked.replace(false);
        if alive {
            bytes += (*whole).bytes();
        } else {
            drop(Box::from_raw(whole));
        }
        alive
    });
    bytes
}
