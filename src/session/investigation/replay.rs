//! Doing a session again, as far as its last error, in another interpreter that has no effects.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::IsUsers;
use crate::analysis::advice::Mend;
use crate::analysis::diagnostics::{self, cause, hints};
use crate::analysis::mends::Clues;
use crate::compiler::instruments::meter::Meter;
use crate::data::error::diagnostic::Diagnostic;
use crate::data::error::{Failure, Incident};
use crate::data::heap::{Trace, Tracer, sym};
use crate::data::source::Site;
use crate::host::journal::Output;
use crate::host::platform::processor_time;
use crate::host::{Host, Stopper};
use crate::runtime::{Instruments, Options, Vm};
use crate::session::Session;
use crate::session::history::{Evaluation, History};
use crate::stdlib::loading::{self, Revision};
use crate::text::syntax::SyntaxNode;

/// As good as no limit, and still a fixnum when several are added.
pub const ENDLESS: u64 = 1 << 40;
/// How far an evaluation is repeated that the user had to stop.
const TICKS_IF_STOPPED: u64 = 20_000;
const PATROL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Replayer<'h> {
    history: &'h History,
    evaluations: &'h [Evaluation],
    options: Options,
    users_stopper: Stopper,
    /// How far each evaluation before the last is repeated.
    pub earlier_ticks: u64,
    /// Each interpreter that is in use, with the processor time at which it must stop.
    watched: Watched,
    _patrol: Box<dyn Any>,
}

#[derive(Clone, Default)]
struct Watched(Arc<Mutex<Vec<(Stopper, Duration)>>>);

impl Watched {
    fn lock(&self) -> MutexGuard<'_, Vec<(Stopper, Duration)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What is particular to one replay.
pub struct Plan<'p> {
    pub mend: Option<&'p Mend>,
    /// The tick after which to record, and whose sources the findings may quote.
    pub record: Option<(u64, IsUsers)>,
    /// How far the last evaluation may go.
    pub ticks: u64,
    pub deadline: Duration,
}

/// A form that was reached, known by its source, its line and its operator. An edit to another
/// form changes none of these.
pub type Reached = (String, usize, String);

pub struct Replay {
    pub session: Session,
    /// How the last evaluation ended.
    pub outcome: Result<(), Failure>,
    pub output: String,
    /// The line of the top-level form that each `load` had come to by then, outermost first.
    pub position: Vec<usize>,
    pub ticks: u64,
    pub ticks_before_last: u64,
    /// Whether an earlier evaluation was cut short that the user had let finish.
    pub was_abridged: bool,
    pub findings: Option<Findings>,
}

/// What the record and the failing calls have shown.
pub struct Findings {
    pub cause: Vec<String>,
    pub explains_nil: bool,
    pub clues: Clues,
}

/// What a replay notes as it fails.
#[derive(Default)]
struct Witness {
    position: Cell<Vec<usize>>,
    /// It is set while the last evaluation is being recorded.
    is_users: RefCell<Option<IsUsers>>,
    findings: Cell<Option<Findings>>,
}

// SAFETY: it holds no value.
unsafe impl Trace for Witness {
    fn trace(&self, _: &mut Tracer) {}
}

/// Stands in for the usual diagnosis, most of which nobody would read.
pub fn diagnose(vm: &mut Vm, incident: &Incident) -> Diagnostic {
    let (diagnostic, site) = diagnostics::headline(vm, incident);
    let witness = vm.part::<Witness>();
    let loading = vm.values_outwards(sym::LOADING_SITE).into_iter().rev().filter_map(Site::decode);
    let places = loading.filter_map(|site| vm.sources.find(site));
    witness.position.set(places.map(|(source, offset)| source.line_at(offset).0).collect());
    let Some(is_users) = witness.is_users.borrow().clone() else { return diagnostic };

    let cause = cause::of(vm, incident, &|source| !source.is_bundled() && is_users(&source.name));
    let advice = hints::for_incident(vm, incident, site).or(cause.hint.map(Into::into));
    let mut clues = Clues::at(vm, incident, site, advice);
    let mut seen = FxHashSet::default();
    let callers = vm.sites().filter(|site| seen.insert(*site)).map(|site| (site, 2));
    let suspects = cause.suspects.into_iter().chain(callers);
    clues
        .suspects
        .extend(suspects.filter_map(|(at, remove)| Some((SyntaxNode::at(vm, at)?, remove))));
    clues.keep_to(|source| !source.is_bundled() && is_users(&source.name));
    witness.findings.set(Some(Findings {
        cause: cause.sentences,
        explains_nil: cause.explains_nil,
        clues,
    }));
    diagnostic
}

impl<'h> Replayer<'h> {
    /// For the first `count` evaluations of a session. Ctrl-C there stops each replay.
    pub fn new(vm: &Vm, history: &'h History, count: usize, memory: usize) -> Replayer<'h> {
        let watched = Watched::default();
        let (patrolled, users_stopper) = (watched.clone(), vm.host.stopper.clone());
        let patrol = move || {
            for (stopper, deadline) in patrolled.lock().iter() {
                if users_stopper.pending().is_some() || processor_time() > *deadline {
                    stopper.time_out();
                }
            }
        };
        let options = Options {
            memory_limit: vm.options.memory_limit.min(memory),
            time_limit: None,
            keeps_journal: false,
            ..vm.options.clone()
        };
        Replayer {
            history,
            evaluations: &history.evaluations[..count],
            options,
            users_stopper: vm.host.stopper.clone(),
            earlier_ticks: ENDLESS,
            watched,
            _patrol: vm.host.clock.set_alarm(PATROL_INTERVAL, Box::new(patrol)),
        }
    }

    /// Does `work`, and stops the interpreter that has this `stopper` if it passes the deadline.
    pub fn watching<T>(
        &self,
        stopper: &Stopper,
        deadline: Duration,
        work: impl FnOnce() -> T,
    ) -> T {
        self.watched.lock().push((stopper.clone(), deadline));
        let result = work();
        self.watched.lock().pop();
        result
    }

    /// `None` if the time ran out before the last evaluation began.
    pub fn replay(&self, plan: Plan) -> Option<Replay> {
        let stopper = self.users_stopper.another();
        self.watching(&stopper, plan.deadline, || self.repeat(&plan, &stopper))
    }

    fn repeat(&self, plan: &Plan, stopper: &Stopper) -> Option<Replay> {
        let output = Output::default();
        let host_for = |evaluation: &Evaluation| -> Host {
            self.history.journal.replaying(&evaluation.inputs, output.clone(), stopper.clone())
        };
        let (last, earlier) = self.evaluations.split_last()?;
        let instruments =
            if plan.record.is_some() { Instruments::Record } else { Instruments::Meter };
        let mut session =
            Session::new(Options { instruments, ..self.options.clone() }, host_for(last));
        let (meter, witness) = (session.vm.part::<Meter>(), session.vm.part::<Witness>());
        if let Some(mend) = plan.mend {
            let (name, original) = (mend.source.name.clone(), mend.source.text.to_string());
            let revised = mend.applied_to(0..original.len());
            loading::revise(&session.vm, Revision { name, original, revised });
        }
        if let Some((ticks, _)) = plan.record {
            meter.record_after(&session.vm, ticks);
        }
        let run = |session: &mut Session, evaluation: &Evaluation, ticks| {
            session.vm.host = host_for(evaluation);
            meter.allow(&session.vm, ticks);
            (evaluation.action)(session)
        };
        let mut was_abridged = false;
        for evaluation in earlier {
            let ticks = if evaluation.was_stopped { TICKS_IF_STOPPED } else { self.earlier_ticks };
            let outcome = run(&mut session, evaluation, ticks);
            was_abridged |=
                !evaluation.was_stopped && matches!(outcome, Err(Failure::Interrupted(_)));
            if stopper.pending().is_some() || processor_time() > plan.deadline {
                return None;
            }
        }
        let ticks_before_last = meter.ticks(&session.vm);
        witness.position.take();
        witness.is_users.replace(plan.record.as_ref().map(|(_, is_users)| Rc::clone(is_users)));
        let outcome = run(&mut session, last, plan.ticks);
        Some(Replay {
            outcome,
            output: output.take(),
            position: witness.position.take(),
            ticks: meter.ticks(&session.vm),
            ticks_before_last,
            was_abridged,
            findings: witness.findings.take(),
            session,
        })
    }
}

impl Replay {
    pub fn reached(&self) -> FxHashSet<Reached> {
        let vm = &self.session.vm;
        let describe = |(site, operator)| {
            let (source, offset) = vm.sources.find(site)?;
            let operator = vm.name_of(operator).unwrap_or_default().to_lowercase();
            Some((source.name.clone(), source.line_at(offset).0, operator))
        };
        vm.part::<Meter>().reached(vm).into_iter().filter_map(describe).collect()
    }
}
