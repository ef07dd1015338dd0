//! The integration tests, in one binary so that they are linked once.

mod arena;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod assignments;
mod autograder;
mod causes;
mod check;
mod command_line;
mod course;
mod debugger;
mod edition;
mod fairness;
mod formatter;
mod fuzz;
mod gradebook;
mod helpers;
mod hints;
#[cfg(jit)]
mod jit;
mod language_server;
mod layers;
mod ledger;
mod limits;
mod lints;
mod marking;
mod mends;
mod natives;
mod pictures;
mod portability;
mod profiler;
mod projects;
mod rating;
mod reference;
mod saving;
mod schemes;
mod students_code;
#[cfg(unix)]
mod terminal;
mod transcripts;
