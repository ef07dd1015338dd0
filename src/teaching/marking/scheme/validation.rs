//! Refuses a scheme that cannot be meant, though each of its lines can.

use super::folder::{HANDOUT, MODEL};
use super::{Paper, Part, Scheme};
use crate::teaching::class::names;
use crate::teaching::confinement::File;
use crate::teaching::marking::secrecy;

/// The sheet of marks by hand has these columns of its own.
const SHEET_KEYS: [&str; 2] = ["submission", "id"];

pub fn check_name(part: &Part, paper: &Paper) -> Result<(), String> {
    let name = &part.name;
    if paper.parts.iter().any(|other| other.name == *name) {
        Err(format!("there is already a part called {name}"))
    } else if part.is_by_hand && SHEET_KEYS.contains(&&*name.to_lowercase()) {
        Err(format!("the sheet of marks by hand has its own column called {name}"))
    } else {
        Ok(())
    }
}

pub fn check_roles(paper: &Paper) -> Result<(), String> {
    let programs =
        paper.supplied.iter().chain(&paper.private).filter(|(file, _)| names::is_code(file));
    for (file, _) in programs {
        if let Some(name) = paper.submitted.iter().find(|name| names::stands_for(file, name)) {
            return Err(format!("{name} cannot be both submitted and supplied, as {file} is"));
        }
    }
    Ok(())
}

/// Gives each of the `main` solution files the submitted name that it stands for: its own, or the
/// next that is free. If none is named, a model's only Lisp file is the main one.
pub fn name_models(paper: &mut Paper, mut main: Vec<String>) -> Result<(), String> {
    let reserved = paper.reserved_names();
    let is_reserved = |name: &str| reserved.iter().any(|taken| names::stands_for(name, taken));
    let is_submitted = |name: &String| paper.submitted.contains(name);
    paper.model.retain(|(name, _)| main.contains(name) || is_submitted(name) || !is_reserved(name));
    let programs = Vec::from_iter(paper.model.iter().filter(|(name, _)| names::is_lisp(name)));
    if let ([], [(only, _)]) = (&main[..], &programs[..]) {
        main.push(only.clone());
    }
    let is_answered = |name: &&String| paper.model.iter().any(|(file, _)| file == *name);
    let mut free =
        Vec::from_iter(paper.submitted.iter().filter(|name| !is_answered(name))).into_iter();
    if main.is_empty()
        && !programs.is_empty()
        && free.len() == paper.submitted.len()
        && let Some(name) = free.next()
    {
        return Err(format!("{}: there is no {MODEL}/{name}", paper.path.display()));
    }
    for (name, _) in
        paper.model.iter_mut().filter(|(name, _)| main.contains(name) && !is_submitted(name))
    {
        if let Some(submitted) = free.next() {
            *name = submitted.clone();
        }
    }
    let is_solution = |(_, bytes): &&File| {
        paper
            .model
            .iter()
            .any(|(name, model)| is_submitted(name) && model.trim_ascii() == bytes.trim_ascii())
    };
    match paper.supplied.iter().chain(&paper.private).find(is_solution) {
        Some((name, _)) => Err(format!(
            "{}: the model is also supplied, as {name}, so a hand-in could read it",
            paper.path.display()
        )),
        None => Ok(()),
    }
}

pub fn check_parts(paper: &Paper) -> Result<(), String> {
    let refuse = |line, problem: String| Err(format!("{}: {problem}", paper.place(line)));
    for (index, part @ Part { name, line, .. }) in paper.parts.iter().enumerate() {
        let steps = &paper.steps[paper.steps_of(Some(index))];
        if part.is_by_hand {
            if let Some(step) = steps.first() {
                return refuse(
                    step.example.line,
                    format!("{name} is marked by hand, so it has no examples"),
                );
            }
            if !part.prerequisites.is_empty() {
                return refuse(
                    *line,
                    format!("{name} is marked by hand, so it needs no other part"),
                );
            }
        } else if steps.is_empty() && !paper.is_public {
            return refuse(*line, format!("the part {name} has no examples"));
        } else if part.needs_agreement && steps.iter().all(|step| step.agreement().is_none()) {
            return refuse(*line, format!("the part {name} has no `agree`"));
        }
        for step in steps {
            if let Some(agreement) = step.agreement()
                && agreement.cases.is_empty()
                && agreement.predicate.is_none()
                && paper.model.is_empty()
            {
                let problem = format!("`agree` needs a model: your solution, in {MODEL}/");
                return refuse(step.example.line, problem);
            }
            if let Some(file) = secrecy::private_file_in(paper, step).filter(|_| !part.is_hidden) {
                let problem = format!("only hidden parts can read {file}. Move it to {HANDOUT}/");
                return refuse(step.example.line, problem);
            }
        }
    }
    Ok(())
}

/// Gives each paper the names that are submitted, and each part a name that no other has.
pub fn complete(scheme: &mut Scheme) -> Result<(), &'static str> {
    let (submitted, mut taken) = (scheme.submitted(), Vec::new());
    if submitted.is_empty() {
        return Err("a marking scheme needs a line such as `;;; @submit q1.lisp`");
    } else if scheme.parts().next().is_none() {
        return Err("a marking scheme needs a line such as `;;; @part getline: 2 marks`");
    }
    for paper in &mut scheme.papers {
        if paper.submitted.is_empty() {
            paper.submitted = submitted.clone();
        }
        for part in &mut paper.parts {
            while taken.contains(&part.name) {
                part.name = format!("{} {}", paper.name, part.name);
            }
            taken.push(part.name.clone());
        }
    }
    Ok(())
}
