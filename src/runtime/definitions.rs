//! Global functions and macros: looking them up, changing them, and caching calls.
//!
//! A symbol has two function cells. Users' code sees `function`; the library sees
//! `original`, so a student's own `length` cannot break `sort`.

use std::ptr::null;

use rustc_hash::FxHashMap;

use super::Vm;
use super::function::{Function, NO_DIRECT_ENTRY};
use super::op::Op;
use crate::data::error::{Error, Result, fault};
use crate::data::heap::{Flag, Tracer, Value, sym};
use crate::runtime::builtin::Builtin;

/// What a call instruction knows about its callee.
#[repr(align(32))]
pub(super) struct Link {
    pub entry: *const Op,
    /// Unbound while the link is empty.
    pub closure: Value,
    pub direct_arity: u32,
    is_original: bool,
    symbol: Value,
}

#[derive(Default)]
pub(super) struct Links {
    pub all: Vec<Link>,
    index: FxHashMap<(Value, bool), u32>,
}

impl Link {
    fn empty(symbol: Value, is_original: bool) -> Link {
        Link {
            entry: null(),
            closure: Value::UNBOUND,
            direct_arity: NO_DIRECT_ENTRY,
            is_original,
            symbol,
        }
    }

    fn clear(&mut self) {
        *self = Link::empty(self.symbol, self.is_original);
    }
}

impl Links {
    pub fn fill(&mut self, link: u32, closure: Value, function: &Function) {
        let link = &mut self.all[link as usize];
        (link.closure, link.entry, link.direct_arity) =
            (closure, function.entry.get(), function.direct_arity.get());
    }

    pub fn trace(&mut self, tracer: &mut Tracer) {
        for link in &mut self.all {
            tracer.keep(link.symbol);
            tracer.update(&mut link.closure);
        }
    }
}

impl Vm {
    pub fn define_builtins(&mut self, builtins: &'static [Builtin]) {
        for builtin in builtins {
            let symbol = match builtin.name.strip_prefix("(SETF ") {
                Some(name) => self.setf_symbol(self.static_symbol(name.trim_end_matches(')'))),
                None => self.static_symbol(builtin.name),
            };
            let function = Value::builtin(self.builtins.len());
            let definition =
                if builtin.is_macro { self.macro_definition(function) } else { function };
            self.builtins.push((builtin, symbol));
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
        let system = self.packages.system;
        system
            .find(name)
            .map_or_else(|| self.packages.create(self, name, system), |(symbol, _)| symbol)
    }

    pub fn builtin(&self, function: Value) -> Option<&'static Builtin> {
        Some(self.builtins[function.builtin_index()?].0)
    }

    /// The symbol that names a builtin function.
    #[inline]
    pub fn builtin_name(&self, function: Value) -> Option<Value> {
        Some(self.builtins[function.builtin_index()?].1)
    }

    /// The hidden symbol whose function cell holds the function `(setf symbol)`.
    pub fn setf_symbol(&self, symbol: Value) -> Value {
        self.property(symbol, sym::SETF_NAME).unwrap_or_else(|| {
            let hidden =
                self.make_symbol(format!("(SETF {})", self.symbol(symbol).name()), Value::NIL);
            self.set_property(symbol, sym::SETF_NAME, hidden);
            self.set_property(hidden, sym::SETF_OF, self.list(&[sym::SETF, symbol]));
            hidden
        })
    }

    /// The symbol that holds the definition of a function name.
    pub fn symbol_behind(&self, name: Value) -> Option<Value> {
        let is_setf = name.car() == sym::SETF
            && name.cdr().is_cons()
            && name.nth(1).is_symbol()
            && name.skip(2).is_nil();
        if is_setf { Some(self.setf_symbol(name.nth(1))) } else { name.is_symbol().then_some(name) }
    }

    /// The opposite of [`symbol_behind`](Self::symbol_behind).
    pub fn name_behind(&self, symbol: Value) -> Value {
        self.property(symbol, sym::SETF_OF).unwrap_or(symbol)
    }

    /// A function or a macro definition, as the library or else the user's code sees it.
    #[inline]
    pub fn definition(&mut self, symbol: Value, for_library: bool) -> Result<Option<Value>> {
        let cells = self.symbol(symbol);
        let look = || {
            cells.original.get().bound().filter(|_| for_library).or(cells.function.get().bound())
        };
        if look().is_none() || (for_library && cells.has(Flag::Shadowed)) {
            self.autoload(self.property(symbol, sym::SETF_OF).map_or(symbol, |name| name.nth(1)))?;
        }
        Ok(look())
    }

    fn function_named(&mut self, symbol: Value, for_library: bool) -> Result<Value> {
        let name = self.name_behind(symbol);
        let error = match self.definition(symbol, for_library)? {
            Some(function) if function.is_function() => return Ok(function),
            Some(_) => fault!("UNDEFINED-FUNCTION", "{} is a macro, not a function", name),
            None if crate::compiler::is_special_operator(symbol) => {
                fault!("UNDEFINED-FUNCTION", "{} is a special operator, not a function", name)
            }
            None if crate::stdlib::library::is_left_out(self, symbol) => {
                fault!("UNDEFINED-FUNCTION", "{} is unsupported in courselisp", name)
            }
            None => {
                fault!("UNDEFINED-FUNCTION", crate::analysis::diagnostics::UNDEFINED_FUNCTION, name)
            }
        };
        Err(error.with_slot("NAME", name))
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
    pub fn link(&mut self, symbol: Value, is_original: bool) -> u32 {
        self.symbol(symbol).set(Flag::Linked, true);
        let Links { all, index } = &mut self.links;
        *index.entry((symbol, is_original)).or_insert_with(|| {
            all.push(Link::empty(symbol, is_original));
            all.len() as u32 - 1
        })
    }

    #[inline]
    pub(super) fn linked_function(&mut self, link: u32) -> Result<Value> {
        let Link { closure, symbol, is_original, .. } = self.links.all[link as usize];
        if closure != Value::UNBOUND {
            return Ok(closure);
        }
        let function = self.function_named(symbol, is_original)?;
        self.links.all[link as usize].closure = function;
        Ok(function)
    }

    /// Gives a symbol a function or a macro definition, or none if `definition` is unbound.
    pub fn set_function(&mut self, symbol: Value, definition: Value) {
        self.redefinitions += 1;
        let cells = self.symbol(symbol);
        if self.library.is_loading {
            cells.original.set(definition);
        } else if cells.original.get() != Value::UNBOUND {
            cells.set(Flag::Shadowed, true);
        }
        if !self.library.is_loading
            || cells.function.get() == Value::UNBOUND
            || !cells.has(Flag::Shadowed)
        {
            cells.function.set(definition);
        }
        if cells.has(Flag::Linked) {
            for is_original in [false, true] {
                if let Some(link) = self.links.index.get(&(symbol, is_original)) {
                    self.links.all[*link as usize].clear();
                }
            }
        }
        self.revise(symbol, Flag::AssumedDefinition);
        if definition.as_macro().is_some() {
            self.revise(symbol, Flag::AssumedFunction);
        }
    }

    /// Says that what compiled code assumed about a name no longer holds. That is rare and
    /// compiling is quick, so all of the user's functions are compiled again when next called.
    pub fn revise(&mut self, symbol: Value, assumption: Flag) {
        if !self.symbol(symbol).has(assumption) {
            return;
        }
        self.symbol(symbol).set(assumption, false);
        for function in self.all_foreign::<Function>() {
            if function.recipe.is_some() && !function.is_library {
                function.invalidate();
            }
        }
        self.forget_links();
    }

    pub fn forget_links(&mut self) {
        self.links.all.iter_mut().for_each(Link::clear);
    }

    pub fn proclaim_special(&mut self, symbol: Value) {
        self.symbol(symbol).set(Flag::Special, true);
        self.revise(symbol, Flag::AssumedLexical);
    }
}
