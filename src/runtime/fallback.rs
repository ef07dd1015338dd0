//! The cases of an instruction that the dispatch loop does not do in place.

use std::cmp::Ordering;

use super::code::Check;
use super::{Vm, arithmetic};
use crate::data::error::{Error, Exit, Fault, Result};
use crate::data::heap::{Value, sym};

impl Vm {
    /// Calls the builtin that an instruction stands for.
    #[inline(never)]
    pub(super) fn fall_back(&mut self, builtin: Value, arguments: &[Value]) -> Result<Value> {
        let function = self.symbol(builtin).original.get();
        let builtin = self.builtin(function).expect("an instruction stands only for a builtin");
        (builtin.run)(self, arguments)
    }

    /// Orders two numbers. With `is_equality`, which allows complexes, only `Equal` or not counts.
    #[inline(never)]
    pub(super) fn compare(&mut self, a: Value, b: Value, is_equality: bool) -> Result<Ordering> {
        if let Some(ordering) =
            arithmetic::compare_floats(a, b).or_else(|| a.compare_short_integers(b))
        {
            return Ok(ordering);
        }
        if let (Some(a), Some(b)) = (&a.as_number(), &b.as_number())
            && a.is_real()
            && b.is_real()
        {
            return Ok(a.compare(b));
        }
        if !is_equality && self.fall_back(sym::LESS, &[a, b])?.is_true() {
            return Ok(Ordering::Less);
        }
        Ok(if self.fall_back(sym::SAME, &[a, b])?.is_true() {
            Ordering::Equal
        } else {
            Ordering::Greater
        })
    }

    #[inline(always)]
    pub(super) fn check(&mut self, check: Check, value: Value) -> Result<bool> {
        Ok(match check {
            Check::List => value.is_list(),
            Check::Number => value.is_number(),
            Check::Integer => value.is_integer(),
            Check::String => value.as_string().is_some(),
            Check::End => value.rest().map(|_| value.is_nil())?,
            Check::Even => match value.as_fixnum() {
                Some(integer) => integer % 2 == 0,
                None => self.fall_back(sym::EVENP, &[value])?.is_true(),
            },
        })
    }

    #[cold]
    pub(super) fn mistake(&self, index: u32) -> Error {
        let running = self.frame.function().and_then(|function| function.code_at(self.frame.pc));
        Exit::Fault(running.expect("only compiled code can fail").0.mistake(index)).into()
    }

    #[cold]
    pub fn unbound_variable(&self, name: Value) -> Error {
        Fault::UnboundVariable { name }.raise().with_slot("NAME", name).in_operator(Value::NIL)
    }
}
