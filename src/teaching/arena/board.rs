//! The referee's own board, which no entrant can redefine.

use std::fmt;

pub const SIDES: [char; 2] = ['X', 'O'];
pub const COLUMNS: u8 = 7;
const ROWS: usize = 6;

/// The side, 0 or 1, of each piece in each column, from the bottom.
#[derive(Clone, Default)]
pub struct Board {
    columns: [Vec<usize>; COLUMNS as usize],
    moves: Vec<u8>,
}

impl Board {
    /// The columns played so far.
    pub fn moves(&self) -> &[u8] {
        &self.moves
    }

    /// The columns played so far, with spaces between them.
    pub fn move_list(&self) -> String {
        self.moves.iter().map(u8::to_string).collect::<Vec<_>>().join(" ")
    }

    /// The Lisp form that explains the next move.
    pub fn why_form(&self) -> String {
        let player = SIDES[self.side_to_move()].to_ascii_lowercase();
        format!("(why (position-after '({})) '{player})", self.move_list())
    }

    pub fn side_to_move(&self) -> usize {
        self.moves.len() % 2
    }

    pub fn open_columns(&self) -> Vec<u8> {
        (0..COLUMNS).filter(|&column| self.columns[usize::from(column)].len() < ROWS).collect()
    }

    /// Plays in an open column. Returns whether that makes four in a line.
    pub fn play(&mut self, column: u8) -> bool {
        let side = self.side_to_move();
        let pieces = &mut self.columns[usize::from(column)];
        let row = pieces.len();
        pieces.push(side);
        self.moves.push(column);
        let run = |across: isize, up: isize| {
            let cell = |steps: isize| {
                let pieces =
                    self.columns.get(usize::from(column).checked_add_signed(across * steps)?)?;
                pieces.get(row.checked_add_signed(up * steps)?)
            };
            (1..).take_while(|&steps| cell(steps) == Some(&side)).count()
        };
        [(1, 0), (0, 1), (1, 1), (1, -1)]
            .iter()
            .any(|&(across, up)| run(across, up) + run(-across, -up) >= 3)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in (0..ROWS).rev() {
            for pieces in &self.columns {
                write!(f, "|{}", pieces.get(row).map_or(' ', |&side| SIDES[side]))?;
            }
            writeln!(f, "|")?;
        }
        writeln!(f, " 0 1 2 3 4 5 6")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_move_that_completes_a_line_wins() {
        for moves in [
            &[0, 1, 0, 1, 0, 1, 0][..],
            &[3, 3, 4, 4, 6, 6, 5],
            &[0, 1, 1, 2, 2, 3, 2, 3, 3, 5, 3],
            &[6, 5, 5, 4, 4, 3, 4, 3, 3, 1, 3],
        ] {
            let mut board = Board::default();
            assert_eq!(moves.iter().position(|&column| board.play(column)), Some(moves.len() - 1));
        }
    }

    #[test]
    fn a_column_holds_six() {
        let mut board = Board::default();
        assert!(!(0..6).any(|_| board.play(2)));
        assert_eq!(board.open_columns(), [0, 1, 3, 4, 5, 6]);
    }
}
