//! Finds a forbidden name in the student's code that a part depends on.

use std::collections::BTreeSet;

use super::scheme::Paper;
use crate::analysis::outline::Outline;
use crate::teaching::confinement::Sandbox;
use crate::text::syntax;

/// Says where one is used, if one is. A student's own function of that name is allowed.
pub fn first_use(
    paper: &Paper,
    part: usize,
    outlines: &[Outline],
    sandbox: &Sandbox,
) -> Option<String> {
    let steps = &paper.steps[paper.steps_of(Some(part))];
    let forms = steps.iter().flat_map(|step| &step.example.forms);
    let typed = forms.flat_map(|form| syntax::parse(form).names());
    let mut pending = Vec::from_iter(syntax::names_reached(typed, paper.forms()));
    let mut reached = BTreeSet::new();
    let students = || outlines.iter().filter(|outline| sandbox.is_handed_in(&outline.source));
    let is_forbidden = |name: &String| {
        paper.parts[part].forbidden.contains(name)
            && students().all(|outline| outline.operator.as_ref() != Some(name))
    };
    while let Some(name) = pending.pop() {
        if !reached.insert(name.clone()) {
            continue;
        }
        for outline in outlines.iter().filter(|outline| outline.defines.contains(&name)) {
            let found = outline.calls.iter().find(|(name, _)| is_forbidden(name));
            if let Some((name, line)) = found.filter(|_| sandbox.is_handed_in(&outline.source)) {
                let (name, source) = (name.to_uppercase(), &outline.source);
                return Some(format!("{source}:{line} uses {name}, which is forbidden"));
            }
            pending.extend(outline.mentions.iter().cloned());
        }
    }
    None
}
