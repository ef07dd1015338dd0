//! Instances and their slots.
//!
//! Whatever is out of the ordinary here (a slot that is missing or unbound, an instance
//! of a class since redefined) is handed over to Lisp, where users may have methods for it.

use super::classes::ClassDesignator;
use std::cell::Cell;

use super::prelude::*;
use crate::data::heap::Inside;
use crate::data::objects::class::{Class, Metaclass};
use crate::data::objects::layout::{Object, pairs};
use crate::data::objects::standard_classes::{class_of, find_class};

builtins!(
    /// Returns the value of the slot called `slot-name`.
    #[lisp("SLOT-VALUE")]
    fn slot_value(vm: &mut Vm, object: Value, slot_name: Value) -> Result<Value> {
        match read(object, slot_name) {
            Some(Value::UNBOUND) => {
                Err(Error::delegate(vm.system_symbol("%SLOT-UNBOUND"), &[object, slot_name]))
            }
            Some(value) => Ok(value),
            None => Err(not_found(vm, "SLOT-VALUE", &[object, slot_name])),
        }
    }

    /// Stores `value` in the slot called `slot-name`.
    #[lisp("(SETF SLOT-VALUE)")]
    fn set_slot_value(vm: &mut Vm, value: Value, object: Value, slot_name: Value) -> Result<Value> {
        write(object, slot_name, value)
            .map(|()| value)
            .ok_or_else(|| not_found(vm, "SETF", &[object, slot_name, value]))
    }

    /// Returns true if the slot called `slot-name` has a value.
    #[lisp("SLOT-BOUNDP")]
    fn slot_boundp(vm: &mut Vm, object: Value, slot_name: Value) -> Result<bool> {
        let value = read(object, slot_name)
            .ok_or_else(|| not_found(vm, "SLOT-BOUNDP", &[object, slot_name]))?;
        Ok(value != Value::UNBOUND)
    }

    /// Takes the value out of the slot called `slot-name`, and returns `object`.
    #[lisp("SLOT-MAKUNBOUND")]
    fn slot_makunbound(vm: &mut Vm, object: Value, slot_name: Value) -> Result<Value> {
        if Class::of_structure(object).is_some() {
            return Err(Fault::StructureSlotMadeUnbound { object }.raise());
        }
        write(object, slot_name, Value::UNBOUND)
            .map(|()| object)
            .ok_or_else(|| not_found(vm, "SLOT-MAKUNBOUND", &[object, slot_name]))
    }

    /// Returns true if `object` has a slot called `slot-name`.
    #[lisp("SLOT-EXISTS-P")]
    fn slot_exists_p(_vm: &mut Vm, object: Value, slot_name: Value) -> Result<bool> {
        Ok(Class::of_instance(object)
            .is_some_and(|class| class.slot_names.borrow().contains(&slot_name)))
    }

    /// Returns the names of all the slots of `object`.
    #[lisp("%SLOT-NAMES")]
    fn slot_names(vm: &mut Vm, object: Value) -> Result<Value> {
        Ok(match Object::of(object) {
            Some(object) => vm.list_of(object.layout.slots.iter().map(|slot| slot.name)),
            None => vm.list(&class_of(vm, object).slot_names.borrow()),
        })
    }

    /// Returns the names of the slots that `instance` does not share with others.
    #[lisp("%LOCAL-SLOT-NAMES")]
    fn local_slot_names(vm: &mut Vm, instance: Object) -> Result<Value> {
        Ok(vm.list_of(
            instance.layout.slots.iter().filter(|slot| !slot.is_shared()).map(|slot| slot.name),
        ))
    }

    /// Returns the initargs that fill the slots of an instance of `class`.
    #[lisp("%SLOT-INITARGS")]
    fn slot_initargs(vm: &mut Vm, class: Handle<Class>) -> Result<Value> {
        Ok(vm
            .list_of(class.layout(vm)?.slots.iter().flat_map(|slot| slot.initargs.iter().copied())))
    }

    /// Returns an instance of `class` with no slot bound.
    #[lisp("%ALLOCATE")]
    fn allocate(vm: &mut Vm, class: ClassDesignator) -> Result<Value> {
        let ClassDesignator(class) = class;
        Ok(match class.metaclass {
            Metaclass::Structure => {
                vm.instance(class.value(), &vec![Value::NIL; class.slot_names.borrow().len()])
            }
            _ if class.metaclass == Metaclass::BuiltIn
                && class.direct_slots.borrow().is_empty() =>
            {
                return Err(Fault::BuiltInClassInstance { class: class.name.get() }.raise());
            }
            _ => class.layout(vm)?.allocate(vm, class.value()),
        })
    }

    /// Fills slots from `initargs`, and those in `slot-names` (T for all) from constant initforms.
    /// Returns `(name . function)` for each slot whose initform has yet to be run.
    #[lisp("%FILL-SLOTS")]
    fn fill_slots(
        vm: &mut Vm,
        instance: Object,
        slot_names: Value,
        initargs: Value,
    ) -> Result<Value> {
        if slot_names != Value::T {
            slot_names.proper_length()?;
        }
        initargs.proper_length()?;
        Ok(instance.fill(vm, initargs, |name| {
            slot_names == Value::T || slot_names.items().any(|wanted| wanted == name)
        }))
    }

    /// Returns an instance of a standard class, filled from `initargs` and constant initforms
    /// alone.
    #[lisp("%INSTANTIATE")]
    fn instantiate(vm: &mut Vm, class: ClassDesignator, initargs: &[Value]) -> Result<Value> {
        let instance = allocate(vm, class)?;
        Object::from_value(vm, instance)?.fill(vm, vm.list(initargs), |_| true);
        Ok(instance)
    }

    /// Does all the work of `make-instance` if the class has a plain maker and each of `initargs`
    /// belongs to a slot. Otherwise it does nothing, and returns NIL.
    #[lisp("%MAKE-PLAINLY")]
    fn make_plainly(vm: &mut Vm, class: Value, initargs: Value) -> Result<Option<Value>> {
        let class = find_class(vm, class).or_else(|| class.foreign());
        let is_plain =
            |class: &Handle<Class>| class.is_maker_plain.get() && class.maker.get().is_true();
        let Some(class) = class.filter(is_plain) else { return Ok(None) };
        let layout = class.layout(vm)?;
        Ok(layout.takes(initargs).then(|| layout.instantiate(vm, class.value(), initargs)))
    }

    /// Signals an error in `operator` unless `arguments` are pairs whose keys are in `valid` (T for
    /// any).
    #[lisp("%CHECK-KEYS")]
    fn check_keys(vm: &mut Vm, operator: Value, arguments: Value, valid: Value) -> Result<()> {
        valid.is_cons().then(|| valid.proper_length()).transpose()?;
        let is_even = arguments.proper_length()?.is_multiple_of(2);
        let is_valid = |key: Value| {
            if valid == Value::T {
                key.is_symbol()
            } else {
                valid.items().any(|known| known == key)
            }
        };
        if is_even && pairs(arguments).all(|(key, _)| is_valid(key)) {
            return Ok(());
        }
        let known: Vec<Value> = valid.items().collect();
        crate::runtime::arguments::check_keywords(
            vm,
            &arguments.to_vec()?,
            &known,
            valid == Value::T,
        )
        .map_err(|error| error.in_operator(operator))
    }

    /// Returns true if `object` is an instance of a class that has been redefined since its last
    /// use.
    #[lisp("%OBSOLETE-P")]
    fn obsolete_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(Object::of(object).is_some_and(|object| object.layout.is_obsolete.get()))
    }

    /// Gives `instance` the present slots of `class`, keeping the values of those that it had.
    /// Returns a copy of the instance as it was.
    #[lisp("%RESHAPE")]
    fn reshape(vm: &mut Vm, instance: Value, class: Handle<Class>) -> Result<Value> {
        let (old, replacement) =
            (Object::from_value(vm, instance)?, allocate(vm, ClassDesignator(class))?);
        let new = Object::from_value(vm, replacement)?;
        for (position, slot) in
            new.layout.slots.iter().enumerate().filter(|(_, slot)| !slot.is_shared())
        {
            new.set(
                position,
                old.layout.position(slot.name).map_or(Value::UNBOUND, |position| old.get(position)),
            );
        }
        if let (Some(kept), Some(spare)) = (instance.as_instance(), replacement.as_instance()) {
            kept.class.swap(&spare.class);
            kept.slots.iter().zip(&*spare.slots).for_each(|(kept, spare)| kept.swap(spare));
        }
        Ok(replacement)
    }

    /// Returns a property list of those slots in `slot-names` that are bound, even in an obsolete
    /// instance.
    #[lisp("%BOUND-SLOTS")]
    fn bound_slots(vm: &mut Vm, instance: Object, slot_names: Value) -> Result<Value> {
        let entry =
            |name: Value| Some([name, instance.get(instance.layout.position(name)?).bound()?]);
        Ok(vm.list_of(slot_names.to_vec()?.into_iter().filter_map(entry).flatten()))
    }
);

impl FromValue for Object {
    #[inline]
    fn from_value(_: &mut Vm, value: Value) -> Result<Object> {
        Object::of(value).ok_or_else(|| Error::wrong_type(value, "standard-object"))
    }
}

/// `None` if there is no such slot or the instance is obsolete.
#[inline(always)]
fn read(object: Value, name: Value) -> Option<Value> {
    match Object::of(object) {
        Some(object) => Some(object.get(current_position(object, name)?)),
        None => Some(structure_slot(object, name)?.get()),
    }
}

#[inline(always)]
fn write(object: Value, name: Value, value: Value) -> Option<()> {
    match Object::of(object) {
        Some(object) => object.set(current_position(object, name)?, value),
        None => structure_slot(object, name)?.set(value),
    }
    Some(())
}

#[inline(always)]
fn current_position(object: Object, name: Value) -> Option<usize> {
    object.layout.position(name).filter(|_| !object.layout.is_obsolete.get())
}

fn structure_slot(object: Value, name: Value) -> Option<Inside<Cell<Value>>> {
    let position =
        Class::of_structure(object)?.slot_names.borrow().iter().position(|slot| *slot == name)?;
    object.as_instance()?.slots.place(position)
}

/// Lisp either updates the instance and tries again, or calls `slot-missing`.
#[cold]
fn not_found(vm: &Vm, operation: &str, arguments: &[Value]) -> Error {
    Error::delegate(
        vm.system_symbol("%SLOT-NOT-FOUND"),
        &[&[vm.system_symbol(operation)], arguments].concat(),
    )
}
