//! The calls by which watched code tells the stepper where it is.
//!
//! Each probe hands over its [surroundings](crate::compiler::surroundings), so that the user can
//! read and set the variables there.

use super::Analyzer;
use crate::compiler::ir::{Expr, Node, Target};
use crate::compiler::scope::Scope;
use crate::compiler::watch::{BreakPlace, Breakpoint, Watch, is_a_step};
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::data::source::Site;
use crate::runtime::function::{Function, Kind};
use crate::text::spans;

#[derive(Default)]
pub(super) struct Probes {
    pub are_wanted: bool,
    /// The lines of this function that have a breakpoint, until a form on each has been met, and
    /// the functions that have one. Each comes with the breakpoint's condition.
    lines: Vec<(usize, String)>,
    functions: Vec<(String, String)>,
}

impl Analyzer<'_> {
    pub(super) fn look_for_breakpoints(&mut self, function: &Function) {
        if !self.is_for_code || self.is_library || function.kind == Kind::Expander {
            return;
        }
        let watch = self.vm.plain_part::<Watch>();
        if !watch.is_stepping.get() && watch.breakpoints.borrow().is_empty() {
            return;
        }
        let span = function.site.and_then(|site| spans::span(self.vm, site, spans::Mark::Form));
        for Breakpoint { place, condition } in watch.breakpoints.borrow().iter().cloned() {
            match (place, &span) {
                (BreakPlace::Function(name), _) => self.probes.functions.push((name, condition)),
                (BreakPlace::Line(source, line), Some(span))
                    if matches!(function.kind, Kind::Ordinary | Kind::Implicit)
                        && source == span.source
                        && (span.start.line..=span.end.line).contains(&line) =>
                {
                    self.probes.lines.push((line, condition))
                }
                _ => {}
            }
        }
        let source = function.site.and_then(|site| self.vm.sources.find(site));
        let is_own = source.is_some_and(|(source, _)| !source.is_bundled());
        self.probes.are_wanted = !self.probes.lines.is_empty()
            || (watch.is_stepping.get() && is_own && function.kind != Kind::TopLevel);
    }

    /// The condition of a line's breakpoint, if this is the form at which it stops.
    pub(super) fn claim_breakpoint(&mut self, form: Value, site: Site) -> Option<String> {
        if self.probes.lines.is_empty() || !is_a_step(form) {
            return None;
        }
        let line = spans::place(self.vm, site)?.point.line;
        let index = self.probes.lines.iter().position(|(wanted, _)| *wanted == line)?;
        Some(self.probes.lines.remove(index).1)
    }

    /// The probe at the start of a function. A breakpoint there has the rest probed too.
    pub(super) fn entry_probe(
        &mut self,
        name: Value,
        kind: Kind,
        scope: Scope,
    ) -> Result<Option<Node>> {
        let breakpoint = self.probes.functions.iter().find(|(wanted, _)| {
            self.vm.symbol_behind(name).and_then(|symbol| self.vm.name_of(symbol)) == Some(wanted)
        });
        let stops_if = breakpoint.map(|(_, condition)| condition.clone());
        self.probes.are_wanted |= stops_if.is_some();
        let is_wanted = self.probes.are_wanted && kind == Kind::Ordinary && name.is_true();
        is_wanted.then(|| self.probe("%STEP-CALL", stops_if, scope)).transpose()
    }

    /// Makes `(let ((*step-level* (%step-into ...))) (%step-out (%list-values form)))`.
    pub(super) fn probed(
        &mut self,
        node: Node,
        form: Value,
        stops_if: Option<String>,
        scope: Scope,
    ) -> Result<Node> {
        // A form that was put off has its probes in the function around it.
        if !is_a_step(form) || form == self.overdue {
            return Ok(node);
        }
        let values = self.node(Expr::ListValues, vec![node]);
        let parts =
            vec![self.probe("%STEP-INTO", stops_if, scope)?, self.hook("%STEP-OUT", [values])];
        let targets = vec![Target::Special(self.vm.system_symbol("*STEP-LEVEL*"))];
        Ok(self.node(Expr::Let { targets, is_parallel: true }, parts))
    }

    fn probe(&mut self, hook: &str, stops_if: Option<String>, scope: Scope) -> Result<Node> {
        let nothing = self.vm.list(&[Value::NIL, Value::NIL]);
        let surroundings = self.defer(Value::NIL, nothing, Kind::Fragment, scope)?;
        let condition = stops_if.map_or(Value::NIL, |condition| self.vm.string(&condition));
        Ok(self.hook(hook, [surroundings, self.constant(condition)]))
    }

    fn hook(&self, name: &str, arguments: impl Into<Vec<Node>>) -> Node {
        self.node(Expr::Builtin(self.native(self.vm.system_symbol(name))), arguments.into())
    }
}
