//! CLISP's command line. Its options have one dash and long names, and stop at the first
//! file, which no parser crate expects. The parser, `--help`, the completions and the manual page
//! all read one table.

use std::path::PathBuf;
use std::time::Duration;

use clap_complete::Shell;

use super::units;
use crate::text::charset::Charset;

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

/// Something to do in place of running Lisp.
#[derive(Clone, Copy)]
pub enum OtherTask {
    Help,
    Version,
    LanguageServer,
    Completions(Shell),
    Manual,
}

/// What is done before the script or the prompt.
pub enum Preliminary {
    Load(PathBuf),
    Eval(String),
}

#[derive(Default)]
pub struct Flags {
    pub script: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub expressions: Vec<String>,
    pub preliminaries: Vec<Preliminary>,
    /// Whether to end after those, where the prompt would otherwise start.
    pub quits: bool,
    /// Each with its `-o`.
    pub files_to_check: Vec<(PathBuf, Option<PathBuf>)>,
    pub load_paths: Vec<PathBuf>,
    pub file_charset: Option<Charset>,
    pub terminal_charset: Option<Charset>,
    pub package: Option<String>,
    pub on_error: Option<OnError>,
    pub quietness: isize,
    pub is_modern: bool,
    pub wants_repl: bool,
    pub other_task: Option<OtherTask>,
    pub no_native: bool,
    pub no_jit: bool,
    pub wants_profile: bool,
    pub wants_cause: bool,
    pub memory_limit: Option<usize>,
    pub time_limit: Option<Duration>,
}

pub struct Declaration {
    pub names: &'static [&'static str],
    /// What its value is called, if it takes one.
    pub value: Option<&'static str>,
    /// Empty for an option that is accepted but not listed.
    pub help: &'static str,
    apply: fn(&mut Flags, String) -> Result<(), String>,
}

macro_rules! options {
    ($flags:ident, $text:ident: $(
        $($name:literal)|+ $($value:ident)?, $help:literal => $effect:expr;
    )*) => {
        &[$(Declaration {
            names: &[$($name),+],
            value: [$(Some(stringify!($value)),)? None][0],
            help: $help,
            apply: |#[allow(unused)] $flags, #[allow(unused)] $text| {
                $effect;
                Ok(())
            },
        }),*]
    };
}

pub const OPTIONS: &[Declaration] = options! { flags, value:
    "-x" FORMS, "evaluate FORMS and print their values; arguments follow --"
        => flags.expressions.push(value);
    "-i" | "--load" FILE, "load FILE first"
        => flags.preliminaries.push(Preliminary::Load(value.into()));
    "--eval" FORM, "evaluate FORM first, in turn with --load, and print nothing"
        => flags.preliminaries.push(Preliminary::Eval(value));
    "--non-interactive" | "--quit", "start no prompt after those" => flags.quits = true;
    "--script", "as in SBCL: the same as giving FILE alone" => flags.quits = true;
    "--noinform", "no banner" => flags.quietness = flags.quietness.max(1);
    "-repl", "start the prompt after FILE or -x" => flags.wants_repl = true;
    "-c" FILE, "check files without running them"
        => flags.files_to_check.push((value.into(), None));
    "-o" FILE, "after a file of -c, write a copy that can be loaded"
        => flags.files_to_check.last_mut().ok_or("must follow -c and a file")?.1 =
            Some(value.into());
    "-on-error" ACTION, "after an error: exit, abort (go on with the next form or file), or debug"
        => flags.on_error = OnError::named(&value);
    "-p" PACKAGE, "start in PACKAGE" => flags.package = Some(value);
    "-lp" FOLDER, "also look in FOLDER for files to load" => flags.load_paths.push(value.into());
    "-q" | "--quiet" | "--silent", "no banner; twice, no loading notices either"
        => flags.quietness += 1;
    "-v" | "--verbose", "undo one -q" => flags.quietness -= 1;
    "-modern", "print symbols in lower case" => flags.is_modern = true;
    "-norc", "accepted as in CLISP; there is no start-up file" => {};
    "-Efile" ENCODING, "read and write files in ENCODING, such as CP1251"
        => flags.file_charset = Some(charset(&value)?);
    "-Eterminal" ENCODING, "use ENCODING for standard input and output"
        => flags.terminal_charset = Some(charset(&value)?);
    "-E" ENCODING, "both of those" => {
        flags.file_charset = Some(charset(&value)?);
        flags.terminal_charset = flags.file_charset;
    };
    "--no-native", "run won? and board-value as Lisp" => flags.no_native = true;
    "--no-jit", "run all Lisp as bytecode, and none as machine code" => flags.no_jit = true;
    "--profile", "afterwards, list the functions by time and calls on standard error"
        => flags.wants_profile = true;
    "--cause", "after an error, look for up to two minutes for its cause and a mend"
        => flags.wants_cause = true;
    "--memory-limit" SIZE, "the most live data, such as 256M (default 1G)"
        => flags.memory_limit = Some(units::bytes(&value)?);
    "--time-limit" TIME, "the most time for a file or a form, such as 5s (default none)"
        => flags.time_limit = Some(units::seconds(&value)?);
    "--lsp", "be a language server, on standard input and output"
        => flags.other_task = Some(OtherTask::LanguageServer);
    "--completions" SHELL, "print completions for bash, zsh, fish, elvish or powershell"
        => flags.other_task = Some(OtherTask::Completions(value.parse()?));
    "--man", "print the manual page" => flags.other_task = Some(OtherTask::Manual);
    "-h" | "--help", "show the options" => flags.other_task = Some(OtherTask::Help);
    "--version", "show the version" => flags.other_task = Some(OtherTask::Version);
    // Editors add these to a language server's command.
    "--stdio", "" => {};
    "--clientProcessId" NUMBER, "" => {};
    // These mean something only to CLISP.
    "-C" | "-ansi" | "-traditional" | "-I" | "-w" | "-l" | "-disable-readline", "" => {};
    "-Epathname" | "-Emisc" | "-Eforeign" ENCODING, "" => {};
    "-m" | "-B" | "-K" | "-L" | "-N" SETTING, "" => {};
    // These mean something only to SBCL.
    "--no-userinit" | "--no-sysinit" | "--disable-debugger" | "--end-runtime-options", "" => {};
    "--dynamic-space-size" | "--control-stack-size" SIZE, "" => {};
};

fn charset(name: &str) -> Result<Charset, String> {
    Charset::named(name).ok_or_else(|| format!("the encoding {name} is unsupported in courselisp"))
}

impl OnError {
    fn named(action: &str) -> Option<OnError> {
        match action {
            "exit" => Some(OnError::Exit),
            "abort" => Some(OnError::Abort),
            "debug" | "appease" => Some(OnError::Debug),
            _ => None,
        }
    }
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
        let (mut flags, mut words) = (Flags::default(), split_first(words).peekable());
        while let Some(word) = words.next() {
            let (option, attached) = split_attached(&word);
            match OPTIONS.iter().find(|declared| declared.names.contains(&option)) {
                Some(declared) => {
                    // CLISP's -l asks for a listing, and may come before the file of -c.
                    words.next_if(|next| option == "-c" && next == "-l");
                    let value = match declared.value {
                        Some(_) => attached.map(String::from).or_else(|| words.next()),
                        None => Some(String::new()),
                    };
                    let value = value.ok_or_else(|| format!("{option} needs a value"))?;
                    (declared.apply)(&mut flags, value)
                        .map_err(|why| format!("{option}: {why}"))?;
                }
                None if matches!(option, "--" | "--end-toplevel-options") => {
                    flags.arguments.extend(words.by_ref())
                }
                None if option.starts_with('-') && option != "-" => {
                    return Err(format!("there is no option {option}; see courselisp --help"));
                }
                None if !flags.files_to_check.is_empty() => {
                    flags.files_to_check.push((word.into(), None))
                }
                None if !flags.expressions.is_empty() => {
                    return Err(format!(
                        "-x cannot be used with a file ({word}); \
                         load it with -i, or put arguments after --"
                    ));
                }
                None => {
                    flags.script = Some(word.into());
                    flags.arguments.extend(words.by_ref());
                }
            }
        }
        Ok(flags)
    }
}
