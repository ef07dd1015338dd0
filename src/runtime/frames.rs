//! The running calls, as reports see them.

use std::marker::PhantomData;
use std::rc::Rc;

use super::Vm;
use super::code::{Code, Home, Origin};
use super::dynamic::Dynamic;
use super::function::{Function, Kind};
use super::stack::Frame;
use crate::data::heap::{Handle, Value, sym};
use crate::data::source::Site;

/// The most arguments that are taken from a `&rest` list or a macro call.
const MOST_LISTED: usize = 20;

/// A running call. It borrows the VM, so no Lisp can run and end the call while it is in use.
#[derive(Clone, Copy)]
pub struct Call<'vm>(Frame, PhantomData<&'vm Vm>);

/// Where a running call keeps one of its variables.
#[derive(Clone, Copy)]
pub enum Slot {
    /// The value is in the frame, or built into the code.
    Fixed(Value),
    /// Whatever is put in this cell, the call will see.
    Cell(Value),
    /// The call has bound the symbol itself.
    Special,
}

impl Call<'_> {
    pub fn closure(self) -> Value {
        self.0.closure()
    }

    /// Whether it has run no instruction yet.
    pub fn is_starting(self) -> bool {
        self.function().is_some_and(|function| function.entry.get() == self.0.pc)
    }

    /// Its code, and the index of the instruction that is running or is the first to run.
    fn instruction(self) -> Option<(Rc<Code>, usize)> {
        self.function()?.code_at(self.0.pc).map(|(code, next)| (code, next.saturating_sub(1)))
    }

    fn register(self, index: usize) -> Value {
        assert!(self.0.registers.wrapping_add(index) < self.0.top());
        // SAFETY: the register is in the frame.
        unsafe { *self.0.registers.add(index) }
    }

    /// The variables in scope that have values, innermost first. One may hide another.
    pub fn variables(self) -> Vec<(Value, Slot)> {
        let Some((code, index)) = self.instruction() else { return Vec::new() };
        let capture =
            |index: u16| Some(self.closure().as_closure()?.captures.place(index.into())?.get());
        let slot = |home: Home| {
            Some(match home {
                Home::Element(register) if !code.has_element(register, index) => return None,
                Home::Register(register) | Home::Element(register) => {
                    Slot::Fixed(self.register(register.into()).outside_cell().bound()?)
                }
                Home::Cell(register) => Slot::Cell(self.register(register.into())),
                Home::Capture(number) => Slot::Fixed(capture(number)?.bound()?),
                Home::CapturedCell(number) => Slot::Cell(capture(number)?),
                Home::Literal(literal) => Slot::Fixed(code.literal(literal)),
                Home::Special => Slot::Special,
            })
        };
        code.variables_at(index)
            .filter_map(|variable| Some((variable.name, slot(variable.home)?)))
            .collect()
    }

    /// The names of those variables that are special, which are much quicker to find.
    pub fn specials(self) -> Vec<Value> {
        let Some((code, index)) = self.instruction() else { return Vec::new() };
        let variables = code.variables_at(index);
        variables
            .filter(|variable| variable.home == Home::Special)
            .map(|variable| variable.name)
            .collect()
    }

    /// `None` for a frame that stands for a call from Rust.
    pub fn function(self) -> Option<Handle<Function>> {
        self.0.function()
    }

    pub fn is_library(self) -> bool {
        self.function().is_some_and(|function| function.is_library)
    }

    pub fn caller(self) -> Option<Self> {
        self.0.outer().map(|frame| Call(frame, PhantomData))
    }

    /// Where the instruction being run came from.
    pub fn origin(self) -> Origin {
        match self.function() {
            Some(function) => {
                let running = function.code_at(self.0.pc);
                let origin =
                    running.and_then(|(code, next)| Some(code.origin(next.checked_sub(1)?)));
                origin.unwrap_or_default()
            }
            None if self.caller().is_none() => Origin::default(),
            None => {
                // SAFETY: a boundary frame has this register.
                let site = Site::decode(unsafe { *self.0.registers.add(1) });
                Origin { site, name: Value::NIL }
            }
        }
    }

    /// The arguments of the call, as the parameters hold them now.
    pub fn arguments(self) -> Vec<Value> {
        let Some(function) = self.function() else { return Vec::new() };
        let Some((code, _)) = function.code_at(self.0.pc) else { return Vec::new() };
        let signature = code.signature();
        let parameter = |index: usize| self.register(index).outside_cell().bound();
        if function.kind == Kind::Expander {
            return parameter(0).unwrap_or_default().cdr().items().take(MOST_LISTED).collect();
        }
        let positional = signature.required + signature.optional;
        let mut arguments: Vec<Value> = (0..positional).filter_map(parameter).collect();
        if signature.has_rest {
            arguments.extend(parameter(positional).unwrap_or_default().items().take(MOST_LISTED));
        } else if let Some(keywords) = &signature.keywords {
            let pair = |(index, keyword): (usize, &Value)| {
                Some([*keyword, parameter(positional + index)?])
            };
            arguments.extend(keywords.iter().enumerate().filter_map(pair).flatten());
        }
        arguments
    }
}

impl Vm {
    pub(super) fn innermost_call(&self) -> Call<'_> {
        Call(self.frame, PhantomData)
    }

    /// The running calls, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Call<'_>> + Clone {
        std::iter::successors(Some(self.innermost_call()), |call| call.caller())
    }

    /// The values of a special variable: the present one, and then each that a binding hides.
    pub fn values_outwards(&self, name: Value) -> Vec<Value> {
        let hidden = self.dynamic.iter().rev().filter_map(|entry| match entry {
            Dynamic::Binding { symbol, outer, .. } if *symbol == name => Some(*outer),
            _ => None,
        });
        std::iter::once(self.symbol(name).value.get()).chain(hidden).collect()
    }

    /// The places of the running calls, innermost first.
    pub fn sites(&self) -> impl Iterator<Item = Site> + Clone {
        self.frames().take(100_000).filter_map(|call| call.origin().site)
    }

    /// The innermost place in the user's own code or, failing that, in a bundled file.
    pub fn current_site(&self) -> Option<Site> {
        let is_own =
            |site: &Site| self.sources.find(*site).is_some_and(|(source, _)| !source.is_bundled());
        (self.sites().find(is_own).or_else(|| self.sites().next()))
            .or_else(|| Site::decode(self.variable(sym::LOADING_SITE)))
    }
}
