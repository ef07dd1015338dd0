//! The ways in which people reach the interpreter.

#[cfg(not(target_family = "wasm"))]
pub mod cli;
mod editing;
#[cfg(not(target_family = "wasm"))]
mod lsp;
#[cfg(target_family = "wasm")]
mod web;
