//! Making, joining and cutting lists.

use super::{each_cons, find_cons};
use crate::data::heap::{Cons, ListBuilder, ListEnd};
use crate::stdlib::prelude::*;

pub const CONS_BYTES: usize = 2 * size_of::<Value>();
/// A longer walk is worth a check that the list is not a ring.
const LONG_WALK: usize = 1 << 20;

/// The number of conses in a list that may be dotted but not circular, and the atom at its end.
pub fn measure_finite(list: Value) -> Result<(usize, Value)> {
    match list.measure() {
        (length, ListEnd::Proper) => Ok((length, Value::NIL)),
        (length @ 1.., ListEnd::Dotted(end)) => Ok((length, end)),
        _ => Err(Error::improper(list)),
    }
}

/// Leaves out the whole laps that `count` steps would make of a circular list.
#[cold]
fn without_laps(count: usize, list: Value) -> usize {
    match list.measure() {
        (lead_in, ListEnd::Circular) if count > lead_in => {
            let start = list.skip(lead_in);
            let lap = 1 + start.conses().take_while(|cons| cons.cdr() != start).count();
            lead_in + (count - lead_in) % lap
        }
        _ => count,
    }
}

pub fn copy_front(vm: &Vm, list: Value, count: usize) -> ListBuilder {
    let mut copy = ListBuilder::default();
    list.items().take(count).for_each(|item| copy.push(vm, item));
    copy
}

/// Reverses a proper list of `length` conses and ends it with `tail`. As in CLISP the
/// first cons stays first, so a variable that held the list holds the result.
pub fn reverse_in_place(list: Value, length: usize, tail: Value) -> Value {
    let (Some(first), Some(last)) = (list.as_cons(), list.skip(length.saturating_sub(1)).as_cons())
    else {
        return tail;
    };
    let mut reversed = Value::from(last);
    for cons in first.cdr().conses().take(length.saturating_sub(2)) {
        cons.set_cdr(reversed);
        reversed = cons.into();
    }
    let first_item = first.car();
    first.set_car(last.car());
    last.set_car(first_item);
    first.set_cdr(reversed);
    last.set_cdr(tail);
    list
}

/// How many conses of `list` come before the tail `object`, if it is one.
fn position_of_tail(object: Value, list: Value) -> Result<Option<usize>> {
    let (length, end) = list.measure();
    let found = list.conses().take(length).position(|cons| Value::from(cons) == object);
    match end {
        _ if found.is_some() => Ok(found),
        ListEnd::Proper => Ok(object.is_nil().then_some(length)),
        ListEnd::Dotted(end) => {
            Ok(crate::data::objects::equality::eql(end, object).then_some(length))
        }
        ListEnd::Circular => Err(Error::improper(list)),
    }
}

builtins!(
    /// Returns a new cons of `car` and `cdr`. If `cdr` is a list, that is the list with `car` in
    /// front.
    #[lisp("CONS")]
    fn cons(vm: &mut Vm, car: Value, cdr: Value) -> Result<Value> {
        Ok(vm.cons(car, cdr))
    }

    /// Returns true if `object` is a cons.
    #[lisp("CONSP")]
    fn consp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_cons())
    }

    /// Returns true if `object` is not a cons.
    #[lisp("ATOM")]
    fn atom(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(!object.is_cons())
    }

    /// Returns true if `object` is a cons or NIL.
    #[lisp("LISTP")]
    fn listp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_list())
    }

    /// Returns true if `object` is NIL, the empty list.
    #[lisp("NULL")]
    fn null(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_nil())
    }

    /// Returns true if `list` is empty.
    #[lisp("ENDP")]
    fn endp(_vm: &mut Vm, list: Value) -> Result<bool> {
        if list.is_list() { Ok(list.is_nil()) } else { Err(Error::wrong_type(list, "list")) }
    }

    /// Replaces the car of `cons`, and returns the cons.
    #[lisp("RPLACA")]
    fn rplaca(_vm: &mut Vm, cons: Cons, new: Value) -> Result<Cons> {
        cons.set_car(new);
        Ok(cons)
    }

    /// Replaces the cdr of `cons`, and returns the cons.
    #[lisp("RPLACD")]
    fn rplacd(_vm: &mut Vm, cons: Cons, new: Value) -> Result<Cons> {
        cons.set_cdr(new);
        Ok(cons)
    }

    /// Returns a new list of `objects`.
    #[lisp("LIST")]
    fn list(vm: &mut Vm, objects: &[Value]) -> Result<Value> {
        Ok(vm.list(objects))
    }

    /// Like `list`, but the last argument is the tail: `(list* 1 2 '(3))` is `(1 2 3)`.
    #[lisp("LIST*")]
    fn list_star(vm: &mut Vm, object: Value, others: &[Value]) -> Result<Value> {
        Ok(others
            .split_last()
            .map_or(object, |(tail, middle)| vm.cons(object, vm.list_onto(middle, *tail))))
    }

    /// Returns a list of `size` elements, each of which is `initial-element` itself.
    #[lisp("MAKE-LIST")]
    fn make_list(vm: &mut Vm, size: usize, #[key] initial_element: Option<Value>) -> Result<Value> {
        vm.reserve(size, CONS_BYTES)?;
        Ok(vm.list_of(std::iter::repeat_n(initial_element.unwrap_or_default(), size)))
    }

    /// Returns a new list of the same elements.
    #[lisp("COPY-LIST")]
    fn copy_list(vm: &mut Vm, list: Value) -> Result<Value> {
        let (length, end) = measure_finite(list)?;
        Ok(copy_front(vm, list, length).finish_with(end))
    }

    /// Returns the length of `list`, or NIL if it is circular.
    #[lisp("LIST-LENGTH")]
    fn list_length(_vm: &mut Vm, list: Value) -> Result<Option<usize>> {
        match list.measure() {
            (length, ListEnd::Proper) => Ok(Some(length)),
            (_, ListEnd::Circular) => Ok(None),
            (_, ListEnd::Dotted(_)) => Err(Error::improper(list)),
        }
    }

    /// Returns what is left of `list` after skipping `count` conses.
    #[lisp("NTHCDR")]
    fn nthcdr(_vm: &mut Vm, count: usize, list: List) -> Result<Value> {
        let mut rest = list.0;
        for _ in 0..if count > LONG_WALK { without_laps(count, rest) } else { count } {
            let Some(cons) = rest.as_cons() else { return rest.rest() };
            rest = cons.cdr();
        }
        Ok(rest)
    }

    /// Returns the element of `list` at `index`, counting from 0, or NIL past the end.
    #[lisp("NTH")]
    fn nth(vm: &mut Vm, index: usize, list: List) -> Result<Value> {
        nthcdr(vm, index, list)?.first()
    }

    /// Replaces the element of `list` at `index`.
    #[lisp("(SETF NTH)")]
    fn set_nth(vm: &mut Vm, new: Value, index: usize, list: List) -> Result<Value> {
        let tail = nthcdr(vm, index, list)?;
        let too_large =
            || Fault::IndexPastList { index, list: list.0 }.raise().expecting(tail, "cons");
        tail.as_cons().ok_or_else(too_large)?.set_car(new);
        Ok(new)
    }

    /// Returns the last `count` conses of `list`, by default one: `(last '(a b))` is `(B)`.
    #[lisp("LAST")]
    fn last(_vm: &mut Vm, list: Value, count: Option<usize>) -> Result<Value> {
        if count.is_none()
            && let Some(last) = find_cons(list, |cons| Ok(!cons.cdr().is_cons()))?
        {
            return Ok(last.into());
        }
        Ok(list.skip(measure_finite(list)?.0.saturating_sub(count.unwrap_or(1))))
    }

    /// Returns a copy of `list` without its last `count` elements, by default one.
    #[lisp("BUTLAST")]
    fn butlast(vm: &mut Vm, list: Value, count: Option<usize>) -> Result<Value> {
        Ok(copy_front(vm, list, measure_finite(list)?.0.saturating_sub(count.unwrap_or(1)))
            .finish())
    }

    /// Like `butlast`, but cuts `list` itself.
    #[lisp("NBUTLAST")]
    fn nbutlast(_vm: &mut Vm, list: Value, count: Option<usize>) -> Result<Value> {
        let kept = measure_finite(list)?.0.saturating_sub(count.unwrap_or(1));
        let Some(last) = list.conses().take(kept).last() else { return Ok(Value::NIL) };
        last.set_cdr(Value::NIL);
        Ok(list)
    }

    /// Returns the elements of all the `lists` in one. The last list is shared, not copied.
    #[lisp("APPEND")]
    fn append(vm: &mut Vm, lists: &[Value]) -> Result<Value> {
        let Some((tail, copied)) = lists.split_last() else { return Ok(Value::NIL) };
        let mut result = ListBuilder::default();
        for (index, list) in copied.iter().enumerate() {
            // Many copies of one long list can fill memory in a single call.
            if index > 1 {
                vm.poll()?;
            }
            each_cons(*list, |cons| {
                result.push(vm, cons.car());
                Ok(())
            })?;
        }
        Ok(result.finish_with(*tail))
    }

    /// Like `append`, but joins the `lists` themselves by changing the end of each.
    #[lisp("NCONC")]
    fn nconc(vm: &mut Vm, lists: &[Value]) -> Result<Value> {
        let Some((tail, fronts)) = lists.split_last() else { return Ok(Value::NIL) };
        fronts.iter().try_rfold(*tail, |joined, list| {
            let Some(end) = last(vm, *list, None)?.as_cons() else { return Ok(joined) };
            end.set_cdr(joined);
            Ok(*list)
        })
    }

    /// Returns the elements of `list` in reverse order, in front of `tail`.
    #[lisp("REVAPPEND")]
    fn revappend(vm: &mut Vm, list: Value, tail: Value) -> Result<Value> {
        let mut result = tail;
        each_cons(list, |cons| {
            result = vm.cons(cons.car(), result);
            Ok(())
        })?;
        Ok(result)
    }

    /// Like `revappend`, but reuses the conses of `list`.
    #[lisp("NRECONC")]
    fn nreconc(_vm: &mut Vm, list: Value, tail: Value) -> Result<Value> {
        Ok(reverse_in_place(list, list.proper_length()?, tail))
    }

    /// Returns true if `object` is one of the tails of `list`.
    #[lisp("TAILP")]
    fn tailp(_vm: &mut Vm, object: Value, list: List) -> Result<bool> {
        Ok(position_of_tail(object, list.0)?.is_some())
    }

    /// Returns a copy of the part of `list` that comes before its tail `object`.
    #[lisp("LDIFF")]
    fn ldiff(vm: &mut Vm, list: List, object: Value) -> Result<Value> {
        match position_of_tail(object, list.0)? {
            Some(position) => Ok(copy_front(vm, list.0, position).finish()),
            None => copy_list(vm, list.0),
        }
    }

    /// Returns `alist` with an entry for `key` and `datum` in front.
    #[lisp("ACONS")]
    fn acons(vm: &mut Vm, key: Value, datum: Value, alist: Value) -> Result<Value> {
        Ok(vm.cons(vm.cons(key, datum), alist))
    }

    /// Returns `alist` with an entry in front for each of `keys` and `data`, the last pair first.
    #[lisp("PAIRLIS")]
    fn pairlis(vm: &mut Vm, keys: Value, data: Value, alist: Option<Value>) -> Result<Value> {
        if keys.proper_length()? != data.proper_length()? {
            return Err(Fault::DifferentLengths { keys, data }.raise());
        }
        let entries = keys.items().zip(data.items()).map(|(key, datum)| vm.cons(key, datum));
        Ok(entries.fold(alist.unwrap_or_default(), |alist, entry| vm.cons(entry, alist)))
    }

    /// Returns a copy of `alist` in which the entries are copies too.
    #[lisp("COPY-ALIST")]
    fn copy_alist(vm: &mut Vm, alist: Value) -> Result<Value> {
        alist.proper_length()?;
        Ok(vm.list_of(
            alist.items().map(|entry| {
                if entry.is_cons() { vm.cons(entry.car(), entry.cdr()) } else { entry }
            }),
        ))
    }
);
