//! A Common Lisp interpreter for AI courses.
//!
//! The modules are layers, and each imports only from those before it:
//! `host`, `data`, `runtime`, `text`, `compiler`, `stdlib`, `analysis`, `session`, `teaching`,
//! `frontends`. `docs/architecture.md` says what each must never know.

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

pub use frontends::cli::main;
