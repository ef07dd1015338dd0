//! Where mends are proposed: at the form that failed, around it, and at the other suspects.

use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::Vocabulary;
use super::{Candidate, Clues, Cost};
use crate::analysis::advice::Advice;
use crate::analysis::misplaced::{self, Misplaced};
use crate::data::error::Condition;
use crate::runtime::Vm;
use crate::text::syntax::{DefinitionKind, SyntaxNode};

/// What each remove from the error adds to a cost.
const REMOVE: Cost = 8;
/// How many lists are looked at for one error.
const MOST_LISTS: usize = 250;

/// Collects the edits for one source.
pub struct Proposals<'c> {
    pub vocabulary: Vocabulary<'c>,
    pub clues: &'c Clues,
    /// What the indentation suggests, and has not been proposed yet.
    pub misplaced: Vec<Misplaced>,
    /// What the place that is being looked at adds to each cost.
    distance: Cost,
    found: Vec<Candidate>,
}

impl Proposals<'_> {
    pub fn add(&mut self, cost: Cost, advice: Advice) {
        self.found.extend(Candidate::new(advice, self.distance + cost));
    }
}

impl Candidate {
    fn new(Advice { hint, mend }: Advice, cost: Cost) -> Option<Candidate> {
        Some(Candidate { hint, mend: mend?, cost, is_hinted: false, cures_error: None })
    }
}

pub fn for_clues(vm: &Vm, clues: &Clues) -> Vec<Candidate> {
    let hinted = clues.advice.clone().and_then(|advice| Candidate::new(advice, 0));
    let mut found = Vec::from_iter(hinted.map(|hinted| Candidate { is_hinted: true, ..hinted }));
    let mut by_source: FxHashMap<u32, Proposals> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut nodes = nodes_to_look_at(clues);
    nodes.retain(|(node, _)| seen.insert((node.site(), node.range.end)));
    for (node, distance) in nodes.into_iter().take(MOST_LISTS) {
        let proposals = by_source.entry(node.source.start).or_insert_with(|| Proposals {
            vocabulary: Vocabulary::of(vm, &node),
            clues,
            misplaced: misplaced::find(&node),
            distance,
            found: Vec::new(),
        });
        proposals.distance = distance;
        if node.is_top_level() {
            proposals.rebalance(&node);
        }
        if node.is_list() && node.is_closed() {
            proposals.change_words(&node);
            proposals.change_parentheses(&node);
        }
        found.append(&mut proposals.found);
    }
    found
}

fn lists_in(node: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    node.code().filter(SyntaxNode::is_list).take(MOST_LISTS)
}

/// The nodes at and around the forms of the clues, each with its distance, nearest first.
fn nodes_to_look_at(clues: &Clues) -> Vec<(SyntaxNode, Cost)> {
    // In a recursion without end, any test or argument may be to blame.
    let is_runaway = clues.condition == Some(Condition::StorageCondition);
    let mut nodes = Vec::new();
    if let Some(form) = &clues.form {
        // A call can fail for a slip in a function's parameters, or anywhere in a macro.
        let mut definitions = SyntaxNode::root(&form.source).definitions();
        if let Some(called) = definitions.find(|found| found.name == form.operator()) {
            let count = if called.kind == DefinitionKind::Macro { MOST_LISTS } else { 1 };
            nodes.extend(lists_in(&called.form).take(count).map(|list| (list, REMOVE)));
        }
        for (level, outer) in form.with_ancestors().take(MOST_LISTS).enumerate() {
            let distance = (level as Cost).min(3) * REMOVE / 2;
            nodes.extend(outer.previous_form().map(|previous| (previous, distance + REMOVE)));
            nodes.push((outer, distance));
        }
        nodes.extend(lists_in(form).map(|list| (list, REMOVE)));
        let distance = if is_runaway { REMOVE } else { 4 * REMOVE };
        nodes.extend(lists_in(&form.top_level()).map(|list| (list, distance)));
    }
    for (suspect, remove) in clues.suspects.iter().take(4 * MOST_LISTS) {
        let distance = *remove as Cost * REMOVE + REMOVE / 2;
        if suspect.prefix() == "`" {
            nodes.extend(lists_in(suspect).map(|list| (list, distance)));
        } else if is_runaway {
            nodes.extend(lists_in(&suspect.top_level()).map(|list| (list, distance + REMOVE)));
        }
        let mut lists = suspect.with_ancestors().filter(SyntaxNode::is_list);
        nodes.extend(lists.next().map(|list| (list, distance)));
        nodes.extend(lists.next().map(|outer| (outer, distance + REMOVE / 2)));
        nodes.push((suspect.top_level(), distance + REMOVE));
    }
    nodes.sort_by_key(|(_, distance)| *distance);
    nodes
}
