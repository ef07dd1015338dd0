//! The four equality predicates.

use std::cell::Cell;

use super::class::Class;
use super::table::Table;
use crate::data::Image;
use crate::data::characters::upcase;
use crate::data::error::{Error, Result};
use crate::data::heap::{Array, ListEnd, Value, sym};
use crate::data::pathname::Pathname;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Test {
    Eq,
    Eql,
    Equal,
    Equalp,
}

impl Test {
    pub fn name(self) -> Value {
        match self {
            Test::Eq => sym::EQ,
            Test::Eql => sym::EQL,
            Test::Equal => sym::EQUAL,
            Test::Equalp => sym::EQUALP,
        }
    }

    /// Whether only `value` itself passes this test against `value`, so that `==` will do.
    #[inline(always)]
    pub fn is_identity_for(self, value: Value) -> bool {
        match self {
            Test::Eq => true,
            Test::Eql => !value.may_be_boxed_number(),
            Test::Equal => !value.moves() && !value.is_foreign(),
            Test::Equalp => value.is_symbol(),
        }
    }

    #[inline(always)]
    pub fn holds(self, image: &Image, a: Value, b: Value) -> Result<bool> {
        match self {
            Test::Eq => Ok(a == b),
            Test::Eql => Ok(eql(a, b)),
            Test::Equal => equal(image, a, b),
            Test::Equalp => equalp(image, a, b),
        }
    }
}

#[inline(always)]
pub fn eql(a: Value, b: Value) -> bool {
    a == b || (a.may_be_boxed_number() && same_boxed_number(a, b))
}

#[inline(never)]
fn same_boxed_number(a: Value, b: Value) -> bool {
    match a.as_short_bignum() {
        Some(digits) => Some(digits) == b.as_short_bignum(),
        None => a.as_number().is_some_and(|number| Some(number) == b.as_number()),
    }
}

#[inline(always)]
pub fn equal(image: &Image, a: Value, b: Value) -> Result<bool> {
    compare::<false>(image, a, b)
}

/// `None` if it takes more than a few steps to tell.
#[inline(always)]
pub fn equal_at_a_glance(a: Value, b: Value) -> Option<bool> {
    at_a_glance::<false>(a, b)
}

#[inline(always)]
pub fn equalp(image: &Image, a: Value, b: Value) -> Result<bool> {
    compare::<true>(image, a, b)
}

#[inline(always)]
fn compare<const LOOSE: bool>(image: &Image, a: Value, b: Value) -> Result<bool> {
    match at_a_glance::<LOOSE>(a, b) {
        Some(is_same) => Ok(is_same),
        None => Comparison::<LOOSE> { image, steps: 0 }.same(a, b),
    }
}

#[inline(always)]
fn at_a_glance<const LOOSE: bool>(a: Value, b: Value) -> Option<bool> {
    if first_leaves_differ(a, b) {
        return Some(false);
    }
    match glance::<LOOSE>(a, b, GLANCE_STEPS) {
        UNSURE => None,
        steps_left => Some(steps_left != DIFFERENT),
    }
}

/// Settles most comparisons in a search without a call, by following first parts only.
#[inline(always)]
fn first_leaves_differ(mut a: Value, mut b: Value) -> bool {
    if let (Some(left), Some(right)) = (first_slot(a), first_slot(b)) {
        (a, b) = (left, right);
    }
    for _ in 0..3 {
        let (Some(left), Some(right)) = (a.as_cons(), b.as_cons()) else { break };
        (a, b) = (left.car(), right.car());
    }
    are_distinct_leaves(a, b)
}

#[inline(always)]
fn first_slot(object: Value) -> Option<Value> {
    Some(object.as_instance()?.slots.first()?.get())
}

/// Whether the two are `equal`, or `equalp`, only if they are the same word.
#[inline(always)]
fn compare_by_identity(a: Value, b: Value) -> bool {
    a.doubled_pair(b).is_some() || a.is_symbol() || b.is_symbol()
}

#[inline(always)]
fn are_distinct_leaves(a: Value, b: Value) -> bool {
    a != b && compare_by_identity(a, b)
}

const GLANCE_STEPS: isize = 500;
const DIFFERENT: isize = -1;
const UNSURE: isize = -2;

/// Compares small trees of symbols and fixnums, which is what searches compare millions of,
/// with none of the guards that big or circular ones need. Returns the steps left if they match.
#[inline(always)]
fn glance<const LOOSE: bool>(a: Value, b: Value, steps: isize) -> isize {
    if a == b {
        steps
    } else if compare_by_identity(a, b) {
        DIFFERENT
    } else {
        glance_inside::<LOOSE>(a, b, steps)
    }
}

fn glance_inside<const LOOSE: bool>(mut a: Value, mut b: Value, mut steps: isize) -> isize {
    if LOOSE && let (Some(left), Some(right)) = (a.as_instance(), b.as_instance()) {
        if left.class != right.class || Class::of_structure(a).is_none() || steps == 0 {
            return UNSURE;
        }
        steps -= 1;
        for (a, b) in left.slots.iter().zip(&*right.slots) {
            steps = glance::<LOOSE>(a.get(), b.get(), steps);
            if steps < 0 {
                break;
            }
        }
        return steps;
    }
    while let (Some(left), Some(right), 1..) = (a.as_cons(), b.as_cons(), steps) {
        steps = glance::<LOOSE>(left.car(), right.car(), steps - 1);
        (a, b) = (left.cdr(), right.cdr());
        if steps < 0 || a == b {
            return steps;
        }
    }
    match (a.as_simple_string(), b.as_simple_string()) {
        (Some(left), Some(right)) if left.len() != right.len() => DIFFERENT,
        (Some(left), Some(right)) if left == right => steps,
        (Some(_), Some(_)) if !LOOSE => DIFFERENT,
        _ if a.is_symbol() || b.is_symbol() => DIFFERENT,
        _ => UNSURE,
    }
}

/// One run of `equalp` if `LOOSE`, and of `equal` if not.
struct Comparison<'a, const LOOSE: bool> {
    image: &'a Image,
    steps: usize,
}

impl<const LOOSE: bool> Comparison<'_, LOOSE> {
    /// Settles the common cases without a call.
    #[inline(always)]
    fn same(&mut self, a: Value, b: Value) -> Result<bool> {
        if a == b {
            Ok(true)
        } else if compare_by_identity(a, b) {
            Ok(false)
        } else {
            self.same_objects(a, b)
        }
    }

    fn same_objects(&mut self, mut a: Value, mut b: Value) -> Result<bool> {
        self.image.check_depth()?;
        while let (Some(left), Some(right)) = (a.as_cons(), b.as_cons()) {
            self.step(a, b)?;
            if !self.same(left.car(), right.car())? {
                return Ok(false);
            }
            (a, b) = (left.cdr(), right.cdr());
            if a == b {
                return Ok(true);
            }
        }
        if a.is_list() || b.is_list() {
            return Ok(false);
        }
        if LOOSE && let (Some(left), Some(right)) = (a.as_instance(), b.as_instance()) {
            let comparable = left.class == right.class && Class::of_structure(a).is_some();
            return Ok(comparable && self.same_cells(&left.slots, &right.slots)?);
        }
        self.same_atoms(a, b)
    }

    #[inline(always)]
    fn step(&mut self, a: Value, b: Value) -> Result<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(1 << 16) { self.pause(a, b) } else { Ok(()) }
    }

    /// A long comparison may be an endless one.
    #[cold]
    fn pause(&self, a: Value, b: Value) -> Result<()> {
        let is_ring = |list: Value| list.measure().1 == ListEnd::Circular;
        if self.steps.is_power_of_two() && is_ring(a) && is_ring(b) {
            return Err(Error::improper(a));
        }
        self.image.poll()
    }

    #[inline(always)]
    fn same_cells(&mut self, left: &[Cell<Value>], right: &[Cell<Value>]) -> Result<bool> {
        for (a, b) in left.iter().zip(right) {
            self.step(Value::NIL, Value::NIL)?;
            if !self.same(a.get(), b.get())? {
                return Ok(false);
            }
        }
        Ok(left.len() == right.len())
    }

    #[inline(never)]
    fn same_atoms(&mut self, a: Value, b: Value) -> Result<bool> {
        if let (Some(left), Some(right)) = (a.as_string(), b.as_string()) {
            let alike = |(a, b): (&Cell<char>, &Cell<char>)| upcase(a.get()) == upcase(b.get());
            return Ok(if LOOSE {
                left.len() == right.len() && left.iter().zip(&*right).all(alike)
            } else {
                left == right
            });
        }
        if let (Some(left), Some(right)) = (a.as_array(), b.as_array()) {
            return Ok((LOOSE || (is_bit_vector(left) && is_bit_vector(right)))
                && self.same_arrays(left, right)?);
        }
        if let (Some(left), Some(right)) = (a.as_number(), b.as_number()) {
            return Ok(if LOOSE { left.numerically_equals(&right) } else { left == right });
        }
        if let (true, Some(left), Some(right)) = (LOOSE, a.as_char(), b.as_char()) {
            return Ok(upcase(left) == upcase(right));
        }
        if let (Some(left), Some(right)) = (a.foreign::<Pathname>(), b.foreign::<Pathname>()) {
            return Ok(*left == *right);
        }
        match (a.foreign::<Table>(), b.foreign::<Table>()) {
            (Some(left), Some(right)) if LOOSE => self.same_tables(&left, &right),
            _ => Ok(false),
        }
    }

    fn same_arrays(&mut self, left: Array, right: Array) -> Result<bool> {
        use crate::data::heap::Elements::Any;
        if left.rank() != right.rank()
            || (left.rank() != 1 && left.dimensions().ne(right.dimensions()))
        {
            return Ok(false);
        }
        match (left.active(), right.active()) {
            (Any(left), Any(right)) => self.same_cells(&left, &right),
            (left, right) => {
                let mut pairs = left.iter().zip(right.iter());
                Ok(left.len() == right.len()
                    && pairs
                        .try_fold(true, |same, (a, b)| Ok::<_, Error>(same && self.same(a, b)?))?)
            }
        }
    }

    fn same_tables(&mut self, left: &Table, right: &Table) -> Result<bool> {
        if left.test != right.test || left.len() != right.len() {
            return Ok(false);
        }
        for (key, value) in left.entries() {
            match right.get(self.image, key)? {
                Some(other) if self.same(value, other)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

pub(super) fn is_bit_vector(array: Array) -> bool {
    array.rank() == 1 && array.element_type() == crate::data::heap::ElementType::Bit
}
