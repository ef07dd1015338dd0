//! Pointers to the parts of objects.
//!
//! A Rust reference into the heap would need a lifetime, and there is none to give it. So the heap
//! hands out an [`Inside`], which is valid for just as long as the value that it came from, and
//! lends references only for as long as it is itself borrowed.

use std::cell::Cell;
use std::ops::Deref;

/// A part of a Lisp object.
#[repr(transparent)]
pub struct Inside<T: ?Sized>(*const T);

/// The elements of a vector, or the slots of an instance.
pub type Cells<T> = Inside<[Cell<T>]>;

impl<T: ?Sized> Clone for Inside<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Inside<T> {}

impl<T: ?Sized> Deref for Inside<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: it points into an object, which is valid by the heap's rule.
        unsafe { &*self.0 }
    }
}

impl<T: ?Sized> Inside<T> {
    /// # Safety
    /// `part` stays in place for as long as some object of the heap does.
    #[inline(always)]
    pub(super) unsafe fn new(part: *const T) -> Inside<T> {
        Inside(part)
    }

    /// A smaller part of the same object, if `choose` finds one.
    #[inline(always)]
    pub fn part<U: ?Sized>(self, choose: fn(&T) -> Option<&U>) -> Option<Inside<U>> {
        choose(&self).map(|part| Inside(part))
    }
}

impl<T: Copy> Cells<T> {
    pub const EMPTY: Cells<T> = Inside(std::ptr::slice_from_raw_parts(std::ptr::dangling(), 0));

    /// The place at `index`.
    #[inline(always)]
    pub fn place(self, index: usize) -> Option<Inside<Cell<T>>> {
        self.get(index).map(|cell| Inside(cell))
    }

    /// # Panics
    /// If the range does not lie within the cells.
    #[inline(always)]
    pub fn slice(self, range: impl std::slice::SliceIndex<[Cell<T>], Output = [Cell<T>]>) -> Self {
        Inside(&self[range])
    }

    /// What the cells hold, each read when it is reached.
    #[inline]
    pub fn values(self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self[index].get())
    }
}

/// Something small enough to have been copied out of a value, or else a part of its object.
#[derive(Clone)]
pub enum Held<T> {
    Owned(T),
    Inside(Inside<T>),
}

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match self {
            Held::Owned(owned) => owned,
            Held::Inside(inside) => inside,
        }
    }
}

impl<T: Clone> Held<T> {
    pub fn into_owned(self) -> T {
        match self {
            Held::Owned(owned) => owned,
            Held::Inside(inside) => (*inside).clone(),
        }
    }
}

/// Compares contents, as references do.
impl<T: PartialEq + ?Sized> PartialEq for Inside<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: PartialEq> PartialEq for Held<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
