//! The debugger: the calls of the last error, breakpoints, the stepper, and drawings in text.

pub mod breakpoints;
pub mod call_tree;
pub mod calls;
pub mod cells;
mod past;
pub mod stepper;

use super::prompt::{Leave, Prompt, say};
use crate::analysis::diagnostics;
use crate::analysis::render::Style;
use crate::data::error::Failure;
use crate::data::error::diagnostic::{Diagnostic, Severity, Span};
use crate::runtime::function::Kind;
use crate::stdlib::prelude::*;
use crate::text::spans::{self, Mark};
use calls::Calls;

builtins!(
    /// Shows `message` and runs a prompt until the user goes on.
    #[lisp("%BREAK")]
    fn break_(vm: &mut Vm, message: String) -> Result<()> {
        // The compiler has made the call of `break` a fragment, unless it came through `funcall`.
        let caller =
            vm.frames().find(|frame| frame.function().is_some_and(|function| !function.is_library));
        let fragment =
            caller.filter(|call| call.function().is_some_and(|code| code.kind == Kind::Fragment));
        let surroundings = fragment.map(|frame| frame.closure());
        announce(vm, message.trim_end(), "Type :c to go on, or :a to give up.")?;
        stop(vm, "Break", None, surroundings, here(vm), false).map(drop)
    }
);

fn announce(vm: &mut Vm, message: &str, advice: &str) -> Result<()> {
    let here = diagnostics::stop_here(vm, message.to_owned());
    let details = Style::of(&*vm.host.console).details(&here);
    say(vm, &format!("** - Break: {message}{details}\n{advice}\n"))
}

/// The form that is running.
fn here(vm: &Vm) -> Option<Span> {
    spans::span(vm, vm.sites().next()?, Mark::Form)
}

/// Runs a prompt in the innermost call, until the user says how to go on.
fn stop(
    vm: &mut Vm,
    label: &'static str,
    level: Option<usize>,
    surroundings: Option<Value>,
    stopped_at: Option<Span>,
    can_step: bool,
) -> Result<Leave> {
    let calls = Calls::running(vm, surroundings);
    let prompt = Prompt { label, level, can_step, stopped_at, ..Prompt::inside(calls, 1) };
    match prompt.run_nested(vm)? {
        Leave::Abort => {
            // Where the program was is no news.
            let kind = Fault::Interrupted.kind();
            let message = diagnostics::wording(vm, &Fault::Interrupted);
            let bare = Diagnostic::new(Severity::Error, kind, message, None);
            Err(Failure::Interrupted(Some(bare.into())).into())
        }
        leave => Ok(leave),
    }
}
