//! The calls that make up a search.
//!
//! A program makes far too many calls to keep them all. When the successor function is called, the
//! functions that are then running are known to be part of the search, and their calls are kept
//! from then on. So the leaves of a game tree are seen, and the evaluator's helpers are not.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::snapshots::{Snapshot, Snapshots};
use crate::analysis::diagnostics::backtrace;
use crate::compiler::instruments::live::{self, CallStart, Spectator};
use crate::data::error::Result;
use crate::data::heap::{Handle, Root, Value, sym};
use crate::runtime::function::{Function, Kind};
use crate::runtime::{Instruments, Vm};

/// The search goes on past this many calls or generated states, but is no longer watched.
const MOST_KEPT: usize = 60_000;

pub struct Call {
    /// The symbol that names it.
    pub function: Value,
    /// The nearest call around it that has been kept.
    pub caller: Option<usize>,
    pub parameters: Vec<String>,
    pub arguments: Vec<Datum>,
    pub result: Option<Snapshot>,
    /// The elements of the result, for a call of the successor function.
    pub generated: Vec<Datum>,
}

/// A value as it was, and the index of the value itself among the originals.
#[derive(Clone, Copy)]
pub struct Datum {
    pub snapshot: Snapshot,
    original: usize,
}

pub struct Calls {
    /// The name of the successor function, and the function itself if that name is only LAMBDA.
    pub successors: Value,
    closure: Option<Handle<Function>>,
    /// Each comes after its caller.
    pub kept: Vec<Call>,
    pub snapshots: Snapshots,
    pub is_cut_short: bool,
    originals: Root<RefCell<Vec<Value>>>,
    searchers: FxHashSet<Value>,
    /// For each running call, its index if it has been kept.
    running: Vec<Option<usize>>,
    /// How many of those, from the outermost, have been considered for keeping.
    considered: usize,
    generated: usize,
}

/// Does `work`, and keeps the calls of the search that it makes. `designator` is the successor
/// function or its name.
pub fn watch<T>(vm: &mut Vm, designator: Value, work: impl FnOnce(&mut Vm) -> T) -> (T, Calls) {
    let function = Function::of(designator);
    let name = function.map_or(designator, |function| function.name.get());
    let successors = name.non_nil().unwrap_or(sym::LAMBDA);
    let calls = Rc::new(RefCell::new(Calls {
        successors,
        closure: function.filter(|_| name.is_nil()),
        kept: Vec::new(),
        snapshots: Snapshots::new(vm),
        is_cut_short: false,
        originals: vm.root(RefCell::new(vec![designator])),
        searchers: FxHashSet::from_iter([successors]),
        running: Vec::new(),
        considered: 0,
        generated: 0,
    }));
    let outcome = live::watch(vm, Instruments::Calls, calls.clone(), work);
    (outcome, Rc::into_inner(calls).expect("the watch is over").into_inner())
}

impl Spectator for Calls {
    fn enter_call(&mut self, vm: &mut Vm, call: CallStart) -> Result<()> {
        self.running.push(None);
        let running = vm.frames().next().and_then(|frame| frame.function());
        let is_closure = self.closure.is_some() && running == self.closure;
        if self.is_cut_short || !(is_closure || self.searchers.contains(&call.name)) {
            return Ok(());
        }
        if self.kept.len().max(self.generated) >= MOST_KEPT {
            self.is_cut_short = true;
            live::refit(vm, Instruments::None);
        } else {
            self.keep_running_calls(vm);
        }
        Ok(())
    }

    fn leave(&mut self, vm: &mut Vm, value: Option<Value>) -> Result<()> {
        let index = self.running.pop().flatten();
        self.considered = self.considered.min(self.running.len());
        let Some((index, value)) = index.zip(value) else { return Ok(()) };
        self.kept[index].result = Some(self.snapshots.take(vm, value));
        if self.kept[index].function == self.successors {
            let elements: Vec<Value> = match value.as_vector() {
                Some(vector) => vector.iter().take(MOST_KEPT).collect(),
                None => value.items().take(MOST_KEPT).collect(),
            };
            // Some programs leave a NIL in the place of each move that is not possible.
            let states = elements.into_iter().filter(|element| element.is_true());
            self.kept[index].generated = states.map(|state| self.datum(vm, state)).collect();
            self.generated += self.kept[index].generated.len();
        }
        Ok(())
    }
}

impl Calls {
    fn keep_running_calls(&mut self, vm: &mut Vm) {
        let calls = backtrace::calls(vm).filter(|call| call.function.kind == Kind::Ordinary);
        let newest = calls.take(self.running.len() - self.considered);
        let newest: Vec<_> = newest.map(|call| (call.function, call.frame.arguments())).collect();
        let mut caller = self.running[..self.considered].iter().rev().find_map(|index| *index);
        for (function, arguments) in newest.into_iter().rev() {
            let name =
                if Some(function) == self.closure { self.successors } else { function.name.get() };
            if name.is_symbol() && name.is_true() {
                if self.searchers.insert(name) {
                    self.originals.borrow_mut().push(name);
                }
                let names = function.source.get().car().items().map_while(|name| vm.name_of(name));
                let required = names.take_while(|name| !name.starts_with('&'));
                let parameters = required.map(str::to_lowercase).collect();
                let arguments = arguments.into_iter().map(|value| self.datum(vm, value)).collect();
                let (result, generated) = (None, Vec::new());
                self.kept.push(Call {
                    function: name,
                    caller,
                    parameters,
                    arguments,
                    result,
                    generated,
                });
                caller = Some(self.kept.len() - 1);
                self.running[self.considered] = caller;
            }
            self.considered += 1;
        }
    }

    fn datum(&mut self, vm: &mut Vm, value: Value) -> Datum {
        let original = self.originals.borrow().len();
        self.originals.borrow_mut().push(value);
        Datum { snapshot: self.snapshots.take(vm, value), original }
    }

    pub fn expansions(&self) -> impl Iterator<Item = &Call> {
        self.kept.iter().filter(|call| call.function == self.successors)
    }

    /// Whether an argument is the very object that was generated, or one of its first parts.
    pub fn is_same_object(&self, generated: Datum, argument: Datum) -> bool {
        let originals = self.originals.borrow();
        let (whole, part) = (originals[generated.original], originals[argument.original]);
        part.moves() && [whole, whole.cdr(), whole.car(), whole.nth(1)].contains(&part)
    }
}
