//! The part of the standard library that is written in Lisp, loaded on first use.
//!
//! Start-up has no time to read thousands of lines. Instead, a name that is undefined is
//! looked up in an index of the embedded files, which `build.rs` makes.

pub mod usage;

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

#[derive(Default)]
pub struct Library {
    /// True while library code is being evaluated.
    pub is_loading: bool,
    files_set_up: Vec<u8>,
}

impl Vm {
    /// Loads whatever the Lisp library defines under this symbol. Cheap when repeated.
    #[inline]
    pub fn autoload(&mut self, symbol: Value) -> Result<()> {
        if !self.is_library_symbol(symbol) || self.symbol(symbol).has(Flag::Searched) {
            return Ok(());
        }
        self.load_library_name(symbol)
    }

    fn load_library_name(&mut self, symbol: Value) -> Result<()> {
        self.symbol(symbol).set(Flag::Searched, true);
        let entries = entries(self.symbol(symbol).name());
        if entries.is_empty() {
            return Ok(());
        }
        // A half-loaded file could never be finished, so nothing may stop this part way.
        self.with_reserves(|vm| {
            let was_loading = std::mem::replace(&mut vm.library.is_loading, true);
            let bindings =
                [(sym::PACKAGE, vm.packages.system.value()), (sym::HANDLER_CLUSTERS, Value::NIL)];
            let outcome = vm.with_bindings(&bindings, |vm| vm.load_entries(entries));
            vm.library.is_loading = was_loading;
            outcome
        })
    }

    /// Functions are compiled at their first call, so they can be defined before the set-up
    /// forms, which may call them, have run.
    fn load_entries(&mut self, entries: &[Entry]) -> Result<()> {
        let mut starts: Vec<u32> = entries
            .iter()
            .filter(|entry| entry.kind != Kind::SetUp)
            .map(|entry| entry.start)
            .collect();
        for entry in entries {
            if !self.library.files_set_up.contains(&entry.file) {
                self.library.files_set_up.push(entry.file);
                starts.extend(
                    SET_UP.iter().filter(|(file, _)| *file == entry.file).map(|(_, start)| start),
                );
            }
        }
        for start in starts {
            let form = reader::read_library_form(self, &TEXT[start as usize..])?;
            self.call(sym::EVAL_IN_LIBRARY, &[form])?;
        }
        Ok(())
    }
}

/// Whether a name with no definition is one that CLISP has a function or macro for.
pub fn is_left_out(vm: &Vm, symbol: Value) -> bool {
    let home = vm.symbol(symbol).package.get();
    let is_listed = |name: &str| {
        include_str!("left-out.txt").split_ascii_whitespace().any(|listed| listed == name)
    };
    home == vm.packages.ext.value()
        || (vm.is_library_symbol(symbol) && is_listed(vm.symbol(symbol).name()))
}
