//! The walk through an object. It keeps its own stack, so depth costs only memory.

use std::borrow::Cow;
use std::cell::RefCell;

use super::layout::Style;
use super::sharing::{Label, Labels};
use super::{Page, Settings, atoms, symbols};
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Array, Trace, Tracer, Value, sym};
use crate::runtime::{Checkpoint, Vm};
use crate::text::streams::{Kind, Stream};

/// Something to print as one block.
pub enum Item {
    Object(Value),
    /// An object whose `#1=` has just been printed.
    Labelled(Value),
    /// An instance as it is shown without a `print-object` method.
    Plain(Value),
    Word(Cow<'static, str>),
    /// The name of a structure's slot, as a keyword.
    Key(Value),
    /// Spelled as a symbol is, without being one.
    Name(&'static str),
    /// `:TEST` and the name of a hash table's test.
    Test(&'static str),
    /// A hash table's key and value, which are always shown with a dot.
    Entry(Value, Value),
    /// A structure's slot: its name and its value.
    Slot(Value, Value),
    /// The part of an array along `axis` and those after it, from a row-major index.
    Row {
        array: Array,
        axis: usize,
        start: usize,
    },
}

impl From<&'static str> for Item {
    fn from(word: &'static str) -> Item {
        Item::Word(word.into())
    }
}

impl From<String> for Item {
    fn from(word: String) -> Item {
        Item::Word(word.into())
    }
}

/// The items of a group that are still to be printed.
pub(super) enum Parts {
    /// `landmark` is an earlier cons, and meeting it again means that the list is circular.
    List {
        rest: Value,
        count: usize,
        landmark: Value,
    },
    Row {
        array: Array,
        axis: usize,
        start: usize,
        index: usize,
    },
    Items(std::vec::IntoIter<Item>),
}

impl From<Vec<Item>> for Parts {
    fn from(items: Vec<Item>) -> Parts {
        Parts::Items(items.into_iter())
    }
}

/// Where an item stands within the whole.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub depth: usize,
    pub backquotes: usize,
    /// An enclosing object, and meeting it again means that it contains itself.
    landmark: Value,
}

impl Context {
    pub fn deeper(self) -> Context {
        Context { depth: self.depth + 1, ..self }
    }
}

struct Frame {
    parts: Parts,
    closer: &'static str,
    context: Context,
}

pub(super) struct Printer<'a> {
    pub vm: &'a mut Vm,
    pub page: &'a mut Page,
    pub settings: Settings,
    frames: Vec<Frame>,
    /// Where methods are called from: the caller's checkpoint, or else one taken at the first call.
    callers_checkpoint: Option<&'a Checkpoint>,
    own_checkpoint: Option<Checkpoint>,
    /// The number of objects with parts that the walk may enter before it moves its landmark.
    landmark_height: usize,
}

/// How many items are printed between two looks at the limits.
const ITEMS_PER_POLL: usize = 1 << 12;

impl<'a> Printer<'a> {
    pub fn new(
        vm: &'a mut Vm,
        checkpoint: Option<&'a Checkpoint>,
        page: &'a mut Page,
        settings: Settings,
    ) -> Printer<'a> {
        // Labels are found by address, so what they stand for must not move.
        let callers_checkpoint = checkpoint.filter(|_| !settings.circle);
        Printer {
            vm,
            page,
            settings,
            callers_checkpoint,
            own_checkpoint: None,
            frames: Vec::new(),
            landmark_height: 16,
        }
    }

    pub fn print(mut self, item: Item) -> Result<()> {
        let (open_groups, depth) = (self.page.layout.open_groups(), self.page.depth);
        let finds_labels = self.settings.circle && self.page.labels.is_none();
        if let (true, Item::Object(object) | Item::Plain(object)) = (finds_labels, &item) {
            self.page.labels = Some(Labels::find(self.vm, vec![*object])?);
        }
        let context = Context { depth, backquotes: 0, landmark: Value::UNBOUND };
        let outcome = self.begin(item, context).and_then(|()| self.finish_frames());
        self.page.layout.abandon_groups(open_groups);
        self.page.depth = depth;
        if finds_labels {
            self.page.labels = None;
        }
        outcome
    }

    fn finish_frames(&mut self) -> Result<()> {
        let mut steps = 0usize;
        while let Some(frame) = self.frames.last_mut() {
            let (closer, context) = (frame.closer, frame.context);
            match next_part(&mut frame.parts, &self.settings, self.page.labels.as_ref())? {
                Some((item, is_last)) => {
                    self.page.layout.start_block(is_last);
                    self.begin(item, context)?;
                }
                None => {
                    self.frames.pop();
                    self.page.layout.close(closer);
                }
            }
            steps += 1;
            match self.settings.brief {
                Some(most) if self.page.layout.text.len() > most => break,
                None if steps.is_multiple_of(ITEMS_PER_POLL)
                    || self.page.layout.bytes() > 1 << 26 =>
                {
                    self.vm.poll()?;
                    self.vm.reserve(self.page.layout.bytes(), 2)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Prints an item that has no parts, or opens the group of one that has.
    fn begin(&mut self, item: Item, context: Context) -> Result<()> {
        match item {
            Item::Object(object) => {
                match self.page.labels.as_mut().and_then(|labels| labels.label(object)) {
                    Some(Label::Reference(number)) => {
                        self.page.layout.write(&format!("#{number}#"))
                    }
                    Some(Label::Definition(number)) => {
                        self.prefix(&format!("#{number}="), Item::Labelled(object), context)
                    }
                    None => return self.begin_object(object, context),
                }
            }
            Item::Labelled(object) => return self.begin_object(object, context),
            Item::Plain(object) => return self.begin_plain_instance(object, context),
            Item::Word(word) => self.page.layout.write(&word),
            Item::Key(name) => self.write_name(":", self.vm.cells_of(name).name()),
            Item::Name(name) => self.write_name("", name),
            Item::Test(name) => self.open(
                "",
                vec![Item::Object(sym::KEY_TEST), Item::Name(name)].into(),
                "",
                context,
            ),
            Item::Entry(key, value) => {
                self.open_level(
                    "(",
                    vec![Item::Object(key), ".".into(), Item::Object(value)].into(),
                    ")",
                    context,
                );
            }
            Item::Slot(name, value) => {
                self.open("", vec![Item::Key(name), Item::Object(value)].into(), "", context)
            }
            Item::Row { array, axis, start } => self.begin_row("(", array, axis, start, context),
        }
        Ok(())
    }

    fn write_name(&mut self, prefix: &str, name: &str) {
        let mut text = prefix.to_owned();
        symbols::spell_name(self.vm, &mut text, name, &self.settings);
        self.page.layout.write(&text);
    }

    fn begin_object(&mut self, object: Value, mut context: Context) -> Result<()> {
        let start = self.page.layout.text.len();
        if !object.is_cons()
            && atoms::spell(self.vm, &mut self.page.layout.text, object, &self.settings)
        {
            self.page.layout.account_for_text_from(start);
            return Ok(());
        }
        // Brent's method. A level limit makes any nesting finite, but a quote is no level.
        let is_limited =
            self.settings.level != usize::MAX && self.frames.len() / 4 < self.settings.level + 1000;
        if object == context.landmark && !is_limited && self.settings.brief.is_none() {
            return Err(circular(object));
        }
        if self.frames.len() >= self.landmark_height {
            (context.landmark, self.landmark_height) = (object, 2 * self.frames.len());
        }
        self.begin_compound(object, context)
    }

    pub fn open(&mut self, opener: &str, parts: Parts, closer: &'static str, context: Context) {
        let has_rows = matches!(parts, Parts::Row { array, axis, .. } if axis + 1 < array.rank());
        self.page.layout.open(opener, closer, if has_rows { Style::Linear } else { Style::Fill });
        self.frames.push(Frame { parts, closer, context });
    }

    /// Opens a group one level deeper, or prints `#` if that is too deep.
    pub fn open_level(
        &mut self,
        opener: &str,
        parts: Parts,
        closer: &'static str,
        context: Context,
    ) {
        if context.depth >= self.settings.level {
            self.page.layout.write("#");
        } else {
            self.open(opener, parts, closer, context.deeper());
        }
    }

    pub fn prefix(&mut self, prefix: &str, item: Item, context: Context) {
        self.open(prefix, vec![item].into(), "", context);
    }

    /// Lets a Lisp function of an object and a stream print the object onto this page.
    pub fn call_printer(&mut self, function: Value, object: Value, context: Context) -> Result<()> {
        self.vm.check_depth()?;
        self.page.depth = context.depth;
        let stream =
            self.vm.foreign(Stream::new(Kind::Page(RefCell::new(std::mem::take(self.page)))));
        let bindings = [
            (sym::PRINT_ESCAPE, self.settings.escape.into()),
            (sym::PRINT_READABLY, self.settings.readably.into()),
        ];
        // SAFETY: the frames and the stream are in a root during each call, and labels were found
        // before the first. Nothing else that the printer holds is used after one.
        let now = || unsafe { Checkpoint::now(self.vm) };
        let checkpoint =
            self.callers_checkpoint.unwrap_or_else(|| self.own_checkpoint.get_or_insert_with(now));
        let kept = self.vm.root(Waiting {
            frames: std::mem::take(&mut self.frames).into(),
            stream: stream.value(),
        });
        let outcome = self.vm.with_bindings(&bindings, |vm| {
            vm.call_from(checkpoint, None, function, &[object, stream.value()])
        });
        self.frames = kept.frames.take();
        if let Kind::Page(page) = &stream.kind {
            *self.page = page.take();
        }
        stream.is_open.set(false);
        outcome.map(drop)
    }
}

/// What a printer holds while it waits for a method.
struct Waiting {
    frames: RefCell<Vec<Frame>>,
    stream: Value,
}

// SAFETY: every value is traced.
unsafe impl Trace for Waiting {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.keep(self.stream);
        for Frame { parts, context, .. } in self.frames.borrow_mut().iter_mut() {
            tracer.update(&mut context.landmark);
            match parts {
                Parts::List { rest, landmark, .. } => {
                    tracer.update(rest);
                    tracer.update(landmark);
                }
                Parts::Row { array, .. } => array.trace(tracer),
                Parts::Items(items) => {
                    items.as_mut_slice().iter_mut().for_each(|item| item.trace(tracer))
                }
            }
        }
    }
}

impl Item {
    fn trace(&mut self, tracer: &mut Tracer) {
        match self {
            Item::Object(value) | Item::Labelled(value) | Item::Plain(value) | Item::Key(value) => {
                tracer.update(value)
            }
            Item::Entry(first, second) | Item::Slot(first, second) => {
                tracer.update(first);
                tracer.update(second);
            }
            Item::Row { array, .. } => array.trace(tracer),
            Item::Word(_) | Item::Name(_) | Item::Test(_) => {}
        }
    }
}

/// The next item of a group, and whether it is the last.
fn next_part(
    parts: &mut Parts,
    settings: &Settings,
    labels: Option<&Labels>,
) -> Result<Option<(Item, bool)>> {
    Ok(match parts {
        Parts::Items(items) => items.next().map(|item| (item, items.len() == 0)),
        Parts::List { rest: Value::NIL, .. } => None,
        Parts::List { rest, count, landmark } => {
            let is_shared = *count > 0 && labels.is_some_and(|labels| labels.is_shared(*rest));
            let is_comma = *count > 0
                && rest.car() == sym::UNQUOTE
                && rest.cdr().is_cons()
                && rest.skip(2).is_nil();
            let Some(cons) = rest.as_cons().filter(|_| !is_shared && !is_comma) else {
                *parts = vec![Item::Object(*rest)].into();
                return Ok(Some((".".into(), false)));
            };
            if *count >= settings.length {
                *rest = Value::NIL;
                return Ok(Some(("...".into(), true)));
            }
            if *rest == *landmark && settings.length == usize::MAX && settings.brief.is_none() {
                return Err(circular(*rest));
            }
            if count.is_power_of_two() {
                *landmark = *rest;
            }
            (*rest, *count) = (cons.cdr(), *count + 1);
            Some((Item::Object(cons.car()), rest.is_nil()))
        }
        Parts::Row { array, axis, start, index } => {
            let length =
                if array.rank() == 1 { array.active().len() } else { array.dimension(*axis) };
            if *index >= length {
                return Ok(None);
            }
            if *index >= settings.length {
                *index = length;
                return Ok(Some(("...".into(), true)));
            }
            let stride = array.dimensions().skip(*axis + 1).fold(1, usize::saturating_mul);
            let position = start.saturating_add(index.saturating_mul(stride));
            *index += 1;
            let item = if *axis + 1 < array.rank() {
                Item::Row { array: *array, axis: *axis + 1, start: position }
            } else {
                Item::Object(array.elements().get(position).unwrap_or_default())
            };
            Some((item, *index == length))
        }
    })
}

fn circular(object: Value) -> Error {
    Fault::CircularObject { object }
        .raise()
        .with_hint("(setf *print-circle* t) prints such an object with labels")
}
