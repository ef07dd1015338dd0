//! Global functions and macros: looking them up, changing them, and caching calls.
//!
//! A symbol has two function cells. Users' code sees `function`; the library sees
//! `original`, so a student's own `length` cannot break `sort`.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::Vm;
use super::builtin::{Builtin, BuiltinFn};
use super::function::Function;
use super::links::{Link, Links};
use crate::data::Image;
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Flag, Handle, Root, Value, sym};
use crate::data::objects::equality::Test;
use crate::data::objects::package::Package;

const MOST_MISSING_FUNCTIONS: usize = 100;

pub struct Definitions {
    /// Each builtin, with the symbol that names it.
    builtins: Vec<(&'static Builtin, Value)>,
    /// Keeps those symbols alive, whatever becomes of their packages.
    names: Root<RefCell<Vec<Value>>>,
    pub(super) links: Root<Links>,
    /// The symbols behind `(setf aref)` and `(setf svref)`.
    pub(super) set_aref: Value,
    pub(super) set_svref: Value,
    /// How many times a global function or a constant has been defined, or code has been outdated.
    pub redefinitions: u64,
    /// True while library code is being evaluated.
    pub is_loading_library: bool,
    /// The undefined functions that have been called, even if the error was handled.
    pub missing_functions: BTreeSet<String>,
    /// Whether some function has been given new code since the last collection.
    pub(super) has_outdated_code: bool,
}

impl Definitions {
    pub(super) fn new(image: &Image) -> Definitions {
        Definitions {
            builtins: Vec::with_capacity(1024),
            names: image.root(RefCell::default()),
            links: image.root(Links::default()),
            set_aref: image.setf_symbol(sym::AREF),
            set_svref: image.setf_symbol(sym::SVREF),
            redefinitions: 0,
            is_loading_library: false,
            missing_functions: BTreeSet::new(),
            has_outdated_code: false,
        }
    }

    #[inline]
    pub(super) fn builtin_at(&self, index: usize) -> (&'static Builtin, Value) {
        self.builtins[index]
    }

    pub(super) fn name_of_builtin(&self, run: BuiltinFn) -> Option<&'static str> {
        let mut builtins = self.builtins.iter().map(|(builtin, _)| builtin);
        builtins.find(|builtin| std::ptr::fn_addr_eq(builtin.run, run)).map(|builtin| builtin.name)
    }
}

impl Vm {
    pub fn define_builtins(&mut self, builtins: &'static [Builtin]) {
        for builtin in builtins {
            let symbol = match builtin.name.strip_prefix("(SETF ") {
                Some(name) => self.setf_symbol(self.static_symbol(name.trim_end_matches(')'))),
                None => self.static_symbol(builtin.name),
            };
            let function = Value::builtin(self.definitions.builtins.len());
            let definition =
                if builtin.is_macro { self.macro_definition(function) } else { function };
            self.definitions.builtins.push((builtin, symbol));
            self.definitions.names.borrow_mut().push(symbol);
            debug_assert!(
                self.symbol(symbol).original.get() == Value::UNBOUND,
                "{} is defined twice",
                builtin.name
            );
            self.symbol(symbol).function.set(definition);
            self.symbol(symbol).original.set(definition);
        }
    }

    fn static_symbol(&self, name: &'static str) -> Value {
        let library = self.packages.library;
        library
            .find(name)
            .map_or_else(|| self.packages.create(self, name, library), |(symbol, _)| symbol)
    }

    pub fn builtin(&self, function: Value) -> Option<&'static Builtin> {
        Some(self.definitions.builtins[function.builtin_index()?].0)
    }

    /// The symbol that names a builtin function.
    #[inline]
    pub fn builtin_name(&self, function: Value) -> Option<Value> {
        Some(self.definitions.builtins[function.builtin_index()?].1)
    }

    /// A function or a macro definition, as the library or else the user's code sees it.
    #[inline]
    pub fn definition(&mut self, symbol: Value, for_library: bool) -> Result<Option<Value>> {
        let cells = self.cells_of(symbol);
        let look = || {
            cells.original.get().bound().filter(|_| for_library).or(cells.function.get().bound())
        };
        if look().is_none() || (for_library && cells.has(Flag::Shadowed)) {
            self.autoload(self.property(symbol, sym::SETF_OF).map_or(symbol, |name| name.nth(1)))?;
        }
        Ok(look())
    }

    /// Loads whatever the library defines under this symbol. Cheap when repeated.
    #[inline]
    pub fn autoload(&mut self, symbol: Value) -> Result<()> {
        if !self.is_library_symbol(symbol) || self.symbol(symbol).has(Flag::Searched) {
            return Ok(());
        }
        self.symbol(symbol).set(Flag::Searched, true);
        self.services.load_library(self, symbol)
    }

    /// The package with this name. One that the library has is loaded when it is first named.
    pub fn package_named(&mut self, name: &str) -> Result<Option<Handle<Package>>> {
        self.services.load_package(self, name)
    }

    pub fn missing_symbol(&self, package: Handle<Package>, name: &str) -> Option<Value> {
        self.services.missing_symbol(self, package, name)
    }

    fn function_named(&mut self, symbol: Value, for_library: bool) -> Result<Value> {
        let name = self.name_behind(symbol);
        let error = match self.definition(symbol, for_library)? {
            Some(function) if function.is_function() => return Ok(function),
            Some(_) => Fault::MacroAsFunction { name }.raise(),
            None if sym::is_special_operator(symbol) => {
                Fault::SpecialOperatorAsFunction { name }.raise()
            }
            None if self.symbol(symbol).has(Flag::LeftOut) => Fault::Unsupported { name }.raise(),
            None => {
                self.note_missing_function(symbol);
                Fault::UndefinedFunction { name }.raise()
            }
        };
        Err(error.with_slot("NAME", name))
    }

    fn note_missing_function(&mut self, symbol: Value) {
        if self.definitions.missing_functions.len() < MOST_MISSING_FUNCTIONS {
            let name = self.symbol(symbol).name().to_lowercase();
            self.definitions.missing_functions.insert(name);
        }
    }

    pub fn library_function(&mut self, symbol: Value) -> Result<Value> {
        self.function_named(symbol, true)
    }

    /// The function that a function or a symbol designates.
    #[inline]
    pub fn designated_function(&mut self, designator: Value) -> Result<Value> {
        let function = if designator.is_symbol() {
            self.symbol(designator).function.get()
        } else {
            designator
        };
        if function.is_function() {
            Ok(function)
        } else {
            self.load_designated_function(designator)
        }
    }

    #[cold]
    fn load_designated_function(&mut self, designator: Value) -> Result<Value> {
        if designator.is_symbol() {
            return self.function_named(designator, false);
        }
        let error = Error::wrong_type(designator, "(or function symbol)");
        Err(match designator.car() {
            sym::LAMBDA => error
                .with_hint("this is a list; write (lambda ...) or #'(lambda ...), with no quote"),
            sym::FUNCTION => {
                error.with_hint("this is a list: inside a quoted list, #' does not make a function")
            }
            _ => error,
        })
    }

    /// The link through which code calls the function of this name.
    pub fn link(&self, symbol: Value, is_original: bool) -> u32 {
        self.symbol(symbol).set(Flag::Linked, true);
        self.definitions.links.of(symbol, is_original)
    }

    pub fn linked_symbol(&self, link: u32) -> Value {
        self.definitions.links.get(link).symbol
    }

    #[inline]
    pub(super) fn linked_function(&mut self, link: u32) -> Result<Value> {
        let Link { closure, symbol, is_original, .. } = self.definitions.links.get(link);
        if closure != Value::UNBOUND {
            return Ok(closure);
        }
        let function = self.function_named(symbol, is_original)?;
        self.definitions.links.set_function(link, function);
        Ok(function)
    }

    /// Gives a symbol a function or a macro definition, or none if `definition` is unbound.
    pub fn set_function(&mut self, symbol: Value, definition: Value) {
        self.definitions.redefinitions += 1;
        let cells = self.symbol(symbol);
        if self.definitions.is_loading_library {
            cells.original.set(definition);
        }
        if !self.definitions.is_loading_library && cells.original.get() != Value::UNBOUND {
            cells.set(Flag::Shadowed, true);
        }
        if !self.definitions.is_loading_library
            || cells.function.get() == Value::UNBOUND
            || !cells.has(Flag::Shadowed)
        {
            cells.function.set(definition);
        }
        if cells.has(Flag::Linked) {
            self.definitions.links.clear(symbol);
            self.deoptimise_callers(Some(symbol));
        }
        self.revise(symbol, Flag::AssumedDefinition);
        if definition.as_macro().is_some() {
            self.revise(symbol, Flag::AssumedFunction);
        }
    }

    /// Says that what compiled code assumed about a name no longer holds. That is rare and
    /// compiling is quick, so no track is kept of which code assumed it.
    pub fn revise(&mut self, symbol: Value, assumption: Flag) {
        if !self.symbol(symbol).has(assumption) {
            return;
        }
        self.symbol(symbol).set(assumption, false);
        self.outdate_code();
    }

    /// Has each of the user's functions compiled again when it is next called.
    pub fn outdate_code(&mut self) {
        self.definitions.redefinitions += 1;
        for function in self.all_foreign::<Function>() {
            if function.recipe.is_some() && !function.is_library {
                function.invalidate();
            }
        }
        self.forget_links();
    }

    pub fn forget_links(&mut self) {
        self.definitions.links.clear_all();
        self.deoptimise_callers(None);
    }

    pub fn proclaim_special(&mut self, symbol: Value) {
        self.symbol(symbol).set(Flag::Special, true);
        self.revise(symbol, Flag::AssumedLexical);
    }
}

impl Test {
    /// The test that a function designator stands for, if it is one of the four.
    #[inline]
    pub fn designated_by(vm: &Vm, designator: Value) -> Option<Test> {
        let function =
            if designator.is_symbol() { vm.symbol(designator).function.get() } else { designator };
        match vm.builtin_name(function)? {
            sym::EQ => Some(Test::Eq),
            sym::EQL => Some(Test::Eql),
            sym::EQUAL => Some(Test::Equal),
            sym::EQUALP => Some(Test::Equalp),
            _ => None,
        }
    }
}
