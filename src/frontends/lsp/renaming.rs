//! Renaming, which is refused where it would change what the program does.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::analysis::Analysis;
use super::mentions::{self, Mention};
use super::transport::{Answer, Refusal};
use crate::analysis::mentions::Meaning;
use crate::frontends::editing::syntax;
use crate::teaching::transcript::forms;
use crate::text::reader::scan;

const QUOTED: &str = "quoted";

fn refuse<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Failed(reason.into()))
}

pub fn prepare(analysis: &mut Analysis, cursor: usize) -> Answer {
    let (mention, _) = renamable(analysis, cursor)?;
    Ok(json!(mention.file.stretch(&mention.range)))
}

/// A quoted name may be only data. It is renamed if the editor `can_ask` the user about each one.
pub fn rename(analysis: &mut Analysis, cursor: usize, new_name: &str, can_ask: bool) -> Answer {
    let (mention, all) = renamable(analysis, cursor)?;
    if !syntax::is_name(new_name) || new_name.contains(':') {
        return refuse(format!("\"{new_name}\" is not a name that can be defined."));
    }
    if is_taken(analysis, &mention, &all, &new_name.to_lowercase())? {
        return refuse(format!("{} means something else there already.", new_name.to_uppercase()));
    }
    let is_doubtful = |own: &Mention| own.meaning == Meaning::Data && own.range != mention.range;
    let asks = can_ask && all.iter().any(is_doubtful);
    let mut edits = BTreeMap::<_, Vec<Json>>::new();
    for own in all.iter().filter(|own| asks || !is_doubtful(own)) {
        let mut edit = own.file.edit(&own.range, new_name);
        if is_doubtful(own) {
            edit["annotationId"] = QUOTED.into();
        }
        edits.entry((&own.file.uri, own.file.version)).or_default().push(edit);
    }
    if !asks {
        let changes: BTreeMap<_, _> = edits.into_iter().map(|((uri, _), own)| (uri, own)).collect();
        return Ok(json!({ "changes": changes }));
    }
    let change = |((uri, version), edits)| {
        let document = json!({ "uri": uri, "version": version });
        json!({ "textDocument": document, "edits": edits })
    };
    let question = json!({ "label": "Quoted, so perhaps only data", "needsConfirmation": true });
    Ok(json!({
        "documentChanges": edits.into_iter().map(change).collect::<Json>(),
        "changeAnnotations": { QUOTED: question },
    }))
}

/// The name at the cursor, and all its mentions.
fn renamable(analysis: &mut Analysis, cursor: usize) -> Result<(Mention, Vec<Mention>), Refusal> {
    if !analysis.has_finished() {
        return refuse("The check of this file could not finish.");
    }
    let Some(mention) = Mention::at(analysis, cursor)? else {
        return refuse("There is no name here.");
    };
    let (all, name) = (mention.others(analysis)?, mention.name.to_uppercase());
    let is_only_data = mention.global_meaning(analysis) == Meaning::Data;
    match all.iter().find(|own| own.is_definition()) {
        None => refuse(format!("{name} is not defined by that name in your files.")),
        Some(_) if is_only_data => {
            refuse(format!("{name} is a type, and other names may be made from it."))
        }
        Some(own) if is_keyword_parameter(own) => {
            refuse(format!("{name} is also the keyword that callers use."))
        }
        Some(_) => Ok((mention, all)),
    }
}

fn is_keyword_parameter(binder: &Mention) -> bool {
    let (text, start) = (&binder.file.text, binder.range.start);
    let is_after_key = |list: usize| {
        let earlier = scan::elements(text, list).take_while(|own| own.end <= start);
        let marker = earlier.map(|own| &text[own]).filter(|own| own.starts_with('&')).last();
        marker.is_some_and(|own| own.eq_ignore_ascii_case("&key"))
    };
    let lists = scan::open_lists(text, start);
    binder.is_local() && lists.into_iter().rev().take(2).any(is_after_key)
}

/// Whether the new name is one that the mentions could be confused with.
fn is_taken(
    analysis: &mut Analysis,
    mention: &Mention,
    all: &[Mention],
    name: &str,
) -> Result<bool, Refusal> {
    let meaning = mention.global_meaning(analysis);
    if name == mention.name {
        return Ok(false);
    }
    let is_function = |meaning: &Meaning| match *meaning {
        Meaning::Binds { is_function, .. } | Meaning::Local { is_function, .. } => {
            Some(is_function)
        }
        Meaning::Data => None,
        _ => Some(*meaning == Meaning::Function),
    };
    for own in all.chunk_by(|a, b| a.form == b.form && a.file.uri == b.file.uri).map(|run| &run[0])
    {
        let others = mentions::in_form(analysis, &own.file, own.form.clone(), name)?;
        if others.iter().any(|other| is_function(&other.meaning) == is_function(&meaning)) {
            return Ok(true);
        }
    }
    let is_defined =
        analysis.files.program.iter().flat_map(|file| file.definitions()).any(|own| {
            own.name == forms::name(name) && super::analysis::is_for(own.sort, &meaning)
        });
    let is_known = meaning == Meaning::Function && analysis.names().contains_key(name);
    Ok(is_defined || is_known || ["t", "nil", "pi"].contains(&name))
}
