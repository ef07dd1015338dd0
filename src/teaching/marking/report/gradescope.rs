//! Gradescope's `results.json`, for one hand-in: a test for each part.

use serde_json::json;

use super::{describe_failures, describe_set_up};
use crate::teaching::marking::marks::{Marks, rounded};
use crate::teaching::marking::scheme::{Part, Scheme};

pub fn render(scheme: &Scheme, marks: &Marks) -> String {
    let test = |part: &Part| {
        let output = if marks.verdicts.is_empty() {
            marks.note()
        } else {
            describe_failures(scheme, marks, part)
        };
        json!({
            "name": part.name,
            "score": rounded(marks.score_for(part)),
            "max_score": part.marks,
            "status": if marks.has_passed_all(part) { "passed" } else { "failed" },
            "output": output,
            "output_format": "text",
        })
    };
    let results = json!({
        "score": rounded(marks.score),
        "output": format!("{}\n{}", marks.note(), describe_set_up(scheme, marks)).trim(),
        "output_format": "text",
        "tests": scheme.parts.iter().map(test).collect::<Vec<_>>(),
    });
    format!("{results:#}\n")
}
