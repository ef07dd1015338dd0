//! A class's work, as a learning system downloads it.
//!
//! [`tree`] reads the download, [`handins`] divides it among the students by the names that
//! [`downloads`] knows, and [`selection`] picks each one's files.

pub mod downloads;
pub mod handins;
pub mod names;
mod paperwork;
pub mod selection;
pub mod tree;
