//! `courselisp arena`.

use crate::workspace::Workspace;

/// The table of a tournament, without the times.
fn standings(workspace: &Workspace, arguments: &str) -> Vec<Vec<String>> {
    workspace.expect(0, &format!("arena --time-limit 600 --csv table.csv {arguments}"));
    workspace.read_csv("table.csv").into_iter().skip(1).map(|row| row[..11].to_vec()).collect()
}

#[test]
fn a_seed_fixes_the_games_and_a_deeper_search_wins_more() {
    let workspace = Workspace::new();
    let table = standings(&workspace, "q1.lisp --depths 1,3");
    let order: Vec<String> = table.iter().map(|row| row[..3].join(" ")).collect();
    assert_eq!(order, ["q1.lisp 3 40", "q1.lisp 1 40", "random  40"]);
    assert_eq!(standings(&workspace, "q1.lisp --depths 1,3 --jobs 1"), table);
    assert_ne!(standings(&workspace, "q1.lisp --depths 1,3 --seed 2"), table);
}

#[test]
fn the_array_board_plays_exactly_as_the_list_board() {
    let table = standings(&Workspace::new(), "q1.lisp c4-array.lisp --depths 2 --games 6");
    assert_eq!(table[0][1..], table[1][1..]);
}

#[test]
fn an_entrant_that_errs_or_overruns_forfeits() {
    let workspace = Workspace::new();
    workspace.write("errs.lisp", "(defun static (board player) (error \"no idea\"))");
    workspace.write("loops.lisp", "(defun static (board player) (loop))");
    workspace.write("unclosed.lisp", "(defun static (board player)");
    for (file, reason) in
        [("errs", "no idea"), ("loops", "time limit"), ("unclosed", "while loading")]
    {
        let limit = if file == "loops" { 1 } else { 600 };
        let report = workspace
            .expect(0, &format!("arena {file}.lisp --games 2 --time-limit {limit}"))
            .stdout;
        assert!(report.contains("forfeited 2 games") && report.contains(reason), "{report}");
    }
    assert!(workspace.expect(2, "arena missing.lisp").stderr.contains("missing.lisp"));
}
