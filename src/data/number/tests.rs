//! Expected values are CLISP's.

use super::*;

fn read(token: &str) -> Number {
    parse(token, 10, FloatFormat::Single).unwrap().unwrap()
}

fn show(result: Result) -> String {
    result.unwrap().to_text(10, FloatFormat::Single)
}

#[test]
fn tokens_print_as_clisp_prints_them() {
    for (token, printed) in [
        ("+12.", "12"),
        ("-6/4", "-3/2"),
        ("1.e2", "100.0"),
        ("+.5", "0.5"),
        ("-0.0", "0.0"),
        ("1e7", "1.0E7"),
        ("9999999.0", "9999999.0"),
        ("50000032.0", "5.0000032E7"),
        ("64954728.0", "6.495473E7"),
        ("0.001", "0.001"),
        ("0.00099", "9.9E-4"),
        ("1.5d0", "1.5d0"),
        ("123456789d0", "1.23456789d8"),
        ("1l0", "1.0L0"),
        ("3.14159265358979323846L0", "3.1415926535897932385L0"),
    ] {
        assert_eq!(show(Ok(read(token))), printed);
    }
    assert_eq!(read("-255").to_text(16, FloatFormat::Single), "-FF");
}

#[test]
fn other_tokens_are_not_numbers() {
    for token in ["", "+", ".", "1+", "1/", "/2", "1/-2", "e5", ".e5", "1e", "1.2.3", "1_000"] {
        assert_eq!(parse(token, 10, FloatFormat::Single), Ok(None), "{token}");
    }
}

#[test]
fn impossible_numbers_are_errors() {
    let error = |token| parse(token, 10, FloatFormat::Single).unwrap_err();
    assert_eq!(error("1/0"), NumberError::DivisionByZero);
    assert_eq!(error("1e-40"), NumberError::Underflow);
    assert_eq!(error("1e99999999999999999999"), NumberError::Overflow);
    assert_eq!(read("10").expt(&read("10000000000")), Err(NumberError::TooLarge));
    assert_eq!(read("-200").exp(), Err(NumberError::Underflow));
}

#[test]
fn exact_answers_stay_exact() {
    assert_eq!(show(read("1/4").sqrt()), "1/2");
    assert_eq!(show(read("-4").sqrt()), "#C(0 2)");
    assert_eq!(show(read("0").multiply(&read("1.5"))), "0");
    assert_eq!(show(read("8").log(&read("4"))), "3/2");
    assert_eq!(show(read("4/9").expt(&read("-1/2"))), "3/2");
}

#[test]
fn the_shorter_format_wins() {
    let pi = Number::Long(LongFloat::PI);
    assert_eq!(show(read("-5").expt(&read("0d0"))), "1.0d0");
    assert_eq!(show(read("1.5").add(&read("1.5d0"))), "3.0");
    assert_eq!(show(pi.multiply(&read("1.0"))), "3.1415927");
    assert_eq!(show(pi.multiply(&read("2"))), "6.283185307179586477L0");
    assert_eq!(show(pi.sqrt()), "1.7724538509055160273L0");
}

#[test]
fn equal_numbers_hash_alike() {
    for (a, b) in [("1/2", "0.5"), ("0", "0.0d0"), ("1152921504606846976", "1152921504606846976.0")]
    {
        assert!(read(a).numerically_equals(&read(b)));
        assert_eq!(read(a).numeric_hash(), read(b).numeric_hash());
    }
    assert!(!read("0.1").numerically_equals(&read("0.1d0")));
}

#[test]
fn small_and_large_division_agree() {
    for rounding in [Rounding::Floor, Rounding::Ceiling, Rounding::Truncate, Rounding::Round] {
        for dividend in -9..=9 {
            for divisor in [-4, -3, -2, -1, 1, 2, 3, 4] {
                let (quotient, remainder) = rounding.divide_small(dividend, divisor).unwrap();
                assert_eq!(quotient as f64, rounding.round_f64(dividend as f64 / divisor as f64));
                let large = rounding.divide_integers(&dividend.into(), &divisor.into());
                assert_eq!(large, (quotient.into(), remainder.into()));
            }
        }
    }
}
