//! Equality and hash tables.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::prelude::*;
use crate::data::heap::{Trace, Tracer};
use crate::data::objects::equality::{self, Test};
use crate::data::objects::hash::Hash;
use crate::data::objects::table::Table;

impl LispType for Table {
    const TYPE: &'static str = "hash-table";
}

/// A number for each instance that has been asked for one. Its address would change, and its slots
/// may, but its `sxhash` must not.
#[derive(Default)]
struct Identities {
    numbers: RefCell<FxHashMap<Value, usize>>,
    given: Cell<usize>,
}

impl Identities {
    fn code_of(&self, instance: Value) -> usize {
        let next = || {
            self.given.update(|given| given + 1);
            self.given.get()
        };
        *self.numbers.borrow_mut().entry(instance).or_insert_with(next)
    }
}

// SAFETY: the instances are followed or forgotten after each collection.
unsafe impl Trace for Identities {
    fn trace(&self, _: &mut Tracer) {}

    fn forget_dead(&self, tracer: &Tracer) {
        let moved = |(instance, number)| Some((tracer.survivor(instance)?, number));
        self.numbers.replace(self.numbers.take().into_iter().filter_map(moved).collect());
    }
}

builtins!(
    /// Returns true if `a` and `b` are the very same object.
    #[lisp("EQ")]
    fn eq(_vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        Ok(a == b)
    }

    /// Returns true if `a` and `b` are `eq`, or are numbers of the same type and value.
    #[lisp("EQL")]
    fn eql(_vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        Ok(equality::eql(a, b))
    }

    /// Returns true if `a` and `b` are `eql`, or are lists or strings with `equal` parts.
    #[lisp("EQUAL")]
    fn equal(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        equality::equal(vm, a, b)
    }

    /// Like `equal`, but also looks inside arrays, structures and hash tables, and
    /// ignores letter case and the types of numbers.
    #[lisp("EQUALP")]
    fn equalp(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        equality::equalp(vm, a, b)
    }

    /// Returns a non-negative integer that is the same for objects that are `equal`.
    #[lisp("SXHASH")]
    fn sxhash(vm: &mut Vm, object: Value) -> Result<usize> {
        if object.as_instance().is_some() {
            return Ok(vm.part::<Identities>().code_of(object));
        }
        // Similar symbols hash alike.
        Ok(Hash::lasting(if object.is_symbol() { vm.name_string(object) } else { object }) as usize)
    }

    /// Returns an empty hash table. `test` is `eq`, `eql` (the default), `equal` or `equalp`.
    #[lisp("MAKE-HASH-TABLE")]
    fn make_hash_table(
        vm: &mut Vm,
        #[key] test: Option<Value>,
        #[key] _size: Option<usize>,
        #[key] _rehash_size: Option<Num>,
        #[key] _rehash_threshold: Option<Num>,
        #[key] initial_contents: OrNil<Value>,
    ) -> Result<Handle<Table>> {
        let designator = test.unwrap_or(sym::EQL);
        let Some(test) = Test::designated_by(vm, designator).or_else(|| test_named(vm, designator))
        else {
            return Err(Fault::BadHashTest { test: designator }
                .raise()
                .expecting(designator, "(member eq eql equal equalp)"));
        };
        let table = vm.foreign(Table::new(test));
        for entry in initial_contents.0.unwrap_or_default().to_vec()?.into_iter().rev() {
            table.insert(vm, entry.first()?, entry.cdr())?;
        }
        Ok(table)
    }

    /// Returns true if `object` is a hash table.
    #[lisp("HASH-TABLE-P")]
    fn hash_table_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.foreign::<Table>().is_some())
    }

    /// Returns the value under `key`, or else `default`, and whether the key was there.
    #[lisp("GETHASH")]
    fn gethash(
        vm: &mut Vm,
        key: Value,
        table: Handle<Table>,
        default: Option<Value>,
    ) -> Result<(Value, bool)> {
        let found = table.get(vm, key)?;
        Ok((found.or(default).unwrap_or_default(), found.is_some()))
    }

    /// Stores `value` under `key`.
    #[lisp("(SETF GETHASH)")]
    fn set_gethash(
        vm: &mut Vm,
        value: Value,
        key: Value,
        table: Handle<Table>,
        _default: Option<Value>,
    ) -> Result<Value> {
        table.insert(vm, key, value)?;
        Ok(value)
    }

    /// Removes the entry under `key`, and returns true if there was one.
    #[lisp("REMHASH")]
    fn remhash(vm: &mut Vm, key: Value, table: Handle<Table>) -> Result<bool> {
        table.remove(vm, key)
    }

    /// Removes every entry, and returns the table.
    #[lisp("CLRHASH")]
    fn clrhash(_vm: &mut Vm, table: Handle<Table>) -> Result<Handle<Table>> {
        table.clear();
        Ok(table)
    }

    /// Returns the number of entries.
    #[lisp("HASH-TABLE-COUNT")]
    fn hash_table_count(_vm: &mut Vm, table: Handle<Table>) -> Result<usize> {
        Ok(table.len())
    }

    /// Returns a number of entries that the table has room for.
    #[lisp("HASH-TABLE-SIZE")]
    fn hash_table_size(_vm: &mut Vm, table: Handle<Table>) -> Result<usize> {
        Ok(table.len().next_power_of_two())
    }

    /// Returns the name of the table's test.
    #[lisp("HASH-TABLE-TEST")]
    fn hash_table_test(_vm: &mut Vm, table: Handle<Table>) -> Result<Value> {
        Ok(table.test.name())
    }

    /// Returns the factor by which a full table grows.
    #[lisp("HASH-TABLE-REHASH-SIZE")]
    fn hash_table_rehash_size(_vm: &mut Vm, _table: Handle<Table>) -> Result<Value> {
        Ok(2.0.into())
    }

    /// Returns how full a table gets before it grows.
    #[lisp("HASH-TABLE-REHASH-THRESHOLD")]
    fn hash_table_rehash_threshold(_vm: &mut Vm, _table: Handle<Table>) -> Result<Value> {
        Ok(0.875.into())
    }

    /// Steps through a table. Given T and then its own first value, returns a cursor, a key
    /// and a value, or NIL at the end.
    #[lisp("%NEXT-ENTRY")]
    fn next_entry(
        _vm: &mut Vm,
        table: Handle<Table>,
        cursor: Value,
    ) -> Result<Option<(usize, Value, Value)>> {
        Ok(cursor
            .non_nil()
            .and_then(|_| table.entry_below(cursor.as_index().unwrap_or(usize::MAX))))
    }
);

/// Accepts the names that a printed table shows, such as `FASTHASH-EQUAL`.
fn test_named(vm: &Vm, designator: Value) -> Option<Test> {
    let name = vm.name_of(designator)?.trim_start_matches("FASTHASH-");
    [Test::Eq, Test::Eql, Test::Equal, Test::Equalp]
        .into_iter()
        .find(|test| vm.name_of(test.name()) == Some(name))
}
