//! Calls that the dispatch loop cannot make in a few instructions.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::null_mut;
use std::slice;

use super::Vm;
use super::arguments::check_keywords;
use super::code::{Op, Signature};
use super::function::{Function, Role, SlotAccess};
use super::stack::{Frame, LINK_WORDS};
use crate::data::error::{Arity, Error, Fault, Result};
use crate::data::heap::{Handle, Inside, Value, sym};
use crate::data::objects::class::Class;
use crate::data::objects::generic::Selection;

impl Vm {
    /// Starts a call whose result will be that of the instruction being run.
    pub(super) fn call_in_place(&mut self, function: Value, arguments: &[Value]) -> Result<()> {
        let base = self.top().wrapping_add(LINK_WORDS);
        self.make_room(base.wrapping_add(arguments.len()))?;
        // SAFETY: there is room above the top.
        unsafe {
            base.copy_from(arguments.as_ptr(), arguments.len());
            self.start_call(function, base, arguments.len())
        }
    }

    /// Starts the call of a link that cannot be entered directly.
    ///
    /// # Safety
    /// As for [`start_call`](Self::start_call).
    #[inline(never)]
    pub(super) unsafe fn start_linked_call(
        &mut self,
        link: u32,
        base: *mut Value,
        count: usize,
    ) -> Result<()> {
        let callee = self.definitions.links.get(link).closure;
        match unsafe { self.start_simple_call(callee, base, count) } {
            Some(()) => Ok(()),
            None => unsafe { self.fill_link_and_call(link, base, count) },
        }
    }

    /// Starts a call that is not direct, and yet can neither fail nor wait. That is one of a
    /// generic function that has just seen such arguments, or of code with `&optional` or `&rest`
    /// parameters. For any other, it does nothing.
    ///
    /// # Safety
    /// As for [`start_call`](Self::start_call).
    #[inline]
    pub(super) unsafe fn start_simple_call(
        &mut self,
        mut callee: Value,
        base: *mut Value,
        count: usize,
    ) -> Option<()> {
        let mut function = Function::of(callee)?;
        let is_direct = |function: Handle<Function>| function.direct_arity.get() as usize == count;
        if let Role::Dispatcher(generic) = function.role() {
            match generic.select_recent(unsafe { slice::from_raw_parts(base, count) })? {
                Selection::Call(method) => (callee, function) = (method, Function::of(method)?),
                Selection::Answer(value) => {
                    self.returned.count = 1;
                    unsafe {
                        self.frame.registers.add(result_register(self.frame.pc)).write(value)
                    };
                    return Some(());
                }
            }
        } else if is_direct(function) {
            return None;
        }
        if !is_direct(function) {
            let has_code =
                matches!(function.role(), Role::Plain) && !function.entry.get().is_null();
            // SAFETY: a function that has code has a signature.
            let signature = has_code.then(|| unsafe { &*function.signature.get() })?;
            if signature.keywords.is_some() || !signature.arity().allows(count) {
                return None;
            }
            unsafe { self.spread_positional(signature, base, count) };
        }
        unsafe { Frame::link(base, callee, self.frame) };
        self.frame = Frame { registers: base, pc: function.entry.get() };
        Some(())
    }

    /// Starts the call of a link, and fills the link in so that later calls can be direct.
    ///
    /// # Safety
    /// As for [`start_call`](Self::start_call).
    #[inline(never)]
    unsafe fn fill_link_and_call(
        &mut self,
        link: u32,
        base: *mut Value,
        count: usize,
    ) -> Result<()> {
        let closure = self.linked_function(link)?;
        if let Some(function) = Function::of(closure) {
            self.definitions.links.fill(link, closure, &function);
        }
        unsafe { self.start_call(closure, base, count) }
    }

    /// Spreads the last argument, and starts the call.
    ///
    /// # Safety
    /// As for [`start_call`](Self::start_call), with at least one argument.
    #[inline(never)]
    pub(super) unsafe fn start_apply(
        &mut self,
        function: Value,
        base: *mut Value,
        count: usize,
    ) -> Result<()> {
        let list = unsafe { *base.add(count - 1) };
        let total = count - 1 + list.proper_length()?;
        self.make_room(base.wrapping_add(total))?;
        unsafe {
            list.items()
                .enumerate()
                .for_each(|(index, item)| base.add(count - 1 + index).write(item));
            self.start_call(function, base, total)
        }
    }

    /// Either makes the callee's frame current, or finishes the call at once and gives its
    /// value to the instruction being run.
    ///
    /// # Safety
    /// `count` arguments are at `base`, which has room for link words under it and is above
    /// all that the current frame needs. The instruction being run has a `dst`.
    #[inline(never)]
    pub(super) unsafe fn start_call(
        &mut self,
        callee: Value,
        base: *mut Value,
        count: usize,
    ) -> Result<()> {
        self.arguments_end = base.wrapping_add(count);
        let outcome = unsafe { self.enter(callee, base, count) };
        self.arguments_end = null_mut();
        if let Some(value) = outcome? {
            unsafe { self.frame.registers.add(result_register(self.frame.pc)).write(value) };
        }
        Ok(())
    }

    #[inline(always)]
    unsafe fn enter(
        &mut self,
        mut callee: Value,
        base: *mut Value,
        count: usize,
    ) -> Result<Option<Value>> {
        loop {
            let arguments = unsafe { slice::from_raw_parts(base, count) };
            let Some(function) = Function::of(callee) else {
                if callee.builtin_index().is_some() {
                    return self.run_builtin(callee, arguments).map(Some);
                }
                callee = self.designated_function(callee)?;
                continue;
            };
            let named = |error: Error| {
                error.in_operator(function.name.get().non_nil().unwrap_or(sym::LAMBDA))
            };
            let answer = match function.role() {
                Role::Plain | Role::Constructor(_) => None,
                Role::Dispatcher(generic) => match generic.select(arguments) {
                    Selection::Call(method) => {
                        callee = method;
                        continue;
                    }
                    Selection::Answer(value) => Some(value),
                },
                Role::Native(stand_in) => stand_in.0.answer(self, arguments),
                role => Some(play_role(self, role, arguments).map_err(named)?),
            };
            if answer.is_some() {
                self.returned.count = 1;
                return Ok(answer);
            }
            if function.entry.get().is_null() {
                self.generate_code(function)?;
            }
            if function.direct_arity.get() as usize != count {
                // SAFETY: it has code, and spreading arguments runs no Lisp to replace that.
                unsafe { self.spread_arguments(&*function.signature.get(), base, count) }
                    .map_err(named)?;
            }
            unsafe { Frame::link(base, callee, self.frame) };
            self.frame = Frame { registers: base, pc: function.entry.get() };
            return Ok(None);
        }
    }

    /// Turns arguments into parameters. One that was not supplied is unbound.
    #[inline(always)]
    unsafe fn spread_arguments(
        &mut self,
        signature: &Signature,
        base: *mut Value,
        count: usize,
    ) -> Result<()> {
        signature.arity().check(count)?;
        let Some(keywords) = &signature.keywords else {
            unsafe { self.spread_positional(signature, base, count) };
            return Ok(());
        };
        let positional = signature.required + signature.optional;
        let others = unsafe {
            slice::from_raw_parts(base.add(positional), count.saturating_sub(positional))
        };
        let mut parameters = std::mem::take(&mut self.scratch);
        if signature.has_rest {
            parameters.push(self.list(others));
        }
        let first = parameters.len();
        parameters.resize(first + keywords.len(), Value::UNBOUND);
        let mut all_known = others.len().is_multiple_of(2);
        for pair in others.chunks_exact(2).rev() {
            let mut places = keywords
                .iter()
                .zip(&mut parameters[first..])
                .filter(|(keyword, _)| **keyword == pair[0])
                .peekable();
            all_known &= places.peek().is_some();
            places.for_each(|(_, place)| *place = pair[1]);
        }
        if !all_known {
            check_keywords(self, others, keywords, signature.allows_other_keywords)?;
        }
        unsafe { fill_optional(base, count..positional) };
        unsafe {
            parameters
                .drain(..)
                .enumerate()
                .for_each(|(index, value)| base.add(positional + index).write(value));
        }
        self.scratch = parameters;
        Ok(())
    }

    /// The same, for a signature with no keywords that allows this many arguments.
    #[inline(always)]
    unsafe fn spread_positional(&self, signature: &Signature, base: *mut Value, count: usize) {
        let positional = signature.required + signature.optional;
        unsafe { fill_optional(base, count..positional) };
        if signature.has_rest {
            let rest = unsafe { base.add(positional) };
            let others = unsafe { slice::from_raw_parts(rest, count.saturating_sub(positional)) };
            unsafe { rest.write(self.list(others)) };
        }
    }

    #[inline]
    pub(super) fn run_builtin(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        let (builtin, name) =
            self.definitions.builtin_at(function.builtin_index().unwrap_or_default());
        self.returned.count = 1;
        (builtin.run)(self, arguments).map_err(|error| error.in_operator(name))
    }
}

/// # Safety
/// The parameters that were `left_out` are registers of a frame at `base`.
#[inline(always)]
unsafe fn fill_optional(base: *mut Value, left_out: Range<usize>) {
    left_out.for_each(|index| unsafe { base.add(index).write_volatile(Value::UNBOUND) })
}

/// The `dst` of the instruction before `pc`.
///
/// # Safety
/// That instruction has one.
#[inline(always)]
pub(super) unsafe fn result_register(pc: *const Op) -> usize {
    unsafe { usize::from(*pc.sub(1).cast::<u16>().add(1)) }
}

/// Does the work of a structure's reader, writer or predicate.
fn play_role(vm: &Vm, role: Role, arguments: &[Value]) -> Result<Value> {
    let count = if matches!(role, Role::Writer(_)) { 2 } else { 1 };
    Arity { least: count, most: count }.check(arguments.len())?;
    match role {
        Role::Reader(access) => Ok(access.slot(vm, arguments[0])?.get()),
        Role::Writer(access) => {
            access.slot(vm, arguments[1]).map(|slot| slot.set(arguments[0])).map(|()| arguments[0])
        }
        Role::Predicate(class) => Ok(is_instance(arguments[0], class).into()),
        _ => Ok(Value::NIL),
    }
}

#[inline]
pub(super) fn is_instance(object: Value, class: Handle<Class>) -> bool {
    Class::of_instance(object).is_some_and(|actual| actual.is_within(class.value()))
}

impl SlotAccess {
    /// `None` unless the object is of the very class that has the slot.
    #[inline(always)]
    pub fn exact_slot(self, object: Value) -> Option<Inside<Cell<Value>>> {
        let instance =
            object.as_instance().filter(|found| found.class.get() == self.class.value())?;
        instance.slots.place(usize::from(self.index))
    }

    #[inline(never)]
    pub fn slot(self, vm: &Vm, object: Value) -> Result<Inside<Cell<Value>>> {
        let instance = object.as_instance().filter(|_| is_instance(object, self.class));
        instance.and_then(|instance| instance.slots.place(usize::from(self.index))).ok_or_else(
            || {
                let name = self.class.name.get();
                let error = Fault::NotTheStructure { object, name }.raise();
                let is_outdated =
                    Class::of_instance(object).is_some_and(|actual| actual.name.get() == name);
                let error = error.with_slot("DATUM", object).with_slot("EXPECTED-TYPE", name);
                match vm.name_of(name).filter(|_| is_outdated) {
                    Some(name) => error.with_hint(format!(
                        "it was made before {name} was defined again with other slots"
                    )),
                    None => error,
                }
            },
        )
    }
}
