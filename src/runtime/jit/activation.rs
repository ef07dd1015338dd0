//! Going into machine code, and taking over when it exits.

use std::any::Any;
use std::mem::{replace, take};
use std::rc::Rc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::{EXIT_HEAT, Entry, Position};
use crate::data::error::{Error, Result};
use crate::data::heap::layout::NO_VALUE;
use crate::host::capacity;
use crate::runtime::Vm;
use crate::runtime::call::result_register;
use crate::runtime::code::Op;

/// The most of the processor's stack that machine code takes for each word of the VM's.
const BYTES_FOR_EACH_WORD: usize = 512;

/// The state of the VM when machine code was entered. The code may go on after calling out only
/// while all of it still holds.
#[derive(Default)]
pub(super) struct Activation {
    /// The tripwire is no higher than this, which is what limits the depth of its calls.
    highest_tripwire: usize,
    /// The address of the frame that was entered. Every frame above it is run by machine code.
    pub first_frame: usize,
    collections: u64,
    retired_units: u64,
}

/// Why machine code has exited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    /// A routine has seen to the frame, or a new call is due for a safepoint.
    Poll,
    /// The instruction is about to need a safepoint, or more heap.
    Safepoint,
    /// The instruction has met a case that it was not translated for.
    FailedGuard,
    /// The instruction had never been run, or is the first of a function with no machine code.
    NeverRun,
}

impl Reason {
    const ALL: [Reason; 4] =
        [Reason::Poll, Reason::Safepoint, Reason::FailedGuard, Reason::NeverRun];

    /// One word for the reason and the instruction to go on from, whose low bits are free.
    pub fn at(self, next: *const Op) -> usize {
        next.expose_provenance() | self as usize
    }
}

/// What has to be carried out of machine code, through which Rust cannot unwind.
pub(super) enum Unwinding {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

/// What machine code leaves for the dispatch loop when it exits.
#[derive(Default)]
pub(super) struct Departure {
    /// A word from [`Reason::at`], or 0 if a routine has already set the frame.
    pub exit: usize,
    /// Whether the frame is that of a new call, which has not yet been to a safepoint.
    pub is_new_call: bool,
    /// The address of the frame that a throw has made current, or else 0.
    pub landing: usize,
    pub unwinding: Option<Unwinding>,
}

impl Vm {
    /// Runs the current frame as machine code from the instruction at `index`, until it returns or
    /// exits.
    pub(super) fn run_machine_code(&mut self, entry: Entry, index: usize) -> Result<()> {
        let frame = self.frame;
        let room = capacity::stack_address().saturating_sub(self.jit.stack_end);
        let highest_tripwire = frame.registers.wrapping_add(room / BYTES_FOR_EACH_WORD).addr();
        if self.tripwire.word().load(Relaxed) > highest_tripwire {
            self.tripwire.word().fetch_min(highest_tripwire, SeqCst);
        }
        let retirement = Rc::clone(&self.jit.retirement);
        let activation = Activation {
            highest_tripwire,
            first_frame: frame.registers.addr(),
            collections: self.epoch(),
            retired_units: retirement.count(),
        };
        let outer = replace(&mut self.jit.activation, activation);
        self.jit.entries += 1;
        // SAFETY: the code was made for this frame's bytecode, and can be entered here.
        let value =
            retirement.while_running(|| unsafe { entry.0(self, frame.registers, index + 1) });
        self.jit.activation = outer;
        self.jit.sample_soon();
        if value == NO_VALUE {
            return self.take_over();
        }
        self.frame = frame.caller();
        // SAFETY: a caller is waiting in an instruction that has a `dst`.
        unsafe { self.frame.registers.add(result_register(self.frame.pc)).write(value) };
        Ok(())
    }

    /// Whether the machine code that has called out must exit, because objects have moved, some
    /// code has been thrown away, or the tripwire no longer limits its depth. Each is read from the
    /// VM itself, so whatever caused it need not know of the JIT.
    #[inline(always)]
    pub(super) fn is_activation_outdated(&self) -> bool {
        let activation = &self.jit.activation;
        self.tripwire.word().load(Relaxed) > activation.highest_tripwire
            || self.epoch() != activation.collections
            || self.jit.retirement.count() != activation.retired_units
    }

    /// Gets the dispatch loop ready to go on from where machine code has exited.
    fn take_over(&mut self) -> Result<()> {
        let Departure { exit, is_new_call, unwinding, .. } = take(&mut self.jit.departure);
        match unwinding {
            Some(Unwinding::Error(error)) => return Err(error),
            Some(Unwinding::Panic(panic)) => std::panic::resume_unwind(panic),
            None => {}
        }
        let reason = Reason::ALL[exit % Reason::ALL.len()];
        if exit != 0 {
            self.frame.pc = std::ptr::with_exposed_provenance(exit - reason as usize);
        }
        if matches!(reason, Reason::FailedGuard | Reason::NeverRun)
            && let Some(position) = Position::of(self.frame)
        {
            self.charge_for_exit(&position, reason);
        }
        if (reason == Reason::Poll || is_new_call) && self.is_tripped() {
            return self.safepoint();
        }
        Ok(())
    }

    /// Brings the code nearer to being translated again, for the case that made it exit.
    fn charge_for_exit(&mut self, position: &Position, reason: Reason) {
        let state = &position.code.jit;
        if reason == Reason::FailedGuard {
            state.note_failed_guard(position.index);
        }
        // The first exit must not translate, since the instruction's feedback is complete only
        // after the dispatch loop has run it.
        if state.heat.get() == 0 && state.has_machine_code() {
            state.heat.set(1);
        } else {
            self.add_heat(position, EXIT_HEAT);
        }
    }
}
