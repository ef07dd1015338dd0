//! One game between two entrants.

use std::time::Duration;

use super::Rules;
use super::board::Board;
use super::entrant::{Entrant, Lapse, Move, Player};

pub struct Fixture<'a> {
    /// The entrants who play X and O.
    pub sides: [usize; 2],
    pub opening: &'a [u8],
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
}

#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub moves: u64,
    pub evaluations: u64,
    pub time: Duration,
}

impl std::ops::AddAssign for Effort {
    fn add_assign(&mut self, other: Effort) {
        self.moves += other.moves;
        self.evaluations += other.evaluations;
        self.time += other.time;
    }
}

/// The error is a fault of the machine's, for which neither side is to blame.
pub fn play(fixture: &Fixture, entrants: &[Entrant], rules: &Rules) -> Result<Record, String> {
    let mut record = Record { sides: fixture.sides, ..Record::default() };
    let (mut players, mut board) = ([None, None], Board::default());
    for &column in fixture.opening {
        board.play(column);
    }
    while record.winner.is_none() && !board.open_columns().is_empty() {
        let side = board.side_to_move();
        let entrant = &entrants[fixture.sides[side]];
        let player =
            players[side].take().map_or_else(|| Player::new(entrant, rules, fixture.seed), Ok);
        match player.and_then(|player| players[side].insert(player).choose(&board)) {
            Ok(Move { column, evaluations, time }) => {
                record.efforts[side] += Effort { moves: 1, evaluations, time };
                record.winner = board.play(column).then_some(side);
            }
            Err(Lapse::Forfeit(reason)) => {
                (record.winner, record.forfeit) = (Some(1 - side), Some(reason))
            }
            Err(Lapse::Machine(cause)) => {
                return Err(format!("{} cannot be run: {cause}", entrant.name));
            }
        }
    }
    Ok(record)
}
