//! Division to a whole quotient and a remainder: `floor` and its kin.

use dashu_base::{Abs, BitTest, DivRem, Sign};
use dashu_int::IBig;

use super::{FloatFormat, Number, NumberError, Result};

/// Which way a quotient goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Floor,
    Ceiling,
    Truncate,
    /// To the nearest integer, and from halfway to the even one.
    Round,
}

impl Rounding {
    /// Divides machine integers, unless the divisor is zero or the quotient overflows.
    #[inline]
    pub fn divide_small(self, dividend: i64, divisor: i64) -> Option<(i64, i64)> {
        let (quotient, remainder) = (dividend.checked_div(divisor)?, dividend % divisor);
        let negative = (dividend < 0) != (divisor < 0);
        let past_half = || {
            let rest = divisor.unsigned_abs() - remainder.unsigned_abs();
            remainder.unsigned_abs().cmp(&rest).then((quotient & 1).cmp(&0)).is_gt()
        };
        Some(match remainder != 0 && self.goes_outwards(negative, past_half) {
            false => (quotient, remainder),
            true if negative => (quotient - 1, remainder + divisor),
            true => (quotient + 1, remainder - divisor),
        })
    }

    /// Divides by an integer that is not zero.
    pub fn divide_integers(self, dividend: &IBig, divisor: &IBig) -> (IBig, IBig) {
        let (quotient, remainder) = dividend.div_rem(divisor);
        let negative = dividend.sign() * divisor.sign() == Sign::Negative;
        let past_half = || {
            let order = (&remainder << 1).abs().cmp(&divisor.abs());
            order.is_gt() || (order.is_eq() && quotient.bit(0))
        };
        match !remainder.is_zero() && self.goes_outwards(negative, past_half) {
            false => (quotient, remainder),
            true if negative => (quotient - 1, remainder + divisor),
            true => (quotient + 1, remainder - divisor),
        }
    }

    /// Whether an inexact quotient goes away from zero.
    #[inline]
    fn goes_outwards(self, negative: bool, past_half: impl FnOnce() -> bool) -> bool {
        match self {
            Rounding::Floor => negative,
            Rounding::Ceiling => !negative,
            Rounding::Truncate => false,
            Rounding::Round => past_half(),
        }
    }

    #[inline]
    pub fn round_f64(self, float: f64) -> f64 {
        match self {
            Rounding::Floor => float.floor(),
            Rounding::Ceiling => float.ceil(),
            Rounding::Truncate => float.trunc(),
            Rounding::Round => float.round_ties_even(),
        }
    }
}

impl Number {
    /// Rounds a real to an integer, and gives what is left over.
    pub fn round(&self, rounding: Rounding) -> Result<(Number, Number)> {
        let whole = match self {
            Number::Single(_) | Number::Double(_) if self.to_f64().abs() < i64::MAX as f64 => {
                Number::from(rounding.round_f64(self.to_f64()) as i64)
            }
            _ => {
                let (top, bottom) = self.to_rational().into_parts();
                rounding.divide_integers(&top, bottom.as_ibig()).0.into()
            }
        };
        let fraction = self.subtract(&whole)?;
        Ok((whole, fraction))
    }

    /// The rounded quotient of two reals, and the remainder.
    pub fn divide_rounding(
        &self,
        divisor: &Number,
        rounding: Rounding,
    ) -> Result<(Number, Number)> {
        if divisor.is_zero() {
            return Err(NumberError::DivisionByZero);
        }
        if let (Number::Integer(a), Number::Integer(b)) = (self, divisor) {
            let (quotient, remainder) = rounding.divide_integers(a, b);
            return Ok((quotient.into(), remainder.into()));
        }
        // As in CLISP, floats are divided first, so `(mod 1.0 0.1)` is 0.0.
        let (quotient, fraction) = self.divide(divisor)?.round(rounding)?;
        Ok((quotient, fraction.multiply(divisor)?))
    }

    /// Like [`Number::divide_rounding`], with the quotient as a float.
    pub fn divide_rounding_to_float(
        &self,
        divisor: &Number,
        rounding: Rounding,
    ) -> Result<(Number, Number)> {
        let (quotient, remainder) = self.divide_rounding(divisor, rounding)?;
        Ok((quotient.to_float(FloatFormat::of_result([self, divisor]))?, remainder))
    }
}
