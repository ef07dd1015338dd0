//! What to say about parentheses that balance, but not in the way that the indentation shows.

use std::ops::Range;

use super::advice::{Advice, Edit, insertion, removal};
use super::indent::{self, Doubt};
use crate::text::streams::column_after;
use crate::text::syntax::SyntaxNode;

pub struct Misplaced {
    pub is_closed_early: bool,
    /// The list that is closed wrongly, and then any others that are closed along with it.
    pub lists: Vec<SyntaxNode>,
    /// The forms that are on the wrong side of their parentheses. There is at least one.
    pub strays: Vec<SyntaxNode>,
}

/// The suspects in the whole source that a node is from. Many are only untidy, so whoever reports
/// one needs other evidence too.
pub fn find(node: &SyntaxNode) -> Vec<Misplaced> {
    indent::doubts(&SyntaxNode::root(&node.source)).into_iter().filter_map(Misplaced::of).collect()
}

/// What follows "the" when a sentence speaks of a list.
pub fn name_of_list(list: &SyntaxNode) -> String {
    match (list.operator().to_uppercase(), list.element(1)) {
        (operator, _) if operator.is_empty() => format!("list {}", list.in_width(24)),
        (operator, Some(name)) if operator.starts_with("DEF") => {
            format!("{operator} of {}", name.excerpt().to_uppercase())
        }
        (operator, _) => operator,
    }
}

fn column(form: &SyntaxNode) -> usize {
    let (_, line_start) = form.source.line_at(form.range.start);
    column_after(0, &form.source.text[line_start..form.range.start])
}

impl Misplaced {
    fn of(Doubt { is_closed_early, stray, lists }: Doubt) -> Option<Misplaced> {
        let first_column = column(&stray);
        let later = stray.later_forms();
        let later = later.take_while(|form| !is_closed_early || column(form) >= first_column);
        let strays: Vec<SyntaxNode> = std::iter::once(stray).chain(later).collect();
        let is_whole = lists.iter().chain(&strays).all(SyntaxNode::is_closed);
        is_whole.then_some(Misplaced { is_closed_early, lists, strays })
    }

    fn last_stray(&self) -> &SyntaxNode {
        &self.strays[self.strays.len() - 1]
    }

    /// Where the closing parentheses belong.
    fn destination(&self) -> usize {
        if self.is_closed_early {
            return self.last_stray().range.end;
        }
        let first = &self.strays[0];
        match first.previous_form() {
            Some(previous) => previous.range.end,
            None => self.lists[self.lists.len() - 1].range.start + "(".len(),
        }
    }

    fn edits(&self) -> Vec<Edit> {
        let mut edits: Vec<Edit> =
            self.lists.iter().map(|list| removal(list.range.end - 1)).collect();
        edits.push(insertion(self.destination(), &")".repeat(self.lists.len())));
        edits
    }

    /// The top-level forms concerned.
    pub fn forms(&self) -> Range<usize> {
        self.lists[0].top_level().range.start..self.last_stray().top_level().range.end
    }

    /// Such as "the COND on line 2 is closed too early, so line 4 is outside it".
    pub fn description(&self) -> String {
        let list = &self.lists[0];
        let name = name_of_list(list);
        let (when, side) =
            if self.is_closed_early { ("early", "outside") } else { ("late", "inside") };
        format!(
            "the {name} on line {} is closed too {when}, so line {} is {side} it",
            list.line(),
            self.strays[0].line()
        )
    }

    pub fn advice(&self) -> Advice {
        let list = &self.lists[0];
        let what = match self.lists.len() {
            1 => "a )".to_owned(),
            count => format!("{count} closing parentheses"),
        };
        let (from, _) = list.source.line_at(list.range.end - 1);
        let (to, _) = list.source.line_at(self.destination());
        let hint = format!(
            "going by the indentation, move {what} from line {from} to the end of line {to}"
        );
        list.advise(hint, self.edits())
    }
}

/// For the bindings of a `let` that are written `(size (length numbers))`, as one variable.
pub fn unwrapped_binding(form: &SyntaxNode) -> Option<(SyntaxNode, Advice)> {
    let bindings = form.element(1)?;
    let [name, value] = &bindings.elements().collect::<Vec<_>>()[..] else { return None };
    if name.is_list() || value.element(1).is_none() {
        return None;
    }
    let hint = "each binding of a LET has its own parentheses, inside those of the list";
    let advice = form.advise(hint, bindings.wrapped("(", ")"));
    Some((bindings, advice))
}
