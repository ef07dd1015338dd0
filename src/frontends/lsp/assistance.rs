//! Completion, signatures and hover.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value as Json, json};

use super::analysis::Analysis;
use super::mentions::Mention;
use super::transport::Answer;
use super::workspace::Workspace;
use crate::analysis::mentions::Meaning;
use crate::frontends::editing::documentation::Documentation;
use crate::frontends::editing::vocabulary::Vocabulary;
use crate::frontends::editing::{completion, syntax};
use crate::teaching::transcript::forms;
use crate::text::reader::scan::{self, Kind};

fn documentation(analysis: &Analysis, name: &str, meaning: &Meaning) -> Option<Documentation> {
    let own = analysis.definitions(name, meaning).map(|(_, mut found)| found.remove(0).into());
    own.or_else(|| Documentation::standard(name)).or_else(|| {
        let usage = analysis.names().remove(name)?.filter(|_| *meaning != Meaning::Variable)?;
        Some(Documentation::Own { usage, text: None })
    })
}

fn markup(documentation: Documentation) -> Json {
    let value = match documentation {
        Documentation::Own { usage, text } => {
            fenced("lisp", &usage) + &text.map(|own| fenced("text", &own)).unwrap_or_default()
        }
        Documentation::Reference(entry) => {
            without_links(entry.text).replace("```transcript", "```lisp")
        }
    };
    json!({ "kind": "markdown", "value": value })
}

/// Nothing in `text` can close the block, or be taken for Markdown.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|own| own != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

/// A link becomes its words, since the manual is not at hand.
fn without_links(markdown: &str) -> String {
    let events = Parser::new(markdown).into_offset_iter();
    let links = events.filter(|(event, _)| matches!(event, Event::Start(Tag::Link { .. })));
    links.fold(markdown.to_owned(), |text, (_, range)| {
        let link = &markdown[range];
        text.replace(link, link[1..].split("](").next().unwrap_or(link))
    })
}

pub fn hover(analysis: &mut Analysis, cursor: usize) -> Answer {
    let Some(mention) = Mention::at(analysis, cursor)? else { return Ok(Json::Null) };
    let found = match mention.meaning {
        Meaning::Binds { is_function, .. } | Meaning::Local { is_function, .. } => {
            let text = format!("A local {}.", if is_function { "function" } else { "variable" });
            Some(Documentation::Own { usage: mention.name, text: Some(text) })
        }
        _ => documentation(analysis, &mention.name, &mention.meaning),
    };
    let range = mention.file.stretch(&mention.range);
    Ok(json!(found.map(|own| json!({ "contents": markup(own), "range": range }))))
}

pub fn complete(workspace: &Workspace, analysis: &Analysis, cursor: usize) -> Json {
    let (document, mut names) = (&analysis.document, analysis.names());
    let text = &document.text;
    let form = syntax::top_level_forms(text).find(|form| form.end >= cursor).unwrap_or_default();
    let nearby = scan::tokens(&text[..form.end], form.start).map(|token| token.range);
    let nearby =
        nearby.filter(|own| !(own.start..=own.end).contains(&cursor)).map(|own| &text[own]);
    for word in nearby.filter(|word| syntax::is_name(word)) {
        names.entry(word.to_lowercase()).or_default();
    }
    for own in analysis.files_to_complete_from().flat_map(|file| file.definitions()) {
        let usage = names.entry(own.name.clone()).or_default();
        *usage = usage.take().or_else(|| own.usage.clone());
    }
    let (vocabulary, files) = (Vocabulary(Arc::new(names)), workspace.files(document.folder()));
    let (start, words) = completion::candidates(&text[..cursor], &vocabulary, &files);
    let item = |word: &String| {
        let usage = vocabulary.usage(word);
        // The protocol's `CompletionItemKind`: a function, a file or a variable.
        let kind = if usage.is_some() {
            3
        } else if vocabulary.0.contains_key(&word.to_lowercase()) {
            6
        } else {
            17
        };
        json!({
            "label": word,
            "kind": kind,
            "detail": usage.unwrap_or_default(),
            "textEdit": document.edit(&(start..cursor), word),
            "data": document.uri,
        })
    };
    json!({ "isIncomplete": words.is_empty(), "items": words.iter().map(item).collect::<Json>() })
}

/// Adds the documentation to an item of a completion.
pub fn resolve(analysis: &Analysis, item: &Json) -> Json {
    let (mut item, name) =
        (item.clone(), item["label"].as_str().unwrap_or_default().to_lowercase());
    if let Some(found) = documentation(analysis, &name, &Meaning::Data) {
        item["documentation"] = markup(found);
    }
    item
}

/// A parameter is given by its offsets if the editor `takes_offsets`, and else by its text.
pub fn signature(analysis: &Analysis, cursor: usize, takes_offsets: bool) -> Option<Json> {
    let text = &analysis.document.text;
    scan::open_lists(text, cursor).into_iter().rev().find_map(|start| {
        let finished = scan::elements(text, start).take_while(|own| own.end < cursor);
        let words: Vec<&str> = finished.map(|own| &text[own]).collect();
        let (operator, arguments) = words.split_first()?;
        let (usage, explanation) =
            match documentation(analysis, &forms::name(operator), &Meaning::Function)? {
                Documentation::Own { usage, text } => (usage, text),
                Documentation::Reference(entry) => (entry.usage.to_owned(), None),
            };
        let (parameters, active) = parameters(&usage, arguments);
        let units = |offset: usize| usage[..offset].encode_utf16().count();
        let label = |own: Range<usize>| match takes_offsets {
            true => json!({ "label": [units(own.start), units(own.end)] }),
            false => json!({ "label": usage[own] }),
        };
        let signature = json!({
            "label": usage,
            "documentation": explanation.unwrap_or_default(),
            "parameters": parameters.into_iter().map(label).collect::<Json>(),
        });
        Some(json!({ "signatures": [signature], "activeSignature": 0, "activeParameter": active }))
    })
}

/// Where the parameters are in `usage`, and the index of the one that follows the `arguments`.
fn parameters(usage: &str, arguments: &[&str]) -> (Vec<Range<usize>>, usize) {
    let (mut parameters, mut active, mut marker) = (Vec::new(), None, "");
    for range in scan::elements(usage, 0).skip(1) {
        let (word, index) = (&usage[range.clone()], parameters.len());
        let name =
            scan::tokens(word, 0).find(|own| own.kind == Kind::Atom).map(|own| &word[own.range]);
        let is_next = match marker {
            _ if word == "..." => {
                active = active.or(index.checked_sub(1));
                continue;
            }
            _ if word.starts_with('&') => {
                marker = word;
                continue;
            }
            "&key" => arguments
                .last()
                .and_then(|last| last.strip_prefix(':'))
                .zip(name)
                .is_some_and(|(key, name)| key.eq_ignore_ascii_case(name)),
            "&rest" | "&body" => true,
            _ => index == arguments.len(),
        };
        active = active.or(is_next.then_some(index));
        parameters.push(range);
    }
    let active = active.unwrap_or(parameters.len());
    (parameters, active)
}
