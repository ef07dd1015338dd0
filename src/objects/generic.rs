//! The dispatch cache of a generic function.
//!
//! Lisp code in `lisp/lib/generics.lisp` works out the effective method for some
//! arguments. This cache remembers it under their classes, as a tree with one
//! level for each argument that a method specialises on.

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

/// An argument that some method specialises on.
pub struct Specialised {
    pub position: usize,
    /// The objects of the `eql` specialisers at this position.
    pub objects: RefCell<Vec<Value>>,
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
    specialised: Vec<Specialised>,
    nodes: Vec<Node>,
    /// From a node and the key of the next argument to another node.
    branches: FxHashMap<(usize, Value), usize>,
}

impl Cache {
    fn new(specialised: Vec<Specialised>) -> Cache {
        Cache { specialised, nodes: vec![Node::default()], branches: FxHashMap::default() }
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
        for specialised in &cache.specialised {
            index = *cache.branches.get(&(index, specialised.key(vm, arguments)?))?;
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
        let Cache { specialised, nodes, branches } = &mut *self.cache.borrow_mut();
        let mut index = ROOT;
        for specialised in specialised {
            index =
                *branches.entry((index, specialised.key(vm, arguments)?)).or_insert_with(|| {
                    nodes.push(Node::default());
                    nodes.len() - 1
                });
        }
        nodes[index] = Node { function: Cell::new(function), shortcut };
        Some(())
    }

    /// Empties the cache, and says which arguments it is to look at from now on.
    pub fn reset(&self, specialised: Vec<Specialised>) {
        self.cache.replace(Cache::new(specialised));
    }

    pub fn forget(&self) {
        let specialised = std::mem::take(&mut self.cache.borrow_mut().specialised);
        self.reset(specialised);
    }
}

impl Specialised {
    /// A value that never moves, and is the same for arguments that select the same methods.
    #[inline(always)]
    fn key(&self, vm: &Vm, arguments: &[Value]) -> Option<Value> {
        let argument = *arguments.get(self.position)?;
        if let Some(index) = self.objects.borrow().iter().position(|object| eql(*object, argument))
        {
            return Some(Value::fixnum(-1 - index as i64));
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
        cache.specialised.iter().for_each(|specialised| specialised.objects.trace(tracer));
        cache.nodes.iter().for_each(|node| node.function.trace(tracer));
        cache.branches.keys().for_each(|(_, key)| tracer.keep(*key));
    }
}
