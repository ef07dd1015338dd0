//! The reader.

pub mod decode;
pub mod scan;
mod tokens;
