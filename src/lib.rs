//! A Common Lisp interpreter for AI courses.

mod arena;
mod batch;
mod builtins;
mod check;
mod cli;
mod compiler;
mod course;
mod diagnostics;
mod error;
mod format;
mod heap;
mod host;
mod library;
mod macros;
mod marking;
mod number;
mod objects;
mod printer;
mod reader;
mod session;
mod source;
mod streams;
mod transcript;
mod types;
mod vm;

pub use cli::main;
