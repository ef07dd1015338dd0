//! The course: its files and natives, transcripts, marking and the arena.

pub mod arena;
pub mod batch;
pub mod class;
pub mod confinement;
pub mod course;
pub mod edition;
pub mod marking;
pub mod transcript;
pub mod unit_tests;
