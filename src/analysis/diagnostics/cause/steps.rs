//! Finding one's way about the record: a step's parts, a call's arguments, a variable's last value.

use std::cell::Cell;

use crate::analysis::meaning::standard_name;
use crate::compiler::instruments::record::{Identity, Probe, Role, Step};
use crate::data::heap::Value;
use crate::data::objects::equality::eql;
use crate::runtime::Vm;
use crate::runtime::function::Kind;

/// How many steps all the searches for one error may look at.
const MOST_LOOKS: usize = 4_000_000;

/// The steps of a run that has failed. Each is known by its index.
pub struct Steps<'r> {
    pub all: &'r [Step],
    probes: &'r [Probe],
    looks_left: Cell<usize>,
}

impl<'r> Steps<'r> {
    pub fn new(all: &'r [Step], probes: &'r [Probe]) -> Steps<'r> {
        Steps { all, probes, looks_left: Cell::new(MOST_LOOKS) }
    }

    pub fn value(&self, step: usize) -> Value {
        self.all[step].value
    }

    pub fn gives(&self, step: usize, value: Value) -> bool {
        eql(self.value(step), value)
    }

    pub fn probe(&self, step: usize) -> &Probe {
        &self.probes[self.all[step].probe as usize]
    }

    pub fn role(&self, step: usize) -> Role {
        self.probe(step).role
    }

    /// The name of the standard function that a step calls. It is empty if there is none.
    pub fn operator<'v>(&self, vm: &'v Vm, step: usize) -> &'v str {
        let Role::Call(symbol) = self.role(step) else { return "" };
        standard_name(vm, symbol).unwrap_or_default()
    }

    pub fn is_function(&self, step: usize) -> bool {
        matches!(self.role(step), Role::Function(..))
    }

    /// Counts some looks, and says whether the search may go on.
    pub fn may_look(&self, looks: usize) -> bool {
        self.looks_left.update(|left| left.saturating_sub(looks));
        self.looks_left.get() > 0
    }

    /// Every step before this one, latest first.
    pub fn before(&self, step: usize) -> impl Iterator<Item = usize> {
        (0..step).rev().take_while(|_| self.may_look(1))
    }

    /// The same, without those that are parts of another of them.
    pub fn finished_before(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(step.checked_sub(1), |later| self.all[*later].first.checked_sub(1))
            .take_while(|_| self.may_look(1))
    }

    /// The steps that were taken directly inside one, in order.
    pub fn parts(&self, step: usize) -> Vec<usize> {
        let inside = self.finished_before(step).take_while(|part| *part >= self.all[step].first);
        let mut parts: Vec<usize> = inside.collect();
        parts.reverse();
        parts
    }

    /// What the innermost form that was running at `step` had worked out by then, in order: its
    /// operands, and the results of the functions that it had called.
    pub fn operands_before(&self, step: usize) -> Vec<usize> {
        let mut form = None;
        let mut operands = Vec::new();
        for earlier in self.finished_before(step) {
            let parent = self.probe(earlier).parent;
            if !self.is_function(earlier) && *form.get_or_insert(parent) != parent {
                break;
            }
            operands.push(earlier);
        }
        // A function that had returned before the first operand has nothing to do with this form.
        while operands.pop_if(|earliest| self.is_function(*earliest)).is_some() {}
        operands.reverse();
        operands
    }

    /// The function that a list of `operands` are the arguments of.
    pub fn callee(&self, operands: &[usize]) -> Option<Value> {
        let parent = self.probe(*operands.first()?).parent?;
        let Role::Call(name) = self.probes[parent as usize].role else { return None };
        Some(name)
    }

    /// Whether a parameter is that of a macro, which the compiler has called.
    pub fn is_in_macro(&self, parameter: usize) -> bool {
        let function = self.probe(parameter).parent.map(|parent| self.probes[parent as usize].role);
        matches!(function, Some(Role::Function(_, Kind::Expander)))
    }

    /// What a call or a parameter was made from.
    pub fn inputs(&self, step: usize) -> Vec<usize> {
        match self.role(step) {
            Role::Parameter(_, index) if !self.is_in_macro(step) => {
                let operands = self.operands_before(step.saturating_sub(index));
                if self.callee(&operands).is_some() { operands } else { Vec::new() }
            }
            Role::Call(_) => self.parts(step),
            _ => Vec::new(),
        }
    }

    /// The step that had last given a variable its value, when it was read at `reading`.
    pub fn last_write(&self, reading: usize, variable: Identity) -> Option<usize> {
        let mut assignment = None;
        // The outermost finished form that the search is in. Its bindings were out of scope.
        let mut finished = reading;
        for step in self.before(reading) {
            if step < self.all[finished].first {
                finished = step;
            }
            match self.role(step) {
                Role::Assign(other) | Role::Element(other, _) if variable.may_be(other) => {
                    assignment.get_or_insert(step);
                }
                Role::Bind(other) | Role::Parameter(other, _) if variable.may_be(other) => {
                    if step == finished {
                        return assignment.or(Some(step));
                    }
                    let scope_end = self.whole_around(step, reading);
                    assignment = assignment.filter(|later| *later > scope_end);
                }
                _ => {}
            }
        }
        assignment.or_else(|| self.write_for_closure(reading, variable))
    }

    /// A closure can read a variable after the form that bound it has finished.
    fn write_for_closure(&self, reading: usize, variable: Identity) -> Option<usize> {
        variable.number?;
        self.before(reading).find(|step| match self.role(*step) {
            Role::Assign(other) | Role::Bind(other) | Role::Parameter(other, _) => {
                other == variable && self.gives(*step, self.value(reading))
            }
            _ => false,
        })
    }

    /// The step that this one is a part of, or else `limit`.
    fn whole_around(&self, step: usize, limit: usize) -> usize {
        let is_around = |later: &usize| !self.may_look(1) || self.all[*later].first <= step;
        (step + 1..limit).find(is_around).unwrap_or(limit)
    }

    /// The innermost call of a user's function that a step is in, if that call has returned.
    pub fn function_around(&self, step: usize) -> Option<usize> {
        (step + 1..self.all.len())
            .find(|later| self.all[*later].first <= step && self.is_function(*later))
    }
}
