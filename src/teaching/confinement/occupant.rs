//! The interpreter in a room, which answers its owner's requests.

use std::rc::Rc;
use std::time::Duration;

use super::Sandbox;
use super::insulation::{Insulated, Insulation};
use super::messages::{Inspection, MachineFault, Reply, Request, Run, Terms};
use crate::analysis::indent;
use crate::analysis::render::Style;
use crate::host::work_clock::WorkClock;
use crate::host::{Host, Stopper};
use crate::runtime::Options;
use crate::session::investigation::{Budget, Investigator};
use crate::teaching::batch::count_of;
use crate::teaching::class::names;
use crate::teaching::course;
use crate::teaching::transcript::diff::excerpt;
use crate::teaching::transcript::parse::Example;
use crate::teaching::transcript::replay::Replay;
use crate::text::reader::decode::decode;
use crate::text::syntax;

/// Far less than at the prompt, since a class has many errors.
const FOR_EACH_ERROR: Budget =
    Budget { time: Duration::from_millis(200), replays: 8, ..Budget::USUAL };
const MOST_FINDINGS: usize = 30;
const MOST_LINES_LISTED: usize = 12;

pub struct Occupant {
    replay: Replay,
    terms: Terms,
    /// It is set up by the first example.
    insulated: Option<Insulated>,
    investigator: Investigator,
}

impl Occupant {
    pub fn new(terms: Terms) -> Occupant {
        let sandbox = terms.sandbox.clone();
        let investigator = Investigator {
            is_users: Rc::new(move |name| sandbox.is_handed_in(name)),
            keeps_secrets: true,
            ..Investigator::new(FOR_EACH_ERROR)
        };
        Occupant { replay: start(&terms), terms, insulated: None, investigator }
    }

    pub fn answer(&mut self, request: &Request) -> Reply {
        let Occupant { replay, terms, insulated, investigator } = self;
        let reply = match request {
            Request::Run(example, limit) => {
                let insulation = terms.insulation.as_ref();
                Reply::Ran(run(replay, example, *limit, insulation, insulated, &terms.sandbox))
            }
            Request::RunApart(text, insulation) => {
                let (example, limit) = (Example::of_form(text), terms.limits.time);
                Reply::Ran(run(
                    replay,
                    &example,
                    limit,
                    Some(insulation),
                    &mut None,
                    &terms.sandbox,
                ))
            }
            Request::Explain => {
                let place = replay.session.last_error().and_then(|error| error.span);
                let is_students = place.is_some_and(|at| terms.sandbox.is_handed_in(&at.source));
                Reply::Explained(is_students.then(|| replay.explain_error(investigator)).flatten())
            }
            Request::Locate(name) => {
                Reply::Located(replay.session.place_of_function(name).map(|place| place.source))
            }
            Request::Inspect(files) => Reply::Inspected(inspect(replay, files, terms)),
        };
        replay.session.own_fault().map_or(reply, |cause| Reply::Failed(MachineFault(cause.into())))
    }
}

fn run(
    replay: &mut Replay,
    example: &Example,
    limit: Duration,
    insulation: Option<&Insulation>,
    insulated: &mut Option<Insulated>,
    sandbox: &Sandbox,
) -> Run {
    let start = replay.session.elapsed();
    let outcome = replay.run_with(example, limit, |session, text| {
        let Some(insulation) = insulation else { return session.eval_at_prompt(text) };
        let insulated = match insulated {
            Some(ready) => ready,
            None => insulated.insert(Insulated::new(insulation, session)?),
        };
        insulated.eval(session, text, sandbox)
    });
    let time = replay.session.elapsed() - start;
    let has_met_student =
        replay.session.loaded_files().iter().any(|name| sandbox.is_handed_in(name));
    Run { outcome, time, has_met_student }
}

fn start(terms: &Terms) -> Replay {
    let Terms { sandbox, limits, .. } = terms;
    let options = Options {
        keep_loading: terms.keeps_loading,
        memory_limit: limits.memory,
        keeps_journal: terms.keeps_journal,
        ..Options::default()
    };
    Replay::new(limits.output, terms.trust, |console| {
        let host = Host {
            console: Box::new(console),
            files: Rc::new(sandbox.files()),
            clock: Box::new(WorkClock::start()),
            stopper: Stopper::in_one_thread(),
        };
        course::session_offering(options, host, terms.has_natives, |file| sandbox.offers(file))
    })
}

fn inspect(replay: &mut Replay, files: &[String], terms: &Terms) -> Inspection {
    let handed_in = &terms.sandbox.handed_in;
    replay.session.set_time_limit(Some(terms.limits.time));
    let checked = replay.session.check(&Vec::from_iter(files.iter().map(Into::into)));
    let (mut findings, outlines) = match checked {
        Ok(checked) => {
            let findings = checked.problems.iter().filter(|problem| {
                problem.span.as_ref().is_some_and(|span| terms.sandbox.is_handed_in(&span.source))
            });
            let shown =
                findings.take(MOST_FINDINGS).map(|found| excerpt(&Style::Plain.finding(found)));
            (shown.collect(), Some(checked.outlines))
        }
        Err(failure) => (vec![format!("The check could not finish: {failure}")], None),
    };
    let programs = handed_in.iter().filter(|(name, _)| names::is_lisp(name));
    findings.extend(programs.filter_map(|(name, bytes)| untidiness(name, &decode(bytes).ok()?)));
    Inspection { findings, outlines }
}

fn untidiness(name: &str, text: &str) -> Option<String> {
    let margins =
        indent::margins(&syntax::parse(text)).ok().filter(|margins| !margins.is_empty())?;
    let lines = margins.iter().take(MOST_LINES_LISTED).map(|margin| margin.line.to_string());
    let more = (margins.len() > MOST_LINES_LISTED).then(|| "...".to_owned());
    let lines = lines.chain(more).collect::<Vec<_>>().join(", ");
    Some(format!(
        "--fmt would change the indentation of {} of {name}: {lines}",
        count_of(margins.len(), "line")
    ))
}
