//! Comparing elements with each other: `mismatch`, `search` and `remove-duplicates`.

use super::basics::join;
use super::result_type::ResultType;
use super::scan::Action;
use super::{Span, as_elements};
use crate::data::heap::Elements;
use crate::stdlib::matching::{Callback, Comparison, KeySet};
use crate::stdlib::prelude::*;

/// The keys of a span's elements, ready for indexing.
fn keys(vm: &mut Vm, span: Span, comparison: Comparison) -> Result<Elements> {
    if comparison.key.is_nil() {
        return span.indexable(vm);
    }
    let keys = comparison.keys_of(vm, span.to_vec(vm)?)?;
    Ok(as_elements(vm, &keys))
}

/// How many pairs match before the first that does not.
fn matching_run(
    vm: &mut Vm,
    comparison: Comparison,
    pairs: impl Iterator<Item = (Value, Value)>,
) -> Result<usize> {
    let mut run = 0;
    for (a, b) in pairs {
        if !comparison.holds(vm, a, b)? {
            break;
        }
        run += 1;
    }
    Ok(run)
}

/// Calls `name` with the elements of both spans as lists, `start` and `from-end`.
fn hand_over(
    vm: &mut Vm,
    name: &str,
    spans: [Span; 2],
    start: usize,
    from_end: bool,
    comparison: Comparison,
) -> Result<Option<usize>> {
    let (first, second) =
        (join(vm, ResultType::LIST, &spans[..1])?, join(vm, ResultType::LIST, &spans[1..])?);
    Err(comparison.hand_over(vm, name, &[first, second, start.into(), from_end.into()]))
}

/// The positions of the duplicates among `keys`, in rising order.
fn duplicates(
    vm: &mut Vm,
    keys: &[Value],
    from_end: bool,
    comparison: Comparison,
) -> Result<Vec<usize>> {
    let (mut seen, mut positions) = (KeySet::new(comparison, from_end, keys.len()), Vec::new());
    for step in 0..keys.len() {
        let position = if from_end { step } else { keys.len() - 1 - step };
        let is_duplicate = seen.contains(vm, keys[position])?;
        if is_duplicate {
            positions.push(position);
        }
        // With a test that is not transitive, CLISP compares with later duplicates too.
        if !is_duplicate || (!from_end && comparison.equality.is_none()) {
            seen.insert(vm, keys[position])?;
        }
    }
    positions.sort_unstable();
    Ok(positions)
}

fn drop_duplicates(
    vm: &mut Vm,
    action: Action,
    span: Span,
    from_end: bool,
    comparison: Comparison,
) -> Result<Value> {
    if !comparison.is_native() {
        let elements = join(vm, ResultType::LIST, &[span])?;
        let arguments =
            [action.code(), span.sequence, elements, span.start.into(), from_end.into()];
        return Err(comparison.hand_over(vm, "%DROP-DUPLICATES", &arguments));
    }
    let keys = comparison.keys_of(vm, span.to_vec(vm)?)?;
    let mut positions = duplicates(vm, &keys, from_end, comparison)?;
    positions.iter_mut().for_each(|position| *position += span.start);
    action.apply(vm, span.sequence, &positions)
}

builtins!(
    /// Returns the index in `sequence1` where the two first differ, or NIL if they match.
    #[lisp("MISMATCH")]
    fn mismatch(
        vm: &mut Vm,
        sequence1: Value,
        sequence2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        let (span1, span2) =
            (Span::new(sequence1, start1, end1)?, Span::new(sequence2, start2, end2)?);
        let from_end = from_end == Some(true);
        if !comparison.is_native() {
            return hand_over(vm, "%MISMATCH", [span1, span2], span1.start, from_end, comparison);
        }
        let (keys1, keys2) =
            (keys(vm, span1, comparison)?.iter(), keys(vm, span2, comparison)?.iter());
        let run = match from_end {
            true => matching_run(vm, comparison, keys1.rev().zip(keys2.rev()))?,
            false => matching_run(vm, comparison, keys1.zip(keys2))?,
        };
        let position = span1.start + if from_end { span1.len() - run } else { run };
        Ok((run < span1.len().max(span2.len())).then_some(position))
    }

    /// Returns the index in `sequence2` where `sequence1` first occurs, or NIL.
    #[lisp("SEARCH")]
    fn search(
        vm: &mut Vm,
        sequence1: Value,
        sequence2: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        let (pattern, text) =
            (Span::new(sequence1, start1, end1)?, Span::new(sequence2, start2, end2)?);
        let (start, from_end) = (text.start, from_end == Some(true));
        if !comparison.is_native() {
            return hand_over(vm, "%SEARCH", [pattern, text], start, from_end, comparison);
        }
        let (pattern, text) = (keys(vm, pattern, comparison)?, keys(vm, text, comparison)?);
        let Some(last) = text.len().checked_sub(pattern.len()) else { return Ok(None) };
        for offset in (0..=last).map(|step| if from_end { last - step } else { step }) {
            // Most places fail at the first element, which needs no walk along the two.
            if let (Some(wanted), Some(found)) = (pattern.get(0), text.get(offset))
                && !comparison.holds(vm, wanted, found)?
            {
                continue;
            }
            let others = pattern.iter().zip(text.slice(offset, usize::MAX).iter()).skip(1);
            if matching_run(vm, comparison, others)? + 1 >= pattern.len() {
                return Ok(Some(start + offset));
            }
            vm.poll()?;
        }
        Ok(None)
    }

    /// Returns `sequence` with only the last of each set of matching elements, or with
    /// `from-end` only the first.
    #[lisp("REMOVE-DUPLICATES")]
    fn remove_duplicates(
        vm: &mut Vm,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        drop_duplicates(
            vm,
            Action::Remove,
            Span::new(sequence, start, end)?,
            from_end == Some(true),
            comparison,
        )
    }

    /// Like `remove-duplicates`, but may change `sequence`.
    #[lisp("DELETE-DUPLICATES")]
    fn delete_duplicates(
        vm: &mut Vm,
        sequence: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
        #[key] from_end: Option<bool>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        drop_duplicates(
            vm,
            Action::Delete,
            Span::new(sequence, start, end)?,
            from_end == Some(true),
            comparison,
        )
    }

    /// Returns the positions of the duplicates in the list `keys`, the first of which is at
    /// `start`.
    #[lisp("%DUPLICATE-POSITIONS")]
    fn duplicate_positions(
        vm: &mut Vm,
        keys: Value,
        start: usize,
        from_end: bool,
        test: Callable,
        negated: bool,
    ) -> Result<Value> {
        let comparison = Comparison::by(vm, test.0, negated, Value::NIL);
        if !comparison.is_native() {
            let arguments = [keys, start.into(), from_end.into(), test.0, negated.into()];
            return Err(Error::delegate(
                vm.system_symbol("%DUPLICATE-POSITIONS-BY-CALLS"),
                &arguments,
            ));
        }
        let positions = duplicates(vm, &keys.to_vec()?, from_end, comparison)?;
        Ok(vm.list_of(positions.into_iter().map(|position| (start + position).into())))
    }
);
