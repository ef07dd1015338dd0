//! `courselisp arena`.

use crate::helpers::workspace::{Workspace, project_file};

/// The table of a tournament, without the times.
fn standings(workspace: &Workspace, arguments: &str) -> Vec<Vec<String>> {
    workspace.expect(0, &format!("arena --time-limit 600 --csv table.csv {arguments}"));
    workspace.read_csv("table.csv").into_iter().skip(1).map(|row| row[..11].to_vec()).collect()
}

#[test]
fn a_seed_fixes_the_games_and_a_deeper_search_wins_more() {
    let workspace = Workspace::with_solutions();
    let table = standings(&workspace, "q1.lisp --depths 1,3");
    let order: Vec<String> = table.iter().map(|row| row[..3].join(" ")).collect();
    assert_eq!(order, ["q1.lisp 3 40", "q1.lisp 1 40", "random  40"]);
    assert_eq!(standings(&workspace, "q1.lisp --depths 1,3 --jobs 1"), table);
    assert_ne!(standings(&workspace, "q1.lisp --depths 1,3 --seed 2"), table);
}

#[test]
fn copies_of_the_courses_files_in_the_folder_play_as_the_bundled_ones_do() {
    let (alone, with_copies) = (Workspace::with_solutions(), Workspace::new());
    with_copies.expect(0, "course copy --solutions .");
    let arguments = "q1.lisp --depths 2 --games 4";
    assert_eq!(standings(&with_copies, arguments), standings(&alone, arguments));
}

#[test]
fn the_array_board_plays_exactly_as_the_list_board() {
    let table =
        standings(&Workspace::with_solutions(), "q1.lisp c4-array.lisp --depths 2 --games 6");
    assert_eq!(table[0][1..], table[1][1..]);
}

#[test]
fn an_entrant_that_errs_or_overruns_forfeits() {
    let workspace = Workspace::with_solutions();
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
    let workspace = Workspace::with_solutions();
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
    let unloaded = "borrows does not play: q1.lisp gave an error as it loaded";
    for phrase in [unloaded, "errs does not play", "is empty"] {
        assert!(report.contains(phrase), "{report}");
    }
    assert!(!workspace.path("made").exists());
}

#[test]
fn each_meets_as_many_as_asked_and_a_file_brings_those_that_it_loads() {
    let workspace = Workspace::with_solutions();
    workspace
        .write("mine/a.lisp", "(load \"lib/b\")")
        .write("mine/lib/b.lisp", project_file("lisp/q1.lisp"));
    let table = standings(&workspace, "mine/a q1 --depths 1-3 --games 2 --opponents 2");
    assert!(
        table.len() == 7 && table.iter().all(|row| row[2] == "4" && row[6] == "0"),
        "{table:?}"
    );
}

#[test]
fn saved_games_replay_and_each_move_can_be_explained() {
    let workspace = Workspace::with_solutions();
    let options = "--depths 2 --games 2 --time-limit 600 --save games.csv --html chart.html";
    let report = workspace.expect(0, &format!("arena q1.lisp {options}")).stdout;
    assert!(report.contains("95% interval") && workspace.read("chart.html").contains("<svg"));
    let list = workspace.expect(0, "arena --replay games.csv").stdout;
    assert_eq!(list.matches("q1.lisp at depth 2").count(), 2, "{list}");

    // The model is X in the first game. After the opening, `why` must choose what it played.
    let replay = workspace.expect(0, "arena --replay games.csv --game 1").stdout;
    let side = if replay.contains("X is q1.lisp") { "X plays " } else { "O plays " };
    let moves = replay.lines().filter_map(|line| line.split_once(side)?.1.split_once("   "));
    let (columns, forms): (Vec<_>, String) = moves.filter(|step| step.1.starts_with('(')).unzip();
    let setting = "(load 'minimax) (load 'explain) (setq *max-depth* 2)";
    let shown = workspace.write("w.lisp", format!("{setting} {forms}")).expect(0, "w.lisp").stdout;
    let chosen = shown.lines().filter(|line| line.ends_with("<- chosen"));
    assert_eq!(Vec::from_iter(chosen.filter_map(|line| line.split_whitespace().next())), columns);
    assert!(!columns.is_empty());
}

#[test]
fn games_that_an_earlier_release_saved_still_replay() {
    let workspace = Workspace::with_solutions();
    let sample = project_file("tests/samples/arena-games.csv");
    let replay = workspace.write("g.csv", &sample).expect(0, "arena --replay g.csv --game 2");
    assert!(replay.stdout.ends_with("Result: O wins\n"), "{}", replay.stdout);
    assert!(workspace.expect(2, "arena --replay g.csv --game 3").stderr.contains("no game 3"));
    workspace.write("g.csv", sample.replace("0 1 0 1", "0 1 9 1"));
    assert!(workspace.expect(2, "arena --replay g.csv --game 1").stderr.contains("(9) is illegal"));
}
