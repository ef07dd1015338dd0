//! Between objects and characters: streams, the reader, syntax trees, the printer and `format`.

pub mod charset;
pub mod format;
pub mod printer;
pub mod reader;
pub mod shorten;
pub mod spans;
pub mod spelling;
pub mod streams;
pub mod syntax;
mod tokens;
