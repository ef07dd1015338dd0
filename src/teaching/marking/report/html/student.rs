//! One student's row: their results and the teacher's marks, beside their work.

use maud::{Markup, html};

use super::{figures, source};
use crate::teaching::class::names;
use crate::teaching::class::tree::Content;
use crate::teaching::marking::by_hand::{ByHand, comment_heading};
use crate::teaching::marking::marks::{Marks, PartMarks, rounded};
use crate::teaching::marking::report::{
    describe_failures, describe_score, describe_set_up, out_of, total_out_of,
};
use crate::teaching::marking::scheme::Scheme;
use crate::text::reader::decode::decode;

const MOST_FILES: usize = 8;

/// `entry` is the sheet of marks by hand, and the student's row in it.
pub fn row(scheme: &Scheme, marks: &Marks, entry: Option<(&ByHand, usize)>) -> Markup {
    let (set_up, hand_in) = (describe_set_up(marks), marks.hand_in);
    let earned = 100.0 * marks.score() / scheme.max_score().max(f64::MIN_POSITIVE);
    let (by_hand, automatic): (Vec<_>, Vec<_>) =
        marks.parts.iter().partition(|earned| earned.part.is_by_hand);
    let (row, key) =
        entry.map(|(_, row)| (row, format!("{}/{}", hand_in.name, hand_in.id))).unzip();
    html! {
        details.student data-row=[row] data-key=[key] {
            summary {
                b { (marks.name()) }
                span.figure.total data-max=(rounded(scheme.max_score())) {
                    (total_out_of(marks, scheme.max_score()))
                }
                (figures::meter("earned", earned))
                span.quiet { (marks.note()) }
            }
            div.beside {
                div { (work(marks)) }
                div.results {
                    @for part in by_hand.into_iter().chain(automatic) { (results(part, entry)) }
                    @if !set_up.is_empty() {
                        h3 { "Loading" }
                        (listing(&set_up))
                    }
                    @if !marks.has_nothing_to_mark() {
                        h3 { "What check and --fmt --check say" }
                        @if marks.findings.is_empty() { p.quiet { "Nothing." } }
                        @for finding in &marks.findings { pre { (finding) } }
                    }
                }
            }
        }
    }
}

fn work(marks: &Marks) -> Markup {
    let texts = marks
        .selection
        .distinct()
        .filter(|(name, _)| names::is_code(name) || names::extension(name) == "md");
    let texts =
        texts.take(MOST_FILES).filter_map(|(name, bytes)| Some((name, decode(bytes).ok()?)));
    let documents = marks.hand_in.files.iter().filter(|file| file.content == Content::Document);
    let documents: Vec<&str> = documents.take(MOST_FILES).map(|file| file.path.as_str()).collect();
    html! {
        @if !marks.hand_in.id.is_empty() { p.quiet { "Id " (marks.hand_in.id) } }
        @if !documents.is_empty() { p { "Also in the download: " (documents.join(", ")) } }
        @for (name, text) in texts {
            h3 { (name) }
            @if names::is_lisp(name) {
                @let header = source::header(&text);
                @if !header.is_empty() { blockquote { (header) } }
                (source::listing(&text, &[]))
            } @else {
                blockquote { (source::shortened(&text)) }
            }
        }
    }
}

fn results(marks: &PartMarks, entry: Option<(&ByHand, usize)>) -> Markup {
    let part = marks.part;
    let automatic = marks.is_automatic().then(|| rounded(marks.automatic_score()));
    let field = |heading: String| {
        let (sheet, row) = entry?;
        let column = sheet.column(&heading);
        Some((heading, column, column.map_or("", |column| sheet.sheet.cell(row, column))))
    };
    let fields = field(part.name.clone()).zip(field(comment_heading(part)));
    let description = PartMarks {
        comment: if entry.is_some() { String::new() } else { marks.comment.clone() },
        ..marks.clone()
    };
    html! {
        section.part.by-hand[part.is_by_hand] data-automatic=[automatic] data-max=(part.marks) {
            h3 {
                (part.name) @if part.is_hidden { " (hidden)" }
                @if let Some(score) = automatic.or(marks.given.filter(|_| entry.is_none())) {
                    ": " (out_of(score, part.marks))
                } @else {
                    ", out of " (rounded(part.marks))
                }
            }
            @if let Some(((heading, column, mark), (other, comments, comment))) = fields {
                @let label = if part.is_by_hand { "Comment" } else { "Reason" };
                div.entry {
                    input.mark value=(mark) inputmode="decimal" autocomplete="off"
                        placeholder=(if part.is_by_hand { "Mark" } else { "Change" })
                        aria-label=(heading) data-heading=(heading) data-column=[column];
                    textarea.comment rows="1" placeholder=(label)
                        aria-label=(other) data-heading=(other) data-column=[comments] { (comment) }
                }
            }
            (listing(&(describe_score(&description) + &describe_failures(&marks.verdicts))))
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
