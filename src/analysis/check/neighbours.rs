//! The Lisp files that lie beside a program's, but that it does not load.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::reading::File;
use crate::runtime::Vm;
use crate::stdlib::loading::{SourceFile, has_lisp_extension};
use crate::text::syntax::{self, Definition, DefinitionKind};

/// A folder may hold anything, so only so many of its files are read, and none that is larger.
const MOST_FILES: usize = 100;
const MOST_BYTES: u64 = 1 << 20;

pub struct Neighbours<'p> {
    loaded: Vec<&'p Path>,
    /// Each definition with the name of its file. They are read when the first is asked for.
    definitions: OnceCell<Vec<(String, Definition)>>,
}

impl Neighbours<'_> {
    pub fn of(files: &[File]) -> Neighbours<'_> {
        let loaded = files.iter().filter_map(|file| file.path.as_deref()).collect();
        Neighbours { loaded, definitions: OnceCell::new() }
    }

    /// The name of the first such file that defines `name` as what is wanted.
    pub fn defining(
        &self,
        vm: &Vm,
        name: &str,
        is_wanted: fn(DefinitionKind) -> bool,
    ) -> Option<String> {
        let name = name.to_lowercase();
        let mut all = self.definitions.get_or_init(|| self.read(vm)).iter();
        let (file, _) = all.find(|(_, found)| found.name == name && is_wanted(found.kind))?;
        Some(file.clone())
    }

    fn read(&self, vm: &Vm) -> Vec<(String, Definition)> {
        let mut definitions = Vec::new();
        for path in self.paths(vm).into_iter().take(MOST_FILES) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if let Ok(file) = SourceFile::read(vm, path, None) {
                let found = syntax::parse(&file.text).definitions();
                definitions.extend(found.map(|definition| (name.clone(), definition)));
            }
        }
        definitions
    }

    fn paths(&self, vm: &Vm) -> BTreeSet<PathBuf> {
        let folders = BTreeSet::from_iter(self.loaded.iter().filter_map(|path| path.parent()));
        let mut paths = BTreeSet::new();
        for folder in folders {
            let entries = vm.host.files.list(folder).unwrap_or_default();
            paths.extend(entries.iter().map(|entry| folder.join(&entry.name)));
        }
        // A pipe has no length, and reading one would wait.
        let has_fair_length = |path: &Path| {
            vm.host.files.metadata(path).is_ok_and(|file| (1..=MOST_BYTES).contains(&file.length))
        };
        paths.retain(|path| {
            has_lisp_extension(path) && !self.loaded.contains(&&**path) && has_fair_length(path)
        });
        paths
    }
}
