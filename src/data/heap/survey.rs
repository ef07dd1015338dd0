//! Looking over the heap without moving anything: to verify it, or to measure what is reachable.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::object::{Header, Kind, extent};
use super::space::WORD;
use super::value::tag;
use super::{Heap, Tracer, Value, sym};

/// A bit for each place in the heap at which an object could start.
struct Marks(Vec<(Range<*mut Value>, Vec<u64>)>);

impl Marks {
    fn new(heap: &Heap) -> Marks {
        let mut chunks = heap.space.objects();
        chunks.sort_by_key(|chunk| chunk.start);
        let blank = |chunk: Range<*mut Value>| {
            let places = (chunk.end.addr() - chunk.start.addr()) / (2 * WORD);
            (chunk, vec![0; places.div_ceil(64)])
        };
        Marks(chunks.into_iter().map(blank).collect())
    }

    /// Sets the bit of `object`, and says whether it was set already. `None` outside the heap.
    fn set(&mut self, object: *mut Value) -> Option<bool> {
        let candidate = self.0.partition_point(|(chunk, _)| chunk.end <= object);
        let (chunk, bits) =
            self.0.get_mut(candidate).filter(|(addresses, _)| addresses.contains(&object))?;
        let place = (object.addr() - chunk.start.addr()) / (2 * WORD);
        let (word, bit) = (&mut bits[place / 64], 1 << (place % 64));
        Some(std::mem::replace(word, *word | bit) & bit != 0)
    }
}

impl Heap {
    /// The values that the heap's own roots hold, and those that `roots` traces.
    fn root_values(&self, roots: impl FnOnce(&mut Tracer)) -> Vec<Value> {
        Tracer::list(self, |tracer| {
            (0..sym::NAMES.len()).for_each(|index| tracer.keep(Value::symbol(index as u32)));
            self.roots.alive().iter().for_each(|root| root.trace(tracer));
            roots(tracer);
        })
    }

    /// Adds what a symbol or a foreign object refers to, and returns its size in bytes.
    fn fixed_parts(&self, object: Value, parts: &mut Vec<Value>) -> usize {
        if let Some(foreign) = object.as_foreign() {
            parts.extend(Tracer::list(self, |tracer| foreign.object.trace(tracer)));
            return foreign.bytes();
        }
        let symbol = self.symbol(object);
        parts.extend(symbol.cells().map(|cell| cell.get()));
        size_of_val(symbol)
    }

    /// The bytes of all that can be reached. Unlike the size after a collection, it leaves out
    /// whatever only a freeze is keeping.
    pub fn reachable_bytes(&self, roots: impl FnOnce(&mut Tracer)) -> usize {
        let (mut pending, mut bytes) = (self.root_values(roots), 0);
        let (mut moving, mut fixed) = (Marks::new(self), FxHashSet::default());
        while let Some(value) = pending.pop() {
            if value.moves() && moving.set(value.address()) == Some(false) {
                // SAFETY: the value is valid by the heap's rule.
                bytes += WORD * unsafe { push_fields(value.address(), &mut pending) };
            } else if (value.is_symbol() || value.is_foreign()) && fixed.insert(value) {
                bytes += self.fixed_parts(value, &mut pending);
            }
        }
        bytes
    }

    /// Finds a value, in a root or in any object, that does not lead to an object of its type.
    pub fn verify(&self, roots: impl FnOnce(&mut Tracer)) -> Result<(), Value> {
        let (mut values, mut starts) = (self.root_values(roots), Marks::new(self));
        for chunk in self.space.objects() {
            let mut object = chunk.start;
            while object < chunk.end {
                starts.set(object);
                // SAFETY: a chunk holds whole objects, one after another.
                object = object.wrapping_add(unsafe { push_fields(object, &mut values) });
            }
        }
        let foreigns: FxHashSet<Value> = self.foreign_values().into_iter().collect();
        for object in self.symbols.in_use().chain(foreigns.iter().copied()) {
            self.fixed_parts(object, &mut values);
        }
        let mut is_sound = |value: Value| match value.symbol_index() {
            Some(index) => index < self.symbols.len() && self.symbols.get(index).in_use,
            None if value.moves() => {
                // SAFETY: an object starts there.
                starts.set(value.address()) == Some(true)
                    && tag_for(unsafe { *value.address() }) == value.tag()
            }
            None if value.is_foreign() => foreigns.contains(&value),
            None => value.tag() != tag::HEADER,
        };
        values.into_iter().find(|value| !is_sound(*value)).map_or(Ok(()), Err)
    }
}

/// Returns the object's size in words.
///
/// # Safety
/// An object starts at `object`.
unsafe fn push_fields(object: *mut Value, values: &mut Vec<Value>) -> usize {
    let (fields, words) = unsafe { extent(object) };
    values.extend(fields.map(|index| unsafe { *object.add(index) }));
    words
}

/// The tag of a pointer to the object that starts with this word.
fn tag_for(first: Value) -> u64 {
    match Header(first) {
        _ if first.tag() != tag::HEADER => tag::CONS,
        header if header.is(Kind::Closure) => tag::CLOSURE,
        header if header.is_number() => tag::NUMBER,
        _ => tag::OBJECT,
    }
}
