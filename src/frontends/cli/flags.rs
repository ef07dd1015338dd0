//! CLISP's command line. Its options have one dash and long names, and stop at the first
//! file, which no parser crate expects.

use std::path::PathBuf;
use std::time::Duration;

use super::units;

pub const USAGE: &str = "\
Usage: courselisp [OPTION...] [FILE [ARGUMENT...]]
       courselisp --fmt [--check] [--force] FILE...   re-indent files in place
       courselisp COMMAND ...

With no FILE and no -x, starts the prompt. Try (load 'minimax) and then (play).
With - as FILE, reads the program from standard input.

Options:
  -x FORMS             evaluate FORMS and print their values; arguments follow --
  -i FILE              load FILE first
  -repl                start the prompt after FILE or -x
  -c FILE [-o OUTPUT]  check files without running them; OUTPUT is a copy that can be loaded
  -on-error ACTION     after an error: exit, abort (go on with the next -x form or file), or debug
  -p PACKAGE           start in PACKAGE
  -lp FOLDER           also look in FOLDER for files to load
  -q                   no banner; twice, no loading notices either
  -norc, -E ENCODING   accepted as in CLISP; there is no start-up file, and encodings are detected
  --no-native          run won? and board-value as Lisp
  --profile            afterwards, list the functions by time and calls on standard error
  --memory-limit SIZE  the most live data, such as 256M (default 1G)
  --time-limit TIME    the most time for a file or a form, such as 5s (default none)
  -h, --help           show this
  --version            show the version

Commands, each with its own --help:
  check    report mistakes in files without running them
  course   list the bundled course files, or copy them out
  arena    play Connect-4 heuristics against each other
  test     replay transcripts
  mark     mark a class's hand-ins against a transcript
";

/// What `-on-error` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum OnError {
    /// End the process, even from the prompt.
    Exit,
    /// Go on with the next file or form.
    Abort,
    /// Like `Abort`, but start the prompt if a file fails.
    Debug,
}

#[derive(Default)]
pub struct Flags {
    pub script: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub expressions: Vec<String>,
    pub init_files: Vec<PathBuf>,
    /// Each with its `-o`.
    pub files_to_check: Vec<(PathBuf, Option<PathBuf>)>,
    pub load_paths: Vec<PathBuf>,
    pub package: Option<String>,
    pub on_error: Option<OnError>,
    pub quietness: isize,
    pub is_modern: bool,
    pub wants_repl: bool,
    pub wants_help: bool,
    pub wants_version: bool,
    pub no_native: bool,
    pub wants_profile: bool,
    pub memory_limit: Option<usize>,
    pub time_limit: Option<Duration>,
}

/// The system passes all the options of a `#!` line as one word.
fn split_first(mut words: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let first = match words.next() {
        Some(word) if word.starts_with('-') => word.split_whitespace().map(String::from).collect(),
        word => Vec::from_iter(word),
    };
    first.into_iter().chain(words)
}

/// An option, and its value if that is in the same word: `--time-limit=1s` or `-m10MB`.
fn split_attached(word: &str) -> (&str, Option<&str>) {
    match (word.split_once('='), word.split_at_checked(2)) {
        (Some((option, value)), _) if word.starts_with("--") => (option, Some(value)),
        (_, Some(("-m", size))) if size.starts_with(|first: char| first.is_ascii_digit()) => {
            ("-m", Some(size))
        }
        _ => (word, None),
    }
}

impl Flags {
    pub fn parse(words: impl Iterator<Item = String>) -> Result<Flags, String> {
        let (mut flags, mut words) = (Flags::default(), split_first(words));
        while let Some(word) = words.next() {
            let (option, attached) = split_attached(&word);
            let mut value = || {
                (attached.map(String::from).or_else(|| words.next()))
                    .ok_or_else(|| format!("{option} needs a value"))
            };
            let refused = |why| format!("{option}: {why}");
            match option {
                "-x" => flags.expressions.push(value()?),
                "-i" => flags.init_files.push(value()?.into()),
                "-lp" => flags.load_paths.push(value()?.into()),
                "-p" => flags.package = Some(value()?),
                "-c" => {
                    // CLISP's -l asks for a listing.
                    let file =
                        value().and_then(|file| if file == "-l" { value() } else { Ok(file) })?;
                    flags.files_to_check.push((file.into(), None));
                }
                "-o" => match flags.files_to_check.last_mut() {
                    Some((_, output)) => *output = Some(value()?.into()),
                    None => return Err("-o must follow -c and a file".into()),
                },
                "-on-error" => {
                    flags.on_error = match &*value()? {
                        "exit" => Some(OnError::Exit),
                        "abort" => Some(OnError::Abort),
                        "debug" | "appease" => Some(OnError::Debug),
                        _ => None,
                    }
                }
                "-q" | "--quiet" | "--silent" => flags.quietness += 1,
                "-v" | "--verbose" => flags.quietness -= 1,
                "-modern" => flags.is_modern = true,
                "-repl" => flags.wants_repl = true,
                "-h" | "--help" => flags.wants_help = true,
                "--version" => flags.wants_version = true,
                "--no-native" => flags.no_native = true,
                "--profile" => flags.wants_profile = true,
                "--memory-limit" => {
                    flags.memory_limit = Some(units::bytes(&value()?).map_err(refused)?)
                }
                "--time-limit" => {
                    flags.time_limit = Some(units::seconds(&value()?).map_err(refused)?)
                }
                "-norc" | "-C" | "-ansi" | "-traditional" | "-I" | "-w" | "-l" => {}
                "-disable-readline" => {}
                "-E" | "-Efile" | "-Eterminal" | "-Epathname" | "-Emisc" | "-Eforeign" => {
                    drop(value()?)
                }
                "-m" | "-B" | "-K" | "-L" | "-N" => drop(value()?),
                "--" => flags.arguments.extend(words.by_ref()),
                _ if option.starts_with('-') && option != "-" => {
                    return Err(format!("there is no option {option}; see courselisp --help"));
                }
                _ if !flags.files_to_check.is_empty() => {
                    flags.files_to_check.push((word.into(), None))
                }
                _ if !flags.expressions.is_empty() => {
                    return Err(format!(
                        "-x cannot be used with a file ({word}); \
                         load it with -i, or put arguments after --"
                    ));
                }
                _ => {
                    flags.script = Some(word.into());
                    flags.arguments.extend(words.by_ref());
                }
            }
        }
        Ok(flags)
    }
}
