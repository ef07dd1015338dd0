//! One hand-in in one interpreter, going through the steps of a paper in order.

use std::time::Duration;

use super::scheme::Paper;
use super::verdict::Verdict;
use crate::teaching::confinement::{MachineFault, Room, Terms};
use crate::teaching::transcript::outcome::headline;

/// Why no mark can be given.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Machine(#[from] MachineFault),
    #[error("{0}")]
    Scheme(String),
}

pub struct Sitting<'a> {
    paper: &'a Paper,
    pub room: Room,
    time_limit: Duration,
    /// The first step that has been neither run nor passed over.
    next: usize,
}

impl<'a> Sitting<'a> {
    pub fn new(paper: &'a Paper, terms: Terms) -> Sitting<'a> {
        Sitting { paper, time_limit: terms.limits.time, room: Room::new(terms), next: 0 }
    }

    /// Runs the steps before this one that it may need, and that have been passed over.
    pub fn catch_up(&mut self, index: usize) -> Result<(), Fault> {
        for step in self.paper.steps[self.next..index].iter().filter(|step| step.prepares()) {
            self.room.run(&step.example, self.time_limit)?;
        }
        self.next = index;
        Ok(())
    }

    pub fn take(&mut self, index: usize, time_limit: Duration) -> Result<Verdict, Fault> {
        self.catch_up(index)?;
        self.next += 1;
        let step = &self.paper.steps[index];
        if let Some(agreement) = &step.agreement {
            return Ok(agreement.judge(&mut self.room, time_limit)?);
        }
        let run = self.room.run(&step.example, time_limit)?;
        let verdict = Verdict::of(&step.example, &run);
        let skipped = verdict
            .skipped_forms
            .first()
            .map(|report| format!("gave the error: {}", headline(report)));
        match verdict.trouble.clone().or(skipped) {
            // A file may be missing only from this hand-in. That is judged for the whole class.
            Some(trouble)
                if step.part.is_none() && !run.has_met_student && !verdict.lacks_a_file =>
            {
                let place = self.paper.place(step.example.line);
                Err(Fault::Scheme(format!(
                    "{place}: before any student's code ran, this {trouble}"
                )))
            }
            _ => Ok(verdict),
        }
    }
}
