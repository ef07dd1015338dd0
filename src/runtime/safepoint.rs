//! Safepoints, where the VM checks its stack, stops if it is asked to, and collects.
//!
//! Calls and jumps compare the frame pointer with one word, the tripwire. It normally
//! holds the stack's watermark; zeroing it asks for a collection or a stop.

use std::mem::replace;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Vm;
use super::code::Registers;
use super::dynamic::Dynamic;
use super::function::Function;
use super::stack::{Frame, LINK_WORDS};
use crate::data::error::{Error, Exit, Fault, Result};
use crate::data::heap::{Heap, Tracer, Value};
use crate::host::platform;

impl Vm {
    /// Runs `work` out of reach of Ctrl-C and the time limit, and with both stacks' reserves.
    pub fn with_reserves<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        let leeway = self.image.guards.lift();
        let had_overflowed = replace(&mut self.stack.overflowed, true);
        let result = work(self);
        self.image.guards.restore(leeway);
        if !had_overflowed {
            self.stack.leave_reserve(self.top());
        }
        self.arm_tripwire();
        result
    }

    /// Makes the stack usable up to `top`, or reports an overflow.
    #[inline]
    pub(super) fn make_room(&mut self, top: *mut Value) -> Result<()> {
        if self.stack.reach(top) { Ok(()) } else { Err(self.overflow()) }
    }

    #[cold]
    fn overflow(&mut self) -> Error {
        let error = Fault::StackOverflow.raise().in_operator(Value::NIL);
        if replace(&mut self.stack.overflowed, true) { self.past_handlers(error) } else { error }
    }

    /// Reports a fault without signalling it, when its handlers have used up their reserve.
    fn past_handlers(&mut self, error: Error) -> Error {
        match &*error.0 {
            Exit::Fault(incident) => self.abandon(incident),
            _ => error,
        }
    }

    #[inline(always)]
    pub(super) fn is_tripped(&self) -> bool {
        self.frame.registers.addr() > self.tripwire.word().load(Relaxed)
    }

    pub(super) fn arm_tripwire(&self) {
        self.tripwire.word().store(self.stack.watermark(), SeqCst);
        if self.host.stopper.pending().is_some() || self.wants_collection() {
            self.tripwire.trip();
        }
    }

    /// Does whatever tripped the wire. Every live value is in the VM's own roots.
    #[cold]
    #[inline(never)]
    pub(super) fn safepoint(&mut self) -> Result<()> {
        platform::beat();
        let outcome = self
            .make_room(self.frame.registers)
            .and_then(|()| self.guards.check_stopper())
            .and_then(|()| if self.wants_collection() { self.reclaim() } else { Ok(()) });
        if self.is_sampled {
            self.services.sample(self);
        }
        self.arm_tripwire();
        outcome
    }

    fn reclaim(&mut self) -> Result<()> {
        if self.stress {
            self.clear_dead_registers();
        }
        self.collect();
        let is_short = |vm: &Vm| vm.survived_bytes() > vm.limit || vm.is_starved();
        if self.guards.are_lifted() || !is_short(self) {
            self.was_starved = false;
            return Ok(());
        }
        if self.clear_dead_registers() | self.failed_calls.take().is_true() {
            self.collect();
        }
        if self.is_starved() {
            let error = self.memory_refused();
            return Err(match replace(&mut self.was_starved, true) {
                true => self.past_handlers(error),
                false => error,
            });
        }
        let live = match self.frozen {
            // Beyond this, what Rust is holding is too much, whether or not Lisp can reach it.
            Some(_) if self.survived_bytes() / 8 < self.limit => {
                self.with_own_roots(|heap, roots| heap.reachable_bytes(roots))
            }
            _ => self.survived_bytes(),
        };
        match live {
            _ if live / 3 > self.limit / 2 => Err(self.past_handlers(self.out_of_memory())),
            _ if live > self.limit => Err(self.out_of_memory()),
            _ => Ok(()),
        }
    }

    /// Gives `work` the heap, and a way to trace the values that the machine itself holds.
    fn with_own_roots<T>(
        &mut self,
        work: impl FnOnce(&mut Heap, &mut dyn FnMut(&mut Tracer)) -> T,
    ) -> T {
        let top = self.top();
        // Every field is named, so that whoever adds one must decide here whether to trace it.
        #[rustfmt::skip]
        let Vm {
            image, stack, dynamic, returned,
            host: _, options: _, definitions: _, services: _, parts: _, frame: _, arguments_end: _,
            scratch: _, frozen: _, overruns: _, was_starved: _, failed_calls: _, is_sampled: _,
            jit: _,
        } = self;
        image.heap.stack_bytes = stack.bytes_below(top) + size_of_val(&dynamic[..]);
        work(&mut image.heap, &mut |tracer| {
            stack.trace(top, tracer);
            dynamic.iter_mut().for_each(|entry| entry.trace(tracer));
            returned.trace(tracer);
        })
    }

    /// Only for a safepoint, and for the end of a call from Rust.
    pub(super) fn collect(&mut self) {
        self.stack.clear_above(self.top());
        self.drop_outdated_code();
        let frozen = self.frozen;
        // SAFETY: the running Lisp has its values in these roots, and the Rust code that is
        // waiting for it has only values that are in other roots or are older than the freeze.
        self.with_own_roots(|heap, roots| unsafe { heap.collect(frozen, roots) });
    }

    fn drop_outdated_code(&mut self) {
        if replace(&mut self.definitions.has_outdated_code, false) {
            let running: FxHashSet<_> = self.frame.outwards().map(|frame| frame.pc).collect();
            for function in self.all_foreign::<Function>() {
                // SAFETY: every frame has been asked.
                unsafe { function.drop_outdated_code(&running) };
            }
        }
    }

    /// Empties each register that holds neither a variable in scope nor anything that will be
    /// read. Returns whether that let go of an object.
    fn clear_dead_registers(&mut self) -> bool {
        let mut for_catches: FxHashMap<*mut Value, Vec<Frame>> = FxHashMap::default();
        for entry in self.dynamic.iter() {
            if let Dynamic::Catch { landing, .. } = entry {
                for_catches.entry(landing.registers).or_default().push(*landing);
            }
        }
        let (mut callee, mut has_let_go) = (None::<Frame>, false);
        for frame in self.frame.outwards() {
            let end =
                callee.map_or(frame.top(), |callee| callee.registers.wrapping_sub(LINK_WORDS));
            let landings = for_catches.get(&frame.registers).map_or(&[][..], Vec::as_slice);
            if let Some(needed) = needed_registers(frame, callee.replace(frame).is_some(), landings)
            {
                let count =
                    (end.min(frame.top()).addr() - frame.registers.addr()) / size_of::<Value>();
                for register in (0..count).filter(|register| !needed.contains(*register)) {
                    // SAFETY: the register is in the frame, and nothing will read it.
                    let old = unsafe { frame.registers.add(register).replace(Value::NIL) };
                    has_let_go |= old.moves() || old.is_foreign();
                }
            }
        }
        has_let_go
    }
}

/// `None` for a frame that stands for a call from Rust.
fn needed_registers(frame: Frame, is_waiting: bool, landings: &[Frame]) -> Option<Registers> {
    let function = frame.function()?;
    let (code, next) = function.code_at(frame.pc)?;
    let mut needed = match next.checked_sub(1) {
        Some(running) if is_waiting => code.needed_during(running),
        _ => code.needed_at_safepoint(next),
    };
    for landing in landings {
        needed.add(&code.needed_at(function.code_at(landing.pc)?.1));
    }
    Some(needed)
}
