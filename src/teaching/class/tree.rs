//! Reads a folder or an archive into memory, going into the archives inside it.

use std::fs;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

use flate2::read::MultiGzDecoder;
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use super::names;
use crate::text::charset::{self, Charset};
use crate::text::reader::decode::decode;

/// The file of a Gradescope export that says whose each folder is.
pub const GRADESCOPE_INDEX: &str = "submission_metadata.yml";

const MEGABYTE: u64 = 1 << 20;
const LARGEST_FILE: u64 = 8 * MEGABYTE;
const LARGEST_INNER_ZIP: u64 = 256 * MEGABYTE;
/// How much is kept of the whole download, and of one zip inside it.
const TOTAL_BUDGET: u64 = 2048 * MEGABYTE;
const INNER_BUDGET: u64 = 128 * MEGABYTE;
/// A zip is absurd if it unpacks to more than this size and to this many times its own.
const ABSURD_SIZE: u64 = 64 * MEGABYTE;
const ABSURD_RATIO: u64 = 100;
const MOST_ENTRIES: usize = 100_000;
const DEEPEST_ZIP: usize = 4;
/// Files that no program will want, whose contents are not worth the memory.
pub const DOCUMENTS: &[&str] =
    &["pdf", "doc", "docx", "odt", "pptx", "png", "jpg", "jpeg", "mp4", "mov"];

#[derive(Clone, Debug)]
pub struct Entry {
    /// From the top of the tree. A zip counts as a folder.
    pub path: String,
    pub content: Content,
}

impl Entry {
    pub fn text(&self) -> Option<String> {
        let Content::File(bytes) = &self.content else { return None };
        decode(bytes).ok()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Folder,
    File(Vec<u8>),
    Document,
    /// Why the file was not read.
    Refused(String),
}

#[derive(Debug, thiserror::Error)]
pub enum TreeError {
    #[error("this kind of archive cannot be opened here: unpack it in its place, and mark again")]
    OtherArchive,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a readable zip ({0})")]
    Damaged(#[from] zip::result::ZipError),
    #[error("the zip is refused, because the path {0} escapes from it")]
    Escapes(String),
    #[error("the zip is refused, because it unpacks to an absurd size")]
    Absurd,
    #[error("the zip is refused, because it is inside too many others")]
    TooDeep,
    #[error("the file is refused, because it is larger than {} MB", .0 / MEGABYTE)]
    TooLarge(u64),
    #[error("a link or a device is not followed")]
    NotAFile,
}

/// Everything under `path` but litter and the `ignored` files and folders.
pub fn read(path: &Path, ignored: &[PathBuf]) -> Result<Vec<Entry>, TreeError> {
    read_into(Tree::new(DOCUMENTS), path, ignored)
}

/// Everything under `path` but litter, with the contents of documents too.
pub fn read_whole(path: &Path) -> Result<Vec<Entry>, TreeError> {
    read_into(Tree::new(&[]), path, &[])
}

/// The same for a file in memory, which may be an archive.
#[cfg(target_family = "wasm")]
pub fn unpack(name: &str, bytes: Vec<u8>) -> Result<Vec<Entry>, TreeError> {
    let mut tree = Tree::new(&[]);
    tree.add_file(name, Cursor::new(bytes))?;
    Ok(tree.entries)
}

fn read_into(mut tree: Tree, path: &Path, ignored: &[PathBuf]) -> Result<Vec<Entry>, TreeError> {
    let ignored: Vec<_> = ignored.iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if fs::metadata(path)?.is_dir() {
        tree.add_folder(&fs::canonicalize(path)?, &ignored)?;
    } else if names::extension(&name) == "zip" {
        tree.add_zip(io::BufReader::new(fs::File::open(path)?), "")?;
    } else if names::is_archive(&name) {
        tree.add_tar(&name, fs::File::open(path)?, "")?;
    } else {
        tree.add_file(&name, fs::File::open(path)?)?;
    }
    tree.entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(tree.entries)
}

/// What to call a hand-in that is the whole of `path`.
pub fn name(path: &Path) -> String {
    let path = fs::canonicalize(path).unwrap_or(path.to_owned());
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `path` is a Lisp file, or a folder or a zip with one inside.
pub fn holds_lisp(path: &Path) -> bool {
    read(path, &[]).is_ok_and(|entries| entries.iter().any(|entry| names::is_lisp(&entry.path)))
}

struct Tree {
    entries: Vec<Entry>,
    /// How many more bytes may be read.
    budget: u64,
    /// How many zips deep the reading is.
    depth: usize,
    /// The extensions of the files whose contents are not wanted.
    skipped: &'static [&'static str],
}

impl Tree {
    fn new(skipped: &'static [&'static str]) -> Tree {
        Tree { entries: Vec::new(), budget: TOTAL_BUDGET, depth: 0, skipped }
    }

    fn add(&mut self, path: &str, content: Content) {
        // macOS writes an accent apart from its letter.
        self.entries.push(Entry { path: path.nfc().collect(), content });
    }

    /// Runs `read`. If it fails, what it added gives way to the reason, and the rest goes on.
    fn add_or_refuse(&mut self, path: &str, read: impl FnOnce(&mut Tree) -> Result<(), TreeError>) {
        let before = self.entries.len();
        if let Err(error) = read(self) {
            self.entries.truncate(before);
            self.add(path, Content::Refused(error.to_string()));
        }
    }

    fn add_folder(&mut self, top: &Path, ignored: &[PathBuf]) -> Result<(), TreeError> {
        let is_wanted = |entry: &DirEntry| {
            !names::is_litter(&entry.file_name().to_string_lossy())
                && !ignored.iter().any(|path| path == entry.path())
        };
        for entry in WalkDir::new(top).min_depth(1).into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) => self.add_member(&path_below(top, entry.path()), &entry),
                Err(error) => {
                    let path = path_below(top, error.path().unwrap_or(top));
                    let reason = error.into_io_error().map_or(TreeError::NotAFile, TreeError::Io);
                    if path.is_empty() {
                        return Err(reason);
                    }
                    // A folder is met before it turns out that it cannot be listed.
                    self.entries.pop_if(|folder| folder.path == path);
                    self.add(&path, Content::Refused(reason.to_string()));
                }
            }
        }
        Ok(())
    }

    fn add_member(&mut self, path: &str, entry: &DirEntry) {
        self.add_or_refuse(path, |tree| match entry.file_type() {
            kind if kind.is_file() => tree.add_file(path, fs::File::open(entry.path())?),
            kind if kind.is_dir() => {
                tree.add(path, Content::Folder);
                Ok(())
            }
            _ => Err(TreeError::NotAFile),
        });
    }

    fn add_file(&mut self, path: &str, reader: impl Read) -> Result<(), TreeError> {
        match names::extension(path).as_str() {
            _ if names::is_archive(path) => {
                return self.add_inner_archive(path, read_at_most(reader, LARGEST_INNER_ZIP)?);
            }
            "7z" | "rar" => return Err(TreeError::OtherArchive),
            extension if self.skipped.contains(&extension) => self.add(path, Content::Document),
            _ => {
                // Gradescope's index has the results of every attempt, so it grows with the class.
                let is_index = names::file_name(path) == GRADESCOPE_INDEX && self.depth <= 1;
                let bytes =
                    read_at_most(reader, if is_index { LARGEST_INNER_ZIP } else { LARGEST_FILE })?;
                self.spend(bytes.len())?;
                self.add(path, Content::File(bytes));
            }
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), TreeError> {
        let left = self.budget.checked_sub(bytes as u64);
        self.budget = left.unwrap_or(0);
        left.map(drop).ok_or(TreeError::Absurd)
    }

    /// Gives a student's zip a budget of its own, so that it cannot use up the class's.
    fn add_inner_archive(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), TreeError> {
        if self.depth >= DEEPEST_ZIP {
            return Err(TreeError::TooDeep);
        } else if self.depth > 1 {
            self.spend(bytes.len())?;
        }
        let held_back = self.budget.saturating_sub(INNER_BUDGET);
        self.budget -= held_back;
        self.add(path, Content::Folder);
        let result = match names::extension(path).as_str() {
            "zip" => self.add_zip(Cursor::new(bytes), &format!("{path}/")),
            _ => self.add_tar(path, Cursor::new(bytes), &format!("{path}/")),
        };
        self.budget += held_back;
        result
    }

    fn add_zip(&mut self, reader: impl Read + Seek, prefix: &str) -> Result<(), TreeError> {
        let mut archive = ZipArchive::new(reader)?;
        let members = checked_members(&mut archive)?;
        self.depth += 1;
        for Member { index, path, is_folder } in members {
            let path = format!("{prefix}{path}");
            if is_folder {
                self.add(&path, Content::Folder);
            } else if self.budget > 0 {
                self.add_or_refuse(&path, |tree| match archive.by_index(index)? {
                    file if file.is_symlink() => Err(TreeError::NotAFile),
                    file => tree.add_file(&path, file),
                });
            }
        }
        self.depth -= 1;
        if self.budget == 0 { Err(TreeError::Absurd) } else { Ok(()) }
    }

    fn add_tar(
        &mut self,
        name: &str,
        reader: impl Read + 'static,
        prefix: &str,
    ) -> Result<(), TreeError> {
        let reader: Box<dyn Read> = match names::extension(name).as_str() {
            "tar" => Box::new(reader),
            _ => Box::new(MultiGzDecoder::new(reader)),
        };
        self.depth += 1;
        let result = self.add_tar_members(tar::Archive::new(reader.take(self.budget)), prefix);
        self.depth -= 1;
        result
    }

    fn add_tar_members(
        &mut self,
        mut archive: tar::Archive<io::Take<Box<dyn Read>>>,
        prefix: &str,
    ) -> Result<(), TreeError> {
        let read = archive.entries()?.take(MOST_ENTRIES).try_for_each(|member| {
            let member = member?;
            let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            let Some(path) = checked_path(name)?.map(|path| format!("{prefix}{path}")) else {
                return Ok(());
            };
            match member.header().entry_type() {
                kind if kind.is_dir() => self.add(&path, Content::Folder),
                kind if kind.is_file() => {
                    self.add_or_refuse(&path, |tree| tree.add_file(&path, member))
                }
                kind if kind.is_pax_global_extensions() => {}
                _ => self.add(&path, Content::Refused(TreeError::NotAFile.to_string())),
            }
            Ok(())
        });
        if archive.into_inner().limit() == 0 { Err(TreeError::Absurd) } else { read }
    }
}

/// The way from `top` down to `path`, with slashes on every system, as in a zip.
fn path_below(top: &Path, path: &Path) -> String {
    let names = path.iter().skip(top.iter().count()).map(|name| name.to_string_lossy());
    names.collect::<Vec<_>>().join("/")
}

struct Member {
    index: usize,
    path: String,
    is_folder: bool,
}

/// What a zip holds besides litter, if its paths and its stated sizes are sound.
fn checked_members(archive: &mut ZipArchive<impl Read + Seek>) -> Result<Vec<Member>, TreeError> {
    let mut members = Vec::new();
    let mut size: u64 = 0;
    let charset = charset_of_names(archive)?;
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index)?;
        size = size.saturating_add(file.size());
        // One archive can hold names in UTF-8 beside names in its maker's code page.
        let name = match str::from_utf8(file.name_raw()) {
            Ok(name) => name.into(),
            Err(_) => charset.decode(file.name_raw()).0,
        };
        // Some write backslashes, and then never a slash.
        let name = if name.contains('/') { name.into_owned() } else { name.replace('\\', "/") };
        let is_folder = name.ends_with('/');
        members.extend(checked_path(name)?.map(|path| Member { index, path, is_folder }));
    }
    let is_absurd = size > ABSURD_SIZE && size / ABSURD_RATIO > archive.central_directory_start();
    if is_absurd || members.len() > MOST_ENTRIES { Err(TreeError::Absurd) } else { Ok(members) }
}

/// The character set of the names that are not in UTF-8. One name is too short to judge from.
fn charset_of_names(archive: &mut ZipArchive<impl Read + Seek>) -> Result<Charset, TreeError> {
    let mut names = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index)?;
        if str::from_utf8(member.name_raw()).is_err() {
            names.extend([member.name_raw(), b"\n"].concat());
        }
    }
    Ok(charset::decode(&names, None).charset)
}

/// A member's path in its plainest form, or `None` for litter and for the top folder.
fn checked_path(name: String) -> Result<Option<String>, TreeError> {
    let parts: Vec<&str> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
    let is_absolute = name.starts_with('/') && !parts.is_empty() || name.get(1..3) == Some(":/");
    if is_absolute || name.split(['/', '\\']).any(|part| part == "..") {
        return Err(TreeError::Escapes(name));
    }
    let is_wanted = !parts.is_empty() && !parts.iter().any(|part| names::is_litter(part));
    Ok(is_wanted.then(|| parts.join("/")))
}

/// Does not trust a stated size, which a zip can forge.
fn read_at_most(reader: impl Read, limit: u64) -> Result<Vec<u8>, TreeError> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(TreeError::TooLarge(limit)) } else { Ok(bytes) }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            writer.write_all(bytes).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    fn read_zip(files: &[(&str, &[u8])]) -> Result<Vec<Entry>, TreeError> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("class.zip"), zipped(files)).unwrap();
        read(&folder.path().join("class.zip"), &[])
    }

    #[cfg(unix)]
    #[test]
    fn a_folder_is_read_without_its_litter_its_links_or_what_is_ignored() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for name in ["a/src", "a/__MACOSX", "feedback"] {
            fs::create_dir_all(at(name)).unwrap();
            fs::write(at(name).join("q1.lisp"), "1").unwrap();
        }
        std::os::unix::fs::symlink(at("a"), at("b")).unwrap();
        let entries = read(folder.path(), &[at("feedback")]).unwrap();
        let found: Vec<_> = entries.iter().map(|entry| (&*entry.path, &entry.content)).collect();
        let expected = [
            ("a", &Content::Folder),
            ("a/src", &Content::Folder),
            ("a/src/q1.lisp", &Content::File(b"1".to_vec())),
            ("b", &Content::Refused(TreeError::NotAFile.to_string())),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn inner_zips_are_opened_and_litter_is_left_out() {
        let inner = zipped(&[("src\\q1.lisp", b"1"), ("__MACOSX/._q1.lisp", b"2")]);
        let entries = read_zip(&[("a/work.zip", &inner), ("a/.DS_Store", b"")]).unwrap();
        let paths: Vec<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
        assert_eq!(paths, ["a/work.zip", "a/work.zip/src/q1.lisp"]);
    }

    #[test]
    fn an_escaping_path_refuses_the_zip_that_holds_it() {
        for name in ["../q1.lisp", "/q1.lisp", "a/../../q1.lisp", "..\\q1.lisp", "C:\\q1.lisp"] {
            assert!(matches!(read_zip(&[(name, b"")]), Err(TreeError::Escapes(_))), "{name}");
        }
        let inner = zipped(&[("q1.lisp", b""), ("../x", b"")]);
        let entries = read_zip(&[("a.zip", &inner), ("b.lisp", b"1")]).unwrap();
        assert!(matches!(&entries[0].content, Content::Refused(why) if why.contains("escapes")));
        assert_eq!(entries[1].content, Content::File(b"1".to_vec()));
    }

    #[test]
    fn absurd_sizes_and_depths_are_refused() {
        let zeros = vec![0; ABSURD_SIZE as usize + 1];
        assert!(matches!(read_zip(&[("q1.lisp", &zeros)]), Err(TreeError::Absurd)));
        let large = read_zip(&[("q1.lisp", &zeros[..=LARGEST_FILE as usize])]).unwrap();
        assert!(matches!(&large[0].content, Content::Refused(why) if why.contains("larger")));
        let nested = (0..9).fold(Vec::new(), |inner, _| zipped(&[("a.zip", &inner)]));
        let deepest = read_zip(&[("a.zip", &nested)]).unwrap().pop().unwrap();
        assert!(matches!(deepest.content, Content::Refused(why) if why.contains("too many")));
    }
}
