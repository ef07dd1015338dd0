//! `courselisp arena`: plays heuristics against each other, or rates them against perfect play.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::download::read_class;
use super::messages::{at_path, cannot_run, show};
use super::units;
use crate::host::replace_file;
use crate::stdlib::loading::LISP_FOLDER;
use crate::teaching::arena::entrant::{Entrant, Program};
use crate::teaching::arena::page::Page;
use crate::teaching::arena::rating::{self, report::Rating};
use crate::teaching::arena::referee::Game;
use crate::teaching::arena::saved::{self, SavedGames};
use crate::teaching::arena::standings::Standings;
use crate::teaching::arena::{self, Rules, USUAL_OPENING_MOVES};
use crate::teaching::batch::table::{Style, Table};
use crate::teaching::batch::{self, count_of};
use crate::teaching::class::names;

/// A game of Connect-4 has no more moves than this.
const DEEPEST: u8 = 42;
/// How many others each of a class meets, unless the user says.
const OPPONENTS_IN_A_CLASS: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files that define `static`, or a class's download. Each file is loaded after minimax.lisp
    /// and the game
    #[arg(required_unless_present = "replay", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Play no games, but rate each entrant's moves against perfect play
    #[arg(long, conflicts_with_all = ["games", "opponents", "opening_moves", "save", "game"])]
    perfect: bool,
    /// The depths at which each file plays, such as 4, 1-6 or 2,4
    #[arg(long, alias = "depth", default_value = "4", value_parser = depths)]
    depths: BTreeSet<u8>,
    /// Games for each pair of entrants. An odd number is rounded up, to play both colours
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    games: u32,
    /// The file that each student of a class has handed in
    #[arg(long, value_name = "FILE", default_value = "q1.lisp")]
    submit: String,
    /// How many others each entrant meets [default: all, or 12 in a class]
    #[arg(long, value_name = "N")]
    opponents: Option<NonZeroUsize>,
    /// Random moves that open each game
    #[arg(long, value_name = "N", default_value_t = USUAL_OPENING_MOVES)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=20))]
    opening_moves: u8,
    /// The same seed gives the same games
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The processor time for one move, after which the game or the position is lost
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = units::seconds)]
    time_limit: Duration,
    /// Save the table
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw strength and cost against depth, as a web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Save every game, as CSV
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// List the games that --save wrote, or show one
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["files", "perfect", "csv", "html", "save"])]
    replay: Option<PathBuf>,
    /// The Lisp file of the game to play [default: Connect-4]. With --replay, the number of the
    /// game to show
    #[arg(long, value_name = "FILE|N")]
    game: Vec<String>,
    /// Games to play at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Use only the Lisp definitions of the course's functions
    #[arg(long)]
    no_native: bool,
}

pub fn run(arguments: Arguments) -> u8 {
    let result = match &arguments.replay {
        Some(path) => replay(path, &arguments.game),
        None => measure(&arguments),
    };
    result.map_or_else(cannot_run, |()| 0)
}

/// `choices` may give the number of a game, and the game's file if that has moved.
fn replay(path: &Path, choices: &[String]) -> Result<(), String> {
    let games = SavedGames::read(&fs::read(path).map_err(at_path(path))?).map_err(at_path(path))?;
    let Some(number) = choices.iter().find_map(|choice| choice.parse().ok()) else {
        show(&games.list());
        return Ok(());
    };
    let named = choices.iter().find(|choice| choice.parse::<usize>().is_err());
    let rules = named.or(games.rules.as_ref()).map(|file| {
        let beside = path.with_file_name("").join(file);
        if find(file.as_ref()).is_err() && beside.is_file() { beside } else { file.into() }
    });
    let game = game(rules.as_deref()).map_err(|why| format!("{why}; name it with --game FILE"))?;
    show(&games.replay(number, &game).map_err(at_path(path))?);
    Ok(())
}

fn measure(arguments: &Arguments) -> Result<(), String> {
    let mut outputs = [&arguments.csv, &arguments.html, &arguments.save].into_iter().flatten();
    if let Some(path) = outputs.find(|path| names::is_lisp(&path.to_string_lossy())) {
        return Err(at_path(path)("results cannot be written to a Lisp file"));
    }
    let rules_file = match &arguments.game[..] {
        [] => None,
        [file] => Some(file.as_str()),
        _ => return Err("a tournament has one --game".into()),
    };
    let game = game(rules_file.map(Path::new))?;
    let mut programs = Vec::new();
    for path in &arguments.files {
        match path.is_dir() || names::is_archive(&path.to_string_lossy()) {
            true => programs.extend(class(path, &arguments.submit, &game)?),
            false => programs.push(program(path)?),
        }
    }
    let in_a_class = programs.iter().any(Program::is_hand_in).then_some(OPPONENTS_IN_A_CLASS);
    let rules = Rules {
        game,
        openings: arguments.games.div_ceil(2) as usize,
        opening_moves: arguments.opening_moves.into(),
        seed: arguments.seed,
        time_per_move: arguments.time_limit,
        natives: !arguments.no_native,
        opponents: arguments.opponents.map(usize::from).or(in_a_class),
    };
    let jobs = batch::job_count(arguments.jobs);
    let mut reasons = arena::qualify(&programs, &rules, jobs)?.into_iter();
    programs.retain(|program| {
        reasons.next().flatten().map(|why| leave_out(&program.name, &why)).is_none()
    });
    if programs.is_empty() {
        return Err("nobody can play".into());
    }
    let entrants = Entrant::all(programs, &Vec::from_iter(arguments.depths.clone()));
    if !arguments.perfect {
        return hold_tournament(arguments, &entrants, &rules, jobs);
    }
    let answers = rating::rate(&entrants, &rules, jobs, &|| {})?;
    let rating = Rating::new(&entrants, &answers);
    show(&rating.to_text());
    save_results(arguments, &rating.table(Style::Figures), &rating.page())
}

fn hold_tournament(
    arguments: &Arguments,
    entrants: &[Entrant],
    rules: &Rules,
    jobs: usize,
) -> Result<(), String> {
    let records = arena::play_all(entrants, rules, jobs)?;
    let standings = Standings::new(entrants, &records);
    let have_all_met = rules.opponents.is_none_or(|most| most + 1 >= entrants.len());
    let method = format!(
        "{}: each pair{} played {} with both colours, from seed {}.",
        count_of(records.len(), "game"),
        if have_all_met { "" } else { " that met" },
        count_of(rules.openings, "opening"),
        rules.seed,
    );
    show(&format!("{method}\n\n{}", standings.to_text()));
    let rules_file = arguments.game.first().map(String::as_str);
    let games = || saved::table(entrants, &records, rules.opening_moves, rules_file);
    let saved = write_if_asked(&arguments.save, |path| games().write_csv(path));
    save_results(arguments, &standings.table(Style::Figures), &standings.page(method)).and(saved)
}

/// Each file is tried, even if another cannot be written.
fn save_results(arguments: &Arguments, figures: &Table, page: &Page) -> Result<(), String> {
    let csv = write_if_asked(&arguments.csv, |path| figures.write_csv(path));
    csv.and(write_if_asked(&arguments.html, |path| replace_file(path, page.render().as_bytes())))
}

fn write_if_asked(
    path: &Option<PathBuf>,
    write: impl Fn(&Path) -> io::Result<()>,
) -> Result<(), String> {
    path.iter().try_for_each(|path| write(path).map_err(at_path(path)))
}

/// As `load` does, it allows for a missing extension and looks in the folder of Lisp files.
fn find(path: &Path) -> Result<PathBuf, String> {
    let named = match path.extension() {
        None if !path.is_file() => path.with_extension("lisp"),
        _ => path.to_owned(),
    };
    let found = [named.clone(), Path::new(LISP_FOLDER).join(&named)]
        .into_iter()
        .find(|path| path.is_file());
    found.ok_or_else(|| at_path(path)("there is no such file"))
}

fn program(path: &Path) -> Result<Program, String> {
    Program::from_file(path.display().to_string(), &find(path)?).map_err(at_path(path))
}

fn game(path: Option<&Path>) -> Result<Game, String> {
    path.map_or(Ok(Game::default()), |path| Game::from_file(&find(path)?).map_err(at_path(path)))
}

fn class(path: &Path, file: &str, game: &Game) -> Result<Vec<Program>, String> {
    let hand_ins = read_class(path, &[], &[file.to_owned()])?;
    let program = |hand_in| {
        Program::from_hand_in(hand_in, file, game)
            .map_err(|why| leave_out(&hand_in.name, &why))
            .ok()
    };
    Ok(hand_ins.iter().filter_map(program).collect())
}

fn leave_out(name: &str, reason: &str) {
    show(&format!("{name} does not play: {reason}\n"));
}

fn depths(text: &str) -> Result<BTreeSet<u8>, String> {
    let depth = |text: &str| text.trim().parse().ok().filter(|depth| (1..=DEEPEST).contains(depth));
    let range = |item: &str| {
        let (low, high) = item.split_once(['-', '–']).unwrap_or((item, item));
        Some(depth(low)?..=depth(high)?).filter(|range| !range.is_empty())
    };
    let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
    let ranges =
        ranges.ok_or(format!("expected depths from 1 to {DEEPEST}, such as 4, 1-6 or 2,4"))?;
    Ok(ranges.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depths_are_lists_of_ranges() {
        assert_eq!(depths("6,1-3, 2"), Ok(BTreeSet::from([1, 2, 3, 6])));
        for text in ["", "0", "3-1", "1-", "43", "deep"] {
            assert!(depths(text).is_err(), "{text}");
        }
    }
}
