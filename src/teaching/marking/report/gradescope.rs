//! Gradescope's `results.json`, for one hand-in: a test for each part.
//!
//! A student sees the scores at once. A test with diffs waits until the marks are published.

use serde_json::json;

use super::{describe_failures, describe_score, describe_skipped_forms, part_heading};
use crate::teaching::marking::marks::{Marks, PartMarks, rounded};

pub fn render(marks: &Marks) -> String {
    let test = |part: &PartMarks| {
        let diffs = describe_failures(part.open_verdicts());
        let output = match part.verdicts.is_empty() && !part.part.is_by_hand {
            true => marks.notes.join("; "),
            false => describe_score(part) + &diffs,
        };
        Some(json!({
            "name": part.part.name,
            "score": rounded(part.score()?),
            "max_score": part.part.marks,
            "status": if part.is_full() { "passed" } else { "failed" },
            "output": output,
            "output_format": "text",
            "visibility": if diffs.is_empty() { "visible" } else { "after_published" },
        }))
    };
    let lines = marks.parts.iter().map(part_heading).chain(marks.safe_notes());
    let output = lines.chain([describe_skipped_forms(marks)]).collect::<Vec<_>>().join("\n");
    let results = json!({
        "score": rounded(marks.score()),
        "output": output.trim(),
        "output_format": "text",
        "tests": marks.parts.iter().filter_map(test).collect::<Vec<_>>(),
    });
    format!("{results:#}\n")
}

/// For a run that could give no mark. It has no score, since a 0 would be taken for one.
pub fn render_fault(cause: &str) -> String {
    let results = json!({
        "output": "This could not be marked, through no fault of yours. Please tell your teacher.",
        "output_format": "text",
        "extra_data": { "cause": cause },
    });
    format!("{results:#}\n")
}
