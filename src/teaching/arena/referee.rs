//! The rules of a game, which are its Lisp file, and the referee that applies them.
//!
//! The referee is that file in a room of its own, which no entrant can reach. A position never
//! leaves Lisp: everyone works it out from the [`Moves`] that have led to it.

use std::fmt;
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::teaching::confinement::insulation::Insulation;
use crate::teaching::confinement::{
    File, Limits, MachineFault, Room, Sandbox, Terms, with_loaded_files,
};
use crate::teaching::transcript::outcome::Outcome;
use crate::teaching::transcript::replay::Trust;
use crate::text::printer::string_literal;
use crate::text::syntax;

pub const SIDES: [char; 2] = ['X', 'O'];
pub const PASS: &str = "pass";
/// A game that lasts this long is drawn.
const MOST_MOVES: usize = 1000;
const REFEREES_TIME: Duration = Duration::from_secs(10);
const MEMORY_LIMIT: usize = 1 << 30;
/// The drivers throw away what goes to the usual streams, so this is seldom reached.
const OUTPUT_LIMIT: usize = 16 << 20;

#[derive(Clone)]
pub struct Game {
    /// The name under which it is loaded.
    pub file: String,
    /// That file and those that it loads. There are none for Connect-4, which is bundled.
    pub files: Vec<File>,
}

impl Default for Game {
    fn default() -> Game {
        Game { file: "connect-4".into(), files: Vec::new() }
    }
}

impl Game {
    pub fn from_file(path: &Path) -> io::Result<Game> {
        let files = with_loaded_files(path)?;
        Ok(Game { file: files[0].0.clone(), files })
    }

    /// Starts a room with the game and a driver in it, and then evaluates `more`.
    pub(super) fn start(
        &self,
        mut terms: Terms,
        driver: &str,
        more: &str,
    ) -> Result<(Room, Outcome), MachineFault> {
        let Sandbox { handed_in, supplied, .. } = &mut terms.sandbox;
        // An entrant may be a changed copy of the game's file, under the same name.
        let is_new = |(name, _): &&File| handed_in.iter().all(|(other, _)| other != name);
        supplied.extend(self.files.iter().filter(is_new).cloned());
        let driver = format!("{}{driver}", include_str!("moves.lisp"));
        let forms = Vec::from_iter(syntax::parse(&driver).elements());
        terms.insulation = Some(Insulation::new(&forms, &Default::default(), handed_in));
        let (mut room, file) = (Room::new(terms), string_literal(&self.file));
        let outcome = room.eval(&format!("(load 'minimax) (load {file}) {driver} {more}"))?.outcome;
        Ok((room, outcome))
    }
}

pub(super) fn terms(sandbox: Sandbox, time: Duration, has_natives: bool) -> Terms {
    Terms {
        sandbox,
        limits: Limits { time, memory: MEMORY_LIMIT, output: OUTPUT_LIMIT },
        keeps_loading: false,
        has_natives,
        trust: Trust::AnswersOnly,
        keeps_journal: false,
        insulation: None,
    }
}

/// The moves of a game so far, as the referee has named them. X makes the first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Moves(pub Vec<String>);

impl Moves {
    pub fn side_to_move(&self) -> usize {
        self.0.len() % 2
    }

    /// The Lisp form that explains the next move, if the earlier ones can all be typed.
    pub fn why_form(&self) -> Option<String> {
        let player = SIDES[self.side_to_move()].to_ascii_lowercase();
        let can_be_typed = |name: &String| name != PASS && !name.starts_with("no.");
        let form = || format!("(why (position-after '({self})) '{player})");
        self.0.iter().all(can_be_typed).then(form)
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

#[derive(Clone)]
pub enum State {
    /// The side that is to move has these moves.
    Open(Vec<String>),
    Won(usize),
    Drawn,
}

/// Each error of a referee's says why the game's file cannot do the job.
pub struct Referee {
    room: Room,
    file: String,
}

impl Referee {
    pub fn new(game: &Game, has_natives: bool) -> Result<Referee, String> {
        let terms = terms(Sandbox::default(), REFEREES_TIME, has_natives);
        let started = game.start(terms, include_str!("referee.lisp"), "");
        let (room, outcome) = started.map_err(|fault| cannot_referee(&game.file, fault))?;
        match outcome.ending.trouble() {
            Some(trouble) => Err(cannot_referee(&game.file, format!("loading it {trouble}"))),
            None => Ok(Referee { room, file: game.file.clone() }),
        }
    }

    pub fn state(&mut self, moves: &Moves) -> Result<State, String> {
        let answer = self.ask("arena-state", moves)?.values.concat().to_lowercase();
        Ok(match answer.as_str() {
            "x" => State::Won(0),
            "o" => State::Won(1),
            _ if answer == "nil" || moves.0.len() >= MOST_MOVES => State::Drawn,
            _ => {
                let names =
                    syntax::parse(&answer).element(0).into_iter().flat_map(|list| list.elements());
                match Vec::from_iter(names.map(|name| name.in_width(answer.len()))) {
                    legal if legal.is_empty() => {
                        return Err(cannot_referee(&self.file, "its players are not X and O"));
                    }
                    legal => State::Open(legal),
                }
            }
        })
    }

    /// The position, as the game prints it.
    pub fn board(&mut self, moves: &Moves) -> Result<String, String> {
        Ok(format!("{}\n", self.ask("arena-show", moves)?.printed.trim_matches('\n')))
    }

    fn ask(&mut self, function: &str, moves: &Moves) -> Result<Outcome, String> {
        let run = self.room.eval(&format!("({function} '({moves}))"));
        let outcome = run.map_err(|fault| cannot_referee(&self.file, fault))?.outcome;
        match outcome.ending.trouble() {
            None => Ok(outcome),
            Some(trouble) if moves.0.is_empty() => {
                Err(cannot_referee(&self.file, format!("at the start, it {trouble}")))
            }
            Some(trouble) => {
                Err(cannot_referee(&self.file, format!("after {moves}, it {trouble}")))
            }
        }
    }
}

fn cannot_referee(file: &str, reason: impl fmt::Display) -> String {
    format!("{file} cannot referee the game: {reason}")
}
