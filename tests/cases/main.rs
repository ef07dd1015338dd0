//! Runs each program in the folders beside this file as a test of its own, in an empty folder.
//!
//! `NAME.lisp` reads `NAME.in`, and is run with the words of `NAME.flags`, if there are such files.
//! It must print exactly `NAME.out`, or else fail with a report that matches `NAME.want`: `line N`
//! is the first place that the report names, and any other line is a regular expression that it
//! must match or, after `not `, must not. `NAME.lint` is the same for what `check` prints, which
//! must be nothing if that file is empty.

#[expect(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/helpers/workspace.rs"]
mod workspace;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use regex_lite::RegexBuilder;
use workspace::{Finished, Workspace, project_path};

/// How the names start of the cases that are short enough to run under collector stress.
const STRESSED: &[&str] = &[
    "language/",
    "files/",
    "soundness/",
    "explanations/nil-",
    "explanations/quoted-",
    "coursework/q1-examples",
    "coursework/q2-retrieval",
    "coursework/redefinition-wins",
    "coursework/self-play-depth-1",
];

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    NoNative,
    CollectorStress,
    /// Everything is translated to machine code at its first call.
    Jit,
    JitUnderStress,
}

impl Mode {
    const ALL: [Mode; 5] =
        [Mode::Plain, Mode::NoNative, Mode::CollectorStress, Mode::Jit, Mode::JitUnderStress];

    fn prefix(self) -> &'static str {
        match self {
            Mode::Plain => "",
            Mode::NoNative => "no-native/",
            Mode::CollectorStress => "gc-stress/",
            Mode::Jit => "jit/",
            Mode::JitUnderStress => "jit-stress/",
        }
    }
}

#[derive(Clone)]
struct Case {
    /// Such as `language/arrays`.
    name: String,
    program: PathBuf,
}

impl Case {
    fn runs_in(&self, mode: Mode) -> bool {
        match mode {
            Mode::Plain => true,
            Mode::Jit => self.companion("lint").is_none() && !self.name.starts_with("stress/"),
            Mode::JitUnderStress => {
                ["soundness/", "explanations/nil-"].iter().any(|start| self.name.starts_with(start))
                    && self.runs_in(Mode::CollectorStress)
            }
            Mode::NoNative => self.name.starts_with("coursework/"),
            // A case with flags tests a limit, which takes too long to reach under stress.
            Mode::CollectorStress => {
                STRESSED.iter().any(|start| self.name.starts_with(start))
                    && self.companion("flags").is_none()
            }
        }
    }

    /// A case that is there to test the JIT would prove nothing if the JIT had turned itself off.
    fn needs_machine_code(&self, mode: Mode) -> bool {
        let is_turned_off = std::env::var("COURSELISP_JIT").is_ok_and(|mode| mode == "never");
        let is_hot = self.name.starts_with("hot/") && !is_turned_off;
        cfg!(jit) && (is_hot || matches!(mode, Mode::Jit | Mode::JitUnderStress))
    }

    fn trial(self, mode: Mode) -> Trial {
        Trial::test(format!("{}{}", mode.prefix(), self.name), move || {
            let (finished, entries) = self.run(mode);
            if self.needs_machine_code(mode) && entries == 0 {
                return Err(format!("no machine code ran: {finished:?}").into());
            }
            // A report must be the same to the letter.
            if mode == Mode::Jit
                && finished.status != 0
                && finished.stderr != self.run(Mode::Plain).0.stderr
            {
                return Err(
                    format!("the report differs in machine code:\n{}", finished.stderr).into()
                );
            }
            self.check(&finished)
        })
    }

    fn file_name(&self) -> &str {
        self.program.file_name().unwrap().to_str().unwrap()
    }

    /// The text of the file that is named as the program is, but for this extension.
    fn companion(&self, extension: &str) -> Option<String> {
        let path = self.program.with_extension(extension);
        path.exists().then(|| fs::read_to_string(path).unwrap())
    }

    /// Also returns how many times machine code was entered.
    fn run(&self, mode: Mode) -> (Finished, u64) {
        let is_coursework = self.name.starts_with("coursework/");
        let workspace = if is_coursework { Workspace::with_solutions() } else { Workspace::new() };
        workspace.write(self.file_name(), fs::read(&self.program).unwrap());
        let mut command = workspace.command();
        command.args(self.companion("flags").unwrap_or_default().split_whitespace());
        command.args(self.companion("lint").map(|_| "check"));
        command.args((mode == Mode::NoNative).then_some("--no-native")).arg(self.file_name());
        if let Mode::CollectorStress | Mode::JitUnderStress = mode {
            command.env("COURSELISP_GC_STRESS", "1");
        }
        if let Mode::Jit | Mode::JitUnderStress = mode {
            command.env("COURSELISP_JIT", "always");
        }
        if let Ok(input) = File::open(self.program.with_extension("in")) {
            command.stdin(input);
        }
        Finished::counting_machine_code(&mut command)
    }

    fn check(&self, Finished { status, stdout, stderr }: &Finished) -> Result<(), Failed> {
        let meets = |report: &str, wants: &str| {
            wants.lines().all(|want| reports(report, self.file_name(), want))
        };
        let holds = match ["out", "want", "lint"].map(|extension| self.companion(extension)) {
            [Some(expected), ..] => *status == 0 && *stdout == expected,
            [_, Some(wants), _] => {
                let bare = without_explanation(stderr);
                if bare != *stderr && meets(&bare, &wants) {
                    return Err("the case would pass with no hint and no cause".into());
                }
                *status == 1 && meets(stderr, &wants)
            }
            [.., Some(wants)] if wants.is_empty() => *status == 0 && stderr.is_empty(),
            [.., Some(wants)] => *status <= 1 && meets(stderr, &wants),
            _ => return Err("the case has no .out, .want or .lint file".into()),
        };
        if holds { Ok(()) } else { Err(format!("status {status}\n{stdout}{stderr}").into()) }
    }
}

fn without_explanation(report: &str) -> String {
    let explanation = RegexBuilder::new(r"^(Hint|Cause):.*\n( {6}.*\n)*").multi_line(true).build();
    explanation.unwrap().replace_all(report, "").into_owned()
}

fn reports(report: &str, name: &str, want: &str) -> bool {
    if let Some(line) = want.strip_prefix("line ").filter(|line| line.parse::<u32>().is_ok()) {
        return report
            .split_once(&format!("{name}:"))
            .is_some_and(|(_, place)| place.starts_with(&format!("{line}:")));
    }
    if let Some(unwanted) = want.strip_prefix("not ") {
        return !reports(report, name, unwanted);
    }
    // The file's name and its echoed lines explain nothing.
    let prose: Vec<&str> = report.lines().filter(|line| !line.contains(" | ")).collect();
    RegexBuilder::new(want)
        .case_insensitive(true)
        .build()
        .unwrap()
        .is_match(&prose.join("\n").replace(name, ""))
}

fn members(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn cases_in(folder: &Path, group: &str) -> Vec<Case> {
    let case = |program: PathBuf| Case {
        name: format!("{group}/{}", program.file_stem().unwrap().display()),
        program,
    };
    let is_program = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "lisp");
    let cases: Vec<Case> = members(folder).into_iter().filter(is_program).map(case).collect();
    assert!(!cases.is_empty(), "{} holds no program", folder.display());
    cases
}

fn main() -> ExitCode {
    let mut cases = cases_in(&project_path("benches/programs"), "benchmarks");
    for folder in members(&project_path("tests/cases")).iter().filter(|path| path.is_dir()) {
        cases.extend(cases_in(folder, folder.file_name().unwrap().to_str().unwrap()));
    }
    let trials = Mode::ALL.into_iter().flat_map(|mode| {
        let chosen = cases.iter().filter(move |case| case.runs_in(mode));
        chosen.map(move |case| case.clone().trial(mode))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
