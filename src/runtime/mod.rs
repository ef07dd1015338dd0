//! The virtual machine: a register machine with its own stack of frames.
//!
//! Calls between Lisp functions never use Rust's stack. That is what allows deep
//! recursion, backtraces and a precise collector. There is no tail-call elimination,
//! so a runaway recursion is an error with a backtrace rather than a hang.
//!
//! Nothing here reads, prints or compiles. For those, the VM asks its [`Services`].

pub mod arguments;
pub mod arithmetic;
pub mod builtin;
mod call;
mod callback;
pub mod code;
mod definitions;
mod dispatch;
mod dynamic;
mod execute;
mod fallback;
mod frames;
pub mod function;
#[cfg_attr(not(jit), path = "jit/absent.rs")]
mod jit;
mod links;
mod parts;
mod safepoint;
mod sequences;
mod services;
mod signal;
mod stack;
mod unwind;
mod values;

use std::cell::Cell;
use std::ops::Deref;
use std::path::PathBuf;
use std::time::Duration;

use crate::data::Image;
use crate::data::heap::{Freeze, Root, Value};
use crate::host::capacity::MOST_MEMORY;
use crate::host::{Host, platform};
pub use callback::Checkpoint;
pub use frames::{Call, Slot};
pub use services::Services;
pub use signal::MOST_OVERRUNS_IN_A_LOAD;
pub use stack::LINK_WORDS;

/// When bytecode is translated to machine code.
#[derive(Clone, Copy, PartialEq)]
pub enum Tiering {
    Never,
    WhenHot,
    /// At its first call, to test the JIT.
    Always,
}

/// What the compiler adds to the user's functions, to watch them run.
#[derive(Clone, Copy, PartialEq)]
pub enum Instruments {
    None,
    Meter,
    /// The meter, and a record of every value.
    Record,
    /// A spectator is told of each call, as it happens.
    Calls,
    /// A spectator is told of each call, form and variable.
    Steps,
}

impl Instruments {
    pub fn are_for_replay(self) -> bool {
        matches!(self, Instruments::Meter | Instruments::Record)
    }
}

#[derive(Clone)]
pub struct Options {
    /// The most live data, in bytes.
    pub memory_limit: usize,
    /// The most time for one evaluation.
    pub time_limit: Option<Duration>,
    pub load_paths: Vec<PathBuf>,
    /// Report a failing form of a loaded file and go on with the next.
    pub keep_loading: bool,
    /// Collect at every safepoint, to expose a value that the collector misses.
    pub gc_stress: bool,
    pub tiering: Tiering,
    /// Warn when one file replaces a function that another has defined.
    pub warns_of_clashes: bool,
    /// Someone may be there to use the debugger, so failed calls are kept and `step` stops.
    pub has_debugger: bool,
    /// Keep the failed calls, with or without a debugger.
    pub keeps_failed_calls: bool,
    /// Keep what is needed to repeat the session, so that an error can be looked into.
    pub keeps_journal: bool,
    pub instruments: Instruments,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            memory_limit: 1 << 30,
            time_limit: None,
            load_paths: Vec::new(),
            keep_loading: false,
            gc_stress: false,
            tiering: match platform::setting("COURSELISP_JIT").as_deref() {
                Some("never") => Tiering::Never,
                Some("always") => Tiering::Always,
                _ => Tiering::WhenHot,
            },
            warns_of_clashes: false,
            has_debugger: false,
            keeps_failed_calls: false,
            keeps_journal: false,
            instruments: Instruments::None,
        }
    }
}

/// The machine, and what it works on. It derefs to its image, and so to its heap.
pub struct Vm {
    image: Image,
    pub host: Host,
    pub options: Options,
    pub definitions: definitions::Definitions,
    /// The variables of the calls that failed last, which are kept only for the user to look at.
    /// It becomes NIL when memory runs short.
    pub failed_calls: Root<Cell<Value>>,
    /// Whether `Services` hears of each safepoint.
    pub is_sampled: bool,
    services: &'static dyn Services,
    parts: parts::Parts,
    jit: jit::Jit,

    stack: stack::Stack,
    /// The running call. The dispatch loop writes it back before leaving the loop.
    frame: stack::Frame,
    /// The end of the arguments of a call that is starting, which may lie beyond the frame.
    arguments_end: *mut Value,
    dynamic: dynamic::DynamicStack,
    returned: values::Returned,
    /// Room for sorting keyword arguments. It is empty between calls.
    scratch: Vec<Value>,
    /// What Rust code that is waiting for the running Lisp may still refer to.
    frozen: Option<Freeze>,
    /// How many forms of a load this evaluation has skipped for running out of time.
    overruns: u32,
    /// Whether the system refused more memory at the last collection.
    was_starved: bool,
}

impl Deref for Vm {
    type Target = Image;

    #[inline(always)]
    fn deref(&self) -> &Image {
        &self.image
    }
}

impl Vm {
    /// An interpreter with no functions or variables yet.
    pub fn new(mut options: Options, host: Host, services: &'static dyn Services) -> Vm {
        options.memory_limit = options.memory_limit.min(MOST_MEMORY);
        let mut image = Image::new(options.memory_limit, host.stopper.clone());
        image.heap.stress =
            options.gc_stress || host.files.environment_variable("COURSELISP_GC_STRESS").is_some();
        let stack = stack::Stack::new(options.memory_limit);
        Vm {
            definitions: definitions::Definitions::new(&image),
            failed_calls: image.root(Cell::default()),
            is_sampled: false,
            jit: jit::Jit::new(options.tiering),
            image,
            host,
            options,
            services,
            parts: parts::Parts::default(),
            frame: stack.outermost_frame(),
            stack,
            arguments_end: std::ptr::null_mut(),
            dynamic: dynamic::DynamicStack::default(),
            returned: values::Returned::new(),
            scratch: Vec::new(),
            frozen: None,
            overruns: 0,
            was_starved: false,
        }
    }

    /// How often machine code has been entered, by which a test can tell that some really ran.
    pub fn machine_code_entries(&self) -> u64 {
        self.jit.entries
    }

    /// Forgets the frames of an evaluation that is over, or that a panic cut short.
    ///
    /// # Safety
    /// No Lisp code is running.
    pub unsafe fn reset(&mut self) {
        self.frame = self.stack.outermost_frame();
        self.arguments_end = std::ptr::null_mut();
        self.unbind_to(0);
        self.stack.clear_above(self.top());
        (self.frozen, self.overruns, self.was_starved) = (None, 0, false);
        (self.stack.overflowed, self.definitions.is_loading_library) = (false, false);
        self.image.guards.reset();
        self.arm_tripwire();
    }
}
