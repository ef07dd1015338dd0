//! Lists whose elements may come in any order.

use super::forms::elements;

/// Ends an expected value to say that its order does not count.
pub const ANY_ORDER: &str = "[any order]";

/// The list `actual`, with those of its elements that are in `wanted` first, and in that order.
pub fn arranged_like(wanted: &str, actual: &str, matches: impl Fn(&str, &str) -> bool) -> String {
    let mut left = elements(actual);
    if left.is_empty() || left.contains(&".") {
        return actual.to_owned();
    }
    let wanted = elements(wanted);
    let mut places = vec![None; wanted.len()];
    // Equal elements pair off first, or a wildcard could take one that another needs.
    for is_exact in [true, false] {
        for (place, wanted) in places.iter_mut().zip(&wanted).filter(|(place, _)| place.is_none()) {
            let fits = |own: &&str| if is_exact { own == wanted } else { matches(wanted, own) };
            *place = left.iter().position(fits).map(|at| left.remove(at));
        }
    }
    format!("({})", places.into_iter().flatten().chain(left).collect::<Vec<_>>().join(" "))
}
