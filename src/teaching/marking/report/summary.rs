//! A row for each student, for the terminal and for a spreadsheet.

use super::out_of;
use crate::teaching::batch::count_of;
use crate::teaching::batch::table::Table;
use crate::teaching::marking::marks::{Marks, PartMarks, rounded};
use crate::teaching::marking::scheme::Scheme;

pub fn table(scheme: &Scheme, class: &[Marks]) -> Table {
    let parts = scheme.parts().map(|part| part.name.as_str());
    let heading = ["submission", "score", "max_score"].into_iter().chain(parts).chain(["note"]);
    let row = |marks: &Marks| {
        let parts = marks.parts.iter().map(PartMarks::score);
        let figures = [marks.total(), Some(scheme.max_score())].into_iter().chain(parts);
        let figures =
            figures.map(|figure| figure.map_or(String::new(), |value| rounded(value).to_string()));
        [marks.name().to_owned()].into_iter().chain(figures).chain([marks.note()]).collect()
    };
    Table([heading.map(String::from).collect()].into_iter().chain(class.iter().map(row)).collect())
}

fn mean(class: &[Marks]) -> f64 {
    let totals: Vec<f64> = class.iter().filter_map(Marks::total).collect();
    totals.iter().sum::<f64>() / totals.len().max(1) as f64
}

fn median(class: &[Marks]) -> f64 {
    let mut scores: Vec<f64> = class.iter().filter_map(Marks::total).collect();
    scores.sort_by(f64::total_cmp);
    match scores.len() {
        0 => 0.0,
        count => (scores[(count - 1) / 2] + scores[count / 2]) / 2.0,
    }
}

pub fn one_line(scheme: &Scheme, class: &[Marks]) -> String {
    let is_full = |marks: &&Marks| marks.parts.iter().all(PartMarks::is_full);
    let waiting = match class.iter().filter_map(Marks::unmarked).count() {
        0 => String::new(),
        count => format!(", {count} not yet fully marked"),
    };
    format!(
        "{}: mean {}, median {}, {} with full marks, {} with nothing to mark{waiting}.",
        count_of(class.len(), "hand-in"),
        out_of(mean(class), scheme.max_score()),
        rounded(median(class)),
        class.iter().filter(is_full).count(),
        class.iter().filter(|marks| marks.has_nothing_to_mark()).count(),
    )
}
