//! What can be said about a program: error reports, hints, lints, indentation and checking.

pub mod advice;
pub mod check;
pub mod diagnostics;
pub mod digest;
pub mod indent;
pub mod lints;
pub mod meaning;
pub mod mends;
pub mod mentions;
mod misplaced;
mod misuses;
pub mod outline;
pub mod render;
pub mod review;
