//! Fuzzers: whatever is typed at the prompt, courselisp must not panic, abort or hang.
//!
//! Each runs a fixed number of seeded batches. `COURSELISP_FUZZ_SECONDS` keeps them going
//! for that long, and `COURSELISP_FUZZ_SEED` picks the first seed.

mod calls;
mod format;
mod reader;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use fastrand::Rng;

/// Far longer than any one form may take under its `--time-limit`.
const HANG: Duration = Duration::from_secs(60);
const LIMITS: [&str; 4] = ["--time-limit", "0.5s", "--memory-limit", "64M"];

struct Fuzzer<F> {
    quick_batches: u64,
    gc_stress: bool,
    /// Makes the forms of a batch, and in the folder any files that they need.
    batch: F,
}

fn setting(name: &str) -> u64 {
    std::env::var(name)
        .map_or(0, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

impl<F: Fn(&mut Rng, &Path) -> Vec<String>> Fuzzer<F> {
    fn run(&self) {
        let first = setting("COURSELISP_FUZZ_SEED");
        let deadline = Instant::now() + Duration::from_secs(setting("COURSELISP_FUZZ_SECONDS"));
        let (mut total, mut failures) = (0, 0);
        for seed in (first..)
            .take_while(|seed| seed - first < self.quick_batches || Instant::now() < deadline)
        {
            let folder = tempfile::tempdir().unwrap();
            let forms = (self.batch)(&mut Rng::with_seed(seed), folder.path());
            if let Err(trouble) = self.type_in(&forms, folder.path()) {
                println!("seed {seed}, kept in {}: {trouble}\n", folder.keep().display());
                failures += 1;
            }
            total += forms.len();
        }
        println!("{total} forms");
        assert_eq!(failures, 0, "some batches crashed");
    }

    /// Types the forms at the prompt. Errors are welcome, but the session must reach its end.
    fn type_in(&self, forms: &[String], folder: &Path) -> Result<(), String> {
        let [input, output] = ["session.lisp", "session.out"].map(|name| folder.join(name));
        fs::write(&input, forms.join("\n") + "\n").unwrap();
        let log = File::create(&output).unwrap();
        let mut command = Command::new(crate::helpers::workspace::binary());
        command
            .arg("-q")
            .args(LIMITS)
            .current_dir(folder)
            .envs(self.gc_stress.then_some(("COURSELISP_GC_STRESS", "1")));
        command
            .stdin(File::open(input).unwrap())
            .stdout(log.try_clone().unwrap())
            .stderr(log.try_clone().unwrap());
        let mut child = command.spawn().unwrap();
        let (mut written, mut last_progress) = (0, Instant::now());
        let ending = loop {
            match child.try_wait().unwrap() {
                Some(status) if status.success() => break None,
                Some(status) => break Some(status.to_string()),
                None if last_progress.elapsed() > HANG => {
                    child.kill().and_then(|()| child.wait()).unwrap();
                    break Some("it hung".to_owned());
                }
                None => std::thread::sleep(Duration::from_millis(5)),
            }
            let length = log.metadata().unwrap().len();
            if length > written {
                (written, last_progress) = (length, Instant::now());
            }
        };
        let printed = String::from_utf8_lossy(&fs::read(output).unwrap()).into_owned();
        // The prompt survives a panic, so only its message gives one away.
        let (trouble, place) = match (printed.find("panicked at"), ending) {
            (Some(place), _) => ("it panicked".to_owned(), place + 200),
            (None, Some(ending)) => (ending, printed.len()),
            (None, None) => return Ok(()),
        };
        let excerpt = printed.floor_char_boundary(place.saturating_sub(600))
            ..printed.floor_char_boundary(place);
        Err(format!(
            "{trouble}:
{}",
            &printed[excerpt]
        ))
    }
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn string_literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Up to `most` forms that make objects of every kind, awkward ones included.
fn objects(random: &mut Rng, most: usize) -> Vec<&'static str> {
    static ALL: LazyLock<Vec<&str>> = LazyLock::new(|| {
        include_str!("objects.lisp")
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with(';'))
            .collect()
    });
    (0..random.usize(..=most)).map(|_| pick(random, &ALL)).collect()
}
