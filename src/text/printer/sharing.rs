//! The `#1=` and `#1#` labels of `*print-circle*`.

use std::cell::Cell;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::data::error::Result;
use crate::data::heap::{Elements, Value};
use crate::data::objects::table::Table;
use crate::data::pathname::Pathname;
use crate::runtime::Vm;

/// The objects that occur more than once. They stay in place, because they are older than
/// the printer's checkpoint.
pub struct Labels {
    /// Each with its number, once it has been printed.
    shared: FxHashMap<Value, Option<usize>>,
    used: usize,
}

pub enum Label {
    Definition(usize),
    Reference(usize),
}

impl Labels {
    pub fn find(vm: &Vm, mut pending: Vec<Value>) -> Result<Labels> {
        let mut is_shared = FxHashMap::default();
        while let Some(object) = pending.pop() {
            if !has_identity(vm, object) {
                continue;
            }
            match is_shared.entry(object) {
                Entry::Occupied(mut seen) => *seen.get_mut() = true,
                Entry::Vacant(unseen) => {
                    unseen.insert(false);
                    push_parts(object, &mut pending);
                }
            }
            if is_shared.len().is_multiple_of(1 << 16) {
                vm.poll()?;
            }
        }
        let shared = is_shared
            .into_iter()
            .filter_map(|(object, is_shared)| is_shared.then_some((object, None)));
        Ok(Labels { shared: shared.collect(), used: 0 })
    }

    pub fn is_shared(&self, object: Value) -> bool {
        self.shared.contains_key(&object)
    }

    /// The label of a shared object that is about to be printed.
    pub fn label(&mut self, object: Value) -> Option<Label> {
        let number = self.shared.get_mut(&object)?;
        Some(number.map(Label::Reference).unwrap_or_else(|| {
            self.used += 1;
            Label::Definition(*number.insert(self.used))
        }))
    }
}

/// Whether reading the object's text twice would make two objects.
fn has_identity(vm: &Vm, object: Value) -> bool {
    if object.is_symbol() {
        return vm.symbol(object).package.get().is_nil();
    }
    let is_container =
        object.is_cons() || object.as_array().is_some() || object.as_instance().is_some();
    is_container || object.foreign::<Table>().is_some() || object.foreign::<Pathname>().is_some()
}

fn push_parts(object: Value, pending: &mut Vec<Value>) {
    if let Some(cons) = object.as_cons() {
        pending.extend([cons.cdr(), cons.car()]);
    } else if let Some(Elements::Any(cells)) = object.as_array().map(|array| array.active()) {
        pending.extend(cells.iter().map(Cell::get));
    } else if let Some(instance) = object.as_instance() {
        pending.extend(instance.slots.iter().map(Cell::get));
    } else if let Some(table) = object.foreign::<Table>() {
        pending.extend(table.entries().flat_map(|(key, value)| [key, value]));
    }
}
