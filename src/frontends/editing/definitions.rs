//! What a file defines, told from its text alone, so that a half-typed one will do.

use std::ops::Range;

use super::syntax;
use crate::teaching::transcript::forms;
use crate::text::reader::scan::{self, Kind};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Sort {
    Function,
    Macro,
    Variable,
    Constant,
    /// A structure, a class or another type.
    Type,
}

#[derive(Clone)]
pub struct Definition {
    /// In lower case.
    pub name: String,
    pub sort: Sort,
    /// Where the name is written.
    pub word: Range<usize>,
    pub form: Range<usize>,
    /// How it is called, if it is a function or a macro.
    pub usage: Option<String>,
    pub documentation: Option<String>,
}

fn sort_of(definer: &str, is_at_top: bool) -> Option<Sort> {
    Some(match definer {
        "defun" | "defgeneric" | "defmethod" => Sort::Function,
        "defmacro" | "define-modify-macro" => Sort::Macro,
        "defvar" | "defparameter" | "define-symbol-macro" => Sort::Variable,
        "setq" | "setf" if is_at_top => Sort::Variable,
        "defconstant" => Sort::Constant,
        "defstruct" | "defclass" | "deftype" | "define-condition" => Sort::Type,
        _ => return None,
    })
}

/// In the order written.
pub fn definitions(text: &str) -> impl Iterator<Item = Definition> {
    syntax::top_level_forms(text).flat_map(move |top| {
        let text = &text[..top.end];
        let tokens = scan::tokens(text, top.start);
        let pairs = tokens.clone().zip(tokens.skip(1));
        pairs.filter_map(move |(token, next)| {
            let (start, word) = (token.range.start, &text[token.range]);
            match token.kind {
                Kind::Open if next.kind == Kind::Atom => {
                    let sort = sort_of(&forms::name(&text[next.range]), start == top.start)?;
                    definition(text, start, sort)
                }
                Kind::Atom if next.kind == Kind::Atom && names_accessor(word) => {
                    let accessor = named(text, next.range.clone(), Sort::Function, next.range)?;
                    let usage = Some(format!("({} object)", accessor.name));
                    Some(Definition { usage, ..accessor })
                }
                _ => None,
            }
        })
    })
}

fn names_accessor(option: &str) -> bool {
    [":accessor", ":reader"].iter().any(|own| own.eq_ignore_ascii_case(option))
}

fn named(text: &str, word: Range<usize>, sort: Sort, form: Range<usize>) -> Option<Definition> {
    syntax::is_name(&text[word.clone()]).then(|| {
        let name = forms::name(&text[word.clone()]);
        Definition { name, sort, word, form, usage: None, documentation: None }
    })
}

fn definition(text: &str, start: usize, sort: Sort) -> Option<Definition> {
    let mut elements = scan::elements(text, start).skip(1);
    let name = elements.next()?;
    let with_options = scan::elements(text, name.start).next().filter(|_| sort == Sort::Type);
    let form = scan::form_at(text, start).unwrap_or(start..text.len());
    let mut found = named(text, with_options.unwrap_or(name), sort, form)?;
    // A method's qualifier comes before its lambda list.
    let mut rest = elements.map(|own| &text[own]).skip_while(|own| own.starts_with(':'));
    let lambda_list = rest.next().filter(|_| matches!(sort, Sort::Function | Sort::Macro));
    found.usage = lambda_list.map(|list| {
        let parameters = forms::elements(list).into_iter().flat_map(str::split_whitespace);
        let words: Vec<&str> = [&*found.name].into_iter().chain(parameters).collect();
        format!("({})", words.join(" "))
    });
    let string = rest.next().and_then(|own| own.strip_prefix('"')?.strip_suffix('"'));
    found.documentation = string.map(|own| own.replace("\\\"", "\""));
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_found_after_a_form_that_is_left_open() {
        let text =
            "(defun Area (w ; wide\n h) \"Of a box.\" (* w\n(defvar *n* 1)\n; (defun no ())\n(f 1)";
        let found: Vec<_> =
            definitions(text).map(|own| (own.name, own.usage, own.documentation)).collect();
        let area = ("area".into(), Some("(area w h)".into()), Some("Of a box.".into()));
        assert_eq!(found, [area, ("*n*".into(), None, None)]);
    }

    #[test]
    fn definitions_may_be_indented_or_nested() {
        let text = "  (defstruct (node (:conc-name n-)) a) (setq top 1) (default-move board)
                    (let ((n 0)) (defun next () (setq n 1))) (defmacro m (x) `(defun ,x ()))
                    (defclass c () ((a :accessor a-of)))";
        let names: Vec<_> = definitions(text).map(|own| own.name).collect();
        assert_eq!(names, ["node", "top", "next", "m", "c", "a-of"]);
    }
}
