//! Error reports: what went wrong, where, what may fix it, and how the program got there.

mod backtrace;
mod habits;
pub mod hints;
mod snippet;

use crate::data::error::{Fault, Piece, Report};
use crate::data::heap::{Value, sym};
use crate::data::source::Site;
use crate::runtime::{Frame, Vm};
use crate::text::printer;
pub use hints::nearest;
pub use snippet::{Mark, mentions, place, snippet};

pub const UNBOUND_VARIABLE: &str = "variable {} has no value";
pub const UNDEFINED_FUNCTION: &str = "undefined function {}";
pub const STACK_OVERFLOW: &str =
    "Stack overflow: the recursion is too deep, and probably never ends";

/// The most characters of a value in a message.
const VALUE_WIDTH: usize = 160;

/// A short piece of code as a student would type it.
pub fn excerpt(vm: &mut Vm, form: Value) -> String {
    printer::brief(vm, form, 50).to_lowercase()
}

pub fn message(vm: &mut Vm, fault: &Fault) -> String {
    let operator = fault
        .operator
        .and_then(Value::non_nil)
        .map(|name| if name.is_symbol() { vm.name_behind(name) } else { name });
    let mut text =
        operator.map_or(String::new(), |name| printer::brief(vm, name, VALUE_WIDTH) + ": ");
    for (index, part) in fault.message.split("{}").enumerate() {
        match index.checked_sub(1).and_then(|index| fault.pieces.get(index)) {
            Some(Piece::Value(value)) => text += &printer::brief(vm, *value, VALUE_WIDTH),
            Some(Piece::Text(piece)) => text += piece,
            None => {}
        }
        text += part;
    }
    text
}

fn is_library(frame: &Frame) -> bool {
    frame.function().is_some_and(|function| function.is_library)
}

/// Blames the operator that the user wrote, rather than the helper that noticed.
pub fn name_operator(vm: &Vm, fault: &mut Fault) {
    let is_public = |name: &Value| !vm.name_of(*name).is_some_and(|name| name.starts_with('%'));
    if fault.message == UNDEFINED_FUNCTION {
        fault.operator = Some(sym::EVAL);
    } else if !fault.operator.as_ref().is_some_and(is_public) {
        let helpers = vm.frames().take(100).take_while(is_library);
        let called = helpers
            .clone()
            .filter_map(|frame| frame.function()?.name.get().non_nil())
            .filter(is_public)
            .last();
        let written = vm.frames().nth(helpers.count()).map(|frame| frame.origin().name);
        fault.operator = called.or(written).filter(is_public);
    }
}

/// The places of the running calls, innermost first.
fn sites(vm: &Vm) -> impl Iterator<Item = Site> + Clone {
    vm.frames().take(100_000).filter_map(|frame| frame.origin().site)
}

/// The innermost place in the user's own code or, failing that, in a bundled file.
fn current_site(vm: &Vm) -> Option<Site> {
    let is_own =
        |site: &Site| vm.sources.find(*site).is_some_and(|(source, _)| !source.is_bundled());
    sites(vm)
        .find(is_own)
        .or_else(|| sites(vm).next())
        .or_else(|| Site::decode(vm.variable(sym::LOADING_SITE)))
}

/// `file:line:column: `, or nothing if no place is known.
pub fn current_place(vm: &Vm) -> String {
    current_site(vm).map_or(String::new(), |site| place(vm, site) + ": ")
}

/// The innermost call that is made again and again.
fn recursive_site(vm: &Vm) -> Option<Site> {
    let recent: Vec<Site> = sites(vm).take(2000).collect();
    recent
        .iter()
        .copied()
        .take(200)
        .find(|site| recent.iter().filter(|other| *other == site).count() >= 10)
}

pub fn report(vm: &mut Vm, fault: &Fault) -> Report {
    let is_overflow = fault.message.starts_with("Stack overflow");
    let site = fault
        .site
        .or_else(|| is_overflow.then(|| recursive_site(vm)).flatten())
        .or_else(|| current_site(vm));
    let mut details = String::new();
    if let Some(site) = site {
        let mark = match (fault.message, fault.pieces.first()) {
            (UNBOUND_VARIABLE, Some(Piece::Value(name))) => Mark::Symbol(*name),
            _ => Mark::Form,
        };
        details += &snippet(vm, site, mark);
    }
    if let Some(hint) = fault.hint.clone().or_else(|| hints::for_fault(vm, fault, site)) {
        details += &format!("\nHint: {hint}");
    }
    details += &backtrace::render(vm, 10);
    details += &stopped_load(vm).unwrap_or_default();
    vm.last_backtrace = backtrace::render(vm, 1000);
    let mut message = message(vm, fault);
    if let Some(explanation) = &fault.explanation {
        message += &format!(": {explanation}");
    }
    Report {
        message: message
            .strip_prefix("EVAL: undefined")
            .map_or(message.clone(), |rest| format!("undefined{rest}")),
        details,
    }
}

/// The place and the backtrace of the form that is running.
pub fn stop_here(vm: &mut Vm) -> String {
    vm.last_backtrace = backtrace::render(vm, 1000);
    current_site(vm).map_or(String::new(), |site| snippet(vm, site, Mark::Form))
        + &backtrace::render(vm, 10)
}

/// Says how far a `load` had come. A script is not loaded by a call of `load`.
fn stopped_load(vm: &Vm) -> Option<String> {
    let (source, offset) = vm.sources.find(Site::decode(vm.variable(sym::LOADING_SITE))?)?;
    let (name, line) = (&source.name, source.line_of(offset));
    (!vm.options.keep_loading && vm.frames().any(|frame| crate::stdlib::loading::is_loading(&frame)))
        .then(|| format!("\nLoading {name} stopped at line {line}: the forms before it are loaded, and the rest are not."))
}
