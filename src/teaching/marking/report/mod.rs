//! The reports of a marking run: one file for each format.

pub mod feedback;
pub mod gradescope;
#[cfg(not(target_family = "wasm"))]
pub mod html;
#[cfg(not(target_family = "wasm"))]
pub mod junit;
pub mod summary;

use super::marks::{Marks, PartMarks, rounded};
use super::verdict::Verdict;

const DIFF_KEY: &str = "In a diff, a line with - was expected, and a line with + is yours.";

/// `3 / 4`.
fn out_of(score: f64, most: f64) -> String {
    format!("{} / {}", rounded(score), rounded(most))
}

/// A student's total out of the most, or that there is none.
pub fn total_out_of(marks: &Marks, most: f64) -> String {
    marks.total().map_or("not marked".into(), |total| out_of(total, most))
}

/// `getline: 2 / 3`.
pub fn part_heading(marks: &PartMarks) -> String {
    let most = marks.part.marks;
    let score = marks.score().map(|score| out_of(score, most));
    let score = score.unwrap_or_else(|| format!("not yet marked, out of {}", rounded(most)));
    format!("{}: {score}", marks.part.name)
}

/// What the examiner has to say about a part's score, a line for each thing.
fn describe_notes(marks: &PartMarks) -> String {
    let remarks = marks.explanation().into_iter().chain(marks.remarks.clone());
    remarks.map(|remark| format!("Note: {remark}\n")).collect()
}

/// The same, and then what people have said.
pub fn describe_score(marks: &PartMarks) -> String {
    let mut text = describe_notes(marks);
    for (points, item) in &marks.by_hand.items {
        let points = points.map_or(String::new(), |points| format!(" ({points:+})"));
        text += &format!("Comment: {item}{points}\n");
    }
    if !marks.by_hand.comment.is_empty() {
        text += &format!("Comment: {}\n", marks.by_hand.comment);
    }
    text
}

/// Each step that failed: its index, its diff if its verdict is among those `shown`, and its hint.
pub fn failed_steps(marks: &PartMarks, shown: &[Verdict]) -> impl Iterator<Item = (usize, String)> {
    let describe = |step: usize| {
        let hint = marks.steps[step].hint.iter().map(|hint| format!("Hint: {hint}\n"));
        let diff = shown.get(step).map(|verdict| verdict.report.clone());
        (step, String::from_iter(diff.into_iter().chain(hint)))
    };
    let failed = (0..marks.verdicts.len()).filter(|step| !marks.has_passed(*step));
    failed.map(describe).filter(|(_, text)| !text.is_empty())
}

pub fn failures(marks: &PartMarks, shown: &[Verdict]) -> Vec<String> {
    failed_steps(marks, shown).map(|(_, text)| text).collect()
}

/// What the student may be shown of the steps that failed.
fn describe_failures(marks: &PartMarks) -> String {
    failures(marks, marks.open_verdicts()).join("\n")
}

pub fn describe_skipped<'a>(reports: impl IntoIterator<Item = &'a String>) -> String {
    reports
        .into_iter()
        .map(|report| format!("This top-level form was skipped:\n{report}\n"))
        .collect()
}

/// What went wrong in loading the hand-in and setting up. It costs no marks by itself.
pub fn describe_set_up(marks: &Marks) -> String {
    let stopped = marks.set_up.iter().filter(|verdict| verdict.trouble.is_some());
    let reports: Vec<&str> = stopped.map(|verdict| verdict.report.as_str()).collect();
    (describe_skipped(marks.skipped_forms()) + &reports.join("\n")).trim_end().to_owned()
}
