//! The process behind a room: requests on its standard input, and replies on its standard output.
//!
//! The Lisp program's console is a transcript and its files are in memory, so it can reach neither
//! stream, and the expected text is never in its heap.

use std::io::{self, BufReader};
use std::process::{self, Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use super::messages::{MachineFault, Reply, Request, Terms, receive, send};
use super::occupant::Occupant;
use crate::host::capacity::on_large_stack;
use crate::host::platform::processor_time;
use crate::runtime::MOST_OVERRUNS_IN_A_LOAD;

/// The subcommand that starts a worker.
pub const COMMAND: &str = "mark-worker";

/// The interpreter keeps the time limit itself. This long after it, the process ends itself.
const GRACE: Duration = Duration::from_secs(1);
const PATROL_INTERVAL: Duration = Duration::from_millis(100);

/// The processor time at which to give up, while there is a request in hand.
type Deadline = Arc<Mutex<Option<Duration>>>;

pub fn run() -> io::Result<()> {
    let terms: Terms = receive(io::stdin())?;
    let (requests, deadline) = (listen()?, patrol()?);

    on_large_stack(move || {
        let mut occupant = Occupant::new(terms.clone());
        for request in requests {
            let time = match &request {
                Request::Run(example, time) => time.saturating_mul(example.forms.len() as u32),
                _ => terms.limits.time,
            };
            let allowance = time.saturating_mul(MOST_OVERRUNS_IN_A_LOAD) + GRACE;
            *deadline.lock().expect("no holder panics") = Some(processor_time() + allowance);
            let reply = occupant.answer(&request);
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

/// The owner's end of the process.
pub(super) struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Worker {
    pub fn start(terms: &Terms) -> Result<Worker, MachineFault> {
        let mut worker = Worker::spawn()
            .map_err(|error| MachineFault(format!("a process could not be started: {error}")))?;
        send(&mut worker.input, terms).map_err(|_| worker.post_mortem())?;
        Ok(worker)
    }

    fn spawn() -> io::Result<Worker> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg(COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Worker { process, input, output: BufReader::new(output) })
    }

    /// Waits as long as it takes. A worker can only compute, and it keeps its own time.
    pub fn ask(&mut self, request: &Request) -> Result<Reply, MachineFault> {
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
