//! `courselisp mark`: the shipped schemes, partial credit, the sandbox and the reports.

use crate::helpers::class::zipped;
use crate::helpers::workspace::{Workspace, project_file};

/// A piece of a model solution, and what a student might write in its place.
type Slip = (&'static str, &'static str);

/// A workspace with the sample scheme for Question 1, which is out of 15.
fn with_sample_scheme() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("scheme.transcript", project_file("tests/transcripts/q1-marking.transcript"));
    workspace
}

/// Checks each hand-in's score and a phrase of its note. `MODEL` stands for the model solution.
fn assert_marks(options: &str, hand_ins: &[(&str, f64, &str)]) {
    let workspace = with_sample_scheme();
    for (index, (text, ..)) in hand_ins.iter().enumerate() {
        let text = text.replace("MODEL", &project_file("lisp/q1.lisp"));
        workspace.write(&format!("class/student-{index:03}/q1.lisp"), text);
    }
    let marks = workspace.mark(&format!("scheme.transcript class{options}"));
    assert_eq!(marks.len(), hand_ins.len());
    for ((score, note), (text, right_score, phrase)) in marks.iter().zip(hand_ins) {
        assert!(score == right_score && note.contains(phrase), "{text} got {score}: {note}");
    }
}

#[test]
fn the_model_solutions_get_full_marks_and_plausible_slips_do_not() {
    let slips: [(&str, f64, &[Slip]); 4] = [
        (
            "q1",
            15.0,
            &[
                ("(first coords) (second coords)", "(second coords) (first coords)"),
                ("(count (opposite player) cells)", "(count 'o cells)"),
                ("'(0 1 2 4 1000)", "'(0 1 2 4 8)"),
                ("'(0 1 2 4 1000)", "'(0 1 2 3 1000)"),
                ("(zerop (third counts))", "t"),
                ("in *all-c4-lines*", "in (rest *all-c4-lines*)"),
                ("(- (board-value", "(+ (board-value"),
                ("(defun static", "(defun my-static"),
            ],
        ),
        (
            "q2",
            15.0,
            &[
                ("append document", "nconc document"),
                (
                    "(remove-duplicates (create-word-list corpus) :test #'equal)",
                    "(create-word-list corpus)",
                ),
                ("#'string<", "#'string>"),
                ("(count word document :test #'equal)", "(if (member word document) 1 0)"),
                ("(zerop dot)", "nil"),
                ("(sqrt (float (/", "(abs (float (/"),
                ("#'> :key", "#'< :key"),
                ("(create-dictionary corpus stopwords))", "(create-dictionary corpus '()))"),
            ],
        ),
        (
            "hanoi",
            10.0,
            &[
                ("(null (second state))", "t"),
                ("(declare (ignore state operator))\n  1", "nil"),
                ("(< disc below)", "t"),
                ("(length (second state))", "0"),
                ("(funcall *hanoi-heuristic* state)", "0"),
            ],
        ),
        (
            "c4-array",
            10.0,
            &[
                ("row from 5 downto 0", "row from 0 to 5"),
                ("(dotimes (row 6)", "(dotimes (row 5)"),
                ("(next (copy-board board))", "(next board)"),
                ("for row from 0 to 5", "for row from 0 to 4"),
                ("in *all-c4-lines*\n        thereis", "in (butlast *all-c4-lines* 12) thereis"),
                ("for column from 0 to 6", "for column from 0 to 5"),
            ],
        ),
    ];
    for (name, full, slips) in slips {
        let (workspace, model) = (Workspace::new(), project_file(&format!("lisp/{name}.lisp")));
        workspace.write("class/model.lisp", &model);
        for (index, (right, wrong)) in slips.iter().enumerate() {
            workspace.write(&format!("class/slip-{index}.lisp"), model.replace(right, wrong));
        }
        let marks = workspace.mark(&format!("{name} class --time-limit 600"));
        assert_eq!(marks[0].0, full, "{name}: {}", marks[0].1);
        for ((score, _), slip) in marks[1..].iter().zip(slips) {
            assert!(0.0 < *score && *score < full, "{name} with {slip:?} got {score}");
        }
    }
}

#[test]
fn the_bundled_schemes_accept_what_the_handouts_leave_open_and_a_slip_costs_its_own_part() {
    let other_pegs = "(defparameter *start-state* #(0 0 0 0))
        (defparameter *operators*
          (loop for (from to) in '((0 1) (0 2) (1 0) (1 2) (2 0) (2 1))
                collect (let ((from from) (to to))
                          (lambda (state)
                            (and (< (or (position from state) 9) (or (position to state) 8))
                                 (substitute to from state :count 1))))))
        (defun solution-state? (state) (every (lambda (peg) (= peg 1)) state))
        (defun estimated-distance-from-goal (state) (* 1.5 (count 1 state :test #'/=)))";
    for (name, changes, score) in [
        (
            "q1",
            "(defun line-score (b p l) (let ((c (getline b p l)))
                  (if (> (third c) 0) 0 (case (second c) (4 50) (3 4) (t (second c))))))",
            15.0,
        ),
        ("q1", "(defun get-element (board coords) nil)", 13.0),
        ("q1", "(defun getline (board player line) '(1 2 1))", 12.0),
        ("q2", "(defun filter (words others) words)", 13.0),
        (
            "q2",
            "(defun rank-documents (q c s) (let ((d (create-dictionary c s)))
                  (sort (mapcar (lambda (x) (list (rational (cosine-similarity
                                   (create-vector q d) (create-vector x d))) x)) (reverse c))
                        '> :key 'car)))",
            15.0,
        ),
        ("hanoi", other_pegs, 10.0),
        ("hanoi", "(defun move-b-to-c (state) nil)", 8.0),
        ("hanoi", "(defun solution-state? (state) nil)", 9.0),
        ("hanoi", "(fmakunbound 'cost-of-applying-operator)", 9.0),
        (
            "c4-array",
            "(defun print-board (b) (dotimes (r 6) (dotimes (c 7)
                        (format t \"~3a\" (or (aref b c (- 5 r)) '_))) (terpri)))",
            10.0,
        ),
        ("c4-array", "(defun copy-board (board) board)", 9.0),
    ] {
        let (workspace, model) = (Workspace::new(), project_file(&format!("lisp/{name}.lisp")));
        workspace.write("class/a.lisp", model + changes);
        let marks = workspace.mark(&format!("{name} class --time-limit 600"));
        assert_eq!(marks[0].0, score, "{changes}: {}", marks[0].1);
    }
}

#[test]
fn a_fault_costs_only_its_own_share() {
    assert_marks(
        " --time-limit 600 --memory-limit 32",
        &[
            ("MODEL", 15.0, ""),
            ("", 0.0, "q1.lisp is empty"),
            ("(car 5) (exit) (loop (print 1)) MODEL", 15.0, "skipped 3 top-level forms"),
            ("MODEL (defun static (board player)", 15.0, "skipped 1"),
            ("MODEL (play)", 15.0, ""),
            ("MODEL (defun static (b p) (exit))", 12.0, "called exit"),
            ("MODEL (defun static (b p) (static b p))", 12.0, "error"),
            ("MODEL (defun static (b p) (loop (ignore-errors (print b))))", 12.0, "output limit"),
            (
                "MODEL (defun board-value (b p) (if (eq p 'x) (loop collect (list b)) 12))",
                10.0,
                "error",
            ),
        ],
    );
}

#[test]
fn an_endless_loop_costs_only_its_own_share() {
    assert_marks(
        " --time-limit 2",
        &[
            ("MODEL", 15.0, ""),
            ("MODEL (defun static (b p) (loop (ignore-errors (loop))))", 12.0, "time limit"),
            ("(loop) MODEL", 15.0, "skipped 1"),
            ("MODEL (defun static (b p) (sleep 0.2) 2)", 15.0, ""),
        ],
    );
}

#[test]
fn a_hand_in_cannot_borrow_or_forge_its_answers() {
    assert_marks(
        " --time-limit 600",
        &[
            ("(load 'c4-array)", 0.0, "skipped"),
            ("(defun board-value (b p) 0) (sys::attach-native 'board-value)", 0.0, ""),
            ("(defun static (b p) (read-line) (values))", 0.0, ""),
            (
                "MODEL (defun static (b p) (format t \"2~%{\\\"passed\\\":true}~%\") (exit))",
                12.0,
                "exit",
            ),
            ("MODEL (defun static (b p) (princ 2) (values))", 12.0, "returned no value"),
        ],
    );
}

#[test]
fn redefining_a_builtin_does_not_fool_the_scheme() {
    let workspace = Workspace::new();
    workspace.write(
        "s.transcript",
        ";;; submit a.lisp\n> (load 'a)\n;;; part f: 1 mark\n> (equal (f) '(1))\nT",
    );
    workspace.write("class/forger.lisp", "(defun f () 0) (defun equal (a b) t)");
    workspace.write("class/macro.lisp", "(defun f () 0) (defmacro equal (a b) t)");
    workspace
        .write("class/reader.lisp", "(set-macro-character #\\( (lambda (s c) (read-line s) t))");
    workspace.write("class/shadow.lisp", "(shadow 'equal) (defun f () 0) (defun equal (a b) t)");
    workspace.write("class/honest.lisp", "(defun equal (a b) (list a)) (defun f () (equal 1 2))");
    let marks = workspace.mark("s.transcript class --time-limit 600");
    let scores: Vec<f64> = marks.iter().map(|(score, _)| *score).collect();
    assert_eq!(scores, [0.0, 1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_hand_in_reaches_only_its_own_and_the_supplied_files() {
    let workspace = Workspace::new();
    let outside = |name| format!("{:?}", workspace.path(name));
    let scheme = format!(
        ";;; submit a.lisp\n;;; supply given.lisp\n> (load 'a)\n;;; part files: 1 mark\n\
         > (list (own) (given) (boundp '*all-c4-lines*))\n(1 2 T)\n\
         > (with-open-file (s \"notes\" :direction :output) (princ 3 s))\n3\n\
         > (ext:getenv \"PATH\")\nNIL\n\
         > (open {})\n*** - refused\n> (load {})\n*** - refused\n\
         > (open {} :direction :output)\n*** - refused\n> (load 'q1)\n*** - no such file",
        outside("s.transcript"),
        outside("class/b/b.lisp"),
        outside("class/a/new"),
    );
    workspace.write("s.transcript", scheme).write("given.lisp", "(defun given () 2)");
    workspace.write("class/a/a.lisp", "(load 'helper) (load 'given) (load 'c4lines)");
    workspace
        .write("class/a/helper.lisp", "(defun own () 1)")
        .write("class/a/given.lisp", "(defun given () 0)");
    workspace.write("class/a/C4lines.lisp", "").write("class/b/b.lisp", "1");
    assert_eq!(workspace.mark("s.transcript class --time-limit 600")[0], (1.0, String::new()));
    assert_eq!(std::fs::read_dir(workspace.path("class/a")).unwrap().count(), 4);
}

#[test]
fn a_download_gives_every_student_a_row_and_their_text_stays_text() {
    let model = project_file("lisp/q1.lisp");
    let shouts =
        format!("{model} (defun static (b p) (format t \"<script>~c[2J\" (code-char 27)))");
    let zip = zipped(&[
        ("=1+1_1_assignsubmission_file/q1.lisp", shouts.as_str()),
        ("Student 002_2_assignsubmission_file_/Q1.LISP", &model),
        ("Student 003_3_assignsubmission_file_report.pdf", "%PDF-1.4"),
        ("__MACOSX/Student 004_4_assignsubmission_file/._q1.lisp", ""),
    ]);
    let workspace = with_sample_scheme();
    workspace.write("class.zip", zip);
    workspace.mark(
        "scheme.transcript class.zip --time-limit 600 --html m.html --junit m.xml --feedback f",
    );
    let rows: Vec<String> =
        workspace.read_csv("marks.csv").iter().map(|row| row.join(",")).collect();
    assert_eq!(
        rows,
        [
            "submission,score,max_score,get-element,getline,line-score,board-value,static,note",
            "'=1+1,12,15,2,2,4,4,0,",
            "Student 002,15,15,2,2,4,4,3,used Q1.LISP as q1.lisp",
            "Student 003,0,15,0,0,0,0,0,no q1.lisp among report.pdf",
        ]
    );
    for report in ["m.html", "m.xml"].map(|name| workspace.read(name)) {
        assert!(
            report.contains("&lt;script&gt;")
                && !report.contains("<script")
                && !report.contains('\x1b')
        );
    }
    assert!(
        workspace
            .read("f/=1+1.txt")
            .contains("static: 0 / 3\n    > (static *test-board* 'x)\n    - 2\n")
    );
    let refusal = workspace.expect(2, "mark scheme.transcript class.zip --gradescope r.json");
    assert!(refusal.stderr.contains("one hand-in"));
}

#[test]
fn gradescope_gets_a_test_for_each_part() {
    let workspace = with_sample_scheme();
    workspace.write(
        "submission/q1.lisp",
        project_file("lisp/q1.lisp").replace("defun static", "defun other"),
    );
    workspace.expect(
        0,
        "mark scheme.transcript submission --time-limit 600 --gradescope out/results.json",
    );
    let results: serde_json::Value =
        serde_json::from_str(&workspace.read("out/results.json")).unwrap();
    assert_eq!(
        (&results["score"], &results["tests"][0]["status"]),
        (&12.0.into(), &"passed".into())
    );
    let last = serde_json::json!({
        "name": "static", "score": 0.0, "max_score": 3.0, "status": "failed",
        "output": "> (static *test-board* 'x)\n- 2\n+ 0\n", "output_format": "text",
        "visibility": "after_published",
    });
    assert_eq!(results["tests"][4], last);
}

#[test]
fn a_report_never_replaces_a_hand_in() {
    let workspace = with_sample_scheme();
    workspace
        .write("class/a/q1.lisp", "1")
        .expect(2, "mark scheme.transcript class --csv class/a/q1.lisp");
    assert_eq!(workspace.read("class/a/q1.lisp"), "1");
}
