//! A confined interpreter as its owner sees it, which outlives the process that holds it.

use std::io::{self, BufReader};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use super::messages::{Inspection, MachineFault, Reply, Request, Run, Terms, receive, send};
use super::worker;
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::Example;

pub struct Room {
    terms: Terms,
    /// It is started when it is first needed.
    worker: Option<Worker>,
    /// What a new worker must repeat, to have the same definitions.
    history: Vec<Request>,
}

impl Room {
    pub fn new(terms: Terms) -> Room {
        Room { terms, worker: None, history: Vec::new() }
    }

    pub fn run(&mut self, example: &Example, time: Duration) -> Result<Run, MachineFault> {
        let request = Request::Run(example.clone(), time);
        let Reply::Ran(run) = self.ask(&request)? else {
            let outcome = Outcome { ending: Ending::TimeLimit, ..Outcome::default() };
            return Ok(Run { outcome, time, has_met_student: true });
        };
        if run.outcome.ending != Ending::TimeLimit || example.ends_with_load() {
            self.history.push(request);
        }
        Ok(run)
    }

    /// Evaluates a form with no input, under the usual time limit.
    pub fn eval(&mut self, form: &str) -> Result<Run, MachineFault> {
        self.run(&Example::of_form(form), self.terms.limits.time)
    }

    pub fn inspect(mut self, files: Vec<String>) -> Result<Inspection, MachineFault> {
        Ok(match self.ask(&Request::Inspect(files))? {
            Reply::Inspected(inspection) => inspection,
            _ => Inspection::default(),
        })
    }

    /// The system may end a process for reasons of its own, so there is a second try.
    fn ask(&mut self, request: &Request) -> Result<Reply, MachineFault> {
        self.ask_once(request).or_else(|_| self.ask_once(request))
    }

    fn ask_once(&mut self, request: &Request) -> Result<Reply, MachineFault> {
        let mut worker = self.worker.take().map_or_else(|| self.start(), Ok)?;
        let reply = worker.ask(request)?;
        self.worker = (!matches!(reply, Reply::GaveUp)).then_some(worker);
        Ok(reply)
    }

    fn start(&self) -> Result<Worker, MachineFault> {
        let mut worker = Worker::spawn()
            .map_err(|error| MachineFault(format!("a process could not be started: {error}")))?;
        send(&mut worker.input, &self.terms).map_err(|_| worker.post_mortem())?;
        self.history.iter().try_for_each(|request| worker.ask(request).map(drop))?;
        Ok(worker)
    }
}

struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Worker {
    fn spawn() -> io::Result<Worker> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg(worker::COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Worker { process, input, output: BufReader::new(output) })
    }

    /// Waits as long as it takes. A worker can only compute, and it keeps its own time.
    fn ask(&mut self, request: &Request) -> Result<Reply, MachineFault> {
        match send(&mut self.input, request).and_then(|()| receive(&mut self.output)) {
            Ok(Reply::Failed(fault)) => Err(fault),
            Ok(reply) => Ok(reply),
            Err(_) => Err(self.post_mortem()),
        }
    }

    fn end(&mut self) -> String {
        // It may have ended already, which is just as good.
        let _ = self.process.kill();
        self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }

    fn post_mortem(&mut self) -> MachineFault {
        let status = self.end();
        MachineFault(format!("its process ended ({status}); the machine may be short of memory"))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}
