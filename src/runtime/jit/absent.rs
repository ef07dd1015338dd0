//! What stands in for the native tier in a build without one. It all compiles to nothing.

use super::code::Op;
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

pub struct Jit;

impl Jit {
    pub fn new(_: Tiering) -> Jit {
        Jit
    }

    pub fn tick(&mut self, _: bool) -> bool {
        false
    }

    pub fn note(&self, _: *const Op, _: Seen) {}

    pub fn welcome(&self, _: &[Op]) {}

    pub fn recall(&self) {}
}

#[derive(Default)]
pub struct Record(());

impl Record {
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

    pub(super) fn discard_native_code(&mut self, _: Option<Value>) {}
}
