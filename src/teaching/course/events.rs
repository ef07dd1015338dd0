//! What a game says of itself, for a front end that shows more than its text.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::picture::write_json;
use super::screen::winning_cells;
use crate::stdlib::prelude::*;

/// Who is told of the events, if anybody is.
#[derive(Default)]
pub struct Audience(pub OnceCell<fn(GameEvent)>);

/// `minimax-prompt.lisp` writes each as a property list.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum GameEvent {
    /// A game has begun, or has been taken up again.
    Playing {
        /// The file whose `static` the machine uses. `None` is the built-in heuristic.
        file: Option<String>,
        line: Option<usize>,
        /// The score that it gives every position, if it is a stub.
        constant: Option<String>,
        depth: Option<usize>,
        /// The name of the function that takes this game up again.
        resumer: String,
    },
    /// The columns are there if the game is Connect-4. Each is from the bottom up.
    Position {
        columns: Option<Vec<Vec<Cell>>>,
        turn: Turn,
    },
    /// What the machine made of each move that it could have played.
    Scores(Vec<MoveScore>),
    Hint(String),
    /// A command that cannot be obeyed, and why.
    Refusal(String),
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Turn {
    Human,
    Machine,
    /// The rest end the game.
    Won,
    Lost,
    Drawn,
    Abandoned,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cell {
    piece: char,
    #[serde(default)]
    wins: bool,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MoveScore {
    name: String,
    score: String,
    chosen: Option<bool>,
}

fn mark_winning_line(columns: &mut [Vec<Cell>]) {
    let pieces: Vec<char> = columns.iter().flatten().map(|cell| cell.piece).collect();
    let mut indexes = 0..;
    let grid =
        Vec::from_iter(columns.iter().map(|column| indexes.by_ref().take(column.len()).collect()));
    let winners = winning_cells(&grid, &pieces);
    for (index, cell) in columns.iter_mut().flatten().enumerate() {
        cell.wins = winners.contains(&index);
    }
}

builtins!(
    /// Returns true if anybody is told of a game's events.
    #[lisp("GAME-IS-WATCHED-P")]
    fn game_is_watched_p(vm: &mut Vm) -> Result<bool> {
        Ok(vm.plain_part::<Audience>().0.get().is_some())
    }

    /// Tells them of one.
    #[lisp("REPORT-GAME-EVENT")]
    fn report_game_event(vm: &mut Vm, event: Value) -> Result<()> {
        let mut json = String::new();
        write_json(vm, event, &mut json)?;
        let mut event =
            serde_json::from_str(&json).map_err(|_| Error::wrong_type(event, "game-event"))?;
        if let GameEvent::Position { columns: Some(columns), .. } = &mut event {
            mark_winning_line(columns);
        }
        if let Some(tell) = vm.plain_part::<Audience>().0.get() {
            tell(event);
        }
        Ok(())
    }
);
