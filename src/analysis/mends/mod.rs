//! Mends: the small edits that might put a program right, in the order in which to try them.
//!
//! Nothing here knows which edit is right. Each has a *cost*, which says how unlikely it is before
//! anything is tried: 10 more is about half as likely. The cost grows with the distance from the
//! error, and falls if [checking again](recheck) finds fewer faults or a better fit with the
//! indentation. An edit that brings a new error is dropped. Whoever can run the program then tries
//! what is left, cheapest first.

mod balance;
mod oddness;
mod parentheses;
mod proposals;
pub mod recheck;
mod vocabulary;
mod words;

use rustc_hash::FxHashSet;

use super::advice::{Advice, Mend};
use crate::data::error::{Condition, Fault, Incident, Result};
use crate::data::source::{Site, Source};
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;
use recheck::{Faults, Rechecker};

pub type Cost = i32;

/// What each error, each warning and each oddly indented line of the mended code counts for.
const ERROR: Cost = 30;
const WARNING: Cost = 15;
const MISFIT: Cost = 25;

pub struct Candidate {
    pub hint: String,
    pub mend: Mend,
    pub cost: Cost,
    /// Whether it is the mend that a hint came with.
    pub is_hinted: bool,
    /// Whether checking again finds fewer errors. `None` until that has been done.
    pub cures_error: Option<bool>,
}

/// What is known of an error.
#[derive(Default)]
pub struct Clues {
    /// The form that failed.
    pub form: Option<SyntaxNode>,
    /// The name that has no meaning there, in lower case.
    pub unknown: Option<String>,
    pub condition: Option<Condition>,
    /// Whether something else has been found where a list, or the end of one, should be.
    pub lacks_a_list: bool,
    pub advice: Option<Advice>,
    /// Other forms that had a part in it, each with how many removes it is from the error.
    pub suspects: Vec<(SyntaxNode, usize)>,
}

impl Clues {
    pub fn at(vm: &Vm, incident: &Incident, site: Option<Site>, advice: Option<Advice>) -> Clues {
        let unknown = match incident.fault {
            Fault::UnboundVariable { name } | Fault::UndefinedFunction { name } => vm.name_of(name),
            _ => None,
        };
        Clues {
            form: site.and_then(|site| SyntaxNode::at(vm, site)),
            unknown: unknown.map(str::to_lowercase),
            condition: Some(incident.condition),
            lacks_a_list: incident.expected.as_ref().is_some_and(|expected| expected.0 == "list"),
            advice,
            suspects: Vec::new(),
        }
    }

    /// Leaves out whatever could lead to an edit of another source.
    pub fn keep_to(&mut self, may_be_edited: impl Fn(&Source) -> bool) {
        self.form.take_if(|form| !may_be_edited(&form.source));
        self.suspects.retain(|(form, _)| may_be_edited(&form.source));
        if let Some(advice) = &mut self.advice {
            advice.mend.take_if(|mend| !may_be_edited(&mend.source));
        }
    }
}

pub struct Shortlist<'c, 'p> {
    /// Each candidate, after the least that it can cost. The cheapest is last.
    waiting: Vec<(Cost, Candidate)>,
    rechecker: &'c mut Rechecker<'p>,
    /// The top-level form that failed, if its text alone was to blame.
    malformed: Option<SyntaxNode>,
}

impl<'c, 'p> Shortlist<'c, 'p> {
    pub fn new(vm: &mut Vm, clues: &Clues, rechecker: &'c mut Rechecker<'p>) -> Result<Self> {
        let mut candidates = proposals::for_clues(vm, clues);
        candidates.sort_by_key(|candidate| candidate.cost);
        let mut seen = FxHashSet::default();
        candidates
            .retain(|Candidate { mend, .. }| seen.insert((mend.source.start, mend.edits.clone())));

        let (mut waiting, mut made_readable) = (Vec::new(), Vec::new());
        for candidate in candidates {
            if let Some(before) = rechecker.before(vm, &candidate.mend)? {
                waiting.push((candidate.cost + change(before, &Faults::default()), candidate));
            } else if let Some(after) = rechecker.after(vm, &candidate.mend)? {
                made_readable.push((weight(&after), candidate));
            }
        }
        // Text that cannot be read has no faults to compare with, so its mends are compared.
        let lightest = made_readable.iter().map(|(weight, _)| *weight).min().unwrap_or(0);
        for (weight, candidate) in made_readable {
            let cost = candidate.cost + weight - lightest - ERROR;
            waiting.push((cost, Candidate { cost, cures_error: Some(true), ..candidate }));
        }
        waiting.reverse();
        waiting.sort_by_key(|(least, _)| -least);
        let is_malformed =
            clues.unknown.is_some() || clues.condition == Some(Condition::ProgramError);
        let malformed = clues.form.as_ref().filter(|_| is_malformed).map(SyntaxNode::top_level);
        Ok(Shortlist { waiting, rechecker, malformed })
    }

    /// The cheapest candidate that is left, if it costs no more than `limit`.
    pub fn next_within(&mut self, vm: &mut Vm, limit: Cost) -> Result<Option<Candidate>> {
        while let Some((_, candidate)) = self.waiting.pop_if(|(least, _)| *least <= limit) {
            if candidate.cures_error.is_some() {
                return Ok(Some(candidate));
            }
            if let Some(checked) = self.checked(vm, candidate)? {
                let at = self.waiting.partition_point(|(least, _)| *least > checked.cost);
                self.waiting.insert(at, (checked.cost, checked));
            }
        }
        Ok(None)
    }

    /// `None` if checking again rules it out.
    fn checked(&mut self, vm: &mut Vm, candidate: Candidate) -> Result<Option<Candidate>> {
        let after = self.rechecker.after(vm, &candidate.mend)?;
        let before = self.rechecker.before(vm, &candidate.mend)?;
        let Some((before, after)) = before.zip(after) else { return Ok(None) };
        let is_cure = before.errors.len() > after.errors.len();
        // An edit that leaves a malformed form as it is can only keep the run from coming to it.
        let is_around = |form: &SyntaxNode| form.range.contains(&candidate.mend.extent().start);
        let is_dodge =
            !is_cure && !after.errors.is_empty() && self.malformed.as_ref().is_some_and(is_around);
        if (is_dodge && !candidate.is_hinted) || after.has_error_beyond(before) {
            return Ok(None);
        }
        let cost = candidate.cost + change(before, &after);
        Ok(Some(Candidate { cost, cures_error: Some(is_cure), ..candidate }))
    }
}

fn weight(faults: &Faults) -> Cost {
    ERROR * faults.errors.len() as Cost
        + WARNING * faults.warnings.len() as Cost
        + MISFIT * faults.misfits as Cost
        + faults.oddness
}

/// What is made worse counts for more than what is made better.
fn change(before: &Faults, after: &Faults) -> Cost {
    let of = |before: usize, after: usize, each: Cost| match after.checked_sub(before) {
        Some(more) => 2 * each * more as Cost,
        None => -each - each / 3 * (before - after - 1).min(2) as Cost,
    };
    of(before.errors.len(), after.errors.len(), ERROR)
        + of(before.warnings.len(), after.warnings.len(), WARNING)
        + of(before.misfits, after.misfits, MISFIT)
        + (after.oddness - before.oddness).max(-ERROR)
}
