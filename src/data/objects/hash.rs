//! A hash function that agrees with each equality predicate.

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::class::Class;
use super::equality::{Test, is_bit_vector};
use super::table::Table;
use crate::data::characters::upcase;
use crate::data::heap::Value;
use crate::data::number::Number;
use crate::data::pathname::Pathname;

/// How many conses and elements go into a hash, of those that are nested at most `SHALLOW` deep.
/// That takes in all of any board or table, even inside a structure.
const SHALLOW_PARTS: usize = 1 << 16;
const SHALLOW: usize = 4;
/// How many go in of those that are deeper. They may be the rest of a graph with cycles.
const DEEP_PARTS: usize = 512;
/// How many neighbouring integers or addresses get neighbouring codes. A big table that is
/// filled or searched in order then misses the processor's cache once a run, not once a key.
const RUN: u64 = 16;

#[derive(Clone, Copy)]
pub struct Hash {
    pub code: u32,
    /// If so, the code is good only until the next collection.
    pub uses_address: bool,
}

impl Hash {
    #[inline]
    pub fn of(test: Test, value: Value) -> Hash {
        let ordinal = match value.as_fixnum() {
            Some(integer) => (test != Test::Equalp).then_some(integer as u64),
            None => (value.moves() && test.is_identity_for(value)).then(|| value.bits() >> 4),
        };
        let mut mixer = Mixer::new(true);
        match ordinal {
            Some(ordinal) => {
                mixer.mix(ordinal / RUN);
                mixer.uses_address = value.moves();
            }
            None => mixer.add(test, value),
        }
        // A product leaves its low bits the least mixed.
        let code = mixer.code.rotate_left(26).wrapping_add(ordinal.unwrap_or(0) % RUN);
        Hash { code: code as u32, uses_address: mixer.uses_address }
    }

    /// A code for `equal` that no collection changes, because it leaves addresses out.
    pub fn lasting(value: Value) -> u32 {
        let mut mixer = Mixer::new(false);
        mixer.add(Test::Equal, value);
        mixer.code.rotate_left(26) as u32
    }
}

/// A code as an index needs it: that takes the low bits for a place, and the top for a tag.
pub fn widened(code: u32) -> u64 {
    u64::from(code) | u64::from(code.wrapping_mul(0x9E37_79B9)) << 32
}

struct Mixer {
    code: u64,
    uses_address: bool,
    may_use_address: bool,
    /// How many lists, arrays and structures are around the part that is being added.
    depth: usize,
    shallow_left: usize,
    deep_left: usize,
}

impl Mixer {
    #[inline(always)]
    fn new(may_use_address: bool) -> Mixer {
        Mixer {
            code: 0,
            uses_address: false,
            may_use_address,
            depth: 0,
            shallow_left: SHALLOW_PARTS,
            deep_left: DEEP_PARTS,
        }
    }

    /// Whether one more part may be added at this depth.
    #[inline(always)]
    fn take_turn(&mut self) -> bool {
        let left = if self.depth <= SHALLOW { &mut self.shallow_left } else { &mut self.deep_left };
        let has_turn = *left > 0;
        *left -= usize::from(has_turn);
        has_turn
    }

    #[inline(always)]
    fn mix(&mut self, word: u64) {
        self.code = (self.code.rotate_left(23) ^ word).wrapping_mul(0xF135_7AEA_2E62_A9C5);
    }

    #[inline(always)]
    fn add(&mut self, test: Test, value: Value) {
        if value.is_symbol() {
            self.mix(value.bits().rotate_left(32));
        } else if value.is_fixnum() && test != Test::Equalp {
            self.mix(value.bits());
        } else if let Some(hash) = value.as_fixnum().and_then(Number::small_integer_hash) {
            self.mix(hash);
        } else {
            self.add_object(test, value);
        }
    }

    fn add_object(&mut self, test: Test, mut value: Value) {
        let (structural, loose) =
            (matches!(test, Test::Equal | Test::Equalp), test == Test::Equalp);
        if structural && value.is_cons() {
            self.depth += 1;
            while let Some(cons) = value.as_cons()
                && self.take_turn()
            {
                self.add(test, cons.car());
                value = cons.cdr();
            }
            if !value.is_cons() {
                self.add(test, value);
            }
            self.depth -= 1;
        } else if let (Test::Eql | Test::Equal, Some(digits)) = (test, value.as_short_bignum()) {
            digits.words.iter().for_each(|word| self.mix(FxBuildHasher.hash_one(word)));
        } else if let Some(number) = value.as_number().filter(|_| test != Test::Eq) {
            self.mix(Number::numeric_hash(&number));
        } else if let Some(character) = value.as_char() {
            self.mix(if loose { upcase(character) } else { character }.into());
        } else if let Some(characters) = value.as_string().filter(|_| test == Test::Equal) {
            characters.iter().for_each(|character| self.mix(character.get().into()));
        } else if let Some(array) =
            value.as_array().filter(|array| loose || (structural && is_bit_vector(*array)))
        {
            self.add_parts(test, array.active().iter());
        } else if let Some(instance) =
            value.as_instance().filter(|_| loose && Class::of_structure(value).is_some())
        {
            self.add_parts(test, instance.slots.iter().map(Cell::get));
        } else if let Some(table) = value.foreign::<Table>().filter(|_| loose) {
            self.mix(table.len() as u64);
        } else if let Some(pathname) = value.foreign::<Pathname>().filter(|_| structural) {
            pathname.to_string().bytes().for_each(|byte| self.mix(byte.into()));
        } else if self.may_use_address || !value.moves() {
            self.uses_address |= value.moves();
            self.mix(value.bits());
        }
    }

    fn add_parts(&mut self, test: Test, mut parts: impl Iterator<Item = Value>) {
        self.depth += 1;
        while let Some(part) = parts.next()
            && self.take_turn()
        {
            self.add(test, part);
        }
        self.depth -= 1;
    }
}
