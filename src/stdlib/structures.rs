//! What `defstruct` expands into.

use std::cell::Cell;

use super::definitions::define;
use super::prelude::*;
use crate::data::heap::Flag;
use crate::data::objects::class::{Class, Metaclass, structure_class};
use crate::runtime::function::{Function, Role, SlotAccess};

builtins!(
    /// Defines a structure's class, accessors and predicate. A slot is `(name reader read-only)`.
    #[lisp("%DEFINE-STRUCTURE")]
    fn define_structure(
        vm: &mut Vm,
        name: Sym,
        parent: Sym,
        slots: Value,
        predicate: Sym,
    ) -> Result<()> {
        let slots = slots.to_vec()?;
        let parent = parent.0.non_nil().map(|parent| structure_class(vm, parent)).transpose()?;
        let class = class_for(vm, name.0, parent, slots.iter().map(|slot| slot.car()).collect());
        class.printer.set(parent.map_or(Value::NIL, |parent| parent.printer.get()));
        class.constructor.set(Value::NIL);
        if predicate.0.is_true() {
            define(vm, predicate.0, vm.make_role(predicate.0, Role::Predicate(class)))?;
        }
        for (index, slot) in slots.into_iter().enumerate() {
            let index =
                u16::try_from(index).map_err(|_| Fault::TooManySlots { name: name.0 }.raise())?;
            let (access, Sym(reader)) =
                (SlotAccess { class, index }, Sym::from_value(vm, slot.nth(1))?);
            // An accessor of an included structure already works, and for more objects.
            let role =
                Function::of(vm.symbol(reader).function.get()).map(|function| function.role());
            if let Some(Role::Reader(old)) = role
                && old.index == index
                && old.class != class
                && class.is_within(old.class.value())
            {
                continue;
            }
            define(vm, reader, vm.make_role(reader, Role::Reader(access)))?;
            let writer = vm.list(&[sym::SETF, reader]);
            let function = if slot.nth(2).is_nil() {
                vm.make_role(writer, Role::Writer(access))
            } else {
                Value::UNBOUND
            };
            vm.set_function(vm.setf_symbol(reader), function);
        }
        Ok(())
    }

    /// Makes a structure from the values of all its slots.
    #[lisp("%MAKE-STRUCTURE")]
    fn make_structure(vm: &mut Vm, name: Sym, values: &[Value]) -> Result<Value> {
        let class = structure_class(vm, name.0)?;
        if class.slot_names.borrow().len() != values.len() {
            return Err(Fault::OutdatedConstructor { name: name.0 }.raise());
        }
        Ok(vm.instance(class.value(), values))
    }

    /// Notes that the function `constructor` makes this structure from keywords. `defaults` has
    /// `(keyword value)` for each slot whose default is a constant, and `(keyword)` for any other.
    #[lisp("%MARK-CONSTRUCTOR")]
    fn mark_constructor(vm: &mut Vm, name: Sym, constructor: Sym, defaults: Value) -> Result<()> {
        let class = structure_class(vm, name.0)?;
        class.constructor.set(constructor.0);
        class.details.set(vm.list(&defaults.to_vec()?));
        Function::of(vm.symbol(constructor.0).function.get())
            .inspect(|function| function.set_role(Role::Constructor(class)));
        Ok(())
    }

    /// Gives a structure a function of an object and a stream that prints it.
    #[lisp("%SET-STRUCTURE-PRINTER")]
    fn set_structure_printer(vm: &mut Vm, name: Sym, printer: Value) -> Result<()> {
        structure_class(vm, name.0).map(|class| class.printer.set(printer))
    }

    /// Returns a new structure with the same slot values.
    #[lisp("COPY-STRUCTURE")]
    fn copy_structure(vm: &mut Vm, structure: Value) -> Result<Value> {
        let instance = structure.as_instance().filter(|_| Class::of_structure(structure).is_some());
        let instance = instance.ok_or_else(|| Error::wrong_type(structure, "structure-object"))?;
        Ok(vm.instance(
            instance.class.get(),
            &instance.slots.iter().map(Cell::get).collect::<Vec<Value>>(),
        ))
    }

    /// Like `copy-structure`, for a structure that must have the type `name`.
    #[lisp("%COPY-STRUCTURE")]
    fn copy_structure_of(vm: &mut Vm, structure: Value, name: Sym) -> Result<Value> {
        let class = structure_class(vm, name.0)?;
        if !Class::of_structure(structure).is_some_and(|actual| actual.is_within(class.value())) {
            return Err(Fault::NotTheStructure { object: structure, name: name.0 }
                .raise()
                .with_slot("DATUM", structure)
                .with_slot("EXPECTED-TYPE", name.0));
        }
        copy_structure(vm, structure)
    }

    /// Returns true if `object` is a list, or else a vector, with `name` at `index`.
    #[lisp("%HOLDS-NAME-P")]
    fn holds_name_p(
        _vm: &mut Vm,
        object: Value,
        is_list: bool,
        index: usize,
        name: Value,
    ) -> Result<bool> {
        let element = if is_list {
            object.items().nth(index.min(1 << 20))
        } else {
            object.as_vector().and_then(|elements| elements.get(index))
        };
        Ok(element == Some(name))
    }

    /// Makes the structure that `#S(name slot value ...)` stands for.
    #[lisp("%READ-STRUCTURE")]
    fn read_structure(vm: &mut Vm, description: Value) -> Result<Value> {
        let class = description
            .car()
            .is_symbol()
            .then(|| structure_class(vm, description.car()).ok())
            .flatten();
        let Some(constructor) = class.and_then(|class| class.constructor.get().non_nil()) else {
            return Err(Fault::UnreadableStructure { description }.raise());
        };
        let mut arguments = description.cdr().to_vec()?;
        for slot in arguments.iter_mut().step_by(2) {
            let name = StringDesignator::from_value(vm, *slot)?.to_text();
            *slot = vm.keyword(&name);
        }
        vm.call(constructor, &arguments)
    }
);

/// Loading a file again must not orphan the structures made so far, so an unchanged class is kept.
fn class_for(
    vm: &mut Vm,
    name: Value,
    parent: Option<Handle<Class>>,
    slot_names: Vec<Value>,
) -> Handle<Class> {
    let ancestors: Vec<Value> = parent
        .iter()
        .flat_map(|parent| [vec![parent.value()], parent.ancestors.borrow().clone()])
        .flatten()
        .collect();
    let is_unchanged = |old: &Handle<Class>| {
        *old.ancestors.borrow() == ancestors && *old.slot_names.borrow() == slot_names
    };
    structure_class(vm, name).ok().filter(is_unchanged).unwrap_or_else(|| {
        let class = vm.foreign(Class::new(name, Metaclass::Structure));
        class.ancestors.replace(ancestors);
        class.slot_names.replace(slot_names);
        vm.set_property(name, sym::CLASS, class.value());
        vm.revise(name, Flag::AssumedDefinition);
        class
    })
}
