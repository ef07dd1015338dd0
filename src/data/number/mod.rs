//! Lisp numbers and their arithmetic, with no knowledge of the heap.
//!
//! Where the standard leaves a choice the results are CLISP's:
//!
//! - An answer that can be exact is: `(sqrt 4)` is 2 and `(* 0 1.5)` is 0.
//! - When two float formats meet, the less precise one wins.
//! - There are no infinities, NaNs, subnormals or negative zeros.
//! - The two parts of a complex may be of different types.

mod arithmetic;
mod compare;
pub mod digits;
mod elementary;
mod exponential;
mod float;
pub mod integer;
mod long_float;
mod parse;
mod random;
mod rounding;
#[cfg(test)]
mod tests;
mod text;
mod trigonometry;

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use dashu_base::BitTest;
use dashu_int::IBig;
use dashu_ratio::RBig;

pub use exponential::by_squaring;
pub use float::FloatFormat;
pub use long_float::LongFloat;
pub use parse::{parse, parse_digits};
pub use random::Random;
pub use rounding::Rounding;

/// The longest integer, about five million decimal digits. The limit keeps every single operation
/// short enough to wait for. It is lower in a browser, which has no thread to leave a long one to.
pub const MAX_INTEGER_BITS: usize = if crate::host::IS_IN_BROWSER { 1 << 20 } else { 1 << 24 };

/// A number in normal form. `==` and `Hash` mean `eql`.
#[derive(Clone, Debug)]
pub enum Number {
    Integer(IBig),
    /// The denominator is never 1.
    Ratio(RBig),
    /// Normal or positive zero. Short floats are single floats.
    Single(f32),
    /// Normal or positive zero.
    Double(f64),
    Long(LongFloat),
    Complex(Box<Complex>),
}

/// Both parts are real, and `imaginary` is not the integer 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Complex {
    pub real: Number,
    pub imaginary: Number,
}

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("division by zero")]
    DivisionByZero,
    #[error("floating point overflow")]
    Overflow,
    #[error("floating point underflow")]
    Underflow,
    #[error("the result is too large: an integer can have at most {MAX_INTEGER_BITS} bits")]
    TooLarge,
}

pub type Result<T = Number> = std::result::Result<T, NumberError>;

impl Number {
    pub const ZERO: Number = Number::Integer(IBig::ZERO);
    pub const ONE: Number = Number::Integer(IBig::ONE);

    pub fn as_integer(&self) -> Option<&IBig> {
        if let Number::Integer(integer) = self { Some(integer) } else { None }
    }

    /// Makes a complex from two reals, or returns `real` if `imaginary` is an exact zero.
    pub fn complex(real: Number, imaginary: Number) -> Number {
        if imaginary.is_exact_zero() {
            real
        } else {
            Number::Complex(Box::new(Complex { real, imaginary }))
        }
    }

    /// The real and the imaginary part.
    pub fn parts(&self) -> (&Number, &Number) {
        static ZERO: Number = Number::ZERO;
        match self {
            Number::Complex(complex) => (&complex.real, &complex.imaginary),
            real => (real, &ZERO),
        }
    }

    pub fn is_real(&self) -> bool {
        !matches!(self, Number::Complex(_))
    }

    pub fn is_rational(&self) -> bool {
        matches!(self, Number::Integer(_) | Number::Ratio(_))
    }

    pub fn is_exact_zero(&self) -> bool {
        matches!(self, Number::Integer(integer) if integer.is_zero())
    }

    /// Of the numerator and the denominator together, if it is rational.
    pub fn bit_count(&self) -> usize {
        match self {
            Number::Integer(integer) => integer.bit_len(),
            Number::Ratio(ratio) => ratio.numerator().bit_len() + ratio.denominator().bit_len(),
            _ => 0,
        }
    }

    /// The memory that this number owns beyond its own size.
    #[inline]
    pub fn owned_bytes(&self) -> usize {
        match self {
            Number::Integer(integer) => size_of_val(integer.as_sign_words().1),
            Number::Ratio(ratio) => {
                size_of_val(ratio.numerator().as_sign_words().1)
                    + size_of_val(ratio.denominator().as_words())
            }
            Number::Single(_) | Number::Double(_) | Number::Long(_) => 0,
            Number::Complex(complex) => {
                size_of::<Complex>() + complex.real.owned_bytes() + complex.imaginary.owned_bytes()
            }
        }
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Number {
        Number::Integer(integer.into())
    }
}

impl From<IBig> for Number {
    fn from(integer: IBig) -> Number {
        Number::Integer(integer)
    }
}

impl From<RBig> for Number {
    fn from(ratio: RBig) -> Number {
        if ratio.is_int() { Number::Integer(ratio.into_parts().0) } else { Number::Ratio(ratio) }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        match (self, other) {
            (Number::Integer(a), Number::Integer(b)) => a == b,
            (Number::Ratio(a), Number::Ratio(b)) => a == b,
            (Number::Single(a), Number::Single(b)) => a.to_bits() == b.to_bits(),
            (Number::Double(a), Number::Double(b)) => a.to_bits() == b.to_bits(),
            (Number::Long(a), Number::Long(b)) => a == b,
            (Number::Complex(a), Number::Complex(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(self).hash(state);
        match self {
            Number::Integer(integer) => integer.hash(state),
            Number::Ratio(ratio) => ratio.hash(state),
            Number::Single(float) => float.to_bits().hash(state),
            Number::Double(float) => float.to_bits().hash(state),
            Number::Long(float) => float.hash(state),
            Number::Complex(complex) => complex.hash(state),
        }
    }
}
