//! Indentation: where each line of Lisp belongs, for the formatter and the editors.
//!
//! It works on the syntax tree, so it takes any text, and nothing is read or run.

mod evidence;
mod nesting;
mod shapes;

use crate::text::streams::column_after;
use crate::text::syntax::imbalance::{self, Imbalance};
use crate::text::syntax::{self, SyntaxNode, Token, TokenKind};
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

/// Each token with its place, in a text that starts at column `margin`.
fn placed_tokens(root: &SyntaxNode, margin: usize) -> impl Iterator<Item = (Token, Place)> {
    let (mut end, mut line, mut column) = (0, 1, margin);
    root.tokens().map(move |token| {
        let gap = &root.text()[end..token.range.start];
        let place = Place {
            line: line + gap.matches('\n').count(),
            column: column_after(column, gap),
            begins_line: end == 0 || gap.contains('\n'),
        };
        end = token.range.end;
        line = place.line + token.text().matches('\n').count();
        column = column_after(place.column, token.text());
        (token, place)
    })
}

/// The indentation of a line that follows `text`, whose own first line starts at `margin`.
pub fn after(text: &str, margin: usize) -> usize {
    let root = syntax::parse(text);
    let mut nesting = Nesting::new(&root);
    let mut ends_in_text = false;
    for (token, place) in placed_tokens(&root, margin) {
        ends_in_text = token.kind == TokenKind::Unfinished;
        nesting.take(&token, place);
    }
    if ends_in_text { 0 } else { nesting.indentation("(") }
}

/// The changes that indent the whole of a text.
pub fn margins(root: &SyntaxNode) -> Result<Vec<Margin>, Imbalance> {
    imbalance::check_balance(root)?;
    // The text is followed twice over: as it is, and as it will be.
    let mut old = Nesting::new(root);
    let mut new = old.clone();
    let mut margins = Vec::new();
    let (mut end, mut column) = (0, 0);
    // The old place and the new column of the last token, if it is a comment beside code.
    let mut remark: Option<(Place, usize)> = None;
    for (token, place) in placed_tokens(root, 0) {
        let gap = &root.text()[end..token.range.start];
        let is_comment = token.kind == TokenKind::Comment;
        let continued_remark = remark.take().filter(|(above, _)| {
            is_comment && (above.line + 1, above.column) == (place.line, place.column)
        });
        let margin = gap.rsplit('\n').next().unwrap_or_default();
        column = column_after(column, gap);
        if place.begins_line && is_movable(margin, token.text()) {
            column = match continued_remark {
                Some((_, above)) => above,
                None => tolerated(&old, &new, place).unwrap_or(new.indentation(token.text())),
            };
            if column != margin.len() || margin.contains('\t') {
                margins.push(Margin { line: place.line, old_length: margin.len(), spaces: column });
            }
        }
        if is_comment && (!place.begins_line || continued_remark.is_some()) {
            remark = Some((place, column));
        }
        old.take(&token, place);
        new.take(&token, Place { column, ..place });
        column = column_after(column, token.text());
        end = token.range.end;
    }
    Ok(margins)
}

/// A heading stays where it is, and so does a line with unusual spaces before it.
fn is_movable(margin: &str, first_token: &str) -> bool {
    margin.bytes().all(|byte| b" \t".contains(&byte))
        && !first_token.starts_with(";;;")
        && !first_token.starts_with("#!")
}

/// The column that keeps a line where it is within its list, if that is one of the accepted ways.
fn tolerated(old: &Nesting, new: &Nesting, place: Place) -> Option<usize> {
    let (old_list, new_list) = (old.open.last()?, new.open.last()?);
    let moved = (new_list.column + place.column).checked_sub(old_list.column)?;
    (old_list.tolerates(place.column) && new_list.tolerates(moved)).then_some(moved)
}

#[cfg(test)]
mod tests;
