//! The text that `format` has made and not yet sent on.

use std::cell::{Cell, RefCell};

use crate::data::error::Result;
use crate::data::heap::Value;
use crate::runtime::{Checkpoint, Vm};
use crate::text::printer::{self, Item, Settings};
use crate::text::streams::{self, Kind, Stream, column_after};

#[derive(Default)]
pub struct Output {
    /// `None` while the text is being collected.
    stream: Option<Value>,
    pub text: String,
    /// The column after the first `measured` bytes of the text.
    column: usize,
    measured: usize,
}

impl Output {
    pub fn to_stream(stream: Value, column: usize) -> Output {
        Output { stream: Some(stream), ..Output::collecting(column) }
    }

    pub fn collecting(column: usize) -> Output {
        Output { column, ..Output::default() }
    }

    pub fn column(&mut self) -> usize {
        self.column = column_after(self.column, &self.text[self.measured..]);
        self.measured = self.text.len();
        self.column
    }

    pub fn flush(&mut self, vm: &mut Vm) -> Result<()> {
        let Some(stream) = self.stream else { return Ok(()) };
        self.column();
        let outcome = streams::write(vm, stream, &self.text);
        self.text.clear();
        self.measured = 0;
        outcome
    }

    /// Keeps a long text, with `more` characters to come, within the memory limit.
    #[inline]
    pub fn make_room(&mut self, vm: &mut Vm, more: usize) -> Result<()> {
        if self.text.len().saturating_add(more) < 1 << 16 {
            return Ok(());
        }
        self.flush(vm)?;
        vm.reserve(self.text.len().saturating_add(more), size_of::<char>())
    }

    pub fn print(
        &mut self,
        vm: &mut Vm,
        object: Value,
        settings: Settings,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<()> {
        if !settings.circle && printer::append_atom(vm, &mut self.text, object, &settings) {
            return Ok(());
        }
        if self.stream.is_some() {
            return self.lend(vm, |vm, stream| {
                printer::write_item_from(vm, checkpoint, stream, Item::Object(object), settings)
            });
        }
        let text =
            printer::render_from(vm, checkpoint, Item::Object(object), settings, self.column())?;
        self.text.push_str(&text);
        Ok(())
    }

    /// Lets `work` add to the output through a stream.
    pub fn lend<T>(
        &mut self,
        vm: &mut Vm,
        work: impl FnOnce(&mut Vm, Value) -> Result<T>,
    ) -> Result<T> {
        if let Some(stream) = self.stream {
            self.flush(vm)?;
            let outcome = work(vm, stream);
            self.column = streams::column(vm, stream);
            return outcome;
        }
        let stream = vm.foreign(Stream::new(Kind::StringOutput(RefCell::default())));
        stream.column.set(self.column());
        let kept = vm.root(Cell::new(stream.value()));
        let outcome = work(vm, kept.get());
        if let Kind::StringOutput(text) = &stream.kind {
            self.text.push_str(&text.take());
        }
        outcome
    }
}
