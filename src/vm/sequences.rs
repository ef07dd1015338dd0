//! The list and vector operations that the VM does itself.

use crate::error::{Error, Result};
use crate::heap::{Cons, ListEnd, Value};

/// Longer walks are left to the builtin, which can be interrupted on a circular list.
const LONGEST_WALK: usize = 1 << 20;

#[inline(always)]
pub fn nth_cons(index: Value, list: Value) -> Option<Cons> {
    let steps = index.as_index().filter(|steps| *steps < LONGEST_WALK)?;
    (0..steps).try_fold(list.as_cons()?, |cons, _| cons.cdr().as_cons())
}

#[inline(never)]
pub fn length(sequence: Value) -> Option<Value> {
    match sequence.measure() {
        (length, ListEnd::Proper) => Some(length.into()),
        _ => sequence.as_vector().map(|elements| elements.len().into()),
    }
}

#[inline(always)]
pub fn character(string: Value, index: Value) -> Option<Value> {
    Some(string.as_simple_string()?.get(index.as_index()?)?.get().into())
}

/// The next cursor and element, when the cursor is not a list. It starts as the sequence itself.
#[inline(never)]
pub fn next_in_vector(
    sequence: Value,
    cursor: Value,
    allows_vector: bool,
) -> Result<Option<(Value, Value)>> {
    if !allows_vector || sequence.is_list() {
        return Err(Error::wrong_type(cursor, "list"));
    }
    let (elements, index) = (sequence.as_vector(), cursor.as_index().unwrap_or(0));
    let elements = elements.ok_or_else(|| Error::wrong_type(sequence, "sequence"))?;
    Ok(elements.get(index).map(|element| ((index + 1).into(), element)))
}
