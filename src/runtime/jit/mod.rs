//! The JIT: hot bytecode is translated to machine code, through Cranelift.
//!
//! **The VM's frames stay the truth.** Machine code writes each result to its register in the
//! frame, and each call makes the usual frame. So it can *exit* between any two instructions, by
//! returning through all its calls on the processor's stack, and the dispatch loop goes on as if it
//! had done the work itself. Machine code does only the usual case of an instruction, and exits
//! before anything else: an error, a collection, a stop, a new chunk of heap. That is why the
//! collector, the reports and the debugger know nothing of it.
//!
//! This file decides what to translate. The dispatch loop takes a sample every few hundred calls
//! and turns of loops. Code that is sampled often is translated, and code that exits often is
//! translated again from better type [`feedback`]. A sample at the start of a function or a loop is
//! also the way in.

mod activation;
mod feedback;
mod machine;
mod routines;
mod state;
mod translate;
mod unit;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::code::Code;
use super::function::Function;
use super::stack::Frame;
use super::{Tiering, Vm};
use crate::data::error::Result;
use crate::data::heap::{Handle, Value};
use crate::host::capacity;
use activation::{Activation, Departure};
pub use feedback::{Seen, note};
use machine::Assembler;
pub use routines::Entry;
pub use state::CodeState;
use unit::{Assumptions, Retirement, Unit};

/// The most ticks between samples. A tick is a call or a turn of a loop.
const LONGEST_INTERVAL: i32 = 256;
/// What it costs, in ticks, to take a sample, to enter machine code and to exit from it.
const SAMPLE_HEAT: u64 = 4;
const ENTRY_HEAT: u64 = 10;
const EXIT_HEAT: u64 = 40;
/// Code is translated once interpreting it has cost about a fifth of what translating it will.
const HEAT_FOR_EACH_INSTRUCTION: u64 = 400;
const LEAST_HEAT: u64 = 5000;
/// Machine code is entered only if this many bytes of the processor's stack are left.
const LEAST_STACK: usize = 16 << 20;

pub struct Jit {
    tiering: Tiering,
    /// The ticks that are left until the next sample.
    fuel: i32,
    /// The ticks between the last sample and the next.
    interval: i32,
    assembler: Option<Box<Assembler>>,
    /// The names of the global functions that some machine code assumes to be unchanged.
    assumed_functions: FxHashSet<Value>,
    /// The lowest address that the processor's stack may reach.
    stack_end: usize,
    retirement: Rc<Retirement>,
    /// The innermost entry into machine code that has not yet come back.
    activation: Activation,
    departure: Departure,
    pub entries: u64,
}

impl Jit {
    pub fn new(tiering: Tiering) -> Jit {
        Jit {
            tiering,
            fuel: 0,
            interval: 0,
            assembler: None,
            assumed_functions: FxHashSet::default(),
            stack_end: capacity::stack_end(),
            retirement: Rc::default(),
            activation: Activation::default(),
            departure: Departure::default(),
            entries: 0,
        }
    }

    /// Counts a tick if `is_tick`, and says whether a sample is due.
    #[inline(always)]
    pub fn tick(&mut self, is_tick: bool) -> bool {
        self.fuel -= i32::from(is_tick);
        self.fuel < 0
    }

    /// Samples at the next tick, for when machine code is likely to be within reach.
    fn sample_soon(&mut self) {
        self.interval = if self.tiering == Tiering::Never { i32::MAX } else { 0 };
        self.fuel = self.interval;
    }

    /// Waits longer for the next sample than for the last, up to a limit.
    fn sample_later(&mut self) {
        self.interval = match self.tiering {
            Tiering::Never => i32::MAX,
            Tiering::Always => 0,
            Tiering::WhenHot if self.interval < LONGEST_INTERVAL / 2 => 2 * self.interval + 1,
            // A steady interval could keep in step with a loop, and see only one part of it.
            Tiering::WhenHot => LONGEST_INTERVAL + (self.interval * 5 + 1) % 64,
        };
        self.fuel = self.interval;
    }
}

/// The instruction that a frame will run next.
struct Position {
    function: Handle<Function>,
    code: Rc<Code>,
    index: usize,
}

impl Position {
    /// `None` for a frame that stands for a call from Rust.
    fn of(frame: Frame) -> Option<Position> {
        let function = frame.function()?;
        let (code, index) = function.code_at(frame.pc)?;
        Some(Position { function, code, index })
    }
}

impl Vm {
    /// Charges the ticks since the last sample to the running code, and enters its machine code if
    /// it has some that can start here.
    #[inline(never)]
    pub(super) fn sample(&mut self) -> Result<()> {
        let heat = self.jit.interval as u64 + SAMPLE_HEAT;
        self.jit.sample_later();
        let has_room = capacity::stack_address() > self.jit.stack_end + LEAST_STACK;
        if self.jit.tiering == Tiering::Never || !has_room {
            return Ok(());
        }
        let Some(here) = Position::of(self.frame) else { return Ok(()) };
        let state = &here.code.jit;
        // Going in and out of trivial code would cost more than it saves.
        let is_trivial = self.jit.tiering == Tiering::WhenHot
            && *state.is_trivial.get_or_init(|| translate::is_trivial(&here.code));
        if (is_trivial || state.has_machine_code())
            && let Some(caller) = Position::of(self.frame.caller())
        {
            // Only machine code for the caller would save this time.
            if caller.code.jit.has_machine_code() {
                self.jit.sample_soon();
            } else {
                self.add_heat(&caller, heat + ENTRY_HEAT);
            }
        } else if !state.has_machine_code() {
            self.add_heat(&here, heat);
        }
        match state.entry_at(here.index) {
            Some(entry) if !is_trivial => self.run_machine_code(entry, here.index),
            _ => Ok(()),
        }
    }

    /// Translates the code if this makes it hot enough. Each translation doubles the heat that the
    /// next one needs, so code that can never settle soon stops being translated.
    fn add_heat(&mut self, Position { function, code, .. }: &Position, heat: u64) {
        let state = &code.jit;
        state.heat.update(|earlier| earlier + heat);
        let first_threshold = match self.jit.tiering {
            Tiering::Never => return,
            Tiering::Always => 1,
            Tiering::WhenHot => LEAST_HEAT + HEAT_FOR_EACH_INSTRUCTION * code.ops().len() as u64,
        };
        let threshold = first_threshold << state.translations.get().min(24);
        if state.heat.get() >= threshold && translate::is_small_enough(code) {
            self.translate(*function, code);
        }
    }

    #[cold]
    fn translate(&mut self, function: Handle<Function>, code: &Rc<Code>) {
        code.jit.learn_from_failed_guards(code);
        code.jit.translations.update(|count| count + 1);
        let verifies = self.jit.tiering == Tiering::Always;
        let mut assembler =
            self.jit.assembler.take().unwrap_or_else(|| Assembler::new(verifies).into());
        let mut assumptions = Assumptions::default();
        let assembled = assembler.assemble(|ir| assumptions = translate::translate(self, code, ir));
        let Some(machine_code) = assembled else {
            self.jit.tiering = Tiering::Never;
            return;
        };
        self.jit.assembler = Some(assembler);
        self.jit.assumed_functions.extend(&assumptions.functions);
        self.note_growth(machine_code.bytes);
        if function.is_current(code) {
            function.machine_entry.set(machine_code.entry());
        }
        code.jit.replace_unit(Some(Unit::new(machine_code, assumptions, &self.jit.retirement)));
    }

    /// Throws away the machine code that assumes the function of this name to be unchanged or, with
    /// no name, any function.
    pub(super) fn deoptimise_callers(&mut self, name: Option<Value>) {
        let assumed = &mut self.jit.assumed_functions;
        let is_assumed = match name {
            Some(name) => assumed.remove(&name),
            None => assumed.drain().count() > 0,
        };
        if !is_assumed {
            return;
        }
        for function in self.all_foreign::<Function>() {
            for code in function.versions().iter().filter(|code| code.jit.assumes(name)) {
                code.jit.invalidations.update(|count| count + 1);
                code.jit.replace_unit(None);
                if function.is_current(code) {
                    function.machine_entry.take();
                }
            }
        }
    }
}
