//! A tree as a row of tokens, for work that goes through a text from left to right.

use std::ops::Range;

use super::{SyntaxNode, TokenKind};
use crate::data::number::{self, FloatFormat};
use crate::data::source::SyntaxKind;

#[derive(Clone)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
    /// The node that it is, or that it opens or closes.
    pub node: SyntaxNode,
}

/// What a token is, for the purpose of colouring it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Comment,
    String,
    Keyword,
    /// A number or a character.
    Constant,
    /// The first element of a list.
    Head,
}

impl SyntaxNode {
    /// Its tokens, in the order written. Only white space lies between them.
    pub fn tokens(&self) -> impl Iterator<Item = Token> + use<> {
        let mut nodes = self.descendants().filter_map(Token::first_of).peekable();
        let mut closers: Vec<Token> = Vec::new();
        std::iter::from_fn(move || {
            let next_start = nodes.peek().map_or(usize::MAX, |next| next.range.start);
            if let Some(closer) = closers.pop_if(|closer| closer.range.start < next_start) {
                return Some(closer);
            }
            let token = nodes.next()?;
            if let Some(range) = token.partner() {
                closers.push(Token { kind: TokenKind::Close, range, node: token.node.clone() });
            }
            Some(token)
        })
    }
}

impl Token {
    fn first_of(node: SyntaxNode) -> Option<Token> {
        let (kind, length) = match node.kind() {
            SyntaxKind::Root => return None,
            SyntaxKind::List => (TokenKind::Open, 1),
            SyntaxKind::SpareCloser => (TokenKind::Close, 1),
            SyntaxKind::Prefixed => (TokenKind::Prefix, node.prefix().len()),
            SyntaxKind::Conditional => (TokenKind::Conditional, node.prefix().len()),
            SyntaxKind::Atom => (TokenKind::Atom, node.range.len()),
            SyntaxKind::String => (TokenKind::String, node.range.len()),
            SyntaxKind::Comment => (TokenKind::Comment, node.range.len()),
            SyntaxKind::Unfinished => (TokenKind::Unfinished, node.range.len()),
        };
        Some(Token { kind, range: node.range.start..node.range.start + length, node })
    }

    pub fn text(&self) -> &str {
        &self.node.source.text[self.range.clone()]
    }

    /// For a parenthesis, the one that matches it.
    pub fn partner(&self) -> Option<Range<usize>> {
        let Range { start, end } = self.node.range;
        match self.kind {
            _ if !self.node.is_list() || !self.node.is_closed() => None,
            TokenKind::Open => Some(end - 1..end),
            _ => Some(start..start + 1),
        }
    }

    pub fn role(&self) -> Option<Role> {
        let word = self.text();
        Some(match self.kind {
            TokenKind::Comment => Role::Comment,
            TokenKind::String | TokenKind::Unfinished => Role::String,
            TokenKind::Atom if word.starts_with(':') => Role::Keyword,
            TokenKind::Atom if word.starts_with("#\\") || is_number(word) => Role::Constant,
            TokenKind::Atom if self.node.is_head() => Role::Head,
            _ => return None,
        })
    }
}

/// Nobody types a longer number than this, and parsing one takes more than linear time.
const LONGEST_NUMBER: usize = 100;

pub(super) fn is_number(word: &str) -> bool {
    word.len() < LONGEST_NUMBER
        && matches!(number::parse(word, 10, FloatFormat::Single), Ok(Some(_)))
}
