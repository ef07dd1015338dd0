//! Making special bindings, and leaving dynamic extents, in order or by a throw.

use std::cell::RefCell;

use super::code::Reg;
use super::dynamic::Dynamic;
use super::stack::Frame;
use super::{Checkpoint, Vm};
use crate::data::error::{Error, Exit, Fault, Result};
use crate::data::heap::{Flag, Value};

impl Vm {
    #[inline(always)]
    pub(super) fn bind(&mut self, symbol: Value, value: Value) {
        let cell = self.value_cell(symbol);
        self.dynamic.push(Dynamic::Binding { symbol, cell, outer: cell.replace(value) });
    }

    #[inline(always)]
    pub(super) fn unbind(&mut self) {
        if let Some(Dynamic::Binding { cell, outer, .. }) = self.dynamic.pop() {
            cell.set(outer);
        }
    }

    /// Runs `work` with special variables bound.
    pub fn with_bindings<T>(
        &mut self,
        bindings: &[(Value, Value)],
        work: impl FnOnce(&mut Vm) -> Result<T>,
    ) -> Result<T> {
        let floor = self.dynamic.len();
        bindings.iter().for_each(|(symbol, value)| self.bind(*symbol, *value));
        let result = work(self);
        self.unbind_to(floor);
        result
    }

    /// Pops entries and undoes their bindings, but runs no cleanup.
    pub(super) fn unbind_to(&mut self, floor: usize) {
        while self.dynamic.len() > floor {
            self.unbind();
        }
    }

    #[inline(never)]
    pub(super) fn bind_all(&mut self, symbols: Value, mut values: Value) -> Result<()> {
        let symbols = symbols.to_vec()?;
        if let Some(bad) = symbols
            .iter()
            .find(|symbol| !symbol.is_symbol() || self.symbol(**symbol).has(Flag::Constant))
        {
            return Err(Fault::Unbindable { name: *bad }.raise());
        }
        values.first()?;
        for symbol in &symbols {
            self.bind(*symbol, values.as_cons().map_or(Value::UNBOUND, |cons| cons.car()));
            values = values.cdr();
        }
        self.dynamic.push(Dynamic::Group(symbols.len()));
        Ok(())
    }

    /// Pops the entries that a local exit leaves behind.
    #[inline(never)]
    pub(super) fn unwind(&mut self, count: u32) -> Result<()> {
        for _ in 0..count {
            match self.dynamic.pop() {
                Some(Dynamic::Binding { cell, outer, .. }) => cell.set(outer),
                Some(Dynamic::Group(size)) => self.unbind_to(self.dynamic.len() - size),
                Some(Dynamic::Cleanup { function, .. }) => {
                    let mut values = self.all_values(Value::NIL);
                    self.clean_up(function, &mut values)?;
                    self.set_values(&values);
                }
                Some(Dynamic::Catch { .. }) | None => {}
            }
        }
        Ok(())
    }

    /// Pops entries for a non-local exit, which is carrying these values and holds no others.
    pub(super) fn unwind_to(&mut self, floor: usize, carried: &mut Vec<Value>) -> Result<()> {
        while self.dynamic.len() > floor {
            match self.dynamic.pop() {
                Some(Dynamic::Binding { cell, outer, .. }) => cell.set(outer),
                Some(Dynamic::Cleanup { function, frame }) => {
                    self.return_to(frame);
                    self.clean_up(function, carried)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn clean_up(&mut self, function: Value, carried: &mut Vec<Value>) -> Result<()> {
        let kept = self.root(RefCell::new(std::mem::take(carried)));
        // SAFETY: only the VM's own code is waiting, and the values that it carries are in a root.
        let checkpoint = unsafe { Checkpoint::holding_nothing() };
        self.call_from(&checkpoint, None, function, &[])?;
        *carried = kept.take();
        Ok(())
    }

    /// Drops the frames above `frame`.
    fn return_to(&mut self, frame: Frame) {
        self.frame = frame;
        if self.stack.overflowed {
            self.stack.leave_reserve(self.top());
            self.arm_tripwire();
        }
    }

    pub(super) fn find_catch(&self, wanted: Value) -> Option<usize> {
        self.dynamic
            .iter()
            .rposition(|entry| matches!(entry, Dynamic::Catch { tag, .. } if *tag == wanted))
    }

    /// The exit that throws `first` and the further values. A lexical tag is `(operator . name)`.
    #[inline(never)]
    pub(super) fn throw(&mut self, tag: Value, first: Value, is_lexical: bool) -> Error {
        match self.find_catch(tag) {
            Some(target) => Exit::Throw { target, values: self.all_values(first) }.into(),
            None if is_lexical => Fault::ExitedBlock { operator: tag.car() }.raise(),
            None => Fault::NoCatcher { tag }.raise(),
        }
    }

    /// Does a whole throw, if no cleanup is in the way and the catch's frame is at or above
    /// `lowest`. The caller knows that no Rust code is waiting there.
    #[cfg(jit)]
    pub(super) fn throw_at_once(&mut self, wanted: Value, first: Value, lowest: usize) -> bool {
        let stops = |entry: &Dynamic| match entry {
            Dynamic::Catch { tag, .. } => *tag == wanted,
            other => matches!(other, Dynamic::Cleanup { .. }),
        };
        let is_near = |index: &usize| {
            matches!(self.dynamic[*index], Dynamic::Catch { landing, .. }
                if landing.registers.addr() >= lowest && !self.stack.overflowed)
        };
        let Some(target) = self.dynamic.iter().rposition(stops).filter(is_near) else {
            return false;
        };
        self.unbind_to(target + 1);
        self.jump_to_catch(first);
        true
    }

    /// Goes on after the catch on top. Any values after the `first` have been set. Returns the
    /// first register that holds nothing of use.
    #[inline]
    fn jump_to_catch(&mut self, first: Value) -> Reg {
        let Some(Dynamic::Catch { landing, dst, live, .. }) = self.dynamic.pop() else {
            unreachable!("a throw has unwound to its catch")
        };
        self.return_to(landing);
        // SAFETY: this is a register of the landing frame.
        unsafe { landing.registers.add(dst.into()).write(first) };
        live
    }

    pub(super) fn land(&mut self, values: &[Value]) {
        let first = self.set_values(values);
        let live = self.jump_to_catch(first);
        // SAFETY: these are registers of the landing frame. The dead ones are cleared
        // because they may be all that holds on to the data that exhausted the heap.
        unsafe {
            let dead = self.frame.registers.add(live.into());
            dead.write_bytes(0, self.frame.top().offset_from_unsigned(dead));
        }
    }
}
