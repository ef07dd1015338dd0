//! What the tests share. There is no test here.

pub mod class;
pub mod editor;
pub mod workspace;
