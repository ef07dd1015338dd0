//! The mends for a top-level form that has too few or too many parentheses, or that has been made
//! to balance at its end when the slip was further up. Every place in it is a candidate.

use super::Cost;
use super::proposals::Proposals;
use crate::analysis::advice::{Advice, insertion, removal};
use crate::analysis::misplaced::Misplaced;
use crate::text::syntax::{SyntaxNode, Token, TokenKind, imbalance};

/// A form that is longer than this is data.
const MOST_TOKENS: usize = 5000;
/// What is added for supposing a second slip, which has made the first one balance.
const SECOND_SLIP: Cost = 30;

/// The place just after a token.
struct Gap<'t> {
    token: &'t Token,
    next: Option<&'t Token>,
    line: usize,
    ends_line: bool,
    cost: Cost,
}

impl Proposals<'_> {
    pub(super) fn rebalance(&mut self, form: &SyntaxNode) {
        let is_here = |misplaced: &mut Misplaced| misplaced.forms().contains(&form.range.start);
        for misplaced in self.misplaced.extract_if(.., is_here).collect::<Vec<_>>() {
            let advice = misplaced.advice();
            let hint = format!("{}; {}", misplaced.description(), advice.hint);
            self.add(20, Advice { hint, ..advice });
        }
        let (tokens, odd_lines) = imbalance::meant_as_one_form(form);
        let Some(last) = tokens.last().filter(|_| tokens.len() <= MOST_TOKENS) else { return };
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count() as isize;
        let missing = count(TokenKind::Open) - count(TokenKind::Close);
        let line_of = |token: &Token| form.source.line_at(token.range.start).0;

        for (index, token) in tokens.iter().enumerate() {
            let (line, next) = (line_of(token), tokens.get(index + 1));
            let ends_line = next.is_none_or(|next| line_of(next) > line);
            // A slip shows in the indentation of the next line, or of one soon after it.
            let next_odd = odd_lines.iter().copied().find(|odd| *odd > line);
            let lines_on = next_odd.unwrap_or(line_of(last) + 1).saturating_sub(line + 1);
            let is_in_a_run = !ends_line && next.is_some_and(|next| next.kind == TokenKind::Close);
            if is_in_a_run || (missing == 0 && (next_odd.is_none() || lines_on > 0)) {
                continue;
            }
            let cost = 2 * lines_on.min(6) as Cost + if ends_line { 0 } else { 2 };
            let gap = Gap { token, next, line, ends_line, cost };
            match missing {
                0 => self.rebalance_at(&gap, last.range.end),
                1.. => self.close_at(&gap, missing as usize, last.range.end),
                _ => self.open_at(&gap),
            }
        }
    }

    fn rebalance_at(&mut self, gap: &Gap, end: usize) {
        let (node, place) = (&gap.token.node, gap.token.range.end);
        if gap.may_take_closer() && place < end - 1 {
            let hint = format!("a ) is missing {}, and the last one is spare", gap.described());
            let edits = vec![insertion(place, ")"), removal(end - 1)];
            self.add(gap.cost + SECOND_SLIP, node.advise(hint, edits));
        }
        if gap.token.kind == TokenKind::Close {
            let hint =
                format!("line {} has one ) too many, and one is missing at the end", gap.line);
            let edits = vec![removal(place - 1), insertion(end, ")")];
            self.add(gap.cost + SECOND_SLIP, node.advise(hint, edits));
        }
    }

    /// For a form that lacks some closing parentheses.
    fn close_at(&mut self, gap: &Gap, missing: usize, end: usize) {
        let (node, place, spot) = (&gap.token.node, gap.token.range.end, gap.described());
        if gap.may_take_closer() {
            let what = if missing == 1 { "a ) is" } else { &format!("{missing} of them are") };
            let edits = vec![insertion(place, &")".repeat(missing))];
            self.add(gap.cost, node.advise(format!("{what} missing {spot}"), edits));
        }
        if gap.may_take_closer() && missing > 1 && place < end {
            let hint = format!("a ) is missing {spot}, and the rest at the end");
            let edits = vec![insertion(place, ")"), insertion(end, &")".repeat(missing - 1))];
            self.add(gap.cost, node.advise(hint, edits));
        }
        if gap.token.kind == TokenKind::Open && missing == 1 {
            let hint = format!("line {} has one ( too many", gap.line);
            self.add(gap.cost + 10, node.advise(hint, vec![removal(place - 1)]));
        }
    }

    /// For a form that has a closing parenthesis too many.
    fn open_at(&mut self, gap: &Gap) {
        if gap.token.kind == TokenKind::Close {
            let hint = format!("line {} has one ) too many", gap.line);
            self.add(gap.cost, gap.token.node.advise(hint, vec![removal(gap.token.range.start)]));
        }
        if let Some(Token { node, kind, .. }) = gap.next
            && *kind != TokenKind::Close
        {
            let is_call = self.vocabulary.is_operator(node) && !self.vocabulary.is_variable(node);
            let is_call = is_call && !node.is_head() && !node.has_prefix("'");
            let hint =
                format!("a ( is missing before {} on line {}", node.in_width(24), node.line());
            let advice = node.advise(hint, vec![insertion(node.range.start, "(")]);
            self.add(if is_call { 1 } else { gap.cost + 15 }, advice);
        }
    }
}

impl Gap<'_> {
    fn may_take_closer(&self) -> bool {
        !matches!(self.token.kind, TokenKind::Open | TokenKind::Prefix)
    }

    fn described(&self) -> String {
        match self.ends_line {
            true => format!("at the end of line {}", self.line),
            false => format!("after {} on line {}", self.token.node.in_width(24), self.line),
        }
    }
}
