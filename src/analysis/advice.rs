//! What to do about a mistake: a hint in words, and the lines as they would be if it were followed.

use std::ops::Range;
use std::rc::Rc;

use crate::data::error::diagnostic::{Diagnostic, MendedLines};
use crate::data::source::Source;
use crate::text::syntax::SyntaxNode;

/// A range of a source, and what should stand there.
pub type Edit = (Range<usize>, String);

pub fn insertion(offset: usize, text: &str) -> Edit {
    (offset..offset, text.to_owned())
}

/// Of the parenthesis at `offset`.
pub fn removal(offset: usize) -> Edit {
    (offset..offset + 1, String::new())
}

#[derive(Clone, Default)]
pub struct Advice {
    pub hint: String,
    /// It is shown only once it has been tried.
    pub mend: Option<Mend>,
}

impl<T: Into<String>> From<T> for Advice {
    fn from(hint: T) -> Advice {
        Advice { hint: hint.into(), mend: None }
    }
}

/// Some edits to one source. There is at least one, they are in order, and none adds or removes
/// a line.
#[derive(Clone)]
pub struct Mend {
    pub source: Rc<Source>,
    pub edits: Vec<Edit>,
}

impl Mend {
    /// From the start of the first edit to the end of the last.
    pub fn extent(&self) -> Range<usize> {
        self.edits[0].0.start..self.edits[self.edits.len() - 1].0.end
    }

    /// The mended form of a part of the source that has all the edits.
    pub fn applied_to(&self, range: Range<usize>) -> String {
        edited(&self.source.text, range, &self.edits)
    }

    /// Puts the mended lines in a report.
    pub fn show_in(&self, diagnostic: &mut Diagnostic) {
        let is_elsewhere = diagnostic.span.as_ref().is_none_or(|at| at.source != self.source.name);
        diagnostic.mended_source = is_elsewhere.then(|| self.source.name.clone());
        diagnostic.mend = self.lines();
    }

    pub fn lines(&self) -> Vec<MendedLines> {
        let text = self.source.text.as_str();
        let line = |offset| self.source.line_at(offset).0;
        let mended_lines = |edits: &[Edit]| {
            let (first_line, start) = self.source.line_at(edits[0].0.start);
            let last_edited = edits[edits.len() - 1].0.end;
            let end = last_edited + text[last_edited..].lines().next().map_or(0, str::len);
            MendedLines {
                numbers: first_line..=line(last_edited),
                lines: edited(text, start..end, edits).split('\n').map(str::to_owned).collect(),
            }
        };
        let sharing_lines = self.edits.chunk_by(|one, next| line(one.0.end) == line(next.0.start));
        sharing_lines.map(mended_lines).collect()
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
        vec![insertion(self.range.start, before), insertion(self.range.end, after)]
    }

    /// For a list, the edit that adds some text before its closing parenthesis.
    pub fn extended(&self, text: &str) -> Vec<Edit> {
        vec![insertion(self.range.end - usize::from(self.is_closed()), text)]
    }

    /// A hint, with the edits to this node's source that follow it.
    pub fn advise(&self, hint: impl Into<String>, mut edits: Vec<Edit>) -> Advice {
        edits.sort_by_key(|(range, _)| range.start);
        let mend = (!edits.is_empty()).then(|| Mend { source: Rc::clone(&self.source), edits });
        Advice { hint: hint.into(), mend }
    }
}
