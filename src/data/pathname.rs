//! Pathnames: file names taken apart into a directory, a name and a type.
//!
//! Wildcards stay in the text: `:wild` is `"*"`, `:wild-inferiors` is `"**"` and `:up` is `".."`.

use std::fmt;
use std::path::is_separator;

use super::heap::{Foreign, Kind};

#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Pathname {
    /// On Windows, a drive letter or a share such as `//server/home`.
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

// SAFETY: it holds no value.
unsafe impl Foreign for Pathname {
    fn kind(&self) -> Kind {
        Kind::Pathname
    }
}

/// Takes the drive or the share off a Windows path, which may have the prefix of a canonical one.
fn split_device(text: &str) -> (Option<String>, &str) {
    let separators = ['/', '\\'];
    let plain = text.strip_prefix(r"\\?\").unwrap_or(text);
    let after_slashes = || plain.strip_prefix(separators)?.strip_prefix(separators);
    if let Some(share) = text.strip_prefix(r"\\?\UNC\").or_else(after_slashes) {
        let end = share.match_indices(separators).nth(1).map_or(share.len(), |(index, _)| index);
        return (Some(format!("//{}", share[..end].replace('\\', "/"))), &share[end..]);
    }
    match plain.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 => (Some(drive.to_owned()), rest),
        _ => (None, plain),
    }
}

impl Pathname {
    pub fn parse(text: &str) -> Pathname {
        let (device, text) = if cfg!(windows) { split_device(text) } else { (None, text) };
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

    /// Fills in what is missing from `defaults`. A relative directory goes on from its directory.
    pub fn merged(self, defaults: Pathname) -> Pathname {
        let directory = match (self.directory, defaults.directory) {
            (Some(given), Some(mut base)) if !given.is_absolute => {
                given.steps.iter().for_each(|step| base.push(step));
                Some(base)
            }
            (given, base) => given.or(base),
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
}

impl fmt::Display for Pathname {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(device) = &self.device {
            write!(out, "{device}{}", if device.starts_with("//") { "" } else { ":" })?;
        }
        write!(out, "{}{}", self.directory_text(), self.file_text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_starts_with_a_drive_or_a_share() {
        for (path, device, rest) in [
            (r"C:\ai\q1.lisp", Some("C"), r"\ai\q1.lisp"),
            (r"\\?\C:\ai", Some("C"), r"\ai"),
            (r"\\server\home\ai", Some("//server/home"), r"\ai"),
            (r"\\?\UNC\server\home\ai", Some("//server/home"), r"\ai"),
            ("//server/home/ai", Some("//server/home"), "/ai"),
            (r"\ai\q1.lisp", None, r"\ai\q1.lisp"),
        ] {
            assert_eq!(split_device(path), (device.map(String::from), rest), "{path}");
        }
    }
}
