//! Symbols, their values and their property lists.

use super::prelude::*;
use crate::data::heap::{Cons, Flag};

builtins!(
    /// Returns true if `object` is a symbol.
    #[lisp("SYMBOLP")]
    fn symbolp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_symbol())
    }

    /// Returns true if `object` is a keyword, such as `:test`.
    #[lisp("KEYWORDP")]
    fn keywordp(vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(vm.is_keyword(object))
    }

    /// Returns the name of `symbol` as a string.
    #[lisp("SYMBOL-NAME")]
    fn symbol_name(vm: &mut Vm, symbol: Sym) -> Result<Value> {
        Ok(vm.name_string(symbol.0))
    }

    /// Returns the home package of `symbol`, or NIL.
    #[lisp("SYMBOL-PACKAGE")]
    fn symbol_package(vm: &mut Vm, symbol: Sym) -> Result<Value> {
        let home = vm.symbol(symbol.0).package.get();
        let is_private = home == vm.packages.library.value();
        Ok(if is_private { vm.packages.system.value() } else { home })
    }

    /// Returns a new symbol that is in no package.
    #[lisp("MAKE-SYMBOL")]
    fn make_symbol(vm: &mut Vm, name: String) -> Result<Value> {
        Ok(vm.make_symbol(name, Value::NIL))
    }

    /// Returns a new symbol with the same name, and the same value and properties if asked.
    #[lisp("COPY-SYMBOL")]
    fn copy_symbol(vm: &mut Vm, symbol: Sym, copy_properties: Option<bool>) -> Result<Value> {
        let old = vm.symbol(symbol.0);
        let copy = vm.make_symbol(old.name().clone(), Value::NIL);
        if copy_properties == Some(true) {
            vm.symbol(copy).value.set(old.value.get());
            vm.symbol(copy).plist.set(vm.list(&old.plist.get().to_vec()?));
            vm.set_function(copy, old.function.get());
        }
        Ok(copy)
    }

    /// Returns a new symbol in no package, named by a prefix (G unless given) and a counter.
    #[lisp("GENSYM")]
    fn gensym(vm: &mut Vm, prefix_or_number: Option<Value>) -> Result<Value> {
        let prefix = prefix_or_number.map_or(Some("G".to_owned()), Value::to_text);
        let number = if prefix.is_some() {
            vm.variable(sym::GENSYM_COUNTER)
        } else {
            prefix_or_number.unwrap_or_default()
        };
        usize::from_value(vm, number)?;
        let digits =
            Num::from_value(vm, number)?.to_text(10, crate::data::number::FloatFormat::Single);
        if prefix.is_some() {
            let next = vm.call(vm.symbol(sym::PLUS).original.get(), &[number, Value::fixnum(1)])?;
            vm.symbol(sym::GENSYM_COUNTER).value.set(next);
        }
        Ok(vm.make_symbol(prefix.unwrap_or_else(|| "G".to_owned()) + &digits, Value::NIL))
    }

    /// Returns true if `symbol` has a value as a global or special variable.
    #[lisp("BOUNDP")]
    fn boundp(vm: &mut Vm, symbol: Sym) -> Result<bool> {
        Ok(vm.symbol(symbol.0).value.get() != Value::UNBOUND)
    }

    /// Returns the value of `symbol` as a global or special variable.
    #[lisp("SYMBOL-VALUE")]
    fn symbol_value(vm: &mut Vm, symbol: Sym) -> Result<Value> {
        vm.symbol(symbol.0).value.get().bound().ok_or_else(|| vm.unbound_variable(symbol.0))
    }

    /// Gives `symbol` a value as a global or special variable.
    #[lisp("SET")]
    fn set(vm: &mut Vm, symbol: Sym, value: Value) -> Result<Value> {
        if vm.symbol(symbol.0).has(Flag::Constant) {
            return Err(Fault::ConstantAsVariable { name: symbol.0 }.raise());
        }
        vm.symbol(symbol.0).value.set(value);
        Ok(value)
    }

    /// Gives `symbol` a value as a global or special variable.
    #[lisp("(SETF SYMBOL-VALUE)")]
    fn set_symbol_value(vm: &mut Vm, value: Value, symbol: Sym) -> Result<Value> {
        set(vm, symbol, value)
    }

    /// Takes away the value of `symbol`, and returns the symbol.
    #[lisp("MAKUNBOUND")]
    fn makunbound(vm: &mut Vm, symbol: Sym) -> Result<Value> {
        set(vm, symbol, Value::UNBOUND).map(|_| symbol.0)
    }

    /// Returns the property list of `symbol`.
    #[lisp("SYMBOL-PLIST")]
    fn symbol_plist(vm: &mut Vm, symbol: Sym) -> Result<Value> {
        Ok(vm.symbol(symbol.0).plist.get())
    }

    /// Replaces the property list of `symbol`.
    #[lisp("(SETF SYMBOL-PLIST)")]
    fn set_symbol_plist(vm: &mut Vm, plist: Value, symbol: Sym) -> Result<Value> {
        vm.symbol(symbol.0).plist.set(plist);
        Ok(plist)
    }

    /// Returns the property of `symbol` under `indicator`, or else `default`.
    #[lisp("GET")]
    fn get(
        vm: &mut Vm,
        symbol: Sym,
        indicator: Value,
        default: Option<Value>,
    ) -> Result<Option<Value>> {
        Ok(find_property(vm.symbol(symbol.0).plist.get(), indicator)?
            .map(|found| found.value.car())
            .or(default))
    }

    /// Gives `symbol` a property.
    #[lisp("(SETF GET)")]
    fn set_get(
        vm: &mut Vm,
        value: Value,
        symbol: Sym,
        indicator: Value,
        _default: Option<Value>,
    ) -> Result<Value> {
        let plist = &vm.cells_of(symbol.0).plist;
        plist.set(put_property(vm, plist.get(), indicator, value)?);
        Ok(value)
    }

    /// Removes a property of `symbol`, and returns true if it was there.
    #[lisp("REMPROP")]
    fn remprop(vm: &mut Vm, symbol: Sym, indicator: Value) -> Result<bool> {
        let plist = &vm.cells_of(symbol.0).plist;
        let (rest, was_there) = remove_property(vm, plist.get(), indicator)?;
        plist.set(rest);
        Ok(was_there)
    }

    /// Returns `plist` with this property changed in place, or added at the front.
    #[lisp("%PUT-PROPERTY")]
    fn put_property(vm: &mut Vm, plist: Value, indicator: Value, value: Value) -> Result<Value> {
        let Some(found) = find_property(plist, indicator)? else {
            return Ok(vm.list_onto(&[indicator, value], plist));
        };
        found.value.set_car(value);
        Ok(plist)
    }

    /// Returns `plist` with this property cut out, and whether it was there.
    #[lisp("%REMOVE-PROPERTY")]
    fn remove_property(_vm: &mut Vm, plist: Value, indicator: Value) -> Result<(Value, bool)> {
        Ok(match find_property(plist, indicator)? {
            Some(Property { previous: Some(previous), value }) => {
                previous.set_cdr(value.cdr());
                (plist, true)
            }
            Some(Property { value, .. }) => (value.cdr(), true),
            None => (plist, false),
        })
    }

    /// Returns one of the interpreter's own properties of `symbol`.
    #[lisp("%PROPERTY")]
    fn property(vm: &mut Vm, symbol: Sym, key: Value) -> Result<Option<Value>> {
        Ok(vm.property(symbol.0, key))
    }

    /// Sets one of the properties that the library's macros keep on `symbol`.
    #[lisp("%SET-PROPERTY")]
    fn set_property(vm: &mut Vm, symbol: Sym, key: Sym, value: Value) -> Result<Value> {
        if !matches!(key.0, sym::SETF_EXPANDER | sym::SYMBOL_MACRO | sym::COMPILER_MACRO) {
            return Err(Error::wrong_type(
                key.0,
                "(member %setf-expander %symbol-macro %compiler-macro)",
            ));
        }
        vm.set_property(symbol.0, key.0, value);
        Ok(symbol.0)
    }
);

struct Property {
    /// The cons before the indicator's.
    previous: Option<Cons>,
    value: Cons,
}

#[inline(always)]
fn find_property(plist: Value, indicator: Value) -> Result<Option<Property>> {
    let (mut rest, mut previous) = (plist, None);
    for count in 0usize.. {
        let Some(value) = rest.cdr().as_cons() else { break };
        if rest.car() == indicator {
            return Ok(Some(Property { previous, value }));
        }
        if count == 1000 {
            plist.proper_length()?;
        }
        (rest, previous) = (value.cdr(), Some(value));
    }
    if rest.is_nil() {
        Ok(None)
    } else {
        Err(Fault::OddPropertyList { list: plist }.raise().expecting(rest, "null"))
    }
}
