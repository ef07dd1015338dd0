//! The type argument of `concatenate`, `make-sequence`, `map` and `merge`.

use super::Span;
use crate::data::heap::ElementType;
use crate::stdlib::lists::building::make_list;
use crate::stdlib::prelude::*;
use crate::stdlib::types::{
    expand, head, is_of_type, is_subtype, standard_name, upgraded_element_type,
};

#[derive(Clone, Copy)]
pub struct ResultType {
    /// `None` for a list.
    element: Option<ElementType>,
    /// The type specifier, if it may say more than that, such as a length.
    constraint: Option<Value>,
}

impl ResultType {
    pub const LIST: ResultType = ResultType { element: None, constraint: None };

    /// The kind of sequence that `span` is part of.
    pub fn like(span: Span) -> ResultType {
        ResultType {
            element: span.elements().map(|elements| elements.element_type()),
            constraint: None,
        }
    }

    /// A sequence of NILs, null characters or zeros.
    pub fn make(self, vm: &mut Vm, length: usize) -> Result<Value> {
        let Some(element) = self.element else { return make_list(vm, length, None) };
        vm.reserve(length, element.bytes())?;
        Ok(vm.blank_vector(element, length).into())
    }

    pub fn check(self, vm: &mut Vm, sequence: Value) -> Result<Value> {
        match self.constraint {
            Some(specifier) if !is_of_type(vm, sequence, specifier)? => {
                let error = Fault::WrongResultType { sequence, specifier }.raise();
                Err(error.with_slot("DATUM", sequence).with_slot("EXPECTED-TYPE", specifier))
            }
            _ => Ok(sequence),
        }
    }
}

/// The element type of the sequences that a standard name stands for.
fn element_named(name: &str) -> Option<Option<ElementType>> {
    Some(match name.trim_start_matches("SIMPLE-") {
        "LIST" => None,
        "VECTOR" | "ARRAY" => Some(ElementType::Any),
        "STRING" | "BASE-STRING" => Some(ElementType::Character),
        "BIT-VECTOR" => Some(ElementType::Bit),
        _ => return None,
    })
}

impl FromValue for ResultType {
    fn from_value(vm: &mut Vm, specifier: Value) -> Result<ResultType> {
        if let Some(element) = standard_name(vm, specifier).and_then(element_named) {
            return Ok(ResultType { element, constraint: None });
        }
        let expansion = expand(vm, specifier)?;
        let constraint = Some(specifier);
        if let Some("VECTOR" | "ARRAY" | "SIMPLE-ARRAY") = standard_name(vm, head(expansion)) {
            let element = expansion.cdr().items().next().filter(|element| *element != sym::TIMES);
            return Ok(ResultType {
                element: Some(upgraded_element_type(vm, element.unwrap_or(Value::T))?),
                constraint,
            });
        }
        for name in ["LIST", "STRING", "BIT-VECTOR", "VECTOR"] {
            if is_subtype(vm, expansion, vm.system_symbol(name))? == Some(true) {
                return Ok(ResultType { element: element_named(name).flatten(), constraint });
            }
        }
        let error = Fault::NotASequenceType { specifier }.raise();
        Err(error.expecting(specifier, "(member list vector string)"))
    }
}
