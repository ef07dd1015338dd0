//! The reader: from text to forms.
//!
//! nom parses the tokens, and an explicit stack builds the forms, so nesting of any
//! depth is safe. Each list read from a source text is recorded with its position.

mod atoms;
pub mod decode;
mod input;
mod labels;
mod parser;
pub mod readtable;
mod sharp;

use crate::data::error::Result;
use crate::data::heap::Value;
use crate::runtime::Vm;
pub use input::Input;
pub use parser::{Reader, Start};

/// Reads text that is part of the interpreter, in the SYSTEM package and the standard syntax.
pub fn read_library_form(vm: &mut Vm, text: &str) -> Result<Value> {
    let package = vm.packages.library;
    Ok(Reader::for_library(vm, text, package).read(Start::Anywhere)?.unwrap_or_default())
}

/// The same, in the current package.
pub fn read_module_form(vm: &mut Vm, text: &str) -> Result<Value> {
    let package = vm.current_package();
    Ok(Reader::for_library(vm, text, package).read(Start::Anywhere)?.unwrap_or_default())
}
