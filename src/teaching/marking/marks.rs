//! One student's marks, and the notes that explain them.

use super::scheme::{Part, Scheme};
use super::worker::Verdict;
use crate::teaching::batch::count_of;
use crate::teaching::transcript::outcome::headline;

/// How many kinds of trouble a note lists. The feedback has them all.
const MOST_TROUBLES: usize = 2;

pub struct Marks {
    pub name: String,
    pub notes: Vec<String>,
    /// One for each example of the scheme, or none if there was nothing to mark.
    pub verdicts: Vec<Verdict>,
    pub score: f64,
}

impl Marks {
    pub fn new(scheme: &Scheme, name: String, notes: Vec<String>, verdicts: Vec<Verdict>) -> Marks {
        let mut marks = Marks { name, notes, verdicts, score: 0.0 };
        marks.score = scheme.parts.iter().map(|part| marks.score_for(part)).sum();
        marks.notes.extend(skipped_forms_note(&marks.verdicts));
        marks.notes.extend(trouble_notes(&marks.verdicts));
        marks
    }

    pub fn has_passed(&self, example: usize) -> bool {
        self.verdicts.get(example).is_some_and(|verdict| verdict.passed)
    }

    pub fn has_passed_all(&self, part: &Part) -> bool {
        part.examples.clone().all(|example| self.has_passed(example))
    }

    pub fn score_for(&self, part: &Part) -> f64 {
        let passed = part.examples.clone().filter(|&example| self.has_passed(example)).count();
        part.marks * passed as f64 / part.examples.len() as f64
    }

    pub fn note(&self) -> String {
        self.notes.join("; ")
    }
}

fn skipped_forms_note(verdicts: &[Verdict]) -> Option<String> {
    let reports: Vec<&String> =
        verdicts.iter().flat_map(|verdict| &verdict.skipped_forms).collect();
    let first = headline(reports.first()?);
    Some(format!("skipped {}: {first}", count_of(reports.len(), "top-level form")))
}

fn trouble_notes(verdicts: &[Verdict]) -> Vec<String> {
    let mut counts: Vec<(&String, usize)> = Vec::new();
    for trouble in verdicts.iter().filter_map(|verdict| verdict.trouble.as_ref()) {
        match counts.iter_mut().find(|(known, _)| *known == trouble) {
            Some((_, count)) => *count += 1,
            None => counts.push((trouble, 1)),
        }
    }
    let note =
        |(trouble, count): (&String, usize)| format!("{} {trouble}", count_of(count, "example"));
    counts.into_iter().take(MOST_TROUBLES).map(note).collect()
}

/// A score to the two decimal places that reports show.
pub fn rounded(score: f64) -> f64 {
    (score * 100.0).round() / 100.0
}
