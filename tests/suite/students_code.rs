//! The student's code is what runs: nothing that is bundled stands in for it or replaces it.

use crate::helpers::workspace::{Workspace, project_file};

/// Moves that lose against any opponent that looks ahead, and then the end of the game.
const CARELESS_GAME: &str = "(play)\n0\n0\n0\n1\n6\n6\n6\n5\n5\n5\n1\n1\n:quit\n";

#[test]
fn a_missing_solution_is_an_error_wherever_it_is_named() {
    let workspace = Workspace::new();
    workspace.write("q2.transcript", "> (load 'q2)\nT\n> (filter '(a b) '(b))\n(A)\n");
    for command in ["q1.lisp", "check q1.lisp", "test q2.transcript", "arena q1.lisp"] {
        let finished = workspace.run(&command.split(' ').collect::<Vec<_>>());
        assert_ne!(finished.status, 0, "{command}");
    }
    assert!(workspace.type_in("(load 'hanoi)").contains("courselisp course"));
}

#[test]
fn the_error_names_the_file_that_was_probably_meant() {
    for misplaced in ["q1.lisp.txt", "Q1.txt", "week-3/q1.lisp"] {
        let workspace = Workspace::new();
        workspace.write(misplaced, "(print 1)").write("main.lisp", "(load 'q1)");
        let report = workspace.expect(1, "main.lisp").stderr.replace('\\', "/");
        assert!(report.contains(misplaced), "{report}");
    }
}

#[test]
fn the_solutions_are_written_on_request_and_found_in_a_folder_named_lisp() {
    let workspace = Workspace::new();
    workspace.expect(0, "course copy --solutions lisp");
    assert_eq!(workspace.read("lisp/q2.lisp").replace("\r\n", "\n"), project_file("lisp/q2.lisp"));
    assert!(workspace.type_in("(load 'q2)\n(filter '(a b c) '(b))").contains("(A C)"));
}

#[test]
fn the_built_in_opponent_makes_the_solutions_moves_and_defines_none_of_its_functions() {
    let left = "(list :left (remove-if-not 'fboundp '(get-element getline board-value won?)))";
    let typed = format!("(load 'minimax)\n{CARELESS_GAME}{left}");
    let alone = Workspace::new().type_in(&typed);
    assert!(alone.contains("I win") && alone.contains("(:LEFT (WON?))"), "{alone}");

    let with_solution = Workspace::with_solutions().type_in(&typed);
    let boards = |shown: &str| -> Vec<String> {
        shown.lines().filter(|line| line.starts_with('|')).map(String::from).collect()
    };
    assert_eq!(boards(&alone), boards(&with_solution));
}

#[test]
fn bundled_files_keep_the_students_definitions() {
    let workspace = Workspace::new();
    workspace.write(
        "main.lisp",
        "(defun static (board player) 42)
         (defun minimax (sticks) (list :mine sticks))
         (defun deep-enough (position depth) :mine)
         (load 'connect-4)
         (load 'explain)
         (ignore-errors (why *start* 'x))
         (print (list (static nil nil) (minimax 5) (deep-enough nil 0)))",
    );
    let shown = workspace.expect(0, "main.lisp").stdout;
    assert!(shown.ends_with("(42 (:MINE 5) :MINE) \n"), "{shown}");
}
