//! Telling a misspelt name from an unknown one.

/// The one candidate that is a slip of the fingers away from `name`.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let most = match name.chars().count() {
        0..=3 | 100.. => return None,
        4..=7 => 1,
        _ => 2,
    };
    let name = name.replace('_', "-");
    let close = candidates.filter(|other| other.len().abs_diff(name.len()) <= most);
    let mut ranked: Vec<(usize, &str)> = close
        .map(|other| (strsim::osa_distance(&name, other), other))
        .filter(|(distance, _)| *distance <= most)
        .collect();
    ranked.sort_unstable();
    ranked.dedup();
    ranked
        .first()
        .filter(|(best, _)| ranked.get(1).is_none_or(|(second, _)| second > best))
        .map(|(_, other)| *other)
}
