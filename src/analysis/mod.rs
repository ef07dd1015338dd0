//! What can be said about a program: error reports, hints, and checking without running.

pub mod check;
pub mod diagnostics;
pub mod render;
