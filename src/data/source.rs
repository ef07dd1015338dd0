//! Source texts, and where in them each form was read.
//!
//! All texts share one range of positions, so a place is a single number.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::data::heap::{Tracer, Value};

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
    /// The position of the first byte.
    pub start: u32,
    has_been_warned_about: Cell<bool>,
}

/// What the name of a bundled file starts with.
pub const BUNDLED_PREFIX: &str = "<bundled>/";
/// The name of text that was given to a session, not read from a file.
pub const PROMPT: &str = "<prompt>";

impl Source {
    pub fn is_bundled(&self) -> bool {
        self.name.starts_with(BUNDLED_PREFIX)
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }
}

#[derive(Default)]
pub struct Sources {
    texts: Vec<Rc<Source>>,
    /// Each list that was read from a source. Holding one here does not keep it alive.
    forms: RefCell<Vec<(Value, u32)>>,
    /// `forms` by address, rebuilt when it is next needed after a collection.
    index: OnceCell<FxHashMap<Value, u32>>,
}

impl Sources {
    /// Returns the position of the text's first byte, or `None` once positions have run out.
    pub fn add(&mut self, name: &str, text: Rc<String>) -> Option<u32> {
        let same = |source: &&Rc<Source>| source.name == name && source.text == text;
        if let Some(known) = self.texts.iter().rev().take(32).find(same) {
            return Some(known.start);
        }
        let start = self.texts.last().map_or(0, |last| last.start + last.text.len() as u32 + 1);
        u32::try_from(start as usize + text.len() + 1).ok()?;
        self.texts.push(Rc::new(Source {
            name: name.to_owned(),
            text,
            start,
            has_been_warned_about: Cell::new(false),
        }));
        Some(start)
    }

    /// The text that holds a site, and the offset in it.
    pub fn find(&self, site: Site) -> Option<(Rc<Source>, usize)> {
        let after = self.texts.partition_point(|source| source.start <= site.position);
        let source = self.texts.get(after.checked_sub(1)?)?;
        let offset = (site.position - source.start) as usize;
        source.text.is_char_boundary(offset).then(|| (source.clone(), offset))
    }

    /// True only the first time that it is asked about each text.
    pub fn first_warning_in(&self, site: Site) -> bool {
        self.find(site).is_some_and(|(source, _)| !source.has_been_warned_about.replace(true))
    }

    pub fn record(&mut self, form: Value, position: u32) {
        self.forms.get_mut().push((form, position));
        if let Some(index) = self.index.get_mut() {
            index.insert(form, position);
        }
    }

    pub fn site_of(&self, form: Value) -> Option<Site> {
        let index = self.index.get_or_init(|| self.forms.borrow().iter().copied().collect());
        index.get(&form).copied().map(Site::at)
    }

    /// Follows the forms that a collection moved, and forgets the dead ones.
    pub fn sweep(&mut self, tracer: &Tracer) {
        self.index.take();
        self.forms
            .get_mut()
            .retain_mut(|(form, _)| tracer.survivor(*form).map(|moved| *form = moved).is_some());
    }
}
