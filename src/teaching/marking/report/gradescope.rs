//! Gradescope's `results.json`, for one hand-in: a test for each part.
//!
//! A student sees the scores at once. A test with diffs waits until the marks are published.

use serde_json::json;

use super::{describe_failures, describe_score, describe_skipped, part_heading, total_out_of};
use crate::teaching::marking::marks::{Marks, PartMarks, rounded};
use crate::teaching::marking::measure::rankings;

pub fn render(marks: &Marks) -> String {
    let test = |part: &PartMarks| {
        let diffs = describe_failures(part);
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
    // Gradescope hides its own total while any test is hidden.
    let most = marks.parts.iter().map(|earned| earned.part.marks).sum();
    let total = [format!("Total: {}", total_out_of(marks, most))];
    let lines =
        total.into_iter().chain(marks.parts.iter().map(part_heading)).chain(marks.safe_notes());
    let leaderboard = rankings(std::slice::from_ref(marks)).into_iter().filter_map(|ranking| {
        let (_, _, figure) =
            ranking.places.first().filter(|_| !marks.parts[ranking.part].part.is_hidden)?;
        let order = if ranking.is_lower_better { "asc" } else { "desc" };
        Some(json!({ "name": ranking.label, "value": figure, "order": order }))
    });
    let output =
        lines.chain([describe_skipped(marks.skipped_forms())]).collect::<Vec<_>>().join("\n");
    let results = json!({
        "score": rounded(marks.score()),
        "output": output.trim(),
        "output_format": "text",
        "leaderboard": leaderboard.collect::<Vec<_>>(),
        "tests": marks.parts.iter().filter_map(test).collect::<Vec<_>>(),
    });
    format!("{results:#}\n")
}

/// For a run that could give no mark. Gradescope shows nothing of a file that has no score at all,
/// so there is one test, out of 0, which says that it is no mark.
pub fn render_fault(cause: &str) -> String {
    let message = "This could not be marked, through no fault of yours. Please tell your teacher.";
    let results = json!({
        "output": message,
        "output_format": "text",
        "tests": [{
            "name": "Not marked",
            "score": 0,
            "max_score": 0,
            "status": "failed",
            "output": message,
        }],
        "extra_data": { "cause": cause },
    });
    format!("{results:#}\n")
}
