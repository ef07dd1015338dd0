//! What the expansions of the standard macros call.

use super::lists::building::{copy_front, measure_finite};
use super::prelude::*;
use crate::data::heap::{Cons, ListEnd};
use crate::runtime::arguments::check_keywords;

builtins!(
    /// Returns a cons to collect a list behind.
    #[lisp("%LIST-HEAD")]
    fn list_head(vm: &mut Vm) -> Result<Value> {
        Ok(vm.cons(Value::NIL, Value::NIL))
    }

    /// Makes a new last cons that holds `item` follow `last`, and returns it.
    #[lisp("%ADD-LAST")]
    fn add_last(vm: &mut Vm, last: Cons, item: Value) -> Result<Value> {
        last.set_cdr(vm.list(&[item]));
        Ok(last.cdr())
    }

    /// Makes `list` follow `last`, and returns the new last cons.
    #[lisp("%JOIN-LAST")]
    fn join_last(_vm: &mut Vm, last: Cons, list: Value) -> Result<Cons> {
        if list.measure().1 == ListEnd::Circular {
            return Err(Error::improper(list));
        }
        let new_last = list.conses().last().unwrap_or(last);
        last.set_cdr(list);
        Ok(new_last)
    }

    /// Makes a copy of `list` follow `last`, and returns the new last cons.
    #[lisp("%APPEND-LAST")]
    fn append_last(vm: &mut Vm, last: Cons, list: Value) -> Result<Cons> {
        // Only the last list may be dotted.
        if !last.cdr().is_list() {
            return Err(Error::wrong_type(last.cdr(), "list"));
        }
        let (length, end) = if list.is_list() { measure_finite(list)? } else { (0, list) };
        // The copy is made before it is attached, because `last` may be one of `list`'s conses.
        let copy = copy_front(vm, list, length);
        let new_last = copy.last().unwrap_or(last);
        last.set_cdr(copy.finish_with(end));
        Ok(new_last)
    }

    /// Returns what was kept of `sequence`, which has been collected behind `head`. The last
    /// removal came when `cut` was the last cons and `rest` was still to walk. As in CLISP, the
    /// result shares that rest, so it is `sequence` itself if nothing was removed.
    #[lisp("%REMAINDER")]
    fn remainder(
        vm: &mut Vm,
        sequence: Value,
        head: Cons,
        cut: Cons,
        rest: Value,
    ) -> Result<Value> {
        let Some(elements) = sequence.as_vector() else {
            cut.set_cdr(rest);
            return Ok(head.cdr());
        };
        if rest == sequence {
            return Ok(sequence);
        }
        let kept = head.cdr();
        let vector = vm.blank_vector(elements.element_type(), kept.proper_length()?);
        kept.items().enumerate().for_each(|(index, item)| _ = vector.elements().set(index, item));
        Ok(vector.into())
    }

    /// Returns `object`, which must be a vector.
    #[lisp("%THE-VECTOR")]
    fn the_vector(_vm: &mut Vm, object: Value) -> Result<Value> {
        let error = || Error::wrong_type(object, "vector");
        object.as_vector().map(|_| object).ok_or_else(|| {
            if object.is_list() {
                error().with_hint("use IN for a list, and ACROSS for a vector")
            } else {
                error()
            }
        })
    }

    /// Checks that `list` has the length that a destructuring `pattern` needs.
    #[lisp("%CHECK-SHAPE")]
    fn check_shape(
        vm: &mut Vm,
        list: Value,
        least: usize,
        most: usize,
        is_open: bool,
        pattern: Value,
        name: Value,
    ) -> Result<()> {
        let length = list.conses().take(most).count();
        let why = match list.skip(length) {
            _ if length < least && !list.is_list() => "it is not a list",
            _ if length < least => "it has too few elements",
            rest if rest.is_nil() || is_open => return Ok(()),
            _ => "it has too many elements",
        };
        let error = Fault::PatternMismatch { list, pattern, why }.raise();
        // The mistake is in the call of a macro, which the compiler is waiting at.
        let call = vm
            .frames()
            .find(|frame| frame.function().is_none())
            .and_then(|frame| frame.origin().site);
        Err(if name.is_true() { error.in_operator(name).at(call) } else { error })
    }

    /// Checks the keywords of a list that is being destructured.
    #[lisp("%CHECK-KEYWORDS")]
    fn check_keyword_list(
        vm: &mut Vm,
        plist: Value,
        known: Value,
        allows_others: bool,
    ) -> Result<()> {
        check_keywords(vm, &plist.to_vec()?, &known.to_vec()?, allows_others)
    }

    /// Returns the tail of `plist` that starts with the value of `keyword`, or NIL.
    #[lisp("%KEYWORD-TAIL")]
    fn keyword_tail(_vm: &mut Vm, plist: Value, keyword: Value) -> Result<Option<Value>> {
        plist.proper_length()?;
        Ok(plist.conses().step_by(2).find(|cons| cons.car() == keyword).map(Cons::cdr))
    }
);
