//! Running files, expressions and the prompt, as the flags ask.

use std::io::{self, Read, Write};
use std::path::Path;

use super::console::{Stdio, style};
use super::editor::Screen;
use super::flags::{Flags, OnError, OtherTask, Preliminary};
use super::help;
use super::messages::{show, warn};
use crate::data::error::Failure;
use crate::data::error::diagnostic::Diagnostic;
use crate::frontends::lsp;
use crate::host::capacity::on_large_stack;
use crate::host::{Host, Silence, Stopper, SystemFiles};
use crate::runtime::{Options, Tiering};
use crate::session::investigation::{Budget, Investigator};
use crate::session::{AfterError, Session};
use crate::teaching::course;
use crate::text::reader::decode::decode_as;

const VERSION: &str = concat!("courselisp ", env!("CARGO_PKG_VERSION"));
const FAILED: u8 = 1;
/// A shell reports a process that a signal has ended as this plus the signal's number.
const SIGNALLED: u8 = 128;
const INTERRUPTED: u8 = SIGNALLED + 2;

pub fn run(words: impl Iterator<Item = String>) -> u8 {
    match Flags::parse(words) {
        Ok(Flags { other_task: Some(other_task), .. }) => run_other_task(other_task),
        Ok(flags) if !flags.files_to_check.is_empty() => super::check::run_as_clisp(flags),
        // Exiting from the thread is quicker than waiting for it to wind down.
        Ok(flags) => on_large_stack(|| std::process::exit(interpret(&flags).into())),
        Err(why) => {
            warn(why);
            FAILED
        }
    }
}

fn run_other_task(other_task: OtherTask) -> u8 {
    show(&match other_task {
        OtherTask::Help => help::summary(),
        OtherTask::Version => format!("{VERSION}\n"),
        OtherTask::Completions(shell) => help::completions(shell),
        OtherTask::Manual => help::manual().expect("memory can be written to"),
        OtherTask::LanguageServer => return lsp::run(),
    });
    0
}

/// An interpreter on the process's own console and files.
pub fn start(flags: &Flags, has_prompt: bool) -> Session {
    let defaults = Options::default();
    let options = Options {
        memory_limit: flags.memory_limit.unwrap_or(defaults.memory_limit),
        time_limit: flags.time_limit,
        load_paths: flags.load_paths.clone(),
        warns_of_clashes: true,
        has_debugger: true,
        keeps_journal: true,
        tiering: if flags.no_jit { Tiering::Never } else { defaults.tiering },
        ..defaults
    };
    let mut host = Host::new(Silence, SystemFiles);
    let stdio = Stdio::new(host.stopper.clone(), flags.terminal_charset);
    host.console = if has_prompt { Screen::or_plain(stdio) } else { Box::new(stdio) };
    listen_for_signals(&host.stopper, has_prompt, has_prompt && host.console.is_terminal());
    let mut session = course::session(options, host, !flags.no_native);
    session.set_arguments(&flags.arguments);
    if let Some(charset) = flags.file_charset {
        session.set_file_charset(charset);
    }
    session
}

/// If a handler cannot be set, the signal still ends the process.
fn listen_for_signals(stopper: &Stopper, has_prompt: bool, has_editor: bool) {
    if has_prompt {
        let stopper = stopper.clone();
        let _ = ctrlc::set_handler(move || stopper.interrupt());
    }
    // The editor would go on waiting for a key, and on a terminal no output is held back.
    if !has_editor {
        stopper.stop_when_told_to_end(!has_prompt);
    }
}

fn interpret(flags: &Flags) -> u8 {
    let mut session = start(flags, has_prompt(flags));
    let outcome = evaluate(&mut session, flags);
    let status = match outcome {
        Err(Failure::Error(error)) => {
            // The error matters more than any failure to save.
            let _ = session.finish();
            report_error(&session, flags, *error);
            FAILED
        }
        outcome => conclude(&mut session, outcome),
    };
    // The tests of the JIT ask for this, to be sure that machine code has run.
    if let Some(path) = std::env::var_os("COURSELISP_JIT_ENTRIES") {
        std::fs::write(path, session.machine_code_entries().to_string()).unwrap_or_else(warn);
    }
    // The process is about to end, which frees a large heap much faster than dropping it.
    std::mem::forget(session);
    status
}

/// Saves what is still to be written, reports any failure, and gives the exit status.
pub fn conclude(session: &mut Session, outcome: Result<(), Failure>) -> u8 {
    let finished = session.finish();
    match (outcome, finished) {
        (Ok(()) | Err(Failure::Exit(0)), Err(failure)) | (Err(failure), _) => status_of(failure),
        (Ok(()), Ok(())) => 0,
    }
}

fn status_of(failure: Failure) -> u8 {
    match failure {
        Failure::OutputClosed => 0,
        Failure::Exit(status) => status as u8,
        Failure::Signal(number, ref whereabouts) => {
            if SIGNALLED + number as u8 == INTERRUPTED && whereabouts.is_some() {
                report(&failure);
            }
            Stopper::end_by_signal(number);
            SIGNALLED + number as u8
        }
        Failure::OutputFailed(_) => {
            warn(failure);
            FAILED
        }
        _ => {
            report(&failure);
            if matches!(failure, Failure::Interrupted(_)) { INTERRUPTED } else { FAILED }
        }
    }
}

fn report(failure: &Failure) {
    let _ = writeln!(io::stderr(), "{}", style().failure(failure));
}

/// Shows an error's message and place at once, and the rest when it has been looked into.
fn report_error(session: &Session, flags: &Flags, mut error: Diagnostic) {
    let _ = writeln!(io::stderr(), "{}", style().opening(&error));
    let mut investigator = Investigator::new(Budget::THOROUGH);
    if !flags.wants_cause {
        investigator = Investigator::new(Budget::USUAL);
        investigator.way_to_look_further = Some("Run it again with --cause to look further.");
    }
    session.investigate(&mut investigator, &mut error);
    for line in style().explanation(&error).lines().skip(1) {
        let _ = writeln!(io::stderr(), "{line}");
    }
}

fn has_prompt(flags: &Flags) -> bool {
    flags.wants_repl || (flags.script.is_none() && flags.expressions.is_empty() && !flags.quits)
}

fn evaluate(session: &mut Session, flags: &Flags) -> Result<(), Failure> {
    let mut has_prompt = has_prompt(flags);
    let has_banner = has_prompt && flags.quietness <= 0 && flags.script.is_none();
    if has_banner {
        show(&format!(
            "{VERSION}: Common Lisp for AI courses.\n\
             Type :help for help, or (load 'minimax) and then (play).\n\n"
        ));
    }
    let stops_for_good = flags.on_error == Some(OnError::Exit);
    let goes_to_prompt = !stops_for_good && (has_prompt || flags.on_error == Some(OnError::Debug));
    if has_prompt {
        session.review_loads();
    }
    match run_profiled(session, flags) {
        Err(failure) if failure.leaves_session_open() && goes_to_prompt => {
            go_on_after(session, flags, failure)?;
            has_prompt = true;
        }
        outcome => outcome?,
    }
    if has_prompt {
        session.set_load_verbose(flags.quietness < 2);
        let outcome =
            session.repl(if stops_for_good { AfterError::Stop } else { AfterError::GoOn });
        if has_banner {
            session.end_line()?;
            show("Bye.\n");
        }
        outcome?;
    }
    Ok(())
}

fn go_on_after(session: &mut Session, flags: &Flags, failure: Failure) -> Result<(), Failure> {
    session.end_line()?;
    match failure {
        Failure::Error(error) => report_error(session, flags, *error),
        other => report(&other),
    }
    Ok(())
}

fn run_profiled(session: &mut Session, flags: &Flags) -> Result<(), Failure> {
    if !flags.wants_profile {
        return run_files_and_expressions(session, flags);
    }
    let (outcome, table) = session.profile(|session| run_files_and_expressions(session, flags));
    let ended = session.end_line();
    let _ = write!(io::stderr(), "{table}");
    outcome.and(ended)
}

pub fn prepare(session: &mut Session, preliminary: &Preliminary) -> Result<(), Failure> {
    match preliminary {
        Preliminary::Load(file) => session.load(file),
        Preliminary::Eval(form) => session.eval(form).map(drop),
    }
}

fn run_files_and_expressions(session: &mut Session, flags: &Flags) -> Result<(), Failure> {
    let survive = |session: &mut Session, outcome| match outcome {
        Err(failure @ Failure::Error(_)) if flags.on_error == Some(OnError::Abort) => {
            go_on_after(session, flags, failure)
        }
        outcome => outcome,
    };
    session.set_load_verbose(flags.quietness < 2 && flags.script.is_none() && !flags.quits);
    if flags.is_modern {
        session.set_lower_case();
    }
    for preliminary in &flags.preliminaries {
        let outcome = prepare(session, preliminary);
        survive(session, outcome)?;
    }
    if let Some(name) = flags.package.as_ref().filter(|name| !session.enter_package(name)) {
        warn(format!("there is no package {name}"));
    }
    if let Some(script) = &flags.script {
        let outcome =
            if script == Path::new("-") { run_input(session, flags) } else { session.load(script) };
        survive(session, outcome)?;
    }
    let goes_on = matches!(flags.on_error, Some(OnError::Abort | OnError::Debug));
    let after_error = if goes_on { AfterError::GoOn } else { AfterError::Stop };
    flags
        .expressions
        .iter()
        .try_for_each(|text| session.eval_print("<command line>", text, after_error))
}

/// The program is read whole, so that a report can show its lines.
fn run_input(session: &mut Session, flags: &Flags) -> Result<(), Failure> {
    let mut bytes = Vec::new();
    let text = io::stdin()
        .read_to_end(&mut bytes)
        .and_then(|_| decode_as(&bytes, flags.terminal_charset).map_err(io::Error::other));
    match text {
        Ok(text) => session.load_input("<standard input>", text),
        Err(error) => {
            warn(format!("cannot load standard input: {error}"));
            Err(Failure::Exit(FAILED.into()))
        }
    }
}
