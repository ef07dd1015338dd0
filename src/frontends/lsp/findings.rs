//! What `check` finds, and its mends as quick fixes.

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, DiagnosticSeverity, NumberOrString, Range,
    WorkspaceEdit,
};

use super::analysis::Analysis;
use super::document::Document;
use crate::data::error::diagnostic::{Diagnostic, MendedLines, Severity};

pub fn all(analysis: &Analysis) -> Vec<lsp_types::Diagnostic> {
    analysis.findings.iter().map(|finding| describe(&analysis.document, finding)).collect()
}

/// Only its first line, since a whole definition underlined would hide everything else.
pub fn range(document: &Document, finding: &Diagnostic) -> Range {
    let Some(span) = &finding.span else { return Range::default() };
    let end = document.offset_of_point(span.end).min(document.line(span.start.line - 1).end);
    document.range(&(document.offset_of_point(span.start)..end))
}

fn describe(document: &Document, finding: &Diagnostic) -> lsp_types::Diagnostic {
    let hint = finding.hint.as_ref().map(|hint| format!("\nHint: {hint}")).unwrap_or_default();
    lsp_types::Diagnostic {
        range: range(document, finding),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(finding.kind.into())),
        source: Some("courselisp".into()),
        message: format!("{}{hint}", finding.message),
        ..Default::default()
    }
}

/// Those for the findings on the lines of `selection`.
pub fn quick_fixes(analysis: &Analysis, selection: Range) -> Vec<CodeActionOrCommand> {
    let document = &*analysis.document;
    let lines = selection.start.line..=selection.end.line;
    let mendable = analysis.findings.iter().filter(|finding| !finding.mend.is_empty());
    let selected = mendable.filter(|finding| lines.contains(&range(document, finding).start.line));
    selected.map(|finding| quick_fix(document, finding).into()).collect()
}

fn quick_fix(document: &Document, finding: &Diagnostic) -> CodeAction {
    let edit = |MendedLines { numbers, lines }: &MendedLines| {
        let (first, last) = (document.line(numbers.start() - 1), document.line(numbers.end() - 1));
        document.edit(&(first.start..last.end), &lines.join("\n"))
    };
    let edits = finding.mend.iter().map(edit).collect();
    CodeAction {
        title: format!("Mend: {}", finding.hint.as_ref().unwrap_or(&finding.message)),
        kind: Some(CodeActionKind::QUICKFIX),
        is_preferred: Some(true),
        diagnostics: Some(vec![describe(document, finding)]),
        edit: Some(WorkspaceEdit::new([(document.uri.clone(), edits)].into())),
        ..Default::default()
    }
}
