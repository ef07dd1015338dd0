//! The few steps of a trail that a report tells of: where the value came from, what stored it, and
//! where it began.

use super::steps::Steps;
use super::{Cause, ends_in};
use crate::analysis::diagnostics::backtrace::is_nameable;
use crate::analysis::meaning::standard::Names;
use crate::compiler::instruments::record::Role;
use crate::data::heap::{Value, sym};
use crate::data::source::Source;
use crate::runtime::Vm;
use crate::runtime::function::Kind;
use crate::text::printer;
use crate::text::syntax::SyntaxNode;

const WIDTH: usize = 40;
const MACROS_WITH_STEPS: Names = Names("do do* dolist dotimes loop defmacro");
const ASSIGNERS: Names =
    Names("setf setq psetf psetq incf decf push pushnew pop rotatef defvar defparameter");

pub struct Teller<'t> {
    pub vm: &'t mut Vm,
    pub steps: &'t Steps<'t>,
    pub is_users: &'t dyn Fn(&Source) -> bool,
    /// The form that failed, and the value that it could not use.
    pub failing: SyntaxNode,
    pub value: Value,
}

impl Teller<'_> {
    pub fn tell(&mut self, mut trail: Vec<usize>, wants_list: bool) -> Cause {
        let steps = self.steps;
        // What is wrong with a dotted list is how it was made, and not where its end came from.
        let makes_dotted = |step: &usize| {
            matches!(steps.operator(self.vm, *step), "CONS" | "APPEND")
                && ends_in(steps.value(*step), self.value)
        };
        if wants_list && let Some(maker) = trail.iter().position(makes_dotted) {
            trail.truncate(maker + 1);
        }
        let is_list_at_fault = wants_list && ends_in(steps.value(trail[0]), self.value);
        let wrong = if is_list_at_fault { steps.value(trail[0]) } else { self.value };
        let mut subject = format!("the {}", self.shown(wrong));
        let (end, reason) = (trail[trail.len() - 1], self.reason(&trail));

        let mut cause = Cause::default();
        let mut told = vec![self.failing.clone()];
        told.extend(reason.as_ref().map(|reason| reason.form.clone()));
        for (verb, form) in self.stages(&trail) {
            let is_repeat = |earlier: &SyntaxNode| form.holds(earlier) && *earlier != self.failing;
            if !told.contains(&form) && !told.iter().any(is_repeat) {
                cause.sentences.push(format!("{subject} {verb} {}", self.cited(&form)));
                subject = "it".to_owned();
                told.push(form);
            }
        }
        let within = self.call_around(end).map_or(String::new(), |call| format!("in {call}, "));
        if let Some(reason) = reason {
            let place = self.place(&reason.form);
            cause.sentences.push(format!("{within}{} {place} {}", reason.subject, reason.what));
            return Cause { hint: reason.hint, explains_nil: self.value.is_nil(), ..cause };
        }
        if let Some(origin) = self.form(end).filter(|origin| !told.contains(origin)) {
            let (is_whole, cited) = (steps.gives(end, self.value), self.cited(&origin));
            let part = if is_whole { "" } else { "a part of " };
            cause.sentences.extend(match steps.role(end) {
                // Something that the record does not show may have put the value there since.
                _ if !is_whole && !steps.all[end].is_unchanged() => None,
                Role::Constant if is_whole && origin.prefix() == "'" => {
                    Some(format!("{subject} is written {}", self.place(&origin)))
                }
                Role::Constant => Some(format!("{subject} is written in {cited}")),
                Role::Call(_) => Some(format!("{within}{subject} is {part}the value of {cited}")),
                _ => None,
            });
        }
        cause
    }

    /// The last call that the value came out of, and the last form that stored it, latest first.
    fn stages(&self, trail: &[usize]) -> Vec<(&'static str, SyntaxNode)> {
        let (mut call, mut store) = (None, None);
        for (index, step) in trail.iter().enumerate() {
            let is_store = self.is_store(*step);
            let stage = match self.steps.role(*step) {
                _ if is_store => &mut store,
                Role::Call(_) => &mut call,
                _ => continue,
            };
            // What a macro does inside itself, such as stepping a loop's variable, is no news.
            let is_news = |form: &SyntaxNode| !MACROS_WITH_STEPS.contains(&form.operator());
            if stage.is_none() {
                let verb = if is_store { "was put there by" } else { "comes from" };
                // The step of a `setf` is at its place, which says less than the whole form.
                let mut outwards =
                    self.form(*step).into_iter().flat_map(|at| at.with_ancestors().take(2));
                let form = outwards.find(|form| !is_store || ASSIGNERS.contains(&form.operator()));
                *stage = form.filter(is_news).map(|form| (index, verb, form));
            }
        }
        let mut stages: Vec<_> = call.into_iter().chain(store).collect();
        stages.sort_by_key(|(index, ..)| *index);
        stages.into_iter().map(|(_, verb, form)| (verb, form)).collect()
    }

    pub fn shown(&mut self, value: Value) -> String {
        printer::brief(self.vm, value, WIDTH)
    }

    /// A step's value, unless the program has changed it since.
    pub fn shown_as_it_was(&mut self, step: usize) -> Option<String> {
        self.steps.all[step].is_unchanged().then(|| self.shown(self.steps.value(step)))
    }

    /// The innermost form of the user's own that a step belongs to.
    pub fn form(&self, step: usize) -> Option<SyntaxNode> {
        let node = SyntaxNode::at(self.vm, self.steps.probe(step).site?)?;
        let form = node.with_ancestors().find(|form| !form.is_atom())?;
        (self.is_users)(&form.source).then_some(form)
    }

    /// Whether a step assigns a variable of the user's, or a part of some data.
    fn is_store(&self, step: usize) -> bool {
        match self.steps.role(step) {
            Role::Assign(variable) => is_nameable(self.vm, variable.name),
            Role::Call(name) => self.vm.name_behind(name).car() == sym::SETF,
            _ => false,
        }
    }

    fn place(&self, form: &SyntaxNode) -> String {
        match form.source.start == self.failing.source.start {
            true => format!("on line {}", form.line()),
            false => format!("at {}:{}", form.source.name, form.line()),
        }
    }

    fn cited(&self, form: &SyntaxNode) -> String {
        format!("{}, {}", form.excerpt(), self.place(form))
    }

    /// The call that a step was taken in, if that has returned. Its arguments are left out if the
    /// program has changed one since.
    fn call_around(&mut self, step: usize) -> Option<String> {
        let steps = self.steps;
        let function = steps.function_around(step)?;
        let Role::Function(name, Kind::Ordinary) = steps.role(function) else { return None };
        let mut parameters = steps.parts(function);
        parameters.retain(|part| matches!(steps.role(*part), Role::Parameter(..)));
        parameters.retain(|parameter| steps.value(*parameter) != Value::UNBOUND);
        let arguments = self.vm.list_of(parameters.iter().map(|parameter| steps.value(*parameter)));
        // A call that began before the record did has no steps for its parameters.
        let is_as_it_was = steps.all[function].first > 0
            && parameters.iter().all(|parameter| steps.all[*parameter].is_unchanged());
        let call = if is_as_it_was { self.vm.cons(name.non_nil()?, arguments) } else { name };
        Some(printer::brief(self.vm, call.non_nil()?, WIDTH + 20))
    }
}
