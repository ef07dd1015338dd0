//! Where a report says that a wrong value came from, and where it must not guess.

use crate::helpers::workspace::{Finished, Workspace};

fn report(program: &str) -> String {
    Workspace::new().write("p.lisp", program).expect(1, "p.lisp").stderr
}

/// The sentences of the cause, on one line.
fn cause(program: &str) -> String {
    let report = report(program);
    let lines = report.lines().skip_while(|line| !line.starts_with("Cause: ")).enumerate();
    let lines = lines.take_while(|(index, line)| *index == 0 || line.starts_with("       "));
    let sentences: Vec<&str> = lines.map(|(_, line)| line.trim()).collect();
    sentences.join(" ").replace("Cause: ", "")
}

/// `causes.txt` has a program on one line, and on the next some words of its cause.
#[test]
fn a_wrong_value_is_followed_to_where_it_began() {
    let lines: Vec<&str> = include_str!("causes.txt").lines().collect();
    let mut wrong = Vec::new();
    for [program, words] in lines.as_chunks().0 {
        let cause = cause(program);
        if !cause.contains(words.trim()) {
            wrong.push(format!("{program}\n    {cause}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_test_is_described_as_it_was_and_not_as_it_has_become() {
    let cause = cause(
        "(defvar *mode* 'on)
         (defun price () (cond ((eq *mode* 'off) nil) ((eq *mode* 'on) (setq *mode* 'off) nil)))
         (+ 1 (price))",
    );
    assert!(cause.contains("it is written in (cond") && !cause.contains("because"), "{cause}");
}

#[test]
fn arguments_that_have_been_changed_since_are_not_shown() {
    let program = "(defun size (l) (when (cddr l) 3))
                   (let* ((l (list 1 2)) (n (size l))) CHANGE (+ n 1))";
    assert!(cause(&program.replace("CHANGE", "")).contains("in (SIZE (1 2)), the WHEN"));
    assert!(cause(&program.replace("CHANGE", "(setf (car l) 9)")).contains("in SIZE, the WHEN"));
}

#[test]
fn one_of_two_equal_values_is_not_taken_for_the_other() {
    let definitions = "(defun a () nil) (defun b () nil) (defstruct p x y)\n";
    for (form, wanted) in [
        ("(let ((l (list (a) (b)))) (1+ (second l)))", "(b)"),
        ("(let ((p (make-p :x (a) :y (b)))) (1+ (p-x p)))", "(a)"),
        ("(let ((v (vector 1 2))) (setf (aref v 0) (a) (aref v 1) (b)) (1+ (aref v 0)))", "(A)"),
        ("(labels ((f (x n) (if (> n 0) (progn (f (b) 0) (1+ x))))) (f (a) 1))", "(a)"),
    ] {
        let cause = cause(&format!("{definitions}{form}")).to_lowercase();
        let unwanted = if wanted == "(b)" { "in (a)" } else { "in (b)" };
        assert!(!cause.is_empty() && !cause.contains(unwanted), "{form}: {cause}");
    }
}

#[test]
fn only_the_end_of_a_long_run_is_recorded() {
    let cause = cause(
        "(defun count-up (n) (let ((sum 0)) (dotimes (i n) (incf sum i))))
         (+ 1 (count-up 200000))",
    );
    assert!(
        cause.ends_with("in COUNT-UP, the DOTIMES on line 1 gives NIL because it runs to its end")
    );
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
