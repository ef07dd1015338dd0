//! Where the debugger wants to hear from the program. Only code that is compiled while something
//! is watched has probes in it, so the debugger costs nothing until it is used.

use std::cell::{Cell, RefCell};
use std::fmt;

use crate::data::heap::{Value, sym};
use crate::runtime::Vm;

#[derive(Clone)]
pub struct Breakpoint {
    pub place: BreakPlace,
    /// The text of a form that must be true there, for the program to stop.
    pub condition: String,
}

/// The condition of a breakpoint that was given none.
pub const ALWAYS: &str = "t";

#[derive(Clone, PartialEq)]
pub enum BreakPlace {
    /// The start of each function that has this name.
    Function(String),
    /// The first form on a line of the source that has this name.
    Line(String, usize),
}

impl fmt::Display for BreakPlace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            BreakPlace::Function(name) => write!(out, "{name}"),
            BreakPlace::Line(source, line) => write!(out, "{source}:{line}"),
        }
    }
}

#[derive(Default)]
pub struct Watch {
    pub(super) is_stepping: Cell<bool>,
    pub(super) breakpoints: RefCell<Vec<Breakpoint>>,
}

/// Has every form of the user's own functions probed, or stops that, from their next calls on.
pub fn set_stepping(vm: &mut Vm, is_stepping: bool) {
    if vm.plain_part::<Watch>().is_stepping.replace(is_stepping) != is_stepping {
        vm.outdate_code();
    }
}

pub fn breakpoints(vm: &Vm) -> Vec<Breakpoint> {
    vm.plain_part::<Watch>().breakpoints.borrow().clone()
}

pub fn set_breakpoints(vm: &mut Vm, breakpoints: Vec<Breakpoint>) {
    vm.plain_part::<Watch>().breakpoints.replace(breakpoints);
    vm.outdate_code();
}

/// Whether a list is a form to stop at. A constant would show nothing.
pub fn is_a_step(form: Value) -> bool {
    !matches!(form.car(), sym::QUOTE | sym::FUNCTION | sym::LAMBDA)
}
