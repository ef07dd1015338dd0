//! Vectors of bits, which are packed into words with the first bit lowest.

use std::ops::Range;

use super::{Cells, Value};

pub(super) const WORD_BITS: usize = u64::BITS as usize;

/// A run of the bits of a simple bit vector.
#[derive(Clone, Copy)]
pub struct Bits {
    vector: Value,
    start: usize,
    length: usize,
}

impl Bits {
    #[inline]
    pub(super) fn of(vector: Value) -> Option<Bits> {
        vector.packed_bits().map(|(_, length)| Bits { vector, start: 0, length })
    }

    #[inline]
    fn words(self) -> Cells<u64> {
        self.vector.packed_bits().map_or(Cells::EMPTY, |(words, _)| words)
    }

    pub fn len(self) -> usize {
        self.length
    }

    /// The range lies within the run.
    #[inline]
    pub(super) fn slice(self, range: Range<usize>) -> Bits {
        Bits { start: self.start + range.start, length: range.len(), ..self }
    }

    /// The index of the word that holds a bit, and a mask for the bit.
    #[inline]
    fn locate(self, index: usize) -> Option<(usize, u64)> {
        let position = (index < self.length).then(|| self.start + index)?;
        Some((position / WORD_BITS, 1 << (position % WORD_BITS)))
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<bool> {
        self.locate(index).map(|(word, mask)| self.words()[word].get() & mask != 0)
    }

    #[inline]
    pub fn set(self, index: usize, bit: bool) -> Option<()> {
        let (word, mask) = self.locate(index)?;
        self.words()[word].update(|old| if bit { old | mask } else { old & !mask });
        Some(())
    }

    pub fn values(self) -> impl DoubleEndedIterator<Item = bool> {
        (0..self.length).map(move |index| self.get(index) == Some(true))
    }

    /// Overwrites as many bits as there are in both.
    pub fn store(self, bits: Vec<bool>) {
        bits.into_iter().enumerate().try_for_each(|(index, bit)| self.set(index, bit));
    }

    /// Stores the bitwise `operation` of two runs, as far as all three go. They may overlap.
    #[inline]
    pub fn combine(self, a: Bits, b: Bits, operation: impl Fn(u64, u64) -> u64) {
        let runs = [self, a, b];
        let length = self.length.min(a.length).min(b.length);
        if runs.iter().any(|run| run.start > 0) {
            let on_bits = |(a, b): (bool, bool)| operation(a.into(), b.into()) & 1 == 1;
            return self.store(a.values().zip(b.values()).take(length).map(on_bits).collect());
        }
        // Runs that start their vectors are either the same or apart, and have their words in step.
        let ([to, a, b], whole) = (runs.map(Bits::words), length / WORD_BITS);
        for ((to, a), b) in to[..whole].iter().zip(a.iter()).zip(b.iter()) {
            to.set(operation(a.get(), b.get()));
        }
        let mask = (1 << (length % WORD_BITS)) - 1;
        if mask != 0 {
            to[whole].update(|old| old & !mask | operation(a[whole].get(), b[whole].get()) & mask);
        }
    }
}
