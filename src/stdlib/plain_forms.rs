//! Which forms `eval` can run without compiling them.
//!
//! Genetic programming evaluates thousands of small trees, each only a few times, and compiling
//! one costs far more than running it. `%EVAL-PLAIN` in `lisp/lib/loading.lisp` walks such a tree.
//! So that it cannot differ from the compiler, it is given only forms that have nothing to decide:
//! every operator is defined, every variable is bound, and no part has a place to report.

use super::prelude::*;
use crate::data::heap::Flag;

/// A larger form may be circular, and is worth compiling anyway.
const MOST_PARTS: usize = 2000;
const MOST_NESTING: usize = 50;

pub fn is_plain(vm: &Vm, form: Value) -> bool {
    // In a guarded session, what a name means depends on who wrote the code.
    vm.options.guard.is_none()
        && Survey { vm, variables: Vec::new(), budget: MOST_PARTS }.form(form, 0).is_some()
}

struct Survey<'a> {
    vm: &'a Vm,
    /// The lexical ones in scope.
    variables: Vec<Value>,
    budget: usize,
}

impl Survey<'_> {
    fn form(&mut self, form: Value, depth: usize) -> Option<()> {
        let vm = self.vm;
        if form.is_symbol() {
            let is_bound = vm.symbol(form).value.get() != Value::UNBOUND;
            let is_variable = is_bound && vm.property(form, sym::SYMBOL_MACRO).is_none();
            return (is_variable || self.variables.contains(&form)).then_some(());
        } else if !form.is_cons() {
            return Some(());
        }
        let (operator, count) = (form.car(), self.length(form.cdr())?);
        (operator.is_symbol() && depth < MOST_NESTING && vm.sources.site_of(form).is_none())
            .then_some(())?;
        let cells = vm.symbol(operator);
        let is_known = match (operator, count) {
            (sym::QUOTE, 1) => return Some(()),
            // Before an inner one is reached, a call could have made its variables special.
            (sym::LET, 2) if depth == 0 => return self.bind(form.nth(1), form.nth(2), 1),
            (sym::IF, 2 | 3) => true,
            (sym::AND | sym::OR, 2..) => cells.function.get() == cells.original.get(),
            // A break needs a frame that knows its variables.
            (sym::BREAK | sym::AND | sym::OR, _) => false,
            _ => cells.function.get().is_function() && !sym::is_special_operator(operator),
        };
        is_known.then_some(())?;
        form.cdr().items().try_for_each(|argument| self.form(argument, depth + 1))
    }

    /// That of a proper list.
    fn length(&mut self, list: Value) -> Option<usize> {
        let count = list.conses().take(self.budget).count();
        self.budget -= count;
        list.skip(count).is_nil().then_some(count)
    }

    fn bind(&mut self, bindings: Value, body: Value, depth: usize) -> Option<()> {
        self.length(bindings)?;
        for binding in bindings.items() {
            let name = Some(binding.car()).filter(|own| own.is_symbol())?;
            let cells = self.vm.symbol(name);
            // One with a star may be made special by the library, or by a later load.
            let is_lexical = !cells.has(Flag::Special)
                && !cells.has(Flag::Constant)
                && !cells.name().starts_with(['*', '+']);
            (is_lexical && self.length(binding)? == 2).then_some(())?;
            self.form(binding.nth(1), depth)?;
        }
        self.variables.extend(bindings.items().map(Value::car));
        self.form(body, depth)
    }
}
