//! Calls from Rust into Lisp.
//!
//! The caller holds values that the collector cannot see, so [`Vm::call`] freezes everything that
//! exists. That is right for a few calls, but each one's garbage is frozen by the next. Code that
//! may call once for each element of some data keeps its values in roots instead, and makes all
//! its calls from one [`Checkpoint`].

use std::cell::Cell;
use std::mem::replace;
use std::ptr::null_mut;

use super::Vm;
use super::code::Op;
use super::stack::{BOUNDARY_WORDS, Frame, LINK_WORDS};
use crate::data::error::{Exit, Result};
use crate::data::heap::{Freeze, Value};
use crate::data::source::Site;

/// What a call from Rust returns into. The first instruction only lends its `dst`.
const BOUNDARY: &[Op; 2] = &[Op::Move { dst: 0, a: 0 }, Op::Halt];

/// The least garbage that is worth a collection before it is frozen.
const LEAST_TO_SWEEP_UP: usize = 32 << 10;

/// A moment since which the caller has kept every newer value that it needs in a root.
pub struct Checkpoint(Option<Since>);

struct Since {
    freeze: Freeze,
    /// Calls from here have a budget of their own, since they cannot free what came before.
    threshold: Cell<usize>,
}

impl Checkpoint {
    /// # Safety
    /// Across each call from this checkpoint, the caller holds no value made after now, except in
    /// a root. The checkpoint is dropped before any earlier one is used, and within this builtin.
    pub unsafe fn now(vm: &Vm) -> Checkpoint {
        let threshold = Cell::new(vm.threshold_from_now());
        Checkpoint(Some(Since { freeze: vm.freeze(), threshold }))
    }

    /// Freezes no more than is frozen already.
    ///
    /// # Safety
    /// Across each call from this checkpoint, no Rust code that has been entered since the last
    /// call into Lisp holds any value, except in a root.
    pub unsafe fn holding_nothing() -> Checkpoint {
        Checkpoint(None)
    }
}

impl Vm {
    /// Calls a function designator and returns its first value.
    #[inline]
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let result = self.call_at(None, function, arguments);
        self.returned.count = 1;
        result
    }

    /// Calls the library's function of this name.
    pub fn call_library(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let function = self.library_function(self.system_symbol(name))?;
        self.call(function, arguments)
    }

    /// Calls a function on behalf of the form at `site`, and leaves all its values.
    #[inline]
    pub fn call_at(
        &mut self,
        site: Option<Site>,
        function: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        self.call_back(None, site, function, arguments)
    }

    /// Like [`call_at`](Self::call_at), but whatever is newer than the checkpoint may move or go.
    pub fn call_from(
        &mut self,
        checkpoint: &Checkpoint,
        site: Option<Site>,
        function: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        self.call_back(Some(checkpoint), site, function, arguments)
    }

    fn call_back(
        &mut self,
        checkpoint: Option<&Checkpoint>,
        site: Option<Site>,
        function: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        self.check_depth()?;
        if function.builtin_index().is_some() {
            return self.run_builtin(function, arguments).or_else(|error| match *error.0 {
                Exit::Delegate { function, arguments } => {
                    self.call_back(checkpoint, site, function, &arguments)
                }
                _ => Err(error),
            });
        }
        if let Some(checkpoint) = checkpoint {
            return self.frozen_at(checkpoint, |vm| vm.run(site, function, arguments));
        }
        // SAFETY: nothing that the caller holds is newer than now.
        let (checkpoint, before) = (unsafe { Checkpoint::now(self) }, self.used_bytes());
        self.frozen_at(&checkpoint, |vm| {
            let result = vm.run(site, function, arguments)?;
            let is_worth_it = vm.used_bytes() > before + LEAST_TO_SWEEP_UP.max(before / 32);
            Ok(if is_worth_it { vm.sweep_up(result) } else { result })
        })
    }

    fn frozen_at<T>(&mut self, checkpoint: &Checkpoint, work: impl FnOnce(&mut Vm) -> T) -> T {
        let Some(since) = &checkpoint.0 else { return work(self) };
        let frozen = self.frozen.replace(since.freeze);
        let threshold = self.image.heap.replace_threshold(since.threshold.get());
        let result = work(self);
        self.frozen = frozen;
        since.threshold.set(self.image.heap.replace_threshold(threshold));
        result
    }

    /// Reclaims a call's garbage before another call can freeze it.
    #[cold]
    fn sweep_up(&mut self, result: Value) -> Value {
        let result = self.root(Cell::new(result));
        // The first collection needs a new chunk. The second copies the survivors back.
        self.collect();
        self.collect();
        result.get()
    }

    fn run(&mut self, site: Option<Site>, function: Value, arguments: &[Value]) -> Result<Value> {
        let registers = self.top().wrapping_add(LINK_WORDS);
        self.make_room(registers.wrapping_add(BOUNDARY_WORDS))?;
        // SAFETY: there is room, and these words are above the top.
        unsafe {
            Frame::link(registers, Value::NIL, self.frame);
            registers.cast::<[Value; BOUNDARY_WORDS]>().write([Value::NIL, Site::encode(site)]);
        }
        let outer_frame = replace(&mut self.frame, Frame { registers, pc: &BOUNDARY[1] });
        let outer_end = replace(&mut self.arguments_end, null_mut());
        let floor = self.dynamic.len();
        let mut started = self.call_in_place(function, arguments);
        let result = loop {
            match started.and_then(|()| self.execute()) {
                Ok(value) => break Ok(value),
                Err(error) => match self.recover(error, floor) {
                    Ok(()) => started = Ok(()),
                    Err(error) => break Err(error),
                },
            }
        };
        (self.frame, self.arguments_end) = (outer_frame, outer_end);
        result
    }
}
