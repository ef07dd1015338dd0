//! The running calls, as reports see them.

use std::marker::PhantomData;

use super::Vm;
use super::code::Origin;
use super::function::{Function, Kind};
use super::stack::Frame;
use crate::data::heap::{Handle, Value, sym};
use crate::data::source::Site;

/// The most arguments that are taken from a `&rest` list or a macro call.
const MOST_LISTED: usize = 20;

/// A running call. It borrows the VM, so no Lisp can run and end the call while it is in use.
#[derive(Clone, Copy)]
pub struct Call<'vm>(Frame, PhantomData<&'vm Vm>);

impl Call<'_> {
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
        let parameter = |index: usize| {
            // SAFETY: the register is in the frame.
            let value =
                (index < code.frame_size()).then(|| unsafe { *self.0.registers.add(index) });
            value?.outside_cell().bound()
        };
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
