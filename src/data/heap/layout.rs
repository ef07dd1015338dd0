//! Where things are in memory, for machine code that reaches into objects itself.

use std::mem::offset_of;

pub use super::array::{DIMENSIONS, OFFSET, TARGET};
use super::foreign::ForeignBox;
use super::object::Header;
pub use super::object::Kind;
pub use super::value::tag;
use super::{Heap, Value};

/// No value has this word, so it can say that there is none.
pub const NO_VALUE: Value = Value::from_bits(tag::HEADER);
/// How far up a header its length is. The bits below are the same for all objects of a kind.
pub const LENGTH_SHIFT: i64 = 16;

pub const fn header(kind: Kind, length: usize) -> Value {
    Header::new(kind, length).0
}

/// The distance from a value with this tag to a word of its object. A header is word 0.
pub const fn word(tag: u64, index: usize) -> i32 {
    (index * size_of::<Value>()) as i32 - tag as i32
}

/// The distance from a foreign value to its `T`.
pub const fn foreign<T>() -> i32 {
    offset_of!(ForeignBox<T>, object) as i32 - tag::FOREIGN as i32
}

/// The distances from a heap to the next free address, and to the end of its chunk.
pub const FREE_SPACE: [usize; 2] = [offset_of!(Heap, space.next), offset_of!(Heap, space.end)];
