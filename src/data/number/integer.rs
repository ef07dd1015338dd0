//! Operations on integers alone: divisors, shifts and fields of bits.
//!
//! Negative integers behave as two's complement, with endless ones on the left.

use dashu_base::{BitTest, Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::Result;
use super::arithmetic::check_bits;

pub fn gcd(a: &IBig, b: &IBig) -> IBig {
    if a.is_zero() && b.is_zero() { IBig::ZERO } else { a.gcd(b).into() }
}

pub fn lcm(a: &IBig, b: &IBig) -> Result<IBig> {
    if a.is_zero() || b.is_zero() {
        return Ok(IBig::ZERO);
    }
    let factor = a / gcd(a, b);
    check_bits(factor.bit_len() + b.bit_len())?;
    Ok((factor * b).unsigned_abs().into())
}

/// Shifts left by `count`, or right if that is negative.
pub fn shift(integer: &IBig, count: &IBig) -> Result<IBig> {
    let distance = usize::try_from(count.unsigned_abs()).unwrap_or(usize::MAX);
    if count.sign() == Sign::Negative {
        Ok(shift_right(integer, distance))
    } else {
        shift_left(integer, distance)
    }
}

fn shift_left(integer: &IBig, distance: usize) -> Result<IBig> {
    if integer.is_zero() {
        return Ok(IBig::ZERO);
    }
    check_bits(integer.bit_len().saturating_add(distance))?;
    Ok(integer << distance)
}

fn shift_right(integer: &IBig, distance: usize) -> IBig {
    integer >> distance.min(integer.bit_len())
}

/// The bits that differ from the sign.
fn significant_bits(integer: &IBig) -> UBig {
    if integer.sign() == Sign::Negative {
        (!integer).unsigned_abs()
    } else {
        integer.unsigned_abs()
    }
}

/// Lisp's `integer-length`.
pub fn length(integer: &IBig) -> usize {
    significant_bits(integer).bit_len()
}

/// Lisp's `logcount`.
pub fn count_bits(integer: &IBig) -> usize {
    significant_bits(integer).count_ones()
}

/// Lisp's `logbitp`.
pub fn test_bit(integer: &IBig, index: usize) -> bool {
    shift_right(integer, index).bit(0)
}

/// Combines bits by a truth table, numbered as CLISP numbers the `boole-` constants.
pub fn boole(table: u8, a: &IBig, b: &IBig) -> IBig {
    let rows = [!a & !b, a & !b, !a & b, a & b];
    let chosen = rows.into_iter().enumerate().filter(|(row, _)| table >> row & 1 == 1);
    chosen.fold(IBig::ZERO, |result, (_, bits)| result | bits)
}

/// A run of bits, as made by Lisp's `byte`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub size: usize,
    pub position: usize,
}

impl Field {
    /// Lisp's `ldb`.
    pub fn load(self, integer: &IBig) -> Result<IBig> {
        let shifted = shift_right(integer, self.position);
        if shifted.sign() == Sign::Positive && shifted.bit_len() <= self.size {
            return Ok(shifted);
        }
        check_bits(self.size)?;
        Ok(shifted & IBig::from(UBig::ones(self.size)))
    }

    /// Lisp's `mask-field`.
    pub fn mask(self, integer: &IBig) -> Result<IBig> {
        shift_left(&self.load(integer)?, self.position)
    }

    /// Lisp's `deposit-field`.
    pub fn merge(self, new: &IBig, integer: &IBig) -> Result<IBig> {
        Ok(integer ^ self.mask(&(new ^ integer))?)
    }

    /// Lisp's `dpb`.
    pub fn deposit(self, new: &IBig, integer: &IBig) -> Result<IBig> {
        self.merge(&shift_left(new, self.position)?, integer)
    }
}
