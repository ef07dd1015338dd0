//! Integers as strings of bits.

use dashu_int::IBig;

use super::Integer;
use crate::data::number::Number;
use crate::data::number::integer::{self, Field};
use crate::runtime::arithmetic;
use crate::stdlib::prelude::*;

/// The `boole-` constants, in the order of their truth tables.
const OPERATIONS: [&str; 16] = [
    "CLR", "NOR", "ANDC2", "C2", "ANDC1", "C1", "XOR", "NAND", "AND", "EQV", "1", "ORC2", "2",
    "ORC1", "IOR", "SET",
];

pub fn install(vm: &Vm) {
    for (table, name) in OPERATIONS.iter().enumerate() {
        vm.define_constant(&format!("BOOLE-{name}"), table.into());
    }
}

/// A byte specifier is a cons of its size and its position.
impl FromValue for Field {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Field> {
        match (usize::from_value(vm, value.car()), usize::from_value(vm, value.cdr())) {
            (Ok(size), Ok(position)) => Ok(Field { size, position }),
            _ => Err(Fault::NotAByteSpecifier { object: value }
                .raise()
                .expecting(value, "(cons (integer 0 *) (integer 0 *))")),
        }
    }
}

#[inline(always)]
fn fold(
    vm: &Vm,
    identity: i64,
    integers: &[Value],
    on_machine_integers: fn(i128, i128) -> i128,
    on_bignums: fn(&IBig, &IBig) -> IBig,
) -> Result<Value> {
    let (first, others) = match integers {
        [first, others @ ..] if !others.is_empty() => (*first, others),
        _ => (Value::fixnum(identity), integers),
    };
    others.iter().try_fold(first, |total, &next| {
        if let (Some(a), Some(b)) = (total.as_fixnum(), next.as_fixnum()) {
            return Ok(Value::fixnum(on_machine_integers(a.into(), b.into()) as i64));
        }
        match total.as_i128().zip(next.as_i128()) {
            Some((a, b)) if let Some(result) = vm.integer_of_i128(on_machine_integers(a, b)) => {
                Ok(result)
            }
            _ => Ok(vm.number(on_bignums(&*Integer::of(total)?, &*Integer::of(next)?).into())),
        }
    })
}

builtins!(
    /// Returns the bitwise and of `integers`.
    #[lisp("LOGAND")]
    fn logand(vm: &mut Vm, integers: &[Value]) -> Result<Value> {
        fold(vm, -1, integers, |a, b| a & b, |a, b| a & b)
    }

    /// Returns the bitwise or of `integers`.
    #[lisp("LOGIOR")]
    fn logior(vm: &mut Vm, integers: &[Value]) -> Result<Value> {
        fold(vm, 0, integers, |a, b| a | b, |a, b| a | b)
    }

    /// Returns the bitwise exclusive or of `integers`.
    #[lisp("LOGXOR")]
    fn logxor(vm: &mut Vm, integers: &[Value]) -> Result<Value> {
        fold(vm, 0, integers, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Returns the bitwise equivalence of `integers`.
    #[lisp("LOGEQV")]
    fn logeqv(vm: &mut Vm, integers: &[Value]) -> Result<Value> {
        fold(vm, -1, integers, |a, b| !(a ^ b), |a, b| !(a ^ b))
    }

    /// Returns the bits of not (`a` and `b`).
    #[lisp("LOGNAND")]
    fn lognand(_vm: &mut Vm, a: Integer, b: Integer) -> Result<Number> {
        Ok((!(&*a & &*b)).into())
    }

    /// Returns the bits of not (`a` or `b`).
    #[lisp("LOGNOR")]
    fn lognor(_vm: &mut Vm, a: Integer, b: Integer) -> Result<Number> {
        Ok((!(&*a | &*b)).into())
    }

    /// Returns the bits of (not `a`) and `b`.
    #[lisp("LOGANDC1")]
    fn logandc1(_vm: &mut Vm, a: Integer, b: Integer) -> Result<Number> {
        Ok((!&*a & &*b).into())
    }

    /// Returns the bits of `a` and not `b`.
    #[lisp("LOGANDC2")]
    fn logandc2(_vm: &mut Vm, a: Integer, b: Integer) -> Result<Number> {
        Ok((&*a & !&*b).into())
    }

    /// Returns the bits of (not `a`) or `b`.
    #[lisp("LOGORC1")]
    fn logorc1(_vm: &mut Vm, a: Integer, b: Integer) -> Result<Number> {
        Ok((!&*a | &*b).into())
    }

    /// Returns the bits of `a` or not `b`.
    #[lisp("LOGORC2")]
    fn logorc2(_vm: &mut Vm, a: Integer, b: Integer) -> Result<Number> {
        Ok((&*a | !&*b).into())
    }

    /// Returns `integer` with every bit flipped.
    #[lisp("LOGNOT")]
    fn lognot(_vm: &mut Vm, integer: Integer) -> Result<Number> {
        Ok((!&*integer).into())
    }

    /// Combines the bits of `a` and `b` by `operation`, one of the `boole-` constants.
    #[lisp("BOOLE")]
    fn boole(_vm: &mut Vm, operation: Value, a: Integer, b: Integer) -> Result<Number> {
        match operation.as_index() {
            Some(table @ 0..16) => Ok(integer::boole(table as u8, &a, &b).into()),
            _ => Err(Error::wrong_type(operation, "(integer 0 15)")),
        }
    }

    /// Returns true if some bit is set in both `a` and `b`.
    #[lisp("LOGTEST")]
    fn logtest(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        Ok(logand(vm, &[a, b])? != Value::fixnum(0))
    }

    /// Returns true if the bit of `integer` that is worth 2 to the power `index` is set.
    #[lisp("LOGBITP")]
    fn logbitp(_vm: &mut Vm, index: usize, integer: Value) -> Result<bool> {
        match integer.as_fixnum() {
            Some(integer) => Ok(integer >> index.min(63) & 1 == 1),
            None => Ok(integer::test_bit(&*Integer::of(integer)?, index)),
        }
    }

    /// Returns the number of one bits in `integer`, or of zero bits if it is negative.
    #[lisp("LOGCOUNT")]
    fn logcount(_vm: &mut Vm, integer: Value) -> Result<usize> {
        match integer.as_natural() {
            Some(natural) => Ok(natural.count_ones() as usize),
            None => Ok(integer::count_bits(&*Integer::of(integer)?)),
        }
    }

    /// Returns the number of bits in `integer`, not counting its sign.
    #[lisp("INTEGER-LENGTH")]
    fn integer_length(_vm: &mut Vm, integer: Integer) -> Result<usize> {
        Ok(integer::length(&integer))
    }

    /// Shifts `integer` left by `count` bits, or right if `count` is negative.
    #[lisp("ASH")]
    fn ash(vm: &mut Vm, integer: Value, count: Value) -> Result<Value> {
        let in_two_words = || match (integer.as_i128()?, count.as_fixnum()?) {
            (integer, count @ ..=0) => vm.integer_of_i128(integer >> (-count).min(127)),
            (integer, count @ ..127) => vm.integer_of_i128(integer.checked_mul(1 << count)?),
            _ => None,
        };
        match arithmetic::shift(integer, count).or_else(in_two_words) {
            Some(result) => Ok(result),
            None => {
                Ok(vm
                    .number(integer::shift(&*Integer::of(integer)?, &*Integer::of(count)?)?.into()))
            }
        }
    }

    /// Returns a specifier of `size` bits, the lowest of which is at `position`.
    #[lisp("BYTE")]
    fn byte(vm: &mut Vm, size: usize, position: usize) -> Result<Value> {
        Ok(vm.cons(size.into(), position.into()))
    }

    /// Returns the number of bits in `byte`.
    #[lisp("BYTE-SIZE")]
    fn byte_size(_vm: &mut Vm, byte: Field) -> Result<usize> {
        Ok(byte.size)
    }

    /// Returns the position of the lowest bit of `byte`.
    #[lisp("BYTE-POSITION")]
    fn byte_position(_vm: &mut Vm, byte: Field) -> Result<usize> {
        Ok(byte.position)
    }

    /// Returns the bits of `integer` in `byte`, shifted down.
    #[lisp("LDB")]
    fn ldb(_vm: &mut Vm, byte: Field, integer: Integer) -> Result<Number> {
        Ok(byte.load(&integer)?.into())
    }

    /// Returns true if `integer` has a one bit in `byte`.
    #[lisp("LDB-TEST")]
    fn ldb_test(_vm: &mut Vm, byte: Field, integer: Integer) -> Result<bool> {
        Ok(!byte.load(&integer)?.is_zero())
    }

    /// Returns the bits of `integer` in `byte`, left where they are.
    #[lisp("MASK-FIELD")]
    fn mask_field(_vm: &mut Vm, byte: Field, integer: Integer) -> Result<Number> {
        Ok(byte.mask(&integer)?.into())
    }

    /// Returns `integer` with the low bits of `new` put in `byte`.
    #[lisp("DPB")]
    fn dpb(_vm: &mut Vm, new: Integer, byte: Field, integer: Integer) -> Result<Number> {
        Ok(byte.deposit(&new, &integer)?.into())
    }

    /// Returns `integer` with the bits in `byte` taken from the same place in `new`.
    #[lisp("DEPOSIT-FIELD")]
    fn deposit_field(_vm: &mut Vm, new: Integer, byte: Field, integer: Integer) -> Result<Number> {
        Ok(byte.merge(&new, &integer)?.into())
    }
);
