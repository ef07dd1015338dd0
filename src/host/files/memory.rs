//! Files in memory. They may lie over other files, which can then be read but never changed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Access, Entry, Files, Metadata, OpenFile, is_on_another_host, normalised};
use crate::host::Stopper;

/// The current folder, if there are no files beneath.
pub const ROOT: &str = "/";
/// How much may be written in all, since these bytes count towards no memory limit.
const ROOM: usize = 64 << 20;
/// What a file or a folder takes of that room, besides its name and contents.
const ENTRY_COST: usize = 1024;

/// Says why the file of some name may not be made, changed or removed.
type Protection = Box<dyn Fn(&str) -> Option<&'static str>>;

/// Bytes that are in use, which are given back when this is dropped.
#[derive(Default)]
struct Share {
    total: Rc<Cell<usize>>,
    bytes: Cell<usize>,
}

impl Share {
    fn grow_to(&self, size: usize) -> io::Result<()> {
        let more = size.saturating_sub(self.bytes.get());
        if more > ROOM - self.total.get() {
            return Err(ErrorKind::StorageFull.into());
        }
        self.total.update(|total| total + more);
        self.bytes.update(|bytes| bytes + more);
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.total.update(|total| total - self.bytes.get());
    }
}

#[derive(Default)]
struct Contents {
    bytes: RefCell<Vec<u8>>,
    share: Share,
}

#[derive(Clone)]
enum Node {
    File(Rc<Contents>),
    Folder,
    /// Hides a file of the layer beneath.
    Removed,
}

#[derive(Default)]
pub struct MemoryFiles {
    /// By absolute path.
    nodes: RefCell<BTreeMap<PathBuf, Node>>,
    beneath: Option<Rc<dyn Files>>,
    /// The current folder, if it is not that of the files beneath.
    folder: Option<PathBuf>,
    /// The room that the entries take.
    entries: Share,
    protection: Option<Protection>,
}

impl MemoryFiles {
    pub fn over(beneath: impl Files + 'static) -> MemoryFiles {
        MemoryFiles { beneath: Some(Rc::new(beneath)), ..MemoryFiles::default() }
    }

    /// The same, with a current folder of its own. A device or a pipe reads as empty, since one of
    /// them may be the process's own input.
    pub fn in_folder(beneath: impl Files + 'static, folder: &Path) -> MemoryFiles {
        MemoryFiles::sharing(Rc::new(beneath), folder)
    }

    /// The same, over files that something else is using too.
    pub fn sharing(beneath: Rc<dyn Files>, folder: &Path) -> MemoryFiles {
        MemoryFiles { beneath: Some(beneath), folder: Some(folder.into()), ..Default::default() }
    }

    /// These files and no others. They take none of the room.
    pub fn holding(
        files: impl IntoIterator<Item = (String, Vec<u8>)>,
        protection: impl Fn(&str) -> Option<&'static str> + 'static,
    ) -> MemoryFiles {
        let held = MemoryFiles { protection: Some(Box::new(protection)), ..MemoryFiles::default() };
        files.into_iter().for_each(|(name, bytes)| held.set(&name, Some(bytes)));
        held
    }

    /// Adds or replaces a file, which takes none of the room, or with no `bytes` removes it.
    pub fn set(&self, name: &str, bytes: Option<Vec<u8>>) {
        let path = self.key(Path::new(name)).unwrap_or_else(|_| name.into());
        let mut nodes = self.nodes.borrow_mut();
        nodes.extend(path.ancestors().map(|folder| (folder.to_owned(), Node::Folder)));
        let contents = bytes.map(|bytes| Contents { bytes: bytes.into(), share: Share::default() });
        nodes.insert(path, contents.map_or(Node::Removed, |contents| Node::File(contents.into())));
    }

    /// Each file that is in memory, by its path from the root.
    #[cfg(target_family = "wasm")]
    pub fn all(&self) -> BTreeMap<String, Vec<u8>> {
        let file = |(path, node): (&PathBuf, &Node)| match node {
            Node::File(contents) => Some((
                path.strip_prefix(ROOT).ok()?.to_str()?.into(),
                contents.bytes.borrow().clone(),
            )),
            _ => None,
        };
        self.nodes.borrow().iter().filter_map(file).collect()
    }

    fn key(&self, path: &Path) -> io::Result<PathBuf> {
        let folder = self.current_folder()?;
        let key = normalised(&folder, path);
        // An editor checks a file as soon as it is opened, whoever wrote it.
        if self.folder.is_some() && is_on_another_host(&key, &folder) {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(key)
    }

    /// What is in memory at `path`. `None` leaves the question to the layer beneath.
    fn node(&self, path: &Path) -> io::Result<Option<Node>> {
        let key = self.key(path)?;
        match self.nodes.borrow().get(&key) {
            Some(Node::Removed) => Err(ErrorKind::NotFound.into()),
            None if key.parent().is_none() => Ok(Some(Node::Folder)),
            node => Ok(node.cloned()),
        }
    }

    fn beneath(&self) -> io::Result<&dyn Files> {
        self.beneath.as_deref().ok_or_else(|| ErrorKind::NotFound.into())
    }

    /// What the files beneath call `path`.
    fn outer(&self, path: &Path) -> PathBuf {
        self.folder.as_deref().unwrap_or(Path::new("")).join(path)
    }

    fn put(&self, path: &Path, node: Node) -> io::Result<()> {
        let key = self.key(path)?;
        let name = key.file_name().unwrap_or_default().to_string_lossy();
        if let Some(reason) = self.protection.as_ref().and_then(|protection| protection(&name)) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, reason));
        }
        if !self.nodes.borrow().contains_key(&key) {
            self.entries.grow_to(self.entries.bytes.get() + ENTRY_COST + key.as_os_str().len())?;
        }
        self.nodes.borrow_mut().insert(key, node);
        Ok(())
    }

    fn copy_of(&self, path: &Path, stopper: &Stopper) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open_to_read(path, stopper)?.take(ROOM as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn open_to_read(&self, path: &Path, stopper: &Stopper) -> io::Result<Box<dyn OpenFile>> {
        match self.node(path)? {
            Some(Node::File(contents)) => Ok(Box::new(MemoryFile { contents, position: 0 })),
            Some(_) => Err(ErrorKind::IsADirectory.into()),
            None if self.folder.is_some() && self.metadata(path)?.length == 0 => {
                Ok(Box::new(io::empty()))
            }
            None => self.beneath()?.open(&self.outer(path), Access::READ, stopper),
        }
    }

    /// The contents to write to. A file that takes none of the room is first copied into it.
    fn writable(
        &self,
        path: &Path,
        truncates: bool,
        stopper: &Stopper,
    ) -> io::Result<Rc<Contents>> {
        if let Ok(Some(Node::File(contents))) = self.node(path)
            && Rc::ptr_eq(&contents.share.total, &self.entries.total)
            && !truncates
        {
            return Ok(contents);
        }
        self.metadata(self.key(path)?.parent().ok_or(ErrorKind::IsADirectory)?)?;
        let bytes = match self.metadata(path) {
            Ok(Metadata { is_folder: true, .. }) => return Err(ErrorKind::IsADirectory.into()),
            Ok(_) if !truncates => self.copy_of(path, stopper)?,
            _ => Vec::new(),
        };
        let share = Share { total: Rc::clone(&self.entries.total), bytes: Cell::new(0) };
        share.grow_to(bytes.len())?;
        let contents = Rc::new(Contents { bytes: bytes.into(), share });
        self.put(path, Node::File(Rc::clone(&contents)))?;
        Ok(contents)
    }
}

impl Files for MemoryFiles {
    fn current_folder(&self) -> io::Result<PathBuf> {
        match (&self.folder, &self.beneath) {
            (Some(folder), _) => Ok(folder.clone()),
            (_, Some(files)) => files.current_folder(),
            _ => Ok(ROOT.into()),
        }
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let (is_folder, length) = match self.node(path)? {
            Some(Node::File(contents)) => (false, contents.bytes.borrow().len() as u64),
            Some(_) => (true, 0),
            None => return self.beneath()?.metadata(&self.outer(path)),
        };
        Ok(Metadata { is_folder, length, modified: None })
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.node(path)?
            .map_or_else(|| self.beneath()?.canonical(&self.outer(path)), |_| self.key(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        self.metadata(folder)?;
        let (key, nodes) = (self.key(folder)?, self.nodes.borrow());
        let mut entries =
            self.beneath().and_then(|files| files.list(&self.outer(folder))).unwrap_or_default();
        entries.retain(|entry| !nodes.contains_key(&key.join(&entry.name)));
        for (path, node) in nodes.iter().filter(|(path, _)| path.parent() == Some(&key)) {
            if !matches!(node, Node::Removed) {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                entries.push(Entry { name, is_folder: matches!(node, Node::Folder) });
            }
        }
        Ok(entries)
    }

    fn open(
        &self,
        path: &Path,
        access: Access,
        stopper: &Stopper,
    ) -> io::Result<Box<dyn OpenFile>> {
        if !access.writes {
            return self.open_to_read(path, stopper);
        }
        let contents = self.writable(path, access.truncates, stopper)?;
        Ok(Box::new(MemoryFile { contents, position: 0 }))
    }

    fn create_folders(&self, path: &Path) -> io::Result<()> {
        let key = self.key(path)?;
        let mut missing = key.ancestors().filter(|folder| self.metadata(folder).is_err());
        missing.try_for_each(|folder| self.put(folder, Node::Folder))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.write(to, &self.copy_of(from, &Stopper::default())?)?;
        if self.key(from)? == self.key(to)? { Ok(()) } else { self.remove(from) }
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        if self.metadata(path)?.is_folder {
            return Err(ErrorKind::IsADirectory.into());
        }
        self.put(path, Node::Removed)
    }

    fn home(&self) -> Option<PathBuf> {
        self.beneath.as_ref()?.home()
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        self.beneath.as_ref()?.environment_variable(name)
    }
}

struct MemoryFile {
    contents: Rc<Contents>,
    position: u64,
}

impl MemoryFile {
    fn with_cursor<T>(&mut self, work: impl FnOnce(&mut Cursor<&mut Vec<u8>>) -> T) -> T {
        let mut contents = self.contents.bytes.borrow_mut();
        let mut cursor = Cursor::new(&mut *contents);
        cursor.set_position(self.position);
        let result = work(&mut cursor);
        self.position = cursor.position();
        result
    }
}

impl Read for MemoryFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with_cursor(|cursor| cursor.read(buffer))
    }
}

impl Write for MemoryFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let start = usize::try_from(self.position).unwrap_or(usize::MAX);
        self.contents.share.grow_to(start.saturating_add(bytes.len()))?;
        self.with_cursor(|cursor| cursor.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for MemoryFile {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.with_cursor(|cursor| cursor.seek(target))
    }
}
