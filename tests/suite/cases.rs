//! Runs the programs of `tests/cases`, each alone in an empty folder.
//!
//! `NAME.lisp` reads `NAME.in`, if there is one. It must print exactly `NAME.out`, or else fail
//! with a report that matches `NAME.want`: `line N` is the first place that the report names,
//! and any other line is a regular expression.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use regex_lite::RegexBuilder;

use crate::workspace::{Finished, Workspace, project_path};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    NoNative,
    CollectorStress,
}

fn programs(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(project_path("tests/cases").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "lisp")).collect()
}

fn fault(program: &Path, mode: Mode) -> Option<String> {
    let (workspace, name) = (Workspace::new(), program.file_name().unwrap().to_str().unwrap());
    let mut command = workspace.write(name, fs::read(program).unwrap()).command();
    command.args((mode == Mode::NoNative).then_some("--no-native")).arg(name);
    command.envs((mode == Mode::CollectorStress).then_some(("COURSELISP_GC_STRESS", "1")));
    if let Ok(input) = File::open(program.with_extension("in")) {
        command.stdin(input);
    }
    let finished = Finished::of(&mut command);
    let holds = match fs::read_to_string(program.with_extension("out")) {
        Ok(expected) => finished.status == 0 && finished.stdout == expected,
        Err(_) => {
            let wants = fs::read_to_string(program.with_extension("want")).unwrap();
            finished.status == 1 && wants.lines().all(|want| reports(&finished.stderr, name, want))
        }
    };
    (!holds).then(|| {
        format!(
            "--- {name} gave status {}\n{}{}",
            finished.status, finished.stdout, finished.stderr
        )
    })
}

fn reports(report: &str, name: &str, want: &str) -> bool {
    if let Some(line) = want.strip_prefix("line ").filter(|line| line.parse::<u32>().is_ok()) {
        return report
            .split_once(&format!("{name}:"))
            .is_some_and(|(_, place)| place.starts_with(&format!("{line}:")));
    }
    // The file's name and its echoed lines explain nothing.
    let prose: Vec<&str> = report.lines().filter(|line| !line.contains(" | ")).collect();
    RegexBuilder::new(want)
        .case_insensitive(true)
        .build()
        .unwrap()
        .is_match(&prose.join("\n").replace(name, ""))
}

#[track_caller]
fn assert_all_hold(programs: &[PathBuf], mode: Mode) {
    assert!(!programs.is_empty());
    let faults: Vec<String> = programs.iter().filter_map(|program| fault(program, mode)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn language() {
    assert_all_hold(&programs("language"), Mode::Plain);
}

#[test]
fn language_under_collector_stress() {
    assert_all_hold(&programs("language"), Mode::CollectorStress);
}

#[test]
fn coursework() {
    assert_all_hold(&programs("coursework"), Mode::Plain);
}

#[test]
fn coursework_without_natives() {
    assert_all_hold(&programs("coursework"), Mode::NoNative);
}

#[test]
fn short_coursework_under_collector_stress() {
    let short = ["q1-examples", "redefinition-wins", "self-play-depth-1", "q2-retrieval"];
    assert_all_hold(
        &short.map(|name| project_path(&format!("tests/cases/coursework/{name}.lisp"))),
        Mode::CollectorStress,
    );
}

#[test]
fn mistakes() {
    assert_all_hold(&programs("mistakes"), Mode::Plain);
}

#[test]
fn saved_files() {
    assert_all_hold(&programs("saved-files"), Mode::Plain);
}

#[test]
fn stress() {
    assert_all_hold(&programs("stress"), Mode::Plain);
}

#[test]
fn benchmark_programs_give_the_right_answers() {
    assert_all_hold(&programs("../../benches/programs"), Mode::Plain);
}
