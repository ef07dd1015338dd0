//! The integration tests, in one binary so that they are linked once.

mod arena;
mod check;
mod command_line;
mod course;
mod formatter;
mod fuzz;
mod hints;
mod layers;
mod limits;
mod marking;
mod natives;
mod saving;
#[cfg(unix)]
mod terminal;
mod transcripts;
mod workspace;
