//! Marks a class's hand-ins against a scheme.
//!
//! A [`scheme`] is read, and its [`model`] answers the questions of each [`agreement`]. The
//! [`examiner`] then takes each hand-in through it, in rooms of its own. The [`marks`], with those
//! given [`by_hand`], go to the writers in [`report`] and into a [`worksheet`].

mod agreement;
#[cfg(not(target_family = "wasm"))]
pub mod autograder;
pub mod by_hand;
pub mod examiner;
mod forbidden;
mod lending;
pub mod marks;
pub mod model;
pub mod report;
pub mod scheme;
pub mod similarity;
mod sitting;
mod verdict;
pub mod worksheet;
