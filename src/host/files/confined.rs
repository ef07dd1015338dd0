//! A folder that a program cannot leave, by `..`, by an absolute path or by a link.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, DirEntry, OpenOptions};

use super::{Entry, Files, Metadata, Output, normalised};

/// What the owner of a confined folder allows in it, and says when it refuses.
pub trait Policy {
    fn refuse_outside(&self) -> io::Error;

    /// Fails if the file of this name may not be made, changed or removed.
    fn allow_change(&self, name: &str) -> io::Result<()>;
}

pub struct ConfinedFiles<P> {
    root: PathBuf,
    folder: Dir,
    policy: P,
}

impl<P: Policy> ConfinedFiles<P> {
    /// `root` is absolute.
    pub fn open(root: &Path, policy: P) -> io::Result<ConfinedFiles<P>> {
        let folder = Dir::open_ambient_dir(root, cap_std::ambient_authority())?;
        Ok(ConfinedFiles { root: root.to_owned(), folder, policy })
    }

    /// `Dir` takes only relative paths, but a program may use a file's true name.
    fn relative(&self, path: &Path) -> io::Result<PathBuf> {
        let whole = normalised(&self.root, path);
        let inside = whole.strip_prefix(&self.root).map_err(|_| self.policy.refuse_outside())?;
        Ok(Path::new(".").join(inside))
    }

    fn changeable(&self, path: &Path) -> io::Result<PathBuf> {
        let path = self.relative(path)?;
        self.policy.allow_change(&path.file_name().unwrap_or_default().to_string_lossy())?;
        Ok(path)
    }
}

impl<P: Policy> Files for ConfinedFiles<P> {
    fn current_folder(&self) -> io::Result<PathBuf> {
        Ok(self.root.clone())
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let found = self.folder.metadata(self.relative(path)?)?;
        let modified = found.modified().ok().map(|time| time.into_std());
        Ok(Metadata { is_folder: found.is_dir(), length: found.len(), modified })
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(normalised(&self.root, &self.folder.canonicalize(self.relative(path)?)?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let described = |entry: DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            Some(Entry { name, is_folder: entry.file_type().ok()?.is_dir() })
        };
        Ok(self.folder.read_dir(self.relative(folder)?)?.flatten().filter_map(described).collect())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(self.folder.open(self.relative(path)?)?))
    }

    fn create(&self, path: &Path, keeps_contents: bool) -> io::Result<Box<dyn Output>> {
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(!keeps_contents);
        Ok(Box::new(self.folder.open_with(self.changeable(path)?, &options)?))
    }

    fn create_folders(&self, path: &Path) -> io::Result<()> {
        self.folder.create_dir_all(self.changeable(path)?)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.folder.rename(self.changeable(from)?, &self.folder, self.changeable(to)?)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.folder.remove_file(self.changeable(path)?)
    }
}
