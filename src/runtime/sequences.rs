//! The list and vector operations that the VM does itself. `None` leaves the case to the builtin.

use std::cell::Cell;

use crate::data::error::{Error, Result};
use crate::data::heap::{Cons, Heap, Inside, Value};
use crate::data::objects::equality::Test;
use crate::host::IS_IN_BROWSER;

/// Longer walks are left to the builtin, which can be interrupted on a circular list.
/// In a browser it is also counted as more work.
pub const LONGEST_WALK: usize = if IS_IN_BROWSER { 1 << 10 } else { 1 << 20 };

#[inline(always)]
pub fn nth_cons(index: Value, list: Value) -> Option<Cons> {
    let steps = index.as_index().filter(|steps| *steps < LONGEST_WALK)?;
    (0..steps).try_fold(list.as_cons()?, |cons, _| cons.cdr().as_cons())
}

#[inline(never)]
pub fn elt(sequence: Value, index: Value) -> Option<Value> {
    match sequence.is_cons() {
        true => nth_cons(index, sequence).map(|cons| cons.car()),
        false => sequence.as_vector()?.get(index.as_index()?),
    }
}

#[inline(never)]
pub fn length(sequence: Value) -> Option<Value> {
    if !sequence.is_list() {
        return sequence.vector_length().map(Value::from);
    }
    let mut length = 0usize;
    search(sequence, |_| {
        length += 1;
        None
    })?;
    Some(length.into())
}

/// The first result of `visit` on the conses of a list, and NIL at the end of a proper list.
#[inline(always)]
fn search(mut list: Value, mut visit: impl FnMut(Cons) -> Option<Value>) -> Option<Value> {
    for _ in 0..LONGEST_WALK {
        let Some(cons) = list.as_cons() else { return list.is_nil().then_some(list) };
        if let Some(result) = visit(cons) {
            return Some(result);
        }
        list = cons.cdr();
    }
    None
}

#[inline(never)]
pub fn member(item: Value, list: Value) -> Option<Value> {
    if !Test::Eql.is_identity_for(item) {
        return None;
    }
    search(list, |cons| (cons.car() == item).then_some(cons.into()))
}

#[inline(never)]
pub fn assoc(item: Value, alist: Value) -> Option<Value> {
    if !Test::Eql.is_identity_for(item) {
        return None;
    }
    // An element that is not a cons ends the search, and is left to the builtin.
    let stops = |entry: Value| {
        entry.as_cons().map_or(Some(Value::UNBOUND), |pair| (pair.car() == item).then_some(entry))
    };
    search(alist, |cons| stops(cons.car()))?.bound()
}

#[inline(never)]
pub fn count(item: Value, list: Value) -> Option<Value> {
    if !Test::Eql.is_identity_for(item) {
        return None;
    }
    let mut count = 0;
    search(list, |cons| {
        count += usize::from(cons.car() == item);
        None
    })?;
    Some(count.into())
}

#[inline(never)]
pub fn get(heap: &Heap, symbol: Value, indicator: Value) -> Option<Value> {
    let mut plist = symbol.is_symbol().then(|| heap.symbol(symbol).plist.get())?;
    for _ in 0..LONGEST_WALK {
        let Some(key) = plist.as_cons() else { return plist.is_nil().then_some(plist) };
        let value = key.cdr().as_cons()?;
        if key.car() == indicator {
            return Some(value.car());
        }
        plist = value.cdr();
    }
    None
}

#[inline(always)]
pub fn character(string: Value, index: Value) -> Option<Value> {
    Some(string.as_simple_string()?.get(index.as_index()?)?.get().into())
}

#[inline(always)]
pub fn simple_element(vector: Value, index: Value) -> Option<Inside<Cell<Value>>> {
    vector.as_simple_vector()?.place(index.as_index()?)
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
