//! One program in one interpreter, going through the steps of a paper in order.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use super::scheme::{Paper, Step, Task};
use super::verdict::Verdict;
use crate::teaching::confinement::insulation::Insulation;
use crate::teaching::confinement::{File, Limits, MachineFault, Room, Run, Terms, top_level_forms};
use crate::teaching::transcript::outcome::{Outcome, headline};
use crate::teaching::transcript::replay::Trust;
use crate::text::syntax::SyntaxNode;

/// Why no mark can be given.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Machine(#[from] MachineFault),
    #[error("{0}")]
    Scheme(String),
}

/// Whether a sitting has the private files and the secret steps. If so, no student is shown it.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Open,
    Closed,
}

pub struct Sitting<'a> {
    paper: &'a Paper,
    access: Access,
    pub room: Room,
    /// How many more errors are to be looked into, in all the sittings of one hand-in.
    pub explanations: Rc<Cell<usize>>,
    /// The first step that has been neither run nor passed over.
    next: usize,
    /// What the last measure found.
    figure: Option<f64>,
    /// Where a judge's predicate runs. Each program has its own, so none can spoil another's.
    teacher: Option<Box<Sitting<'a>>>,
}

/// The terms of a room in which `work` is tried on a paper.
pub fn terms(paper: &Paper, work: Vec<File>, limits: Limits, access: Access) -> Terms {
    let insulation = Insulation::new(&Vec::from_iter(paper.forms()), &paper.shared, &work);
    Terms {
        sandbox: paper.sandbox(work, access == Access::Closed),
        limits,
        keeps_loading: true,
        keeps_journal: true,
        has_natives: false,
        trust: if paper.is_public { Trust::Full } else { Trust::AnswersOnly },
        insulation: Some(insulation),
    }
}

impl<'a> Sitting<'a> {
    pub fn new(paper: &'a Paper, work: Vec<File>, limits: Limits, access: Access) -> Sitting<'a> {
        let room = Room::new(terms(paper, work, limits, access));
        let explanations = Rc::default();
        Sitting { paper, access, room, explanations, next: 0, figure: None, teacher: None }
    }

    fn omits(&self, step: &Step) -> bool {
        step.is_secret && self.access == Access::Open
    }

    /// Runs the steps before this one that it may need, and that have been passed over.
    pub fn catch_up(&mut self, index: usize) -> Result<(), MachineFault> {
        for step in self.paper.steps.iter().take(index).skip(self.next) {
            if step.prepares() && !self.omits(step) {
                self.room.run(&step.example, self.room.terms.limits.time)?;
            }
        }
        self.next = self.next.max(index);
        Ok(())
    }

    pub fn take(&mut self, index: usize, limit: Duration) -> Result<Verdict, Fault> {
        self.catch_up(index)?;
        self.next = index + 1;
        let (paper, step) = (self.paper, &self.paper.steps[index]);
        let form = step.example.source();
        match &step.task {
            _ if self.omits(step) => Ok(Verdict::pass()),
            Task::SetUp => self.set_up(step, limit),
            Task::Example => Ok(self.try_example(step, limit)?),
            Task::Agreement(agreement) => {
                let limits = self.room.terms.limits;
                let mut ask_teacher = |form: &str| {
                    let start =
                        || Sitting::new(paper, paper.teachers_work(), limits, Access::Closed);
                    let teacher = self.teacher.get_or_insert_with(|| Box::new(start()));
                    teacher.catch_up(index)?;
                    Ok(teacher.room.eval(form)?.outcome)
                };
                let may_change =
                    step.part.is_some_and(|part| paper.parts[part].arguments_may_change);
                let verdict =
                    agreement.try_on(&mut self.room, &mut ask_teacher, limit, may_change)?;
                Ok(self.without_stubs(step, verdict)?)
            }
            Task::Measure(measure) => {
                let verdict =
                    measure.verdict(&form, &self.room.run(&measure.example(&form), limit)?);
                self.figure = verdict.figure;
                Ok(verdict)
            }
            Task::Threshold(threshold) => Ok(threshold.verdict(&form, self.figure)),
            Task::Contest(contest) => {
                let Terms { sandbox, limits, .. } = &self.room.terms;
                let verdict = contest.play(paper, sandbox.handed_in.clone(), limits.time);
                let place = paper.place(step.example.line);
                verdict.map_err(|problem| Fault::Scheme(format!("{place}: {problem}")))
            }
        }
    }

    /// Set-up passes if it runs, whatever it prints.
    fn set_up(&mut self, step: &Step, limit: Duration) -> Result<Verdict, Fault> {
        let run = self.room.run(&step.example, limit)?;
        let verdict = Verdict::of(&step.example, &run);
        let skipped = verdict.skipped_forms.first();
        let skipped = skipped.map(|report| format!("gave the error: {}", headline(report)));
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
            _ => Ok(Verdict { passed: verdict.trouble.is_none(), ..verdict }),
        }
    }

    fn try_example(&mut self, step: &Step, limit: Duration) -> Result<Verdict, MachineFault> {
        let mut run: Run = self.room.run(&step.example, limit)?;
        if self.explanations.get() > 0
            && run.outcome.is_unexpected_error(&step.example)
            && let Some(explained) = self.room.explain()
        {
            self.explanations.update(|left| left - 1);
            run.outcome.ending = explained;
        }
        let verdict = Verdict::of(&step.example, &run);
        match self.missing_function(step, &run.outcome).filter(|_| verdict.passed) {
            Some(name) => Ok(verdict.lacking(&step.example, name)),
            None => self.without_stubs(step, verdict),
        }
    }

    /// An undefined function whose error could be mistaken for the one that the example expects.
    fn missing_function<'o>(&self, step: &Step, outcome: &'o Outcome) -> Option<&'o String> {
        let expected = step.example.expected.join("\n").to_lowercase().replace('-', " ");
        if outcome.missing_functions.is_empty()
            || step.example.ends_with_load()
            || expected.contains("undefined function")
        {
            return None;
        }
        let named = self.paper.names_reached([step]);
        outcome
            .missing_functions
            .iter()
            .find(|name| outcome.lacks_a_function || named.contains(*name))
    }

    /// Fails a step that has tried only a supplied stand-in for the student's function.
    fn without_stubs(&mut self, step: &Step, verdict: Verdict) -> Result<Verdict, MachineFault> {
        let named: Vec<String> = step.example.syntax().flat_map(|form| form.names()).collect();
        for stub in self.paper.stubs.iter().filter(|stub| verdict.passed && named.contains(stub)) {
            let file = self.room.locate(stub)?;
            let sandbox = &self.room.terms.sandbox;
            if file.is_some_and(|file| !sandbox.is_handed_in(&file) && sandbox.can_load(&file)) {
                let reached = self.paper.names_reached([step]);
                let forms = top_level_forms(&sandbox.handed_in);
                let mut defined = forms.iter().flat_map(SyntaxNode::definitions);
                if !defined.any(|found| found.kind.is_operator() && reached.contains(&found.name)) {
                    return Ok(verdict.lacking(&step.example, stub));
                }
            }
        }
        Ok(verdict)
    }
}
