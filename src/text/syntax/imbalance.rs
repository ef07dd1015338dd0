//! Finds where a parenthesis or a closing quote probably went missing.
//!
//! The reader notices too late: often at the end of the file. But people indent code
//! as they mean it, so the first line whose indentation disagrees with its nesting
//! comes just after the mistake.

use std::ops::Range;

use super::lexer::lex;
use super::{SyntaxNode, Token, TokenKind, parse};
use crate::data::error::{Condition, Fault, Incident};
use crate::data::source::Site;
use crate::data::source::SyntaxKind;

/// How many places are tried for a missing parenthesis.
const MOST_TRIED: usize = 30;

/// Improves a fault that the reader found at `offset`, in the form that begins at `form_start`.
pub fn explain(incident: &mut Incident, root: &SyntaxNode, form_start: usize, offset: usize) {
    if !matches!(incident.condition, Condition::ReaderError | Condition::EndOfFile) {
        return;
    }
    if let Some(start) = runaway_string(root.text(), offset) {
        let (line, _) = root.source.line_at(start);
        incident.fault = Fault::UnclosedString;
        incident.site = Some(Site::at(root.source.start + start as u32));
        incident.hint = Some(format!("a closing \" is probably missing on line {line}"));
    } else if let Fault::UnclosedParenthesis | Fault::UnclosedParentheses { .. } = incident.fault {
        incident.hint = Some(missing_closer(&root.node_at(form_start)));
    } else if let Fault::SpareParenthesis = incident.fault {
        incident.hint = spare_closer(&root.node_at(form_start));
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{what} on line {line}{}", hint.as_ref().map_or(String::new(), |hint| format!("; {hint}")))]
pub struct Imbalance {
    what: &'static str,
    line: usize,
    hint: Option<String>,
}

/// Whether every parenthesis, string and comment is closed, and closed once.
pub fn check_balance(root: &SyntaxNode) -> Result<(), Imbalance> {
    let at =
        |offset, what, hint| Err(Imbalance { what, line: root.source.line_at(offset).0, hint });
    if let Some(start) = runaway_string(root.text(), root.range.end) {
        return at(start, "a closing \" is probably missing", None);
    }
    for node in root.children() {
        let start = node.range.start;
        if node.kind() == SyntaxKind::SpareCloser {
            return at(start, "there is a ) too many", spare_closer(&node));
        }
        if node.is_closed() {
            continue;
        }
        return match node.descendants().find(|part| part.kind() == SyntaxKind::Unfinished) {
            Some(part) => at(part.range.start, "something that is never closed starts", None),
            None => at(start, "a list that is never closed starts", Some(missing_closer(&node))),
        };
    }
    Ok(())
}

/// The start of the first string before `end` that seems to have swallowed code. Its real closing
/// quote is missing, so it is "closed" by the quote that should open the next one.
fn runaway_string(text: &str, end: usize) -> Option<usize> {
    if !matches!(lex(text, 0).last(), Some((TokenKind::Unfinished, _))) {
        return None;
    }
    let has_swallowed_code = |range: &Range<usize>| {
        let contents = &text[range.clone()];
        let Some((first_line, _)) = contents.split_once('\n') else { return false };
        let runs_into_text =
            text[range.end..].starts_with(|next: char| !next.is_whitespace() && next != ')');
        runs_into_text || first_line.trim_end().ends_with(')') || contents.contains("\n(def")
    };
    lex(text, 0)
        .take_while(|(_, range)| range.start < end)
        .filter(|(_, range)| text[range.start..].starts_with('"'))
        .find(|(kind, range)| *kind == TokenKind::Unfinished || has_swallowed_code(range))
        .map(|(_, range)| range.start)
}

/// The column that a node starts in, if tabs stop every `tab` columns.
fn column(node: &SyntaxNode, tab: usize) -> usize {
    column_at(node, node.range.start, tab)
}

/// The same for any offset in its source.
fn column_at(node: &SyntaxNode, offset: usize, tab: usize) -> usize {
    let (_, line_start) = node.source.line_at(offset);
    let advance = |column: usize, character| {
        if character == '\t' { (column / tab + 1) * tab } else { column + 1 }
    };
    node.source.text[line_start..offset].chars().take(1000).fold(0, advance)
}

/// For each usual width of a tab, whether `later` starts to the right of `earlier`.
fn is_indented_past(later: &SyntaxNode, earlier: &SyntaxNode) -> [bool; 2] {
    [4, 8].map(|tab| column(later, tab) > column(earlier, tab))
}

pub fn is_list_in_column_0(node: &SyntaxNode) -> bool {
    node.is_list() && column(node, 8) == 0
}

/// The lines inside a node that are indented as if they were outside their list, or inside the
/// list before them, or that start with a `)` which is not under its partner.
pub fn misfits(node: &SyntaxNode) -> impl Iterator<Item = usize> + use<> {
    let is_misfit = |token: &Token| {
        let (form, text) = (&token.node, &token.node.source.text);
        let before = text[..token.range.start].trim_end_matches([' ', '\t']);
        if !before.ends_with('\n') || token.kind == TokenKind::Comment {
            return false;
        }
        if token.kind == TokenKind::Close {
            let is_aligned = |tab| column_at(form, token.range.start, tab) == column(form, tab);
            return !is_aligned(4) && !is_aligned(8);
        }
        let list = form.parent().filter(SyntaxNode::is_list);
        let previous = form.previous_form().filter(SyntaxNode::is_list);
        list.is_some_and(|list| is_indented_past(form, &list) == [false; 2])
            || previous.is_some_and(|previous| is_indented_past(form, &previous) == [true; 2])
    };
    node.tokens().filter(is_misfit).map(|token| token.node.source.line_at(token.range.start).0)
}

/// The tokens from the list in column 0 that a top-level node follows or is, up to the next such
/// list, and the [`misfits`] among their lines.
pub fn meant_as_one_form(node: &SyntaxNode) -> (Vec<Token>, Vec<usize>) {
    let all: Vec<SyntaxNode> = SyntaxNode::root(&node.source).children().collect();
    let mut groups = all.chunk_by(|_, next| !is_list_in_column_0(next));
    let nodes = groups.find(|group| group.contains(node)).unwrap_or_default();
    let swallowed = node.descendants().skip(1).find(is_list_in_column_0);
    let end = swallowed.filter(|_| !node.is_closed()).map_or(usize::MAX, |next| next.range.start);
    let tokens = nodes.iter().flat_map(SyntaxNode::tokens);
    let code = tokens.filter(|token| token.kind != TokenKind::Comment && token.range.start < end);
    (code.collect(), nodes.iter().flat_map(misfits).collect())
}

/// Such as "(defun area ... from line 3".
fn opening_of(list: &SyntaxNode, line: usize) -> String {
    let first_line = list.source.text[list.range.start..].lines().next().unwrap_or_default();
    let words: Vec<&str> = first_line.split_whitespace().take(2).collect();
    format!("{} ... from line {line}", words.join(" ").chars().take(40).collect::<String>())
}

/// A line that is not indented as its nesting would have it.
struct Oddity {
    /// The end of the code before it.
    previous_end: usize,
    /// The list that it is in, but is not indented for. With none, it is indented as if it were
    /// in the first form of the text, but is not.
    list: Option<SyntaxNode>,
}

/// The odd lines of a text that is meant to be one form.
fn oddities(root: &SyntaxNode) -> Vec<Oddity> {
    let mut found = Vec::new();
    let mut previous_end = 0;
    let Some(first) = root.element(0) else { return found };
    for token in root.tokens().filter(|token| token.kind != TokenKind::Comment) {
        let node = &token.node;
        if token.kind != TokenKind::Close && node.begins_line() {
            let list = node.enclosing().next();
            let is_indented = is_indented_past(node, list.as_ref().unwrap_or(&first));
            if is_indented.contains(&true) != list.is_some() {
                found.push(Oddity { previous_end, list });
            }
        } else if node.kind() == SyntaxKind::SpareCloser {
            found.push(Oddity { previous_end, list: None });
        }
        previous_end = token.range.end;
    }
    found
}

/// Some people never indent the body of a `lambda`, so each place is tried, and the best taken.
fn missing_closer(form: &SyntaxNode) -> String {
    let (first_line, line_start) = form.source.line_at(form.range.start);
    let next_form = form.descendants().skip(1).find(is_list_in_column_0);
    let next_form = next_form.or_else(|| form.later_forms().next());
    let end = next_form.as_ref().map_or(form.range.end, |next| next.range.start);
    // The form is cut out, in its column, and a word in column 0 stands for what follows it.
    let margin = form.source.text[line_start..form.range.start].replace(|c: char| c != '\t', " ");
    let text = margin + &form.source.text[form.range.start..end];
    let next_word = if next_form.is_some() { "next" } else { "" };
    let root = parse(&format!("{text}{next_word}"));
    let line_of = |offset| first_line + root.source.line_at(offset).0 - 1;

    let as_written = oddities(&root);
    let trials = as_written.iter().take(MOST_TRIED).filter_map(|oddity| {
        let (before, after) = text.split_at(oddity.previous_end);
        let left = oddities(&parse(&format!("{before}){after}{next_word}"))).len();
        Some((left, oddity.previous_end, oddity.list.as_ref()?))
    });
    match trials.min_by_key(|(left, ..)| *left).filter(|(left, ..)| *left <= as_written.len()) {
        Some((_, place, list)) => format!(
            "by the indentation, a ) is missing at the end of line {}, to close {}",
            line_of(place),
            opening_of(list, line_of(list.range.start))
        ),
        None => {
            let code = root.tokens().filter(|token| token.kind != TokenKind::Comment);
            let last = code.take_while(|token| token.range.start < text.len()).last();
            let line = line_of(last.map_or(0, |token| token.range.end));
            format!("a ) is probably missing at the end of line {line}")
        }
    }
}

fn spare_closer(closer: &SyntaxNode) -> Option<String> {
    let mut earlier = std::iter::successors(closer.previous_form(), SyntaxNode::previous_form);
    let definition = earlier.find(is_list_in_column_0)?;
    let forms = std::iter::once(definition.clone()).chain(definition.later_forms());
    let forms = forms.take_while(|form| form.range.start < closer.range.start);
    let mut just_closed: Option<SyntaxNode> = None;
    for token in forms.flat_map(|form| form.tokens()) {
        match token.kind {
            TokenKind::Comment => {}
            TokenKind::Close => just_closed = Some(token.node),
            _ => {
                let Some(list) = just_closed.take() else { continue };
                let (last_line, _) = list.source.line_at(list.range.end);
                // This line is indented as a part of the list that the line before has closed.
                if token.node.begins_line()
                    && list.line() < last_line
                    && is_indented_past(&token.node, &list) == [true; 2]
                {
                    return Some(format!(
                        "by the indentation, line {last_line} has one ) too many, which closes {} \
                         too early",
                        opening_of(&list, list.line())
                    ));
                }
            }
        }
    }
    let opening = opening_of(&definition, definition.line());
    Some(format!("{opening} is already closed, so remove this )"))
}
