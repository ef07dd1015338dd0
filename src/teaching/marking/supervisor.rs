//! Runs a hand-in in a worker process, and survives whatever becomes of that process.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::sandbox::Sandbox;
use super::scheme::Scheme;
use super::worker::{self, Job, Limits, Verdict};
use crate::runtime::MOST_OVERRUNS_IN_A_LOAD;
use crate::teaching::transcript::outcome::Ending;

/// The interpreter keeps the time limit itself. This long after it, the process is ended.
const GRACE: Duration = Duration::from_secs(1);
const PATROL_INTERVAL: Duration = Duration::from_millis(100);
/// How many bytes a hand-in may add to its scratch folder.
const SCRATCH_LIMIT: u64 = 64 << 20;

/// One run of a hand-in.
pub struct Run<'a> {
    pub scheme: &'a Scheme,
    pub files: &'a [(&'a str, &'a [u8])],
    /// Which of the scheme's examples to run, each with the time that it gets.
    pub plan: Vec<(usize, Duration)>,
    pub limits: Limits,
}

impl Run<'_> {
    /// A verdict for each step of the plan. If an example takes the worker down, a new worker
    /// repeats the earlier ones for their definitions, and goes on without it.
    pub fn verdicts(&self) -> io::Result<Vec<Verdict>> {
        let mut verdicts: Vec<Verdict> = Vec::new();
        let mut steps: Vec<usize> = (0..self.plan.len()).collect();
        while verdicts.len() < self.plan.len() {
            let folder = tempfile::Builder::new().prefix("courselisp-").tempdir()?;
            let mut worker =
                self.start(&steps, Sandbox::create(folder.path(), self.files, self.scheme)?)?;
            for step in steps.clone() {
                let (example, time) = self.plan[step];
                let turns = if self.scheme.examples[example].ends_with_load() {
                    MOST_OVERRUNS_IN_A_LOAD
                } else {
                    1
                };
                let result = worker.next_verdict(time.saturating_mul(turns).saturating_add(GRACE));
                let is_lost = result.is_err();
                let verdict = result.unwrap_or_else(|verdict| verdict);
                if is_lost || verdict.trouble.is_some() && verdict.time >= time {
                    steps.retain(|&other| other != step);
                }
                if step == verdicts.len() {
                    verdicts.push(verdict);
                }
                if is_lost {
                    break;
                }
            }
        }
        Ok(verdicts)
    }

    fn start(&self, steps: &[usize], sandbox: Sandbox) -> io::Result<Worker> {
        let example =
            |&step: &usize| (self.scheme.examples[self.plan[step].0].clone(), self.plan[step].1);
        let examples = steps.iter().map(example).collect();
        let job =
            serde_json::to_vec(&Job { sandbox: sandbox.clone(), examples, limits: self.limits })?;
        let mut process = Command::new(std::env::current_exe()?)
            .arg(worker::COMMAND)
            .current_dir(&sandbox.root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        let worker =
            Worker { process, lines, largest_size: sandbox.size() + SCRATCH_LIMIT, sandbox };
        input.write_all(&job)?;
        Ok(worker)
    }
}

struct Worker {
    process: Child,
    lines: Receiver<String>,
    sandbox: Sandbox,
    largest_size: u64,
}

impl Worker {
    /// The worker's own verdict or, as the error, one that says why the worker must go.
    fn next_verdict(&mut self, patience: Duration) -> Result<Verdict, Verdict> {
        let start = Instant::now();
        let trouble = loop {
            match self.lines.recv_timeout(PATROL_INTERVAL).map(|line| serde_json::from_str(&line)) {
                Ok(Ok(verdict)) => return Ok(verdict),
                Ok(Err(_)) | Err(RecvTimeoutError::Disconnected) => {
                    break "stopped the interpreter".into();
                }
                _ if start.elapsed() > patience => break Ending::TimeLimit.to_string(),
                _ if self.sandbox.size() > self.largest_size => {
                    break "filled its scratch folder".into();
                }
                _ => {}
            }
        };
        Err(Verdict::failed(trouble, start.elapsed()))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It may have ended already, which is just as good.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
