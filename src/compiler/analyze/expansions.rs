//! The expansions of the user's macros, which are kept from a function's definition on.
//!
//! A function may be compiled long after it is defined, and more than once. A macro that has been
//! redefined meanwhile, or one with side effects, must make no difference to it.

use rustc_hash::FxHashMap;

use crate::compiler::scope::{Binding, Namespace, Scope};
use crate::data::heap::{Heap, Value};

/// The name and the definition of each local macro that is visible somewhere.
type LocalMacros = Vec<(Value, Value)>;

pub struct Expansions {
    /// A cell with an alist from forms to expansions, newest first. All the functions that are
    /// written in one top-level form share it.
    pub shared: Value,
    /// Unbound for a form that has no one expansion.
    by_form: FxHashMap<Value, Value>,
    /// What each form was under when this analysis first met it.
    seen: FxHashMap<Value, LocalMacros>,
    /// The `macrolet` definition that each expander of this analysis was made from.
    pub definitions: FxHashMap<Value, Value>,
}

impl Expansions {
    pub fn new(heap: &Heap, shared: Option<Value>) -> Expansions {
        let shared = shared.unwrap_or_else(|| heap.cell(Value::NIL));
        let mut by_form = FxHashMap::default();
        for entry in shared.outside_cell().items() {
            by_form.entry(entry.car()).or_insert(entry.cdr());
        }
        Expansions { shared, by_form, seen: Default::default(), definitions: Default::default() }
    }

    fn local_macros(&self, scope: Scope) -> LocalMacros {
        let definition = |(name, binding): (Value, Binding)| {
            let namespace = match binding {
                Binding::Macro(_) => Namespace::Function,
                Binding::SymbolMacro(_) => Namespace::Variable,
                _ => return None,
            };
            let (Binding::Macro(meaning) | Binding::SymbolMacro(meaning)) =
                scope.find(name, namespace)?
            else {
                return None;
            };
            Some((name, *self.definitions.get(&meaning).unwrap_or(&meaning)))
        };
        match scope.has_macros() {
            true => scope.bindings().filter_map(definition).collect(),
            false => Vec::new(),
        }
    }

    /// One form can stand in several places, where local macros give it different meanings.
    fn is_ambiguous(&mut self, form: Value, scope: Scope) -> bool {
        let macros = self.local_macros(scope);
        *self.seen.entry(form).or_insert_with(|| macros.clone()) != macros
    }

    pub fn recall(&mut self, form: Value, scope: Scope) -> Option<Value> {
        let known = self.by_form.get(&form)?.bound()?;
        (!self.is_ambiguous(form, scope)).then_some(known)
    }

    pub fn keep(&mut self, heap: &Heap, form: Value, expansion: Value, scope: Scope) {
        let is_settled = self.by_form.get(&form) == Some(&Value::UNBOUND);
        let kept = if self.is_ambiguous(form, scope) { Value::UNBOUND } else { expansion };
        if let Some(list) = self.shared.as_cell().filter(|_| !is_settled) {
            self.by_form.insert(form, kept);
            list.set(heap.cons(heap.cons(form, kept), list.get()));
        }
    }
}
