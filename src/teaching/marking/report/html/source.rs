//! Lisp source with colours and line numbers.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use maud::{Markup, html};

use crate::teaching::class::names;
use crate::teaching::marking::marks::{LineComment, Marks};
use crate::teaching::marking::scheme::Scheme;
use crate::teaching::marking::similarity::handed_out;
use crate::text::reader::decode::decode;
use crate::text::syntax::{self, Role, SyntaxNode, Token};

const LONGEST_TEXT: usize = 200_000;
const SHORTEST_FOLD: usize = 5;

/// The top-level forms and comments that were handed out, without their white space.
pub struct Given(HashSet<String>);

fn essence(node: &SyntaxNode) -> String {
    node.text().split_whitespace().collect()
}

impl Given {
    /// A comment that most of a class has, word for word, was in a starter too.
    pub fn to_students(scheme: &Scheme, class: &[Marks]) -> Given {
        let nodes = handed_out(scheme).into_iter().flat_map(|text| syntax::parse(&text).children());
        let mut holders: HashMap<String, usize> = HashMap::new();
        for marks in class {
            let programs = marks.selection.distinct().filter(|(name, _)| names::is_lisp(name));
            let texts = programs.filter_map(|(_, bytes)| decode(bytes).ok());
            let nodes = texts.flat_map(|text| syntax::parse(shortened(&text)).children());
            for comment in HashSet::<String>::from_iter(
                nodes.filter(|node| !node.is_form()).map(|node| essence(&node)),
            ) {
                *holders.entry(comment).or_default() += 1;
            }
        }
        holders.retain(|_, count| *count > (class.len() / 2).max(2));
        Given(nodes.map(|node| essence(&node)).chain(holders.into_keys()).collect())
    }
}

/// A student's file, in which long stretches that they were given are folded away.
pub fn listing(name: &str, text: &str, given: &Given, comments: &[LineComment]) -> Markup {
    let lines = lines(text, &[]);
    let comments_on =
        |line| comments.iter().filter(move |comment| comment.file == name && comment.line == line);
    let mut is_given =
        Vec::from_iter((1..=lines.len()).map(|line| comments_on(line).next().is_none()));
    for node in
        syntax::parse(shortened(text)).children().filter(|node| !given.0.contains(&essence(node)))
    {
        let last = node.source.line_at(node.range.end.saturating_sub(1)).0;
        is_given[node.line() - 1..last.min(lines.len())].fill(false);
    }
    let indexes = Vec::from_iter(0..lines.len());
    let stretch = |indexes: &[usize]| {
        html! {
            @for &index in indexes {
                (lines[index])
                @for comment in comments_on(index + 1) { span.line-comment { (comment.text) } }
            }
        }
    };
    html! {
        div.source data-file=(name) {
            @for run in indexes.chunk_by(|a, b| is_given[*a] == is_given[*b]) {
                @if is_given[run[0]] && run.len() >= SHORTEST_FOLD {
                    details.fold { summary { (run.len()) " lines as handed out" } (stretch(run)) }
                } @else {
                    (stretch(run))
                }
            }
        }
        @if text.len() > LONGEST_TEXT { p.quiet { "The rest is too long to show." } }
    }
}

/// Each line with its colours. The stretches in `shaded` stand out.
pub fn lines(whole: &str, shaded: &[Range<usize>]) -> Vec<Markup> {
    let text = shortened(whole);
    let mut classes = vec![""; text.len()];
    for token in syntax::parse(text).tokens() {
        classes[token.range.clone()].fill(class(&token));
    }
    let mut is_shaded = vec![false; whole.len()];
    shaded.iter().for_each(|range| is_shaded[range.clone()].fill(true));
    let mut start = 0;
    let line = |(index, line): (usize, &str)| {
        let places: Vec<usize> = (start..start + line.len()).collect();
        start += line.len();
        let runs =
            places.chunk_by(|&a, &b| (classes[a], is_shaded[a]) == (classes[b], is_shaded[b]));
        let run = |places: &[usize]| {
            let (at, words) = (places[0], &text[places[0]..places[0] + places.len()]);
            let class = classes[at];
            let words =
                if class.is_empty() { html!((words)) } else { html!(span.(class) { (words) }) };
            html! { @if is_shaded[at] { mark { (words) } } @else { (words) } }
        };
        html! { span.line data-line=(index + 1) { @for places in runs { (run(places)) } } }
    };
    text.split_inclusive('\n').enumerate().map(line).collect()
}

fn class(token: &Token) -> &'static str {
    match token.role() {
        Some(Role::Comment) => "comment",
        Some(Role::String) => "string",
        Some(Role::Keyword | Role::Constant) => "constant",
        Some(Role::Head) if token.node.name().starts_with("def") => "definer",
        _ => "",
    }
}

pub fn shortened(text: &str) -> &str {
    text[..text.floor_char_boundary(LONGEST_TEXT)].trim_end()
}
