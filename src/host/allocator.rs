//! The program's allocator: the system's, behind each thread's lists of small freed blocks.
//!
//! Bignums and the compiler's trees are made by the thousand and freed all at once, which is the
//! worst case for the system's own caches. Only the binary uses this, so that a program which
//! calls the library can choose for itself.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// The alignment of small blocks, and the size of the smallest.
const GRAIN: usize = 16;
/// Up to this size there is a list for each multiple of the grain. Then there are larger steps, so
/// that a number which keeps growing finds blocks to reuse.
const FINE: usize = 256;
const COARSE_GRAIN: usize = 256;
const LARGEST: usize = 16 << 10;
const SIZES: usize = FINE / GRAIN + (LARGEST - FINE) / COARSE_GRAIN;
/// The most bytes that one thread keeps.
const MOST_KEPT: usize = 8 << 20;

pub struct Recycler;

struct Pool {
    /// For each size, a free block, whose first word points to the next.
    first: [Cell<*mut u8>; SIZES],
    bytes: Cell<usize>,
}

thread_local! {
    static POOL: Pool = const {
        Pool { first: [const { Cell::new(null_mut()) }; SIZES], bytes: Cell::new(0) }
    };
}

/// Which list a block belongs on, if it is small.
#[inline(always)]
fn list_of(layout: Layout) -> Option<usize> {
    match layout.size() - 1 {
        _ if layout.align() > GRAIN => None,
        last @ ..FINE => Some(last / GRAIN),
        last @ ..LARGEST => Some(FINE / GRAIN + (last - FINE) / COARSE_GRAIN),
        _ => None,
    }
}

/// What the system is asked for.
#[inline(always)]
fn block(list: usize) -> Layout {
    let size = match (list + 1).checked_sub(FINE / GRAIN) {
        Some(steps) => FINE + steps * COARSE_GRAIN,
        None => (list + 1) * GRAIN,
    };
    // SAFETY: the alignment is a power of two, and the size is small.
    unsafe { Layout::from_size_align_unchecked(size, GRAIN) }
}

impl Pool {
    #[inline(always)]
    fn take(&self, list: usize) -> Option<*mut u8> {
        let first = Some(self.first[list].get()).filter(|first| !first.is_null())?;
        // SAFETY: `keep` has written the link.
        self.first[list].set(unsafe { *first.cast() });
        self.bytes.update(|bytes| bytes - block(list).size());
        Some(first)
    }

    /// # Safety
    /// The block is free, and has the size of that list's blocks.
    #[inline(always)]
    unsafe fn keep(&self, free: *mut u8, list: usize) {
        if self.bytes.get() > MOST_KEPT {
            self.empty();
        }
        unsafe { *free.cast() = self.first[list].replace(free) };
        self.bytes.update(|bytes| bytes + block(list).size());
    }

    /// Starts afresh, since a full pool may be full of sizes that are no longer wanted.
    #[cold]
    fn empty(&self) {
        for list in 0..SIZES {
            while let Some(free) = self.take(list) {
                // SAFETY: every block came from the system, with its list's layout.
                unsafe { System.dealloc(free, block(list)) };
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.empty();
    }
}

// SAFETY: a small block is always the system's block for its list, whichever thread has it.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(list) = list_of(layout) else { return unsafe { System.alloc(layout) } };
        let recycled = POOL.try_with(|pool| pool.take(list)).ok().flatten();
        recycled.unwrap_or_else(|| unsafe { System.alloc(block(list)) })
    }

    #[inline]
    unsafe fn dealloc(&self, free: *mut u8, layout: Layout) {
        match list_of(layout) {
            Some(list) if POOL.try_with(|pool| unsafe { pool.keep(free, list) }).is_ok() => {}
            list => unsafe { System.dealloc(free, list.map_or(layout, block)) },
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(list_of(layout).map_or(layout, block)) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let wanted = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (list_of(layout), list_of(wanted)) {
            (None, None) => unsafe { System.realloc(old, layout, size) },
            (own, other) if own == other => old,
            _ => unsafe {
                let new = self.alloc(wanted);
                if !new.is_null() {
                    new.copy_from_nonoverlapping(old, size.min(layout.size()));
                    self.dealloc(old, layout);
                }
                new
            },
        }
    }
}
