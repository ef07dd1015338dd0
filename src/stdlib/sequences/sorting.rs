//! Sorting. It is always stable, and it moves the elements rather than the
//! conses, so that a variable which held a list holds the sorted one, as in CLISP.

use super::Span;
use crate::stdlib::matching::{Callback, is_native};
use crate::stdlib::prelude::*;

/// A key, and the element that it came from.
type Entry = (Value, Value);

/// A merge sort of our own, because the predicate may fail or be no ordering at all.
/// It makes the same comparisons as CLISP's.
fn merge_sort(
    vm: &mut Vm,
    entries: &mut [Entry],
    spare: &mut Vec<Entry>,
    predicate: Value,
) -> Result<()> {
    const WORTH_A_POLL: usize = 1024;
    let (length, middle) = (entries.len(), entries.len() / 2);
    if length < 2 {
        return Ok(());
    }
    merge_sort(vm, &mut entries[..middle], spare, predicate)?;
    merge_sort(vm, &mut entries[middle..], spare, predicate)?;
    if length >= WORTH_A_POLL {
        vm.poll()?;
    }
    spare.clear();
    spare.extend_from_slice(&entries[..middle]);
    let (mut next, mut right) = (0, middle);
    for &left in spare.iter() {
        while right < length && vm.call(predicate, &[entries[right].0, left.0])?.is_true() {
            entries[next] = entries[right];
            (next, right) = (next + 1, right + 1);
        }
        entries[next] = left;
        next += 1;
    }
    Ok(())
}

fn sort_entries(
    vm: &mut Vm,
    span: Span,
    mut entries: Vec<Entry>,
    predicate: Value,
) -> Result<Value> {
    let all_fixnums = entries.iter().all(|entry| entry.0.is_fixnum());
    match vm.builtin_name(predicate) {
        Some(sym::LESS) if all_fixnums => entries.sort_by_key(|entry| entry.0.bits() as i64),
        Some(sym::GREATER) if all_fixnums => entries.sort_by_key(|entry| !(entry.0.bits() as i64)),
        _ => merge_sort(vm, &mut entries, &mut Vec::new(), predicate)?,
    }
    span.store(entries.into_iter().map(|entry| entry.1))?;
    Ok(span.sequence)
}

builtins!(
    /// Rearranges `sequence` so that no element is before the one in front of it by
    /// `predicate`, such as `<`. Ties keep their order.
    #[lisp("SORT")]
    fn sort(
        vm: &mut Vm,
        sequence: Value,
        predicate: Callable,
        #[key] key: Callback,
    ) -> Result<Value> {
        let (span, key) = (Span::whole(sequence)?, key.value());
        if span.len() < 2 {
            return Ok(sequence);
        }
        let items = span.to_vec(vm)?;
        if !is_native(predicate.0) || !is_native(key) {
            let arguments =
                [sequence, vm.vector(&items), predicate.0, key, is_native(predicate.0).into()];
            return Err(Error::delegate(vm.system_symbol("%SORT"), &arguments));
        }
        let entry = |item| Ok((if key.is_nil() { item } else { vm.call(key, &[item])? }, item));
        let entries = items.into_iter().map(entry).collect::<Result<_>>()?;
        sort_entries(vm, span, entries, predicate.0)
    }

    /// The same as `sort`, which is stable too.
    #[lisp("STABLE-SORT")]
    fn stable_sort(
        vm: &mut Vm,
        sequence: Value,
        predicate: Callable,
        #[key] key: Callback,
    ) -> Result<Value> {
        sort(vm, sequence, predicate, key)
    }

    /// Fills `sequence` with `items` in the order of their `keys`.
    #[lisp("%SORT-BY-KEYS")]
    fn sort_by_keys(
        vm: &mut Vm,
        sequence: Value,
        items: Value,
        keys: Value,
        predicate: Callable,
    ) -> Result<Value> {
        let entries = Span::whole(keys)?.items().zip(Span::whole(items)?.items()).collect();
        sort_entries(vm, Span::whole(sequence)?, entries, predicate.0)
    }
);
