//! The circular and hyperbolic functions and their inverses.
//!
//! A complex argument, or a real one outside the real domain, goes through the
//! standard's defining formula, which also settles the branch cuts.

use super::elementary::{Elementary, angle};
use super::{FloatFormat, Number, NumberError, Result};

impl Number {
    fn times_i(&self) -> Number {
        let (real, imaginary) = self.parts();
        Number::complex(imaginary.negate(), real.clone())
    }

    fn over_i(&self) -> Number {
        self.times_i().negate()
    }

    fn is_within_one(&self) -> bool {
        self.is_real() && self.compare(&Number::ONE).is_le() && self.compare(&(-1).into()).is_ge()
    }

    /// Evaluates a function that is 0 at 0 and real on the whole real line.
    fn odd_function(&self, real: Elementary, complex: impl FnOnce(&Number) -> Result) -> Result {
        match self {
            _ if self.is_exact_zero() => Ok(Number::ZERO),
            Number::Complex(_) => self.with_extra_precision(complex),
            _ => real.at(self),
        }
    }

    pub fn sin(&self) -> Result {
        self.odd_function(Elementary::Sin, |z| {
            let (x, y) = z.parts();
            Ok(Number::complex(x.sin()?.multiply(&y.cosh()?)?, x.cos()?.multiply(&y.sinh()?)?))
        })
    }

    pub fn cos(&self) -> Result {
        match self {
            _ if self.is_exact_zero() => Ok(Number::ONE),
            Number::Complex(_) => self.with_extra_precision(|z| {
                let (x, y) = z.parts();
                let imaginary = x.sin()?.multiply(&y.sinh()?)?.negate();
                Ok(Number::complex(x.cos()?.multiply(&y.cosh()?)?, imaginary))
            }),
            _ => Elementary::Cos.at(self),
        }
    }

    pub fn tan(&self) -> Result {
        self.odd_function(Elementary::Tan, |z| z.sin()?.divide(&z.cos()?))
    }

    pub fn cis(&self) -> Result {
        self.cos()?.add(&self.sin()?.times_i())
    }

    pub fn sinh(&self) -> Result {
        self.odd_function(Elementary::Sinh, |z| Ok(z.times_i().sin()?.over_i()))
    }

    pub fn cosh(&self) -> Result {
        if self.is_real() && !self.is_exact_zero() {
            Elementary::Cosh.at(self)
        } else {
            self.times_i().cos()
        }
    }

    pub fn tanh(&self) -> Result {
        self.odd_function(Elementary::Tanh, |z| z.sinh()?.divide(&z.cosh()?))
    }

    pub fn asin(&self) -> Result {
        match self {
            _ if self.is_exact_zero() => Ok(Number::ZERO),
            _ if self.is_within_one() => Elementary::Asin.at(self),
            _ => Ok(self.times_i().asinh()?.over_i()),
        }
    }

    pub fn acos(&self) -> Result {
        match self {
            _ if *self == Number::ONE => Ok(Number::ZERO),
            _ if self.is_within_one() => Elementary::Acos.at(self),
            _ if self.is_real() && !self.is_negative() => Ok(self.acosh()?.times_i()),
            _ => self.with_extra_precision(|z| {
                FloatFormat::of_result([z]).pi()?.half()?.subtract(&z.asin()?)
            }),
        }
    }

    pub fn atan(&self) -> Result {
        self.odd_function(Elementary::Atan, |z| Ok(z.times_i().atanh()?.over_i()))
    }

    pub fn asinh(&self) -> Result {
        self.odd_function(Elementary::Asinh, |z| {
            let (x, y) = z.parts();
            if x.is_exact_zero() && y.is_within_one() {
                return Ok(y.asin()?.times_i());
            }
            // In the left half of the plane the sum below would cancel.
            if x.is_negative() || (x.is_zero() && y.is_negative()) {
                return Ok(z.negate().asinh()?.negate());
            }
            z.add(&z.multiply(z)?.add(&Number::ONE)?.sqrt()?)?.ln()
        })
    }

    pub fn acosh(&self) -> Result {
        match self {
            _ if *self == Number::ONE => Ok(Number::ZERO),
            _ if self.is_real() && self.compare(&Number::ONE).is_ge() => Elementary::Acosh.at(self),
            _ if self.is_within_one() => Ok(self.acos()?.times_i()),
            _ => self.with_extra_precision(|z| {
                let above = z.add(&Number::ONE)?.half()?.sqrt()?;
                let below = z.subtract(&Number::ONE)?.half()?.sqrt()?;
                above.add(&below)?.ln()?.multiply(&2.into())
            }),
        }
    }

    pub fn atanh(&self) -> Result {
        match self {
            _ if self.is_exact_zero() => Ok(Number::ZERO),
            _ if self.is_real() && self.abs()?.compare(&Number::ONE).is_eq() => {
                Err(NumberError::DivisionByZero)
            }
            _ if self.is_within_one() => Elementary::Atanh.at(self),
            Number::Complex(z) if z.real.is_exact_zero() => Ok(z.imaginary.atan()?.times_i()),
            _ => self.with_extra_precision(|z| {
                Number::ONE.add(z)?.ln()?.subtract(&Number::ONE.subtract(z)?.ln()?)?.half()
            }),
        }
    }

    /// The angle of the point whose coordinates are the reals `x` and this one.
    pub fn atan2(&self, x: &Number) -> Result {
        if self.is_zero() && x.is_zero() {
            Err(NumberError::DivisionByZero)
        } else if self.is_exact_zero() && !x.is_negative() {
            Ok(Number::ZERO)
        } else {
            angle(self, x)
        }
    }

    pub fn phase(&self) -> Result {
        let (real, imaginary) = self.parts();
        if self.is_zero() { Ok(Number::ZERO) } else { imaginary.atan2(real) }
    }
}
