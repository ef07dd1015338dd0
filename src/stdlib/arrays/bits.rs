//! Logical operations on whole arrays of bits.
//!
//! The last argument is an array to put the result in, T for the first argument,
//! or NIL for a new array.

use super::access::bit_array;
use super::creation::blank_array;
use crate::data::heap::{Array, ElementType, Elements};
use crate::stdlib::prelude::*;

fn combine(
    vm: &Vm,
    a: Value,
    b: Value,
    result: OrNil<Value>,
    operation: impl Fn(u64, u64) -> u64,
) -> Result<Array> {
    let (a, b) = (bit_array(a)?, bit_array(b)?);
    let result = match result.0 {
        None => blank_array(vm, ElementType::Bit, &a.dimensions().collect::<Vec<_>>())?,
        Some(Value::T) => a,
        Some(given) => bit_array(given)?,
    };
    if let Some(other) =
        [b, result].into_iter().find(|other| !other.dimensions().eq(a.dimensions()))
    {
        return Err(Fault::DifferentDimensions {
            first: Value::from(a),
            second: Value::from(other),
        }
        .raise());
    }
    if let [Elements::Bits(a), Elements::Bits(b), Elements::Bits(to)] =
        [a, b, result].map(Array::elements)
    {
        to.combine(a, b, operation);
    }
    Ok(result)
}

builtins!(
    /// Returns the array of the bits of `a` and `b`.
    #[lisp("BIT-AND")]
    fn bit_and(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a & b)
    }

    /// Returns the array of the bits of `a` or `b`.
    #[lisp("BIT-IOR")]
    fn bit_ior(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a | b)
    }

    /// Returns the array of bits that are set in `a` or `b` but not both.
    #[lisp("BIT-XOR")]
    fn bit_xor(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a ^ b)
    }

    /// Returns the array of bits that are set in both or neither of `a` and `b`.
    #[lisp("BIT-EQV")]
    fn bit_eqv(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !(a ^ b))
    }

    /// Returns the array of the bits of not (`a` and `b`).
    #[lisp("BIT-NAND")]
    fn bit_nand(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !(a & b))
    }

    /// Returns the array of the bits of not (`a` or `b`).
    #[lisp("BIT-NOR")]
    fn bit_nor(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !(a | b))
    }

    /// Returns the array of the bits of (not `a`) and `b`.
    #[lisp("BIT-ANDC1")]
    fn bit_andc1(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !a & b)
    }

    /// Returns the array of the bits of `a` and not `b`.
    #[lisp("BIT-ANDC2")]
    fn bit_andc2(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a & !b)
    }

    /// Returns the array of the bits of (not `a`) or `b`.
    #[lisp("BIT-ORC1")]
    fn bit_orc1(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !a | b)
    }

    /// Returns the array of the bits of `a` or not `b`.
    #[lisp("BIT-ORC2")]
    fn bit_orc2(vm: &mut Vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a | !b)
    }

    /// Returns the array of the bits of `a`, flipped.
    #[lisp("BIT-NOT")]
    fn bit_not(vm: &mut Vm, a: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, a, result, |a, _| !a)
    }
);
