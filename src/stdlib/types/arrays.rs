//! Array types, from `string` to `(simple-array bit (* 6))`.

use super::{invalid, is_subtype, standard_name};
use crate::data::error::Result;
use crate::data::heap::{ElementType, Value, sym};
use crate::runtime::Vm;

#[derive(Clone, Copy)]
pub enum Dimensions {
    Any,
    Rank(usize),
    /// A vector of this length.
    Length(usize),
    /// A proper list of integers and `*`s.
    Each(Value),
}

#[derive(Clone, Copy)]
pub struct ArrayType {
    only_simple: bool,
    element: Option<ElementType>,
    pub dimensions: Dimensions,
}

impl ArrayType {
    pub fn named(name: &str) -> Option<ArrayType> {
        let base = name.strip_prefix("SIMPLE-");
        let (element, dimensions) = match base.unwrap_or(name) {
            "ARRAY" => (None, Dimensions::Any),
            "VECTOR" => (base.map(|_| ElementType::Any), Dimensions::Rank(1)),
            "STRING" | "BASE-STRING" => (Some(ElementType::Character), Dimensions::Rank(1)),
            "BIT-VECTOR" => (Some(ElementType::Bit), Dimensions::Rank(1)),
            _ => return None,
        };
        Some(ArrayType { only_simple: base.is_some(), element, dimensions })
    }

    /// Reads a specifier that starts with `name`. `None` if that is not an array type.
    pub fn parse(vm: &mut Vm, name: &str, specifier: Value) -> Result<Option<ArrayType>> {
        let Some(mut parsed) = ArrayType::named(name) else { return Ok(None) };
        let mut parts = specifier.cdr().items();
        let mut next_part = || parts.next().filter(|part| *part != sym::TIMES);
        if parsed.element.is_none() {
            parsed.element =
                next_part().map(|element| upgraded_element_type(vm, element)).transpose()?;
        }
        if let Some(size) = next_part() {
            let is_dimension = |item: Value| item == sym::TIMES || item.as_index().is_some();
            parsed.dimensions = match (parsed.dimensions, size.as_index()) {
                (Dimensions::Any, Some(rank)) => Dimensions::Rank(rank),
                (_, Some(length)) => Dimensions::Length(length),
                (Dimensions::Any, None)
                    if size.is_proper_list() && size.items().all(is_dimension) =>
                {
                    Dimensions::Each(size)
                }
                _ => return Err(invalid(specifier)),
            };
        }
        if parts.next().is_some() { Err(invalid(specifier)) } else { Ok(Some(parsed)) }
    }

    pub fn contains(self, value: Value) -> bool {
        let Some(array) = value.as_array() else { return false };
        let fits = |(wanted, actual): (Value, usize)| {
            wanted.as_index().is_none_or(|wanted| wanted == actual)
        };
        (!self.only_simple || array.is_simple())
            && self.element.is_none_or(|element| element == array.element_type())
            && match self.dimensions {
                Dimensions::Any => true,
                Dimensions::Rank(rank) => array.rank() == rank,
                Dimensions::Length(length) => array.rank() == 1 && array.dimension(0) == length,
                Dimensions::Each(list) => {
                    list.measure().0 == array.rank()
                        && list.items().zip(array.dimensions()).all(fits)
                }
            }
    }
}

/// How an array stores elements of this type.
pub fn upgraded_element_type(vm: &mut Vm, specifier: Value) -> Result<ElementType> {
    match standard_name(vm, specifier) {
        Some(
            "T" | "FIXNUM" | "INTEGER" | "FLOAT" | "SINGLE-FLOAT" | "DOUBLE-FLOAT" | "NUMBER"
            | "SYMBOL",
        ) => {
            return Ok(ElementType::Any);
        }
        Some("CHARACTER") => return Ok(ElementType::Character),
        _ => {}
    }
    for element in [ElementType::Bit, ElementType::Byte, ElementType::Character] {
        if is_subtype(vm, specifier, element_specifier(vm, element))? == Some(true) {
            return Ok(element);
        }
    }
    Ok(ElementType::Any)
}

pub fn element_specifier(vm: &Vm, element: ElementType) -> Value {
    match element {
        ElementType::Any => Value::T,
        ElementType::Character => vm.system_symbol("CHARACTER"),
        ElementType::Bit => vm.system_symbol("BIT"),
        ElementType::Byte => vm.list(&[vm.system_symbol("UNSIGNED-BYTE"), Value::fixnum(8)]),
    }
}
