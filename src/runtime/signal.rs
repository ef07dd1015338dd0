//! What happens when an instruction does not finish normally.
//!
//! A fault is first signalled, with every frame still in place, so that handlers can
//! run and a report can show the calls. Only then does anything unwind.

use super::Vm;
use crate::data::error::{Condition, Error, Exit, Failure, Fault, Incident, Result};
use crate::data::heap::{Value, sym};

/// After this many forms have run out of time, even a `load` that keeps going stops.
pub const MOST_OVERRUNS_IN_A_LOAD: u32 = 3;

impl Vm {
    /// Gets the current run going again after `error`, or else unwinds the run to `floor`.
    pub(super) fn recover(&mut self, mut error: Error, floor: usize) -> Result<()> {
        loop {
            let step = match *error.0 {
                Exit::Delegate { function, arguments } => self.call_in_place(function, &arguments),
                Exit::Fault(incident) => Err(self.signal(incident)),
                Exit::Throw { target, mut values } if target >= floor => {
                    self.unwind_to(target + 1, &mut values).map(|()| self.land(&values))
                }
                Exit::Throw { target, mut values } => match self.unwind_to(floor, &mut values) {
                    Ok(()) => return Err(Exit::Throw { target, values }.into()),
                    another => another,
                },
                Exit::Stop(failure) if let Some(fault) = self.as_skipped_form(&failure) => {
                    Err(self.abandon(&fault.into()))
                }
                Exit::Stop(failure) => {
                    let failure = self.with_place(failure);
                    match self.unwind_to(floor, &mut Vec::new()) {
                        Ok(()) => return Err(failure.into()),
                        another if matches!(failure, Failure::Error(_) | Failure::Exit(_)) => {
                            another
                        }
                        // A cleanup must not be able to cancel a limit or Ctrl-C.
                        Err(_) => Err(failure.into()),
                    }
                }
            };
            match step {
                Ok(()) => return Ok(()),
                Err(next) => error = next,
            }
        }
    }

    fn with_place(&mut self, failure: Failure) -> Failure {
        let mut here = |fault: Fault| Some(self.services.diagnose(self, &fault.into()).into());
        match failure {
            Failure::TimeLimit(None) => Failure::TimeLimit(here(Fault::TimeLimit)),
            Failure::Interrupted(None) => Failure::Interrupted(here(Fault::Interrupted)),
            Failure::Signal(number, None) => Failure::Signal(number, here(Fault::Interrupted)),
            other => other,
        }
    }

    /// Offers a fault to the handlers, and returns the exit that follows from it.
    fn signal(&mut self, mut incident: Incident) -> Error {
        self.name_operator(&mut incident);
        let is_watched = self.variable(sym::HANDLER_CLUSTERS).is_true()
            || self.variable(sym::DEBUGGER_HOOK).is_true();
        if is_watched {
            let leeway = self.image.guards.relax_for_handlers();
            let outcome = self.services.offer_to_handlers(self, &incident);
            self.image.guards.restore(leeway);
            match outcome.map_err(|error| *error.0) {
                Ok(()) => {}
                // There was no room to run the handlers, as when they keep meeting errors.
                Err(Exit::Fault(_)) if incident.condition == Condition::StorageCondition => {}
                Err(Exit::Fault(_)) => incident = Fault::StackOverflow.into(),
                Err(exit) => return exit.into(),
            }
        }
        self.abandon(&incident)
    }

    /// Blames the operator that the user wrote, rather than the helper that noticed.
    fn name_operator(&self, incident: &mut Incident) {
        let is_public =
            |name: &Value| !self.name_of(*name).is_some_and(|text| text.starts_with('%'));
        if matches!(incident.fault, Fault::UndefinedFunction { .. }) {
            incident.operator = Some(sym::EVAL);
        } else if !incident.operator.as_ref().is_some_and(is_public) {
            let helpers = self.frames().take(100).take_while(|call| call.is_library());
            let names = helpers.clone().filter_map(|call| call.function()?.name.get().non_nil());
            let written = self.frames().nth(helpers.count()).map(|call| call.origin().name);
            incident.operator = names.filter(is_public).last().or(written).filter(is_public);
        }
    }

    /// Where `load` keeps going, a form that exits or passes a limit counts as one that failed.
    fn as_skipped_form(&mut self, failure: &Failure) -> Option<Fault> {
        self.options.keep_loading.then(|| self.find_catch(sym::SKIP_FORM))??;
        match failure {
            Failure::Exit(_) => Some(Fault::FormExited),
            Failure::OutputClosed => Some(Fault::FormPrintedTooMuch),
            Failure::TimeLimit(_) if self.overruns + 1 < MOST_OVERRUNS_IN_A_LOAD => {
                self.overruns += 1;
                self.host.stopper.reset();
                Some(Fault::FormRanTooLong)
            }
            _ => None,
        }
    }

    /// The exit for an error that nothing handled.
    pub fn abandon(&mut self, incident: &Incident) -> Error {
        let diagnostic = self.services.diagnose(self, incident);
        let Some(target) = self.find_catch(sym::SKIP_FORM) else {
            return Failure::Error(diagnostic.into()).into();
        };
        match self.services.report(self, &diagnostic) {
            Ok(()) => Exit::Throw { target, values: Vec::new() }.into(),
            Err(error) => error,
        }
    }

    /// What the user is told about an error that has left the outermost call.
    pub fn failure(&mut self, error: Error) -> Failure {
        match *error.0 {
            Exit::Stop(failure) => failure,
            Exit::Fault(incident) => Failure::Error(self.services.diagnose(self, &incident).into()),
            Exit::Throw { .. } | Exit::Delegate { .. } => Failure::Interrupted(None),
        }
    }
}
