//! The mends that move a closing parenthesis, or add or remove a pair.

use super::Cost;
use super::proposals::Proposals;
use crate::analysis::advice::{Advice, insertion, removal};
use crate::analysis::meaning::standard::Names;
use crate::analysis::misplaced::name_of_list;
use crate::text::syntax::{self, SyntaxNode, imbalance};

/// The operators that have lists among their parts which are not forms.
const WITH_CLAUSES: Names =
    Names("cond case ecase let let* do do* dolist dotimes flet labels defun lambda");
/// How many elements may be on the wrong side of a parenthesis, unless all are.
const MOST_STRAYS: usize = 3;
/// The most elements that a new pair of parentheses is put around.
const LONGEST_RUN: usize = 8;

impl Proposals<'_> {
    pub(super) fn change_parentheses(&mut self, list: &SyntaxNode) {
        let elements: Vec<SyntaxNode> = list.elements().collect();
        let is_apart = |form: &SyntaxNode| {
            form.is_top_level()
                && form.is_list()
                && (!form.begins_line() || imbalance::is_list_in_column_0(form))
        };
        let later = list.later_forms().take_while(|form| !is_apart(form));
        let later: Vec<SyntaxNode> = later.collect();
        for (index, last) in later.iter().enumerate() {
            if index < MOST_STRAYS || index + 1 == later.len() {
                self.move_closer(list, last, &later[0], index);
            }
        }
        for (index, pair) in elements.windows(2).rev().enumerate() {
            if index < MOST_STRAYS || pair[1].begins_line() {
                self.move_closer(list, &pair[0], &pair[1], index);
            }
        }
        if let Some(outer) = list.parent().filter(SyntaxNode::is_list) {
            self.remove_pair(list, &outer);
        }
        if list.operator() == "if" && elements.len() > 4 {
            self.group_branch(&elements[3..], "else");
            self.group_branch(&elements[2..elements.len() - 1], "then");
        }
        let (operator, outer) = (list.operator(), list.parent().map(|outer| outer.operator()));
        let outer = outer.unwrap_or_default();
        let is_bindings = (outer.starts_with("let") || outer.starts_with("do"))
            && list.previous_form().is_some_and(|previous| previous.is_head());
        for (index, element) in elements.iter().enumerate() {
            if self.vocabulary.is_operator(element) && (index > 0 || WITH_CLAUSES.contains(&outer))
            {
                self.make_call(&elements, index);
            } else if is_bindings {
                self.make_part("", &elements[index..], false);
            } else if index > 0 && WITH_CLAUSES.contains(&operator) {
                self.make_part(&operator, &elements[index..], index == 1);
            }
        }
    }

    /// Closes a list just after `last`, which takes in `stray` or leaves it out.
    fn move_closer(
        &mut self,
        list: &SyntaxNode,
        last: &SyntaxNode,
        stray: &SyntaxNode,
        others: usize,
    ) {
        let (closer, place) = (list.range.end - 1, last.range.end);
        let (when, side) = if place > closer { ("early", "outside") } else { ("late", "inside") };
        let (from, to) = (list.source.line_at(closer).0, list.source.line_at(place).0);
        let remedy = match from == to {
            true => format!("close it after {}", last.in_width(24)),
            false => format!("move a ) from line {from} to the end of line {to}"),
        };
        let hint = format!(
            "the {} on line {} is closed too {when}, so {} is {side} it; {remedy}",
            name_of_list(list),
            list.line(),
            stray.in_width(24)
        );
        let edits = vec![removal(closer), insertion(place, ")")];
        self.add(40 + 4 * others.min(2) as Cost, list.advise(hint, edits));
    }

    fn remove_pair(&mut self, list: &SyntaxNode, outer: &SyntaxNode) {
        let Some(head) = list.element(0) else { return };
        let is_call = self.vocabulary.is_operator(&head) && !self.vocabulary.is_variable(&head);
        let is_parameters = outer.operator().starts_with("def") && head.is_name();
        let is_clause = outer.operator() == "cond";
        if (is_call && !list.is_head())
            || (is_clause && !head.is_list())
            || (is_parameters && outer.element(2).as_ref() == Some(list))
        {
            return;
        }
        let hint = match (list.element(1), outer.operator().to_uppercase()) {
            (None, _) if head.is_name() => {
                format!(
                    "{} is a variable: remove the parentheses around it",
                    head.name().to_uppercase()
                )
            }
            (Some(_), name) if outer.elements().count() == 2 && !name.is_empty() => {
                format!("the arguments of {name} have no parentheses of their own around them")
            }
            _ => format!("remove the extra pair of parentheses of {}", list.excerpt()),
        };
        let edits = vec![removal(list.range.start), removal(list.range.end - 1)];
        self.add(15, list.advise(hint, edits));
    }

    fn group_branch(&mut self, forms: &[SyntaxNode], branch: &str) {
        let (first, last) = (&forms[0], &forms[forms.len() - 1]);
        let hint = format!(
            "if the forms from {} to {} are the {branch}-part, wrap them in (progn ...)",
            first.in_width(24),
            last.in_width(24)
        );
        let edits = vec![insertion(first.range.start, "(progn "), insertion(last.range.end, ")")];
        self.add(39, first.advise(hint, edits));
    }

    /// Makes a call that starts with the name at `index`.
    fn make_call(&mut self, elements: &[SyntaxNode], index: usize) {
        let name = &elements[index];
        for (count, last) in elements[index..].iter().enumerate() {
            let ends_line = elements.get(index + count + 1).is_none_or(SyntaxNode::begins_line);
            if count < LONGEST_RUN || ends_line {
                let cost = if ends_line { 13 } else { 15 };
                self.add(cost, wrapped(name, last, "a call needs parentheses of its own"));
            }
        }
        // Other languages write `f(x)`.
        if let Some(next) = elements.get(index + 1)
            && next.is_list()
            && next.range.start == name.range.end
        {
            let hint = format!("in Lisp the parenthesis comes first: ({} ...)", name.text());
            let space = if next.element(0).is_some() { " " } else { "" };
            let opener = (next.range.start..next.range.start + 1, space.to_owned());
            self.add(10, name.advise(hint, vec![insertion(name.range.start, "("), opener]));
        }
    }

    /// Makes a clause or a binding of the `operator`, from the first of these elements on.
    fn make_part(&mut self, operator: &str, elements: &[SyntaxNode], is_first: bool) {
        let (part, longest) = match operator {
            "cond" | "case" | "ecase" => ("each clause", 3),
            "let" | "let*" | "do" | "do*" if is_first => ("the list of bindings", LONGEST_RUN),
            "do" | "do*" => ("the end test", 2),
            "" => ("each binding", 3),
            _ if is_first => ("the first part", 3),
            _ => return,
        };
        let of = if operator.is_empty() {
            String::new()
        } else {
            format!(" of a {}", operator.to_uppercase())
        };
        for last in elements.iter().take(longest) {
            let why = format!("{part}{of} has its own parentheses");
            self.add(20, wrapped(&elements[0], last, &why));
        }
    }
}

/// Puts a pair of parentheses around a run of elements.
fn wrapped(first: &SyntaxNode, last: &SyntaxNode, why: &str) -> Advice {
    let text = &first.source.text[first.range.start..last.range.end];
    let hint = format!("{why}: {}", syntax::parse(&format!("({text})")).excerpt());
    first.advise(hint, vec![insertion(first.range.start, "("), insertion(last.range.end, ")")])
}
