//! Pathnames: file names taken apart into a directory, a name and a type.
//!
//! Wildcards stay in the text, so `:wild` is `"*"`, `:wild-inferiors` is `"**"` and `:up` is `".."`.

use std::fmt;
use std::path::{Path, PathBuf, is_separator};

use super::{file_error, without_synonyms};
use crate::data::error::{Error, Result};
use crate::data::heap::{Foreign, Value, sym};
use crate::host::Access;
use crate::runtime::Vm;
use crate::runtime::arguments::{FromValue, IntoValue};

#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Pathname {
    /// A Windows drive letter.
    pub device: Option<String>,
    pub directory: Option<Directory>,
    pub name: Option<String>,
    pub extension: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Directory {
    pub is_absolute: bool,
    pub steps: Vec<String>,
}

impl Directory {
    /// Goes one step further. As in CLISP, `..` cancels the step before it.
    pub fn push(&mut self, step: &str) {
        match step {
            "" | "." => {}
            ".." if self.steps.last().is_some_and(|last| last != ".." && last != "**") => {
                drop(self.steps.pop())
            }
            _ => self.steps.push(step.to_owned()),
        }
    }
}

impl Foreign for Pathname {}

impl Pathname {
    pub fn parse(text: &str) -> Pathname {
        if let (Some(rest), Some(home)) =
            (text.strip_prefix("~/"), std::env::home_dir().filter(|home| home.is_absolute()))
        {
            return Pathname::parse(&format!("{}/{rest}", home.display()));
        }
        // Windows gives canonical paths this prefix.
        let text = if cfg!(windows) { text.trim_start_matches(r"\\?\") } else { text };
        let (device, text) = match text.split_once(':') {
            Some((drive, rest)) if cfg!(windows) && drive.len() == 1 => {
                (Some(drive.to_owned()), rest)
            }
            _ => (None, text),
        };
        let (folders, file) = text.split_at(text.rfind(is_separator).map_or(0, |index| index + 1));
        let directory = (!folders.is_empty()).then(|| {
            let mut directory =
                Directory { is_absolute: folders.starts_with(is_separator), steps: Vec::new() };
            folders.split(is_separator).for_each(|step| directory.push(step));
            directory
        });
        let (name, extension) = match file.rsplit_once('.') {
            Some((name, extension)) if !name.is_empty() => (name, Some(extension.to_owned())),
            _ => (file, None),
        };
        Pathname { device, directory, name: (!name.is_empty()).then(|| name.to_owned()), extension }
    }

    /// The pathname of a string, of a file stream or, as in CLISP, of a symbol in lower case.
    pub fn designated(vm: &Vm, designator: Value) -> Result<Pathname> {
        let of_stream =
            || Some(without_synonyms(vm, designator).ok()?.file.as_ref()?.pathname.clone());
        let of_symbol = || vm.name_of(designator.non_nil()?).map(str::to_lowercase);
        (designator.foreign::<Pathname>().map(|pathname| (*pathname).clone()))
            .or_else(|| designator.to_text().or_else(of_symbol).map(|text| Pathname::parse(&text)))
            .or_else(of_stream)
            .ok_or_else(|| Error::wrong_type(designator, "(or string pathname file-stream)"))
    }

    pub fn defaults(vm: &Vm) -> Result<Pathname> {
        Pathname::designated(vm, vm.variable(sym::DEFAULT_PATHNAME_DEFAULTS))
    }

    /// Fills in what is missing from `defaults`, and goes on from its directory if this one is relative.
    pub fn merged(self, defaults: Pathname) -> Pathname {
        let directory = match (self.directory, defaults.directory) {
            (Some(own), Some(mut base)) if !own.is_absolute => {
                own.steps.iter().for_each(|step| base.push(step));
                Some(base)
            }
            (own, base) => own.or(base),
        };
        Pathname {
            device: self.device.or(defaults.device),
            directory,
            name: self.name.or(defaults.name),
            extension: self.extension.or(defaults.extension),
        }
    }

    pub fn directory_text(&self) -> String {
        let Some(Directory { is_absolute, steps }) = &self.directory else { return String::new() };
        let root = match (is_absolute, steps.is_empty()) {
            (true, _) => "/",
            (false, true) => "./",
            (false, false) => "",
        };
        steps.iter().fold(root.to_owned(), |text, step| text + step + "/")
    }

    pub fn file_text(&self) -> String {
        let name = self.name.clone().unwrap_or_default();
        self.extension.iter().fold(name, |name, extension| name + "." + extension)
    }

    /// Where the file is, before the interpreter's file access has had its say.
    pub fn path(&self, vm: &Vm) -> Result<PathBuf> {
        let text = self.clone().merged(Pathname::defaults(vm)?).to_string();
        Ok(vm.options.directory.as_deref().unwrap_or(Path::new("")).join(text))
    }

    /// The real file. Every file operation gets its path from here.
    pub fn resolve(&self, vm: &Vm, access: Access) -> Result<PathBuf> {
        let path = self.path(vm)?;
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { &path };
        vm.options.files.resolve(path, access).map_err(|error| file_error(vm, self, &error))
    }
}

impl fmt::Display for Pathname {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(device) = &self.device {
            write!(out, "{device}:")?;
        }
        write!(out, "{}{}", self.directory_text(), self.file_text())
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

/// The path that a designator names, with `*default-pathname-defaults*` merged in.
/// A relative path stays relative, and is not yet resolved.
pub fn path_of(vm: &mut Vm, designator: Value) -> Result<PathBuf> {
    Ok(Pathname::designated(vm, designator)?.merged(Pathname::defaults(vm)?).to_string().into())
}
