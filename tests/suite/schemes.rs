//! The scheme language: the model, agreement, hidden parts, forbidden names and lent helpers.

use crate::helpers::class::scheme;
use crate::helpers::workspace::Workspace;

const MODEL: &str = "(defparameter *weight* 2)
    (defun secret (n) (* *weight* n))
    (defun weigh (n) (funcall 'secret n))
    (defun total (numbers) (reduce #'+ (mapcar #'weigh numbers)))
    (defun evens (numbers test) (remove-if-not test numbers))";

fn with_model() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("model.lisp", MODEL);
    workspace
}

fn scheme_with_model(parts: &str) -> String {
    let helper = "> (defun numbers () (loop repeat (random 6) collect (random 10)))";
    scheme(&format!(";;; model model.lisp\n{helper}\n{parts}"))
}

#[test]
fn agreement_shows_the_smallest_difference_or_a_changed_argument() {
    let workspace = with_model();
    workspace.assert_scores(
        &scheme_with_model(";;; part total: 2 marks\n;;; agree 40: (total (numbers))"),
        &[
            ("(defun total (l) (if (cdr l) 0 (* 2 (apply '+ l))))", 0.0, ""),
            ("(defun total (l) (prog1 (* 2 (apply '+ l)) (fill l 0)))", 0.0, ""),
            (
                "(defun numbers () nil) (defun total (l) (print l) (* 2 (apply '+ l)))",
                2.0,
                "printed",
            ),
            ("(defun numbers () nil) (defun total (l) 0)", 0.0, ""),
            ("(load \"model.lisp\")", 0.0, "skipped"),
            ("(defun total (l) (apply '+ (mapcar 'weigh l)))", 0.0, "WEIGH"),
        ],
    );
    let smallest = regex_lite::Regex::new(r"> \(total '\(\d \d\)\)\n +- \d+\n +\+ 0").unwrap();
    assert!(smallest.is_match(&workspace.read("feedback/00.txt")));
    assert!(workspace.read("feedback/01.txt").contains("an argument was changed"));
}

#[test]
fn a_list_may_agree_in_any_order_and_an_argument_may_be_a_function() {
    let parts = ";;; part any: 2 marks\n\
                 ;;; agree 20 in any order: (evens (numbers) (lambda (n) (evenp n)))\n\
                 > (evens '(2 3 4 2) #'evenp)\n(2 4 2) [any order]\n\
                 ;;; part same: 1 mark\n;;; agree 20: (evens (numbers) #'evenp)";
    with_model().assert_scores(
        &scheme_with_model(parts),
        &[
            ("(defun evens (l f) (sort (copy-list (remove-if-not f l)) #'>))", 2.0, ""),
            ("(defun evens (l f) (remove-duplicates (remove-if-not f l)))", 0.0, ""),
            ("(defun evens (l f) (remove-if (complement f) l))", 3.0, ""),
        ],
    );
}

#[test]
fn a_part_over_the_models_helpers_forgives_them_and_lends_nothing_else() {
    let workspace = with_model();
    let parts = ";;; part weigh: 1 mark\n> (weigh 2)\n4\n\
                 ;;; part total: 2 marks\n;;; over the model's weigh\n> (total '(1 2))\n6\n\
                 ;;; part again: 4 marks\n> (weigh 3)\n6";
    workspace.assert_scores(
        &scheme_with_model(parts),
        &[
            (
                "(defvar *weight* 0) (defun secret (n) 0) (defun weigh (n) (secret n))
              (defun total (l) (apply '+ (mapcar 'weigh l)))",
                2.0,
                "",
            ),
            ("(defun total (l) (apply '+ (mapcar 'secret l)))", 0.0, ""),
            ("(defun total (l) (print (function-lambda-expression #'weigh)) (weigh l))", 0.0, ""),
            (
                "(defun weigh (n &optional more) (* 2 (+ n (or more 0))))
              (defun total (l) (apply 'weigh l))",
                7.0,
                "",
            ),
        ],
    );
    assert!(workspace.read("feedback/00.txt").contains("over the model's weigh"));
    assert!(!workspace.read("feedback/02.txt").to_lowercase().contains("secret"));
}

#[test]
fn a_hidden_part_shows_its_score_and_nothing_else() {
    let workspace = Workspace::new();
    let parts = ";;; part quiet: 2 marks, hidden\n> (f 1234)\n5678\n> (f 0)\n0\n\
                 ;;; part open: 1 mark\n> (f 1)\n2";
    let spy =
        "(defvar *seen* nil) (defun f (n) (push n *seen*) (if (zerop n) 0 (error \"~a\" *seen*)))";
    workspace.assert_scores(&scheme(parts), &[(spy, 1.0, "error: (1)")]);
    workspace.expect(0, "mark s.transcript class --junit j.xml --gradescope g.json --html h.html");
    for name in ["feedback/00.txt", "marks.csv", "j.xml", "g.json"] {
        let report = workspace.read(name);
        assert!(!report.contains("1234") && !report.contains("5678"), "{report}");
    }
    assert!(workspace.read("feedback/00.txt").contains("quiet: 1 / 2"));
    assert!(workspace.read("h.html").contains("5678"));
}

#[test]
fn a_forbidden_name_costs_the_part_that_depends_on_it() {
    let parts = ";;; part flip: 2 marks\n;;; forbid reverse, nreverse, loop\n\
                 > (flip '(1 2))\n(2 1)\n;;; part other: 1 mark\n> 1\n1";
    let lost = |text| (text, 1.0, "forbidden");
    let kept = |text| (text, 3.0, "");
    Workspace::new().assert_scores(
        &scheme(parts),
        &[
            ("(defun flip (l)\n (cl:REVERSE l))", 1.0, "work.lisp:2 uses REVERSE"),
            lost("(defun help (l) (reverse l)) (defun flip (l) (funcall 'help l))"),
            lost("(defun flip (l) (funcall 'reverse l))"),
            lost("(defun flip (l) (apply #'nreverse (list (copy-list l))))"),
            lost("(defmacro back (x) `(progn (reverse ,x))) (defun flip (l) (back l))"),
            lost("(setf (symbol-function 'flip) #'reverse)"),
            lost("(defvar *way* #'reverse) (defun flip (l) (funcall *way* l))"),
            lost("(defmethod flip ((l list)) (loop for i in '(1 0) collect (nth i l)))"),
            kept(
                "(defun flip (l) \"No reverse.\" ; (reverse l)
                   (let ((reverse nil)) (dolist (loop l reverse) (push loop reverse))))",
            ),
            kept("(defun flip (l) (labels ((reverse (l) (revappend l nil))) (reverse l)))"),
            kept("(defun reverse (l) (revappend l nil)) (defun flip (l) (reverse l))"),
            kept(
                "(defun flip (l) (and (not (eq l 'reverse)) (mapcar #'identity (revappend l nil))))
                  (defun test () (equal (flip '(1)) (reverse '(1)))) (print (reverse '(1)))",
            ),
        ],
    );
}

#[test]
fn a_trial_costs_nothing_and_says_what_would_stop_it() {
    let parts = ";;; part a: 1 mark\n> (f)\n1\n;;; trial the test: no marks\n> (load 'work)\n> (f)";
    Workspace::new().assert_scores(
        &scheme(parts),
        &[
            (
                "(car 5) (defun f () 1)",
                1.0,
                "the test would fail: (load 'work) gave the error: CAR",
            ),
            ("(defun f () 1) (read-line *standard-input* nil)", 1.0, "waits for input"),
        ],
    );
}

#[test]
fn joined_schemes_mark_each_file_in_an_interpreter_of_its_own() {
    let workspace = Workspace::new();
    for name in ["a", "b"] {
        let text =
            format!(";;; submit {name}.lisp\n> (load '{name})\n;;; part f: 1 mark\n> (f)\n1");
        workspace.write(&format!("schemes/{name}.transcript"), text);
    }
    workspace.write("schemes/all.transcript", ";;; include a\n;;; include b.transcript");
    workspace.write("class/x/a.lisp", "(defun f () 1)").write("class/x/b.lisp", "(defun g ())");
    workspace.write("class/y/b.lisp", "(defun f () 1)");
    workspace.mark("schemes/all.transcript class");
    let rows: Vec<String> =
        workspace.read_csv("marks.csv").iter().map(|row| row[..5].join(",")).collect();
    assert_eq!(rows, ["submission,score,max_score,f,b f", "x,1,2,1,0", "y,1,2,0,1"]);
    workspace.write("schemes/a.transcript", ";;; include all");
    assert!(
        workspace.expect(2, "mark schemes/all.transcript class").stderr.contains("includes itself")
    );
}
