//! The reports of a marking run: one file for each format.

pub mod feedback;
pub mod gradescope;
pub mod html;
pub mod junit;
pub mod summary;

use super::marks::{Marks, rounded};
use super::scheme::{Part, Scheme};

/// `3 / 4`.
fn out_of(score: f64, most: f64) -> String {
    format!("{} / {}", rounded(score), rounded(most))
}

/// An example as it was typed, and then the diff.
fn describe_example(scheme: &Scheme, marks: &Marks, example: usize) -> String {
    let diff = marks.verdicts.get(example).map_or("", |verdict| &verdict.diff);
    format!("> {}\n{diff}", scheme.examples[example].source())
}

/// The examples of a part that the student failed. Empty if nothing was run.
fn describe_failures(scheme: &Scheme, marks: &Marks, part: &Part) -> String {
    let failed = part
        .examples
        .clone()
        .filter(|&example| example < marks.verdicts.len() && !marks.has_passed(example));
    failed.map(|example| describe_example(scheme, marks, example)).collect::<Vec<_>>().join("\n")
}

/// What went wrong in loading the hand-in and setting up. It costs no marks by itself.
fn describe_set_up(scheme: &Scheme, marks: &Marks) -> String {
    let skipped = marks.verdicts.iter().flat_map(|verdict| &verdict.skipped_forms);
    let skipped = skipped.map(|report| format!("This top-level form was skipped:\n{report}"));
    let set_up = marks.verdicts.iter().take(scheme.set_up_count()).enumerate();
    let stopped = set_up.filter(|(_, verdict)| verdict.trouble.is_some());
    let stopped = stopped.map(|(example, _)| describe_example(scheme, marks, example));
    skipped.chain(stopped).collect::<Vec<_>>().join("\n")
}

const DIFF_KEY: &str = "In a diff, - marks what was expected and + what the hand-in gave.";
