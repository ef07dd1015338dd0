//! The tree of a search: each state that was generated or visited, below the one that it came from.
//!
//! A state is *visited* when it is expanded, or is given to a function that at other times expands
//! the state that it is given. The leaves of a game tree are visited and never expanded.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::calls::{Call, Calls, Datum};
use super::snapshots::{Shape, Snapshot};
use super::states::{Convention, Part};
use crate::data::heap::Value;

const WIDTH: usize = 30;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub state: Snapshot,
    parent: Option<usize>,
    /// What came with the state when it was generated, such as a move and its cost.
    label: Option<String>,
    /// Its place in the order of visits, counted from 1.
    visit: Option<usize>,
    /// How many successors it was found to have, if it was expanded.
    successors: Option<usize>,
    /// The successors as text, if they are not states.
    moves: Option<String>,
    call: Option<RecursiveCall>,
    /// The calls that it was given to, outermost first.
    #[serde(skip)]
    calls: Vec<usize>,
    #[serde(skip)]
    children: Vec<usize>,
    #[serde(skip)]
    generated_as: Option<Datum>,
}

#[derive(Serialize)]
struct RecursiveCall {
    /// The name and the value of each argument but the state.
    arguments: Vec<(String, String)>,
    result: Option<String>,
}

struct Builder<'a> {
    calls: &'a mut Calls,
    convention: &'a Convention,
    nodes: Vec<Node>,
    /// The nodes that have been generated and not yet visited, by their states.
    waiting: FxHashMap<Snapshot, VecDeque<usize>>,
    visits: usize,
}

pub fn build(calls: &mut Calls, convention: &Convention) -> Vec<Node> {
    let visitors = visitors(calls, convention);
    let mut builder =
        Builder { calls, convention, nodes: Vec::new(), waiting: FxHashMap::default(), visits: 0 };
    // For each call, the node that it is about or else the one that its caller is.
    let mut subjects: Vec<Option<usize>> = Vec::new();
    let mut recursive = FxHashSet::default();
    for index in 0..builder.calls.kept.len() {
        let Call { function, caller, .. } = builder.calls.kept[index];
        let outer = caller.and_then(|caller| subjects[caller]);
        let Some(argument) = visitors.get(&function) else {
            subjects.push(outer);
            continue;
        };
        let node = builder.visit(index, *argument, outer);
        if let Some(outer) = outer.filter(|outer| *outer != node) {
            let callers = std::iter::successors(caller, |call| builder.calls.kept[*call].caller);
            let around = callers.take_while(|call| subjects[*call] == Some(outer));
            recursive.extend(around.map(|call| builder.calls.kept[call].function));
        }
        subjects.push(Some(node));
    }
    for node in &mut builder.nodes {
        let mut calls = node.calls.iter().rev().map(|call| &builder.calls.kept[*call]);
        let call = calls.find(|call| recursive.contains(&call.function));
        node.call = call.map(|call| describe(builder.calls, call, visitors[&call.function]));
    }
    builder.nodes
}

/// The functions that visit states, each with the index of the argument that is the state.
fn visitors(calls: &Calls, convention: &Convention) -> FxHashMap<Value, usize> {
    let state_of = |datum: &Datum| convention.state_of(&calls.snapshots, datum.snapshot);
    let mut visitors = FxHashMap::from_iter([(calls.successors, convention.argument)]);
    for expansion in calls.expansions() {
        let state = expansion.arguments.get(convention.argument).map(state_of);
        let mut seen = FxHashSet::default();
        let callers = std::iter::successors(expansion.caller, |call| calls.kept[*call].caller);
        for call in callers.map(|call| &calls.kept[call]) {
            if !seen.insert(call.function) {
                break;
            }
            match call.arguments.iter().position(|argument| Some(state_of(argument)) == state) {
                Some(argument) => visitors.entry(call.function).or_insert(argument),
                // The search keeps its state in a global variable.
                None if state.is_none() => visitors.entry(call.function).or_insert(usize::MAX),
                None => continue,
            };
        }
    }
    visitors
}

fn describe(calls: &Calls, call: &Call, state: usize) -> RecursiveCall {
    let text = |snapshot| calls.snapshots.text(snapshot, WIDTH);
    let name = |index| call.parameters.get(index).cloned().unwrap_or_default();
    let others = call.arguments.iter().enumerate().filter(|(index, _)| *index != state);
    RecursiveCall {
        arguments: others.map(|(index, datum)| (name(index), text(datum.snapshot))).collect(),
        result: call.result.map(text),
    }
}

impl Builder<'_> {
    /// Notes a visitor's call, which is made inside the visit to `outer`. Gives its node.
    fn visit(&mut self, index: usize, argument: usize, outer: Option<usize>) -> usize {
        let call = &self.calls.kept[index];
        let (function, datum) = (call.function, call.arguments.get(argument).copied());
        let state = match datum {
            Some(datum) => self.convention.state_of(&self.calls.snapshots, datum.snapshot),
            None => self.calls.snapshots.nothing(),
        };
        let is_expansion = function == self.calls.successors;
        let is_same_visit = |outer: &usize| {
            let Node { state: outer_state, calls, children, .. } = &self.nodes[*outer];
            let is_new_round = match is_expansion {
                true => children.iter().any(|child| self.nodes[*child].visit.is_some()),
                false => self.is_inside_call_of(index, function, calls),
            };
            *outer_state == state && !is_new_round
        };
        let node = match outer.filter(is_same_visit) {
            Some(node) => node,
            None => self.arrive(state, datum, outer),
        };
        if is_expansion {
            self.expand(node, index);
        } else {
            self.nodes[node].calls.push(index);
        }
        node
    }

    /// Whether a call is inside one of `calls` that is of the same function, as when a turn passes.
    fn is_inside_call_of(&self, index: usize, function: Value, calls: &[usize]) -> bool {
        let kept = &self.calls.kept;
        let callers = std::iter::successors(kept[index].caller, |call| kept[*call].caller);
        let mut within_visit =
            callers.take_while(|call| calls.first().is_some_and(|first| call >= first));
        within_visit.any(|call| kept[call].function == function)
    }

    /// Finds the node that was generated for a state that is now visited, or makes one.
    fn arrive(&mut self, state: Snapshot, datum: Option<Datum>, outer: Option<usize>) -> usize {
        let waiting = self.waiting.entry(state).or_default();
        let is_same_object = |node: &usize| {
            let pair = self.nodes[*node].generated_as.zip(datum);
            pair.is_some_and(|(generated, datum)| self.calls.is_same_object(generated, datum))
        };
        let place = (waiting.iter().rposition(|node| self.nodes[*node].parent == outer))
            .or_else(|| waiting.iter().position(is_same_object))
            .unwrap_or(0);
        let node = waiting.remove(place).unwrap_or_else(|| {
            let is_start_again = self.nodes.first().is_some_and(|start| start.state == state);
            let parent = outer.filter(|_| self.convention.part.is_none() || !is_start_again);
            self.add(Node { state, parent, ..Node::default() })
        });
        self.visits += 1;
        self.nodes[node].visit = Some(self.visits);
        node
    }

    fn add(&mut self, node: Node) -> usize {
        let index = self.nodes.len();
        if let Some(parent) = node.parent {
            self.nodes[parent].children.push(index);
        }
        self.nodes.push(node);
        index
    }

    fn expand(&mut self, node: usize, call: usize) {
        let Call { result, generated, .. } = &self.calls.kept[call];
        let Some(part) = self.convention.part else {
            let moves = result.map(|moves| self.calls.snapshots.text(moves, WIDTH));
            self.nodes[node].successors.get_or_insert(generated.len());
            self.nodes[node].moves = self.nodes[node].moves.take().or(moves);
            return;
        };
        // A search may ask twice, first only to see whether the game is over.
        let known: FxHashSet<Snapshot> =
            self.nodes[node].children.iter().map(|child| self.nodes[*child].state).collect();
        for datum in generated.clone() {
            let state = self.convention.state_in(&mut self.calls.snapshots, datum.snapshot, part);
            if let Some(state) = state.filter(|state| !known.contains(state)) {
                let (parent, label) = (Some(node), self.label(datum.snapshot, part));
                let generated_as = Some(datum);
                let child =
                    self.add(Node { state, parent, label, generated_as, ..Node::default() });
                self.waiting.entry(state).or_default().push_back(child);
            }
        }
        self.nodes[node].successors = Some(self.nodes[node].children.len());
    }

    fn label(&self, successor: Snapshot, part: Part) -> Option<String> {
        let Shape::List(elements, end) = &*self.calls.snapshots.shape(successor) else {
            return None;
        };
        let mut others: Vec<Snapshot> = elements.iter().copied().chain(*end).collect();
        match part {
            Part::Whole => return None,
            Part::Element(index) => drop(others.remove(index)),
            Part::Rest => others.truncate(1),
        }
        let texts = others.into_iter().map(|other| self.calls.snapshots.text(other, WIDTH));
        Some(texts.collect::<Vec<_>>().join(" "))
    }
}
