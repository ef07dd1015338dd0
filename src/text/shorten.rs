//! Making the text of a form or a value fit in a report.

use super::syntax::{SyntaxNode, TokenKind, parse};

/// The most characters of a form that a sentence quotes.
const EXCERPT_WIDTH: usize = 50;

impl SyntaxNode {
    /// On one line, without comments, and in about `most` characters at most.
    pub fn in_width(&self, most: usize) -> String {
        let mut line = String::new();
        let mut end = self.range.start;
        for token in self.tokens().filter(|token| token.kind != TokenKind::Comment).take(2 * most) {
            if token.range.start > end && token.kind != TokenKind::Close {
                line.push(' ');
            }
            line += token.text();
            end = token.range.end;
        }
        shortened(&line.replace('\n', " "), most)
    }

    /// Its text, short enough for a sentence.
    pub fn excerpt(&self) -> String {
        self.in_width(EXCERPT_WIDTH)
    }
}

/// About `most` characters of `text` at most, with every parenthesis and string still closed.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.to_owned();
    }
    let root = parse(text);
    let closers = |end: usize| ")".repeat(root.lists_around(end).count());
    // The text is cut at `end`, which is never just after an opening parenthesis or a quote.
    let (mut end, mut kept) = (0, 0);
    for token in root.tokens() {
        let room = most.saturating_sub(kept + closers(token.range.start).len() + " ...".len());
        let length = text[..token.range.end].chars().count();
        if token.kind != TokenKind::Close && length - kept > room {
            if 2 * room <= most {
                break;
            }
            // Half of a long name or string says more than none of it.
            let before = &text[..token.range.start];
            let start: String = token.text().chars().take(room).collect();
            let quote = if start.starts_with('"') { "\"" } else { "" };
            return format!("{before}{start}...{quote}{}", closers(token.range.start));
        }
        kept = length;
        if !matches!(token.kind, TokenKind::Open | TokenKind::Prefix) || end == 0 {
            end = token.range.end;
        }
    }
    let space = if end == 0 || text[..end].ends_with('(') { "" } else { " " };
    format!("{}{space}...{}", &text[..end], closers(end))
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
