//! Where a wrong value came from, as the record of a replay shows.
//!
//! The value is followed back from the form that refused it, along a [`trail`]. A few steps of
//! that make the [`story`] in the report. All of them, and the steps that they depended on, are the
//! suspects at which a mend may be tried.

mod reasons;
mod steps;
mod story;
mod trail;

use rustc_hash::FxHashSet;

use crate::analysis::meaning::standard;
use crate::compiler::instruments::record::{Record, Role};
use crate::data::error::{Fault, Incident};
use crate::data::heap::{ListEnd, Value};
use crate::data::objects::equality::eql;
use crate::data::source::{Site, Source};
use crate::runtime::Vm;
use crate::text::syntax::SyntaxNode;
use steps::Steps;
use trail::Tracker;

/// How many steps are followed back at each remove from the wrong value.
const MOST_FOLLOWED: usize = 60;
const FURTHEST_REMOVE: usize = 3;

#[derive(Default)]
pub struct Cause {
    pub sentences: Vec<String>,
    pub hint: Option<String>,
    /// Whether the wrong value is NIL, and the sentences say why.
    pub explains_nil: bool,
    /// The forms that had a part in the error, each with how many removes it is from that.
    pub suspects: Vec<(Site, usize)>,
}

/// For an incident in the calls that are running. Only the sources that are the user's are quoted.
pub fn of(vm: &mut Vm, incident: &Incident, is_users: &dyn Fn(&Source) -> bool) -> Cause {
    let record = vm.part::<Record>();
    let (all, probes) = (record.steps.borrow(), record.probes.borrow());
    let steps = Steps::new(&all, &probes);
    let tracker = Tracker { vm, steps: &steps, visited: Default::default() };
    let form = vm.sites().next().and_then(|site| SyntaxNode::at(vm, site));
    let wrong = form.as_ref().and_then(|form| wrong_value(vm, incident, form));
    let trail = form.as_ref().zip(wrong).and_then(|(form, value)| trail_of(&tracker, form, value));
    let suspects = suspects(&tracker);
    let (Some(form), Some(value), Some(trail)) = (form, wrong, trail) else {
        return Cause { suspects, ..Cause::default() };
    };
    let wants_list = incident.expected.as_ref().is_some_and(|expected| expected.0 == "list");
    let mut teller = story::Teller { vm, steps: &steps, is_users, failing: form, value };
    Cause { suspects, ..teller.tell(trail, wants_list) }
}

/// The value that the failing form could not use.
fn wrong_value(vm: &Vm, incident: &Incident, form: &SyntaxNode) -> Option<Value> {
    match incident.fault {
        Fault::DivisionByZero { .. } => Some(Value::fixnum(0)),
        // A name that is not written there has come as data, to `eval` or `funcall`.
        Fault::UndefinedFunction { name } | Fault::UnboundVariable { name } => {
            let text = vm.name_of(name)?;
            (!form.words().any(|word| word.is(text))).then_some(name)
        }
        _ => incident.slots.iter().find(|(slot, _)| *slot == "DATUM").map(|(_, datum)| *datum),
    }
}

pub(super) fn ends_in(list: Value, value: Value) -> bool {
    list.is_cons() && matches!(list.measure(), (_, ListEnd::Dotted(end)) if eql(end, value))
}

/// Finds which operand of the failing form is to blame, and follows that back.
fn trail_of(tracker: &Tracker, form: &SyntaxNode, value: Value) -> Option<Vec<usize>> {
    let (vm, steps) = (tracker.vm, tracker.steps);
    let is_inside = |step: &usize| {
        // Code that `eval` has been given is written nowhere.
        let written = steps.probe(*step).site.and_then(|site| SyntaxNode::at(vm, site));
        let is_parameter = matches!(steps.role(*step), Role::Parameter(..));
        steps.is_function(*step) || (!is_parameter && written.is_none_or(|at| form.holds(&at)))
    };
    let mut operands = steps.operands_before(steps.all.len());
    operands.retain(is_inside);
    let givers: Vec<usize> =
        operands.iter().copied().filter(|step| steps.gives(*step, value)).collect();
    match givers[..] {
        [] => {}
        // A function such as `sort` fails on what it has just been given by the user's own.
        // Of two zeros, only the divisor is at fault.
        [.., last] if givers.len() == 1 || steps.is_function(last) || value.is_number() => {
            return Some(tracker.trail(last));
        }
        [first, ..] => {
            let refuses_all = standard::takes_numbers(&form.operator().to_uppercase());
            return refuses_all.then(|| tracker.trail(first));
        }
    }
    let earlier = || steps.finished_before(steps.all.len()).take_while(is_inside);
    if let Some(dotted) = earlier().find(|step| ends_in(steps.value(*step), value)) {
        return Some(tracker.trail(dotted));
    }
    // The code that `eval` has made has begun to run since its argument was found.
    if form.operator() == "eval" {
        operands = earlier().collect();
    }
    let list = operands.into_iter().find(|step| !tracker.places_of(value, *step).is_empty())?;
    Some(tracker.trail_of_element(list, value))
}

/// The forms on the trails so far, then those on the trails of their operands, and so on. Last
/// come the other forms that have run, the latest first.
fn suspects(tracker: &Tracker) -> Vec<(Site, usize)> {
    let steps = tracker.steps;
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut note = |step: usize, remove: usize| {
        let is_new = seen.insert(steps.all[step].probe);
        found.extend(steps.probe(step).site.filter(|_| is_new).map(|site| (site, remove)));
        is_new
    };
    let mut to_follow = steps.operands_before(steps.all.len());
    for remove in 0..FURTHEST_REMOVE {
        for step in tracker.visited.take() {
            if note(step, remove) && matches!(steps.role(step), Role::Call(_) | Role::Choice) {
                to_follow.extend(steps.parts(step));
            }
        }
        for step in std::mem::take(&mut to_follow).into_iter().take(MOST_FOLLOWED) {
            tracker.trail(step);
        }
    }
    for step in (0..steps.all.len()).rev() {
        note(step, FURTHEST_REMOVE);
    }
    found
}
