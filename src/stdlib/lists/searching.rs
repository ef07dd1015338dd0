//! Looking things up in lists, association lists and property lists.

use super::find_cons;
use crate::data::heap::Cons;
use crate::stdlib::matching::{Callback, Comparison, Matcher};
use crate::stdlib::prelude::*;

#[inline(always)]
fn find_tail(vm: &mut Vm, list: Value, matcher: Matcher) -> Result<Option<Cons>> {
    if let Some(item) = matcher.identical() {
        return find_cons(list, |cons| Ok(cons.car() == item));
    } else if !matcher.is_native() {
        return Err(matcher.hand_over(vm, "%FIND-TAIL", &[list]));
    }
    find_cons(
        list,
        #[inline(always)]
        |cons| matcher.matches(vm, cons.car()),
    )
}

/// The part of an association list's entries that is searched.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Car,
    Cdr,
}

#[inline(always)]
fn find_entry(vm: &mut Vm, alist: Value, side: Side, matcher: Matcher) -> Result<Option<Value>> {
    if !matcher.is_native() {
        return Err(matcher.hand_over(vm, "%FIND-ENTRY", &[alist, (side == Side::Cdr).into()]));
    }
    let part = |entry: Cons| if side == Side::Car { entry.car() } else { entry.cdr() };
    let tail = find_cons(
        alist,
        #[inline(always)]
        |cons| match cons.car().as_cons().map(part) {
            Some(part) => matcher.matches(vm, part),
            None => cons.car().first().map(|_| false),
        },
    )?;
    Ok(tail.map(Cons::car))
}

/// The tail of a property list that starts with the first wanted indicator.
#[inline(always)]
pub fn find_property(plist: Value, is_wanted: impl Fn(Value) -> bool) -> Result<Option<Cons>> {
    let mut at_indicator = false;
    find_cons(plist, |cons| {
        at_indicator = !at_indicator;
        if at_indicator && !cons.cdr().is_cons() {
            let error = Fault::OddPropertyList { list: plist }.raise();
            return Err(error.expecting(cons.cdr(), "cons"));
        }
        Ok(at_indicator && is_wanted(cons.car()))
    })
}

builtins!(
    /// Returns the tail of `list` from the first element that matches `item`.
    #[lisp("MEMBER")]
    fn member(
        vm: &mut Vm,
        item: Value,
        list: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Option<Cons>> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        find_tail(vm, list, matcher)
    }

    /// Returns the tail of `list` from the first element that satisfies `predicate`.
    #[lisp("MEMBER-IF")]
    fn member_if(
        vm: &mut Vm,
        predicate: Callable,
        list: Value,
        #[key] key: Callback,
    ) -> Result<Option<Cons>> {
        find_tail(vm, list, Matcher::satisfying(predicate, key))
    }

    /// Returns the tail of `list` from the first element that does not satisfy `predicate`.
    #[lisp("MEMBER-IF-NOT")]
    fn member_if_not(
        vm: &mut Vm,
        predicate: Callable,
        list: Value,
        #[key] key: Callback,
    ) -> Result<Option<Cons>> {
        find_tail(vm, list, Matcher::failing(predicate, key))
    }

    /// Returns the first entry of `alist` whose car matches `item`.
    #[lisp("ASSOC")]
    fn assoc(
        vm: &mut Vm,
        item: Value,
        alist: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Option<Value>> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        find_entry(vm, alist, Side::Car, matcher)
    }

    /// Returns the first entry of `alist` whose car satisfies `predicate`.
    #[lisp("ASSOC-IF")]
    fn assoc_if(
        vm: &mut Vm,
        predicate: Callable,
        alist: Value,
        #[key] key: Callback,
    ) -> Result<Option<Value>> {
        find_entry(vm, alist, Side::Car, Matcher::satisfying(predicate, key))
    }

    /// Returns the first entry of `alist` whose car does not satisfy `predicate`.
    #[lisp("ASSOC-IF-NOT")]
    fn assoc_if_not(
        vm: &mut Vm,
        predicate: Callable,
        alist: Value,
        #[key] key: Callback,
    ) -> Result<Option<Value>> {
        find_entry(vm, alist, Side::Car, Matcher::failing(predicate, key))
    }

    /// Returns the first entry of `alist` whose cdr matches `item`.
    #[lisp("RASSOC")]
    fn rassoc(
        vm: &mut Vm,
        item: Value,
        alist: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Option<Value>> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        find_entry(vm, alist, Side::Cdr, matcher)
    }

    /// Returns the first entry of `alist` whose cdr satisfies `predicate`.
    #[lisp("RASSOC-IF")]
    fn rassoc_if(
        vm: &mut Vm,
        predicate: Callable,
        alist: Value,
        #[key] key: Callback,
    ) -> Result<Option<Value>> {
        find_entry(vm, alist, Side::Cdr, Matcher::satisfying(predicate, key))
    }

    /// Returns the first entry of `alist` whose cdr does not satisfy `predicate`.
    #[lisp("RASSOC-IF-NOT")]
    fn rassoc_if_not(
        vm: &mut Vm,
        predicate: Callable,
        alist: Value,
        #[key] key: Callback,
    ) -> Result<Option<Value>> {
        find_entry(vm, alist, Side::Cdr, Matcher::failing(predicate, key))
    }

    /// Returns `list` with `item` in front, unless it is a member already.
    #[lisp("ADJOIN")]
    fn adjoin(
        vm: &mut Vm,
        item: Value,
        list: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        if !comparison.is_native() {
            return Err(comparison.hand_over(vm, "%ADJOIN", &[item, list]));
        }
        let matcher = Matcher::comparing(comparison.key_of(vm, item)?, comparison);
        Ok(if find_tail(vm, list, matcher)?.is_some() { list } else { vm.cons(item, list) })
    }

    /// Returns the value that follows `indicator` in `plist`, or else `default`.
    #[lisp("GETF")]
    fn getf(
        _vm: &mut Vm,
        plist: Value,
        indicator: Value,
        default: Option<Value>,
    ) -> Result<Option<Value>> {
        Ok(find_property(plist, |other| other == indicator)?
            .map(|tail| tail.cdr().car())
            .or(default))
    }

    /// Finds the first of `indicators` in `plist`. Returns it, its value and the tail from there.
    #[lisp("GET-PROPERTIES")]
    fn get_properties(
        _vm: &mut Vm,
        plist: Value,
        indicators: Value,
    ) -> Result<(Value, Value, Value)> {
        indicators.proper_length()?;
        let tail =
            find_property(plist, |indicator| indicators.items().any(|wanted| wanted == indicator))?;
        let tail = tail.map_or(Value::NIL, Value::from);
        Ok((tail.car(), tail.nth(1), tail))
    }

    /// Signals an error if `list` is circular.
    #[lisp("%REFUSE-RING")]
    fn refuse_ring(_vm: &mut Vm, list: Value) -> Result<()> {
        match list.measure().1 {
            crate::data::heap::ListEnd::Circular => Err(Error::improper(list)),
            _ => Ok(()),
        }
    }
);
