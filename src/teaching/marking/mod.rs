//! Marks a class's hand-ins against a scheme.
//!
//! A [`scheme`] is read from an assignment's folder, and in its [`preparation`] the model answers
//! the questions of each agreement. The [`examiner`] then takes each hand-in through it, in rooms
//! of its own. The [`marks`], with those that people have put in the [`ledger`], go to the writers
//! in [`report`] and into a [`worksheet`].

pub mod agreement;
pub mod audit;
#[cfg(not(target_family = "wasm"))]
pub mod autograder;
mod bans;
mod contest;
pub mod examiner;
pub mod lateness;
#[cfg(not(target_family = "wasm"))]
pub mod ledger;
mod lending;
pub mod marks;
pub mod measure;
pub mod preparation;
pub mod release;
pub mod report;
#[cfg(not(target_family = "wasm"))]
pub mod review;
pub mod scheme;
mod secrecy;
pub mod similarity;
mod sitting;
mod verdict;
pub mod worksheet;
