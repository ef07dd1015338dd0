//! The dynamic stack, and what happens when an instruction does not finish normally.
//!
//! A fault is first signalled, with every frame still in place, so that handlers can
//! run and a report can show the calls. Only then does anything unwind.

use std::cell::Cell;

use super::Vm;
use super::op::Reg;
use super::stack::Frame;
use crate::analysis::diagnostics;
use crate::data::error::{Error, Exit, Failure, Fault, Result, fault};
use crate::data::heap::{Flag, Tracer, Value, sym};
use crate::text::reader;
use crate::text::streams;

/// After this many forms have run out of time, even a `load` that keeps going stops.
pub const MOST_OVERRUNS_IN_A_LOAD: u32 = 3;

pub(super) enum Dynamic {
    Binding {
        symbol: Value,
        cell: &'static Cell<Value>,
        outer: Value,
    },
    /// Sits on top of the bindings of one `progv`, so that they count as one entry.
    Group(usize),
    Catch {
        tag: Value,
        landing: Frame,
        dst: Reg,
        live: Reg,
    },
    Cleanup {
        function: Value,
        frame: Frame,
    },
}

impl Dynamic {
    pub fn trace(&mut self, tracer: &mut Tracer) {
        match self {
            Dynamic::Binding { symbol, outer, .. } => {
                tracer.keep(*symbol);
                tracer.update(outer);
            }
            Dynamic::Catch { tag: value, .. } | Dynamic::Cleanup { function: value, .. } => {
                tracer.update(value)
            }
            Dynamic::Group(_) => {}
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(super) fn bind(&mut self, symbol: Value, value: Value) {
        let cell = &self.symbol(symbol).value;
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
        self.unwind_to(floor)?;
        result
    }

    #[inline(never)]
    pub(super) fn bind_all(&mut self, symbols: Value, mut values: Value) -> Result<()> {
        let symbols = symbols.to_vec()?;
        if let Some(bad) = symbols
            .iter()
            .find(|symbol| !symbol.is_symbol() || self.symbol(**symbol).has(Flag::Constant))
        {
            return Err(fault!("PROGRAM-ERROR", "{} cannot be used as a variable", *bad));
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
                Some(Dynamic::Group(size)) => self.unwind_to(self.dynamic.len() - size)?,
                Some(Dynamic::Cleanup { function, .. }) => {
                    let (count, values) = (self.value_count, self.values.clone());
                    self.call(function, &[])?;
                    (self.value_count, self.values) = (count, values);
                }
                Some(Dynamic::Catch { .. }) | None => {}
            }
        }
        Ok(())
    }

    pub(super) fn unwind_to(&mut self, floor: usize) -> Result<()> {
        while self.dynamic.len() > floor {
            match self.dynamic.pop() {
                Some(Dynamic::Binding { cell, outer, .. }) => cell.set(outer),
                Some(Dynamic::Cleanup { function, frame }) => {
                    self.return_to(frame);
                    self.call(function, &[])?;
                }
                _ => {}
            }
        }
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

    fn find_catch(&self, wanted: Value) -> Option<usize> {
        self.dynamic
            .iter()
            .rposition(|entry| matches!(entry, Dynamic::Catch { tag, .. } if *tag == wanted))
    }

    /// The exit that throws `first` and the further values. A lexical tag is `(operator . name)`.
    #[inline(never)]
    pub(super) fn throw(&mut self, tag: Value, first: Value, is_lexical: bool) -> Error {
        match self.find_catch(tag) {
            Some(target) => Exit::Throw { target, values: self.all_values(first) }.into(),
            None if is_lexical => fault!(
                "CONTROL-ERROR",
                "the {} that this leads to has already been left",
                tag.car()
            ),
            None => fault!("CONTROL-ERROR", "there is no CATCHer for tag {}", tag),
        }
    }

    /// Gets the current run going again after `error`, or else unwinds the run to `floor`.
    pub(super) fn recover(&mut self, mut error: Error, floor: usize) -> Result<()> {
        loop {
            let step = match *error.0 {
                Exit::Delegate { function, ref arguments } => {
                    self.call_in_place(function, arguments)
                }
                Exit::Fault(fault) => Err(self.signal(fault)),
                Exit::Throw { target, ref values } if target >= floor => {
                    self.unwind_to(target + 1).map(|()| self.land(values))
                }
                Exit::Stop(ref failure) if let Some(fault) = self.as_skipped_form(failure) => {
                    Err(self.abandon(&fault))
                }
                Exit::Throw { .. } | Exit::Stop(_) => match self.unwind_to(floor) {
                    // A cleanup must not be able to cancel a limit or Ctrl-C.
                    Err(_)
                        if matches!(
                            *error.0,
                            Exit::Stop(
                                Failure::TimeLimit | Failure::Interrupted | Failure::OutputClosed
                            )
                        ) =>
                    {
                        Err(error)
                    }
                    Err(another) => Err(another),
                    Ok(()) => return Err(error),
                },
            };
            match step {
                Ok(()) => return Ok(()),
                Err(next) => error = next,
            }
        }
    }

    fn land(&mut self, values: &[Value]) {
        let Some(Dynamic::Catch { landing, dst, live, .. }) = self.dynamic.pop() else { return };
        self.return_to(landing);
        let first = self.set_values(values);
        // SAFETY: these are registers of the landing frame. The dead ones are cleared
        // because they may be all that holds on to the data that exhausted the heap.
        unsafe {
            let dead = landing.registers.add(live.into());
            dead.write_bytes(0, landing.top().offset_from_unsigned(dead));
            landing.registers.add(dst.into()).write(first);
        }
    }

    /// Offers a fault to the handlers, and returns the exit that follows from it.
    fn signal(&mut self, mut fault: Fault) -> Error {
        diagnostics::name_operator(self, &mut fault);
        let is_watched = self.variable(sym::HANDLER_CLUSTERS).is_true()
            || self.variable(sym::DEBUGGER_HOOK).is_true();
        if is_watched {
            let outer_floor = self.lend_native_stack();
            let outcome = self.call_handlers(&fault);
            self.native_stack_floor = outer_floor;
            // A fault here means that there was no room to run the handlers.
            if let Some(exit) = outcome.err().filter(|exit| !matches!(*exit.0, Exit::Fault(_))) {
                return exit;
            }
        }
        self.abandon(&fault)
    }

    fn call_handlers(&mut self, fault: &Fault) -> Result<Value> {
        let mut initargs = Vec::new();
        for (name, value) in &fault.slots {
            initargs.extend([self.keyword(name), *value]);
        }
        if let Some(expected) = &fault.expected {
            initargs.extend([
                self.keyword("EXPECTED-TYPE"),
                reader::read_library_form(self, expected)?,
            ]);
        }
        if fault.class.starts_with("FLOATING-POINT") || fault.class == "DIVISION-BY-ZERO" {
            initargs.extend([self.keyword("OPERATION"), fault.operator.unwrap_or_default()]);
        }
        // CLISP's own messages end with a newline, which programs that print a condition show.
        let message = diagnostics::message(self, fault) + "\n";
        let arguments =
            [self.system_symbol(fault.class), self.string(&message), self.list(&initargs)];
        self.call(sym::SIGNAL_FAULT, &arguments)
    }

    /// Where `load` keeps going, a form that exits or passes a limit counts as one that failed.
    fn as_skipped_form(&mut self, failure: &Failure) -> Option<Fault> {
        self.options.keep_loading.then(|| self.find_catch(sym::SKIP_FORM))??;
        let message = match failure {
            Failure::Exit(_) => "the form called EXIT",
            Failure::OutputClosed => "the form printed more than the output limit",
            Failure::TimeLimit if self.overruns + 1 < MOST_OVERRUNS_IN_A_LOAD => {
                self.overruns += 1;
                self.stopper.reset();
                "the form ran past the time limit"
            }
            _ => return None,
        };
        Some(Fault { class: "ERROR", message, ..Fault::default() })
    }

    /// The exit for an error that nothing handled.
    pub fn abandon(&mut self, fault: &Fault) -> Error {
        let report = diagnostics::report(self, fault);
        let Some(target) = self.find_catch(sym::SKIP_FORM) else {
            return Failure::Error(report).into();
        };
        match streams::write(self, streams::error_terminal(self), &format!("{report}\n")) {
            Ok(()) => Exit::Throw { target, values: Vec::new() }.into(),
            Err(error) => error,
        }
    }

    /// What the user is told about an error that has left the outermost call.
    pub fn failure(&mut self, error: Error) -> Failure {
        match *error.0 {
            Exit::Stop(failure) => failure,
            Exit::Fault(fault) => Failure::Error(diagnostics::report(self, &fault)),
            Exit::Throw { .. } | Exit::Delegate { .. } => Failure::Interrupted,
        }
    }
}
