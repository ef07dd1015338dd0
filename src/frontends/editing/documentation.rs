//! What an editor shows about a name.

use super::definitions::Definition;
use crate::stdlib::library::usage;
use crate::stdlib::reference;

pub enum Documentation {
    /// Plain text.
    Own {
        usage: String,
        text: Option<String>,
    },
    Reference(reference::Entry),
}

impl Documentation {
    /// `name` is in lower case.
    pub fn standard(name: &str) -> Option<Documentation> {
        (reference::entry(name).map(Documentation::Reference))
            .or_else(|| Some(Documentation::Own { usage: usage::in_library(name)?, text: None }))
    }
}

impl From<Definition> for Documentation {
    fn from(own: Definition) -> Documentation {
        Documentation::Own { usage: own.usage.unwrap_or(own.name), text: own.documentation }
    }
}
