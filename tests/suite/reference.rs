//! `:doc`, and the pages of `docs/reference` that it shows.

use std::fs;

use crate::helpers::workspace::{Workspace, project_path};

/// Each entry's names and its text.
fn entries() -> Vec<(Vec<String>, String)> {
    let mut entries = Vec::new();
    for page in fs::read_dir(project_path("docs/reference")).unwrap() {
        for section in fs::read_to_string(page.unwrap().path()).unwrap().split("\n## ").skip(1) {
            let (heading, text) = section.split_once('\n').unwrap();
            let names = heading.trim_end().split(", ").map(|name| name.replace('`', ""));
            entries.push((names.collect(), text.to_owned()));
        }
    }
    entries
}

#[test]
fn every_name_of_every_page_is_shown_with_its_usage() {
    let entries = entries();
    let commands: String =
        entries.iter().flat_map(|entry| &entry.0).map(|name| format!(":doc {name}\n")).collect();
    let printed = Workspace::new().type_in(&commands);
    let mut answers = printed.split("]> \n").skip(1);
    for (names, text) in &entries {
        for (name, usage) in names.iter().zip(text.trim_start().lines().skip(1)) {
            let answer = answers.next().unwrap();
            assert!(usage.contains(name) && answer.contains(usage), "{name}: {answer}");
            assert!(!answer.contains("```") && !answer.contains("]("), "{name}: {answer}");
        }
    }
    assert!(commands.lines().count() >= 250 && answers.next().is_none());
}

#[test]
fn each_entrys_examples_pass_alone() {
    let workspace = Workspace::new();
    for (index, (_, text)) in
        entries().iter().enumerate().filter(|(_, entry)| entry.1.contains("```transcript"))
    {
        workspace.write(&format!("entries/{index}.md"), text);
    }
    workspace.expect(0, "test entries");
}

#[test]
fn the_users_own_functions_and_slips_are_answered_too() {
    let printed = Workspace::new()
        .type_in("(defun area (side) \"Of a square.\" side)\n:doc area\n:doc lenght\n:doc #'CAR\n");
    for words in ["(area side)\n\nOf a square.", "Did you mean length?", "(car list)"] {
        assert!(printed.contains(words), "{printed}");
    }
}
