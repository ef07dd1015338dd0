//! Hash tables: a vector of slots, a free list and an index.
//!
//! Walking the slots from last to first gives CLISP's order: newest first, with a
//! new key taking the place of the one most recently removed.

use std::cell::{Cell, RefCell};

use hashbrown::HashTable;

use super::equality::Test;
use super::hash::{Hash, widened};
use crate::data::Image;
use crate::data::error::Result;
use crate::data::heap::Kind;
use crate::data::heap::{Foreign, Tracer, Value};

#[derive(Clone, Copy)]
struct Slot {
    /// Unbound in a free slot.
    key: Value,
    value: Value,
}

impl Slot {
    fn is_in_use(&self) -> bool {
        self.key != Value::UNBOUND
    }
}

/// The index has its own copy of each hash, so that it can grow without visiting the slots.
#[derive(Clone, Copy)]
struct Entry {
    slot: u32,
    code: u32,
}

impl Entry {
    fn hash(&self) -> u64 {
        widened(self.code)
    }
}

#[derive(Default)]
struct Contents {
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// Every slot from here on is free, so a walk need not pass over them.
    end: Cell<usize>,
    index: HashTable<Entry>,
}

pub struct Table {
    pub test: Test,
    contents: RefCell<Contents>,
    /// The heap's epoch when hashes were last taken, if any of them came from an address.
    hashed_in: Cell<Option<u64>>,
}

impl Table {
    pub fn new(test: Test) -> Table {
        Table { test, contents: RefCell::default(), hashed_in: Cell::new(None) }
    }

    pub fn len(&self) -> usize {
        self.contents.borrow().index.len()
    }

    #[inline]
    pub fn get(&self, image: &Image, key: Value) -> Result<Option<Value>> {
        let slot = self.find(image, key, Hash::of(self.test, key))?;
        Ok(slot.map(|slot| self.contents.borrow().slots[slot as usize].value))
    }

    pub fn insert(&self, image: &Image, key: Value, value: Value) -> Result<()> {
        let hash = Hash::of(self.test, key);
        let found = self.find(image, key, hash)?;
        let Contents { slots, free, index, end } = &mut *self.contents.borrow_mut();
        if let Some(slot) = found {
            slots[slot as usize].value = value;
            return Ok(());
        }
        let slot = free.pop().unwrap_or(slots.len() as u32);
        let contents = Slot { key, value };
        end.update(|end| end.max(slot as usize + 1));
        match slots.get_mut(slot as usize) {
            Some(place) => *place = contents,
            None => {
                slots.push(contents);
                image.note_growth(2 * (size_of::<Slot>() + size_of::<Entry>()));
            }
        }
        index.insert_unique(widened(hash.code), Entry { slot, code: hash.code }, Entry::hash);
        if hash.uses_address && self.hashed_in.get().is_none() {
            self.hashed_in.set(Some(image.epoch()));
        }
        Ok(())
    }

    /// Returns whether the key was there.
    pub fn remove(&self, image: &Image, key: Value) -> Result<bool> {
        let hash = Hash::of(self.test, key);
        let Some(slot) = self.find(image, key, hash)? else { return Ok(false) };
        let Contents { slots, free, index, .. } = &mut *self.contents.borrow_mut();
        let place = &mut slots[slot as usize];
        if let Ok(entry) = index.find_entry(widened(hash.code), |entry| entry.slot == slot) {
            entry.remove();
        }
        (place.key, place.value) = (Value::UNBOUND, Value::NIL);
        free.push(slot);

        Ok(true)
    }

    pub fn clear(&self) {
        self.contents.take();
        self.hashed_in.set(None);
    }

    /// The first entry in the table's order that lies below slot `limit`, with its own slot.
    pub fn entry_below(&self, limit: usize) -> Option<(usize, Value, Value)> {
        let Contents { slots, end, .. } = &*self.contents.borrow();
        let slot = slots[..limit.min(end.get())].iter().rposition(Slot::is_in_use);
        if limit >= end.get() {
            end.set(slot.map_or(0, |last| last + 1));
        }
        let slot = slot?;
        Some((slot, slots[slot].key, slots[slot].value))
    }

    /// The keys and values, in the order that `maphash` gives them.
    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        std::iter::successors(self.entry_below(usize::MAX), |(slot, ..)| self.entry_below(*slot))
            .map(|(_, key, value)| (key, value))
    }

    #[inline(always)]
    fn find(&self, image: &Image, key: Value, hash: Hash) -> Result<Option<u32>> {
        if hash.uses_address && self.hashed_in.get().is_some_and(|epoch| epoch != image.epoch()) {
            self.rehash(image);
        }
        let Contents { slots, index, .. } = &*self.contents.borrow();
        let mut outcome = Ok(false);
        let found = index.find(widened(hash.code), |entry| {
            entry.code == hash.code && {
                outcome = self.test.holds(image, key, slots[entry.slot as usize].key);
                !matches!(outcome, Ok(false))
            }
        });
        outcome.map(|_| found.map(|entry| entry.slot))
    }

    /// Takes the hashes again, after a collection has moved the keys.
    #[cold]
    fn rehash(&self, image: &Image) {
        // A table that is being searched further up the stack contains itself, and is left alone.
        let Ok(mut contents) = self.contents.try_borrow_mut() else { return };
        let slots = std::mem::take(&mut contents.slots);
        drop(contents);
        let mut index = HashTable::with_capacity(slots.len());
        for (position, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_in_use()) {
            let entry = Entry { slot: position as u32, code: Hash::of(self.test, slot.key).code };
            index.insert_unique(entry.hash(), entry, Entry::hash);
        }
        let mut contents = self.contents.borrow_mut();
        (contents.slots, contents.index) = (slots, index);
        self.hashed_in.set(Some(image.epoch()));
    }
}

// SAFETY: every value is traced.
unsafe impl Foreign for Table {
    fn kind(&self) -> Kind {
        Kind::Table
    }

    fn trace(&self, tracer: &mut Tracer) {
        for slot in &mut self.contents.borrow_mut().slots {
            tracer.update(&mut slot.key);
            tracer.update(&mut slot.value);
        }
    }

    fn owned_bytes(&self) -> usize {
        let contents = self.contents.borrow();
        contents.slots.capacity() * size_of::<Slot>() + contents.index.allocation_size()
    }
}
