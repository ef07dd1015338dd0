//! Lists whose elements may come in any order.

use super::pattern::ANY_TEXT;
use crate::text::syntax::element_texts;

/// Ends an expected value to say that its order does not count.
pub const ANY_ORDER: &str = "[any order]";

/// The list `actual`, with those of its elements that are in `wanted` first, and in that order.
pub fn arranged_like(wanted: &str, actual: &str, matches: impl Fn(&str, &str) -> bool) -> String {
    let mut left = element_texts(actual);
    if left.is_empty() || left.contains(&".") {
        return actual.to_owned();
    }
    let wanted = element_texts(wanted);
    let mut places = vec![None; wanted.len()];
    // The choosiest pair off first, or a wildcard could take an element that another needs.
    let mut turns = Vec::from_iter(0..wanted.len());
    turns.sort_by_key(|&index| wanted[index].contains(ANY_TEXT));
    for index in turns {
        let equal = left.iter().position(|element| *element == wanted[index]);
        let fitting =
            equal.or_else(|| left.iter().position(|element| matches(wanted[index], element)));
        places[index] = fitting.map(|at| left.remove(at));
    }
    format!("({})", places.into_iter().flatten().chain(left).collect::<Vec<_>>().join(" "))
}
