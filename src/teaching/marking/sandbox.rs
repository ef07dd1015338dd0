//! The files that a hand-in can reach: copies, in a scratch folder of its own.
//!
//! Only plain files are put there and Lisp cannot make a link, so the spelling of a path
//! tells whether it stays inside.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::names;
use super::scheme::Scheme;
use crate::host::{Access, FileAccess};
use crate::teaching::course::files;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sandbox {
    pub root: PathBuf,
    submitted: Vec<String>,
    /// The names that no file may be written under.
    reserved: Vec<String>,
}

impl Sandbox {
    /// Fills the empty folder `root` with the student's files and the supplied ones.
    pub fn create(
        root: &Path,
        own_files: &[(&str, &[u8])],
        scheme: &Scheme,
    ) -> io::Result<Sandbox> {
        let write = |name: &str, bytes: &[u8]| {
            fs::create_dir_all(root.join(names::folder(name)))?;
            fs::write(root.join(name), bytes)
        };
        for (name, bytes) in own_files.iter().filter(|(name, _)| stays_inside(name)) {
            // Another file may have a name that this system refuses, and the marking goes on without it.
            let is_essential = scheme.submitted.iter().any(|submitted| submitted == name);
            write(name, bytes).or_else(|error| if is_essential { Err(error) } else { Ok(()) })?;
        }
        scheme.supplied.iter().try_for_each(|(name, bytes)| write(name, bytes))?;
        let (submitted, reserved) = (scheme.submitted.clone(), scheme.reserved_names());
        Ok(Sandbox { root: root.to_owned(), submitted, reserved })
    }

    /// How many bytes the folder holds now.
    pub fn size(&self) -> u64 {
        folder_size(&self.root)
    }
}

impl FileAccess for Sandbox {
    fn resolve(&self, path: &Path, access: Access) -> io::Result<PathBuf> {
        let mut real = PathBuf::new();
        for component in self.root.join(path).components() {
            match component {
                Component::ParentDir => drop(real.pop()),
                other => real.push(other),
            }
        }
        let refuse = |reason| Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let is_reserved = self.reserved.iter().any(|reserved| names::stands_for(&name, reserved));
        if !real.starts_with(&self.root) {
            refuse("a hand-in can reach only its own and the supplied files")
        } else if access == Access::Write && is_reserved {
            refuse("a hand-in cannot change a submitted or supplied file")
        } else {
            Ok(real)
        }
    }

    /// The teacher's environment may hold secrets, which a hand-in could print into its feedback.
    fn environment_variable(&self, _name: &str) -> Option<String> {
        None
    }

    fn bundled(&self, name: &str) -> Option<&'static str> {
        let is_submitted = self.submitted.iter().any(|own| names::stands_for(name, own));
        let file = files::find(name).filter(|file| !file.is_model_solution && !is_submitted)?;
        Some(file.text)
    }
}

/// Whether a relative path leads to something inside the folder that it starts from.
pub fn stays_inside(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn folder_size(folder: &Path) -> u64 {
    /// What an empty file or a folder costs on disk.
    const BLOCK: u64 = 4096;
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => BLOCK + folder_size(&entry.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len().max(BLOCK)),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sandbox(root: &Path) -> Sandbox {
        let scheme = Scheme::from_text(";;; submit c4lines.lisp\n;;; part a: 1 mark\n> 1").unwrap();
        Sandbox::create(root, &[], &scheme).unwrap()
    }

    #[test]
    fn paths_stay_in_the_scratch_folder() {
        let folder = tempfile::tempdir().unwrap();
        let (root, sandbox) = (folder.path(), sandbox(folder.path()));
        assert_eq!(sandbox.resolve(Path::new("a/../b"), Access::Write).unwrap(), root.join("b"));
        for path in [Path::new("../x"), Path::new("a/../../x"), &root.with_extension("other")] {
            assert!(sandbox.resolve(path, Access::Read).is_err(), "{path:?}");
        }
        assert!(sandbox.resolve(Path::new("Minimax.lsp"), Access::Write).is_err());
    }

    #[test]
    fn only_supplied_files_are_bundled() {
        let folder = tempfile::tempdir().unwrap();
        let sandbox = sandbox(folder.path());
        let reached =
            ["minimax.lisp", "q1.lisp", "c4lines.lisp"].map(|name| sandbox.bundled(name).is_some());
        assert_eq!(reached, [true, false, false]);
    }
}
