//! A marking scheme: a transcript whose directives say what is handed in and what it is worth.
//!
//! An assignment's [`folder`] gives each file its role. [`reading`] obeys the [`directives`], and
//! stops at the [`slips`] that were meant to be some. A scheme from before directives had their
//! `@` goes through the [`migration`].

mod directives;
pub mod folder;
mod migration;
mod reading;
mod slips;
#[cfg(test)]
mod tests;
mod validation;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use super::agreement::Agreement;
use super::bans::Bans;
use super::contest::Contest;
use super::lateness::LatePolicy;
use super::measure::{Measure, Threshold};
use crate::teaching::class::names;
use crate::teaching::class::selection::Selection;
use crate::teaching::class::tree::DOCUMENTS;
use crate::teaching::confinement::{File, Sandbox};
use crate::teaching::transcript::parse::Example;
use crate::text::syntax::{self, SyntaxNode};

/// The operators, other than those that define, of a form that may be there only for its effect.
#[rustfmt::skip]
const PREPARING_OPERATORS: &[&str] = &[
    "decf", "declaim", "in-package", "incf", "load", "proclaim", "psetf", "psetq", "push",
    "pushnew", "require", "setf", "setq", "trace", "untrace",
];

#[derive(Default)]
pub struct Scheme {
    pub name: String,
    /// The assignment's folder, unless it is bundled or the scheme is a lone file.
    pub folder: Option<PathBuf>,
    pub papers: Vec<Paper>,
    pub late_policy: LatePolicy,
    /// What it was read from, which are neither hand-ins nor places for reports.
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// What one file of a scheme asks. A hand-in gets fresh interpreters for each.
#[derive(Default)]
pub struct Paper {
    pub name: String,
    pub path: PathBuf,
    /// Its text, as it would stand in an assignment's folder.
    pub text: String,
    /// Whether it is the public checks of a release, which hold no secret.
    pub is_public: bool,
    /// The names of the files that must come from the student.
    pub submitted: Vec<String>,
    /// What students are given under those names.
    pub starters: Vec<File>,
    /// The rest of the handout, which no hand-in can replace.
    pub supplied: Vec<File>,
    /// The files that only hidden parts can read.
    pub private: Vec<File>,
    /// The teacher's solution under the submitted names, and the files that it loads.
    pub model: Vec<File>,
    /// The set-up, and then the steps of each part.
    pub steps: Vec<Step>,
    pub parts: Vec<Part>,
    pub trials: Vec<Trial>,
    /// The names that mean the same to the scheme and to the other files.
    pub shared: BTreeSet<String>,
    /// The functions that a supplied file defines, and that the student is to define again.
    pub stubs: BTreeSet<String>,
    /// For each definition of the starter, a name for each of its uses of a banned operator.
    pub exempt: BTreeMap<String, Vec<String>>,
}

pub struct Step {
    /// For anything but a plain example, this is only its form and its line.
    pub example: Example,
    pub task: Task,
    /// The index of its part in the paper. `None` for the set-up.
    pub part: Option<usize>,
    pub hint: Option<String>,
    /// Whether it runs only where nothing of the run is shown to the student.
    pub is_secret: bool,
    /// The definition of the unit test that it runs, if it runs one.
    pub unit_test: Option<String>,
}

pub enum Task {
    SetUp,
    Example,
    Agreement(Agreement),
    Measure(Measure),
    /// A bound on the figure of the last measure.
    Threshold(Threshold),
    Contest(Contest),
}

#[derive(Default)]
pub struct Part {
    pub name: String,
    pub marks: f64,
    pub line: usize,
    pub is_hidden: bool,
    pub is_by_hand: bool,
    pub needs_agreement: bool,
    pub arguments_may_change: bool,
    /// The indexes of the earlier parts without whose full marks it earns nothing.
    pub prerequisites: Vec<usize>,
    pub bans: Bans,
    /// The model's functions that may stand in for the student's.
    pub lent: Vec<String>,
    /// Its plain comments, for whoever marks it.
    pub guidance: Vec<String>,
    /// In public checks, how many of its examples have been left out.
    pub withheld: usize,
}

/// Examples that carry no marks, and that are run as the student would run them.
pub struct Trial {
    pub name: String,
    pub examples: Vec<Example>,
}

impl Scheme {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.papers.iter().flat_map(|paper| &paper.parts)
    }

    pub fn max_score(&self) -> f64 {
        self.parts().fold(0.0, |sum, part| sum + part.marks)
    }

    pub fn submitted(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.papers.iter().flat_map(|paper| &paper.submitted) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        names
    }

    /// The names that no other file of a hand-in may stand for.
    pub fn reserved_names(&self) -> Vec<String> {
        self.papers.iter().flat_map(Paper::reserved_names).collect()
    }
}

impl Paper {
    pub fn sandbox(&self, handed_in: Vec<File>, has_secrets: bool) -> Sandbox {
        let private = if has_secrets { &self.private[..] } else { &[] };
        let is_data = |(name, _): &&File| !DOCUMENTS.contains(&&*names::extension(name));
        let supplied = self.supplied.iter().chain(private).filter(is_data).cloned().collect();
        Sandbox { handed_in, supplied, submitted: self.submitted.clone() }
    }

    fn reserved_names(&self) -> Vec<String> {
        self.sandbox(Vec::new(), true).reserved_names()
    }

    /// The teacher's files in the place of a student's: the model, or else the starters.
    pub fn teachers_work(&self) -> Vec<File> {
        if self.model.is_empty() { self.starters.clone() } else { self.model.clone() }
    }

    /// A file with nothing in it, for each that is to be submitted.
    pub fn empty_work(&self) -> Vec<File> {
        self.submitted.iter().map(|name| (name.clone(), b";\n".to_vec())).collect()
    }

    pub fn has_secrets(&self) -> bool {
        !self.is_public
            && (!self.private.is_empty() || self.parts.iter().any(|part| part.is_hidden))
    }

    pub fn is_hidden(&self, step: &Step) -> bool {
        step.part.is_some_and(|part| self.parts[part].is_hidden)
    }

    pub fn is_answered_by(&self, selection: &Selection) -> bool {
        self.submitted.iter().any(|name| selection.has(name))
    }

    /// The indexes of the steps of a part, or of the set-up.
    pub fn steps_of(&self, part: Option<usize>) -> Range<usize> {
        let before = self.steps.partition_point(|step| step.part < part);
        before..self.steps.partition_point(|step| step.part <= part)
    }

    pub fn forms(&self) -> impl Iterator<Item = SyntaxNode> {
        self.steps.iter().flat_map(Step::forms)
    }

    /// The names in some steps, those in the definitions of these, and so on.
    pub fn names_reached<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> BTreeSet<String> {
        let names = steps.into_iter().flat_map(Step::forms).flat_map(|form| form.names());
        syntax::names_reached(names, self.forms())
    }

    /// The earlier steps that someone must type to try this one: all but the unused definitions.
    #[cfg(target_family = "wasm")]
    pub fn set_up_for<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Step> {
        let reached = self.names_reached([step]);
        let earlier = self.steps.iter().take_while(|other| !std::ptr::eq(*other, step));
        earlier.filter(|other| other.prepares()).filter(move |other| {
            let is_used = |name: &String| reached.contains(name) || self.shared.contains(name);
            other.forms().any(|form| {
                form.definition()
                    .is_none_or(|found| !found.kind.is_operator() || is_used(&found.name))
            })
        })
    }

    /// The files of a sandbox that make up the program: those that are loaded, or submitted.
    pub fn program_files(&self, sandbox: &Sandbox) -> Vec<String> {
        let loaded = self.forms().flat_map(|form| form.loaded_names());
        loaded.chain(self.submitted.clone()).filter(|name| sandbox.can_load(name)).collect()
    }

    /// `file:line`
    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }
}

impl Step {
    /// All of its code, which includes the predicate of a judge, and a unit test.
    pub fn forms(&self) -> impl Iterator<Item = SyntaxNode> {
        let predicate = self.agreement().and_then(|agreement| agreement.predicate.as_deref());
        let others = predicate.into_iter().chain(self.unit_test.as_deref());
        self.example.syntax().chain(others.flat_map(|text| syntax::parse(text).elements()))
    }

    pub fn agreement(&self) -> Option<&Agreement> {
        match &self.task {
            Task::Agreement(agreement) => Some(agreement),
            _ => None,
        }
    }

    pub fn carries_marks(&self) -> bool {
        !matches!(self.task, Task::SetUp | Task::Measure(_))
    }

    /// Whether it defines, assigns or loads something, so that later steps may need it.
    pub fn prepares(&self) -> bool {
        let has_effect = |form: SyntaxNode| {
            PREPARING_OPERATORS.contains(&&*form.operator()) || form.definitions().next().is_some()
        };
        match self.task {
            Task::SetUp => true,
            Task::Example => self.example.syntax().any(has_effect),
            _ => false,
        }
    }
}
