//! The elementary functions of a real, where their value is a real float.
//!
//! Singles and doubles use the machine's functions, and long floats use `dashu`.

use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, Repr};

use super::float::times_power_of_two;
use super::{FloatFormat, LongFloat, Number, NumberError, Result};

type Wide = FBig<HalfEven>;

/// Enough bits beyond a long float's that rounding twice does no harm.
const WIDE_PRECISION: usize = 96;
/// The exponential of anything further from zero is outside every format.
const HOPELESS_POWER: f64 = 12_000.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Elementary {
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

impl Elementary {
    fn on_f64(self, x: f64) -> f64 {
        match self {
            Elementary::Sqrt => x.sqrt(),
            Elementary::Exp => x.exp(),
            Elementary::Ln => x.ln(),
            Elementary::Sin => x.sin(),
            Elementary::Cos => x.cos(),
            Elementary::Tan => x.tan(),
            Elementary::Asin => x.asin(),
            Elementary::Acos => x.acos(),
            Elementary::Atan => x.atan(),
            Elementary::Sinh => x.sinh(),
            Elementary::Cosh => x.cosh(),
            Elementary::Tanh => x.tanh(),
            Elementary::Asinh => x.asinh(),
            Elementary::Acosh => x.acosh(),
            Elementary::Atanh => x.atanh(),
        }
    }

    fn on_wide(self, x: &Wide) -> Wide {
        match self {
            Elementary::Sqrt => x.sqrt(),
            Elementary::Exp => x.exp(),
            Elementary::Ln => x.ln(),
            Elementary::Sin => x.sin(),
            Elementary::Cos => x.cos(),
            Elementary::Tan => x.tan(),
            Elementary::Asin => x.asin(),
            Elementary::Acos => x.acos(),
            Elementary::Atan => x.atan(),
            Elementary::Sinh => x.sinh(),
            Elementary::Cosh => x.cosh(),
            Elementary::Tanh => x.tanh(),
            Elementary::Asinh => x.asinh(),
            Elementary::Acosh => x.acosh(),
            Elementary::Atanh => x.atanh(),
        }
    }

    /// The value at `x`, which must be in the function's real domain, in the format of `x`.
    pub(super) fn at(self, x: &Number) -> Result {
        match *x {
            Number::Single(x)
                if let y = self.on_f64(x.into()) as f32
                    && y.is_normal() =>
            {
                Ok(Number::Single(y))
            }
            Number::Double(x)
                if let y = self.on_f64(x)
                    && y.is_normal() =>
            {
                Ok(Number::Double(y))
            }
            _ => self.at_any_real(x),
        }
    }

    fn at_any_real(self, x: &Number) -> Result {
        let format = FloatFormat::of_result([x]);
        let x = x.to_float(format)?;
        let approximate = x.to_f64();
        let far_out = approximate.abs() > HOPELESS_POWER;
        match self {
            Elementary::Exp if far_out && x.is_negative() => Err(NumberError::Underflow),
            Elementary::Exp | Elementary::Sinh | Elementary::Cosh if far_out => {
                Err(NumberError::Overflow)
            }
            Elementary::Tanh if far_out => x.signum(),
            _ if format == FloatFormat::Long => narrow(&self.on_wide(&widen(&x))),
            Elementary::Exp if approximate.exp() == 0.0 => Err(NumberError::Underflow),
            _ => Number::from_f64(self.on_f64(approximate), format),
        }
    }
}

/// The angle of the point `(x, y)`, which must not be the origin.
pub(super) fn angle(y: &Number, x: &Number) -> Result {
    let format = FloatFormat::of_result([y, x]);
    let (y, x) = (y.to_float(format)?, x.to_float(format)?);
    match format {
        FloatFormat::Long => narrow(&widen(&y).atan2(&widen(&x))),
        _ => Number::from_f64(y.to_f64().atan2(x.to_f64()), format),
    }
}

fn widen(float: &Number) -> Wide {
    let (significand, exponent) = float.decode_float();
    Wide::from_repr(Repr::new(significand, exponent as isize), Context::new(WIDE_PRECISION))
}

fn narrow(wide: &Wide) -> Result {
    let repr = wide.repr();
    if repr.significand().is_zero() {
        return if repr.is_infinite() {
            Err(NumberError::Overflow)
        } else {
            Ok(FloatFormat::Long.zero())
        };
    }
    FloatFormat::Long
        .nearest(&times_power_of_two(repr.significand().clone(), repr.exponent() as i64))
}

impl FloatFormat {
    /// The format of an inexact result: the shortest among the arguments' floats, or else single.
    pub(super) fn of_result<const N: usize>(arguments: [&Number; N]) -> FloatFormat {
        let parts = arguments.into_iter().flat_map(|number| <[&Number; 2]>::from(number.parts()));
        parts.filter_map(Number::float_format).min().unwrap_or(FloatFormat::Single)
    }

    /// A format with digits to spare for the steps towards a result in this one.
    pub(super) fn working(self) -> FloatFormat {
        if self == FloatFormat::Single { FloatFormat::Double } else { FloatFormat::Long }
    }

    pub(super) fn pi(self) -> Result {
        Number::Long(LongFloat::PI).to_float(self)
    }
}

impl Number {
    /// Converts each part to `format`, except that an exact zero stays exact.
    pub(super) fn approximate(&self, format: FloatFormat) -> Result {
        let convert = |part: &Number| match part.to_float(format) {
            _ if part.is_exact_zero() => Ok(Number::ZERO),
            // One part of a complex may vanish beside the other.
            Err(NumberError::Underflow) if !self.is_real() => Ok(format.zero()),
            result => result,
        };
        let (real, imaginary) = self.parts();
        Ok(Number::complex(convert(real)?, convert(imaginary)?))
    }

    /// Evaluates a formula in a longer format, and rounds its result to this number's.
    pub(super) fn with_extra_precision(&self, formula: impl FnOnce(&Number) -> Result) -> Result {
        let format = FloatFormat::of_result([self]);
        formula(&self.approximate(format.working())?)?.approximate(format)
    }
}
