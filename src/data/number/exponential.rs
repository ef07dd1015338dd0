//! Roots, powers and logarithms, which are exact whenever they can be.

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::arithmetic::check_bits;
use super::elementary::Elementary;
use super::{FloatFormat, Number, NumberError, Result};

impl Number {
    pub(super) fn half(&self) -> Result {
        self.divide(&Number::from(2))
    }

    pub fn sqrt(&self) -> Result {
        match self {
            Number::Complex(_) if self.is_zero() => Ok(self.clone()),
            Number::Complex(_) if self.is_exact() => match self.complex_sqrt() {
                Ok(root) if root.is_exact() => Ok(root),
                _ => self.with_extra_precision(Number::complex_sqrt),
            },
            Number::Complex(_) => self.with_extra_precision(Number::complex_sqrt),
            _ if self.is_negative() => Ok(Number::complex(Number::ZERO, self.negate().sqrt()?)),
            _ => self.exact_root(2).map_or_else(|| Elementary::Sqrt.at(self), Ok),
        }
    }

    /// Finds the larger part of the root first, so that nothing cancels.
    fn complex_sqrt(&self) -> Result {
        let (real, imaginary) = self.parts();
        let larger = self.abs()?.add(&real.abs()?)?.half()?.sqrt()?;
        let smaller = imaginary.half()?.divide(&larger)?;
        Ok(match (real.is_negative(), imaginary.is_negative()) {
            (false, _) => Number::complex(larger, smaller),
            (true, false) => Number::complex(smaller, larger),
            (true, true) => Number::complex(smaller.negate(), larger.negate()),
        })
    }

    /// The root of a rational that is not negative, if that root is rational too.
    fn exact_root(&self, degree: usize) -> Option<Number> {
        let root_of = |power: &UBig| {
            if power.bit_len() <= degree {
                return (power.bit_len() <= 1).then(|| power.clone());
            }
            Some(power.nth_root(degree)).filter(|root| root.pow(degree) == *power)
        };
        match self {
            Number::Integer(integer) => Some(IBig::from(root_of(integer.as_ubig()?)?).into()),
            Number::Ratio(ratio) => {
                let numerator = root_of(ratio.numerator().as_ubig()?)?;
                Some(RBig::from_parts(numerator.into(), root_of(ratio.denominator())?).into())
            }
            _ => None,
        }
    }

    pub fn exp(&self) -> Result {
        match self {
            _ if self.is_exact_zero() => Ok(Number::ONE),
            Number::Complex(_) => {
                let z = self.approximate(FloatFormat::of_result([self]))?;
                z.parts().0.exp()?.multiply(&z.parts().1.cis()?)
            }
            _ => Elementary::Exp.at(self),
        }
    }

    /// The natural logarithm.
    pub fn ln(&self) -> Result {
        match self {
            _ if self.is_zero() => Err(NumberError::DivisionByZero),
            _ if *self == Number::ONE => Ok(Number::ZERO),
            _ if !self.is_real() || self.is_negative() => {
                Ok(Number::complex(self.abs()?.ln()?, self.phase()?))
            }
            _ if self.is_rational() => {
                self.ln_in(FloatFormat::Double)?.to_float(FloatFormat::Single)
            }
            _ => Elementary::Ln.at(self),
        }
    }

    /// The natural logarithm in `format`, also of a rational that is too large for it.
    fn ln_in(&self, format: FloatFormat) -> Result {
        match self.approximate(format) {
            Ok(float) => float.ln(),
            Err(error) if !self.is_rational() => Err(error),
            Err(_) => {
                let exact = self.to_rational();
                let bits =
                    exact.numerator().bit_len() as i64 - exact.denominator().bit_len() as i64;
                let scaled =
                    Number::from(exact * super::float::times_power_of_two(IBig::ONE, -bits));
                let ln_two = Number::from(2).ln_in(format)?;
                scaled.ln_in(format)?.add(&ln_two.multiply(&bits.into())?)
            }
        }
    }

    pub fn log(&self, base: &Number) -> Result {
        let format = FloatFormat::of_result([self, base]);
        let quotient = self.ln_in(format.working())?.divide(&base.ln_in(format.working())?)?;
        if *self == Number::ONE {
            return Ok(Number::ZERO);
        }
        self.exact_log(base, quotient.to_f64()).map_or_else(|| quotient.approximate(format), Ok)
    }

    /// The simplest fraction near `estimate`, if `base` to that power is exactly this number.
    fn exact_log(&self, base: &Number, estimate: f64) -> Option<Number> {
        if !self.is_rational() || !base.is_rational() || self.is_negative() || base.is_negative() {
            return None;
        }
        // No rational has a rational root of a higher degree than it has bits.
        let (degree, count) = (1..=base.bit_count()).find_map(|degree| {
            let count = estimate * degree as f64;
            ((count - count.round()).abs() <= 1e-12 * count.abs())
                .then(|| (degree, count.round() as i64))
        })?;
        let is_exact = base.exact_root(degree)?.integer_power(&count.into()).ok()? == *self;
        is_exact.then(|| RBig::from_parts(count.into(), degree.into()).into())
    }

    pub fn expt(&self, power: &Number) -> Result {
        if let Number::Integer(power) = power {
            return self.integer_power(power);
        }
        if let Number::Ratio(power) = power {
            let root = match usize::try_from(power.denominator()) {
                Ok(2) if self.is_negative() || !self.is_real() => Some(self.sqrt()?),
                Ok(degree) => self.exact_root(degree),
                Err(_) => None,
            };
            if let Some(root) = root {
                return root.integer_power(power.numerator());
            }
        }
        let format = FloatFormat::of_result([self, power]);
        if self.is_zero() {
            let positive = power.parts().0.compare(&Number::ZERO).is_gt();
            return if positive { Ok(format.zero()) } else { Err(NumberError::DivisionByZero) };
        }
        if power.is_zero() {
            return Number::ONE.to_float(format);
        }
        let is_positive = self.is_real() && !self.is_negative();
        if is_positive
            && power.is_real()
            && format != FloatFormat::Long
            && self.to_f64().is_normal()
        {
            let result = self.to_f64().powf(power.to_f64());
            return Number::nonzero_double(result)?.to_float(format);
        }
        let working = format.working();
        self.ln_in(working)?.multiply(&power.approximate(working)?)?.exp()?.approximate(format)
    }

    fn integer_power(&self, power: &IBig) -> Result {
        let count = power.unsigned_abs();
        let result = match (self, usize::try_from(&count)) {
            (_, Ok(0)) => Number::ONE,
            (Number::Integer(base), Ok(count)) => checked_power(base, count)?.into(),
            (Number::Ratio(base), Ok(count)) => {
                check_power_size(base.numerator(), count)?;
                check_power_size(base.denominator().as_ibig(), count)?;
                base.pow(count as _).into()
            }
            _ => self.power_by_squaring(&count)?,
        };
        if power.sign() == Sign::Negative { Number::ONE.divide(&result) } else { Ok(result) }
    }

    fn power_by_squaring(&self, count: &UBig) -> Result {
        // Only a unit or zero survives an exact power this large.
        let grows =
            || self.squared_magnitude().is_ok_and(|size| size != Number::ONE && !size.is_zero());
        let has_fraction = !matches!(self.parts(), (Number::Integer(_), Number::Integer(_)));
        if self.is_exact() && (has_fraction || grows()) {
            let (real, imaginary) = self.parts();
            let bits = real.bit_count() + imaginary.bit_count();
            check_bits(usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(bits))?;
        }
        let bits = (0..count.bit_len()).map(|index| count.bit(index));
        Ok(by_squaring(self.clone(), bits, Number::multiply)?.unwrap_or(Number::ONE))
    }
}

/// Raises `base` to the power that has these `bits`, lowest first. `None` if that is zero. It
/// multiplies in CLISP's order, so that floats round as they do there.
#[inline]
pub fn by_squaring<T: Clone, E>(
    base: T,
    bits: impl Iterator<Item = bool>,
    multiply: impl Fn(&T, &T) -> std::result::Result<T, E>,
) -> std::result::Result<Option<T>, E> {
    let (mut square, mut result) = (base, None);
    for (index, bit) in bits.enumerate() {
        if index > 0 {
            square = multiply(&square, &square)?;
        }
        if bit {
            result = Some(
                result.map_or_else(|| Ok(square.clone()), |so_far| multiply(&square, &so_far))?,
            );
        }
    }
    Ok(result)
}

fn check_power_size(base: &IBig, count: usize) -> Result<()> {
    let size = base.to_f64().value().abs();
    let bits_each = if size.is_finite() { size.log2() } else { base.bit_len() as f64 };
    check_bits((bits_each * count as f64) as usize)
}

fn checked_power(base: &IBig, count: usize) -> Result<IBig> {
    check_power_size(base, count)?;
    // For 0, 1 and -1, only the parity of the count matters.
    Ok(base.pow(if base.bit_len() <= 1 { 2 - count % 2 } else { count }))
}
