//! What to do about a mistake: a hint in words, and the lines as they would be if it were followed.

use std::ops::Range;

use crate::data::error::diagnostic::MendedLines;
use crate::text::syntax::SyntaxNode;

/// A range of a source, and what should stand there.
pub type Edit = (Range<usize>, String);

#[derive(Clone, Default)]
pub struct Advice {
    pub hint: String,
    pub mend: Vec<MendedLines>,
}

impl<T: Into<String>> From<T> for Advice {
    fn from(hint: T) -> Advice {
        Advice { hint: hint.into(), mend: Vec::new() }
    }
}

/// The `range` of a text, after some edits inside it that do not overlap.
pub fn edited(text: &str, range: Range<usize>, edits: &[Edit]) -> String {
    let mut in_order: Vec<&Edit> = edits.iter().collect();
    in_order.sort_by_key(|(replaced, _)| replaced.start);
    let mut result = String::new();
    let mut copied_to = range.start;
    for (replaced, replacement) in in_order {
        result.extend([&text[copied_to..replaced.start], replacement]);
        copied_to = replaced.end;
    }
    result + &text[copied_to..range.end]
}

impl SyntaxNode {
    pub fn replaced(&self, text: impl Into<String>) -> Vec<Edit> {
        vec![(self.range.clone(), text.into())]
    }

    pub fn wrapped(&self, before: &str, after: &str) -> Vec<Edit> {
        let Range { start, end } = self.range;
        vec![(start..start, before.to_owned()), (end..end, after.to_owned())]
    }

    /// For a list, the edit that adds some text before its closing parenthesis.
    pub fn extended(&self, text: &str) -> Vec<Edit> {
        let closer = self.range.end - usize::from(self.is_closed());
        vec![(closer..closer, text.to_owned())]
    }

    /// A hint, with the lines of this node's source as they are after some edits.
    pub fn advise(&self, hint: impl Into<String>, mut edits: Vec<Edit>) -> Advice {
        let text = self.source.text.as_str();
        let line = |offset| self.source.line_at(offset).0;
        let mended_lines = |edits: &[Edit]| {
            let (first_line, start) = self.source.line_at(edits[0].0.start);
            let last_edited = edits[edits.len() - 1].0.end;
            let end = last_edited + text[last_edited..].lines().next().map_or(0, str::len);
            MendedLines {
                numbers: first_line..=line(last_edited),
                lines: edited(text, start..end, edits).lines().map(str::to_owned).collect(),
            }
        };
        edits.sort_by_key(|(range, _)| range.start);
        let sharing_lines = edits.chunk_by(|one, next| line(one.0.end) == line(next.0.start));
        Advice { hint: hint.into(), mend: sharing_lines.map(mended_lines).collect() }
    }
}
