//! Numbers as text, the way CLISP prints them.

use dashu_base::{Abs, BitTest};
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::parse::power_of_ten;
use super::{FloatFormat, Number};

/// The magnitude of a float as `0.DIGITS * 10^exponent`.
#[derive(Debug, PartialEq, Eq)]
pub struct Decimal {
    /// The fewest digits that read back as the same float. Only zero, `"0"`, starts or ends with 0.
    pub digits: String,
    /// Zero has the exponent 1.
    pub exponent: i32,
}

impl Decimal {
    /// Takes apart Rust's `{:e}` form of a float.
    fn from_scientific(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        Decimal { digits: mantissa.replace('.', ""), exponent: exponent.parse().unwrap_or(0) + 1 }
    }

    fn value(&self) -> Option<RBig> {
        let digits: IBig = self.digits.parse().ok()?;
        Some(power_of_ten(i64::from(self.exponent) - self.digits.len() as i64) * digits)
    }

    /// Tries ever finer powers of ten until a multiple of one rounds to `float`.
    fn by_search(float: &Number) -> Decimal {
        let exact = float.to_rational().abs();
        let (low, high) = float.rounding_interval();
        let is_even = !float.decode_float().0.bit(0);
        let bits = exact.numerator().bit_len() as f64 - exact.denominator().bit_len() as f64;
        let mut power = (bits * std::f64::consts::LOG10_2) as i64 + 2;
        loop {
            let unit = power_of_ten(power);
            let multiple = (&exact / &unit).round();
            let candidate = unit * &multiple;
            if low < candidate && (candidate < high || (candidate == high && is_even)) {
                let digits = multiple.to_string();
                let exponent = power as i32 + digits.len() as i32;
                return Decimal { digits: digits.trim_end_matches('0').into(), exponent };
            }
            power -= 1;
        }
    }
}

fn integer_text(integer: &IBig, radix: u32) -> String {
    format!("{:#}", integer.in_radix(radix as _))
}

impl Number {
    /// The shortest decimal form of a float's magnitude. Other reals are taken as doubles.
    pub fn shortest_decimal(&self) -> Decimal {
        let decimal = match self {
            Number::Single(float) => Decimal::from_scientific(&format!("{:e}", float.abs())),
            Number::Long(float) if !float.is_zero() => return Decimal::by_search(self),
            _ => Decimal::from_scientific(&format!("{:e}", self.to_f64().abs())),
        };
        // Rust may choose the point halfway down to the previous float, which CLISP never does.
        // Only floats that are more than 1 apart have so short a halfway point.
        if self.decode_float().1 > 0 && decimal.value() == Some(self.rounding_interval().0) {
            return Decimal::by_search(self);
        }
        decimal
    }

    /// The printed form: rationals in `radix` (2 to 36) with no prefix, and floats
    /// with an exponent marker unless they have the `default` format.
    pub fn to_text(&self, radix: u32, default: FloatFormat) -> String {
        match self {
            Number::Integer(integer) => integer_text(integer, radix),
            Number::Ratio(ratio) => {
                let denominator = integer_text(ratio.denominator().as_ibig(), radix);
                format!("{}/{denominator}", integer_text(ratio.numerator(), radix))
            }
            Number::Complex(z) => {
                format!(
                    "#C({} {})",
                    z.real.to_text(radix, default),
                    z.imaginary.to_text(radix, default)
                )
            }
            _ => self.float_text(default),
        }
    }

    fn float_text(&self, default: FloatFormat) -> String {
        let Decimal { digits, exponent } = self.shortest_decimal();
        let sign = if self.is_negative() { "-" } else { "" };
        let marker = self
            .float_format()
            .filter(|&format| format != default)
            .map(FloatFormat::exponent_marker);
        // From 0.001 up to ten million there is no exponent.
        if (-2..=7).contains(&exponent) {
            let suffix = marker.map(|marker| format!("{marker}0")).unwrap_or_default();
            format!("{sign}{}{suffix}", with_point(&digits, exponent))
        } else {
            format!("{sign}{}{}{}", with_point(&digits, 1), marker.unwrap_or('E'), exponent - 1)
        }
    }
}

/// Puts a point after `position` digits, with zeros so that each side has a digit.
fn with_point(digits: &str, position: i32) -> String {
    let distance = position.unsigned_abs() as usize;
    if position <= 0 {
        format!("0.{}{digits}", "0".repeat(distance))
    } else if distance >= digits.len() {
        format!("{digits:0<distance$}.0")
    } else {
        format!("{}.{}", &digits[..distance], &digits[distance..])
    }
}
