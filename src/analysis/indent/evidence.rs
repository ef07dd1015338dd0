//! Parentheses that balance, but not in the way that the indentation shows.
//!
//! Indentation is evidence only from someone who indents with care, and only where a line stands
//! exactly where it would belong if a list had closed sooner or later.

use super::nesting::{List, Nesting, Place};
use super::placed_tokens;
use crate::text::reader::scan::Kind;

/// The share of lines that must be to the right of their list's parenthesis.
const CAREFUL: f64 = 0.7;

/// A line that is indented as if a list were open though it is closed, or the other way round.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "line {line} is indented as if the list from line {opened} were {}, but it is not",
    if *is_closed_early { "open" } else { "closed" }
)]
pub struct Doubt {
    pub is_closed_early: bool,
    pub line: usize,
    pub opened: usize,
    /// The offset of the line's code.
    pub start: usize,
    /// The offset of that list, and then of any others that are closed wrongly along with it.
    pub lists: Vec<usize>,
}

pub fn doubts(text: &str) -> Vec<Doubt> {
    let (mut nesting, mut doubts) = (Nesting::before(text), Vec::new());
    let (mut inner_lines, mut careless_lines) = (0, 0);
    // After one doubt, the rest of that top-level form can only repeat it.
    let mut is_doubted = false;
    for (_, kind, token, place) in placed_tokens(text, 0) {
        if place.begins_line && !matches!(kind, Kind::Comment | Kind::Close) {
            is_doubted &= !nesting.open.is_empty();
            if !is_doubted && let Some(doubt) = doubt(&nesting, &text[place.offset..], place) {
                is_doubted = true;
                doubts.push(doubt);
            } else if let Some(list) = nesting.open.last().filter(|_| !is_doubted) {
                inner_lines += 1;
                careless_lines += usize::from(place.column <= list.column);
            }
        }
        nesting.take(kind, token, place);
    }
    let is_careful = (inner_lines - careless_lines) as f64 >= CAREFUL * inner_lines as f64;
    if is_careful { doubts } else { Vec::new() }
}

/// `next` is the text from the start of the line's code on.
fn doubt(nesting: &Nesting, next: &str, place: Place) -> Option<Doubt> {
    let Place { offset: start, line, column, .. } = place;
    let about = |lists: &[List], is_closed_early| {
        let (opened, lists) = (lists[0].line, lists.iter().map(|list| list.offset).collect());
        Doubt { is_closed_early, line, opened, start, lists }
    };
    let belongs_in = |list: &List| {
        list.indentation(next) == column || list.continues_at(column) || list.tolerates(column)
    };
    if nesting.open.last().map_or(column == 0, |list| belongs_in(list) && column > list.column) {
        return None;
    }
    let fits = |list: &List| list.column < column && belongs_in(list);
    if let Some(index) = nesting.just_closed.iter().position(fits) {
        return Some(about(&nesting.just_closed[index..], true));
    }
    let (innermost, outer) = nesting.open.split_last()?;
    if !innermost.is_hanging(column)
        && column <= innermost.column
        && let Some(parent) = outer.iter().rposition(fits)
    {
        return Some(about(&nesting.open[parent + 1..], false));
    }
    // A line beside the outermost list is more often just not indented.
    let is_definition = next.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("(def"));
    let beside = nesting.open.iter().rposition(|list| list.column == column && list.begins_line)?;
    (beside > 0 || (is_definition && !nesting.open[0].is_wrapper))
        .then(|| about(&nesting.open[beside..], false))
}
