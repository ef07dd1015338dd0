//! What an editor needs to know about half-typed Lisp: whether it is whole, and which call the
//! cursor is in.

use crate::data::source::SyntaxKind;
use crate::text::syntax::{SyntaxNode, parse};

/// Whether the text holds only whole forms, so that Enter should run it.
pub fn is_whole(text: &str) -> bool {
    parse(text).elements().all(|form| form.is_closed())
}

/// The operators of the calls that the text ends in, innermost first. One that is still being
/// typed does not count.
pub fn operators(text: &str) -> impl Iterator<Item = &str> {
    let heads = parse(text).lists_around(text.len()).filter_map(|list| list.element(0));
    heads.filter(|head| head.range.end < text.len()).map(|head| &text[head.range])
}

/// The innermost node that the text ends with.
pub fn node_at_end(text: &str) -> SyntaxNode {
    parse(text).node_at(text.len().saturating_sub(1))
}

/// Whether the text ends inside a string or a block comment, where a new line is not indented.
pub fn ends_in_text(text: &str) -> bool {
    node_at_end(text).kind() == SyntaxKind::Unfinished
}

/// The top-level form that the cursor is in, or else the one before it, if that is whole.
pub fn form_near(root: &SyntaxNode, cursor: usize) -> Option<SyntaxNode> {
    let begun = root.elements().take_while(|form| form.range.start <= cursor);
    begun.last().filter(SyntaxNode::is_closed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enter_runs_only_whole_forms() {
        for whole in ["", "1", "(a) (b) ; (", "(a))", "\"(\"", "#\\("] {
            assert!(is_whole(whole), "{whole}");
        }
        for part in ["(", "(a) (b", "\"a", "'", "#| a", "(a ; )"] {
            assert!(!is_whole(part), "{part}");
        }
    }

    #[test]
    fn the_calls_around_the_cursor_are_found() {
        assert_eq!(
            operators("(mapcar (f 1) (subseq x (ca").collect::<Vec<_>>(),
            ["subseq", "mapcar"]
        );
    }
}
