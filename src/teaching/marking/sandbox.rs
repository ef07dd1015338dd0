//! The files that a hand-in can reach: copies, in a scratch folder of its own.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::names;
use super::scheme::Scheme;
use crate::host::files::Policy;
use crate::teaching::course::files::BundledFile;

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
            // Another file may have a name that this system refuses, and the marking goes on
            // without it.
            let is_essential = scheme.submitted.iter().any(|submitted| submitted == name);
            write(name, bytes).or_else(|error| if is_essential { Err(error) } else { Ok(()) })?;
        }
        scheme.supplied.iter().try_for_each(|(name, bytes)| write(name, bytes))?;
        let (submitted, reserved) = (scheme.submitted.clone(), scheme.reserved_names());
        Ok(Sandbox { root: root.to_owned(), submitted, reserved })
    }

    /// Whether the hand-in may load a bundled file: not a solution, or one that it must supply.
    pub fn offers(&self, file: &BundledFile) -> bool {
        !file.is_model_solution
            && !self.submitted.iter().any(|own| names::stands_for(file.name, own))
    }

    /// How many bytes the folder holds now.
    pub fn size(&self) -> u64 {
        folder_size(&self.root)
    }
}

impl Policy for Sandbox {
    fn refuse_outside(&self) -> io::Error {
        refusal("a hand-in can reach only its own and the supplied files")
    }

    fn allow_change(&self, name: &str) -> io::Result<()> {
        match self.reserved.iter().any(|reserved| names::stands_for(name, reserved)) {
            true => Err(refusal("a hand-in cannot change a submitted or supplied file")),
            false => Ok(()),
        }
    }
}

fn refusal(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, reason)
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
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten();
    entries.map(|entry| entry.metadata().map_or(0, |metadata| metadata.len().max(BLOCK))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::teaching::course::files;

    fn sandbox(root: &Path) -> Sandbox {
        let scheme = Scheme::from_text(";;; submit c4lines.lisp\n;;; part a: 1 mark\n> 1").unwrap();
        Sandbox::create(root, &[], &scheme).unwrap()
    }

    #[test]
    fn supplied_names_cannot_be_written_in_any_spelling() {
        let folder = tempfile::tempdir().unwrap();
        let sandbox = sandbox(folder.path());
        assert!(sandbox.allow_change("notes.txt").is_ok());
        assert!(sandbox.allow_change("Minimax.lsp").is_err());
    }

    #[test]
    fn only_supplied_files_are_bundled() {
        let folder = tempfile::tempdir().unwrap();
        let sandbox = sandbox(folder.path());
        let reached = ["minimax.lisp", "q1.lisp", "c4lines.lisp"]
            .map(|name| sandbox.offers(files::find(name).unwrap()));
        assert_eq!(reached, [true, false, false]);
    }
}
