//! Measuring, copying, joining and filling sequences.

use super::result_type::ResultType;
use super::{Span, copy_elements, store_element};
use crate::data::heap::{Cons, Elements};
use crate::stdlib::lists::building::{revappend, reverse_in_place};
use crate::stdlib::prelude::*;

/// The place of one element of a sequence.
enum Place {
    Car(Cons),
    Element(Elements),
}

#[inline(always)]
fn place(vm: &mut Vm, sequence: Value, index: usize) -> Result<Place> {
    if let Some(elements) = sequence.as_vector().filter(|elements| index < elements.len()) {
        return Ok(Place::Element(elements));
    }
    // An index beyond the size of the heap could only go round a ring.
    if let Some(cons) = sequence.conses().nth(index.min(vm.bytes())).filter(|_| index < vm.bytes())
    {
        return Ok(Place::Car(cons));
    }
    Err(past_the_end(sequence, index, Span::whole(sequence)?.len()))
}

#[cold]
fn past_the_end(sequence: Value, index: usize, length: usize) -> Error {
    let error = Fault::IndexPastSequence { index, sequence, length }.raise();
    error.expecting(index.into(), format!("(integer 0 ({length}))"))
}

fn copy_between(vm: &Vm, target: Span, source: Span) -> Result<()> {
    match (target.elements(), source.elements()) {
        (Some(to), Some(from)) => copy_elements(to, from),
        _ if target.sequence == source.sequence => target.store(source.to_vec(vm)?),
        _ => target.store(source.items()),
    }
}

/// The elements of `spans`, one after another, in a new sequence.
pub fn join(vm: &mut Vm, result_type: ResultType, spans: &[Span]) -> Result<Value> {
    let length = spans.iter().map(|span| span.len()).sum();
    let result = result_type.make(vm, length)?;
    let mut rest = Span::first(result, length);
    for &span in spans {
        copy_between(vm, rest, span)?;
        rest = rest.after(span.len());
    }
    result_type.check(vm, result)
}

builtins!(
    /// Returns the number of elements in `sequence`, which is a list, a vector or a string.
    #[lisp("LENGTH")]
    fn length(_vm: &mut Vm, sequence: Value) -> Result<usize> {
        Ok(Span::whole(sequence)?.len())
    }

    /// Returns the element of `sequence` at `index`, counting from 0.
    #[lisp("ELT")]
    fn elt(vm: &mut Vm, sequence: Value, index: usize) -> Result<Option<Value>> {
        Ok(match place(vm, sequence, index)? {
            Place::Car(cons) => Some(cons.car()),
            Place::Element(elements) => elements.get(index),
        })
    }

    /// Replaces the element of `sequence` at `index`.
    #[lisp("(SETF ELT)")]
    fn set_elt(vm: &mut Vm, new: Value, sequence: Value, index: usize) -> Result<Value> {
        match place(vm, sequence, index)? {
            Place::Car(cons) => cons.set_car(new),
            Place::Element(elements) => store_element(elements, index, new)?,
        }
        Ok(new)
    }

    /// Returns a copy of `sequence` from index `start` up to, but not including, `end`.
    #[lisp("SUBSEQ")]
    fn subseq(vm: &mut Vm, sequence: Value, start: usize, end: OrNil<usize>) -> Result<Value> {
        Span::new(sequence, Some(start), end)?.copy(vm)
    }

    /// Overwrites part of `sequence` with the elements of `new`, as far as both go.
    #[lisp("(SETF SUBSEQ)")]
    fn set_subseq(
        vm: &mut Vm,
        new: Value,
        sequence: Value,
        start: usize,
        end: OrNil<usize>,
    ) -> Result<Value> {
        copy_between(vm, Span::new(sequence, Some(start), end)?, Span::whole(new)?)?;
        Ok(new)
    }

    /// Returns a new sequence of the same kind with the same elements.
    #[lisp("COPY-SEQ")]
    fn copy_seq(vm: &mut Vm, sequence: Value) -> Result<Value> {
        Span::whole(sequence)?.copy(vm)
    }

    /// Returns a new sequence with the elements in the opposite order.
    #[lisp("REVERSE")]
    fn reverse(vm: &mut Vm, sequence: Value) -> Result<Value> {
        if sequence.is_list() {
            return revappend(vm, sequence, Value::NIL);
        }
        let copy = copy_seq(vm, sequence)?;
        nreverse(vm, copy)
    }

    /// Reverses `sequence` itself, and returns it.
    #[lisp("NREVERSE")]
    fn nreverse(_vm: &mut Vm, sequence: Value) -> Result<Value> {
        fn swap_ends<T>(cells: &[std::cell::Cell<T>]) {
            cells.iter().zip(cells.iter().rev()).take(cells.len() / 2).for_each(|(a, b)| a.swap(b));
        }
        let span = Span::whole(sequence)?;
        match span.elements() {
            None => return Ok(reverse_in_place(sequence, span.len(), Value::NIL)),
            Some(Elements::Any(cells)) => swap_ends(&cells),
            Some(Elements::Characters(cells)) => swap_ends(&cells),
            Some(Elements::Bytes(cells)) => swap_ends(&cells),
            Some(Elements::Bits(bits)) => bits.store(bits.values().rev().collect()),
        }
        Ok(sequence)
    }

    /// Stores `item` in each place of `sequence` from `start` to `end`.
    #[lisp("FILL")]
    fn fill(
        _vm: &mut Vm,
        sequence: Value,
        item: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        Span::new(sequence, start, end)?.fill(item)?;
        Ok(sequence)
    }

    /// Overwrites `sequence1` with the elements of `sequence2`, as far as both go.
    #[lisp("REPLACE")]
    fn replace(
        vm: &mut Vm,
        sequence1: Value,
        sequence2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Value> {
        copy_between(vm, Span::new(sequence1, start1, end1)?, Span::new(sequence2, start2, end2)?)?;
        Ok(sequence1)
    }

    /// Returns a sequence of `result-type` that has `size` elements.
    #[lisp("MAKE-SEQUENCE")]
    fn make_sequence(
        vm: &mut Vm,
        result_type: ResultType,
        size: usize,
        #[key] initial_element: Option<Value>,
    ) -> Result<Value> {
        let sequence = result_type.make(vm, size)?;
        if let Some(element) = initial_element {
            Span::first(sequence, size).store(std::iter::repeat(element))?;
        }
        result_type.check(vm, sequence)
    }

    /// Returns the elements of all the `sequences` in a new one of `result-type`, such as `string`.
    #[lisp("CONCATENATE")]
    fn concatenate(vm: &mut Vm, result_type: ResultType, sequences: &[Value]) -> Result<Value> {
        let spans =
            sequences.iter().map(|sequence| Span::whole(*sequence)).collect::<Result<Vec<_>>>()?;
        join(vm, result_type, &spans)
    }

    /// Returns a list of the elements from `start` to `end`, which may be `sequence` itself.
    #[lisp("%AS-LIST")]
    fn as_list(
        vm: &mut Vm,
        sequence: Value,
        start: Option<usize>,
        end: OrNil<usize>,
    ) -> Result<Value> {
        if sequence.is_list() && start.unwrap_or(0) == 0 && end.0.is_none() {
            return Ok(sequence);
        }
        join(vm, ResultType::LIST, &[Span::new(sequence, start, end)?])
    }
);
