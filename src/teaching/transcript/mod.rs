//! Transcripts: a recorded REPL session as a test.
//!
//! [`parse`] splits a session into examples, [`replay`] runs each one and types the recorded
//! answers for it, [`compare`] judges the result, and [`diff`] and [`update`] act on a mismatch.

mod align;
mod clisp;
pub mod compare;
pub mod diff;
pub mod document;
mod input;
pub mod lines;
mod markdown;
pub mod order;
pub mod outcome;
pub mod parse;
mod pattern;
pub mod replay;
pub mod update;
pub mod wrapping;
