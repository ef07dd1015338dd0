//! Colour for the text being typed, and the matching of parentheses.

use anstyle::{AnsiColor, Style};

use crate::text::syntax::{self, Role, Token, TokenKind};

pub const FAINT: Style = Style::new().dimmed();
const OPERATOR: Style = Style::new().bold();
const STRING: Style = AnsiColor::Green.on_default();
const CONSTANT: Style = AnsiColor::Cyan.on_default();
const KEYWORD: Style = AnsiColor::Magenta.on_default();
const MATCHED: Style = Style::new().bold().invert();
const SPARE: Style = AnsiColor::Red.on_default().bold();

pub fn styled(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

/// The text in colour. The parenthesis at the `cursor`, if any, and its partner stand out.
pub fn highlighted(
    text: &str,
    cursor: Option<usize>,
    is_operator: impl Fn(&str) -> bool,
) -> String {
    let root = syntax::parse(text);
    let touches_cursor = |token: &Token| match token.kind {
        TokenKind::Open => Some(token.range.start) == cursor,
        TokenKind::Close => Some(token.range.end) == cursor,
        _ => false,
    };
    let list_at_cursor = root.tokens().find(touches_cursor).map(|token| token.node);

    let (mut shown, mut done) = (String::new(), 0);
    for token in root.tokens() {
        let (word, range) = (token.text(), &token.range);
        let is_matched = token.partner().is_some();
        let style = match token.role() {
            None if is_matched && Some(&token.node) == list_at_cursor.as_ref() => MATCHED,
            None if !is_matched && token.kind == TokenKind::Close => SPARE,
            Some(Role::Comment) => FAINT,
            Some(Role::String) => STRING,
            Some(Role::Keyword) => KEYWORD,
            Some(Role::Constant) => CONSTANT,
            Some(Role::Head) if is_operator(word) => OPERATOR,
            _ => continue,
        };
        shown += &text[done..range.start];
        shown += &styled(word, style);
        done = range.end;
    }
    shown + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parentheses_in_strings_do_not_match() {
        let (open, close) = (styled("(", MATCHED), styled(")", MATCHED));
        let expected = format!("{open}f {}{close}{}", styled("\")\"", STRING), styled(")", SPARE));
        assert_eq!(highlighted("(f \")\"))", Some(7), |_| false), expected);
    }
}
