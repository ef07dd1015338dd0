//! Finding and defining classes.

use std::cell::Cell;

use super::prelude::*;
use crate::data::objects::class::{Class, Metaclass};
use crate::data::objects::layout::Slot;
use crate::data::objects::standard_classes::{self, standard_class};

impl LispType for Class {
    const TYPE: &'static str = "class";
}

/// A class, or the name of one.
#[derive(Clone, Copy)]
pub struct ClassDesignator(pub Handle<Class>);

impl FromValue for ClassDesignator {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<ClassDesignator> {
        let class = standard_classes::find_class(vm, value).or_else(|| value.foreign());
        class.map(ClassDesignator).ok_or_else(|| Fault::NotAClassName { name: value }.raise())
    }
}

builtins!(
    /// Returns the class called `name`. If there is none, signals an error unless `errorp` is NIL.
    #[lisp("FIND-CLASS")]
    fn find_class(
        vm: &mut Vm,
        name: Sym,
        errorp: Option<bool>,
        _environment: Option<Value>,
    ) -> Result<Option<Handle<Class>>> {
        match errorp {
            Some(false) => Ok(standard_classes::find_class(vm, name.0)),
            _ => Ok(Some(ClassDesignator::from_value(vm, name.0)?.0)),
        }
    }

    /// Makes `name` stand for `class`, or for no class if that is NIL.
    #[lisp("(SETF FIND-CLASS)")]
    fn set_find_class(
        vm: &mut Vm,
        class: Value,
        name: Sym,
        _errorp: Option<Value>,
        _environment: Option<Value>,
    ) -> Result<Value> {
        class.non_nil().map(|class| Handle::<Class>::from_value(vm, class)).transpose()?;
        vm.set_property(name.0, sym::CLASS, class);
        Ok(class)
    }

    /// Returns the class of which `object` is a direct instance.
    #[lisp("CLASS-OF")]
    fn class_of(vm: &mut Vm, object: Value) -> Result<Handle<Class>> {
        Ok(standard_classes::class_of(vm, object))
    }

    /// Returns the symbol that names `class`.
    #[lisp("%CLASS-NAME")]
    fn class_name(_vm: &mut Vm, class: Handle<Class>) -> Result<Value> {
        Ok(class.name.get())
    }

    /// Changes what a class calls itself.
    #[lisp("%RENAME-CLASS")]
    fn rename_class(_vm: &mut Vm, class: Handle<Class>, name: Sym) -> Result<Value> {
        class.name.set(name.0);
        Ok(name.0)
    }

    /// Returns a list of `class` and its superclasses, most specific first.
    #[lisp("%PRECEDENCE")]
    fn precedence(vm: &mut Vm, class: Handle<Class>) -> Result<Value> {
        Ok(vm.list(&class.precedence(vm)?))
    }

    /// Returns the direct default initargs of `class`, as a list of `(key . function)`.
    #[lisp("%DIRECT-DEFAULTS")]
    fn direct_defaults(_vm: &mut Vm, class: Handle<Class>) -> Result<Value> {
        Ok(if class.metaclass == Metaclass::Standard { class.details.get() } else { Value::NIL })
    }

    /// Returns the function that reports `condition`, from the most specific class that has one.
    #[lisp("%REPORTER")]
    fn reporter(vm: &mut Vm, condition: Value) -> Result<Option<Value>> {
        let classes = standard_classes::class_of(vm, condition).precedence(vm)?;
        Ok(classes.into_iter().find_map(|class| class.foreign::<Class>()?.printer.get().non_nil()))
    }

    /// Returns the subclass of a standard condition class that carries a message, such as
    /// SIMPLE-TYPE-ERROR.
    #[lisp("%SIMPLE-CLASS")]
    fn simple_class(vm: &mut Vm, name: Sym) -> Result<Value> {
        let simple = vm.system_symbol(&format!(
            "SIMPLE-{}",
            vm.symbol(name.0).name().trim_start_matches("SIMPLE-")
        ));
        Ok(standard_classes::find_class(vm, simple).map_or(name.0, Value::from))
    }

    /// Returns the keyword constructor of a structure class, or NIL.
    #[lisp("%STRUCTURE-CONSTRUCTOR")]
    fn structure_constructor(_vm: &mut Vm, class: Handle<Class>) -> Result<Value> {
        Ok(class.constructor.get())
    }

    /// Returns what was stored with `%set-maker`, or NIL.
    #[lisp("%MAKER")]
    fn maker(vm: &mut Vm, class: Value) -> Result<Value> {
        let class = standard_classes::find_class(vm, class).or_else(|| class.foreign());
        Ok(class.map_or(Value::NIL, |class| class.maker.get()))
    }

    /// Stores the function that makes instances of `class`, until the class changes.
    /// `only-fills` says that no method or default initarg has a part in that.
    #[lisp("%SET-MAKER")]
    fn set_maker(
        vm: &mut Vm,
        class: Handle<Class>,
        maker: Callable,
        only_fills: Option<bool>,
    ) -> Result<Value> {
        let is_simple = |slot: &Slot| slot.initializer.get().is_list() && !slot.is_shared();
        let is_plain = only_fills == Some(true) && class.layout(vm)?.slots.iter().all(is_simple);
        class.is_maker_plain.set(is_plain);
        class.maker.set(maker.0);
        Ok(maker.0)
    }

    /// Discards what `%set-maker` has stored in every class.
    #[lisp("%FORGET-MAKERS")]
    fn forget_makers(vm: &mut Vm) -> Result<()> {
        vm.all_foreign::<Class>().iter().for_each(|class| class.maker.set(Value::NIL));
        Ok(())
    }

    /// Has the instances of `class` and its subclasses updated before they are next used.
    #[lisp("%MAKE-OBSOLETE")]
    fn make_obsolete(vm: &mut Vm, class: ClassDesignator) -> Result<()> {
        refresh_subclasses(vm, class.0)
    }

    /// Defines or redefines a standard class. Each slot is `(name initargs initializer shared)`.
    #[lisp("%DEFINE-CLASS")]
    fn define_class(
        vm: &mut Vm,
        name: Sym,
        superclasses: Value,
        slots: Value,
        defaults: Value,
        reporter: Value,
    ) -> Result<Handle<Class>> {
        let existing = Class::named(vm, name.0)
            .filter(|class| class.metaclass == Metaclass::Standard && class.name.get() == name.0);
        let class = existing.unwrap_or_else(|| vm.foreign(Class::new(name.0, Metaclass::Standard)));
        let slots = slots
            .to_vec()?
            .into_iter()
            .map(|slot| direct_slot(vm, class, slot))
            .collect::<Result<_>>()?;
        set_superclasses(vm, class, superclasses)
            .map_err(|error| error.in_operator(vm.system_symbol("DEFCLASS")))?;
        class.direct_slots.replace(slots);
        class.details.set(defaults);
        class.printer.set(reporter);
        vm.set_property(name.0, sym::CLASS, class.value());
        vm.set_property(name.0, sym::TYPE_EXPANDER, Value::NIL);
        match existing {
            Some(_) => {
                refresh_subclasses(vm, class)?;
                initialise_shared_slots(vm, class)?;
            }
            None => class.make_obsolete(),
        }
        Ok(class)
    }
);

/// A shared slot that a redefinition adds gets its value at once, since the instances that exist
/// will not be made again.
fn initialise_shared_slots(vm: &mut Vm, class: Handle<Class>) -> Result<()> {
    let with_initializer = |slot: &Slot| (slot.shared.get(), slot.initializer.get());
    let slots: Vec<_> = class.direct_slots.borrow().iter().map(with_initializer).collect();
    for (shared, initializer) in slots {
        if let Some(place) = shared.as_cons()
            && place.car() == Value::UNBOUND
            && initializer.is_true()
        {
            // A constant comes in a list, and any other initial form as a function.
            let is_constant = initializer.is_cons();
            place.set_car(if is_constant { initializer.car() } else { vm.call(initializer, &[])? });
        }
    }
    Ok(())
}

/// Leaves the class as it was if the new superclasses cannot be put in order.
fn set_superclasses(vm: &Vm, class: Handle<Class>, names: Value) -> Result<()> {
    let mut parents = Vec::new();
    for name in names.to_vec()? {
        let parent = standard_classes::find_class(vm, name);
        if name == class.name.get()
            || parent
                .is_some_and(|parent| parent.metaclass != Metaclass::Standard && name != Value::T)
        {
            return Err(Fault::BadSuperclass { parent: name, class: class.name.get() }.raise());
        }
        parents.extend((name != Value::T).then(|| parent.map_or(name, Value::from)));
    }
    if parents.is_empty() {
        parents.push(standard_class(vm, "STANDARD-OBJECT").value());
    }
    let previous = class.superclasses.replace(parents);
    class.make_obsolete();
    if class.is_complete(vm)
        && let Err(error) = class.layout(vm)
    {
        class.superclasses.replace(previous);
        return Err(error);
    }
    Ok(())
}

/// A slot that was shared before a redefinition keeps its value.
fn direct_slot(vm: &mut Vm, class: Handle<Class>, description: Value) -> Result<Slot> {
    let Sym(name) = Sym::from_value(vm, description.car())?;
    let initargs = description.nth(1).to_vec()?;
    initargs.iter().try_for_each(|initarg| Sym::from_value(vm, *initarg).map(drop))?;
    let previous = class
        .direct_slots
        .borrow()
        .iter()
        .find(|slot| slot.name == name)
        .and_then(|slot| slot.shared.get().non_nil());
    let shared = description
        .nth(3)
        .non_nil()
        .map(|_| previous.unwrap_or_else(|| vm.list(&[Value::UNBOUND])));
    Ok(Slot {
        name,
        initargs,
        initializer: Cell::new(description.nth(2)),
        shared: Cell::new(shared.unwrap_or_default()),
    })
}

/// Works out afresh what `changed` and its subclasses inherit.
fn refresh_subclasses(vm: &Vm, changed: Handle<Class>) -> Result<()> {
    super::generics::forget_all_dispatch(vm);
    let mut classes = vm.all_foreign::<Class>();
    classes
        .retain(|class| class.metaclass == Metaclass::Standard && class.is_within(changed.value()));
    classes.iter().for_each(|class| class.make_obsolete());
    classes
        .iter()
        .filter(|class| class.is_complete(vm))
        .try_for_each(|class| class.layout(vm).map(drop))
}

/// Defines the standard variables of this topic.
pub fn install(vm: &Vm) {
    vm.define_variable("*BREAK-ON-SIGNALS*", Value::NIL);
}
