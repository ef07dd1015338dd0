//! A rating against perfect play: how often an entrant's move keeps the game's true result.
//!
//! Every entrant answers the same positions, so two can be compared position by position.

pub mod positions;
pub mod report;

use std::time::Duration;

use super::Rules;
use super::entrant::{Entrant, Lapse, Move, Player, Search};
use crate::teaching::batch;
use crate::teaching::confinement::MachineFault;
use positions::{POSITIONS, Position};

/// An entrant's positions are shared among this many interpreters, however many cores there are.
const SHARDS: usize = 4;
/// An interpreter gives up when its failures have taken this long in a row, or in all.
const MOST_WASTED_IN_A_ROW: Duration = Duration::from_secs(10);
const MOST_WASTED: Duration = Duration::from_secs(60);

/// A move, or why there is none.
pub type Answer = Result<Move, String>;

/// Each entrant's answer to each position. The random mover has none, as its score is known.
/// `tick` hears of each answer.
pub fn rate(
    entrants: &[Entrant],
    rules: &Rules,
    jobs: usize,
    tick: &(dyn Fn() + Sync),
) -> Result<Vec<Vec<Answer>>, String> {
    let shards = || POSITIONS.chunks(POSITIONS.len().div_ceil(SHARDS));
    // The deepest searches go first, so that no core is left with one at the end.
    let tasks: Vec<(usize, &Search, &[Position])> = (entrants.iter().enumerate().rev())
        .filter_map(|(index, entrant)| Some((index, entrant.search.as_ref()?)))
        .flat_map(|(index, search)| shards().map(move |shard| (index, search, shard)))
        .collect();
    let done = batch::try_map("Rating", &tasks, jobs, |(index, search, shard)| {
        answer_all(search, shard, rules, tick).map_err(Entrant::cannot_run(&entrants[*index].name))
    })?;
    let mut answers = Vec::from_iter(entrants.iter().map(|_| Vec::new()));
    for ((index, ..), shard) in tasks.iter().zip(done) {
        answers[*index].extend(shard);
    }
    Ok(answers)
}

fn answer_all(
    search: &Search,
    shard: &[Position],
    rules: &Rules,
    tick: &dyn Fn(),
) -> Result<Vec<Answer>, MachineFault> {
    let mut player = match Lapse::blame(Player::load(&search.program, search.depth, rules))? {
        Ok(player) => player,
        Err(reason) => return Ok(vec![Err(reason); shard.len()]),
    };
    let mut answers = Vec::new();
    let (mut wasted, mut wasted_in_a_row) = (Duration::ZERO, Duration::ZERO);
    for position in shard {
        let legal = Vec::from_iter(position.open_columns().iter().map(u8::to_string));
        let answer = Lapse::blame(player.choose(&position.moves, &legal))?;
        let waste = if answer.is_err() { player.last_time() } else { Duration::ZERO };
        wasted += waste;
        wasted_in_a_row = if answer.is_err() { wasted_in_a_row + waste } else { Duration::ZERO };
        answers.push(answer);
        tick();
        if wasted >= MOST_WASTED || wasted_in_a_row >= MOST_WASTED_IN_A_ROW {
            break;
        }
    }
    answers.resize(shard.len(), Err("they were not tried, as its failures took so long".into()));
    Ok(answers)
}
