//! A Lisp value: one 64-bit word whose low bits say what it is.
//!
//! ```text
//! integer (63 bits)                          0   fixnum
//! address                                 0001   cons: car, cdr
//! address                                 0011   object: header, fields
//! address                                 0101   closure: header, function, captures
//! address                                 0111   number: header, a double or a bignum's digits
//! address                                 1001   foreign: a Rust object, which never moves
//! index (32 bits)               0         1011   symbol
//! payload (32 bits)             subtag    1101   character, single, builtin, marker
//! length (48 bits)              kind      1111   header: only ever inside the heap
//! ```

use std::cell::Cell;
use std::marker::PhantomData;

use super::object::{Header, Kind};

/// Any Lisp object. `==` is Lisp's `eq`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) u64, NotSend);

/// Keeps values out of other threads and of statics, where no collection would see them.
type NotSend = PhantomData<*const ()>;

pub mod tag {
    pub const MASK: u64 = 0b1111;
    pub const CONS: u64 = 0b0001;
    pub const OBJECT: u64 = 0b0011;
    pub const CLOSURE: u64 = 0b0101;
    pub const NUMBER: u64 = 0b0111;
    pub const FOREIGN: u64 = 0b1001;
    pub const SYMBOL: u64 = 0b1011;
    pub const HEADER: u64 = 0b1111;

    pub const CHARACTER: u64 = 0x0D;
    pub const SINGLE: u64 = 0x1D;
    pub const BUILTIN: u64 = 0x2D;
    pub const MARKER: u64 = 0x3D;
}

pub const MOST_POSITIVE_FIXNUM: i64 = i64::MAX >> 1;
pub const MOST_NEGATIVE_FIXNUM: i64 = i64::MIN >> 1;

impl Value {
    pub const NIL: Value = Value::symbol(0);
    pub const T: Value = Value::symbol(1);
    /// Fills an unbound variable or slot. Lisp code never sees it.
    pub const UNBOUND: Value = Value::immediate(tag::MARKER, 0);

    #[inline(always)]
    pub(super) const fn from_bits(bits: u64) -> Value {
        Value(bits, PhantomData)
    }

    const fn immediate(tag: u64, payload: u32) -> Value {
        Value::from_bits((payload as u64) << 32 | tag)
    }

    #[inline(always)]
    fn payload(self, tag: u64) -> Option<u32> {
        (self.0 as u8 == tag as u8).then_some((self.0 >> 32) as u32)
    }

    #[inline(always)]
    pub(super) fn tag(self) -> u64 {
        self.0 & tag::MASK
    }

    /// The words that this value points to, if it has the given pointer tag.
    #[inline(always)]
    pub(super) fn words(self, tag: u64) -> Option<*mut Value> {
        let address = self.0.wrapping_sub(tag);
        (address & tag::MASK == 0).then_some(address as *mut Value)
    }

    /// Where the object is, if the value is a pointer.
    #[inline(always)]
    pub(super) fn address(self) -> *mut Value {
        (self.0 & !tag::MASK) as *mut Value
    }

    #[inline(always)]
    pub(super) fn pointer(words: *mut Value, tag: u64) -> Value {
        Value::from_bits(words as u64 + tag)
    }

    /// The whole word. It changes at a collection if the object [`moves`](Self::moves).
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub fn moves(self) -> bool {
        self.0 & 0b1001 == 0b0001
    }

    /// An integer that is known to fit. For any other, use `Heap::integer`.
    #[inline(always)]
    pub const fn fixnum(integer: i64) -> Value {
        Value::from_bits((integer << 1) as u64)
    }

    #[inline(always)]
    pub fn checked_fixnum(integer: i64) -> Option<Value> {
        integer.checked_add(integer).map(|doubled| Value::from_bits(doubled as u64))
    }

    #[inline(always)]
    pub fn is_fixnum(self) -> bool {
        self.0 & 1 == 0
    }

    #[inline(always)]
    pub fn as_fixnum(self) -> Option<i64> {
        self.is_fixnum().then_some(self.0 as i64 >> 1)
    }

    /// A fixnum that is not negative.
    #[inline(always)]
    pub fn as_natural(self) -> Option<u64> {
        (self.0 & (1 << 63 | 1) == 0).then_some(self.0 >> 1)
    }

    /// The same, as a position or a count. In a browser, one that is too wide becomes a number
    /// that is larger than any sequence, so this is not for arithmetic.
    #[inline(always)]
    pub fn as_index(self) -> Option<usize> {
        self.as_natural().map(|natural| natural.min(isize::MAX as u64) as usize)
    }

    /// Both values as doubled integers, if both are fixnums. Doubled integers
    /// add, subtract and compare as they are, which saves the VM two shifts.
    #[inline(always)]
    pub fn doubled_pair(self, other: Value) -> Option<(i64, i64)> {
        ((self.0 | other.0) & 1 == 0).then_some((self.0 as i64, other.0 as i64))
    }

    #[inline(always)]
    pub fn from_doubled(doubled: i64) -> Value {
        Value::from_bits(doubled as u64 & !1)
    }

    pub(super) const fn symbol(index: u32) -> Value {
        Value::immediate(tag::SYMBOL, index)
    }

    #[inline(always)]
    pub(super) fn symbol_index(self) -> Option<usize> {
        self.payload(tag::SYMBOL).map(|index| index as usize)
    }

    /// The builtin at this position of the interpreter's table.
    pub fn builtin(index: usize) -> Value {
        Value::immediate(tag::BUILTIN, index as u32)
    }

    #[inline(always)]
    pub fn builtin_index(self) -> Option<usize> {
        self.payload(tag::BUILTIN).map(|index| index as usize)
    }

    #[inline(always)]
    pub fn as_char(self) -> Option<char> {
        // SAFETY: the only way to make a character value is from a `char`.
        self.payload(tag::CHARACTER).map(|code| unsafe { char::from_u32_unchecked(code) })
    }

    #[inline(always)]
    pub fn as_single(self) -> Option<f32> {
        self.payload(tag::SINGLE).map(f32::from_bits)
    }

    #[inline(always)]
    pub fn as_double(self) -> Option<f64> {
        // SAFETY: a number has a header and at least one more word.
        let [header, bits] = unsafe { *self.words(tag::NUMBER)?.cast::<[Value; 2]>() };
        Header(header).is(Kind::Double).then(|| f64::from_bits(bits.0))
    }

    /// Whether it might be a number that `eq` cannot compare.
    #[inline(always)]
    pub fn may_be_boxed_number(self) -> bool {
        matches!(self.tag(), tag::NUMBER | tag::FOREIGN)
    }

    #[inline(always)]
    pub fn as_cons(self) -> Option<Cons> {
        self.words(tag::CONS).map(|words| Cons(words.cast()))
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self == Value::NIL
    }

    #[inline(always)]
    pub fn is_true(self) -> bool {
        self != Value::NIL
    }

    #[inline(always)]
    pub fn is_cons(self) -> bool {
        self.as_cons().is_some()
    }

    #[inline(always)]
    pub fn is_list(self) -> bool {
        self.is_cons() || self.is_nil()
    }

    #[inline(always)]
    pub fn is_symbol(self) -> bool {
        self.symbol_index().is_some()
    }

    #[inline(always)]
    pub fn is_function(self) -> bool {
        self.tag() == tag::CLOSURE || self.builtin_index().is_some()
    }

    /// `None` for NIL.
    #[inline(always)]
    pub fn non_nil(self) -> Option<Value> {
        self.is_true().then_some(self)
    }

    /// `None` for [`Value::UNBOUND`].
    #[inline(always)]
    pub fn bound(self) -> Option<Value> {
        (self != Value::UNBOUND).then_some(self)
    }

    /// The car of a cons, and NIL for any atom.
    #[inline(always)]
    pub fn car(self) -> Value {
        self.as_cons().map_or(Value::NIL, Cons::car)
    }

    /// The cdr of a cons, and NIL for any atom.
    #[inline(always)]
    pub fn cdr(self) -> Value {
        self.as_cons().map_or(Value::NIL, Cons::cdr)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Value({:#x})", self.0)
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NIL
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        Value::symbol(u32::from(truth))
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(index: usize) -> Value {
        Value::fixnum(index as i64)
    }
}

impl From<char> for Value {
    #[inline(always)]
    fn from(character: char) -> Value {
        Value::immediate(tag::CHARACTER, character.into())
    }
}

impl From<f32> for Value {
    /// Adding zero turns -0.0, which CLISP does not have, into 0.0.
    #[inline(always)]
    fn from(single: f32) -> Value {
        Value::immediate(tag::SINGLE, (single + 0.0).to_bits())
    }
}

/// A value that is known to be a cons.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cons(*const [Cell<Value>; 2]);

impl Cons {
    #[inline(always)]
    fn fields(&self) -> &[Cell<Value>; 2] {
        // SAFETY: made from a cons value, which is valid by the heap's rule.
        unsafe { &*self.0 }
    }

    #[inline(always)]
    pub fn car(self) -> Value {
        self.fields()[0].get()
    }

    #[inline(always)]
    pub fn cdr(self) -> Value {
        self.fields()[1].get()
    }

    #[inline(always)]
    pub fn set_car(self, value: Value) {
        self.fields()[0].set(value);
    }

    #[inline(always)]
    pub fn set_cdr(self, value: Value) {
        self.fields()[1].set(value);
    }
}

impl From<Cons> for Value {
    #[inline(always)]
    fn from(cons: Cons) -> Value {
        Value::pointer(cons.0 as *mut Value, tag::CONS)
    }
}
