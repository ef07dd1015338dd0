//! The read-eval-print loop: at the top, and inside a call that has stopped or failed.
//!
//! It reads from the same stream as the program does, so `(read)` takes the next line.

mod commands;
mod documentation;
mod typed;

use std::cell::Cell;

use super::debugger::calls::Calls;
use super::debugger::stepper;
use super::investigation::{Budget, Investigator};
use super::observer::{self, Observed};
use super::{AfterError, Outcome, Session, each_form, source_of};
use crate::analysis::render::Style;
use crate::data::error::diagnostic::{Diagnostic, Place, Span};
use crate::data::error::{Exit, Failure, Result};
use crate::data::heap::{Value, sym};
use crate::runtime::{Checkpoint, Vm};
use crate::text::{printer, streams};
use commands::Obeyed;
use typed::Typed;
pub(super) use typed::has_input;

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

pub(super) fn say(vm: &mut Vm, text: &str) -> Result<()> {
    let terminal = streams::terminal(vm);
    streams::fresh_line(vm, terminal)?;
    streams::write(vm, terminal, text)
}

/// Throws away what is left of a line that the program has begun to read.
pub(super) fn drop_unread_input(vm: &mut Vm) -> Result<()> {
    let terminal = streams::terminal(vm);
    let ahead = streams::lookahead(vm, terminal)?;
    streams::advance(vm, terminal, ahead.text.len() - ahead.offset)
}

const NO_CAUSE_INSIDE: &str = "Errors are looked into only at the top. Type :q to go there.\n";

/// How the user leaves a prompt that is inside a call.
#[derive(Clone, Copy)]
pub(super) enum Leave {
    Continue,
    Abort,
    StepInto,
    StepOver,
    StepOut,
    StepBack,
}

pub(super) struct Prompt {
    /// Such as `Break`. It is empty at the top.
    pub label: &'static str,
    /// The number after the label, if that is not the count of nested breaks.
    pub level: Option<usize>,
    pub can_step: bool,
    pub stopped_at: Option<Span>,
    /// `None` at the top, where the calls are those of the last error.
    pub calls: Option<Calls>,
    /// The number of the call that forms are evaluated in.
    pub call: usize,
    pub typed: Typed,
    /// How many forms have been asked for.
    pub count: u64,
}

/// How many prompts inside calls are running.
#[derive(Default)]
struct Nesting(Cell<usize>);

impl Prompt {
    fn top() -> Prompt {
        Prompt {
            label: "",
            level: None,
            can_step: false,
            stopped_at: None,
            calls: None,
            call: 1,
            typed: Typed::default(),
            count: 0,
        }
    }

    pub fn inside(calls: Calls, call: usize) -> Prompt {
        Prompt { calls: Some(calls), call, ..Prompt::top() }
    }

    fn next_form(&mut self, vm: &mut Vm) -> Result<Option<String>> {
        self.count += 1;
        let level = self.level.unwrap_or(vm.plain_part::<Nesting>().0.get());
        let label =
            if self.label.is_empty() { String::new() } else { format!("{} {level} ", self.label) };
        if let Some(observer) = vm.plain_part::<Observed>().0.get() {
            observer.note_prompt(observer::Position {
                is_at_top: self.calls.is_none(),
                is_new_stop: self.count == 1,
                stopped_at: self.stopped_at.clone(),
                can_step: self.can_step,
            });
        }
        self.typed.next_form(vm, &format!("{label}[{}]> ", self.count))
    }

    /// Obeys a command, or evaluates a form.
    fn respond(&mut self, vm: &mut Vm, top: &Checkpoint, text: &str) -> Result<Option<Leave>> {
        match self.obey(vm, top, text)? {
            Obeyed::Leaves(leave) => Ok(Some(leave)),
            Obeyed::Done => Ok(None),
            Obeyed::AsksForCause => say(vm, NO_CAUSE_INSIDE).map(|()| None),
            Obeyed::StandsFor(form) => self.evaluate(vm, top, &form, print_values).map(|()| None),
        }
    }

    /// The name and the text of the source that a typed form is to be.
    fn as_source(&self, vm: &Vm, text: &str) -> (String, String) {
        match vm.plain_part::<Observed>().0.get().and_then(|observer| observer.take_origin()) {
            Some(Place { source, point }) => {
                (source, "\n".repeat(point.line - 1) + &" ".repeat(point.column - 1) + text)
            }
            None if self.calls.is_none() => (format!("<prompt {}>", self.count), text.to_owned()),
            None => (format!("<{}>", self.label.to_lowercase()), text.to_owned()),
        }
    }

    /// `show` is given each form with its values.
    fn evaluate(
        &self,
        vm: &mut Vm,
        top: &Checkpoint,
        text: &str,
        show: fn(&mut Vm, Value, &[Value]) -> Result<()>,
    ) -> Result<()> {
        let (name, text) = self.as_source(vm, text);
        let source = source_of(vm, &name, &text);
        let Some(calls) = &self.calls else {
            return each_form(vm, top, &source, || None, show);
        };
        vm.with_bindings(&calls.specials(self.call), |vm| {
            each_form(vm, top, &source, || calls.surroundings(self.call), show)
        })
    }

    /// Returns when the user leaves, or the input ends.
    pub fn run_nested(mut self, vm: &mut Vm) -> Result<Leave> {
        // SAFETY: a prompt keeps its values in roots.
        let top = unsafe { Checkpoint::now(vm) };
        let nesting = vm.plain_part::<Nesting>();
        let outer = nesting.0.replace(nesting.0.get() + 1);
        let bindings =
            [(sym::HANDLER_CLUSTERS, Value::NIL), (sym::STANDARD_OUTPUT, streams::terminal(vm))];
        let left = vm.with_bindings(&bindings, |vm| {
            loop {
                let outcome = match self.next_form(vm) {
                    // A program that is being stepped has nothing wrong with it, and can finish.
                    Ok(None) => {
                        return Ok(if self.label == "Step" {
                            Leave::Continue
                        } else {
                            Leave::Abort
                        });
                    }
                    Ok(Some(text)) => self.respond(vm, &top, &text),
                    Err(error) if matches!(*error.0, Exit::Stop(Failure::Interrupted(_))) => {
                        continue;
                    }
                    Err(error) => return Err(error),
                };
                match outcome {
                    Ok(None) => {}
                    Ok(Some(leave)) => return Ok(leave),
                    Err(error) => match *error.0 {
                        Exit::Fault(_)
                        | Exit::Stop(Failure::Error(_) | Failure::Interrupted(_)) => {
                            let failure = vm.failure(error);
                            self.survive(vm, failure)?
                        }
                        _ => return Err(error),
                    },
                }
            }
        });
        nesting.0.set(outer);
        left
    }

    /// Reports a failure that the prompt survives. Any other is returned.
    fn survive(&mut self, vm: &mut Vm, failure: Failure) -> Result<()> {
        if !failure.leaves_session_open() {
            return Err(failure.into());
        }
        // Whatever was typed or pasted ahead of Ctrl-C was not meant to run after it.
        if matches!(failure, Failure::Interrupted(_)) {
            self.typed = Typed::default();
            streams::clear_input(vm, streams::terminal(vm))?;
        }
        say(vm, "\n")?;
        show_report(vm, &failure, "")
    }
}

/// Shows the report of a failure, whose `opening` has been shown already.
fn show_report(vm: &mut Vm, failure: &Failure, opening: &str) -> Result<()> {
    let report = Style::of(&*vm.host.console).failure(failure) + "\n";
    let rest = &report[opening.len()..];
    let observed = vm.plain_part::<Observed>();
    let Some(observer) = observed.0.get() else { return say(vm, rest) };
    streams::record(vm, rest);
    observer.show_report(&report, observer::failed_calls(vm, failure));
    Ok(())
}

fn show_opening(vm: &mut Vm, opening: &str) -> Result<()> {
    say(vm, "\n")?;
    match vm.plain_part::<Observed>().0.get() {
        Some(observer) => {
            streams::record(vm, opening);
            observer.show_opening(opening);
        }
        None => say(vm, opening)?,
    }
    streams::flush(vm, streams::terminal(vm))
}

impl Session {
    /// Runs the prompt until the input ends. Fails if the program exits or output closes.
    pub fn repl(&mut self, after_error: AfterError) -> Outcome {
        // As in CLISP, warnings appear among the values.
        self.configure(|vm| vm.symbol(sym::ERROR_OUTPUT).value.set(streams::terminal(vm)));
        let mut prompt = Prompt::top();
        let mut investigator = match self.vm.host.console.is_terminal() {
            true => Investigator::new(Budget::USUAL),
            false => Investigator::for_batch(),
        };
        investigator.way_to_look_further = Some("Type :cause to look further.");
        loop {
            stepper::finish(&mut self.vm);
            // The time limit is for evaluating, not for typing.
            let limit = self.vm.options.time_limit.take();
            let form = self.run(|vm, _| prompt.next_form(vm));
            self.vm.options.time_limit = limit;
            let outcome = match form {
                Ok(None) => return Ok(()),
                Ok(Some(text)) => self.respond(&mut prompt, &text),
                Err(Failure::Interrupted(_)) => Ok(()),
                Err(failure) => Err(failure),
            };
            match outcome {
                Ok(()) => {}
                Err(Failure::Error(_)) if after_error == AfterError::Stop => return outcome,
                Err(Failure::Error(error)) => self.report(*error, &mut investigator)?,
                Err(failure) => self.run(|vm, _| prompt.survive(vm, failure))?,
            }
        }
    }

    /// Obeys a command, or evaluates a form, at the top.
    fn respond(&mut self, prompt: &mut Prompt, text: &str) -> Outcome {
        match self.run(|vm, top| prompt.obey(vm, top, text))? {
            Obeyed::Done | Obeyed::Leaves(_) => Ok(()),
            Obeyed::AsksForCause => match self.last_error() {
                Some(error) => self.report(error, &mut Investigator::new(Budget::THOROUGH)),
                None => self.run(|vm, _| say(vm, "There is no error to look into.\n")),
            },
            Obeyed::StandsFor(form) => {
                let (name, text) = prompt.as_source(&self.vm, &form);
                self.run_and_remember(text.len(), move |vm, top| {
                    // A replay has no prompt, to take the rest of a line that was partly read.
                    if vm.options.instruments.are_for_replay() {
                        drop_unread_input(vm)?;
                    }
                    let source = source_of(vm, &name, &text);
                    each_form(vm, top, &source, || None, print_values)
                })
            }
        }
    }

    /// Shows an error's message and place at once, and the rest when it has been looked into.
    fn report(&mut self, mut error: Diagnostic, investigator: &mut Investigator) -> Outcome {
        let opening = Style::of(&*self.vm.host.console).opening(&error) + "\n";
        self.run(|vm, _| show_opening(vm, &opening))?;
        self.investigate(investigator, &mut error);
        self.run(|vm, _| show_report(vm, &Failure::Error(error.into()), &opening))
    }
}
