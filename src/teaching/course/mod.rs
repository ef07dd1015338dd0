//! The course: its Lisp files, and native versions of their hottest functions.

pub mod files;
pub mod natives;
