//! `course page`: what goes into the browser page, and what must stay out.

use crate::helpers::workspace::Workspace;

const PAGE: &str = concat!(
    r#"<p><script id="edition" type="application/json" data-version=""#,
    env!("CARGO_PKG_VERSION"),
    r#""></script><p>"#
);

const SCHEME: &str = "\
;;; submit sums.lisp
;;; model answers/sums.lisp
;;; supply given.lisp
;;; supply cases.lisp
;;; A remark for the markers: SECRET-1
> (load 'given)
> (load 'sums)
;;; part small: 2 marks
> (double 21)
42
;;; agree 5: (double (random 9))
;;; part large: 3 marks, hidden
> (load 'cases)
> (defun probe () (double 'secret-2))
PROBE
;;; part later: 1 mark
> (probe)
SECRET-3
> (double (hard-case))
SECRET-4
> (double 'open-example)
NIL
";

fn course() -> Workspace {
    let workspace = Workspace::new();
    let model = "(load \"helper\")\n(defun double (n) 'secret-5)\n";
    for (name, text) in [
        ("index.html", PAGE),
        ("course/sums.transcript", SCHEME),
        ("course/sums.transcript.bak", "SECRET-6"),
        ("course/old scheme.txt", &SCHEME.replace("SECRET-1", "SECRET-7")),
        ("course/answers/sums.lisp", model),
        ("course/answers/helper.lisp", "(defun helper () 'secret-8)"),
        ("course/answers/sums.fas", "SECRET-9"),
        ("course/copy.lisp", &model.replace('\n', "\r\n")),
        ("course/cases.lisp", "(defun hard-case () 'secret-10)"),
        ("course/given.lisp", "(defun given () \"</script>\")"),
        ("course/sums.lisp", ";;; The starter."),
    ] {
        workspace.write(name, text);
    }
    workspace
}

/// What the command says, and the page.
fn publish(workspace: &Workspace, flags: &str) -> (String, String) {
    let finished = workspace.expect(0, format!("course page index.html {flags}").trim());
    (finished.stdout, workspace.read("index.html"))
}

#[test]
fn models_hidden_parts_and_what_needs_them_stay_out() {
    let (said, page) = publish(&course(), "--with course");
    let edition = page.strip_prefix("<p><script").unwrap().strip_suffix("</script><p>").unwrap();
    assert!(!edition.contains('<'));
    assert!(!page.to_lowercase().contains("secret"), "{said}");
    // A supplied file is in a scheme as a list of bytes.
    assert!(!page.contains(&as_bytes("secret")) && page.contains(&as_bytes("(defun given")));
    for public in ["The starter.", "(double 21)", "open-example"] {
        assert!(page.contains(public), "{public}");
    }
    for remark in ["put in   sums.lisp", "left out copy.lisp", "2 examples of later"] {
        assert!(said.contains(remark), "{said}");
    }
}

#[test]
fn the_bundled_solutions_can_be_left_out_and_put_back() {
    let (workspace, solution) = (course(), "Count the cells of LINE");
    let solution = as_bytes(solution);
    assert!(!publish(&workspace, "--no-solutions").1.contains(&solution));
    assert!(publish(&workspace, "").1.contains(&solution));
}

#[test]
fn a_faulty_scheme_or_another_file_is_refused_and_nothing_changes() {
    let workspace = course();
    workspace.write("course/broken.transcript", ";;; submit a\n;;; part a 2 marks\n> 1");
    let said = workspace.expect(2, "course page index.html --with course").stderr;
    assert!(said.contains("broken.transcript:2"), "{said}");
    assert_eq!(workspace.read("index.html"), PAGE);
    let said = workspace.expect(2, "course page course/sums.lisp").stderr;
    assert!(said.contains("not the page"), "{said}");
}

/// A text as it stands in the page, where a scheme's files are arrays of numbers.
fn as_bytes(text: &str) -> String {
    format!("{:?}", text.as_bytes()).replace([' ', '[', ']'], "")
}
