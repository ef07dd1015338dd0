//! The shape of source text, found without reading it: where forms start and end.
//!
//! The line editor, transcripts and error reports use this. It assumes the standard
//! syntax, accepts any text, and never interns or evaluates.

use std::convert::identity;
use std::ops::Range;

use super::tokens::{self, Parsed, straightened};
use crate::data::number::{self, FloatFormat};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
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

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
}

/// What a token is, for the purpose of colouring it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Comment,
    String,
    Keyword,
    /// A number or a character.
    Constant,
    /// The first element of a list.
    Head,
}

impl Token {
    pub fn role(&self, text: &str) -> Option<Role> {
        let word = &text[self.range.clone()];
        let is_number = || matches!(number::parse(word, 10, FloatFormat::Single), Ok(Some(_)));
        Some(match self.kind {
            Kind::Comment => Role::Comment,
            Kind::String | Kind::Unfinished => Role::String,
            Kind::Atom if word.starts_with(':') => Role::Keyword,
            Kind::Atom if word.starts_with("#\\") || word.len() < 100 && is_number() => {
                Role::Constant
            }
            Kind::Atom if text[..self.range.start].ends_with('(') => Role::Head,
            _ => return None,
        })
    }
}

fn ends_atom(character: char) -> bool {
    tokens::is_delimiter(straightened(character))
}

fn token(text: &str) -> Parsed<'_, Kind> {
    fn finished<'a, T>(parsed: Parsed<'a, T>, kind: Kind) -> Parsed<'a, Kind> {
        parsed.map(|(rest, _)| (rest, kind))
    }
    let (rest, first) = nom::character::complete::anychar(text)?;
    match straightened(first) {
        '(' => Ok((rest, Kind::Open)),
        ')' => Ok((rest, Kind::Close)),
        '\'' | '`' => Ok((rest, Kind::Prefix)),
        ',' => Ok((rest.strip_prefix(['@', '.']).unwrap_or(rest), Kind::Prefix)),
        ';' => finished(tokens::rest_of_line(rest), Kind::Comment),
        '"' => finished(tokens::rest_of_string(rest, first), Kind::String),
        '#' => match tokens::rest_of_dispatch(rest)? {
            (after, (_, '|')) => finished(tokens::rest_of_block_comment(after), Kind::Comment),
            (after, (_, '!')) => finished(tokens::rest_of_line(after), Kind::Comment),
            (after, (_, '\\')) => finished(tokens::character_name(after, ends_atom), Kind::Atom),
            (after, (_, '+' | '-')) => Ok((after, Kind::Conditional)),
            (_, (digits, '(')) => Ok((&rest[digits.len()..], Kind::Prefix)),
            (after, (_, sub)) if "'.=aAcCpPsS".contains(straightened(sub)) => {
                Ok((after, Kind::Prefix))
            }
            _ => finished(tokens::atom(rest, ends_atom, identity), Kind::Atom),
        },
        _ => finished(tokens::atom(text, ends_atom, identity), Kind::Atom),
    }
}

/// The tokens of `text` from the offset `start` on.
pub fn tokens(text: &str, start: usize) -> impl Iterator<Item = Token> + Clone {
    let mut rest = &text[start..];
    std::iter::from_fn(move || {
        let (next, _) = tokens::blank(rest, identity).ok().filter(|(next, _)| !next.is_empty())?;
        let kind;
        (rest, kind) = token(next).unwrap_or(("", Kind::Unfinished));
        Some(Token { kind, range: text.len() - next.len()..text.len() - rest.len() })
    })
}

/// The first whole form at or after `start`. A spare `)` counts as a form.
pub fn form_at(text: &str, start: usize) -> Option<Range<usize>> {
    let (mut depth, mut forms_wanted, mut first) = (0usize, 1, None);
    for Token { kind, range } in tokens(text, start).filter(|token| token.kind != Kind::Comment) {
        let start = *first.get_or_insert(range.start);
        match kind {
            Kind::Open => depth += 1,
            Kind::Close if depth == 0 => return Some(start..range.end),
            Kind::Close => depth -= 1,
            Kind::Conditional if depth == 0 => forms_wanted += 1,
            _ => {}
        }
        if depth == 0 && matches!(kind, Kind::Close | Kind::Atom | Kind::String) {
            forms_wanted -= 1;
            if forms_wanted == 0 {
                return Some(start..range.end);
            }
        }
    }
    None
}

/// Where the first form ends, or `None` if the text holds no whole form.
pub fn first_form_end(text: &str) -> Option<usize> {
    form_at(text, 0).map(|form| form.end)
}

/// Whether the text holds only white space and finished comments.
pub fn is_blank(text: &str) -> bool {
    tokens(text, 0).all(|token| token.kind == Kind::Comment)
}

/// The elements of the list that opens at `start`.
pub fn elements(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    text[start..].starts_with('(').then(|| forms_from(text, start + 1)).into_iter().flatten()
}

/// Where the lists start that are open at `offset`, outermost first.
pub fn open_lists(text: &str, offset: usize) -> Vec<usize> {
    let mut open = Vec::new();
    for token in tokens(text, 0).take_while(|token| token.range.start < offset) {
        match token.kind {
            Kind::Open => open.push(token.range.start),
            Kind::Close => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// The forms from `start` on, up to the end of the text or of the list that they are in.
pub fn forms_from(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(form_at(text, start), |previous| form_at(text, previous.end))
        .take_while(|form| &text[form.clone()] != ")")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_ends_where_the_reader_would_stop() {
        for form in [
            "(a (b) \")\" #\\) |)| ; )\n)",
            "'a",
            "#'(lambda ())",
            "#+x (a)",
            "#|(|# b",
            "#2A((1))",
            "“a”",
        ] {
            assert_eq!(first_form_end(&format!("{form} next")), Some(form.len()), "{form}");
        }
    }

    #[test]
    fn an_unfinished_form_has_no_end() {
        for text in ["", "; a", "(a", "\"a", "'", "#| a", "|a", "#+x", "(#\\)"] {
            assert_eq!(first_form_end(text), None, "{text}");
        }
    }
}
