//! A Common Lisp interpreter for AI courses.

#![allow(dead_code, unused_imports)]

mod builtins;
mod error;
mod format;
mod heap;
mod host;
mod library;
mod number;
mod objects;
mod printer;
mod reader;
mod source;
mod streams;
mod types;
mod vm;
