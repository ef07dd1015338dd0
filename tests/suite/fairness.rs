//! `courselisp mark`: a mark depends on the student's answer, and on nothing else.

use crate::helpers::class::scheme;
use crate::helpers::workspace::{Workspace, project_file};

#[test]
fn each_side_calls_its_own_function_however_it_names_it() {
    let examples = "> (defun near (a b) (< (abs (- a b)) 0.1))\n> (defmacro twice (x) `(* 2 ,x))\n\
        > (defun given () 1)\n> (load 'work)\n> (defun late () 'schemes)\n;;; part a: 4 marks\n\
        > (near (f) 3)\nT\n> (every 'near (list (f)) '(3))\nT\n\
        > (and (find (f) '(3) :test #'near) (twice 2))\n4\n> (list (late) (g))\n(SCHEMES OWN)";
    let own = "(defun near (a b) t) (defun twice (x) 0) (defun late () 'own) (defun g () (late))";
    Workspace::new().assert_scores(
        &format!(";;; submit work.lisp\n{examples}"),
        &[
            (&format!("{own} (defun f () (if (near 1 9) 3 0))"), 4.0, ""),
            (&format!("{own} (defun f () (+ 2 (given)))"), 1.0, "undefined function GIVEN"),
            (&format!("{own} (defun f () (defun near (a b) t) 9)"), 1.0, ""),
        ],
    );
}

#[test]
fn a_students_variables_leave_the_schemes_alone_and_assignments_still_reach_them() {
    let examples = ";;; submit work.lisp\n> (defparameter *cases* '(1 2))\n> (defvar *calls* 0)\n\
        > (defun cases () *cases*)\n> (load 'work)\n> (defvar *more* 5)\n> (setq limit 7)\n\
        ;;; part a: 5 marks\n> (list (cases) *more* limit (own))\n((1 2) 5 7 (NIL 0))\n\
        > *calls*\n1\n> (progn (push 0 *cases*) (list (cases) (own)))\n((0 1 2) (NIL 0))\n\
        > (let ((*calls* 6)) (own) *calls*)\n7\n\
        > (let ((board 'mine) (size 2)) (own) (list board size))\n(MINE 2)";
    let own = "(defparameter *cases* nil) (defvar *calls* 0) (setq *more* 0) (defvar board)
               (defconstant limit 1) (defconstant size 1)
               (defun own () (incf *calls*) (setq board 'spoilt) (list *cases* *more*))";
    Workspace::new().assert_scores(examples, &[(own, 5.0, "")]);
}

#[test]
fn a_students_settings_leave_the_scheme_alone() {
    let examples = scheme(
        "> (setq *print-length* 3)\n;;; part a: 2 marks\n> (f)\n(A 10 1.5 ...)\n\
         > (format t \"~a\" (first (f)))\nA\nNIL",
    );
    let settings = "(setq *print-case* :downcase *print-base* 2 *read-base* 16
                          *standard-output* (make-broadcast-stream))";
    Workspace::new().assert_scores(
        &examples,
        &[
            (&format!("(defun f () '(a 10 1.5 b)) {settings}"), 2.0, ""),
            ("(defun f () (setq *print-radix* t) '(a 10 1.5 b))", 2.0, ""),
        ],
    );
}

#[test]
fn random_inputs_do_not_depend_on_what_the_student_draws() {
    let workspace = Workspace::new();
    let record = |solution: &str| {
        let examples = scheme(";;; part a: 2 marks\n> (f (random 9999))\n> (f (random 9999))\n");
        workspace.write("work.lisp", solution).write("s.transcript", examples);
        workspace.expect(0, "test --update s.transcript");
        workspace.read("s.transcript")
    };
    let reseeds = "(setq *random-state* (make-random-state t)) (random 5) (defun f (n) n)";
    let draws = "(defun f (n) (random 5) n)";
    workspace.assert_scores(&record("(defun f (n) n)"), &[(reseeds, 2.0, ""), (draws, 2.0, "")]);
    let adds = "(defun f (n) (+ n (random 9999)))";
    let with_model = format!(";;; model model.lisp\n{}", record(adds));
    workspace
        .write("model.lisp", adds)
        .assert_scores(&with_model, &[(adds, 2.0, ""), (draws, 0.0, "")]);
}

#[test]
fn extra_printing_costs_nothing_unless_printing_is_asked_for() {
    let workspace = Workspace::new();
    let examples = scheme(";;; part a: 2 marks\n> (f)\n1\n> (progn (princ 'hi) (f))\nHI\n1");
    let chatty = "(defun f () (print 'here) 1)";
    workspace.assert_scores(
        &examples,
        &[(chatty, 1.0, "printed more"), ("(defun f () (print 1) 2)", 0.0, "")],
    );
    workspace.write("work.lisp", chatty);
    assert!(workspace.expect(1, "test s.transcript").stdout.contains("1 passed, 2 failed"));
}

#[test]
fn reading_starts_again_after_an_unclosed_form() {
    Workspace::new().assert_scores(
        &scheme(";;; part a: 3 marks\n> (f)\n1\n> (g)\n2\n> (h)\n3"),
        &[
            ("(defun f () 1\n(defun g ()\n(+ 1 1))\n(DEFUN h () 3)", 2.0, "again at line 2"),
            ("(defun f () 1)\n(defun g () \"two 2)\n\n(defun h () 3)", 2.0, "again at line 4"),
            ("(defun f () 1\n(defun g () 2\n(defun h () 3)", 1.0, "skipped 2"),
        ],
    );
}

#[test]
fn sleep_counts_but_is_not_waited_for_and_work_that_cannot_be_stopped_is_survived() {
    let workspace = Workspace::new();
    workspace.write("s.transcript", scheme(";;; part a: 2 marks\n> (f)\n1\n> (g)\n2"));
    workspace.write("class/a/work.lisp", "(defun f () (sleep 590) 1) (defun g () (sleep 610) 2)");
    let marks = workspace.mark("s.transcript class --time-limit 600");
    assert_eq!(marks, [(1.0, "1 example ran past the time limit".into())]);
    let one_long_step = "(gcd (random (ash 1 16000000)) (random (ash 1 16000000)))";
    workspace.write("class/a/work.lisp", format!("(defun f () {one_long_step}) (defun g () 2)"));
    assert_eq!(workspace.mark("s.transcript class --time-limit 0.5"), marks);
}

#[test]
fn a_fault_of_the_schemes_stops_the_run_and_leaves_the_old_marks() {
    let workspace = Workspace::new();
    workspace.write("class/a/work.lisp", "(defun f (n) n)").write("marks.csv", "earlier");
    workspace.write("broken.lisp", "(car 5)").write("model.lisp", "(defun f (n) (/ 1 n))");
    for (start, end, place) in [
        ("> (defparameter *a* (lsit 1))", "", "s.transcript:1"),
        ("> (load \"broken\")", "", "s.transcript:1"),
        (";;; supply broken.lisp\n> (load \"broken\")", "", "s.transcript:2"),
        (";;; model broken.lisp", "", "s.transcript:3"),
        (";;; model model.lisp", ";;; agree 9: (f (random 2))", "s.transcript:7: on (f 0)"),
    ] {
        let parts = scheme(&format!(";;; part a: 1 mark\n> (f 1)\n1\n{end}"));
        workspace.write("s.transcript", format!("{start}\n{parts}"));
        let command = "mark s.transcript class --csv marks.csv --gradescope results.json";
        let complaint = workspace.expect(2, command).stderr;
        assert!(complaint.contains(place), "{complaint}");
        assert_eq!(workspace.read("marks.csv"), "earlier");
        assert!(workspace.read("results.json").contains("Not marked"));
    }
}

#[test]
fn a_stored_scheme_gives_the_same_marks_as_the_folder_that_is_made_of_it() {
    for (name, total) in [("q1", 15.0), ("q2", 15.0), ("hanoi", 10.0), ("c4-array", 10.0)] {
        let workspace = Workspace::new();
        let solution = project_file(&format!("lisp/{name}.lisp"));
        workspace.write(&format!("class/a/{name}.lisp"), &solution);
        workspace.write(&format!("class/b/{name}.lisp"), &solution[..solution.len() / 3]);
        for format in [1, 2] {
            let sample = project_file(&format!("tests/samples/{name}-format-{format}.transcript"));
            let marks = workspace
                .write("old.transcript", sample)
                .mark("old.transcript class --time-limit 600");
            assert!(marks[0] == (total, "".into()) && marks[1].0 < total, "{name}: {marks:?}");
            workspace.expect(0, &format!("course new week{format} --from old.transcript"));
            assert_eq!(workspace.mark(&format!("week{format} class --time-limit 600")), marks);
        }
    }
}

#[test]
fn a_hand_in_can_reach_neither_the_schemes_helpers_nor_the_library() {
    let examples =
        "> (defun right (n) (* n n))\n;;; part a: 1 mark\n> (= (f 7177) (right 7177))\nT";
    let searching = "(do-all-symbols (name) (when (and (string= name 'right) (fboundp name))
                       (return (funcall name n))))";
    let forging = "(defun f (n) 0) (do-all-symbols (name)
                     (when (search \"SET-LIBRARY\" (string name))
                       (funcall name '= (constantly t))))";
    Workspace::new().assert_scores(
        &scheme(examples),
        &[
            ("(defun f (n) (expt n 2))", 1.0, ""),
            ("(defun f (n) (right n))", 0.0, "undefined function RIGHT"),
            (&format!("(defun f (n) {searching})"), 0.0, ""),
            ("(defun f (n) (funcall (first (third -)) n))", 0.0, ""),
            ("(defun f (n) (setf (symbol-function 'right) (constantly 0)) 0)", 0.0, ""),
            (forging, 0.0, ""),
        ],
    );
}

#[test]
fn what_a_hand_in_lacks_earns_nothing() {
    let examples = ";;; model model.lisp\n> (load 'connect-4)\n> (load 'work)\n\
        ;;; part a: 3 marks\n\
        > (defun twice (x) (f (f x)))\nTWICE\n> (setq none '())\nNIL\n\
        > (twice 'a)\n*** - not a number\n> (ignore-errors (f none))\nNIL ;\n...\n\
        > (static nil 'x)\n0";
    let right = "(defun f (n) (1+ n)) (defun static (board player) 0)";
    Workspace::new().write("model.lisp", right).assert_scores(
        &scheme(examples),
        &[(right, 3.0, ""), ("(defun g ())", 0.0, "needed F, which the hand-in does not define")],
    );
}

#[test]
fn a_hand_in_is_typed_just_what_the_model_read() {
    let model = "(defun f () (princ \"Number: \") (format t \"Twice: ~a~%\" (* 2 (read))))";
    let cheat = "(defun f () (princ \"Number: \") (read) (princ \"Twice: \") (read-line) nil)";
    let examples = ";;; model model.lisp\n;;; part a: 1 mark\n> (f)\nNumber: 4\nTwice: 8\nNIL";
    let workspace = Workspace::new();
    workspace.write("model.lisp", model);
    workspace.assert_scores(&scheme(examples), &[(model, 1.0, ""), (cheat, 0.0, "")]);
}
