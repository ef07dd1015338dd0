//! What students are given: the handout, and public checks.
//!
//! The checks are written from the scheme's public parts, and not cut out of its text, so nothing
//! gets in by being overlooked. They have no comment, no hidden example and no model.

use std::collections::BTreeSet;
use std::path::Path;

use super::agreement::{Agreement, Case};
use super::scheme::folder::Assignment;
use super::scheme::{Paper, Part, Scheme, Step, Task};
use super::secrecy;
use crate::teaching::batch::count_of;
use crate::teaching::confinement::insulation::{helper_names, variable_names};
use crate::teaching::confinement::{File, top_level_forms};
use crate::teaching::transcript::parse::{self, Example, is_comment};
use crate::text::syntax;

#[derive(Default)]
pub struct Release {
    pub handout: Vec<File>,
    pub checks: Vec<Checks>,
    /// What has been put in and left out, for the teacher.
    pub remarks: Vec<String>,
}

/// The public checks of one paper.
pub struct Checks {
    pub name: String,
    pub file_name: String,
    pub text: String,
    pub submitted: Vec<String>,
    pub supplied: Vec<File>,
}

impl Release {
    /// The scheme must have been prepared with the inputs for a release.
    pub fn of(mut scheme: Scheme) -> Result<Release, String> {
        let mut release = Release::default();
        for paper in &scheme.papers {
            release.add_handout(paper)?;
        }
        scheme.papers.retain(|paper| !paper.steps.is_empty());
        let is_alone = scheme.papers.len() == 1;
        for mut paper in scheme.papers {
            withhold(&mut paper);
            release.add_remarks(&paper);
            let stem =
                if is_alone { "checks".to_owned() } else { format!("checks-{}", paper.name) };
            let (text, file_name) = (write(&paper), format!("{stem}.transcript"));
            if release.files().any(|(name, _)| name == file_name) {
                return Err(format!("two files of the release would be called {file_name}"));
            }
            let Paper { name, submitted, supplied, .. } = paper;
            release.checks.push(Checks { name, file_name, text, submitted, supplied });
        }
        Ok(release)
    }

    pub fn files(&self) -> impl Iterator<Item = File> {
        let checks =
            self.checks.iter().map(|checks| (checks.file_name.clone(), checks.text.clone().into()));
        self.handout.iter().cloned().chain(checks)
    }

    fn add_handout(&mut self, paper: &Paper) -> Result<(), String> {
        for file @ (name, bytes) in paper.starters.iter().chain(&paper.supplied) {
            let is_copy = |(model_name, model): &File| {
                paper.submitted.contains(model_name) && model.trim_ascii() == bytes.trim_ascii()
            };
            if paper.model.iter().any(is_copy) {
                return Err(format!("the handout's {name} is a copy of the model"));
            }
            match self.handout.iter().find(|(other, _)| other == name) {
                None => self.handout.push(file.clone()),
                Some(other) if other == file => {}
                Some(_) => return Err(format!("two handouts have different files called {name}")),
            }
        }
        Ok(())
    }

    fn add_remarks(&mut self, paper: &Paper) {
        for part in paper.parts.iter().filter(|part| part.withheld > 0) {
            let reason =
                if part.is_hidden { "it is hidden" } else { "they need the teacher's files" };
            let examples = count_of(part.withheld, "example");
            self.remarks.push(format!("The checks lack {examples} of {}: {reason}.", part.name));
        }
        let helpers: Vec<String> = paper.forms().flat_map(|form| helper_names(&form)).collect();
        if !helpers.is_empty() {
            let (name, helpers) = (&paper.name, helpers.join(", "));
            self.remarks.push(format!(
                "The checks of {name} need these helpers, and show them: {helpers}."
            ));
        }
    }
}

impl Checks {
    pub fn scheme(&self) -> Result<Scheme, String> {
        let path = Path::new(&self.file_name);
        Scheme::of(Assignment::in_memory(&self.name, path, &self.text, self.supplied.clone())?)
    }
}

/// Takes out the steps that are hidden or need the model, and the set-up that only they need.
fn withhold(paper: &mut Paper) {
    let model = top_level_forms(&paper.model);
    let models_functions: BTreeSet<String> = model.iter().flat_map(helper_names).collect();
    let schemes_functions = paper.forms().flat_map(|form| helper_names(&form)).collect();
    let models_functions = &models_functions - &schemes_functions;
    let mut is_withheld = Vec::new();
    for index in 0..paper.steps.len() {
        let step = &paper.steps[index];
        let needs_model = step.agreement().is_some_and(|agreement| {
            let names = agreement.predicate.iter().flat_map(|text| syntax::parse(text).names());
            !syntax::names_reached(names, paper.forms()).is_disjoint(&models_functions)
        });
        let is_hidden = paper.is_hidden(step)
            || matches!(&step.task, Task::Contest(contest) if !contest.is_public(paper));
        let step = &mut paper.steps[index];
        if let Task::Agreement(agreement) = &mut step.task
            && !is_hidden
        {
            let is_judged = agreement.predicate.is_some();
            agreement.cases.retain(|case| !needs_model && can_be_recorded(case, is_judged));
            // The helpers that made the inputs are no longer needed.
            step.example.forms = agreement.cases.iter().map(Case::call).collect();
            agreement.predicate.take_if(|_| agreement.cases.is_empty());
        }
        let is_lost = is_hidden || step.example.forms.is_empty();
        if let Some(part) = step.part.filter(|_| is_lost && step.carries_marks()) {
            paper.parts[part].withheld += 1;
        }
        is_withheld.push(is_lost && !matches!(step.task, Task::SetUp));
    }
    let needed_by_files = paper.steps.iter().filter(|step| !step.is_secret).flat_map(Step::forms);
    let defined =
        needed_by_files.flat_map(|form| [helper_names(&form), variable_names(&form)]).flatten();
    let needed: BTreeSet<String> = defined.filter(|name| paper.shared.contains(name)).collect();
    let secret = secrecy::secret_steps(paper, &needed);
    let mut is_dropped =
        secret.into_iter().zip(is_withheld).map(|(secret, withheld)| secret || withheld);
    paper.steps.retain(|step| is_dropped.next() == Some(false) && !step.is_secret);
}

fn recorded_lines(case: &Case, is_judged: bool) -> Vec<String> {
    let answer = if is_judged { Vec::new() } else { case.answer_lines() };
    [vec![format!("> {}", case.call())], answer].concat()
}

/// Some output cannot stand in a transcript, such as a line that looks like a prompt.
fn can_be_recorded(case: &Case, is_judged: bool) -> bool {
    let lines = recorded_lines(case, is_judged);
    let text = lines.join("\n");
    match parse::parse(&Vec::from_iter(text.lines()), 0).as_ref().map(|read| &read.examples[..]) {
        Ok([example]) => {
            Case::recorded(example).is_some_and(|read| recorded_lines(&read, is_judged) == lines)
        }
        _ => false,
    }
}

fn write(paper: &Paper) -> String {
    let mut lines = vec![
        ";;; Run these checks with `courselisp test .` in this folder.".to_owned(),
        format!(";;; @checks {}", paper.name),
    ];
    lines.extend(paper.submitted.iter().map(|name| format!(";;; @submit {name}")));
    lines.extend(paper.supplied.iter().map(|(name, _)| format!(";;; @supply {name}")));
    let defined =
        paper.forms().flat_map(|form| [helper_names(&form), variable_names(&form)]).flatten();
    let shared: BTreeSet<String> =
        defined.chain(["random".into()]).filter(|name| paper.shared.contains(name)).collect();
    lines.extend(shared.iter().map(|name| format!(";;; @share {name}")));
    for (definition, names) in &paper.exempt {
        lines.push(format!(";;; @exempt {definition}: {}", names.join(" ")));
    }
    lines.push(String::new());
    let parts = (0..paper.parts.len()).map(Some);
    for index in [None].into_iter().chain(parts) {
        let steps = &paper.steps[paper.steps_of(index)];
        if let Some(index) = index {
            lines.push(String::new());
            lines.extend(
                part_directives(paper, &paper.parts[index], steps)
                    .iter()
                    .map(|text| format!(";;; @{text}")),
            );
        }
        lines.extend(steps.iter().flat_map(step_lines));
    }
    for trial in &paper.trials {
        lines.extend([String::new(), format!(";;; @trial {}: no marks", trial.name)]);
        lines.extend(trial.examples.iter().flat_map(example_lines));
    }
    lines.join("\n") + "\n"
}

fn part_directives(paper: &Paper, part: &Part, steps: &[Step]) -> Vec<String> {
    let kind = if part.is_hidden {
        ", hidden"
    } else if part.is_by_hand {
        ", by hand"
    } else {
        ""
    };
    let mut directives = vec![format!("part {}: {} marks{kind}", part.name, part.marks)];
    if part.withheld > 0 {
        directives.push(format!("withheld {}", part.withheld));
    }
    if part.is_hidden || part.is_by_hand {
        return directives;
    }
    if part.needs_agreement && part.withheld == 0 {
        directives.push("no marks without agreement".into());
    }
    let compared =
        steps.iter().filter_map(Step::agreement).filter(|agreement| agreement.predicate.is_none());
    if part.arguments_may_change
        || compared.flat_map(|agreement| &agreement.cases).any(|case| !case.keeps_arguments)
    {
        directives.push("arguments may change".into());
    }
    let needed = part.prerequisites.iter().map(|index| &paper.parts[*index]);
    directives.extend(
        needed.filter(|needed| !needed.is_hidden).map(|needed| format!("needs {}", needed.name)),
    );
    if !part.bans.forbidden.is_empty() {
        directives.push(format!("forbid {}", part.bans.forbidden.join(" ")));
    }
    directives.extend(part.bans.only.iter().map(|only| format!("only {}", only.join(" "))));
    directives
}

fn step_lines(step: &Step) -> Vec<String> {
    let mut lines = Vec::from_iter(step.hint.iter().map(|hint| format!(";;; @hint {hint}")));
    match &step.task {
        Task::SetUp | Task::Example => lines.extend(example_lines(&step.example)),
        Task::Agreement(Agreement { in_any_order, predicate, cases, .. }) => {
            let order = if *in_any_order { " in any order" } else { "" };
            let judge = predicate.as_ref().map_or(String::new(), |text| format!(" with {text}"));
            lines.push(format!(";;; @recorded {}{order}{judge}", cases.len()));
            lines.extend(cases.iter().flat_map(|case| recorded_lines(case, predicate.is_some())));
        }
        Task::Measure(measure) => {
            lines.push(format!(";;; @measure {}: {}", measure.label, step.example.source()))
        }
        Task::Threshold(threshold) => lines.push(format!(";;; @{threshold}")),
        Task::Contest(contest) => lines.push(format!(";;; @{contest}")),
    }
    lines
}

fn example_lines(example: &Example) -> Vec<String> {
    let mut lines = vec![format!("> {}", example.source())];
    lines.extend(example.expected.iter().filter(|line| !is_comment(line)).cloned());
    while lines.pop_if(|line| line.trim().is_empty()).is_some() {}
    lines
}
