//! Indentation: where each line of Lisp belongs, for the formatter and the editors.
//!
//! It works on tokens, so it takes any text, and nothing is read or run.

mod evidence;
mod nesting;
mod shapes;

use crate::text::reader::parentheses::{self, Imbalance};
use crate::text::reader::scan::{self, Kind, Token};
use crate::text::streams::column_after;
pub use evidence::{Doubt, doubts};
use nesting::{Nesting, Place};

/// A line whose leading spaces and tabs should be replaced.
#[derive(Debug, PartialEq)]
pub struct Margin {
    /// From 1.
    pub line: usize,
    /// How many spaces and tabs there are.
    pub old_length: usize,
    pub spaces: usize,
}

/// Each token, with the blank text before it and its place. The text starts at column `margin`.
fn placed_tokens(text: &str, margin: usize) -> impl Iterator<Item = (&str, Kind, &str, Place)> {
    let (mut end, mut line, mut column) = (0, 1, margin);
    scan::tokens(text, 0).map(move |Token { kind, range }| {
        let token =
            text[range.clone()].trim_end_matches(|end| kind == Kind::Comment && end == '\n');
        let gap = &text[end..range.start];
        let place = Place {
            offset: range.start,
            line: line + gap.matches('\n').count(),
            column: column_after(column, gap),
            begins_line: end == 0 || gap.contains('\n'),
        };
        end = range.start + token.len();
        line = place.line + token.matches('\n').count();
        column = column_after(place.column, token);
        (gap, kind, token, place)
    })
}

/// The indentation of a line that follows `text`, whose own first line starts at `margin`.
pub fn after(text: &str, margin: usize) -> usize {
    let mut nesting = Nesting::before(text);
    for (_, kind, token, place) in placed_tokens(text, margin) {
        if kind == Kind::Unfinished {
            return 0;
        }
        nesting.take(kind, token, place);
    }
    nesting.indentation("(")
}

/// The changes that indent the whole of `text`.
pub fn margins(text: &str) -> Result<Vec<Margin>, Imbalance> {
    parentheses::check_balance(text)?;
    let mut old = Nesting::before(text);
    let mut new = old.clone();
    let (mut margins, mut column) = (Vec::new(), 0);
    // The old place and the new column of the last token, if it is a comment beside code.
    let mut remark: Option<(Place, usize)> = None;
    for (gap, kind, token, place) in placed_tokens(text, 0) {
        column = column_after(column, gap);
        let continued = remark.take().filter(|(above, _)| {
            kind == Kind::Comment && (above.line + 1, above.column) == (place.line, place.column)
        });
        let margin = gap.rsplit('\n').next().unwrap_or_default();
        let is_movable = margin.bytes().all(|byte| b" \t".contains(&byte))
            && !token.starts_with(";;;")
            && !token.starts_with("#!");
        if place.begins_line && is_movable {
            let kept = old.open.last().zip(new.open.last()).and_then(|(old, new)| {
                let moved = (new.column + place.column).checked_sub(old.column)?;
                (old.tolerates(place.column) && new.tolerates(moved)).then_some(moved)
            });
            column = continued
                .map(|(_, above)| above)
                .or(kept)
                .unwrap_or_else(|| new.indentation(token));
            if column != margin.len() || margin.contains('\t') {
                margins.push(Margin { line: place.line, old_length: margin.len(), spaces: column });
            }
        }
        if kind == Kind::Comment && (!place.begins_line || continued.is_some()) {
            remark = Some((place, column));
        }
        old.take(kind, token, place);
        new.take(kind, token, Place { column, ..place });
        column = column_after(column, token);
    }
    Ok(margins)
}

#[cfg(test)]
mod tests;
