//! Where a report says that a wrong value came from, and where it must not guess.

use crate::helpers::workspace::{Finished, Workspace};

fn report(program: &str) -> String {
    Workspace::new().write("p.lisp", program).expect(1, "p.lisp").stderr
}

#[test]
fn a_wrong_value_is_followed_to_where_it_began() {
    for (program, words) in [
        (
            "(defun sum (l) (cond ((null l) nil) (t (+ (car l) (sum (cdr l)))))) (sum '(1 2))",
            "in (SUM NIL), the COND on line 1 gives NIL because (null l) is true",
        ),
        ("(defun f (l) (if l 1)) (+ 1 (f nil))", "the IF on line 1 gives NIL because its test"),
        ("(defun f (x &optional y) (+ x y)) (f 1)", "Y on line 1 is NIL because the call leaves"),
        (
            "(defun f (&key depth) (> depth 1)) (f :depth (position 'z '(a b)))",
            "because it does not find Z",
        ),
        (
            "(defun good (l) (let ((n 0)) (dolist (x l n) (incf n x))))
             (defun bad (l) (let ((n 0)) (dolist (x l) (incf n x))))
             (+ (good '(1)) (bad '(1)) (good '(1)))",
            "the NIL comes from (bad '(1))",
        ),
        (
            "(defun score (m) (case m (a 1))) (apply #'max (mapcar #'score '(a b)))",
            "in SCORE, the CASE on line 1 gives NIL if none",
        ),
        (
            "(defstruct node cost) (sort (list (make-node) (make-node)) #'< :key #'node-cost)",
            "the slot COST",
        ),
        ("(flet ((f (x) (when x 1))) (+ 1 (f nil)))", "the WHEN on line 1 gives NIL because"),
        ("(defun f (l) (* 2 (third l))) (f '(1 2))", "(1 2) has only 2 elements"),
        ("(defun f (q) (+ 1 (pop q))) (f nil)", "(pop q) on line 1 gives NIL if the list is empty"),
        ("(let ((a (make-array 2))) (1+ (aref a 0)))", ":initial-element"),
        ("(defun add (l x) (cons l x)) (mapcar #'print (add '(1) 3))", "gives a dotted list"),
        ("(defun f (n) (let ((x 'n)) (* x 2))) (f 2)", "(let ((x n))"),
    ] {
        let report = report(program);
        assert!(report.contains(words), "{program}\n{report}");
    }
}

#[test]
fn a_function_that_has_changed_its_own_test_is_not_misjudged() {
    let report = report(
        "(defvar *seen* nil)
         (defun visit (n) (unless (member n *seen*) (push n *seen*) (format t \"~a\" n)))
         (+ 1 (visit 'a))",
    );
    assert!(report.contains("the NIL comes from (visit 'a)"), "{report}");
    assert!(!report.contains("UNLESS"), "{report}");
}

#[test]
fn looking_for_the_cause_runs_nothing_again() {
    let program = "(defmacro loud (form) (princ 'expanded) form)
                   (defun same (a b) (princ 'compared) (eql a b))
                   (defun f (k) (princ 'called) (loud (cdr (assoc k '((1 . 2)) :test #'same))))
                   (+ 1 (loud (f 3)))";
    let finished = Workspace::new().write("p.lisp", program).expect(1, "p.lisp");
    assert_eq!(finished.stdout, "EXPANDEDEXPANDEDCALLEDCOMPARED\n");
}

#[test]
fn a_report_has_the_values_of_the_forms_variables_and_no_others() {
    let report = report(
        "(defvar *base* 10)
         (defun f (list other) (dolist (item list) (+ item *base* (length (list 'other)))))
         (f '(1 two) 5)",
    );
    assert!(report.contains("Values: ITEM = TWO, *BASE* = 10\n"), "{report}");
}

#[test]
fn a_loops_variable_has_no_value_before_its_first_turn() {
    let report = report("(defun f (a) (list (list 1 2)) (loop for x in a collect x)) (f 5)");
    assert!(report.contains("Values: A = 5\n"), "{report}");
}

#[test]
fn under_emacs_each_place_starts_its_line() {
    let workspace = Workspace::new();
    workspace.write("p.lisp", "(defun f (x y)\n  (car x))\n(f 1 2)");
    let run = |words: &[&str]| Finished::of(workspace.command().env("TERM", "dumb").args(words));
    let report = run(&["p.lisp"]).stderr;
    assert!(report.contains("\np.lisp:2:3: error: CAR: 1 is not a list\n"), "{report}");
    assert!(report.contains("\np.lisp:3:1: note: top level\n"), "{report}");
    assert!(run(&["check", "p.lisp"]).stderr.starts_with("p.lisp:1:13: warning: variable Y"));
}
