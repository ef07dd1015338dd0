//! The files that the server knows: those that are open, their neighbours, and the course's.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tempfile::TempDir;

use super::document::Document;
use super::transport::Refusal;
use super::uri;
use crate::host::SystemFiles;
use crate::host::files::{MemoryFiles, normalised};
use crate::teaching::course::files::BUNDLED;
use crate::teaching::transcript::forms;
use crate::text::reader::decode::decode;

const EXTENSIONS: [&str; 3] = ["lisp", "lsp", "cl"];
/// A file that nobody has opened is not read if it is larger than this.
const MOST_BYTES: u64 = 2 << 20;

pub type Documents = Vec<Rc<Document>>;

#[derive(Default)]
pub struct Workspace {
    /// By URI.
    pub open: BTreeMap<String, Rc<Document>>,
    /// Where a file that has never been saved is taken to be.
    pub root: PathBuf,
    course: OnceCell<Documents>,
    /// Holds copies of the course's files, so that an editor can open them.
    copies: OnceCell<Option<TempDir>>,
}

/// The files that belong with one file. Each list starts with that file.
pub struct Surroundings {
    /// Those that load it, directly or not.
    pub loaders: Documents,
    /// Those, and all that they load.
    pub program: Documents,
    /// Those, and the other Lisp files of its folder.
    pub all: Documents,
}

impl Workspace {
    pub fn put(&mut self, uri: &str, text: &str, version: Option<i64>, has_crlf: bool) {
        let unsaved = || self.root.join(uri.replace(|own: char| !own.is_alphanumeric(), "-"));
        let path = uri::to_path(uri).unwrap_or_else(unsaved);
        let mut document = Document::new(uri.into(), normalised(&self.root, &path), text);
        document.version = version;
        document.has_crlf |= has_crlf;
        self.open.insert(uri.into(), document.into());
    }

    pub fn document(&self, uri: &str) -> Result<Rc<Document>, Refusal> {
        let found = self.open.get(uri).cloned().or_else(|| self.at(&uri::to_path(uri)?));
        found.ok_or_else(|| Refusal::Failed(format!("{uri} is not open")))
    }

    /// As it is in the editor, or else on the disk.
    fn at(&self, path: &Path) -> Option<Rc<Document>> {
        self.open.values().find(|own| own.path == path).cloned().or_else(|| {
            fs::metadata(path).ok().filter(|own| own.is_file() && own.len() <= MOST_BYTES)?;
            let text = decode(&fs::read(path).ok()?).ok()?;
            Some(Document::new(uri::of_path(path), path.into(), &text).into())
        })
    }

    pub fn in_folder(&self, folder: &Path) -> Documents {
        let saved = fs::read_dir(folder).into_iter().flatten().flatten().map(|own| own.path());
        let is_lisp = |path: &PathBuf| {
            let extension = path.extension().unwrap_or_default();
            EXTENSIONS.iter().any(|own| extension.eq_ignore_ascii_case(own))
        };
        let open = self.open.values().filter(|own| own.folder() == folder);
        let mut paths: Vec<_> = saved.filter(is_lisp).collect();
        paths.extend(open.map(|own| own.path.clone()));
        paths.sort();
        paths.dedup();
        paths.iter().filter_map(|path| self.at(path)).collect()
    }

    pub fn around(&self, document: &Rc<Document>) -> Surroundings {
        let (folder, mut neighbours) = (document.folder(), self.in_folder(document.folder()));
        if let Some(above) = folder.parent().filter(|above| above.starts_with(&self.root)) {
            neighbours.extend(self.in_folder(above));
        }
        let loads: Vec<_> = neighbours.iter().map(|own| self.loads(own, &neighbours)).collect();
        let loaders = closure(vec![Rc::clone(document)], |file| {
            let loading = neighbours.iter().zip(&loads).filter(|(_, own)| has(own, file));
            loading.map(|(loader, _)| Rc::clone(loader)).collect()
        });
        let program = closure(loaders.clone(), |file| self.loads(file, &neighbours));
        neighbours.retain(|own| own.folder() == folder && !has(&program, own));
        Surroundings { loaders, all: [program.clone(), neighbours].concat(), program }
    }

    /// The user's files that a file loads by name. Letter case is ignored among the `neighbours`.
    fn loads(&self, document: &Document, neighbours: &Documents) -> Documents {
        let find = |name: String| {
            let endings = EXTENSIONS.iter().map(|own| format!(".{own}")).chain([String::new()]);
            endings
                .map(|own| normalised(document.folder(), Path::new(&(name.clone() + &own))))
                .find_map(|path| {
                    let is_alike =
                        |own: &&Rc<Document>| own.path.as_os_str().eq_ignore_ascii_case(&path);
                    neighbours.iter().find(is_alike).cloned().or_else(|| self.at(&path))
                })
        };
        forms::loaded_names(&document.text).into_iter().filter_map(find).collect()
    }

    /// The files as a program in `folder` would find them, if everything were saved.
    pub fn files(&self, folder: &Path) -> MemoryFiles {
        let files = MemoryFiles::in_folder(SystemFiles, folder);
        for document in self.open.values() {
            // A byte order mark has a column in the editor, but none for the reader.
            let text = document.text.strip_prefix('\u{feff}').map(|rest| format!(" {rest}"));
            let text = text.unwrap_or_else(|| document.text.clone());
            files.set(&document.path.to_string_lossy(), Some(text.into()));
        }
        files
    }

    /// The files that `load` falls back to.
    pub fn course(&self) -> &Documents {
        self.course.get_or_init(|| {
            BUNDLED
                .iter()
                .map(|file| Document::new(String::new(), file.name.into(), file.text).into())
                .collect()
        })
    }

    pub fn is_course_copy(&self, document: &Document) -> bool {
        self.copies.get().into_iter().flatten().any(|own| document.path.starts_with(own))
    }

    /// The same file, where an editor can open it.
    pub fn reachable(&self, document: &Rc<Document>) -> Option<Rc<Document>> {
        if !document.uri.is_empty() {
            return Some(Rc::clone(document));
        }
        let folder = self.copies.get_or_init(|| TempDir::with_prefix("courselisp-").ok());
        let path = folder.as_ref()?.path().join(&document.path);
        if !path.exists() {
            fs::write(&path, &document.text).ok()?;
            // Changes to a copy would have no effect, and would be lost.
            let mut permissions = fs::metadata(&path).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        self.at(&path)
    }
}

pub fn has(documents: &Documents, document: &Document) -> bool {
    documents.iter().any(|own| own.path == document.path)
}

/// `found`, and all that can be reached from it.
fn closure(mut found: Documents, next: impl Fn(&Document) -> Documents) -> Documents {
    let mut done = 0;
    while done < found.len() {
        for other in next(&found[done]) {
            if !has(&found, &other) {
                found.push(other);
            }
        }
        done += 1;
    }
    found
}
