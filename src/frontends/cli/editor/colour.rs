//! Colour for the text being typed, and the matching of parentheses.

use anstyle::{AnsiColor, Style};

use crate::frontends::editing::syntax::partners;
use crate::text::reader::scan::{self, Kind, Role, Token};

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
    let tokens: Vec<Token> = scan::tokens(text, 0).collect();
    let partners = partners(&tokens);
    let touches_cursor = |token: &Token| match token.kind {
        Kind::Close => Some(token.range.end) == cursor,
        kind => kind == Kind::Open && Some(token.range.start) == cursor,
    };
    let pair =
        tokens.iter().position(touches_cursor).and_then(|index| Some([index, partners[index]?]));

    let (mut shown, mut done) = (String::new(), 0);
    for (index, token @ Token { kind, range }) in tokens.iter().enumerate() {
        let word = &text[range.clone()];
        let style = match token.role(text) {
            _ if pair.is_some_and(|pair| pair.contains(&index)) => MATCHED,
            None if *kind == Kind::Close && partners[index].is_none() => SPARE,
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
