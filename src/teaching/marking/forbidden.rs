//! Finds a forbidden name in the student's code that a part depends on.

use std::collections::BTreeSet;

use super::scheme::Paper;
use crate::analysis::outline::Outline;
use crate::teaching::confinement::Sandbox;
use crate::teaching::transcript::forms;

/// Says where one is used, if one is. A student's own function of that name is allowed.
pub fn first_use(
    paper: &Paper,
    part: usize,
    outlines: &[Outline],
    sandbox: &Sandbox,
) -> Option<String> {
    let steps = &paper.steps[paper.steps_of(Some(part))];
    let typed =
        steps.iter().flat_map(|step| &step.example.forms).flat_map(|form| forms::names(form));
    let mut pending = Vec::from_iter(forms::reachable(typed, &Vec::from_iter(paper.forms())));
    let mut reached = BTreeSet::new();
    let own = || outlines.iter().filter(|outline| sandbox.is_own(&outline.source));
    let is_forbidden = |name: &String| {
        paper.parts[part].forbidden.contains(name)
            && own().all(|own| own.operator.as_ref() != Some(name))
    };
    while let Some(name) = pending.pop() {
        if !reached.insert(name.clone()) {
            continue;
        }
        for outline in outlines.iter().filter(|outline| outline.defines.contains(&name)) {
            let found = outline.calls.iter().find(|(name, _)| is_forbidden(name));
            if let Some((name, line)) = found.filter(|_| sandbox.is_own(&outline.source)) {
                let (name, source) = (name.to_uppercase(), &outline.source);
                return Some(format!("{source}:{line} uses {name}, which is forbidden"));
            }
            pending.extend(outline.mentions.iter().cloned());
        }
    }
    None
}
