//! Cuts a text into the pieces that the tree is built from.

use std::convert::identity;
use std::ops::Range;

use crate::text::tokens::{self, Parsed, straightened};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TokenKind {
    Open,
    Close,
    /// A symbol, a number or a character.
    Atom,
    String,
    Comment,
    /// Syntax that applies to the next form, such as `'` or the `#` of a vector.
    Prefix,
    /// `#+` or `#-`, which takes two forms.
    Conditional,
    /// A string, an escape or a comment that the text ends inside.
    Unfinished,
}

/// The kind and the place of each token of `text`, from the offset `start` on.
pub(super) fn lex(text: &str, start: usize) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
    let mut rest = &text[start..];
    std::iter::from_fn(move || {
        let (next, _) = tokens::blank(rest, identity).ok()?;
        if next.is_empty() {
            return None;
        }
        let kind;
        (rest, kind) = token(next).unwrap_or(("", TokenKind::Unfinished));
        Some((kind, text.len() - next.len()..text.len() - rest.len()))
    })
}

/// Whether the text holds only white space and finished comments.
pub fn is_blank(text: &str) -> bool {
    lex(text, 0).all(|(kind, _)| kind == TokenKind::Comment)
}

fn ends_atom(character: char) -> bool {
    tokens::is_delimiter(straightened(character))
}

fn token(text: &str) -> Parsed<'_, TokenKind> {
    use TokenKind::*;
    fn finished<'a, T>(parsed: Parsed<'a, T>, kind: TokenKind) -> Parsed<'a, TokenKind> {
        parsed.map(|(rest, _)| (rest, kind))
    }
    let (rest, first) = nom::character::complete::anychar(text)?;
    match straightened(first) {
        '(' => Ok((rest, Open)),
        ')' => Ok((rest, Close)),
        '\'' | '`' => Ok((rest, Prefix)),
        ',' => Ok((rest.strip_prefix(['@', '.']).unwrap_or(rest), Prefix)),
        ';' => finished(tokens::rest_of_line(rest), Comment),
        '"' => finished(tokens::rest_of_string(rest, first), String),
        '#' => match tokens::rest_of_dispatch(rest)? {
            (after, (_, '|')) => finished(tokens::rest_of_block_comment(after), Comment),
            (after, (_, '!')) => finished(tokens::rest_of_line(after), Comment),
            (after, (_, '\\')) => finished(tokens::character_name(after, ends_atom), Atom),
            (after, (_, '+' | '-')) => Ok((after, Conditional)),
            (_, (digits, '(')) => Ok((&rest[digits.len()..], Prefix)),
            (after, (_, sub)) if "'.=aAcCpPsS".contains(straightened(sub)) => Ok((after, Prefix)),
            _ => finished(tokens::atom(rest, ends_atom, identity), Atom),
        },
        _ => finished(tokens::atom(text, ends_atom, identity), Atom),
    }
}
