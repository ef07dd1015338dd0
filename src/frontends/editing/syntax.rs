//! What an editor needs to know about half-typed Lisp: whether it is whole, and which call the
//! cursor is in.

use crate::text::reader::scan::{self, Kind, Token};
use std::ops::Range;

/// Whether the text holds only whole forms, so that Enter should run it.
pub fn is_whole(text: &str) -> bool {
    let ends = std::iter::successors(Some(0), |&end| scan::form_at(text, end).map(|form| form.end));
    scan::is_blank(&text[ends.last().unwrap_or(0)..])
}

/// The operators of the calls that the text ends in, innermost first. One that is
/// still being typed does not count.
pub fn operators(text: &str) -> impl Iterator<Item = &str> {
    let operator =
        |start| scan::elements(text, start).next().filter(|first| first.end < text.len());
    scan::open_lists(text, text.len())
        .into_iter()
        .rev()
        .filter_map(operator)
        .map(|range| &text[range])
}

/// One that is never closed ends where the next list starts in column 0.
pub fn top_level_forms(text: &str) -> impl Iterator<Item = Range<usize>> {
    let form_from = |offset: usize| {
        scan::form_at(text, offset).or_else(|| {
            let mut code = scan::tokens(text, offset).filter(|token| token.kind != Kind::Comment);
            let start = code.next()?.range.start;
            let next = code.find(|token| text[..token.range.end].ends_with("\n("));
            Some(start..next.map_or(text.len(), |token| token.range.start - 1))
        })
    };
    std::iter::successors(form_from(0), move |previous| form_from(previous.end))
}

/// The top-level form that the cursor is in, or else the one before it, if that is whole.
pub fn form_near(text: &str, cursor: usize) -> Option<Range<usize>> {
    let form = top_level_forms(text).take_while(|form| form.start <= cursor).last()?;
    scan::form_at(text, form.start)
}

/// Whether the text is one symbol that a program could define.
pub fn is_name(text: &str) -> bool {
    let is_all = |token: Token| {
        token.kind == Kind::Atom && token.range == (0..text.len()) && token.role(text).is_none()
    };
    scan::tokens(text, 0).next().is_some_and(is_all)
        && !text.starts_with(['#', '&'])
        && text.contains(|character| character != '.')
}

/// The last token, if it reaches the end of the text.
pub fn token_at_end(text: &str) -> Option<Token> {
    scan::tokens(text, 0).last().filter(|token| token.range.end == text.len())
}

/// For each parenthesis, the index of the token that matches it.
pub fn partners(tokens: &[Token]) -> Vec<Option<usize>> {
    let (mut partners, mut open) = (vec![None; tokens.len()], Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        if token.kind == Kind::Open {
            open.push(index);
        } else if token.kind == Kind::Close
            && let Some(start) = open.pop()
        {
            (partners[start], partners[index]) = (Some(index), Some(start));
        }
    }
    partners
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
    fn the_calls_around_the_cursor_are_found() {
        assert_eq!(
            operators("(mapcar (f 1) (subseq x (ca").collect::<Vec<_>>(),
            ["subseq", "mapcar"]
        );
    }
}
