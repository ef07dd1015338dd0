//! What Lisp programs compute with: values, the heap, numbers, packages, classes and tables.
//!
//! Nothing here can run Lisp code.

pub mod error;
pub mod heap;
pub mod number;
pub mod objects;
pub mod source;
