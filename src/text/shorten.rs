//! Making the text of a form or a value fit in a report.

use super::reader::scan::{self, Kind};

/// About `most` characters of `text` at most, with every parenthesis and string still closed.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    let (mut kept, mut depth) = (0, 0usize);
    let (mut end, mut open_at_end) = (0, 0);
    for token in scan::tokens(text, 0) {
        let room = most.saturating_sub(kept + depth + " ...".len());
        let piece = &text[token.range.clone()];
        let length = text[..token.range.end].chars().count();
        if token.kind != Kind::Close && length - kept > room {
            // Half of a long name or string says more than none of it.
            if 2 * room > most {
                let start: String = piece.chars().take(room).collect();
                let quote = if piece.starts_with('"') { "\"" } else { "" };
                return format!(
                    "{}{start}...{quote}{}",
                    &text[..token.range.start],
                    ")".repeat(depth)
                );
            }
            break;
        }
        kept = length;
        depth = depth.saturating_add_signed(
            isize::from(token.kind == Kind::Open) - isize::from(token.kind == Kind::Close),
        );
        if !matches!(token.kind, Kind::Open | Kind::Prefix) || end == 0 {
            (end, open_at_end) = (token.range.end, depth);
        }
    }
    let space = if end == 0 || text[..end].ends_with('(') { "" } else { " " };
    format!("{}{space}...{}", &text[..end], ")".repeat(open_at_end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_out_leaves_nothing_open() {
        for (text, expected) in [
            ("(a b c)", "(a b c)"),
            ("((one two) (three four) (five six))", "((one two) (three ...))"),
            ("(one two three four five (six seven))", "(one two three four ...)"),
            ("(\"a (long) string that goes on and on\")", "(\"a (long) string t...\")"),
            ("((((((((((((((((((((((((((((a", "(...)"),
        ] {
            assert_eq!(shortened(text, 24), expected);
        }
    }
}
