//! The expansions of the user's macros, which are kept from a function's definition on.
//!
//! A function may be compiled long after it is defined, and more than once. A macro that has been
//! redefined meanwhile, or one with side effects, must make no difference to it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::heap::{Heap, Value};

pub struct Expansions {
    /// A cell with an alist from forms to expansions, newest first. All the functions that are
    /// written in one top-level form share it.
    pub shared: Value,
    /// Unbound for a form that has no one expansion.
    by_form: FxHashMap<Value, Value>,
    /// The forms that this analysis has met, and those of them that were under local macros.
    seen: FxHashSet<Value>,
    seen_under_macros: FxHashSet<Value>,
}

impl Expansions {
    pub fn new(heap: &Heap, shared: Option<Value>) -> Expansions {
        let shared = shared.unwrap_or_else(|| heap.cell(Value::NIL));
        let mut by_form = FxHashMap::default();
        for entry in shared.outside_cell().items() {
            by_form.entry(entry.car()).or_insert(entry.cdr());
        }
        Expansions {
            shared,
            by_form,
            seen: Default::default(),
            seen_under_macros: Default::default(),
        }
    }

    /// One form can stand in several places, where local macros give it different meanings.
    fn is_ambiguous(&self, form: Value, is_under_macros: bool) -> bool {
        self.seen_under_macros.contains(&form) || (is_under_macros && self.seen.contains(&form))
    }

    fn note(&mut self, form: Value, is_under_macros: bool) {
        self.seen.insert(form);
        self.seen_under_macros.extend(is_under_macros.then_some(form));
    }

    pub fn recall(&mut self, form: Value, is_under_macros: bool) -> Option<Value> {
        let known = self.by_form.get(&form)?.bound()?;
        (!self.is_ambiguous(form, is_under_macros)).then(|| {
            self.note(form, is_under_macros);
            known
        })
    }

    pub fn keep(&mut self, heap: &Heap, form: Value, expansion: Value, is_under_macros: bool) {
        let is_settled = self.by_form.get(&form) == Some(&Value::UNBOUND);
        let is_ambiguous = self.is_ambiguous(form, is_under_macros);
        self.note(form, is_under_macros);
        if let Some(list) = self.shared.as_cell().filter(|_| !is_settled) {
            let kept = if is_ambiguous { Value::UNBOUND } else { expansion };
            self.by_form.insert(form, kept);
            list.set(heap.cons(heap.cons(form, kept), list.get()));
        }
    }
}
