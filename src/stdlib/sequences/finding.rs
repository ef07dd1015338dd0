//! Finding and counting the elements of a sequence.

use super::scan::{Action, Scan};
use crate::stdlib::matching::{Callback, Matcher};
use crate::stdlib::prelude::*;

builtins! {
    /// Returns the first element of `sequence` that matches `item`.
    "FIND" => fn find(
        vm, item: Value, sequence: Value;
        key: Callback, test: Callback, test_not: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        Scan::new(sequence, from_end, start, end).run(vm, Action::Find, matcher)
    }

    /// Returns the first element of `sequence` that satisfies `predicate`.
    "FIND-IF" => fn find_if(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(vm, Action::Find, Matcher::satisfying(predicate, key))
    }

    /// Returns the first element of `sequence` that does not satisfy `predicate`.
    "FIND-IF-NOT" => fn find_if_not(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(vm, Action::Find, Matcher::failing(predicate, key))
    }

    /// Returns the index of the first element of `sequence` that matches `item`.
    "POSITION" => fn position(
        vm, item: Value, sequence: Value;
        key: Callback, test: Callback, test_not: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        Scan::new(sequence, from_end, start, end).run(vm, Action::Position, matcher)
    }

    /// Returns the index of the first element of `sequence` that satisfies `predicate`.
    "POSITION-IF" => fn position_if(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(vm, Action::Position, Matcher::satisfying(predicate, key))
    }

    /// Returns the index of the first element of `sequence` that does not satisfy `predicate`.
    "POSITION-IF-NOT" => fn position_if_not(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(vm, Action::Position, Matcher::failing(predicate, key))
    }

    /// Returns the number of elements of `sequence` that match `item`.
    "COUNT" => fn count(
        vm, item: Value, sequence: Value;
        key: Callback, test: Callback, test_not: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        Scan::new(sequence, from_end, start, end).run(vm, Action::Count, matcher)
    }

    /// Returns the number of elements of `sequence` that satisfy `predicate`.
    "COUNT-IF" => fn count_if(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(vm, Action::Count, Matcher::satisfying(predicate, key))
    }

    /// Returns the number of elements of `sequence` that do not satisfy `predicate`.
    "COUNT-IF-NOT" => fn count_if_not(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>,
    ) -> Result<Value> {
        Scan::new(sequence, from_end, start, end).run(vm, Action::Count, Matcher::failing(predicate, key))
    }
}
