//! The cases of an instruction that the dispatch loop does not do in place.

use std::cmp::Ordering;

use super::op::Check;
use super::{Vm, arithmetic};
use crate::data::error::{Error, Result};
use crate::data::heap::{Value, sym};

impl Vm {
    /// Calls the builtin that an instruction stands for.
    #[inline(never)]
    pub(super) fn fall_back(&mut self, builtin: Value, arguments: &[Value]) -> Result<Value> {
        let function = self.symbol(builtin).original.get();
        // The report names the operator that the user wrote, such as `1+` or `>`.
        self.call_at(None, function, arguments)
            .map_err(|error| error.amend(|fault| fault.operator = None))
    }

    /// Orders two numbers. Only `Equal` or not is meaningful if `is_equality`, which allows complexes.
    #[inline(never)]
    pub(super) fn compare(&mut self, a: Value, b: Value, is_equality: bool) -> Result<Ordering> {
        if let Some(ordering) = arithmetic::compare_floats(a, b) {
            return Ok(ordering);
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
        let function = self.frame.function().expect("only compiled code can fail");
        let (code, _) =
            function.code_before(self.frame.pc).expect("the frame is in its function's code");
        code.mistakes[index as usize].clone().into()
    }
}
