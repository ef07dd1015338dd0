//! Runs the teacher's solution through its scheme, before any hand-in.

use super::lending;
use super::scheme::{Paper, Scheme};
use super::verdict::Verdict;
use crate::teaching::confinement::{Limits, Room};
use crate::teaching::transcript::outcome::headline;

/// Gives each agreement its cases, and warns of each example that the model itself fails.
pub fn prepare(scheme: &mut Scheme, limits: Limits) -> Result<(), String> {
    for paper in scheme.papers.iter_mut().filter(|paper| !paper.model.is_empty()) {
        let mut room = Room::new(paper.terms(paper.model.clone(), limits));
        for index in 0..paper.steps.len() {
            let place = paper.place(paper.steps[index].example.line);
            let passed = rehearse(paper, index, &mut room, limits);
            if !passed.map_err(|problem| format!("{place}: {problem}"))? {
                scheme.warnings.push(format!("{place}: the model itself fails this example"));
            }
        }
        for part in paper.parts.iter().filter(|part| !part.lent.is_empty()) {
            let run =
                room.eval(&lending::form(paper, &part.lent)).map_err(|fault| fault.to_string())?;
            if let Some(trouble) = run.outcome.ending.trouble() {
                return Err(format!(
                    "{}: lending the model's functions {trouble}",
                    paper.place(part.line)
                ));
            }
        }
    }
    Ok(())
}

fn rehearse(
    paper: &mut Paper,
    index: usize,
    room: &mut Room,
    limits: Limits,
) -> Result<bool, String> {
    let step = &mut paper.steps[index];
    if let Some(agreement) = &mut step.agreement {
        return agreement.prepare(&step.example.source(), room).map(|()| true);
    }
    let run = room
        .run(&step.example, limits.time)
        .map_err(|fault| format!("the model cannot be run: {fault}"))?;
    let verdict = Verdict::of(&step.example, &run);
    match (verdict.skipped_forms.first(), verdict.trouble) {
        (Some(report), _) => {
            Err(format!("with the model, a form fails to load: {}", headline(report)))
        }
        (_, Some(trouble)) if step.part.is_none() => Err(format!("with the model, this {trouble}")),
        _ => Ok(verdict.passed || step.part.is_none()),
    }
}
