//! Keeps the code at the prompt apart from the files that it is testing, in a guarded session.
//!
//! A name that only one side defines is shared. Where both define a function, the prompt's lies in
//! the symbol's `original` cell. Where both give a variable a value, the prompt's is *kept* in a
//! property until the prompt assigns to it again.

use std::path::PathBuf;

use super::Vm;
use super::function::Function;
use crate::data::heap::{Flag, Value, sym};
use crate::data::source::{PROMPT, Site};

#[derive(Clone, Default)]
pub struct Guard {
    /// The absolute paths of the files that are on the prompt's side, as the bundled ones are.
    pub trusted_files: Vec<PathBuf>,
    /// Whether the two sides draw on one stream of random numbers.
    pub shares_random_numbers: bool,
}

/// Who wrote some code. With no guard, all code is trusted.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Prompt,
    Trusted,
    Guest,
}

impl Vm {
    #[inline]
    pub fn author_at(&self, site: Option<Site>) -> Author {
        let Some(guard) = &self.options.guard else { return Author::Trusted };
        let Some((source, _)) = site.and_then(|site| self.sources.find(site)) else {
            return Author::Guest;
        };
        match source.path.get() {
            None if source.name == PROMPT => Author::Prompt,
            None if source.is_bundled() => Author::Trusted,
            Some(path) if guard.trusted_files.contains(path) => Author::Trusted,
            _ => Author::Guest,
        }
    }

    /// The author of the innermost running code that is not the library's.
    #[inline]
    pub fn running_author(&self) -> Author {
        self.author_at(self.options.guard.as_ref().and_then(|_| self.sites().next()))
    }

    /// Defines a function or a macro for the prompt, and for a guest only if it has none.
    pub fn set_prompts_function(&mut self, symbol: Value, definition: Value) {
        let cells = self.cells_of(symbol);
        let guests = cells.function.get().bound().filter(|old| {
            let site =
                Function::of(old.as_macro().unwrap_or(*old)).and_then(|function| function.site);
            *old != cells.original.get() && self.author_at(site) == Author::Guest
        });
        cells.set(Flag::PromptsFunction, true);
        cells.original.set(definition);
        self.set_function(symbol, definition);
        cells.function.set(guests.unwrap_or(definition));
    }

    /// Whether the running code is the prompt's, and has a function of its own under this name.
    pub(super) fn means_prompts_function(&self, symbol: Value) -> bool {
        self.symbol(symbol).has(Flag::PromptsFunction) && self.running_author() == Author::Prompt
    }

    /// Notes that `author` defines or assigns a global variable.
    pub fn claim_variable(&self, name: Value, author: Author) {
        let cells = self.symbol(name);
        let is_standard = self.is_library_symbol(name);
        match author {
            _ if self.options.guard.is_none() => {}
            Author::Guest if is_standard || cells.has(Flag::PromptsVariable) => {}
            Author::Guest => cells.set(Flag::GuestsVariable, true),
            Author::Trusted if !is_standard => {}
            Author::Prompt | Author::Trusted => {
                cells.set(Flag::PromptsVariable, true);
                if cells.has(Flag::GuestsVariable) {
                    cells.set(Flag::GuestsVariable, false);
                    cells.set(Flag::Constant, false);
                }
            }
        }
    }

    /// Gives the prompt a value of its own for a variable.
    pub fn keep_value(&mut self, name: Value, value: Value) {
        self.set_property(name, sym::KEPT, self.list(&[value]));
        self.outdate_code();
    }

    /// The prompt's own value, if it has one and nothing has bound the variable.
    pub fn kept_value(&self, name: Value) -> Option<Value> {
        let kept = self.property(name, sym::KEPT)?;
        (self.values_outwards(name).len() == 1).then(|| kept.car())
    }
}
