//! The counters of calls that the profiler has compiled into the user's functions.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::data::heap::{Handle, Value};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::{Function, Kind, Role};

/// Where a function was written, and its name's symbol. Defining it again there makes no other.
pub type Identity = (Option<Site>, u64);

#[derive(Default)]
struct Counting {
    is_on: Cell<bool>,
    indices: RefCell<FxHashMap<Identity, usize>>,
}

/// For each index, `(name . counter)`. The counter is a symbol, and the count is its value.
type Counters = RefCell<Vec<Value>>;

/// `None` for what is only a part of a function, or is not called in the usual way.
pub fn identity(vm: &Vm, function: Handle<Function>) -> Option<Identity> {
    let is_counted = !function.is_library
        && function.kind == Kind::Ordinary
        && matches!(function.role(), Role::Plain);
    let name = || vm.symbol_behind(function.name.get()).unwrap_or_default();
    is_counted.then(|| (function.site, name().bits()))
}

pub(super) fn counter_for(vm: &Vm, function: Handle<Function>) -> Option<Value> {
    let counting = vm.plain_part::<Counting>();
    let identity = counting.is_on.get().then(|| identity(vm, function))??;
    let counters = vm.part::<Counters>();
    let counters = &mut *counters.borrow_mut();
    let index = *counting.indices.borrow_mut().entry(identity).or_insert_with(|| {
        counters.push(vm.cons(function.name.get(), vm.temporary("CALLS")));
        counters.len() - 1
    });
    Some(counters[index].cdr())
}

/// Has calls counted from now on. False if they are being counted already.
pub fn start(vm: &mut Vm) -> bool {
    vm.outdate_code();
    !vm.plain_part::<Counting>().is_on.replace(true)
}

/// Gives each function's name and the number of its calls.
pub fn finish(vm: &mut Vm) -> Vec<(Identity, Value, usize)> {
    vm.outdate_code();
    let (counting, counters) = (vm.plain_part::<Counting>(), vm.part::<Counters>().take());
    counting.is_on.set(false);
    let counted = |(identity, index): (Identity, usize)| {
        let count = vm.symbol(counters[index].cdr()).value.get().as_index()?;
        Some((identity, counters[index].car(), count))
    };
    counting.indices.take().into_iter().filter_map(counted).collect()
}
