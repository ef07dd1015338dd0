//! `courselisp arena --perfect`, and the positions that it ships.

use connect_four_ai::{Position, Solver};

use crate::helpers::workspace::{Workspace, project_file};

/// The named columns of each row of a rating.
fn rate(workspace: &Workspace, arguments: &str, columns: &[&str]) -> (String, Vec<Vec<String>>) {
    let command = format!("arena --perfect --time-limit 600 --csv rating.csv {arguments}");
    let report = workspace.expect(0, &command).stdout;
    let table = workspace.read_csv("rating.csv");
    let place = |name: &&str| table[0].iter().position(|heading| heading == name).unwrap();
    let pick = |row: &Vec<String>| columns.iter().map(|name| row[place(name)].clone()).collect();
    (report, table[1..].iter().map(pick).collect())
}

#[test]
fn a_sample_solved_again_in_the_mirror_has_the_same_scores() {
    let text = project_file("src/teaching/arena/rating/positions.txt");
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    // Those just past the solver's opening book take seconds each.
    let is_quick = |(moves, _): &(&str, &str)| !(8..14).contains(&moves.len());
    let sample = lines.filter_map(|line| line.split_once(' ')).filter(is_quick).take(100);
    let mut solver = Solver::new();
    for (moves, expected) in sample {
        let mut position = Position::new();
        moves.bytes().for_each(|digit| position.play(usize::from(b'6' - digit)));
        let scores = solver.get_all_move_scores(&position).into_iter().rev();
        let words = scores.map(|score| score.map_or(".".into(), |score| score.to_string()));
        assert_eq!(words.collect::<Vec<_>>().join(" "), expected, "after {moves}");
    }
}

#[test]
fn looking_at_the_reply_is_really_better_and_both_beat_a_random_mover() {
    let (report, rows) =
        rate(&Workspace::with_solutions(), "q1.lisp --depths 1,2", &["depth", "score"]);
    let depths = Vec::from_iter(rows.iter().map(|row| row[0].as_str()));
    let scores = Vec::from_iter(rows.iter().map(|row| row[1].parse::<f64>().unwrap()));
    assert_eq!(depths, ["", "1", "2"]);
    assert!(scores.is_sorted() && scores[0] < 1.0 / 3.0, "{scores:?}");
    assert!(report.contains("the second is better"), "{report}");
}

#[test]
fn the_array_board_rates_exactly_as_the_list_board() {
    let (report, rows) =
        rate(&Workspace::with_solutions(), "q1.lisp c4-array.lisp --depths 1", &["score"]);
    assert!(rows[0] == rows[1] && report.contains("no clear difference"), "{report}");
}

#[test]
fn a_mistake_pasted_at_the_prompt_is_made_again() {
    let workspace = Workspace::with_solutions();
    let (report, _) = rate(&workspace, "q1.lisp --depths 2", &[]);
    let (_, mistakes) = report.split_once("paste one:").unwrap();
    workspace.write("w.lisp", format!("(load 'minimax) (load 'explain) {mistakes}"));
    let shown = workspace.expect(0, "w.lisp").stdout;
    let chosen = shown.lines().filter(|line| line.ends_with("<- chosen"));
    let said = mistakes.lines().filter_map(|line| Some(&line.split_once(" plays ")?.1[..1]));
    let said = Vec::from_iter(said);
    assert_eq!(Vec::from_iter(chosen.filter_map(|line| line.split_whitespace().next())), said);
    assert_eq!(said.len(), 3);
}

#[test]
fn an_entrant_that_fails_loses_only_those_positions() {
    let workspace = Workspace::with_solutions();
    let fussy = "(defun static (board player)
                   (with-open-file (s \"made\" :direction :output :if-exists :supersede))
                   (if (sixth (first board)) (error \"too tall\") 0))";
    workspace.write("fussy.lisp", fussy);
    let (report, rows) = rate(&workspace, "fussy.lisp --depths 1", &["failures", "positions"]);
    let [failures, positions] = [0, 1].map(|column| rows[1][column].parse::<u32>().unwrap());
    assert!(0 < failures && failures < positions / 2, "{report}");
    assert!(report.contains("too tall") && !workspace.path("made").exists(), "{report}");
}
