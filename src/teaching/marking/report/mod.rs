//! The reports of a marking run: one file for each format.

pub mod feedback;
pub mod gradescope;
pub mod html;
#[cfg(not(target_family = "wasm"))]
pub mod junit;
pub mod summary;

use super::marks::{Marks, PartMarks, rounded};
use super::verdict::Verdict;

const DIFF_KEY: &str = "In a diff, - marks what was expected and + what the hand-in gave.";

/// `3 / 4`.
fn out_of(score: f64, most: f64) -> String {
    format!("{} / {}", rounded(score), rounded(most))
}

/// A student's total out of the most, or that there is none.
fn total_out_of(marks: &Marks, most: f64) -> String {
    marks.total().map_or("not marked".into(), |total| out_of(total, most))
}

/// `getline: 2 / 3`.
fn part_heading(marks: &PartMarks) -> String {
    let most = marks.part.marks;
    let score = marks.score().map(|score| out_of(score, most));
    let score = score.unwrap_or_else(|| format!("not yet marked, out of {}", rounded(most)));
    format!("{}: {score}", marks.part.name)
}

/// What there is to say about a part's score, a line for each thing.
pub fn describe_score(marks: &PartMarks) -> String {
    let comment = (!marks.comment.is_empty()).then(|| format!("Comment: {}", marks.comment));
    let remarks = marks.explanation().into_iter().chain(marks.remark.clone());
    remarks.map(|remark| format!("Note: {remark}")).chain(comment).map(|line| line + "\n").collect()
}

/// Each example that failed, as it was typed and with its diff.
fn describe_failures(verdicts: &[Verdict]) -> String {
    let failed = verdicts.iter().filter(|verdict| !verdict.passed);
    failed.map(|verdict| verdict.report.as_str()).collect::<Vec<_>>().join("\n")
}

fn describe_skipped_forms(marks: &Marks) -> String {
    let describe = |report| format!("This top-level form was skipped:\n{report}\n");
    marks.skipped_forms().map(describe).collect()
}

/// What went wrong in loading the hand-in and setting up. It costs no marks by itself.
pub fn describe_set_up(marks: &Marks) -> String {
    let stopped = marks.set_up.iter().filter(|verdict| verdict.trouble.is_some());
    let reports: Vec<&str> = stopped.map(|verdict| verdict.report.as_str()).collect();
    (describe_skipped_forms(marks) + &reports.join("\n")).trim_end().to_owned()
}
