//! Holds the source to the rules that `docs/architecture.md` gives for its layers.

use regex_lite::Regex;
use walkdir::WalkDir;

use crate::helpers::workspace::project_path;

/// Each may import only from those before it.
#[rustfmt::skip]
const LAYERS: [&str; 10] = [
    "host", "data", "runtime", "text", "compiler",
    "stdlib", "analysis", "session", "teaching", "frontends",
];

/// Each line of Rust in a folder, with its place.
fn lines(folder: &str) -> Vec<(String, String)> {
    let mut lines = Vec::new();
    for entry in WalkDir::new(project_path(folder)) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let numbered = text.lines().zip(1..);
            lines.extend(
                numbered.map(|(line, at)| (format!("{}:{at}", path.display()), line.into())),
            );
        }
    }
    assert!(!lines.is_empty(), "{folder} has no Rust");
    lines
}

/// Unit tests and the build script are no part of an interpreter.
#[track_caller]
fn assert_never_mention(layers: &[&str], pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let mut found = Vec::from_iter(layers.iter().flat_map(|layer| lines(&format!("src/{layer}"))));
    found.retain(|(place, line)| {
        pattern.is_match(line) && !place.contains("tests.rs:") && !place.contains("build.rs:")
    });
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_folder_is_a_layer() {
    for entry in std::fs::read_dir(project_path("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(LAYERS.contains(&&*name) || name == "lib.rs" || name == "main.rs", "{name}");
    }
}

#[test]
fn imports_go_one_way() {
    for (index, layer) in LAYERS.iter().enumerate().take(LAYERS.len() - 1) {
        let later = LAYERS[index + 1..].join("|");
        assert_never_mention(&[layer], &format!(r"\b(crate|super)::({later})\b|crate::main"));
    }
    // A group at the root would hide its members from the search above.
    assert_never_mention(&LAYERS, r"crate::[{*]");
}

#[test]
fn no_layer_passes_on_what_is_anothers() {
    for layer in LAYERS {
        let others = LAYERS.iter().filter(|other| **other != layer).copied();
        let others = others.collect::<Vec<_>>().join("|");
        assert_never_mention(&[layer], &format!(r"^pub(\(\w+\))? use crate::({others})\b"));
    }
}

#[test]
fn only_the_host_touches_the_system() {
    let modules =
        r"std::(fs|thread|process|net|env::[a-bd-z]|env::current)|\bfs::|stdin\(|stdout\(";
    let calls = r"Instant|SystemTime|Utc::now|chrono::Local|thread_local!|\be?println!";
    assert_never_mention(&LAYERS[1..8], &format!(r"{modules}|{calls}|\.(exists|is_dir)\(\)"));
}

#[test]
fn nothing_below_teaching_knows_of_the_course() {
    assert_never_mention(&LAYERS[..8], r"(?i)connect-?4|minimax|\bcourse\b|hand-in|won\?|hanoi");
}

#[test]
fn lines_keep_to_100_columns_inside_macros_too() {
    let mut long = [lines("src"), lines("tests")].concat();
    long.retain(|(_, line)| line.chars().count() > 100);
    assert!(long.is_empty(), "{long:#?}");
}
