//! The players: a heuristic in a room of its own, or a random mover.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::Rules;
use super::referee::{self, Game, Moves};
use crate::teaching::batch::table::Style;
use crate::teaching::class::handins::HandIn;
use crate::teaching::class::names;
use crate::teaching::class::selection::select;
use crate::teaching::confinement::{File, MachineFault, Room, Sandbox, Terms, with_loaded_files};
use crate::teaching::transcript::outcome::{Outcome, headline};
use crate::text::printer::string_literal;

/// The course's files that are loaded before an entrant.
const COURSE_FILES: [&str; 2] = ["minimax", "connect-4"];

/// The code of one or more entrants.
pub struct Program {
    pub name: String,
    /// The name under which it is loaded.
    file: String,
    sandbox: Sandbox,
    /// A student's work is loaded as in marking, and must not leave the game to a bundled file.
    is_hand_in: bool,
}

impl Program {
    /// A program that is loaded as `file`, which is one of `files`.
    pub fn new(name: String, file: String, files: Vec<File>) -> Program {
        let sandbox = Sandbox { handed_in: files, ..Sandbox::default() };
        Program { name, file, sandbox, is_hand_in: false }
    }

    /// The user's own copies of the course's files, in the current folder, come too.
    pub fn from_file(name: String, path: &Path) -> io::Result<Program> {
        let mut program_files = with_loaded_files(path)?;
        let game =
            COURSE_FILES.map(|name| with_loaded_files(&Path::new(name).with_extension("lisp")));
        program_files.extend(game.into_iter().flatten().flatten());
        let file = program_files[0].0.clone();
        // Of two files with one name, the sandbox holds the later.
        program_files.reverse();
        Ok(Program::new(name, file, program_files))
    }

    /// The error says why there is nothing to play.
    pub fn from_hand_in(hand_in: &HandIn, file: &str, game: &Game) -> Result<Program, String> {
        let others = game.files.iter().filter(|(name, _)| name != file);
        let (supplied, submitted) = (others.cloned().collect(), vec![file.to_owned()]);
        let mut sandbox = Sandbox { supplied, submitted, ..Sandbox::default() };
        let selection = select(hand_in, &sandbox.submitted, &sandbox.reserved_names());
        if !selection.has(file) {
            return Err(selection.notes.join("; "));
        }
        sandbox.handed_in = selection.copies();
        Ok(Program::handed_in(hand_in.name.clone(), file.to_owned(), sandbox))
    }

    pub fn handed_in(name: String, file: String, sandbox: Sandbox) -> Program {
        Program { name, file, sandbox, is_hand_in: true }
    }

    /// Starts a room with the game and the program in it. The outcome is that of the loading.
    pub fn load(&self, rules: &Rules) -> Result<(Room, Outcome), MachineFault> {
        let terms = referee::terms(self.sandbox.clone(), rules.time_per_move, rules.natives);
        let terms = Terms { keeps_loading: self.is_hand_in, ..terms };
        let loading = format!("(arena-load {})", string_literal(&self.file));
        rules.game.start(terms, include_str!("entrant.lisp"), &loading)
    }

    pub fn is_hand_in(&self) -> bool {
        self.is_hand_in
    }
}

pub struct Entrant {
    pub name: String,
    /// `None` for the random mover.
    pub search: Option<Search>,
}

pub struct Search {
    pub program: Arc<Program>,
    pub depth: u8,
}

impl Entrant {
    /// The random mover, and then each program at each depth.
    pub fn all(programs: Vec<Program>, depths: &[u8]) -> Vec<Entrant> {
        let programs: Vec<Arc<Program>> = programs.into_iter().map(Arc::new).collect();
        let mut entrants = vec![Entrant { name: "random".into(), search: None }];
        for &depth in depths {
            for (index, program) in programs.iter().enumerate() {
                let copies =
                    programs[..index].iter().filter(|other| other.name == program.name).count();
                let copy = if copies == 0 { String::new() } else { format!(" ({})", copies + 1) };
                let search = Some(Search { program: Arc::clone(program), depth });
                entrants.push(Entrant { name: format!("{}{copy}", program.name), search });
            }
        }
        entrants
    }

    pub fn cannot_run(name: &str) -> impl Fn(MachineFault) -> String {
        move |cause| format!("{name} cannot be run: {cause}")
    }

    pub fn depth(&self) -> Option<u8> {
        self.search.as_ref().map(|search| search.depth)
    }

    /// The name and the depth.
    pub fn cells(&self, style: Style) -> [String; 2] {
        let no_depth = if style == Style::Reading { "-" } else { "" };
        [self.name.clone(), self.depth().map_or(no_depth.into(), |depth| depth.to_string())]
    }

    pub fn label(&self) -> String {
        match &self.search {
            Some(search) => format!("{} at depth {}", self.name, search.depth),
            None => self.name.clone(),
        }
    }
}

/// Why a player gives no move.
pub enum Lapse {
    /// The reason, in words that can follow a colon.
    Forfeit(String),
    Machine(MachineFault),
}

impl Lapse {
    /// Sorts a failure by whose it is: the outer error is the machine's, the inner the player's.
    pub fn blame<T>(result: Result<T, Lapse>) -> Result<Result<T, String>, MachineFault> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Lapse::Forfeit(reason)) => Ok(Err(reason)),
            Err(Lapse::Machine(fault)) => Err(fault),
        }
    }
}

impl From<MachineFault> for Lapse {
    fn from(fault: MachineFault) -> Lapse {
        Lapse::Machine(fault)
    }
}

#[derive(Clone)]
pub struct Move {
    /// Its index among the legal moves.
    pub index: usize,
    pub evaluations: u64,
    pub time: Duration,
}

/// An entrant in one game, or in one run of positions.
pub enum Player {
    Random(fastrand::Rng),
    Lisp { room: Box<Room>, depth: u8, last_time: Duration },
}

impl Player {
    pub fn new(entrant: &Entrant, rules: &Rules, seed: u64) -> Result<Player, Lapse> {
        match &entrant.search {
            Some(Search { program, depth }) => Player::load(program, *depth, rules),
            None => Ok(Player::Random(fastrand::Rng::with_seed(seed))),
        }
    }

    pub fn load(program: &Program, depth: u8, rules: &Rules) -> Result<Player, Lapse> {
        let (room, outcome) = program.load(rules)?;
        let skipped = outcome.skipped_forms.first().map(|report| headline(report));
        if values(outcome, "while loading, it")? != ["T"] && program.is_hand_in {
            let file = names::file_name(&program.file);
            return Err(Lapse::Forfeit(match skipped {
                Some(error) => {
                    format!("{file} gave an error as it loaded, and has no STATIC: {error}")
                }
                None => format!("{file} defines no STATIC"),
            }));
        }
        Ok(Player::Lisp { room: Box::new(room), depth, last_time: Duration::ZERO })
    }

    /// How long the last choice took, even if it failed.
    pub fn last_time(&self) -> Duration {
        match self {
            Player::Random(_) => Duration::ZERO,
            Player::Lisp { last_time, .. } => *last_time,
        }
    }

    pub fn choose(&mut self, moves: &Moves, legal: &[String]) -> Result<Move, Lapse> {
        let (index, evaluations) = match self {
            Player::Random(random) => (Some(random.u32(..legal.len() as u32) as usize), 0),
            Player::Lisp { room, depth, last_time } => {
                let form = format!("(arena-choose '({moves}) '({}) {depth})", legal.join(" "));
                let run = room.eval(&form)?;
                *last_time = run.time;
                match values(run.outcome, "it")?.as_slice() {
                    [index, count] => (index.parse().ok(), count.parse().unwrap_or(0)),
                    _ => (None, 0),
                }
            }
        };
        let index = index.filter(|index| *index < legal.len());
        let index = index.ok_or_else(|| Lapse::Forfeit("it chose no legal move".into()))?;
        Ok(Move { index, evaluations, time: self.last_time() })
    }
}

fn values(outcome: Outcome, subject: &str) -> Result<Vec<String>, Lapse> {
    let forfeit =
        outcome.ending.trouble().map(|trouble| Lapse::Forfeit(format!("{subject} {trouble}")));
    forfeit.map_or(Ok(outcome.values), Err)
}
