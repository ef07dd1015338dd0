//! The dispatch cache of a generic function.
//!
//! Lisp code in `lisp/lib/dispatch.lisp` works out the effective method for some
//! arguments. This cache remembers it under their classes, as a tree with a
//! level or two for each argument that a method specialises on.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::class::Class;
use super::equality::eql;
use super::layout::Object;
use super::standard_classes::Kind;
use crate::heap::{Foreign, Trace, Tracer, Value};
use crate::vm::Vm;

/// What a call of a generic function comes to.
pub enum Selection {
    /// Call this function with the same arguments.
    Call(Value),
    /// The call was of a slot's reader or writer, and this is its result.
    Answer(Value),
}

/// One level of the cache: a question about one argument.
pub struct Test {
    pub position: usize,
    /// Asks which of these `eql` specialisers the argument is, rather than its class.
    pub objects: Option<RefCell<Vec<Value>>>,
}

/// What an effective method does, if that is simple enough to do without calling it.
#[derive(Clone, Copy, Default)]
pub enum Shortcut {
    #[default]
    None,
    Read(usize),
    Write(usize),
}

#[derive(Default)]
struct Node {
    /// The effective method, at a leaf.
    function: Cell<Value>,
    shortcut: Shortcut,
}

const ROOT: usize = 0;

struct Cache {
    tests: Vec<Test>,
    nodes: Vec<Node>,
    /// From a node and the key of the next argument to another node.
    branches: FxHashMap<(usize, Value), usize>,
}

impl Cache {
    fn new(tests: Vec<Test>) -> Cache {
        Cache { tests, nodes: vec![Node::default()], branches: FxHashMap::default() }
    }
}

pub struct Generic {
    /// An instance whose slots hold the name, the lambda list and the methods.
    pub details: Cell<Value>,
    /// The function that takes any call that the cache has no answer to.
    pub on_miss: Cell<Value>,
    cache: RefCell<Cache>,
}

impl Generic {
    pub fn new(details: Value, on_miss: Value) -> Generic {
        Generic {
            details: Cell::new(details),
            on_miss: Cell::new(on_miss),
            cache: Cache::new(Vec::new()).into(),
        }
    }

    #[inline]
    pub fn select(&self, vm: &Vm, arguments: &[Value]) -> Selection {
        self.look_up(vm, arguments).unwrap_or_else(|| Selection::Call(self.on_miss.get()))
    }

    #[inline]
    fn look_up(&self, vm: &Vm, arguments: &[Value]) -> Option<Selection> {
        let cache = self.cache.borrow();
        let mut index = ROOT;
        for test in &cache.tests {
            index = *cache.branches.get(&(index, test.key(vm, arguments)?))?;
        }
        let leaf = &cache.nodes[index];
        let answer = match (leaf.shortcut, arguments) {
            (Shortcut::Read(slot), &[object]) => {
                Object::of(object)?.storage.get(slot)?.get().bound()
            }
            (Shortcut::Write(slot), &[value, object]) => {
                Object::of(object)?.storage.get(slot)?.set(value);
                Some(value)
            }
            _ => None,
        };
        answer.map(Selection::Answer).or_else(|| leaf.function.get().non_nil().map(Selection::Call))
    }

    /// Makes `function` the answer for all arguments that dispatch as these do.
    pub fn remember(
        &self,
        vm: &Vm,
        arguments: &[Value],
        function: Value,
        shortcut: Shortcut,
    ) -> Option<()> {
        let Cache { tests, nodes, branches } = &mut *self.cache.borrow_mut();
        let mut index = ROOT;
        for test in tests {
            index = *branches.entry((index, test.key(vm, arguments)?)).or_insert_with(|| {
                nodes.push(Node::default());
                nodes.len() - 1
            });
        }
        nodes[index] = Node { function: Cell::new(function), shortcut };
        Some(())
    }

    /// Empties the cache, and says which arguments it is to look at from now on.
    pub fn reset(&self, tests: Vec<Test>) {
        self.cache.replace(Cache::new(tests));
    }

    pub fn is_empty(&self) -> bool {
        self.cache.borrow().nodes.iter().all(|node| node.function.get().is_nil())
    }
}

impl Test {
    /// A value that never moves, and is the same for arguments that the test treats alike.
    #[inline(always)]
    fn key(&self, vm: &Vm, arguments: &[Value]) -> Option<Value> {
        let argument = *arguments.get(self.position)?;
        if let Some(objects) = &self.objects {
            return Some(
                objects
                    .borrow()
                    .iter()
                    .position(|object| eql(*object, argument))
                    .map_or(Value::NIL, Value::from),
            );
        }
        Some(match Object::of(argument) {
            Some(object) => object.layout.value(),
            None => Class::of_instance(argument)
                .map_or_else(|| Kind::of(vm, argument).code(), Value::from),
        })
    }
}

impl Foreign for Generic {
    fn trace(&self, tracer: &mut Tracer) {
        self.details.trace(tracer);
        self.on_miss.trace(tracer);
        let cache = self.cache.borrow();
        cache.tests.iter().flat_map(|test| &test.objects).for_each(|objects| objects.trace(tracer));
        cache.nodes.iter().for_each(|node| node.function.trace(tracer));
        cache.branches.keys().for_each(|(_, key)| tracer.keep(*key));
    }
}
