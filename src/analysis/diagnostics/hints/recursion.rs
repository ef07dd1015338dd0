//! Hints for a recursion that uses up the stack or the memory.

use crate::analysis::diagnostics::backtrace;
use crate::data::error::Fault;
use crate::data::objects::equality::eql;
use crate::runtime::Vm;

/// Memory that runs out this many calls deep has been used up by the recursion.
const RUNAWAY_DEPTH: usize = 1000;

pub fn for_exhaustion(vm: &mut Vm, fault: &Fault) -> Option<String> {
    let is_memory = matches!(fault, Fault::OutOfMemory { .. } | Fault::MemoryRefused);
    if !(matches!(fault, Fault::StackOverflow) || is_memory) {
        return None;
    }
    let general = "check that there is a base case, and that each call gets closer to it";
    match particular(vm) {
        None if is_memory => backtrace::calls(vm)
            .nth(RUNAWAY_DEPTH)
            .map(|_| format!("the calls are over {RUNAWAY_DEPTH} deep: {general}")),
        hint => hint.or(Some(general.to_owned())),
    }
}

/// For a function that calls itself directly.
fn particular(vm: &mut Vm) -> Option<String> {
    let calls: Vec<_> = backtrace::calls(vm).skip(5).take(10).collect();
    let function = calls.get(9)?.function;
    if !calls.iter().all(|call| call.function == function) {
        return None;
    }
    let (inner, outer) = (calls[0].frame.arguments(), calls[9].frame.arguments());
    let closure = calls[0].frame.closure();
    let code = vm.code_of(closure).ok()??;
    let name = vm.name_of(function.name.get())?;
    if code.ops().iter().all(|op| op.target().is_none()) {
        return Some(format!("{name} has no base case: it always calls itself, so it never stops"));
    }
    let is_unchanged = !inner.is_empty() && inner.iter().zip(&outer).all(|(a, b)| eql(*a, *b));
    is_unchanged.then(|| {
        format!("{name} calls itself with the same arguments, so it never gets to its base case")
    })
}
