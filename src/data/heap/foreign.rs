//! Rust objects as Lisp values: ratios, hash tables, streams, code and the like.
//!
//! A copying collector never runs `Drop`, so these stay where they are, and are
//! marked and swept. Their bytes count towards collection and the memory limit.

use std::any::TypeId;

use std::cell::Cell;
use std::ops::Deref;

use super::value::tag;
use super::{Heap, Held, Inside, Kind, Tracer, Value};
use crate::data::number::Number;

/// # Safety
/// As for [`Trace`](super::Trace). Dropping the object reads no other, since that may be gone.
pub unsafe trait Foreign: 'static {
    /// The built-in class of the object.
    fn kind(&self) -> Kind {
        Kind::Other
    }

    /// Shows the collector every [`Value`] that this object holds.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// Roughly how much memory the object owns beyond its own size.
    fn owned_bytes(&self) -> usize {
        0
    }
}

pub(super) struct BoxHeader {
    type_id: TypeId,
    pub marked: Cell<bool>,
    /// The box itself, with its type's methods.
    pub whole: Cell<Option<*mut ForeignBox<dyn Foreign>>>,
}

#[repr(C, align(16))]
pub(super) struct ForeignBox<T: ?Sized> {
    pub header: BoxHeader,
    pub object: T,
}

impl ForeignBox<dyn Foreign> {
    pub fn bytes(&self) -> usize {
        size_of_val(self) + self.object.owned_bytes()
    }
}

/// A value that is known to be a `T`. It is valid as long as that value is.
pub struct Handle<T>(*const ForeignBox<T>);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Handle<T> {
    #[inline(always)]
    pub fn object(self) -> Inside<T> {
        // SAFETY: made from a foreign value of this type.
        unsafe { Inside::new(&raw const (*self.0).object) }
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        Value::pointer(self.0 as *mut Value, tag::FOREIGN)
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: made from a foreign value of this type, which is valid by the heap's rule.
        unsafe { &(*self.0).object }
    }
}

impl<T> From<Handle<T>> for Value {
    fn from(handle: Handle<T>) -> Value {
        handle.value()
    }
}

// SAFETY: a number holds no value.
unsafe impl Foreign for Number {
    fn kind(&self) -> Kind {
        match self {
            Number::Integer(_) => Kind::Integer,
            Number::Ratio(_) => Kind::Ratio,
            Number::Complex(_) => Kind::Complex,
            _ => Kind::Float,
        }
    }

    fn owned_bytes(&self) -> usize {
        Number::owned_bytes(self)
    }
}

impl Value {
    #[inline(always)]
    pub(super) fn box_header(self) -> Option<Inside<BoxHeader>> {
        // SAFETY: a foreign value points to a box, which starts with its header.
        self.words(tag::FOREIGN).map(|words| unsafe { Inside::new(words.cast()) })
    }

    #[inline]
    pub(super) fn as_foreign(self) -> Option<Inside<ForeignBox<dyn Foreign>>> {
        // SAFETY: a box's header points to the box itself.
        self.box_header()?.whole.get().map(|whole| unsafe { Inside::new(whole) })
    }

    /// The built-in class of a foreign object.
    pub fn foreign_kind(self) -> Kind {
        self.as_foreign().map_or(Kind::Other, |foreign| foreign.object.kind())
    }

    #[inline(always)]
    pub fn is_foreign(self) -> bool {
        self.tag() == tag::FOREIGN
    }

    #[inline(always)]
    pub fn foreign<T: Foreign>(self) -> Option<Handle<T>> {
        // SAFETY: the type has been checked.
        (self.box_header()?.type_id == TypeId::of::<T>())
            .then(|| unsafe { self.foreign_unchecked() })
    }

    /// # Safety
    /// This value holds a `T`.
    #[inline(always)]
    pub unsafe fn foreign_unchecked<T: Foreign>(self) -> Handle<T> {
        Handle((self.0 - tag::FOREIGN) as *const ForeignBox<T>)
    }

    #[inline]
    pub fn is_number(self) -> bool {
        self.is_fixnum()
            || self.as_single().is_some()
            || self.tag() == tag::NUMBER
            || self.foreign::<Number>().is_some()
    }

    #[inline]
    pub fn is_integer(self) -> bool {
        self.is_fixnum()
            || self.as_short_bignum().is_some()
            || self.foreign::<Number>().is_some_and(|number| matches!(*number, Number::Integer(_)))
    }

    #[inline]
    pub fn as_number(self) -> Option<Held<Number>> {
        if let Some(integer) = self.as_fixnum() {
            Some(Held::Owned(Number::Integer(integer.into())))
        } else if let Some(single) = self.as_single() {
            Some(Held::Owned(Number::Single(single)))
        } else if let Some(double) = self.as_double() {
            Some(Held::Owned(Number::Double(double)))
        } else if let Some(digits) = self.as_short_bignum() {
            Some(Held::Owned(Number::Integer(digits.into())))
        } else {
            self.foreign::<Number>().map(|number| Held::Inside(number.object()))
        }
    }
}

impl Heap {
    pub fn foreign<T: Foreign>(&self, object: T) -> Handle<T> {
        let header = BoxHeader {
            type_id: TypeId::of::<T>(),
            marked: Cell::new(false),
            whole: Cell::new(None),
        };
        self.adopt(Box::new(ForeignBox { header, object }))
    }

    #[inline]
    fn adopt<T: Foreign>(&self, boxed: Box<ForeignBox<T>>) -> Handle<T> {
        let pointer = Box::into_raw(boxed);
        let whole: *mut ForeignBox<dyn Foreign> = pointer;
        // SAFETY: it was a box, and is freed only by a sweep.
        let boxed = unsafe { &*whole };
        boxed.header.whole.set(Some(whole));
        self.note_growth(boxed.bytes());
        self.foreigns.borrow_mut().push(whole);
        Handle(pointer)
    }

    /// Every `T` that has not been swept yet.
    pub fn all_foreign<T: Foreign>(&self) -> Vec<Handle<T>> {
        self.foreign_values().into_iter().filter_map(Value::foreign).collect()
    }

    pub(super) fn foreign_values(&self) -> Vec<Value> {
        self.foreign_values_before(usize::MAX)
    }

    /// The oldest `count` foreign objects.
    pub(super) fn foreign_values_before(&self, count: usize) -> Vec<Value> {
        let value =
            |whole: &*mut ForeignBox<dyn Foreign>| Value::pointer(whole.cast(), tag::FOREIGN);
        self.foreigns.borrow().iter().take(count).map(value).collect()
    }

    #[inline]
    pub fn integer(&self, integer: i64) -> Value {
        Value::checked_fixnum(integer).unwrap_or_else(|| self.number(integer.into()))
    }

    #[inline]
    pub fn number(&self, number: Number) -> Value {
        let unboxed = match &number {
            Number::Integer(integer) => self.short_integer(integer),
            Number::Single(single) => Some((*single).into()),
            Number::Double(double) => Some(self.double(*double)),
            _ => None,
        };
        unboxed.unwrap_or_else(|| self.boxed_number(number))
    }

    #[inline]
    fn boxed_number(&self, number: Number) -> Value {
        let Some(mut spare) = self.spare_numbers.borrow_mut().pop() else {
            return self.foreign(number).value();
        };
        spare.object = number;
        self.adopt(spare).value()
    }
}

/// The boxes of small dead numbers. Arithmetic uses them again, which is quicker than making new
/// ones. Each one's digits are freed only then, just in time to be those of the next result.
pub(super) type SpareNumbers = Vec<Box<ForeignBox<Number>>>;

const MOST_SPARE_NUMBERS: usize = 1 << 16;
const MOST_SPARE_DIGIT_BYTES: usize = 512;

/// Drops the objects that are not marked, and returns the bytes of the others.
///
/// # Safety
/// Each box came from `Box::into_raw`, and no unmarked one will be used again.
pub(super) unsafe fn sweep(
    boxes: &mut Vec<*mut ForeignBox<dyn Foreign>>,
    spare: &mut SpareNumbers,
) -> usize {
    let mut bytes = 0;
    boxes.retain(|&whole| unsafe {
        let is_alive = (*whole).header.marked.replace(false);
        let number = Value::pointer(whole.cast(), tag::FOREIGN).foreign::<Number>();
        let is_small = |number: Handle<Number>| number.owned_bytes() <= MOST_SPARE_DIGIT_BYTES;
        if is_alive {
            bytes += (*whole).bytes();
        } else if number.is_some_and(is_small) && spare.len() < MOST_SPARE_NUMBERS {
            spare.push(Box::from_raw(whole.cast()));
        } else {
            drop(Box::from_raw(whole));
        }
        is_alive
    });
    bytes
}
