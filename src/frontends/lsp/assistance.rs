//! Completion, signatures and hover.

use std::sync::Arc;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, Hover, HoverContents, MarkupContent,
    MarkupKind, ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation,
    TextDocumentIdentifier,
};
use pulldown_cmark::{Event, Parser, Tag};

use super::abilities::Abilities;
use super::analysis::Analysis;
use super::mentions::Mention;
use super::transport::Answer;
use crate::analysis::mentions::Meaning;
use crate::frontends::editing::completion;
use crate::frontends::editing::documentation::Documentation;
use crate::frontends::editing::vocabulary::Vocabulary;
use crate::text::syntax::{self, SyntaxNode};

fn documentation(analysis: &Analysis, name: &str, meaning: &Meaning) -> Option<Documentation> {
    if let Some((_, definitions)) = analysis.definitions(name, meaning) {
        return Some(Documentation::of(&definitions[0]));
    }
    Documentation::standard(name).or_else(|| {
        let usage = analysis.names().remove(name)?.filter(|_| *meaning != Meaning::Variable)?;
        Some(Documentation::Plain { usage, text: None })
    })
}

fn markup(documentation: Documentation, abilities: Abilities) -> MarkupContent {
    let markdown = match documentation {
        Documentation::Plain { usage, text } => {
            fenced("lisp", &usage) + &text.map(|text| fenced("text", &text)).unwrap_or_default()
        }
        Documentation::Reference(entry) => {
            without_links(entry.text).replace("```transcript", "```lisp")
        }
    };
    match abilities.shows_markdown {
        true => MarkupContent { kind: MarkupKind::Markdown, value: markdown },
        false => MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&markdown) },
    }
}

/// Nothing in `text` can close the block, or be taken for Markdown.
fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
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

fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::SoftBreak | Event::End(pulldown_cmark::TagEnd::Paragraph) => text.push('\n'),
            _ => {}
        }
    }
    text
}

pub fn hover(
    analysis: &mut Analysis,
    cursor: usize,
    abilities: Abilities,
) -> Answer<Option<Hover>> {
    let Some(Mention { file, word, meaning, .. }) = Mention::at(analysis, cursor)? else {
        return Ok(None);
    };
    let found = match meaning {
        Meaning::Binds { is_function, .. } | Meaning::Local { is_function, .. } => {
            let text = format!("A local {}.", if is_function { "function" } else { "variable" });
            Some(Documentation::Plain { usage: word.name(), text: Some(text) })
        }
        _ => documentation(analysis, &word.name(), &meaning),
    };
    Ok(found.map(|found| Hover {
        contents: HoverContents::Markup(markup(found, abilities)),
        range: Some(file.range(&word.name_range())),
    }))
}

pub fn complete(analysis: &Analysis, cursor: usize) -> CompletionList {
    let document = &analysis.document;
    let vocabulary = vocabulary_at(analysis, cursor);
    let before = &document.text()[..cursor];
    let (start, words) = completion::candidates(before, &vocabulary, &analysis.files_as_edited());
    // The editor hands this back when it asks for an item's documentation.
    let origin = serde_json::to_value(TextDocumentIdentifier::new(document.uri.clone())).ok();
    let item = |word: &String| {
        let usage = vocabulary.usage(word);
        let kind = match usage {
            Some(_) => CompletionItemKind::FUNCTION,
            None if vocabulary.0.contains_key(&word.to_lowercase()) => CompletionItemKind::VARIABLE,
            None => CompletionItemKind::FILE,
        };
        CompletionItem {
            label: word.clone(),
            kind: Some(kind),
            detail: usage,
            text_edit: Some(document.edit(&(start..cursor), word).into()),
            data: origin.clone(),
            ..Default::default()
        }
    };
    CompletionList { is_incomplete: words.is_empty(), items: words.iter().map(item).collect() }
}

/// The names that are defined, and the other words of the form that is being typed.
fn vocabulary_at(analysis: &Analysis, cursor: usize) -> Vocabulary {
    let mut names = analysis.names();
    let root = &analysis.document.root;
    let being_typed = root.atom_at(cursor);
    let nearby = root.lists_around(cursor).last().into_iter().flat_map(|form| form.descendants());
    for word in nearby.filter(|word| word.is_name() && Some(word) != being_typed.as_ref()) {
        names.entry(word.text().to_lowercase()).or_default();
    }
    for definition in analysis.files_to_complete_from().flat_map(|file| file.definitions()) {
        let usage = names.entry(definition.name.clone()).or_default();
        *usage = usage.take().or_else(|| definition.usage());
    }
    Vocabulary(Arc::new(names))
}

/// Adds the documentation to an item of a completion.
pub fn resolve(analysis: &Analysis, item: CompletionItem, abilities: Abilities) -> CompletionItem {
    let found = documentation(analysis, &item.label.to_lowercase(), &Meaning::Data);
    let content = found.map(|found| markup(found, abilities));
    CompletionItem { documentation: content.map(lsp_types::Documentation::MarkupContent), ..item }
}

/// How to make the innermost call around the cursor whose operator is known.
pub fn signature(
    analysis: &Analysis,
    cursor: usize,
    abilities: Abilities,
) -> Option<SignatureHelp> {
    let (typed, found) = analysis.document.root.lists_around(cursor).find_map(|call| {
        let typed: Vec<_> = call.elements().take_while(|form| form.range.end < cursor).collect();
        let found = documentation(analysis, &typed.first()?.name(), &Meaning::Function)?;
        Some((typed, found))
    })?;
    let (usage, explanation) = match found {
        Documentation::Plain { usage, text } => (usage, text),
        Documentation::Reference(entry) => (entry.usage.to_owned(), None),
    };
    let (parameters, active) = parameters(&usage, &typed[1..]);
    let units = |offset: usize| usage[..offset].encode_utf16().count() as u32;
    let describe = |parameter: &SyntaxNode| {
        let label = match abilities.takes_label_offsets {
            true => ParameterLabel::LabelOffsets(
                [parameter.range.start, parameter.range.end].map(units),
            ),
            false => ParameterLabel::Simple(parameter.text().into()),
        };
        ParameterInformation { label, documentation: None }
    };
    // An editor marks the first parameter if none is active, so then it is told of none.
    let parameters = active.map(|_| parameters.iter().map(describe).collect());
    let signature = SignatureInformation {
        label: usage,
        documentation: explanation.map(lsp_types::Documentation::String),
        parameters,
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: active.map(|index| index as u32),
    })
}

/// The parameters in `usage`, and the index of the one that follows the `arguments`.
fn parameters(usage: &str, arguments: &[SyntaxNode]) -> (Vec<SyntaxNode>, Option<usize>) {
    let call = syntax::parse(usage).element(0);
    let last_argument = arguments.last().map(SyntaxNode::name);
    let mut parameters = Vec::new();
    let mut active = None;
    let mut marker = String::new();
    for parameter in call.into_iter().flat_map(|call| call.elements().skip(1)) {
        let index = parameters.len();
        if parameter.is("...") {
            active = active.or(index.checked_sub(1));
        } else if parameter.text().starts_with('&') {
            marker = parameter.name();
        } else {
            let is_next = match &*marker {
                "&key" => parameter.names().next().map(|name| format!(":{name}")) == last_argument,
                "&rest" | "&body" => true,
                _ => index == arguments.len(),
            };
            active = active.or(is_next.then_some(index));
            parameters.push(parameter);
        }
    }
    (parameters, active)
}
