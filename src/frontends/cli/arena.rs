//! `courselisp arena`: plays heuristics against each other and prints the standings.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::subcommands::{at_path, cannot_run, read_class, show};
use super::units;
use crate::teaching::arena::entrant::{Entrant, Program};
use crate::teaching::arena::standings::Standings;
use crate::teaching::arena::{self, LONGEST_OPENING, Rules};
use crate::teaching::batch::{self, count_of};
use crate::teaching::class::names;
use crate::teaching::course::files;

/// A game has no more moves than this.
const DEEPEST: u8 = 42;
/// How many others each of a class meets, unless the user says.
const OPPONENTS_IN_A_CLASS: usize = 12;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files that define `static`, or a class's download. Each file is loaded after minimax.lisp
    /// and connect-4.lisp
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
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
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u8).range(..=i64::from(LONGEST_OPENING)))]
    opening_moves: u8,
    /// The same seed gives the same games
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The processor time for one move, after which the game is forfeited
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = units::seconds)]
    time_limit: Duration,
    /// Save the table
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Games to play at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Use only the Lisp definitions of the course's functions
    #[arg(long)]
    no_native: bool,
}

pub fn run(arguments: Arguments) -> u8 {
    hold_tournament(&arguments).map_or_else(cannot_run, |()| 0)
}

fn hold_tournament(arguments: &Arguments) -> Result<(), String> {
    let mut programs = Vec::new();
    for path in &arguments.files {
        match path.is_dir() || names::is_archive(&path.to_string_lossy()) {
            true => programs.extend(class(path, &arguments.submit)?),
            false => programs.push(program(path)?),
        }
    }
    let in_a_class = programs.iter().any(Program::is_hand_in).then_some(OPPONENTS_IN_A_CLASS);
    let rules = Rules {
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
    let records = arena::play_all(&entrants, &rules, jobs)?;
    let standings = Standings::new(&entrants, &records);
    show(&format!(
        "{}: each pair{} played {} with both colours, from seed {}.\n\n{}",
        count_of(records.len(), "game"),
        if rules.opponents.is_some_and(|most| most + 1 < entrants.len()) {
            " that met"
        } else {
            ""
        },
        count_of(rules.openings, "opening"),
        rules.seed,
        standings.to_text()
    ));
    arguments
        .csv
        .iter()
        .try_for_each(|path| standings.figures().write_csv(path).map_err(at_path(path)))
}

fn program(path: &Path) -> Result<Program, String> {
    let (name, with_extension) = (path.display().to_string(), path.with_extension("lisp"));
    let named = if path.extension().is_none() && !path.is_file() { &with_extension } else { path };
    match files::find(&with_extension.to_string_lossy()) {
        _ if named.is_file() => Program::from_file(name, named).map_err(at_path(path)),
        Some(_) if named == with_extension => {
            show(&format!("{name} is not in this folder, so the bundled one plays.\n"));
            Ok(Program::bundled(name))
        }
        _ => Err(at_path(path)("there is no such file")),
    }
}

fn class(path: &Path, file: &str) -> Result<Vec<Program>, String> {
    let hand_ins = read_class(path, &[], &[file.to_owned()])?;
    let program = |hand_in| {
        Program::from_hand_in(hand_in, file).map_err(|why| leave_out(&hand_in.name, &why)).ok()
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
