//! The names that the editor knows: a snapshot, taken at each prompt.

use std::sync::Arc;

use crate::host::Names;
use crate::stdlib::library::usage;

#[derive(Clone, Default)]
pub struct Vocabulary(pub Arc<Names>);

impl Vocabulary {
    pub fn starting_with(&self, start: &str) -> impl Iterator<Item = &str> {
        let start = start.to_lowercase();
        self.0
            .range(start.clone()..)
            .map(|(name, _)| name.as_str())
            .take_while(move |name| name.starts_with(&start))
    }

    /// How the operator is called, such as `(nth index list)`.
    pub fn usage(&self, operator: &str) -> Option<String> {
        let name = operator.to_lowercase();
        self.0.get(&name)?.clone().or_else(|| usage::in_library(&name))
    }
}
