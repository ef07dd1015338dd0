//! Source texts, and where in them each form was read.
//!
//! All texts share one range of positions, so a place is a single number.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::data::error::diagnostic::Point;
use crate::data::heap::{Trace, Tracer, Value};

/// A form in a source text, or one element of it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Hash, PartialOrd, Ord)]
pub struct Site {
    pub position: u32,
    /// The index of the element, plus one. Zero means the whole form.
    element: u16,
}

impl Site {
    pub fn at(position: u32) -> Site {
        Site { position, element: 0 }
    }

    /// Narrows a whole list to one of its elements, since atoms have no position of their own.
    pub fn element(self, index: usize) -> Site {
        Site { element: u16::try_from(index + 1).unwrap_or(0), ..self }
    }

    pub fn element_index(self) -> Option<usize> {
        usize::from(self.element).checked_sub(1)
    }

    /// A site as a Lisp value, which lets a macro's expansion carry one.
    pub fn encode(site: Option<Site>) -> Value {
        site.map_or(Value::NIL, |site| {
            Value::fixnum(i64::from(site.position) << 16 | i64::from(site.element))
        })
    }

    pub fn decode(value: Value) -> Option<Site> {
        value.as_fixnum().map(|bits| Site { position: (bits >> 16) as u32, element: bits as u16 })
    }
}

pub struct Source {
    /// What reports call it: a file's name, or the prompt.
    pub name: String,
    pub text: Rc<String>,
    /// The file that it was loaded from.
    pub path: OnceCell<PathBuf>,
    /// A hash of that file's bytes, by which a later change to it can be told.
    pub fingerprint: Cell<u64>,
    /// The position of the first byte.
    pub start: u32,
    has_been_warned_about: Cell<bool>,
    /// The offset of each newline, found when a line's number is first wanted.
    newlines: OnceCell<Vec<usize>>,
    /// Its syntax tree, which `text::syntax` builds when it is first wanted.
    pub syntax: OnceCell<Vec<SyntaxEntry>>,
}

/// A node of a syntax tree, as it is stored. Each comes just before the nodes inside it.
#[derive(Clone, Copy)]
pub struct SyntaxEntry {
    pub kind: SyntaxKind,
    pub is_closed: bool,
    /// The offsets of its first byte, and of the byte after its last.
    pub start: u32,
    pub end: u32,
    /// The indexes of its parent, and of the first later entry that is not inside it.
    pub parent: u32,
    pub after: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SyntaxKind {
    /// The whole text.
    Root,
    List,
    /// A symbol, a number or a character.
    Atom,
    String,
    Comment,
    /// A form with syntax before it, such as `'` or the `#` of a vector.
    Prefixed,
    /// `#+` or `#-`, with its feature and the form that it guards.
    Conditional,
    /// A `)` that closes nothing.
    SpareCloser,
    /// A string, an escape or a comment that never ends.
    Unfinished,
}

/// What the name of a bundled file starts with.
pub const BUNDLED_PREFIX: &str = "<bundled>/";
/// The name of text that was given to a session, not read from a file.
pub const PROMPT: &str = "<prompt>";

impl Source {
    fn new(name: &str, text: Rc<String>, start: u32) -> Source {
        Source {
            name: name.to_owned(),
            text,
            path: OnceCell::new(),
            fingerprint: Cell::default(),
            start,
            has_been_warned_about: Cell::new(false),
            newlines: OnceCell::new(),
            syntax: OnceCell::new(),
        }
    }

    /// A text that no interpreter reads, so that its sites mean nothing.
    pub fn detached(text: &str) -> Source {
        Source::new("", Rc::new(text.to_owned()), 0)
    }

    pub fn is_bundled(&self) -> bool {
        self.name.starts_with(BUNDLED_PREFIX)
    }

    /// The number of the line that holds `offset`, and the offset at which that line starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let newlines =
            self.newlines.get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at).collect());
        let before = newlines.partition_point(|newline| *newline < offset);
        (before + 1, before.checked_sub(1).map_or(0, |last| newlines[last] + 1))
    }

    pub fn point_at(&self, offset: usize) -> Point {
        let (line, start) = self.line_at(offset);
        Point { line, column: self.text[start..offset].chars().count() + 1 }
    }
}

#[derive(Default)]
pub struct Sources {
    texts: RefCell<Vec<Rc<Source>>>,
    /// Those of `texts` that were not typed at the prompt, of which there are far fewer.
    files: RefCell<Vec<Rc<Source>>>,
    /// Each list that was read from a source. Holding one here does not keep it alive.
    forms: RefCell<Vec<(Value, u32)>>,
    /// `forms` by address, rebuilt when it is next needed after a collection.
    index: RefCell<Option<FxHashMap<Value, u32>>>,
}

impl Sources {
    /// Returns the position of the text's first byte, or `None` once positions have run out.
    pub fn add(&self, name: &str, text: Rc<String>) -> Option<u32> {
        let mut texts = self.texts.borrow_mut();
        let same = |source: &&Rc<Source>| source.name == name && source.text == text;
        if let Some(known) = texts.iter().rev().take(32).find(same) {
            return Some(known.start);
        }
        let start = texts.last().map_or(0, |last| last.start + last.text.len() as u32 + 1);
        u32::try_from(start as usize + text.len() + 1).ok()?;
        let source = Rc::new(Source::new(name, text, start));
        if name != PROMPT {
            self.files.borrow_mut().push(Rc::clone(&source));
        }
        texts.push(source);
        Some(start)
    }

    /// The text that holds a site, and the offset in it.
    pub fn find(&self, site: Site) -> Option<(Rc<Source>, usize)> {
        let texts = self.texts.borrow();
        let after = texts.partition_point(|source| source.start <= site.position);
        let source = texts.get(after.checked_sub(1)?)?;
        let offset = (site.position - source.start) as usize;
        source.text.is_char_boundary(offset).then(|| (source.clone(), offset))
    }

    /// The texts that were not typed at the prompt, oldest first.
    pub fn files(&self) -> Vec<Rc<Source>> {
        self.files.borrow().clone()
    }

    /// The last `count` texts, newest first.
    pub fn latest(&self, count: usize) -> Vec<Rc<Source>> {
        self.texts.borrow().iter().rev().take(count).cloned().collect()
    }

    /// True only the first time that it is asked about each text.
    pub fn first_warning_in(&self, site: Site) -> bool {
        self.find(site).is_some_and(|(source, _)| !source.has_been_warned_about.replace(true))
    }

    pub fn record(&self, form: Value, position: u32) {
        self.forms.borrow_mut().push((form, position));
        if let Some(index) = &mut *self.index.borrow_mut() {
            index.insert(form, position);
        }
    }

    pub fn site_of(&self, form: Value) -> Option<Site> {
        let mut index = self.index.borrow_mut();
        let index = index.get_or_insert_with(|| self.forms.borrow().iter().copied().collect());
        index.get(&form).copied().map(Site::at)
    }
}

// SAFETY: the forms are followed or forgotten after each collection.
unsafe impl Trace for Sources {
    fn trace(&self, _: &mut Tracer) {}

    fn forget_dead(&self, tracer: &Tracer) {
        self.index.take();
        let mut forms = self.forms.borrow_mut();
        forms.retain_mut(|(form, _)| tracer.survivor(*form).map(|moved| *form = moved).is_some());
    }
}
