//! Comments that silence a warning: `; allow: NAME, NAME`.
//!
//! One that follows code covers its line. One on a line of its own covers the next form.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Warning;
use crate::data::source::SyntaxKind;
use crate::text::syntax::SyntaxNode;

/// Each name that a comment allows, and where.
fn allowances(root: &SyntaxNode) -> Vec<(String, Range<usize>)> {
    let mut found = Vec::new();
    for comment in root.descendants().filter(|node| node.kind() == SyntaxKind::Comment) {
        let words = comment.text().to_lowercase();
        let Some(names) = words.trim_start_matches([';', ' ']).strip_prefix("allow:") else {
            continue;
        };
        let covered = if comment.begins_line() {
            comment.later_forms().next().map(|form| form.range).unwrap_or_default()
        } else {
            root.source.line_at(comment.range.start).1..comment.range.start
        };
        let names = names.split(|character: char| character == ',' || character.is_whitespace());
        found.extend(names.map(|name| (name.to_owned(), covered.clone())));
    }
    found
}

pub fn without_allowed(mut warnings: Vec<Warning>) -> Vec<Warning> {
    let mut by_source = FxHashMap::default();
    warnings.retain(|Warning { name, place, .. }| {
        let allowed = by_source
            .entry(place.source.start)
            .or_insert_with(|| allowances(&SyntaxNode::root(&place.source)));
        !allowed.iter().any(|(lint, covered)| lint == name && covered.contains(&place.range.start))
    });
    warnings
}
