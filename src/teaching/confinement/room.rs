//! A confined interpreter as its owner sees it, which outlives the process that holds it.

use std::time::Duration;

use super::insulation::Insulation;
use super::messages::{Inspection, MachineFault, Reply, Request, Run, Terms};
use super::worker::Worker;
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::Example;

pub struct Room {
    pub terms: Terms,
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
        self.perform(Request::Run(example.clone(), time), time, example.ends_with_load())
    }

    /// The error that the last example ended in, with its cause, if it is in the student's own
    /// files. This is asked apart, so that whatever goes wrong in it, the example's outcome stands.
    pub fn explain(&mut self) -> Option<Ending> {
        let Ok(Reply::Explained(ending)) = self.ask_once(&Request::Explain) else { return None };
        ending
    }

    /// Evaluates a text whose private names are not those of the examples.
    pub fn run_apart(&mut self, text: String, names: Insulation) -> Result<Run, MachineFault> {
        self.perform(Request::RunApart(text, names), self.terms.limits.time, false)
    }

    fn perform(
        &mut self,
        request: Request,
        time: Duration,
        is_load: bool,
    ) -> Result<Run, MachineFault> {
        let Reply::Ran(run) = self.ask(&request)? else {
            let outcome = Outcome { ending: Ending::TimeLimit, ..Outcome::default() };
            return Ok(Run { outcome, time, has_met_student: true });
        };
        if run.outcome.ending != Ending::TimeLimit || is_load {
            self.history.push(request);
        }
        Ok(run)
    }

    /// Evaluates a form with no input, under the usual time limit.
    pub fn eval(&mut self, form: &str) -> Result<Run, MachineFault> {
        self.run(&Example::of_form(form), self.terms.limits.time)
    }

    /// The name of the file that has defined a function, if one has.
    pub fn locate(&mut self, function: &str) -> Result<Option<String>, MachineFault> {
        Ok(match self.ask(&Request::Locate(function.into()))? {
            Reply::Located(file) => file,
            _ => None,
        })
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
        let mut worker = Worker::start(&self.terms)?;
        self.history.iter().try_for_each(|request| worker.ask(request).map(drop))?;
        Ok(worker)
    }
}
