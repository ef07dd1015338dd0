//! The warnings of `check`, beyond the programs of `tests/cases/lints`.

use crate::helpers::workspace::Workspace;

fn warnings(program: &str) -> String {
    Workspace::new().write("p.lisp", program).expect(0, "check p.lisp").stderr
}

#[test]
fn each_warning_has_its_name_and_its_mend() {
    for (program, name, mend) in [
        ("(defun f (l) (dolist (x l) (if x t)) l)", "discarded-value", "(if x (return t))"),
        ("(defun f (l n) (dolist (x l) (incf n x) n))", "discarded-value", "(dolist (x l n)"),
        ("(defun f (l) (nreverse l) l)", "discarded-value", "(setf l (nreverse l))"),
        ("(defun f (x) (member \"a\" x))", "identity-comparison", "x :test #'equal)"),
        ("(defun f (x) (case x (\"a\" 1)))", "identity-comparison", "use COND"),
        ("(defun f (x) (case x ((1 2) 1) (2 2)))", "unreachable-clause", "remove one"),
        ("(defun f (x) (case x (('a 'b) 1) ('nil 2)))", "quoted-key", "((a b) 1) ((nil) 2)"),
        ("(defun f (x) (error \"bad\" x))", "format-arguments", "\"bad ~a\""),
        ("(defun f (x) (format t \"~a ~a\" x))", "format-arguments", "a value for each"),
        ("(defun f () (let ((v #(0))) (incf (aref v 0))))", "constant-changed", "(copy-seq #(0))"),
        ("(defun f () (sort '(2 1) #'<))", "constant-changed", "(copy-tree '(2 1))"),
        (
            "(defun reset () (setq *b* '(0))) (defun play () (setf (car *b*) 1))",
            "constant-changed",
            "(copy-tree '(0))",
        ),
        ("(defun f (l) (cond ((null l) t) (t (f (cdr l)))))", "constant-result", "((null l) nil)"),
        ("(defun f (n) (if (= n 0) 0 (f n)))", "endless-recursion", "(f (1- n))"),
        ("(defun f (n) (if (> 1 n) 0 (f n)))", "endless-recursion", "(f (1- n))"),
        ("(defun f (n) (* n (f (1- n))))", "endless-recursion", "the simplest case"),
        ("(labels ((f (i) (if i (f i)))) (f 1))", "endless-recursion", "nearer"),
        ("(defun f (x) (incf x) (terpri))", "lost-assignment", "(setf variable (f ...))"),
        ("(defun f (total) (setq totl (1+ total)))", "misspelt-variable", "(setq total"),
        ("(defun f (l) (let (n (length l)) n))", "unwrapped-binding", "(let ((n (length l)))"),
    ] {
        let report = warnings(program);
        assert!(
            report.contains(&format!("[{name}]")) && report.contains(mend),
            "{program}\n{report}"
        );
    }
}

#[test]
fn what_only_looks_like_a_mistake_is_let_be() {
    for program in [
        "(defun f (x) (case x ((t) 1) (t 2)))",
        "(defun f () (cond ((zerop (random 2)) 1) ((zerop (random 2)) 2)))",
        "(defun f (x) (if x nil (print x)) x)",
        "(defun f (v) (sort v #'<) (aref v 0))",
        "(defun f () (let ((l '(1))) (setq l (copy-list l)) (setf (car l) 2)))",
        "(defun f (l) (cond ((null l) nil) (t (print (car l)) (f (cdr l)))))",
        "(defun f (p) (princ p) (or (read) (f p)))",
        "(defun f (n) (flet ((car (n) (car n))) (car n)))",
        "(defun f () 1) (print (f)) (defun f () 2)",
        "(defmacro timed (form) `(progn ,form 0)) (defun f (l) (timed (length l)))",
        "(defun remove (x) (print x)) (defun f (l) (remove l) l)",
        "(mapcar (lambda (&rest ignore) 1) nil)",
        "(unless (fboundp 'f)\n(defun f () 1))",
        "(defun f (x)\n  (let ((y x))\n  (print y)\n  y))",
    ] {
        assert_eq!(warnings(program), "", "{program}");
    }
}

#[test]
fn a_comment_silences_the_warning_that_it_names() {
    let report = warnings(
        "(defun f (l)
           (remove 1 l) ; allow: discarded-value
           ;; allow: unused-variable, discarded-value
           (let (spare)
             (remove 2 l))
           (remove 3 l) ; allow: unused-variable
           l)",
    );
    assert!(report.contains("p.lisp:6:") && report.ends_with("1 warning\n"), "{report}");
}

#[test]
fn a_macro_that_needs_the_program_to_have_run_is_no_error() {
    let program = "(setf (get 'rule 'maker) #'list)
                   (defmacro rule (&rest parts) `',(funcall (get 'rule 'maker) parts))
                   (rule (a . b))";
    assert_eq!(warnings(program), "");
}

#[test]
fn a_strangers_macros_change_no_file_and_take_little_memory() {
    let workspace = Workspace::new();
    let program = "(defmacro vandal ()
                     (with-open-file (out \"new.txt\" :direction :output) (print 1 out))
                     (delete-file \"p.lisp\")
                     nil)
                   (vandal)
                   (defmacro glutton () (make-array 50000000))
                   (defun f () (glutton))";
    let report = workspace.write("p.lisp", program).expect(1, "check p.lisp").stderr;
    assert!(report.contains("Out of memory"), "{report}");
    assert!(workspace.path("p.lisp").exists() && !workspace.path("new.txt").exists());
}
