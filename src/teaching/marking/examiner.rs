//! Takes each hand-in through a scheme.

use std::time::Duration;

use super::marks::{Marks, PartMarks};
use super::scheme::{Paper, Scheme};
use super::sitting::{Fault, Sitting};
use super::verdict::Verdict;
use super::{forbidden, lending};
use crate::teaching::batch;
use crate::teaching::class::handins::HandIn;
use crate::teaching::class::names;
use crate::teaching::class::selection::select;
use crate::teaching::confinement::{Inspection, Limits, Room, Terms};
use crate::teaching::transcript::lines::END_OF_INPUT;
use crate::teaching::transcript::outcome::Ending;

/// One endless loop would make every example wait out the limit. So once a hand-in has run out of
/// time or memory this often, the rest of a part in which it has done so gets a share of the time.
/// An agreement or a trial, which repeats many calls, gets that share after the first time.
const PATIENCE: usize = 2;
const IMPATIENT_DIVISOR: u32 = 10;

pub struct Plan {
    pub limits: Limits,
    pub jobs: usize,
    /// Whether to find what `check` and `--fmt --check` say.
    pub wants_findings: bool,
}

pub fn mark_all<'a>(
    scheme: &'a Scheme,
    hand_ins: &'a [HandIn],
    plan: &Plan,
) -> Result<Vec<Marks<'a>>, String> {
    let (submitted, reserved) = (scheme.submitted(), scheme.reserved_names());
    let class = batch::try_map("Marking", hand_ins, plan.jobs, |hand_in| {
        let mut marks = Marks::new(hand_in, select(hand_in, &submitted, &reserved));
        for paper in &scheme.papers {
            match examine(paper, &mut marks, plan) {
                Ok(()) => {}
                Err(Fault::Scheme(problem)) => return Err(problem),
                Err(Fault::Machine(cause)) => marks.add_unrun_paper(paper, cause),
            }
        }
        Ok(marks)
    })?;
    // If nobody's work can be run, the fault is the machine's, and there are no marks to report.
    let mut attempted = class.iter().filter(|marks| !marks.has_nothing_to_mark()).peekable();
    if let Some(Marks { hand_in, machine_fault: Some(cause), .. }) = attempted.peek().copied()
        && attempted.all(|marks| marks.machine_fault.is_some())
    {
        return Err(format!("the work of {} cannot be run: {cause}", hand_in.name));
    }
    scheme.papers.iter().try_for_each(|paper| check_loads(paper, &class))?;
    Ok(class)
}

/// A file that the scheme loads, and that nobody has, is the scheme's own mistake.
fn check_loads(paper: &Paper, class: &[Marks]) -> Result<(), String> {
    for step in paper.steps.iter().filter(|step| step.example.ends_with_load()) {
        let loaded = Vec::from_iter(step.example.syntax().flat_map(|form| form.loaded_names()));
        let is_submitted =
            |name: &String| paper.submitted.iter().any(|file| names::stands_for(name, file));
        let place = paper.place(step.example.line);
        let mut ran = class
            .iter()
            .filter(|marks| marks.machine_fault.is_none() && paper.is_answered_by(&marks.selection))
            .peekable();
        if !loaded.iter().any(is_submitted)
            && ran.peek().is_some()
            && ran.all(|marks| marks.failed_loads.contains(&place))
        {
            return Err(format!(
                "{place}: no hand-in has this file. If it is yours, add a `;;; supply` line for it"
            ));
        }
    }
    Ok(())
}

fn examine<'a>(paper: &'a Paper, marks: &mut Marks<'a>, plan: &Plan) -> Result<(), Fault> {
    if paper.steps.is_empty() || !paper.is_answered_by(&marks.selection) {
        marks.parts.extend((0..paper.parts.len()).map(|index| PartMarks::new(paper, index)));
        return Ok(());
    }
    let terms = paper.terms(marks.selection.copies(), plan.limits);
    let mut examiner = Examiner { paper, terms, overruns: 0 };
    let mut script = examiner.sit_paper()?;
    examiner.keep_secrets(&mut script)?;
    let trial_notes = examiner.hold_trials()?;
    if plan.wants_findings || paper.parts.iter().any(|part| !part.forbidden.is_empty()) {
        let inspection = examiner.inspect()?;
        examiner.enforce_bans(&mut script, &inspection);
        marks.add_findings(inspection.findings);
    }
    marks.add_paper(paper, script.set_up, script.parts);
    marks.notes.extend(trial_notes);
    Ok(())
}

/// A hand-in's answers to one paper.
struct Script<'a> {
    set_up: Vec<Verdict>,
    parts: Vec<PartMarks<'a>>,
}

impl Script<'_> {
    fn score(&self) -> f64 {
        self.parts.iter().map(PartMarks::automatic_score).sum()
    }
}

struct Examiner<'a> {
    paper: &'a Paper,
    terms: Terms,
    /// How often the hand-in has run out of time or memory.
    overruns: usize,
}

impl<'a> Examiner<'a> {
    fn sitting(&self) -> Sitting<'a> {
        Sitting::new(self.paper, self.terms.clone())
    }

    /// The two sides' random numbers are kept apart. But expected values may have been recorded
    /// with both drawing on one stream, so a hand-in that draws is tried that way too.
    fn sit_paper(&mut self) -> Result<Script<'a>, Fault> {
        let script = self.sit(|_| true)?;
        let draws = |text: &[u8]| text.windows(6).any(|word| word.eq_ignore_ascii_case(b"random"));
        let sandbox = &self.terms.sandbox;
        let mut teachers = sandbox.supplied.iter().map(|(_, bytes)| &bytes[..]);
        let both_draw = sandbox.handed_in.iter().any(|(_, bytes)| draws(bytes))
            && (teachers.any(draws)
                || self.paper.forms().any(|form| draws(form.text().as_bytes())));
        if !both_draw || self.overruns > 0 || script.parts.iter().all(PartMarks::has_passed_all) {
            return Ok(script);
        }
        self.terms.shares_random_numbers = true;
        let again = self.sit(|_| true)?;
        self.terms.shares_random_numbers = again.score() > script.score();
        Ok(if self.terms.shares_random_numbers { again } else { script })
    }

    fn sit(&mut self, is_taken: impl Fn(usize) -> bool) -> Result<Script<'a>, Fault> {
        let (paper, mut sitting) = (self.paper, self.sitting());
        let set_up = paper.steps_of(None).map(|index| sitting.take(index, self.terms.limits.time));
        let mut script = Script { set_up: set_up.collect::<Result<_, _>>()?, parts: Vec::new() };
        for index in 0..paper.parts.len() {
            let has_slipped = !script.parts.iter().all(PartMarks::has_passed_all);
            script.parts.push(match is_taken(index) {
                true => self.mark_part(index, &mut sitting, has_slipped)?,
                false => PartMarks::new(paper, index),
            });
        }
        Ok(script)
    }

    /// Gives the better of two scores: over the student's own helpers, and over the model's.
    fn mark_part(
        &mut self,
        index: usize,
        ordinary: &mut Sitting,
        has_slipped: bool,
    ) -> Result<PartMarks<'a>, Fault> {
        let (paper, mut has_overrun) = (self.paper, false);
        let lent = &paper.parts[index].lent;
        if lent.is_empty() {
            return self.attempt(index, ordinary, &mut has_overrun);
        }
        // The way that is likelier to succeed goes first, which saves waiting for a known loop.
        let first =
            (!has_slipped).then(|| self.attempt(index, ordinary, &mut has_overrun)).transpose()?;
        if let Some(marks) = first.clone().filter(PartMarks::has_passed_all) {
            return Ok(marks);
        }
        let mut sitting = self.sitting();
        sitting.catch_up(paper.steps_of(Some(index)).start)?;
        if let Some(trouble) =
            sitting.room.eval(&lending::form(paper, lent))?.outcome.ending.trouble()
        {
            let remark = Some(format!("the model's helpers could not be lent, as that {trouble}"));
            let marks =
                first.map_or_else(|| self.attempt(index, ordinary, &mut has_overrun), Ok)?;
            return Ok(PartMarks { remark, ..marks });
        }
        let mut helped = self.attempt(index, &mut sitting, &mut has_overrun)?;
        helped.remark = Some(format!("marked over the model's {}", lent.join(", ")));
        if helped.has_passed_all() {
            return Ok(helped);
        }
        let alone = first.map_or_else(|| self.attempt(index, ordinary, &mut has_overrun), Ok)?;
        Ok(if helped.automatic_score() > alone.automatic_score() { helped } else { alone })
    }

    fn attempt(
        &mut self,
        index: usize,
        sitting: &mut Sitting,
        has_overrun: &mut bool,
    ) -> Result<PartMarks<'a>, Fault> {
        let mut marks = PartMarks::new(self.paper, index);
        for step in self.paper.steps_of(Some(index)) {
            let is_patient = self.overruns < PATIENCE && self.paper.steps[step].agreement.is_none();
            let verdict = sitting.take(step, self.time_limit(*has_overrun && !is_patient))?;
            *has_overrun |= verdict.has_overrun;
            self.overruns += usize::from(verdict.has_overrun);
            marks.verdicts.push(verdict);
        }
        marks.require_agreement();
        Ok(marks)
    }

    fn time_limit(&self, is_impatient: bool) -> Duration {
        self.terms.limits.time / if is_impatient { IMPATIENT_DIVISOR } else { 1 }
    }

    /// A hand-in could keep what a hidden part gave it, and print that in a later one. So what is
    /// shown of the later parts comes from a sitting without the hidden ones.
    fn keep_secrets(&mut self, script: &mut Script) -> Result<(), Fault> {
        let parts = &self.paper.parts;
        let after_hidden = parts.iter().position(|part| part.is_hidden).unwrap_or(parts.len());
        let is_exposed =
            |index: &usize| !parts[*index].is_hidden && !script.parts[*index].has_passed_all();
        let exposed: Vec<usize> = (after_hidden..parts.len()).filter(is_exposed).collect();
        let Some(&last) = exposed.last() else { return Ok(()) };
        let open = self.sit(|index| index <= last && !parts[index].is_hidden)?;
        for index in exposed {
            for (verdict, again) in
                script.parts[index].verdicts.iter_mut().zip(&open.parts[index].verdicts)
            {
                if !verdict.passed {
                    *verdict = Verdict { passed: false, ..again.clone() };
                }
                if !verdict.passed && again.passed {
                    verdict.report =
                        "An example fails, but only after a hidden part has run.\n".into();
                }
            }
        }
        Ok(())
    }

    /// Checks the hand-in together with the files that the set-up loads.
    fn inspect(&self) -> Result<Inspection, Fault> {
        let handed_in = &self.terms.sandbox.handed_in;
        let submitted = self
            .paper
            .submitted
            .iter()
            .filter(|name| handed_in.iter().any(|(file, _)| file == *name));
        let files =
            self.paper.forms().flat_map(|form| form.loaded_names()).chain(submitted.cloned());
        Ok(Room::new(self.terms.clone()).inspect(files.collect())?)
    }

    fn enforce_bans(&self, script: &mut Script, inspection: &Inspection) {
        for (index, marks) in script.parts.iter_mut().enumerate() {
            let reason = match &inspection.outlines {
                _ if marks.part.forbidden.is_empty() || marks.part.is_by_hand => None,
                Some(outlines) => {
                    forbidden::first_use(self.paper, index, outlines, &self.terms.sandbox)
                }
                None => Some(
                    "its macros did not finish, so it cannot be checked for what is forbidden"
                        .into(),
                ),
            };
            marks.forfeit = reason.or(marks.forfeit.take());
        }
    }

    /// A note for each trial that fails.
    fn hold_trials(&self) -> Result<Vec<String>, Fault> {
        let mut notes = Vec::new();
        for trial in &self.paper.trials {
            let mut room = Room::new(Terms { keeps_loading: false, ..self.terms.clone() });
            for example in &trial.examples {
                let outcome = room.run(example, self.time_limit(self.overruns > 0))?.outcome;
                let has_end = example.expected.iter().any(|line| line.ends_with(END_OF_INPUT));
                let trouble = match outcome.ending {
                    _ if outcome.ran_out_of_input && !has_end => Some("waits for input".to_owned()),
                    // A terminal would have shown it all.
                    Ending::OutputLimit => break,
                    ending => ending.trouble(),
                };
                if let Some(trouble) = trouble {
                    notes.push(format!(
                        "{} would fail: {} {trouble}",
                        trial.name,
                        example.source()
                    ));
                    break;
                }
            }
        }
        Ok(notes)
    }
}
