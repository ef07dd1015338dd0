//! Telling a misspelt name from an unknown one.

/// The one candidate that is a slip of the fingers away from `name`.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut ranked: Vec<(usize, &str)> =
        candidates.filter_map(|other| Some((slips(name, other)?, other))).collect();
    ranked.sort_unstable();
    ranked.dedup();
    ranked
        .first()
        .filter(|(best, _)| ranked.get(1).is_none_or(|(second, _)| second > best))
        .map(|(_, other)| *other)
}

/// How many slips make `typed` of `meant`, if they are few and likely.
fn slips(typed: &str, meant: &str) -> Option<usize> {
    let length = typed.chars().count();
    if !(4..100).contains(&length) || typed.len().abs_diff(meant.len()) > 2 {
        return None;
    }
    let joined = |name: &str| name.replace(['-', '_'], "");
    if joined(typed) == joined(meant) {
        return Some(0);
    }
    let typed = typed.replace('_', "-");
    let distance = strsim::osa_distance(&typed, meant);
    // `move-1` and `move-2`, or `min-value` and `max-value`, are different things.
    let digits = |name: &str| name.replace(|character: char| !character.is_ascii_digit(), "");
    let (words, meant_words) = (typed.split('-'), meant.split('-'));
    let is_likely = distance <= 1 + length / 8
        && digits(&typed) == digits(meant)
        && (words.clone().count() != meant_words.clone().count()
            || words.zip(meant_words).all(|(word, meant)| is_slip(word, meant, length)));
    is_likely.then_some(distance)
}

/// In a short name, another letter or one more makes another word: `dist` is not `list`.
fn is_slip(typed: &str, meant: &str, whole_length: usize) -> bool {
    let letters = |word: &str, arrange: fn(&mut Vec<char>)| {
        let mut letters = word.chars().collect();
        arrange(&mut letters);
        letters
    };
    let is_alike = |arrange| letters(typed, arrange) == letters(meant, arrange);
    let distance = strsim::osa_distance(typed, meant);
    let starts_alike = typed.chars().next() == meant.chars().next();
    match distance {
        0 => true,
        // Two letters are swapped, or one is doubled.
        1 if is_alike(|letters| letters.sort_unstable()) || is_alike(Vec::dedup) => true,
        1 => starts_alike && (typed.len() < meant.len() || (whole_length > 5 && meant.len() > 2)),
        _ => starts_alike && meant.len() > 6,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_another_word() {
        for (typed, meant) in [
            ("LSIT", "LIST"),
            ("PRNT", "PRINT"),
            ("SETFF", "SETF"),
            ("LENGHT", "LENGTH"),
            ("MAPCAT", "MAPCAR"),
            ("MAKEMOVE", "MAKE-MOVE"),
            ("NEW_BOARD", "NEW-BOARD"),
            ("*NODES-EXPANED*", "*NODES-EXPANDED*"),
            ("LEGAL-MOVE", "LEGAL-MOVES"),
        ] {
            assert_eq!(nearest(typed, [meant].into_iter()), Some(meant));
        }
        for (typed, other) in [
            ("MAIN", "MIN"),
            ("DIST", "LIST"),
            ("BEST", "REST"),
            ("RESET", "REST"),
            ("APPEND2", "APPEND"),
            ("MIN-VALUE", "MAX-VALUE"),
            ("GET-SCORE", "SET-SCORE"),
            ("*PLAYER-3*", "*PLAYER-2*"),
            ("NODE-X", "NODE-Y"),
        ] {
            assert_eq!(nearest(typed, [other].into_iter()), None, "{typed}");
        }
    }
}
