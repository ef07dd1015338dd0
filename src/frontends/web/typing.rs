//! Quick questions about text. The page counts offsets in UTF-16.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::analysis::indent;
use crate::frontends::editing::definitions::definitions;
use crate::frontends::editing::vocabulary::Vocabulary;
use crate::frontends::editing::{completion, syntax};
use crate::host::files::MemoryFiles;
use crate::stdlib::reference;
use crate::teaching::course::files::{BUNDLED, Kind as FileKind};
use crate::teaching::course::screen;
use crate::text::reader::scan::{self, Kind, Role, Token};

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Each token's start, end and look, and for a parenthesis the index of its partner.
pub fn tokens(text: &str) -> Json {
    let tokens: Vec<Token> = scan::tokens(text, 0).collect();
    let (mut bytes, mut units) = (0, 0);
    let mut offset = |to: usize| {
        units += length(&text[std::mem::replace(&mut bytes, to)..to]);
        units
    };
    let describe = |(token, partner): (&Token, Option<usize>)| {
        let word = &text[token.range.clone()];
        let look = match (token.role(text), token.kind) {
            (Some(Role::Comment), _) => "comment",
            (Some(Role::String), _) => "string",
            (Some(Role::Keyword), _) => "keyword",
            (Some(Role::Constant), _) => "constant",
            (Some(Role::Head), _) if reference::entry(&word.to_lowercase()).is_some() => "operator",
            (_, Kind::Open) => "open",
            (_, Kind::Close) => "close",
            (_, Kind::Atom) => "symbol",
            _ => "prefix",
        };
        json!([offset(token.range.start), offset(token.range.end), look, partner])
    };
    tokens.iter().zip(syntax::partners(&tokens)).map(describe).collect()
}

pub fn cursor(before: &str, margin: usize) -> Json {
    let is_in_text = syntax::token_at_end(before).is_some_and(|own| own.kind == Kind::Unfinished);
    json!({
        "isWhole": syntax::is_whole(before),
        "indentation": (!is_in_text).then(|| indent::after(before, margin)),
        "operators": syntax::operators(before).map(str::to_lowercase).collect::<Vec<_>>(),
    })
}

pub fn form_near(before: &str, after: &str) -> Option<[usize; 2]> {
    let text = [before, after].concat();
    let form = syntax::form_near(&text, before.len())?;
    Some([form.start, form.end].map(|offset| length(&text[..offset])))
}

/// For each line that should move: its number, the length of its margin, and the right length.
pub fn margins(text: &str) -> Result<Vec<[usize; 3]>, String> {
    let margins = indent::margins(text).map_err(|_| "its parentheses do not balance")?;
    Ok(margins.iter().map(|own| [own.line, own.old_length, own.spaces]).collect())
}

/// The texts of the course's files that a student builds on.
pub fn course_texts() -> impl Iterator<Item = &'static str> {
    BUNDLED.iter().filter(|file| file.kind == FileKind::Supplied).map(|file| file.text)
}

/// With no `texts`, only the `names` that the prompt knows are offered.
pub fn complete(before: &str, names: Vec<String>, files: &[String], texts: &[String]) -> Json {
    let course = course_texts().filter(|_| !texts.is_empty());
    let defined =
        texts.iter().flat_map(|text| definitions(text)).chain(course.flat_map(definitions));
    let names = names.into_iter().chain(defined.map(|own| own.name));
    let vocabulary = Vocabulary(Arc::new(names.map(|name| (name, None)).collect()));
    let folder = MemoryFiles::default();
    files.iter().for_each(|name| folder.set(name, Some(Vec::new())));
    let (start, words) = completion::candidates(before, &vocabulary, &folder);
    json!({ "from": length(&before[..start]), "words": words })
}

/// The rows of the last Connect-4 board in some output, from the top.
pub fn board(text: &str) -> Json {
    let characters: Vec<char> = text.chars().collect();
    let grid = screen::grid(&characters);
    let winners = screen::winning_cells(&grid, &characters);
    let cell =
        |index: &usize| json!({ "piece": characters[*index], "wins": winners.contains(index) });
    grid.iter().map(|row| row.iter().map(cell).collect::<Json>()).collect()
}
