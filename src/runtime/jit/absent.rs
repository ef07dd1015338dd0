//! What stands in for the JIT in a build without one. It all compiles to nothing.

use super::stack::Frame;
use super::{Tiering, Vm};
use crate::data::error::Result;
use crate::data::heap::{Tracer, Value};

pub struct Seen;

impl Seen {
    pub const VARIANT: Seen = Seen;
    pub const OTHER: Seen = Seen;

    pub fn numbers(_: Value, _: Value) -> Seen {
        Seen
    }
}

pub fn note(_: Frame, _: Seen) {}

pub struct Jit {
    pub entries: u64,
}

impl Jit {
    pub fn new(_: Tiering) -> Jit {
        Jit { entries: 0 }
    }

    pub fn tick(&mut self, _: bool) -> bool {
        false
    }
}

#[derive(Default)]
pub struct CodeState(());

impl CodeState {
    pub fn trace(&self, _: &mut Tracer) {}

    pub fn bytes(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, Default)]
pub struct Entry(());

impl Vm {
    pub(super) fn sample(&mut self) -> Result<()> {
        Ok(())
    }

    pub(super) fn deoptimise_callers(&mut self, _: Option<Value>) {}
}
