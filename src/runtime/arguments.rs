//! The Rust types that a builtin can take and return.

use crate::data::heap::MOST_POSITIVE_FIXNUM;
use std::cell::Cell;

use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Array, Cells, Cons, Foreign, Handle, Held, Value, sym};
use crate::data::number::Number;
use crate::runtime::Vm;

/// A type that one argument converts to, or else is a type error.
pub trait FromValue: Sized {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self>;
}

/// A foreign object that a builtin can take as a `Handle`.
pub trait LispType: Foreign {
    /// The type specifier, in lower case.
    const TYPE: &'static str;
}

/// A symbol.
#[derive(Clone, Copy)]
pub struct Sym(pub Value);

/// A cons or NIL. Nothing is known about how it ends.
#[derive(Clone, Copy)]
pub struct List(pub Value);

/// The function that a function or a symbol designates.
#[derive(Clone, Copy)]
pub struct Callable(pub Value);

/// The active characters of a string.
#[derive(Clone, Copy)]
pub struct Chars(pub Cells<char>);

/// The characters of a string, of a symbol's name or of one character.
#[derive(Clone, Copy)]
pub struct StringDesignator(pub Cells<char>);

impl StringDesignator {
    pub fn to_text(self) -> String {
        self.0.iter().map(Cell::get).collect()
    }
}

/// Any number, without copying a bignum.
pub type Num = Held<Number>;

/// An optional argument for which NIL means the same as leaving it out.
#[derive(Clone, Copy)]
pub struct OrNil<T>(pub Option<T>);

/// Any number of values to return.
pub struct Values(pub Vec<Value>);

macro_rules! conversions {
    ($($type:ty, $expected:literal, $convert:expr;)*) => {$(
        impl FromValue for $type {
            #[inline(always)]
            fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
                let convert: fn(Value) -> Option<$type> = $convert;
                convert(value).ok_or_else(|| Error::wrong_type(value, $expected))
            }
        }
    )*};
}

conversions! {
    Value, "t", Some;
    bool, "t", |value| Some(value.is_true());
    i64, "fixnum", Value::as_fixnum;
    char, "character", Value::as_char;
    Cons, "cons", Value::as_cons;
    Array, "array", Value::as_array;
    Num, "number", Value::as_number;
    String, "string", Value::to_text;
    Chars, "string", |value| value.as_string().map(Chars);
    Sym, "symbol", |value| value.is_symbol().then_some(Sym(value));
    List, "list", |value| value.is_list().then_some(List(value));
}

/// An index or a count. A bignum becomes the largest one, which is out of every range.
impl FromValue for usize {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: Value) -> Result<usize> {
        value.as_index().map_or_else(|| huge_index(value), Ok)
    }
}

#[cold]
fn huge_index(value: Value) -> Result<usize> {
    match value.as_number().as_deref() {
        Some(Number::Integer(integer)) if *integer > 0.into() => {
            Ok(MOST_POSITIVE_FIXNUM.min(isize::MAX as i64) as usize)
        }
        _ => Err(Error::wrong_type(value, "(integer 0 *)")),
    }
}

impl FromValue for Callable {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Callable> {
        vm.designated_function(value).map(Callable)
    }
}

impl FromValue for StringDesignator {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<StringDesignator> {
        let string = match value.as_char() {
            Some(character) => vm.string_with(1, |_| character),
            None if value.is_symbol() => vm.name_string(value),
            None => value,
        };
        string
            .as_string()
            .map(StringDesignator)
            .ok_or_else(|| Error::wrong_type(value, "(or string symbol character)"))
    }
}

impl<T: LispType> FromValue for Handle<T> {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: Value) -> Result<Handle<T>> {
        value.foreign().ok_or_else(|| Error::wrong_type(value, T::TYPE))
    }
}

#[derive(Clone, Copy)]
pub enum ParameterKind {
    Required,
    Optional,
    Rest,
}

/// A type that takes its share from the front of the arguments.
pub trait Parameter<'a>: Sized {
    const KIND: ParameterKind;

    fn take(vm: &mut Vm, arguments: &mut &'a [Value]) -> Result<Self>;
}

impl<T: FromValue> Parameter<'_> for T {
    const KIND: ParameterKind = ParameterKind::Required;

    #[inline(always)]
    fn take(vm: &mut Vm, arguments: &mut &[Value]) -> Result<T> {
        T::from_value(vm, arguments.split_off_first().copied().unwrap_or_default())
    }
}

impl<T: FromValue> Parameter<'_> for Option<T> {
    const KIND: ParameterKind = ParameterKind::Optional;

    #[inline(always)]
    fn take(vm: &mut Vm, arguments: &mut &[Value]) -> Result<Option<T>> {
        arguments.split_off_first().map(|value| T::from_value(vm, *value)).transpose()
    }
}

impl<T: FromValue> Parameter<'_> for OrNil<T> {
    const KIND: ParameterKind = ParameterKind::Optional;

    #[inline(always)]
    fn take(vm: &mut Vm, arguments: &mut &[Value]) -> Result<OrNil<T>> {
        let given = arguments.split_off_first().and_then(|value| value.non_nil());
        given.map(|value| T::from_value(vm, value)).transpose().map(OrNil)
    }
}

/// The remaining arguments. They are left in place, for any keywords that follow.
impl<'a> Parameter<'a> for &'a [Value] {
    const KIND: ParameterKind = ParameterKind::Rest;

    #[inline(always)]
    fn take(_: &mut Vm, arguments: &mut &'a [Value]) -> Result<&'a [Value]> {
        Ok(arguments)
    }
}

/// Turns a parameter such as `type_` or `_size` into its keyword's name, at compile time.
pub const fn without_padding(name: &str) -> &str {
    match name.as_bytes() {
        [b'_', ..] => without_padding(name.split_at(1).1),
        [.., b'_'] => name.split_at(name.len() - 1).0,
        _ => name,
    }
}

/// Sorts keyword arguments by `names`, which are Rust names such as `from_end`.
#[inline(always)]
pub fn keywords<const N: usize>(
    vm: &Vm,
    arguments: &[Value],
    names: &[&str],
) -> Result<[Option<Value>; N]> {
    let mut found = [None; N];
    if !arguments.is_empty() {
        sort_keywords(vm, arguments, names, &mut found)?;
    }
    Ok(found)
}

fn sort_keywords(
    vm: &Vm,
    arguments: &[Value],
    names: &[&str],
    found: &mut [Option<Value>],
) -> Result<()> {
    let lisp_byte = |byte: u8| if byte == b'_' { b'-' } else { byte.to_ascii_uppercase() };
    let lisp_name = |name: &str| name.bytes().map(lisp_byte).map(char::from).collect::<String>();
    let position = |key: Value| {
        let wanted = vm.name_of(key).filter(|_| vm.is_keyword(key))?.as_bytes();
        let is_wanted = |name: &[u8]| {
            name.len() == wanted.len() && name.iter().zip(wanted).all(|(a, b)| lisp_byte(*a) == *b)
        };
        names.iter().position(|name| is_wanted(name.as_bytes()))
    };
    let mut all_known = arguments.len().is_multiple_of(2);
    for pair in arguments.chunks_exact(2).rev() {
        match position(pair[0]) {
            Some(index) => found[index] = Some(pair[1]),
            None => all_known = false,
        }
    }
    if all_known {
        return Ok(());
    }
    let known: Vec<Value> = names.iter().map(|name| vm.keyword(&lisp_name(name))).collect();
    check_keywords(vm, arguments, &known, false)
}

/// Refuses an odd number of keyword arguments, and a keyword that is neither known nor allowed.
pub fn check_keywords(
    vm: &Vm,
    arguments: &[Value],
    known: &[Value],
    allows_others: bool,
) -> Result<()> {
    if !arguments.len().is_multiple_of(2) {
        return Err(Fault::UnpairedKeywords {
            arguments: vm.list(arguments),
            known: vm.list(known),
        }
        .raise());
    }
    let permission = arguments.chunks_exact(2).find(|pair| pair[0] == sym::KEY_ALLOW_OTHER_KEYS);
    let allowed = allows_others || permission.is_some_and(|pair| pair[1].is_true());
    let is_bad = |key: &&Value| {
        !key.is_symbol() || !(allowed || known.contains(key) || **key == sym::KEY_ALLOW_OTHER_KEYS)
    };
    match arguments.iter().step_by(2).find(is_bad) {
        Some(key) => Err(Fault::UnknownKeyword { keyword: *key, known: vm.list(known) }.raise()),
        None => Ok(()),
    }
}

/// A type that a builtin can return. A tuple is multiple values, and `None` or `()` is NIL.
pub trait IntoValue {
    fn into_value(self, vm: &mut Vm) -> Value;
}

macro_rules! results {
    ($($type:ty, |$vm:pat_param, $result:pat_param| $convert:expr;)*) => {$(
        impl IntoValue for $type {
            #[inline(always)]
            fn into_value(self, $vm: &mut Vm) -> Value {
                let $result = self;
                $convert
            }
        }
    )*};
}

results! {
    Value, |_, value| value;
    (), |_, ()| Value::NIL;
    bool, |_, truth| truth.into();
    usize, |_, index| index.into();
    char, |_, character| character.into();
    Cons, |_, cons| cons.into();
    Array, |_, array| array.into();
    i64, |vm, integer| vm.integer(integer);
    Number, |vm, number| vm.number(number);
    String, |vm, text| vm.string(&text);
    Values, |vm, Values(values)| vm.set_values(&values);
}

impl<T> IntoValue for Handle<T> {
    fn into_value(self, _: &mut Vm) -> Value {
        self.value()
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    #[inline(always)]
    fn into_value(self, vm: &mut Vm) -> Value {
        self.map_or(Value::NIL, |result| result.into_value(vm))
    }
}

impl<A: IntoValue, B: IntoValue> IntoValue for (A, B) {
    #[inline(always)]
    fn into_value(self, vm: &mut Vm) -> Value {
        let values = [self.0.into_value(vm), self.1.into_value(vm)];
        vm.set_values(&values)
    }
}

impl<A: IntoValue, B: IntoValue, C: IntoValue> IntoValue for (A, B, C) {
    fn into_value(self, vm: &mut Vm) -> Value {
        let values = [self.0.into_value(vm), self.1.into_value(vm), self.2.into_value(vm)];
        vm.set_values(&values)
    }
}
