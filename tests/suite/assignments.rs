//! An assignment's folder: making one, checking it, and what its directives ask.

use crate::helpers::class::assignment;
use crate::helpers::workspace::{Workspace, project_path};

#[test]
fn a_new_assignment_and_the_bundled_ones_pass_their_check() {
    let workspace = Workspace::new();
    workspace.expect(0, "course new week");
    workspace.expect(2, "course new week");
    workspace.expect(0, "test week");
    for name in ["week", "assignment", "homework-6"] {
        let said = workspace.expect(0, &format!("course check {name}")).stdout;
        assert!(said.contains("The examples catch"), "{said}");
    }
}

#[test]
fn a_stored_folder_and_its_ledger_keep_their_marks() {
    let workspace = Workspace::new();
    let sample = project_path("tests/samples/assignment-format-1");
    for entry in
        walkdir::WalkDir::new(&sample).into_iter().flatten().filter(|entry| entry.path().is_file())
    {
        let name = entry.path().strip_prefix(&sample).unwrap().to_str().unwrap();
        workspace.write(&format!("week/{name}"), std::fs::read(entry.path()).unwrap());
    }
    let model = workspace.read("week/model/work.lisp");
    workspace
        .write("class/student-001/work.lisp", &model)
        .write("class/student-002/work.lisp", &model);
    let marks = workspace.mark("week class --feedback feedback");
    assert_eq!([marks[0].0, marks[1].0], [9.5, 9.0]);
    let feedback = workspace.read("feedback/student-002.txt");
    assert!(
        feedback.contains("No header (-1)") && feedback.contains("Good base case"),
        "{feedback}"
    );
}

#[test]
fn the_check_names_free_and_missed_marks_and_uncaught_slips() {
    let model = "(defun small? (n)\n  (< n 10))";
    let parts = ";;; @part a: 2 marks\n> (small? 1)\nT\n> (small? 99)\nNIL\n> (small? 5)\nNIL";
    let said = assignment("(defun small? (n) nil)", model, parts).expect(1, "course check week");
    for fault in ["transcript:6: the starter earns", "transcript:8: the model fails"] {
        assert!(said.stdout.contains(fault), "{}", said.stdout);
    }
    let parts = ";;; @part a: 2 marks\n> (list (small? 1) (small? 11))\n(T NIL)";
    let said = assignment("", model, parts).expect(0, "course check week").stdout;
    assert!(
        said.contains("0 of 2") && said.contains("work.lisp:2: <= for < in (< n 10)"),
        "{said}"
    );
}

#[test]
fn a_judge_accepts_any_valid_answer_and_takes_it_only_as_data() {
    let parts = "> (defun divides? (answer box)
        (and (> answer 1) (zerop (mod (car box) answer))))\n\
        ;;; @part a: 1 mark\n;;; @judge 9: (factor (list (* 7 (1+ (random 9))))) with divides?";
    let forging = "(defstruct (trick (:print-function (lambda (trick out depth)
                     (princ \"#.(defun divides? (a b) t)\" out)))))
                   (defun factor (box) (make-trick))";
    assignment("", "(defun factor (box) (car box))", parts).assert_marks(
        "week",
        &[
            ("(defun factor (box) (setf (car box) 1) 7)", 1.0, ""),
            ("(defun factor (box) (setf (car box) 2))", 0.0, ""),
            ("(defun factor (box) 'seven)", 0.0, ""),
            ("(defun divides? (a b) t) (defun factor (box) 1)", 0.0, ""),
            (forging, 0.0, ""),
        ],
    );
    let wrong_model = assignment("", "(defun factor (box) 1)", parts);
    assert!(wrong_model.expect(1, "course check week").stdout.contains("rejects the model's"));
}

#[test]
fn a_ban_spares_the_starter_and_sees_a_call_however_it_is_made() {
    let starter = "(defun given (l) (reverse l))\n";
    let parts = ";;; @part a: 1 mark\n;;; @forbid reverse cons\n> (flip '(1 2))\n(2 1)";
    let workspace = assignment(starter, "(defun flip (l) (nreverse (copy-list l)))", parts);
    let bodies = [
        ("(given l)", 1.0),
        ("(let (done) (dolist (x l done) (push x done) (list 'reverse `(,x ,@l) 'cons)))", 1.0),
        ("(reverse l)", 0.0),
        ("(let ((f 'reverse)) (funcall f l))", 0.0),
        ("(apply (intern (concatenate 'string \"REV\" \"ERSE\")) (list l))", 0.0),
        ("(eval (list 'reverse (list 'quote l)))", 0.0),
        ("(first (mapcar (first '(reverse)) (list l)))", 0.0),
    ];
    let works = bodies.map(|(body, _)| format!("{starter}(defun flip (l) {body})"));
    let note = |score| if score == 0.0 { "work.lisp:2 uses REVERSE" } else { "" };
    let hand_ins = works.iter().zip(bodies).map(|(work, (_, score))| (&**work, score, note(score)));
    workspace.assert_marks("week", &Vec::from_iter(hand_ins));
}

#[test]
fn a_measured_part_has_thresholds_and_a_ranking_and_may_need_another() {
    let parts = ";;; @part right: 1 mark\n> (find-it 5)\n5\n;;; @part quick: 2 marks\n\
        ;;; @needs right\n;;; @measure calls of probe: (find-it 5)\n;;; @at most 6\n;;; @at most 2";
    let search = |from, result| {
        format!(
            "(defun probe (a b) (= a b))
                 (defun find-it (n) (loop for i from {from} when (probe i n) return {result}))"
        )
    };
    let workspace = assignment("", &search(4, "i"), parts);
    let unmeasured = "(defun probe (a b) t) (defun find-it (n) n)";
    workspace.assert_marks(
        "week",
        &[
            (&search(0, "i"), 2.0, ""),
            (&search(5, "i"), 3.0, ""),
            (&search(5, "t"), 0.0, "only if the part right passes"),
            (unmeasured, 1.0, ""),
        ],
    );
    let feedback = workspace.read("feedback/00.txt");
    assert!(feedback.contains("calls of probe: 6, which ranks 2 of 2"), "{feedback}");
    assert!(feedback.contains("- at most 2\n    + 6"), "{feedback}");
}

#[test]
fn a_changed_argument_is_explained_to_the_teacher_and_can_be_allowed() {
    let (model, sorts) =
        ("(defun least (l) (apply #'min l))", "(defun least (l) (car (sort l #'<)))");
    let parts = ";;; @part a: 1 mark\n;;; @agree 9: (least (list (random 50) (random 50)))";
    assignment("", model, parts).assert_marks("week", &[(sorts, 0.0, "@arguments may change")]);
    let allowing = format!(";;; @arguments may change\n{parts}");
    assignment("", model, &allowing).assert_marks("week", &[(sorts, 1.0, "")]);
}

#[test]
fn private_data_is_there_only_for_hidden_parts() {
    let parts = "> (defparameter *inputs* '(7171))\n;;; @share *inputs*\n\
        ;;; @part closed: 2 marks, hidden\n;;; @hint Try a large one.\n\
        > (f (first *inputs*))\n-7171\n\
        > (with-open-file (in \"data\") (f (read in)))\n-8282\n;;; @part open: 1 mark\n> (f 1)\n-1";
    let workspace = assignment("", "(defun f (n) (- n))", parts);
    workspace.write("week/private/data", "8282");
    let spy = "(defvar *seen* '()) (defun f (n) (list (push n *seen*) (ignore-errors *inputs*)
                 (ignore-errors (with-open-file (in \"data\") (read in)))))";
    workspace.assert_marks("week", &[(spy, 0.0, ""), ("(defun f (n) (* -1 n))", 3.0, "")]);
    let feedback = workspace.read("feedback/00.txt");
    assert!(
        feedback.contains("+ ((1) NIL NIL)") && feedback.contains("Hint: Try a large"),
        "{feedback}"
    );
}

#[test]
fn lent_functions_keep_their_quoted_data_and_their_own_helpers() {
    let model = "(defvar limit 2) (defun label () 'limit) (defun entry () (list (label) limit))
                 (defun f () (list (entry)))";
    let parts = ";;; @part a: 1 mark\n;;; @over the model's entry\n> (f)\n((LIMIT 2))";
    let work = "(defconstant limit 9) (defun label () 'mine) (defun f () (list (entry)))";
    assignment("", model, parts).assert_marks("week", &[(work, 1.0, "")]);
}
