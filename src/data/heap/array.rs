//! Arrays of every shape behind one view.
//!
//! A simple one-dimensional array is just its elements. Any other is a header
//! that refers to such a vector or, when displaced, to any other array.

use std::cell::Cell;

use super::bits::Bits;
use super::object::Kind;
use super::{Cells, Heap, Inside, Tracer, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ElementType {
    Any,
    Character,
    Bit,
    /// `(unsigned-byte 8)`
    Byte,
}

impl ElementType {
    /// The most that one element takes.
    pub fn bytes(self) -> usize {
        match self {
            ElementType::Any => size_of::<Value>(),
            ElementType::Character => size_of::<char>(),
            ElementType::Bit | ElementType::Byte => 1,
        }
    }

    /// The type specifier.
    pub fn specifier(self) -> &'static str {
        match self {
            ElementType::Any => "t",
            ElementType::Character => "character",
            ElementType::Bit => "bit",
            ElementType::Byte => "(unsigned-byte 8)",
        }
    }
}

/// A run of elements, in row-major order.
#[derive(Clone, Copy)]
pub enum Elements {
    Any(Cells<Value>),
    Characters(Cells<char>),
    Bits(Bits),
    Bytes(Cells<u8>),
}

impl Elements {
    #[inline(always)]
    fn of(vector: Value) -> Option<Elements> {
        (vector.as_simple_vector().map(Elements::Any))
            .or_else(|| vector.as_simple_string().map(Elements::Characters))
            .or_else(|| Bits::of(vector).map(Elements::Bits))
            // SAFETY: this kind holds bytes.
            .or_else(|| unsafe { vector.elements(Kind::Bytes) }.map(Elements::Bytes))
    }

    #[inline]
    pub fn len(self) -> usize {
        match self {
            Elements::Any(cells) => cells.len(),
            Elements::Characters(cells) => cells.len(),
            Elements::Bits(bits) => bits.len(),
            Elements::Bytes(cells) => cells.len(),
        }
    }

    pub fn element_type(self) -> ElementType {
        match self {
            Elements::Any(_) => ElementType::Any,
            Elements::Characters(_) => ElementType::Character,
            Elements::Bits(_) => ElementType::Bit,
            Elements::Bytes(_) => ElementType::Byte,
        }
    }

    /// The part of `start..end` that exists.
    #[inline]
    pub fn slice(self, start: usize, end: usize) -> Elements {
        let end = end.min(self.len());
        let range = start.min(end)..end;
        match self {
            Elements::Any(cells) => Elements::Any(cells.slice(range)),
            Elements::Characters(cells) => Elements::Characters(cells.slice(range)),
            Elements::Bits(bits) => Elements::Bits(bits.slice(range)),
            Elements::Bytes(cells) => Elements::Bytes(cells.slice(range)),
        }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        Some(match self {
            Elements::Any(cells) => cells.get(index)?.get(),
            Elements::Characters(cells) => cells.get(index)?.get().into(),
            Elements::Bits(bits) => usize::from(bits.get(index)?).into(),
            Elements::Bytes(cells) => usize::from(cells.get(index)?.get()).into(),
        })
    }

    /// `None` if the index is out of range or the value has the wrong type.
    #[inline(always)]
    pub fn set(self, index: usize, value: Value) -> Option<()> {
        let byte = || u8::try_from(value.as_index()?).ok();
        match self {
            Elements::Any(cells) => cells.get(index)?.set(value),
            Elements::Characters(cells) => cells.get(index)?.set(value.as_char()?),
            Elements::Bits(bits) => bits.set(index, byte()?.try_into().ok()?)?,
            Elements::Bytes(cells) => cells.get(index)?.set(byte()?),
        }
        Some(())
    }

    /// Makes every element the same as the first.
    pub fn repeat_first(self) {
        fn repeat<T: Copy>(cells: &[Cell<T>]) {
            if let Some(first) = cells.first().map(Cell::get) {
                cells.iter().for_each(|cell| cell.set(first));
            }
        }
        match self {
            Elements::Any(cells) => repeat(&cells),
            Elements::Characters(cells) => repeat(&cells),
            Elements::Bytes(cells) => repeat(&cells),
            Elements::Bits(bits) => {
                let word = if bits.get(0) == Some(true) { u64::MAX } else { 0 };
                bits.combine(bits, bits, |_, _| word);
            }
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.len()).map(move |index| self.get(index).unwrap_or_default())
    }
}

// The fields of an array's header.
pub const TARGET: usize = 0;
/// A number if the array is displaced. Otherwise it is NIL if the target is a general vector with
/// room for every element, which machine code then need not check, and T if it is not.
pub const OFFSET: usize = 1;
const FILL_POINTER: usize = 2;
const ADJUSTABLE: usize = 3;
pub const DIMENSIONS: usize = 4;

/// What an array with a header is made from.
pub struct Shape<'a> {
    /// A simple vector of any element type or, with a displacement, any array.
    pub target: Value,
    pub displacement: Option<usize>,
    pub dimensions: &'a [usize],
    pub fill_pointer: Option<usize>,
    pub adjustable: bool,
}

impl Shape<'_> {
    fn is_general(&self) -> bool {
        let size = self.dimensions.iter().copied().fold(1, usize::saturating_mul);
        self.target.as_simple_vector().is_some_and(|elements| size <= elements.len())
    }

    fn field(&self, index: usize) -> Value {
        match index {
            TARGET => self.target,
            OFFSET => self.displacement.map_or((!self.is_general()).into(), Value::from),
            FILL_POINTER => self.fill_pointer.map_or(Value::NIL, Value::from),
            ADJUSTABLE => self.adjustable.into(),
            _ => self.dimensions[index - DIMENSIONS].into(),
        }
    }
}

/// A value that is known to be an array.
#[derive(Clone, Copy)]
pub struct Array(Value);

impl Array {
    #[inline]
    fn header(self) -> Option<Cells<Value>> {
        self.0.fields(Kind::Array)
    }

    pub fn trace(&mut self, tracer: &mut Tracer) {
        tracer.update(&mut self.0);
    }

    pub fn rank(self) -> usize {
        self.header().map_or(1, |header| header.len() - DIMENSIONS)
    }

    /// # Panics
    /// If `axis` is not less than the rank.
    #[inline]
    pub fn dimension(self, axis: usize) -> usize {
        match self.header() {
            Some(header) => header[DIMENSIONS + axis].get().as_index().unwrap_or(0),
            None => Elements::of(self.0).map_or(0, Elements::len),
        }
    }

    pub fn dimensions(self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.rank()).map(move |axis| self.dimension(axis))
    }

    #[inline]
    pub fn total_size(self) -> usize {
        self.dimensions().fold(1, usize::saturating_mul)
    }

    #[inline]
    pub fn fill_pointer(self) -> Option<usize> {
        self.header()?[FILL_POINTER].get().as_index()
    }

    /// Does nothing to a simple vector.
    #[inline]
    pub fn set_fill_pointer(self, fill_pointer: usize) {
        if let Some(header) = self.header() {
            header[FILL_POINTER].set(fill_pointer.into());
        }
    }

    pub fn is_adjustable(self) -> bool {
        self.header().is_some_and(|header| header[ADJUSTABLE].get().is_true())
    }

    pub fn displacement(self) -> Option<(Value, usize)> {
        let header = self.header()?;
        Some((header[TARGET].get(), header[OFFSET].get().as_index()?))
    }

    pub fn is_simple(self) -> bool {
        !self.is_adjustable() && self.fill_pointer().is_none() && self.displacement().is_none()
    }

    /// Every element. There are fewer than the total size if a displaced array's target has shrunk.
    #[inline(always)]
    pub fn elements(self) -> Elements {
        let vector = match self.header() {
            None => self.0,
            Some(header) if !header[OFFSET].get().is_fixnum() => header[TARGET].get(),
            Some(_) => return self.displaced_elements(),
        };
        Elements::of(vector).unwrap_or(Elements::Any(Cells::EMPTY))
    }

    fn displaced_elements(self) -> Elements {
        let (mut target, mut start) = (self, 0);
        while let Some((next, offset)) = target.displacement() {
            (target, start) = (Array(next), start + offset);
        }
        target.elements().slice(start, start.saturating_add(self.total_size()))
    }

    /// The elements before the fill pointer.
    #[inline]
    pub fn active(self) -> Elements {
        let elements = self.elements();
        self.fill_pointer().map_or(elements, |end| elements.slice(0, end))
    }

    pub fn element_type(self) -> ElementType {
        self.elements().element_type()
    }

    /// Changes the array in place. Refuses a simple vector, another rank, or a ring of
    /// displacements.
    pub fn reshape(self, shape: &Shape) -> Option<()> {
        let header = self.header().filter(|_| shape.dimensions.len() == self.rank())?;
        let next = |array: &Value| array.fields(Kind::Array).map(|header| header[TARGET].get());
        if std::iter::successors(Some(shape.target), next).any(|target| target == self.0) {
            return None;
        }
        header.iter().enumerate().for_each(|(index, field)| field.set(shape.field(index)));
        Some(())
    }
}

impl From<Array> for Value {
    fn from(array: Array) -> Value {
        array.0
    }
}

impl Value {
    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        (self.fields(Kind::Array).is_some() || Elements::of(self).is_some()).then_some(Array(self))
    }

    /// The active elements of any one-dimensional array.
    #[inline]
    pub fn as_vector(self) -> Option<Elements> {
        Elements::of(self)
            .or_else(|| self.fields(Kind::Array).and_then(|_| Array(self).vector_elements()))
    }

    /// The number of active elements of any one-dimensional array.
    #[inline]
    pub fn vector_length(self) -> Option<usize> {
        match self.fields(Kind::Array).as_deref() {
            Some([_, _, fill_pointer, _, size]) => {
                fill_pointer.get().as_index().or(size.get().as_index())
            }
            _ => Elements::of(self).map(Elements::len),
        }
    }

    /// The active characters of any string.
    #[inline]
    pub fn as_string(self) -> Option<Cells<char>> {
        match self.as_vector()? {
            Elements::Characters(characters) => Some(characters),
            _ => None,
        }
    }

    /// A copy of any string's text.
    pub fn to_text(self) -> Option<String> {
        Some(self.as_string()?.iter().map(Cell::get).collect())
    }

    /// The place at these subscripts, if this is a general array that is not displaced.
    #[inline(always)]
    pub fn general_element(self, subscripts: &[Value]) -> Option<Inside<Cell<Value>>> {
        if let ([index], Some(items)) = (subscripts, self.as_simple_vector()) {
            return items.place(index.as_index()?);
        }
        let header = self
            .fields(Kind::Array)
            .filter(|header| header.len() == DIMENSIONS + subscripts.len())?;
        let mut index = 0;
        for (subscript, dimension) in subscripts.iter().zip(&header[DIMENSIONS..]) {
            // Compared unsigned, a negative subscript is too large.
            if !subscript.is_fixnum() || subscript.0 >= dimension.get().0 {
                return None;
            }
            index = index * (dimension.get().0 >> 1) + (subscript.0 >> 1);
        }
        if !header[OFFSET].get().is_nil() {
            return None;
        }
        header[TARGET].get().as_simple_vector()?.place(index as usize)
    }
}

impl Array {
    fn vector_elements(self) -> Option<Elements> {
        (self.rank() == 1).then(|| self.active())
    }
}

impl Heap {
    /// A simple vector that is filled with NIL, null characters or zeros.
    pub fn blank_vector(&self, element_type: ElementType, length: usize) -> Array {
        Array(match element_type {
            ElementType::Any => self.vector_with(length, |_| Value::NIL),
            ElementType::Character => self.string_with(length, |_| '\0'),
            ElementType::Bit => self.zero_bits(length),
            // SAFETY: this kind holds bytes.
            ElementType::Byte => unsafe { self.object(Kind::Bytes, length, |_| 0u8) },
        })
    }

    /// An array with a header.
    pub fn array(&self, shape: &Shape) -> Array {
        let length = DIMENSIONS + shape.dimensions.len();
        // SAFETY: a header holds values.
        Array(unsafe { self.object(Kind::Array, length, |index| shape.field(index)) })
    }
}
