//! The user's own running calls, with repeats folded.

use rustc_hash::FxHashSet;

use crate::data::error::diagnostic::Step;
use crate::data::heap::{Handle, Value, sym};
use crate::data::source::Site;
use crate::runtime::function::{Function, Kind};
use crate::runtime::{self, Slot, Vm};
use crate::text::{printer, spans};

const ARGUMENT_WIDTH: usize = 40;
const MOST_ARGUMENTS: usize = 8;
/// The most functions in a cycle of recursion that is folded.
const LONGEST_CYCLE: usize = 6;

/// A call of one of the user's functions, or a top-level form.
#[derive(Clone, Copy)]
pub struct Call<'vm> {
    pub frame: runtime::Call<'vm>,
    pub function: Handle<Function>,
    /// The frame whose instruction is running, which may be a fragment of this one.
    pub running: runtime::Call<'vm>,
}

/// A step, and the values that are still to be printed as its words.
type Unprinted = (Step, Vec<Value>);

/// Innermost first.
pub fn calls(vm: &Vm) -> impl Iterator<Item = Call<'_>> + Clone {
    let mut fragment = None;
    vm.frames().filter_map(move |frame| {
        let function = frame.function().filter(|function| !function.is_library)?;
        if function.kind == Kind::Fragment {
            fragment.get_or_insert(frame);
            return None;
        }
        let call = Call { frame, function, running: fragment.take().unwrap_or(frame) };
        (function.kind != Kind::TopLevel || call.site().is_some()).then_some(call)
    })
}

impl Call<'_> {
    pub fn site(self) -> Option<Site> {
        self.running.origin().site.or(self.function.site)
    }

    /// The variables that the user can name here, innermost first.
    pub fn variables(self, vm: &Vm) -> Vec<(Value, Slot)> {
        let (mut variables, mut seen) = (self.running.variables(), FxHashSet::default());
        variables.extend(self.frame.variables());
        variables.retain(|(name, _)| is_nameable(vm, *name) && seen.insert(*name));
        variables
    }

    /// The special variables that it has bound, innermost first, and as often as it has.
    pub fn specials(self) -> Vec<Value> {
        let is_whole = self.running.function() == Some(self.function);
        let mut specials = if is_whole { Vec::new() } else { self.running.specials() };
        specials.extend(self.frame.specials());
        specials
    }

    /// The variables with their values. A special variable has that of its innermost binding.
    pub fn readings(self, vm: &Vm) -> Vec<(Value, Value)> {
        let reading = |(name, slot)| match slot {
            Slot::Fixed(place) | Slot::Cell(place) => Some((name, place.outside_cell().bound()?)),
            Slot::Special => Some((name, vm.symbol(name).value.get().bound()?)),
        };
        self.variables(vm).into_iter().filter_map(reading).collect()
    }

    fn step(self, vm: &Vm) -> Option<Unprinted> {
        let place = self.site().and_then(|site| spans::place(vm, site));
        if self.function.kind == Kind::TopLevel {
            return Some((Step::TopLevel(place?), Vec::new()));
        }
        let arguments = self.frame.arguments();
        let mut values = vec![self.function.name.get().non_nil().unwrap_or(sym::LAMBDA)];
        values.extend(arguments.iter().take(MOST_ARGUMENTS));
        let expander = self.frame.caller().filter(|_| self.function.kind == Kind::Expander);
        let expanding = expander.and_then(|caller| spans::place(vm, caller.origin().site?));
        let has_more_arguments = arguments.len() > MOST_ARGUMENTS;
        Some((Step::Call { words: Vec::new(), has_more_arguments, place, expanding }, values))
    }
}

/// False for the variables that macros make for themselves.
pub fn is_nameable(vm: &Vm, variable: Value) -> bool {
    let package = vm.symbol(variable).package.get();
    package.is_true() && package != vm.packages.library.value()
}

/// The length of the cycle that the calls start with, and for how many calls it goes on.
fn repetition<'vm>(calls: &(impl Iterator<Item = Call<'vm>> + Clone)) -> Option<(usize, usize)> {
    (1..=LONGEST_CYCLE).find_map(|cycle| {
        let repeats = calls
            .clone()
            .zip(calls.clone().skip(cycle))
            .take_while(|(a, b)| a.function == b.function)
            .count();
        (repeats >= 4 * cycle).then_some((cycle, cycle + repeats))
    })
}

/// About `most` steps.
pub fn steps(vm: &mut Vm, most: usize) -> Vec<Step> {
    let unprinted = folded(vm, most);
    let print = |(mut step, values): Unprinted| {
        if let Step::Call { words, .. } = &mut step {
            words.extend(values.into_iter().map(|value| printer::brief(vm, value, ARGUMENT_WIDTH)));
        }
        step
    };
    unprinted.into_iter().map(print).collect()
}

fn folded(vm: &Vm, most: usize) -> Vec<Unprinted> {
    let (mut rest, mut steps) = (calls(vm).peekable(), Vec::new());
    while rest.peek().is_some() && steps.len() < most {
        let Some((cycle, length)) = repetition(&rest) else {
            steps.extend(rest.next().and_then(|call| call.step(vm)));
            continue;
        };
        // The outermost of them shows the arguments that the recursion began with.
        let shown = cycle.max(most / 20).max(2).min(length - 2);
        steps.extend(rest.by_ref().take(shown).filter_map(|call| call.step(vm)));
        steps.push((Step::Repeated(length - shown - 1), Vec::new()));
        steps.extend(rest.nth(length - shown - 1).and_then(|call| call.step(vm)));
    }
    let (left, last) = rest.fold((0, None), |(count, _), call| (count + 1, Some(call)));
    steps.extend((left > 1).then(|| (Step::Omitted(left - 1), Vec::new())));
    steps.extend(last.and_then(|call| call.step(vm)));
    steps
}
