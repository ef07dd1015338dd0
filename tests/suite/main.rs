//! The integration tests, in one binary so that they are linked once.

mod arena;
mod course;
mod fuzz;
mod marking;
mod transcripts;
mod workspace;
