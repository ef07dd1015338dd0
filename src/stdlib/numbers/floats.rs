//! Making floats, taking them apart, and the constants that describe them.

use dashu_base::Abs;

use super::{Float, Integer, Real};
use crate::data::number::{FloatFormat, LongFloat, Number};
use crate::stdlib::prelude::*;

const FORMATS: [(&str, FloatFormat); 4] = [
    ("SHORT", FloatFormat::Single),
    ("SINGLE", FloatFormat::Single),
    ("DOUBLE", FloatFormat::Double),
    ("LONG", FloatFormat::Long),
];

pub fn install(vm: &Vm) {
    // As in CLISP, the long floats are variables, so a program may have its own `pi`.
    vm.define_variable("PI", vm.number(Number::Long(LongFloat::PI)));
    for (name, format) in FORMATS {
        let define = |name: String, number: Number| match format {
            FloatFormat::Long => vm.define_variable(&name, vm.number(number)),
            _ => vm.define_constant(&name, vm.number(number)),
        };
        let (most, least) = (format.most_positive(), format.least_positive());
        for (sign, most, least) in
            [("NEGATIVE", most.negate(), least.negate()), ("POSITIVE", most, least)]
        {
            define(format!("MOST-{sign}-{name}-FLOAT"), most);
            define(format!("LEAST-{sign}-{name}-FLOAT"), least.clone());
            define(format!("LEAST-{sign}-NORMALIZED-{name}-FLOAT"), least);
        }
        let epsilon = format.epsilon().expect("every format can hold its epsilon");
        let negative_epsilon = epsilon.scale_float(-1).expect("and half of that");
        define(format!("{name}-FLOAT-EPSILON"), epsilon);
        define(format!("{name}-FLOAT-NEGATIVE-EPSILON"), negative_epsilon);
    }
}

fn sign_of(number: &Number) -> Number {
    Number::from(if number.is_negative() { -1 } else { 1 })
}

builtins!(
    /// Converts `number` to a float of the same format as `prototype`. Without one, a float
    /// stays as it is and a rational becomes a single float.
    #[lisp("FLOAT")]
    fn float(vm: &mut Vm, number: Value, prototype: Option<Float>) -> Result<Value> {
        if let (Some(integer), None) = (number.as_fixnum(), &prototype) {
            return Ok((integer as f32).into());
        }
        let number = Real::of(number)?;
        let format = prototype.map(|Float(_, format)| format).or(number.float_format());
        Ok(vm.number(number.to_float(format.unwrap_or(FloatFormat::Single))?))
    }

    /// Returns the rational that is exactly equal to `number`.
    #[lisp("RATIONAL")]
    fn rational(_vm: &mut Vm, number: Real) -> Result<Number> {
        Ok(number.to_rational().into())
    }

    /// Returns the simplest rational that rounds to `number`: 1/10 for 0.1.
    #[lisp("RATIONALIZE")]
    fn rationalize(_vm: &mut Vm, number: Real) -> Result<Number> {
        Ok(number.rationalize())
    }

    /// Returns a fraction from 1/2 up to 1, a power of two and a sign, whose product is `float`.
    #[lisp("DECODE-FLOAT")]
    fn decode_float(_vm: &mut Vm, float: Float) -> Result<(Number, i64, Number)> {
        let Float(number, format) = float;
        let exponent = if number.is_zero() {
            0
        } else {
            i64::from(number.decode_float().1) + format.precision() as i64
        };
        Ok((number.abs()?.scale_float(-exponent)?, exponent, sign_of(&number).to_float(format)?))
    }

    /// Returns an integer, a power of two and a sign, whose product is `float`.
    #[lisp("INTEGER-DECODE-FLOAT")]
    fn integer_decode_float(_vm: &mut Vm, float: Float) -> Result<(Number, i64, Number)> {
        let (significand, exponent) = float.0.decode_float();
        Ok((significand.abs().into(), exponent.into(), sign_of(&float.0)))
    }

    /// Returns `float` times 2 to the `power`.
    #[lisp("SCALE-FLOAT")]
    fn scale_float(_vm: &mut Vm, float: Float, power: Integer) -> Result<Number> {
        // The cast saturates, and a power that large is out of range anyway.
        Ok(float.0.scale_float(power.to_f64().value() as i64)?)
    }

    /// Returns the base of the representation of `float`, which is 2.
    #[lisp("FLOAT-RADIX")]
    fn float_radix(_vm: &mut Vm, _float: Float) -> Result<usize> {
        Ok(2)
    }

    /// Returns the number of bits in the significand of floats like `float`.
    #[lisp("FLOAT-DIGITS")]
    fn float_digits(_vm: &mut Vm, float: Float) -> Result<usize> {
        Ok(float.1.precision())
    }

    /// Returns the number of significant bits in `float`, which is 0 for zero.
    #[lisp("FLOAT-PRECISION")]
    fn float_precision(_vm: &mut Vm, float: Float) -> Result<usize> {
        Ok(if float.0.is_zero() { 0 } else { float.1.precision() })
    }

    /// Returns a float with the sign of `float` and the size of `magnitude` (or 1).
    #[lisp("FLOAT-SIGN")]
    fn float_sign(_vm: &mut Vm, float: Float, magnitude: Option<Float>) -> Result<Number> {
        let size = magnitude
            .map_or_else(|| Number::ONE.to_float(float.1), |magnitude| magnitude.0.abs())?;
        Ok(if float.0.is_negative() { size.negate() } else { size })
    }
);
