//! Quick questions about text. The page counts offsets in UTF-16.

use std::sync::Arc;

use super::messages::Answer;
use crate::analysis::indent;
use crate::frontends::editing::vocabulary::Vocabulary;
use crate::frontends::editing::{completion, cursor};
use crate::host::files::MemoryFiles;
use crate::stdlib::reference;
use crate::teaching::course::files::{BUNDLED, Kind as FileKind};
use crate::text::syntax::{self, DefinitionKind, Role, Token, TokenKind};

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

pub fn tokens(text: &str) -> Answer {
    let tokens: Vec<Token> = syntax::parse(text).tokens().collect();
    let (mut bytes, mut units) = (0, 0);
    let mut offset = |to: usize| {
        units += length(&text[std::mem::replace(&mut bytes, to)..to]);
        units
    };
    let describe = |token: &Token| {
        let partner = token
            .partner()
            .map(|partner| tokens.partition_point(|earlier| earlier.range.start < partner.start));
        let look = match (token.role(), token.kind) {
            (Some(Role::Comment), _) => "comment",
            (Some(Role::String), _) => "string",
            (Some(Role::Keyword), _) => "keyword",
            (Some(Role::Constant), _) => "constant",
            (Some(Role::Head), _) if reference::entry(&token.node.name()).is_some() => "operator",
            (_, TokenKind::Open) => "open",
            (_, TokenKind::Close) => "close",
            (_, TokenKind::Atom) => "symbol",
            _ => "prefix",
        };
        (offset(token.range.start), offset(token.range.end), look, partner)
    };
    Answer::Tokens(tokens.iter().map(describe).collect())
}

pub fn cursor(before: &str, margin: usize) -> Answer {
    Answer::Cursor {
        is_whole: cursor::is_whole(before),
        indentation: (!cursor::ends_in_text(before)).then(|| indent::after(before, margin)),
        operators: cursor::operators(before).map(str::to_lowercase).collect(),
    }
}

pub fn form_near(before: &str, after: &str) -> Option<(usize, usize)> {
    let text = [before, after].concat();
    let form = cursor::form_near(&syntax::parse(&text), before.len())?.range;
    Some((length(&text[..form.start]), length(&text[..form.end])))
}

pub fn margins(text: &str) -> Result<Answer, String> {
    let margins =
        indent::margins(&syntax::parse(text)).map_err(|_| "its parentheses do not balance")?;
    let moves = margins.iter().map(|margin| (margin.line, margin.old_length, margin.spaces));
    Ok(Answer::Margins(moves.collect()))
}

/// The texts of the course's files that a student builds on.
fn course_texts() -> impl Iterator<Item = &'static str> {
    BUNDLED.iter().filter(|file| file.kind == FileKind::Supplied).map(|file| file.text)
}

pub fn defined_names(text: &str) -> Vec<String> {
    let definitions = syntax::parse(text).definitions();
    let certain = definitions.filter(|definition| definition.kind != DefinitionKind::Other);
    certain.map(|definition| definition.name).collect()
}

/// With no `texts`, only the `names` that the prompt knows are offered.
pub fn complete(before: &str, names: Vec<String>, files: &[String], texts: &[String]) -> Answer {
    let course = course_texts().filter(|_| !texts.is_empty());
    let defined = texts.iter().flat_map(|text| defined_names(text));
    let names = names.into_iter().chain(defined).chain(course.flat_map(defined_names));
    let vocabulary = Vocabulary(Arc::new(names.map(|name| (name, None)).collect()));
    let folder = MemoryFiles::default();
    files.iter().for_each(|name| folder.set(name, Some(Vec::new())));
    let (start, words) = completion::candidates(before, &vocabulary, &folder);
    Answer::Complete { from: length(&before[..start]), words }
}
