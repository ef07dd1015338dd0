//! The arena: heuristics for a game play each other, to measure which is stronger.
//!
//! Every pair of entrants plays the same seeded openings with both colours. Each game has fresh
//! interpreters and its own random numbers, so no result depends on which core played it, or when.

pub mod entrant;
pub mod game;
pub mod page;
pub mod rating;
pub mod referee;
pub mod saved;
pub mod standings;
mod statistics;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use entrant::{Entrant, Lapse, Player, Program};
use game::{Fixture, Record};
use referee::{Game, Moves, Referee, State};

use crate::teaching::batch::{self, count_of};

#[derive(Default)]
pub struct Rules {
    pub game: Game,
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

pub const USUAL_OPENING_MOVES: u8 = 4;
/// After this many random openings in a row that are of no use, there are taken to be no more.
const MOST_TRIES: usize = 300;

/// For each program, why it cannot take part, if it is a hand-in that cannot make a first move.
/// An endless loop then costs one time limit, and not one in every game.
pub fn qualify(
    programs: &[Program],
    rules: &Rules,
    jobs: usize,
) -> Result<Vec<Option<String>>, String> {
    let start = Moves::default();
    let State::Open(legal) = Referee::new(&rules.game, rules.natives)?.state(&start)? else {
        return Err(format!("the game of {} is over before it starts", rules.game.file));
    };
    batch::try_map("Loading", programs, jobs, |program| {
        let trial = || Player::load(program, 1, rules)?.choose(&start, &legal);
        let result = program.is_hand_in().then(trial).transpose();
        Ok(Lapse::blame(result).map_err(Entrant::cannot_run(&program.name))?.err())
    })
}

pub fn play_all(entrants: &[Entrant], rules: &Rules, jobs: usize) -> Result<Vec<Record>, String> {
    let openings = openings(rules)?;
    let mut fixtures = Vec::new();
    for (earlier, later) in pairs(entrants.len(), rules) {
        for (opening, seed) in &openings {
            let sides = [[earlier, later], [later, earlier]];
            fixtures.extend(sides.map(|sides| Fixture { sides, opening, seed: *seed }));
        }
    }
    // A referee is slow to start, so it judges a few games, but not so many that a core is idle.
    const MOST_GAMES_FOR_A_REFEREE: usize = 8;
    let games_each = (fixtures.len() / jobs.max(1) / 8).clamp(1, MOST_GAMES_FOR_A_REFEREE);
    let rounds = Vec::from_iter(fixtures.chunks(games_each));
    let records = batch::try_map("Playing", &rounds, jobs, |round| {
        let mut referee = Referee::new(&rules.game, rules.natives)?;
        let play = |fixture| game::play(fixture, entrants, rules, &mut referee);
        round.iter().map(play).collect::<Result<Vec<_>, _>>()
    })?;
    Ok(records.into_iter().flatten().collect())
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

/// The moves of each opening, and a seed for the random mover. They differ while they can.
pub fn openings(rules: &Rules) -> Result<Vec<(Moves, u64)>, String> {
    let mut referee = Referee::new(&rules.game, rules.natives)?;
    let mut states: HashMap<Moves, State> = HashMap::new();
    let mut random = fastrand::Rng::with_seed(rules.seed);
    let mut random_opening = |random: &mut fastrand::Rng| -> Result<Option<Moves>, String> {
        let mut moves = Moves::default();
        loop {
            if !states.contains_key(&moves) {
                states.insert(moves.clone(), referee.state(&moves)?);
            }
            let State::Open(legal) = &states[&moves] else { return Ok(None) };
            if moves.0.len() == rules.opening_moves {
                return Ok(Some(moves));
            }
            moves.0.push(legal[random.u32(..legal.len() as u32) as usize].clone());
        }
    };
    let (mut openings, mut seen, mut tries) = (Vec::new(), HashSet::new(), 0);
    while openings.len() < rules.openings {
        match random_opening(&mut random)? {
            Some(moves) if seen.insert(moves.clone()) && tries < MOST_TRIES => {
                openings.push((moves, random.u64(..)));
                tries = 0;
            }
            Some(moves) if tries >= MOST_TRIES => openings.push((moves, random.u64(..))),
            None if tries >= MOST_TRIES && seen.is_empty() => {
                let (file, count) = (&rules.game.file, count_of(rules.opening_moves, "move"));
                return Err(format!("the game of {file} is over within an opening of {count}"));
            }
            _ => tries += 1,
        }
    }
    Ok(openings)
}
