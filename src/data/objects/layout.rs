//! How an instance of a standard class keeps its slots.
//!
//! Such an instance has two fields: a [`Layout`], and a vector with an element for
//! each of the layout's slots. `change-class` and the redefinition of a class replace
//! both, and the instance keeps its identity. Lisp code sees neither.

use std::cell::Cell;

use crate::data::heap::{Cells, Foreign, Handle, Heap, Trace, Tracer, Value};

#[derive(Clone)]
pub struct Slot {
    pub name: Value,
    pub initargs: Vec<Value>,
    /// NIL, a list of a constant value, or a function that computes the value.
    pub initializer: Cell<Value>,
    /// For a slot that all instances share, a cons whose car is its value. Otherwise NIL.
    pub shared: Cell<Value>,
}

impl Slot {
    pub fn is_shared(&self) -> bool {
        self.shared.get().is_true()
    }

    /// There is seldom more than one initarg, too few to be worth the set-up of `contains`.
    #[inline(always)]
    #[allow(clippy::manual_contains)]
    fn has_initarg(&self, key: Value) -> bool {
        self.initargs.iter().any(|initarg| *initarg == key)
    }

    #[inline(always)]
    fn value_among(&self, initargs: Value) -> Option<Value> {
        pairs(initargs).find(|(key, _)| self.has_initarg(*key)).map(|(_, value)| value)
    }
}

// SAFETY: every value is traced.
unsafe impl Trace for Slot {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.keep(self.name);
        self.initargs.iter().for_each(|initarg| tracer.keep(*initarg));
        self.initializer.trace(tracer);
        self.shared.trace(tracer);
    }
}

/// All the slots of one version of a class, the inherited ones included.
pub struct Layout {
    pub slots: Vec<Slot>,
    /// The class has been redefined since, so instances must be updated before use.
    pub is_obsolete: Cell<bool>,
}

impl Layout {
    #[inline]
    pub fn position(&self, name: Value) -> Option<usize> {
        self.slots.iter().position(|slot| slot.name == name)
    }

    /// Whether `initargs`, which must not be circular, are pairs whose keys all belong to slots.
    #[inline]
    pub fn takes(&self, mut initargs: Value) -> bool {
        while let (key, Some(value)) = (initargs.car(), initargs.cdr().as_cons())
            && self.slots.iter().any(|slot| slot.has_initarg(key))
        {
            initargs = value.cdr();
        }
        initargs.is_nil()
    }
}

impl Handle<Layout> {
    /// An instance with no slot bound.
    #[inline]
    pub fn allocate(self, heap: &Heap, class: Value) -> Value {
        self.instance(heap, class, |_| Value::UNBOUND)
    }

    /// An instance that is filled from `initargs` and constant initial values. No slot is shared.
    #[inline]
    pub fn instantiate(self, heap: &Heap, class: Value, initargs: Value) -> Value {
        let constant = |slot: &Slot| slot.initializer.get().as_cons().map(|list| list.car());
        self.instance(heap, class, |slot| {
            slot.value_among(initargs).or_else(|| constant(slot)).unwrap_or(Value::UNBOUND)
        })
    }

    #[inline(always)]
    fn instance(self, heap: &Heap, class: Value, contents: impl Fn(&Slot) -> Value) -> Value {
        let storage = heap.vector_with(self.slots.len(), |index| contents(&self.slots[index]));
        heap.instance(class, &[self.value(), storage])
    }
}

// SAFETY: every value is traced.
unsafe impl Foreign for Layout {
    fn trace(&self, tracer: &mut Tracer) {
        self.slots.iter().for_each(|slot| slot.trace(tracer));
    }
}

/// A view of an instance of a standard class.
#[derive(Clone, Copy)]
pub struct Object {
    pub layout: Handle<Layout>,
    pub storage: Cells<Value>,
}

impl Object {
    #[inline(always)]
    pub fn of(value: Value) -> Option<Object> {
        let [layout, storage] = &*value.as_instance()?.slots else { return None };
        Some(Object { layout: layout.get().foreign()?, storage: storage.get().as_simple_vector()? })
    }

    /// The value of the slot at this position of the layout, which may be [`Value::UNBOUND`].
    #[inline]
    pub fn get(self, position: usize) -> Value {
        match self.layout.slots[position].shared.get().as_cons() {
            Some(shared) => shared.car(),
            None => self.storage[position].get(),
        }
    }

    #[inline]
    pub fn set(self, position: usize, value: Value) {
        match self.layout.slots[position].shared.get().as_cons() {
            Some(shared) => shared.set_car(value),
            None => self.storage[position].set(value),
        }
    }

    /// Fills slots from `initargs`, and then the unbound ones that `wanted` picks from their
    /// constant initial values. Returns `(name . function)` for each that must be computed.
    #[inline]
    pub fn fill(self, heap: &Heap, initargs: Value, wanted: impl Fn(Value) -> bool) -> Value {
        let mut pending = Value::NIL;
        for (position, slot) in self.layout.slots.iter().enumerate().rev() {
            let initializer = slot.initializer.get();
            if let Some(value) = slot.value_among(initargs) {
                self.set(position, value);
            } else if initializer.is_true()
                && self.get(position) == Value::UNBOUND
                && wanted(slot.name)
            {
                match initializer.as_cons() {
                    Some(constant) => self.set(position, constant.car()),
                    None => pending = heap.cons(heap.cons(slot.name, initializer), pending),
                }
            }
        }
        pending
    }
}

/// The keys and values of a property list.
#[inline(always)]
pub fn pairs(mut list: Value) -> impl Iterator<Item = (Value, Value)> {
    std::iter::from_fn(move || {
        let key = list.as_cons()?;
        let value = key.cdr().as_cons()?;
        list = value.cdr();
        Some((key.car(), value.car()))
    })
}
