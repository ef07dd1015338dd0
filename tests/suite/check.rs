//! `courselisp check`.

use crate::helpers::workspace::{Workspace, project_path};

const FAULTY: &str = "\
(load \"helpers\")
(print 'ran)
(defun area (width height unused)
  (let (total 0) total)
  (doubel (twice width height) *scale*))
";

#[test]
fn each_kind_of_mistake_is_found_where_it_is() {
    let workspace = Workspace::new();
    workspace
        .write("helpers.lisp", "(defun double (x) (* 2 x)) (defun twice (x) (double x))")
        .write("main.lisp", FAULTY);
    let finished = workspace.expect(1, "check main.lisp");
    assert_eq!(finished.stdout, "");
    for (message, place) in [
        ("variable UNUSED is never used", "3:27"),
        ("illegal variable specification", "4:8"),
        ("undefined function DOUBEL", "5:3"),
        ("TWICE: too many arguments", "5:11"),
        ("undefined variable *SCALE*", "5:32"),
    ] {
        let is_reported = |problem: &str| {
            problem.contains(message) && problem.contains(&format!("main.lisp:{place}"))
        };
        assert!(finished.stderr.split("\n\n").any(is_reported), "{message}\n{}", finished.stderr);
    }
    assert!(finished.stderr.ends_with("4 errors, 1 warning\n"), "{}", finished.stderr);
}

#[test]
fn warnings_alone_do_not_fail() {
    let workspace = Workspace::new();
    assert!(
        workspace
            .write("f.lisp", "(defun f (x) 1)")
            .expect(0, "-c f.lisp")
            .stderr
            .contains("0 errors, 1 warning")
    );
}

#[test]
fn definitions_may_come_in_any_order() {
    let program = "(defun main ()
                     (setq count 0) (while (< count 3) (with ((n 1)) (incf count n))) (later *x*))
                   (defmacro while (test &body body) `(loop (unless ,test (return)) ,@body))
                   (defmacro with (bindings &body body) `(let ,bindings ,@body))
                   (defun later (x) (let ((*x* x)) (point-x (make-point))))
                   (defvar *x* 1)
                   (defstruct point x)";
    assert_eq!(Workspace::new().write("f.lisp", program).expect(0, "check f.lisp").stderr, "");
}

#[test]
fn correct_programs_get_no_errors() {
    for entry in std::fs::read_dir(project_path("benches/programs")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "lisp") {
            assert_eq!(Workspace::new().run(&["check", path.to_str().unwrap()]).stderr, "");
        }
    }
}

#[test]
fn one_undefined_name_is_one_error_which_lists_its_other_lines() {
    let calls = "(tally 1)\n".repeat(9);
    let report = Workspace::new().write("a.lisp", calls).expect(1, "check a.lisp").stderr;
    assert!(report.contains("It is also used on lines 2, 3, 4, 5, 6 and 3 more."), "{report}");
    assert!(report.ends_with("1 error, 0 warnings\n"), "{report}");
}

#[test]
fn a_name_that_a_neighbouring_file_defines_is_traced_to_it() {
    let workspace = Workspace::new();
    workspace.write("a.lisp", "(tally *rows*)").write("notes.lisp", "; (defun tally (x) x)");
    workspace.write("util.lisp", "(defun tally (x) x) (defvar *rows* 6)");
    let report = workspace.expect(1, "check a.lisp").stderr;
    assert_eq!(report.matches("it is defined in util.lisp, which is not loaded").count(), 2);
}
