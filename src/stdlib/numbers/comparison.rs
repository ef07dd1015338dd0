//! Comparing numbers, and asking what kind they are.

use std::cmp::Ordering;

use dashu_base::BitTest;

use super::{Integer, Real, number_of};
use crate::data::number::Number;
use crate::stdlib::prelude::*;

/// Orders two reals.
#[inline(always)]
pub fn compare(a: Value, b: Value) -> Result<Ordering> {
    if let Some((a, b)) = a.doubled_pair(b) {
        Ok(a.cmp(&b))
    } else if let (Some(a), Some(b)) = (a.as_single(), b.as_single()) {
        Ok(a.total_cmp(&b))
    } else if let Some(ordering) = a.compare_short_integers(b) {
        Ok(ordering)
    } else {
        Ok(Real::of(a)?.compare(&*Real::of(b)?))
    }
}

#[inline]
fn same(a: Value, b: Value) -> Result<bool> {
    match a.doubled_pair(b) {
        Some((a, b)) => Ok(a == b),
        None => Ok(number_of(a)?.numerically_equals(&*number_of(b)?)),
    }
}

/// Whether each number passes `test` against the next. All are checked, even after a failure.
#[inline(always)]
fn chain(
    first: Value,
    others: &[Value],
    test: impl Fn(Value, Value) -> Result<bool>,
) -> Result<bool> {
    if others.is_empty() {
        return test(first, first).map(|_| true);
    }
    let (mut previous, mut holds) = (first, true);
    for &next in others {
        holds &= test(previous, next)?;
        previous = next;
    }
    Ok(holds)
}

/// The first of the reals that none of the others is `beyond`.
fn extreme(first: Value, others: &[Value], beyond: Ordering) -> Result<Value> {
    if others.is_empty() {
        Real::of(first)?;
    }
    others.iter().try_fold(first, |best, &next| {
        Ok(if compare(best, next)?.reverse() == beyond { next } else { best })
    })
}

fn is_odd(integer: Value) -> Result<bool> {
    match integer.as_fixnum() {
        Some(integer) => Ok(integer & 1 == 1),
        None if let Some(digits) = integer.as_short_bignum() => Ok(digits.words[0] & 1 == 1),
        None => Ok(Integer::of(integer)?.bit(0)),
    }
}

fn is_number_that(object: Value, test: impl Fn(&Number) -> bool) -> Result<bool> {
    Ok(object.as_number().is_some_and(|number| test(&number)))
}

builtins!(
    /// Returns true if all the numbers have the same value, whatever their types.
    #[lisp("=")]
    fn all_same(_vm: &mut Vm, number: Value, others: &[Value]) -> Result<bool> {
        chain(number, others, same)
    }

    /// Returns true if no two of the numbers have the same value.
    #[lisp("/=")]
    fn all_different(vm: &mut Vm, number: Value, others: &[Value]) -> Result<bool> {
        chain(number, others, same)?;
        let mut current = number;
        for (index, &next) in others.iter().enumerate() {
            for &later in &others[index..] {
                if same(current, later)? {
                    return Ok(false);
                }
            }
            vm.poll()?;
            current = next;
        }
        Ok(true)
    }

    /// Returns true if each number is less than the next.
    #[lisp("<")]
    fn less(_vm: &mut Vm, number: Value, others: &[Value]) -> Result<bool> {
        chain(number, others, |a, b| compare(a, b).map(Ordering::is_lt))
    }

    /// Returns true if each number is greater than the next.
    #[lisp(">")]
    fn greater(_vm: &mut Vm, number: Value, others: &[Value]) -> Result<bool> {
        chain(number, others, |a, b| compare(a, b).map(Ordering::is_gt))
    }

    /// Returns true if each number is less than or equal to the next.
    #[lisp("<=")]
    fn not_greater(_vm: &mut Vm, number: Value, others: &[Value]) -> Result<bool> {
        chain(number, others, |a, b| compare(a, b).map(Ordering::is_le))
    }

    /// Returns true if each number is greater than or equal to the next.
    #[lisp(">=")]
    fn not_less(_vm: &mut Vm, number: Value, others: &[Value]) -> Result<bool> {
        chain(number, others, |a, b| compare(a, b).map(Ordering::is_ge))
    }

    /// Returns the greatest of the numbers.
    #[lisp("MAX")]
    fn max(_vm: &mut Vm, number: Value, others: &[Value]) -> Result<Value> {
        extreme(number, others, Ordering::Greater)
    }

    /// Returns the least of the numbers.
    #[lisp("MIN")]
    fn min(_vm: &mut Vm, number: Value, others: &[Value]) -> Result<Value> {
        extreme(number, others, Ordering::Less)
    }

    /// Returns true if `number` is zero.
    #[lisp("ZEROP")]
    fn zerop(_vm: &mut Vm, number: Num) -> Result<bool> {
        Ok(number.is_zero())
    }

    /// Returns true if `real` is above zero.
    #[lisp("PLUSP")]
    fn plusp(_vm: &mut Vm, real: Real) -> Result<bool> {
        Ok(!real.is_negative() && !real.is_zero())
    }

    /// Returns true if `real` is below zero.
    #[lisp("MINUSP")]
    fn minusp(_vm: &mut Vm, real: Real) -> Result<bool> {
        Ok(real.is_negative())
    }

    /// Returns true if `integer` is divisible by 2.
    #[lisp("EVENP")]
    fn evenp(_vm: &mut Vm, integer: Value) -> Result<bool> {
        Ok(!is_odd(integer)?)
    }

    /// Returns true if `integer` is not divisible by 2.
    #[lisp("ODDP")]
    fn oddp(_vm: &mut Vm, integer: Value) -> Result<bool> {
        is_odd(integer)
    }

    /// Returns true if `object` is a number.
    #[lisp("NUMBERP")]
    fn numberp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_number())
    }

    /// Returns true if `object` is an integer.
    #[lisp("INTEGERP")]
    fn integerp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_integer())
    }

    /// Returns true if `object` is an integer or a ratio.
    #[lisp("RATIONALP")]
    fn rationalp(_vm: &mut Vm, object: Value) -> Result<bool> {
        is_number_that(object, Number::is_rational)
    }

    /// Returns true if `object` is a float.
    #[lisp("FLOATP")]
    fn floatp(_vm: &mut Vm, object: Value) -> Result<bool> {
        is_number_that(object, |number| number.float_format().is_some())
    }

    /// Returns true if `object` is a rational or a float.
    #[lisp("REALP")]
    fn realp(_vm: &mut Vm, object: Value) -> Result<bool> {
        is_number_that(object, Number::is_real)
    }

    /// Returns true if `object` is a complex number.
    #[lisp("COMPLEXP")]
    fn complexp(_vm: &mut Vm, object: Value) -> Result<bool> {
        is_number_that(object, |number| !number.is_real())
    }
);
