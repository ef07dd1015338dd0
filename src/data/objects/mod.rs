//! The Lisp objects that are Rust structures: packages, classes and hash tables.

pub mod class;
pub mod equality;
pub mod generic;
pub mod hash;
mod inheritance;
pub mod layout;
pub mod package;
pub mod standard_classes;
pub mod table;
