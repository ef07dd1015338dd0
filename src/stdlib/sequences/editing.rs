//! Removing and replacing the elements of a sequence that match.

use super::scan::{Action, Count, Scan};
use crate::stdlib::matching::{Callback, Matcher};
use crate::stdlib::prelude::*;

builtins!(
    /// Returns `sequence` without the elements that match `item`.
    #[lisp("REMOVE")]
    fn remove(
        vm: &mut Vm,
        item: Value,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Remove, matcher)
    }

    /// Returns `sequence` without the elements that satisfy `predicate`.
    #[lisp("REMOVE-IF")]
    fn remove_if(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Remove, Matcher::satisfying(predicate, key))
    }

    /// Returns `sequence` without the elements that do not satisfy `predicate`.
    #[lisp("REMOVE-IF-NOT")]
    fn remove_if_not(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Remove, Matcher::failing(predicate, key))
    }

    /// Returns `sequence` without the elements that match `item`, and may change it.
    #[lisp("DELETE")]
    fn delete(
        vm: &mut Vm,
        item: Value,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, item, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Delete, matcher)
    }

    /// Returns `sequence` without the elements that satisfy `predicate`, and may change it.
    #[lisp("DELETE-IF")]
    fn delete_if(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Delete, Matcher::satisfying(predicate, key))
    }

    /// Returns `sequence` without the elements that do not satisfy `predicate`, and may change it.
    #[lisp("DELETE-IF-NOT")]
    fn delete_if_not(
        vm: &mut Vm,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Delete, Matcher::failing(predicate, key))
    }

    /// Returns `sequence` with `new` in place of each element that matches `old`.
    #[lisp("SUBSTITUTE")]
    fn substitute(
        vm: &mut Vm,
        new: Value,
        old: Value,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, old, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Substitute(new), matcher)
    }

    /// Returns `sequence` with `new` in place of each element that satisfies `predicate`.
    #[lisp("SUBSTITUTE-IF")]
    fn substitute_if(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Substitute(new), Matcher::satisfying(predicate, key))
    }

    /// Returns `sequence` with `new` in place of each element that does not satisfy `predicate`.
    #[lisp("SUBSTITUTE-IF-NOT")]
    fn substitute_if_not(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Substitute(new), Matcher::failing(predicate, key))
    }

    /// Changes `sequence` by putting `new` in place of each element that matches `old`.
    #[lisp("NSUBSTITUTE")]
    fn nsubstitute(
        vm: &mut Vm,
        new: Value,
        old: Value,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, old, key, test, test_not)?;
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Overwrite(new), matcher)
    }

    /// Changes `sequence` by putting `new` in place of each element that satisfies `predicate`.
    #[lisp("NSUBSTITUTE-IF")]
    fn nsubstitute_if(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Overwrite(new), Matcher::satisfying(predicate, key))
    }

    /// Changes `sequence` by putting `new` in place of each element that does not satisfy
    /// `predicate`.
    #[lisp("NSUBSTITUTE-IF-NOT")]
    fn nsubstitute_if_not(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        sequence: Value,
        #[key] key: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] count: OrNil<Count>,
    ) -> Result<Value> {
        let scan = Scan::new(sequence, from_end, start, end).at_most(count);
        scan.run(vm, Action::Overwrite(new), Matcher::failing(predicate, key))
    }
);
