//! `courselisp course`.

use crate::workspace::{Workspace, project_file};

#[test]
fn the_bundled_files_are_listed_a_line_each() {
    let listing = Workspace::new().expect(0, "course").stdout;
    let names: Vec<&str> = listing.lines().filter_map(|line| line.split('.').next()).collect();
    assert_eq!(
        names,
        ["minimax", "connect-4", "c4lines", "heuristic-search", "q1", "q2", "hanoi", "c4-array"]
    );
}

#[test]
fn copy_writes_starters_that_load_and_overwrites_nothing() {
    let workspace = Workspace::new();
    workspace.write("ai/q2.lisp", "; mine").expect(0, "course copy ai");
    assert_eq!(workspace.read("ai/q2.lisp"), "; mine");
    assert_eq!(
        workspace.read("ai/minimax.lisp").replace("\r\n", "\n"),
        project_file("lisp/minimax.lisp")
    );
    workspace.expect(0, "course copy fresh");
    for name in ["q1", "q2", "hanoi", "c4-array"] {
        let starter = workspace.read(&format!("fresh/{name}.lisp"));
        assert!(
            ["Name:", "Student number:", "Findings:"].iter().all(|field| starter.contains(field))
        );
        workspace.expect(0, &format!("fresh/{name}.lisp"));
        workspace.expect(0, &format!("mark {name} fresh/{name}.lisp --csv marks.csv"));
        assert_eq!(workspace.read_csv("marks.csv")[1][1], "0", "{name}");
    }
}

#[test]
fn the_schemes_can_be_copied_out() {
    let workspace = Workspace::new();
    workspace.expect(0, "course copy --schemes schemes");
    assert!(workspace.expect(0, "test schemes").stdout.ends_with(" 0 failed\n"));
}
