//! Comments that silence a warning: `; allow: NAME, NAME`.
//!
//! One that follows code covers its line. One on a line of its own covers the next form.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Warning;
use crate::data::source::Source;
use crate::text::reader::scan::{self, Kind};

/// Each name that a comment allows, and where.
fn allowances(source: &Source) -> Vec<(String, Range<usize>)> {
    let (text, mut found) = (source.text.as_str(), Vec::new());
    for comment in scan::tokens(text, 0).filter(|token| token.kind == Kind::Comment) {
        let words = text[comment.range.clone()].to_lowercase();
        let Some(names) = words.trim_start_matches([';', ' ']).strip_prefix("allow:") else {
            continue;
        };
        let line = source.line_at(comment.range.start).1..comment.range.start;
        let next_form = || scan::form_at(text, comment.range.end).unwrap_or_default();
        let covered = if text[line.clone()].trim().is_empty() { next_form() } else { line };
        let names = names.split(|own: char| own == ',' || own.is_whitespace());
        found.extend(names.map(|name| (name.to_owned(), covered.clone())));
    }
    found
}

pub fn without_allowed(mut warnings: Vec<Warning>) -> Vec<Warning> {
    let mut by_source = FxHashMap::default();
    warnings.retain(|Warning { name, place, .. }| {
        let allowed =
            by_source.entry(place.source.start).or_insert_with(|| allowances(&place.source));
        !allowed.iter().any(|(own, covered)| own == name && covered.contains(&place.range.start))
    });
    warnings
}
