//! What the editor needs to know about half-typed Lisp: whether it is whole, which
//! call the cursor is in, and how far to indent.

use std::ops::Range;

use crate::text::reader::scan::{self, Kind};
use crate::text::streams::column_after;

/// Operators whose body is indented by two columns, besides `def...`, `with-...` and `do-...`.
const BLOCK_OPERATORS: &str = "block case catch destructuring-bind do do* dolist dotimes ecase \
    etypecase flet handler-bind handler-case labels lambda let let* macrolet multiple-value-bind \
    prog prog1 progn restart-case tagbody typecase unless unwind-protect when";

/// Whether the text holds only whole forms, so that Enter should run it.
pub fn is_whole(text: &str) -> bool {
    let ends = std::iter::successors(Some(0), |&end| scan::form_at(text, end).map(|form| form.end));
    scan::is_blank(&text[ends.last().unwrap_or(0)..])
}

/// The offsets of the parentheses that are still open at the end of the text, outermost first.
fn open_lists(text: &str) -> Vec<usize> {
    let mut open = Vec::new();
    for token in scan::tokens(text, 0) {
        match token.kind {
            Kind::Open => open.push(token.range.start),
            Kind::Close => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// The operators of the calls that the text ends in, innermost first. One that is
/// still being typed does not count.
pub fn operators(text: &str) -> impl Iterator<Item = &str> {
    let operator =
        |start| scan::elements(text, start).next().filter(|first| first.end < text.len());
    open_lists(text).into_iter().rev().filter_map(operator).map(|range| &text[range])
}

/// The last token, if it reaches the end of the text.
pub fn token_at_end(text: &str) -> Option<scan::Token> {
    scan::tokens(text, 0).last().filter(|token| token.range.end == text.len())
}

/// The indentation of a line that follows `text`, whose own first line starts at `margin`.
pub fn indentation(text: &str, margin: usize) -> usize {
    let in_string = token_at_end(text).is_some_and(|token| token.kind == Kind::Unfinished);
    let Some(open) = open_lists(text).pop().filter(|_| !in_string) else { return 0 };
    let column = |offset: usize| column_after(margin, &text[..offset]);
    let mut elements = scan::elements(text, open);
    let is_data = text[..open].trim_end_matches('(').ends_with(['\'', '#']);
    let is_name =
        |first: &Range<usize>| !text[first.clone()].starts_with(['(', '"', ':']) && !is_data;
    let Some(operator) = elements.next().filter(is_name) else { return column(open) + 1 };
    let name = text[operator.clone()].to_lowercase();
    let has_body = ["def", "with-", "do-"].iter().any(|prefix| name.starts_with(prefix))
        || BLOCK_OPERATORS.split(' ').any(|known| known == name);
    match elements.next().filter(|argument| !text[operator.end..argument.start].contains('\n')) {
        Some(argument) if !has_body => column(argument.start),
        _ => column(open) + 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enter_runs_only_whole_forms() {
        for whole in ["", "1", "(a) (b) ; (", "(a))", "\"(\"", "#\\("] {
            assert!(is_whole(whole), "{whole}");
        }
        for part in ["(", "(a) (b", "\"a", "'", "#| a", "(a ; )"] {
            assert!(!is_whole(part), "{part}");
        }
    }

    #[test]
    fn a_new_line_is_indented_as_lisp_is_written() {
        for (text, expected) in [
            ("(defun f (x)", 7),
            ("(if (zerop n)", 9),
            ("(let ((a 1)", 11),
            ("(cond ((a) 1)", 11),
            ("'(a b", 7),
            ("(defun f (x)\n  (list x", 8),
            ("(list", 7),
            ("(print \"two", 0),
        ] {
            assert_eq!(indentation(text, 5), expected, "{text}");
        }
    }

    #[test]
    fn the_calls_around_the_cursor_are_found() {
        assert_eq!(
            operators("(mapcar (f 1) (subseq x (ca").collect::<Vec<_>>(),
            ["subseq", "mapcar"]
        );
    }
}
