//! Lines up expected and actual lines with the fewest changes, for a diff or an update.
//!
//! A library's diff cannot do it, since a pattern matches many lines and `...` takes any number.

use super::lines::{Actual, Expected, texts};
use super::outcome::Outcome;
use super::pattern::{Pattern, compile, shape};

/// Past this many pairs of lines, the rest counts as replaced.
const MOST_PAIRS: usize = 4_000_000;

// Changing a line is cheaper than dropping it, or `...` would swallow every line that changed.
const COST_OF_NEW_FIGURES: u32 = 1;
const COST_OF_CHANGE: u32 = 2;
const COST_OF_GAP: u32 = 3;

/// One step, with indexes into the expected and the actual lines that matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    Keep(usize),
    Change(usize, usize),
    Remove(usize),
    Add(usize),
}

struct Sides<'a> {
    patterns: Vec<Pattern>,
    wanted_shapes: Vec<String>,
    shown: Vec<String>,
    shown_shapes: Vec<String>,
    actual: &'a Actual,
    typed_lines: &'a [usize],
}

/// A way on from a pair of an expected and an actual line.
struct Step {
    cost: u32,
    edit: Option<Edit>,
    to: (usize, usize),
}

impl Sides<'_> {
    fn steps(&self, (e, a): (usize, usize)) -> [Option<Step>; 3] {
        let step = |cost, edit, to| Step { cost, edit: Some(edit), to };
        let line = self.shown.get(a);
        let add = line.map(|_| step(COST_OF_GAP, Edit::Add(a), (e, a + 1)));
        let Some(pattern) = self.patterns.get(e) else { return [add, None, None] };
        if pattern.is_any_lines() {
            // An answer must stay visible, or the next replay would have nothing to type.
            let can_swallow = line.is_some()
                && self.typed_lines.binary_search(&self.actual.lines[a].index).is_err();
            let swallow = can_swallow.then_some(Step { cost: 0, edit: None, to: (e, a + 1) });
            return [Some(step(0, Edit::Keep(e), (e + 1, a))), swallow, add];
        }
        let pair = line.map(|line| {
            let (cost, edit) = if pattern.matches(line) {
                (0, Edit::Keep(e))
            } else if self.wanted_shapes[e] == self.shown_shapes[a] {
                (COST_OF_NEW_FIGURES, Edit::Change(e, a))
            } else {
                (COST_OF_CHANGE, Edit::Change(e, a))
            };
            step(cost, edit, (e + 1, a + 1))
        });
        [pair, Some(step(COST_OF_GAP, Edit::Remove(e), (e + 1, a))), add]
    }
}

pub fn align(expected: &Expected, actual: &Actual, outcome: &Outcome) -> Vec<Edit> {
    let (wanted, shown) = (texts(&expected.lines), texts(&actual.lines));
    let shapes = |lines: &[String]| lines.iter().map(|line| shape(line)).collect();
    let sides = Sides {
        patterns: compile(&wanted),
        wanted_shapes: shapes(&wanted),
        shown_shapes: shapes(&shown),
        shown,
        actual,
        typed_lines: &outcome.typed_lines,
    };
    let (rows, columns) = (wanted.len(), sides.shown.len());
    let agrees = |&at: &usize| sides.patterns[at].matches(&sides.shown[at]);
    let same = (0..rows.min(columns))
        .take_while(|at| !sides.patterns[*at].is_any_lines() && agrees(at))
        .count();
    let mut edits: Vec<Edit> = (0..same).map(Edit::Keep).collect();
    let width = columns - same + 1;
    if (rows - same + 1) * width > MOST_PAIRS {
        edits.extend((same..rows).map(Edit::Remove).chain((same..columns).map(Edit::Add)));
        return edits;
    }

    // The least cost from each pair of lines to the end.
    let mut costs = vec![0; (rows - same + 1) * width];
    let cell = |(e, a): (usize, usize)| (e - same) * width + (a - same);
    let best = |costs: &[u32], from| {
        let steps = sides.steps(from).into_iter().flatten();
        let to_the_end = |step: Step| Step { cost: step.cost + costs[cell(step.to)], ..step };
        steps.map(to_the_end).min_by_key(|step| step.cost)
    };
    for e in (same..=rows).rev() {
        for a in (same..=columns).rev() {
            costs[cell((e, a))] = best(&costs, (e, a)).map_or(0, |step| step.cost);
        }
    }
    let path = std::iter::successors(best(&costs, (same, same)), |step| best(&costs, step.to));
    edits.extend(path.filter_map(|step| step.edit));
    edits
}
