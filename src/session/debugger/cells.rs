//! `:cells`: a value's conses, drawn in text.
//!
//! ```text
//! [A|*]-->[*|*]-->[#1#|/]
//!          |
//!          #1=[B|C]
//! ```
//!
//! A cons that is reached twice is drawn once, and labelled as `*print-circle*` would label it.

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_width::UnicodeWidthStr;

use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::text::printer;

const MOST_CONSES: usize = 100;
/// A list that passes this column goes on in a row below.
const WIDTH: usize = 64;
const ATOM_WIDTH: usize = 14;

#[derive(Default)]
struct Drawing {
    /// The pieces of text on each line, with their columns.
    lines: Vec<Vec<(usize, String)>>,
    shared: FxHashSet<Value>,
    /// The conses that have been drawn, each with its label's number if it has one.
    drawn: FxHashMap<Value, usize>,
    labels: usize,
}

/// Calls no Lisp, so no cons moves meanwhile.
pub fn draw(vm: &mut Vm, value: Value) -> String {
    if !value.is_cons() {
        return format!("{} is an atom, so it has no conses.\n", printer::brief(vm, value, WIDTH));
    }
    let mut drawing = Drawing { shared: shared_conses(value), ..Drawing::default() };
    drawing.list(vm, value, 0, 0);
    let mut text = String::new();
    for mut pieces in drawing.lines {
        pieces.sort();
        let mut line = String::new();
        for (column, piece) in pieces {
            line += &" ".repeat(column.saturating_sub(line.width()));
            line += &piece;
        }
        text += &(line + "\n");
    }
    text
}

fn shared_conses(value: Value) -> FxHashSet<Value> {
    let (mut seen, mut shared, mut pending) =
        (FxHashSet::default(), FxHashSet::default(), vec![value]);
    while let Some(cons) = pending.pop().filter(|_| seen.len() < 1000 * MOST_CONSES) {
        if seen.insert(cons) {
            pending.extend([cons.cdr(), cons.car()].into_iter().filter(|part| part.is_cons()));
        } else {
            shared.insert(cons);
        }
    }
    shared
}

impl Drawing {
    fn put(&mut self, line: usize, column: usize, text: String) {
        self.lines.resize(self.lines.len().max(line + 1), Vec::new());
        self.lines[line].push((column, text));
    }

    /// What stands in a half of a cons. `None` if that is a pointer to one that is still to draw.
    fn half(&self, vm: &mut Vm, part: Value) -> Option<String> {
        match self.drawn.get(&part) {
            Some(label) => Some(format!("#{label}#")),
            None if !part.is_cons() => Some(printer::brief(vm, part, ATOM_WIDTH)),
            None => (self.drawn.len() >= MOST_CONSES).then(|| "...".to_owned()),
        }
    }

    /// Takes a cons to be drawn from now on, and gives the label that goes before it.
    fn claim(&mut self, cons: Value) -> String {
        let is_shared = self.shared.contains(&cons);
        self.labels += usize::from(is_shared);
        self.drawn.insert(cons, self.labels);
        if is_shared { format!("#{}=", self.labels) } else { String::new() }
    }

    fn list(&mut self, vm: &mut Vm, list: Value, line: usize, column: usize) {
        let label = self.claim(list);
        self.row(vm, list, label, line, column);
    }

    /// Draws a cons that has been claimed, and those that follow from it.
    fn row(&mut self, vm: &mut Vm, mut cons: Value, label: String, line: usize, column: usize) {
        let mut text = label;
        // The lists that hang from this row: each one's column, first cons and label.
        let mut hanging = Vec::new();
        loop {
            text.push('[');
            let car = self.half(vm, cons.car());
            if car.is_none() {
                hanging.push((column + text.width(), cons.car(), self.claim(cons.car())));
            }
            text += &format!("{}|", car.as_deref().unwrap_or("*"));
            let rest = cons.cdr();
            if let Some(cdr) =
                if rest.is_nil() { Some("/".to_owned()) } else { self.half(vm, rest) }
            {
                text += &format!("{cdr}]");
                break;
            }
            let label = self.claim(rest);
            if column + text.width() > WIDTH {
                text += "*]--> (below)";
                hanging.insert(0, (column, rest, format!("--> {label}")));
                break;
            }
            text += &format!("*]-->{label}");
            cons = rest;
        }
        self.put(line, column, text);
        // The last is highest, so the lines from the earlier ones pass to its left.
        for (start, list, label) in hanging.into_iter().rev() {
            let below = self.lines.len() + 1;
            if start > column {
                (line + 1..below).for_each(|line| self.put(line, start, "|".to_owned()));
            }
            self.row(vm, list, label, below, start);
        }
    }
}
