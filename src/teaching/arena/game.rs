//! One game between two entrants.

use std::time::{Duration, Instant};

use super::Rules;
use super::board::Board;
use super::entrant::{Entrant, Player};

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

pub fn play(fixture: &Fixture, entrants: &[Entrant], rules: &Rules) -> Record {
    let mut record = Record { sides: fixture.sides, ..Record::default() };
    let mut players =
        fixture.sides.map(|entrant| Player::new(&entrants[entrant], rules, fixture.seed));
    let mut board = Board::default();
    for &column in fixture.opening {
        board.play(column);
    }
    while record.winner.is_none() && !board.open_columns().is_empty() {
        let side = board.side_to_move();
        let start = Instant::now();
        let player = players[side].as_mut().map_err(|reason| reason.clone());
        match player.and_then(|player| player.choose(&board)) {
            Ok((column, evaluations)) => {
                record.efforts[side] += Effort { moves: 1, evaluations, time: start.elapsed() };
                record.winner = board.play(column).then_some(side);
            }
            Err(reason) => (record.winner, record.forfeit) = (Some(1 - side), Some(reason)),
        }
    }
    record
}
