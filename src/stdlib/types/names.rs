//! The standard types that are named by a symbol alone, and `type-of`.

use super::arrays::{ArrayType, element_specifier};
use crate::data::heap::{ElementType, Kind, Value, sym};
use crate::data::number::Number;
use crate::data::objects::class::Class;
use crate::data::objects::standard_classes::find_class;
use crate::runtime::Vm;

/// `None` if `name` is not one of the types that can be told without their class.
pub fn is_of_named_type(vm: &Vm, value: Value, name: &str) -> Option<bool> {
    let is_number =
        |test: fn(&Number) -> bool| value.as_number().is_some_and(|number| test(&number));
    Some(match name {
        "T" => true,
        "NIL" | "EXTENDED-CHAR" => false,
        "ATOM" => !value.is_cons(),
        "CONS" => value.is_cons(),
        "LIST" => value.is_list(),
        "NULL" => value.is_nil(),
        "SYMBOL" => value.is_symbol(),
        "BOOLEAN" => value.is_nil() || value == Value::T,
        "KEYWORD" => vm.is_keyword(value),
        "NUMBER" => value.is_number(),
        "FIXNUM" => value.is_fixnum(),
        "BIGNUM" => value.is_integer() && !value.is_fixnum(),
        "INTEGER" | "SIGNED-BYTE" => value.is_integer(),
        "UNSIGNED-BYTE" => value.is_integer() && !is_number(Number::is_negative),
        "BIT" => matches!(value.as_fixnum(), Some(0 | 1)),
        "RATIO" => is_number(|number| matches!(number, Number::Ratio(_))),
        "RATIONAL" => is_number(Number::is_rational),
        "REAL" => is_number(Number::is_real),
        "COMPLEX" => is_number(|number| !number.is_real()),
        "FLOAT" => is_number(|number| number.is_real() && !number.is_rational()),
        "SHORT-FLOAT" | "SINGLE-FLOAT" => value.as_single().is_some(),
        "DOUBLE-FLOAT" => value.as_double().is_some(),
        "LONG-FLOAT" => is_number(|number| matches!(number, Number::Long(_))),
        "CHARACTER" | "BASE-CHAR" => value.as_char().is_some(),
        "STANDARD-CHAR" => is_standard_character(value),
        "STRING" => value.as_string().is_some(),
        "SEQUENCE" => value.is_list() || value.as_vector().is_some(),
        "COMPILED-FUNCTION" => value.is_function(),
        _ => ArrayType::named(name)?.contains(value),
    })
}

fn is_standard_character(value: Value) -> bool {
    matches!(value.as_char(), Some('\n' | ' '..='~'))
}

/// Lisp's `type-of`, with the answers that CLISP gives.
pub fn type_of(vm: &Vm, value: Value) -> Value {
    if let Some(class) = Class::of_instance(value) {
        let name = class.name.get();
        let is_named = name.is_true() && find_class(vm, name) == Some(class);
        return if is_named { name } else { class.value() };
    }
    let name = match Kind::of(value) {
        Kind::Integer => return integer_type(vm, value),
        Kind::Array | Kind::Vector | Kind::String | Kind::BitVector => {
            return array_type(vm, value);
        }
        Kind::Float if value.as_single().is_some() => "SINGLE-FLOAT",
        Kind::Float if value.as_double().is_some() => "DOUBLE-FLOAT",
        Kind::Float => "LONG-FLOAT",
        Kind::Character if is_standard_character(value) => "STANDARD-CHAR",
        Kind::Character => "BASE-CHAR",
        Kind::Symbol if value == Value::T => "BOOLEAN",
        Kind::Symbol if vm.is_keyword(value) => "KEYWORD",
        Kind::Function if vm.function_source(value).is_none() => "COMPILED-FUNCTION",
        kind => kind.class_name(),
    };
    vm.system_symbol(name)
}

/// The ranges are those of CLISP's fixnums and bignums, since programs print them.
fn integer_type(vm: &Vm, integer: Value) -> Value {
    const MOST: i64 = (1 << 48) - 1;
    const LEAST: i64 = -MOST - 1;
    let [zero, most, least] = [0, MOST, LEAST].map(Value::fixnum);
    let bounds = match integer.as_fixnum() {
        Some(0 | 1) => return vm.system_symbol("BIT"),
        Some(2..=MOST) => vm.list(&[zero, most]),
        Some(LEAST..0) => vm.list(&[least, vm.list(&[zero])]),
        _ if integer.as_number().is_some_and(|number| number.is_negative()) => {
            vm.list(&[sym::TIMES, vm.list(&[least])])
        }
        _ => vm.list(&[vm.list(&[most])]),
    };
    vm.cons(vm.system_symbol("INTEGER"), bounds)
}

fn array_type(vm: &Vm, value: Value) -> Value {
    let Some(array) = value.as_array() else { return Value::T };
    let dimensions = vm.list_of(array.dimensions().map(Value::from));
    let element = element_specifier(vm, array.element_type());
    let (name, parts) = match (array.rank(), array.element_type(), array.is_simple()) {
        (1, ElementType::Any, true) => ("SIMPLE-VECTOR", dimensions),
        (1, ElementType::Any, false) => ("VECTOR", vm.cons(element, dimensions)),
        (1, ElementType::Character, true) => ("SIMPLE-BASE-STRING", dimensions),
        (1, ElementType::Character, false) => ("BASE-STRING", dimensions),
        (1, ElementType::Bit, true) => ("SIMPLE-BIT-VECTOR", dimensions),
        (1, ElementType::Bit, false) => ("BIT-VECTOR", dimensions),
        (.., true) => ("SIMPLE-ARRAY", vm.list(&[element, dimensions])),
        (.., false) => ("ARRAY", vm.list(&[element, dimensions])),
    };
    vm.cons(vm.system_symbol(name), parts)
}
