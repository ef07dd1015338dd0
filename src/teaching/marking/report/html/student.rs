//! One student's row: their results and the teacher's marks, beside their work.

use maud::{Markup, html};

use super::source::{self, Given};
use super::{diffs, figures, item_form};
use crate::teaching::class::names;
use crate::teaching::class::tree::Content;
use crate::teaching::marking::ledger::work_fingerprint;
use crate::teaching::marking::marks::{Marks, PartMarks, rounded};
use crate::teaching::marking::report::{
    describe_score, describe_set_up, failures, part_heading, total_out_of,
};
use crate::text::reader::decode::decode;

const MOST_FILES: usize = 8;

pub fn row(
    index: usize,
    marks: &Marks,
    max_score: f64,
    given: &Given,
    is_editable: bool,
) -> Markup {
    let set_up = describe_set_up(marks);
    let earned = 100.0 * marks.score() / max_score.max(f64::MIN_POSITIVE);
    let (by_hand, automatic): (Vec<_>, Vec<_>) =
        marks.parts.iter().partition(|earned| earned.part.is_by_hand);
    html! {
        details.student id=(format!("student-{index}")) data-student=(marks.hand_in.key())
            data-work=(work_fingerprint(marks)) {
            summary {
                b { (marks.name()) }
                span.figure.total { (total_out_of(marks, max_score)) }
                (figures::meter("earned", earned))
                span.quiet.note { (marks.note()) }
            }
            div.beside {
                div { (work(marks, given, is_editable)) }
                div.results tabindex="0" {
                    @for part in by_hand.into_iter().chain(automatic) {
                        (results(index, part, is_editable))
                    }
                    @if !set_up.is_empty() {
                        h3 { "Loading" }
                        (diffs(&set_up))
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

fn work(marks: &Marks, given: &Given, is_editable: bool) -> Markup {
    let is_text = |name: &str| names::is_code(name) || names::extension(name) == "md";
    let texts = marks.selection.distinct().filter(|(name, _)| is_text(name));
    let texts =
        texts.take(MOST_FILES).filter_map(|(name, bytes)| Some((name, decode(bytes).ok()?)));
    let documents = marks.hand_in.files.iter().filter(|file| file.content == Content::Document);
    let documents: Vec<&str> = documents.take(MOST_FILES).map(|file| file.path.as_str()).collect();
    // Where they can be edited, the script draws them.
    let comments = if is_editable { &[] } else { &marks.line_comments[..] };
    html! {
        @if !marks.hand_in.id.is_empty() { p.quiet { "Id " (marks.hand_in.id) } }
        @if !documents.is_empty() { p { "Also in the download: " (documents.join(", ")) } }
        @for (name, text) in texts {
            h3 { (name) }
            @if names::is_lisp(name) {
                (source::listing(name, &text, given, comments))
            } @else {
                blockquote { (source::shortened(&text)) }
            }
        }
    }
}

fn results(student: usize, marks: &PartMarks, is_editable: bool) -> Markup {
    let (part, name) = (marks.part, &marks.part.name);
    let shown = if is_editable {
        &PartMarks { by_hand: Default::default(), ..marks.clone() }
    } else {
        marks
    };
    html! {
        section.part.by-hand[part.is_by_hand] data-part=(name) data-max=(rounded(part.marks)) {
            h3 { span.score { (part_heading(marks)) } @if part.is_hidden { " (hidden)" } }
            @if !part.guidance.is_empty() && (part.is_by_hand || !marks.has_passed_all()) {
                p.guidance { (part.guidance.join(" ")) }
            }
            @if is_editable {
                div.entry {
                    input.mark inputmode="decimal" autocomplete="off" aria-label=(name)
                        placeholder=(if part.is_by_hand { "Mark" } else { "Change" });
                    textarea.comment rows="1" aria-label=(format!("{name} comment"))
                        placeholder=(if part.is_by_hand { "Comment" } else { "Reason" }) {}
                }
                div.rubric {}
                (item_form(name, &[student], "Add"))
            }
            (diffs(&(describe_score(shown) + &failures(marks, &marks.verdicts).join("\n"))))
        }
    }
}
