//! Integers in English and in Roman numerals.

use dashu_base::UnsignedAbs;
use dashu_int::IBig;

#[rustfmt::skip]
const UNITS: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];

const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

#[rustfmt::skip]
const THOUSANDS: [&str; 22] = [
    "", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion",
    " sextillion", " septillion", " octillion", " nonillion", " decillion", " undecillion",
    " duodecillion", " tredecillion", " quattuordecillion", " quindecillion", " sexdecillion",
    " septendecillion", " octodecillion", " novemdecillion", " vigintillion",
];

/// `None` if the number is too large to have a name.
pub fn cardinal(integer: &IBig) -> Option<String> {
    let (mut rest, mut groups) = (integer.unsigned_abs(), Vec::new());
    let mut scales = THOUSANDS.iter();
    while !rest.is_zero() {
        let (group, scale) = (&rest % 1000usize, scales.next()?);
        if group > 0 {
            groups.insert(0, below_thousand(group) + scale);
        }
        rest /= 1000usize;
    }
    let sign = if *integer < IBig::ZERO { "minus " } else { "" };
    Some(if groups.is_empty() {
        UNITS[0].to_owned()
    } else {
        format!("{sign}{}", groups.join(", "))
    })
}

fn below_thousand(number: usize) -> String {
    match number {
        0..20 => UNITS[number].to_owned(),
        20..100 if number.is_multiple_of(10) => TENS[number / 10 - 2].to_owned(),
        20..100 => format!("{}-{}", TENS[number / 10 - 2], UNITS[number % 10]),
        _ if number.is_multiple_of(100) => format!("{} hundred", UNITS[number / 100]),
        _ => format!("{} hundred and {}", UNITS[number / 100], below_thousand(number % 100)),
    }
}

pub fn ordinal(integer: &IBig) -> Option<String> {
    #[rustfmt::skip]
    const ENDINGS: [(&str, &str); 9] = [
        ("one", "first"), ("two", "second"), ("three", "third"), ("five", "fifth"),
        ("eight", "eighth"), ("nine", "ninth"), ("twelve", "twelfth"), ("y", "ieth"), ("", "th"),
    ];
    // CLISP says "one hundred and one", but "one hundred first".
    let last_two = integer.unsigned_abs() % 100usize;
    let hundreds = integer - integer % IBig::from(100);
    let words = if last_two == 0 || hundreds.is_zero() {
        cardinal(integer)?
    } else {
        format!("{} {}", cardinal(&hundreds)?, below_thousand(last_two))
    };
    ENDINGS
        .iter()
        .find_map(|(plain, ordinal)| Some(format!("{}{ordinal}", words.strip_suffix(plain)?)))
}

/// `None` if the number is out of range. The `old` style writes IIII for IV.
pub fn roman(integer: &IBig, old: bool) -> Option<String> {
    #[rustfmt::skip]
    const NUMERALS: [(usize, &str); 13] = [
        (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"),
        (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
    ];
    let mut rest = usize::try_from(integer)
        .ok()
        .filter(|number| (1..if old { 5000 } else { 4000 }).contains(number))?;
    let mut text = String::new();
    for (worth, numeral) in NUMERALS.into_iter().filter(|(_, numeral)| !old || numeral.len() == 1) {
        text += &numeral.repeat(rest / worth);
        rest %= worth;
    }
    Some(text)
}
