//! The stepper: the other end of the compiler's probes.
//!
//! `*step-level*` counts the probed forms that are being evaluated. The user's last command sets a
//! limit, and the stepper stops at each form whose level is within it.

use std::cell::Cell;

use super::{announce, stop};
use crate::analysis::diagnostics::{backtrace, values};
use crate::analysis::render::{self, Style};
use crate::compiler::{surroundings, watch};
use crate::data::error::diagnostic::Step;
use crate::session::prompt::{Leave, say};
use crate::stdlib::prelude::*;
use crate::text::syntax::SyntaxNode;
use crate::text::{printer, spans};

const WIDTH: usize = 70;
const COMMANDS: &str = "Type :s to step in, :n for the next form, :o to step out, or :c to go on.";

/// Zero when nothing is being stepped.
#[derive(Default)]
struct Limit(Cell<usize>);

fn limit(vm: &Vm) -> usize {
    vm.plain_part::<Limit>().0.get()
}

/// Only functions whose forms may be shown need probes, so one that is stepped over runs at speed.
fn set_limit(vm: &mut Vm, limit: usize, level: usize) {
    vm.plain_part::<Limit>().0.set(limit);
    watch::set_stepping(vm, limit > level);
}

pub fn switch_off(vm: &mut Vm) {
    set_limit(vm, 0, 0);
}

fn level(vm: &Vm) -> usize {
    vm.variable(vm.system_symbol("*STEP-LEVEL*")).as_index().unwrap_or(0)
}

/// Asks what to do about the form at `level`. What is typed meanwhile is not stepped.
fn ask(vm: &mut Vm, label: &'static str, level: usize, surroundings: Value) -> Result<()> {
    switch_off(vm);
    let shown = (label == "Step").then_some(level);
    let limit = match stop(vm, label, shown, Some(surroundings), true)? {
        Leave::StepInto => usize::MAX,
        Leave::StepOver => level,
        Leave::StepOut => level - 1,
        _ => 0,
    };
    set_limit(vm, limit, level);
    Ok(())
}

fn show_form(vm: &mut Vm, level: usize, surroundings: Value) -> Result<()> {
    let site = vm.sites().next();
    let Some((form, place)) =
        site.and_then(|site| SyntaxNode::at(vm, site).zip(spans::place(vm, site)))
    else {
        return Ok(());
    };
    let mut locals = surroundings::variables(surroundings);
    locals.iter_mut().for_each(|(_, place)| *place = place.outside_cell());
    let readings = values::in_form(vm, &form, &locals);
    let step = format!("step {level} --> {}", form.in_width(WIDTH));
    match Style::of(&*vm.host.console) {
        Style::Plain => say(vm, &format!("{step}  at {place}\n"))?,
        Style::Emacs => say(vm, &format!("{place}: note: {step}\n"))?,
    }
    if readings.is_empty() { Ok(()) } else { say(vm, &(render::readings(&readings) + "\n")) }
}

builtins!(
    /// Has the next form of the user's stop, if someone is there to say when to go on.
    #[lisp("%START-STEPPING")]
    fn start_stepping(vm: &mut Vm) -> Result<()> {
        if vm.options.has_debugger && crate::session::prompt::has_input(vm)? {
            set_limit(vm, usize::MAX, 0);
        }
        Ok(())
    }

    /// Lets the program run freely again.
    #[lisp("%STOP-STEPPING")]
    fn stop_stepping(vm: &mut Vm) -> Result<()> {
        switch_off(vm);
        Ok(())
    }

    /// Is called as a function starts.
    #[lisp("%STEP-CALL")]
    fn step_call(vm: &mut Vm, surroundings: Value, is_breakpoint: bool) -> Result<()> {
        let level = level(vm);
        if !is_breakpoint && limit(vm) <= level {
            return Ok(());
        }
        let call = match backtrace::steps(vm, 1).first() {
            Some(Step::Call { words, .. }) => format!("({})", words.join(" ")),
            _ => String::new(),
        };
        if limit(vm) > level {
            return say(vm, &format!("calling {call}\n"));
        }
        announce(vm, &format!("calling {call}"), COMMANDS)?;
        ask(vm, "Break", level + 1, surroundings)
    }

    /// Is called before a form is evaluated. Returns its level.
    #[lisp("%STEP-INTO")]
    fn step_into(vm: &mut Vm, surroundings: Value, is_breakpoint: bool) -> Result<usize> {
        let level = level(vm) + 1;
        if level <= limit(vm) {
            show_form(vm, level, surroundings)?;
            if level == 1 {
                say(vm, &format!("{COMMANDS}\n"))?;
            }
            ask(vm, "Step", level, surroundings)?;
        } else if is_breakpoint {
            announce(vm, "breakpoint", COMMANDS)?;
            ask(vm, "Break", level, surroundings)?;
        }
        Ok(level)
    }

    /// Is called with the list of a form's values, and returns them.
    #[lisp("%STEP-OUT")]
    fn step_out(vm: &mut Vm, values: Value) -> Result<Values> {
        let (level, values) = (level(vm), values.to_vec()?);
        if (1..=limit(vm)).contains(&level) {
            let shown: Vec<String> =
                values.iter().map(|value| printer::brief(vm, *value, WIDTH)).collect();
            let text = match &shown[..] {
                [] => "no values".to_owned(),
                [only] => format!("value: {only}"),
                _ => format!("values: {}", shown.join(", ")),
            };
            say(vm, &format!("step {level} ==> {text}\n"))?;
            set_limit(vm, usize::MAX, level);
        }
        Ok(Values(values))
    }
);

pub fn install(vm: &mut Vm) {
    vm.define_variable("*STEP-LEVEL*", Value::fixnum(0));
}
