//! Adding, multiplying and comparing short integers as runs of words, with nothing allocated.
//!
//! These are the methods of school, in base 2^64 or, in a browser, 2^32. Hash codes, bitboards and
//! random number generators need little else. Every other operation is `dashu`'s.

use std::cmp::Ordering;

use dashu_int::{DoubleWord, Word};

/// An integer as a sign and digits, the lowest first. The highest is not zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Digits<'a> {
    pub is_negative: bool,
    pub words: &'a [Word],
}

impl<'a> Digits<'a> {
    #[inline(always)]
    pub fn new(is_negative: bool, mut words: &'a [Word]) -> Digits<'a> {
        while let [lower @ .., 0] = words {
            words = lower;
        }
        Digits { is_negative, words }
    }

    #[inline(always)]
    pub fn to_i128(self) -> Option<i128> {
        let words = Some(self.words).filter(|words| size_of_val(*words) <= size_of::<i128>())?;
        let magnitude = words.iter().rfold(0, |high, low| high << Word::BITS | u128::from(*low));
        let magnitude = i128::try_from(magnitude).ok()?;
        Some(if self.is_negative { -magnitude } else { magnitude })
    }

    #[inline]
    pub fn compare(self, other: Digits) -> Ordering {
        match (self.is_negative, other.is_negative) {
            (false, false) => self.compare_magnitudes(other),
            (true, true) => other.compare_magnitudes(self),
            (mine, theirs) => theirs.cmp(&mine),
        }
    }

    #[inline]
    pub fn compare_magnitudes(self, other: Digits) -> Ordering {
        let by_digits = || self.words.iter().rev().cmp(other.words.iter().rev());
        self.words.len().cmp(&other.words.len()).then_with(by_digits)
    }
}

/// Fills `result`, which has one word more than `larger`, with the sum of the two magnitudes or, if
/// the signs differ, with their difference.
#[inline]
pub fn add(larger: Digits, smaller: Digits, result: &mut [Word]) {
    let step = match larger.is_negative == smaller.is_negative {
        true => Word::carrying_add,
        false => Word::borrowing_sub,
    };
    let mut carry = false;
    for (index, (digit, word)) in result.iter_mut().zip(larger.words).enumerate() {
        (*digit, carry) = step(*word, smaller.words.get(index).copied().unwrap_or(0), carry);
    }
    result[larger.words.len()] = carry.into();
}

/// Fills `result`, which has as many words as both together, with the product of two magnitudes.
/// Neither is zero.
#[inline]
pub fn multiply(longer: &[Word], shorter: &[Word], result: &mut [Word]) {
    for (row, factor) in shorter.iter().enumerate() {
        let mut carry = 0;
        for (digit, word) in result[row..].iter_mut().zip(longer) {
            let earlier = if row == 0 { 0 } else { *digit };
            let total = DoubleWord::from(*word) * DoubleWord::from(*factor)
                + DoubleWord::from(earlier)
                + DoubleWord::from(carry);
            (*digit, carry) = (total as Word, (total >> Word::BITS) as Word);
        }
        result[row + longer.len()] = carry;
    }
}
