//! The float formats: conversion to and from them, and taking a float apart.

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{LongFloat, Number, NumberError, Result};

/// Ordered from the least precise to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatFormat {
    Single,
    Double,
    Long,
}

/// A power of two that takes any float out of every format's range.
const HOPELESS_SCALE: i64 = 1 << 16;

impl FloatFormat {
    /// The number of bits in a significand.
    pub fn precision(self) -> usize {
        match self {
            FloatFormat::Single => f32::MANTISSA_DIGITS as usize,
            FloatFormat::Double => f64::MANTISSA_DIGITS as usize,
            FloatFormat::Long => LongFloat::PRECISION,
        }
    }

    /// The letter that marks an exponent when this is not the default format.
    pub fn exponent_marker(self) -> char {
        match self {
            FloatFormat::Single => 'f',
            FloatFormat::Double => 'd',
            FloatFormat::Long => 'L',
        }
    }

    /// The float of this format that is nearest to `exact`.
    pub fn nearest(self, exact: &RBig) -> Result {
        match self {
            FloatFormat::Long => LongFloat::nearest(exact).map(Number::Long),
            _ if exact.is_zero() => Ok(self.zero()),
            FloatFormat::Single => Number::nonzero_single(exact.to_f32().value()),
            FloatFormat::Double => Number::nonzero_double(exact.to_f64().value()),
        }
    }

    pub fn zero(self) -> Number {
        match self {
            FloatFormat::Single => Number::Single(0.0),
            FloatFormat::Double => Number::Double(0.0),
            FloatFormat::Long => Number::Long(LongFloat::default()),
        }
    }

    pub fn most_positive(self) -> Number {
        match self {
            FloatFormat::Single => Number::Single(f32::MAX),
            FloatFormat::Double => Number::Double(f64::MAX),
            FloatFormat::Long => Number::Long(LongFloat::MOST_POSITIVE),
        }
    }

    pub fn least_positive(self) -> Number {
        match self {
            FloatFormat::Single => Number::Single(f32::MIN_POSITIVE),
            FloatFormat::Double => Number::Double(f64::MIN_POSITIVE),
            FloatFormat::Long => Number::Long(LongFloat::LEAST_POSITIVE),
        }
    }

    /// The least float that changes 1 when it is added.
    pub fn epsilon(self) -> Result {
        let bits = self.precision() as i64;
        let significand = (IBig::ONE << (self.precision() - 1)) + 1;
        self.nearest(&times_power_of_two(significand, 1 - 2 * bits))
    }
}

/// `significand * 2^exponent`, exactly.
pub(super) fn times_power_of_two(significand: IBig, exponent: i64) -> RBig {
    let shift = exponent.unsigned_abs() as usize;
    if exponent >= 0 {
        RBig::from(significand << shift)
    } else {
        RBig::from_parts(significand, UBig::ONE << shift)
    }
}

fn out_of_range(tiny: bool) -> NumberError {
    if tiny { NumberError::Underflow } else { NumberError::Overflow }
}

impl Number {
    /// Checks a machine result whose true value is not zero.
    pub fn nonzero_single(float: f32) -> Result {
        if float.is_normal() {
            Ok(Number::Single(float))
        } else {
            Err(out_of_range(float.is_finite()))
        }
    }

    /// Checks a machine result whose true value is not zero.
    pub fn nonzero_double(float: f64) -> Result {
        if float.is_normal() {
            Ok(Number::Double(float))
        } else {
            Err(out_of_range(float.is_finite()))
        }
    }

    /// Checks a machine result, and rounds it to `format`.
    #[inline]
    pub fn from_f64(float: f64, format: FloatFormat) -> Result {
        match format {
            _ if float == 0.0 => Ok(format.zero()),
            FloatFormat::Single => Number::nonzero_single(float as f32),
            FloatFormat::Double => Number::nonzero_double(float),
            FloatFormat::Long => Number::nonzero_double(float)?.to_float(format),
        }
    }

    /// The format of a float, and `None` for any other number.
    pub fn float_format(&self) -> Option<FloatFormat> {
        match self {
            Number::Single(_) => Some(FloatFormat::Single),
            Number::Double(_) => Some(FloatFormat::Double),
            Number::Long(_) => Some(FloatFormat::Long),
            _ => None,
        }
    }

    /// Converts a real, or both parts of a complex, to `format`.
    pub fn to_float(&self, format: FloatFormat) -> Result {
        match (self, format) {
            _ if self.float_format() == Some(format) => Ok(self.clone()),
            (Number::Complex(complex), _) => Ok(Number::complex(
                complex.real.to_float(format)?,
                complex.imaginary.to_float(format)?,
            )),
            _ if self.is_exact_zero() => Ok(format.zero()),
            // A quotient of two exact floats is correctly rounded.
            (_, FloatFormat::Double) if let Some((top, bottom)) = self.as_small_fraction() => {
                Ok(Number::Double(top as f64 / bottom as f64))
            }
            (_, FloatFormat::Single)
                if let Some((top, bottom)) = self.as_small_fraction()
                    && top.abs().max(bottom) < 1 << f32::MANTISSA_DIGITS =>
            {
                Ok(Number::Single(top as f32 / bottom as f32))
            }
            (Number::Integer(n), FloatFormat::Single) => Number::nonzero_single(n.to_f32().value()),
            (Number::Integer(n), FloatFormat::Double) => Number::nonzero_double(n.to_f64().value()),
            (Number::Single(float), FloatFormat::Double) => Ok(Number::Double((*float).into())),
            (Number::Double(float), FloatFormat::Single) => Number::from_f64(*float, format),
            (Number::Ratio(ratio), _) => format.nearest(ratio),
            _ => format.nearest(&self.to_rational()),
        }
    }

    /// The double nearest to the real part; infinite or zero when that is out of range.
    pub fn to_f64(&self) -> f64 {
        match self {
            Number::Integer(integer) => integer.to_f64().value(),
            Number::Single(float) => (*float).into(),
            Number::Double(float) => *float,
            _ => self.to_rational().to_f64().value(),
        }
    }

    /// The exact value of the real part.
    pub fn to_rational(&self) -> RBig {
        match self {
            Number::Integer(integer) => integer.clone().into(),
            Number::Ratio(ratio) => ratio.clone(),
            Number::Complex(complex) => complex.real.to_rational(),
            float => {
                let (significand, exponent) = float.decode_float();
                times_power_of_two(significand, exponent.into())
            }
        }
    }

    /// A float as a signed significand of full precision and a power of two.
    /// Zero, and whatever is not a float, gives two zeros.
    pub fn decode_float(&self) -> (IBig, i32) {
        let decode = |float: f64, precision: u32| {
            let bits = float.to_bits();
            let significand = (bits & ((1 << 52) - 1)) | (1 << 52);
            let exponent = ((bits >> 52) & 0x7FF) as i32 - 1075;
            let spare = f64::MANTISSA_DIGITS - precision;
            (Sign::from(float < 0.0) * IBig::from(significand >> spare), exponent + spare as i32)
        };
        match *self {
            Number::Single(float) if float != 0.0 => decode(float.into(), f32::MANTISSA_DIGITS),
            Number::Double(float) if float != 0.0 => decode(float, f64::MANTISSA_DIGITS),
            Number::Long(float) => float.decode(),
            _ => (IBig::ZERO, 0),
        }
    }

    /// Multiplies a float by `2^power`.
    pub fn scale_float(&self, power: i64) -> Result {
        let (significand, exponent) = self.decode_float();
        let exponent = i64::from(exponent) + power.clamp(-HOPELESS_SCALE, HOPELESS_SCALE);
        let format = self.float_format().unwrap_or(FloatFormat::Single);
        format.nearest(&times_power_of_two(significand, exponent))
    }

    /// The ends of the interval of positive reals that round to this float's magnitude.
    pub(super) fn rounding_interval(&self) -> (RBig, RBig) {
        let (significand, exponent) = self.decode_float();
        let significand = significand.unsigned_abs();
        // Floats are twice as dense just below a power of two.
        let below =
            if significand.trailing_zeros() == Some(significand.bit_len() - 1) { 1 } else { 2 };
        let quarters = IBig::from(significand) << 2;
        let exponent = i64::from(exponent) - 2;
        (
            times_power_of_two(&quarters - below, exponent),
            times_power_of_two(quarters + 2, exponent),
        )
    }

    /// The simplest rational that rounds to this real.
    pub fn rationalize(&self) -> Number {
        let (significand, exponent) = self.decode_float();
        if exponent >= 0 {
            return self.to_rational().into();
        }
        let (low, high) = self.rounding_interval();
        (RBig::simplest_in(low, high) * significand.sign()).into()
    }
}
