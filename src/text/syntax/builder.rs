//! Finds how tokens nest. This is the only code that pairs parentheses in a text.

use std::ops::Range;

use super::lexer::{TokenKind, lex};
use crate::data::source::{SyntaxEntry, SyntaxKind};

/// It takes a pass over the rest of the text to learn that a form is never closed. So after this
/// many such forms, the next one is left to run to the end.
const MOST_RECOVERIES: usize = 20;

/// A node whose end has not been met yet.
struct OpenNode {
    index: usize,
    /// How many more forms complete it. A list waits for its parenthesis instead.
    forms_wanted: Option<u8>,
}

/// The first entry is the root, which is never among the open nodes.
struct Builder {
    entries: Vec<SyntaxEntry>,
    open: Vec<OpenNode>,
}

impl Default for Builder {
    fn default() -> Builder {
        let kind = SyntaxKind::Root;
        let root = SyntaxEntry { kind, is_closed: true, start: 0, end: 0, parent: 0, after: 1 };
        Builder { entries: vec![root], open: Vec::new() }
    }
}

/// The nodes of a text, each before those inside it.
pub(super) fn build(text: &str) -> Vec<SyntaxEntry> {
    let mut builder = Builder::default();
    builder.add_text(text, 0);
    for _ in 0..MOST_RECOVERIES {
        let Some(&OpenNode { index, .. }) = builder.open.first() else { break };
        let start = builder.entries[index].start as usize;
        let Some(newline) = end_of_unclosed_form(text, start) else { break };
        builder.entries.truncate(index);
        builder.open.clear();
        builder.add_text(&text[..newline], start);
        builder.leave_unclosed(newline);
        builder.add_text(text, newline);
    }
    builder.leave_unclosed(text.len());
    builder.end(0, text.len(), true);
    builder.entries
}

/// A top-level form that is never closed is taken to end before the next list in column 0 that is
/// a definition or follows a blank line. A lost `"` hides that list, so tokens are no help here.
fn end_of_unclosed_form(text: &str, start: usize) -> Option<usize> {
    let mut newlines = text[start..].match_indices("\n(").map(|(offset, _)| start + offset);
    newlines.find(|&newline| {
        let next_word = text.get(newline + 2..newline + 5).unwrap_or_default();
        next_word.eq_ignore_ascii_case("def") || text[..newline].ends_with('\n')
    })
}

impl Builder {
    fn add_text(&mut self, text: &str, start: usize) {
        for (kind, range) in lex(text, start) {
            self.add_token(kind, range);
        }
    }

    fn add_token(&mut self, kind: TokenKind, range: Range<usize>) {
        match kind {
            TokenKind::Open => self.begin(SyntaxKind::List, range, None),
            TokenKind::Prefix => self.begin(SyntaxKind::Prefixed, range, Some(1)),
            TokenKind::Conditional => self.begin(SyntaxKind::Conditional, range, Some(2)),
            TokenKind::Unfinished => self.begin(SyntaxKind::Unfinished, range, None),
            TokenKind::Comment => self.push(SyntaxKind::Comment, range),
            TokenKind::Close => self.close_list(range),
            TokenKind::Atom => self.add_form(SyntaxKind::Atom, range),
            TokenKind::String => self.add_form(SyntaxKind::String, range),
        }
    }

    fn push(&mut self, kind: SyntaxKind, range: Range<usize>) {
        self.entries.push(SyntaxEntry {
            kind,
            is_closed: true,
            start: range.start as u32,
            end: range.end as u32,
            parent: self.open.last().map_or(0, |parent| parent.index as u32),
            after: self.entries.len() as u32 + 1,
        });
    }

    fn begin(&mut self, kind: SyntaxKind, range: Range<usize>, forms_wanted: Option<u8>) {
        self.push(kind, range);
        self.open.push(OpenNode { index: self.entries.len() - 1, forms_wanted });
    }

    fn end(&mut self, index: usize, end: usize, is_closed: bool) {
        let after = self.entries.len() as u32;
        self.entries[index] =
            SyntaxEntry { end: end as u32, after, is_closed, ..self.entries[index] };
    }

    fn add_form(&mut self, kind: SyntaxKind, range: Range<usize>) {
        self.push(kind, range.clone());
        self.complete_prefixes(range.end);
    }

    /// Ends each prefix that was waiting for the form that has just ended.
    fn complete_prefixes(&mut self, end: usize) {
        while let Some(OpenNode { index, forms_wanted: Some(count) }) = self.open.last_mut() {
            *count -= 1;
            if *count > 0 {
                return;
            }
            let index = *index;
            self.open.pop();
            self.end(index, end, true);
        }
    }

    fn close_list(&mut self, closer: Range<usize>) {
        // In `(a ')`, the quote gets no form.
        while let Some(prefix) = self.open.pop_if(|node| node.forms_wanted.is_some()) {
            self.end(prefix.index, closer.start, true);
        }
        match self.open.pop() {
            Some(list) => {
                self.end(list.index, closer.end, true);
                self.complete_prefixes(closer.end);
            }
            None => self.push(SyntaxKind::SpareCloser, closer),
        }
    }

    fn leave_unclosed(&mut self, end: usize) {
        while let Some(node) = self.open.pop() {
            self.end(node.index, end, false);
        }
    }
}

/// Finds the first whole form of a text that grows a line at a time, and looks at each line once.
#[derive(Default)]
pub struct FormFinder {
    builder: Builder,
    /// Where the first token starts that has not been added.
    offset: usize,
    form_start: Option<usize>,
    /// How far the text has been searched for the end of an unfinished token, if it ends in one.
    unfinished_to: Option<usize>,
}

impl FormFinder {
    /// `text` must start with what the last call was given. A spare `)` counts as a form.
    pub fn find(&mut self, text: &str) -> Option<Range<usize>> {
        if let Some(searched) = self.unfinished_to
            && !text[searched..].contains(['"', '“', '”', '|'])
        {
            self.unfinished_to = Some(text.len());
            return None;
        }
        self.unfinished_to = None;
        for (kind, range) in lex(text, self.offset) {
            if kind == TokenKind::Unfinished {
                self.unfinished_to = Some(text.len());
                return None;
            }
            self.offset = range.end;
            if kind != TokenKind::Comment {
                let start = *self.form_start.get_or_insert(range.start);
                self.builder.add_token(kind, range);
                if self.builder.open.is_empty() {
                    return Some(start..self.offset);
                }
            }
        }
        None
    }

    /// Whether the text so far ends inside a string or a block comment.
    pub fn ends_in_text(&self) -> bool {
        self.unfinished_to.is_some()
    }

    /// Whether the text so far holds only white space and finished comments.
    pub fn is_blank(&self) -> bool {
        self.form_start.is_none() && self.unfinished_to.is_none()
    }
}

/// The first whole form of a text. Nothing after it is looked at.
pub fn first_form(text: &str) -> Option<Range<usize>> {
    FormFinder::default().find(text)
}
