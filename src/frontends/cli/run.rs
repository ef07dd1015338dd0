//! Running files, expressions and the prompt, as the flags ask.

use std::sync::{Arc, OnceLock};

use super::console::Stdio;
use super::editor::Screen;
use super::flags::{Flags, USAGE};
use super::subcommands::{show, warn};
use crate::session::{Failure, Options, Session, on_large_stack};

const VERSION: &str = concat!("courselisp ", env!("CARGO_PKG_VERSION"));
const FAILED: u8 = 1;
/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

pub fn run(words: impl Iterator<Item = String>) -> u8 {
    match Flags::parse(words) {
        Ok(flags) if flags.wants_help => show(USAGE),
        Ok(flags) if flags.wants_version => show(&format!("{VERSION}\n")),
        Ok(flags) if !flags.files_to_check.is_empty() => return super::check::run_as_clisp(flags),
        // Exiting from the thread is quicker than waiting for it to wind down.
        Ok(flags) => on_large_stack(|| std::process::exit(interpret(&flags).into())),
        Err(why) => {
            warn(why);
            return FAILED;
        }
    }
    0
}

fn interpret(flags: &Flags) -> u8 {
    let defaults = Options::default();
    let options = Options {
        natives: !flags.no_native,
        memory_limit: flags.memory_limit.unwrap_or(defaults.memory_limit),
        time_limit: flags.time_limit,
        load_paths: flags.load_paths.clone(),
        ..defaults
    };
    let stopper = Arc::new(OnceLock::new());
    let stdio = Stdio::new(stopper.clone());
    let console = if has_prompt(flags) { Screen::or_plain(stdio) } else { Box::new(stdio) };
    let mut session = Session::new(options, console);
    stopper.get_or_init(|| session.stopper());
    let outcome = evaluate(&mut session, flags);
    session.finish();
    // The process is about to end, which frees a large heap much faster than dropping it.
    std::mem::forget(session);
    match outcome {
        Ok(()) | Err(Failure::OutputClosed) => 0,
        Err(Failure::Exit(status)) => status as u8,
        Err(failure) => {
            report(&failure);
            if matches!(failure, Failure::Interrupted) { INTERRUPTED } else { FAILED }
        }
    }
}

fn report(failure: &Failure) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{failure}");
}

fn has_prompt(flags: &Flags) -> bool {
    flags.wants_repl || (flags.script.is_none() && flags.expressions.is_empty())
}

fn evaluate(session: &mut Session, flags: &Flags) -> Result<(), Failure> {
    let has_prompt = has_prompt(flags);
    let has_banner = has_prompt && flags.quietness == 0 && flags.script.is_none();
    if has_prompt {
        let stopper = session.stopper();
        // Without the handler, Ctrl-C still ends the process.
        let _ = ctrlc::set_handler(move || stopper.interrupt());
    }
    if has_banner {
        show(&format!(
            "{VERSION}: Common Lisp for AI courses.\nType :help for help, or (load 'minimax) and then (play).\n\n"
        ));
    }
    session.set_arguments(&flags.arguments);
    match run_files_and_expressions(session, flags) {
        Err(failure @ (Failure::Error(_) | Failure::Interrupted | Failure::TimeLimit))
            if has_prompt =>
        {
            session.finish();
            report(&failure);
        }
        outcome => outcome?,
    }
    if has_prompt {
        session.set_load_verbose(flags.quietness < 2);
        let outcome = session.repl();
        if has_banner {
            session.finish();
            show("Bye.\n");
        }
        outcome?;
    }
    Ok(())
}

fn run_files_and_expressions(session: &mut Session, flags: &Flags) -> Result<(), Failure> {
    session.set_load_verbose(flags.quietness < 2 && flags.script.is_none());
    flags.init_files.iter().chain(&flags.script).try_for_each(|file| session.load(file))?;
    flags.expressions.iter().try_for_each(|text| session.eval_print("<command line>", text))
}
