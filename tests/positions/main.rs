//! Makes the positions of `arena --perfect`, and labels them with the solver `connect-four-ai`.
//!
//! ```sh
//! cargo run --release --example positions > new.txt
//! mv new.txt src/teaching/arena/rating/positions.txt
//! ```

use std::collections::HashSet;
use std::ops::RangeInclusive;

use connect_four_ai::{Position, Solver};
use fastrand::Rng;

const SEED: u64 = 4;
/// How many pieces a position has in the opening, the middle game and the end game.
const PHASES: [RangeInclusive<usize>; 3] = [4..=14, 15..=25, 26..=36];
const POSITIONS_IN_A_PHASE: usize = 400;
/// How often the last move is made without looking, which may leave a win in one.
const CARELESSNESS: f64 = 0.1;
const HEADING: &str = "\
# Made by tests/positions/main.rs, and labelled by the solver connect-four-ai.
# A line has the columns played so far, X first, and then a score for a move in each column.
# 0 is a draw. A win scores 22 less the pieces that the winner uses, and a loss the negative
# of that. A dot is a full column.";

fn main() {
    let (mut random, mut solver) = (Rng::with_seed(SEED), Solver::new());
    let (mut seen, mut lines) = (HashSet::new(), Vec::new());
    for (phase, lengths) in PHASES.into_iter().enumerate() {
        while lines.len() < (phase + 1) * POSITIONS_IN_A_PHASE {
            let length = random.usize(lengths.clone());
            let Some((moves, position)) = play(length, &mut random) else { continue };
            // A position and its mirror image have the same key.
            if seen.insert(position.get_key()) {
                let scores = solver.get_all_move_scores(&position);
                lines.extend(choice_matters(&scores).then(|| line(&moves, &scores)));
                eprint!("\r{} positions", lines.len());
            }
        }
    }
    // So that any run of them is a fair sample.
    random.shuffle(&mut lines);
    println!("{HEADING}\n{}", lines.join("\n"));
}

/// A game between two who move at random, but avoid a loss in one move. `None` if it ends first.
fn play(length: usize, random: &mut Rng) -> Option<(String, Position)> {
    let (mut moves, mut position) = (String::new(), Position::new());
    while moves.len() < length {
        let is_careless = moves.len() + 1 == length && random.f64() < CARELESSNESS;
        let after = |column| {
            let mut next = position;
            next.play(column);
            (column, next)
        };
        let options =
            (0..Position::WIDTH).filter(|&column| position.is_playable(column)).map(after);
        let options = options.filter(|(_, next)| is_careless || !next.can_win_next());
        let (column, next) = random.choice(options.collect::<Vec<_>>())?;
        moves += &column.to_string();
        position = next;
    }
    Some((moves, position))
}

/// Whether at most half of the moves keep the result.
fn choice_matters(scores: &[Option<i8>]) -> bool {
    let results: Vec<i8> = scores.iter().flatten().map(|score| score.signum()).collect();
    let best = results.iter().max();
    2 * results.iter().filter(|result| Some(*result) == best).count() <= results.len()
}

fn line(moves: &str, scores: &[Option<i8>]) -> String {
    let words = scores.iter().map(|score| score.map_or(".".into(), |score| score.to_string()));
    format!("{moves} {}", words.collect::<Vec<_>>().join(" "))
}
