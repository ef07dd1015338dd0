//! `courselisp arena`.

use crate::workspace::{Workspace, project_file};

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

#[test]
fn a_class_plays_confined_and_no_bundled_file_stands_in() {
    let workspace = Workspace::new();
    let writes = "(ignore-errors (with-open-file (s \"table.csv\" :direction :output) (print 1 s)))
                  (with-open-file (s \"made\" :direction :output) (print 1 s))
                  (defun static (board player) (print board) 0)";
    for (name, text) in [
        ("good", project_file("lisp/q1.lisp").as_str()),
        ("writes", writes),
        ("borrows", "(load 'c4-array)"),
        ("errs", "(defun static (board player) (car 5))"),
        ("blank", ""),
    ] {
        workspace.write(&format!("q1/{name}/q1.lisp"), text);
    }
    let table = standings(&workspace, "q1 --depths 2 --games 4");
    let mut names: Vec<&str> = table.iter().map(|row| row[0].as_str()).collect();
    names[1..].sort();
    assert_eq!(names, ["good", "random", "writes"]);
    let report = workspace.expect(0, "arena q1 --depths 1 --games 2").stdout;
    for phrase in ["borrows does not play: q1.lisp defines no", "errs does not play", "is empty"] {
        assert!(report.contains(phrase), "{report}");
    }
    assert!(!workspace.path("made").exists());
}

#[test]
fn each_meets_as_many_as_asked_and_a_file_brings_those_that_it_loads() {
    let workspace = Workspace::new();
    workspace.write("mine/a.lisp", "(load \"lib/b\")").write("mine/lib/b.lisp", "(load 'q1)");
    let table = standings(&workspace, "mine/a q1 --depths 1-3 --games 2 --opponents 2");
    assert!(
        table.len() == 7 && table.iter().all(|row| row[2] == "4" && row[6] == "0"),
        "{table:?}"
    );
}
