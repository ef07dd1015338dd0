//! The integration tests, in one binary so that they are linked once.

mod arena;
mod causes;
mod check;
mod command_line;
mod course;
mod debugger;
mod formatter;
mod fuzz;
mod hints;
mod layers;
mod limits;
mod lints;
mod marking;
mod natives;
mod profiler;
mod reference;
mod saving;
#[cfg(unix)]
mod terminal;
mod transcripts;
mod workspace;
