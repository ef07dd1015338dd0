//! The virtual machine: a register machine with its own stack of frames.
//!
//! Calls between Lisp functions never use Rust's stack. That is what allows deep
//! recursion, backtraces and a precise collector. There is no tail-call elimination,
//! so a runaway recursion is an error with a backtrace rather than a hang.

pub mod arguments;
mod arithmetic;
pub mod builtin;
mod call;
mod definitions;
mod dispatch;
mod fallback;
pub mod function;
mod limits;
mod names;
pub mod op;
mod sequences;
mod stack;
mod unwind;

use std::ops::Deref;

use crate::data::error::{Error, fault};
use crate::data::heap::{Freeze, Heap, Value, sym};
use crate::data::objects::package::Packages;
use crate::data::source::Sources;
use crate::host::{Console, Options};
use crate::runtime::builtin::Builtin;
use crate::stdlib::library::Library;
pub use limits::{Stopper, on_large_stack};
pub use stack::{Frame, LINK_WORDS};
pub use unwind::MOST_OVERRUNS_IN_A_LOAD;

/// One interpreter. It derefs to its heap, so that `vm.cons(a, b)` reads well.
pub struct Vm {
    pub heap: Heap,
    pub packages: Packages,
    pub sources: Sources,
    pub library: Library,
    pub options: Options,
    pub console: Box<dyn Console>,
    pub terminal: crate::text::streams::Terminal,
    pub formats: crate::text::format::Cache,
    pub stopper: Stopper,
    /// How many times a global function or a constant has been defined.
    pub redefinitions: u64,
    /// The whole backtrace of the last error that was reported.
    pub last_backtrace: String,

    stack: stack::Stack,
    /// The running call. The dispatch loop writes it back before leaving the loop.
    frame: Frame,
    /// The end of the arguments of a call that is starting, which may lie beyond the frame.
    arguments_end: *mut Value,
    dynamic: Vec<unwind::Dynamic>,
    /// How many values the last form returned. If that is not 1, they are in `values`.
    value_count: usize,
    values: Vec<Value>,
    scratch: Vec<Value>,
    /// What Rust code that is waiting for the running Lisp may still refer to.
    frozen: Option<Freeze>,
    /// Each builtin, with the symbol that names it.
    builtins: Vec<(&'static Builtin, Value)>,
    links: definitions::Links,
    /// The symbol behind `(setf aref)`.
    set_aref: Value,
    native_stack_end: usize,
    native_stack_floor: usize,
    /// True while a library file is loading, which must not be stopped part way.
    is_unstoppable: bool,
    /// How many forms of a load this evaluation has skipped for running out of time.
    overruns: u32,
}

impl Deref for Vm {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        &self.heap
    }
}

impl Vm {
    /// An interpreter with no functions or variables yet.
    pub fn new(options: Options, console: Box<dyn Console>) -> Vm {
        let mut heap = Heap::new(options.memory_limit);
        heap.stress = options.gc_stress;
        let stack = stack::Stack::new(options.memory_limit);
        let (native_stack_end, native_stack_floor) = limits::native_stack_bounds();
        let mut vm = Vm {
            packages: Packages::new(&heap),
            stopper: Stopper::new(heap.tripwire.clone()),
            heap,
            sources: Sources::default(),
            library: Library::default(),
            options,
            console,
            terminal: Default::default(),
            formats: Default::default(),
            redefinitions: 0,
            last_backtrace: String::new(),
            frame: Frame { registers: stack.bottom(), pc: std::ptr::null() },
            stack,
            arguments_end: std::ptr::null_mut(),
            dynamic: Vec::new(),
            value_count: 1,
            values: Vec::new(),
            scratch: Vec::new(),
            frozen: None,
            builtins: Vec::with_capacity(1024),
            links: definitions::Links::default(),
            set_aref: Value::NIL,
            native_stack_end,
            native_stack_floor,
            is_unstoppable: false,
            overruns: 0,
        };
        vm.set_aref = vm.setf_symbol(sym::AREF);
        vm
    }

    /// Makes these the values being returned, and gives the first.
    #[inline]
    pub fn set_values(&mut self, values: &[Value]) -> Value {
        self.value_count = values.len();
        self.values.clear();
        self.values.extend(values.iter().copied());
        values.first().copied().unwrap_or_default()
    }

    /// All the values of the call that has just returned `first`.
    pub fn all_values(&self, first: Value) -> Vec<Value> {
        if self.value_count == 1 { vec![first] } else { self.values[..self.value_count].to_vec() }
    }

    fn list_values(&self, first: Value) -> Value {
        if self.value_count == 1 {
            self.list(&[first])
        } else {
            self.list(&self.values[..self.value_count])
        }
    }

    #[cold]
    pub fn unbound_variable(&self, name: Value) -> Error {
        fault!("UNBOUND-VARIABLE", crate::analysis::diagnostics::UNBOUND_VARIABLE, name)
            .with_slot("NAME", name)
            .in_operator(Value::NIL)
    }
}
