//! The functions of the standard library that are written in Rust, a file per topic.

pub mod arrays;
pub mod bundle;
pub mod characters;
mod classes;
mod clock;
pub mod definitions;
pub mod encodings;
pub mod evaluation;
mod expansions;
mod file_streams;
mod files;
mod generics;
pub mod library;
pub mod lists;
pub mod loading;
pub mod matching;
mod missing_file;
pub mod numbers;
pub mod packages;
mod packages_symbols;
mod pathnames;
mod printing;
mod reading;
pub mod sequences;
mod settings;
mod slots;
pub mod stream_data;
mod streams;
pub mod strings;
pub mod structures;
mod symbols;
mod tables;
mod type_tests;
pub mod types;

use crate::runtime::Vm;
use crate::runtime::builtin::Builtin;

/// What a file of builtins needs.
pub mod reference;

pub mod prelude {
    pub use crate::data::error::Fault;
    pub use crate::data::error::{Error, Result};
    pub use crate::data::heap::{Handle, Value, sym};
    pub use crate::runtime::Vm;
    pub use crate::runtime::arguments::{
        Callable, Chars, FromValue, LispType, List, Num, OrNil, StringDesignator, Sym, Values,
    };
    pub(crate) use crate::runtime::builtin::builtins;
}

#[rustfmt::skip]
static TOPICS: &[&[Builtin]] = &[
    numbers::arithmetic::BUILTINS,
    numbers::bits::BUILTINS,
    numbers::comparison::BUILTINS,
    numbers::floats::BUILTINS,
    numbers::irrational::BUILTINS,
    numbers::random::BUILTINS,
    numbers::rounding::BUILTINS,
    lists::accessors::BUILTINS,
    lists::building::BUILTINS,
    lists::searching::BUILTINS,
    lists::sets::BUILTINS,
    lists::trees::BUILTINS,
    sequences::basics::BUILTINS,
    sequences::comparing::BUILTINS,
    sequences::editing::BUILTINS,
    sequences::finding::BUILTINS,
    sequences::scan::BUILTINS,
    sequences::sorting::BUILTINS,
    arrays::access::BUILTINS,
    arrays::bits::BUILTINS,
    arrays::creation::BUILTINS,
    arrays::properties::BUILTINS,
    characters::BUILTINS,
    strings::BUILTINS,
    tables::BUILTINS,
    symbols::BUILTINS,
    definitions::BUILTINS,
    evaluation::BUILTINS,
    expansions::BUILTINS,
    structures::BUILTINS,
    reading::BUILTINS,
    loading::BUILTINS,
    printing::BUILTINS,
    stream_data::BUILTINS,
    streams::BUILTINS,
    file_streams::BUILTINS,
    files::BUILTINS,
    pathnames::BUILTINS,
    clock::BUILTINS,
    encodings::BUILTINS,
    type_tests::BUILTINS,
    classes::BUILTINS,
    slots::BUILTINS,
    generics::BUILTINS,
    library::modules::BUILTINS,
    packages::BUILTINS,
    packages_symbols::BUILTINS,
];

/// Defines every builtin function and standard variable.
pub fn install(vm: &mut Vm) {
    for topic in TOPICS {
        vm.define_builtins(topic);
    }
    evaluation::install(vm);
    reading::install(vm);
    loading::install(vm);
    classes::install(vm);
    numbers::install(vm);
    arrays::install(vm);
    characters::install(vm);
    packages::install(vm);
    clock::install(vm);
    settings::install(vm);
}
