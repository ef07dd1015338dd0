//! The Numbers chapter. These builtins check their arguments and take short cuts
//! for fixnums and machine floats; the mathematics is in [`crate::data::number`].

pub mod arithmetic;
pub mod bits;
pub mod comparison;
pub mod floats;
pub mod irrational;
pub mod random;
pub mod rounding;

use std::ops::Deref;

use dashu_int::IBig;

use super::prelude::*;
use crate::data::heap::{Held, MOST_NEGATIVE_FIXNUM, MOST_POSITIVE_FIXNUM};
use crate::data::number::{FloatFormat, Number};

/// Any number but a complex.
pub struct Real(Num);

/// Any integer, without copying a bignum.
pub struct Integer(Held<IBig>);

/// A float, and its format.
pub struct Float(Num, FloatFormat);

impl Real {
    #[inline]
    fn of(value: Value) -> Result<Real> {
        let real = value.as_number().filter(|number| number.is_real());
        real.map(Real).ok_or_else(|| Error::wrong_type(value, "real"))
    }
}

impl Integer {
    #[inline]
    fn of(value: Value) -> Result<Integer> {
        let integer = match value.as_number() {
            Some(Held::Owned(Number::Integer(integer))) => Some(Held::Owned(integer)),
            Some(Held::Inside(number)) => number.part(Number::as_integer).map(Held::Inside),
            _ => None,
        };
        integer.map(Integer).ok_or_else(|| Error::wrong_type(value, "integer"))
    }
}

#[inline]
fn number_of(value: Value) -> Result<Num> {
    value.as_number().ok_or_else(|| Error::wrong_type(value, "number"))
}

/// The value of a single or a double float.
#[inline]
fn machine_float(value: Value) -> Option<f64> {
    value.as_single().map(f64::from).or_else(|| value.as_double())
}

/// Does an operation whose time may grow as the square of its operands' size, such as anything
/// that reduces a ratio. The library that does it cannot be interrupted, so huge operands go to
/// another thread, which is left behind on Ctrl-C or at the time limit.
#[inline]
fn patiently<T: Send + 'static>(
    vm: &Vm,
    a: &Number,
    b: &Number,
    operation: impl Fn(&Number, &Number) -> T + Clone + Send + 'static,
) -> Result<T> {
    const HUGE_BYTES: usize = 32 << 10;
    if a.owned_bytes() + b.owned_bytes() < HUGE_BYTES {
        return Ok(operation(a, b));
    }
    aside(vm, a, b, operation)
}

#[cold]
fn aside<T: Send + 'static>(
    vm: &Vm,
    a: &Number,
    b: &Number,
    operation: impl Fn(&Number, &Number) -> T + Clone + Send + 'static,
) -> Result<T> {
    let (a, b) = (a.clone(), b.clone());
    vm.host.stopper.run_aside(move || operation(&a, &b), || vm.guards.check_stopper())
}

impl FromValue for Real {
    #[inline]
    fn from_value(_: &mut Vm, value: Value) -> Result<Real> {
        Real::of(value)
    }
}

impl FromValue for Integer {
    #[inline]
    fn from_value(_: &mut Vm, value: Value) -> Result<Integer> {
        Integer::of(value)
    }
}

impl FromValue for Float {
    fn from_value(_: &mut Vm, value: Value) -> Result<Float> {
        let float = value
            .as_number()
            .and_then(|number| number.float_format().map(|format| Float(number, format)));
        float.ok_or_else(|| Error::wrong_type(value, "float"))
    }
}

impl Deref for Real {
    type Target = Number;

    fn deref(&self) -> &Number {
        &self.0
    }
}

impl Deref for Integer {
    type Target = IBig;

    fn deref(&self) -> &IBig {
        &self.0
    }
}

/// Defines the chapter's constants and `*random-state*`.
pub fn install(vm: &Vm) {
    vm.define_constant("MOST-POSITIVE-FIXNUM", Value::fixnum(MOST_POSITIVE_FIXNUM));
    vm.define_constant("MOST-NEGATIVE-FIXNUM", Value::fixnum(MOST_NEGATIVE_FIXNUM));
    bits::install(vm);
    floats::install(vm);
    random::install(vm);
}
