//! What an editor needs to know about half-typed Lisp: whether it is whole, and which call the
//! cursor is in.

use crate::text::reader::scan::{self, Kind, Token};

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
