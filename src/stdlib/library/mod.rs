//! The part of the standard library that is written in Lisp, loaded on first use.
//!
//! Start-up has no time to read thousands of lines. Instead, a name that is undefined is
//! looked up in an index of the embedded files, which `build.rs` makes.

pub mod modules;
pub mod usage;

use std::cell::RefCell;

use crate::data::error::Result;
use crate::data::heap::{Flag, Value, sym};
use crate::runtime::Vm;
use crate::text::reader;

/// All the files, one after another.
const TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/library.lisp"));

// INDEX is sorted by name. SET_UP gives the file and the start of each set-up form.
include!(concat!(env!("OUT_DIR"), "/index.rs"));

#[derive(PartialEq)]
enum Kind {
    /// A function or a macro, which is read alone.
    Operator,
    /// A type or a place, which is read alone.
    Expander,
    /// Any other form. Those of one file run together.
    SetUp,
}

struct Entry {
    /// A range of `NAMES`.
    name: (u16, u16),
    /// An offset in `TEXT`.
    start: u32,
    file: u8,
    kind: Kind,
}

impl Entry {
    fn name(&self) -> &'static str {
        &NAMES[self.name.0.into()..self.name.1.into()]
    }
}

fn entries(name: &str) -> &'static [Entry] {
    let from = &INDEX[INDEX.partition_point(|entry| entry.name() < name)..];
    &from[..from.iter().take_while(|entry| entry.name() == name).count()]
}

/// Whether the library has a function or a macro of this name, loaded or not.
pub fn holds_operator(name: &str) -> bool {
    entries(name).iter().any(|entry| entry.kind == Kind::Operator)
}

/// The files whose set-up forms have run.
#[derive(Default)]
struct FilesSetUp(RefCell<Vec<u8>>);

/// Whether a name is one that CLISP has a function or macro for, should the library have none.
fn is_in_clisp(vm: &Vm, symbol: Value) -> bool {
    let cells = vm.symbol(symbol);
    let mut left_out = include_str!("left-out.txt").split_ascii_whitespace();
    cells.package.get() == vm.packages.ext.value() || left_out.any(|name| name == cells.name())
}

/// Loads whatever the library defines under one of its own symbols.
pub fn load(vm: &mut Vm, symbol: Value) -> Result<()> {
    let entries = entries(vm.symbol(symbol).name());
    if entries.is_empty() {
        vm.symbol(symbol).set(Flag::LeftOut, is_in_clisp(vm, symbol));
        return Ok(());
    }
    as_library(vm, |vm| load_entries(vm, entries))
}

/// A half-loaded file could never be finished, so nothing may stop `loading` part way.
fn as_library<T>(vm: &mut Vm, loading: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
    vm.with_reserves(|vm| {
        let was_loading = std::mem::replace(&mut vm.definitions.is_loading_library, true);
        let bindings =
            [(sym::PACKAGE, vm.packages.library.value()), (sym::HANDLER_CLUSTERS, Value::NIL)];
        let outcome = vm.with_bindings(&bindings, loading);
        vm.definitions.is_loading_library = was_loading;
        outcome
    })
}

/// Functions are compiled at their first call, so they can be defined before the set-up
/// forms, which may call them, have run.
fn load_entries(vm: &mut Vm, entries: &[Entry]) -> Result<()> {
    let mut starts: Vec<u32> =
        entries.iter().filter(|entry| entry.kind != Kind::SetUp).map(|entry| entry.start).collect();
    let done = vm.plain_part::<FilesSetUp>();
    for entry in entries {
        if !done.0.borrow().contains(&entry.file) {
            done.0.borrow_mut().push(entry.file);
            starts.extend(
                SET_UP.iter().filter(|(file, _)| *file == entry.file).map(|(_, start)| start),
            );
        }
    }
    for start in starts {
        let form = reader::read_library_form(vm, &TEXT[start as usize..])?;
        vm.call(sym::EVAL_IN_LIBRARY, &[form])?;
    }
    Ok(())
}
