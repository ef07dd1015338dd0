//! The read-eval-print loop, and the prompt that `break` stops at.
//!
//! It reads from the same stream as the program does, so `(read)` takes the next line.

use super::{AfterError, Outcome, Session, each_form, source_of};
use crate::analysis::diagnostics::{self, LastBacktrace};
use crate::analysis::render;
use crate::data::error::{Exit, Failure, Result};
use crate::data::heap::{Value, sym};
use crate::runtime::builtin::builtins;
use crate::runtime::{Checkpoint, Vm};
use crate::stdlib::bundle::Shelf;
use crate::stdlib::library::usage;
use crate::text::printer;
use crate::text::reader::scan;
use crate::text::streams;

const INTRODUCTION: &str =
    "Type a form to evaluate it. * is the last value, ** the one before, and + the last form.";

const HELP: &str = "
  (describe 'name)         what a name means; (apropos \"part\") finds names
  (trace name)             show each call of a function; (untrace) stops that
  (time form)              how long a form takes
  (dribble \"file\")         record the session; (dribble) stops that
  :bt                      the whole backtrace of the last error
  :c                       go on after (break); :a or :q gives up instead
  Ctrl-C                   stop a computation
  (exit) or Ctrl-D         leave
";

/// Keeps a form and its values in `*`, `+` and their kin.
pub(super) fn remember(vm: &mut Vm, form: Value, values: &[Value]) {
    for (name, newest) in
        [("*", values.first().copied().unwrap_or_default()), ("+", form), ("/", vm.list(values))]
    {
        (1..=3).fold(newest, |value, length| {
            vm.symbol(vm.system_symbol(&name.repeat(length))).value.replace(value)
        });
    }
}

pub(super) fn print_values(vm: &mut Vm, form: Value, values: &[Value]) -> Result<()> {
    remember(vm, form, values);
    let out = streams::output_stream(vm, Value::NIL)?;
    streams::fresh_line(vm, out)?;
    for (index, value) in values.iter().enumerate() {
        streams::write(vm, out, if index > 0 { " ;\n" } else { "" })?;
        printer::write_object(vm, out, *value, true)?;
    }
    streams::write(vm, out, "\n")
}

fn say(vm: &mut Vm, text: &str) -> Result<()> {
    let terminal = streams::terminal(vm);
    streams::fresh_line(vm, terminal)?;
    streams::write(vm, terminal, text)
}

/// What has been typed at the prompt and not yet evaluated. It is kept apart from the input
/// because, as in CLISP, a program that reads takes the next line and not the rest of this one.
#[derive(Default)]
struct Typed(String);

impl Typed {
    /// Prompts, and takes the text of one form. `None` at the end of input.
    fn next_form(&mut self, vm: &mut Vm, prompt: &str) -> Result<Option<String>> {
        if scan::is_blank(&self.0) {
            self.0.clear();
            let ahead = streams::lookahead(vm, streams::terminal(vm))?;
            if scan::is_blank(&ahead.text[ahead.offset..]) && vm.host.console.has_ended() {
                return Ok(None);
            }
        }
        say(vm, prompt)?;
        if vm.host.console.is_terminal() {
            vm.host.console.offer_names(usage::names(vm));
        }
        vm.host.console.expect_form(true);
        let taken = self.take_form(vm);
        vm.host.console.expect_form(false);
        taken.inspect_err(|_| self.0.clear())
    }

    fn take_form(&mut self, vm: &mut Vm) -> Result<Option<String>> {
        loop {
            if let Some(range) = scan::form_at(&self.0, 0) {
                let form = self.0[range.clone()].to_owned();
                self.0.drain(..range.end);
                // A spare closing parenthesis is harmless here.
                if form != ")" {
                    return Ok(Some(form));
                }
            } else if let Some((line, _)) = streams::read_line(vm, streams::terminal(vm))? {
                self.0.extend([&line, "\n"]);
            } else {
                let text = std::mem::take(&mut self.0);
                return Ok((!scan::is_blank(&text)).then(|| text.trim_start().to_owned()));
            }
        }
    }
}

/// What a word typed at the prompt asks for.
#[derive(PartialEq)]
enum Command {
    Continue,
    Abort,
    Done,
}

fn command(vm: &mut Vm, text: &str) -> Result<Option<Command>> {
    Ok(Some(match text.to_lowercase().as_str() {
        ":c" | ":continue" => Command::Continue,
        ":a" | ":q" | ":abort" | ":quit" | ":r1" | ":r2" | ":r3" => Command::Abort,
        ":h" | ":help" => {
            let start = vm.plain_part::<Shelf>().bundle().help;
            say(vm, &format!("{INTRODUCTION}\n  {start}{HELP}")).map(|()| Command::Done)?
        }
        ":bt" | ":backtrace" => {
            let text = match &vm.plain_part::<LastBacktrace>().0.borrow()[..] {
                [] => "No function was running at the last error.".to_owned(),
                steps => render::backtrace(steps),
            };
            say(vm, &(text + "\n")).map(|()| Command::Done)?
        }
        _ => return Ok(None),
    }))
}

/// Reports a failure that the prompt survives. Any other is returned.
fn survive(vm: &mut Vm, failure: Failure) -> Result<()> {
    if !failure.leaves_session_open() {
        return Err(failure.into());
    }
    if matches!(failure, Failure::Interrupted) {
        // Whatever was typed or pasted ahead was not meant to run after this.
        streams::clear_input(vm, streams::terminal(vm))?;
    }
    say(vm, &format!("\n{}\n", render::failure(&failure)))
}

impl Session {
    /// Runs the prompt until the input ends. Fails if the program exits or output closes.
    pub fn repl(&mut self, after_error: AfterError) -> Outcome {
        // As in CLISP, warnings appear among the values.
        self.vm.symbol(sym::ERROR_OUTPUT).value.set(streams::terminal(&self.vm));
        let mut typed = Typed::default();
        for number in 1u64.. {
            // The time limit is for evaluating, not for typing.
            let limit = self.vm.options.time_limit.take();
            let form = self.run(|vm, _| typed.next_form(vm, &format!("[{number}]> ")));
            self.vm.options.time_limit = limit;
            let outcome = match form {
                Ok(None) => break,
                Ok(Some(text)) => self.run(|vm, top| match command(vm, &text)? {
                    Some(_) => Ok(()),
                    None => {
                        let source = source_of(vm, &format!("<prompt {number}>"), &text);
                        each_form(vm, top, &source, print_values)
                    }
                }),
                Err(Failure::Interrupted) => Ok(()),
                Err(failure) => Err(failure),
            };
            if let Err(failure) = outcome {
                match failure {
                    Failure::Interrupted => typed = Typed::default(),
                    Failure::Error(_) if after_error == AfterError::Stop => return Err(failure),
                    _ => {}
                }
                self.run(|vm, _| survive(vm, failure))?;
            }
        }
        Ok(())
    }
}

builtins!(
    /// Shows `message` and runs a prompt until the user goes on.
    #[lisp("%BREAK")]
    fn break_(vm: &mut Vm, message: String) -> Result<()> {
        let here = diagnostics::stop_here(vm, message.trim_end().to_owned());
        let details = render::details(&here);
        say(
            vm,
            &format!(
                "** - Break: {}{details}\nType :c to go on, or :a to give up.\n",
                here.message
            ),
        )?;
        break_loop(vm)
    }
);

/// Returns when the user goes on.
fn break_loop(vm: &mut Vm) -> Result<()> {
    // SAFETY: the loop holds no value of its own.
    let checkpoint = unsafe { Checkpoint::now(vm) };
    vm.with_bindings(
        &[(sym::HANDLER_CLUSTERS, Value::NIL), (sym::STANDARD_OUTPUT, streams::terminal(vm))],
        |vm| {
            let mut typed = Typed::default();
            for number in 1u64.. {
                let Some(text) = typed.next_form(vm, &format!("Break 1 [{number}]> "))? else {
                    break;
                };
                let outcome = match command(vm, &text)? {
                    Some(Command::Continue) => return Ok(()),
                    Some(Command::Abort) => break,
                    Some(Command::Done) => Ok(()),
                    None => {
                        let source = source_of(vm, "<break>", &text);
                        each_form(vm, &checkpoint, &source, print_values)
                    }
                };
                match outcome {
                    Err(error)
                        if matches!(*error.0, Exit::Fault(_) | Exit::Stop(Failure::Error(_))) =>
                    {
                        let failure = vm.failure(error);
                        survive(vm, failure)?;
                    }
                    other => other?,
                }
            }
            Err(Failure::Interrupted.into())
        },
    )
}
