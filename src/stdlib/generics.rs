//! What `lisp/lib/generics.lisp` needs in order to build generic functions and fill their caches.

use super::prelude::*;
use crate::data::objects::generic::{Generic, Shortcut, Specialisers, Test};
use crate::data::objects::layout::Object;

/// A generic function.
#[derive(Clone, Copy)]
pub struct Dispatcher(Handle<Generic>);

impl FromValue for Dispatcher {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Dispatcher> {
        vm.generic_of(value)
            .map(Dispatcher)
            .ok_or_else(|| Error::wrong_type(value, "generic-function"))
    }
}

builtins!(
    /// Returns a generic function that passes each call with no cached answer to `on-miss`.
    #[lisp("%MAKE-GENERIC")]
    fn make_generic(vm: &mut Vm, name: Value, details: Value, on_miss: Callable) -> Result<Value> {
        let generic = vm.foreign(Generic::new(details, on_miss.0));
        Ok(vm.make_dispatcher(name, generic))
    }

    /// Makes `function` the library's own definition of `name`, and so the user's as well.
    #[lisp("%SET-LIBRARY-DEFINITION")]
    fn set_library_definition(vm: &mut Vm, name: Value, function: Callable) -> Result<Value> {
        let symbol = vm.symbol_behind(name).ok_or_else(|| Error::wrong_type(name, "symbol"))?;
        let was_loading = std::mem::replace(&mut vm.definitions.is_loading_library, true);
        vm.set_function(symbol, function.0);
        vm.definitions.is_loading_library = was_loading;
        Ok(function.0)
    }

    /// Returns the instance that describes a generic function, and NIL for any other object.
    #[lisp("%DETAILS")]
    fn details(vm: &mut Vm, object: Value) -> Result<Option<Value>> {
        Ok(vm.generic_of(object).map(|generic| generic.details.get()))
    }

    /// Empties the cache. `specialised` has `(position . eql-objects)` for each question to ask of
    /// an argument. With no objects, the question is its class.
    #[lisp("%RESET-DISPATCH")]
    fn reset_dispatch(vm: &mut Vm, generic: Dispatcher, specialised: Value) -> Result<()> {
        let mut tests = Vec::new();
        for entry in specialised.to_vec()? {
            let (position, objects) = (usize::from_value(vm, entry.car())?, entry.cdr().to_vec()?);
            let objects = (!objects.is_empty()).then(|| Specialisers::new(objects));
            tests.push(Test { position, objects });
        }
        generic.0.reset(tests);
        Ok(())
    }

    /// Returns true if nothing has been cached since the last reset.
    #[lisp("%DISPATCH-EMPTY-P")]
    fn dispatch_empty_p(_vm: &mut Vm, generic: Dispatcher) -> Result<bool> {
        Ok(generic.0.is_empty())
    }

    /// Caches the effective method for arguments like these. If it only reads or writes
    /// a slot of the last argument, `slot-name` says which.
    #[lisp("%REMEMBER-DISPATCH")]
    fn remember_dispatch(
        _vm: &mut Vm,
        generic: Dispatcher,
        arguments: Value,
        function: Callable,
        slot_name: Value,
    ) -> Result<()> {
        let arguments = arguments.to_vec()?;
        let position = |object: Value| {
            let layout = Object::of(object)?.layout;
            layout
                .position(slot_name.non_nil()?)
                .filter(|position| !layout.slots[*position].is_shared())
        };
        let shortcut = match arguments[..] {
            [object] => position(object).map(Shortcut::Read),
            [_, object] => position(object).map(Shortcut::Write),
            _ => None,
        };
        generic.0.remember(&arguments, function.0, shortcut.unwrap_or_default());
        Ok(())
    }
);

/// Empties every cache, for when the order of classes may have changed.
pub fn forget_all_dispatch(vm: &Vm) {
    vm.all_foreign::<Generic>().iter().for_each(|generic| generic.reset(Vec::new()));
}
