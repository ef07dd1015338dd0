//! What to tell someone whose file is not where `load` has looked.

use std::path::{Path, PathBuf};

use super::bundle;
use crate::data::pathname::Pathname;
use crate::host::files::{Entry, normalised};
use crate::runtime::Vm;
use crate::text::spelling;

/// Looking into every folder of a crowded one would take longer than the hint is worth.
const MOST_FOLDERS: usize = 200;

/// Names the folder that `wanted` should be in, and the file that was probably meant.
pub fn hint(vm: &Vm, wanted: &str) -> String {
    let path = Path::new(wanted);
    let merged = Pathname::typed(vm, wanted).path(vm).unwrap_or_else(|_| path.into());
    let folder = merged.parent().unwrap_or(Path::new(""));
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = if name.contains('.') { name } else { format!("{name}.lisp") };
    let full_folder = normalised(&vm.host.files.current_folder().unwrap_or_default(), folder);
    let looked = format!("it is not in the folder {}", full_folder.display());

    let installed = bundle::installed(vm);
    let bundle = installed.bundle();
    if let Some(other) = misnamed(vm, folder, &name) {
        format!("{looked}, which has {other}. If that is the one, rename it to {name}")
    } else if let Some(path) = in_nearby_folder(vm, folder, &name) {
        format!("{looked}; did you mean {}?", path.display())
    } else if let Some(near) = spelling::nearest(&name, bundle.files.iter().map(|file| file.name)) {
        format!("{looked}; did you mean {near}?")
    } else if bundle.exercises.contains(&name.as_str()) {
        format!("{looked}. {}", bundle.how_to_start)
    } else {
        looked
    }
}

/// The members of a folder that are not hidden, in order.
fn entries(vm: &Vm, folder: &Path) -> Vec<Entry> {
    let mut entries = vm.host.files.list(&Path::new(".").join(folder)).unwrap_or_default();
    entries.retain(|entry| !entry.name.starts_with('.'));
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries
}

/// What comes before a file's first dot, in lower case.
fn stem(name: &str) -> String {
    name.split('.').next().unwrap_or(name).trim().to_lowercase()
}

fn is_source(name: &str) -> bool {
    name.to_lowercase().split('.').skip(1).any(|part| super::loading::EXTENSIONS.contains(&part))
}

/// A file of this folder with another extension, a slip in its name, or more words in it.
fn misnamed(vm: &Vm, folder: &Path, name: &str) -> Option<String> {
    let mut files = entries(vm, folder);
    files.retain(|entry| !entry.is_folder);
    let (sources, others): (Vec<&str>, Vec<&str>) =
        files.iter().map(|entry| entry.name.as_str()).partition(|file| is_source(file));
    let wanted = stem(name);
    let same_stem = sources.iter().chain(&others).copied().find(|file| stem(file) == wanted);
    let has_word = |file: &&str| {
        let file = stem(file);
        let before = file.strip_suffix(&wanted).and_then(|rest| rest.chars().last());
        let after = file.strip_prefix(&wanted).and_then(|rest| rest.chars().next());
        before.or(after).is_some_and(|neighbour| !neighbour.is_alphanumeric())
    };
    same_stem
        .or_else(|| spelling::nearest(name, sources.iter().copied()))
        .or_else(|| sources.iter().copied().find(has_word))
        .map(String::from)
}

/// A source file of this name one folder down, or one up.
fn in_nearby_folder(vm: &Vm, folder: &Path, name: &str) -> Option<PathBuf> {
    let below = entries(vm, folder).into_iter().filter(|entry| entry.is_folder);
    let below = below.take(MOST_FOLDERS).map(|entry| folder.join(entry.name));
    below.chain([folder.join("..")]).find_map(|nearby| {
        let is_it = |entry: &Entry| is_source(&entry.name) && stem(&entry.name) == stem(name);
        entries(vm, &nearby).into_iter().find(is_it).map(|entry| nearby.join(entry.name))
    })
}
