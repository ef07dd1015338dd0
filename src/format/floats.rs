//! `~F`, `~E`, `~G` and `~$`.

use std::cmp::Ordering;

use dashu_base::{DivRem, UnsignedAbs};
use dashu_int::UBig;

use super::{Call, Formatter};
use crate::error::Result;
use crate::heap::Value;
use crate::number::{Decimal, FloatFormat, Number};
use crate::printer::Settings;

/// The largest width, number of digits or scale. It keeps the arithmetic small.
const LARGEST_PARAMETER: i64 = 100_000;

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
        least_places: i64,
    ) -> Digits {
        let Decimal { digits, exponent } = float.shortest_decimal();
        let (digits, point) = if float.is_zero() {
            (String::new(), 0)
        } else {
            (digits, i64::from(exponent) + scale)
        };
        let needed = (digits.len() as i64 - point).max(0);
        let fitting = width.map_or(needed, |width| needed.min(width - 1 - point.max(0)));
        let kept = places.unwrap_or(fitting).max(least_places).max(0);
        let all = if kept >= needed {
            digits.clone() + &"0".repeat((kept + point - digits.len() as i64) as usize)
        } else {
            rounded(float, scale + kept)
        };
        let all = "0".repeat((kept as usize).saturating_sub(all.len())) + &all;
        let (whole, fraction) = all.split_at(all.len() - kept as usize);
        let shortest = fraction.trim_end_matches('0').len().max(least_places as usize);
        let fraction = if places.is_some() { fraction } else { &fraction[..shortest] };
        Digits { whole: whole.trim_start_matches('0').to_owned(), fraction: fraction.to_owned() }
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

/// The digits of the integer nearest to the magnitude of `float * 10^power`.
fn rounded(float: &Number, power: i64) -> String {
    let (numerator, denominator) = float.to_rational().into_parts();
    let ten_to = |power: i64| UBig::from(10u8).pow(power.max(0) as usize);
    let denominator = denominator * ten_to(-power);
    let (quotient, remainder) = (numerator.unsigned_abs() * ten_to(power)).div_rem(&denominator);
    let goes_up = match (remainder * 2u8).cmp(&denominator) {
        // CLISP rounds a tie down, unless rounding up saves a digit.
        Ordering::Equal => &quotient % 10u8 == 9 || quotient.is_zero(),
        order => order.is_gt(),
    };
    (quotient + u8::from(goes_up)).to_string()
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

    /// The power of ten just above the magnitude.
    fn magnitude(&self) -> i64 {
        if self.float.is_zero() { 0 } else { self.float.shortest_decimal().exponent.into() }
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
        let digits = Digits::of(field.float, scale, field.places, field.room(0), 0);
        self.fill(
            field,
            &digits.text(field.room(0).unwrap_or(i64::MAX), field.places != Some(0)),
            false,
        )
    }

    fn exponential(&mut self, call: &Call, field: Field) -> Result<()> {
        let (exponent_width, scale) = (call.modest(2)?, call.modest(3)?.unwrap_or(1));
        let exponent = if field.float.is_zero() { 0 } else { field.magnitude() - scale };
        let default = Settings::current(self.vm, None)?.float_format;
        let own_marker = field
            .float
            .float_format()
            .filter(|format| *format != default)
            .map(FloatFormat::exponent_marker);
        let marker = call.character(6)?.or(own_marker).unwrap_or('E');
        let size = exponent.abs().to_string();
        let zeros = exponent_width.map_or(0, |width| width - size.len() as i64);
        let suffix = format!(
            "{marker}{}{}{size}",
            if exponent < 0 { '-' } else { '+' },
            "0".repeat(zeros.max(0) as usize)
        );

        let places = field.places.map(|places| if scale > 0 { places - scale + 1 } else { places });
        let room = field.room(suffix.chars().count());
        let mut digits =
            Digits::of(field.float, -exponent, places, room, if scale < 0 { 1 - scale } else { 0 });
        if digits.fraction.is_empty() && (room.is_none() || places.is_none_or(|places| places > 0))
        {
            digits.fraction.push('0');
        }
        self.fill(field, &(digits.text(room.unwrap_or(i64::MAX), false) + &suffix), zeros < 0)
    }

    fn general(&mut self, call: &Call, field: Field) -> Result<()> {
        let magnitude = field.magnitude();
        let needed =
            || (Digits::of(field.float, 0, None, None, 0).width() - 1).max(1).max(magnitude.min(7));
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
        let Digits { whole, fraction } = Digits::of(float, 0, call.modest(0)?.or(Some(2)), None, 0);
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
