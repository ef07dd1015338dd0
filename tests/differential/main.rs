//! Runs random small programs in courselisp and in CLISP, and shows those whose
//! output differs. See `docs/testing.md`.

mod generator;

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use generator::Grammar;

const DRIVER: &str = include_str!("driver.lisp");
const SEPARATOR: &str = "\n=====\n";
/// Enough programs to a process that starting it does not count.
const BATCH: u64 = 500;

/// Compares courselisp with CLISP on generated programs.
#[derive(Parser)]
struct Arguments {
    /// The number of the first program
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// How long a loop is that should get hot. Under collector stress, it must be short
    #[arg(long, default_value_t = 30000)]
    turns: u64,
    /// The binary to test [default: the one that `cargo build` made in this profile]
    #[arg(long)]
    courselisp: Option<PathBuf>,
    /// The CLISP to compare it with
    #[arg(long, default_value = "clisp")]
    clisp: PathBuf,
}

/// What each program prints. A Lisp that dies is started again at the next program.
fn outputs(lisp: &Path, driver: &str, programs: &[String]) -> io::Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    let (file, mut outputs) = (folder.path().join("programs.lisp"), Vec::new());
    while outputs.len() < programs.len() {
        let call = |form| format!("(enter-new-package)\n(run-program '{form})");
        let calls: Vec<_> = programs[outputs.len()..].iter().map(call).collect();
        std::fs::write(&file, driver.to_owned() + &calls.join("\n"))?;
        let run = Command::new(lisp).args(["-q", "-norc"]).arg(&file).stdin(Stdio::null()).output();
        let run = run
            .map_err(|error| io::Error::other(format!("cannot run {}: {error}", lisp.display())))?;
        let (printed, errors) =
            (String::from_utf8_lossy(&run.stdout), String::from_utf8_lossy(&run.stderr));
        if !printed.contains(SEPARATOR) {
            return Err(io::Error::other(format!("{} ran no program: {errors}", lisp.display())));
        }
        outputs.extend(
            printed.split(SEPARATOR).skip(1).map(|output| output.trim_end_matches('\n').to_owned()),
        );
        if let Some(last) = outputs.last_mut().filter(|_| !run.status.success()) {
            last.push_str(&format!("\n[{}] {errors}", run.status));
        }
    }
    Ok(outputs)
}

/// Prints each disagreement, and returns how many there were.
fn compare(
    grammar: &Grammar,
    numbers: Range<u64>,
    ours: &Path,
    arguments: &Arguments,
) -> io::Result<u64> {
    let driver = format!("{DRIVER}(defvar *turns* {})\n", arguments.turns);
    let programs: Vec<String> = numbers.clone().map(|number| grammar.program(number)).collect();
    let results = outputs(&arguments.clisp, &driver, &programs)?
        .into_iter()
        .zip(outputs(ours, &driver, &programs)?);
    let mut disagreements = 0;
    for ((number, program), (expected, actual)) in numbers.zip(&programs).zip(results) {
        if expected != actual {
            println!(
                "Program {number}: {program}\n--- CLISP\n{expected}\n--- courselisp\n{actual}\n"
            );
            disagreements += 1;
        }
    }
    Ok(disagreements)
}

fn run(arguments: Arguments) -> io::Result<bool> {
    // An example is built one folder below the package's own binary.
    let built = std::env::current_exe()?.ancestors().nth(2).map(|folder| folder.join("courselisp"));
    let ours = arguments.courselisp.clone().or(built).unwrap_or_default();
    let (grammar, end) = (Grammar::new(), arguments.seed.saturating_add(arguments.count));
    let mut disagreements = 0;
    for first in (arguments.seed..end).step_by(BATCH as usize) {
        disagreements +=
            compare(&grammar, first..end.min(first.saturating_add(BATCH)), &ours, &arguments)?;
    }
    println!("{} of {} programs agree", arguments.count - disagreements, arguments.count);
    Ok(disagreements == 0)
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(all_agree) => ExitCode::from(u8::from(!all_agree)),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
