//! What to say about parentheses that balance, but not in the way that the indentation shows.

use std::rc::Rc;

use super::indent::{self, Doubt};
use super::passage::{Advice, Edit, Passage};
use crate::data::source::Source;
use crate::text::reader::scan::{self, Kind};
use crate::text::streams::column_after;

pub struct Misplaced {
    pub is_closed_early: bool,
    /// The list that is closed wrongly, and then any others that are closed along with it.
    pub lists: Vec<Passage>,
    /// The forms that are on the wrong side of their parentheses. There is at least one.
    pub strays: Vec<Passage>,
}

pub fn find(source: &Rc<Source>) -> Vec<Misplaced> {
    let whole = Passage::whole(source);
    indent::doubts(&source.text)
        .into_iter()
        .filter_map(|doubt| Misplaced::of(&whole, doubt))
        .collect()
}

impl Misplaced {
    fn of(
        whole: &Passage,
        Doubt { is_closed_early, start, lists, .. }: Doubt,
    ) -> Option<Misplaced> {
        let (source, text) = (&whole.source, whole.source.text.as_str());
        let column = |offset| column_after(0, &text[source.line_at(offset).1..offset]);
        let list = |opener: &usize| Some(whole.with(scan::form_at(text, *opener)?));
        let strays: Vec<Passage> = scan::forms_from(text, start)
            .take_while(|form| !is_closed_early || column(form.start) >= column(start))
            .map(|form| whole.with(form))
            .collect();
        let lists = lists.iter().map(list).collect::<Option<_>>()?;
        (!strays.is_empty()).then_some(Misplaced { is_closed_early, lists, strays })
    }

    /// Where the code before the strays ends.
    fn previous_end(&self) -> usize {
        let (list, stray) = (&self.lists[0], &self.strays[0]);
        let tokens = scan::tokens(&list.source.text, list.range.start);
        let earlier = tokens.take_while(|token| token.range.start < stray.range.start);
        earlier.filter(|token| token.kind != Kind::Comment).last().map_or(0, |last| last.range.end)
    }

    /// Such as "the COND on line 2 is closed too early, so line 4 is outside it".
    pub fn description(&self) -> String {
        let (list, line) = (&self.lists[0], self.strays[0].line());
        let name = match (list.operator().to_uppercase(), list.element(1)) {
            (operator, _) if operator.is_empty() => format!("list {}", list.in_width(24)),
            (operator, Some(name)) if operator.starts_with("DEF") => {
                format!("{operator} of {}", name.quoted().to_uppercase())
            }
            (operator, _) => operator,
        };
        let (when, side) =
            if self.is_closed_early { ("early", "outside") } else { ("late", "inside") };
        format!(
            "the {name} on line {} is closed too {when}, so line {line} is {side} it",
            list.line()
        )
    }

    pub fn advice(&self) -> Advice {
        let (source, count) = (&self.lists[0].source, self.lists.len());
        let last_stray = self.strays[self.strays.len() - 1].range.end;
        let to = if self.is_closed_early { last_stray } else { self.previous_end() };
        let closer = |list: &Passage| (list.range.end - 1..list.range.end, String::new());
        let mut edits: Vec<Edit> = self.lists.iter().map(closer).collect();
        edits.push((to..to, ")".repeat(count)));
        let hint = format!(
            "going by the indentation, move {} from line {} to the end of line {}",
            if count == 1 { "a )".to_owned() } else { format!("{count} closing parentheses") },
            source.line_at(self.lists[0].range.end - 1).0,
            source.line_at(to).0
        );
        self.lists[0].advise(hint, edits)
    }
}

/// For the bindings of a `let` that are written `(size (length numbers))`, as one variable.
pub fn unwrapped_binding(form: &Passage) -> Option<(Passage, Advice)> {
    let bindings = form.element(1)?;
    let [name, value] = &bindings.elements().collect::<Vec<_>>()[..] else { return None };
    let hint = "each binding of a LET has its own parentheses, inside those of the list";
    (!name.is_list() && value.element(1).is_some())
        .then(|| (bindings.clone(), form.advise(hint, bindings.wrapped("(", ")"))))
}
