//! Whatever the user can reach.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{Entry, Files, Metadata, Output};

pub struct SystemFiles;

impl Files for SystemFiles {
    fn current_folder(&self) -> io::Result<PathBuf> {
        std::env::current_dir()
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let found = fs::metadata(path)?;
        let modified = found.modified().ok();
        Ok(Metadata { is_folder: found.is_dir(), length: found.len(), modified })
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let described = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            Some(Entry { name, is_folder: entry.file_type().ok()?.is_dir() })
        };
        Ok(fs::read_dir(folder)?.flatten().filter_map(described).collect())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(File::open(path)?))
    }

    fn create(&self, path: &Path, keeps_contents: bool) -> io::Result<Box<dyn Output>> {
        let mut options = File::options();
        Ok(Box::new(options.write(true).create(true).truncate(!keeps_contents).open(path)?))
    }

    fn create_folders(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn home(&self) -> Option<PathBuf> {
        std::env::home_dir().filter(|home| home.is_absolute())
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }
}

/// Windows has devices such as `NUL` in every folder, and gives their full names this prefix.
pub fn is_device(path: &Path) -> bool {
    path.starts_with("/dev")
        || std::path::absolute(path).is_ok_and(|own| own.to_string_lossy().starts_with(r"\\.\"))
}

/// Writes beside the file and then renames, so that it is never left half written.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe can be written to, but must not be replaced.
    if is_device(path) || old.as_ref().is_some_and(|old| !old.is_file()) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    new.as_file_mut().write_all(bytes)?;
    old.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
    new.as_file().sync_all()?;
    match new.persist(&path) {
        Err(failure) if cfg!(windows) && path.exists() => {
            let advice = "if it is open in another program, close it there";
            Err(io::Error::new(failure.error.kind(), format!("{}; {advice}", failure.error)))
        }
        outcome => outcome.map(drop).map_err(io::Error::from),
    }
}
