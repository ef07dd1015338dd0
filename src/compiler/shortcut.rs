//! A shortcut for `eval` of small nests of function calls that the program has built.
//!
//! Genetic programming evaluates millions of such trees, once each, and compiling one
//! takes several times as long as simply making its calls.

use crate::error::{Error, Result};
use crate::heap::{Value, sym};
use crate::vm::Vm;

const MOST_FORMS: usize = 500;

/// Whether the form holds only constants, variables that have values, and calls of functions.
pub fn applies(vm: &Vm, form: Value) -> bool {
    is_plain(vm, form, &mut { MOST_FORMS })
}

fn is_plain(vm: &Vm, form: Value, budget: &mut usize) -> bool {
    let Some(left) = budget.checked_sub(1) else { return false };
    *budget = left;
    if !form.is_cons() {
        return !form.is_symbol()
            || (vm.symbol(form).value.get() != Value::UNBOUND
                && vm.property(form, sym::SYMBOL_MACRO).is_none());
    }
    let mut arguments = form.cdr().items();
    form.is_proper_list()
        && match form.car() {
            sym::QUOTE => arguments.count() == 1,
            sym::IF => {
                (2..=3).contains(&arguments.clone().count())
                    && arguments.all(|part| is_plain(vm, part, budget))
            }
            name => {
                name.is_symbol()
                    && vm.symbol(name).function.get().is_function()
                    && arguments.all(|part| is_plain(vm, part, budget))
            }
        }
}

/// The value of a form to which the shortcut [`applies`]. The last call is left to the VM.
pub fn evaluate(vm: &mut Vm, form: Value) -> Result<Value> {
    value(vm, form, true)
}

fn value(vm: &mut Vm, form: Value, is_last: bool) -> Result<Value> {
    vm.check_depth()?;
    match form.car() {
        _ if form.is_symbol() => {
            vm.symbol(form).value.get().bound().ok_or_else(|| vm.unbound_variable(form))
        }
        _ if !form.is_cons() => Ok(form),
        sym::QUOTE => Ok(form.nth(1)),
        sym::IF => {
            let branch = if value(vm, form.nth(1), false)?.is_true() { 2 } else { 3 };
            value(vm, form.nth(branch), is_last)
        }
        name => {
            let arguments = form
                .cdr()
                .items()
                .take(MOST_FORMS)
                .map(|argument| value(vm, argument, false))
                .collect::<Result<Vec<Value>>>()?;
            let function = vm.designated_function(name)?;
            if is_last {
                Err(Error::delegate(function, &arguments))
            } else {
                vm.call(function, &arguments)
            }
        }
    }
}
