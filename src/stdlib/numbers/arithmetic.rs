//! Sums, products and the parts of a number.

use dashu_base::{Gcd, Sign, SquareRoot};
use dashu_int::IBig;

use super::{Integer, Real, number_of, patiently};
use crate::data::heap::Heap;
use crate::data::number::{self, Number, integer};
use crate::stdlib::prelude::*;

/// Combines two numbers: as short integers or as floats of one format if that gives an
/// ordinary result, and otherwise in the general way. It `reduces` if integers give a ratio.
#[inline(always)]
fn combine(
    vm: &Vm,
    (a, b): (Value, Value),
    on_fixnums: fn(i64, i64) -> Option<i64>,
    on_floats: fn(f64, f64) -> f64,
    on_short_integers: fn(&Heap, Value, Value) -> Option<Value>,
    on_numbers: fn(&Number, &Number) -> number::Result,
    reduces: bool,
) -> Result<Value> {
    let single =
        |value: Value| value.as_single().or(value.as_fixnum().map(|integer| integer as f32));
    let double =
        |value: Value| value.as_double().or(value.as_fixnum().map(|integer| integer as f64));
    if let (Some(a), Some(b)) = (a.as_fixnum(), b.as_fixnum()) {
        if let Some(result) = on_fixnums(a, b) {
            return Ok(vm.integer(result));
        }
    } else if let (Some(a), Some(b)) = (single(a), single(b)) {
        let result = on_floats(a.into(), b.into()) as f32;
        if result.is_normal() {
            return Ok(result.into());
        }
    } else if let (Some(a), Some(b)) = (double(a), double(b)) {
        let result = on_floats(a, b);
        if result.is_normal() {
            return Ok(vm.double(result));
        }
    }
    on_short_integers(vm, a, b).map_or_else(|| combine_numbers(vm, a, b, on_numbers, reduces), Ok)
}

fn combine_numbers(
    vm: &Vm,
    a: Value,
    b: Value,
    operation: fn(&Number, &Number) -> number::Result,
    reduces: bool,
) -> Result<Value> {
    let (first, second) = (number_of(a)?, number_of(b)?);
    let is_quick = first.as_integer().is_some() && second.as_integer().is_some() && !reduces;
    let outcome = if is_quick {
        operation(&first, &second)
    } else {
        patiently(vm, &first, &second, operation)?
    };
    match outcome {
        Ok(result) => Ok(vm.number(result)),
        Err(error) => Err(Error::from(error).with_slot("OPERANDS", vm.list(&[a, b]))),
    }
}

fn fold_integers(
    vm: &Vm,
    start: Number,
    integers: &[Value],
    operation: fn(&IBig, &IBig) -> number::Result<IBig>,
) -> Result<Number> {
    let on_numbers = move |a: &Number, b: &Number| {
        a.as_integer().zip(b.as_integer()).map_or(Ok(IBig::ZERO), |(a, b)| operation(a, b))
    };
    integers.iter().try_fold(start, |so_far, next| {
        vm.poll().and(Integer::of(*next))?;
        Ok(patiently(vm, &so_far, &*number_of(*next)?, on_numbers)??.into())
    })
}

pub fn sum(vm: &Vm, a: Value, b: Value) -> Result<Value> {
    combine(vm, (a, b), i64::checked_add, |a, b| a + b, Heap::short_sum, Number::add, false)
}

pub fn difference(vm: &Vm, a: Value, b: Value) -> Result<Value> {
    combine(
        vm,
        (a, b),
        i64::checked_sub,
        |a, b| a - b,
        Heap::short_difference,
        Number::subtract,
        false,
    )
}

pub fn product(vm: &Vm, a: Value, b: Value) -> Result<Value> {
    combine(
        vm,
        (a, b),
        i64::checked_mul,
        |a, b| a * b,
        Heap::short_product,
        Number::multiply,
        false,
    )
}

pub fn quotient(vm: &Vm, a: Value, b: Value) -> Result<Value> {
    let exactly = |a: i64, b: i64| (a.checked_rem(b)? == 0).then(|| a / b);
    combine(vm, (a, b), exactly, |a, b| a / b, |_, _, _| None, Number::divide, true)
}

/// Applies an operation from left to right.
#[inline(always)]
fn fold(
    vm: &Vm,
    first: Value,
    others: &[Value],
    operation: fn(&Vm, Value, Value) -> Result<Value>,
) -> Result<Value> {
    match *others {
        [] => number_of(first).map(|_| first),
        [second] => operation(vm, first, second),
        _ => others.iter().try_fold(first, |total, next| {
            // A long product of bignums can take time and memory without end.
            if total.is_foreign() {
                vm.poll()?;
            }
            operation(vm, total, *next)
        }),
    }
}

fn rational_parts(value: Value) -> Result<(IBig, IBig)> {
    let rational = value.as_number().filter(|number| number.is_rational());
    let (numerator, denominator) =
        rational.ok_or_else(|| Error::wrong_type(value, "rational"))?.to_rational().into_parts();
    Ok((numerator, denominator.into()))
}

builtins!(
    /// Returns the sum of `numbers`, or 0 if there are none.
    #[lisp("+")]
    fn add(vm: &mut Vm, numbers: &[Value]) -> Result<Value> {
        numbers
            .split_first()
            .map_or(Ok(Value::fixnum(0)), |(first, others)| fold(vm, *first, others, sum))
    }

    /// Subtracts `others` from `number`, or negates it if there are none.
    #[lisp("-")]
    fn subtract(vm: &mut Vm, number: Value, others: &[Value]) -> Result<Value> {
        if others.is_empty() {
            difference(vm, Value::fixnum(0), number)
        } else {
            fold(vm, number, others, difference)
        }
    }

    /// Returns the product of `numbers`, or 1 if there are none.
    #[lisp("*")]
    fn multiply(vm: &mut Vm, numbers: &[Value]) -> Result<Value> {
        numbers
            .split_first()
            .map_or(Ok(Value::fixnum(1)), |(first, others)| fold(vm, *first, others, product))
    }

    /// Divides `number` by `others`, or gives its reciprocal if there are none. Integers give a
    /// ratio.
    #[lisp("/")]
    fn divide(vm: &mut Vm, number: Value, others: &[Value]) -> Result<Value> {
        if others.is_empty() {
            quotient(vm, Value::fixnum(1), number)
        } else {
            fold(vm, number, others, quotient)
        }
    }

    /// Returns `number` plus 1.
    #[lisp("1+")]
    fn one_plus(vm: &mut Vm, number: Value) -> Result<Value> {
        sum(vm, number, Value::fixnum(1))
    }

    /// Returns `number` minus 1.
    #[lisp("1-")]
    fn one_minus(vm: &mut Vm, number: Value) -> Result<Value> {
        difference(vm, number, Value::fixnum(1))
    }

    /// Returns the distance of `number` from zero.
    #[lisp("ABS")]
    fn abs(vm: &mut Vm, number: Value) -> Result<Value> {
        match crate::runtime::arithmetic::abs(vm, number) {
            Some(magnitude) => Ok(magnitude),
            None => Ok(vm.number(number_of(number)?.abs()?)),
        }
    }

    /// Returns -1, 0 or 1, as a float if `number` is one, to show its sign.
    #[lisp("SIGNUM")]
    fn signum(vm: &mut Vm, number: Value) -> Result<Value> {
        match number.as_fixnum() {
            Some(integer) => Ok(Value::fixnum(integer.signum())),
            None => Ok(vm.number(number_of(number)?.signum()?)),
        }
    }

    /// Returns the greatest common divisor of `integers`.
    #[lisp("GCD")]
    fn gcd(vm: &mut Vm, integers: &[Value]) -> Result<Number> {
        if let [a, b] = integers
            && let (Some(a), Some(b @ 1..)) = (a.as_natural(), b.as_natural())
        {
            return Ok(Number::from(a.gcd(b) as i64));
        }
        fold_integers(vm, Number::ZERO, integers, |a, b| Ok(integer::gcd(a, b)))
    }

    /// Returns the least common multiple of `integers`.
    #[lisp("LCM")]
    fn lcm(vm: &mut Vm, integers: &[Value]) -> Result<Number> {
        fold_integers(vm, Number::ONE, integers, integer::lcm)
    }

    /// Returns the greatest integer whose square is at most `natural`.
    #[lisp("ISQRT")]
    fn isqrt(_vm: &mut Vm, natural: Value) -> Result<Number> {
        if let Some(small) = natural.as_natural() {
            return Ok(Number::from(small.isqrt() as i64));
        }
        match Integer::of(natural) {
            Ok(integer) if integer.sign() == Sign::Positive => {
                Ok(IBig::from(integer.sqrt()).into())
            }
            _ => Err(Error::wrong_type(natural, "(integer 0 *)")),
        }
    }

    /// Returns the top of `rational` in lowest terms.
    #[lisp("NUMERATOR")]
    fn numerator(_vm: &mut Vm, rational: Value) -> Result<Number> {
        Ok(rational_parts(rational)?.0.into())
    }

    /// Returns the bottom of `rational` in lowest terms, which is positive.
    #[lisp("DENOMINATOR")]
    fn denominator(_vm: &mut Vm, rational: Value) -> Result<Number> {
        Ok(rational_parts(rational)?.1.into())
    }

    /// Returns the complex number with these parts.
    #[lisp("COMPLEX")]
    fn complex(_vm: &mut Vm, realpart: Real, imagpart: Option<Real>) -> Result<Number> {
        Ok(Number::complex(realpart.clone(), imagpart.map_or(Number::ZERO, |part| part.clone())))
    }

    /// Returns the real part of `number`.
    #[lisp("REALPART")]
    fn realpart(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.parts().0.clone())
    }

    /// Returns the imaginary part of `number`.
    #[lisp("IMAGPART")]
    fn imagpart(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.parts().1.clone())
    }

    /// Returns `number` with its imaginary part negated.
    #[lisp("CONJUGATE")]
    fn conjugate(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.conjugate())
    }
);
