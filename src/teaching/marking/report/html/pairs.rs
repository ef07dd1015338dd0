//! The pairs of hand-ins that are built most alike, with matching definitions side by side.

use maud::{Markup, html};

use super::{figures, source};
use crate::teaching::marking::similarity::{Comparison, Pair};

const MOST_PAIRS: usize = 30;

pub fn render(comparison: &Comparison) -> Markup {
    html! {
        h2 { "Pairs to read" }
        p.quiet {
            "These are built most alike, once names, comments, layout, what was handed out and "
            "what most of the class wrote are set aside. Each definition stands beside its match, "
            "and shaded forms are in both. Honest answers to a short question can be alike too, "
            "so a figure here is no verdict."
        }
        @if comparison.pairs.is_empty() { p { "No two have anything else in common." } }
        @for pair in comparison.pairs.iter().take(MOST_PAIRS) { (row(comparison, pair)) }
    }
}

fn row(comparison: &Comparison, pair: &Pair) -> Markup {
    let works = pair.works.map(|index| &comparison.works[index]);
    let shared = comparison.shared_forms(pair);
    let lines = [0, 1].map(|side| source::lines(&works[side].text, &shared[side]));
    html! {
        details {
            summary {
                b { (works[0].name) }
                b { (works[1].name) }
                span.figure { (format!("{:.2}", pair.similarity)) }
                (figures::meter("alike", 100.0 * pair.similarity))
            }
            div.pair {
                @for work in works { h3 { (work.name) } }
                @for spans in comparison.matching_lines(pair) {
                    @for (lines, span) in lines.iter().zip(spans) {
                        @let lines = lines.iter().take(span.end).skip(span.start);
                        pre.source { @for line in lines { (line) } }
                    }
                }
            }
        }
    }
}
