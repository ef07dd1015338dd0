//! `defined-twice`, which needs only a file's text.

use rustc_hash::FxHashMap;

use super::Warning;
use crate::text::syntax::{Definition, SyntaxNode};

pub fn defined_twice(root: &SyntaxNode) -> Vec<Warning> {
    // The definitions that nothing can have called yet.
    let mut unused: FxHashMap<String, SyntaxNode> = FxHashMap::default();
    let mut warnings = Vec::new();
    for form in root.elements() {
        match form.definition() {
            Some(Definition { word, .. }) if form.operator() == "defun" => {
                let name = word.text().to_uppercase();
                let earlier = unused.insert(name.clone(), form.clone());
                if let Some(earlier) = earlier.filter(|earlier| earlier.text() != form.text()) {
                    warnings.push(warning(&word, &name, earlier.line()));
                }
            }
            Some(Definition { kind, .. }) if !kind.is_variable() || !makes_call(&form) => {}
            // Any other form may call the first definition, before the second replaces it.
            _ => unused.clear(),
        }
    }
    warnings
}

/// Whether a variable's definition may call one of the user's functions.
fn makes_call(definition: &SyntaxNode) -> bool {
    definition.elements().any(|form| form.is_list() && !form.operator().starts_with("make-"))
}

fn warning(word: &SyntaxNode, name: &str, earlier_line: usize) -> Warning {
    let message = format!(
        "{name} is defined twice, and this replaces the definition on line {earlier_line} \
         everywhere"
    );
    Warning::new("defined-twice", word, message, "give one of them another name, or remove it")
}
