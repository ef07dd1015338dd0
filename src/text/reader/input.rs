//! The text that the reader is working through, and how it gets more.

use std::rc::Rc;

use crate::data::error::Result;
use crate::data::heap::Value;
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::text::streams::{self, Lookahead};
use crate::text::tokens::Parsed;

#[derive(Clone)]
pub(super) enum Text<'t> {
    Fixed(&'t str),
    Buffered(Rc<String>),
}

impl Text<'_> {
    #[inline]
    pub fn as_str(&self) -> &str {
        match self {
            Text::Fixed(text) => text,
            Text::Buffered(text) => text,
        }
    }
}

pub struct Input<'t> {
    pub(super) text: Text<'t>,
    pub(super) offset: usize,
    /// The offset up to which the stream knows that text has been consumed.
    settled: usize,
    /// The position of the text's first byte, if it is source code.
    origin: Option<u32>,
    /// NIL for fixed text.
    pub(super) stream: Value,
}

impl<'t> Input<'t> {
    pub(super) fn fixed(text: &'t str) -> Input<'t> {
        Input { text: Text::Fixed(text), offset: 0, settled: 0, origin: None, stream: Value::NIL }
    }

    pub fn from_stream(vm: &mut Vm, stream: Value) -> Result<Input<'t>> {
        let Lookahead { text, offset, origin } = streams::lookahead(vm, stream)?;
        Ok(Input { text: Text::Buffered(text), offset, settled: offset, origin, stream })
    }

    #[inline]
    pub(super) fn rest(&self) -> &str {
        &self.text.as_str()[self.offset..]
    }

    pub(super) fn taken(&self) -> &str {
        &self.text.as_str()[..self.offset]
    }

    pub(super) fn is_source(&self) -> bool {
        self.origin.is_some()
    }

    pub(super) fn site(&self, offset: usize) -> Option<Site> {
        self.origin.map(|origin| Site::at(origin + offset as u32))
    }

    /// Tells the stream how much has been consumed.
    pub(super) fn settle(&mut self, vm: &mut Vm) -> Result<()> {
        let consumed = self.offset - std::mem::replace(&mut self.settled, self.offset);
        if self.stream.is_true() && consumed > 0 {
            streams::advance(vm, self.stream, consumed)
        } else {
            Ok(())
        }
    }

    /// Lets other code use the stream, and then picks up where that left it.
    pub(super) fn lend<T>(
        &mut self,
        vm: &mut Vm,
        work: impl FnOnce(&mut Vm, Value) -> Result<T>,
    ) -> Result<T> {
        self.settle(vm)?;
        self.text = Text::Fixed("");
        (self.offset, self.settled) = (0, 0);
        let result = work(vm, self.stream)?;
        *self = Input::from_stream(vm, self.stream)?;
        Ok(result)
    }

    /// Asks for more text. False at the end of input.
    pub(super) fn extend(&mut self, vm: &mut Vm) -> Result<bool> {
        Ok(self.stream.is_true() && self.lend(vm, streams::extend)?)
    }

    /// Runs a parser and consumes what it took. It is run again on more text if it is
    /// incomplete or, when `is_greedy`, if it took all there was. `None` at the end of input.
    #[inline]
    pub(super) fn parse<T>(
        &mut self,
        vm: &mut Vm,
        is_greedy: bool,
        mut parser: impl for<'a> FnMut(&'a str) -> Parsed<'a, T>,
    ) -> Result<Option<T>> {
        loop {
            let parsed = parser(self.rest()).ok().map(|(rest, result)| (rest.len(), result));
            let may_go_on = parsed.as_ref().is_none_or(|(left, _)| is_greedy && *left == 0);
            if !may_go_on || !self.extend(vm)? {
                self.offset =
                    self.text.as_str().len() - parsed.as_ref().map_or(0, |(left, _)| *left);
                return Ok(parsed.map(|(_, result)| result));
            }
        }
    }
}
