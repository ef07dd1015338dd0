//! Lisp source with colours and line numbers.

use std::ops::Range;

use maud::{Markup, html};

use crate::text::syntax::{self, Role, Token, TokenKind};

const LONGEST_TEXT: usize = 200_000;

/// The stretches in `shaded` stand out.
pub fn listing(whole: &str, shaded: &[Range<usize>]) -> Markup {
    let text = shortened(whole);
    let mut classes = vec![""; text.len()];
    for token in syntax::parse(text).tokens() {
        classes[token.range.clone()].fill(class(&token));
    }
    let mut is_shaded = vec![false; whole.len()];
    shaded.iter().for_each(|range| is_shaded[range.clone()].fill(true));
    let mut start = 0;
    let line = |line: &str| {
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
        html! { span.line { @for places in runs { (run(places)) } } }
    };
    html! {
        pre.source { @for line in text.split_inclusive('\n').map(line) { (line) } }
        @if whole.len() > LONGEST_TEXT { p.quiet { "The rest is too long to show." } }
    }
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

/// The comments before the first form, as prose.
pub fn header(text: &str) -> String {
    let comments =
        syntax::parse(text).tokens().take_while(|token| token.kind == TokenKind::Comment);
    let lines = comments.flat_map(|token| {
        text[token.range].trim_start_matches("#|").trim_end_matches("|#").lines()
    });
    let lines: Vec<&str> = lines.map(|line| line.trim_matches([';', ' ', '\t'])).collect();
    shortened(&lines.join("\n")).trim_start().to_owned()
}

pub fn shortened(text: &str) -> &str {
    text[..text.floor_char_boundary(LONGEST_TEXT)].trim_end()
}
