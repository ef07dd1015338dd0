//! The four operations, across every kind of number.

use std::ops::{Add, Div, Mul, Sub};

use dashu_base::{BitTest, Inverse};
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::{Complex, FloatFormat, MAX_INTEGER_BITS, Number, NumberError, Result};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operation {
    /// One of the two may be an integer, which saves looking for common factors.
    fn on_rationals<A, B>(self, a: A, b: B) -> RBig
    where
        A: Add<B, Output = RBig>
            + Sub<B, Output = RBig>
            + Mul<B, Output = RBig>
            + Div<B, Output = RBig>,
    {
        match self {
            Operation::Add => a + b,
            Operation::Subtract => a - b,
            Operation::Multiply => a * b,
            Operation::Divide => a / b,
        }
    }

    /// The divisor is not zero.
    fn on_small_fractions(self, (a, b): (i64, i64), (c, d): (i64, i64)) -> Number {
        let (top, bottom) = match self {
            Operation::Add => (a * d + c * b, b * d),
            Operation::Subtract => (a * d - c * b, b * d),
            Operation::Multiply => (a * c, b * d),
            Operation::Divide => (a * d * c.signum(), b * c.abs()),
        };
        RBig::from_parts(top.into(), bottom.unsigned_abs().into()).into()
    }

    /// Works in double precision, which has the digits to round singles correctly too.
    #[inline]
    fn on_machine_floats(self, a: f64, b: f64, format: FloatFormat) -> Result {
        let result = match self {
            Operation::Add => a + b,
            Operation::Subtract => a - b,
            Operation::Multiply => a * b,
            Operation::Divide => a / b,
        };
        let scales = matches!(self, Operation::Multiply | Operation::Divide);
        if scales && result == 0.0 && a != 0.0 && b != 0.0 {
            return Err(NumberError::Underflow);
        }
        Number::from_f64(result, format)
    }

    #[inline(always)]
    fn on_reals(self, a: &Number, b: &Number) -> Result {
        match (a, b) {
            (Number::Double(a), Number::Double(b)) => {
                self.on_machine_floats(*a, *b, FloatFormat::Double)
            }
            (Number::Single(a), Number::Single(b)) => {
                self.on_machine_floats((*a).into(), (*b).into(), FloatFormat::Single)
            }
            _ => self.on_other_reals(a, b),
        }
    }

    /// A rational takes the format of the float that it meets. Two floats are
    /// combined in the longer format, and the result has the shorter.
    fn on_other_reals(self, a: &Number, b: &Number) -> Result {
        match (a.float_format(), b.float_format()) {
            (None, None) => {
                let exact = match (a, b) {
                    (Number::Ratio(a), Number::Integer(b)) => self.on_rationals(a, b),
                    (Number::Integer(a), Number::Ratio(b)) => self.on_rationals(a, b),
                    _ if let (Some(a), Some(b)) =
                        (a.as_small_fraction(), b.as_small_fraction()) =>
                    {
                        return Ok(self.on_small_fractions(a, b));
                    }
                    (Number::Ratio(a), Number::Ratio(b)) => self.on_rationals(a, b),
                    _ => self.on_rationals(a.to_rational(), b.to_rational()),
                };
                check_bits(exact.numerator().bit_len().max(exact.denominator().bit_len()))?;
                Ok(exact.into())
            }
            (Some(format), None) => self.on_reals(a, &b.to_float(format)?),
            (None, Some(format)) => self.on_reals(&a.to_float(format)?, b),
            (Some(first), Some(second)) if first.max(second) == FloatFormat::Long => {
                let exact = self.on_rationals(a.to_rational(), b.to_rational());
                FloatFormat::Long.nearest(&exact)?.to_float(first.min(second))
            }
            (Some(first), Some(second)) => {
                self.on_machine_floats(a.to_f64(), b.to_f64(), first.min(second))
            }
        }
    }
}

impl Complex {
    /// The product, if all the parts are machine floats of one format and stay well in range.
    #[inline]
    fn float_product(&self, other: &Complex) -> Option<Complex> {
        macro_rules! product {
            ($variant:path, $a:ident $b:ident $c:ident $d:ident) => {{
                let terms = [$a * $c, $b * $d, $a * $d, $b * $c];
                let (real, imaginary) = (terms[0] - terms[1], terms[2] + terms[3]);
                let is_usual =
                    terms.iter().chain([&real, &imaginary]).all(|float| float.is_normal());
                is_usual.then(|| Complex { real: $variant(real), imaginary: $variant(imaginary) })
            }};
        }
        use Number::{Double, Single};
        match (&self.real, &self.imaginary, &other.real, &other.imaginary) {
            (Single(a), Single(b), Single(c), Single(d)) => product!(Single, a b c d),
            (Double(a), Double(b), Double(c), Double(d)) => product!(Double, a b c d),
            _ => None,
        }
    }
}

/// Refuses to make an integer of `bits` bits if that is past the limit.
pub(super) fn check_bits(bits: usize) -> Result<()> {
    if bits > MAX_INTEGER_BITS { Err(NumberError::TooLarge) } else { Ok(()) }
}

impl Number {
    /// The numerator and the denominator of a rational, if any sum of two of their products with
    /// another's is sure to fit in a word.
    #[inline]
    pub(super) fn as_small_fraction(&self) -> Option<(i64, i64)> {
        let (top, bottom) = match self {
            Number::Integer(integer) => (integer, 1),
            Number::Ratio(ratio) => (ratio.numerator(), i32::try_from(ratio.denominator()).ok()?),
            _ => return None,
        };
        Some((i32::try_from(top).ok()?.into(), bottom.into()))
    }

    pub fn add(&self, other: &Number) -> Result {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => Ok(Number::Integer(a + b)),
            (Number::Complex(_), _) | (_, Number::Complex(_)) => {
                let ((a, b), (c, d)) = (self.parts(), other.parts());
                Ok(Number::complex(a.add(c)?, b.add(d)?))
            }
            _ => Operation::Add.on_reals(self, other),
        }
    }

    pub fn subtract(&self, other: &Number) -> Result {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => Ok(Number::Integer(a - b)),
            (Number::Complex(_), _) | (_, Number::Complex(_)) => {
                let ((a, b), (c, d)) = (self.parts(), other.parts());
                Ok(Number::complex(a.subtract(c)?, b.subtract(d)?))
            }
            _ => Operation::Subtract.on_reals(self, other),
        }
    }

    pub fn multiply(&self, other: &Number) -> Result {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => {
                check_bits(a.bit_len() + b.bit_len())?;
                Ok(Number::Integer(a * b))
            }
            _ if self.is_exact_zero() || other.is_exact_zero() => Ok(Number::ZERO),
            (Number::Complex(z), Number::Complex(w)) if let Some(product) = z.float_product(w) => {
                Ok(Number::Complex(Box::new(product)))
            }
            (Number::Complex(_), _) | (_, Number::Complex(_)) => {
                let ((a, b), (c, d)) = (self.parts(), other.parts());
                let real = a.multiply(c)?.subtract(&b.multiply(d)?)?;
                Ok(Number::complex(real, a.multiply(d)?.add(&b.multiply(c)?)?))
            }
            _ => Operation::Multiply.on_reals(self, other),
        }
    }

    pub fn divide(&self, other: &Number) -> Result {
        match (self, other) {
            _ if other.is_zero() => Err(NumberError::DivisionByZero),
            _ if self.is_exact_zero() => Ok(Number::ZERO),
            (Number::Integer(a), Number::Integer(b)) => {
                Ok(RBig::from_parts_signed(a.clone(), b.clone()).into())
            }
            // A reciprocal is in its lowest terms already.
            (Number::Integer(one), Number::Ratio(ratio)) if one.is_one() => Ok(ratio.inv().into()),
            (_, Number::Complex(divisor)) => {
                // Scaling the divisor first keeps its squares in range.
                let (real, imaginary) = (divisor.real.abs()?, divisor.imaginary.abs()?);
                let scale = if real.compare(&imaginary).is_gt() { real } else { imaginary };
                let scale = scale.power_of_two_scale();
                let scaled = other.divide(&scale)?;
                let product = self.multiply(&scaled.conjugate())?;
                product.divide(&scaled.squared_magnitude()?)?.divide(&scale)
            }
            (Number::Complex(z), _) => {
                Ok(Number::complex(z.real.divide(other)?, z.imaginary.divide(other)?))
            }
            _ => Operation::Divide.on_reals(self, other),
        }
    }

    /// The power of two just below a positive float, by which division is exact. 1 for a rational.
    fn power_of_two_scale(&self) -> Number {
        let Some(format) = self.float_format() else { return Number::ONE };
        let exponent = i64::from(self.decode_float().1) + format.precision() as i64 - 1;
        let scale = Number::ONE.to_float(format).and_then(|one| one.scale_float(exponent));
        scale.unwrap_or(Number::ONE)
    }

    pub(super) fn squared_magnitude(&self) -> Result {
        let (real, imaginary) = self.parts();
        real.multiply(real)?.add(&imaginary.multiply(imaginary)?)
    }

    pub fn negate(&self) -> Number {
        match self {
            Number::Integer(integer) => Number::Integer(-integer),
            Number::Ratio(ratio) => Number::Ratio(-ratio),
            // Subtracting, unlike negating, makes no negative zero.
            Number::Single(float) => Number::Single(0.0 - float),
            Number::Double(float) => Number::Double(0.0 - float),
            Number::Long(float) => Number::Long(float.negated()),
            Number::Complex(z) => Number::complex(z.real.negate(), z.imaginary.negate()),
        }
    }

    pub fn conjugate(&self) -> Number {
        let (real, imaginary) = self.parts();
        Number::complex(real.clone(), imaginary.negate())
    }

    pub fn abs(&self) -> Result {
        match self {
            Number::Complex(z) if z.real.is_exact_zero() => z.imaginary.abs(),
            Number::Complex(_) if self.is_exact() => self.squared_magnitude()?.sqrt(),
            Number::Complex(z) => match (&z.real, &z.imaginary) {
                (Number::Single(a), Number::Single(b)) => {
                    Number::from_f64(f64::hypot((*a).into(), (*b).into()), FloatFormat::Single)
                }
                (Number::Double(a), Number::Double(b)) => {
                    Number::from_f64(a.hypot(*b), FloatFormat::Double)
                }
                _ => self.with_extra_precision(|z| z.squared_magnitude()?.sqrt()),
            },
            _ if self.is_negative() => Ok(self.negate()),
            _ => Ok(self.clone()),
        }
    }

    pub fn signum(&self) -> Result {
        match self {
            _ if self.is_zero() => Ok(self.clone()),
            Number::Integer(integer) => Ok(IBig::signum(integer).into()),
            _ => self.divide(&self.abs()?),
        }
    }
}
