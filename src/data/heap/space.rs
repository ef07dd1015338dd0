//! The memory that moving objects live in: a list of chunks, filled in order.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr::null_mut;

use super::Value;

pub const WORD: usize = size_of::<Value>();
pub const CHUNK_WORDS: usize = 16 * 1024;

pub struct Chunk {
    start: *mut Value,
    capacity: usize,
    /// Out of date for the last chunk, whose end is the bump pointer.
    used: usize,
}

impl Chunk {
    fn layout(words: usize) -> Layout {
        Layout::from_size_align(words * WORD, 2 * WORD)
            .expect("sizes are checked against the limit")
    }

    fn new(capacity: usize) -> Chunk {
        let layout = Chunk::layout(capacity);
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc(layout) }.cast::<Value>();
        if start.is_null() {
            alloc::handle_alloc_error(layout);
        }
        Chunk { start, capacity, used: 0 }
    }

    pub fn objects(&self) -> Range<*mut Value> {
        self.start..self.start.wrapping_add(self.used)
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: allocated in `new` with the same layout.
        unsafe { alloc::dealloc(self.start.cast(), Chunk::layout(self.capacity)) }
    }
}

/// A point in the order of allocation.
#[derive(Clone, Copy, Default)]
pub struct Position {
    chunks: usize,
    /// How much of the last of those chunks was in use.
    used: usize,
}

pub struct Space {
    pub next: Cell<*mut Value>,
    pub end: Cell<*mut Value>,
    chunks: RefCell<Vec<Chunk>>,
    /// Emptied chunks. Reusing them keeps allocation in the processor's cache.
    spare: RefCell<Vec<Chunk>>,
}

impl Space {
    pub fn new() -> Space {
        let (next, end) = (Cell::new(null_mut()), Cell::new(null_mut()));
        Space { next, end, chunks: RefCell::default(), spare: RefCell::default() }
    }

    /// Takes an even number of words from the current chunk, if they fit.
    #[inline(always)]
    pub fn bump(&self, words: usize) -> Option<*mut Value> {
        let start = self.next.get();
        let next = start.wrapping_add(words);
        (next <= self.end.get()).then(|| {
            self.next.set(next);
            start
        })
    }

    /// Takes `words` from the start of a new chunk. Also returns that chunk's size in bytes.
    #[cold]
    #[inline(never)]
    pub fn grow(&self, words: usize) -> (*mut Value, usize) {
        self.close_chunk();
        let spare = if words <= CHUNK_WORDS { self.spare.borrow_mut().pop() } else { None };
        let chunk = spare.unwrap_or_else(|| Chunk::new(words.max(CHUNK_WORDS)));
        let (start, capacity) = (chunk.start, chunk.capacity);
        self.next.set(start.wrapping_add(words));
        self.end.set(start.wrapping_add(capacity));
        self.chunks.borrow_mut().push(chunk);
        (start, capacity * WORD)
    }

    fn close_chunk(&self) {
        if let (Some(last), false) =
            (self.chunks.borrow_mut().last_mut(), self.next.get().is_null())
        {
            last.used = (self.next.get() as usize - last.start as usize) / WORD;
        }
    }

    fn stop_allocating(&self) {
        self.close_chunk();
        self.next.set(null_mut());
        self.end.set(null_mut());
    }

    /// The bytes that are left in the current chunk.
    pub fn room(&self) -> usize {
        self.end.get().addr() - self.next.get().addr()
    }

    pub fn position(&self) -> Position {
        self.close_chunk();
        let chunks = self.chunks.borrow();
        Position { chunks: chunks.len(), used: chunks.last().map_or(0, |chunk| chunk.used) }
    }

    /// Where the objects of each chunk are.
    pub fn objects(&self) -> Vec<Range<*mut Value>> {
        self.close_chunk();
        self.chunks.borrow().iter().map(Chunk::objects).collect()
    }

    /// Detaches all that was allocated since `position`: the whole chunks, and the
    /// addresses of every detached object, which include the tail of the last chunk kept.
    pub fn split_off(&self, position: Position) -> (Vec<Chunk>, Vec<Range<*mut Value>>) {
        self.stop_allocating();
        let mut chunks = self.chunks.borrow_mut();
        let detached = chunks.split_off(position.chunks);
        let mut ranges: Vec<_> = detached.iter().map(Chunk::objects).collect();
        if let Some(last) = chunks.last_mut() {
            ranges.push(last.start.wrapping_add(position.used)..last.objects().end);
            if std::mem::replace(&mut last.used, position.used) == position.used {
                // Nothing there is waiting to be copied, so survivors can fill the rest.
                self.next.set(last.objects().end);
                self.end.set(last.start.wrapping_add(last.capacity));
            }
        }
        (detached, ranges)
    }

    /// Puts back some of the chunks that were split off at `position`.
    pub fn take_back(&self, position: Position, kept: Vec<Chunk>) {
        if !kept.is_empty() && self.chunks.borrow().len() == position.chunks {
            self.stop_allocating();
        }
        self.chunks.borrow_mut().splice(position.chunks..position.chunks, kept);
    }

    /// Keeps about `bytes` of the emptied chunks for reuse, and frees the others.
    pub fn recycle(&self, emptied: Vec<Chunk>, bytes: usize) {
        let mut spare = self.spare.borrow_mut();
        spare.extend(emptied.into_iter().filter(|chunk| chunk.capacity == CHUNK_WORDS));
        spare.truncate(bytes / (CHUNK_WORDS * WORD) + 2);
    }

    /// The bytes in use before `position`.
    pub fn bytes_before(&self, position: Position) -> usize {
        self.chunks.borrow()[..position.chunks].iter().map(|chunk| chunk.used * WORD).sum()
    }
}
