//! Reading and writing single elements.

use super::bad_index;
use crate::data::heap::{Array, ElementType, Elements};
use crate::stdlib::prelude::*;
use crate::stdlib::sequences::store_element;

/// One element of an array.
struct Place(Elements, usize);

impl Place {
    /// At a row-major index. A fill pointer is ignored.
    #[inline]
    fn at(array: Array, index: Value) -> Result<Place> {
        let elements = array.elements();
        match index.as_index() {
            Some(index) if index < elements.len() => Ok(Place(elements, index)),
            _ => Err(bad_index(index, elements.len(), array.into())),
        }
    }

    #[inline]
    fn subscripted(vm: &Vm, array: Array, subscripts: &[Value]) -> Result<Place> {
        Place::at(array, row_major_index(vm, array, subscripts)?.into())
    }

    #[inline]
    fn get(self) -> Result<Value> {
        Ok(self.0.get(self.1).unwrap_or_default())
    }

    #[inline]
    fn set(self, new: Value) -> Result<Value> {
        store_element(self.0, self.1, new).map(|()| new)
    }
}

#[inline]
fn row_major_index(vm: &Vm, array: Array, subscripts: &[Value]) -> Result<usize> {
    check_rank(array, subscripts)?;
    subscripts.iter().enumerate().try_fold(0usize, |index, (axis, subscript)| {
        let dimension = array.dimension(axis);
        match subscript.as_index() {
            Some(subscript) if subscript < dimension => {
                Ok(index.wrapping_mul(dimension).wrapping_add(subscript))
            }
            _ => Err(bad_subscript(vm, array, subscripts, axis)),
        }
    })
}

#[inline]
fn check_rank(array: Array, subscripts: &[Value]) -> Result<()> {
    if subscripts.len() == array.rank() {
        return Ok(());
    }
    let (given, plural) = (subscripts.len(), if subscripts.len() == 1 { "" } else { "s" });
    Err(Fault::WrongRank { given, plural, array: Value::from(array), rank: array.rank() }.raise())
}

#[cold]
fn bad_subscript(vm: &Vm, array: Array, subscripts: &[Value], axis: usize) -> Error {
    let (subscript, limit) = (subscripts[axis], array.dimension(axis));
    if subscripts.len() == 1 {
        return bad_index(subscript, limit, array.into());
    }
    let dimensions: Vec<String> = array.dimensions().map(|size| size.to_string()).collect();
    let wanted = match limit {
        0 => "has no elements".to_owned(),
        _ => format!("needs an integer from 0 to {}", limit - 1),
    };
    let explanation = format!(
        "its dimensions are ({}), so subscript {} {wanted}",
        dimensions.join(" "),
        axis + 1
    );
    Fault::SubscriptsOutOfRange { subscripts: vm.list(subscripts), array: Value::from(array) }
        .raise()
        .explained(explanation)
        .expecting(subscript, format!("(integer 0 ({limit}))"))
}

#[inline]
fn require(
    value: Value,
    expected: &'static str,
    is_right: impl Fn(Array) -> bool,
) -> Result<Array> {
    value
        .as_array()
        .filter(|array| is_right(*array))
        .ok_or_else(|| Error::wrong_type(value, expected))
}

fn simple_vector(value: Value) -> Result<Array> {
    require(value, "simple-vector", |_| value.as_simple_vector().is_some())
}

fn any_string(value: Value) -> Result<Array> {
    require(value, "string", |_| value.as_string().is_some())
}

pub fn bit_array(value: Value) -> Result<Array> {
    require(value, "(array bit)", |array| array.element_type() == ElementType::Bit)
}

builtins!(
    /// Returns the element of `array` at `subscripts`, which count from 0.
    #[lisp("AREF")]
    fn aref(vm: &mut Vm, array: Array, subscripts: &[Value]) -> Result<Value> {
        Place::subscripted(vm, array, subscripts)?.get()
    }

    /// Replaces the element of `array` at `subscripts`, which count from 0.
    #[lisp("(SETF AREF)")]
    fn set_aref(vm: &mut Vm, new: Value, array: Array, subscripts: &[Value]) -> Result<Value> {
        Place::subscripted(vm, array, subscripts)?.set(new)
    }

    /// Returns the element at `index` when `array` is read row by row.
    #[lisp("ROW-MAJOR-AREF")]
    fn row_major_aref(_vm: &mut Vm, array: Array, index: Value) -> Result<Value> {
        Place::at(array, index)?.get()
    }

    /// Replaces the element at `index` when `array` is read row by row.
    #[lisp("(SETF ROW-MAJOR-AREF)")]
    fn set_row_major_aref(_vm: &mut Vm, new: Value, array: Array, index: Value) -> Result<Value> {
        Place::at(array, index)?.set(new)
    }

    /// Returns the element of a simple `vector` at `index`.
    #[lisp("SVREF")]
    fn svref(_vm: &mut Vm, vector: Value, index: Value) -> Result<Value> {
        Place::at(simple_vector(vector)?, index)?.get()
    }

    /// Replaces the element of a simple `vector` at `index`.
    #[lisp("(SETF SVREF)")]
    fn set_svref(_vm: &mut Vm, new: Value, vector: Value, index: Value) -> Result<Value> {
        Place::at(simple_vector(vector)?, index)?.set(new)
    }

    /// Returns the character of `string` at `index`, counting from 0.
    #[lisp("CHAR")]
    fn char_at(_vm: &mut Vm, string: Value, index: Value) -> Result<Value> {
        Place::at(any_string(string)?, index)?.get()
    }

    /// Replaces the character of `string` at `index`, counting from 0.
    #[lisp("(SETF CHAR)")]
    fn set_char_at(_vm: &mut Vm, new: Value, string: Value, index: Value) -> Result<Value> {
        Place::at(any_string(string)?, index)?.set(new)
    }

    /// Returns the character of a simple `string` at `index`.
    #[lisp("SCHAR")]
    fn schar(_vm: &mut Vm, string: Value, index: Value) -> Result<Value> {
        Place::at(any_string(string)?, index)?.get()
    }

    /// Replaces the character of a simple `string` at `index`.
    #[lisp("(SETF SCHAR)")]
    fn set_schar(_vm: &mut Vm, new: Value, string: Value, index: Value) -> Result<Value> {
        Place::at(any_string(string)?, index)?.set(new)
    }

    /// Returns the bit of `array` at `subscripts`.
    #[lisp("BIT")]
    fn bit(vm: &mut Vm, array: Value, subscripts: &[Value]) -> Result<Value> {
        Place::subscripted(vm, bit_array(array)?, subscripts)?.get()
    }

    /// Replaces the bit of `array` at `subscripts`.
    #[lisp("(SETF BIT)")]
    fn set_bit(vm: &mut Vm, new: Value, array: Value, subscripts: &[Value]) -> Result<Value> {
        Place::subscripted(vm, bit_array(array)?, subscripts)?.set(new)
    }

    /// Returns the bit of a simple `array` at `subscripts`.
    #[lisp("SBIT")]
    fn sbit(vm: &mut Vm, array: Value, subscripts: &[Value]) -> Result<Value> {
        Place::subscripted(vm, bit_array(array)?, subscripts)?.get()
    }

    /// Replaces the bit of a simple `array` at `subscripts`.
    #[lisp("(SETF SBIT)")]
    fn set_sbit(vm: &mut Vm, new: Value, array: Value, subscripts: &[Value]) -> Result<Value> {
        Place::subscripted(vm, bit_array(array)?, subscripts)?.set(new)
    }

    /// Returns the position of the element at `subscripts` when `array` is read row by row.
    #[lisp("ARRAY-ROW-MAJOR-INDEX")]
    fn array_row_major_index(vm: &mut Vm, array: Array, subscripts: &[Value]) -> Result<usize> {
        row_major_index(vm, array, subscripts)
    }

    /// Returns true if `array` has an element at `subscripts`.
    #[lisp("ARRAY-IN-BOUNDS-P")]
    fn array_in_bounds_p(_vm: &mut Vm, array: Array, subscripts: &[Value]) -> Result<bool> {
        check_rank(array, subscripts)?;
        if let Some(wrong) = subscripts.iter().find(|subscript| !subscript.is_integer()) {
            return Err(Error::wrong_type(*wrong, "integer"));
        }
        let fits = |(subscript, limit): (&Value, usize)| {
            subscript.as_index().is_some_and(|index| index < limit)
        };
        Ok(subscripts.iter().zip(array.dimensions()).all(fits))
    }
);
