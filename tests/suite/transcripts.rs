//! `courselisp test`, and the project's own transcripts run through it.

use crate::helpers::workspace::{Workspace, project_file, project_path};

fn assert_all_pass(options: &[&str], names: &[&str]) {
    let paths: Vec<String> =
        names.iter().map(|name| project_path(name).display().to_string()).collect();
    let mut arguments = [&["test", "--time-limit", "600"], options].concat();
    arguments.extend(paths.iter().map(String::as_str));
    let finished = Workspace::with_solutions().run(&arguments);
    assert_eq!(finished.status, 0, "{}{}", finished.stdout, finished.stderr);
}

#[test]
fn the_golden_transcripts_pass() {
    assert_all_pass(&[], &["tests/transcripts"]);
}

#[test]
fn the_handouts_examples_pass_without_natives() {
    assert_all_pass(&["--no-native"], &["tests/transcripts/handout-examples.transcript"]);
}

#[test]
fn the_examples_of_the_manual_pass() {
    assert_all_pass(&[], &["README.md", "docs"]);
}

#[test]
fn one_changed_piece_gives_a_one_line_diff_which_update_mends() {
    let recorded = project_file("tests/transcripts/clisp/first.transcript");
    let workspace = Workspace::with_solutions();
    workspace.write("game.transcript", recorded.replacen("| | |X| | | | |", "| | |O| | | | |", 1));
    let report = workspace.expect(1, "test game.transcript").stdout;
    assert!(report.starts_with("game.transcript:37: failed\n> (play)\n"), "{report}");
    let changes: Vec<&str> = report.lines().filter(|line| line.starts_with(['-', '+'])).collect();
    assert_eq!(changes, ["- | | |O| | | | |", "+ | | |X| | | | |"]);
    workspace.expect(0, "test --update game.transcript");
    assert_eq!(workspace.read("game.transcript"), recorded);
}

#[test]
fn a_game_that_goes_another_way_keeps_its_answers() {
    let recorded = project_file("tests/transcripts/clisp/first.transcript");
    let workspace = Workspace::with_solutions();
    workspace.write("game.transcript", recorded.replace("*max-depth* 1)", "*max-depth* 2)"));
    workspace.expect(0, "test --update game.transcript");
    let updated = workspace.read("game.transcript");
    let prompts =
        updated.lines().filter(|line| line.contains("Your move:") || line.contains("again:"));
    let answers: Vec<&str> = prompts.filter_map(|line| line.rsplit(' ').next()).take(6).collect();
    assert_eq!(answers, ["2", "9", "1", "0", "4", "4"]);
    workspace.expect(0, "test game.transcript");
}

#[test]
fn update_fills_in_markdown_and_keeps_its_layout() {
    let not_run = "```lisp\n> (car 5)\n```\n\n<!--\n```transcript\n> (car 5)\n```\n-->\n";
    for (lead, margin) in [
        ("", ""),
        ("- One:\n  ", "  "),
        ("1. ", "   "),
        ("> ", "> "),
        (">", "> "),
        ("> - ", ">   "),
        ("- > ", "  > "),
        ("- One:\n\n\t", "\t"),
    ] {
        let page = |result: &[&str]| {
            let lines = [&["> (format t \" a~%~%b\")"], result, &["```"]].concat();
            let lines = lines.iter().map(|line| format!("{margin}{line}").trim_end().to_owned());
            let block = lines.collect::<Vec<_>>().join("\n");
            format!("# Notes\n\n{lead}```transcript\n{block}\n\n{not_run}").replace('\n', "\r\n")
        };
        let workspace = Workspace::new();
        workspace.write("notes/a.md", page(&[])).expect(1, "test notes");
        workspace.expect(0, "test --update notes");
        assert_eq!(workspace.read("notes/a.md"), page(&[" a", "", "b", "NIL"]));
        assert_eq!(workspace.expect(0, "test notes").stdout, "1 example: 1 passed, 0 failed\n");
    }
}

#[test]
fn a_folder_is_searched_in_order_except_for_what_is_hidden() {
    let workspace = Workspace::new();
    for name in ["c.transcript", "a.transcript", "b/d.transcript", ".git/e.transcript", "f.txt"] {
        workspace.write(name, "> 1\n2\n");
    }
    let report = workspace.expect(1, "test . f.txt").stdout.replace('\\', "/");
    let failed: Vec<_> =
        report.lines().filter_map(|line| line.strip_suffix(":1: failed")).collect();
    assert_eq!(failed, ["./a.transcript", "./b/d.transcript", "./c.transcript", "f.txt"]);
}

#[test]
fn each_transcript_starts_afresh() {
    let workspace = Workspace::new();
    let text = "> (list (boundp 'seen) (setq seen t))\n(NIL T)\n> (random 1000000)\n";
    workspace.write("a.transcript", text).write("b.transcript", text).expect(0, "test --update .");
    assert!(workspace.read("b.transcript").starts_with(text));
    assert_eq!(workspace.read("a.transcript"), workspace.read("b.transcript"));
}

#[test]
fn an_example_that_does_not_finish_fails_alone() {
    let workspace = Workspace::new();
    let text = "> (loop)\n> (loop (print 1))\n> (progn (exit))\n> (+ 1 2)\n3\n";
    let report = workspace
        .write("t.transcript", text)
        .expect(1, "test --update --time-limit 1 --output-limit 1K t.transcript");
    for phrase in ["time limit", "output limit", "called exit", "1 passed, 0 updated, 3 failed"] {
        assert!(report.stdout.contains(phrase), "{}", report.stdout);
    }
    assert_eq!(workspace.read("t.transcript"), text);
}

#[test]
fn what_cannot_be_run_has_status_two() {
    let workspace = Workspace::new();
    workspace.write("open.transcript", "> 1\n1\n> (list 1\n").write("prose.transcript", "hello");
    workspace.write("empty/notes.md", "hello");
    for (path, reason) in [
        ("missing.transcript", "missing.transcript"),
        ("open.transcript", "open.transcript:3"),
        ("prose.transcript", "no example"),
        ("empty", "no transcript"),
    ] {
        assert!(workspace.expect(2, &format!("test {path}")).stderr.contains(reason), "{path}");
    }
}
