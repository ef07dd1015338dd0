//! The Strings chapter, and `parse-integer`.

use std::cell::Cell;
use std::cmp::Ordering;
use std::convert::identity;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::characters::Radix;
use super::prelude::*;
use super::sequences::{Span, bounds};
use crate::data::characters::{downcase, is_alphanumeric, upcase};
use crate::data::heap::{Array, Cells, ElementType};
use crate::data::number::{Number, parse_digits};
use crate::stdlib::types::upgraded_element_type;

type Characters = Cells<char>;

/// The characters that a string designator stands for, and the range of them that is wanted.
#[inline]
fn part(
    vm: &mut Vm,
    string: Value,
    start: Option<usize>,
    end: OrNil<usize>,
) -> Result<(Characters, Range<usize>)> {
    let StringDesignator(characters) = StringDesignator::from_value(vm, string)?;
    Ok((characters, bounds(string, characters.len(), start, end)?))
}

/// The order of two parts, and the index in the first where they stop matching.
#[inline(always)]
fn compare(
    a: (Characters, Range<usize>),
    b: (Characters, Range<usize>),
    fold: fn(char) -> char,
) -> (Ordering, usize) {
    let (start, a, b) = (a.1.start, &a.0[a.1], &b.0[b.1]);
    let same = a.iter().zip(b).take_while(|(a, b)| fold(a.get()) == fold(b.get())).count();
    let next =
        |characters: &[Cell<char>]| characters.get(same).map(|character| fold(character.get()));
    (next(a).cmp(&next(b)), start + same)
}

fn copy(vm: &Vm, characters: Characters) -> Value {
    vm.string_with(characters.len(), |index| characters[index].get())
}

fn copy_designated(vm: &mut Vm, string: Value) -> Result<Value> {
    StringDesignator::from_value(vm, string).map(|string| copy(vm, string.0))
}

/// Changes a string in place. `convert` is told whether a character starts a word.
fn change_case(
    vm: &mut Vm,
    string: Value,
    start: Option<usize>,
    end: OrNil<usize>,
    convert: fn(char, bool) -> char,
) -> Result<Value> {
    let Chars(characters) = Chars::from_value(vm, string)?;
    let mut starts_word = true;
    for character in &characters[bounds(string, characters.len(), start, end)?] {
        character.set(convert(character.get(), starts_word));
        starts_word = !is_alphanumeric(character.get());
    }
    Ok(string)
}

fn capitalize(character: char, starts_word: bool) -> char {
    if starts_word { upcase(character) } else { downcase(character) }
}

fn trim(vm: &mut Vm, bag: Value, designator: Value, left: bool, right: bool) -> Result<Value> {
    let (bag, whole) = (Span::whole(bag)?, string(vm, designator)?);
    let Chars(all) = Chars::from_value(vm, whole)?;
    let large: Option<FxHashSet<Value>> = (bag.len() > 32).then(|| bag.items().collect());
    let is_unwanted = |character: &char| match &large {
        Some(set) => set.contains(&(*character).into()),
        None => bag.items().any(|item| item == (*character).into()),
    };
    let kept = all.slice(if left { all.values().take_while(is_unwanted).count() } else { 0 }..);
    let trailing = if right { kept.values().rev().take_while(is_unwanted).count() } else { 0 };
    let kept = kept.slice(..kept.len() - trailing);
    Ok(if kept.len() == all.len() { whole } else { copy(vm, kept) })
}

/// The position of the first character from `start` on that `is_wanted` refuses.
fn skip_while(characters: Characters, start: usize, is_wanted: impl Fn(char) -> bool) -> usize {
    start + characters[start..].iter().take_while(|character| is_wanted(character.get())).count()
}

fn is_blank(character: char) -> bool {
    character.is_ascii_whitespace()
}

builtins!(
    /// Returns true if `object` is a string.
    #[lisp("STRINGP")]
    fn stringp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.as_string().is_some())
    }

    /// Returns true if `object` is a plain string, with no fill pointer or the like.
    #[lisp("SIMPLE-STRING-P")]
    fn simple_string_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.as_string().is_some() && object.as_array().is_some_and(Array::is_simple))
    }

    /// Returns a string as it is, the name of a symbol, or a string of one character.
    #[lisp("STRING")]
    fn string(vm: &mut Vm, designator: Value) -> Result<Value> {
        match designator.as_string() {
            Some(_) => Ok(designator),
            None if designator.is_symbol() => Ok(vm.name_string(designator)),
            None if designator.is_number() || designator.is_cons() => {
                copy_designated(vm, designator).map_err(|error| {
                    error.with_hint("(princ-to-string x) gives the printed text of any object")
                })
            }
            None => copy_designated(vm, designator),
        }
    }

    /// Returns a string of `size` copies of `initial-element`.
    #[lisp("MAKE-STRING")]
    fn make_string(
        vm: &mut Vm,
        size: usize,
        #[key] initial_element: Option<char>,
        #[key] element_type: OrNil<Value>,
    ) -> Result<Value> {
        if let Some(specifier) = element_type.0
            && upgraded_element_type(vm, specifier)? != ElementType::Character
        {
            return Err(Fault::BadStringElementType { specifier }.raise());
        }
        vm.reserve(size, size_of::<char>())?;
        Ok(vm.string_with(size, |_| initial_element.unwrap_or_default()))
    }

    /// Returns true if the strings have the same characters.
    #[lisp("STRING=")]
    fn string_equal(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<bool> {
        let (order, _) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, identity);
        Ok(order.is_eq())
    }

    /// If `string1` is not the same as `string2`, returns the index where they stop matching.
    #[lisp("STRING/=")]
    fn string_not_equal(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, identity);
        Ok(order.is_ne().then_some(index))
    }

    /// If `string1` is before `string2`, returns the index where they stop matching.
    #[lisp("STRING<")]
    fn string_less(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, identity);
        Ok(order.is_lt().then_some(index))
    }

    /// If `string1` is after `string2`, returns the index where they stop matching.
    #[lisp("STRING>")]
    fn string_greater(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, identity);
        Ok(order.is_gt().then_some(index))
    }

    /// If `string1` is not after `string2`, returns the index where they stop matching.
    #[lisp("STRING<=")]
    fn string_not_greater(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, identity);
        Ok(order.is_le().then_some(index))
    }

    /// If `string1` is not before `string2`, returns the index where they stop matching.
    #[lisp("STRING>=")]
    fn string_not_less(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, identity);
        Ok(order.is_ge().then_some(index))
    }

    /// Like `string=`, but ignores letter case.
    #[lisp("STRING-EQUAL")]
    fn string_equal_folded(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<bool> {
        let (order, _) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, upcase);
        Ok(order.is_eq())
    }

    /// Like `string/=`, but ignores letter case.
    #[lisp("STRING-NOT-EQUAL")]
    fn string_not_equal_folded(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, upcase);
        Ok(order.is_ne().then_some(index))
    }

    /// Like `string<`, but ignores letter case.
    #[lisp("STRING-LESSP")]
    fn string_less_folded(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, upcase);
        Ok(order.is_lt().then_some(index))
    }

    /// Like `string>`, but ignores letter case.
    #[lisp("STRING-GREATERP")]
    fn string_greater_folded(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, upcase);
        Ok(order.is_gt().then_some(index))
    }

    /// Like `string<=`, but ignores letter case.
    #[lisp("STRING-NOT-GREATERP")]
    fn string_not_greater_folded(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, upcase);
        Ok(order.is_le().then_some(index))
    }

    /// Like `string>=`, but ignores letter case.
    #[lisp("STRING-NOT-LESSP")]
    fn string_not_less_folded(
        vm: &mut Vm,
        string1: Value,
        string2: Value,
        #[key] start1: Option<usize>,
        #[key] end1: OrNil<usize>,
        #[key] start2: Option<usize>,
        #[key] end2: OrNil<usize>,
    ) -> Result<Option<usize>> {
        let (order, index) =
            compare(part(vm, string1, start1, end1)?, part(vm, string2, start2, end2)?, upcase);
        Ok(order.is_ge().then_some(index))
    }

    /// Returns a copy of `string` in upper case.
    #[lisp("STRING-UPCASE")]
    fn string_upcase(
        vm: &mut Vm,
        string: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        copy_designated(vm, string).and_then(|copy| nstring_upcase(vm, copy, start, end))
    }

    /// Returns a copy of `string` in lower case.
    #[lisp("STRING-DOWNCASE")]
    fn string_downcase(
        vm: &mut Vm,
        string: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        copy_designated(vm, string).and_then(|copy| nstring_downcase(vm, copy, start, end))
    }

    /// Returns a copy of `string` with each word capitalised.
    #[lisp("STRING-CAPITALIZE")]
    fn string_capitalize(
        vm: &mut Vm,
        string: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        copy_designated(vm, string).and_then(|copy| nstring_capitalize(vm, copy, start, end))
    }

    /// Like `string-upcase`, but changes `string` itself.
    #[lisp("NSTRING-UPCASE")]
    fn nstring_upcase(
        vm: &mut Vm,
        string: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        change_case(vm, string, start, end, |character, _| upcase(character))
    }

    /// Like `string-downcase`, but changes `string` itself.
    #[lisp("NSTRING-DOWNCASE")]
    fn nstring_downcase(
        vm: &mut Vm,
        string: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        change_case(vm, string, start, end, |character, _| downcase(character))
    }

    /// Like `string-capitalize`, but changes `string` itself.
    #[lisp("NSTRING-CAPITALIZE")]
    fn nstring_capitalize(
        vm: &mut Vm,
        string: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
    ) -> Result<Value> {
        change_case(vm, string, start, end, capitalize)
    }

    /// Returns `string` without the characters of `bag` at either end.
    #[lisp("STRING-TRIM")]
    fn string_trim(vm: &mut Vm, bag: Value, string: Value) -> Result<Value> {
        trim(vm, bag, string, true, true)
    }

    /// Returns `string` without the characters of `bag` at its start.
    #[lisp("STRING-LEFT-TRIM")]
    fn string_left_trim(vm: &mut Vm, bag: Value, string: Value) -> Result<Value> {
        trim(vm, bag, string, true, false)
    }

    /// Returns `string` without the characters of `bag` at its end.
    #[lisp("STRING-RIGHT-TRIM")]
    fn string_right_trim(vm: &mut Vm, bag: Value, string: Value) -> Result<Value> {
        trim(vm, bag, string, false, true)
    }

    /// Returns the integer written in `string`, and the index where it stopped reading. With
    /// `junk-allowed`, other text is no error, and the integer is NIL if there is none.
    #[lisp("PARSE-INTEGER")]
    fn parse_integer(
        vm: &mut Vm,
        string: Value,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] radix: Option<Radix>,
        #[key] junk_allowed: Option<bool>,
    ) -> Result<(Option<Number>, usize)> {
        let Chars(characters) = Chars::from_value(vm, string)?;
        let range = bounds(string, characters.len(), start, end)?;
        let (characters, Radix(radix)) = (characters.slice(..range.end), radix.unwrap_or_default());
        let sign_at = skip_while(characters, range.start, is_blank);
        let sign = characters.get(sign_at).map(Cell::get).filter(|sign| matches!(sign, '+' | '-'));
        let digits_at = sign_at + usize::from(sign.is_some());
        let mut stop = skip_while(characters, digits_at, |character| character.is_digit(radix));
        let digits: String = characters[digits_at..stop].iter().map(Cell::get).collect();
        if junk_allowed != Some(true) {
            stop = if digits.is_empty() { stop } else { skip_while(characters, stop, is_blank) };
            if digits.is_empty() || stop < range.end {
                return Err(Fault::NotIntegerSyntax { string, position: stop }.raise());
            }
        }
        let magnitude = (!digits.is_empty()).then(|| parse_digits(&digits, radix)).transpose()?;
        Ok((
            magnitude
                .map(|integer| Number::from(if sign == Some('-') { -integer } else { integer })),
            stop,
        ))
    }
);
