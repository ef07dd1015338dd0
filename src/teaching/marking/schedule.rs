//! Decides when each hand-in runs, so that a few endless loops do not hold up a class.
//!
//! One loop in a basic function makes every example wait out its whole time limit. So:
//!
//! 1. Everyone runs with a small part of the limit. Nearly all finish, and their marks stand.
//! 2. An example that was cut short, though the class does it in no time, is probably endless.
//!    All of those get the whole limit, many at once. If they use it up, the marks stand.
//! 3. Whoever is left runs again with the whole limit, and a core of their own.

use std::io;
use std::time::Duration;

use super::handins::HandIn;
use super::marks::Marks;
use super::scheme::Scheme;
use super::selection::{Selection, select};
use super::supervisor::Run;
use super::worker::{Limits, Verdict};
use crate::teaching::batch;

/// The part of the time limit that the first round allows.
const FIRST_ROUND_DIVISOR: u32 = 20;
/// An example takes no time if the class's median is below this part of the limit.
const NO_TIME_DIVISOR: u32 = 500;
/// How many examples share a core, and one memory limit, in the second round.
const CROWD: usize = 8;

pub fn mark_all(
    scheme: &Scheme,
    hand_ins: &[HandIn],
    limits: Limits,
    jobs: usize,
) -> io::Result<Vec<Marks>> {
    let selections: Vec<Selection> =
        hand_ins.iter().map(|hand_in| select(hand_in, scheme)).collect();
    let short_time = limits.time / FIRST_ROUND_DIVISOR;
    let rounds = Rounds { scheme, selections: &selections, limits, short_time, jobs };
    let mut verdicts = rounds.first()?;
    let endless = rounds.second(&verdicts)?;
    rounds.third(&mut verdicts, &endless)?;
    let rows = hand_ins.iter().zip(selections).zip(verdicts);
    let marks = rows.map(|((hand_in, selection), verdicts)| {
        let notes = hand_in.notes.iter().cloned().chain(selection.notes).collect();
        Marks::new(scheme, hand_in.name.clone(), notes, verdicts)
    });
    Ok(marks.collect())
}

/// A hand-in and an example, by their indexes.
type Attempt = (usize, usize);

struct Rounds<'a> {
    scheme: &'a Scheme,
    selections: &'a [Selection<'a>],
    limits: Limits,
    short_time: Duration,
    jobs: usize,
}

impl Rounds<'_> {
    fn run(
        &self,
        student: usize,
        plan: Vec<(usize, Duration)>,
        limits: Limits,
    ) -> io::Result<Vec<Verdict>> {
        match self.selections[student].files.as_slice() {
            [] => Ok(Vec::new()),
            files => Run { scheme: self.scheme, files, plan, limits }.verdicts(),
        }
    }

    fn cut_short<'v>(&self, verdicts: &'v [Verdict]) -> impl Iterator<Item = usize> + use<'v> {
        let short_time = self.short_time;
        (0..verdicts.len()).filter(move |&example| verdicts[example].time >= short_time)
    }

    fn first(&self) -> io::Result<Vec<Vec<Verdict>>> {
        let students: Vec<usize> = (0..self.selections.len()).collect();
        let plan: Vec<_> =
            (0..self.scheme.examples.len()).map(|example| (example, self.short_time)).collect();
        let run = |&student: &usize| self.run(student, plan.clone(), self.limits);
        batch::map("Marking", &students, self.jobs, run).into_iter().collect()
    }

    /// The attempts that used up the whole time limit too.
    fn second(&self, verdicts: &[Vec<Verdict>]) -> io::Result<Vec<Attempt>> {
        let takes_no_time = |example: usize| {
            let passed =
                verdicts.iter().filter_map(|own| own.get(example)).filter(|verdict| verdict.passed);
            let mut times: Vec<Duration> = passed.map(|verdict| verdict.time).collect();
            times.sort();
            times
                .get(times.len() / 2)
                .is_some_and(|&median| median < self.limits.time / NO_TIME_DIVISOR)
        };
        let suspects: Vec<Attempt> = (0..verdicts.len())
            .filter(|&student| self.cut_short(&verdicts[student]).all(takes_no_time))
            .flat_map(|student| {
                self.cut_short(&verdicts[student]).map(move |example| (student, example))
            })
            .collect();
        let is_endless = |&(student, example): &Attempt| {
            let own = &verdicts[student];
            let is_needed = |&earlier: &usize| {
                own[earlier].time < self.short_time || own[earlier].trouble.is_none()
            };
            let before = (0..example).filter(is_needed).map(|earlier| (earlier, self.short_time));
            let plan = before.chain([(example, self.limits.time)]).collect();
            let limits = Limits { memory: self.limits.memory / CROWD, ..self.limits };
            Ok(self.run(student, plan, limits)?.pop().is_some_and(|again| {
                again.time >= self.limits.time
                    && again.trouble == own[example].trouble
                    && again.skipped_forms.len() == own[example].skipped_forms.len()
            }))
        };
        let results =
            batch::map("Waiting for slow examples", &suspects, self.jobs * CROWD, is_endless);
        let results = results.into_iter().collect::<io::Result<Vec<bool>>>()?;
        Ok(suspects
            .into_iter()
            .zip(results)
            .filter_map(|(attempt, endless)| endless.then_some(attempt))
            .collect())
    }

    fn third(&self, verdicts: &mut [Vec<Verdict>], endless: &[Attempt]) -> io::Result<()> {
        let is_in_doubt = |&student: &usize| {
            self.cut_short(&verdicts[student]).any(|example| !endless.contains(&(student, example)))
        };
        let students: Vec<usize> = (0..verdicts.len()).filter(is_in_doubt).collect();
        let run = |&student: &usize| {
            let time = |example| {
                if endless.contains(&(student, example)) {
                    self.short_time
                } else {
                    self.limits.time
                }
            };
            let plan = (0..self.scheme.examples.len()).map(|example| (example, time(example)));
            self.run(student, plan.collect(), self.limits)
        };
        let results = batch::map("Marking slow hand-ins", &students, self.jobs, run);
        for (student, result) in students.into_iter().zip(results) {
            verdicts[student] = result?;
        }
        Ok(())
    }
}
