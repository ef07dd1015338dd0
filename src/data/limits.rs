//! What Rust code asks before it recurses, allocates a lot, or goes on with a long loop.

use std::cell::Cell;
use std::mem::replace;

use super::Image;
use super::error::{Error, Failure, Fault, Result};
use super::heap::Value;
use crate::host::{IS_IN_BROWSER, Stopper, capacity, platform};

/// Rust's stack for the handlers of a fault, and for calls that do not check their depth.
const NATIVE_RESERVE: usize = 256 << 10;

/// What a browser's engine may need of its own stack between two probes.
const LEAST_ENGINE_STACK: usize = 64 << 10;
/// What is counted for work whose length depends on its data, where a jump counts 1.
pub const OPEN_ENDED_WORK: i32 = 64;

pub struct Guards {
    stopper: Stopper,
    /// The lowest address that Rust's stack may ever reach.
    stack_end: usize,
    leeway: Leeway,
    pub has_been_refused_memory: Cell<bool>,
}

/// How far the work in hand may go.
#[derive(Clone, Copy)]
pub struct Leeway {
    stack_floor: usize,
    is_unstoppable: bool,
}

impl Guards {
    pub(super) fn new(stopper: Stopper) -> Guards {
        let stack_end = capacity::stack_end();
        let leeway = Leeway { stack_floor: stack_end + NATIVE_RESERVE, is_unstoppable: false };
        Guards { stopper, stack_end, leeway, has_been_refused_memory: Cell::new(false) }
    }

    /// Lets a handler use half of the reserve. Returns what to [`restore`](Self::restore).
    pub fn relax_for_handlers(&mut self) -> Leeway {
        let relaxed = Leeway { stack_floor: self.stack_end + NATIVE_RESERVE / 2, ..self.leeway };
        replace(&mut self.leeway, relaxed)
    }

    /// For work that must finish: it gets the whole reserve, and nothing stops it.
    pub fn lift(&mut self) -> Leeway {
        replace(&mut self.leeway, Leeway { stack_floor: self.stack_end, is_unstoppable: true })
    }

    pub fn restore(&mut self, leeway: Leeway) {
        self.leeway = leeway;
    }

    pub fn reset(&mut self) {
        self.stopper.reset();
        let has_been_refused_memory = self.has_been_refused_memory.clone();
        *self = Guards { has_been_refused_memory, ..Guards::new(self.stopper.clone()) };
    }

    pub fn are_lifted(&self) -> bool {
        self.leeway.is_unstoppable
    }

    /// Fails on Ctrl-C and at the time limit.
    pub fn check_stopper(&self) -> Result<()> {
        let stop = (!self.are_lifted()).then(|| self.stopper.take()).flatten();
        stop.map_or(Ok(()), |stop| Err(Failure::from(stop).into()))
    }
}

impl Image {
    /// Fails if Rust's stack is nearly used up. Call it in whatever recurses.
    #[inline(always)]
    pub fn check_depth(&self) -> Result<()> {
        let (address, floor) = (capacity::stack_address(), self.guards.leeway.stack_floor);
        let engine_reserve = || LEAST_ENGINE_STACK + (floor - self.guards.stack_end) / 4;
        let has_room = address > floor && platform::has_engine_stack(address, engine_reserve());
        if has_room { Ok(()) } else { Err(Fault::DataTooDeep.raise()) }
    }

    /// Both checks, for a walk of a tree: one whose parts are shared can take exponential time.
    #[inline]
    pub fn descend(&self) -> Result<()> {
        self.check_depth().and_then(|()| self.poll())
    }

    /// Fails on Ctrl-C, at the time limit, or far past the memory limit. Call it in long loops.
    #[inline]
    pub fn poll(&self) -> Result<()> {
        if platform::count(OPEN_ENDED_WORK / 8) {
            platform::beat();
        }
        if self.tripwire.is_tripped() { self.poll_limits() } else { Ok(()) }
    }

    fn poll_limits(&self) -> Result<()> {
        self.guards.check_stopper()?;
        // Nothing can be collected now, so much of this may be garbage.
        if self.bytes().saturating_sub(self.survived_bytes()) / 5 > self.limit / 2 {
            return Err(self.out_of_memory());
        }
        if self.can_grow_to(self.bytes()) { Ok(()) } else { Err(self.memory_refused()) }
    }

    /// Fails if `count` things of `size` bytes would not fit in the limit, or in the system.
    #[inline]
    pub fn reserve(&self, count: usize, size: usize) -> Result<()> {
        /// Less than this comes out of what the heap keeps spare.
        const SMALL: usize = 1 << 20;
        match count.checked_mul(size).filter(|bytes| *bytes <= self.limit) {
            None => Err(self.out_of_memory()),
            Some(bytes) if bytes < SMALL || self.can_grow_to(self.bytes() + bytes) => Ok(()),
            Some(_) => Err(self.memory_refused()),
        }
    }

    #[cold]
    pub fn out_of_memory(&self) -> Error {
        let error = Fault::OutOfMemory { megabytes: self.limit >> 20 }.raise();
        let hint = match IS_IN_BROWSER {
            true => "look for a loop or a search that never ends",
            false => {
                "look for a loop or a search that never ends; \
                      if it is meant to keep this much, raise the limit with --memory-limit"
            }
        };
        error.in_operator(Value::NIL).with_hint(hint)
    }

    #[cold]
    pub fn memory_refused(&self) -> Error {
        self.guards.has_been_refused_memory.set(true);
        Fault::MemoryRefused.raise().in_operator(Value::NIL)
    }
}
