//! Indentation, as `--fmt` and the prompt have it.

use std::ops::RangeInclusive;

use lsp_types::notification::ShowMessage;
use lsp_types::{MessageType, ShowMessageParams, TextEdit};

use super::analysis::Analysis;
use super::document::Document;
use super::{findings, transport};
use crate::analysis::indent::{self, Margin};
use crate::frontends::editing::cursor;

/// Indentation that shows a misplaced parenthesis is left as it is, and the user is told why.
pub fn format(analysis: &Analysis, lines: RangeInclusive<u32>) -> Vec<TextEdit> {
    let document = &analysis.document;
    let mut misplaced = analysis.misplaced.iter();
    let misplaced =
        misplaced.find(|found| lines.contains(&findings::range(document, found).start.line));
    let reason = match (indent::margins(&document.root), misplaced) {
        (Err(imbalance), _) => imbalance.to_string(),
        (_, Some(misplaced)) => misplaced.message.clone(),
        (Ok(margins), None) => {
            let edits = margins.into_iter().map(|margin| edit(document, margin));
            return edits.filter(|edit| lines.contains(&edit.range.start.line)).collect();
        }
    };
    let message = format!("The indentation is left alone, because {reason}");
    transport::notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    Vec::new()
}

/// For a line that has just been started, in a file that need not balance.
pub fn indent_line(document: &Document, index: u32) -> Option<TextEdit> {
    let line = document.line(index as usize);
    let (before, text) = (&document.text()[..line.start], &document.text()[line]);
    if cursor::ends_in_text(before) {
        return None;
    }
    let old_length = text.len() - text.trim_start_matches([' ', '\t']).len();
    let margin = Margin { line: index as usize + 1, old_length, spaces: indent::after(before, 0) };
    Some(edit(document, margin))
}

fn edit(document: &Document, margin: Margin) -> TextEdit {
    let start = document.line(margin.line - 1).start;
    document.edit(&(start..start + margin.old_length), &" ".repeat(margin.spaces))
}
