//! The mends that reports show, and the replays by which they are tried.

use std::collections::BTreeMap;

use fastrand::Rng;
use walkdir::WalkDir;

use crate::helpers::workspace::{Finished, Workspace};

/// It prints 6, 3, (2 3) and 2.
const PROGRAM: &str = r#"(defun total (numbers)
  (cond ((null numbers) 0)
        (t (+ (car numbers) (total (cdr numbers))))))

(defun price (fruit prices)
  (let* ((entry (assoc fruit prices :test #'equal))
         (cost (cdr entry)))
    (if (eq fruit 'free)
        0
        (abs cost))))

(defun each (action items)
  (if (null items)
      nil
      (cons (funcall action (first items))
            (each action (rest items)))))

(defmacro sum-of (&rest terms)
  `(+ ,@terms))

(print (total '(1 2 3)))
(print (price "pear" '(("fig" . 1) ("pear" . 3))))
(print (each #'1+ (list 1 2)))
(print (sum-of 1 (nth 0 '(1 2))))
"#;

fn report(program: &str) -> String {
    Workspace::new().write("p.lisp", program).expect(1, "p.lisp").stderr
}

/// A program with the lines that a report shows under "Mended:".
fn mended(program: &str, report: &str) -> String {
    let mut lines: Vec<&str> = program.lines().collect();
    let shown = report.lines().skip_while(|line| *line != "Mended:").skip(1);
    for (number, line) in shown.map_while(|line| line.split_once(" | ")) {
        lines[number.trim().parse::<usize>().unwrap() - 1] = line;
    }
    lines.join("\n") + "\n"
}

#[test]
fn each_kind_of_slip_is_put_back_as_it_was() {
    let mut wrong = Vec::new();
    for (right, slip) in [
        ("(null numbers) 0)", "(null numbers 0)"),
        ("(null numbers) 0)", "(null numbers 0))"),
        ("(null numbers) 0)", "(null numbers)) 0)"),
        ("((null numbers) 0)", "(null numbers 0)"),
        ("(null numbers)", "(null 'numbers)"),
        ("(each action (rest items))", "(each action) (rest items)"),
        ("(car numbers)", "car numbers)"),
        ("(car numbers)", "car(numbers)"),
        ("(car numbers)", "((car numbers))"),
        ("(car numbers)", "(car (numbers))"),
        ("(car numbers)", "(car nubmers)"),
        ("(cdr numbers)", "(car numbers)"),
        ("(let* (", "(let ("),
        (" :test #'equal", ""),
        ("'free", "free"),
        ("(eq fruit 'free)", "(eq (fruit 'free))"),
        ("(fruit prices)", "(fruit)"),
        ("(cons (funcall", "(append (funcall"),
        ("(funcall action", "(action"),
        ("action (rest items)", "(rest items) action"),
        ("#'1+", "1+"),
        (",@terms", ",terms"),
        ("'(1 2 3)", "(1 2 3)"),
    ] {
        let program = PROGRAM.replacen(right, slip, 1);
        let report = report(&program);
        let result = mended(&program, &report).replace("(append (list (funcall", "(cons (funcall");
        let result = result.replace("(first items)))\n", "(first items))\n");
        if result != PROGRAM || !report.contains("\nWith this change, the program runs to its end.")
        {
            wrong.push(format!("{slip}:\n{report}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_mend_of_one_of_two_slips_says_only_that_it_gets_past() {
    let report =
        report(&PROGRAM.replace("(car numbers)", "(car nubmers)").replace("'free", "free"));
    assert!(report.contains("\nWith this change, the program gets past this error."), "{report}");
}

#[test]
fn an_edit_that_only_hides_a_mistake_is_not_shown() {
    for program in [
        "(defun bonus (n) (when (= n 3) 10))\n(defun rate (n) (+ n (bonus n)))\n(print (rate 5))",
        "(defun size (l) (dolist (x l) (print x)))\n(print (= (size '(1)) 0))",
        "(defun area (n) (square n))\n(print (area 2))",
        "(defun check (n) (if (< n 0) (error \"negative\") n))\n(check -1)",
        "(defun f (a b) (list a b))\n(defun g (x) (cond ((f x) 1) (t 2)))\n(print (g 1))",
    ] {
        let report = report(program);
        assert!(!report.contains("Mended"), "{report}");
    }
}

#[test]
fn a_hint_that_a_trial_contradicts_is_not_given() {
    let report = report("(defun g (x) x) (defun f (a b) (list a b))\n(print (f ((g 1) 2)))");
    assert!(report.contains("2 | (print (f (g 1) 2))") && !report.contains("progn"), "{report}");
}

#[test]
fn two_mends_that_are_as_likely_are_both_named_and_neither_is_shown() {
    let report = report(
        "(defun f (cost1 costs costa)\n  (list cost1 costs costa costx))\n(print (f 1 2 3))",
    );
    assert!(report.contains("two ways to mend it:\n  - did you mean"), "{report}");
    assert!(report.contains("the results differ") && !report.contains("Mended"), "{report}");
}

#[test]
fn at_the_prompt_a_mend_is_tried_on_the_file_as_it_was_loaded() {
    let workspace = Workspace::new();
    workspace.write("p.lisp", "(defun twice (l)\n  (* 2 (cdr l)))");
    let screen = workspace.type_in(
        "(load \"p.lisp\")\n(delete-file \"p.lisp\")\n(defvar *l* (list (read)))\n7\n\
         (twice *l*)\n:cause\n",
    );
    assert_eq!(screen.matches("Mended:\n2 |   (* 2 (car l)))").count(), 2, "{screen}");
}

#[test]
fn a_mend_in_another_file_says_which() {
    let workspace = Workspace::new();
    workspace.write("lib.lisp", "(defun head (l) '(car l))");
    let report =
        workspace.write("p.lisp", "(load 'lib) (1+ (head '(1)))").expect(1, "p.lisp").stderr;
    assert!(report.contains("Mended, in lib.lisp:\n1 | (defun head (l) (car l))"), "{report}");
}

#[test]
fn a_run_that_depends_on_the_clock_and_on_chance_is_repeated_exactly() {
    let report = report(
        "(defun pick (n) (when (< n 0) n))
         (+ 1 (pick (+ (get-internal-real-time) (random 1000000 (make-random-state t)))))",
    );
    assert!(report.contains("the WHEN on line 1 gives NIL"), "{report}");
    let report =
        self::report("(car (+ (get-internal-real-time) (random 9999 (make-random-state t))))");
    assert!(report.contains("Cause: "), "{report}");
}

#[test]
fn a_failing_example_of_a_transcript_is_looked_into() {
    let workspace = Workspace::new();
    workspace.write("p.lisp", "(defun head (l) (1+ (cdr l)))");
    workspace.write("p.transcript", "> (load \"p.lisp\")\n...\nT\n> (head '(1 2))\n2\n");
    let output = workspace.expect(1, "test p.transcript").stdout;
    assert!(output.contains("1 | (defun head (l) (1+ (car l)))"), "{output}");
}

#[test]
fn check_shows_a_mend_only_if_checking_again_bears_it_out() {
    let check =
        |program: &str| Workspace::new().write("p.lisp", program).expect(1, "check p.lisp").stderr;
    for (right, slip) in [("(let* (", "(let ("), ("(null numbers) 0)", "(null numbers 0)")] {
        let program = PROGRAM.replacen(right, slip, 1);
        assert_eq!(mended(&program, &check(&program)), PROGRAM);
    }
    let report = check("(defun f (x) (lenght x 1 2))");
    assert!(!report.contains("Mended") && !report.contains("LENGTH"), "{report}");
}

const EFFECTS: [&str; 10] = [
    r#"(with-open-file (s "log" :direction :output :if-exists :append :if-does-not-exist :create)
         (print (incf *count*) s))"#,
    r#"(with-open-file (s "old" :direction :output :if-exists :supersede)
         (print (incf *count*) s))"#,
    r#"(when (probe-file "old") (with-open-file (s "old") (incf *count* (read s))))"#,
    r#"(when (probe-file "old") (delete-file "old"))"#,
    r#"(when (probe-file "log") (rename-file "log" (format nil "log~a" (incf *count*))))"#,
    r#"(ensure-directories-exist (format nil "d~a/" (incf *count*)))"#,
    r#"(format t "out ~a~%" (incf *count*))"#,
    r#"(format *error-output* "err ~a~%" (incf *count*))"#,
    "(incf *count* (length (read-line nil nil \"\")))",
    "(sleep 0.001)",
];

/// What a program prints and leaves in its folder, and its report.
fn traces(program: &str) -> (Finished, BTreeMap<String, Option<Vec<u8>>>) {
    let workspace = Workspace::new();
    workspace.write("old", "40").write("input", "a\nbb\nccc\n").write("p.lisp", program);
    let input = std::fs::File::open(workspace.path("input")).unwrap();
    let finished = Finished::of(workspace.command().arg("p.lisp").stdin(input));
    let root = workspace.path("");
    let entries = WalkDir::new(&root).into_iter().flatten().filter(|at| at.file_name() != "p.lisp");
    let described = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(&root).unwrap().display().to_string();
        (name, std::fs::read(entry.path()).ok())
    };
    (finished, entries.map(described).collect())
}

/// A program that fails leaves the same traces as one that exits there, though its replays do all
/// that it did again, and its trials go on to do more.
#[test]
fn a_replay_has_no_effect_outside_itself() {
    for seed in 0..25 {
        let mut random = Rng::with_seed(seed);
        let mut effects = || {
            let chosen: Vec<&str> = (0..8).map(|_| random.choice(EFFECTS).unwrap()).collect();
            chosen.join("\n")
        };
        let (before, after) = (effects(), effects());
        let program = |end| format!("(defvar *count* 0)\n{before}\n{end}\n{after}\n(sleep 100)");
        let (failed, files) = traces(&program("(1+ (cdr (list 1 *count*)))"));
        let (exited, wanted_files) = traces(&program("(exit 1)"));
        let (errors, report) = failed.stderr.split_once("*** - ").unwrap();
        assert!(report.contains("(1+ (car (list 1 *count*)))"), "seed {seed}: {report}");
        assert!(!report.contains("err "), "seed {seed}: {report}");
        assert_eq!((&failed.stdout, errors), (&exited.stdout, &*exited.stderr), "seed {seed}");
        assert_eq!(files, wanted_files, "seed {seed}");
    }
}

#[test]
fn a_hand_ins_first_error_is_looked_into_and_no_other() {
    let workspace = Workspace::new();
    let scheme = ";;; @submit a.lisp\n> (load \"a.lisp\")\n...\nT\n\
                  ;;; @part head: 2 marks\n> (head '(1 2))\n2\n> (head '(3))\n4\n> (+ 1 1)\n2\n";
    workspace
        .write("s.transcript", scheme)
        .write("class/ann/a.lisp", "(defun head (l) (1+ (cdr l)))");
    let marks = workspace.expect(0, "mark s.transcript class --feedback out").stdout;
    let feedback = workspace.read("out/ann.txt");
    assert_eq!(feedback.matches("(defun head (l) (1+ (car l)))").count(), 1, "{marks}{feedback}");
}
