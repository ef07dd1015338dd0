//! What can stand for a file, and the path that it comes to.

use std::path::{Path, PathBuf};

use super::without_synonyms;
use crate::data::error::{Error, Result};
use crate::data::heap::{Value, sym};
use crate::data::pathname::Pathname;
use crate::runtime::Vm;
use crate::runtime::arguments::{FromValue, IntoValue};

impl Pathname {
    /// Like [`parse`](Self::parse), but `~/` stands for the user's home.
    pub fn typed(vm: &Vm, text: &str) -> Pathname {
        match text.strip_prefix("~/").and_then(|rest| Some((vm.host.files.home()?, rest))) {
            Some((home, rest)) => Pathname::parse(&format!("{}/{rest}", home.display())),
            None => Pathname::parse(text),
        }
    }

    /// The pathname of a string, of a file stream or, as in CLISP, of a symbol in lower case.
    pub fn designated(vm: &Vm, designator: Value) -> Result<Pathname> {
        let of_stream = || Some(without_synonyms(vm, designator).ok()?.file()?.pathname.clone());
        let of_symbol = || vm.name_of(designator.non_nil()?).map(str::to_lowercase);
        (designator.foreign::<Pathname>().map(|pathname| (*pathname).clone()))
            .or_else(|| {
                designator.to_text().or_else(of_symbol).map(|text| Pathname::typed(vm, &text))
            })
            .or_else(of_stream)
            .ok_or_else(|| Error::wrong_type(designator, "(or string pathname file-stream)"))
    }

    pub fn defaults(vm: &Vm) -> Result<Pathname> {
        Pathname::designated(vm, vm.variable(sym::DEFAULT_PATHNAME_DEFAULTS))
    }

    /// What the host calls the file, with `*default-pathname-defaults*` merged in.
    pub fn path(&self, vm: &Vm) -> Result<PathBuf> {
        let text = self.clone().merged(Pathname::defaults(vm)?).to_string();
        Ok(if text.is_empty() { ".".into() } else { text.into() })
    }
}

impl FromValue for Pathname {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Pathname> {
        Pathname::designated(vm, value)
    }
}

impl IntoValue for Pathname {
    fn into_value(self, vm: &mut Vm) -> Value {
        vm.foreign(self).value()
    }
}

pub fn pathname_from(vm: &mut Vm, path: &Path) -> Value {
    Pathname::parse(&path.to_string_lossy()).into_value(vm)
}
