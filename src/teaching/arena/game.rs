//! One game between two entrants.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Rules;
use super::entrant::{Entrant, Lapse, Move, Player};
use super::referee::{Moves, PASS, Referee, State};

/// How many reasons for failures are shown for each entrant.
const MOST_REASONS: usize = 3;

pub struct Fixture<'a> {
    /// The entrants who play X and O.
    pub sides: [usize; 2],
    pub opening: &'a Moves,
    pub seed: u64,
}

#[derive(Default)]
pub struct Record {
    pub sides: [usize; 2],
    /// The side that won, unless the game was drawn.
    pub winner: Option<usize>,
    /// Why the other side forfeited, if it did.
    pub forfeit: Option<String>,
    pub efforts: [Effort; 2],
    pub moves: Moves,
}

#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub moves: u64,
    pub evaluations: u64,
    pub time: Duration,
}

impl Effort {
    pub fn of(made: &Move) -> Effort {
        Effort { moves: 1, evaluations: made.evaluations, time: made.time }
    }

    pub fn evaluations_per_move(&self) -> f64 {
        self.evaluations as f64 / self.moves.max(1) as f64
    }

    /// The evaluations and the milliseconds for a move.
    pub fn cells(&self) -> [String; 2] {
        let milliseconds = 1000.0 * self.time.as_secs_f64() / self.moves.max(1) as f64;
        [format!("{:.0}", self.evaluations_per_move()), format!("{milliseconds:.2}")]
    }
}

impl std::ops::AddAssign for Effort {
    fn add_assign(&mut self, other: Effort) {
        self.moves += other.moves;
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.time += other.time;
    }
}

/// The error is a fault of the machine's or of the game's, for which neither side is to blame.
pub fn play(
    fixture: &Fixture,
    entrants: &[Entrant],
    rules: &Rules,
    referee: &mut Referee,
) -> Result<Record, String> {
    let (sides, moves) = (fixture.sides, fixture.opening.clone());
    let mut record = Record { sides, moves, ..Record::default() };
    let mut players = [None, None];
    loop {
        let mut legal = match referee.state(&record.moves)? {
            State::Open(legal) => legal,
            State::Won(side) => return Ok(Record { winner: Some(side), ..record }),
            State::Drawn => return Ok(record),
        };
        if legal == [PASS] {
            record.moves.0.append(&mut legal);
            continue;
        }
        let side = record.moves.side_to_move();
        let entrant = &entrants[sides[side]];
        let player =
            players[side].take().map_or_else(|| Player::new(entrant, rules, fixture.seed), Ok);
        let choice =
            player.and_then(|player| players[side].insert(player).choose(&record.moves, &legal));
        match Lapse::blame(choice).map_err(Entrant::cannot_run(&entrant.name))? {
            Ok(made) => {
                record.efforts[side] += Effort::of(&made);
                record.moves.0.push(legal.swap_remove(made.index));
            }
            Err(reason) => {
                return Ok(Record { winner: Some(1 - side), forfeit: Some(reason), ..record });
            }
        }
    }
}

/// The few reasons that are given most often, each with its count.
pub fn commonest(reasons: Vec<&String>) -> Vec<(&String, usize)> {
    let mut counts = BTreeMap::new();
    reasons.into_iter().for_each(|reason| *counts.entry(reason).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.truncate(MOST_REASONS);
    counts
}
