//! Short bignums, which live among the conses so that making one costs no more than a cons does.
//!
//! One is a header, whose kind is its sign, and then its digits, of which the highest may be zeros.
//! A longer one is a foreign object, since it would cost too much to copy for each use.

use std::cmp::Ordering;
use std::slice;

use dashu_base::Sign;
use dashu_int::{IBig, UBig, Word};

use super::object::{Header, Kind};
use super::value::tag;
use super::{Heap, Value};
use crate::data::number::digits::{self, Digits};

const MOST_DIGITS: usize = 64;
const FIXNUM_DIGITS: usize = (u64::BITS / Word::BITS) as usize;

impl Value {
    #[inline(always)]
    pub fn as_short_bignum(&self) -> Option<Digits<'_>> {
        let words = self.words(tag::NUMBER)?;
        // SAFETY: a number that is not a double has this many digits, which never change.
        unsafe {
            let header = Some(Header(*words)).filter(|header| !header.is(Kind::Double))?;
            let digits = slice::from_raw_parts(words.add(1).cast(), header.length());
            Some(Digits::new(header.is(Kind::NegativeBignum), digits))
        }
    }

    /// Of a short bignum, or of a fixnum, whose digits are put in the `buffer`.
    #[inline(always)]
    fn digits<'a>(&'a self, buffer: &'a mut [Word; FIXNUM_DIGITS]) -> Option<Digits<'a>> {
        let Some(integer) = self.as_fixnum() else { return self.as_short_bignum() };
        let digit = |index: usize| (integer.unsigned_abs() >> (index as u32 * Word::BITS)) as Word;
        *buffer = std::array::from_fn(digit);
        Some(Digits::new(integer < 0, buffer))
    }

    /// An integer that fits, as a bitboard or the state of a random number generator does.
    #[inline]
    pub fn as_i128(self) -> Option<i128> {
        self.digits(&mut Default::default())?.to_i128()
    }

    /// `None` unless both are fixnums or short bignums.
    #[inline]
    pub fn compare_short_integers(self, other: Value) -> Option<Ordering> {
        with_digits(self, other, |a, b| Some(a.compare(b)))
    }
}

#[inline(always)]
fn with_digits<T>(a: Value, b: Value, work: impl FnOnce(Digits, Digits) -> Option<T>) -> Option<T> {
    work(a.digits(&mut Default::default())?, b.digits(&mut Default::default())?)
}

impl From<Digits<'_>> for IBig {
    #[inline]
    fn from(digits: Digits) -> IBig {
        IBig::from_parts(Sign::from(digits.is_negative), UBig::from_words(digits.words))
    }
}

/// Each of these gives `None` unless its operands and its result are fixnums or short bignums.
impl Heap {
    #[inline]
    pub(super) fn short_integer(&self, integer: &IBig) -> Option<Value> {
        if let Some(fixnum) = i64::try_from(integer).ok().and_then(Value::checked_fixnum) {
            return Some(fixnum);
        }
        let (sign, words) = integer.as_sign_words();
        self.integer_from(sign == Sign::Negative, words.len(), |room| room.copy_from_slice(words))
    }

    pub fn integer_of_i128(&self, integer: i128) -> Option<Value> {
        self.integer_from(integer < 0, (i128::BITS / Word::BITS) as usize, |room| {
            for (digit, shift) in room.iter_mut().zip((0..).step_by(Word::BITS as usize)) {
                *digit = (integer.unsigned_abs() >> shift) as Word;
            }
        })
    }

    pub fn short_sum(&self, a: Value, b: Value) -> Option<Value> {
        with_digits(a, b, |a, b| self.add_digits(a, b))
    }

    pub fn short_difference(&self, a: Value, b: Value) -> Option<Value> {
        with_digits(a, b, |a, b| self.add_digits(a, Digits { is_negative: !b.is_negative, ..b }))
    }

    pub fn short_product(&self, a: Value, b: Value) -> Option<Value> {
        with_digits(a, b, |a, b| {
            let (longer, shorter) = if a.words.len() < b.words.len() { (b, a) } else { (a, b) };
            if shorter.words.is_empty() {
                return Some(Value::fixnum(0));
            }
            let length = a.words.len() + b.words.len();
            self.integer_from(a.is_negative != b.is_negative, length, |room| {
                digits::multiply(longer.words, shorter.words, room)
            })
        })
    }

    #[inline(always)]
    fn add_digits(&self, a: Digits, b: Digits) -> Option<Value> {
        let (larger, smaller) = if a.compare_magnitudes(b).is_lt() { (b, a) } else { (a, b) };
        self.integer_from(larger.is_negative, larger.words.len() + 1, |room| {
            digits::add(larger, smaller, room)
        })
    }

    /// The integer whose `length` digits, of which there is at least one, `fill` writes.
    #[inline(always)]
    fn integer_from(
        &self,
        is_negative: bool,
        length: usize,
        fill: impl FnOnce(&mut [Word]),
    ) -> Option<Value> {
        if length > MOST_DIGITS {
            return None;
        }
        let kind = if is_negative { Kind::NegativeBignum } else { Kind::PositiveBignum };
        // SAFETY: a bignum holds digits, and nothing else has seen this one.
        let (start, room) = unsafe {
            let start = self.object::<Word>(kind, length, |_| 0).address();
            (start, slice::from_raw_parts_mut(start.add(1).cast(), length))
        };
        fill(room);
        let integer = Digits::new(is_negative, room).to_i128();
        let fixnum = integer.and_then(|integer| Value::checked_fixnum(integer.try_into().ok()?));
        Some(fixnum.unwrap_or(Value::pointer(start, tag::NUMBER)))
    }
}
