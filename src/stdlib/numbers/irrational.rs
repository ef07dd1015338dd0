//! Roots, powers, logarithms and trigonometry.

use super::{Real, number_of};
use crate::data::number::Number;
use crate::stdlib::prelude::*;

builtins! {
    /// Returns the square root of `number`, which is exact if it can be: `(sqrt 4)` is 2.
    "SQRT" => fn sqrt(vm, number: Value) -> Result<Value> {
        if let Some(natural) = number.as_index() {
            let root = natural.isqrt();
            return Ok(if root * root == natural { root.into() } else { (natural as f32).sqrt().into() });
        }
        match (number.as_single(), number.as_double()) {
            (Some(single @ 0.0..), _) => Ok(single.sqrt().into()),
            (_, Some(double @ 0.0..)) => Ok(vm.double(double.sqrt())),
            _ => Ok(vm.number(number_of(number)?.sqrt()?)),
        }
    }

    /// Returns `base` raised to `power`.
    "EXPT" => fn expt(vm, base: Value, power: Value) -> Result<Value> {
        let small = || base.as_fixnum()?.checked_pow(power.as_index()?.try_into().ok()?);
        match small() {
            Some(result) => Ok(vm.integer(result)),
            None => Ok(vm.number(number_of(base)?.expt(&*number_of(power)?)?)),
        }
    }

    /// Returns the logarithm of `number` to `base`, or else its natural logarithm.
    "LOG" => fn log(_vm, number: Num, base: Option<Num>) -> Result<Number> {
        Ok(base.map_or_else(|| number.ln(), |base| number.log(&base))?)
    }

    /// Returns the arc tangent of `y` or, given `x`, the angle of the point (`x`, `y`).
    "ATAN" => fn atan(_vm, y: Value, x: Option<Real>) -> Result<Number> {
        match x {
            Some(x) => Ok(Real::of(y)?.atan2(&x)?),
            None => Ok(number_of(y)?.atan()?),
        }
    }

    /// Returns the point of the unit circle at an angle of `radians`.
    "CIS" => fn cis(_vm, radians: Real) -> Result<Number> {
        Ok(radians.cis()?)
    }

    /// Returns e to the power `number`.
    "EXP" => fn exp(_vm, number: Num) -> Result<Number> {
        Ok(number.exp()?)
    }

    /// Returns the sine of `number` radians.
    "SIN" => fn sin(_vm, number: Num) -> Result<Number> {
        Ok(number.sin()?)
    }

    /// Returns the cosine of `number` radians.
    "COS" => fn cos(_vm, number: Num) -> Result<Number> {
        Ok(number.cos()?)
    }

    /// Returns the tangent of `number` radians.
    "TAN" => fn tan(_vm, number: Num) -> Result<Number> {
        Ok(number.tan()?)
    }

    /// Returns the arc sine of `number`, in radians.
    "ASIN" => fn asin(_vm, number: Num) -> Result<Number> {
        Ok(number.asin()?)
    }

    /// Returns the arc cosine of `number`, in radians.
    "ACOS" => fn acos(_vm, number: Num) -> Result<Number> {
        Ok(number.acos()?)
    }

    /// Returns the hyperbolic sine of `number`.
    "SINH" => fn sinh(_vm, number: Num) -> Result<Number> {
        Ok(number.sinh()?)
    }

    /// Returns the hyperbolic cosine of `number`.
    "COSH" => fn cosh(_vm, number: Num) -> Result<Number> {
        Ok(number.cosh()?)
    }

    /// Returns the hyperbolic tangent of `number`.
    "TANH" => fn tanh(_vm, number: Num) -> Result<Number> {
        Ok(number.tanh()?)
    }

    /// Returns the inverse hyperbolic sine of `number`.
    "ASINH" => fn asinh(_vm, number: Num) -> Result<Number> {
        Ok(number.asinh()?)
    }

    /// Returns the inverse hyperbolic cosine of `number`.
    "ACOSH" => fn acosh(_vm, number: Num) -> Result<Number> {
        Ok(number.acosh()?)
    }

    /// Returns the inverse hyperbolic tangent of `number`.
    "ATANH" => fn atanh(_vm, number: Num) -> Result<Number> {
        Ok(number.atanh()?)
    }

    /// Returns the angle of `number` in the complex plane.
    "PHASE" => fn phase(_vm, number: Num) -> Result<Number> {
        Ok(number.phase()?)
    }
}
