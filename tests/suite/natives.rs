//! The natives against the Lisp that they stand for.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::helpers::workspace::{Workspace, project_file};

/// Runs a program with the natives and without, and returns what both printed.
fn same_either_way(workspace: &Workspace, program: &str) -> String {
    workspace.write("program.lisp", program);
    let (native, lisp) =
        (workspace.expect(0, "program.lisp"), workspace.expect(0, "--no-native program.lisp"));
    assert_eq!(native.stdout, lisp.stdout);
    native.stdout
}

fn board() -> impl Strategy<Value = String> {
    let cell = prop_oneof![60 => Just("nil"), 80 => Just("x"), 60 => Just("o"), 1 => Just("7")];
    let column = prop::collection::vec(cell, 6).prop_map(|cells| format!("({})", cells.join(" ")));
    prop::collection::vec(column, 7).prop_map(|columns| format!("({})", columns.join(" ")))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_boards_get_the_same_answers(
        boards in prop::collection::vec(board(), 1..100),
        is_array: bool,
    ) {
        let (files, prefix) = match is_array {
            true => ("(load 'c4-array)", "#2A"),
            false => ("(load 'connect-4) (load 'q1)", ""),
        };
        let boards: String = boards.iter().map(|board| format!("{prefix}{board}\n")).collect();
        let program = format!(
            "{files} (dolist (b '({boards}))
                       (dolist (p '(x o nil 7)) (print (list (won? b p) (board-value b p)))))"
        );
        prop_assert!(!same_either_way(&Workspace::with_solutions(), &program).is_empty());
    }
}

const SET_UP: &str = "(load 'connect-4) (load 'q1) (defparameter *board* (make-move *start* 'x 3))
                      (princ (board-value *board* 'x))";

#[test]
fn whatever_the_user_changes_is_what_runs() {
    for (change, value) in [
        ("(defun opposite (p) p)", 0),
        ("(defun get-element (board coords) 'x)", 69_000),
        ("(setf (cdr *all-c4-lines*) nil (car *all-c4-lines*) '((3 0) (3 0) (3 0) (0 0)))", 4),
        ("(setq *all-c4-lines* '(((3 0) (3 0))))", 2),
        ("(defun count (item list) 0)", 0),
    ] {
        let printed = same_either_way(
            &Workspace::with_solutions(),
            &format!("{SET_UP} {change} (print (board-value *board* 'x))"),
        );
        assert_eq!(printed, format!("7\n{value} \n"), "{change}");
    }
}

#[test]
fn a_traced_helper_is_seen_to_run() {
    let printed = same_either_way(
        &Workspace::with_solutions(),
        &format!("{SET_UP} (trace line-score) (board-value *board* 'x)"),
    );
    assert_eq!(printed.matches("LINE-SCORE ==>").count(), 69);
}

#[test]
fn an_edited_copy_of_a_bundled_file_is_not_replaced() {
    let workspace = Workspace::with_solutions();
    workspace.write(
        "q1.lisp",
        project_file("lisp/q1.lisp").replace("(0 1 2 4 1000)", "(0 10 20 40 1000)"),
    );
    assert_eq!(same_either_way(&workspace, SET_UP), "70\n");
}

#[test]
fn the_natives_answer_in_place_of_the_lisp() {
    let workspace = Workspace::with_solutions();
    workspace.write("program.lisp", format!("{SET_UP} (won? *board* 'x)"));
    let calls = |flags: &str| workspace.expect(0, &format!("{flags} program.lisp")).stderr;
    assert!(calls("--no-native --profile").contains("GETVAL"));
    assert!(!calls("--profile").contains("GETVAL"));
}
