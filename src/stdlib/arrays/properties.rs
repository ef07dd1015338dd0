//! What an array says about itself, and fill pointers.

use super::bad_index;
use crate::data::heap::{Array, Elements, Shape};
use crate::stdlib::prelude::*;
use crate::stdlib::sequences::{copy_elements, store_element};
use crate::stdlib::types::{element_specifier, upgraded_element_type};

/// A full vector grows by at least this many elements.
const LEAST_EXTENSION: usize = 16;

/// A vector, and its fill pointer.
#[derive(Clone, Copy)]
pub struct Stack(Array, usize);

impl Stack {
    /// The index of the new element, or `None` if there is no room for it.
    #[inline(always)]
    fn push(self, new: Value) -> Result<Option<usize>> {
        let (Stack(vector, index), elements) = (self, self.0.elements());
        if index >= elements.len() {
            return Ok(None);
        }
        store_element(elements, index, new)?;
        vector.set_fill_pointer(index + 1);
        Ok(Some(index))
    }
}

impl FromValue for Stack {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: Value) -> Result<Stack> {
        match value.as_array().and_then(|array| Some(Stack(array, array.fill_pointer()?))) {
            Some(stack) => Ok(stack),
            None if value.as_vector().is_none() => Err(Error::wrong_type(value, "vector")),
            None => Err(Fault::NoFillPointer { vector: value }
                .raise()
                .expecting(value, "(and vector (satisfies array-has-fill-pointer-p))")
                .with_hint("make it with (make-array 0 :adjustable t :fill-pointer 0)")),
        }
    }
}

fn extend(vm: &Vm, Stack(vector, fill_pointer): Stack, extension: usize) -> Result<()> {
    if !vector.is_adjustable() {
        return Err(Fault::VectorFull { vector: Value::from(vector) }
            .raise()
            .with_hint("make it with :adjustable t"));
    }
    // Doubling keeps the cost of each push constant.
    let size = fill_pointer + extension.max(fill_pointer);
    vm.reserve(size, vector.element_type().bytes())?;
    let storage = vm.blank_vector(vector.element_type(), size);
    copy_elements(storage.elements(), vector.elements())?;
    let fill_pointer = Some(fill_pointer);
    vector.reshape(&Shape {
        target: storage.into(),
        displacement: None,
        dimensions: &[size],
        fill_pointer,
        adjustable: true,
    });
    Ok(())
}

builtins!(
    /// Returns true if `object` is an array.
    #[lisp("ARRAYP")]
    fn arrayp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.as_array().is_some())
    }

    /// Returns true if `object` is a one-dimensional array, such as a string.
    #[lisp("VECTORP")]
    fn vectorp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.as_vector().is_some())
    }

    /// Returns true if `object` is a plain vector that can hold anything.
    #[lisp("SIMPLE-VECTOR-P")]
    fn simple_vector_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.as_simple_vector().is_some())
    }

    /// Returns true if `object` is a vector of bits.
    #[lisp("BIT-VECTOR-P")]
    fn bit_vector_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(matches!(object.as_vector(), Some(Elements::Bits(_))))
    }

    /// Returns true if `object` is a plain vector of bits.
    #[lisp("SIMPLE-BIT-VECTOR-P")]
    fn simple_bit_vector_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(matches!(object.as_vector(), Some(Elements::Bits(_)))
            && object.as_array().is_some_and(Array::is_simple))
    }

    /// Returns the number of dimensions of `array`.
    #[lisp("ARRAY-RANK")]
    fn array_rank(_vm: &mut Vm, array: Array) -> Result<usize> {
        Ok(array.rank())
    }

    /// Returns the size of `array` along `axis`, counting from 0.
    #[lisp("ARRAY-DIMENSION")]
    fn array_dimension(_vm: &mut Vm, array: Array, axis: usize) -> Result<usize> {
        let rank = array.rank();
        array.dimensions().nth(axis).ok_or_else(|| {
            Fault::NoSuchAxis { axis, rank }
                .raise()
                .expecting(axis.into(), format!("(integer 0 ({rank}))"))
        })
    }

    /// Returns a list of the dimensions of `array`.
    #[lisp("ARRAY-DIMENSIONS")]
    fn array_dimensions(vm: &mut Vm, array: Array) -> Result<Value> {
        Ok(vm.list_of(array.dimensions().map(Value::from)))
    }

    /// Returns the number of elements in `array`.
    #[lisp("ARRAY-TOTAL-SIZE")]
    fn array_total_size(_vm: &mut Vm, array: Array) -> Result<usize> {
        Ok(array.total_size())
    }

    /// Returns the type of the elements that `array` can hold.
    #[lisp("ARRAY-ELEMENT-TYPE")]
    fn array_element_type(vm: &mut Vm, array: Array) -> Result<Value> {
        Ok(element_specifier(vm, array.element_type()))
    }

    /// Returns the element type of an array that is made to hold elements of `type`.
    #[lisp("UPGRADED-ARRAY-ELEMENT-TYPE")]
    fn upgraded_array_element_type(
        vm: &mut Vm,
        type_: Value,
        _environment: Option<Value>,
    ) -> Result<Value> {
        upgraded_element_type(vm, type_).map(|element| element_specifier(vm, element))
    }

    /// Returns the array that `array` is displaced to, or NIL, and the offset.
    #[lisp("ARRAY-DISPLACEMENT")]
    fn array_displacement(_vm: &mut Vm, array: Array) -> Result<(Value, usize)> {
        Ok(array.displacement().unwrap_or_default())
    }

    /// Returns true if `adjust-array` would change `array` itself.
    #[lisp("ADJUSTABLE-ARRAY-P")]
    fn adjustable_array_p(_vm: &mut Vm, array: Array) -> Result<bool> {
        Ok(array.is_adjustable())
    }

    /// Returns true if `array` has a fill pointer.
    #[lisp("ARRAY-HAS-FILL-POINTER-P")]
    fn array_has_fill_pointer_p(_vm: &mut Vm, array: Array) -> Result<bool> {
        Ok(array.fill_pointer().is_some())
    }

    /// Returns the number of elements of `vector` that are in use.
    #[lisp("FILL-POINTER")]
    fn fill_pointer(_vm: &mut Vm, vector: Stack) -> Result<usize> {
        Ok(vector.1)
    }

    /// Sets the number of elements of `vector` that are in use.
    #[lisp("(SETF FILL-POINTER)")]
    fn set_fill_pointer(_vm: &mut Vm, new: Value, vector: Stack) -> Result<Value> {
        vector
            .0
            .set_fill_pointer(super::creation::checked_fill_pointer(new, vector.0.dimension(0))?);
        Ok(new)
    }

    /// Adds `new` at the fill pointer and returns its index, or returns NIL if `vector` is full.
    #[lisp("VECTOR-PUSH")]
    fn vector_push(_vm: &mut Vm, new: Value, vector: Stack) -> Result<Option<usize>> {
        vector.push(new)
    }

    /// Like `vector-push`, but makes an adjustable `vector` larger when it is full.
    #[lisp("VECTOR-PUSH-EXTEND")]
    fn vector_push_extend(
        vm: &mut Vm,
        new: Value,
        vector: Stack,
        extension: Option<usize>,
    ) -> Result<Option<usize>> {
        if let Some(index) = vector.push(new)? {
            return Ok(Some(index));
        }
        extend(vm, vector, extension.unwrap_or(LEAST_EXTENSION).max(1))?;
        vector.push(new)
    }

    /// Removes and returns the last element of `vector` that is in use.
    #[lisp("VECTOR-POP")]
    fn vector_pop(_vm: &mut Vm, vector: Stack) -> Result<Value> {
        let Stack(vector, length) = vector;
        let last = length
            .checked_sub(1)
            .ok_or_else(|| Fault::VectorEmpty { vector: Value::from(vector) }.raise())?;
        let elements = vector.elements();
        let element = elements
            .get(last)
            .ok_or_else(|| bad_index(last.into(), elements.len(), vector.into()))?;
        vector.set_fill_pointer(last);
        Ok(element)
    }
);
