//! The games of a tournament as a table, from which one can be shown again.
//!
//! Columns are found by name, so later versions may add some, and a spreadsheet may move them.

use super::board::{Board, SIDES};
use super::entrant::Entrant;
use super::game::Record;
use crate::teaching::batch::count_of;
use crate::teaching::batch::sheet::Sheet;
use crate::teaching::batch::table::{Table, printable};

const COLUMNS: [&str; 7] = ["game", "x", "o", "result", "forfeit", "opening_moves", "moves"];

pub fn table(entrants: &[Entrant], records: &[Record], opening_moves: usize) -> Table {
    let row = |(index, record): (usize, &Record)| {
        let [x, o] = record.sides.map(|side| entrants[side].label());
        let result = record.winner.map_or("drawn".into(), |side| format!("{} wins", SIDES[side]));
        let forfeit = record.forfeit.clone().unwrap_or_default();
        let moves = record.board.move_list();
        vec![(index + 1).to_string(), x, o, result, forfeit, opening_moves.to_string(), moves]
    };
    Table::headed(&COLUMNS.join(","), records.iter().enumerate().map(row))
}

/// The cells of each game, in the order of [`COLUMNS`].
pub struct SavedGames(Vec<[String; COLUMNS.len()]>);

impl SavedGames {
    pub fn read(bytes: &[u8]) -> Result<SavedGames, String> {
        let sheet = Sheet::new(bytes)?;
        let place = |name: &&str| {
            let place = sheet.row(0).position(|heading| heading.trim().eq_ignore_ascii_case(name));
            place.ok_or(format!("it has no column \"{name}\"; is it from arena --save?"))
        };
        let places = COLUMNS.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        let game = |row| std::array::from_fn(|column| sheet.cell(row, places[column]).to_owned());
        Ok(SavedGames((1..sheet.height()).map(game).collect()))
    }

    pub fn list(&self) -> String {
        let rows = self.0.iter().map(|row| row[..4].to_vec());
        Table::headed(&COLUMNS[..4].join(","), rows).to_text() + "\nAdd --game N to see one.\n"
    }

    /// The board after each move, and the form that explains that move.
    pub fn replay(&self, number: usize) -> Result<String, String> {
        let found = self.0.iter().find(|game| game[0] == number.to_string());
        let count = count_of(self.0.len(), "game");
        let [_, x, o, result, forfeit, opening_moves, moves] =
            found.ok_or(format!("there is no game {number} among its {count}"))?;
        let mut text = format!("Game {number}. X is {x}, and O is {o}.\n");
        let (mut board, mut is_won) = (Board::default(), false);
        for (index, word) in moves.split_whitespace().enumerate() {
            let is_legal = |column: &u8| !is_won && board.open_columns().contains(column);
            let column = word.parse().ok().filter(is_legal);
            let column = column
                .ok_or(format!("in game {number}, move {} ({word}) is illegal", index + 1))?;
            let is_opening = opening_moves.parse().is_ok_and(|count: usize| index < count);
            let note = if is_opening { "at random, to open".into() } else { board.why_form() };
            let side = SIDES[board.side_to_move()];
            is_won = board.play(column);
            text += &format!("\n{}. {side} plays {column}   {note}\n{board}", index + 1);
        }
        let reason =
            if forfeit.is_empty() { "".into() } else { format!(", by forfeit: {forfeit}") };
        Ok(printable(&format!("{text}\nResult: {result}{reason}\n")))
    }
}
