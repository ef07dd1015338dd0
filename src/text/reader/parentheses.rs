//! Finds where a parenthesis or a closing quote probably went missing.
//!
//! The reader notices too late: often at the end of the file. But people indent code
//! as they mean it, so the first line whose indentation disagrees with its nesting
//! comes just after the mistake.

use std::ops::Range;

use super::scan::{self, Kind, Token};
use crate::data::error::{Condition, Fault, Incident};
use crate::data::source::Site;

const MOST_TRIED: usize = 30;

/// Improves a fault that the reader found at `offset`, in the form that begins at `form_start`.
pub fn explain(
    incident: &mut Incident,
    text: &str,
    origin: Site,
    form_start: usize,
    offset: usize,
) {
    if !text.is_char_boundary(form_start)
        || !matches!(incident.condition, Condition::ReaderError | Condition::EndOfFile)
    {
        return;
    }
    if let Some(string) = runaway_string(text, offset) {
        incident.fault = Fault::UnclosedString;
        incident.site = Some(Site::at(origin.position + string.start as u32));
        incident.hint = Some(format!(
            "a closing \" is probably missing on line {}",
            line_of(text, string.start)
        ));
    } else if let Fault::UnclosedParenthesis | Fault::UnclosedParentheses { .. } = incident.fault {
        incident.hint = missing_closer(text, form_start);
    } else if let Fault::SpareParenthesis = incident.fault {
        incident.hint = spare_closer(text, form_start);
    }
}

/// Where to read on from, when the form at `start` cannot be read: at its end or, if it has none,
/// at the next definition in column 0.
pub fn next_start(text: &str, start: usize) -> usize {
    let next_definition = || {
        let first = scan::tokens(text, start).find(|token| token.kind != Kind::Comment)?;
        let mut lines = text.match_indices("\n(").map(|(at, _)| at + 1);
        lines.find(|&at| {
            let is_definition =
                text.get(at + 1..at + 4).is_some_and(|own| own.eq_ignore_ascii_case("def"));
            at > first.range.start && (is_definition || text[..at].ends_with("\n\n"))
        })
    };
    scan::form_at(text, start).map(|form| form.end).or_else(next_definition).unwrap_or(text.len())
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{what} on line {line}{}", hint.as_ref().map_or(String::new(), |hint| format!("; {hint}")))]
pub struct Imbalance {
    what: &'static str,
    line: usize,
    hint: Option<String>,
}

/// Whether every parenthesis, string and comment is closed, and closed once.
pub fn check_balance(text: &str) -> Result<(), Imbalance> {
    let at = |offset, what, hint| Err(Imbalance { what, line: line_of(text, offset), hint });
    if let Some(Token { kind: Kind::Unfinished, range }) = scan::tokens(text, 0).last() {
        return match runaway_string(text, text.len()) {
            Some(string) => at(string.start, "a closing \" is probably missing", None),
            None => at(range.start, "something that is never closed starts", None),
        };
    }
    let mut open = Vec::new();
    for Token { kind, range } in scan::tokens(text, 0) {
        if kind == Kind::Open {
            open.push(range.start);
        } else if kind == Kind::Close && open.pop().is_none() {
            return at(range.start, "there is a ) too many", spare_closer(text, range.start));
        }
    }
    open.first().map_or(Ok(()), |start| {
        at(*start, "a list that is never closed starts", missing_closer(text, *start))
    })
}

fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The column, if tabs stop every `tab` columns.
fn column(text: &str, offset: usize, tab: usize) -> usize {
    let advance = |column: usize, character| {
        if character == '\t' { (column / tab + 1) * tab } else { column + 1 }
    };
    text[line_start(text, offset)..offset].chars().take(1000).fold(0, advance)
}

/// Whether `later` is to the right of `earlier`, for some usual width of a tab.
fn is_indented_past(text: &str, later: usize, earlier: usize) -> bool {
    [4, 8].into_iter().any(|tab| column(text, later, tab) > column(text, earlier, tab))
}

fn is_surely_indented_past(text: &str, later: usize, earlier: usize) -> bool {
    [4, 8].into_iter().all(|tab| column(text, later, tab) > column(text, earlier, tab))
}

/// The first string before `end` that seems to have swallowed code. Its real closing quote
/// is missing, so it is "closed" by the quote that should open the next one.
fn runaway_string(text: &str, end: usize) -> Option<Range<usize>> {
    let mut strings = scan::tokens(text, 0)
        .take_while(|token| token.range.start < end)
        .filter(|token| text[token.range.clone()].starts_with('"'));
    let is_unbalanced =
        scan::tokens(text, 0).last().is_some_and(|token| token.kind == Kind::Unfinished);
    let swallowed_code = |Token { kind, range }: &Token| {
        let contents = &text[range.clone()];
        let runs_into_text =
            text[range.end..].starts_with(|next: char| !next.is_whitespace() && next != ')');
        let first_line_ends_a_form =
            contents.split_once('\n').is_some_and(|(line, _)| line.trim_end().ends_with(')'));
        *kind == Kind::Unfinished
            || (is_unbalanced
                && contents.contains('\n')
                && (runs_into_text || first_line_ends_a_form || contents.contains("\n(def")))
    };
    strings.find(swallowed_code).map(|token| token.range)
}

/// The tokens of code from `start` on, each with the end of the one before if it begins a line.
fn lines(text: &str, start: usize) -> impl Iterator<Item = (Token, Option<usize>)> {
    let mut previous_end = start;
    scan::tokens(text, start).filter(|token| token.kind != Kind::Comment).map(move |token| {
        let end = std::mem::replace(&mut previous_end, token.range.end);
        let begins_line = token.kind != Kind::Close && text[end..token.range.start].contains('\n');
        (token, begins_line.then_some(end))
    })
}

/// The first few words of the form at `start`.
fn excerpt(text: &str, start: usize) -> String {
    let words: Vec<&str> =
        text[start..].lines().next().unwrap_or_default().split_whitespace().take(2).collect();
    format!("{} ...", words.join(" ").chars().take(40).collect::<String>())
}

/// A line that is not indented as a part of the innermost list.
struct Outdent {
    /// The end of the code before it.
    previous_end: usize,
    opener: usize,
}

/// Follows a form as if it had one more `)` at `extra`, up to the next line that starts another.
/// Gives the lines that are too far left, the number that are left outside, and where it ends.
fn outdents(text: &str, start: usize, extra: Option<usize>) -> (Vec<Outdent>, usize, usize) {
    let (mut open, mut found, mut outside, mut end) = (Vec::new(), Vec::new(), 0, start);
    for (Token { kind, range }, previous_line_end) in lines(text, start) {
        if let Some(previous_end) = previous_line_end {
            open.pop_if(|_| extra == Some(previous_end));
            match open.last() {
                Some(&opener) if !is_indented_past(text, range.start, opener) => {
                    found.push(Outdent { previous_end, opener })
                }
                None if is_indented_past(text, range.start, start) => outside += 1,
                _ => {}
            }
            if kind == Kind::Open && line_start(text, range.start) == range.start {
                break;
            }
        }
        match kind {
            Kind::Open => open.push(range.start),
            Kind::Close => outside += usize::from(open.pop().is_none()),
            _ => {}
        }
        end = range.end;
    }
    (found, outside, end)
}

/// Some people never indent the body of a `lambda`, so each place is tried, and the best taken.
fn missing_closer(text: &str, form_start: usize) -> Option<String> {
    let (candidates, _, end) = outdents(text, form_start, None);
    let oddities = |candidate: &&Outdent| {
        let (left, outside, _) = outdents(text, form_start, Some(candidate.previous_end));
        left.len() + outside
    };
    let best = candidates.iter().take(MOST_TRIED).min_by_key(oddities);
    Some(match best.filter(|best| oddities(best) <= candidates.len()) {
        Some(Outdent { previous_end, opener }) => format!(
            "by the indentation, a ) is missing at the end of line {}, to close {} from line {}",
            line_of(text, *previous_end),
            excerpt(text, *opener),
            line_of(text, *opener)
        ),
        None => format!("a ) is probably missing at the end of line {}", line_of(text, end)),
    })
}

fn spare_closer(text: &str, closer: usize) -> Option<String> {
    let starts_line =
        |start: &usize| text[*start..].starts_with('(') && line_start(text, *start) == *start;
    let top = scan::tokens(text, 0)
        .map(|token| token.range.start)
        .take_while(|start| *start < closer)
        .filter(starts_line)
        .last()?;
    let (mut open, mut closed_on_line): (Vec<usize>, Option<usize>) = (Vec::new(), None);
    for (Token { kind, range }, previous_line_end) in
        lines(text, top).take_while(|(token, _)| token.range.start < closer)
    {
        // The list that the previous line closed last should have stayed open.
        if let (Some(end), Some(opener)) = (previous_line_end, closed_on_line)
            && line_start(text, opener) < line_start(text, end)
            && is_surely_indented_past(text, range.start, opener)
        {
            return Some(format!(
                "by the indentation, line {} has one ) too many, which closes {} from line {} \
                 too early",
                line_of(text, end),
                excerpt(text, opener),
                line_of(text, opener)
            ));
        }
        closed_on_line = match kind {
            Kind::Open => {
                open.push(range.start);
                None
            }
            Kind::Close => open.pop(),
            _ => None,
        };
    }
    Some(format!(
        "{} from line {} is already closed, so remove this )",
        excerpt(text, top),
        line_of(text, top)
    ))
}
