//! One self-contained page: the class's figures, each student's work beside their results, and the
//! pairs that are built alike.
//!
//! `html!` escapes every text from a scheme or a hand-in. The report has no script. The same page
//! with fields to type in, and the script that saves them, is what `mark --review` serves.

mod figures;
mod groups;
mod pairs;
mod source;
mod student;

use maud::{Markup, PreEscaped, html};

use super::summary;
use crate::teaching::batch::page::document;
use crate::teaching::batch::table::printable;
use crate::teaching::marking::marks::Marks;
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::similarity::Comparison;

const STYLE: &str = include_str!("style.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// What makes the page one in which marks are entered.
pub struct Editor<'a> {
    pub script: &'a str,
    /// JSON for the script.
    pub settings: String,
}

pub fn render(
    scheme: &Scheme,
    class: &[Marks],
    comparison: Option<&Comparison>,
    editor: Option<Editor>,
) -> String {
    let (title, is_editable) = (format!("Marks for {}", scheme.name), editor.is_some());
    let scripting =
        if is_editable { "; script-src 'unsafe-inline'; connect-src 'self'" } else { "" };
    let given = source::Given::to_students(scheme, class);
    let body = html! {
        main {
            h1 { (title) }
            p #summary { (summary::one_line(scheme, class)) }
            h2 { "Spread of marks" }
            (figures::spread(scheme, class))
            h2 { "Parts most often missed" }
            (figures::missed_parts(scheme, class))
            (figures::rankings(class))
            (groups::render(class, is_editable))
            h2 { "Students" }
            @if let Some(editor) = &editor { (toolbar(editor)) } @else {
                p.quiet { "Open a row to see the work and its results." }
            }
            @for (index, marks) in class.iter().enumerate() {
                (student::row(index, marks, scheme.max_score(), &given, is_editable))
            }
            @if let Some(comparison) = comparison { (pairs::render(comparison)) }
        }
        @if let Some(editor) = &editor { script { (PreEscaped(editor.script)) } }
    };
    printable(&document(&title, &[POLICY, scripting].concat(), STYLE, body))
}

fn toolbar(editor: &Editor) -> Markup {
    html! {
        div #toolbar data-settings=(editor.settings) {
            span #progress role="status" {}
            button #rescue type="button" hidden { "Download them" }
            span.quiet {
                kbd { "Enter" } " next field  " kbd { "Alt+↓" } kbd { "Alt+↑" } " student  "
                kbd { "Alt+1" } " tick  " kbd { "Alt+L" } " or a click: comment on a line"
            }
        }
    }
}

/// Text with the lines of its diffs labelled and coloured.
fn diffs(text: &str) -> Markup {
    html! {
        @if !text.is_empty() {
            pre {
                @for line in text.lines() {
                    @match line.split_at_checked(2) {
                        Some(("- ", rest)) => { span.expected { b { "expected " } (rest) } }
                        Some(("+ ", rest)) => { span.yours { b { "yours    " } (rest) } }
                        Some(("  ", rest)) => { "         " (rest) "\n" }
                        _ => { (line) "\n" }
                    }
                }
            }
        }
    }
}

/// The form that adds an item to a part's rubric, or reuses one, and ticks it for some students.
fn item_form(part: &str, students: &[usize], action: &str) -> Markup {
    html! {
        form.new-item data-part=(part) data-students=(format!("{students:?}")) {
            input.points name="points" inputmode="decimal" autocomplete="off" placeholder="-1"
                aria-label=(format!("points of a new item for {part}"));
            input name="text" list="items" required autocomplete="off"
                placeholder="A comment to reuse" aria-label=(format!("new item for {part}"));
            button { (action) }
        }
    }
}
