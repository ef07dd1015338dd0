//! The native tier: hot bytecode is translated to machine code, through Cranelift.
//!
//! **The VM's frames stay the truth.** Native code writes each result to its register in the
//! frame, and each call makes the usual frame. So it can *leave* between any two instructions, by
//! returning through all its calls on the processor's stack, and the dispatch loop goes on as if it
//! had done the work itself. Native code does only the usual case of an instruction, and leaves
//! before anything else: an error, a collection, a stop, a new chunk of heap. That is why the
//! collector, the reports and the debugger know nothing of it.
//!
//! The dispatch loop takes a sample every few hundred calls and turns of loops. Code that is
//! sampled often is translated, and code that leaves often is translated again from better
//! [`evidence`]. A sample at the start of a function or a loop is also the way in.

mod evidence;
mod machine;
mod record;
mod routines;
mod translate;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use rustc_hash::FxHashSet;

use super::call::result_register;
use super::code::{Code, Op};
use super::function::Function;
use super::{Tiering, Vm};
use crate::data::error::Result;
use crate::data::heap::layout::NO_VALUE;
use crate::data::heap::{Handle, Value};
use crate::host::capacity;
use evidence::Evidence;
pub use evidence::Seen;
use machine::Assembler;
pub use record::Record;
use record::Unit;
pub use routines::Entry;
use routines::Trouble;

/// The most ticks between samples. A tick is a call or a turn of a loop.
const LONGEST_INTERVAL: i32 = 256;
/// What it costs, in ticks, to take a sample, to enter native code and to leave it.
const SAMPLE_HEAT: u64 = 4;
const ENTERING_HEAT: u64 = 10;
const LEAVING_HEAT: u64 = 40;
/// Code is translated when it has cost a fair part of what translating it will.
const HEAT_FOR_EACH_INSTRUCTION: u64 = 400;
const LEAST_HEAT: u64 = 5000;
/// Native code leaves once the VM's stack has grown by this many words, so that it never takes
/// more than `NATIVE_STACK` bytes of the processor's.
const DEEPEST_WORDS: usize = 32 << 10;
const NATIVE_STACK: usize = 16 << 20;

/// Why native code has left. It is kept in the low bits of the next instruction's address.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    /// A routine has seen to the frame, or a new call is due for a safepoint.
    Poll,
    /// The instruction is about to need a safepoint, or more heap.
    Pause,
    /// The instruction has met a case that it was not translated for.
    Miss,
    /// The instruction had never been run, or is the first of a function with no native code.
    Untried,
}

pub struct Jit {
    tiering: Tiering,
    /// The ticks until the next sample, and how many there were at the last.
    fuel: i32,
    interval: i32,
    evidence: Evidence,
    assembler: Option<Box<Assembler>>,
    /// The names of the functions that some native code has built in.
    built_in: FxHashSet<Value>,
    /// Native code is not entered if the processor's stack has come down to this address.
    stack_floor: usize,
    /// How many entries from the dispatch loop have not yet come back.
    running: usize,
    /// Whether running native code must leave as soon as it has control again.
    is_recalled: Cell<bool>,
    /// The next instruction and a `Reason`, written by the code that leaves. 0 from a routine.
    exit: usize,
    has_called_bytecode: bool,
    trouble: Option<Trouble>,
}

impl Jit {
    pub fn new(tiering: Tiering) -> Jit {
        Jit {
            tiering,
            fuel: 0,
            interval: 0,
            evidence: Evidence::default(),
            assembler: None,
            built_in: FxHashSet::default(),
            stack_floor: capacity::stack_end() + NATIVE_STACK,
            running: 0,
            is_recalled: Cell::new(false),
            exit: 0,
            has_called_bytecode: false,
            trouble: None,
        }
    }

    /// Whether a sample is due, after a tick if there `has_been_one`.
    #[inline(always)]
    pub fn tick(&mut self, has_been_one: bool) -> bool {
        self.fuel -= i32::from(has_been_one);
        self.fuel < 0
    }

    #[inline(always)]
    pub fn note(&self, op: *const Op, seen: Seen) {
        self.evidence.note(op, seen);
    }

    pub fn welcome(&self, new_ops: &[Op]) {
        self.evidence.forget(new_ops);
    }

    /// Says that something has happened which running native code does not allow for: objects have
    /// moved, the tripwire has been set again, or a function has changed.
    pub fn recall(&self) {
        self.is_recalled.set(true);
    }

    /// Samples come quickly just after native code has run, since there may be more to enter.
    fn plan_sample(&mut self, is_near_native_code: bool) {
        self.interval = match self.tiering {
            Tiering::Never => i32::MAX,
            _ if is_near_native_code => 0,
            Tiering::Always => 0,
            Tiering::WhenHot if self.interval < LONGEST_INTERVAL / 2 => 2 * self.interval + 1,
            // A steady interval could keep in step with a loop, and see only one part of it.
            Tiering::WhenHot => LONGEST_INTERVAL + (self.interval * 5 + 1) % 64,
        };
        self.fuel = self.interval;
    }
}

type Place = (Handle<Function>, Rc<Code>, usize);

impl Vm {
    fn place_of(frame: super::stack::Frame) -> Option<Place> {
        let function = frame.function()?;
        function.code_at(frame.pc).map(|(code, index)| (function, code, index))
    }

    /// Warms the code that is running, and enters its native code if it can.
    #[inline(never)]
    pub(super) fn sample(&mut self) -> Result<()> {
        let heat = self.jit.interval as u64 + SAMPLE_HEAT;
        self.jit.plan_sample(false);
        let can_run =
            self.jit.tiering != Tiering::Never && capacity::stack_address() > self.jit.stack_floor;
        let Some(place) = Vm::place_of(self.frame).filter(|_| can_run) else { return Ok(()) };
        let (_, code, index) = &place;
        // Going in and out of trivial code would cost more than it saves.
        let is_trivial = self.jit.tiering == Tiering::WhenHot
            && *code.native.is_trivial.get_or_init(|| translate::is_trivial(code));
        if (is_trivial || code.native.has_code())
            && let Some(caller) = Vm::place_of(self.frame.caller())
        {
            // Only native code for the caller would save this time.
            match caller.1.native.has_code() {
                true => self.jit.plan_sample(true),
                false => self.warm(&caller, heat + ENTERING_HEAT),
            }
        } else if !code.native.has_code() {
            self.warm(&place, heat);
        }
        let entry = code.native.entry_at(*index).filter(|_| !is_trivial);
        entry.map_or(Ok(()), |entry| self.run_native(entry, *index))
    }

    fn warm(&mut self, (function, code, _): &Place, heat: u64) {
        let record = &code.native;
        record.heat.update(|own| own + heat);
        let cost = match self.jit.tiering {
            Tiering::Always => 1,
            _ => LEAST_HEAT + HEAT_FOR_EACH_INSTRUCTION * code.ops().len() as u64,
        };
        let is_due = record.heat.get() >= cost << record.translations.get().min(24);
        if is_due && self.jit.tiering != Tiering::Never && translate::is_small_enough(code) {
            self.translate(*function, code);
        }
    }

    #[cold]
    fn translate(&mut self, function: Handle<Function>, code: &Rc<Code>) {
        let (record, is_checked) = (&code.native, self.jit.tiering == Tiering::Always);
        record.learn_from_misses(code.ops(), &self.jit.evidence);
        record.translations.update(|count| count + 1);
        let mut assembler =
            self.jit.assembler.take().unwrap_or_else(|| Assembler::new(is_checked).into());
        let mut assumptions = Default::default();

        let assembled = assembler.assemble(|ir| assumptions = translate::translate(self, code, ir));

        let Some(machine_code) = assembled else { return self.jit.tiering = Tiering::Never };
        self.jit.assembler = Some(assembler);
        self.jit.built_in.extend(assumptions.functions.iter().map(|own| own.0));
        self.note_growth(machine_code.bytes);
        if function.entry.get() == code.ops().as_ptr() {
            function.native_entry.set(machine_code.entry());
        }
        record.replace(Some(Unit { machine_code, assumptions }), self.jit.running > 0);
    }

    fn run_native(&mut self, entry: Entry, index: usize) -> Result<()> {
        let frame = self.frame;
        let deepest = frame.registers.wrapping_add(DEEPEST_WORDS).addr();
        if self.tripwire.word().load(Relaxed) > deepest {
            self.tripwire.word().fetch_min(deepest, SeqCst);
            self.jit.recall();
        }
        let was_recalled = self.jit.is_recalled.replace(false);
        self.jit.running += 1;
        // SAFETY: the code was made for this frame's bytecode, and can be entered here.
        let value = unsafe { entry.0(self, frame.registers, index + 1) };
        self.jit.running -= 1;
        self.jit.is_recalled.update(|is_recalled| is_recalled || was_recalled);
        self.jit.plan_sample(true);
        if value == NO_VALUE {
            return self.take_over();
        }
        self.frame = frame.caller();
        // SAFETY: a caller is waiting in an instruction that has a `dst`.
        unsafe { self.frame.registers.add(result_register(self.frame.pc)).write(value) };
        Ok(())
    }

    /// Gets the dispatch loop ready to go on from where native code has left.
    fn take_over(&mut self) -> Result<()> {
        match self.jit.trouble.take() {
            Some(Trouble::Error(error)) => return Err(error),
            Some(Trouble::Panic(panic)) => std::panic::resume_unwind(panic),
            None => {}
        }
        let exit = std::mem::take(&mut self.jit.exit);
        let reason = [Reason::Poll, Reason::Pause, Reason::Miss, Reason::Untried][exit % 4];
        if exit != 0 {
            self.frame.pc = std::ptr::with_exposed_provenance(exit - exit % 4);
        }
        if let (Reason::Miss | Reason::Untried, Some(place)) = (reason, Vm::place_of(self.frame)) {
            if reason == Reason::Miss {
                place.1.native.note_miss(place.2);
            }
            // The instruction's evidence is complete only after the dispatch loop has run it.
            let is_first = place.1.native.heat.get() == 0 && place.1.native.has_code();
            if is_first { place.1.native.heat.set(1) } else { self.warm(&place, LEAVING_HEAT) }
        }

        let is_new_call = std::mem::take(&mut self.jit.has_called_bytecode);
        if (reason == Reason::Poll || is_new_call) && self.is_tripped() {
            self.safepoint()
        } else {
            Ok(())
        }
    }

    /// Throws away the native code that has built in the function of this name, or any function.
    pub(super) fn discard_native_code(&mut self, name: Option<Value>) {
        let built_in = &mut self.jit.built_in;
        let is_built_in = match name {
            Some(name) => built_in.remove(&name),
            None => built_in.drain().count() > 0,
        };
        if !is_built_in {
            return;
        }
        self.jit.recall();
        for function in self.all_foreign::<Function>() {
            for code in function.versions().iter().filter(|code| code.native.depends_on(name)) {
                code.native.discards.update(|count| count + 1);
                code.native.replace(None, self.jit.running > 0);
                if function.entry.get() == code.ops().as_ptr() {
                    function.native_entry.take();
                }
            }
        }
    }
}
