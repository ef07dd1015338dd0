//! Collects what a check finds, and puts it in order.

use rustc_hash::FxHashSet;

use super::Checked;
use crate::analysis::advice::Advice;
use crate::analysis::diagnostics::{self, hints};
use crate::analysis::lints::{self, Warning};
use crate::data::error::diagnostic::{Diagnostic, Severity};
use crate::data::error::{Fault, Incident};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::stdlib::bundle;
use crate::text::spans::{self, Mark};

/// A hint takes a search of the whole program, so only this many problems get one.
const MOST_HINTS: usize = 100;

pub struct Problem {
    pub site: Option<Site>,
    pub diagnostic: Diagnostic,
    /// Whether an earlier problem has said the same of the same name.
    pub is_repeat: bool,
}

impl Problem {
    pub fn new(vm: &Vm, site: Option<Site>, mark: Mark, mut diagnostic: Diagnostic) -> Problem {
        diagnostic.span = site.and_then(|site| spans::span(vm, site, mark));
        Problem { site, diagnostic, is_repeat: false }
    }

    pub fn advised(mut self, advice: Option<Advice>) -> Problem {
        if let Some(Advice { hint, mend }) = advice {
            (self.diagnostic.hint, self.diagnostic.mend) = (Some(hint), mend);
        }
        self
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
        self.add(Problem::new(vm, site, Mark::Form, diagnostic).advised(advice));
    }

    pub fn add_unchecked_form(&mut self, vm: &Vm, site: Option<Site>) {
        let message = "this form is not checked, because a macro in it does not finish".to_owned();
        let diagnostic = Diagnostic::new(Severity::Warning, "unfinished-check", message, None);
        self.add(Problem::new(vm, site, Mark::Form, diagnostic));
    }

    /// A warning is left out if a comment allows it, or if an error already shows its mend.
    pub fn add_warnings(&mut self, warnings: Vec<Warning>) {
        let mends = self.all.iter().map(|problem| problem.diagnostic.mend.clone());
        let mut mends_shown: FxHashSet<_> = mends.collect();
        for warning in lints::without_allowed(warnings) {
            let diagnostic = warning.diagnostic();
            if diagnostic.mend.is_empty() || mends_shown.insert(diagnostic.mend.clone()) {
                self.add(Problem {
                    site: Some(warning.place.site()),
                    diagnostic,
                    is_repeat: false,
                });
            }
        }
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
