//! A shortcut for `eval` of small nests of function calls that the program has built.
//!
//! Genetic programming evaluates millions of such trees, once each, and compiling one
//! takes several times as long as simply making its calls.

use crate::data::error::{Error, Result};
use crate::data::heap::{Flag, Value, sym};
use crate::runtime::Vm;

const MOST_FORMS: usize = 500;

/// Whether the form holds only constants, variables that have values, calls of functions,
/// `if`, `and`, `or`, and a `let` of lexical variables around one form.
pub fn applies(vm: &Vm, form: Value) -> bool {
    // Its calls use Rust's stack, so a deep recursion through `eval` is left to the VM.
    vm.is_shallow() && Survey { vm, budget: MOST_FORMS, variables: Vec::new() }.is_plain(form)
}

/// The value of a form to which the shortcut [`applies`]. The last call is left to the VM.
pub fn evaluate(vm: &mut Vm, form: Value) -> Result<Value> {
    Evaluation { vm, bindings: Vec::new() }.value(form, true)
}

struct Survey<'v> {
    vm: &'v Vm,
    budget: usize,
    variables: Vec<Value>,
}

impl Survey<'_> {
    fn is_plain(&mut self, form: Value) -> bool {
        let (vm, Some(left)) = (self.vm, self.budget.checked_sub(1)) else { return false };
        self.budget = left;
        if !form.is_cons() {
            return !form.is_symbol()
                || self.variables.contains(&form)
                || (vm.symbol(form).value.get() != Value::UNBOUND
                    && vm.property(form, sym::SYMBOL_MACRO).is_none());
        }
        let (operator, Ok(count)) = (form.car(), form.cdr().proper_length()) else { return false };
        let takes_forms = match operator {
            sym::QUOTE => return count == 1,
            sym::LET => return count == 2 && self.is_plain_let(form.nth(1), form.nth(2)),
            sym::IF => (2..=3).contains(&count),
            sym::AND | sym::OR => !vm.symbol(operator).has(Flag::Shadowed),
            _ => operator.is_symbol() && vm.symbol(operator).function.get().is_function(),
        };
        takes_forms && form.cdr().items().all(|part| self.is_plain(part))
    }

    fn is_plain_let(&mut self, bindings: Value, body: Value) -> bool {
        let vm = self.vm;
        let is_lexical = |name: Value| {
            name.is_symbol()
                && !vm.symbol(name).has(Flag::Special)
                && !vm.symbol(name).has(Flag::Constant)
        };
        let is_simple = |binding: Value| {
            binding.proper_length().is_ok_and(|length| length == 2)
                && is_lexical(binding.car())
                && self.is_plain(binding.nth(1))
        };
        if !bindings.is_proper_list() || !bindings.items().all(is_simple) {
            return false;
        }
        let outer = self.variables.len();
        self.variables.extend(bindings.items().map(Value::car));
        let is_plain = self.is_plain(body);
        self.variables.truncate(outer);
        is_plain
    }
}

struct Evaluation<'v> {
    vm: &'v mut Vm,
    /// Names and values, innermost last.
    bindings: Vec<(Value, Value)>,
}

/// The walk is bounded because a function that the form calls could make the form circular.
fn parts(list: Value) -> impl Iterator<Item = Value> {
    list.items().take(MOST_FORMS)
}

impl Evaluation<'_> {
    fn value(&mut self, form: Value, is_last: bool) -> Result<Value> {
        self.vm.check_depth()?;
        match form.car() {
            _ if form.is_symbol() => self.variable(form),
            _ if !form.is_cons() => Ok(form),
            sym::QUOTE => Ok(form.nth(1)),
            sym::IF => {
                let branch = if self.value(form.nth(1), false)?.is_true() { 2 } else { 3 };
                self.value(form.nth(branch), is_last)
            }
            sym::AND => self.until(false, form.cdr(), is_last),
            sym::OR => self.until(true, form.cdr(), is_last),
            sym::LET => self.bind(form.nth(1), form.nth(2), is_last),
            name => self.call(name, form.cdr(), is_last),
        }
    }

    fn variable(&mut self, name: Value) -> Result<Value> {
        let local = self.bindings.iter().rfind(|binding| binding.0 == name);
        (local.map(|binding| binding.1).or_else(|| self.vm.symbol(name).value.get().bound()))
            .ok_or_else(|| self.vm.unbound_variable(name))
    }

    /// The first value that has this `truth`, or else the last.
    fn until(&mut self, truth: bool, forms: Value, is_last: bool) -> Result<Value> {
        let mut result = Value::from(!truth);
        for cons in forms.conses().take(MOST_FORMS) {
            result = self.value(cons.car(), is_last && cons.cdr().is_nil())?;
            if result.is_true() == truth {
                break;
            }
        }
        Ok(result)
    }

    fn bind(&mut self, bindings: Value, body: Value, is_last: bool) -> Result<Value> {
        let inner = parts(bindings)
            .map(|binding| Ok((binding.car(), self.value(binding.nth(1), false)?)))
            .collect::<Result<Vec<_>>>()?;
        let outer = self.bindings.len();
        self.bindings.extend(inner);
        let result = self.value(body, is_last);
        self.bindings.truncate(outer);
        result
    }

    fn call(&mut self, name: Value, forms: Value, is_last: bool) -> Result<Value> {
        let arguments =
            parts(forms).map(|form| self.value(form, false)).collect::<Result<Vec<Value>>>()?;
        let function = self.vm.designated_function(name)?;
        if is_last {
            Err(Error::delegate(function, &arguments))
        } else {
            self.vm.call(function, &arguments)
        }
    }
}
