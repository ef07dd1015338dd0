//! The notes on a search that a student has written, of which we know only the name of the function
//! that gives a state's successors.
//!
//! [`calls`] keeps the calls of that function, and of those that lead to it, with [`snapshots`] of
//! their arguments. When the search is over, [`states`] finds where the state is among those, and
//! [`tree`] joins each state that was visited to the one that generated it.

mod calls;
mod snapshots;
mod states;
mod tree;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::data::error::Result;
use crate::data::heap::Value;
use crate::runtime::Vm;
use calls::Calls;
pub use calls::watch;
use states::Convention;

#[derive(Serialize)]
#[serde(tag = "kind", rename = "search", rename_all = "camelCase")]
pub struct Notes {
    successors: String,
    /// Says in words what has been taken for a state.
    convention: String,
    /// Whether the function gives states, rather than moves that lead to them.
    gives_states: bool,
    /// The text of each state, by its number.
    states: FxHashMap<u32, String>,
    nodes: Vec<tree::Node>,
    is_cut_short: bool,
    failure: Option<String>,
}

/// `None` if no state was expanded. `printer` is a function that gives the text of a state.
pub fn notes(
    vm: &mut Vm,
    mut calls: Calls,
    printer: Option<Value>,
    failure: Option<String>,
) -> Result<Option<Notes>> {
    let Some(convention) = Convention::find(&mut calls) else { return Ok(None) };
    let nodes = tree::build(&mut calls, &convention);
    let mut states = FxHashMap::default();
    for node in &nodes {
        if states.contains_key(&node.state) {
            continue;
        }
        // The printer is given a copy, once the search is over, so it cannot affect the search.
        let text = match printer {
            Some(printer) => {
                let copy = calls.snapshots.restore(vm, node.state);
                vm.call(printer, &[copy])?.to_text().unwrap_or_default()
            }
            None => calls.snapshots.picture(node.state),
        };
        states.insert(node.state, text);
    }
    Ok(Some(Notes {
        successors: vm.name_of(calls.successors).unwrap_or_default().to_owned(),
        convention: convention.describe(&calls),
        gives_states: convention.part.is_some(),
        states,
        nodes,
        is_cut_short: calls.is_cut_short,
        failure,
    }))
}
