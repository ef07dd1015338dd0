//! What a room and its worker say to each other.

use std::io::{self, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Sandbox;
use super::insulation::Insulation;
use crate::analysis::outline::Outline;
use crate::teaching::transcript::outcome::{Ending, Outcome};
use crate::teaching::transcript::parse::Example;
use crate::teaching::transcript::replay::Trust;

/// What one example may use.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    pub memory: usize,
    pub output: usize,
}

/// The first message, which sets the interpreter up.
#[derive(Clone, Serialize, Deserialize)]
pub struct Terms {
    pub sandbox: Sandbox,
    pub limits: Limits,
    /// Whether `load` goes on after a form that fails.
    pub keeps_loading: bool,
    pub has_natives: bool,
    pub trust: Trust,
    /// Whether an error may have to be looked into.
    pub keeps_journal: bool,
    /// With none, examples are evaluated as if the student had typed them.
    pub insulation: Option<Insulation>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    Run(Example, Duration),
    /// Evaluate this text, with private names that are its alone.
    RunApart(String, Insulation),
    /// Look into the error that the last example ended in.
    Explain,
    /// Name the file that has defined this function.
    Locate(String),
    /// Check these files as one program.
    Inspect(Vec<String>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Ran(Run),
    Explained(Option<Ending>),
    Located(Option<String>),
    Inspected(Inspection),
    /// The time ran out in work that cannot be stopped, and the worker has ended itself.
    GaveUp,
    Failed(MachineFault),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Run {
    pub outcome: Outcome,
    /// Processor time and sleep.
    pub time: Duration,
    /// Whether any of the student's files has been loaded so far.
    pub has_met_student: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Inspection {
    /// What `check` and `--fmt --check` say of the student's own files.
    pub findings: Vec<String>,
    /// `None` if the check could not finish.
    pub outlines: Option<Vec<Outline>>,
}

/// Something that went wrong, and for which no student is to blame.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{0}")]
pub struct MachineFault(pub String);

pub fn send(mut pipe: impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    pipe.write_all(&[&(bytes.len() as u64).to_le_bytes()[..], &bytes].concat())?;
    pipe.flush()
}

pub fn receive<T: DeserializeOwned>(mut pipe: impl Read) -> io::Result<T> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    pipe.read_exact(&mut length)?;
    pipe.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
