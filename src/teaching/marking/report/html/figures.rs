//! How the class did as a whole.

use maud::{Markup, html};

use crate::teaching::marking::marks::{Marks, PartMarks, rounded};
use crate::teaching::marking::measure;
use crate::teaching::marking::report::out_of;
use crate::teaching::marking::scheme::Scheme;

const MOST_BARS: f64 = 20.0;

/// A bar for each whole mark, or for each few if there are many.
pub fn spread(scheme: &Scheme, class: &[Marks]) -> Markup {
    let most = scheme.max_score().floor() as usize;
    let width = (most as f64 / MOST_BARS).ceil().max(1.0) as usize;
    let mut counts = vec![0; most / width + 1];
    for total in class.iter().filter_map(Marks::total) {
        counts[(rounded(total) as usize).min(most) / width] += 1;
    }
    let tallest = counts.iter().copied().max().unwrap_or(0);
    let bar = |index: usize, count: usize| {
        let (low, high) = (index * width, (index * width + width - 1).min(most));
        html! {
            div {
                b { @if count > 0 { (count) } }
                i style=(format!("height:{:.2}rem", percent(count, tallest) / 10.0)) {}
                span { (low) @if high > low { "–" (high) } }
            }
        }
    };
    html! {
        div.spread { @for (index, &count) in counts.iter().enumerate() { (bar(index, count)) } }
    }
}

pub fn missed_parts(scheme: &Scheme, class: &[Marks]) -> Markup {
    let marked = |index: usize| -> Vec<&PartMarks> {
        class
            .iter()
            .map(|marks| &marks.parts[index])
            .filter(|earned| earned.score().is_some())
            .collect()
    };
    let missed = |marked: &[&PartMarks]| marked.iter().filter(|earned| !earned.is_full()).count();
    let mut parts: Vec<_> = (0..scheme.parts().count()).map(marked).collect();
    parts.retain(|marked| !marked.is_empty());
    parts.sort_by_key(|marked| std::cmp::Reverse(missed(marked)));
    let row = |marked: &[&PartMarks]| {
        let PartMarks { part, steps, .. } = marked[0];
        let passes = |&step: &usize| marked.iter().filter(|earned| earned.has_passed(step)).count();
        let hardest = marked[0].questions().min_by_key(passes).filter(|_| missed(marked) > 0);
        let total: f64 = marked.iter().filter_map(|earned| earned.score()).sum();
        html! {
            tr {
                td { (part.name) }
                td.figure { (missed(marked)) }
                td { (meter("missed", percent(missed(marked), marked.len()))) }
                td.figure { (out_of(total / marked.len() as f64, part.marks)) }
                td { code { @if let Some(step) = hardest { (steps[step].example.source()) } } }
            }
        }
    };
    html! {
        table {
            tr {
                th { "Part" }
                th colspan="2" { "Students who lost marks" }
                th { "Mean" }
                th { "Example most often failed" }
            }
            @for marked in &parts { (row(marked)) }
        }
    }
}

pub fn rankings(class: &[Marks]) -> Markup {
    html! {
        @for ranking in measure::rankings(class) {
            @let rows = ranking.table(class).0;
            h2 { "Ranking by " (ranking.label) }
            table.ranking {
                tr { @for heading in &rows[0] { th { (heading) } } }
                @for row in &rows[1..] { tr { @for cell in row { td { (cell) } } } }
            }
        }
    }
}

pub fn meter(kind: &str, percent: f64) -> Markup {
    html! { span.meter { i class=(kind) style=(format!("width:{percent:.0}%")) {} } }
}

fn percent(count: usize, whole: usize) -> f64 {
    100.0 * count as f64 / whole.max(1) as f64
}
