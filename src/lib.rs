//! A Common Lisp interpreter for AI courses.

#![allow(dead_code, unused_imports)]

mod builtins;
mod error;
mod heap;
mod host;
mod library;
mod number;
mod objects;
mod reader;
mod source;
mod types;
mod vm;
