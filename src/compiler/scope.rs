//! Lexical environments.
//!
//! A scope is a Lisp list of `(name summary kind . detail)` entries, innermost first. So it can
//! be a macro's `&environment`, and a function can keep it until its code is generated.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::ir::VarId;
use crate::data::heap::{Foreign, Heap, Trace, Tracer, Value};
use crate::data::objects::equality::eql;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

/// A scope is indexed each time that it has grown by this many bindings.
const STRIDE: usize = 64;

/// What an entry knows of itself and of all the entries outside it.
#[derive(Clone, Copy, Default)]
struct Summary {
    depth: usize,
    has_variables: bool,
    has_macros: bool,
}

/// Finds the names in a stretch of a large scope. The stretches are those of a Fenwick tree, so a
/// search asks only a few, however many bindings there are.
struct Index {
    /// The innermost entry for each name in each namespace. Only symbols are looked up.
    entries: RefCell<FxHashMap<(Value, Namespace), Value>>,
    /// What lies outside the stretch.
    outer: Cell<Value>,
}

// SAFETY: every value is traced.
unsafe impl Foreign for Index {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries.borrow_mut().values_mut().for_each(|entry| tracer.update(entry));
        self.outer.trace(tracer);
    }

    fn owned_bytes(&self) -> usize {
        self.entries.borrow().capacity() * size_of::<(Value, Namespace, Value)>()
    }
}

#[derive(Clone, Copy, Default)]
pub struct Scope(pub Value);

impl Scope {
    pub fn with(self, heap: &Heap, name: Value, mut binding: Binding) -> Scope {
        let mut summary = self.summary();
        summary.depth += 1;
        summary.has_variables |= binding.variable_mut().is_some();
        summary.has_macros |= matches!(binding, Binding::SymbolMacro(_) | Binding::Macro(_));
        let flags = usize::from(summary.has_variables) << 1 | usize::from(summary.has_macros);
        let details = heap.cons((summary.depth << 2 | flags).into(), binding.encode(heap));
        let scope = Scope(heap.cons(heap.cons(name, details), self.0));
        if summary.depth.is_multiple_of(STRIDE) {
            scope.indexed(heap, summary.depth)
        } else {
            scope
        }
    }

    fn indexed(self, heap: &Heap, depth: usize) -> Scope {
        let (mut entries, mut outer) = (FxHashMap::default(), Value::NIL);
        let stretch = self.0.conses().filter(|cons| cons.car().is_cons());
        for cons in stretch.take(1 << depth.trailing_zeros()) {
            if let Some((name, binding)) = decode_entry(cons.car()) {
                entries.entry((name, binding.namespace())).or_insert(cons.car());
            }
            outer = cons.cdr();
        }
        let index = heap.foreign(Index { entries: entries.into(), outer: outer.into() });
        Scope(heap.cons(index.value(), self.0))
    }

    fn summary(self) -> Summary {
        let innermost = self.0.items().find(|entry| entry.is_cons());
        innermost.and_then(|entry| entry.nth(1).as_index()).map_or_else(Summary::default, |bits| {
            Summary { depth: bits >> 2, has_variables: bits & 2 != 0, has_macros: bits & 1 != 0 }
        })
    }

    pub fn find(self, name: Value, namespace: Namespace) -> Option<Binding> {
        let mut rest = self.0;
        while let Some(cons) = rest.as_cons() {
            let mut entry = cons.car();
            rest = cons.cdr();
            if let Some(index) = entry.foreign::<Index>().filter(|_| name.is_symbol()) {
                entry = index.entries.borrow().get(&(name, namespace)).copied().unwrap_or_default();
                rest = index.outer.get();
            }
            if eql(entry.car(), name)
                && let Some((_, binding)) = decode_entry(entry)
                && binding.namespace() == namespace
            {
                return Some(binding);
            }
        }
        None
    }

    /// Innermost first.
    pub fn bindings(self) -> impl Iterator<Item = (Value, Binding)> {
        self.0.items().filter_map(decode_entry)
    }

    /// Whether anything is bound that exists at run time.
    pub fn has_variables(self) -> bool {
        self.summary().has_variables
    }

    pub fn has_macros(self) -> bool {
        self.summary().has_macros
    }

    /// A copy in which `change` has altered each binding, or dropped it by returning `None`.
    pub fn rebuilt(self, heap: &Heap, mut change: impl FnMut(Binding) -> Option<Binding>) -> Scope {
        let kept: Vec<_> =
            self.bindings().filter_map(|(name, binding)| Some((name, change(binding)?))).collect();
        kept.into_iter().rfold(Scope::default(), |scope, (name, new)| scope.with(heap, name, new))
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

fn decode_entry(entry: Value) -> Option<(Value, Binding)> {
    Some((entry.car(), Binding::decode(entry.skip(2))?))
}
