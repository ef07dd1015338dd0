//! The part of the standard library that is written in Lisp, loaded on first use.
//!
//! Start-up has no time to read thousands of lines. Instead, a name that is undefined is
//! looked up in an index of the embedded files.

mod files;
pub mod usage;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::heap::{Flag, Value, sym};
use crate::reader;
use crate::vm::Vm;
use files::FILES;

/// The definers whose forms need nothing else of their file to have been read.
const INDEPENDENT: &[&str] = &["defun", "defmacro", "deftype", "defsetf", "define-setf-expander"];

#[derive(Clone, Copy)]
struct Entry {
    file: usize,
    /// `None` for a name that one of the file's set-up forms defines.
    form: Option<&'static str>,
}

#[derive(Default)]
pub struct Library {
    /// True while library code is being evaluated.
    pub is_loading: bool,
    /// By the name in lower case.
    index: FxHashMap<&'static str, Vec<Entry>>,
    /// The set-up forms of each indexed file that have not run yet.
    set_up: Vec<Vec<&'static str>>,
}

impl Library {
    /// Takes the entries for a name out of the index.
    fn take(&mut self, name: &str) -> Vec<Entry> {
        (self.set_up.len()..FILES.len()).for_each(|file| self.index_file(file));
        self.index.remove(name).unwrap_or_default()
    }

    fn index_file(&mut self, file: usize) {
        let mut set_up = Vec::new();
        for form in forms(FILES[file]) {
            let (definer, name) = heading(form);
            let is_independent = INDEPENDENT.contains(&definer);
            if !is_independent {
                set_up.push(form);
            }
            if definer.starts_with("def") && definer != "defmethod" {
                self.index
                    .entry(name)
                    .or_default()
                    .push(Entry { file, form: is_independent.then_some(form) });
            }
        }
        self.set_up.push(set_up);
    }
}

/// The text from the start of each top-level form to the end of the file.
fn forms(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.match_indices('\n')
        .map(|(newline, _)| &text[newline + 1..])
        .filter(|rest| rest.starts_with('('))
}

/// The operator of a form, and the symbol that it defines if it is a definition.
fn heading(form: &str) -> (&str, &str) {
    let mut words = form.split(['(', ')', ' ', '\n']).filter(|word| !word.is_empty());
    let (definer, name) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    (definer, if name == "setf" { words.next().unwrap_or_default() } else { name })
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
        // A half-loaded file could never be finished, so nothing may stop this part way.
        self.with_reserves(|vm| {
            vm.symbol(symbol).set(Flag::Searched, true);
            let entries = vm.library.take(&vm.symbol(symbol).name().to_ascii_lowercase());
            let was_loading = std::mem::replace(&mut vm.library.is_loading, true);
            let bindings =
                [(sym::PACKAGE, vm.packages.system.value()), (sym::HANDLER_CLUSTERS, Value::NIL)];
            let outcome = vm.with_bindings(&bindings, |vm| vm.load_entries(&entries));
            vm.library.is_loading = was_loading;
            outcome
        })
    }

    /// Functions are compiled at their first call, so they can be defined before the set-up
    /// forms, which may call them, have run.
    fn load_entries(&mut self, entries: &[Entry]) -> Result<()> {
        let mut forms: Vec<&str> = entries.iter().filter_map(|entry| entry.form).collect();
        for entry in entries {
            forms.append(&mut self.library.set_up[entry.file]);
        }
        for text in forms {
            let form = reader::read_library_form(self, text)?;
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

impl Library {
    /// Whether there is a function or a macro of this name that has not been loaded yet.
    pub fn holds_operator(&self, name: &str) -> bool {
        let is_operator = |entry: &Entry| {
            entry.form.is_some_and(|form| matches!(heading(form).0, "defun" | "defmacro"))
        };
        self.index
            .get(&*name.to_ascii_lowercase())
            .is_some_and(|entries| entries.iter().any(is_operator))
    }
}
