//! The calls that the user can look into: those that are running, or those of the last error.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::diagnostics::backtrace::{self, is_nameable};
use crate::analysis::diagnostics::values;
use crate::compiler::surroundings;
use crate::data::error::diagnostic::{Reading, Step};
use crate::data::error::{Condition, Incident};
use crate::data::heap::{Root, Value};
use crate::runtime::function::Kind;
use crate::runtime::{Slot, Vm};

/// This many of the innermost calls are kept, and whichever others the backtrace shows.
const MOST_KEPT: usize = 1000;
const VALUE_WIDTH: usize = 400;

#[derive(Clone)]
pub struct Calls {
    pub steps: Rc<[Step]>,
    /// An alist from a call's number to `(surroundings . specials)`. The specials are an alist of
    /// the special variables that the call has bound.
    contents: Root<Cell<Value>>,
    pub are_running: bool,
}

/// The steps of the last error. Its calls' contents are in `Vm::failed_calls`.
#[derive(Default)]
struct Failed(RefCell<Vec<Step>>);

impl Calls {
    /// `innermost` are the surroundings of the first call, if it has handed any over.
    pub fn running(vm: &mut Vm, innermost: Option<Value>) -> Calls {
        let steps = backtrace::steps(vm, MOST_KEPT);
        let contents = contents(vm, &steps, innermost);
        Calls { steps: steps.into(), contents: vm.root(Cell::new(contents)), are_running: true }
    }

    pub fn of_last_error(vm: &Vm) -> Calls {
        let steps = vm.plain_part::<Failed>().0.borrow()[..].into();
        Calls { steps, contents: vm.root(Cell::new(vm.failed_calls.get())), are_running: false }
    }

    pub fn count(&self) -> usize {
        self.steps.iter().map(Step::count).sum()
    }

    /// The line of the backtrace that stands for a call alone.
    pub fn step(&self, number: usize) -> Option<&Step> {
        shown(&self.steps).find(|(numbered, _)| *numbered == number).map(|(_, step)| step)
    }

    fn entry(&self, number: usize) -> Option<Value> {
        let mut entries = self.contents.get().items();
        entries.find(|entry| entry.car().as_index() == Some(number)).map(Value::cdr)
    }

    pub fn surroundings(&self, number: usize) -> Option<Value> {
        self.entry(number).map(Value::car)
    }

    /// A call's variables and their values, outermost first.
    fn variables(&self, vm: &Vm, number: usize) -> Option<Vec<(Value, Value)>> {
        let entry = self.entry(number)?;
        let special = |binding: Value| {
            let is_current = self.are_running && number == 1;
            (
                binding.car(),
                if is_current { vm.symbol(binding.car()).value.get() } else { binding.cdr() },
            )
        };
        let mut variables: Vec<_> = entry.cdr().items().map(special).collect();
        for (name, place) in surroundings::variables(entry.car()) {
            if is_nameable(vm, name) && variables.iter().all(|(inner, _)| *inner != name) {
                variables.push((name, place.outside_cell()));
            }
        }
        variables.retain(|(_, value)| value.bound().is_some());
        variables.reverse();
        Some(variables)
    }

    /// The same, as text.
    pub fn readings(&self, vm: &mut Vm, number: usize) -> Vec<Reading> {
        let variables = self.variables(vm, number).unwrap_or_default().into_iter();
        variables.map(|(name, value)| values::reading(vm, name, value, VALUE_WIDTH)).collect()
    }

    /// The bindings that make the special variables what they were in a call, outermost first.
    pub fn specials(&self, number: usize) -> Vec<(Value, Value)> {
        let is_outer = |entry: &Value| entry.car().as_index() >= Some(number);
        let entries = self.contents.get().items().filter(is_outer);
        let mut bindings: Vec<_> = entries
            .flat_map(|entry| entry.skip(2).items())
            .map(|pair| (pair.car(), pair.cdr()))
            .collect();
        bindings.retain(|_| !(self.are_running && number == 1));
        bindings.reverse();
        bindings
    }
}

/// Keeps the calls in which an error has happened, unless it is only a slip at the prompt.
pub fn keep(vm: &mut Vm, incident: &Incident) {
    let is_slip = matches!(
        incident.condition,
        Condition::UnboundVariable | Condition::UndefinedFunction | Condition::ProgramError
    );
    let is_worth_keeping = |call: backtrace::Call| {
        // A top-level form that has a recipe was typed inside another call.
        let has_own_variables = || call.function.recipe.is_none() && !call.variables(vm).is_empty();
        call.function.kind != Kind::TopLevel || (!is_slip && has_own_variables())
    };
    if backtrace::calls(vm).any(is_worth_keeping) {
        let steps = backtrace::steps(vm, MOST_KEPT);
        let entries = contents(vm, &steps, None).items();
        // The calls are over, so there is no harm in setting any of their variables.
        vm.failed_calls.set(vm.list_of(entries.map(|entry| settable(vm, entry))));
        vm.plain_part::<Failed>().0.replace(steps);
    }
}

fn settable(vm: &Vm, entry: Value) -> Value {
    let in_cell = |(name, place): (Value, Value)| (name, vm.cell(place.outside_cell()));
    let variables: Vec<_> =
        surroundings::variables(entry.nth(1)).into_iter().map(in_cell).collect();
    vm.list_onto(&[entry.car(), surroundings::of_variables(vm, &variables)], entry.skip(2))
}

/// Each step that is one call, with its number.
fn shown(steps: &[Step]) -> impl Iterator<Item = (usize, &Step)> {
    let numbered = steps.iter().scan(0, |count, step| {
        *count += step.count();
        Some((*count, step))
    });
    numbered.filter(|(_, step)| matches!(step, Step::Call { .. } | Step::TopLevel(_)))
}

fn contents(vm: &Vm, steps: &[Step], innermost: Option<Value>) -> Value {
    let numbers: Vec<usize> = shown(steps).map(|(number, _)| number).collect();
    // For each special variable, its values from the calls that have not been passed yet.
    let mut remaining: FxHashMap<Value, std::vec::IntoIter<Value>> = FxHashMap::default();
    let mut entries = Vec::new();
    for (number, call) in (1usize..).zip(backtrace::calls(vm)) {
        let is_kept = number <= MOST_KEPT || numbers.binary_search(&number).is_ok();
        let mut specials: Vec<Value> = Vec::new();
        // The standard variables, such as the output's, are the prompt's own to bind.
        let is_users = |name: &Value| {
            !(vm.is_library_symbol(*name) && vm.symbol(*name).name().starts_with('*'))
        };
        for name in call.specials().into_iter().filter(is_users) {
            let values =
                remaining.entry(name).or_insert_with(|| vm.values_outwards(name).into_iter());
            let value = values
                .next()
                .filter(|_| is_kept && specials.iter().all(|binding| binding.car() != name));
            specials.extend(value.map(|value| vm.cons(name, value)));
        }
        if is_kept {
            let lexical = |(name, slot)| match slot {
                Slot::Fixed(place) | Slot::Cell(place) => Some((name, place)),
                Slot::Special => None,
            };
            let variables: Vec<_> = call.variables(vm).into_iter().filter_map(lexical).collect();
            let variables = innermost
                .filter(|_| number == 1)
                .unwrap_or_else(|| surroundings::of_variables(vm, &variables));
            entries.push(vm.list_onto(&[number.into(), variables], vm.list(&specials)));
        }
    }
    vm.list(&entries)
}
