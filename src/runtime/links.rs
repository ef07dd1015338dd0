//! Links: what call instructions know about the global functions that they call.
//!
//! Code keeps the symbols of its links alive. The table does not, so that a program which keeps
//! making up names does not fill the memory with them.

use std::cell::{RefCell, UnsafeCell};
use std::ptr::null;

use rustc_hash::FxHashMap;

use super::code::Op;
use super::function::{Function, NO_DIRECT_ENTRY};
use crate::data::heap::{Trace, Tracer, Value};

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Link {
    pub entry: *const Op,
    /// Unbound while the link is empty.
    pub closure: Value,
    pub direct_arity: u32,
    /// The library's definition is meant, whatever the user has defined.
    pub is_original: bool,
    /// Unbound while the link is free.
    pub symbol: Value,
}

impl Link {
    fn empty(symbol: Value, is_original: bool) -> Link {
        let (entry, closure) = (null(), Value::UNBOUND);
        Link { entry, closure, direct_arity: NO_DIRECT_ENTRY, is_original, symbol }
    }

    fn clear(&mut self) {
        *self = Link::empty(self.symbol, self.is_original);
    }
}

#[derive(Default)]
pub(super) struct Links {
    /// Every call reads this, and cannot afford a `RefCell`.
    all: UnsafeCell<Vec<Link>>,
    index: RefCell<FxHashMap<(Value, bool), u32>>,
    free: RefCell<Vec<u32>>,
}

impl Links {
    /// `work` must not use the links in any other way.
    #[inline(always)]
    fn with_all<T>(&self, work: impl FnOnce(&mut Vec<Link>) -> T) -> T {
        // SAFETY: every use is in this file, and none is nested in another.
        work(unsafe { &mut *self.all.get() })
    }

    /// # Safety
    /// The index is that of a link.
    #[inline(always)]
    pub unsafe fn get_unchecked(&self, link: u32) -> Link {
        self.with_all(|all| unsafe { *all.get_unchecked(link as usize) })
    }

    #[inline]
    pub fn get(&self, link: u32) -> Link {
        self.with_all(|all| all[link as usize])
    }

    pub fn symbol(&self, link: u32) -> Option<Value> {
        self.with_all(|all| all.get(link as usize)?.symbol.bound())
    }

    /// The link for a name, which is made if there is none.
    pub fn of(&self, symbol: Value, is_original: bool) -> u32 {
        let new = Link::empty(symbol, is_original);
        let add = |all: &mut Vec<Link>| {
            let link = self.free.borrow_mut().pop().unwrap_or(all.len() as u32);
            all.resize(all.len().max(link as usize + 1), new);
            all[link as usize] = new;
            link
        };
        *self.index.borrow_mut().entry((symbol, is_original)).or_insert_with(|| self.with_all(add))
    }

    pub fn set_function(&self, link: u32, function: Value) {
        self.with_all(|all| all[link as usize].closure = function);
    }

    /// Lets calls through the link enter the function's current code directly.
    pub fn fill(&self, link: u32, closure: Value, function: &Function) {
        let (entry, direct_arity) = (function.entry.get(), function.direct_arity.get());
        let filled = Link { closure, entry, direct_arity, ..self.get(link) };
        self.with_all(|all| all[link as usize] = filled);
    }

    pub fn clear(&self, symbol: Value) {
        for is_original in [false, true] {
            if let Some(link) = self.index.borrow().get(&(symbol, is_original)) {
                self.with_all(|all| all[*link as usize].clear());
            }
        }
    }

    pub fn clear_all(&self) {
        self.with_all(|all| all.iter_mut().for_each(Link::clear));
    }
}

// SAFETY: the symbols and the functions are followed or forgotten after each collection.
unsafe impl Trace for Links {
    fn trace(&self, _: &mut Tracer) {}

    fn forget_dead(&self, tracer: &Tracer) {
        self.with_all(|all| {
            for (index, link) in (0..).zip(all) {
                if tracer.survivor(link.symbol).is_none() {
                    self.index.borrow_mut().remove(&(link.symbol, link.is_original));
                    self.free.borrow_mut().push(index);
                    *link = Link::empty(Value::UNBOUND, false);
                }
                match tracer.survivor(link.closure) {
                    Some(closure) => link.closure = closure,
                    None => link.clear(),
                }
            }
        });
    }
}
