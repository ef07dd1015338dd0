//! The files that the server knows: those that are open, those around them, and the course's.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use lsp_types::{TextDocumentContentChangeEvent, Uri};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use super::document::Document;
use super::transport::{Answer, Refusal};
use super::uri;
use crate::host::files::{is_on_another_host, normalised};
use crate::stdlib::loading::{EXTENSIONS, has_lisp_extension};
use crate::teaching::course::files::BUNDLED;
use crate::text::reader::decode::decode;

/// A file that nobody has opened is not read if it is larger than this.
const MOST_BYTES: u64 = 2 << 20;
/// A folder with more than this in it, at any depth, is no project. It may be a home folder.
const MOST_ENTRIES: usize = 5000;

pub type Documents = Vec<Rc<Document>>;

/// A file's length and the time of its last change, by which to tell that it must be read again.
type Stamp = (u64, Option<SystemTime>);

#[derive(Default)]
pub struct Workspace {
    /// The folders that the editor has open. A file that has never been saved is in the first.
    roots: Vec<PathBuf>,
    open: BTreeMap<PathBuf, Rc<Document>>,
    saved: RefCell<HashMap<PathBuf, (Stamp, Rc<Document>)>>,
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
    pub fn new(mut roots: Vec<PathBuf>) -> Workspace {
        if roots.is_empty() {
            roots.push(std::env::current_dir().unwrap_or_default());
        }
        Workspace { roots, ..Workspace::default() }
    }

    fn path_of(&self, uri: &Uri) -> PathBuf {
        let unsaved = || uri.as_str().replace(|letter: char| !letter.is_alphanumeric(), "-").into();
        normalised(&self.roots[0], &uri::to_path(uri).unwrap_or_else(unsaved))
    }

    pub fn open(&mut self, uri: Uri, text: &str, version: i32) {
        let mut document = Document::new(uri.clone(), self.path_of(&uri), text);
        document.version = Some(version);
        self.open.insert(document.path.clone(), document.into());
    }

    pub fn change(
        &mut self,
        uri: &Uri,
        change: TextDocumentContentChangeEvent,
        version: i32,
    ) -> Answer<()> {
        let mut text = change.text;
        if let Some(range) = change.range {
            let old = self.document(uri)?;
            let (start, end) = (old.offset(range.start), old.offset(range.end));
            let newline = if old.has_crlf { "\r\n" } else { "\n" };
            let [before, after] = [&old.text()[..start], &old.text()[end.max(start)..]];
            text = [before.replace('\n', newline), text, after.replace('\n', newline)].concat();
        }
        self.open(uri.clone(), &text, version);
        Ok(())
    }

    pub fn close(&mut self, uri: &Uri) -> Option<Rc<Document>> {
        self.open.remove(&self.path_of(uri))
    }

    pub fn open_files(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.open.values()
    }

    pub fn document(&self, uri: &Uri) -> Answer<Rc<Document>> {
        let not_open = || Refusal::Failed(format!("{} is not open", uri.as_str()));
        self.at(&self.path_of(uri)).ok_or_else(not_open)
    }

    /// As it is in the editor, or else on the disk.
    fn at(&self, path: &Path) -> Option<Rc<Document>> {
        if let Some(open) = self.open.get(path) {
            return Some(Rc::clone(open));
        }
        let file = fs::metadata(path).ok().filter(|file| file.is_file())?;
        let stamp = (file.len(), file.modified().ok());
        let mut saved = self.saved.borrow_mut();
        if saved.get(path).is_none_or(|(when_read, _)| *when_read != stamp) {
            let bytes = (file.len() <= MOST_BYTES).then(|| fs::read(path))?.ok()?;
            let mut document =
                Document::new(uri::of_path(path), path.into(), &decode(&bytes).ok()?);
            document.is_encoding_guessed = std::str::from_utf8(&bytes).is_err();
            saved.insert(path.into(), (stamp, document.into()));
        }
        Some(Rc::clone(&saved[path].1))
    }

    /// The Lisp files of the editor's folders, and any others that are open.
    pub fn all_files(&self) -> Documents {
        self.with_open_files(self.roots.iter().flat_map(|root| self.project_paths(root)).collect())
    }

    fn with_open_files(&self, mut paths: BTreeSet<PathBuf>) -> Documents {
        paths.extend(self.open.keys().cloned());
        paths.iter().filter_map(|path| self.at(path)).collect()
    }

    /// The Lisp files of the largest project that holds a folder, within the editor's folders.
    fn project_paths(&self, folder: &Path) -> BTreeSet<PathBuf> {
        let is_in_workspace = |outer: &&Path| self.roots.iter().any(|root| outer.starts_with(root));
        let wider = folder.ancestors().skip(1).take_while(is_in_workspace);
        let projects = std::iter::once(folder).chain(wider);
        let largest = projects.map_while(|project| lisp_files_in(project, usize::MAX)).last();
        largest.or_else(|| lisp_files_in(folder, 1)).unwrap_or_default()
    }

    pub fn around(&self, document: &Rc<Document>) -> Surroundings {
        let project = self.with_open_files(self.project_paths(document.folder()));
        let by_path = project.iter().map(|file| (caseless(&file.path), file)).collect();
        let mut loaders_of: HashMap<PathBuf, Documents> = HashMap::new();
        for file in &project {
            for loaded in self.loads(file, &by_path) {
                loaders_of.entry(loaded.path.clone()).or_default().push(Rc::clone(file));
            }
        }
        let loaders = closure(vec![Rc::clone(document)], |file| {
            loaders_of.get(&file.path).cloned().unwrap_or_default()
        });
        let program = closure(loaders.clone(), |file| self.loads(file, &by_path));
        let neighbours = project.iter().filter(|file| file.folder() == document.folder());
        let all = closure(program.iter().chain(neighbours).cloned().collect(), |_| Vec::new());
        Surroundings { loaders, program, all }
    }

    pub fn add_to_program(&self, files: &mut Surroundings, paths: impl Iterator<Item = PathBuf>) {
        let more = Vec::from_iter(paths.filter_map(|path| self.at(&path)));
        for list in [&mut files.program, &mut files.all] {
            *list = closure([&list[..], &more].concat(), |_| Vec::new());
        }
    }

    /// The user's files that a file loads by name. Letter case is ignored within the `project`.
    fn loads(&self, file: &Document, project: &HashMap<String, &Rc<Document>>) -> Documents {
        let find = |name: &String| {
            let with_extensions = EXTENSIONS.iter().map(|extension| format!("{name}.{extension}"));
            let paths = with_extensions.chain([name.clone()]);
            paths
                .map(|name| normalised(file.folder(), Path::new(&name)))
                .filter(|path| !is_on_another_host(path, file.folder()))
                .find_map(|path: PathBuf| match project.get(&caseless(&path)) {
                    Some(known) => Some(Rc::clone(known)),
                    None => self.at(&path),
                })
        };
        file.loaded_names().iter().filter_map(find).collect()
    }

    /// The files that `load` falls back to. Their paths are bare names.
    pub fn course(&self) -> &Documents {
        self.course.get_or_init(|| {
            let document =
                |name: &str, text| Document::new(uri::of_path(name.as_ref()), name.into(), text);
            BUNDLED.iter().map(|file| document(file.name, file.text).into()).collect()
        })
    }

    pub fn is_course_copy(&self, uri: &Uri) -> bool {
        self.copies.get().into_iter().flatten().any(|copies| self.path_of(uri).starts_with(copies))
    }

    /// The same file, where an editor can open it.
    pub fn openable(&self, document: &Rc<Document>) -> Option<Rc<Document>> {
        if document.path.is_absolute() {
            return Some(Rc::clone(document));
        }
        let folder = self.copies.get_or_init(|| TempDir::with_prefix("courselisp-").ok());
        let path = folder.as_ref()?.path().join(&document.path);
        if !path.exists() {
            fs::write(&path, document.text()).ok()?;
            // Changes to a copy would have no effect, and would be lost.
            let mut permissions = fs::metadata(&path).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        self.at(&path)
    }
}

fn caseless(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

/// `None` if the folder holds too much.
fn lisp_files_in(folder: &Path, depth: usize) -> Option<BTreeSet<PathBuf>> {
    let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
    let mut entries = walk.filter_entry(is_visible).flatten().map(DirEntry::into_path);
    let paths =
        entries.by_ref().take(MOST_ENTRIES).filter(|path| has_lisp_extension(path)).collect();
    entries.next().is_none().then_some(paths)
}

/// The files in `start` and all that can be reached from them, each once, the nearest first.
fn closure(start: Documents, next: impl Fn(&Document) -> Documents) -> Documents {
    let mut pending = std::collections::VecDeque::from(start);
    let mut seen = BTreeSet::new();
    let mut found = Vec::new();
    while let Some(file) = pending.pop_front() {
        if seen.insert(file.path.clone()) {
            pending.extend(next(&file));
            found.push(file);
        }
    }
    found
}
