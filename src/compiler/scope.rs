//! Lexical environments.
//!
//! A scope is a Lisp list of `(name kind . detail)` entries, innermost first. So it can be
//! a macro's `&environment`, and a function can keep it until its code is generated.

use super::ir::VarId;
use crate::data::heap::{Heap, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Namespace {
    Variable,
    Function,
    Block,
    Tag,
}

#[derive(Clone, Copy)]
pub enum Binding {
    Variable(VarId),
    Special,
    SymbolMacro(Value),
    Function(VarId),
    Macro(Value),
    Block(VarId),
    Tag(VarId, usize),
}

impl Binding {
    fn namespace(self) -> Namespace {
        match self {
            Binding::Variable(_) | Binding::Special | Binding::SymbolMacro(_) => {
                Namespace::Variable
            }
            Binding::Function(_) | Binding::Macro(_) => Namespace::Function,
            Binding::Block(_) => Namespace::Block,
            Binding::Tag(..) => Namespace::Tag,
        }
    }

    /// The variable that holds what is bound, if it exists at run time.
    pub fn variable_mut(&mut self) -> Option<&mut VarId> {
        match self {
            Binding::Variable(id)
            | Binding::Function(id)
            | Binding::Block(id)
            | Binding::Tag(id, _) => Some(id),
            Binding::Special | Binding::SymbolMacro(_) | Binding::Macro(_) => None,
        }
    }

    fn encode(self, heap: &Heap) -> Value {
        let (kind, detail): (usize, Value) = match self {
            Binding::Variable(id) => (0, id.into()),
            Binding::Special => (1, Value::NIL),
            Binding::SymbolMacro(expansion) => (2, expansion),
            Binding::Function(id) => (3, id.into()),
            Binding::Macro(expander) => (4, expander),
            Binding::Block(id) => (5, id.into()),
            Binding::Tag(id, index) => (6 + index, id.into()),
        };
        heap.cons(kind.into(), detail)
    }

    fn decode(encoded: Value) -> Option<Binding> {
        let detail = encoded.cdr();
        Some(match encoded.car().as_index()? {
            0 => Binding::Variable(detail.as_index()?),
            1 => Binding::Special,
            2 => Binding::SymbolMacro(detail),
            3 => Binding::Function(detail.as_index()?),
            4 => Binding::Macro(detail),
            5 => Binding::Block(detail.as_index()?),
            kind => Binding::Tag(detail.as_index()?, kind - 6),
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Scope(pub Value);

impl Scope {
    pub fn with(self, heap: &Heap, name: Value, binding: Binding) -> Scope {
        Scope(heap.cons(heap.cons(name, binding.encode(heap)), self.0))
    }

    pub fn find(self, name: Value, namespace: Namespace) -> Option<Binding> {
        let named =
            self.0.items().filter(|entry| crate::data::objects::equality::eql(entry.car(), name));
        named
            .filter_map(|entry| Binding::decode(entry.cdr()))
            .find(|binding| binding.namespace() == namespace)
    }

    /// Innermost first.
    pub fn bindings(self) -> impl Iterator<Item = (Value, Binding)> {
        self.0.items().filter_map(|entry| Some((entry.car(), Binding::decode(entry.cdr())?)))
    }

    pub fn has_variables(self) -> bool {
        self.bindings().any(|(_, mut binding)| binding.variable_mut().is_some())
    }

    pub fn has_macros(self) -> bool {
        self.bindings()
            .any(|(_, binding)| matches!(binding, Binding::SymbolMacro(_) | Binding::Macro(_)))
    }

    /// A copy in which `change` has altered each binding, or dropped it by returning `None`.
    pub fn rebuilt(self, heap: &Heap, mut change: impl FnMut(Binding) -> Option<Binding>) -> Scope {
        Scope(
            heap.list_of(self.bindings().filter_map(|(name, binding)| {
                Some(heap.cons(name, change(binding)?.encode(heap)))
            })),
        )
    }

    /// The object that a macro is given as its environment. Lisp code cannot look inside
    /// it, so it cannot forge the number of a variable.
    pub fn to_environment(self, heap: &Heap) -> Value {
        if self.0.is_nil() { Value::NIL } else { heap.cell(self.0) }
    }

    pub fn from_environment(environment: Value) -> Option<Scope> {
        (environment.is_nil() || environment.outside_cell() != environment)
            .then(|| Scope(environment.outside_cell()))
    }
}
