//! The process behind a room: requests on standard input, and replies on standard output.
//!
//! The Lisp program's console is a transcript and its files are in memory, so it can reach neither
//! stream, and the expected text is never in its heap.

use std::io;
use std::rc::Rc;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use std::{process, thread};

use super::messages::{Inspection, MachineFault, Reply, Request, Run, Terms, receive, send};
use crate::analysis::indent;
use crate::analysis::render::Style;
use crate::host::capacity::on_large_stack;
use crate::host::work_clock::{WorkClock, processor_time};
use crate::host::{Host, Stopper};
use crate::runtime::{Guard, MOST_OVERRUNS_IN_A_LOAD, Options};
use crate::teaching::batch::count_of;
use crate::teaching::class::names;
use crate::teaching::course;
use crate::teaching::transcript::diff::excerpt;
use crate::teaching::transcript::replay::{Replay, Trust};
use crate::text::reader::decode::decode;

/// The subcommand that starts a worker.
pub const COMMAND: &str = "mark-worker";

/// The interpreter keeps the time limit itself. This long after it, the process ends itself.
const GRACE: Duration = Duration::from_secs(1);
const PATROL_INTERVAL: Duration = Duration::from_millis(100);
const MOST_FINDINGS: usize = 30;
const MOST_LINES_LISTED: usize = 12;

/// The processor time at which to give up, while there is a request in hand.
type Deadline = Arc<Mutex<Option<Duration>>>;

pub fn run() -> io::Result<()> {
    let terms: Terms = receive(io::stdin())?;
    let (requests, deadline) = (listen()?, patrol()?);
    let clock = WorkClock::start()?;
    on_large_stack(move || {
        let mut replay = start(&terms, clock);
        for request in requests {
            let time = match &request {
                Request::Run(example, time) => time.saturating_mul(example.forms.len() as u32),
                Request::Inspect(_) => terms.limits.time,
            };
            let allowance = time.saturating_mul(MOST_OVERRUNS_IN_A_LOAD) + GRACE;
            *deadline.lock().expect("no holder panics") = Some(processor_time() + allowance);
            let reply = answer(&mut replay, &request, &terms);
            *deadline.lock().expect("no holder panics") = None;
            send(io::stdout(), &reply)?;
        }
        Ok(())
    })
}

/// Ends the process as soon as its owner has gone, even in the middle of a request.
fn listen() -> io::Result<mpsc::Receiver<Request>> {
    let (sender, requests) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        while receive(io::stdin()).is_ok_and(|request| sender.send(request).is_ok()) {}
        process::exit(0)
    })?;
    Ok(requests)
}

fn patrol() -> io::Result<Deadline> {
    let deadline = Deadline::default();
    let watched = Arc::clone(&deadline);
    thread::Builder::new().spawn(move || {
        loop {
            thread::sleep(PATROL_INTERVAL);
            // Holding the lock keeps the interpreter from replying too.
            let deadline = watched.lock().expect("no holder panics");
            if deadline.is_some_and(|deadline| processor_time() > deadline) {
                process::exit(send(io::stdout(), &Reply::GaveUp).is_err().into());
            }
        }
    })?;
    Ok(deadline)
}

fn start(terms: &Terms, clock: WorkClock) -> Replay {
    let Terms { sandbox, limits, .. } = terms;
    let guard = Guard {
        trusted_files: sandbox.supplied_paths(),
        shares_random_numbers: terms.shares_random_numbers,
    };
    let options = Options {
        keep_loading: terms.keeps_loading,
        guard: Some(guard),
        memory_limit: limits.memory,
        ..Options::default()
    };
    Replay::new(limits.output, Trust::AnswersOnly, |console| {
        let host = Host {
            console: Box::new(console),
            files: Rc::new(sandbox.files()),
            clock: Box::new(clock),
            stopper: Stopper::in_one_thread(),
        };
        course::session_offering(options, host, terms.has_natives, |file| sandbox.offers(file))
    })
}

fn answer(replay: &mut Replay, request: &Request, terms: &Terms) -> Reply {
    let reply = match request {
        Request::Run(example, limit) => {
            let start = replay.session.elapsed();
            let outcome = replay.run(example, *limit);
            let time = replay.session.elapsed() - start;
            Reply::Ran(Run { outcome, time, has_met_student: replay.session.has_met_guest() })
        }
        Request::Inspect(files) => Reply::Inspected(inspect(replay, files, terms)),
    };
    replay.session.own_fault().map_or(reply, |cause| Reply::Failed(MachineFault(cause.into())))
}

fn inspect(replay: &mut Replay, files: &[String], terms: &Terms) -> Inspection {
    let own_files = &terms.sandbox.own;
    replay.session.set_time_limit(Some(terms.limits.time));
    let checked = replay.session.check(&Vec::from_iter(files.iter().map(Into::into)));
    let (mut findings, outlines) = match checked {
        Ok(checked) => {
            let own = checked.problems.iter().filter(|problem| {
                problem.span.as_ref().is_some_and(|span| terms.sandbox.is_own(&span.source))
            });
            let shown = own.take(MOST_FINDINGS).map(|own| excerpt(&Style::Plain.finding(own)));
            (shown.collect(), Some(checked.outlines))
        }
        Err(failure) => (vec![format!("The check could not finish: {failure}")], None),
    };
    let programs = own_files.iter().filter(|(name, _)| names::is_lisp(name));
    findings.extend(programs.filter_map(|(name, bytes)| untidiness(name, &decode(bytes).ok()?)));
    Inspection { findings, outlines }
}

fn untidiness(name: &str, text: &str) -> Option<String> {
    let margins = indent::margins(text).ok().filter(|margins| !margins.is_empty())?;
    let lines = margins.iter().take(MOST_LINES_LISTED).map(|margin| margin.line.to_string());
    let more = (margins.len() > MOST_LINES_LISTED).then(|| "...".to_owned());
    let lines = lines.chain(more).collect::<Vec<_>>().join(", ");
    Some(format!(
        "--fmt would change the indentation of {} of {name}: {lines}",
        count_of(margins.len(), "line")
    ))
}
