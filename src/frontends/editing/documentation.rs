//! What an editor shows about a name.

use crate::stdlib::library::usage;
use crate::stdlib::reference;
use crate::text::syntax::Definition;

pub enum Documentation {
    Plain {
        usage: String,
        text: Option<String>,
    },
    /// An entry of the manual, in Markdown.
    Reference(reference::Entry),
}

impl Documentation {
    /// `name` is in lower case.
    pub fn standard(name: &str) -> Option<Documentation> {
        match reference::entry(name) {
            Some(entry) => Some(Documentation::Reference(entry)),
            None => Some(Documentation::Plain { usage: usage::in_library(name)?, text: None }),
        }
    }

    pub fn of(definition: &Definition) -> Documentation {
        let usage = definition.usage().unwrap_or_else(|| definition.name.clone());
        Documentation::Plain { usage, text: definition.documentation() }
    }
}
