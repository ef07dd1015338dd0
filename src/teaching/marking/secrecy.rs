//! Finds what only the hidden parts need, so that it is kept from every run that a student sees.

use std::collections::BTreeSet;

use super::scheme::{Paper, Step};
use crate::teaching::class::names;
use crate::teaching::confinement::File;
use crate::teaching::confinement::insulation::{helper_names, variable_names};
use crate::text::reader::decode::decode;
use crate::text::syntax::{self, SyntaxNode};

/// Whether some code has the name of a file: in a string, or as what it loads.
fn mentions(code: &SyntaxNode, file: &str) -> bool {
    let strings = code.descendants().filter_map(|node| node.string_contents().map(String::from));
    strings.chain(code.loaded_names()).any(|name| names::stands_for(file, &name))
}

/// A step's forms, and those of the scheme's helpers that it calls.
fn code_run_by(paper: &Paper, step: &Step) -> Vec<SyntaxNode> {
    let reached = paper.names_reached([step]);
    let is_called =
        |form: &SyntaxNode| helper_names(form).iter().any(|name| reached.contains(name));
    step.forms().chain(paper.forms().filter(is_called)).collect()
}

/// A file that the step needs, and that students do not have.
pub fn private_file_in<'a>(paper: &'a Paper, step: &Step) -> Option<&'a String> {
    let is_public = |name: &&String| paper.supplied.iter().any(|(file, _)| file == *name);
    let mut private = paper.private.iter().map(|(name, _)| name).filter(|name| !is_public(name));
    private.find(|name| code_run_by(paper, step).iter().any(|form| mentions(form, name)))
}

/// A lone scheme has no folder for private files. They are those that only hidden parts lead to.
pub fn withhold_hidden_files(paper: &mut Paper) {
    if !paper.has_secrets() {
        return;
    }
    let secret = secret_steps(paper, &BTreeSet::new());
    let files_of = |is_secret: bool| {
        let steps = paper
            .steps
            .iter()
            .zip(&secret)
            .filter(|(step, secret)| (**secret || paper.is_hidden(step)) == is_secret);
        let mut code: Vec<SyntaxNode> = steps.flat_map(|(step, _)| step.forms()).collect();
        code.extend(paper.model.iter().filter(|_| !is_secret).map(code_of));
        files_reached(code, &paper.supplied)
    };
    let hidden_only = &files_of(true) - &files_of(false);
    paper.private = paper.supplied.extract_if(.., |(name, _)| hidden_only.contains(name)).collect();
}

fn code_of((_, bytes): &File) -> SyntaxNode {
    syntax::parse(&decode(bytes).unwrap_or_default())
}

/// The names of the files that some code mentions, those that these mention, and so on.
fn files_reached(mut pending: Vec<SyntaxNode>, files: &[File]) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    while let Some(code) = pending.pop() {
        for file in files {
            if mentions(&code, &file.0) && reached.insert(file.0.clone()) {
                pending.push(code_of(file));
            }
        }
    }
    reached
}

fn defined_by(step: &Step) -> Vec<String> {
    let definitions = step.forms().filter(|form| form.definition().is_some());
    definitions.flat_map(|form| [helper_names(&form), variable_names(&form)]).flatten().collect()
}

/// For each step, whether the public parts can do without it. The teacher's other files need the
/// `needed` names.
pub fn secret_steps(paper: &Paper, needed: &BTreeSet<String>) -> Vec<bool> {
    let is_public = |step: &&Step| step.part.is_some() && !paper.is_hidden(step);
    let public_names = paper.names_reached(paper.steps.iter().filter(is_public));
    let hidden_names = paper.names_reached(paper.steps.iter().filter(|step| paper.is_hidden(step)));
    let mut open_names = syntax::names_reached(needed.clone(), paper.forms());
    open_names.extend(public_names.clone());

    // An action of the set-up is secret if all the data that it touches are.
    let variables: BTreeSet<String> =
        paper.forms().flat_map(|form| variable_names(&form)).collect();
    let is_secret_action = |step: &Step| {
        let touched = &paper.names_reached([step]) & &variables;
        !touched.is_disjoint(&hidden_names) && touched.is_disjoint(&open_names)
    };
    let reads_a_secret = |step: &Step| private_file_in(paper, step).is_some();
    let is_open_action = |step: &Step| {
        step.part.is_none()
            && defined_by(step).is_empty()
            && !is_secret_action(step)
            && !reads_a_secret(step)
    };
    let open_actions: Vec<bool> = paper.steps.iter().map(is_open_action).collect();
    let actions = paper.steps.iter().zip(&open_actions).filter(|(_, is_open)| **is_open);
    open_names.extend(paper.names_reached(actions.map(|(step, _)| step)));

    let defined_in_the_open: BTreeSet<String> =
        paper.steps.iter().filter(|step| !paper.is_hidden(step)).flat_map(defined_by).collect();
    let is_open = |step: &Step| {
        let defined = defined_by(step);
        if is_public(&step) || reads_a_secret(step) {
            is_public(&step)
        } else if step.part.is_none() {
            let is_only_shared = |name| paper.shared.contains(name) && !hidden_names.contains(name);
            defined.iter().any(|name| open_names.contains(name) || is_only_shared(name))
        } else if defined.is_empty() {
            // A later part may rely on a file or a class, which gives no answer away.
            step.forms().all(|form| {
                form.operator() == "load"
                    || form.definition().is_some_and(|found| !found.kind.is_variable())
            })
        } else {
            defined
                .iter()
                .any(|name| public_names.contains(name) && !defined_in_the_open.contains(name))
        }
    };
    paper
        .steps
        .iter()
        .zip(open_actions)
        .map(|(step, is_action)| !is_action && !is_open(step))
        .collect()
}
