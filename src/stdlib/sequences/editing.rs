//! Removing and replacing the elements of a sequence that match.

use super::scan::{Action, Count, Scan};
use crate::stdlib::matching::{Callback, Matcher};
use crate::stdlib::prelude::*;

builtins! {
    /// Returns `sequence` without the elements that match `item`.
    "REMOVE" => fn remove(
        vm, item: Value, sequence: Value;
        key: Callback, test: Callback, test_not: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Remove, matcher)
    }

    /// Returns `sequence` without the elements that satisfy `predicate`.
    "REMOVE-IF" => fn remove_if(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Remove, Matcher::satisfying(predicate, key))
    }

    /// Returns `sequence` without the elements that do not satisfy `predicate`.
    "REMOVE-IF-NOT" => fn remove_if_not(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Remove, Matcher::failing(predicate, key))
    }

    /// Returns `sequence` without the elements that match `item`, and may change it.
    "DELETE" => fn delete(
        vm, item: Value, sequence: Value;
        key: Callback, test: Callback, test_not: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Delete, matcher)
    }

    /// Returns `sequence` without the elements that satisfy `predicate`, and may change it.
    "DELETE-IF" => fn delete_if(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Delete, Matcher::satisfying(predicate, key))
    }

    /// Returns `sequence` without the elements that do not satisfy `predicate`, and may change it.
    "DELETE-IF-NOT" => fn delete_if_not(
        vm, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Delete, Matcher::failing(predicate, key))
    }

    /// Returns `sequence` with `new` in place of each element that matches `old`.
    "SUBSTITUTE" => fn substitute(
        vm, new: Value, old: Value, sequence: Value;
        key: Callback, test: Callback, test_not: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, old, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Substitute(new), matcher)
    }

    /// Returns `sequence` with `new` in place of each element that satisfies `predicate`.
    "SUBSTITUTE-IF" => fn substitute_if(
        vm, new: Value, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Substitute(new), Matcher::satisfying(predicate, key))
    }

    /// Returns `sequence` with `new` in place of each element that does not satisfy `predicate`.
    "SUBSTITUTE-IF-NOT" => fn substitute_if_not(
        vm, new: Value, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Substitute(new), Matcher::failing(predicate, key))
    }

    /// Changes `sequence` by putting `new` in place of each element that matches `old`.
    "NSUBSTITUTE" => fn nsubstitute(
        vm, new: Value, old: Value, sequence: Value;
        key: Callback, test: Callback, test_not: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, old, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Overwrite(new), matcher)
    }

    /// Changes `sequence` by putting `new` in place of each element that satisfies `predicate`.
    "NSUBSTITUTE-IF" => fn nsubstitute_if(
        vm, new: Value, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Overwrite(new), Matcher::satisfying(predicate, key))
    }

    /// Changes `sequence` by putting `new` in place of each element that does not satisfy
    /// `predicate`.
    "NSUBSTITUTE-IF-NOT" => fn nsubstitute_if_not(
        vm, new: Value, predicate: Callable, sequence: Value;
        key: Callback,
        from_end: Option<bool>, start: Option<usize>, end: OrNil<usize>, count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Overwrite(new), Matcher::failing(predicate, key))
    }
}
