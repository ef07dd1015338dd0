//! Renaming, which is either right or refused with its reason.
//!
//! Rules cannot foresee what a macro will do with a name. So the renaming is tried first: the
//! program is analysed with it and without, and each form must mean the same in both.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use lsp_types::{
    AnnotatedTextEdit, ChangeAnnotation, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, PrepareRenameResponse, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use super::abilities::Abilities;
use super::analysis::{Analysis, is_for, load_order, session_over, set_text};
use super::mentions::Mention;
use super::transport::{Answer, Refusal};
use crate::analysis::advice::edited;
use crate::analysis::digest::Renaming;
use crate::analysis::mentions::Meaning;
use crate::analysis::outline;
use crate::text::syntax::{self, SyntaxNode};

/// The annotation of an edit that the user is asked about.
const QUOTED: &str = "quoted";

/// The operators that can take a name which is data for that of a function or a variable.
#[rustfmt::skip]
const NAME_USERS: &[&str] = &[
    "boundp", "compile", "declaim", "eval", "export", "fboundp", "fdefinition", "fmakunbound",
    "makunbound", "proclaim", "progv", "set", "symbol-function", "symbol-value", "trace", "untrace",
];

/// The mentions in each file that has any.
type ByFile<'m> = BTreeMap<&'m Path, Vec<&'m Mention>>;

fn refuse<T>(reason: impl Into<String>) -> Answer<T> {
    Err(Refusal::Failed(reason.into()))
}

/// Such as "line 3 of q1.lisp".
fn place(mention: &Mention) -> String {
    let file = mention.file.path.file_name().unwrap_or_default();
    format!("line {} of {}", mention.word.line(), file.display())
}

pub fn prepare(analysis: &mut Analysis, cursor: usize) -> Answer<PrepareRenameResponse> {
    let (mention, _) = renamable(analysis, cursor)?;
    Ok(PrepareRenameResponse::Range(mention.file.range(&mention.word.name_range())))
}

pub fn rename(
    analysis: &mut Analysis,
    cursor: usize,
    new_name: &str,
    abilities: Abilities,
) -> Answer<WorkspaceEdit> {
    let (mention, mut all) = renamable(analysis, cursor)?;
    let meaning = mention.global_meaning(analysis);
    let renaming = Renaming { old: mention.word.name(), new: new_name.to_lowercase(), meaning };
    check_new_name(analysis, &all, &renaming)?;

    let is_doubtful =
        |other: &Mention| other.meaning == Meaning::Data && other.word != mention.word;
    let doubtful = all.iter().find(|other| is_doubtful(other));
    let asks = doubtful.is_some() && abilities.confirms_edits;
    if let Some(quoted) = doubtful.filter(|_| !asks && turns_data_into_code(analysis)) {
        let (name, place) = (renaming.old.to_uppercase(), place(quoted));
        return refuse(format!(
            "{name} is quoted on {place}, where it may or may not be only data."
        ));
    }
    all.retain(|other| asks || !is_doubtful(other));

    let mut by_file = ByFile::new();
    for mention in &all {
        by_file.entry(&mention.file.path).or_default().push(mention);
    }
    try_out(analysis, &by_file, &renaming)?;
    Ok(match asks {
        true => edit_with_questions(&by_file, new_name, is_doubtful),
        false => plain_edit(&by_file, new_name),
    })
}

/// The name at the cursor, and all its mentions.
fn renamable(analysis: &mut Analysis, cursor: usize) -> Answer<(Mention, Vec<Mention>)> {
    if !analysis.has_finished {
        return refuse("The check of this file could not finish.");
    }
    let Some(mention) = Mention::at(analysis, cursor)? else {
        return refuse("There is no name here.");
    };
    let name = mention.word.name().to_uppercase();
    let all = mention.with_others(analysis)?;
    if let Some(unknown) = all.iter().find(|other| other.meaning == Meaning::Unknown) {
        return refuse(format!("{name} is in a form that has a mistake, on {}.", place(unknown)));
    }
    if let Some(uncertain) = all.iter().find(|other| has_uncertain_column(other)) {
        let place = place(uncertain);
        return refuse(format!(
            "{name} is on {place}, which is not in UTF-8. Open that file first."
        ));
    }
    match all.iter().find(|other| other.is_definition) {
        None => refuse(format!("{name} is not defined by that name in your files.")),
        Some(_) if mention.global_meaning(analysis) == Meaning::Data => {
            refuse(format!("{name} is a type, and other names may be made from it."))
        }
        Some(binder) if binder.is_local() && is_keyword_parameter(&binder.word) => {
            refuse(format!("{name} is also the keyword that callers use."))
        }
        Some(_) => Ok((mention, all)),
    }
}

/// The editor will decode an unopened file in its own way, and only ASCII is the same in all.
fn has_uncertain_column(Mention { file, word, .. }: &Mention) -> bool {
    let (_, line_start) = word.source.line_at(word.range.start);
    file.is_encoding_guessed && !file.text()[line_start..word.range.end].is_ascii()
}

fn is_keyword_parameter(word: &SyntaxNode) -> bool {
    // The parameter is the word alone, or a list of it and its default.
    word.with_ancestors().take(2).any(|parameter| {
        let mut earlier = std::iter::successors(Some(parameter), SyntaxNode::previous_form);
        earlier.find(|form| form.text().starts_with('&')).is_some_and(|marker| marker.is("&key"))
    })
}

/// Refuses what the trial cannot see: a second definition, and a clash in a half-typed form.
fn check_new_name(analysis: &Analysis, all: &[Mention], renaming: &Renaming) -> Answer<()> {
    let Renaming { old, new, meaning } = renaming;
    let as_written = syntax::parse(new).element(0);
    if !as_written.is_some_and(|word| word.is_name() && word.name() == *new) {
        return refuse(format!("\"{new}\" is not a name that can be defined."));
    }
    let mut definitions = analysis.files.program.iter().flat_map(|file| file.definitions());
    let is_defined = definitions.any(|found| found.name == *new && is_for(found.kind, meaning));
    let is_standard = *meaning == Meaning::Function && analysis.names().contains_key(new);
    let mut forms: Vec<SyntaxNode> = all.iter().map(|mention| mention.word.top_level()).collect();
    forms.dedup();
    let is_in_unread_form =
        forms.iter().any(|form| !form.is_closed() && form.names().any(|name| name == *new));
    if new != old && (is_defined || is_standard || is_in_unread_form) {
        return refuse(format!("{} means something else there already.", new.to_uppercase()));
    }
    Ok(())
}

/// Whether the program could use a quoted name as that of a function or a variable.
fn turns_data_into_code(analysis: &Analysis) -> bool {
    let is_computed = |form: SyntaxNode| form.prefix().is_empty() && form.operator() != "lambda";
    let mut nodes = analysis.files.program.iter().flat_map(|file| file.root.descendants());
    nodes.any(|call| {
        NAME_USERS.contains(&&*call.operator())
            || outline::function_arguments(&call).any(is_computed)
    })
}

/// Refuses a renaming after which some form would mean something else.
fn try_out(analysis: &Analysis, by_file: &ByFile, renaming: &Renaming) -> Answer<()> {
    let renamed_files = analysis.files_as_edited();
    let mut files = Vec::new();
    for (path, mentions) in by_file {
        let file = &mentions[0].file;
        let edit = |mention: &&Mention| (mention.word.name_range(), renaming.new.clone());
        let edits: Vec<_> = mentions.iter().map(edit).collect();
        set_text(&renamed_files, path, &edited(file.text(), file.root.range.clone(), &edits));
        files.push(file.clone());
    }
    files.extend(analysis.files.loaders.iter().cloned());
    let names = load_order(&files, analysis.document.folder());
    let digests = |files, is_applied| {
        let digests = session_over(files).digests(&names, renaming, is_applied);
        digests.map_err(|failure| Refusal::Failed(failure.to_string()))
    };
    let (before, after) =
        (digests(analysis.files_as_edited(), false)?, digests(renamed_files, true)?);
    let is_changed =
        |&index: &usize| after.get(index).is_none_or(|digest| digest.hash != before[index].hash);
    match (0..before.len()).find(is_changed) {
        Some(index) => refuse(format!(
            "As {}, it would change what the form on line {} of {} means.",
            renaming.new.to_uppercase(),
            before[index].place.point.line,
            before[index].place.source
        )),
        None => Ok(()),
    }
}

fn edit_of(mention: &Mention, new_name: &str) -> TextEdit {
    mention.file.edit(&mention.word.name_range(), new_name)
}

fn plain_edit(by_file: &ByFile, new_name: &str) -> WorkspaceEdit {
    let changes = by_file.values().map(|mentions| {
        let edits = mentions.iter().map(|mention| edit_of(mention, new_name));
        (mentions[0].file.uri.clone(), edits.collect())
    });
    WorkspaceEdit::new(changes.collect())
}

fn edit_with_questions(
    by_file: &ByFile,
    new_name: &str,
    is_doubtful: impl Fn(&Mention) -> bool,
) -> WorkspaceEdit {
    let edit = |mention: &&Mention| match edit_of(mention, new_name) {
        text_edit if is_doubtful(mention) => {
            OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: QUOTED.into() })
        }
        text_edit => OneOf::Left(text_edit),
    };
    let changes = by_file.values().map(|mentions| {
        let (uri, version) = (mentions[0].file.uri.clone(), mentions[0].file.version);
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        TextDocumentEdit { text_document, edits: mentions.iter().map(edit).collect() }
    });
    let label = "Quoted, so perhaps only data".into();
    let question = ChangeAnnotation { label, needs_confirmation: Some(true), description: None };
    WorkspaceEdit {
        changes: None,
        document_changes: Some(DocumentChanges::Edits(changes.collect())),
        change_annotations: Some(HashMap::from([(QUOTED.into(), question)])),
    }
}
