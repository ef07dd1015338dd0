//! Conses as trees. Every walk keeps its own stack, so depth costs no Rust stack.

use super::building::CONS_BYTES;
use super::find_cons;
use crate::data::heap::Cons;
use crate::stdlib::matching::{Callback, Comparison, Matcher};
use crate::stdlib::prelude::*;

/// Stops a walk that would never end.
struct Guard {
    /// A path with more conses than the whole heap has must go round a ring.
    longest_path: usize,
    steps: u16,
}

impl Guard {
    fn new(vm: &Vm) -> Guard {
        Guard { longest_path: vm.bytes() / CONS_BYTES + usize::from(u16::MAX), steps: 0 }
    }

    #[inline(always)]
    fn step(&mut self, vm: &Vm, tree: Value, depth: usize) -> Result<()> {
        self.steps = self.steps.wrapping_add(1);
        match self.steps {
            1.. => Ok(()),
            0 if depth > self.longest_path => Err(Fault::CircularTree { tree }.raise()),
            0 => vm.poll(),
        }
    }
}

/// Replaces each subtree for which `replacement` gives one. Unchanged parts are shared.
fn rewrite(
    vm: &mut Vm,
    tree: Value,
    in_place: bool,
    mut replacement: impl FnMut(&mut Vm, Value) -> Result<Option<Value>>,
) -> Result<Value> {
    let mut guard = Guard::new(vm);
    // The conses above the current subtree, each with its new car once that is known.
    let mut path: Vec<(Cons, Option<Value>)> = Vec::with_capacity(32);
    let mut subtree = tree;
    loop {
        guard.step(vm, tree, path.len())?;
        let mut finished = match (replacement(vm, subtree)?, subtree.as_cons()) {
            (None, Some(cons)) => {
                path.push((cons, None));
                subtree = cons.car();
                continue;
            }
            (new, _) => new.unwrap_or(subtree),
        };
        subtree = loop {
            match path.pop() {
                None => return Ok(finished),
                Some((cons, None)) => {
                    path.push((cons, Some(finished)));
                    break cons.cdr();
                }
                Some((cons, Some(car)))
                    if in_place || (car, finished) == (cons.car(), cons.cdr()) =>
                {
                    cons.set_car(car);
                    cons.set_cdr(finished);
                    finished = cons.into();
                }
                Some((_, Some(car))) => finished = vm.cons(car, finished),
            }
        };
    }
}

fn substitute(
    vm: &mut Vm,
    new: Value,
    tree: Value,
    in_place: bool,
    matcher: Matcher,
) -> Result<Value> {
    if !matcher.is_native() {
        return Err(matcher.hand_over(vm, "%SUBST", &[new, tree, in_place.into()]));
    }
    rewrite(vm, tree, in_place, |vm, subtree| Ok(matcher.matches(vm, subtree)?.then_some(new)))
}

fn substitute_all(
    vm: &mut Vm,
    alist: Value,
    tree: Value,
    in_place: bool,
    comparison: Comparison,
) -> Result<Value> {
    if !comparison.is_native() {
        return Err(comparison.hand_over(vm, "%SUBLIS", &[alist, tree, in_place.into()]));
    }
    // The usual keys, which are symbols, can be compared as plain words.
    let is_plain = |entry: Value| {
        entry.is_cons() && comparison.equality.is_some_and(|test| test.is_identity_for(entry.car()))
    };
    if comparison.key.is_nil() && alist.is_proper_list() && alist.items().all(is_plain) {
        return rewrite(vm, tree, in_place, |_, subtree| {
            Ok(alist.items().find(|entry| entry.car() == subtree).map(Value::cdr))
        });
    }
    rewrite(vm, tree, in_place, |vm, subtree| {
        let key = comparison.key_of(vm, subtree)?;
        let tail = find_cons(alist, |tail| {
            Ok(tail.car().is_true() && comparison.holds(vm, key, tail.car().first()?)?)
        })?;
        Ok(tail.map(|tail| tail.car().cdr()))
    })
}

builtins!(
    /// Returns a copy of `tree` that shares no conses with it.
    #[lisp("COPY-TREE")]
    fn copy_tree(vm: &mut Vm, tree: Value) -> Result<Value> {
        let copy_of = |cons: Cons| vm.cons(cons.car(), cons.cdr());
        let Some(root) = tree.as_cons().map(copy_of) else { return Ok(tree) };
        let mut guard = Guard::new(vm);
        // New conses whose fields still point into the old tree, each with its depth.
        let (mut unfinished, mut next) = (Vec::new(), Some((root, 0)));
        while let Some((copy, depth)) = next.take().or_else(|| unfinished.pop()) {
            guard.step(vm, tree, depth)?;
            let Some(cons) = copy.as_cons() else { continue };
            if let Some(cdr) = cons.cdr().as_cons().map(copy_of) {
                cons.set_cdr(cdr);
                next = Some((cdr, depth + 1));
            }
            if let Some(car) = cons.car().as_cons().map(copy_of) {
                cons.set_car(car);
                unfinished.extend(next.replace((car, depth + 1)));
            }
        }
        Ok(root)
    }

    /// Returns true if the trees have the same shape and matching leaves.
    #[lisp("TREE-EQUAL")]
    fn tree_equal(
        vm: &mut Vm,
        tree1: Value,
        tree2: Value,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<bool> {
        let comparison = Comparison::new(vm, OrNil(None), test, test_not)?;
        if !comparison.is_native() {
            return Err(comparison.hand_over(vm, "%TREE-EQUAL", &[tree1, tree2]));
        }
        let (mut guard, mut pending) = (Guard::new(vm), vec![(tree1, tree2, 0)]);
        while let Some((a, b, depth)) = pending.pop() {
            guard.step(vm, tree1, depth)?;
            match (a.is_cons(), b.is_cons()) {
                (true, true) => {
                    pending.extend([(a.cdr(), b.cdr(), depth + 1), (a.car(), b.car(), depth + 1)])
                }
                (false, false) if comparison.holds(vm, a, b)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Returns `tree` with `new` in place of each part that matches `old`.
    #[lisp("SUBST")]
    fn subst(
        vm: &mut Vm,
        new: Value,
        old: Value,
        tree: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, old, key, test, test_not)?;
        substitute(vm, new, tree, false, matcher)
    }

    /// Returns `tree` with `new` in place of each part that satisfies `predicate`.
    #[lisp("SUBST-IF")]
    fn subst_if(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        tree: Value,
        #[key] key: Callback,
    ) -> Result<Value> {
        substitute(vm, new, tree, false, Matcher::satisfying(predicate, key))
    }

    /// Returns `tree` with `new` in place of each part that does not satisfy `predicate`.
    #[lisp("SUBST-IF-NOT")]
    fn subst_if_not(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        tree: Value,
        #[key] key: Callback,
    ) -> Result<Value> {
        substitute(vm, new, tree, false, Matcher::failing(predicate, key))
    }

    /// Changes `tree` by putting `new` in place of each part that matches `old`.
    #[lisp("NSUBST")]
    fn nsubst(
        vm: &mut Vm,
        new: Value,
        old: Value,
        tree: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let matcher = Matcher::item(vm, old, key, test, test_not)?;
        substitute(vm, new, tree, true, matcher)
    }

    /// Changes `tree` by putting `new` in place of each part that satisfies `predicate`.
    #[lisp("NSUBST-IF")]
    fn nsubst_if(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        tree: Value,
        #[key] key: Callback,
    ) -> Result<Value> {
        substitute(vm, new, tree, true, Matcher::satisfying(predicate, key))
    }

    /// Changes `tree` by putting `new` in place of each part that does not satisfy `predicate`.
    #[lisp("NSUBST-IF-NOT")]
    fn nsubst_if_not(
        vm: &mut Vm,
        new: Value,
        predicate: Callable,
        tree: Value,
        #[key] key: Callback,
    ) -> Result<Value> {
        substitute(vm, new, tree, true, Matcher::failing(predicate, key))
    }

    /// Returns `tree` with each part that is a key of `alist` replaced by that key's value.
    #[lisp("SUBLIS")]
    fn sublis(
        vm: &mut Vm,
        alist: Value,
        tree: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        substitute_all(vm, alist, tree, false, comparison)
    }

    /// Like `sublis`, but changes `tree` itself.
    #[lisp("NSUBLIS")]
    fn nsublis(
        vm: &mut Vm,
        alist: Value,
        tree: Value,
        #[key] key: Callback,
        #[key] test: Callback,
        #[key] test_not: Callback,
    ) -> Result<Value> {
        let comparison = Comparison::new(vm, key, test, test_not)?;
        substitute_all(vm, alist, tree, true, comparison)
    }
);
