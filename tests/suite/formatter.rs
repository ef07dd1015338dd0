//! `courselisp --fmt`.

use std::fs;

use walkdir::WalkDir;

use crate::helpers::workspace::{Workspace, project_path};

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
    assert!(finished.stderr.contains("so line 4 is inside it"), "{}", finished.stderr);
    assert_eq!((finished.status, &*folder.read("a.lisp")), (1, text));
    assert_eq!(folder.run(&["--fmt", "--force", "a.lisp"]).status, 0);
    assert!(folder.read("a.lisp").ends_with("\n    (h x)))"));
}

#[test]
fn untidy_code_that_works_is_just_formatted() {
    let text = "(defun f (x)\n  (if x\n    (print x)\n  (terpri)))";
    let folder = Workspace::new();
    folder.write("a.lisp", text).expect(0, "--fmt a.lisp");
    assert!(folder.read("a.lisp").ends_with("\n      (terpri)))"));
}

#[test]
fn only_text_that_is_surely_lisp_is_touched() {
    for (name, bytes, reason) in [
        ("a.py", &b"def f(x):\n    return 1\n"[..], "does not seem to be Lisp"),
        ("notes.lisp", b"To do:\n    finish (soon)\n", "does not seem to be Lisp"),
        ("a.lisp", b"(list\n\"\x95\x5c\"\n\"a\n b\"\n\"\x95\x5c\")", "encoding is unclear"),
    ] {
        let folder = Workspace::new();
        let said = folder.write(name, bytes).expect(2, &format!("--fmt {name}")).stderr;
        assert!(said.contains(reason), "{said}");
        assert_eq!(fs::read(folder.path(name)).unwrap(), bytes);
    }
}

#[cfg(unix)]
#[test]
fn links_to_a_file_are_kept() {
    let folder = Workspace::new();
    folder.write("a.lisp", UNTIDY);
    fs::hard_link(folder.path("a.lisp"), folder.path("hard.lisp")).unwrap();
    std::os::unix::fs::symlink("a.lisp", folder.path("soft.lisp")).unwrap();
    folder.expect(0, "--fmt soft.lisp");
    assert!(folder.path("soft.lisp").is_symlink());
    assert_eq!(folder.read("hard.lisp"), TIDY);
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
