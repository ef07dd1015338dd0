//! Finding and counting the elements of a sequence.

use super::scan::{Action, Scan};
use crate::stdlib::matching::{Callback, Matcher};
use crate::stdlib::prelude::*;

builtins!(
    /// Returns the first element of `sequence` that matches `item`.
    #[lisp("FIND")]
    fn find(
        vm: &mut Vm,
        item: Value,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        Scan::new(sequence, from_end, start, end).run(vm, Action::Find, matcher)
    }

    /// Returns the first element of `sequence` that satisfies `predicate`.
    #[lisp("FIND-IF")]
    fn find_if(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(
            vm,
            Action::Find,
            Matcher::satisfying(predicate, key),
        )
    }

    /// Returns the first element of `sequence` that does not satisfy `predicate`.
    #[lisp("FIND-IF-NOT")]
    fn find_if_not(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(
            vm,
            Action::Find,
            Matcher::failing(predicate, key),
        )
    }

    /// Returns the index of the first element of `sequence` that matches `item`.
    #[lisp("POSITION")]
    fn position(
        vm: &mut Vm,
        item: Value,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        Scan::new(sequence, from_end, start, end).run(vm, Action::Position, matcher)
    }

    /// Returns the index of the first element of `sequence` that satisfies `predicate`.
    #[lisp("POSITION-IF")]
    fn position_if(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(
            vm,
            Action::Position,
            Matcher::satisfying(predicate, key),
        )
    }

    /// Returns the index of the first element of `sequence` that does not satisfy `predicate`.
    #[lisp("POSITION-IF-NOT")]
    fn position_if_not(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(
            vm,
            Action::Position,
            Matcher::failing(predicate, key),
        )
    }

    /// Returns the number of elements of `sequence` that match `item`.
    #[lisp("COUNT")]
    fn count(
        vm: &mut Vm,
        item: Value,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        Scan::new(sequence, from_end, start, end).run(vm, Action::Count, matcher)
    }

    /// Returns the number of elements of `sequence` that satisfy `predicate`.
    #[lisp("COUNT-IF")]
    fn count_if(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(
            vm,
            Action::Count,
            Matcher::satisfying(predicate, key),
        )
    }

    /// Returns the number of elements of `sequence` that do not satisfy `predicate`.
    #[lisp("COUNT-IF-NOT")]
    fn count_if_not(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(
            vm,
            Action::Count,
            Matcher::failing(predicate, key),
        )
    }
);
