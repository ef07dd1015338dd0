//! The ways in which people reach the interpreter.

#[cfg(not(target_family = "wasm"))]
pub mod cli;
mod editing;
#[cfg(not(target_family = "wasm"))]
mod lsp;
#[cfg(target_family = "wasm")]
mod web;
// A test declares the page's messages in TypeScript, and tests do not run in a browser.
#[cfg(test)]
#[allow(dead_code)]
#[path = "web/messages.rs"]
mod web_messages;
