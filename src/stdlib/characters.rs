//! The Characters chapter. A character is a Unicode scalar value.

use std::cmp::Ordering;
use std::convert::identity;

use super::numbers::Integer;
use super::prelude::*;
use crate::data::characters::{downcase, is_alphanumeric, name_of, named, upcase};

pub fn install(vm: &Vm) {
    vm.define_constant("CHAR-CODE-LIMIT", (char::MAX as usize + 1).into());
}

/// CLISP takes a character's code as well as a name that is one character long.
pub fn designated(vm: &Vm, object: Value) -> Option<char> {
    let string = if object.is_symbol() { vm.name_string(object) } else { object };
    match string.as_string().as_deref() {
        Some([character]) => Some(character.get()),
        _ => object.as_char().or_else(|| char::from_u32(object.as_index()?.try_into().ok()?)),
    }
}

/// The base of some digits, from 2 to 36.
#[derive(Clone, Copy)]
pub struct Radix(pub u32);

impl Default for Radix {
    fn default() -> Radix {
        Radix(10)
    }
}

impl FromValue for Radix {
    fn from_value(_: &mut Vm, value: Value) -> Result<Radix> {
        match value.as_index() {
            Some(radix @ 2..=36) => Ok(Radix(radix as u32)),
            _ => Err(Error::wrong_type(value, "(integer 2 36)")),
        }
    }
}

#[inline]
fn character_of(value: Value) -> Result<char> {
    value.as_char().ok_or_else(|| Error::wrong_type(value, "character"))
}

/// Whether each character, once folded, stands in the right order to the next.
#[inline(always)]
fn chain(
    first: char,
    others: &[Value],
    fold: fn(char) -> char,
    is_right: fn(Ordering) -> bool,
) -> Result<bool> {
    let (mut previous, mut holds) = (fold(first), true);
    for other in others {
        let next = fold(character_of(*other)?);
        holds &= is_right(previous.cmp(&next));
        previous = next;
    }
    Ok(holds)
}

fn all_different(first: char, others: &[Value], fold: fn(char) -> char) -> Result<bool> {
    if others.len() < 2 {
        return chain(first, others, fold, Ordering::is_ne);
    }
    let mut folded =
        others.iter().map(|other| character_of(*other).map(fold)).collect::<Result<Vec<_>>>()?;
    folded.push(fold(first));
    folded.sort_unstable();
    Ok(folded.is_sorted_by(|a, b| a != b))
}

builtins!(
    /// Returns true if each character is the same as the next.
    #[lisp("CHAR=")]
    fn char_equal(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, identity, Ordering::is_eq)
    }

    /// Returns true if each character is before the next.
    #[lisp("CHAR<")]
    fn char_less(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, identity, Ordering::is_lt)
    }

    /// Returns true if each character is after the next.
    #[lisp("CHAR>")]
    fn char_greater(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, identity, Ordering::is_gt)
    }

    /// Returns true if each character is not after the next.
    #[lisp("CHAR<=")]
    fn char_not_greater(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, identity, Ordering::is_le)
    }

    /// Returns true if each character is not before the next.
    #[lisp("CHAR>=")]
    fn char_not_less(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, identity, Ordering::is_ge)
    }

    /// Returns true if no two of the characters are the same.
    #[lisp("CHAR/=")]
    fn char_not_equal(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        all_different(character, others, identity)
    }

    /// Like `char=`, but ignores letter case.
    #[lisp("CHAR-EQUAL")]
    fn char_equal_folded(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, upcase, Ordering::is_eq)
    }

    /// Like `char<`, but ignores letter case.
    #[lisp("CHAR-LESSP")]
    fn char_less_folded(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, upcase, Ordering::is_lt)
    }

    /// Like `char>`, but ignores letter case.
    #[lisp("CHAR-GREATERP")]
    fn char_greater_folded(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, upcase, Ordering::is_gt)
    }

    /// Like `char<=`, but ignores letter case.
    #[lisp("CHAR-NOT-GREATERP")]
    fn char_not_greater_folded(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, upcase, Ordering::is_le)
    }

    /// Like `char>=`, but ignores letter case.
    #[lisp("CHAR-NOT-LESSP")]
    fn char_not_less_folded(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        chain(character, others, upcase, Ordering::is_ge)
    }

    /// Like `char/=`, but ignores letter case.
    #[lisp("CHAR-NOT-EQUAL")]
    fn char_not_equal_folded(_vm: &mut Vm, character: char, others: &[Value]) -> Result<bool> {
        all_different(character, others, upcase)
    }

    /// Returns true if `object` is a character.
    #[lisp("CHARACTERP")]
    fn characterp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.as_char().is_some())
    }

    /// Returns the character that `designator` is, or is a string, a symbol or the code of.
    #[lisp("CHARACTER")]
    fn character(vm: &mut Vm, designator: Value) -> Result<char> {
        designated(vm, designator).ok_or_else(|| {
            Fault::NotACharacterDesignator { object: designator }
                .raise()
                .expecting(designator, "(or character (string 1))")
        })
    }

    /// Returns true if `character` is a letter.
    #[lisp("ALPHA-CHAR-P")]
    fn alpha_char_p(_vm: &mut Vm, character: char) -> Result<bool> {
        Ok(character.is_alphabetic())
    }

    /// Returns true if `character` is a letter or a digit.
    #[lisp("ALPHANUMERICP")]
    fn alphanumericp(_vm: &mut Vm, character: char) -> Result<bool> {
        Ok(is_alphanumeric(character))
    }

    /// Returns true if `character` is an upper-case letter.
    #[lisp("UPPER-CASE-P")]
    fn upper_case_p(_vm: &mut Vm, character: char) -> Result<bool> {
        Ok(downcase(character) != character)
    }

    /// Returns true if `character` is a lower-case letter.
    #[lisp("LOWER-CASE-P")]
    fn lower_case_p(_vm: &mut Vm, character: char) -> Result<bool> {
        Ok(upcase(character) != character)
    }

    /// Returns true if `character` is a letter that has two cases.
    #[lisp("BOTH-CASE-P")]
    fn both_case_p(_vm: &mut Vm, character: char) -> Result<bool> {
        Ok(upcase(character) != downcase(character))
    }

    /// Returns true if `character` is not a control character.
    #[lisp("GRAPHIC-CHAR-P")]
    fn graphic_char_p(_vm: &mut Vm, character: char) -> Result<bool> {
        Ok(!character.is_control())
    }

    /// Returns true if `character` is a newline or a printing character of ASCII.
    #[lisp("STANDARD-CHAR-P")]
    fn standard_char_p(_vm: &mut Vm, character: char) -> Result<bool> {
        Ok(matches!(character, '\n' | ' '..='~'))
    }

    /// Returns `character` in upper case.
    #[lisp("CHAR-UPCASE")]
    fn char_upcase(_vm: &mut Vm, character: char) -> Result<char> {
        Ok(upcase(character))
    }

    /// Returns `character` in lower case.
    #[lisp("CHAR-DOWNCASE")]
    fn char_downcase(_vm: &mut Vm, character: char) -> Result<char> {
        Ok(downcase(character))
    }

    /// Returns the value of `character` as a digit in `radix` (or 10), or NIL if it is not one.
    #[lisp("DIGIT-CHAR-P")]
    fn digit_char_p(_vm: &mut Vm, character: char, radix: Option<Radix>) -> Result<Option<i64>> {
        Ok(character.to_digit(radix.unwrap_or_default().0).map(i64::from))
    }

    /// Returns the digit for `weight` in `radix` (or 10), or NIL if there is none.
    #[lisp("DIGIT-CHAR")]
    fn digit_char(_vm: &mut Vm, weight: Integer, radix: Option<Radix>) -> Result<Option<char>> {
        Ok(char::from_digit(
            u32::try_from(&*weight).unwrap_or(u32::MAX),
            radix.unwrap_or_default().0,
        )
        .map(upcase))
    }

    /// Returns the Unicode number of `character`.
    #[lisp("CHAR-CODE")]
    fn char_code(_vm: &mut Vm, character: char) -> Result<usize> {
        Ok(character as usize)
    }

    /// The same as `char-code`.
    #[lisp("CHAR-INT")]
    fn char_int(_vm: &mut Vm, character: char) -> Result<usize> {
        Ok(character as usize)
    }

    /// Returns the character whose Unicode number is `code`, or NIL if there is none.
    #[lisp("CODE-CHAR")]
    fn code_char(_vm: &mut Vm, code: Value) -> Result<Option<char>> {
        if !code.is_integer() {
            return Err(Error::wrong_type(code, "integer"));
        }
        Ok(code.as_natural().and_then(|code| char::from_u32(code.try_into().ok()?)))
    }

    /// Returns the name of `character`, such as "Space", or NIL if it prints as itself.
    #[lisp("CHAR-NAME")]
    fn char_name(_vm: &mut Vm, character: char) -> Result<Option<String>> {
        Ok(name_of(character))
    }

    /// Returns the character called `name`, or NIL.
    #[lisp("NAME-CHAR")]
    fn name_char(_vm: &mut Vm, name: StringDesignator) -> Result<Option<char>> {
        Ok(named(&name.to_text()))
    }
);
