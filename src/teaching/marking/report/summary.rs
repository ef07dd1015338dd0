//! A row for each student, for the terminal and for a spreadsheet.

use super::out_of;
use crate::teaching::batch::count_of;
use crate::teaching::batch::table::Table;
use crate::teaching::marking::marks::{Marks, rounded};
use crate::teaching::marking::scheme::Scheme;

pub fn table(scheme: &Scheme, class: &[Marks]) -> Table {
    let parts = scheme.parts.iter().map(|part| part.name.as_str());
    let heading = ["submission", "score", "max_score"].into_iter().chain(parts).chain(["note"]);
    let row = |marks: &Marks| {
        let parts = scheme.parts.iter().map(|part| marks.score_for(part));
        let figures = [marks.score, scheme.max_score()].into_iter().chain(parts);
        let figures = figures.map(|figure| rounded(figure).to_string());
        [marks.name.clone()].into_iter().chain(figures).chain([marks.note()]).collect()
    };
    Table([heading.map(String::from).collect()].into_iter().chain(class.iter().map(row)).collect())
}

pub fn mean(class: &[Marks]) -> f64 {
    class.iter().map(|marks| marks.score).sum::<f64>() / class.len().max(1) as f64
}

pub fn median(class: &[Marks]) -> f64 {
    let mut scores: Vec<f64> = class.iter().map(|marks| marks.score).collect();
    scores.sort_by(f64::total_cmp);
    match scores.len() {
        0 => 0.0,
        count => (scores[(count - 1) / 2] + scores[count / 2]) / 2.0,
    }
}

pub fn one_line(scheme: &Scheme, class: &[Marks]) -> String {
    let is_full = |marks: &&Marks| scheme.parts.iter().all(|part| marks.has_passed_all(part));
    format!(
        "{}: mean {}, median {}, {} with full marks, {} with nothing to mark.",
        count_of(class.len(), "hand-in"),
        out_of(mean(class), scheme.max_score()),
        rounded(median(class)),
        class.iter().filter(is_full).count(),
        class.iter().filter(|marks| marks.verdicts.is_empty()).count(),
    )
}
