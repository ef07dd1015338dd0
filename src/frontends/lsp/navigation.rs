//! Going to definitions and references, and the outline.

#![expect(deprecated, reason = "the protocol's symbols have a field that must still be named")]

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use lsp_types::{DocumentSymbol, Location, SymbolInformation, SymbolKind};

use super::analysis::Analysis;
use super::document::Document;
use super::mentions::Mention;
use super::transport::Answer;
use crate::text::syntax::{Definition, DefinitionKind};

/// Where the name or the file at the cursor is defined.
pub fn definitions(
    analysis: &mut Analysis,
    cursor: usize,
) -> Answer<Vec<(Rc<Document>, Range<usize>)>> {
    if let Some(file) = loaded_file(analysis, cursor) {
        return Ok(vec![(file, 0..0)]);
    }
    let Some(mention) = Mention::at(analysis, cursor)? else { return Ok(Vec::new()) };
    if mention.is_local() {
        let binders =
            mention.with_others(analysis)?.into_iter().filter(|other| other.is_definition);
        return Ok(binders.map(|binder| (binder.file, binder.word.range)).collect());
    }
    let name = mention.word.name();
    if let Some((file, found)) = analysis.definitions(&name, &mention.meaning) {
        return Ok(found.into_iter().map(|found| (Rc::clone(&file), found.word.range)).collect());
    }
    Ok(Vec::from_iter(analysis.maker_of(&name).map(|(file, start)| (file, start..start))))
}

/// The file that the cursor is on the name of, in a call of `load`.
fn loaded_file(analysis: &Analysis, cursor: usize) -> Option<Rc<Document>> {
    let call = analysis.document.root.lists_around(cursor).next()?;
    let name = call.loaded_name().filter(|_| {
        call.element(1)
            .is_some_and(|argument| (argument.range.start..=argument.range.end).contains(&cursor))
    })?;
    let stem = Path::new(&name).file_stem()?;
    let is_named = |file: &&Rc<Document>| {
        file.path.file_stem().is_some_and(|candidate| candidate.eq_ignore_ascii_case(stem))
    };
    analysis.everything().find(is_named).cloned()
}

pub fn references(
    analysis: &mut Analysis,
    cursor: usize,
    with_definitions: bool,
) -> Answer<Option<Vec<Location>>> {
    let Some(mention) = Mention::at(analysis, cursor)? else { return Ok(None) };
    let mut all = mention.with_others(analysis)?;
    all.retain(|mention| with_definitions || !mention.is_definition);
    Ok(Some(all.iter().map(|mention| mention.file.location(&mention.word.name_range())).collect()))
}

fn kind(definition: &Definition) -> SymbolKind {
    match definition.kind {
        DefinitionKind::Constant => SymbolKind::CONSTANT,
        DefinitionKind::Type => SymbolKind::STRUCT,
        kind if kind.is_variable() => SymbolKind::VARIABLE,
        _ => SymbolKind::FUNCTION,
    }
}

pub fn outline(document: &Document) -> Vec<DocumentSymbol> {
    let symbol = |definition: &Definition| DocumentSymbol {
        name: definition.name.clone(),
        detail: definition.usage(),
        kind: kind(definition),
        range: document.range(&definition.form.range),
        selection_range: document.range(&definition.word.range),
        children: None,
        tags: None,
        deprecated: None,
    };
    document.definitions().iter().map(symbol).collect()
}

/// The definitions whose names contain `query`, as a flat list.
pub fn symbols(documents: &[Rc<Document>], query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let mut symbols = Vec::new();
    for document in documents {
        let matching = document.definitions().iter().filter(|found| found.name.contains(&query));
        symbols.extend(matching.map(|definition| SymbolInformation {
            name: definition.name.clone(),
            kind: kind(definition),
            location: document.location(&definition.form.range),
            container_name: None,
            tags: None,
            deprecated: None,
        }));
    }
    symbols
}
