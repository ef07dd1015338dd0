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
    operation: fn(u8, u8) -> u8,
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
        return Err(fault!(
            "ERROR",
            "{} and {} do not have the same dimensions",
            Value::from(a),
            Value::from(other)
        ));
    }
    if let [Elements::Bits(a), Elements::Bits(b), Elements::Bits(to)] =
        [a, b, result].map(Array::elements)
    {
        // The result may overlap the arguments.
        let bits: Vec<u8> = a.iter().zip(b).map(|(a, b)| operation(a.get(), b.get()) & 1).collect();
        to.iter().zip(bits).for_each(|(to, bit)| to.set(bit));
    }
    Ok(result)
}

builtins! {
    /// Returns the array of the bits of `a` and `b`.
    "BIT-AND" => fn bit_and(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a & b)
    }

    /// Returns the array of the bits of `a` or `b`.
    "BIT-IOR" => fn bit_ior(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a | b)
    }

    /// Returns the array of bits that are set in `a` or `b` but not both.
    "BIT-XOR" => fn bit_xor(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a ^ b)
    }

    /// Returns the array of bits that are set in both or neither of `a` and `b`.
    "BIT-EQV" => fn bit_eqv(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !(a ^ b))
    }

    /// Returns the array of the bits of not (`a` and `b`).
    "BIT-NAND" => fn bit_nand(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !(a & b))
    }

    /// Returns the array of the bits of not (`a` or `b`).
    "BIT-NOR" => fn bit_nor(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !(a | b))
    }

    /// Returns the array of the bits of (not `a`) and `b`.
    "BIT-ANDC1" => fn bit_andc1(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !a & b)
    }

    /// Returns the array of the bits of `a` and not `b`.
    "BIT-ANDC2" => fn bit_andc2(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a & !b)
    }

    /// Returns the array of the bits of (not `a`) or `b`.
    "BIT-ORC1" => fn bit_orc1(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| !a | b)
    }

    /// Returns the array of the bits of `a` or not `b`.
    "BIT-ORC2" => fn bit_orc2(vm, a: Value, b: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, b, result, |a, b| a | !b)
    }

    /// Returns the array of the bits of `a`, flipped.
    "BIT-NOT" => fn bit_not(vm, a: Value, result: OrNil<Value>) -> Result<Array> {
        combine(vm, a, a, result, |a, _| !a)
    }
}
