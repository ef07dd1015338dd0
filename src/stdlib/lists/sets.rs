//! Lists as sets, with results in CLISP's order.
//!
//! Each operation first marks the elements that have a match in the other list,
//! here or in Lisp, and then puts its result together from the marks.

use super::building::nconc;
use super::{delete_positions, each_cons, find_cons};
use crate::data::heap::ListBuilder;
use crate::stdlib::matching::{Callback, Comparison, KeySet};
use crate::stdlib::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Union,
    Intersection,
    Difference,
    ExclusiveOr,
    Subset,
    UnionInPlace,
    IntersectionInPlace,
    DifferenceInPlace,
}

impl Operation {
    /// In the order of declaration, since Lisp carries an operation as its index.
    const ALL: [Operation; 8] = {
        use Operation::*;
        [
            Union,
            Intersection,
            Difference,
            ExclusiveOr,
            Subset,
            UnionInPlace,
            IntersectionInPlace,
            DifferenceInPlace,
        ]
    };
}

/// Whether each of `keys` has a match among `others`.
fn marks(
    vm: &mut Vm,
    keys: &[Value],
    others: &[Value],
    swapped: bool,
    comparison: Comparison,
) -> Result<Vec<bool>> {
    let mut set = KeySet::new(comparison, swapped, keys.len().min(others.len()));
    set.extend(vm, others)?;
    keys.iter().map(|key| set.contains(vm, *key)).collect()
}

/// The usual call, on short lists and with one of the four equalities, needs no marks.
fn on_short_lists(
    vm: &Vm,
    operation: Operation,
    [first, second]: [Value; 2],
    comparison: Comparison,
) -> Option<Result<Value>> {
    let is_short =
        |list: Value| list.conses().take(32).last().map_or(list, |last| last.cdr()).is_nil();
    let test = comparison
        .equality
        .filter(|_| comparison.key.is_nil() && is_short(first) && is_short(second))?;
    let is_in_second = |item: Value| match test.is_identity_for(item) {
        true => Ok(second.items().any(|other| other == item)),
        false => {
            find_cons(second, |cons| test.holds(vm, item, cons.car())).map(|tail| tail.is_some())
        }
    };
    let (wanted, tail) = match operation {
        Operation::Union => (false, second),
        Operation::Intersection => (true, Value::NIL),
        Operation::Difference => (false, Value::NIL),
        Operation::Subset => {
            let stray = find_cons(first, |cons| Ok(!is_in_second(cons.car())?));
            return Some(stray.map(|tail| tail.is_none().into()));
        }
        _ => return None,
    };
    let mut selection = ListBuilder::default();
    let walked = each_cons(first, |cons| {
        if is_in_second(cons.car())? == wanted {
            selection.push(vm, cons.car());
        }
        Ok(())
    });
    Some(walked.map(|()| selection.finish_with(tail)))
}

fn operate(
    vm: &mut Vm,
    operation: Operation,
    lists: [Value; 2],
    comparison: Comparison,
) -> Result<Value> {
    if let Some(result) = on_short_lists(vm, operation, lists, comparison) {
        return result;
    }
    let (items1, items2) = (lists[0].to_vec()?, lists[1].to_vec()?);
    let both_ways = operation == Operation::ExclusiveOr;
    if !comparison.is_native() {
        let arguments = [(operation as usize).into(), both_ways.into(), lists[0], lists[1]];
        return Err(comparison.hand_over(vm, "%SET-OPERATION", &arguments));
    }
    let (keys1, keys2) = (comparison.keys_of(vm, items1)?, comparison.keys_of(vm, items2)?);
    let marks1 = marks(vm, &keys1, &keys2, false, comparison)?;
    let marks2 = if both_ways { marks(vm, &keys2, &keys1, true, comparison)? } else { Vec::new() };
    assemble(vm, operation, lists, [&marks1, &marks2])
}

fn assemble(
    vm: &mut Vm,
    operation: Operation,
    lists: [Value; 2],
    marks: [&[bool]; 2],
) -> Result<Value> {
    let select = |side: usize, wanted: bool, tail: Value| {
        let mut selection = ListBuilder::default();
        let marked = lists[side].items().zip(marks[side]).filter(|(_, mark)| **mark == wanted);
        marked.for_each(|(item, _)| selection.push(vm, item));
        selection.finish_with(tail)
    };
    let delete = |unwanted: bool| {
        let positions: Vec<usize> =
            (0..marks[0].len()).filter(|&index| marks[0][index] == unwanted).collect();
        delete_positions(lists[0], &positions)
    };
    Ok(match operation {
        Operation::Union => select(0, false, lists[1]),
        Operation::Intersection => select(0, true, Value::NIL),
        Operation::Difference => select(0, false, Value::NIL),
        Operation::ExclusiveOr => select(0, false, select(1, false, Value::NIL)),
        Operation::Subset => marks[0].iter().all(|mark| *mark).into(),
        Operation::UnionInPlace => return nconc(vm, &[delete(true), lists[1]]),
        Operation::IntersectionInPlace => delete(false),
        Operation::DifferenceInPlace => delete(true),
    })
}

builtins!(
    /// Returns the elements of `list1` that are not in `list2`, followed by `list2`.
    #[lisp("UNION")]
    fn union(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::Union, [list1, list2], comparison)
    }

    /// Returns the elements of `list1` that are also in `list2`, in order.
    #[lisp("INTERSECTION")]
    fn intersection(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::Intersection, [list1, list2], comparison)
    }

    /// Returns the elements of `list1` that are not in `list2`, in order.
    #[lisp("SET-DIFFERENCE")]
    fn set_difference(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::Difference, [list1, list2], comparison)
    }

    /// Returns the elements that are in one list but not the other, those of `list1` first.
    #[lisp("SET-EXCLUSIVE-OR")]
    fn set_exclusive_or(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::ExclusiveOr, [list1, list2], comparison)
    }

    /// Like `union`, but may change `list1`.
    #[lisp("NUNION")]
    fn nunion(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::UnionInPlace, [list1, list2], comparison)
    }

    /// Like `intersection`, but may change `list1`.
    #[lisp("NINTERSECTION")]
    fn nintersection(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::IntersectionInPlace, [list1, list2], comparison)
    }

    /// Like `set-difference`, but may change `list1`.
    #[lisp("NSET-DIFFERENCE")]
    fn nset_difference(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::DifferenceInPlace, [list1, list2], comparison)
    }

    /// Like `set-exclusive-or`, but may change `list1`.
    #[lisp("NSET-EXCLUSIVE-OR")]
    fn nset_exclusive_or(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::ExclusiveOr, [list1, list2], comparison)
    }

    /// Returns true if every element of `list1` is in `list2`.
    #[lisp("SUBSETP")]
    fn subsetp(
        vm: &mut Vm,
        list1: Value,
        list2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        operate(vm, Operation::Subset, [list1, list2], comparison)
    }

    /// Returns a list that says whether each of `keys` has a match among `others`.
    #[lisp("%MARK-MATCHES")]
    fn mark_matches(
        vm: &mut Vm,
        keys: Value,
        others: Value,
        swapped: bool,
        test: Callable,
        negated: bool,
    ) -> Result<Value> {
        let comparison = Comparison::by(vm, test.0, negated, Value::NIL);
        if !comparison.is_native() {
            let arguments = [keys, others, swapped.into(), test.0, negated.into()];
            return Err(Error::delegate(vm.system_symbol("%MARK-MATCHES-BY-CALLS"), &arguments));
        }
        let marks = marks(vm, &keys.to_vec()?, &others.to_vec()?, swapped, comparison)?;
        Ok(vm.list_of(marks.into_iter().map(Value::from)))
    }

    /// Finishes a set operation whose marks were made in Lisp.
    #[lisp("%ASSEMBLE-SET")]
    fn assemble_set(
        vm: &mut Vm,
        operation: usize,
        list1: Value,
        list2: Value,
        marks1: Value,
        marks2: Value,
    ) -> Result<Value> {
        let truths = |marks: Value| {
            marks.to_vec().map(|marks| marks.into_iter().map(Value::is_true).collect::<Vec<_>>())
        };
        let operation = Operation::ALL[operation % Operation::ALL.len()];
        assemble(vm, operation, [list1, list2], [&truths(marks1)?, &truths(marks2)?])
    }
);
