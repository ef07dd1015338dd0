//! Classes: built-in ones, structures and those of `defclass`.

use std::cell::{Cell, RefCell};

use super::layout::{Layout, Slot};
use crate::data::error::{Fault, Result};
use crate::data::heap::Kind;
use crate::data::heap::{Foreign, Handle, Heap, Trace, Tracer, Value, sym};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Metaclass {
    BuiltIn,
    Structure,
    Standard,
}

pub struct Class {
    pub name: Cell<Value>,
    pub metaclass: Metaclass,
    /// The superclasses, most specific first. A structure lists only those that it includes.
    pub ancestors: RefCell<Vec<Value>>,
    /// The names of an instance's slots, in order.
    pub slot_names: RefCell<Vec<Value>>,
    /// The name of a structure's keyword constructor, which `#S` calls, or NIL.
    pub constructor: Cell<Value>,
    /// NIL, or a function of an object and a stream that prints a structure or reports a condition.
    pub printer: Cell<Value>,
    /// Whatever else `defclass` keeps, or the defaults of a structure's keyword constructor.
    pub details: Cell<Value>,
    /// The direct superclasses. One that was not defined in time is given by its name.
    pub superclasses: RefCell<Vec<Value>>,
    pub direct_slots: RefCell<Vec<Slot>>,
    pub layout: Cell<Option<Handle<Layout>>>,
    /// The function of an initarg list that `make-instance` has worked out for the class, or NIL.
    pub maker: Cell<Value>,
    /// Whether that function only fills unshared slots, with no methods or forms to run.
    pub is_maker_plain: Cell<bool>,
}

impl Class {
    pub fn new(name: Value, metaclass: Metaclass) -> Class {
        Class {
            name: Cell::new(name),
            metaclass,
            ancestors: RefCell::default(),
            slot_names: RefCell::default(),
            constructor: Cell::default(),
            printer: Cell::default(),
            details: Cell::default(),
            superclasses: RefCell::default(),
            direct_slots: RefCell::default(),
            layout: Cell::default(),
            maker: Cell::default(),
            is_maker_plain: Cell::default(),
        }
    }

    /// The class that a symbol names, if it has been defined.
    pub fn named(heap: &Heap, name: Value) -> Option<Handle<Class>> {
        heap.property(name, sym::CLASS)?.foreign()
    }

    pub fn of_instance(object: Value) -> Option<Handle<Class>> {
        object.as_instance()?.class.get().foreign()
    }

    pub fn of_structure(object: Value) -> Option<Handle<Class>> {
        Class::of_instance(object).filter(|class| class.metaclass == Metaclass::Structure)
    }
}

impl Handle<Class> {
    /// Whether this is `other` or inherits from it.
    #[inline]
    pub fn is_within(self, other: Value) -> bool {
        self.value() == other || self.ancestors.borrow().contains(&other)
    }
}

// SAFETY: every value is traced.
unsafe impl Foreign for Class {
    fn kind(&self) -> Kind {
        match self.metaclass {
            Metaclass::BuiltIn => Kind::BuiltInClass,
            Metaclass::Structure => Kind::StructureClass,
            Metaclass::Standard => Kind::StandardClass,
        }
    }

    fn trace(&self, tracer: &mut Tracer) {
        for cell in [&self.name, &self.constructor, &self.printer, &self.details, &self.maker] {
            cell.trace(tracer);
        }
        self.ancestors.trace(tracer);
        self.slot_names.trace(tracer);
        self.superclasses.trace(tracer);
        self.direct_slots.borrow().iter().for_each(|slot| slot.trace(tracer));
        self.layout.get().into_iter().for_each(|layout| tracer.keep(layout.value()));
    }
}

pub fn structure_class(heap: &Heap, name: Value) -> Result<Handle<Class>> {
    let class = Class::named(heap, name).filter(|class| class.metaclass == Metaclass::Structure);
    class.ok_or_else(|| Fault::NotAStructureName { name }.raise())
}
