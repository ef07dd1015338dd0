//! A check of one file with the program that it is part of, and what can be asked afterwards.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::document::Document;
use super::transport::{Answer, Refusal};
use super::workspace::{Documents, Surroundings, Workspace};
use crate::analysis::check::Checked;
use crate::analysis::mentions::Meaning;
use crate::data::error::diagnostic::{Diagnostic, Severity};
use crate::frontends::editing::checking::{TIME_WHILE_TYPING, harmless_session};
use crate::host::files::{MemoryFiles, normalised};
use crate::host::{Names, SystemFiles};
use crate::session::Session;
use crate::stdlib::reference;
use crate::teaching::course::files::{BUNDLED, Kind};
use crate::text::syntax::{Definition, DefinitionKind, SyntaxNode};

pub struct Analysis {
    pub document: Rc<Document>,
    pub files: Surroundings,
    /// Those in the document itself.
    pub findings: Vec<Diagnostic>,
    /// Those of them that formatting would hide the evidence for.
    pub misplaced: Vec<Diagnostic>,
    pub has_finished: bool,
    course: Documents,
    open_files: Documents,
    session: Session,
}

/// The files as a program in `folder` would find them, if everything that is open were saved.
fn files_as_edited(folder: &Path, open_files: &Documents) -> MemoryFiles {
    let files = MemoryFiles::in_folder(SystemFiles, folder);
    for document in open_files {
        set_text(&files, &document.path, document.text());
    }
    files
}

pub fn set_text(files: &MemoryFiles, path: &Path, text: &str) {
    // A byte-order mark has a column in the editor, but none for the reader.
    let text = text.strip_prefix('\u{feff}').map_or(text.into(), |rest| format!(" {rest}"));
    files.set(&path.to_string_lossy(), Some(text.into()));
}

/// An interpreter that is never waited for for long.
pub fn session_over(files: MemoryFiles) -> Session {
    let mut session = harmless_session(files, Vec::new());
    session.set_time_limit(Some(TIME_WHILE_TYPING));
    session
}

/// The names that `load` would give some files in `folder`, with those that load others first.
pub fn load_order(files: &Documents, folder: &Path) -> Vec<PathBuf> {
    let name = |file: &Rc<Document>| file.path.strip_prefix(folder).unwrap_or(&file.path).into();
    files.iter().rev().map(name).collect()
}

impl Analysis {
    pub fn new(workspace: &Workspace, document: Rc<Document>) -> Analysis {
        let (mut files, folder) = (workspace.around(&document), document.folder());
        let open_files = workspace.open_files().cloned().collect();
        let mut session = session_over(files_as_edited(folder, &open_files));
        let outcome = session.check(&load_order(&files.loaders, folder));
        // Only the check knows the files of the system that this one may belong to.
        let read = session.loaded_files().into_iter().map(|name| normalised(folder, name.as_ref()));
        workspace.add_to_program(&mut files, read);
        let has_finished = outcome.is_ok();
        let Checked { problems, repeats, mut misplaced, .. } = outcome.unwrap_or_else(|failure| {
            let reason = failure.to_string().replace("*** - ", "");
            let message = format!("the check could not finish: {reason}");
            let warning = Diagnostic::new(Severity::Warning, "unfinished-check", message, None);
            Checked { problems: vec![warning], ..Checked::default() }
        });
        let is_here = |finding: &Diagnostic| {
            let source = finding.span.as_ref().map(|span| Path::new(&span.source));
            source.is_none_or(|source| normalised(folder, source) == document.path)
        };
        let findings = problems.into_iter().chain(repeats).filter(is_here).collect();
        misplaced.retain(is_here);
        let course = workspace.course().clone();
        Analysis { document, files, findings, misplaced, has_finished, course, open_files, session }
    }

    pub fn files_as_edited(&self) -> MemoryFiles {
        files_as_edited(self.document.folder(), &self.open_files)
    }

    /// Those of the standard, and those that the program's definitions have made.
    pub fn names(&self) -> Names {
        self.session.names()
    }

    /// The user's files, nearest first, and then the course's.
    pub fn everything(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.files.all.iter().chain(&self.course)
    }

    /// The files whose definitions are worth offering. A tool's are so only once it is loaded.
    pub fn files_to_complete_from(&self) -> impl Iterator<Item = &Rc<Document>> {
        let is_tool = |path: &Path| {
            BUNDLED.iter().any(|file| file.kind == Kind::Tool && path == Path::new(file.name))
        };
        self.everything().filter(move |file| !is_tool(&file.path))
    }

    /// The definitions of a global name in the nearest file that has any.
    pub fn definitions(
        &self,
        name: &str,
        meaning: &Meaning,
    ) -> Option<(Rc<Document>, Vec<Definition>)> {
        let fits = |found: &&Definition| found.name == name && is_for(found.kind, meaning);
        // A file in the same folder may well be another program, so the course's come before it.
        let is_standard = reference::entry(name).is_some();
        let others = self.files.all.iter().filter(|_| !is_standard);
        self.files.program.iter().chain(&self.course).chain(others).find_map(|file| {
            let found: Vec<_> = file.definitions().iter().filter(fits).cloned().collect();
            (!found.is_empty()).then(|| (Rc::clone(file), found))
        })
    }

    /// The start of the form that makes a function without naming it, as `defstruct` does.
    pub fn maker_of(&self, name: &str) -> Option<(Rc<Document>, usize)> {
        let place = self.session.place_of_function(name)?;
        let path = normalised(self.document.folder(), Path::new(&place.source));
        let file = self.files.all.iter().find(|file| file.path == path)?;
        Some((Rc::clone(file), file.offset_of_point(place.point)))
    }

    /// What some words of one top-level form mean, if the form is read in this package.
    pub fn meanings(&mut self, package: &str, words: &[SyntaxNode]) -> Answer<Vec<Meaning>> {
        if !self.has_finished {
            return Ok(vec![Meaning::Unknown; words.len()]);
        }
        self.session.enter_package(package);
        self.session.meanings(words).map_err(|failure| Refusal::Failed(failure.to_string()))
    }
}

/// Whether a definition of this kind could give a word its meaning.
pub fn is_for(kind: DefinitionKind, meaning: &Meaning) -> bool {
    match meaning {
        Meaning::Function => kind.is_operator(),
        Meaning::Variable => kind.is_variable(),
        Meaning::Data | Meaning::Unknown => true,
        Meaning::Binds { .. } | Meaning::Local { .. } => false,
    }
}
