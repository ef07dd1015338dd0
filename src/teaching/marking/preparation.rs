//! Learns from the teacher's own files what is needed to mark anybody's.

use std::collections::BTreeSet;

use super::agreement::Inputs;
use super::scheme::{Paper, Scheme, Task};
use super::sitting::{Access, Sitting, terms};
use super::verdict::Verdict;
use super::{bans, lending, secrecy};
use crate::analysis::outline::Outline;
use crate::teaching::confinement::{File, Limits, MachineFault, Room, Terms};
use crate::teaching::transcript::outcome::headline;
use crate::teaching::transcript::replay::Trust;

/// Warns of each example that the model itself fails.
pub fn prepare(scheme: &mut Scheme, limits: Limits, inputs: Inputs) -> Result<(), String> {
    for paper in scheme.papers.iter_mut().filter(|paper| !paper.steps.is_empty()) {
        let cannot_run = |fault: MachineFault| format!("the scheme cannot be run: {fault}");
        let needed = study_files(paper, limits).map_err(cannot_run)?;
        find_set_up(paper, limits)?;
        if paper.has_secrets() {
            let secret = secrecy::secret_steps(paper, &needed);
            paper
                .steps
                .iter_mut()
                .zip(secret)
                .for_each(|(step, is_secret)| step.is_secret = is_secret);
        }
        rehearse(paper, limits, inputs, &mut scheme.warnings)?;
    }
    Ok(())
}

/// The outlines of the program that `work` makes with the teacher's other files: first those of
/// `work` itself, and then the rest.
fn outlines(
    paper: &Paper,
    work: Vec<File>,
    limits: Limits,
) -> Result<(Vec<Outline>, Vec<Outline>), MachineFault> {
    let terms = terms(paper, work, limits, Access::Closed);
    let sandbox = terms.sandbox.clone();
    let outlines = Room::new(terms).inspect(paper.program_files(&sandbox))?.outlines;
    Ok(outlines.into_iter().flatten().partition(|outline| sandbox.is_handed_in(&outline.source)))
}

/// Returns the names that the teacher's files need from the scheme, which are now shared.
fn study_files(paper: &mut Paper, limits: Limits) -> Result<BTreeSet<String>, MachineFault> {
    let (answers, supplied) = outlines(paper, paper.teachers_work(), limits)?;
    let operators = |outlines: &[Outline]| -> BTreeSet<String> {
        outlines.iter().filter_map(|outline| outline.operator.clone()).collect()
    };
    let names = |outlines: &[Outline]| -> BTreeSet<String> {
        outlines
            .iter()
            .flat_map(|outline| outline.mentions.iter().chain(&outline.defines))
            .cloned()
            .collect()
    };
    let mut needed = &(&names(&answers) - &operators(&answers)) | &names(&supplied);
    // The course's files draw only in games, whose output no example can fix.
    let draws = |outline: &&Outline| outline.mentions.iter().any(|name| name == "random");
    if answers.iter().chain(&supplied).filter(draws).all(|outline| outline.is_bundled()) {
        needed.remove("random");
    }
    paper.shared.extend(needed.clone());
    let supplied_names = supplied.iter().flat_map(|outline| outline.defines.clone()).collect();
    paper.stubs = &operators(&answers) & &supplied_names;
    if !paper.starters.is_empty() && paper.parts.iter().any(|part| !part.bans.is_empty()) {
        let (starters, _) = outlines(paper, paper.starters.clone(), limits)?;
        paper.exempt = bans::uses_in(&starters, paper);
    }
    Ok(needed)
}

/// A step of a part that defines, assigns or loads is set-up, if it needs nothing of the student.
fn find_set_up(paper: &mut Paper, limits: Limits) -> Result<(), String> {
    let mut sitting = Sitting::new(paper, paper.empty_work(), limits, Access::Closed);
    let mut set_up = Vec::new();
    for (index, step) in paper.steps.iter().enumerate() {
        if step.part.is_some() && step.prepares() {
            let verdict = sitting.take(index, limits.time).map_err(|fault| fault.to_string())?;
            let expects_nothing = step
                .example
                .expected
                .iter()
                .all(|line| line.trim().is_empty() || line.starts_with(';'));
            if verdict.passed || expects_nothing && verdict.trouble.is_none() {
                set_up.push(index);
            }
        }
    }
    for index in set_up {
        paper.steps[index].task = Task::SetUp;
    }
    for (index, part) in paper.parts.iter().enumerate() {
        let range = paper.steps_of(Some(index));
        let steps = &mut paper.steps[range];
        if part.marks == 0.0
            || part.withheld > 0
            || steps.is_empty()
            || steps.iter().any(|step| step.carries_marks())
        {
            continue;
        }
        // A part may ask only that the file loads.
        let Some(load) = steps.iter_mut().rfind(|step| step.example.ends_with_load()) else {
            let place = paper.place(part.line);
            return Err(format!(
                "{place}: the part {} has nothing that can earn its marks",
                part.name
            ));
        };
        load.task = Task::Example;
    }
    Ok(())
}

/// Takes the model through the paper, to make each agreement's cases and see what is typed.
fn rehearse(
    paper: &mut Paper,
    limits: Limits,
    inputs: Inputs,
    warnings: &mut Vec<String>,
) -> Result<(), String> {
    let has_model = !paper.model.is_empty();
    let mut agreements = paper.steps.iter().filter_map(|step| step.agreement());
    if !has_model && agreements.all(|agreement| !agreement.cases.is_empty()) {
        return Ok(());
    }
    let terms = terms(paper, paper.teachers_work(), limits, Access::Closed);
    let mut room = Room::new(Terms { trust: Trust::Full, ..terms });
    for index in 0..paper.steps.len() {
        let place = paper.place(paper.steps[index].example.line);
        let passed = rehearse_step(paper, index, &mut room, inputs);
        if !passed.map_err(|problem| format!("{place}: {problem}"))? {
            warnings.push(format!("{place}: the model itself fails this example"));
        }
    }
    for part in paper.parts.iter().filter(|part| !part.lent.is_empty()) {
        let trouble =
            lending::lend(paper, &part.lent, &mut room).map_err(|fault| fault.to_string())?;
        if let Some(trouble) = trouble {
            return Err(format!(
                "{}: lending the model's functions {trouble}",
                paper.place(part.line)
            ));
        }
    }
    Ok(())
}

fn rehearse_step(
    paper: &mut Paper,
    index: usize,
    room: &mut Room,
    inputs: Inputs,
) -> Result<bool, String> {
    let (has_model, step) = (!paper.model.is_empty(), &mut paper.steps[index]);
    let form = step.example.source();
    let is_wanted = has_model || step.prepares();
    match &mut step.task {
        Task::Agreement(agreement) if agreement.cases.is_empty() => {
            return agreement.prepare(&form, room, has_model, inputs).map(|()| true);
        }
        Task::SetUp | Task::Example if is_wanted => {}
        _ => return Ok(true),
    }
    let run = room.run(&step.example, room.terms.limits.time);
    let run = run.map_err(|fault| format!("the model cannot be run: {fault}"))?;
    if !has_model {
        return Ok(true);
    }
    let verdict = Verdict::of(&step.example, &run);
    // A hand-in is given just what the model read, so it cannot read an expected line.
    step.example.answers = Some(run.outcome.answers);
    match (verdict.skipped_forms.first(), verdict.trouble) {
        (Some(report), _) => {
            Err(format!("with the model, a form fails to load: {}", headline(report)))
        }
        (_, Some(trouble)) if step.part.is_none() => Err(format!("with the model, this {trouble}")),
        _ => Ok(verdict.passed || !step.carries_marks()),
    }
}
