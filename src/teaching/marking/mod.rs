//! Marks a class's hand-ins against a transcript.
//!
//! [`tree`] reads a download, [`handins`] divides it among the students, and [`selection`] picks
//! each one's files. [`schedule`] has [`supervisor`] run each in a [`worker`] process, inside a
//! [`sandbox`]. The [`marks`] then go to the writers in [`report`].

mod downloads;
pub mod handins;
pub mod marks;
mod names;
pub mod report;
mod sandbox;
pub mod schedule;
pub mod scheme;
mod selection;
mod supervisor;
pub mod tree;
pub mod worker;
