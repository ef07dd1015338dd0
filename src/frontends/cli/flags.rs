//! CLISP's command line. Its options have one dash and long names, and stop at the first
//! file, which no parser crate expects.

use std::path::PathBuf;
use std::time::Duration;

use super::units;

pub const USAGE: &str = "\
Usage: courselisp [OPTION...] [FILE [ARGUMENT...]]
       courselisp COMMAND ...

With no FILE and no -x, starts the prompt. Try (load 'minimax) and then (play).

Options:
  -x FORMS             evaluate FORMS and print their values; arguments follow --
  -i FILE              load FILE first
  -repl                start the prompt after FILE or -x
  -c FILE...           check the files without running them
  -lp FOLDER           also look in FOLDER for files to load
  -q                   no banner; twice, no loading notices either
  -norc, -E ENCODING   accepted as in CLISP; there is no start-up file, and encodings are detected
  --no-native          run won? and board-value as Lisp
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

#[derive(Default)]
pub struct Flags {
    pub script: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub expressions: Vec<String>,
    pub init_files: Vec<PathBuf>,
    pub files_to_check: Vec<PathBuf>,
    pub load_paths: Vec<PathBuf>,
    pub quietness: usize,
    pub wants_repl: bool,
    pub wants_help: bool,
    pub wants_version: bool,
    pub no_native: bool,
    pub memory_limit: Option<usize>,
    pub time_limit: Option<Duration>,
}

impl Flags {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Flags, String> {
        let (mut flags, mut is_checking) = (Flags::default(), false);
        while let Some(word) = words.next() {
            let (option, mut attached) = word
                .split_once('=')
                .filter(|_| word.starts_with("--"))
                .map_or((&*word, None), |(option, value)| (option, Some(value.to_owned())));
            let mut value = || {
                attached
                    .take()
                    .or_else(|| words.next())
                    .ok_or_else(|| format!("{option} needs a value"))
            };
            match option {
                "-x" => flags.expressions.push(value()?),
                "-i" => flags.init_files.push(value()?.into()),
                "-lp" => flags.load_paths.push(value()?.into()),
                "-c" => {
                    is_checking = true;
                    flags.files_to_check.push(value()?.into());
                }
                "-q" | "--quiet" | "--silent" => flags.quietness += 1,
                "-repl" => flags.wants_repl = true,
                "-h" | "--help" => flags.wants_help = true,
                "--version" => flags.wants_version = true,
                "--no-native" => flags.no_native = true,
                "--memory-limit" => {
                    flags.memory_limit =
                        Some(units::bytes(&value()?).map_err(|why| format!("{option}: {why}"))?)
                }
                "--time-limit" => {
                    flags.time_limit =
                        Some(units::seconds(&value()?).map_err(|why| format!("{option}: {why}"))?)
                }
                "-norc" | "-C" | "-ansi" | "-I" | "-w" => {}
                "-E" | "-Efile" | "-Eterminal" | "-Epathname" | "-Emisc" | "-m" | "-on-error" => {
                    drop(value()?)
                }
                "--" => flags.arguments.extend(words.by_ref()),
                _ if option.starts_with('-') => {
                    return Err(format!("there is no option {option}; see courselisp --help"));
                }
                _ if is_checking => flags.files_to_check.push(word.into()),
                _ if !flags.expressions.is_empty() => {
                    return Err(format!(
                        "-x cannot be used with a file ({word}); load it with -i, or put arguments after --"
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
