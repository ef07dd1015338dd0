//! Expected lines as patterns: `[..]` within a line, `...` for lines, and floats that round.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::character::complete::{char, hex_digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::{IResult, Parser};

pub const ANY_TEXT: &str = "[..]";
const ANY_LINES: &str = "...";

pub struct Pattern {
    text: String,
    pieces: Vec<Piece>,
}

enum Piece {
    Text(String),
    Any,
    /// A number that is at most `tolerance` from `value`.
    Near {
        value: f64,
        tolerance: f64,
    },
    /// The address in `#<NODE #x0001A0>`, which differs from run to run.
    Address,
    /// A symbol such as `#:G3118`, whose number differs from Lisp to Lisp. Holds its prefix.
    Gensym(String),
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        let mut pieces = Vec::new();
        let mut rest = text;
        let mut previous = ' ';
        while let Some(next) = rest.chars().next() {
            if let Some((after, piece)) = wildcard(rest, previous) {
                pieces.push(piece);
                (rest, previous) = (after, ' ');
                continue;
            }
            match pieces.last_mut() {
                Some(Piece::Text(literal)) => literal.push(next),
                _ => pieces.push(Piece::Text(next.into())),
            }
            (rest, previous) = (&rest[next.len_utf8()..], next);
        }
        Pattern { text: text.to_owned(), pieces }
    }

    pub fn is_any_lines(&self) -> bool {
        self.text.trim() == ANY_LINES
    }

    pub fn matches(&self, line: &str) -> bool {
        if self.text == line || matches!(self.pieces[..], [Piece::Text(_)]) {
            return self.text == line;
        }
        // Following every possible position at once keeps many wildcards from taking for ever.
        let mut positions = vec![0];
        for piece in &self.pieces {
            positions = piece.advance(line, &positions);
        }
        // Trailing spaces do not count, so neither does the space before a final wildcard.
        positions.contains(&line.len()) || self.text.strip_suffix(" [..]") == Some(line)
    }
}

impl Piece {
    fn advance(&self, line: &str, positions: &[usize]) -> Vec<usize> {
        let step = |at: &usize| {
            let rest = match self {
                Piece::Text(text) => line[*at..].strip_prefix(text.as_str())?,
                Piece::Address => address(&line[*at..]).ok()?.0,
                Piece::Gensym(wanted) => {
                    gensym(&line[*at..]).ok().filter(|(_, prefix)| prefix == wanted)?.0
                }
                Piece::Near { value, tolerance } => {
                    let (rest, number) = number(&line[*at..])?;
                    ((number - value).abs() <= *tolerance).then_some(rest)?
                }
                Piece::Any => return None,
            };
            Some(line.len() - rest.len())
        };
        match (self, positions.iter().min()) {
            (Piece::Any, Some(&first)) => {
                (first..=line.len()).filter(|&at| line.is_char_boundary(at)).collect()
            }
            _ => positions.iter().filter_map(step).collect(),
        }
    }
}

fn wildcard(text: &str, previous: char) -> Option<(&str, Piece)> {
    if let Some(rest) = text.strip_prefix(ANY_TEXT) {
        return Some((rest, Piece::Any));
    }
    if let Ok((rest, _)) = address(text) {
        return Some((rest, Piece::Address));
    }
    if let Ok((rest, prefix)) = gensym(text) {
        return Some((rest, Piece::Gensym(prefix.to_owned())));
    }
    if previous.is_alphanumeric() || "._-/".contains(previous) {
        return None;
    }
    let (rest, (whole, fraction, exponent)) =
        (integer, fraction, opt(exponent)).parse(text).ok()?;
    // `1.2.3` and `1.5X` are words, though a full stop may end a sentence.
    if rest.trim_start_matches('.').starts_with(char::is_alphanumeric) {
        return None;
    }
    let exponent = exponent.unwrap_or("0");
    let value = format!("{whole}.{fraction}e{exponent}").parse().ok()?;
    let last_place = exponent.parse::<i32>().ok()?.checked_sub(fraction.len() as i32)?;
    Some((rest, Piece::Near { value, tolerance: 0.500_000_001 * 10f64.powi(last_place) }))
}

/// The integer, ratio or float at the start of `text`, and what follows it.
fn number(text: &str) -> Option<(&str, f64)> {
    if let Ok((rest, (top, _, bottom))) = (integer, char('/'), digits).parse(text) {
        return Some((rest, top.parse::<f64>().ok()? / bottom.parse::<f64>().ok()?));
    }
    let (rest, (whole, fraction, exponent)) =
        (integer, opt(fraction), opt(exponent)).parse(text).ok()?;
    let spelling = format!("{whole}.{}e{}", fraction.unwrap_or("0"), exponent.unwrap_or("0"));
    Some((rest, spelling.parse().ok()?))
}

fn digits(text: &str) -> IResult<&str, &str> {
    take_while_m_n(1, 300, |c: char| c.is_ascii_digit())(text)
}

fn integer(text: &str) -> IResult<&str, &str> {
    recognize((opt(alt((char('-'), char('+')))), digits)).parse(text)
}

fn fraction(text: &str) -> IResult<&str, &str> {
    (char('.'), digits).map(|(_, digits)| digits).parse(text)
}

fn exponent(text: &str) -> IResult<&str, &str> {
    (one_of("eEdDfFsSlL"), integer).map(|(_, power)| power).parse(text)
}

fn address(text: &str) -> IResult<&str, &str> {
    recognize((tag("#x"), hex_digit1, char('>'))).parse(text)
}

/// Gives the name without its number.
fn gensym(text: &str) -> IResult<&str, &str> {
    let prefix = take_while_m_n(1, 100, |c: char| c.is_ascii_uppercase() || c == '-');
    (tag("#:"), prefix, digits).map(|(_, prefix, _)| prefix).parse(text)
}

pub fn compile<S: AsRef<str>>(lines: &[S]) -> Vec<Pattern> {
    lines.iter().map(|line| Pattern::new(line.as_ref())).collect()
}

/// The places in `patterns` at which matching can stand after all of `lines`, in rising order.
pub fn places_after<S: AsRef<str>>(patterns: &[Pattern], lines: &[S]) -> Vec<usize> {
    let enter = |places: &mut Vec<usize>, mut place: usize| loop {
        if places.last().is_none_or(|&last| last < place) {
            places.push(place);
        }
        if !patterns.get(place).is_some_and(Pattern::is_any_lines) {
            break;
        }
        place += 1;
    };
    let mut places = Vec::new();
    enter(&mut places, 0);
    for line in lines {
        for place in std::mem::take(&mut places) {
            match patterns.get(place) {
                Some(pattern) if pattern.is_any_lines() => enter(&mut places, place),
                Some(pattern) if pattern.matches(line.as_ref()) => enter(&mut places, place + 1),
                _ => {}
            }
        }
    }
    places
}

pub fn all_match<S: AsRef<str>>(expected: &[S], actual: &[S]) -> bool {
    places_after(&compile(expected), actual).last() == Some(&expected.len())
}

/// A line with each run of digits as one `0`, to recognise it when only its figures change.
pub fn shape(line: &str) -> String {
    let mut shape = String::new();
    for c in line.trim().chars() {
        match c.is_ascii_digit() {
            true if shape.ends_with('0') => {}
            true => shape.push('0'),
            false => shape.push(c),
        }
    }
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, line: &str) -> bool {
        Pattern::new(pattern).matches(line)
    }

    #[test]
    fn a_wildcard_matches_within_a_line() {
        assert!(matches("[..] Your move: [..]", "587 Your move: é"));
        assert!(matches("(1 [..] 4)", "(1 2 3 4)"));
        assert!(!matches("(1 [..] 4)", "(1 2 3 5)"));
        assert!(!matches(&format!("{}b", "[..]a".repeat(50)), &"a".repeat(500)));
    }

    #[test]
    fn a_float_matches_a_number_that_rounds_to_it() {
        for (pattern, line) in [
            ("0.447", "0.4472136"),
            ("(0.6 A)", "(3/5 A)"),
            ("0.0", "0"),
            ("-0.50", "-0.499"),
            ("1.5E7", "15000001"),
            ("0.447", "0.4472135954999579d0"),
            ("is 0.33.", "is 0.3333."),
        ] {
            assert!(matches(pattern, line), "{pattern} should match {line}");
        }
        for (pattern, line) in [
            ("0.447", "0.4476"),
            ("0.447", "0.45"),
            ("0.5", "-0.5"),
            ("14", "14.0"),
            ("V1.2", "V1.21"),
            ("1.2.3", "1.21.3"),
            ("0.0", "0/0"),
        ] {
            assert!(!matches(pattern, line), "{pattern} should not match {line}");
        }
    }

    #[test]
    fn addresses_do_not_count() {
        assert!(matches("#<C #x00001000003E5409>", "#<C #x1F>"));
        assert!(!matches("#<C #x00001000003E5409>", "#<D #x1F>"));
    }

    #[test]
    fn the_numbers_of_gensyms_do_not_count() {
        assert!(matches("(LET ((#:G3118 1)) #:G3118)", "(LET ((#:G1 1)) #:G1)"));
        assert!(!matches("#:G3118", "#:X3118"));
        assert!(!matches("G3118", "G1"));
    }

    #[test]
    fn dots_match_any_lines() {
        assert!(all_match(&["a", "...", "d"], &["a", "d"]));
        assert!(all_match(&["...", "b", "...", "...", "d"], &["b", "b", "c", "d", "d"]));
        assert!(!all_match(&["a", "...", "d"], &["a", "d", "e"]));
        assert!(!all_match(&["[..]"], &["a", "b"]));
    }
}
