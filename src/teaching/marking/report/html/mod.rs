//! One self-contained page: the class's figures, each student's work beside their results, and the
//! pairs that are built alike.
//!
//! `html!` escapes every text from a scheme or a hand-in. There is a script only if there are marks
//! to enter, and it reads its data from attributes.

mod figures;
mod source;
mod student;

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::{DIFF_KEY, summary};
use crate::teaching::batch::page::document;
use crate::teaching::batch::table::printable;
use crate::teaching::marking::by_hand::ByHand;
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::similarity::{Comparison, Pair};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("entry.js");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const MOST_PAIRS: usize = 30;

/// The sheet in which marks are entered, and the name to save it under.
pub type Entry<'a> = Option<(&'a ByHand, &'a str)>;

pub fn render(
    scheme: &Scheme,
    class: &[Marks],
    entry: Entry,
    comparison: Option<&Comparison>,
) -> String {
    let title = format!("Marks for {}", scheme.name);
    let policy = [POLICY, if entry.is_some() { "; script-src 'unsafe-inline'" } else { "" }];
    let body = html! {
        main {
            h1 { (title) }
            p { (summary::one_line(scheme, class)) }
            h2 { "Spread of marks" }
            (figures::spread(scheme, class))
            h2 { "Parts most often missed" }
            (figures::missed_parts(scheme, class))
            h2 { "Students" }
            p.quiet { "Open a row to see the work and its results. " (DIFF_KEY) }
            @if let Some((by_hand, name)) = entry { (toolbar(by_hand, name)) }
            @for (index, marks) in class.iter().enumerate() {
                (student::row(scheme, marks, entry.map(|(sheet, _)| (sheet, sheet.rows[index]))))
            }
            @if let Some(comparison) = comparison { (pairs(comparison)) }
        }
        @if entry.is_some() { script { (PreEscaped(SCRIPT)) } }
    };
    printable(&document(&title, &policy.concat(), STYLE, body))
}

fn toolbar(ByHand { sheet, top, .. }: &ByHand, file_name: &str) -> Markup {
    let rows: Vec<Vec<&str>> = (0..sheet.height()).map(|row| sheet.row(row).collect()).collect();
    let sheet =
        json!({ "rows": rows, "top": top, "delimiter": sheet.delimiter, "name": file_name });
    html! {
        div #toolbar data-sheet=(sheet.to_string()) {
            button #save type="button" { "Save " (file_name) }
            span #progress role="status" {}
            span.quiet {
                kbd { "Enter" } " next field  " kbd { "Alt+↓" } kbd { "Alt+↑" } " student  "
                kbd { "Ctrl+S" } " save"
            }
        }
    }
}

fn pairs(comparison: &Comparison) -> Markup {
    let row = |pair: &Pair| {
        let works = pair.works.map(|index| &comparison.works[index]);
        html! {
            details {
                summary {
                    b { (works[0].name) }
                    b { (works[1].name) }
                    span.figure { (format!("{:.2}", pair.similarity)) }
                    (figures::meter("alike", 100.0 * pair.similarity))
                }
                div.beside {
                    @for (work, shared) in works.iter().zip(comparison.shared_forms(pair)) {
                        div { h3 { (work.name) } (source::listing(&work.text, &shared)) }
                    }
                }
            }
        }
    };
    html! {
        h2 { "Pairs to read" }
        p.quiet {
            "These are built most alike, once names, comments, layout, what was handed out and "
            "what most of the class wrote are set aside. Shaded forms are in both. Honest answers "
            "to a short question can be alike too, so a figure here is no verdict."
        }
        @if comparison.pairs.is_empty() { p { "No two have anything else in common." } }
        @for pair in comparison.pairs.iter().take(MOST_PAIRS) { (row(pair)) }
    }
}
