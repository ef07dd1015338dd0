//! Multiple values. The first travels in a register, and all of them in a buffer.

use super::Vm;
use crate::data::heap::{Tracer, Value};

pub(super) struct Returned {
    /// How many values the last form returned. If that is not 1, they are in the buffer.
    pub count: usize,
    buffer: Vec<Value>,
}

impl Returned {
    pub fn new() -> Returned {
        Returned { count: 1, buffer: Vec::new() }
    }

    /// A value after the first, and NIL past the last.
    #[inline(always)]
    pub fn nth(&self, index: usize) -> Value {
        self.buffer.get(index).filter(|_| index < self.count).copied().unwrap_or_default()
    }

    pub fn all<'a>(&'a self, first: &'a Value) -> &'a [Value] {
        if self.count == 1 { std::slice::from_ref(first) } else { &self.buffer[..self.count] }
    }

    pub fn trace(&mut self, tracer: &mut Tracer) {
        self.buffer.truncate(if self.count > 1 { self.count } else { 0 });
        self.buffer.iter_mut().for_each(|value| tracer.update(value));
    }
}

impl Vm {
    /// Makes these the values being returned, and gives the first.
    #[inline]
    pub fn set_values(&mut self, values: &[Value]) -> Value {
        self.returned.count = values.len();
        self.returned.buffer.clear();
        self.returned.buffer.extend(values.iter().copied());
        values.first().copied().unwrap_or_default()
    }

    /// All the values of the call that has just returned `first`.
    pub fn all_values(&self, first: Value) -> Vec<Value> {
        self.returned.all(&first).to_vec()
    }
}
