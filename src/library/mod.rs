//! The part of the standard library that is written in Lisp.

mod files;
