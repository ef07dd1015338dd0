//! Whatever the user can reach.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::special::SpecialFile;
use super::{Access, Entry, Files, Metadata, OpenFile};
use crate::host::Stopper;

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

    fn open(
        &self,
        path: &Path,
        access: Access,
        stopper: &Stopper,
    ) -> io::Result<Box<dyn OpenFile>> {
        let mut options = File::options();
        options
            .read(access.reads)
            .write(access.writes)
            .create(access.writes)
            .truncate(access.truncates);
        if is_device(path) {
            return Ok(Box::new(SpecialFile::open(path, options, stopper)?));
        }
        Ok(Box::new(options.open(path)?))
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

/// Whether `path` is a device or a pipe, or stands for one of the process's own streams. Such a
/// thing can be written to, but must not be replaced.
pub fn is_device(path: &Path) -> bool {
    // These lead to a plain file if the shell has redirected the stream to one.
    let is_own_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
    // Windows has devices such as `NUL` in every folder, and gives their full names this prefix.
    let is_windows_device =
        std::path::absolute(path).is_ok_and(|full| full.to_string_lossy().starts_with(r"\\.\"));
    is_own_stream
        || is_windows_device
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Whether another name leads to the same file, and would be left behind by a rename.
fn has_other_names(_metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(_metadata) > 1;
    #[cfg(not(unix))]
    false
}

/// Gives a file new contents, and keeps its permissions and the links to it. It writes beside the
/// file and then renames, so that a full disk or a crash never leaves the file half written.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_device(path) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    if let Some(old) = old {
        if has_other_names(&old) {
            return overwrite(&path, bytes, new);
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    match new.persist(&path) {
        Err(failure) if cfg!(windows) && path.exists() => {
            let advice = "if it is open in another program, close it there";
            Err(io::Error::new(failure.error.kind(), format!("{}; {advice}", failure.error)))
        }
        outcome => outcome.map(drop).map_err(io::Error::from),
    }
}

/// Writes into the file itself. If that fails, the `copy` of the new contents is kept.
fn overwrite(path: &Path, bytes: &[u8], copy: tempfile::NamedTempFile) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let written = file.write_all(bytes).and_then(|()| file.set_len(bytes.len() as u64));
    written.map_err(|error| match copy.keep() {
        Ok((_, kept)) => {
            io::Error::other(format!("{error}; its contents are in {}", kept.display()))
        }
        Err(_) => error,
    })
}
