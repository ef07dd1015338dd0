//! Takes each hand-in through a scheme.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use super::marks::{Marks, PartMarks};
use super::scheme::{Paper, Scheme, Task};
use super::sitting::{Access, Fault, Sitting, terms};
use super::verdict::Verdict;
use super::{bans, lending, measure};
use crate::teaching::batch;
use crate::teaching::class::handins::HandIn;
use crate::teaching::class::names;
use crate::teaching::class::selection::select;
use crate::teaching::confinement::{File, Inspection, Limits, Room, Terms};
use crate::teaching::transcript::lines::END_OF_INPUT;
use crate::teaching::transcript::outcome::Ending;

/// One endless loop would make every example wait out the limit. So once a hand-in has run out of
/// time or memory this often, the rest of a part in which it has done so gets a share of the time.
/// An agreement or a trial, which repeats many calls, gets that share after the first time.
const PATIENCE: usize = 2;
const IMPATIENT_DIVISOR: u32 = 10;

/// How many errors are looked into for a student who is checking their own work.
pub const EXPLANATIONS_FOR_ONE: usize = 5;

pub struct Plan {
    pub limits: Limits,
    pub jobs: usize,
    /// Whether to find what `check` and `--fmt --check` say.
    pub wants_findings: bool,
    /// How many errors of each hand-in are looked into, for each paper.
    pub explanations: usize,
}

pub fn mark_all<'a>(
    scheme: &'a Scheme,
    hand_ins: &'a [HandIn],
    plan: &Plan,
) -> Result<Vec<Marks<'a>>, String> {
    let (submitted, reserved) = (scheme.submitted(), scheme.reserved_names());
    let mut class = batch::try_map("Marking", hand_ins, plan.jobs, |hand_in| {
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
    measure::announce_ranks(&mut class);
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
            return Err(format!("{place}: no hand-in has this file. If it is yours, supply it"));
        }
    }
    Ok(())
}

fn examine<'a>(paper: &'a Paper, marks: &mut Marks<'a>, plan: &Plan) -> Result<(), Fault> {
    if paper.steps.is_empty() || !paper.is_answered_by(&marks.selection) {
        marks.parts.extend((0..paper.parts.len()).map(|index| PartMarks::new(paper, index)));
        return Ok(());
    }
    let work = marks.selection.copies();
    let explanations = Rc::new(Cell::new(plan.explanations));
    let mut examiner = Examiner { paper, work, limits: plan.limits, overruns: 0, explanations };
    let mut script = examiner.sit_openly()?;
    examiner.sit_in_secret(&mut script)?;
    script.parts.iter_mut().for_each(PartMarks::require_agreement);
    let trial_notes = examiner.hold_trials()?;
    if plan.wants_findings || paper.parts.iter().any(|part| !part.bans.is_empty()) {
        let inspection = examiner.inspect()?;
        examiner.enforce_bans(&mut script, &inspection)?;
        marks.add_findings(inspection.findings);
    }
    script.require_prerequisites();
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
    fn has_slipped_before(&self, part: usize) -> bool {
        self.parts
            .iter()
            .take(part)
            .any(|marks| !marks.verdicts.is_empty() && !marks.has_passed_all())
    }

    fn require_prerequisites(&mut self) {
        for index in 0..self.parts.len() {
            let mut needed =
                self.parts[index].part.prerequisites.iter().map(|earlier| &self.parts[*earlier]);
            if let Some(failed) =
                needed.find(|marks| !marks.has_passed_all() || marks.forfeit.is_some())
            {
                let reason = format!("it counts only if the part {} passes", failed.part.name);
                self.parts[index].forfeit.get_or_insert(reason);
            }
        }
    }
}

struct Examiner<'a> {
    paper: &'a Paper,
    work: Vec<File>,
    limits: Limits,
    /// How often the hand-in has run out of time or memory.
    overruns: usize,
    explanations: Rc<Cell<usize>>,
}

impl<'a> Examiner<'a> {
    fn terms(&self, access: Access) -> Terms {
        terms(self.paper, self.work.clone(), self.limits, access)
    }

    fn sitting(&self, access: Access) -> Sitting<'a> {
        let mut sitting = Sitting::new(self.paper, self.work.clone(), self.limits, access);
        sitting.explanations = Rc::clone(&self.explanations);
        sitting
    }

    fn access_for(&self, part: usize) -> Access {
        if self.paper.parts[part].is_hidden { Access::Closed } else { Access::Open }
    }

    /// Marks the public parts. Nothing secret is there for the hand-in to find and print.
    fn sit_openly(&mut self) -> Result<Script<'a>, Fault> {
        let (paper, mut sitting) = (self.paper, self.sitting(Access::Open));
        let set_up = paper.steps_of(None).map(|index| sitting.take(index, self.limits.time));
        let mut script = Script { set_up: set_up.collect::<Result<_, _>>()?, parts: Vec::new() };
        for (index, part) in paper.parts.iter().enumerate() {
            let marks = if part.is_hidden {
                PartMarks::new(paper, index)
            } else {
                self.mark_part(index, &mut sitting, script.has_slipped_before(index))?
            };
            script.parts.push(marks);
        }
        Ok(script)
    }

    /// Marks the hidden parts. The public examples run again, since what follows may rely on their
    /// effects. If one relies on a hidden part's, it passes here.
    fn sit_in_secret(&mut self, script: &mut Script<'a>) -> Result<(), Fault> {
        let paper = self.paper;
        let first_hidden = paper.parts.iter().position(|part| part.is_hidden);
        let Some(first_hidden) = first_hidden.filter(|_| paper.has_secrets()) else {
            return Ok(());
        };
        // A private file could hold the answers to a public part.
        let may_pass = |index| index > first_hidden && paper.private.is_empty();
        let is_wanted = |(index, marks): &(usize, &PartMarks)| {
            marks.part.is_hidden || may_pass(*index) && !marks.has_passed_all()
        };
        let last = script.parts.iter().enumerate().rfind(is_wanted).map_or(0, |(index, _)| index);
        let mut sitting = self.sitting(Access::Closed);
        for index in paper.steps_of(None) {
            script.set_up[index].lacks_a_file |=
                sitting.take(index, self.limits.time)?.lacks_a_file;
        }
        for index in 0..=last {
            if paper.parts[index].is_hidden {
                script.parts[index] =
                    self.mark_part(index, &mut sitting, script.has_slipped_before(index))?;
                continue;
            }
            for (step, verdict) in
                paper.steps_of(Some(index)).zip(&mut script.parts[index].verdicts)
            {
                let is_second_chance = may_pass(index) && !verdict.passed;
                let is_example = matches!(paper.steps[step].task, Task::Example);
                if (is_example || is_second_chance) && !verdict.has_overrun {
                    let passed = sitting.take(step, self.limits.time)?.passed;
                    if passed && is_second_chance {
                        *verdict = Verdict::pass();
                    }
                }
            }
        }
        Ok(())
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
        let mut sitting = self.sitting(self.access_for(index));
        sitting.catch_up(paper.steps_of(Some(index)).start)?;
        if let Some(trouble) = lending::lend(paper, lent, &mut sitting.room)? {
            let remarks = vec![format!("the model's helpers could not be lent, as that {trouble}")];
            let marks =
                first.map_or_else(|| self.attempt(index, ordinary, &mut has_overrun), Ok)?;
            return Ok(PartMarks { remarks, ..marks });
        }
        let mut helped = self.attempt(index, &mut sitting, &mut has_overrun)?;
        helped.remarks.push(format!("marked over the model's {}", lent.join(", ")));
        if helped.has_passed_all() {
            return Ok(helped);
        }
        let alone = first.map_or_else(|| self.attempt(index, ordinary, &mut has_overrun), Ok)?;
        let worth = |marks: &PartMarks| if marks.lacks_agreement() { 0 } else { marks.passes() };
        Ok(if worth(&helped) > worth(&alone) { helped } else { alone })
    }

    fn attempt(
        &mut self,
        index: usize,
        sitting: &mut Sitting,
        has_overrun: &mut bool,
    ) -> Result<PartMarks<'a>, Fault> {
        let mut marks = PartMarks::new(self.paper, index);
        for step in self.paper.steps_of(Some(index)) {
            let is_patient =
                self.overruns < PATIENCE && self.paper.steps[step].agreement().is_none();
            let verdict = sitting.take(step, self.time_limit(*has_overrun && !is_patient))?;
            *has_overrun |= verdict.has_overrun;
            self.overruns += usize::from(verdict.has_overrun);
            marks.verdicts.push(verdict);
        }
        Ok(marks)
    }

    fn time_limit(&self, is_impatient: bool) -> Duration {
        self.limits.time / if is_impatient { IMPATIENT_DIVISOR } else { 1 }
    }

    /// Checks the hand-in together with the files that the scheme loads.
    fn inspect(&self) -> Result<Inspection, Fault> {
        let terms = self.terms(Access::Open);
        let files = self.paper.program_files(&terms.sandbox);
        Ok(Room::new(terms).inspect(files)?)
    }

    fn enforce_bans(&self, script: &mut Script, inspection: &Inspection) -> Result<(), Fault> {
        let sandbox = self.paper.sandbox(self.work.clone(), false);
        for (index, marks) in script.parts.iter_mut().enumerate() {
            if marks.part.bans.is_empty() || marks.steps.is_empty() {
                continue;
            }
            let Some(outlines) = &inspection.outlines else {
                let reason =
                    "its macros did not finish, so it cannot be checked for what is forbidden";
                marks.forfeit = Some(reason.into());
                continue;
            };
            let search = bans::Search::new(self.paper, index, outlines, &sandbox);
            let mut found = search.written_use();
            if found.is_none() && marks.passes() > 0 {
                let suspects = search.suspects(&sandbox);
                if !suspects.is_empty() {
                    found = search.watched_use(&suspects, self.sitting(self.access_for(index)))?;
                }
            }
            marks.forfeit = found.or(marks.forfeit.take());
        }
        Ok(())
    }

    /// A note for each trial that fails.
    fn hold_trials(&self) -> Result<Vec<String>, Fault> {
        let mut notes = Vec::new();
        for trial in &self.paper.trials {
            let terms =
                Terms { keeps_loading: false, insulation: None, ..self.terms(Access::Open) };
            let mut room = Room::new(terms);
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
