//! The printer: objects as text, wrapped as CLISP wraps them.
//!
//! [`walk`] goes through an object with a stack of its own, [`shapes`] says what the
//! parts of each kind of object are, [`atoms`] spells those that have none, and
//! [`layout`] breaks the lines.

mod atoms;
mod layout;
mod settings;
mod shapes;
mod sharing;
mod symbols;
mod walk;

pub use settings::{Settings, install};
pub use walk::Item;

use crate::data::error::Result;
use crate::data::heap::Value;
use crate::runtime::{Checkpoint, Vm};
use crate::text::streams::{self, Direction, Kind};
use layout::{Layout, Style};
use sharing::Labels;
use walk::Printer;

/// One print in progress. A `print-object` method sees it as a stream, and what
/// the method prints there takes part in the wrapping, the levels and the labels.
#[derive(Default)]
pub struct Page {
    layout: Layout,
    labels: Option<Labels>,
    depth: usize,
}

impl Page {
    pub fn write(&mut self, vm: &Vm, text: &str) -> Result<()> {
        vm.reserve(self.layout.bytes() + text.len(), 1)?;
        self.layout.write(text);
        Ok(())
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn column(&self) -> usize {
        self.layout.column
    }
}

/// `prin1` if `escape`, and `princ` if not.
pub fn write_object(vm: &mut Vm, stream: Value, object: Value, escape: bool) -> Result<()> {
    write_item(vm, stream, Item::Object(object), Settings::current(vm, Some(escape))?)
}

pub fn write_item(vm: &mut Vm, stream: Value, item: Item, settings: Settings) -> Result<()> {
    write_item_from(vm, None, stream, item, settings)
}

/// For a caller that prints many objects, and has its own checkpoint to call their methods from.
pub fn write_item_from(
    vm: &mut Vm,
    checkpoint: Option<&Checkpoint>,
    stream: Value,
    item: Item,
    settings: Settings,
) -> Result<()> {
    if let Kind::Page(shared) = &streams::working_end(vm, stream, Direction::Output)?.kind {
        let mut page = shared.take();
        let outcome = Printer::new(vm, checkpoint, &mut page, settings).print(item);
        shared.replace(page);
        return outcome;
    }
    let text = render_from(vm, checkpoint, item, settings, streams::column(vm, stream))?;
    streams::write(vm, stream, &text)
}

/// Prints `#<type body address>`, where `body` is a function that writes to `stream`.
pub fn write_unreadable(
    vm: &mut Vm,
    stream: Value,
    object: Value,
    type_name: Option<Value>,
    body: Option<Value>,
    with_address: bool,
) -> Result<()> {
    let settings = Settings::current(vm, None)?;
    if settings.readably {
        return Err(shapes::not_readable(object));
    }
    let end = streams::working_end(vm, stream, Direction::Output)?;
    let page = if let Kind::Page(page) = &end.kind { Some(page) } else { None };
    let blocks = [
        type_name.map(Item::Object),
        body.map(|_| "".into()),
        with_address.then(|| shapes::address(object)),
    ];
    let last = blocks.iter().rposition(Option::is_some);
    match page {
        Some(page) => page.borrow_mut().layout.open("#<", ">", Style::Fill),
        None => streams::write(vm, stream, "#<")?,
    }
    let mut separator = "";
    for (index, item) in
        blocks.into_iter().enumerate().filter_map(|(index, item)| Some((index, item?)))
    {
        match page {
            Some(page) => page.borrow_mut().layout.start_block(Some(index) == last),
            None => streams::write(vm, stream, std::mem::replace(&mut separator, " "))?,
        }
        match body.filter(|_| index == 1) {
            Some(body) => drop(vm.call(body, &[])?),
            None => write_item(vm, stream, item, settings)?,
        }
    }
    match page {
        Some(page) => page.borrow_mut().layout.close(">"),
        None => streams::write(vm, stream, ">")?,
    }
    Ok(())
}

/// As `prin1-to-string` or `princ-to-string`.
pub fn to_text(vm: &mut Vm, object: Value, escape: bool) -> Result<String> {
    render(vm, Item::Object(object), Settings::current(vm, Some(escape))?, 0)
}

/// The text of `item` for a stream that is at `column`.
pub fn render(vm: &mut Vm, item: Item, settings: Settings, column: usize) -> Result<String> {
    render_from(vm, None, item, settings, column)
}

pub fn render_from(
    vm: &mut Vm,
    checkpoint: Option<&Checkpoint>,
    item: Item,
    settings: Settings,
    column: usize,
) -> Result<String> {
    let mut page = Page { layout: Layout::new(settings.margin, column), ..Page::default() };
    Printer::new(vm, checkpoint, &mut page, settings).print(item)?;
    Ok(page.layout.finish())
}

/// Appends the text of a one-line atom, and returns false for any other object.
pub fn append_atom(vm: &Vm, text: &mut String, object: Value, settings: &Settings) -> bool {
    let start = text.len();
    let done = atoms::spell(vm, text, object, settings) && !text[start..].contains('\n');
    if !done {
        text.truncate(start);
    }
    done
}

/// The Lisp text that reads as this string.
pub fn string_literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// One short line for an error report. It never calls Lisp, fails or hangs.
pub fn brief(vm: &mut Vm, object: Value, most_characters: usize) -> String {
    let mut page = Page::default();
    // Whatever was printed before a failure is still the best that there is to show.
    let _ = Printer::new(vm, None, &mut page, Settings::brief(most_characters))
        .print(Item::Object(object));
    let text = page.layout.text.replace('\n', "\\n").replace(char::is_control, " ");
    super::shorten::shortened(&text, most_characters)
}
