//! Indentation, as `--fmt` and the prompt have it.

use std::ops::RangeInclusive;

use serde_json::{Value as Json, json};

use super::document::Document;
use super::transport;
use crate::analysis::indent::{self, Margin};
use crate::frontends::editing::syntax;
use crate::text::reader::scan::Kind;

/// Indentation that shows a misplaced parenthesis is left as it is, and the user is told why.
pub fn format(document: &Document, lines: RangeInclusive<usize>) -> Json {
    let doubt =
        indent::doubts(&document.text).into_iter().find(|own| lines.contains(&(own.line - 1)));
    let reason = match (indent::margins(&document.text), doubt) {
        (Err(imbalance), _) => imbalance.to_string(),
        (_, Some(doubt)) => format!("a parenthesis may be misplaced: {doubt}"),
        (Ok(margins), None) => {
            let chosen = margins.into_iter().filter(|own| lines.contains(&(own.line - 1)));
            return chosen.map(|margin| edit(document, margin)).collect();
        }
    };
    let message = format!("The indentation is left alone, because {reason}");
    transport::notify("window/showMessage", json!({ "type": 2, "message": message }));
    json!([])
}

/// For a line that has just been started, in a file that need not balance.
pub fn indent_line(document: &Document, index: usize) -> Json {
    let line = document.line(index);
    let (before, text) = (&document.text[..line.start], &document.text[line]);
    if syntax::token_at_end(before).is_some_and(|token| token.kind == Kind::Unfinished) {
        return json!([]);
    }
    let old_length = text.len() - text.trim_start_matches([' ', '\t']).len();
    let line = index.saturating_add(1);
    json!([edit(document, Margin { line, old_length, spaces: indent::after(before, 0) })])
}

fn edit(document: &Document, margin: Margin) -> Json {
    let start = document.line(margin.line - 1).start;
    document.edit(&(start..start + margin.old_length), &" ".repeat(margin.spaces))
}
