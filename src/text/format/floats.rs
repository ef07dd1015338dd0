//! `~F`, `~E`, `~G` and `~$`.

use dashu_base::{DivRem, PowerOfTwo, UnsignedAbs};
use dashu_int::UBig;

use super::{Call, Formatter};
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::data::number::{FloatFormat, Number};
use crate::text::printer::Settings;

/// The largest width, number of digits or scale. It keeps the arithmetic small.
const LARGEST_PARAMETER: i64 = 10_000;

/// A magnitude in digits. Either side of the point may be empty.
struct Digits {
    whole: String,
    fraction: String,
}

impl Digits {
    /// The magnitude of `float * 10^scale`, with `places` digits after the point. Without
    /// `places` it has the digits that it needs, as far as they fit in `width`.
    fn of(
        float: &Number,
        scale: i64,
        places: Option<i64>,
        width: Option<i64>,
        least_places: Option<i64>,
    ) -> Digits {
        let (mut whole, mut fraction) = (String::new(), String::new());
        if !float.is_zero() {
            let cutoff = |position: i64| {
                let fitting = width.map(|width| 1 + position.max(0) - width.max(2));
                let cutoff = places.map(|places| -places).or(fitting)?;
                Some(least_places.map_or(cutoff, |least| cutoff.min(-least)))
            };
            let (digits, point) = Remainder::of(float, scale).digits(cutoff);
            let zeros = |count: i64| "0".repeat(count.max(0) as usize);
            whole = zeros(-point) + &digits + &zeros(point - digits.len() as i64);
            fraction = whole.split_off(point.max(0) as usize);
        }
        let wanted = places.max(least_places.filter(|_| float.is_zero())).unwrap_or(0);
        // Of a zero, CLISP gives only the places that fit.
        let wanted =
            width.filter(|_| float.is_zero()).map_or(wanted, |width| wanted.min(width - 1));
        fraction += &"0".repeat((wanted - fraction.len() as i64).max(0) as usize);
        Digits { whole, fraction }
    }

    fn width(&self) -> i64 {
        (self.whole.len() + 1 + self.fraction.len()) as i64
    }

    /// The text, with a zero on an empty side of the point where there is room.
    fn text(&self, mut room: i64, wants_fraction: bool) -> String {
        let mut or_zero = |digits: &str, wanted: bool| {
            let adds_zero = wanted && digits.is_empty() && room > self.width();
            room -= i64::from(adds_zero);
            if adds_zero { "0".to_owned() } else { digits.to_owned() }
        };
        format!("{}.{}", or_zero(&self.whole, true), or_zero(&self.fraction, wants_fraction))
    }
}

/// What is left to print of a float, by Steele and White's method, which CLISP uses too. The
/// value is `numerator / denominator`, and may be off by half of `below` or of `above`.
struct Remainder {
    numerator: UBig,
    denominator: UBig,
    below: UBig,
    above: UBig,
}

impl Remainder {
    fn of(float: &Number, scale: i64) -> Remainder {
        let (significand, exponent) = float.decode_float();
        let significand = significand.unsigned_abs();
        // Below a power of two, floats are twice as dense.
        let uneven = usize::from(significand.is_power_of_two());
        let unit = |twos: i32, tens: i64| {
            UBig::from(10u8).pow(tens.max(0) as usize) << twos.max(0) as usize
        };
        let (below, denominator) = (unit(exponent, scale), unit(-exponent, -scale) << uneven);
        let above = &below << uneven;
        Remainder { numerator: significand * &above, denominator, below, above }
    }

    fn shift_left(&mut self) {
        for part in [&mut self.numerator, &mut self.below, &mut self.above] {
            *part *= 10u8;
        }
    }

    /// Compares the most that the value may be with one.
    fn reach(&self) -> std::cmp::Ordering {
        (&self.numerator * 2u8 + &self.above).cmp(&(&self.denominator * 2u8))
    }

    /// The digits, and how many of them come before the point. Given the latter, `cutoff`
    /// gives the power of ten of the last digit that is wanted.
    fn digits(mut self, cutoff: impl Fn(i64) -> Option<i64>) -> (String, i64) {
        let (mut point, mut may_tie) = (0, false);
        while &self.numerator * 10u8 < self.denominator {
            self.shift_left();
            point -= 1;
        }
        let last = loop {
            while self.reach().is_ge() {
                self.denominator *= 10u8;
                point += 1;
            }
            let Some(last) = cutoff(point) else { break i64::MIN };
            let power = UBig::from(10u8).pow(last.abs_diff(point) as usize);
            let unit = if last >= point {
                &self.denominator * power
            } else {
                (&self.denominator + &power - 1u8) / power
            };
            may_tie = true;
            (self.below, self.above) = (self.below.max(unit.clone()), self.above.max(unit));
            if self.reach().is_lt() {
                break last;
            }
        };
        let mut digits = String::new();
        for _ in last..point {
            self.shift_left();
            let digit;
            (digit, self.numerator) = (&self.numerator).div_rem(&self.denominator);
            let twice = &self.numerator * 2u8;
            let (may_fall, may_rise) =
                (twice < self.below, self.reach().is_gt() || (may_tie && self.reach().is_eq()));
            let rises = may_rise && (!may_fall || twice > self.denominator);
            digits += &(digit + u8::from(rises)).to_string();
            if may_fall || may_rise {
                break;
            }
        }
        (digits, point)
    }
}

/// The float as a mantissa from 0.1 up to 1, and a power of ten. The mantissa is rounded to
/// the float's own precision, because that shows in what CLISP prints.
fn normalized(float: &Number) -> Result<(Number, i64)> {
    let Some(format) = float.float_format().filter(|_| !float.is_zero()) else {
        return Ok((float.clone(), 0));
    };
    let power = float.shortest_decimal().exponent;
    let unit = Number::Integer(10.into()).expt(&Number::Integer(power.into()))?;
    let mantissa = format.nearest(&(float.abs()?.to_rational() / unit.to_rational()))?;
    Ok((mantissa, power.into()))
}

/// What `~F` and `~E` share.
#[derive(Clone, Copy)]
struct Field<'a> {
    float: &'a Number,
    sign: &'static str,
    width: Option<i64>,
    places: Option<i64>,
    overflow: Option<char>,
    pad: char,
}

impl Field<'_> {
    fn room(&self, taken: usize) -> Option<i64> {
        self.width.map(|width| width - (self.sign.len() + taken) as i64)
    }
}

impl Call<'_> {
    fn modest(&self, index: usize) -> Result<Option<i64>> {
        match self.integer(index)? {
            Some(integer) if integer.abs() > LARGEST_PARAMETER => {
                Err(self.mistake("has a parameter that is too large"))
            }
            integer => Ok(integer),
        }
    }
}

impl Formatter<'_> {
    pub(super) fn float(&mut self, call: &Call, object: Value) -> Result<()> {
        let letter = call.directive.letter;
        let Some(real) = object.as_number().filter(|number| number.is_real()) else {
            return self.stand_in(
                object,
                10,
                ' ',
                call.count(if letter == '$' { 2 } else { 0 }, 0)?,
            );
        };
        let format = real.float_format().unwrap_or(Settings::current(self.vm, None)?.float_format);
        let float = &real.to_float(format).or_else(|_| real.to_float(FloatFormat::Long))?;
        if i64::from(float.shortest_decimal().exponent).abs() > LARGEST_PARAMETER {
            return self.stand_in(object, 10, ' ', 0);
        }
        let sign = match call.directive.at {
            _ if float.is_negative() => "-",
            true => "+",
            false => "",
        };
        if letter == '$' {
            return self.monetary(call, float, sign);
        }
        let extra = usize::from(letter != 'F');
        let (overflow, pad) = (call.character(3 + extra)?, call.pad_character(4 + extra)?);
        let field =
            Field { float, sign, width: call.modest(0)?, places: call.modest(1)?, overflow, pad };
        match letter {
            'F' => self.fixed(field, call.modest(2)?.unwrap_or(0)),
            'E' => self.exponential(call, field),
            _ => self.general(call, field),
        }
    }

    fn fill(&mut self, field: Field, number: &str, overflows: bool) -> Result<()> {
        let (text, width) =
            (format!("{}{number}", field.sign), field.width.unwrap_or(0).max(0) as usize);
        match field.overflow.filter(|_| field.width.is_some()) {
            Some(overflow) if overflows || text.chars().count() > width => {
                self.repeat(overflow, width)
            }
            _ => self.right_aligned(&text, field.pad, width),
        }
    }

    fn fixed(&mut self, field: Field, scale: i64) -> Result<()> {
        let digits = Digits::of(field.float, scale, field.places, field.room(0), Some(0));
        self.fill(
            field,
            &digits.text(field.room(0).unwrap_or(i64::MAX), field.places != Some(0)),
            false,
        )
    }

    fn exponential(&mut self, call: &Call, field: Field) -> Result<()> {
        let (exponent_width, scale) = (call.modest(2)?, call.modest(3)?.unwrap_or(1));
        let (mantissa, magnitude) = normalized(field.float)?;
        let mut exponent = if field.float.is_zero() { 0 } else { magnitude - scale };
        let default = Settings::current(self.vm, None)?.float_format;
        let own_marker = field
            .float
            .float_format()
            .filter(|format| *format != default)
            .map(FloatFormat::exponent_marker);
        let marker = call.character(6)?.or(own_marker).unwrap_or('E');
        let suffix = |exponent: i64| {
            let width = exponent_width.unwrap_or(0).max(0) as usize;
            format!("{marker}{}{:0width$}", if exponent < 0 { '-' } else { '+' }, exponent.abs())
        };
        let places = field.places.map(|places| if scale > 0 { places - scale + 1 } else { places });
        let room = field.room(suffix(exponent).chars().count());
        let mut digits =
            Digits::of(&mantissa, scale, places, room, (scale < 0).then_some(1 - scale));
        // Rounding may have carried into one more digit.
        if scale > 0 && digits.whole.len() as i64 > scale {
            digits.fraction.insert_str(0, &digits.whole.split_off(scale as usize));
            exponent += 1;
        }
        if digits.fraction.is_empty() && (room.is_none() || places.is_none_or(|places| places > 0))
        {
            digits.fraction.push('0');
        }
        let overflows =
            exponent_width.is_some_and(|width| exponent.abs().to_string().len() as i64 > width);
        self.fill(
            field,
            &(digits.text(room.unwrap_or(i64::MAX), false) + &suffix(exponent)),
            overflows,
        )
    }

    fn general(&mut self, call: &Call, field: Field) -> Result<()> {
        let magnitude = normalized(field.float)?.1;
        let needed = || {
            (Digits::of(field.float, 0, None, None, None).width() - 1).max(1).max(magnitude.min(7))
        };
        let digits = field.places.unwrap_or_else(needed);
        if !(0..=digits).contains(&magnitude) {
            return self.exponential(call, Field { places: Some(digits), ..field });
        }
        let spaces = call.modest(2)?.map_or(4, |exponent_width| exponent_width + 2);
        self.fixed(
            Field {
                width: field.width.map(|width| width - spaces),
                places: Some(digits - magnitude),
                ..field
            },
            0,
        )?;
        self.repeat(' ', spaces.max(0) as usize)
    }

    fn monetary(&mut self, call: &Call, float: &Number, sign: &str) -> Result<()> {
        let Digits { whole, fraction } =
            Digits::of(float, 0, call.modest(0)?.or(Some(2)), None, None);
        let zeros = (call.modest(1)?.unwrap_or(1) - whole.len() as i64).max(0);
        let (outer_sign, inner_sign) = if call.directive.colon { (sign, "") } else { ("", sign) };
        self.output.text.push_str(outer_sign);
        let text = format!("{inner_sign}{}{whole}.{fraction}", "0".repeat(zeros as usize));
        self.right_aligned(
            &text,
            call.pad_character(3)?,
            call.count(2, 0)?.saturating_sub(outer_sign.len()),
        )
    }
}
