//! Diagnoses: what went wrong, where, what may fix it, and how the program got there.

pub mod backtrace;
pub mod cause;
pub mod hints;
mod stale;
pub mod values;

use crate::compiler;
use crate::data::error::diagnostic::{Diagnostic, Severity, Step};
use crate::data::error::{Fault, Incident};
use crate::data::heap::{Value, sym};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::stdlib::loading::is_loading;
use crate::text::printer;
use crate::text::spans::{Mark, span};
use crate::text::syntax::SyntaxNode;

/// The most characters of a value in a message.
const VALUE_WIDTH: usize = 160;

/// The message as a handler sees it.
pub fn message(vm: &mut Vm, incident: &Incident) -> String {
    let operator = incident.operator.and_then(Value::non_nil);
    let operator = operator.map(|name| if name.is_symbol() { vm.name_behind(name) } else { name });
    let prefix =
        operator.map_or(String::new(), |name| printer::brief(vm, name, VALUE_WIDTH) + ": ");
    prefix + &wording(vm, &incident.fault)
}

pub fn wording(vm: &mut Vm, fault: &Fault) -> String {
    fault.wording(&mut |value| printer::brief(vm, value, VALUE_WIDTH))
}

/// The innermost call that is made again and again.
fn recursive_site(vm: &Vm) -> Option<Site> {
    let recent: Vec<Site> = vm.sites().take(2000).collect();
    let is_repeated = |site: &Site| recent.iter().filter(|other| *other == site).count() >= 10;
    recent.iter().copied().take(200).find(is_repeated)
}

/// The message and the place of an incident in the calls that are running.
pub fn headline(vm: &mut Vm, incident: &Incident) -> (Diagnostic, Option<Site>) {
    let fault = &incident.fault;
    let is_overflow =
        matches!(fault, Fault::StackOverflow | Fault::DataTooDeep | Fault::LoadsTooDeep { .. });
    let site = (incident.site)
        .or_else(|| is_overflow.then(|| recursive_site(vm)).flatten())
        .or_else(|| vm.current_site());
    let (mut message, mark) = match *fault {
        Fault::UnboundVariable { name } => (message(vm, incident), Mark::Symbol(name)),
        // CLISP blames EVAL, which the user never called.
        Fault::UndefinedFunction { .. } if incident.operator == Some(sym::EVAL) => {
            (wording(vm, fault), Mark::Form)
        }
        _ => (message(vm, incident), Mark::Form),
    };
    message.extend(incident.explanation.iter().flat_map(|explanation| [": ", explanation]));
    let span = site.and_then(|site| span(vm, site, mark));
    (Diagnostic::new(Severity::Error, fault.kind(), message, span), site)
}

/// All that those calls show. The cause and the mend need a replay.
pub fn diagnose(vm: &mut Vm, incident: &Incident) -> Diagnostic {
    let (diagnostic, site) = headline(vm, incident);
    if compiler::is_surveying(vm) {
        return diagnostic;
    }
    let failing_form = site.filter(|_| incident.site.is_none());
    Diagnostic {
        values: failing_form.map(|site| values::in_running_form(vm, site)).unwrap_or_default(),
        hint: hints::for_incident(vm, incident, site).map(|advice| advice.hint),
        backtrace: short_backtrace(vm),
        notes: stopped_load(vm)
            .or_else(|| resumed_load(vm, incident))
            .into_iter()
            .chain(stale::notes(vm, incident))
            .collect(),
        ..diagnostic
    }
}

/// Says where the program is, when it has stopped there on purpose.
pub fn stop_here(vm: &mut Vm, message: String) -> Diagnostic {
    let span = vm.current_site().and_then(|site| span(vm, site, Mark::Form));
    Diagnostic {
        backtrace: short_backtrace(vm),
        ..Diagnostic::new(Severity::Note, "Break", message, span)
    }
}

/// Nothing, if it would only repeat the place of the error.
fn short_backtrace(vm: &mut Vm) -> Vec<Step> {
    let steps = backtrace::steps(vm, 10);
    if let [Step::TopLevel(_)] = steps[..] { Vec::new() } else { steps }
}

/// Says how far a `load` had come. A script is not loaded by a call of `load`.
fn stopped_load(vm: &Vm) -> Option<String> {
    let (source, offset) = vm.sources.find(Site::decode(vm.variable(sym::LOADING_SITE))?)?;
    let (name, (line, _)) = (&source.name, source.line_at(offset));
    // A `load` that has found no file has not begun, and the site is that of its caller.
    let is_file = source.path.get().is_some() || source.is_bundled();
    let is_loading = is_file && vm.frames().any(|frame| is_loading(&frame));
    (is_loading && !vm.options.keep_loading).then(|| {
        format!(
            "Loading {name} stopped at line {line}: \
             the forms before it are loaded, and the rest are not."
        )
    })
}

/// How the note begins that says where a load goes on after a form that is never closed.
pub const RESUMPTION: &str = "Reading started again at line";

fn resumed_load(vm: &Vm, incident: &Incident) -> Option<String> {
    if !vm.options.keep_loading || incident.site.is_none() {
        return None;
    }
    let form = SyntaxNode::at(vm, Site::decode(vm.variable(sym::LOADING_SITE))?)?;
    let next = form.later_forms().next().filter(|_| !form.is_closed())?;
    Some(format!("{RESUMPTION} {} of {}.", next.line(), next.source.name))
}
