//! The process that runs one hand-in: a job on standard input, a verdict a line on standard output.
//!
//! The Lisp program's console is a transcript and its files are a sandbox, so it can reach
//! neither stream, and the expected text is never in its heap.

use std::io::{self, Write};

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::sandbox::Sandbox;
use crate::host::Host;
use crate::host::capacity::on_large_stack;
use crate::host::files::ConfinedFiles;
use crate::runtime::Options;
use crate::teaching::course;
use crate::teaching::transcript::compare::{lacks_its_value, passes};
use crate::teaching::transcript::diff::{diff, excerpt};
use crate::teaching::transcript::outcome::{Ending, Outcome, headline};
use crate::teaching::transcript::parse::Example;
use crate::teaching::transcript::replay::{Replay, Trust};

/// The subcommand that starts a worker.
pub const COMMAND: &str = "mark-worker";

/// What one example may use.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    pub memory: usize,
    pub output: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub sandbox: Sandbox,
    /// The examples to run, each with the time that it gets.
    pub examples: Vec<(Example, Duration)>,
    pub limits: Limits,
}

/// How a hand-in did on one example.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    pub passed: bool,
    /// What stopped the example, if it did not return.
    pub trouble: Option<String>,
    pub diff: String,
    /// The reports of the top-level forms that a `load` skipped.
    pub skipped_forms: Vec<String>,
    pub time: Duration,
}

impl Verdict {
    /// A failure that the example's output does not show.
    pub fn failed(trouble: String, time: Duration) -> Verdict {
        let diff = format!("+ [the example {trouble}]\n");
        Verdict { trouble: Some(trouble), diff, time, ..Verdict::default() }
    }
}

pub fn run() -> io::Result<()> {
    let Job { sandbox, examples, limits } = serde_json::from_reader(io::stdin().lock())?;
    on_large_stack(move || {
        let root = format!("{}{}", sandbox.root.display(), std::path::MAIN_SEPARATOR);
        let options = Options {
            keep_loading: true,
            guard_prompt: true,
            memory_limit: limits.memory,

            ..Options::default()
        };
        let files = ConfinedFiles::open(&sandbox.root, sandbox.clone())?;
        let mut replay = Replay::new(limits.output, Trust::AnswersOnly, |console| {
            course::session_offering(options, Host::new(console, files), false, |file| {
                sandbox.offers(file)
            })
        });
        for (example, time_limit) in &examples {
            let start = Instant::now();
            let outcome = replay.run(example, *time_limit);
            let verdict = judge(example, &outcome, start.elapsed(), &root);
            writeln!(io::stdout(), "{}", serde_json::to_string(&verdict)?)?;
        }
        Ok(())
    })
}

fn judge(example: &Example, outcome: &Outcome, time: Duration, root: &str) -> Verdict {
    let passed = passes(example, outcome);
    if passed && lacks_its_value(example, outcome) {
        return Verdict::failed("printed its answer, and returned no value".into(), time);
    }
    let without_root = |text: &str| text.replace(root, "");
    let trouble = match &outcome.ending {
        Ending::Returned => None,
        Ending::Error(report) => {
            Some(format!("gave the error: {}", headline(&without_root(report))))
        }
        ending => Some(ending.to_string()),
    };
    Verdict {
        passed,
        trouble: trouble.filter(|_| !passed),
        diff: if passed { String::new() } else { without_root(&diff(example, outcome)) },
        skipped_forms: outcome
            .skipped_forms
            .iter()
            .map(|report| excerpt(&without_root(report)))
            .collect(),
        time,
    }
}
