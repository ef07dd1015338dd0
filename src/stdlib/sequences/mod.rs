//! The Sequences chapter. `map`, `reduce`, `merge`, `some` and their kin, and the
//! loops that call a user's `:test` or `:key`, are in `lisp/lib`.

pub mod basics;
pub mod comparing;
pub mod editing;
pub mod finding;
mod result_type;
pub mod scan;
pub mod sorting;

use std::cell::Cell;
use std::ops::Range;

use super::prelude::*;
use crate::data::heap::Cells;
use crate::data::heap::Elements;
use result_type::ResultType;

/// Up to this index, walking a list is cheaper than measuring all of it.
const SHORT_WALK: usize = 1 << 16;

/// A part of a list or a vector that is known to exist.
#[derive(Clone, Copy)]
pub struct Span {
    pub sequence: Value,
    pub start: usize,
    length: usize,
    /// The part's first cons, or NIL for a vector.
    conses: Value,
    /// The part's elements, or `None` for a list.
    elements: Option<Elements>,
}

impl Span {
    #[inline]
    pub fn whole(sequence: Value) -> Result<Span> {
        let length = match sequence.as_vector() {
            Some(elements) => elements.len(),
            None if sequence.is_list() => sequence.proper_length()?,
            None => return Err(Error::wrong_type(sequence, "sequence")),
        };
        Ok(Span::first(sequence, length))
    }

    /// The first `length` elements, which the caller knows to be there.
    #[inline]
    fn first(sequence: Value, length: usize) -> Span {
        let elements = sequence.as_vector().map(|elements| elements.slice(0, length));
        Span {
            sequence,
            start: 0,
            length,
            conses: if elements.is_some() { Value::NIL } else { sequence },
            elements,
        }
    }

    /// The part between the `:start` and `:end` arguments.
    #[inline]
    pub fn new(sequence: Value, start: Option<usize>, end: OrNil<usize>) -> Result<Span> {
        let available = match end.0 {
            Some(end @ 1..SHORT_WALK) if sequence.conses().nth(end - 1).is_some() => end,
            _ => Span::whole(sequence)?.length,
        };
        let range = bounds(sequence, available, start, end)?;
        Ok(Span::first(sequence, range.end).after(range.start))
    }

    /// What is left after `count` elements.
    #[inline]
    fn after(self, count: usize) -> Span {
        Span {
            sequence: self.sequence,
            start: self.start + count,
            length: self.length - count,
            conses: if self.elements.is_some() { Value::NIL } else { self.conses.skip(count) },
            elements: self.elements.map(|elements| elements.slice(count, usize::MAX)),
        }
    }

    pub fn len(self) -> usize {
        self.length
    }

    pub fn elements(self) -> Option<Elements> {
        self.elements
    }

    #[inline]
    pub fn items(self) -> impl Iterator<Item = Value> {
        self.conses
            .items()
            .take(self.length)
            .chain(self.elements.unwrap_or(Elements::Any(Cells::EMPTY)).iter())
    }

    pub fn to_vec(self, vm: &Vm) -> Result<Vec<Value>> {
        vm.reserve(self.length, size_of::<Value>())?;
        let mut items = Vec::with_capacity(self.length);
        self.items().for_each(|item| items.push(item));
        Ok(items)
    }

    /// The elements, copied into a vector if they are in a list.
    fn indexable(self, vm: &Vm) -> Result<Elements> {
        self.elements.map_or_else(|| Ok(as_elements(vm, &self.to_vec(vm)?)), Ok)
    }

    /// A new sequence of the same kind.
    fn copy(self, vm: &mut Vm) -> Result<Value> {
        match self.elements {
            None => Ok(vm.list_of(self.conses.items().take(self.length))),
            Some(Elements::Any(cells)) => {
                Ok(vm.vector_with(cells.len(), |index| cells[index].get()))
            }
            Some(Elements::Characters(cells)) => {
                Ok(vm.string_with(cells.len(), |index| cells[index].get()))
            }
            Some(_) => basics::join(vm, ResultType::like(self), &[self]),
        }
    }

    /// Overwrites the elements, until they or `items` run out.
    pub fn store(self, items: impl IntoIterator<Item = Value>) -> Result<()> {
        let items = items.into_iter().take(self.length);
        match self.elements {
            Some(Elements::Any(cells)) => {
                cells.iter().zip(items).for_each(|(cell, item)| cell.set(item))
            }
            Some(elements) => items
                .enumerate()
                .try_for_each(|(index, item)| store_element(elements, index, item))?,
            None => self.conses.conses().zip(items).for_each(|(cons, item)| cons.set_car(item)),
        }
        Ok(())
    }

    pub fn fill(self, item: Value) -> Result<()> {
        match self.elements {
            Some(elements) => self.store([item]).map(|()| elements.repeat_first()),
            None => self.store(std::iter::repeat(item)),
        }
    }
}

fn as_elements(vm: &Vm, items: &[Value]) -> Elements {
    Elements::Any(vm.vector(items).as_simple_vector().unwrap_or(Cells::EMPTY))
}

/// Checks `:start` and `:end` arguments against a sequence of this `length`.
#[inline]
pub fn bounds(
    sequence: Value,
    length: usize,
    start: Option<usize>,
    end: OrNil<usize>,
) -> Result<Range<usize>> {
    let range = start.unwrap_or(0)..end.0.unwrap_or(length);
    if range.start <= range.end && range.end <= length {
        Ok(range)
    } else {
        Err(bad_bounds(sequence, length, range))
    }
}

#[cold]
fn bad_bounds(sequence: Value, length: usize, range: Range<usize>) -> Error {
    let (which, index) =
        if range.end > length { ("end", range.end) } else { ("start", range.start) };
    if index > length {
        Fault::BoundPastSequence { which, index, sequence, length }
            .raise()
            .expecting(index.into(), format!("(integer 0 {length})"))
    } else {
        Fault::StartAfterEnd { start: range.start, end: range.end }
            .raise()
            .expecting(index.into(), format!("(integer 0 {})", range.end))
    }
}

/// Stores at an index that is in range.
#[inline]
pub fn store_element(elements: Elements, index: usize, new: Value) -> Result<()> {
    elements
        .set(index, new)
        .ok_or_else(|| Error::wrong_type(new, elements.element_type().specifier()))
}

/// Copies as many elements as both have. They may overlap.
pub fn copy_elements(to: Elements, from: Elements) -> Result<()> {
    fn copy<T: Copy>(to: &[Cell<T>], from: &[Cell<T>]) {
        let pairs = to.iter().zip(from);
        if from.as_ptr_range().contains(&to.as_ptr()) {
            pairs.rev().for_each(|(to, from)| to.set(from.get()));
        } else {
            pairs.for_each(|(to, from)| to.set(from.get()));
        }
    }
    match (to, from) {
        (Elements::Any(to), Elements::Any(from)) => copy(&to, &from),
        (Elements::Characters(to), Elements::Characters(from)) => copy(&to, &from),
        (Elements::Bits(to), Elements::Bits(from)) => to.combine(from, from, |bits, _| bits),
        (Elements::Bytes(to), Elements::Bytes(from)) => copy(&to, &from),
        _ => from
            .iter()
            .take(to.len())
            .enumerate()
            .try_for_each(|(index, item)| store_element(to, index, item))?,
    }
    Ok(())
}
