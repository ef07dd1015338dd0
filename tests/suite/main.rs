//! The integration tests, in one binary so that they are linked once.

mod arena;
mod causes;
mod check;
mod class;
mod command_line;
mod course;
mod debugger;
mod edition;
mod fairness;
mod formatter;
mod fuzz;
mod gradebook;
mod hints;
mod layers;
mod limits;
mod lints;
mod marking;
mod natives;
mod profiler;
mod rating;
mod reference;
mod saving;
mod schemes;
#[cfg(unix)]
mod terminal;
mod transcripts;
mod workspace;
