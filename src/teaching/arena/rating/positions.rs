//! The positions of a rating, each with the true result of every move.
//!
//! `cargo run --release --example positions` makes `positions.txt`, which states its format.

use std::cmp::Ordering;
use std::sync::LazyLock;

use crate::teaching::arena::referee::Moves;

/// One more than the pieces that each side has.
const SCORE_BASE: usize = 22;
/// Each part of a game, with the most pieces that its positions have.
pub const PHASES: [(&str, usize); 3] = [("opening", 14), ("middle", 25), ("end", 42)];

pub static POSITIONS: LazyLock<Vec<Position>> = LazyLock::new(|| {
    let lines = include_str!("positions.txt").lines();
    lines.filter(|line| !line.starts_with('#')).map(Position::parse).collect()
});

pub struct Position {
    pub moves: Moves,
    /// For each open column. A win is positive, and the sooner it comes the higher.
    scores: Vec<Option<i8>>,
}

impl Position {
    fn parse(line: &str) -> Position {
        let mut words = line.split_whitespace();
        let moves = Moves(words.next().unwrap_or_default().chars().map(String::from).collect());
        Position { moves, scores: words.map(|word| word.parse().ok()).collect() }
    }

    pub fn open_columns(&self) -> Vec<u8> {
        (0..).zip(&self.scores).filter_map(|(column, score)| score.and(Some(column))).collect()
    }

    /// The Lisp form that explains the next move.
    pub fn why_form(&self) -> String {
        self.moves.why_form().expect("a column can be typed")
    }

    /// The index in [`PHASES`].
    pub fn phase(&self) -> usize {
        PHASES.iter().take_while(|(_, most)| self.moves.0.len() > *most).count()
    }

    fn score(&self, column: u8) -> i8 {
        self.scores[usize::from(column)].unwrap_or(i8::MIN)
    }

    pub fn best_column(&self) -> u8 {
        let columns = self.open_columns().into_iter();
        columns.max_by_key(|&column| self.score(column)).unwrap_or_default()
    }

    /// Whether a move leaves the game as won, or as drawn, as it is.
    pub fn keeps_result(&self, column: u8) -> bool {
        self.score(column).signum() == self.score(self.best_column()).signum()
    }

    pub fn chance_at_random(&self) -> f64 {
        let open = self.open_columns();
        open.iter().filter(|&&column| self.keeps_result(column)).count() as f64 / open.len() as f64
    }

    /// How many moves the game lasts with perfect play, this one included, unless it is drawn.
    fn length_after(&self, column: u8) -> Option<usize> {
        let (score, played) = (self.score(column), self.moves.0.len());
        let winners_pieces = SCORE_BASE - usize::from(score.unsigned_abs());
        match score.cmp(&0) {
            Ordering::Greater => Some(2 * (winners_pieces - played / 2) - 1),
            Ordering::Less => Some(2 * (winners_pieces - played.div_ceil(2))),
            Ordering::Equal => None,
        }
    }

    /// How far ahead one must look to see that a wrong move is worse than the best.
    pub fn depth_to_refute(&self, column: u8) -> usize {
        let lengths = [column, self.best_column()].map(|played| self.length_after(played));
        lengths.into_iter().flatten().min().unwrap_or_default()
    }

    /// What a move leads to, in words that follow it.
    pub fn fate(&self, column: u8) -> String {
        let verb = if self.score(column) > 0 { "wins" } else { "loses" };
        match self.length_after(column) {
            None => "draws".into(),
            Some(1 | 2) => format!("{verb} at once"),
            Some(length) => format!("{verb} in {length} moves"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::files::MemoryFiles;
    use crate::host::{Host, Silence};
    use crate::runtime::Options;
    use crate::teaching::arena::referee::SIDES;
    use crate::teaching::course;

    #[test]
    fn a_random_mover_scores_under_a_third_in_a_thousand_positions_of_every_phase() {
        let total: f64 = POSITIONS.iter().map(Position::chance_at_random).sum();
        assert!(POSITIONS.len() >= 1000 && total < POSITIONS.len() as f64 / 3.0);
        assert!(POSITIONS.iter().all(|position| position.chance_at_random() <= 0.5));
        for phase in 0..PHASES.len() {
            assert!(POSITIONS.iter().filter(|position| position.phase() == phase).count() > 300);
        }
    }

    #[test]
    fn the_rules_agree_about_every_move_that_ends_the_game_at_once() {
        let host = Host::new(Silence, MemoryFiles::default());
        let mut lisp = course::session(Options::default(), host, true);
        let ending = "(load 'connect-4) (load 'explain)
            (defun ending (moves column player)
              (let ((next (make-move (position-after moves) player column))
                    (other (opposite player)))
                (cond ((won? next player) \"wins at once\")
                      ((some (lambda (reply) (won? reply other)) (movegen next other))
                       \"loses at once\"))))";
        lisp.eval(ending).unwrap();
        for position in POSITIONS.iter() {
            let (moves, player) = (&position.moves, SIDES[position.moves.side_to_move()]);
            for column in position.open_columns() {
                let fate = Some(position.fate(column)).filter(|fate| fate.ends_with("at once"));
                let found = lisp.eval(&format!("(ending '({moves}) {column} '{player})")).unwrap();
                assert_eq!(found, [fate.map_or("NIL".into(), |fate| format!("{fate:?}"))]);
            }
        }
    }
}
