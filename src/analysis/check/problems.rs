//! Collects what a check finds, and puts it in order.

use rustc_hash::FxHashSet;

use super::Checked;
use crate::analysis::advice::Advice;
use crate::analysis::diagnostics::{self, hints};
use crate::analysis::lints::{self, Warning};
use crate::analysis::mends::recheck::Rechecker;
use crate::analysis::mends::{Clues, Cost, Shortlist};
use crate::data::error::diagnostic::{Diagnostic, Severity};
use crate::data::error::{Fault, Incident, Result};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::stdlib::bundle;
use crate::text::spans::{self, Mark};

/// A hint takes a search of the whole program, so only this many problems get one.
const MOST_HINTS: usize = 100;
/// The same for a search for a mend.
const MOST_SEARCHES: usize = 10;
/// With no run to confirm it, a mend must cure an error and be likely in itself.
const DEAREST_MEND: Cost = -5;

pub struct Problem {
    pub site: Option<Site>,
    pub diagnostic: Diagnostic,
    /// Whether an earlier problem has said the same of the same name.
    pub is_repeat: bool,
    /// For an error, what a search for its mend would start from.
    clues: Option<Clues>,
}

impl Problem {
    pub fn new(vm: &Vm, site: Option<Site>, mark: Mark, mut diagnostic: Diagnostic) -> Problem {
        diagnostic.span = site.and_then(|site| spans::span(vm, site, mark));
        Problem { site, diagnostic, is_repeat: false, clues: None }
    }

    pub fn advised(mut self, vm: &Vm, incident: &Incident, advice: Option<Advice>) -> Problem {
        self.diagnostic.hint = advice.as_ref().map(|advice| advice.hint.clone());
        Problem { clues: Some(Clues::at(vm, incident, self.site, advice)), ..self }
    }

    /// Shows the likeliest edit that cures the error, if no other is as likely.
    fn seek_mend(&mut self, vm: &mut Vm, clues: &Clues, checker: &mut Rechecker) -> Result<()> {
        if let Some(mend) = clues.advice.as_ref().and_then(|advice| advice.mend.as_ref()) {
            if checker.does_no_harm(vm, mend)? {
                mend.show_in(&mut self.diagnostic);
                return Ok(());
            }
            self.diagnostic.hint = None;
        }
        let mut shortlist = Shortlist::new(vm, clues, checker)?;
        while let Some(best) = shortlist.next_within(vm, DEAREST_MEND)? {
            if best.cures_error == Some(true) {
                if shortlist.next_within(vm, best.cost)?.is_none() {
                    self.diagnostic.hint = Some(best.hint);
                    best.mend.show_in(&mut self.diagnostic);
                }
                break;
            }
        }
        Ok(())
    }
}

pub fn error(kind: &'static str, message: String) -> Diagnostic {
    Diagnostic::new(Severity::Error, kind, message, None)
}

#[derive(Default)]
pub struct Problems {
    all: Vec<Problem>,
    hints_sought: usize,
}

impl Problems {
    pub fn add(&mut self, problem: Problem) {
        self.all.push(problem);
    }

    pub fn add_error(&mut self, vm: &Vm, site: Option<Site>, kind: &'static str, message: String) {
        self.add(Problem::new(vm, site, Mark::Form, error(kind, message)));
    }

    /// `site` is where to report an incident that has no place of its own.
    pub fn add_incident(
        &mut self,
        vm: &mut Vm,
        incident: &Incident,
        site: Option<Site>,
        known: &hints::Known,
    ) {
        let site = incident.site.or(site);
        if let Fault::MacroWithheld = incident.fault {
            return self.add_unchecked_form(vm, site);
        }
        let diagnostic = error(incident.fault.kind(), diagnostics::message(vm, incident));
        let advice = self.within_budget(|| hints::for_mistake(vm, incident, site, known));
        self.add(Problem::new(vm, site, Mark::Form, diagnostic).advised(vm, incident, advice));
    }

    pub fn add_unchecked_form(&mut self, vm: &Vm, site: Option<Site>) {
        let message = "this form is not checked, because a macro in it does not finish".to_owned();
        let diagnostic = Diagnostic::new(Severity::Warning, "unfinished-check", message, None);
        self.add(Problem::new(vm, site, Mark::Form, diagnostic));
    }

    pub fn seek_mends(&mut self, vm: &mut Vm, checker: &mut Rechecker) -> Result<()> {
        let is_wanted = |problem: &&mut Problem| !problem.is_repeat && problem.clues.is_some();
        for problem in self.all.iter_mut().filter(is_wanted).take(MOST_SEARCHES) {
            let clues = problem.clues.take().unwrap_or_default();
            problem.seek_mend(vm, &clues, checker)?;
        }
        Ok(())
    }

    /// A warning is left out if a comment allows it, or if an error already shows its mend.
    pub fn add_warnings(
        &mut self,
        vm: &mut Vm,
        warnings: Vec<Warning>,
        checker: &mut Rechecker,
    ) -> Result<()> {
        let mends = self.all.iter().map(|problem| problem.diagnostic.mend.clone());
        let mut mends_shown: FxHashSet<_> = mends.collect();
        for warning in lints::without_allowed(warnings) {
            let diagnostic = checker.with_tried_mend(vm, &warning)?;
            if diagnostic.mend.is_empty() || mends_shown.insert(diagnostic.mend.clone()) {
                let site = Some(warning.place.site());
                self.add(Problem { site, diagnostic, is_repeat: false, clues: None });
            }
        }
        Ok(())
    }

    /// Looks for a hint, unless too many have been looked for already.
    pub fn within_budget(&mut self, seek: impl FnOnce() -> Option<Advice>) -> Option<Advice> {
        self.hints_sought += 1;
        if self.hints_sought <= MOST_HINTS { seek() } else { None }
    }

    /// The problems in the user's own files.
    pub fn finish(mut self, vm: &Vm) -> Checked {
        self.all.retain(|problem| {
            let source = problem.site.and_then(|site| vm.sources.find(site));
            source.is_none_or(|(source, _)| !bundle::holds(vm, &source))
        });
        self.all.sort_by_cached_key(|Problem { site, diagnostic, .. }| {
            (*site, diagnostic.severity, diagnostic.message.clone())
        });
        self.all.dedup_by(|later, earlier| later.diagnostic == earlier.diagnostic);
        let mut checked = Checked::default();
        for problem in self.all {
            let list = if problem.is_repeat { &mut checked.repeats } else { &mut checked.problems };
            list.push(problem.diagnostic);
        }
        checked
    }
}
