//! What every editor needs to know about Lisp that is being typed: the prompt's, and the page's.

pub mod checking;
pub mod completion;
#[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
pub mod definitions;
pub mod syntax;
pub mod vocabulary;
