//! The arena: Connect-4 heuristics play each other, to measure which is stronger.
//!
//! Every pair of entrants plays the same seeded openings with both colours. Each game has fresh
//! interpreters and its own random numbers, so no result depends on which core played it, or when.

mod board;
pub mod entrant;
mod game;
pub mod standings;

use std::time::Duration;

use entrant::Entrant;
use game::{Fixture, Record};

use crate::host::capacity::on_large_stack;
use crate::teaching::batch;

pub struct Rules {
    /// How many openings each pair plays.
    pub openings: usize,
    /// How many random moves make an opening.
    pub opening_moves: usize,
    pub seed: u64,
    pub time_per_move: Duration,
    pub natives: bool,
}

/// The most random moves after which nobody can have won.
pub const LONGEST_OPENING: u8 = 6;

pub fn play_all(entrants: &[Entrant], rules: &Rules, jobs: usize) -> Vec<Record> {
    let openings = openings(rules);
    let mut fixtures = Vec::new();
    // The deepest searches start first, so that no core is left with one at the end.
    for later in (0..entrants.len()).rev() {
        for earlier in 0..later {
            for (opening, seed) in &openings {
                let sides = [[earlier, later], [later, earlier]];
                fixtures.extend(sides.map(|sides| Fixture { sides, opening, seed: *seed }));
            }
        }
    }
    batch::map("Playing", &fixtures, jobs, |fixture| {
        on_large_stack(|| game::play(fixture, entrants, rules))
    })
}

/// The columns of each opening, and a seed for the random mover. They differ while they can.
fn openings(rules: &Rules) -> Vec<(Vec<u8>, u64)> {
    let mut random = fastrand::Rng::with_seed(rules.seed);
    let possible = usize::from(board::COLUMNS).pow(rules.opening_moves as u32);
    let mut seen = std::collections::HashSet::new();
    let mut openings = Vec::new();
    while openings.len() < rules.openings {
        let moves: Vec<u8> =
            (0..rules.opening_moves).map(|_| random.u8(..board::COLUMNS)).collect();
        if seen.insert(moves.clone()) || seen.len() == possible {
            openings.push((moves, random.u64(..)));
        }
    }
    openings
}
