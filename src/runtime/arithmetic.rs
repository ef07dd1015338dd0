//! The arithmetic that the VM does itself. `None` leaves the case to the builtin,
//! which knows about bignums, ratios, mixed types and errors.

use std::cmp::Ordering;

use crate::data::heap::{Heap, Value};

/// Any integer that is smaller is exact as a float of either format.
pub const LEAST_INEXACT: i64 = 1 << 24;

/// Applies a float operation, if the operands are floats of one format or one is a small
/// integer other than zero (an exact zero makes some results exact). `zero_is_exact` says
/// whether a zero result is a true one, rather than an underflow.
macro_rules! on_floats {
    ($heap:expr, $a:expr, $b:expr, |$x:ident, $y:ident| $operation:expr, $zero_is_exact:expr) => {
        if let Some(($x, $y)) = operands($a, $b, Value::as_single, |integer| integer as f32) {
            let result = $operation;
            (result.is_normal() || (result == 0.0 && $zero_is_exact)).then(|| Value::from(result))
        } else if let Some(($x, $y)) = operands($a, $b, Value::as_double, |integer| integer as f64)
        {
            let result = $operation;
            (result.is_normal() || (result == 0.0 && $zero_is_exact)).then(|| $heap.double(result))
        } else {
            None
        }
    };
}

#[inline(always)]
fn operands<F>(
    a: Value,
    b: Value,
    float: fn(Value) -> Option<F>,
    convert: fn(i64) -> F,
) -> Option<(F, F)> {
    let small = |value: Value| {
        value.as_fixnum().filter(|integer| (1..LEAST_INEXACT).contains(&integer.abs())).map(convert)
    };
    match (float(a), float(b)) {
        (Some(x), Some(y)) => Some((x, y)),
        (Some(x), None) => Some((x, small(b)?)),
        (None, Some(y)) => Some((small(a)?, y)),
        (None, None) => None,
    }
}

#[inline(always)]
pub fn add(heap: &Heap, a: Value, b: Value) -> Option<Value> {
    match a.doubled_pair(b) {
        Some((x, y)) => x.checked_add(y).map(Value::from_doubled),
        None => on_floats!(heap, a, b, |x, y| x + y, true),
    }
}

#[inline(always)]
pub fn subtract(heap: &Heap, a: Value, b: Value) -> Option<Value> {
    match a.doubled_pair(b) {
        Some((x, y)) => x.checked_sub(y).map(Value::from_doubled),
        None => on_floats!(heap, a, b, |x, y| x - y, true),
    }
}

#[inline(always)]
pub fn multiply(heap: &Heap, a: Value, b: Value) -> Option<Value> {
    match a.doubled_pair(b) {
        Some((x, y)) => x.checked_mul(y >> 1).map(Value::from_doubled),
        None => on_floats!(heap, a, b, |x, y| x * y, (x == 0.0 || y == 0.0)),
    }
}

#[inline(always)]
pub fn divide(heap: &Heap, a: Value, b: Value) -> Option<Value> {
    match a.doubled_pair(b) {
        Some((x, y)) => (y > 0 && x % y == 0).then(|| Value::fixnum(x / y)),
        None => on_floats!(heap, a, b, |x, y| x / y, x == 0.0),
    }
}

/// The floor and the modulus of two fixnums, if the divisor is positive.
#[inline(always)]
pub fn floor(a: Value, b: Value) -> Option<(Value, Value)> {
    let (x, y) = a.doubled_pair(b).filter(|(_, y)| *y > 0)?;
    Some((Value::fixnum(x.div_euclid(y)), Value::from_doubled(x.rem_euclid(y))))
}

/// The quotient and the remainder of two fixnums, if the divisor is positive.
#[inline(always)]
pub fn truncate(a: Value, b: Value) -> Option<(Value, Value)> {
    let (x, y) = a.doubled_pair(b).filter(|(_, y)| *y > 0)?;
    Some((Value::fixnum(x / y), Value::from_doubled(x % y)))
}

/// Lisp's `ash`, from fixnums to a fixnum.
#[inline(always)]
pub fn shift(integer: Value, count: Value) -> Option<Value> {
    match (integer.as_fixnum()?, count.as_fixnum()?) {
        (integer, count @ ..=0) => Some(Value::fixnum(integer >> (-count).min(63))),
        (integer, count @ ..63) => Value::checked_fixnum(integer.checked_mul(1 << count)?),
        _ => None,
    }
}

#[inline(always)]
pub fn negate(heap: &Heap, a: Value) -> Option<Value> {
    match a.as_fixnum() {
        Some(integer) => Value::checked_fixnum(-integer),
        None => {
            a.as_single().map(|x| Value::from(-x)).or_else(|| Some(heap.double(-a.as_double()?)))
        }
    }
}

#[inline(always)]
pub fn abs(heap: &Heap, a: Value) -> Option<Value> {
    match a.as_fixnum() {
        Some(integer) => Value::checked_fixnum(integer.abs()),
        None => a
            .as_single()
            .map(|x| Value::from(x.abs()))
            .or_else(|| Some(heap.double(a.as_double()?.abs()))),
    }
}

/// `b` if it lies `beyond` `a`, and otherwise `a`.
#[inline(always)]
pub fn extreme(a: Value, b: Value, beyond: Ordering) -> Option<Value> {
    let ordering = a.doubled_pair(b).map(|(x, y)| y.cmp(&x)).or_else(|| compare_floats(b, a))?;
    Some(if ordering == beyond { b } else { a })
}

pub fn compare_floats(a: Value, b: Value) -> Option<Ordering> {
    let widened = |value: Value| {
        let small = || {
            value
                .as_fixnum()
                .filter(|integer| integer.abs() < 1 << 53)
                .map(|integer| integer as f64)
        };
        value.as_single().map(f64::from).or_else(|| value.as_double()).or_else(small)
    };
    widened(a)?.partial_cmp(&widened(b)?)
}
