//! What can be said about a program: error reports, hints, indentation and checking.

pub mod check;
pub mod diagnostics;
pub mod indent;
pub mod render;
