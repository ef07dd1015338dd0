//! Marks by hand: through the sheet and the server into the ledger, and never out of it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use crate::helpers::class::assignment;
use crate::helpers::workspace::Workspace;

const RIGHT: &str = "(defun f () 1)";

fn class() -> Workspace {
    let parts = ";;; @part f: 1 mark\n> (f)\n1\n;;; @part style: 4 marks, by hand";
    let workspace = assignment("", RIGHT, parts);
    workspace.write("class/a/work.lisp", RIGHT).write("class/b/work.lisp", RIGHT);
    workspace
}

/// Marks with these cells for `a` and `b`. Returns the marks for style, and all that was said.
fn run(workspace: &Workspace, [a, b]: [&str; 2]) -> ([String; 2], String) {
    workspace.write("hand.csv", format!("submission,style\na,{a}\nb,{b}\n"));
    let finished = workspace.expect(0, "mark week class --manual hand.csv --csv marks.csv");
    let rows = workspace.read_csv("marks.csv");
    ([1, 2].map(|row| rows[row][4].clone()), finished.stdout + &finished.stderr)
}

#[test]
fn an_older_or_blank_cell_erases_nothing_unless_it_insists() {
    let workspace = class();
    run(&workspace, ["1", "2"]);
    let (marks, said) = run(&workspace, ["3", "2"]);
    assert!(
        marks == ["3", "2"] && said.contains("a: was 2, is 4 (by hand: style from 1 to 3)"),
        "{said}"
    );
    let (marks, said) = run(&workspace, ["1", ""]);
    assert!(
        marks == ["3", "2"] && said.contains("type !1") && said.contains("it is blank"),
        "{said}"
    );
    assert_eq!(workspace.read("hand.csv"), "submission,style,style comment\na,3,\nb,2,\n");
    assert_eq!(run(&workspace, ["!1", "!"]).0, ["1", ""]);
    assert_eq!(workspace.read("hand.csv"), "submission,style,style comment\na,1,\nb,,\n");
}

#[test]
fn a_mark_is_for_the_work_that_was_there_to_be_read() {
    let workspace = class();
    run(&workspace, ["1", ""]);
    workspace
        .write("class/a/work.lisp", "(defun f () 2)")
        .write("class/b/work.lisp", "(defun f () 3)");
    let (marks, said) = run(&workspace, ["1", "2"]);
    assert!(marks == ["", ""] && said.contains("the mark 2 is for an earlier version"), "{said}");
    assert!(said.contains("a: was 2, is 0 (the work is new: f from 1 to 0"), "{said}");
    assert_eq!(run(&workspace, ["!1", "3"]).0, ["1", "3"]);
}

#[test]
fn joined_ledgers_keep_every_whole_entry_in_any_order() {
    let ledgers = [["1", "2"], ["1", "3"]].map(|cells| {
        let workspace = class();
        run(&workspace, cells);
        workspace.read("week/ledger.jsonl")
    });
    let cut_short = &ledgers[0][..30];
    for [first, second] in [[0, 1], [1, 0]].map(|order| order.map(|index| &ledgers[index])) {
        let workspace = class();
        workspace.write("week/ledger.jsonl", format!("{first}{cut_short}{second}{first}"));
        let (marks, said) = run(&workspace, ["", ""]);
        assert!(
            marks == ["1", ""]
                && said.contains("markers disagree")
                && said.contains("no whole entry"),
            "{said}"
        );
        assert_eq!(run(&workspace, ["", "!3"]).0, ["1", "3"]);
    }
}

#[test]
fn another_file_is_not_taken_for_a_ledger() {
    let workspace = class();
    for (text, complaint) in [("notes\n", "not a ledger"), ("{\"format\":2}\n", "newer")] {
        let said =
            workspace.write("other", text).expect(2, "mark week class --ledger other").stderr;
        assert!(said.contains(complaint) && workspace.read("other") == text, "{said}");
    }
}

#[test]
fn the_server_answers_only_to_its_own_host_and_token() {
    let workspace = class();
    let mut command = workspace.command();
    let mut server =
        command.args(["mark", "week", "class", "--review"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| Some(line.split_once("http://")?.1.to_owned())).unwrap();
    let (host, path) = address.split_at(address.find('/').unwrap());
    let status = |named_host: &str, path: &str| {
        let (mut stream, mut reply) = (TcpStream::connect(host).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {named_host}\r\nConnection: close\r\n\r\n")
            .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply[9..12].to_owned()
    };
    let foreign = host.replace("127.0.0.1", "example.org");
    let statuses =
        [status(host, path), status(host, "/"), status(host, "/0/state"), status(&foreign, path)];
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(host.starts_with("127.0.0.1:"));
    assert_eq!(statuses, ["200", "403", "403", "403"]);
}
