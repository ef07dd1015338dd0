//! The files that a program can reach: the system's, or some in memory.

mod memory;
mod special;
mod system;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Seek, Write};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::SystemTime;

pub use memory::{MemoryFiles, ROOT};
pub use system::{SystemFiles, is_device, replace_file};

use super::Stopper;

/// A file that is open. Whether it can be read or written depends on its [`Access`].
pub trait OpenFile: Read + Write + Seek {}

impl<T: Read + Write + Seek> OpenFile for T {}

/// How a file is opened. One that is opened for writing is made if it is missing.
#[derive(Clone, Copy)]
pub struct Access {
    pub reads: bool,
    pub writes: bool,
    pub truncates: bool,
}

impl Access {
    pub const READ: Access = Access { reads: true, writes: false, truncates: false };
    pub const REPLACE: Access = Access { reads: false, writes: true, truncates: true };
}

pub struct Metadata {
    pub is_folder: bool,
    pub length: u64,
    pub modified: Option<SystemTime>,
}

/// A member of a folder.
pub struct Entry {
    pub name: String,
    /// False for a link to a folder, since following links can lead in a ring.
    pub is_folder: bool,
}

/// A relative path starts from the [`current_folder`](Self::current_folder).
pub trait Files {
    fn current_folder(&self) -> io::Result<PathBuf>;

    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// The absolute path of something that exists, with links followed.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;

    /// In no particular order. A name that is not Unicode is left out.
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    /// Opens a file at its start. A pipe or a device can keep this waiting, and each later use too.
    /// Any such wait ends in an error once the `stopper` has a stop pending.
    fn open(&self, path: &Path, access: Access, stopper: &Stopper)
    -> io::Result<Box<dyn OpenFile>>;

    fn create_folders(&self, path: &Path) -> io::Result<()>;

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    fn remove(&self, path: &Path) -> io::Result<()>;

    /// The folder that `~/` stands for.
    fn home(&self) -> Option<PathBuf> {
        None
    }

    /// A user's environment may hold secrets, so only the system's own files come with one.
    fn environment_variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// Replaces the contents of a file.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.open(path, Access::REPLACE, &Stopper::default())?.write_all(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|metadata| !metadata.is_folder)
    }
}

/// `path` from `base`, with each `..` cancelling the step before it.
pub fn normalised(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}

/// Whether a path leads to a Windows share that `folder` is not on. Just looking at one would send
/// the user's credentials to that host.
pub fn is_on_another_host(path: &Path, folder: &Path) -> bool {
    let first = path.components().next();
    let Some(Component::Prefix(prefix)) = first else { return false };
    !matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
        && first != folder.components().next()
}
