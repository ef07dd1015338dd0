//! What a file defines, told from its text alone, so that a half-typed one will do.

use crate::teaching::transcript::forms;
use crate::text::reader::scan::{self, Kind};

/// The definers whose name is followed by a lambda list.
const OPERATOR_DEFINERS: [&str; 4] = ["defgeneric", "defmacro", "defmethod", "defun"];

pub struct Definition {
    /// In lower case.
    pub name: String,
    /// How it is called, if it is a function or a macro.
    pub usage: Option<String>,
    pub documentation: Option<String>,
}

/// Those that start in column 0, even inside a form that was left open.
pub fn definitions(text: &str) -> impl Iterator<Item = Definition> {
    let begins_line = |start: usize| start == 0 || text[..start].ends_with('\n');
    let starts = scan::tokens(text, 0).filter(|token| token.kind == Kind::Open);
    starts.map(|token| token.range.start).filter(move |start| begins_line(*start)).filter_map(
        |start| {
            definition(
                &scan::elements(text, start).take(4).map(|own| &text[own]).collect::<Vec<_>>(),
            )
        },
    )
}

fn definition(elements: &[&str]) -> Option<Definition> {
    let definer = Some(forms::name(elements.first()?)).filter(|own| own.starts_with("def"))?;
    let name = elements.get(1).filter(|own| !own.starts_with(['(', '"']))?.to_lowercase();
    let lambda_list = elements.get(2).filter(|_| OPERATOR_DEFINERS.contains(&&*definer));
    let usage =
        lambda_list.and_then(|list| list.strip_prefix('(')?.strip_suffix(')')).map(|inner| {
            let words: Vec<&str> = [&*name].into_iter().chain(inner.split_whitespace()).collect();
            format!("({})", words.join(" "))
        });
    let string = elements.get(3).and_then(|own| own.strip_prefix('"')?.strip_suffix('"'));
    Some(Definition { name, usage, documentation: string.map(|own| own.replace("\\\"", "\"")) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_found_after_a_form_that_is_left_open() {
        let text =
            "(defun Area (w\n h) \"Of a box.\" (* w\n(defvar *n* 1)\n; (defun no ())\n(print 1)";
        let found: Vec<_> =
            definitions(text).map(|own| (own.name, own.usage, own.documentation)).collect();
        let area = ("area".into(), Some("(area w h)".into()), Some("Of a box.".into()));
        assert_eq!(found, [area, ("*n*".into(), None, None)]);
    }
}
