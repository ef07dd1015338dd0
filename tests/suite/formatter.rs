//! `courselisp --fmt`.

use std::fs;

use walkdir::WalkDir;

use crate::workspace::{Workspace, project_path};

const UNTIDY: &str = ";; café\n(defun f (x)\n\t(print\n\"é\n\tb\"))";
const TIDY: &str = ";; café\n(defun f (x)\n  (print\n   \"é\n\tb\"))";

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}\n\x1a").replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.chars().map(|latin| latin as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    for save in ways {
        let folder = Workspace::new();
        assert_eq!(folder.write("a.lisp", save(UNTIDY)).run(&["--fmt", "a.lisp"]).status, 0);
        assert_eq!(fs::read(folder.path("a.lisp")).unwrap(), save(TIDY));
        assert_eq!(folder.run(&["--fmt", "--check", "a.lisp"]).status, 0);
    }
}

#[test]
fn checking_lists_the_lines_and_changes_nothing() {
    let folder = Workspace::new();
    let finished = folder.write("a.lisp", UNTIDY).run(&["--check", "--fmt", "a.lisp"]);
    let lines = "a.lisp:3: the indentation should be 2\na.lisp:4: the indentation should be 3\n";
    assert_eq!((finished.status, &*finished.stdout), (1, lines));
    assert_eq!(folder.read("a.lisp"), UNTIDY);
}

#[test]
fn a_file_that_is_refused_does_not_stop_the_others() {
    let folder = Workspace::new();
    folder.write("open.lisp", "(a\nb").write("a.lisp", UNTIDY);
    let finished = folder.run(&["--fmt", "--force", "open.lisp", "a.lisp"]);
    assert_eq!(finished.status, 1);
    assert!(finished.stderr.contains("open.lisp is left alone"), "{}", finished.stderr);
    assert_eq!([folder.read("open.lisp"), folder.read("a.lisp")], ["(a\nb", TIDY]);
    assert_eq!(folder.run(&["--fmt", "missing.lisp"]).status, 2);
}

#[test]
fn evidence_of_a_misplaced_parenthesis_is_erased_only_by_force() {
    let (folder, text) = (Workspace::new(), "(defun f (x)\n  (when x\n    (g x)\n  (h x)))");
    let finished = folder.write("a.lisp", text).run(&["--fmt", "a.lisp"]);
    assert!(finished.stderr.contains("line 4 is indented as if"), "{}", finished.stderr);
    assert_eq!((finished.status, &*folder.read("a.lisp")), (1, text));
    assert_eq!(folder.run(&["--fmt", "--force", "a.lisp"]).status, 0);
    assert!(folder.read("a.lisp").ends_with("\n    (h x)))"));
}

#[test]
fn fmt_is_still_the_name_of_a_program() {
    let finished = Workspace::new().write("fmt.lisp", "(princ *args*)").run(&["fmt", "--fmt"]);
    assert_eq!(finished.stdout, "(--fmt)\n");
}

#[test]
fn our_own_lisp_is_tidy() {
    let entries = ["lisp", "benches"].into_iter().flat_map(|name| WalkDir::new(project_path(name)));
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    let files: Vec<String> = paths.filter(|path| path.ends_with(".lisp")).collect();
    let words = ["--fmt", "--check"].into_iter().chain(files.iter().map(String::as_str));
    let finished = Workspace::new().run(&words.collect::<Vec<_>>());
    assert_eq!(finished.status, 0, "{}{}", finished.stdout, finished.stderr);
}
