//! The `:test`, `:test-not` and `:key` arguments that list and sequence functions share.
//!
//! When they are all builtins the work is done in Rust. Otherwise the builtin
//! hands over to a loop in `lisp/lib`, which takes them as plain arguments.

use hashbrown::HashTable;

use super::prelude::*;
use crate::data::objects::equality::Test;
use crate::data::objects::hash::{Hash, widened};

/// A keyword argument that names a function.
pub type Callback = OrNil<Callable>;

impl Callback {
    /// The function, or NIL.
    pub fn value(self) -> Value {
        self.0.map_or(Value::NIL, |function| function.0)
    }
}

/// Whether Rust can call this function, or NIL for none, without running any Lisp.
pub fn is_native(function: Value) -> bool {
    function.is_nil() || function.builtin_index().is_some()
}

/// How two elements are compared.
#[derive(Clone, Copy)]
pub struct Comparison {
    /// NIL for `eql`.
    test: Value,
    /// The test, if it is one of the four equalities and is not negated.
    pub equality: Option<Test>,
    pub key: Value,
    negated: bool,
}

impl Comparison {
    #[inline]
    pub fn new(vm: &Vm, key: Callback, test: Callback, test_not: Callback) -> Result<Comparison> {
        match (test.0, test_not.0) {
            (None, None) => Ok(Comparison {
                test: Value::NIL,
                equality: Some(Test::Eql),
                key: key.value(),
                negated: false,
            }),
            (Some(_), Some(_)) => Err(Fault::TestAndTestNot.raise()),
            (Some(test), None) => Ok(Comparison::by(vm, test.0, false, key.value())),
            (None, Some(test)) => Ok(Comparison::by(vm, test.0, true, key.value())),
        }
    }

    pub fn by(vm: &Vm, test: Value, negated: bool, key: Value) -> Comparison {
        Comparison {
            test,
            equality: Test::designated_by(vm, test).filter(|_| !negated),
            key,
            negated,
        }
    }

    #[inline]
    pub fn is_native(&self) -> bool {
        is_native(self.test) && is_native(self.key)
    }

    #[inline(always)]
    pub fn key_of(&self, vm: &mut Vm, element: Value) -> Result<Value> {
        if self.key.is_nil() { Ok(element) } else { vm.call(self.key, &[element]) }
    }

    /// Replaces each element by its key.
    pub fn keys_of(&self, vm: &mut Vm, mut elements: Vec<Value>) -> Result<Vec<Value>> {
        for element in elements.iter_mut().filter(|_| self.key.is_true()) {
            *element = self.key_of(vm, *element)?;
        }
        Ok(elements)
    }

    /// Tests two keys.
    #[inline(always)]
    pub fn holds(&self, vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        match self.equality {
            Some(equality) => equality.holds(vm, a, b),
            None => Ok(vm.call(self.test, &[a, b])?.is_true() != self.negated),
        }
    }

    /// Calls the library's function `name` with `arguments` and then `test key negated`.
    pub fn hand_over(&self, vm: &Vm, name: &str, arguments: &[Value]) -> Error {
        let test = self.test.non_nil().unwrap_or_else(|| vm.symbol(sym::EQL).original.get());
        let arguments = [arguments, &[test, self.key, self.negated.into()]].concat();
        Error::delegate(vm.system_symbol(name), &arguments)
    }
}

/// Which elements a function is looking for.
#[derive(Clone, Copy)]
pub struct Matcher {
    /// `None` if the test is a predicate of the element alone.
    item: Option<Value>,
    comparison: Comparison,
    /// Whether the item matches only its very self.
    by_identity: bool,
}

impl Matcher {
    #[inline]
    pub fn item(
        vm: &Vm,
        item: Value,
        key: Callback,
        test: Callback,
        test_not: Callback,
    ) -> Result<Matcher> {
        Ok(Matcher::comparing(item, Comparison::new(vm, key, test, test_not)?))
    }

    #[inline]
    pub fn comparing(item: Value, comparison: Comparison) -> Matcher {
        let by_identity = comparison.key.is_nil()
            && comparison.equality.is_some_and(|test| test.is_identity_for(item));
        Matcher { item: Some(item), comparison, by_identity }
    }

    pub fn satisfying(predicate: Callable, key: Callback) -> Matcher {
        let comparison =
            Comparison { test: predicate.0, equality: None, key: key.value(), negated: false };
        Matcher { item: None, comparison, by_identity: false }
    }

    pub fn failing(predicate: Callable, key: Callback) -> Matcher {
        let mut matcher = Matcher::satisfying(predicate, key);
        matcher.comparison.negated = true;
        matcher
    }

    #[inline]
    pub fn is_native(&self) -> bool {
        self.comparison.is_native()
    }

    /// The item, if nothing else can match.
    #[inline]
    pub fn identical(&self) -> Option<Value> {
        self.item.filter(|_| self.by_identity)
    }

    #[inline(always)]
    pub fn matches(&self, vm: &mut Vm, element: Value) -> Result<bool> {
        if self.by_identity {
            Ok(self.item == Some(element))
        } else if let (Some(item), Some(equality), Value::NIL) =
            (self.item, self.comparison.equality, self.comparison.key)
        {
            equality.holds(vm, item, element)
        } else {
            self.passes_test(vm, element)
        }
    }

    /// The same as `matches`, where a call matters less than the size of the loop.
    #[inline(never)]
    pub fn passes_test(&self, vm: &mut Vm, element: Value) -> Result<bool> {
        let key = self.comparison.key_of(vm, element)?;
        match self.item {
            Some(item) => self.comparison.holds(vm, item, key),
            None => Ok(vm.call(self.comparison.test, &[key])?.is_true() != self.comparison.negated),
        }
    }

    /// Calls the library's function `name` with `arguments` and then `item unary test key negated`.
    pub fn hand_over(&self, vm: &Vm, name: &str, arguments: &[Value]) -> Error {
        let arguments =
            [arguments, &[self.item.unwrap_or_default(), self.item.is_none().into()]].concat();
        self.comparison.hand_over(vm, name, &arguments)
    }
}

/// A collection of keys that is searched again and again. It is hashed if the
/// test allows that and there are enough keys to repay it.
pub struct KeySet {
    comparison: Comparison,
    /// Whether the test takes the stored key first, and the one looked for second.
    stored_first: bool,
    keys: Vec<Value>,
    index: Option<(Test, HashTable<(u64, Value)>)>,
}

impl KeySet {
    const LEAST_HASHED: usize = 32;

    /// `traffic` is the lesser of the number of keys and the number of searches.
    pub fn new(comparison: Comparison, stored_first: bool, traffic: usize) -> KeySet {
        let test = comparison.equality.filter(|_| traffic >= Self::LEAST_HASHED);
        KeySet {
            comparison,
            stored_first,
            keys: Vec::with_capacity(if test.is_some() { 0 } else { traffic }),
            index: test.map(|test| (test, HashTable::new())),
        }
    }

    pub fn extend(&mut self, vm: &mut Vm, keys: &[Value]) -> Result<()> {
        if self.index.is_none() {
            self.keys.extend_from_slice(keys);
            return Ok(());
        }
        keys.iter().try_for_each(|key| self.insert(vm, *key))
    }

    pub fn insert(&mut self, vm: &mut Vm, key: Value) -> Result<()> {
        if self.index.is_none() {
            self.keys.push(key);
        } else if !self.contains(vm, key)?
            && let Some((test, table)) = &mut self.index
        {
            let hash = widened(Hash::of(*test, key).code);
            table.insert_unique(hash, (hash, key), |entry| entry.0);
        }
        Ok(())
    }

    pub fn contains(&self, vm: &mut Vm, key: Value) -> Result<bool> {
        if let Some((test, table)) = &self.index {
            let hash = widened(Hash::of(*test, key).code);
            for (_, stored) in table.iter_hash(hash).filter(|entry| entry.0 == hash) {
                if test.holds(vm, key, *stored)? {
                    return Ok(true);
                }
            }
        }
        if self.keys.len() >= Self::LEAST_HASHED {
            vm.poll()?;
        }
        if self.comparison.equality.is_some_and(|test| test.is_identity_for(key)) {
            return Ok(self.keys.contains(&key));
        }
        for &stored in &self.keys {
            let (a, b) = if self.stored_first { (stored, key) } else { (key, stored) };
            if self.comparison.holds(vm, a, b)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
