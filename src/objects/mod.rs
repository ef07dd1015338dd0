//! The Lisp objects that are Rust structures: packages, classes and hash tables.

pub mod class;
pub mod equality;
pub mod package;
pub mod table;
pub mod generic;
mod inheritance;
pub mod layout;
pub mod standard_classes;
