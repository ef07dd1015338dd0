//! The players: a heuristic in an interpreter of its own, or a random mover.

use std::path::PathBuf;

use super::Rules;
use super::board::Board;
use crate::data::error::Failure;
use crate::host::{Host, Silence, SystemFiles};
use crate::runtime::Options;
use crate::session::Session;
use crate::teaching::course;
use crate::teaching::transcript::outcome::{Ending, headline};

const DRIVER: &str = include_str!("entrant.lisp");

pub struct Entrant {
    pub name: String,
    /// `None` for the random mover.
    pub search: Option<Search>,
}

pub struct Search {
    pub file: PathBuf,
    pub depth: u8,
}

impl Entrant {
    /// The random mover, and then each file at each depth.
    pub fn all(files: &[PathBuf], depths: &[u8]) -> Vec<Entrant> {
        let mut entrants = vec![Entrant { name: "random".into(), search: None }];
        for &depth in depths {
            for (index, file) in files.iter().enumerate() {
                let copies = files[..index].iter().filter(|other| *other == file).count();
                let copy = if copies == 0 { String::new() } else { format!(" ({})", copies + 1) };
                let search = Some(Search { file: file.clone(), depth });
                entrants.push(Entrant { name: format!("{}{copy}", file.display()), search });
            }
        }
        entrants
    }

    pub fn label(&self) -> String {
        match &self.search {
            Some(search) => format!("{} at depth {}", self.name, search.depth),
            None => self.name.clone(),
        }
    }
}

/// An entrant in one game.
pub enum Player {
    Random(fastrand::Rng),
    Lisp { session: Box<Session>, depth: u8 },
}

impl Player {
    /// An error is the reason for a forfeit, here and below.
    pub fn new(entrant: &Entrant, rules: &Rules, seed: u64) -> Result<Player, String> {
        let Some(Search { file, depth }) = &entrant.search else {
            return Ok(Player::Random(fastrand::Rng::with_seed(seed)));
        };
        let options = Options { time_limit: Some(rules.time_per_move), ..Options::default() };
        let mut session =
            Box::new(course::session(options, Host::new(Silence, SystemFiles), rules.natives));
        let loaded = session
            .eval("(load 'minimax) (load 'connect-4)")
            .and_then(|_| session.load(file))
            .and_then(|()| session.eval(DRIVER));
        loaded.map_err(|failure| format!("while loading, {}", reason(failure)))?;
        Ok(Player::Lisp { session, depth: *depth })
    }

    /// An open column, and the number of evaluations that it took.
    pub fn choose(&mut self, board: &Board) -> Result<(u8, u64), String> {
        let open = board.open_columns();
        let (column, evaluations) = match self {
            Player::Random(random) => (Some(open[usize::from(random.u8(..open.len() as u8))]), 0),
            Player::Lisp { session, depth } => {
                let moves: Vec<String> = board.moves().iter().map(u8::to_string).collect();
                let form = format!("(arena-choose-column '({}) {depth})", moves.join(" "));
                match session.eval(&form).map_err(reason)?.as_slice() {
                    [column, count] => (column.parse().ok(), count.parse().unwrap_or(0)),
                    _ => (None, 0),
                }
            }
        };
        let column = column.filter(|column| open.contains(column));
        Ok((column.ok_or("it chose no legal move")?, evaluations))
    }
}

fn reason(failure: Failure) -> String {
    match Ending::from(failure) {
        Ending::Error(report) => format!("it gave the error: {}", headline(&report)),
        ending => format!("it {ending}"),
    }
}
