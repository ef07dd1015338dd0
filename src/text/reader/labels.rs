//! The labels of `#1=` and `#1#`.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::data::error::{Fault, Result};
use crate::data::heap::{Elements, Foreign, Heap, Tracer, Value};

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// Its form is still being read. A symbol whose value is the label's number stands in for
    /// that, once it has been needed.
    Open(Option<Value>),
    /// Another label, whose form is this one's and is still being read.
    Alias(usize),
    Closed(Value),
}

#[derive(Default)]
pub struct Labels(RefCell<FxHashMap<usize, Label>>);

impl Labels {
    /// False if the number is taken.
    pub fn open(&self, number: usize) -> bool {
        match self.0.borrow_mut().entry(number) {
            Entry::Vacant(entry) => {
                entry.insert(Label::Open(None));
                true
            }
            Entry::Occupied(_) => false,
        }
    }

    pub fn refer(&self, heap: &Heap, number: usize) -> Option<Value> {
        let label = *self.0.borrow().get(&number)?;
        match label {
            Label::Open(Some(form)) | Label::Closed(form) => Some(form),
            Label::Alias(other) => self.refer(heap, other),
            Label::Open(None) => {
                let stand_in = heap.make_symbol("LABEL", Value::NIL);
                heap.symbol(stand_in).value.set(number.into());
                self.0.borrow_mut().insert(number, Label::Open(Some(stand_in)));
                Some(stand_in)
            }
        }
    }

    pub fn close(&self, heap: &Heap, number: usize, form: Value) -> Result<()> {
        let mut labels = self.0.borrow_mut();
        let is_open = |other: &usize| labels.get(other) == Some(&Label::Open(Some(form)));
        let label = match form
            .is_symbol()
            .then(|| heap.variable(form).as_index())
            .flatten()
            .filter(is_open)
        {
            Some(other) if other == number => return Err(Fault::SelfLabel.raise()),
            Some(other) => Label::Alias(other),
            None => Label::Closed(form),
        };
        let Some(Label::Open(Some(stand_in))) = labels.insert(number, label) else { return Ok(()) };
        tie(form, stand_in);
        Ok(())
    }
}

// SAFETY: every value is traced.
unsafe impl Foreign for Labels {
    fn trace(&self, tracer: &mut Tracer) {
        for label in self.0.borrow_mut().values_mut() {
            if let Label::Open(Some(value)) | Label::Closed(value) = label {
                tracer.update(value);
            }
        }
    }
}

/// Makes every occurrence of `placeholder` inside `form` refer to `form` itself.
fn tie(form: Value, placeholder: Value) {
    let (mut pending, mut seen) = (vec![form], FxHashSet::default());
    while let Some(object) = pending.pop() {
        let mut tied = |part: Value| {
            if part.moves() && seen.insert(part) {
                pending.push(part);
            }
            if part == placeholder { form } else { part }
        };
        if let Some(cons) = object.as_cons() {
            cons.set_car(tied(cons.car()));
            cons.set_cdr(tied(cons.cdr()));
        } else if let Some(instance) = object.as_instance() {
            instance.slots.iter().for_each(|slot| slot.set(tied(slot.get())));
        } else if let Some(Elements::Any(elements)) =
            object.as_array().map(|array| array.elements())
        {
            elements.iter().for_each(|element| element.set(tied(element.get())));
        }
    }
}
