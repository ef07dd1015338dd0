//! The nom parsers for the pieces of Lisp text. They intern nothing and evaluate nothing.
//!
//! A parser that runs out of text inside a string, an escape or a comment returns
//! `Incomplete`, which is how the reader and the line editor know to ask for more.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::bytes::streaming;
use nom::character::complete::{char, digit0, satisfy};
use nom::character::streaming::anychar;
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

pub type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// Invisible characters that come with text pasted from the web. They are ignored in code.
pub fn is_zero_width(character: char) -> bool {
    matches!(character, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' | '\u{AD}')
}

pub fn is_space(character: char) -> bool {
    character.is_whitespace()
}

/// The ASCII quote that a typographic one stands for, and any other character as it is.
pub fn straightened(character: char) -> char {
    match character {
        '‘' | '’' => '\'',
        '“' | '”' | '„' => '"',
        _ => character,
    }
}

/// Whether a character ends a symbol or a number in the standard syntax.
pub fn is_delimiter(character: char) -> bool {
    matches!(character, '(' | ')' | '\'' | '"' | ';' | '`' | ',') || is_space(character)
}

/// `role` is as for [`atom`].
pub fn blank(text: &str, role: impl Fn(char) -> char) -> Parsed<'_, &str> {
    take_while(|character| is_space(role(character)) || is_zero_width(character)).parse(text)
}

pub fn rest_of_line(text: &str) -> Parsed<'_, &str> {
    take_till(|character| character == '\n').parse(text)
}

/// What follows `#|`, up to the `|#` that matches it.
pub fn rest_of_block_comment(mut text: &str) -> Parsed<'_, ()> {
    let mut depth = 1;
    while depth > 0 {
        let change;
        (text, change) =
            alt((tag("|#").map(|_| -1), tag("#|").map(|_| 1), anychar.map(|_| 0))).parse(text)?;
        depth += change;
    }
    Ok((text, ()))
}

fn escape(text: &str) -> Parsed<'_, &str> {
    recognize(preceded(char('\\'), anychar)).parse(text)
}

/// Text up to a closing character that is not escaped.
fn quoted<'a>(
    closes: impl Fn(char) -> bool + Copy,
) -> impl Parser<&'a str, Output = &'a str, Error = ()> {
    recognize(many0_count(alt((
        streaming::take_till1(move |character| character == '\\' || closes(character)),
        escape,
    ))))
}

/// What follows an opening quote: the contents, still escaped. Takes the closing quote too.
/// A string that a typographic quote opened is closed by any double quote.
pub fn rest_of_string(text: &str, opener: char) -> Parsed<'_, &str> {
    let closes =
        move |character| character == opener || (opener != '"' && straightened(character) == '"');
    (quoted(closes), anychar).map(|(contents, _)| contents).parse(text)
}

/// A symbol or a number, with its escapes. It may be empty. `role` gives the standard character
/// that a character acts as, since a readtable may have escapes of its own.
pub fn atom(
    text: &str,
    ends: impl Fn(char) -> bool,
    role: impl Fn(char) -> char + Copy,
) -> Parsed<'_, &str> {
    let acting_as = |standard: char| satisfy(move |character| role(character) == standard);
    let is_escape = move |character| matches!(role(character), '\\' | '|');
    let escaped = || recognize((acting_as('\\'), anychar));
    let plain = take_while1(|character| !is_escape(character) && !ends(character));
    let inside_bars = recognize(many0_count(alt((streaming::take_till1(is_escape), escaped()))));
    let barred = delimited(acting_as('|'), inside_bars, anychar);
    recognize(many0_count(alt((plain, escaped(), barred)))).parse(text)
}

/// What follows `#`: the digits of an argument, and the character that says what this is.
pub fn rest_of_dispatch(text: &str) -> Parsed<'_, (&str, char)> {
    (digit0, anychar).parse(text)
}

/// What follows `#\`: one character of any kind, or a name.
pub fn character_name(text: &str, ends: impl Fn(char) -> bool) -> Parsed<'_, &str> {
    let (rest, first) = anychar(text)?;
    let (rest, _) = if ends(first) { (rest, "") } else { take_till(ends).parse(rest)? };
    Ok((rest, &text[..text.len() - rest.len()]))
}

/// The contents of a string, without their backslashes.
pub fn unescaped(contents: &str) -> String {
    let mut characters = contents.chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) })
    })
    .collect()
}
