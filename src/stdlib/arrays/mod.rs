//! The Arrays chapter.

pub mod access;
pub mod bits;
pub mod creation;
pub mod properties;

use super::prelude::*;
use crate::data::heap::MOST_POSITIVE_FIXNUM;

const RANK_LIMIT: usize = 4096;

pub fn install(vm: &Vm) {
    vm.define_constant("ARRAY-RANK-LIMIT", RANK_LIMIT.into());
    // The real limit is the one on memory.
    vm.define_constant("ARRAY-DIMENSION-LIMIT", Value::fixnum(MOST_POSITIVE_FIXNUM));
    vm.define_constant("ARRAY-TOTAL-SIZE-LIMIT", Value::fixnum(MOST_POSITIVE_FIXNUM));
}

/// The error for an index that is not an integer from 0 to below `limit`.
#[cold]
pub fn bad_index(index: Value, limit: usize, array: Value) -> Error {
    let error = if index.is_integer() {
        Fault::IndexOutOfRange { index, array }.raise().explained(match limit {
            0 => "it has no elements".to_owned(),
            _ => format!("it must be from 0 to {}", limit - 1),
        })
    } else {
        Fault::IndexNotAnInteger { index, array }.raise()
    };
    error.expecting(index, format!("(integer 0 ({limit}))"))
}
