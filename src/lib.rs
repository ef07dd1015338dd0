//! A Common Lisp interpreter for AI courses.
