//! The ways to run the dispatch loop.
//!
//! In a browser, a function that may wait for the page is rewritten so that it can be suspended,
//! and that makes a loop as large as ours three times as slow. So there the loop does only what
//! cannot wait, and leaves each other instruction to a second copy, which has no loop.

use super::Vm;
use super::code::Op;
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::host::IS_IN_BROWSER;

/// Every instruction, until a `Halt`.
pub(super) const WHOLE: u8 = 0;
/// Until something might wait: a builtin, a safepoint, or a call that is not simple.
pub(super) const WITHOUT_WAITING: u8 = 1;
pub(super) const ONE_INSTRUCTION: u8 = 2;

/// Why the loop has been left.
pub(super) enum Break {
    Halt(Value),
    /// The frame's next instruction is for another mode.
    Next,
    /// A safepoint is due, and then this instruction.
    Safepoint(*const Op),
    /// The JIT wants a look at what is running.
    Sample,
}

impl Vm {
    /// Runs from the current frame until a `Halt`. An error leaves the frame where it happened.
    #[inline(never)]
    pub(super) fn execute(&mut self) -> Result<Value> {
        if self.is_tripped() {
            self.safepoint()?;
        }
        if self.jit.tick(true) {
            self.sample()?;
        }
        loop {
            let left = if IS_IN_BROWSER {
                self.execute_without_waiting()?
            } else {
                self.dispatch::<WHOLE>()?
            };
            match left {
                Break::Halt(value) => return Ok(value),
                Break::Next => self.execute_one()?,
                Break::Sample => self.sample()?,
                Break::Safepoint(next) => {
                    self.safepoint()?;
                    self.frame.pc = next;
                }
            }
        }
    }

    /// The page's build knows this function by its name.
    #[inline(never)]
    fn execute_without_waiting(&mut self) -> Result<Break> {
        self.dispatch::<WITHOUT_WAITING>()
    }

    #[inline(never)]
    pub(super) fn execute_one(&mut self) -> Result<()> {
        self.dispatch::<ONE_INSTRUCTION>().map(drop)
    }
}
