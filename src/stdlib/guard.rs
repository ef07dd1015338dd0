//! Undoes what a guest's file does to the prompt's variables and settings, in a guarded session.

use std::cell::Cell;

use super::numbers::random::copy_of_state;
use super::prelude::*;
use crate::data::heap::{Flag, Trace, Tracer};
use crate::data::objects::equality::equal;
use crate::data::source::Site;
use crate::runtime::Author;
use crate::text::streams;

#[rustfmt::skip]
const OTHER_SETTINGS: &[&str] = &[
    "*DEBUGGER-HOOK*", "*ERROR-OUTPUT*", "*QUERY-IO*", "*STANDARD-INPUT*", "*STANDARD-OUTPUT*",
    "*TERMINAL-IO*", "*TRACE-OUTPUT*",
];

/// Each setting with the value that it started with.
#[derive(Default)]
struct Defaults(Cell<Value>);

// SAFETY: its one field is traced.
unsafe impl Trace for Defaults {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

/// Call this once the standard variables have their values.
pub fn install(vm: &mut Vm) {
    let Some(guard) = &vm.options.guard else { return };
    if !guard.shares_random_numbers {
        vm.keep_value(sym::RANDOM_STATE, copy_of_state(vm, vm.variable(sym::RANDOM_STATE)));
    }
    let is_setting = |name: &Value| {
        let name = vm.symbol(*name).name();
        name.starts_with("*PRINT-")
            || name.starts_with("*READ-")
            || OTHER_SETTINGS.contains(&&**name)
    };
    let standard = vm.packages.lisp.present().into_iter().map(|entry| entry.symbol);
    vm.part::<Defaults>().0.set(with_values(vm, standard.filter(is_setting)));
}

fn with_values(vm: &Vm, names: impl Iterator<Item = Value>) -> Value {
    let pair = |name| Some(vm.cons(name, vm.symbol(name).value.get().bound()?));
    vm.list_of(names.filter_map(pair))
}

/// Puts back the settings that only a guest can have changed.
pub fn restore_settings(vm: &Vm) {
    let defaults = vm.options.guard.as_ref().map(|_| vm.part::<Defaults>().0.get());
    for pair in defaults.unwrap_or_default().items() {
        let cells = vm.symbol(pair.car());
        if !cells.has(Flag::PromptsVariable) {
            cells.value.set(pair.cdr());
        }
    }
}

builtins!(
    /// Returns what `%restore-values` needs, if the prompt's side is about to load a guest's file.
    #[lisp("%SAVE-VALUES")]
    fn save_values(vm: &mut Vm, stream: Value) -> Result<Option<Value>> {
        if vm.options.guard.is_none() || vm.running_author() == Author::Guest {
            return Ok(None);
        }
        let start = streams::lookahead(vm, stream)?.origin.map(Site::at);
        let users = vm.packages.user.present().into_iter().map(|entry| entry.symbol);
        let claimed = users.filter(|name| vm.symbol(*name).has(Flag::PromptsVariable));
        let settings = vm.part::<Defaults>().0.get().items().map(Value::car);
        let random = vm.cons(sym::RANDOM_STATE, copy_of_state(vm, vm.variable(sym::RANDOM_STATE)));
        let saved = vm.cons(random, with_values(vm, claimed.chain(settings)));
        Ok((vm.author_at(start) == Author::Guest).then_some(saved))
    }

    /// Puts the settings back, and has the prompt keep each value of its own that has changed.
    #[lisp("%RESTORE-VALUES")]
    fn restore_values(vm: &mut Vm, saved: Value) -> Result<()> {
        for pair in saved.to_vec()?.into_iter().filter(|pair| pair.car().is_symbol()) {
            let (name, value) = (pair.car(), pair.cdr());
            if vm.is_library_symbol(name) {
                vm.symbol(name).value.set(value);
            } else if vm.kept_value(name).is_none() && !equal(vm, value, vm.variable(name))? {
                vm.keep_value(name, value);
            }
        }
        Ok(())
    }

    /// Returns the value that the prompt sees for a variable.
    #[lisp("%KEPT")]
    fn kept(vm: &mut Vm, name: Sym) -> Result<Value> {
        Ok(vm.kept_value(name.0).unwrap_or_else(|| vm.variable(name.0)))
    }

    /// Gives the prompt its own value for a variable.
    #[lisp("%KEEP")]
    fn keep(vm: &mut Vm, name: Sym, value: Value) -> Result<()> {
        vm.keep_value(name.0, value);
        Ok(())
    }
);
