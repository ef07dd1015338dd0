//! A check of one file with the program that it is part of, and what can be asked afterwards.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::document::Document;
use super::transport::Refusal;
use super::workspace::{Documents, Surroundings, Workspace};
use crate::analysis::mentions::Meaning;
use crate::data::error::diagnostic::{Diagnostic, Severity};
use crate::frontends::editing::checking::{TIME_WHILE_TYPING, harmless_session};
use crate::frontends::editing::definitions::{Definition, Sort};
use crate::host::Names;
use crate::host::files::normalised;
use crate::session::Session;
use crate::teaching::course::files::{BUNDLED, Kind};
use crate::teaching::transcript::forms;
use crate::text::reader::scan;

pub struct Analysis {
    pub document: Rc<Document>,
    pub files: Surroundings,
    pub course: Documents,
    /// Those in the document itself.
    pub findings: Vec<Diagnostic>,
    session: Session,
    has_finished: bool,
}

impl Analysis {
    pub fn new(workspace: &Workspace, document: Rc<Document>) -> Analysis {
        let (files, folder) = (workspace.around(&document), document.folder());
        let mut session = harmless_session(workspace.files(folder), Vec::new());
        session.set_time_limit(Some(TIME_WHILE_TYPING));
        // A check knows a file by its name, so it must have the name that `load` would give it.
        let name = |own: &Rc<Document>| own.path.strip_prefix(folder).unwrap_or(&own.path).into();
        let names: Vec<PathBuf> = files.loaders.iter().rev().map(name).collect();
        let outcome = session.check(&names);
        let has_finished = outcome.is_ok();
        let mut findings = outcome.map(|checked| checked.problems).unwrap_or_else(|failure| {
            let reason = failure.to_string();
            let message =
                format!("the check could not finish: {}", reason.trim_start_matches("*** - "));
            vec![Diagnostic::new(Severity::Warning, "unfinished-check", message, None)]
        });
        let is_here = |source: &str| normalised(folder, Path::new(source)) == document.path;
        findings.retain(|own| own.span.as_ref().is_none_or(|span| is_here(&span.source)));
        let course = workspace.course().clone();
        Analysis { document, files, course, findings, session, has_finished }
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
        let is_tool = |name: &Path| {
            BUNDLED.iter().any(|own| own.kind == Kind::Tool && name == Path::new(own.name))
        };
        self.files.all.iter().chain(self.course.iter().filter(move |own| !is_tool(&own.path)))
    }

    /// The definitions of a global name in the nearest file that has any.
    pub fn definitions(
        &self,
        name: &str,
        meaning: &Meaning,
    ) -> Option<(Rc<Document>, Vec<Definition>)> {
        let fits = |own: &&Definition| own.name == name && is_for(own.sort, meaning);
        // A file in the same folder may well be another program, so the course's come before it.
        let is_standard = crate::stdlib::reference::entry(name).is_some();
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
        let file = self.files.all.iter().find(|own| own.path == path)?;
        Some((Rc::clone(file), file.offset_of_point(place.point)))
    }

    /// What a word in a top-level form means. If the form cannot be read, that is guessed.
    pub fn meaning(
        &mut self,
        file: &Document,
        form: &Range<usize>,
        word: &Range<usize>,
    ) -> Result<Meaning, Refusal> {
        let (text, name) = (&file.text, forms::name(&file.text[word.clone()]));
        let defined = file.definitions().iter().find(|own| own.word == *word);
        let is_operator = text[..word.start].ends_with('(') || text[..word.start].ends_with("#'");
        let guess = if is_operator { Meaning::Function } else { Meaning::Variable };
        match defined.map(|own| own.sort) {
            Some(Sort::Function | Sort::Macro) => return Ok(Meaning::Function),
            Some(Sort::Variable | Sort::Constant) => return Ok(Meaning::Variable),
            Some(Sort::Type) => return Ok(Meaning::Data),
            None if !self.has_finished => return Ok(guess),
            None => self.enter_package_at(text, form.start),
        }
        let missing = scan::open_lists(&text[form.clone()], form.len()).len();
        let after = format!("{}\n{}", &text[word.end..form.end], ")".repeat(missing));
        let found =
            self.session.meaning([&text[form.start..word.start], &text[word.clone()], &after]);
        Ok(match found.map_err(|failure| Refusal::Failed(failure.to_string()))?.unwrap_or(guess) {
            Meaning::Binds { is_function: false, .. }
            | Meaning::Local { is_function: false, .. }
                if self.is_special(&name) =>
            {
                Meaning::Variable
            }
            meaning => meaning,
        })
    }

    pub fn has_finished(&self) -> bool {
        self.has_finished
    }

    fn is_special(&self, name: &str) -> bool {
        let declares = |file: &Rc<Document>| {
            let mut own = file.definitions().iter().filter(|own| own.name == name);
            own.any(|own| {
                ["defvar", "defparameter"]
                    .contains(&&*forms::operator(&file.text[own.form.clone()]))
            })
        };
        name.len() > 2 && name.starts_with('*') && name.ends_with('*')
            || self.files.program.iter().any(declares)
    }

    fn enter_package_at(&mut self, text: &str, offset: usize) {
        let earlier = forms::top_level(&text[..offset]);
        let last = earlier.into_iter().rfind(|form| forms::operator(form) == "in-package");
        let name = last.and_then(|form| Some(forms::name(forms::elements(form).get(1)?)));
        let name = name.as_deref().unwrap_or("common-lisp-user").trim_matches(['"', '\'']);
        self.session.enter_package(&name.to_uppercase());
    }
}

/// Whether a definition of this sort could give a word its meaning.
pub fn is_for(sort: Sort, meaning: &Meaning) -> bool {
    match meaning {
        Meaning::Function => matches!(sort, Sort::Function | Sort::Macro),
        Meaning::Variable => matches!(sort, Sort::Variable | Sort::Constant),
        Meaning::Data => true,
        Meaning::Binds { .. } | Meaning::Local { .. } => false,
    }
}
