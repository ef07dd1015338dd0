//! A Common Lisp interpreter for AI courses.

mod course;
