//! Roots, powers, logarithms and trigonometry.

use super::arithmetic::product;
use super::{Real, aside, machine_float, number_of};
use crate::data::number::{Number, by_squaring};
use crate::stdlib::prelude::*;

builtins!(
    /// Returns the square root of `number`, which is exact if it can be: `(sqrt 4)` is 2.
    #[lisp("SQRT")]
    fn sqrt(vm: &mut Vm, number: Value) -> Result<Value> {
        if let Some(natural) = number.as_natural() {
            let root = natural.isqrt();
            return Ok(if root * root == natural {
                Value::fixnum(root as i64)
            } else {
                (natural as f32).sqrt().into()
            });
        }
        match (number.as_single(), number.as_double()) {
            (Some(single @ 0.0..), _) => Ok(single.sqrt().into()),
            (_, Some(double @ 0.0..)) => Ok(vm.double(double.sqrt())),
            _ => Ok(vm.number(number_of(number)?.sqrt()?)),
        }
    }

    /// Returns `base` raised to `power`.
    #[lisp("EXPT")]
    fn expt(vm: &mut Vm, base: Value, power: Value) -> Result<Value> {
        let small = || base.as_fixnum()?.checked_pow(power.as_natural()?.try_into().ok()?);
        if let Some(result) = small() {
            return Ok(vm.integer(result));
        }
        if let (Some(_), Some(count)) = (machine_float(base), power.as_natural()) {
            let bits = (0..u64::BITS - count.leading_zeros()).map(|index| count >> index & 1 == 1);
            if let Ok(Some(result)) = by_squaring(base, bits, |a, b| product(vm, *a, *b)) {
                return Ok(result);
            }
        }
        let is_high = power.as_fixnum().is_some_and(|power| power.abs() > 1000);
        let (base, power) = (number_of(base)?, number_of(power)?);
        // Each squaring of an exact complex number may reduce ever larger ratios.
        let result = match is_high && base.is_exact() && !base.is_real() {
            true => aside(vm, &base, &power, Number::expt)?,
            false => base.expt(&power),
        };
        Ok(vm.number(result?))
    }

    /// Returns the logarithm of `number` to `base`, or else its natural logarithm.
    #[lisp("LOG")]
    fn log(_vm: &mut Vm, number: Num, base: Option<Num>) -> Result<Number> {
        Ok(base.map_or_else(|| number.ln(), |base| number.log(&base))?)
    }

    /// Returns the arc tangent of `y` or, given `x`, the angle of the point (`x`, `y`).
    #[lisp("ATAN")]
    fn atan(_vm: &mut Vm, y: Value, x: Option<Real>) -> Result<Number> {
        match x {
            Some(x) => Ok(Real::of(y)?.atan2(&x)?),
            None => Ok(number_of(y)?.atan()?),
        }
    }

    /// Returns the point of the unit circle at an angle of `radians`.
    #[lisp("CIS")]
    fn cis(_vm: &mut Vm, radians: Real) -> Result<Number> {
        Ok(radians.cis()?)
    }

    /// Returns e to the power `number`.
    #[lisp("EXP")]
    fn exp(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.exp()?)
    }

    /// Returns the sine of `number` radians.
    #[lisp("SIN")]
    fn sin(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.sin()?)
    }

    /// Returns the cosine of `number` radians.
    #[lisp("COS")]
    fn cos(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.cos()?)
    }

    /// Returns the tangent of `number` radians.
    #[lisp("TAN")]
    fn tan(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.tan()?)
    }

    /// Returns the arc sine of `number`, in radians.
    #[lisp("ASIN")]
    fn asin(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.asin()?)
    }

    /// Returns the arc cosine of `number`, in radians.
    #[lisp("ACOS")]
    fn acos(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.acos()?)
    }

    /// Returns the hyperbolic sine of `number`.
    #[lisp("SINH")]
    fn sinh(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.sinh()?)
    }

    /// Returns the hyperbolic cosine of `number`.
    #[lisp("COSH")]
    fn cosh(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.cosh()?)
    }

    /// Returns the hyperbolic tangent of `number`.
    #[lisp("TANH")]
    fn tanh(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.tanh()?)
    }

    /// Returns the inverse hyperbolic sine of `number`.
    #[lisp("ASINH")]
    fn asinh(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.asinh()?)
    }

    /// Returns the inverse hyperbolic cosine of `number`.
    #[lisp("ACOSH")]
    fn acosh(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.acosh()?)
    }

    /// Returns the inverse hyperbolic tangent of `number`.
    #[lisp("ATANH")]
    fn atanh(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.atanh()?)
    }

    /// Returns the angle of `number` in the complex plane.
    #[lisp("PHASE")]
    fn phase(_vm: &mut Vm, number: Num) -> Result<Number> {
        Ok(number.phase()?)
    }
);
