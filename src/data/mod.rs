//! What Lisp programs compute with: values, the heap, numbers, packages, classes and tables.
//!
//! Nothing here can run Lisp code, or knows how it is run.

pub mod body;
pub mod characters;
pub mod error;
pub mod heap;
pub mod limits;
mod names;
pub mod number;
pub mod objects;
pub mod pathname;
pub mod source;

use std::ops::Deref;

use crate::host::Stopper;
use heap::{Heap, Root};
use limits::Guards;
use objects::package::Packages;
use source::Sources;

/// All of one interpreter's data. It derefs to its heap, so that `image.cons(a, b)` reads well.
pub struct Image {
    pub heap: Heap,
    pub packages: Root<Packages>,
    pub sources: Root<Sources>,
    pub guards: Guards,
}

impl Image {
    pub fn new(memory_limit: usize, stopper: Stopper) -> Image {
        let heap = Heap::new(memory_limit, stopper.tripwire());
        Image {
            packages: heap.root(Packages::new(&heap)),
            sources: heap.root(Sources::default()),
            guards: Guards::new(stopper),
            heap,
        }
    }
}

impl Deref for Image {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        &self.heap
    }
}
