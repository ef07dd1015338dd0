//! Where the state is, among the successor function's arguments and in each thing that it gives.
//!
//! The run itself says: the states that are expanded are ones that were generated earlier. So each
//! argument is tried with each part of the successors, to find the pair that agree.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Calls;
use super::snapshots::{Shape, Snapshot, Snapshots};
use crate::teaching::course::picture::anatomy::Build;

const ORDINALS: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Element(usize),
    Rest,
}

pub struct Convention {
    /// The index of the argument that is the state, or is a node that holds it.
    pub argument: usize,
    /// `None` if the successors hold no states, as when they are moves.
    pub part: Option<Part>,
    /// For each kind of record that is a node, the index and the name of its slot for the state.
    slots: FxHashMap<String, (usize, String)>,
}

impl Convention {
    /// `None` if the function was never called.
    pub fn find(calls: &mut Calls) -> Option<Convention> {
        let count = calls.expansions().next()?.arguments.len();
        let slots = state_slots(&calls.snapshots);
        let mut convention = Convention { argument: 0, part: None, slots };
        let expanded: Vec<Vec<Snapshot>> = (0..count.min(ORDINALS.len()))
            .map(|argument| convention.distinct_states(calls, argument))
            .collect();
        // A depth or a player takes few values, and a state takes many.
        let mut arguments: Vec<usize> = (0..expanded.len()).collect();
        arguments.sort_by_cached_key(|argument| {
            let states = &expanded[*argument];
            std::cmp::Reverse((states.len(), calls.snapshots.whole_text(states[0]).len()))
        });
        convention.argument = arguments.first().copied().unwrap_or(0);

        let successors: FxHashSet<Snapshot> =
            calls.expansions().flat_map(|call| &call.generated).map(|one| one.snapshot).collect();
        let elements = (0..ORDINALS.len()).map(Part::Element);
        let parts: Vec<Part> =
            [Part::Whole].into_iter().chain(elements).chain([Part::Rest]).collect();
        for (rank, argument) in arguments.into_iter().enumerate() {
            let later = &expanded[argument][1..];
            if rank > 0 && later.len() <= 2 {
                break;
            }
            for part in &parts {
                let state = |one: &Snapshot| convention.state_in(&mut calls.snapshots, *one, *part);
                let generated: FxHashSet<Snapshot> = successors.iter().filter_map(state).collect();
                // A few may come from elsewhere, such as the moves of the other player.
                let strangers = later.iter().filter(|state| !generated.contains(state)).count();
                if strangers * 5 < later.len().max(1) {
                    return Some(Convention { argument, part: Some(*part), ..convention });
                }
            }
        }
        Some(convention)
    }

    /// The different states that an argument has held, in order.
    fn distinct_states(&self, calls: &Calls, argument: usize) -> Vec<Snapshot> {
        let mut seen = FxHashSet::default();
        let given = calls.expansions().filter_map(|call| call.arguments.get(argument));
        let states = given.map(|datum| self.state_of(&calls.snapshots, datum.snapshot));
        states.filter(|state| seen.insert(*state)).collect()
    }

    /// The state that a node holds. Anything else stands for itself.
    pub fn state_of(&self, snapshots: &Snapshots, datum: Snapshot) -> Snapshot {
        match &*snapshots.shape(datum) {
            Shape::Object(Build::Record { name, .. }, parts) => {
                self.slots.get(name).map_or(datum, |(index, _)| parts[*index])
            }
            _ => datum,
        }
    }

    pub fn state_in(
        &self,
        snapshots: &mut Snapshots,
        successor: Snapshot,
        part: Part,
    ) -> Option<Snapshot> {
        let datum = match (part, &*snapshots.shape(successor)) {
            (Part::Whole, _) => successor,
            (Part::Element(index), Shape::List(parts, _) | Shape::Object(_, parts)) => {
                *parts.get(index)?
            }
            (Part::Element(_), _) => return None,
            (Part::Rest, _) => snapshots.rest(successor)?,
        };
        Some(self.state_of(snapshots, datum))
    }

    /// Such as "the STATE slot of its first argument".
    pub fn describe(&self, calls: &Calls) -> String {
        let given = calls.expansions().find_map(|call| call.arguments.get(self.argument));
        let Some(given) = given else { return "not shown, since it has no argument".to_owned() };
        let argument = format!("its {} argument", ORDINALS[self.argument]);
        match &*calls.snapshots.shape(given.snapshot) {
            Shape::Object(Build::Record { name, .. }, _) if self.slots.contains_key(name) => {
                format!("the {} slot of {argument}", self.slots[name].1)
            }
            _ => argument,
        }
    }
}

/// A record is a node if it has a slot named STATE, or a link to another of its kind. In the second
/// case, the state is its largest part.
fn state_slots(snapshots: &Snapshots) -> FxHashMap<String, (usize, String)> {
    let mut found = FxHashMap::default();
    for shape in snapshots.all() {
        let Shape::Object(Build::Record { name, slots }, parts) = shape else { continue };
        if found.contains_key(name) {
            continue;
        }
        let is_link = |part: &Snapshot| *snapshots.shape(*part) == Shape::Link;
        let largest = || {
            let others = (0..parts.len()).rev().filter(|index| !is_link(&parts[*index]));
            let largest = others.max_by_key(|index| snapshots.whole_text(parts[*index]).len());
            largest.filter(|_| parts.iter().any(is_link))
        };
        if let Some(index) = slots.iter().position(|slot| slot == "STATE").or_else(largest) {
            found.insert(name.clone(), (index, slots[index].clone()));
        }
    }
    found
}
