//! Going to definitions and references, and the outline.

use std::ops::Range;
use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::analysis::Analysis;
use super::document::Document;
use super::mentions::Mention;
use super::transport::Answer;
use super::workspace::Workspace;
use crate::frontends::editing::definitions::{Definition, Sort};
use crate::text::reader::scan;

pub fn definition(workspace: &Workspace, analysis: &mut Analysis, cursor: usize) -> Answer {
    let location = |file: &Rc<Document>, range: &Range<usize>| {
        Some(workspace.reachable(file)?.location(range))
    };
    if let Some(file) = loaded_file(analysis, cursor) {
        return Ok(location(&file, &(0..0)).into_iter().collect());
    }
    let Some(mention) = Mention::at(analysis, cursor)? else { return Ok(Json::Null) };
    if mention.is_local() {
        let binders = mention.others(analysis)?.into_iter().filter(Mention::is_definition);
        return Ok(binders.map(|own| own.file.location(&own.range)).collect());
    }
    let named = analysis.definitions(&mention.name, &mention.meaning);
    Ok(match (named, analysis.maker_of(&mention.name)) {
        (Some((file, found)), _) => {
            found.iter().filter_map(|own| location(&file, &own.word)).collect()
        }
        (_, Some((file, start))) => json!([file.location(&(start..start))]),
        _ => Json::Null,
    })
}

/// The file that the cursor is on the name of, in a call of `load`.
fn loaded_file(analysis: &Analysis, cursor: usize) -> Option<Rc<Document>> {
    let text = &analysis.document.text;
    let mut call = scan::elements(text, *scan::open_lists(text, cursor).last()?);
    call.next().filter(|operator| text[operator.clone()].eq_ignore_ascii_case("load"))?;
    let argument = call.next().filter(|own| (own.start..=own.end).contains(&cursor))?;
    let stem = std::path::Path::new(text[argument].trim_matches(['"', '\''])).file_stem()?;
    let is_named = |file: &&Rc<Document>| {
        file.path.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem))
    };
    analysis.everything().find(is_named).cloned()
}

pub fn references(analysis: &mut Analysis, cursor: usize, with_definitions: bool) -> Answer {
    let Some(mention) = Mention::at(analysis, cursor)? else { return Ok(Json::Null) };
    let found = mention
        .others(analysis)?
        .into_iter()
        .filter(|own| with_definitions || !own.is_definition());
    Ok(found.map(|own| own.file.location(&own.range)).collect())
}

/// The protocol's `SymbolKind`.
fn kind(definition: &Definition) -> u8 {
    match definition.sort {
        Sort::Function | Sort::Macro => 12,
        Sort::Variable => 13,
        Sort::Constant => 14,
        Sort::Type => 23,
    }
}

pub fn outline(document: &Document) -> Json {
    let symbol = |own: &Definition| {
        json!({
            "name": own.name,
            "detail": own.usage.as_deref().unwrap_or_default(),
            "kind": kind(own),
            "range": document.stretch(&own.form),
            "selectionRange": document.stretch(&own.word),
        })
    };
    document.definitions().iter().map(symbol).collect()
}

/// The definitions whose names contain `query`, as a flat list.
pub fn symbols(documents: &[Rc<Document>], query: &str) -> Json {
    let all =
        documents.iter().flat_map(|file| file.definitions().iter().map(move |own| (file, own)));
    let symbol = |(file, own): (&Rc<Document>, &Definition)| {
        let location = file.location(&own.form);
        json!({ "name": own.name, "kind": kind(own), "location": location })
    };
    all.filter(|(_, own)| own.name.contains(&query.to_lowercase())).map(symbol).collect()
}
