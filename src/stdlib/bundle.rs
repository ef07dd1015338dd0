//! The Lisp files that come with an interpreter, which `load` falls back to.

use std::cell::OnceCell;

use crate::runtime::Vm;

#[derive(Clone, Copy)]
pub struct BundledFile {
    pub name: &'static str,
    pub text: &'static str,
    /// Whether a hint may suggest loading it.
    pub is_suggested: bool,
    /// Whether programs build on it, so that `check` takes it to be loaded.
    pub is_assumed: bool,
}

#[derive(Default)]
pub struct Bundle {
    pub files: Vec<BundledFile>,
    /// What a hint calls one of the files, such as "an example".
    pub description: &'static str,
    /// A line of the prompt's help that says how to start using them.
    pub help: &'static str,
    /// The symbols, in lower case, that the files use as data, and so that users forget to quote.
    pub marks: &'static [&'static str],
}

/// The part of an interpreter that holds its bundle.
#[derive(Default)]
pub struct Shelf(OnceCell<Bundle>);

impl Shelf {
    /// Does nothing once a bundle has been looked for.
    pub fn stock(&self, bundle: Bundle) {
        self.0.get_or_init(|| bundle);
    }

    pub fn bundle(&self) -> &Bundle {
        self.0.get_or_init(Bundle::default)
    }
}

pub fn files(vm: &Vm) -> Vec<BundledFile> {
    vm.plain_part::<Shelf>().bundle().files.clone()
}
