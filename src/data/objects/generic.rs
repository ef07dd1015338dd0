//! The dispatch cache of a generic function.
//!
//! Lisp code in `lisp/lib/dispatch.lisp` works out the effective method for some
//! arguments. This cache remembers it under their classes, as a tree with a
//! level or two for each argument that a method specialises on.

use std::cell::{Cell, RefCell};

use super::class::Class;
use super::equality::eql;
use super::layout::{Layout, Object};
use crate::data::heap::Inside;

use crate::data::heap::{Foreign, Kind, Trace, Tracer, Value};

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
    pub objects: Option<Specialisers>,
}

/// Numbers under values that never move. It is sorted, since most have too few to be worth hashing.
#[derive(Default)]
struct Numbering(Vec<(Value, usize)>);

impl Numbering {
    #[inline(always)]
    fn search(&self, key: Value) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key.bits(), |(key, _)| key.bits())
    }

    #[inline(always)]
    fn get(&self, key: Value) -> Option<usize> {
        const MOST_TO_SCAN: usize = 8;
        match &self.0[..] {
            few if few.len() <= MOST_TO_SCAN => Some(few.iter().find(|entry| entry.0 == key)?.1),
            many => Some(many[self.search(key).ok()?].1),
        }
    }

    /// The number that `key` has, which is `new` if it had none.
    fn get_or_insert(&mut self, key: Value, new: usize) -> usize {
        match self.search(key) {
            Ok(position) => self.0[position].1,
            Err(position) => self.0.insert_mut(position, (key, new)).1,
        }
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.0.iter().for_each(|(key, _)| tracer.keep(*key));
    }
}

/// The objects of some `eql` specialisers, each with a number of its own.
pub struct Specialisers {
    /// Those that never move, and that only `eq` objects are `eql` to.
    fixed: Numbering,
    others: RefCell<Vec<Value>>,
}

#[inline(always)]
fn is_fixed(object: Value) -> bool {
    !object.moves() && !object.is_foreign()
}

impl Specialisers {
    pub fn new(objects: Vec<Value>) -> Specialisers {
        let (fixed, others): (Vec<_>, Vec<_>) =
            objects.into_iter().partition(|object| is_fixed(*object));
        let mut fixed: Vec<_> = fixed.into_iter().zip(others.len()..).collect();
        fixed.sort_by_key(|(object, _)| object.bits());
        Specialisers { fixed: Numbering(fixed), others: others.into() }
    }

    #[inline(always)]
    fn number_of(&self, argument: Value) -> Option<usize> {
        if is_fixed(argument) {
            return self.fixed.get(argument);
        }
        self.others.borrow().iter().position(|other| eql(*other, argument))
    }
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
    /// From the key of the next argument to another node.
    branches: Numbering,
}

const ROOT: usize = 0;

struct Cache {
    tests: Vec<Test>,
    nodes: Vec<Node>,
}

impl Cache {
    fn new(tests: Vec<Test>) -> Cache {
        Cache { tests, nodes: vec![Node::default()] }
    }
}

/// A copy of a leaf, under the keys of the one or two arguments that lead to it. An instance's key
/// is its layout. A fixnum, a character or a symbol is its own key.
#[derive(Default)]
struct Recent {
    keys: Cell<[Value; 2]>,
    function: Cell<Value>,
    shortcut: Cell<Shortcut>,
}

const RECENT_BITS: u32 = 5;

pub struct Generic {
    /// An instance whose slots hold the name, the lambda list and the methods.
    pub details: Cell<Value>,
    /// The function that takes any call that the cache has no answer to.
    pub on_miss: Cell<Value>,
    cache: RefCell<Cache>,
    /// The arguments that `recent` looks at. They are the same if only one matters.
    positions: Cell<[usize; 2]>,
    /// Answers the usual call with a single probe.
    recent: [Recent; 1 << RECENT_BITS],
    /// How often the cache has been emptied. Whoever copies from it must see that this is the same.
    pub version: Cell<u64>,
}

/// Out of range for any call, so that `recent` has no answers.
const NO_POSITIONS: [usize; 2] = [usize::MAX; 2];

impl Generic {
    pub fn new(details: Value, on_miss: Value) -> Generic {
        Generic {
            details: Cell::new(details),
            on_miss: Cell::new(on_miss),
            cache: Cache::new(Vec::new()).into(),
            positions: Cell::new(NO_POSITIONS),
            recent: Default::default(),
            version: Cell::new(0),
        }
    }

    #[inline]
    pub fn select(&self, arguments: &[Value]) -> Selection {
        (self.select_recent(arguments).or_else(|| self.look_up(arguments)))
            .unwrap_or_else(|| Selection::Call(self.on_miss.get()))
    }

    #[inline(always)]
    pub fn select_recent(&self, arguments: &[Value]) -> Option<Selection> {
        let (keys, recent) = self.probe(arguments)?;
        if recent.keys.get() != keys {
            return None;
        }
        perform(recent.shortcut.get(), recent.function.get(), arguments)
    }

    /// The first field of a structure is never a layout, so its key is never stored.
    #[inline(always)]
    fn probe(&self, arguments: &[Value]) -> Option<([Value; 2], &Recent)> {
        let key = |position: usize| {
            let argument = *arguments.get(position)?;
            match argument.as_instance() {
                Some(instance) => {
                    Some(instance.slots.first()?.get()).filter(|key| key.is_foreign())
                }
                None => is_fixed(argument).then_some(argument),
            }
        };
        let [first, second] = self.positions.get();
        let one = key(first)?;
        let other = if second == first { one } else { key(second)? };
        let hash = one.bits().wrapping_add(other.bits() << 7).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Some(([one, other], &self.recent[(hash >> (u64::BITS - RECENT_BITS)) as usize]))
    }

    #[inline(never)]
    fn look_up(&self, arguments: &[Value]) -> Option<Selection> {
        let cache = self.cache.borrow();
        let mut index = ROOT;
        for test in &cache.tests {
            index = cache.nodes[index].branches.get(test.key(arguments)?)?;
        }
        let leaf = &cache.nodes[index];
        if let Some((keys, recent)) = self.probe(arguments)
            && keys.iter().all(|key| is_fixed(*key) || key.foreign::<Layout>().is_some())
        {
            recent.keys.set(keys);
            recent.function.set(leaf.function.get());
            recent.shortcut.set(leaf.shortcut);
        }
        perform(leaf.shortcut, leaf.function.get(), arguments)
    }

    /// Makes `function` the answer for all arguments that dispatch as these do.
    pub fn remember(&self, arguments: &[Value], function: Value, shortcut: Shortcut) -> Option<()> {
        let Cache { tests, nodes } = &mut *self.cache.borrow_mut();
        let mut index = ROOT;
        for test in tests {
            let new = nodes.len();
            index = nodes[index].branches.get_or_insert(test.key(arguments)?, new);
            nodes.extend((index == new).then(Node::default));
        }
        nodes[index] = Node { function: Cell::new(function), shortcut, ..Node::default() };
        Some(())
    }

    /// Empties the cache, and says which arguments it is to look at from now on.
    pub fn reset(&self, tests: Vec<Test>) {
        let mut positions: Vec<_> = tests.iter().map(|test| test.position).collect();
        positions.dedup();
        // A key does not tell one instance from another of its class.
        let mut specialisers = tests.iter().flat_map(|test| &test.objects);
        let do_keys_suffice = specialisers.all(|objects| objects.others.borrow().is_empty());
        self.positions.set(match positions[..] {
            [only] if do_keys_suffice => [only; 2],
            [first, second] if do_keys_suffice => [first, second],
            _ => NO_POSITIONS,
        });
        self.recent.iter().for_each(|recent| recent.function.set(Value::NIL));
        self.cache.replace(Cache::new(tests));
        self.version.update(|version| version + 1);
    }

    /// The layouts for which recent calls came to a shortcut, if only the last argument matters.
    #[cfg(jit)]
    pub fn recent_shortcuts(&self, count: usize) -> impl Iterator<Item = (Value, Shortcut)> {
        let is_by_last = self.positions.get() == [count - 1; 2];
        let filled =
            self.recent.iter().filter(move |entry| is_by_last && entry.function.get().is_true());
        filled.map(|entry| (entry.keys.get()[0], entry.shortcut.get()))
    }

    pub fn is_empty(&self) -> bool {
        self.cache.borrow().nodes.iter().all(|node| node.function.get().is_nil())
    }
}

/// `None` if `function` is NIL, as it is in an empty entry.
#[inline(always)]
fn perform(shortcut: Shortcut, function: Value, arguments: &[Value]) -> Option<Selection> {
    function.non_nil()?;
    let answer = match (shortcut, arguments) {
        (Shortcut::Read(index), &[object]) => local_slot(object, index)?.get().bound(),
        (Shortcut::Write(index), &[value, object]) => {
            local_slot(object, index)?.set(value);
            Some(value)
        }
        _ => None,
    };
    Some(answer.map_or(Selection::Call(function), Selection::Answer))
}

/// A slot of an object that is known to be an instance of a standard class.
#[inline(always)]
fn local_slot(object: Value, index: usize) -> Option<Inside<Cell<Value>>> {
    object.as_instance()?.slots.get(1)?.get().as_simple_vector()?.place(index)
}

impl Test {
    /// A value that never moves, and is the same for arguments that the test treats alike.
    #[inline(always)]
    fn key(&self, arguments: &[Value]) -> Option<Value> {
        let argument = *arguments.get(self.position)?;
        if let Some(objects) = &self.objects {
            return Some(objects.number_of(argument).map_or(Value::NIL, Value::from));
        }
        Some(match (Object::of(argument), Class::of_instance(argument)) {
            (Some(object), _) => object.layout.value(),
            (_, Some(class)) => class.value(),
            _ => Kind::of(argument).code(),
        })
    }
}

// SAFETY: every value is traced.
unsafe impl Foreign for Generic {
    fn trace(&self, tracer: &mut Tracer) {
        self.details.trace(tracer);
        self.on_miss.trace(tracer);
        for recent in &self.recent {
            recent.function.trace(tracer);
            recent.keys.get().into_iter().for_each(|key| tracer.keep(key));
        }
        let cache = self.cache.borrow();
        for objects in cache.tests.iter().flat_map(|test| &test.objects) {
            objects.fixed.trace(tracer);
            objects.others.trace(tracer);
        }
        for node in &cache.nodes {
            node.function.trace(tracer);
            node.branches.trace(tracer);
        }
    }
}
