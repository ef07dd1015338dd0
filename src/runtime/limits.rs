//! Safepoints, and the limits on stack, memory and time.
//!
//! Calls and jumps compare the frame pointer with one word, the tripwire. It normally
//! holds the stack's watermark; zeroing it asks for a collection or a stop.

use std::cell::Cell;
use std::mem::replace;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::Vm;
use crate::data::error::{Error, Exit, Failure, Result, fault};
use crate::data::heap::{Tripwire, Value};

const LARGE_STACK: usize = 256 << 20;
/// What is assumed of a thread that [`on_large_stack`] did not start.
const SMALL_STACK: usize = 768 << 10;
/// Rust's stack for the handlers of a fault, and for calls that do not check their depth.
const NATIVE_RESERVE: usize = 256 << 10;

thread_local! {
    /// The lowest address that this thread's stack may reach.
    static STACK_END: Cell<Option<usize>> = const { Cell::new(None) };
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker) as usize
}

/// Runs `work` on a thread with enough stack to print or compare deeply nested lists.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let work = || {
        STACK_END.set(Some(stack_address() - LARGE_STACK + (1 << 20)));
        work()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(LARGE_STACK).spawn_scoped(scope, work);
        thread
            .expect("the system can start a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The lowest address that Rust's stack may ever reach, and the lowest outside a handler.
pub(super) fn native_stack_bounds() -> (usize, usize) {
    let end = STACK_END.get().unwrap_or_else(|| stack_address().saturating_sub(SMALL_STACK));
    (end, end + NATIVE_RESERVE)
}

/// Stops an interpreter from another thread.
#[derive(Clone)]
pub struct Stopper {
    interrupted: Arc<AtomicBool>,
    timed_out: Arc<AtomicBool>,
    tripwire: Tripwire,
}

impl Stopper {
    pub(super) fn new(tripwire: Tripwire) -> Stopper {
        Stopper { interrupted: Arc::default(), timed_out: Arc::default(), tripwire }
    }

    /// Stops the evaluation once, which lets its cleanup forms run.
    pub fn interrupt(&self) {
        self.interrupted.store(true, SeqCst);
        self.tripwire.trip();
    }

    /// Stops the evaluation, and its cleanup forms too, until [`reset`](Self::reset).
    pub fn time_out(&self) {
        self.timed_out.store(true, SeqCst);
        self.tripwire.trip();
    }

    pub fn reset(&self) {
        self.interrupted.store(false, SeqCst);
        self.timed_out.store(false, SeqCst);
    }

    pub fn is_pending(&self) -> bool {
        self.interrupted.load(SeqCst) || self.timed_out.load(SeqCst)
    }
}

impl Vm {
    /// Fails if Rust's stack is nearly used up. Call it in whatever recurses.
    #[inline(always)]
    pub fn check_depth(&self) -> Result<()> {
        if stack_address() > self.native_stack_floor { Ok(()) } else { Err(too_deep()) }
    }

    /// Whether so little of Rust's stack is in use that optional work may recurse on it.
    pub fn is_shallow(&self) -> bool {
        stack_address() > self.native_stack_end + LARGE_STACK / 16 * 15
    }

    /// Lets a handler use half of the reserve. Returns the floor to restore afterwards.
    pub(super) fn lend_native_stack(&mut self) -> usize {
        replace(&mut self.native_stack_floor, self.native_stack_end + NATIVE_RESERVE / 2)
    }

    /// Runs `work` out of reach of Ctrl-C and the time limit, and with both stacks' reserves.
    pub fn with_reserves<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        let was_unstoppable = replace(&mut self.is_unstoppable, true);
        let floor = replace(&mut self.native_stack_floor, self.native_stack_end);
        let had_overflowed = replace(&mut self.stack.overflowed, true);
        let result = work(self);
        (self.is_unstoppable, self.native_stack_floor) = (was_unstoppable, floor);
        if !had_overflowed {
            self.stack.leave_reserve(self.top());
        }
        self.arm_tripwire();
        result
    }

    /// Fails on Ctrl-C, at the time limit, or far past the memory limit. Call it in long loops.
    #[inline]
    pub fn poll(&self) -> Result<()> {
        if self.tripwire.word().load(std::sync::atomic::Ordering::Relaxed) != 0 {
            return Ok(());
        }
        self.check_stopper()?;
        if self.bytes() / 5 > self.limit / 2 { Err(self.out_of_memory()) } else { Ok(()) }
    }

    fn check_stopper(&self) -> Result<()> {
        if self.is_unstoppable {
            Ok(())
        } else if self.stopper.timed_out.load(SeqCst) {
            Err(Failure::TimeLimit.into())
        } else if self.stopper.interrupted.swap(false, SeqCst) {
            Err(Failure::Interrupted.into())
        } else {
            Ok(())
        }
    }

    /// Fails if `count` things of `size` bytes would not fit in the memory limit.
    #[inline]
    pub fn reserve(&self, count: usize, size: usize) -> Result<()> {
        match count.checked_mul(size) {
            Some(bytes) if bytes <= self.limit => Ok(()),
            _ => Err(self.out_of_memory()),
        }
    }

    #[cold]
    fn out_of_memory(&self) -> Error {
        fault!(
            "STORAGE-CONDITION",
            "Out of memory: the program needs more than the limit of {} MB",
            self.limit >> 20
        )
        .in_operator(Value::NIL)
        .with_hint("if it is meant to keep this much, raise the limit with --memory-limit")
    }

    /// Makes the stack usable up to `top`, or reports an overflow.
    #[inline]
    pub(super) fn make_room(&mut self, top: *mut Value) -> Result<()> {
        if self.stack.reach(top) { Ok(()) } else { Err(self.overflow()) }
    }

    #[cold]
    fn overflow(&mut self) -> Error {
        let error = fault!("STORAGE-CONDITION", crate::analysis::diagnostics::STACK_OVERFLOW)
            .in_operator(Value::NIL);
        if replace(&mut self.stack.overflowed, true) { self.past_handlers(error) } else { error }
    }

    /// Reports a fault without signalling it, when its handlers have used up their reserve.
    fn past_handlers(&mut self, error: Error) -> Error {
        match &*error.0 {
            Exit::Fault(fault) => self.abandon(fault),
            _ => error,
        }
    }

    pub(super) fn arm_tripwire(&self) {
        self.tripwire.word().store(self.stack.watermark(), SeqCst);
        if self.stopper.is_pending() || self.wants_collection() {
            self.tripwire.trip();
        }
    }

    /// Does whatever tripped the wire. Every live value is in the VM's own roots.
    #[cold]
    #[inline(never)]
    pub(super) fn safepoint(&mut self) -> Result<()> {
        let outcome = self
            .make_room(self.frame.registers)
            .and_then(|()| self.check_stopper())
            .and_then(|()| self.reclaim());
        self.arm_tripwire();
        outcome
    }

    fn reclaim(&mut self) -> Result<()> {
        if !self.wants_collection() {
            return Ok(());
        }
        self.collect();
        if self.is_unstoppable {
            return Ok(());
        }
        if self.live_bytes() / 3 > self.limit / 2 || self.bytes() / 3 > self.limit {
            return Err(self.past_handlers(self.out_of_memory()));
        }
        if self.live_bytes() > self.limit { Err(self.out_of_memory()) } else { Ok(()) }
    }

    fn collect(&mut self) {
        let top = self.top();
        self.stack.clear_above(top);
        self.values.truncate(if self.value_count > 1 { self.value_count } else { 0 });
        let Vm { heap, stack, dynamic, values, links, packages, sources, frozen, .. } = self;
        heap.root_bytes = stack.bytes_below(top) + size_of_val(&dynamic[..]);
        // SAFETY: at a safepoint the running Lisp has its values in these roots, and the
        // Rust code that is waiting for it has only values older than the freeze.
        unsafe {
            heap.collect(*frozen, |tracer| {
                stack.trace(top, tracer);
                dynamic.iter_mut().for_each(|entry| entry.trace(tracer));
                values.iter_mut().for_each(|value| tracer.update(value));
                links.trace(tracer);
                packages.trace(tracer);
                tracer.finish();
                sources.sweep(tracer);
            });
        }
    }

    /// Forgets the frames of an evaluation that is over, or that a panic cut short.
    pub fn reset(&mut self) {
        self.frame.registers = self.stack.bottom();
        self.arguments_end = std::ptr::null_mut();
        self.frozen = None;
        (self.is_unstoppable, self.library.is_loading) = (false, false);
        self.dynamic.retain(|entry| matches!(entry, super::unwind::Dynamic::Binding { .. }));
        // With only bindings left, nothing can fail.
        let _ = self.unwind_to(0);
        self.stack.clear_above(self.top());
        self.stack.overflowed = false;
        self.overruns = 0;
        self.stopper.reset();
        self.arm_tripwire();
    }
}

#[cold]
fn too_deep() -> Error {
    fault!(
        "STORAGE-CONDITION",
        "Stack overflow: the data or the calls are nested too deep, or a list contains itself"
    )
}
