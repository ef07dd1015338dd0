//! What `check` finds, and its mends as quick fixes.

use serde_json::{Value as Json, json};

use super::analysis::Analysis;
use super::document::{Document, Stretch};
use crate::data::error::diagnostic::{Diagnostic, MendedLines, Severity};

pub fn all(analysis: &Analysis) -> Vec<Json> {
    analysis.findings.iter().map(|own| describe(&analysis.document, own)).collect()
}

fn stretch(document: &Document, finding: &Diagnostic) -> Stretch {
    document.stretch(&finding.span.as_ref().map_or(0..0, |span| {
        // A whole definition underlined would hide everything else.
        let end = document.offset_of_point(span.end).min(document.line(span.start.line - 1).end);
        document.offset_of_point(span.start)..end
    }))
}

fn describe(document: &Document, finding: &Diagnostic) -> Json {
    let hint = finding.hint.as_ref().map(|hint| format!("\nHint: {hint}")).unwrap_or_default();
    json!({
        "range": stretch(document, finding),
        "severity": match finding.severity {
            Severity::Error => 1,
            Severity::Warning => 2,
            Severity::Note => 3,
        },
        "code": finding.kind,
        "source": "courselisp",
        "message": format!("{}{hint}", finding.message),
    })
}

/// Those for the findings on the lines of `selection`.
pub fn quick_fixes(analysis: &Analysis, selection: Stretch) -> Json {
    let document = &*analysis.document;
    let edit = |MendedLines { numbers, lines }: &MendedLines| {
        let [first, last] = [numbers.start(), numbers.end()].map(|own| document.line(own - 1));
        document.edit(&(first.start..last.end), &lines.join("\n"))
    };
    let is_selected = |finding: &&Diagnostic| {
        (selection.start.line..=selection.end.line).contains(&stretch(document, finding).start.line)
    };
    let fix = |finding: &Diagnostic| {
        let edits: Json = finding.mend.iter().map(edit).collect();
        json!({
            "title": format!("Mend: {}", finding.hint.as_ref().unwrap_or(&finding.message)),
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [describe(document, finding)],
            "edit": { "changes": { &document.uri: edits } },
        })
    };
    analysis
        .findings
        .iter()
        .filter(|own| !own.mend.is_empty())
        .filter(is_selected)
        .map(fix)
        .collect()
}
