//! What machine code calls. Each routine is a thin way in to something that the dispatch loop uses.
//!
//! Machine code passes its VM and frame, so the pointers here are valid. `NO_VALUE` from a pure
//! routine means that it has no quick answer. From any other, it means that machine code must
//! exit, and that the VM's frame says where the dispatch loop is to go on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

use super::activation::{Reason, Unwinding};
use crate::data::error::{Error, Exit, Result};
use crate::data::heap::Value;
use crate::data::heap::layout::NO_VALUE;
use crate::data::objects::equality::equal_at_a_glance;
use crate::data::objects::generic::{Generic, Selection};
use crate::runtime::builtin::BuiltinFn;
use crate::runtime::call::{self, result_register};
use crate::runtime::code::Op;
use crate::runtime::function::{Function, Role};
use crate::runtime::stack::Frame;
use crate::runtime::{Vm, sequences};

/// Runs a call whose frame is at the given registers. The last argument is 0 for a new call, and
/// otherwise one more than the index of the instruction to go on from.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Entry(pub(super) unsafe extern "C" fn(&mut Vm, *mut Value, usize) -> Value);

impl Default for Entry {
    fn default() -> Entry {
        Entry(not_translated)
    }
}

/// The entry of a function that has no machine code. It exits to the function's first instruction.
unsafe extern "C" fn not_translated(vm: &mut Vm, registers: *mut Value, _: usize) -> Value {
    vm.frame.registers = registers;
    let start = vm.frame.function().map_or(std::ptr::null(), |function| function.entry.get());
    vm.jit.departure.exit = Reason::NeverRun.at(start);
    vm.jit.departure.is_new_call = true;
    NO_VALUE
}

/// Does `work`. An error or a panic becomes an exit, and the VM takes it up after that.
#[inline(always)]
fn without_unwinding(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Result<Value>) -> Value {
    vm.jit.departure.unwinding = Some(match catch_unwind(AssertUnwindSafe(|| work(vm))) {
        Ok(Ok(value)) => return value,
        Ok(Err(error)) => Unwinding::Error(error),
        Err(panic) => Unwinding::Panic(panic),
    });
    NO_VALUE
}

/// Has the dispatch loop run one instruction that makes no Lisp call. Says whether it has jumped.
pub(super) unsafe extern "C" fn step(vm: &mut Vm, registers: *mut Value, pc: *const Op) -> Value {
    vm.frame = Frame { registers, pc };
    without_unwinding(vm, |vm| {
        vm.execute_one()?;
        Ok(if vm.is_activation_outdated() {
            NO_VALUE
        } else {
            (vm.frame.pc != pc.wrapping_add(1)).into()
        })
    })
}

/// Runs whatever call `start` has begun from the `caller`, and gives its value.
#[inline(always)]
unsafe fn call_from(
    vm: &mut Vm,
    caller: Frame,
    start: impl FnOnce(&mut Vm) -> Result<()>,
) -> Value {
    vm.frame = caller;
    without_unwinding(vm, |vm| {
        start(vm).or_else(|error| take_delegation(vm, error))?;
        if vm.is_activation_outdated() || vm.is_tripped() {
            return Ok(NO_VALUE);
        }
        let registers = vm.frame.registers;
        if registers == caller.registers {
            return Ok(unsafe { *registers.add(result_register(caller.pc)) });
        }
        let entry =
            vm.frame.function().map(|running| running.machine_entry.get()).unwrap_or_default();
        Ok(unsafe { entry.0(vm, registers, 0) })
    })
}

#[inline(never)]
fn take_delegation(vm: &mut Vm, error: Error) -> Result<()> {
    match &*error.0 {
        Exit::Delegate { function, arguments } => vm.call_in_place(*function, arguments),
        _ => Err(error),
    }
}

macro_rules! calls {
    ($($name:ident($type:ty) $start:ident;)*) => {$(
        pub(super) unsafe extern "C" fn $name(
            vm: &mut Vm,
            registers: *mut Value,
            pc: *const Op,
            callee: $type,
            base: *mut Value,
            count: usize,
        ) -> Value {
            unsafe { call_from(vm, Frame { registers, pc }, |vm| vm.$start(callee, base, count)) }
        }
    )*};
}

calls! {
    call_link(u32) start_linked_call;
    call_value(Value) start_call;
    apply(Value) start_apply;
}

/// The keys and tests that are passed around most, builtins and the readers of structures, need no
/// frame.
pub(super) unsafe extern "C" fn funcall(
    vm: &mut Vm,
    registers: *mut Value,
    pc: *const Op,
    callee: Value,
    base: *mut Value,
    count: usize,
) -> Value {
    let arguments = unsafe { slice::from_raw_parts(base, count) };
    if callee.builtin_index().is_some() {
        let run = |vm: &mut Vm, arguments: &[Value]| vm.run_builtin(callee, arguments);
        return unsafe { run_builtin(vm, Frame { registers, pc }, run, arguments) };
    }
    if let (Some(Role::Reader(access)), [object]) =
        (Function::of(callee).map(|function| function.role()), arguments)
        && let Some(slot) = access.exact_slot(*object)
    {
        vm.returned.count = 1;
        return slot.get();
    }
    unsafe { call_value(vm, registers, pc, callee, base, count) }
}

#[allow(improper_ctypes_definitions, reason = "a builtin is passed as a plain address")]
pub(super) unsafe extern "C" fn builtin(
    vm: &mut Vm,
    registers: *mut Value,
    pc: *const Op,
    run: BuiltinFn,
    first: *const Value,
    count: usize,
) -> Value {
    unsafe { run_builtin(vm, Frame { registers, pc }, run, slice::from_raw_parts(first, count)) }
}

#[allow(improper_ctypes_definitions, reason = "as above")]
pub(super) unsafe extern "C" fn builtin_of_two(
    vm: &mut Vm,
    registers: *mut Value,
    pc: *const Op,
    run: BuiltinFn,
    a: Value,
    b: Value,
) -> Value {
    unsafe { run_builtin(vm, Frame { registers, pc }, run, &[a, b]) }
}

#[inline(always)]
unsafe fn run_builtin(
    vm: &mut Vm,
    frame: Frame,
    run: impl FnOnce(&mut Vm, &[Value]) -> Result<Value>,
    arguments: &[Value],
) -> Value {
    (vm.frame, vm.returned.count) = (frame, 1);
    without_unwinding(vm, |vm| match run(vm, arguments) {
        Ok(value) if !vm.is_activation_outdated() && !vm.is_tripped() => Ok(value),
        outcome => Ok(unsafe { after_builtin(vm, outcome) }),
    })
}

#[inline(never)]
unsafe fn after_builtin(vm: &mut Vm, outcome: Result<Value>) -> Value {
    let Frame { registers, pc } = vm.frame;
    unsafe {
        call_from(vm, vm.frame, |_| {
            outcome.map(|value| registers.add(result_register(pc)).write(value))
        })
    }
}

/// The function that a call of a generic function comes to. `NO_VALUE` if the cache has answered
/// the call itself, in the place of the first argument.
pub(super) unsafe extern "C" fn select(
    vm: &mut Vm,
    generic: Value,
    first: *mut Value,
    count: usize,
) -> Value {
    match unsafe {
        generic.foreign_unchecked::<Generic>().select(slice::from_raw_parts(first, count))
    } {
        Selection::Call(method) => method,
        Selection::Answer(value) => {
            vm.returned.count = 1;
            unsafe { first.write(value) };
            NO_VALUE
        }
    }
}

pub(super) unsafe extern "C" fn take_values(vm: &mut Vm, first: *mut Value, count: usize) {
    (0..count).for_each(|index| unsafe { first.add(index).write(vm.returned.nth(index + 1)) });
}

/// One that never calls Lisp or collects. Words that it does not need are anything.
pub(super) type Routine = extern "C" fn(&mut Vm, Value, Value) -> Value;

macro_rules! routines {
    ($($name:ident($vm:pat, $a:pat, $b:pat) $result:expr;)*) => {$(
        pub(super) extern "C" fn $name($vm: &mut Vm, $a: Value, $b: Value) -> Value {
            Option::<Value>::from($result).unwrap_or(NO_VALUE)
        }
    )*};
}

routines! {
    get(vm, symbol, indicator) sequences::get(vm, symbol, indicator);
    sum(vm, a, b) vm.short_sum(a, b);
    difference(vm, a, b) vm.short_difference(a, b);
    product(vm, a, b) vm.short_product(a, b);
    order(_, a, b) a.compare_short_integers(b).map(|ordering| Value::fixnum(ordering as i64));
    elt(_, sequence, index) sequences::elt(sequence, index);
    length(_, sequence, _) sequences::length(sequence);
    symbol_name(vm, symbol, _) symbol.is_symbol().then(|| vm.name_string(symbol));
    equal(_, a, b) equal_at_a_glance(a, b).map(Value::from);
    is_number(_, value, _) Value::from(value.is_number());
    is_integer(_, value, _) Value::from(value.is_integer());
    is_string(_, value, _) Value::from(value.as_string().is_some());
    is_instance(_, value, class)
        class.foreign().map(|class| call::is_instance(value, class).into());
    element(_, vector, index)
        vector.as_vector().and_then(|elements| elements.get(index.as_index()?));
}

/// Gives `NO_VALUE` if it has made the throw. Machine code then returns as far as the catch.
pub(super) extern "C" fn throw(vm: &mut Vm, tag: Value, first: Value) -> Value {
    if !vm.throw_at_once(tag, first, vm.jit.activation.first_frame) {
        return Value::NIL;
    }
    vm.jit.departure.landing = vm.frame.registers.addr();
    NO_VALUE
}

pub(super) extern "C" fn set_element(_: &mut Vm, new: Value, vector: Value, index: Value) -> Value {
    let stored = vector.as_vector().and_then(|elements| elements.set(index.as_index()?, new));
    stored.map_or(NO_VALUE, |()| new)
}

pub(super) unsafe extern "C" fn set_values(
    vm: &mut Vm,
    first: *const Value,
    count: usize,
) -> Value {
    vm.set_values(unsafe { slice::from_raw_parts(first, count) })
}
