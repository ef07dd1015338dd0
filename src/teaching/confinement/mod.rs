//! Runs code that nobody has read, for marking and for the arena.
//!
//! A [`Room`] is an interpreter in a [`worker`] process, with a [`Sandbox`] for its files and a
//! clock that counts only its own work. Nothing that happens there touches the disk.

pub mod insulation;
mod messages;
mod occupant;
mod room;
mod sandbox;
#[cfg_attr(target_family = "wasm", path = "in_place.rs")]
pub mod worker;

pub use messages::{Inspection, Limits, MachineFault, Run, Terms};
pub use room::Room;
pub use sandbox::{File, Sandbox, top_level_forms, with_loaded_files};
