//! `course release` and `course page`: what students are given, and what must stay out.

use std::fs;

use crate::helpers::class::assignment;
use crate::helpers::workspace::Workspace;

const PAGE: &str = concat!(
    r#"<p><script id="edition" type="application/json" data-version=""#,
    env!("CARGO_PKG_VERSION"),
    r#""></script><p>"#
);

const SCHEME: &str = "\
;;; A remark for the markers: secret-1
> (load 'given)
> (load 'cases)
> (defparameter *hard* '(7171))
> (push 'secret-2 *hard*)
> (defun secret-3 (n) (* 2 n))
> (defun secret-4 () (random 1000))
> (defun is-even (answer n) (evenp answer))
;;; @part small: 2 marks
;;; @only + * let if
;;; @hint Add it to itself.
> (double (given))
42
;;; @agree 5: (double (secret-4))
;;; @judge 5: (double (secret-4)) with is-even
;;; @judge 5: (double (secret-4)) with (lambda (answer n) (= answer (double n) (secret-3 n)))
;;; @part large: 3 marks, hidden
;;; @hint secret-5
> (= (double (second *hard*)) (secret-3 7171))
T
> (double (hard-case))
1234568
";

fn course() -> Workspace {
    let starter = "(defun double (n) (progn nil)) ; The starter.";
    let workspace = assignment(starter, "(defun double (secret-6) (* 2 secret-6))", SCHEME);
    for (name, text) in [
        ("index.html", PAGE),
        ("week/handout/given.lisp", "(defun given () \"</script>\" 21)"),
        ("week/handout/work.lisp.bak", "secret-7"),
        ("week/handout/.git/log", "secret-8"),
        ("week/private/cases.lisp", "(defun hard-case () 'secret-9 617284)"),
        ("week/marks.html", "secret-10"),
    ] {
        workspace.write(name, text);
    }
    workspace
}

#[track_caller]
fn assert_is_public(text: &str) {
    for secret in ["secret", "7171", "1234568", "cases"] {
        assert!(!text.to_lowercase().contains(secret), "{secret} in {text}");
    }
    for public in ["The starter.", "(double (given))", "Add it to itself"] {
        assert!(text.contains(public), "{public}");
    }
}

#[test]
fn a_release_has_the_handout_and_checks_that_mark_as_the_teacher_will() {
    let workspace = course();
    let said = workspace.expect(0, "course release week out").stdout;
    assert!(said.contains("1 example of small") && said.contains("show them: is-even."), "{said}");
    let names = ["checks.transcript", "given.lisp", "work.lisp"];
    assert_eq!(fs::read_dir(workspace.path("out")).unwrap().count(), names.len());
    assert_is_public(&names.map(|name| workspace.read(&format!("out/{name}"))).concat());
    for (work, status, phrase) in [
        ("(defun double (n) (progn (+ n n)))", 0, "3 passed"),
        ("(defun double (n) 42)", 1, "differs from the model"),
        ("(defun double (n) 43)", 1, "Hint: Add it to itself."),
        ("(defun double (n) (ash n 1))", 1, "ASH, which is not among those allowed"),
        ("(defun double (n) (+ n n)) (car 1)", 1, "loading failed"),
    ] {
        let said =
            workspace.write("out/work.lisp", work).expect(status, "test --update out").stdout;
        assert!(said.contains(phrase), "{work}: {said}");
    }
    assert!(workspace.expect(2, "course release week out").stderr.contains("work.lisp is not of"));
}

#[test]
fn the_inputs_of_a_release_are_not_those_that_carry_the_marks() {
    let parts = ";;; @part a: 1 mark\n;;; @agree 5: (f (random 1000000))";
    let workspace = assignment("", "(defun f (n) (- n))", parts);
    workspace.expect(0, "course release week out");
    let checks = workspace.read("out/checks.transcript");
    let published = Vec::from_iter(checks.lines().filter_map(|line| line.strip_prefix('-')));
    let table = format!("(defun f (n) (and (member n '({})) (- n)))", published.join(" "));
    workspace.write("out/work.lisp", &table).expect(0, "test out");
    workspace.assert_marks("week", &[(&table, 0.0, "")]);
}

#[test]
fn a_page_has_a_release_and_never_a_solution() {
    let workspace = course();
    workspace.expect(0, "course page index.html --with week");
    let page = workspace.read("index.html");
    let edition = page.strip_prefix("<p><script").unwrap().strip_suffix("</script><p>").unwrap();
    let mut json: serde_json::Value =
        serde_json::from_str(edition.split_once('>').unwrap().1).unwrap();
    json["course"].take();
    assert!(!edition.contains('<') && json["starters"].as_array().unwrap().len() == 2);
    assert_is_public(&json.to_string());
    workspace.expect(0, "course page index.html");
    let page = workspace.read("index.html");
    assert!(page.contains("@checks q1") && !page.contains("Count the cells of LINE"));
}

#[test]
fn what_would_leak_is_refused_and_nothing_changes() {
    let workspace = course();
    workspace.write("class/a/work.lisp", "1");
    let said = workspace.expect(2, "mark week class --html week/handout/new/marks.html").stderr;
    assert!(said.contains("would reach students"), "{said}");
    for name in ["copy.lisp", "work.lisp"] {
        let name = format!("week/handout/{name}");
        workspace.write(&name, workspace.read("week/model/work.lisp") + "\r\n");
        workspace.expect(2, "course page index.html --with week");
        fs::remove_file(workspace.path(&name)).unwrap();
    }
    assert_eq!(workspace.read("index.html"), PAGE);
    let said = workspace.expect(2, "course page week/scheme.transcript").stderr;
    assert!(said.contains("not the page"), "{said}");
}
