//! Seeded random numbers.
//!
//! Stored transcripts and seeded games depend on the exact sequence, so the
//! generator (SplitMix64) is written here, where no upgrade can change it.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};

use super::Number;
use super::float::times_power_of_two;

/// A generator whose whole state is one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Random {
    pub state: u64,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random { state: seed }
    }

    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// An integer from 0 up to, but not including, a positive `limit`.
    pub fn below(&mut self, limit: u64) -> u64 {
        loop {
            let product = u128::from(self.next_u64()) * u128::from(limit);
            // Rejecting a few low words makes every result equally likely.
            if product as u64 >= limit || product as u64 >= limit.wrapping_neg() % limit {
                return (product >> 64) as u64;
            }
        }
    }

    /// A double from 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn bits(&mut self, count: usize) -> IBig {
        let bytes: Vec<u8> =
            (0..count.div_ceil(64)).flat_map(|_| self.next_u64().to_le_bytes()).collect();
        let mut bits = UBig::from_le_bytes(&bytes);
        bits.clear_high_bits(count);
        bits.into()
    }

    /// A number of the same type as `limit`, a positive integer or float, and below it.
    pub fn number_below(&mut self, limit: &Number) -> Number {
        loop {
            let candidate = match (limit, limit.float_format()) {
                (Number::Integer(limit), _) => self.bits(limit.bit_len()).into(),
                (Number::Single(_) | Number::Double(_), Some(format)) => {
                    Number::from_f64(self.fraction() * limit.to_f64(), format)
                        .unwrap_or(format.zero())
                }
                (_, Some(format)) => {
                    let fraction = times_power_of_two(self.bits(64), -64);
                    format.nearest(&(fraction * limit.to_rational())).unwrap_or(format.zero())
                }
                (_, None) => return Number::ZERO,
            };
            if candidate.compare(limit).is_lt() {
                return candidate;
            }
        }
    }
}
