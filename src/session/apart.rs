//! Evaluates text that must mean the same whatever program the session has loaded.
//!
//! The text is read with the standard syntax and compiled as the library is, so it calls the
//! standard functions even where the program has replaced them. Some of its names may be
//! [private](PrivateNames): where one is code, it stands for a symbol that no program can reach.
//! Quoted data is left as it is. A name that starts with `%%` is the library's own with one `%`.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Outcome, Session, prompt, source_of};
use crate::analysis::outline::function_position;
use crate::data::error::Result;
use crate::data::heap::{Trace, Tracer, Value, sym};
use crate::data::source::PROMPT;
use crate::runtime::Vm;
use crate::stdlib::loading::read_source_form;
use crate::text::printer;

/// An uninterned symbol for each of some names: these are their indices among all such symbols.
#[derive(Clone)]
pub struct PrivateNames(Range<usize>);

#[derive(Default)]
struct PrivateSymbols(RefCell<Vec<Value>>);

// SAFETY: every value is traced.
unsafe impl Trace for PrivateSymbols {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl Session {
    pub fn private_names(&mut self, names: impl Iterator<Item = impl AsRef<str>>) -> PrivateNames {
        let names: Vec<String> = names.map(|name| name.as_ref().to_uppercase()).collect();
        let first = self.vm.part::<PrivateSymbols>().0.borrow().len();
        let indices = first..first + names.len();
        self.configure(move |vm| {
            let symbols = names.iter().map(|name| vm.make_symbol(name.clone(), Value::NIL));
            vm.part::<PrivateSymbols>().0.borrow_mut().extend(symbols);
        });
        PrivateNames(indices)
    }

    /// Like `eval_at_prompt`. Whatever a form does to the `protected` standard variables is undone
    /// before its values are printed.
    pub fn eval_apart(
        &mut self,
        text: &str,
        private: &PrivateNames,
        protected: Vec<&'static str>,
    ) -> Outcome<Vec<String>> {
        self.start_new_line()?;
        let (text, PrivateNames(indices)) = (text.to_owned(), private.clone());
        self.run_and_remember(text.len(), move |vm, top| {
            // Symbols do not move, and the part keeps these alive.
            let private = &vm.part::<PrivateSymbols>().0.borrow()[indices.clone()].to_vec();
            let source = source_of(vm, PROMPT, &text);
            let mut printed = Vec::new();
            while let Some(form) = read_standard_form(vm, source.get())? {
                let form = Renamer { vm, private }.rename(form);
                let variables = protected.iter().map(|name| vm.system_symbol(&name.to_uppercase()));
                let bindings: Vec<_> = variables.map(|name| (name, vm.variable(name))).collect();
                let mut values = vm.with_bindings(&bindings, |vm| {
                    let first = vm.call_from(top, None, sym::EVAL_APART, &[form])?;
                    Ok(vm.all_values(first).to_vec())
                })?;
                // A definition returns its name, which must not give the private symbol away.
                for value in values.iter_mut().filter(|value| private.contains(value)) {
                    let name = vm.symbol(*value).name();
                    *value = vm.packages.intern(vm, name, vm.current_package());
                }
                prompt::remember(vm, Value::NIL, &values);
                let texts = values.iter().map(|value| printer::to_text(vm, *value, true));
                printed = texts.collect::<Result<_>>()?;
            }
            Ok(printed)
        })
    }
}

fn read_standard_form(vm: &mut Vm, source: Value) -> Result<Option<Value>> {
    let standard = vm.call_library("COPY-READTABLE", &[Value::NIL])?;
    let bindings = [(sym::READTABLE, standard), (sym::LOADING_SITE, Value::NIL)];
    let (form, is_found) = vm.with_bindings(&bindings, |vm| read_source_form(vm, source))?;
    Ok(is_found.then_some(form))
}

/// What the symbols in some part of a form are.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Code,
    /// Code in a macro's definition, where a backquoted template is code as well.
    MacroCode,
    Data,
    /// A clause of `case`, whose keys are data.
    Clause,
    /// An argument that is a function, so that it is code even if it is quoted.
    Function,
}

struct Renamer<'a> {
    vm: &'a Vm,
    private: &'a [Value],
}

impl Renamer<'_> {
    /// Changes the form in place. It may be very deep or circular, so there is no recursion.
    fn rename(&self, form: Value) -> Value {
        let holder = self.vm.list(&[form]);
        let mut pending = vec![(holder, Use::Code)];
        let mut seen = FxHashSet::default();
        while let Some((cell, usage)) = pending.pop() {
            let element = cell.car();
            if !element.is_cons() {
                if let Some(cell) = cell.as_cons().filter(|_| usage != Use::Data) {
                    cell.set_car(self.symbol_for(element));
                }
                continue;
            }
            let (mut rest, mut previous, mut position) = (element, Value::NIL, 0);
            while rest.is_cons() && seen.insert(rest.bits()) {
                pending.push((rest, self.use_of_element(element, usage, position, previous)));
                (previous, rest, position) = (rest.car(), rest.cdr(), position + 1);
            }
        }
        holder.car()
    }

    fn use_of_element(&self, list: Value, usage: Use, position: usize, previous: Value) -> Use {
        let code = if usage == Use::MacroCode { Use::MacroCode } else { Use::Code };
        if matches!(previous, sym::UNQUOTE | sym::SPLICE | sym::NSPLICE) {
            return code;
        }
        match (usage, position) {
            (Use::Data, _) | (Use::Clause, 0) => return Use::Data,
            (Use::Clause, _) | (_, 0) => return code,
            _ => {}
        }
        let operator = self.vm.name_of(list.car()).unwrap_or_default();
        match operator {
            "QUOTE" | "BACKQUOTE" if usage == Use::Function => Use::Code,
            "QUOTE" => Use::Data,
            "BACKQUOTE" if usage == Use::Code => Use::Data,
            "DEFMACRO" | "MACROLET" => Use::MacroCode,
            "CASE" | "ECASE" | "CCASE" if position > 1 => Use::Clause,
            _ if function_position(operator) == Some(position - 1) => Use::Function,
            _ if matches!(previous, sym::KEY_KEY | sym::KEY_TEST) => Use::Function,
            _ => code,
        }
    }

    fn symbol_for(&self, atom: Value) -> Value {
        let vm = self.vm;
        let Some(name) = vm.name_of(atom).filter(|_| !vm.is_keyword(atom)) else { return atom };
        if name.starts_with("%%") {
            return vm.system_symbol(&name[1..]);
        }
        let private = self.private.iter().copied().find(|symbol| vm.symbol(*symbol).name() == name);
        if vm.symbol(atom).package.get() == vm.packages.lisp.value() {
            return private.unwrap_or(atom);
        }
        // The program may have shadowed a standard symbol.
        private.or_else(|| vm.packages.lisp.external(name)).unwrap_or(atom)
    }
}
