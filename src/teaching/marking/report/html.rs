//! One self-contained page: the spread of marks, the parts most often missed, and every diff.
//!
//! The page has no script, and `html!` escapes every text from a scheme or a hand-in.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{DIFF_KEY, describe_failures, describe_set_up, out_of, summary};
use crate::teaching::batch::table::printable;
use crate::teaching::marking::marks::{Marks, rounded};
use crate::teaching::marking::scheme::{Part, Scheme};

const STYLE: &str = include_str!("style.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const MOST_BARS: f64 = 20.0;

pub fn render(scheme: &Scheme, class: &[Marks]) -> String {
    let title = format!("Marks for {}", scheme.name);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { (title) }
                p { (summary::one_line(scheme, class)) }
                h2 { "Spread of marks" }
                (spread(scheme, class))
                h2 { "Parts most often missed" }
                (missed_parts(scheme, class))
                h2 { "Students" }
                p.quiet { "Open a row to see its diffs. " (DIFF_KEY) }
                @for marks in class { (student(scheme, marks)) }
            }
        }
    };
    printable(&page.into_string())
}

/// A bar for each whole mark, or for each few if there are many.
fn spread(scheme: &Scheme, class: &[Marks]) -> Markup {
    let most = scheme.max_score().floor() as usize;
    let width = (most as f64 / MOST_BARS).ceil().max(1.0) as usize;
    let mut counts = vec![0; most / width + 1];
    for marks in class {
        counts[(rounded(marks.score) as usize).min(most) / width] += 1;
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

fn missed_parts(scheme: &Scheme, class: &[Marks]) -> Markup {
    let missed_by = |part: &Part| class.iter().filter(|marks| !marks.has_passed_all(part)).count();
    let mut parts: Vec<&Part> = scheme.parts.iter().collect();
    parts.sort_by_key(|part| std::cmp::Reverse(missed_by(part)));
    let row = |part: &Part| {
        let passes =
            |&example: &usize| class.iter().filter(|marks| marks.has_passed(example)).count();
        let hardest = part.examples.clone().min_by_key(passes).filter(|_| missed_by(part) > 0);
        let total: f64 = class.iter().map(|marks| marks.score_for(part)).sum();
        html! {
            tr {
                td { (part.name) }
                td.figure { (missed_by(part)) }
                td { (meter("missed", percent(missed_by(part), class.len()))) }
                td.figure { (out_of(total / class.len().max(1) as f64, part.marks)) }
                td { code { @if let Some(index) = hardest { (scheme.examples[index].source()) } } }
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
            @for part in parts { (row(part)) }
        }
    }
}

fn student(scheme: &Scheme, marks: &Marks) -> Markup {
    let set_up = describe_set_up(scheme, marks);
    let earned = 100.0 * marks.score / scheme.max_score().max(f64::MIN_POSITIVE);
    html! {
        details {
            summary {
                b { (marks.name) }
                span.figure { (out_of(marks.score, scheme.max_score())) }
                (meter("earned", earned))
                span.quiet { (marks.note()) }
            }
            @if !set_up.is_empty() {
                h3 { "Loading" }
                (listing(&set_up))
            }
            @for part in &scheme.parts {
                h3 { (part.name) ": " (out_of(marks.score_for(part), part.marks)) }
                (listing(&describe_failures(scheme, marks, part)))
            }
        }
    }
}

/// Text with the lines of its diffs coloured.
fn listing(text: &str) -> Markup {
    html! {
        @if !text.is_empty() {
            pre {
                @for line in text.lines() {
                    @match line.get(..2) {
                        Some("- ") => { del { (line) } }
                        Some("+ ") => { ins { (line) } }
                        _ => { (line) }
                    }
                    "\n"
                }
            }
        }
    }
}

fn meter(kind: &str, percent: f64) -> Markup {
    html! { span.meter { i class=(kind) style=(format!("width:{percent:.0}%")) {} } }
}

fn percent(count: usize, whole: usize) -> f64 {
    100.0 * count as f64 / whole.max(1) as f64
}
