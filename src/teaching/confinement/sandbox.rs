//! The files that confined code can reach: copies, in memory.

use std::fs;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::host::files::{MemoryFiles, ROOT};
use crate::teaching::class::names;
use crate::teaching::course::files::{BUNDLED, BundledFile, Kind};
use crate::text::reader::decode::decode;
use crate::text::syntax::{self, SyntaxNode};

/// A relative path, and the contents.
pub type File = (String, Vec<u8>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sandbox {
    /// The student's files.
    pub handed_in: Vec<File>,
    /// The teacher's.
    pub supplied: Vec<File>,
    /// The names that must be the student's, and so never fall back to a bundled file.
    pub submitted: Vec<String>,
}

impl Sandbox {
    /// The names that no other file may stand for.
    pub fn reserved_names(&self) -> Vec<String> {
        let course = BUNDLED.iter().filter(|file| file.kind == Kind::Supplied);
        let supplied = self.supplied.iter().map(|(name, _)| name.clone());
        course.map(|file| file.name.into()).chain(supplied).chain(self.submitted.clone()).collect()
    }

    /// Whether a file, under the name that a report gives it, is the student's.
    pub fn is_handed_in(&self, path: &str) -> bool {
        self.handed_in
            .iter()
            .any(|(name, _)| Path::new(ROOT).join(name) == Path::new(ROOT).join(path))
    }

    pub(super) fn offers(&self, file: &BundledFile) -> bool {
        !self.submitted.iter().any(|submitted| names::stands_for(file.name, submitted))
    }

    /// Whether `load` would find a file by this name.
    pub fn can_load(&self, name: &str) -> bool {
        let bundled = BUNDLED.iter().filter(|file| self.offers(file)).map(|file| file.name);
        let copies = self.handed_in.iter().chain(&self.supplied).map(|(name, _)| name.as_str());
        copies.chain(bundled).any(|file| names::stands_for(file, name))
    }

    pub fn files(&self) -> MemoryFiles {
        let reserved = self.reserved_names();
        MemoryFiles::holding(self.handed_in.iter().chain(&self.supplied).cloned(), move |name| {
            let is_reserved = reserved.iter().any(|reserved| names::stands_for(name, reserved));
            is_reserved.then_some("a hand-in cannot change a submitted or supplied file")
        })
    }
}

/// The forms of those files that are Lisp.
pub fn top_level_forms(files: &[File]) -> Vec<SyntaxNode> {
    let programs = files.iter().filter(|(name, _)| names::is_code(name));
    let texts = programs.filter_map(|(_, bytes)| decode(bytes).ok());
    texts.flat_map(|text| syntax::parse(&text).elements()).collect()
}

/// A file, and then each Lisp file in or under its folder that it loads by name, and so on.
pub fn with_loaded_files(path: &Path) -> io::Result<Vec<File>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (mut files, mut next) = (vec![(name, fs::read(path)?)], 0);
    let top = std::path::absolute(path)?.with_file_name("");
    while let Some((_, bytes)) = files.get(next) {
        for loaded in syntax::parse(&decode(bytes).unwrap_or_default()).loaded_names() {
            let folder = Some(names::folder(&loaded)).filter(|folder| names::stays_inside(folder));
            let folder = folder.unwrap_or_default().trim_start_matches("./");
            for entry in fs::read_dir(top.join(folder)).into_iter().flatten().flatten() {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                let is_new = files.iter().all(|(known, _)| *known != name);
                if is_new && names::is_lisp(&name) && names::stands_for(&name, &loaded) {
                    files.push((name, fs::read(entry.path())?));
                }
            }
        }
        next += 1;
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Files;
    use crate::teaching::course::files;

    #[test]
    fn supplied_names_cannot_be_written_in_any_spelling() {
        let files = Sandbox::default().files();
        assert!(files.write(Path::new("notes.txt"), b"").is_ok());
        assert!(files.write(Path::new("Minimax.lsp"), b"").is_err());
    }

    #[test]
    fn a_submitted_name_never_falls_back_to_a_bundled_file() {
        let sandbox = Sandbox { submitted: vec!["c4lines.lisp".into()], ..Sandbox::default() };
        let reached =
            ["minimax.lisp", "c4lines.lisp"].map(|name| sandbox.offers(files::find(name).unwrap()));
        assert_eq!(reached, [true, false]);
    }
}
