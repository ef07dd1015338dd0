//! A Common Lisp interpreter for AI courses.
//!
//! The modules are layers, and each imports only from those before it:
//! `host`, `data`, `runtime`, `text`, `compiler`, `stdlib`, `analysis`, `session`, `teaching`,
//! `frontends`. `docs/architecture.md` says what each must never know.

// A browser needs only part of `teaching` and `host`, and the linker drops the rest.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod analysis;
mod compiler;
mod data;
mod frontends;
mod host;
mod runtime;
mod session;
mod stdlib;
mod teaching;
mod text;

#[cfg(not(target_family = "wasm"))]
pub use frontends::cli::main;
