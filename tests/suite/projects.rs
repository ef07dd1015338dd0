//! Systems, unit tests, and the habits that come from SBCL.

use crate::helpers::workspace::{Workspace, project_file};

/// A workspace with the files of the manual's page, and the report that it shows.
fn from_the_manual() -> (Workspace, String) {
    let (workspace, page) = (Workspace::new(), project_file("docs/projects.md"));
    for name in ["nim.lisp", "nim-test.lisp", "nim.asd"] {
        let (_, block) = page.split_once(&format!("`{name}`:\n\n```lisp\n")).unwrap();
        workspace.write(name, block.split_once("```").unwrap().0);
    }
    let (_, report) = page.split_once("$ courselisp test nim-test.lisp\n").unwrap();
    (workspace, report.split_once("```").unwrap().0.to_owned())
}

#[test]
fn the_manuals_project_fails_as_shown_and_passes_once_it_is_mended() {
    let (workspace, report) = from_the_manual();
    assert_eq!(workspace.expect(1, "test nim-test.lisp").stdout, report);
    assert_eq!(workspace.expect(1, "test .").stdout, report);
    workspace.write("nim.lisp", workspace.read("nim.lisp").replace('3', "4"));
    assert_eq!(workspace.expect(0, "test nim.asd").stdout, "1 example: 1 passed, 0 failed\n");
}

#[test]
fn files_load_after_those_that_they_need_and_again_only_when_they_must() {
    let workspace = Workspace::new();
    let definition = r#"(defsystem "game" :pathname "src/" :depends-on ((:feature :sbcl "nowhere"))
        :components ((:file "c" :depends-on ("inner" "b")) (:file "b" :if-feature :sbcl)
                     (:static-file "notes.txt")
                     (:module "inner" :serial t :components ((:file "a.1") (:file "a.2"))))
        :perform (load-op :after (o c) (princ "!")))"#;
    workspace.write("deep/game.asd", definition);
    for file in ["c", "inner/a.1", "inner/a.2"] {
        workspace.write(&format!("deep/src/{file}.lisp"), format!("(princ \"[{file}]\")"));
    }
    let program = r#"(ql:quickload :game) (asdf:load-system "game")
        (with-open-file (out (asdf:system-relative-pathname :game "src/inner/a.2.lisp")
                             :direction :output :if-exists :supersede)
          (print '(princ "[new]") out))
        (require :game)"#;
    let printed = workspace.write("main.lisp", program).expect(0, "main.lisp").stdout;
    assert_eq!(printed, "[inner/a.1][inner/a.2][c]![new][c]!\n");
}

#[test]
fn what_is_missing_circular_or_left_out_is_named() {
    let workspace = Workspace::new();
    workspace.write("ring.asd", r#"(defsystem "ring" :depends-on ("ring"))"#);
    workspace.write("odd.asd", r#"(defsystem "odd" :class :package-inferred-system)"#);
    for (form, wanted) in [
        ("(ql:quickload :nowhere)", "~/common-lisp/"),
        ("(asdf:load-system :ring)", "depends on itself"),
        ("(asdf:load-system :odd)", "unsupported"),
        ("(uiop:run-program \"ls\")", "RUN-PROGRAM is unsupported"),
        ("(cd \"nowhere\")", "does not exist"),
    ] {
        let report = workspace.write("main.lisp", form).expect(1, "main.lisp").stderr;
        assert!(report.contains(wanted), "{report}");
    }
}

#[test]
fn a_program_may_have_packages_of_the_same_names() {
    let program =
        "(print (find-package :uiop)) (defpackage :uiop (:export :mine)) (print 'uiop:mine)
                   (print (ignore-errors (read-from-string \"uiop:other\")))";
    let printed = Workspace::new().write("main.lisp", program).expect(0, "main.lisp").stdout;
    assert_eq!(Vec::from_iter(printed.split_whitespace()), ["NIL", "UIOP:MINE", "NIL"]);
}

#[test]
fn check_reads_a_file_with_its_system() {
    let workspace = Workspace::new();
    let first = "(defpackage :game (:use :cl)) (in-package :game)
        (eval-when (:compile-toplevel :load-toplevel :execute) (setf (get 'pos 'names) '(row)))
        (defmacro with-names (&body body) `(let ,(get 'pos 'names) ,@body))";
    workspace
        .write("game.asd", r#"(defsystem "game" :components ((:file "a") (:file "src/b")))"#)
        .write("a.lisp", first)
        .write("src/b.lisp", "(in-package :game) (defun f () (with-names (list row colum)))")
        .write("main.lisp", "(ql:quickload :game) (game::f 1)");
    for (file, errors) in [("src/b.lisp", "1 error"), ("game.asd", "1 error"), ("main.lisp", "2 e")]
    {
        let report = workspace.expect(1, &format!("check {file}")).stderr;
        assert!(report.contains("COLUM") && report.contains(errors), "{report}");
    }
}

const UNIT_TESTS: &str = "(load \"work\") (use-package :lisp-unit)
(define-test doubles (assert-equal 4 (twice 2)) (assert-error 'error (twice 'a)))
(define-test halves (assert-eql 1 (half 2)))
(define-test last-one (assert-true (evenp (twice 3))))
(run-tests) (uiop:quit 0)";

#[test]
fn an_error_or_an_endless_loop_costs_one_test() {
    let workspace = Workspace::new();
    workspace.write("tests.lisp", UNIT_TESTS);
    for (half, wanted) in [("(car n)", "*** - CAR: 2 is not a list"), ("(loop)", "the time limit")]
    {
        workspace.write("work.lisp", format!("(defun twice (n) (* 2 n)) (defun half (n) {half})"));
        let limit = if half == "(loop)" { 2 } else { 600 };
        let report = workspace.expect(1, &format!("test . --time-limit {limit}")).stdout;
        assert!(report.contains("tests.lisp:3: HALVES") && report.contains(wanted), "{report}");
        assert!(report.ends_with("2 passed, 1 failed\n"), "{report}");
    }
}

#[test]
fn a_part_can_be_a_file_of_unit_tests() {
    let workspace = Workspace::new();
    let scheme = ";;; @submit work.lisp\n;;; @part open: 3 marks\n;;; @forbid ash\n\
                  ;;; @tests tests.lisp\n;;; @part closed: 1 mark, hidden\n\
                  ;;; @tests secret.lisp\n";
    let secret = "(load \"work\") (5am:test big (5am:is (= 24690 (twice 12345))))";
    let twice = "(defun twice (n) (* 2 n))";
    workspace
        .write("week/scheme.transcript", scheme)
        .write("week/handout/tests.lisp", UNIT_TESTS.replace("(uiop:quit 0)", ""))
        .write("week/private/secret.lisp", secret)
        .write("class/ann/work.lisp", format!("{twice} (defun half (n) (/ n 2))"))
        .write("class/bob/work.lisp", "(defun twice (n) (+ n 2)) (defun half (n) 1)")
        .write("class/cy/work.lisp", format!("{twice} (defun half (n) (ash n -1))"));
    workspace.expect(0, "mark week class --time-limit 600 --csv marks.csv --feedback out");
    let marks = workspace.read_csv("marks.csv");
    assert_eq!(Vec::from_iter(marks[1..].iter().map(|row| &*row[1])), ["4", "2", "1"]);
    let feedback = workspace.read("out/bob.txt");
    assert!(feedback.contains("(twice 3) = 5") && !feedback.contains("12345"), "{feedback}");
    workspace.expect(0, "course release week public");
    assert!(!workspace.read("public/checks.transcript").contains("secret"));
}

#[test]
fn sbcls_options_run_in_order() {
    let workspace = Workspace::new();
    workspace.write("a.lisp", "(princ (rest sb-ext:*posix-argv*))");
    assert_eq!(workspace.expect(0, "--script a.lisp x y").stdout, "(x y)\n");
    let options = "--noinform --eval (princ'a) --load a.lisp --eval (princ'b) --non-interactive";
    assert_eq!(workspace.expect(0, options).stdout, "ANILB\n");
    workspace
        .write("a.lisp", "(load \"~/quicklisp/setup.lisp\") #+quicklisp (sb-ext:exit :code 3)");
    workspace.expect(3, "--script a.lisp");
}

#[test]
fn the_prompt_changes_folder() {
    let workspace = Workspace::new();
    workspace.write("my ai/mine.lisp", "(defun mine () 42)");
    let printed = workspace.type_in(":cd my ai\n(load 'mine)\n(mine)\n:cd ..\n(load 'mine)\n");
    assert!(printed.contains("\n42\n") && printed.contains("*** - LOAD"), "{printed}");
}
