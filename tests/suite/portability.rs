//! What differs between systems, and what is installed beside the program.

use std::io::{Cursor, Write};

use crate::helpers::workspace::{Workspace, project_file};

#[test]
fn names_that_windows_reserves_are_marked_and_get_feedback() {
    let (workspace, mut zip) = (Workspace::new(), zip::ZipWriter::new(Cursor::new(Vec::new())));
    let solution = project_file("lisp/q2.lisp");
    for (name, text) in
        [("Con/q2.lisp", "(load \"aux\")"), ("Con/aux.lisp", &solution), ("com1/q2.lisp", "")]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    workspace.write("class.zip", zip.finish().unwrap().into_inner());
    workspace.expect(0, "mark q2 class.zip --feedback out");
    assert!(
        workspace.read("out/_Con.txt").contains("15 / 15"),
        "{}",
        workspace.read("out/_Con.txt")
    );
    assert!(workspace.read("out/_com1.txt").contains("0 / 15"));
}

#[test]
fn a_file_that_is_loaded_under_another_spelling_is_checked_once() {
    let workspace = Workspace::new();
    workspace.write("a.lisp", "(defun f () 1)").write("b.lisp", "(load \"a\") (f)");
    assert_eq!(workspace.expect(0, "check ./a.lisp b.lisp").stderr, "");
}

#[test]
fn the_completions_and_the_manual_have_all_that_the_help_has() {
    let workspace = Workspace::new();
    let help = ["--help", "mark --help", "course copy --help"]
        .map(|command| workspace.expect(0, command).stdout);
    let lines = help.iter().flat_map(|text| text.lines());
    let options: Vec<_> = lines
        .filter_map(|line| line.split([' ', ',']).find(|word| !word.is_empty()))
        .filter(|word| word.starts_with('-'))
        .collect();
    assert!(
        ["-on-error", "--lsp", "--worksheet", "--gradescope"]
            .iter()
            .all(|option| options.contains(option))
    );
    for command in ["--man", "--completions bash", "--completions zsh", "--completions powershell"]
    {
        let text = workspace.expect(0, command).stdout.replace("\\-", "-");
        assert!(!text.contains("--on-error") && !text.contains("mark-worker"), "{command}");
        options.iter().for_each(|option| assert!(text.contains(option), "{command}: {option}"));
    }
    assert!(workspace.expect(0, "--completions fish").stdout.contains("-o on-error"));
    assert!(workspace.expect(1, "--completions csh").stderr.contains("csh"));
}
