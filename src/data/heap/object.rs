//! Objects that start with a header: their layouts, constructors and accessors.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::slice_from_raw_parts;

use super::bits::WORD_BITS;
use super::value::tag;
use super::{Cells, Heap, Inside, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    // The header is followed by `length` values.
    Vector,
    Array,
    Instance,
    Closure,
    /// Holds a variable that is both assigned and captured.
    Cell,
    /// Holds an expander, in the function cell of a macro's name.
    Macro,
    // The header is followed by raw data.
    String,
    Bits,
    Bytes,
    Double,
    PositiveBignum,
    NegativeBignum,
}

/// The first word of an object.
#[derive(Clone, Copy)]
pub(super) struct Header(pub Value);

impl Header {
    #[inline(always)]
    pub const fn new(kind: Kind, length: usize) -> Header {
        Header(Value::from_bits((length as u64) << 16 | (kind as u64) << 8 | tag::HEADER))
    }

    #[inline(always)]
    pub fn is(self, kind: Kind) -> bool {
        (self.0.0 >> 8) as u8 == kind as u8
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        (self.0.0 >> 16) as usize
    }

    #[inline(always)]
    pub fn holds_values(self) -> bool {
        (self.0.0 >> 8) as u8 <= Kind::Macro as u8
    }

    pub fn is_number(self) -> bool {
        (self.0.0 >> 8) as u8 >= Kind::Double as u8
    }

    /// The size of the whole object, which is rounded up to keep addresses aligned.
    #[inline(always)]
    pub fn words(self) -> usize {
        let body = if self.holds_values() || self.is(Kind::Double) {
            self.length()
        } else if self.is(Kind::String) {
            self.length().div_ceil(2)
        } else if self.is(Kind::Bits) {
            self.length().div_ceil(WORD_BITS)
        } else if self.is(Kind::Bytes) {
            self.length().div_ceil(8)
        } else {
            (self.length() * size_of::<dashu_int::Word>()).div_ceil(size_of::<Value>())
        };
        (body + 2) & !1
    }
}

/// Which words of an object hold values, and how many words it has.
///
/// # Safety
/// An object starts at `object`.
#[inline(always)]
pub(super) unsafe fn extent(object: *mut Value) -> (Range<usize>, usize) {
    // Only a header has the header tag, so anything else starts a cons.
    match Header(unsafe { *object }) {
        header if header.0.tag() != tag::HEADER => (0..2, 2),
        header if header.holds_values() => (1..1 + header.length(), header.words()),
        header => (0..0, header.words()),
    }
}

/// The elements after the header at `words`.
///
/// # Safety
/// `words` is a live object whose elements have type `T`.
#[inline(always)]
unsafe fn body<T>(words: *mut Value) -> Cells<T> {
    unsafe { Inside::new(slice_from_raw_parts(words.add(1).cast(), Header(*words).length())) }
}

impl Value {
    /// # Safety
    /// Objects of this kind hold elements of type `T`.
    #[inline(always)]
    pub(super) unsafe fn elements<T>(self, kind: Kind) -> Option<Cells<T>> {
        let words = self.words(tag::OBJECT)?;
        unsafe { Header(*words).is(kind).then(|| body(words)) }
    }

    #[inline(always)]
    pub(super) fn fields(self, kind: Kind) -> Option<Cells<Value>> {
        assert!(Header::new(kind, 0).holds_values());
        // SAFETY: as just asserted.

        unsafe { self.elements(kind) }
    }

    #[inline(always)]
    pub fn as_simple_vector(self) -> Option<Cells<Value>> {
        self.fields(Kind::Vector)
    }

    #[inline(always)]
    pub fn as_simple_string(self) -> Option<Cells<char>> {
        // SAFETY: a string holds characters.
        unsafe { self.elements(Kind::String) }
    }

    /// The words of a simple bit vector, and its length in bits.
    #[inline(always)]
    pub(super) fn packed_bits(self) -> Option<(Cells<u64>, usize)> {
        let words = self.words(tag::OBJECT)?;
        // SAFETY: an object has a header, and a bit vector has this many words after it.
        unsafe {
            let length = Some(Header(*words)).filter(|header| header.is(Kind::Bits))?.length();
            let body = slice_from_raw_parts(words.add(1).cast(), length.div_ceil(WORD_BITS));
            Some((Inside::new(body), length))
        }
    }

    /// A structure, a condition or an instance of a standard class.
    #[inline(always)]
    pub fn as_instance(self) -> Option<Instance> {
        let fields = self.fields(Kind::Instance)?;
        Some(Instance { class: fields.place(0)?, slots: fields.slice(1..) })
    }

    #[inline(always)]
    pub fn as_closure(self) -> Option<Closure> {
        // SAFETY: a closure holds values, and `Heap::closure` always gives it the first.
        let fields = unsafe { body::<Value>(self.words(tag::CLOSURE)?) };
        unsafe { std::hint::assert_unchecked(!fields.is_empty()) };
        Some(Closure { function: fields[0].get(), captures: fields.slice(1..) })
    }

    /// The capture at `index` of this closure.
    ///
    /// # Safety
    /// This is a closure with more than `index` captures.
    #[inline(always)]
    pub unsafe fn capture_unchecked(self, index: usize) -> Value {
        unsafe { *((self.0 - tag::CLOSURE) as *const Value).add(2 + index) }
    }

    /// The place in a value that was made by [`Heap::cell`].
    #[inline(always)]
    pub fn as_cell(self) -> Option<Inside<Cell<Value>>> {
        let words = self.words(tag::OBJECT)?;
        // SAFETY: an object has a header, and a cell has a value after it.
        unsafe {
            (*words == Header::new(Kind::Cell, 1).0).then(|| Inside::new(words.add(1).cast()))
        }
    }

    /// The contents of a variable's cell, and any other value as it is.
    pub fn outside_cell(self) -> Value {
        self.as_cell().map_or(self, |cell| cell.get())
    }

    /// The expander, if this is the definition of a macro.
    pub fn as_macro(self) -> Option<Value> {
        self.fields(Kind::Macro).map(|fields| fields[0].get())
    }
}

#[derive(Clone, Copy)]
pub struct Instance {
    pub class: Inside<Cell<Value>>,
    pub slots: Cells<Value>,
}

#[derive(Clone, Copy)]
pub struct Closure {
    /// The VM's description of the code.
    pub function: Value,
    pub captures: Cells<Value>,
}

impl Heap {
    #[inline(always)]
    pub fn cons(&self, car: Value, cdr: Value) -> Value {
        self.pair(car, cdr, tag::CONS)
    }

    /// A list that is allocated in one step.
    #[inline(always)]
    pub fn short_list<const LENGTH: usize>(&self, items: [Value; LENGTH]) -> Value {
        const { assert!(LENGTH > 0) };
        let words = self.allocate(2 * LENGTH);
        (0..LENGTH).rfold(Value::NIL, |rest, index| {
            let cons = words.wrapping_add(2 * index);
            // SAFETY: two words were allocated for each item.
            unsafe { cons.cast::<[Value; 2]>().write([items[index], rest]) };
            Value::pointer(cons, tag::CONS)
        })
    }

    #[inline(always)]
    pub fn double(&self, double: f64) -> Value {
        self.pair(
            Header::new(Kind::Double, 1).0,
            Value::from_bits((double + 0.0).to_bits()),
            tag::NUMBER,
        )
    }

    #[inline(always)]
    pub fn cell(&self, contents: Value) -> Value {
        self.pair(Header::new(Kind::Cell, 1).0, contents, tag::OBJECT)
    }

    pub fn macro_definition(&self, expander: Value) -> Value {
        self.pair(Header::new(Kind::Macro, 1).0, expander, tag::OBJECT)
    }

    #[inline(always)]
    fn pair(&self, first: Value, second: Value, tag: u64) -> Value {
        let words = self.allocate(2);
        // SAFETY: two words were just allocated.
        unsafe { words.cast::<[Value; 2]>().write([first, second]) };
        Value::pointer(words, tag)
    }

    /// An object of `length` elements, each given by its index.
    ///
    /// # Safety
    /// Objects of this kind hold elements of type `T`.
    #[inline(always)]
    pub(super) unsafe fn object<T>(
        &self,
        kind: Kind,
        length: usize,
        mut element: impl FnMut(usize) -> T,
    ) -> Value {
        let header = Header::new(kind, length);
        let words = self.allocate(header.words());

        unsafe {
            words.write(header.0);
            for index in 0..length {
                words.add(1).cast::<T>().add(index).write(element(index));
            }
        }
        Value::pointer(words, if kind == Kind::Closure { tag::CLOSURE } else { tag::OBJECT })
    }

    pub(super) fn zero_bits(&self, length: usize) -> Value {
        let header = Header::new(Kind::Bits, length);
        let words = self.allocate(header.words());
        // SAFETY: these words have just been allocated.
        unsafe {
            words.write_bytes(0, header.words());
            words.write(header.0);
        }
        Value::pointer(words, tag::OBJECT)
    }

    pub fn vector(&self, items: &[Value]) -> Value {
        self.vector_with(items.len(), |index| items[index])
    }

    #[inline]
    pub fn vector_with(&self, length: usize, item: impl FnMut(usize) -> Value) -> Value {
        // SAFETY: a vector holds values.
        unsafe { self.object(Kind::Vector, length, item) }
    }

    pub fn string(&self, text: &str) -> Value {
        if text.is_ascii() {
            return self.string_with(text.len(), |index| text.as_bytes()[index].into());
        }
        let mut characters = text.chars();
        self.string_with(text.chars().count(), |_| characters.next().unwrap_or_default())
    }

    #[inline]
    pub fn string_with(&self, length: usize, character: impl FnMut(usize) -> char) -> Value {
        // SAFETY: a string holds characters.
        unsafe { self.object(Kind::String, length, character) }
    }

    #[inline(always)]
    pub fn instance(&self, class: Value, slots: &[Value]) -> Value {
        self.headed_by(Kind::Instance, class, slots)
    }

    /// # Safety
    /// `function` is the VM's description of code that takes exactly these captures.
    #[inline(always)]
    pub unsafe fn closure(&self, function: Value, captures: &[Value]) -> Value {
        self.headed_by(Kind::Closure, function, captures)
    }

    #[inline(always)]
    fn headed_by(&self, kind: Kind, first: Value, others: &[Value]) -> Value {
        assert!(Header::new(kind, 0).holds_values());
        let field = |index: usize| *others.get(index.wrapping_sub(1)).unwrap_or(&first);
        // SAFETY: as just asserted.
        unsafe { self.object(kind, others.len() + 1, field) }
    }
}
