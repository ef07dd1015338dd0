//! Finds the `.asd` files that may define a system which some file is a part of.

use std::path::{Path, PathBuf};

use crate::runtime::Vm;

/// How many folders above a file its project's top may be.
const MOST_LEVELS: usize = 3;

pub fn is_definition(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "asd")
}

/// Those in the nearest folder that has any.
pub fn definitions_around(vm: &Vm, file: &Path) -> Vec<PathBuf> {
    let in_folder = |folder: &Path| {
        let entries = vm.host.files.list(folder).unwrap_or_default().into_iter();
        let mut paths = Vec::from_iter(entries.map(|entry| folder.join(entry.name)));
        paths.retain(|path| is_definition(path));
        paths.sort();
        Some(paths).filter(|paths| !paths.is_empty())
    };
    match vm.host.files.canonical(file).unwrap_or_default() {
        file if is_definition(&file) => vec![file],
        file => {
            file.ancestors().skip(1).take(MOST_LEVELS + 1).find_map(in_folder).unwrap_or_default()
        }
    }
}
