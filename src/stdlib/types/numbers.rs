//! Ranges of numbers, such as `(integer 0 (7))` and `(unsigned-byte 8)`.

use std::cmp::Ordering;

use dashu_int::IBig;

use super::invalid;
use super::names::is_of_named_type;
use crate::data::error::Result;
use crate::data::heap::{Value, sym};
use crate::data::number::{MAX_INTEGER_BITS, Number};
use crate::runtime::Vm;

pub struct Bound {
    pub limit: Number,
    inclusive: bool,
}

pub struct Range {
    /// The name of the type that the range is part of.
    base: &'static str,
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
}

const REAL_TYPES: [&str; 8] = [
    "INTEGER",
    "RATIONAL",
    "REAL",
    "FLOAT",
    "SHORT-FLOAT",
    "SINGLE-FLOAT",
    "DOUBLE-FLOAT",
    "LONG-FLOAT",
];

impl Range {
    /// Reads a specifier that starts with `name`. `None` if that is not a range.
    pub fn parse(name: &str, specifier: Value) -> Result<Option<Range>> {
        let part = |index: usize| specifier.items().nth(index).filter(|part| *part != sym::TIMES);
        if let Some(base) = REAL_TYPES.into_iter().find(|base| *base == name) {
            let bound = |index| {
                part(index)
                    .map(|part| parse_bound(part).ok_or_else(|| invalid(specifier)))
                    .transpose()
            };
            return Ok(Some(Range { base, lower: bound(1)?, upper: bound(2)? }));
        }
        let bits = || {
            part(1).and_then(Value::as_index).filter(|bits| (1..=MAX_INTEGER_BITS).contains(bits))
        };
        let power = |less: usize| {
            bits().map(|bits| IBig::ONE << (bits - less)).ok_or_else(|| invalid(specifier))
        };
        let (lower, upper) = match (name, part(1).and_then(Value::as_number).as_deref()) {
            ("MOD", Some(Number::Integer(modulus))) => (Some(IBig::ZERO), Some(modulus.clone())),
            ("UNSIGNED-BYTE", _) if part(1).is_none() => (Some(IBig::ZERO), None),
            ("UNSIGNED-BYTE", _) => (Some(IBig::ZERO), Some(power(0)?)),
            ("SIGNED-BYTE", _) if part(1).is_none() => (None, None),
            ("SIGNED-BYTE", _) => (Some(-power(1)?), Some(power(1)?)),
            _ => return Ok(None),
        };
        let bound = |limit: Option<IBig>, inclusive| {
            limit.map(|limit| Bound { limit: Number::Integer(limit), inclusive })
        };
        Ok(Some(Range { base: "INTEGER", lower: bound(lower, true), upper: bound(upper, false) }))
    }
}

fn parse_bound(part: Value) -> Option<Bound> {
    let limit = if part.is_cons() { part.car() } else { part };
    let limit = limit.as_number().filter(|limit| limit.is_real())?.into_owned();
    Some(Bound { limit, inclusive: !part.is_cons() })
}

/// `None` if `name` does not start a range.
pub fn is_in_range(vm: &Vm, value: Value, name: &str, specifier: Value) -> Result<Option<bool>> {
    let Some(range) = Range::parse(name, specifier)? else { return Ok(None) };
    let Some(number) =
        value.as_number().filter(|_| is_of_named_type(vm, value, range.base) == Some(true))
    else {
        return Ok(Some(false));
    };
    let respects = |bound: &Option<Bound>, side: Ordering| {
        bound.as_ref().is_none_or(|bound| match number.compare(&bound.limit) {
            Ordering::Equal => bound.inclusive,
            order => order == side,
        })
    };
    Ok(Some(respects(&range.lower, Ordering::Greater) && respects(&range.upper, Ordering::Less)))
}

pub fn complex_parts(vm: &Vm, value: Value) -> Option<[Value; 2]> {
    let number = value.as_number().filter(|number| !number.is_real())?;
    let (real, imaginary) = number.parts();
    Some([real, imaginary].map(|part| vm.number(part.clone())))
}
