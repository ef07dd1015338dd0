//! The games of a tournament as a table, from which one can be shown again.
//!
//! Columns are found by name, so later versions may add some, and a spreadsheet may move them.

use super::entrant::Entrant;
use super::game::Record;
use super::referee::{Game, Moves, Referee, SIDES, State};
use crate::teaching::batch::count_of;
use crate::teaching::batch::sheet::Sheet;
use crate::teaching::batch::table::{Table, printable};
use crate::text::syntax;

const COLUMNS: [&str; 7] = ["game", "x", "o", "result", "forfeit", "opening_moves", "moves"];
/// The column that names the game's file. There is none if the game is Connect-4.
const RULES: &str = "rules";

pub fn table(
    entrants: &[Entrant],
    records: &[Record],
    opening_moves: usize,
    rules: Option<&str>,
) -> Table {
    let row = |(index, record): (usize, &Record)| {
        let [x, o] = record.sides.map(|side| entrants[side].label());
        let result = record.winner.map_or("drawn".into(), |side| format!("{} wins", SIDES[side]));
        let forfeit = record.forfeit.clone().unwrap_or_default();
        let (number, moves) = ((index + 1).to_string(), record.moves.to_string());
        let cells = [number, x, o, result, forfeit, opening_moves.to_string(), moves];
        cells.into_iter().chain(rules.map(str::to_owned)).collect()
    };
    let headings = Vec::from_iter(COLUMNS.into_iter().chain(rules.and(Some(RULES))));
    Table::headed(&headings.join(","), records.iter().enumerate().map(row))
}

pub struct SavedGames {
    /// The cells of each game, in the order of [`COLUMNS`].
    games: Vec<[String; COLUMNS.len()]>,
    /// The path of the game's file, as it was given.
    pub rules: Option<String>,
}

impl SavedGames {
    pub fn read(bytes: &[u8]) -> Result<SavedGames, String> {
        let sheet = Sheet::new(bytes)?;
        let place = |name: &&str| {
            let place = sheet.row(0).position(|heading| heading.trim().eq_ignore_ascii_case(name));
            place.ok_or(format!("it has no column \"{name}\"; is it from arena --save?"))
        };
        let places = COLUMNS.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        let game = |row| std::array::from_fn(|column| sheet.cell(row, places[column]).to_owned());
        let column = place(&RULES).ok().filter(|_| sheet.height() > 1);
        let rules = column.map(|column| sheet.cell(1, column).to_owned());
        Ok(SavedGames { games: (1..sheet.height()).map(game).collect(), rules })
    }

    pub fn list(&self) -> String {
        let rows = self.games.iter().map(|row| row[..4].to_vec());
        Table::headed(&COLUMNS[..4].join(","), rows).to_text() + "\nAdd --game N to see one.\n"
    }

    /// The board after each move, and the form that explains that move.
    pub fn replay(&self, number: usize, game: &Game) -> Result<String, String> {
        let found = self.games.iter().find(|game| game[0] == number.to_string());
        let count = count_of(self.games.len(), "game");
        let [_, x, o, result, forfeit, opening_moves, moves] =
            found.ok_or(format!("there is no game {number} among its {count}"))?;
        let mut text = format!("Game {number}. X is {x}, and O is {o}.\n");
        let (mut referee, mut played) = (Referee::new(game, true)?, Moves::default());
        for (index, name) in syntax::parse(moves).elements().enumerate() {
            let name = name.text().to_lowercase();
            if !matches!(referee.state(&played)?, State::Open(legal) if legal.contains(&name)) {
                return Err(format!("in game {number}, move {} ({name}) is illegal", index + 1));
            }
            let is_opening = opening_moves.parse().is_ok_and(|count: usize| index < count);
            let note =
                if is_opening { Some("at random, to open".into()) } else { played.why_form() };
            let note = note.map(|note| format!("   {note}")).unwrap_or_default();
            text +=
                &format!("\n{}. {} plays {name}{note}\n", index + 1, SIDES[played.side_to_move()]);
            played.0.push(name);
            text += &referee.board(&played)?;
        }
        let reason =
            if forfeit.is_empty() { "".into() } else { format!(", by forfeit: {forfeit}") };
        Ok(printable(&format!("{text}\nResult: {result}{reason}\n")))
    }
}
