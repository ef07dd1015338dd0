//! The ways in which people reach the interpreter.

pub mod cli;
