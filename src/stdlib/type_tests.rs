//! Asking about types, and converting between them.

use super::characters;
use super::prelude::*;
use crate::data::number::{FloatFormat, Number};
use crate::stdlib::types::{self, expand, head, is_of_type, is_subtype, standard_name};

builtins!(
    /// Returns true if `object` is of the type `type`.
    #[lisp("TYPEP")]
    fn typep(
        vm: &mut Vm,
        object: Value,
        type_: Value,
        _environment: Option<Value>,
    ) -> Result<bool> {
        is_of_type(vm, object, type_)
    }

    /// Returns a type that `object` belongs to.
    #[lisp("TYPE-OF")]
    fn type_of(vm: &mut Vm, object: Value) -> Result<Value> {
        Ok(types::type_of(vm, object))
    }

    /// Returns whether every object of `type-1` is of `type-2`, and whether that answer is certain.
    #[lisp("SUBTYPEP")]
    fn subtypep(
        vm: &mut Vm,
        type_1: Value,
        type_2: Value,
        _environment: Option<Value>,
    ) -> Result<(bool, bool)> {
        let answer = is_subtype(vm, type_1, type_2)?;
        Ok((answer == Some(true), answer.is_some()))
    }

    /// Returns the type that the parts of a `(complex type)` have.
    #[lisp("UPGRADED-COMPLEX-PART-TYPE")]
    fn upgraded_complex_part_type(
        vm: &mut Vm,
        type_: Value,
        _environment: Option<Value>,
    ) -> Result<Value> {
        match is_subtype(vm, type_, vm.system_symbol("REAL"))? {
            Some(false) => Err(Fault::NotARealType { specifier: type_ }.raise()),
            _ => Ok(type_),
        }
    }

    /// Converts `object` to `result-type`: a kind of sequence, float or complex, a character or a
    /// function.
    #[lisp("COERCE")]
    fn coerce(vm: &mut Vm, object: Value, result_type: Value) -> Result<Value> {
        // Any real fits the name of a float's type once it is converted, so nothing needs testing.
        if let Some(format) = standard_name(vm, result_type).and_then(float_format)
            && let Some(real) = object.as_number().filter(|number| number.is_real())
        {
            return Ok(vm.number(real.to_float(format)?));
        }
        if is_of_type(vm, object, result_type)? {
            return Ok(object);
        }
        match convert(vm, object, result_type)? {
            Some(result) => Ok(result),
            None => {
                let error = Fault::CannotCoerce { object, specifier: result_type }.raise();
                Err(error.with_slot("DATUM", object).with_slot("EXPECTED-TYPE", result_type))
            }
        }
    }

    /// Makes `expander`, a macro function, the meaning of the type `name`.
    #[lisp("%DEFINE-TYPE")]
    fn define_type(vm: &mut Vm, name: Sym, expander: Callable) -> Result<Value> {
        vm.set_property(name.0, sym::TYPE_EXPANDER, expander.0);
        Ok(name.0)
    }
);

/// Converts an object that is not of the type already.
fn convert(vm: &mut Vm, object: Value, specifier: Value) -> Result<Option<Value>> {
    let specifier = expand(vm, specifier)?;
    let name = standard_name(vm, head(specifier)).unwrap_or_default();
    let converted = match (name, object.as_number()) {
        ("COMPLEX", Some(number)) => return to_complex(vm, &number, specifier),
        (_, Some(number)) if number.is_real() && name.ends_with("FLOAT") => {
            let format =
                float_format(name).or(number.float_format()).unwrap_or(FloatFormat::Single);
            Some(vm.number(number.to_float(format)?))
        }
        ("CHARACTER" | "BASE-CHAR" | "STANDARD-CHAR", _) => {
            characters::designated(vm, object).map(Value::from)
        }
        ("FUNCTION", _) if object.is_symbol() => Some(vm.designated_function(object)?),
        ("FUNCTION", _) if matches!(object.car(), sym::LAMBDA | sym::SETF) => {
            return Err(Error::delegate(sym::EVAL, &[vm.list(&[sym::FUNCTION, object])]));
        }
        ("LIST", _) if let Some(elements) = object.as_vector() => Some(vm.list_of(elements.iter())),
        ("VECTOR" | "SIMPLE-VECTOR", _) if object.is_list() && specifier.is_symbol() => {
            Some(vm.vector(&object.to_vec()?))
        }
        ("AND", _) if specifier.cdr().is_cons() => Some(coerce(vm, object, specifier.nth(1))?),
        _ if (object.is_list() || object.as_vector().is_some())
            && is_sequence_type(vm, name, specifier)? =>
        {
            Some(vm.call_library("CONCATENATE", &[specifier, object])?)
        }
        _ => None,
    };
    match converted {
        Some(result) if is_of_type(vm, result, specifier)? => Ok(Some(result)),
        _ => Ok(None),
    }
}

fn is_sequence_type(vm: &mut Vm, name: &str, specifier: Value) -> Result<bool> {
    let is_common = matches!(
        name,
        "LIST" | "VECTOR" | "STRING" | "SIMPLE-VECTOR" | "SIMPLE-STRING" | "ARRAY" | "SIMPLE-ARRAY"
    );
    Ok(is_common
        || specifier.is_true()
            && is_subtype(vm, specifier, vm.system_symbol("SEQUENCE"))? == Some(true))
}

fn float_format(name: &str) -> Option<FloatFormat> {
    match name {
        "SHORT-FLOAT" | "SINGLE-FLOAT" => Some(FloatFormat::Single),
        "DOUBLE-FLOAT" => Some(FloatFormat::Double),
        "LONG-FLOAT" => Some(FloatFormat::Long),
        _ => None,
    }
}

/// A rational stays as it is, since it has no complex form.
fn to_complex(vm: &mut Vm, number: &Number, specifier: Value) -> Result<Option<Value>> {
    let part_type =
        specifier.nth(1).non_nil().filter(|part| *part != sym::TIMES).unwrap_or(Value::T);
    let (real, imaginary) = number.parts();
    let imaginary = real
        .float_format()
        .filter(|_| number.is_real())
        .map_or(imaginary.clone(), FloatFormat::zero);
    let real = coerce(vm, vm.number(real.clone()), part_type)?;
    let imaginary = coerce(vm, vm.number(imaginary), part_type)?;
    let parts = real.as_number().zip(imaginary.as_number());
    Ok(parts.map(|(real, imaginary)| {
        vm.number(Number::complex(real.into_owned(), imaginary.into_owned()))
    }))
}
