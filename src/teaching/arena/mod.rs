//! The arena: Connect-4 heuristics play each other, to measure which is stronger.
//!
//! Every pair of entrants plays the same seeded openings with both colours. Each game has fresh
//! interpreters and its own random numbers, so no result depends on which core played it, or when.

mod board;
pub mod entrant;
mod game;
pub mod page;
pub mod rating;
pub mod saved;
pub mod standings;
mod statistics;

use std::time::Duration;

use entrant::{Entrant, Lapse, Player, Program};
use game::{Fixture, Record};

use crate::teaching::batch;

#[derive(Default)]
pub struct Rules {
    /// How many openings each pair plays.
    pub openings: usize,
    /// How many random moves make an opening.
    pub opening_moves: usize,
    pub seed: u64,
    pub time_per_move: Duration,
    pub natives: bool,
    /// About how many others each entrant meets, if not all.
    pub opponents: Option<usize>,
}

/// The most random moves after which nobody can have won.
pub const LONGEST_OPENING: u8 = 6;

/// For each program, why it cannot take part, if it is a hand-in that cannot make a first move.
/// An endless loop then costs one time limit, and not one in every game.
pub fn qualify(
    programs: &[Program],
    rules: &Rules,
    jobs: usize,
) -> Result<Vec<Option<String>>, String> {
    batch::try_map("Loading", programs, jobs, |program| {
        let trial = || Player::load(program, 1, rules)?.choose(&board::Board::default());
        let result = program.is_hand_in().then(trial).transpose();
        Ok(Lapse::blame(result).map_err(Entrant::cannot_run(&program.name))?.err())
    })
}

pub fn play_all(entrants: &[Entrant], rules: &Rules, jobs: usize) -> Result<Vec<Record>, String> {
    let openings = openings(rules);
    let mut fixtures = Vec::new();
    for (earlier, later) in pairs(entrants.len(), rules) {
        for (opening, seed) in &openings {
            let sides = [[earlier, later], [later, earlier]];
            fixtures.extend(sides.map(|sides| Fixture { sides, opening, seed: *seed }));
        }
    }
    batch::try_map("Playing", &fixtures, jobs, |fixture| game::play(fixture, entrants, rules))
}

/// The entrants sit at random round a table, and each meets those nearest on both sides.
/// The deepest searches come first, so that no core is left with one at the end.
fn pairs(count: usize, rules: &Rules) -> Vec<(usize, usize)> {
    let mut seats = Vec::from_iter(0..count);
    fastrand::Rng::with_seed(rules.seed).shuffle(&mut seats);
    let reach = rules.opponents.unwrap_or(count).div_ceil(2);
    let meet = |&(earlier, later): &(usize, usize)| {
        let distance = seats[earlier].abs_diff(seats[later]);
        distance.min(count - distance) <= reach
    };
    let all = (0..count).rev().flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    all.filter(meet).collect()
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
