//! The syntax of numbers.

use dashu_base::Sign;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use nom::bytes::complete::take_while1;
use nom::character::complete::{char, digit0, digit1, one_of};
use nom::combinator::{all_consuming, opt, recognize};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::arithmetic::check_bits;
use super::{FloatFormat, Number, NumberError, Result};

/// No format reaches this power of ten.
const HOPELESS_EXPONENT: i64 = 5000;

/// Reads a whole token as a number, or gives `None` if it has another syntax.
///
/// Rationals are in `radix`. A float without an exponent marker, or with `e`, has the `default`
/// format.
pub fn parse(token: &str, radix: u32, default: FloatFormat) -> Result<Option<Number>> {
    let Ok((unsigned, sign)) = sign(token) else { return Ok(None) };
    let digits = || take_while1::<_, _, ()>(|c: char| c.is_digit(radix));
    let rational = all_consuming((digits(), opt(preceded(char('/'), digits())))).parse(unsigned);
    let magnitude = if let Ok((_, (numerator, denominator))) = rational {
        let numerator = Number::from(parse_digits(numerator, radix)?);
        match denominator {
            Some(denominator) => numerator.divide(&parse_digits(denominator, radix)?.into())?,
            None => numerator,
        }
    } else if let Ok((_, digits)) = decimal_integer(unsigned) {
        parse_digits(digits, 10)?.into()
    } else if let Some(float) = FloatSyntax::recognise(unsigned) {
        float.value(default)?
    } else {
        return Ok(None);
    };
    Ok(Some(if sign == Sign::Negative { magnitude.negate() } else { magnitude }))
}

/// The value of a run of digits that are all valid in `radix`.
pub fn parse_digits(digits: &str, radix: u32) -> Result<IBig> {
    check_bits(digits.len().saturating_mul(radix.ilog2() as usize))?;
    Ok(UBig::from_str_radix(digits, radix).unwrap_or_default().into())
}

fn sign(input: &str) -> IResult<&str, Sign, ()> {
    opt(one_of("+-")).map(|sign| Sign::from(sign == Some('-'))).parse(input)
}

fn decimal_integer(input: &str) -> IResult<&str, &str, ()> {
    all_consuming(terminated(digit1, char('.'))).parse(input)
}

/// The pieces of an unsigned float.
struct FloatSyntax<'a> {
    whole: &'a str,
    fraction: &'a str,
    marker: char,
    exponent: &'a str,
}

impl FloatSyntax<'_> {
    fn recognise(input: &str) -> Option<FloatSyntax<'_>> {
        let exponent = (one_of("esfdlESFDL"), recognize((sign, digit1)));
        let mut float = all_consuming((digit0, opt(preceded(char('.'), digit0)), opt(exponent)));
        let (_, (whole, fraction, exponent)) = float.parse(input).ok()?;
        let fraction = fraction.unwrap_or("");
        let is_float = !fraction.is_empty() || (!whole.is_empty() && exponent.is_some());
        let (marker, exponent) = exponent.unwrap_or(('e', "0"));
        is_float.then_some(FloatSyntax { whole, fraction, marker, exponent })
    }

    fn value(&self, default: FloatFormat) -> Result {
        let format = match self.marker.to_ascii_lowercase() {
            's' | 'f' => FloatFormat::Single,
            'd' => FloatFormat::Double,
            'l' => FloatFormat::Long,
            _ => default,
        };
        let digits = [self.whole, self.fraction].concat();
        let digits = digits.trim_start_matches('0');
        if digits.is_empty() {
            return Ok(format.zero());
        }
        let extreme = if self.exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let exponent =
            i64::from(self.exponent.parse().unwrap_or(extreme)) - self.fraction.len() as i64;
        match exponent + digits.len() as i64 {
            HOPELESS_EXPONENT.. => Err(NumberError::Overflow),
            scale if scale < -HOPELESS_EXPONENT => Err(NumberError::Underflow),
            _ => format.nearest(&(RBig::from(parse_digits(digits, 10)?) * power_of_ten(exponent))),
        }
    }
}

pub(super) fn power_of_ten(exponent: i64) -> RBig {
    let power = RBig::from(UBig::from(10u8).pow(exponent.unsigned_abs() as usize));
    if exponent < 0 { RBig::ONE / power } else { power }
}
