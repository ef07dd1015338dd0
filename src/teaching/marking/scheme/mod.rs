//! A marking scheme: a transcript whose comments say what is handed in and what it is worth.

mod directives;
mod reading;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::agreement::Agreement;
use crate::teaching::class::selection::Selection;
use crate::teaching::confinement::{File, Limits, Sandbox, Terms};
use crate::teaching::transcript::parse::Example;
use crate::text::syntax::SyntaxNode;

#[derive(Default, Serialize, Deserialize)]
pub struct Scheme {
    pub name: String,
    pub papers: Vec<Paper>,
    /// The files that it was read from, which are neither hand-ins nor places for reports.
    #[serde(skip)]
    pub sources: Vec<PathBuf>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// What one file of a scheme asks. A hand-in gets fresh interpreters for each.
#[derive(Default, Serialize, Deserialize)]
pub struct Paper {
    pub path: PathBuf,
    /// The names of the files that must come from the student.
    pub submitted: Vec<String>,
    pub supplied: Vec<File>,
    /// The teacher's solution under the submitted names, and the files that it loads.
    pub model: Vec<File>,
    /// The set-up, and then the steps of each part.
    pub steps: Vec<Step>,
    pub parts: Vec<Part>,
    pub trials: Vec<Trial>,
}

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub example: Example,
    /// If there is one, the example is only its form and its line.
    pub agreement: Option<Agreement>,
    /// The index of its part in the paper. `None` for the set-up.
    pub part: Option<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub marks: f64,
    pub line: usize,
    pub is_hidden: bool,
    pub is_by_hand: bool,
    pub needs_agreement: bool,
    pub forbidden: Vec<String>,
    /// The model's functions that may stand in for the student's.
    pub lent: Vec<String>,
}

/// Examples that carry no marks, and that are run as the student would run them.
#[derive(Serialize, Deserialize)]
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
            names.extend((!names.contains(name)).then(|| name.clone()));
        }
        names
    }

    /// The names that no other file of a hand-in may stand for.
    pub fn reserved_names(&self) -> Vec<String> {
        self.papers.iter().flat_map(|paper| paper.sandbox(Vec::new()).reserved_names()).collect()
    }
}

impl Paper {
    pub fn sandbox(&self, handed_in: Vec<File>) -> Sandbox {
        let (supplied, submitted) = (self.supplied.clone(), self.submitted.clone());
        Sandbox { handed_in, supplied, submitted }
    }

    pub fn terms(&self, handed_in: Vec<File>, limits: Limits) -> Terms {
        let sandbox = self.sandbox(handed_in);
        Terms {
            sandbox,
            limits,
            keeps_loading: true,
            shares_random_numbers: false,
            has_natives: false,
        }
    }

    pub fn is_answered_by(&self, selection: &Selection) -> bool {
        self.submitted.iter().any(|name| selection.has(name))
    }

    /// The indexes of the steps of a part, or of the set-up.
    pub fn steps_of(&self, part: Option<usize>) -> std::ops::Range<usize> {
        let before = self.steps.partition_point(|step| step.part < part);
        before..self.steps.partition_point(|step| step.part <= part)
    }

    pub fn forms(&self) -> impl Iterator<Item = SyntaxNode> {
        self.steps.iter().flat_map(|step| step.example.syntax())
    }

    /// `file:line`
    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }
}

impl Step {
    /// Whether later steps may need it, even where its own part is passed over.
    pub fn prepares(&self) -> bool {
        self.agreement.is_none()
            && (self.part.is_none()
                || self.example.ends_with_load()
                || self.example.syntax().any(|form| form.definition().is_some()))
    }
}
