//! `@beat`: a match in the arena between a hand-in and an opponent that the teacher has named.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::scheme::Paper;
use super::verdict::Verdict;
use crate::teaching::arena::entrant::{Entrant, Program, Search};
use crate::teaching::arena::game::{self, Fixture};
use crate::teaching::arena::referee::{Game, Referee};
use crate::teaching::arena::{self, Rules, USUAL_OPENING_MOVES};
use crate::teaching::batch::count_of;
use crate::teaching::class::names;
use crate::teaching::confinement::File;

const MOST_GAMES: usize = 1000;
const RANDOM: &str = "random";
const MODEL: &str = "the model";

pub struct Contest {
    /// `random`, `the model`, or one of the teacher's files.
    opponent: String,
    /// The least score, where a win counts 100 and a draw 50.
    percent: f64,
    games: usize,
    depth: u8,
    /// The game's file, unless it is Connect-4.
    game: Option<String>,
}

impl Contest {
    /// From a text such as `greedy.lisp: 60% of 20 games at depth 2 in othello.lisp`.
    pub fn parse(text: &str) -> Option<Contest> {
        let (opponent, terms) = text.split_once(':')?;
        let (terms, game) = match terms.split_once(" in ") {
            Some((terms, game)) => (terms, Some(game.trim().to_owned())),
            None => (terms, None),
        };
        let words: Vec<&str> = terms.split_whitespace().collect();
        let [percent, "of", games, "games", "at", "depth", depth] = words[..] else { return None };
        let percent = percent.strip_suffix('%')?.parse().ok();
        Some(Contest {
            opponent: opponent.trim().to_owned(),
            percent: percent.filter(|percent| (0.0..=100.0).contains(percent))?,
            games: games.parse().ok().filter(|games| (1..=MOST_GAMES).contains(games))?,
            depth: depth.parse().ok().filter(|depth| *depth > 0)?,
            game,
        })
    }

    /// What the paper lacks for this match, if anything.
    pub fn check(&self, paper: &Paper) -> Result<(), String> {
        let has = |files: &[File], name: &str| files.iter().any(|(file, _)| file == name);
        if players_file(paper).is_none() {
            return Err(
                "a match needs an earlier `;;; @submit` line for the file that plays".into()
            );
        }
        if let Some(game) = self.game.as_ref().filter(|game| !has(&paper.supplied, game)) {
            return Err(format!("the game's file, {game}, must be in the handout"));
        }
        match self.opponent.as_str() {
            MODEL if paper.model.is_empty() => Err("there is no model to play against".into()),
            RANDOM | MODEL => Ok(()),
            file if has(&paper.supplied, file) || has(&paper.private, file) => Ok(()),
            other => Err(format!(
                "an opponent is `{RANDOM}`, `{MODEL}`, or a file in handout/ or private/, \
                 and {other} is none of these"
            )),
        }
    }

    /// Whether students have all that it needs.
    pub fn is_public(&self, paper: &Paper) -> bool {
        self.opponent == RANDOM || paper.supplied.iter().any(|(name, _)| *name == self.opponent)
    }

    /// Plays the match. `work` has `limit` for its moves in each game, on average. The error is the
    /// fault of the teacher's files.
    pub fn play(&self, paper: &Paper, work: Vec<File>, limit: Duration) -> Result<Verdict, String> {
        let game = self.game.clone().map(|file| Game { file, files: paper.supplied.clone() });
        let rules = Rules {
            game: game.unwrap_or_default(),
            openings: self.games.div_ceil(2),
            opening_moves: USUAL_OPENING_MOVES.into(),
            seed: 1,
            time_per_move: limit,
            natives: true,
            opponents: None,
        };
        let entrants = self.entrants(paper, work);
        let (mut wins, mut draws, mut played, mut time) = (0, 0, 0, Duration::ZERO);
        let mut referee = Referee::new(&rules.game, rules.natives)?;
        for (opening, seed) in &arena::openings(&rules)? {
            for side in [0, 1] {
                let fixture = Fixture { sides: [side, 1 - side], opening, seed: *seed };
                let record = game::play(&fixture, &entrants, &rules, &mut referee)?;
                time += record.efforts[side].time;
                match (record.forfeit, record.winner == Some(side)) {
                    (Some(why), true) => {
                        return Err(format!("{} cannot play: {why}", self.opponent));
                    }
                    (Some(why), false) => {
                        return Ok(self.failure(format!("forfeited: {why}"), time));
                    }
                    _ if time > limit * self.games as u32 => {
                        let verdict = self.failure("ran past the time limit".into(), time);
                        return Ok(Verdict { has_overrun: true, ..verdict });
                    }
                    (None, has_won) => wins += usize::from(has_won),
                }
                draws += usize::from(record.winner.is_none());
                played += 1;
            }
        }
        let score = (100 * wins + 50 * draws) as f64 / played as f64;
        if score >= self.percent {
            return Ok(Verdict { time, ..Verdict::pass() });
        }
        let games = count_of(played, "game");
        let result = format!("won {wins} and drew {draws} of {games}, which is {score:.1}%");
        Ok(Verdict { trouble: None, ..self.failure(result, time) })
    }

    /// The hand-in, and then its opponent.
    fn entrants(&self, paper: &Paper, work: Vec<File>) -> [Entrant; 2] {
        let file = players_file(paper).cloned().unwrap_or_default();
        let entrant = |name: &str, program: Option<Program>| Entrant {
            name: name.to_owned(),
            search: program.map(|program| Search { program: Arc::new(program), depth: self.depth }),
        };
        let teachers = |file: &str| {
            let files = [&paper.model[..], &paper.supplied, &paper.private].concat();
            Program::new(self.opponent.clone(), file.to_owned(), files)
        };
        let opponent = match self.opponent.as_str() {
            RANDOM => None,
            MODEL => Some(teachers(&file)),
            other => Some(teachers(other)),
        };
        let student = Program::handed_in(file.clone(), file.clone(), paper.sandbox(work, false));
        [entrant(&file, Some(student)), entrant(&self.opponent, opponent)]
    }

    fn failure(&self, trouble: String, time: Duration) -> Verdict {
        let report = format!(";;; @{self}\n+ [it {trouble}]\n");
        Verdict { trouble: Some(trouble), report, time, ..Verdict::default() }
    }
}

/// The first Lisp file that is submitted.
fn players_file(paper: &Paper) -> Option<&String> {
    paper.submitted.iter().find(|name| names::is_lisp(name))
}

/// As a directive, without its `@`.
impl fmt::Display for Contest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contest { opponent, percent, games, depth, game } = self;
        write!(f, "beat {opponent}: {percent}% of {games} games at depth {depth}")?;
        game.iter().try_for_each(|game| write!(f, " in {game}"))
    }
}
