//! Numeric comparison, which is exact across all types.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use dashu_base::{BitTest, Sign};
use rustc_hash::FxBuildHasher;

use super::Number;

impl Number {
    pub fn is_zero(&self) -> bool {
        match self {
            Number::Integer(integer) => integer.is_zero(),
            Number::Ratio(_) => false,
            Number::Single(float) => *float == 0.0,
            Number::Double(float) => *float == 0.0,
            Number::Long(float) => float.is_zero(),
            Number::Complex(z) => z.real.is_zero() && z.imaginary.is_zero(),
        }
    }

    /// Whether the real part is below zero.
    pub fn is_negative(&self) -> bool {
        match self {
            Number::Integer(integer) => integer.sign() == Sign::Negative,
            Number::Ratio(ratio) => ratio.sign() == Sign::Negative,
            Number::Single(float) => *float < 0.0,
            Number::Double(float) => *float < 0.0,
            Number::Long(float) => float.is_negative(),
            Number::Complex(z) => z.real.is_negative(),
        }
    }

    /// Whether no part is a float.
    pub fn is_exact(&self) -> bool {
        let (real, imaginary) = self.parts();
        real.is_rational() && imaginary.is_rational()
    }

    /// This number as a double, if it is sure to fit without rounding.
    fn as_exact_f64(&self) -> Option<f64> {
        match self {
            Number::Integer(n) if n.bit_len() <= f64::MANTISSA_DIGITS as usize => {
                Some(self.to_f64())
            }
            Number::Single(_) | Number::Double(_) => Some(self.to_f64()),
            _ => None,
        }
    }

    /// Orders two reals.
    pub fn compare(&self, other: &Number) -> Ordering {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => a.cmp(b),
            _ if let (Some((a, b)), Some((c, d))) =
                (self.as_small_fraction(), other.as_small_fraction()) =>
            {
                (a * d).cmp(&(c * b))
            }
            (Number::Ratio(a), Number::Ratio(b)) => a.cmp(b),
            _ => match (self.as_exact_f64(), other.as_exact_f64()) {
                (Some(a), Some(b)) => a.total_cmp(&b),
                _ => self.to_rational().cmp(&other.to_rational()),
            },
        }
    }

    /// Lisp's `=`.
    pub fn numerically_equals(&self, other: &Number) -> bool {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        a.compare(c).is_eq() && b.compare(d).is_eq()
    }

    /// A hash on which numbers that are `=` agree.
    pub fn numeric_hash(&self) -> u64 {
        let (real, imaginary) = self.parts();
        real.real_hash() ^ imaginary.real_hash().rotate_left(17)
    }

    /// The [`numeric_hash`](Self::numeric_hash) of an integer, if a double can hold it.
    #[inline]
    pub fn small_integer_hash(integer: i64) -> Option<u64> {
        (integer.unsigned_abs() < 1 << f64::MANTISSA_DIGITS).then(|| float_hash(integer as f64))
    }

    fn real_hash(&self) -> u64 {
        let nearest = self.to_f64();
        // Large integers that differ only in their low bits round to one double.
        if nearest.abs() >= (1u64 << f64::MANTISSA_DIGITS) as f64 {
            FxBuildHasher.hash_one(self.to_rational())
        } else {
            float_hash(nearest)
        }
    }
}

/// Zero for zero, so that the imaginary part of a real adds nothing.
fn float_hash(float: f64) -> u64 {
    float.to_bits().swap_bytes()
}
