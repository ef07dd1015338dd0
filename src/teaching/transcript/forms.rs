//! What can be told about forms from their text alone.

use std::collections::BTreeSet;

use crate::text::reader::scan::{self, Kind};

/// A symbol's name in lower case, without its package.
pub fn name(word: &str) -> String {
    word.rsplit(':').next().unwrap_or(word).to_lowercase()
}

pub fn elements(form: &str) -> Vec<&str> {
    scan::elements(form, 0).map(|range| &form[range]).collect()
}

pub fn top_level(text: &str) -> Vec<&str> {
    scan::forms_from(text, 0).map(|range| &text[range]).collect()
}

/// The name that a form calls. Empty for an atom.
pub fn operator(form: &str) -> String {
    name(scan::elements(form, 0).next().map_or("", |range| &form[range]))
}

/// The name of each symbol in some text.
pub fn names(text: &str) -> impl Iterator<Item = String> {
    let atoms = scan::tokens(text, 0).filter(|token| token.kind == Kind::Atom);
    atoms.map(|token| name(&text[token.range]))
}

/// The strings and symbols that some text gives to `load`, in order.
pub fn loaded_names(text: &str) -> Vec<String> {
    let tokens: Vec<_> = scan::tokens(text, 0).collect();
    let loads = tokens.windows(2).filter(|pair| {
        pair[0].kind == Kind::Open
            && ["load", "require"].contains(&&*name(&text[pair[1].range.clone()]))
    });
    let file = |load: &[scan::Token]| {
        let argument = &text[scan::form_at(text, load[1].range.end)?];
        let words = scan::tokens(argument, 0).map(|token| &argument[token.range]);
        let string = words.clone().find(|word| word.starts_with('"'));
        let symbol = || argument.strip_prefix('\'').map(name);
        string.map(|string| string.trim_matches('"').to_owned()).or_else(symbol)
    };
    loads.filter_map(file).collect()
}

/// The name that a top-level form defines or assigns.
pub fn defined_name(form: &str) -> Option<String> {
    let operator = operator(form);
    let defines = operator.starts_with("def") || ["setq", "setf"].contains(&&*operator);
    elements(form).get(1).filter(|_| defines).map(|own| name(own))
}

/// `roots`, the names in their definitions among `forms`, and so on.
pub fn reachable(roots: impl IntoIterator<Item = String>, forms: &[&str]) -> BTreeSet<String> {
    let definitions: Vec<_> = forms.iter().map(|form| (defined_name(form), form)).collect();
    let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(next) = pending.pop() {
        if reached.insert(next.clone()) {
            let own = definitions.iter().filter(|(name, _)| name.as_ref() == Some(&next));
            pending.extend(own.flat_map(|(_, form)| names(form)));
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loads_are_found_however_they_name_their_files() {
        let text =
            "(load 'A) ; (load 'b)\n(when t (cl:load (merge-pathnames \"c.lisp\" x))) (load y)";
        assert_eq!(loaded_names(text), ["a", "c.lisp"]);
    }

    #[test]
    fn a_definition_reaches_what_it_names() {
        let forms =
            ["(defun a () (b))", "(defun b () *c*)", "(defvar *c* (a))", "(defun d () (a))"];
        let reached = reachable(["a".into()], &forms);
        assert!(reached.contains("*c*") && !reached.contains("d"));
    }
}
