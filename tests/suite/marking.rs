//! `courselisp mark`: the shipped schemes, partial credit, the sandbox and the reports.

use std::io::{Cursor, Write};

use crate::workspace::{Workspace, project_file};

/// A piece of a model solution, and what a student might write in its place.
type Slip = (&'static str, &'static str);

/// A workspace with the sample scheme for Question 1, which is out of 15.
fn with_sample_scheme() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("scheme.transcript", project_file("tests/transcripts/q1-marking.transcript"));
    workspace
}

/// Marks the folder or zip `class`, and returns each row's score and note.
fn mark(workspace: &Workspace, arguments: &str) -> Vec<(f64, String)> {
    workspace.expect(0, &format!("mark {arguments} --csv marks.csv"));
    let rows = workspace.read_csv("marks.csv").into_iter().skip(1);
    rows.map(|mut row| (row[1].parse().unwrap(), row.pop().unwrap())).collect()
}

/// Checks each hand-in's score and a phrase of its note. `MODEL` stands for the model solution.
fn assert_marks(options: &str, hand_ins: &[(&str, f64, &str)]) {
    let workspace = with_sample_scheme();
    for (index, (text, ..)) in hand_ins.iter().enumerate() {
        let text = text.replace("MODEL", &project_file("lisp/q1.lisp"));
        workspace.write(&format!("class/student-{index:03}/q1.lisp"), text);
    }
    let marks = mark(&workspace, &format!("scheme.transcript class{options}"));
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
                ("(sqrt (float (/", "(sqrt (identity (/"),
                ("#'> :key", "#'>= :key"),
                ("(create-dictionary corpus stopwords))", "(create-dictionary corpus '()))"),
            ],
        ),
        (
            "hanoi",
            10.0,
            &[
                ("(null (second state))", "t"),
                ("(null (second state))", "(equal (third state) '(1 2 3))"),
                ("(< disc below)", "t"),
                ("(length (second state))", "0"),
                ("(expt 2 (length (rest discs)))", "1"),
                ("(funcall *hanoi-heuristic* state)", "(discs-off-goal state)"),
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
        let marks = mark(&workspace, &format!("{name} class --time-limit 600"));
        assert_eq!(marks[0].0, full, "{name}: {}", marks[0].1);
        for ((score, _), slip) in marks[1..].iter().zip(slips) {
            assert!(0.0 < *score && *score < full, "{name} with {slip:?} got {score}");
        }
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
    let marks = mark(&workspace, "s.transcript class --time-limit 600");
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
        outside("class/b/a.lisp"),
        outside("class/a/new"),
    );
    workspace.write("s.transcript", scheme).write("given.lisp", "(defun given () 2)");
    workspace.write("class/a/a.lisp", "(load 'helper) (load 'given) (load 'c4lines)");
    workspace
        .write("class/a/helper.lisp", "(defun own () 1)")
        .write("class/a/given.lisp", "(defun given () 0)");
    workspace.write("class/a/C4lines.lisp", "").write("class/b/a.lisp", "1");
    assert_eq!(mark(&workspace, "s.transcript class --time-limit 600")[0], (1.0, String::new()));
    assert_eq!(std::fs::read_dir(workspace.path("class/a")).unwrap().count(), 4);
}

#[test]
fn a_download_gives_every_student_a_row_and_their_text_stays_text() {
    let model = project_file("lisp/q1.lisp");
    let shouts =
        format!("{model} (defun static (b p) (format t \"<script>~c[2J\" (code-char 27)))");
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("=1+1_1_assignsubmission_file/q1.lisp", shouts.as_str()),
        ("Student 002_2_assignsubmission_file_/Q1.LISP", &model),
        ("Student 003_3_assignsubmission_file_report.pdf", "%PDF-1.4"),
        ("__MACOSX/Student 004_4_assignsubmission_file/._q1.lisp", ""),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let workspace = with_sample_scheme();
    workspace.write("class.zip", zip.finish().unwrap().into_inner());
    mark(
        &workspace,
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
