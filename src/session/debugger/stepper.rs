//! The stepper: the other end of the compiler's probes.
//!
//! `*step-level*` counts the probed forms that are being evaluated. The user's last command sets a
//! limit, and the stepper stops at each form whose level is within it.

use std::cell::Cell;
use std::ops::Range;

use super::past::{Kind, Moment, Past};
use super::{announce, here, stop};
use crate::analysis::diagnostics::{backtrace, values};
use crate::analysis::render::{self, Style};
use crate::compiler::{surroundings, watch};
use crate::data::error::diagnostic::Step;
use crate::session::prompt::{Leave, say};
use crate::stdlib::prelude::*;
use crate::text::syntax::SyntaxNode;
use crate::text::{printer, spans};

const WIDTH: usize = 70;
/// How many moments are kept inside a form that is stepped over. The rest of it runs at speed.
const MOST_UNSEEN: usize = 2000;
const COMMANDS: &str =
    "Type :s to step in, :n for the next form, :o to step out, :back, or :c to go on.";

#[derive(Default)]
struct Stepper {
    /// Zero when nothing is being stepped.
    limit: Cell<usize>,
    /// How many more moments are to be kept, of those that are not shown.
    unseen_left: Cell<usize>,
    is_testing_condition: Cell<bool>,
}

fn limit(vm: &Vm) -> usize {
    vm.plain_part::<Stepper>().limit.get()
}

fn set_limit(vm: &mut Vm, limit: usize) {
    let stepper = vm.plain_part::<Stepper>();
    stepper.limit.set(limit);
    stepper.unseen_left.set(if limit > 0 { MOST_UNSEEN } else { 0 });
    watch::set_stepping(vm, limit > 0);
}

/// Lets the program run freely.
pub fn finish(vm: &mut Vm) {
    set_limit(vm, 0);
    vm.part::<Past>().forget();
}

fn level(vm: &Vm) -> usize {
    vm.variable(vm.system_symbol("*STEP-LEVEL*")).as_index().unwrap_or(0)
}

/// Whether to keep a moment that is not shown.
fn keeps_unseen(vm: &mut Vm) -> bool {
    let stepper = vm.plain_part::<Stepper>();
    let Some(left) = stepper.unseen_left.get().checked_sub(1) else { return false };
    stepper.unseen_left.set(left);
    if left == 0 {
        watch::set_stepping(vm, false);
        let text = "The later steps inside the form that was stepped over were not kept.\n".into();
        vm.part::<Past>().add(Moment { level: stepper.limit.get(), text, kind: Kind::Call });
    }
    left > 0
}

/// Asks what to do at the `present` moment. What is typed meanwhile is not stepped.
fn ask(vm: &mut Vm, label: &'static str, present: Moment, surroundings: Value) -> Result<()> {
    let past = vm.part::<Past>();
    let now = past.add(present.clone());
    let mut number = now;
    set_limit(vm, 0);
    loop {
        let earlier = past.get(number).filter(|_| number != now);
        let level = earlier.as_ref().map_or(present.level, |moment| moment.level);
        let leave = match earlier.map(|moment| moment.kind) {
            Some(Kind::Form { surroundings, span }) => {
                stop(vm, "Step", Some(level), Some(surroundings), span, true)?
            }
            _ => {
                let shown = (label == "Step").then_some(level);
                stop(vm, label, shown, Some(surroundings), here(vm), true)?
            }
        };
        let limit = match leave {
            Leave::StepInto => usize::MAX,
            Leave::StepOver => level,
            Leave::StepOut => level - 1,
            Leave::StepBack => {
                number = go_back(vm, &past)?.unwrap_or(number);
                continue;
            }
            Leave::Continue | Leave::Abort => {
                finish(vm);
                return Ok(());
            }
        };
        past.note_stop(number);
        if number == now {
            set_limit(vm, limit);
            return Ok(());
        }
        number = go_forward(vm, &past, number + 1..now, limit)?.unwrap_or(now);
        if number == now {
            say(vm, &present.text)?;
        }
    }
}

fn go_back(vm: &mut Vm, past: &Past) -> Result<Option<usize>> {
    let number = past.take_stop();
    match number.and_then(|number| past.get(number)) {
        Some(moment) => say(vm, &format!("back to {}", moment.text))?,
        None => say(vm, "There is no earlier step.\n")?,
    }
    Ok(number)
}

/// Shows some past moments, as far as the first form that is within the limit. Gives its number.
fn go_forward(
    vm: &mut Vm,
    past: &Past,
    numbers: Range<usize>,
    mut limit: usize,
) -> Result<Option<usize>> {
    for number in numbers {
        let Some(moment) = past.get(number).filter(|moment| moment.level <= limit) else {
            continue;
        };
        say(vm, &moment.text)?;
        match moment.kind {
            Kind::Form { .. } => return Ok(Some(number)),
            Kind::Value => limit = usize::MAX,
            Kind::Call => {}
        }
    }
    Ok(None)
}

/// The variables of some surroundings with their values, innermost first.
fn locals(surroundings: Value) -> Vec<(Value, Value)> {
    let variables = surroundings::variables(surroundings).into_iter();
    variables.map(|(name, place)| (name, place.outside_cell())).collect()
}

/// The moment before the running form, at which the user can stop.
fn before_form(vm: &mut Vm, level: usize, text: String, surroundings: Value) -> Moment {
    let surroundings = surroundings::of_variables(vm, &locals(surroundings));
    Moment { level, text, kind: Kind::Form { surroundings, span: here(vm) } }
}

fn describe_form(vm: &mut Vm, level: usize, surroundings: Value) -> String {
    let site = vm.sites().next();
    let Some((form, place)) =
        site.and_then(|site| SyntaxNode::at(vm, site).zip(spans::place(vm, site)))
    else {
        return String::new();
    };
    let step = format!("step {level} --> {}", form.in_width(WIDTH));
    let line = match Style::of(&*vm.host.console) {
        Style::Plain => format!("{step}  at {place}\n"),
        Style::Emacs => format!("{place}: note: {step}\n"),
    };
    let readings = values::in_form(vm, &form, &locals(surroundings));
    if readings.is_empty() { line } else { line + &render::readings(&readings) + "\n" }
}

fn describe_values(vm: &mut Vm, level: usize, values: &[Value]) -> String {
    let shown: Vec<String> = values.iter().map(|value| printer::brief(vm, *value, WIDTH)).collect();
    let text = match &shown[..] {
        [] => "no values".to_owned(),
        [only] => format!("value: {only}"),
        _ => format!("values: {}", shown.join(", ")),
    };
    let form = vm.sites().next().and_then(|site| SyntaxNode::at(vm, site));
    let of_form = form.map(|form| format!("  of {}", form.excerpt())).unwrap_or_default();
    format!("step {level} ==> {text}{of_form}\n")
}

/// Whether there is a breakpoint whose condition holds. The condition itself meets no breakpoint.
fn is_to_stop(vm: &mut Vm, condition: Value, surroundings: Value) -> Result<bool> {
    let stepper = vm.plain_part::<Stepper>();
    if condition.is_nil() || stepper.is_testing_condition.replace(true) {
        return Ok(false);
    }
    let (limit, unseen_left) = (stepper.limit.take(), stepper.unseen_left.take());
    let value = (vm.call_library("READ-FROM-STRING", &[condition]))
        .and_then(|form| surroundings::compile(vm, form, None, surroundings))
        .and_then(|test| vm.call(test, &[]));
    stepper.limit.set(limit);
    stepper.unseen_left.set(unseen_left);
    stepper.is_testing_condition.set(false);
    Ok(value?.is_true())
}

builtins!(
    /// Has the next form of the user's stop, if someone is there to say when to go on.
    #[lisp("%START-STEPPING")]
    fn start_stepping(vm: &mut Vm) -> Result<()> {
        if vm.options.has_debugger && crate::session::prompt::has_input(vm)? {
            set_limit(vm, usize::MAX);
        }
        Ok(())
    }

    /// Lets the program run freely again.
    #[lisp("%STOP-STEPPING")]
    fn stop_stepping(vm: &mut Vm) -> Result<()> {
        finish(vm);
        Ok(())
    }

    /// Is called as a function starts. `condition` is that of its breakpoint, if it has one.
    #[lisp("%STEP-CALL")]
    fn step_call(vm: &mut Vm, surroundings: Value, condition: Value) -> Result<()> {
        let level = level(vm) + 1;
        let is_shown = level <= limit(vm);
        let stops = !is_shown && is_to_stop(vm, condition, surroundings)?;
        if !is_shown && !stops && !keeps_unseen(vm) {
            return Ok(());
        }
        let text = match backtrace::steps(vm, 1).first() {
            Some(Step::Call { words, .. }) => format!("calling ({})\n", words.join(" ")),
            _ => String::new(),
        };
        if stops {
            announce(vm, text.trim_end(), COMMANDS)?;
            let moment = before_form(vm, level, text, surroundings);
            return ask(vm, "Break", moment, surroundings);
        }
        if is_shown {
            say(vm, &text)?;
        }
        vm.part::<Past>().add(Moment { level, text, kind: Kind::Call });
        Ok(())
    }

    /// Is called before a form is evaluated. Returns its level.
    #[lisp("%STEP-INTO")]
    fn step_into(vm: &mut Vm, surroundings: Value, condition: Value) -> Result<usize> {
        let level = level(vm) + 1;
        let is_shown = level <= limit(vm);
        let stops = !is_shown && is_to_stop(vm, condition, surroundings)?;
        if !is_shown && !stops && !keeps_unseen(vm) {
            return Ok(level);
        }
        let text = describe_form(vm, level, surroundings);
        if is_shown {
            say(vm, &if level == 1 { format!("{text}{COMMANDS}\n") } else { text.clone() })?;
        } else if stops {
            announce(vm, "breakpoint", COMMANDS)?;
        }
        let moment = before_form(vm, level, text, surroundings);
        if is_shown || stops {
            ask(vm, if stops { "Break" } else { "Step" }, moment, surroundings)?;
        } else {
            vm.part::<Past>().add(moment);
        }
        Ok(level)
    }

    /// Is called with the list of a form's values, and returns them.
    #[lisp("%STEP-OUT")]
    fn step_out(vm: &mut Vm, values: Value) -> Result<Values> {
        let (level, values) = (level(vm), values.to_vec()?);
        let is_shown = (1..=limit(vm)).contains(&level);
        if is_shown || keeps_unseen(vm) {
            let text = describe_values(vm, level, &values);
            if is_shown {
                say(vm, &text)?;
                set_limit(vm, usize::MAX);
            }
            vm.part::<Past>().add(Moment { level, text, kind: Kind::Value });
        }
        Ok(Values(values))
    }
);

pub fn install(vm: &mut Vm) {
    vm.define_variable("*STEP-LEVEL*", Value::fixnum(0));
}
