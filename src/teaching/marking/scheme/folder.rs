//! An assignment's folder, in which the place of a file says who may see it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Paper, Scheme};
use crate::data::source::BUNDLED_PREFIX;
use crate::teaching::class::{names, tree};
use crate::teaching::confinement::File;
use crate::teaching::course::files::{self, SCHEMES};
use crate::teaching::transcript::document::Document;

pub const SCHEME: &str = "scheme.transcript";
pub const HANDOUT: &str = "handout";
pub const MODEL: &str = "model";
pub const PRIVATE: &str = "private";

/// A scheme's text, and the files that have come with it.
pub struct Assignment {
    pub name: String,
    pub document: Document,
    /// False for a lone scheme, which names the files beside it that it needs.
    pub has_roles: bool,
    pub handout: Vec<File>,
    pub model: Vec<File>,
    pub private: Vec<File>,
}

/// The assignment's folder, if `path` is that or the scheme in it.
pub fn folder_of(path: &Path) -> Option<PathBuf> {
    if path.join(SCHEME).is_file() {
        return Some(path.to_owned());
    }
    let folder = path.parent().filter(|_| path.ends_with(SCHEME))?;
    let has_roles = [HANDOUT, MODEL, PRIVATE].iter().any(|role| folder.join(role).is_dir());
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    has_roles.then(|| folder.to_owned())
}

impl Assignment {
    /// Reads a folder or a lone scheme. If there is neither, `name` may be a bundled assignment's.
    pub fn open(path: &Path, name: &str) -> Result<Assignment, String> {
        if let Some(folder) = folder_of(path) {
            let document =
                Document::read(&folder.join(SCHEME)).map_err(|error| error.to_string())?;
            let role = |role| read_files(&folder.join(role));
            let (handout, model, private) = (role(HANDOUT)?, role(MODEL)?, role(PRIVATE)?);
            let name = tree::name(&folder);
            return Ok(Assignment { name, document, has_roles: true, handout, model, private });
        }
        if let Some(bundled) = Assignment::bundled(name).filter(|_| !path.is_file()) {
            return Ok(bundled);
        }
        if path.is_dir() {
            return Err(format!(
                "{} is not an assignment: it has no {SCHEME}. \
                 `courselisp course new DIR --from OLD.transcript` makes one from a scheme",
                path.display()
            ));
        }
        let document = Document::read(path).map_err(|error| error.to_string())?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (handout, model, private) = Default::default();
        Ok(Assignment { name, document, has_roles: false, handout, model, private })
    }

    pub fn bundled(name: &str) -> Option<Assignment> {
        let name = name.strip_suffix(".transcript").unwrap_or(name);
        let (_, text) = SCHEMES.iter().find(|(bundled, _)| *bundled == name)?;
        let exercise = files::exercise(&format!("{name}.lisp"));
        let starter = exercise.map(|exercise| (exercise.name.into(), exercise.starter.into()));
        let path = Path::new(BUNDLED_PREFIX).join(name);
        Assignment::in_memory(name, &path, text, Vec::from_iter(starter)).ok()
    }

    pub fn in_memory(
        name: &str,
        path: &Path,
        text: &str,
        handout: Vec<File>,
    ) -> Result<Assignment, String> {
        let document =
            Document::from_bytes(path, text.as_bytes()).map_err(|error| error.to_string())?;
        let (name, model, private) = (name.to_owned(), Vec::new(), Vec::new());
        Ok(Assignment { name, document, has_roles: true, handout, model, private })
    }

    /// Where each of its files is.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.document.path.clone()];
        for (role, files) in
            [(HANDOUT, &self.handout), (MODEL, &self.model), (PRIVATE, &self.private)]
        {
            let folder = self.document.path.with_file_name(role);
            paths.extend(files.iter().map(|(name, _)| folder.join(name)));
        }
        paths
    }
}

/// A backup or a compiled file may hold an earlier state of a secret, so it has no role.
fn is_by_product(name: &str) -> bool {
    names::is_litter(name)
        || ["bak", "fas", "fasl", "lib", "old", "orig", "swp"].contains(&&*names::extension(name))
}

fn read_files(folder: &Path) -> Result<Vec<File>, String> {
    let mut files = Vec::new();
    if !folder.exists() {
        return Ok(files);
    }
    let walk = WalkDir::new(folder).follow_links(true).min_depth(1).sort_by_file_name();
    for entry in
        walk.into_iter().filter_entry(|entry| !is_by_product(&entry.file_name().to_string_lossy()))
    {
        let entry = entry.map_err(|error| error.to_string())?;
        if entry.file_type().is_file() {
            let path = entry.path();
            let steps = path.iter().skip(path.iter().count() - entry.depth());
            let name = Vec::from_iter(steps.map(|step| step.to_string_lossy())).join("/");
            files.push((
                name,
                fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?,
            ));
        }
    }
    Ok(files)
}

impl Paper {
    /// The files of a folder that would give this paper, by their paths from it.
    pub fn folder(&self) -> Vec<File> {
        let mut starters = self.starters.clone();
        for name in
            self.submitted.iter().filter(|_| self.starters.is_empty() && !self.steps.is_empty())
        {
            let bundled = files::exercise(name).map(|exercise| exercise.starter);
            starters
                .push((name.clone(), bundled.unwrap_or(";;; Write your answers here.\n").into()));
        }
        let mut folder = vec![(SCHEME.to_owned(), self.text.clone().into_bytes())];
        let roles = [
            (HANDOUT, &starters),
            (HANDOUT, &self.supplied),
            (MODEL, &self.model),
            (PRIVATE, &self.private),
        ];
        for (role, files) in roles {
            folder.extend(
                files.iter().map(|(name, bytes)| (format!("{role}/{name}"), bytes.clone())),
            );
        }
        folder
    }
}

impl Scheme {
    /// The same for a whole scheme. Those that it includes become folders inside its own.
    pub fn as_folder(&self) -> io::Result<Vec<File>> {
        let mut folder: Vec<File> = Vec::new();
        for paper in &self.papers {
            let prefix = if paper.path == self.sources[0] {
                String::new()
            } else if paper.path.starts_with(BUNDLED_PREFIX) {
                continue;
            } else {
                format!("{}/", paper.name)
            };
            for (name, bytes) in paper.folder() {
                let file = (format!("{prefix}{name}"), bytes);
                match folder.iter().find(|(name, _)| *name == file.0) {
                    None => folder.push(file),
                    Some(other) if *other == file => {}
                    Some(_) => {
                        return Err(io::Error::other(format!("two files would be {}", file.0)));
                    }
                }
            }
        }
        Ok(folder)
    }
}
