//! Division to a whole quotient and a remainder.

use super::arithmetic::{difference, product, quotient};
use super::{Real, machine_float, patiently};
use crate::data::number::{Number, Rounding};
use crate::stdlib::prelude::*;

#[inline(always)]
fn divide(
    vm: &Vm,
    number: Value,
    divisor: Option<Value>,
    rounding: Rounding,
) -> Result<(Value, Value)> {
    if let (Some(number), Some(divisor)) =
        (number.as_fixnum(), divisor.map_or(Some(1), Value::as_fixnum))
        && let Some((quotient, remainder)) = rounding.divide_small(number, divisor)
    {
        return Ok((vm.integer(quotient), Value::fixnum(remainder)));
    }
    divide_naturals(vm, number, divisor, rounding)
        .or_else(|| divide_floats(vm, number, divisor, rounding))
        .map_or_else(|| divide_reals(vm, number, divisor, rounding), Ok)
}

/// Rounds down the quotient of two positive integers that each fit in two words.
fn divide_naturals(
    vm: &Vm,
    number: Value,
    divisor: Option<Value>,
    rounding: Rounding,
) -> Option<(Value, Value)> {
    match (number.as_i128()?, divisor?.as_i128()?, rounding) {
        (number @ 0.., divisor @ 1.., Rounding::Floor | Rounding::Truncate) => {
            let quotient = number / divisor;
            vm.integer_of_i128(quotient).zip(vm.integer_of_i128(number - quotient * divisor))
        }
        _ => None,
    }
}

/// Takes the steps of [`Number::divide_rounding`] with nothing to box but floats. `None` unless an
/// operand is a machine float and all goes well.
fn divide_floats(
    vm: &Vm,
    number: Value,
    divisor: Option<Value>,
    rounding: Rounding,
) -> Option<(Value, Value)> {
    machine_float(number).or_else(|| machine_float(divisor?))?;
    let exact = divisor.map_or(Ok(number), |divisor| quotient(vm, number, divisor)).ok()?;
    let whole = Value::checked_fixnum(rounding.round_f64(machine_float(exact)?) as i64)?;
    let fraction = difference(vm, exact, whole).ok()?;
    Some((whole, divisor.map_or(Ok(fraction), |divisor| product(vm, fraction, divisor)).ok()?))
}

fn divide_reals(
    vm: &Vm,
    number: Value,
    divisor: Option<Value>,
    rounding: Rounding,
) -> Result<(Value, Value)> {
    let number = Real::of(number)?;
    let (quotient, remainder) = match divisor {
        Some(divisor) => patiently(vm, &number, &*Real::of(divisor)?, move |a, b| {
            a.divide_rounding(b, rounding)
        })??,
        None => number.round(rounding)?,
    };
    Ok((vm.number(quotient), vm.number(remainder)))
}

fn divide_to_float(
    number: &Number,
    divisor: Option<Real>,
    rounding: Rounding,
) -> Result<(Number, Number)> {
    Ok(number.divide_rounding_to_float(divisor.as_deref().unwrap_or(&Number::ONE), rounding)?)
}

builtins!(
    /// Divides `number` by `divisor` (or 1), rounding down.
    /// Returns the quotient and the remainder.
    #[lisp("FLOOR")]
    fn floor(vm: &mut Vm, number: Value, divisor: Option<Value>) -> Result<(Value, Value)> {
        divide(vm, number, divisor, Rounding::Floor)
    }

    /// Divides `number` by `divisor` (or 1), rounding up.
    /// Returns the quotient and the remainder.
    #[lisp("CEILING")]
    fn ceiling(vm: &mut Vm, number: Value, divisor: Option<Value>) -> Result<(Value, Value)> {
        divide(vm, number, divisor, Rounding::Ceiling)
    }

    /// Divides `number` by `divisor` (or 1), rounding towards zero.
    /// Returns the quotient and the remainder.
    #[lisp("TRUNCATE")]
    fn truncate(vm: &mut Vm, number: Value, divisor: Option<Value>) -> Result<(Value, Value)> {
        divide(vm, number, divisor, Rounding::Truncate)
    }

    /// Divides `number` by `divisor` (or 1), rounding to the nearest integer, or from halfway to
    /// the even one. Returns the quotient and the remainder.
    #[lisp("ROUND")]
    fn round(vm: &mut Vm, number: Value, divisor: Option<Value>) -> Result<(Value, Value)> {
        divide(vm, number, divisor, Rounding::Round)
    }

    /// Like `floor`, but the quotient is a float.
    #[lisp("FFLOOR")]
    fn ffloor(_vm: &mut Vm, number: Real, divisor: Option<Real>) -> Result<(Number, Number)> {
        divide_to_float(&number, divisor, Rounding::Floor)
    }

    /// Like `ceiling`, but the quotient is a float.
    #[lisp("FCEILING")]
    fn fceiling(_vm: &mut Vm, number: Real, divisor: Option<Real>) -> Result<(Number, Number)> {
        divide_to_float(&number, divisor, Rounding::Ceiling)
    }

    /// Like `truncate`, but the quotient is a float.
    #[lisp("FTRUNCATE")]
    fn ftruncate(_vm: &mut Vm, number: Real, divisor: Option<Real>) -> Result<(Number, Number)> {
        divide_to_float(&number, divisor, Rounding::Truncate)
    }

    /// Like `round`, but the quotient is a float.
    #[lisp("FROUND")]
    fn fround(_vm: &mut Vm, number: Real, divisor: Option<Real>) -> Result<(Number, Number)> {
        divide_to_float(&number, divisor, Rounding::Round)
    }

    /// Returns the remainder of `floor`, which has the sign of `divisor`.
    #[lisp("MOD")]
    fn modulo(vm: &mut Vm, number: Value, divisor: Value) -> Result<Value> {
        Ok(divide(vm, number, Some(divisor), Rounding::Floor)?.1)
    }

    /// Returns the remainder of `truncate`, which has the sign of `number`.
    #[lisp("REM")]
    fn rem(vm: &mut Vm, number: Value, divisor: Value) -> Result<Value> {
        Ok(divide(vm, number, Some(divisor), Rounding::Truncate)?.1)
    }
);
