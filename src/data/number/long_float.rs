//! Long floats, which exist because `pi` is one in CLISP.
//!
//! They are rare, so they have no arithmetic of their own: an operation is done
//! on exact rationals and then rounded.

use dashu_base::{BitTest, Sign, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::{NumberError, Result};

/// `significand * 2^exponent`, where the significand is zero or has its top bit set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LongFloat {
    negative: bool,
    significand: u64,
    exponent: i32,
}

impl LongFloat {
    pub const PRECISION: usize = 64;
    /// The range of the x87 extended format.
    const MIN_EXPONENT: i32 = -16445;
    const MAX_EXPONENT: i32 = 16320;

    pub const PI: LongFloat = LongFloat::positive(0xC90F_DAA2_2168_C235, -62);
    pub const MOST_POSITIVE: LongFloat = LongFloat::positive(u64::MAX, Self::MAX_EXPONENT);
    pub const LEAST_POSITIVE: LongFloat = LongFloat::positive(1 << 63, Self::MIN_EXPONENT);

    const fn positive(significand: u64, exponent: i32) -> LongFloat {
        LongFloat { negative: false, significand, exponent }
    }

    /// The long float nearest to `exact`, with ties going to the even one.
    pub fn nearest(exact: &RBig) -> Result<LongFloat> {
        if exact.is_zero() {
            return Ok(LongFloat::default());
        }
        let magnitude = exact.numerator().unsigned_abs();
        let scale = magnitude.bit_len() as i64 - exact.denominator().bit_len() as i64;
        // The lengths give the exponent to within one, and rounding up may add another.
        let mut exponent = scale - Self::PRECISION as i64;
        let significand = loop {
            let (top, bottom) = (magnitude.as_ibig(), exact.denominator().as_ibig());
            let top = top << (-exponent).max(0) as usize;
            let bottom = bottom << exponent.max(0) as usize;
            match u64::try_from(round_to_even(&top, &bottom)) {
                Ok(significand) => break significand,
                Err(_) => exponent += 1,
            }
        };
        if exponent > Self::MAX_EXPONENT.into() {
            return Err(NumberError::Overflow);
        }
        if exponent < Self::MIN_EXPONENT.into() {
            return Err(NumberError::Underflow);
        }
        let negative = exact.sign() == Sign::Negative;
        Ok(LongFloat { negative, significand, exponent: exponent as i32 })
    }

    /// The signed significand and the exponent.
    pub fn decode(self) -> (IBig, i32) {
        (Sign::from(self.negative) * IBig::from(self.significand), self.exponent)
    }

    pub fn is_zero(self) -> bool {
        self.significand == 0
    }

    pub fn is_negative(self) -> bool {
        self.negative
    }

    pub fn negated(self) -> LongFloat {
        LongFloat { negative: !self.negative && !self.is_zero(), ..self }
    }
}

/// Divides two positive integers.
fn round_to_even(dividend: &IBig, divisor: &IBig) -> IBig {
    let quotient = dividend / divisor;
    let twice_remainder = (dividend % divisor) << 1;
    if twice_remainder > *divisor || (twice_remainder == *divisor && quotient.bit(0)) {
        quotient + 1
    } else {
        quotient
    }
}
