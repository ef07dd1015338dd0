//! Parentheses that balance, but not in the way that the indentation shows.
//!
//! Indentation is evidence only from someone who indents with care, and only where a line stands
//! exactly where it would belong if a list had closed sooner or later.

use super::nesting::{List, Nesting};
use super::placed_tokens;
use crate::text::syntax::{SyntaxNode, TokenKind};

/// The share of lines that must be to the right of their list's parenthesis.
const CAREFUL: f64 = 0.7;

/// A line that is indented as if a list were open though it is closed, or the other way round.
pub struct Doubt {
    pub is_closed_early: bool,
    /// The form that the line starts with.
    pub stray: SyntaxNode,
    /// That list, and then any others that are closed wrongly along with it.
    pub lists: Vec<SyntaxNode>,
}

pub fn doubts(root: &SyntaxNode) -> Vec<Doubt> {
    let mut nesting = Nesting::new(root);
    let mut doubts = Vec::new();
    let (mut inner_lines, mut careless_lines) = (0, 0);
    // After one doubt, the rest of that top-level form can only repeat it.
    let mut is_doubted = false;
    for (token, place) in placed_tokens(root, 0) {
        if place.begins_line && !matches!(token.kind, TokenKind::Comment | TokenKind::Close) {
            is_doubted &= !token.node.is_top_level();
            if !is_doubted && let Some(doubt) = doubt(&nesting, &token.node, place.column) {
                is_doubted = true;
                doubts.push(doubt);
            } else if !is_doubted && let Some(list) = nesting.open.last() {
                inner_lines += 1;
                careless_lines += usize::from(place.column <= list.column);
            }
        }
        nesting.take(&token, place);
    }
    let is_careful = (inner_lines - careless_lines) as f64 >= CAREFUL * inner_lines as f64;
    if is_careful { doubts } else { Vec::new() }
}

/// For a `form` that begins its line, in this column.
fn doubt(nesting: &Nesting, form: &SyntaxNode, column: usize) -> Option<Doubt> {
    let about = |lists: &[List], is_closed_early| Doubt {
        is_closed_early,
        stray: form.clone(),
        lists: lists.iter().map(|list| list.node.clone()).collect(),
    };
    let fits = |list: &List| {
        let is_usual = list.indentation(form.text()) == column;
        list.column < column && (is_usual || list.continues_at(column) || list.tolerates(column))
    };
    if nesting.open.last().map_or(column == 0, fits) {
        return None;
    }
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
    let is_definition = form.operator().starts_with("def");
    let beside = nesting.open.iter().rposition(|list| list.column == column && list.begins_line)?;
    (beside > 0 || (is_definition && !nesting.open[0].is_wrapper))
        .then(|| about(&nesting.open[beside..], false))
}
