//! Readtables. One holds only the ways in which it differs from the standard syntax.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::data::heap::Kind;
use crate::data::heap::{Foreign, Tracer, Value};
use crate::text::tokens;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Case {
    #[default]
    Upcase,
    Downcase,
    Preserve,
    Invert,
}

#[derive(Clone, Copy)]
pub enum Syntax {
    /// Acts as this character does in the standard syntax.
    Like(char),
    Macro {
        function: Value,
        terminates: bool,
    },
    /// A dispatching character of the user's, with no standard sub-characters.
    Dispatch {
        terminates: bool,
    },
}

impl Syntax {
    #[inline]
    pub fn ends_atom(self) -> bool {
        match self {
            Syntax::Like(character) => tokens::is_delimiter(character),
            Syntax::Macro { terminates, .. } | Syntax::Dispatch { terminates } => terminates,
        }
    }
}

#[derive(Clone, Default)]
pub struct Readtable {
    pub case: Cell<Case>,
    pub characters: RefCell<FxHashMap<char, Syntax>>,
    /// By the dispatching character and the sub-character in upper case.
    pub dispatch: RefCell<FxHashMap<(char, char), Value>>,
}

impl Readtable {
    pub fn syntax(&self, character: char) -> Syntax {
        self.characters.borrow().get(&character).copied().unwrap_or(Syntax::Like(character))
    }

    pub fn is_standard(&self) -> bool {
        self.case.get() == Case::Upcase
            && self.characters.borrow().is_empty()
            && self.dispatch.borrow().is_empty()
    }
}

// SAFETY: every value is traced.
unsafe impl Foreign for Readtable {
    fn kind(&self) -> Kind {
        Kind::Readtable
    }

    fn trace(&self, tracer: &mut Tracer) {
        for syntax in self.characters.borrow_mut().values_mut() {
            if let Syntax::Macro { function, .. } = syntax {
                tracer.update(function);
            }
        }
        self.dispatch.borrow_mut().values_mut().for_each(|function| tracer.update(function));
    }
}
