//! Finding, renaming and deleting files.

use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use super::clock::UNIX_EPOCH_AS_UNIVERSAL;
use super::pathnames::{is_wild, matches_pattern};
use super::prelude::*;
use crate::data::pathname::{Directory, Pathname};
use crate::host::files::{Entry, Files};
use crate::text::streams::file_error;

builtins!(
    /// Returns the full pathname of a file, or NIL if there is no such file.
    #[lisp("PROBE-FILE")]
    fn probe_file(vm: &mut Vm, file: Pathname) -> Result<Option<Pathname>> {
        Ok(truename(vm, tame(vm, file)?).ok())
    }

    /// Returns true if there is a folder with this name, which ends in a slash.
    #[lisp("PROBE-DIRECTORY")]
    fn probe_directory(vm: &mut Vm, folder: Pathname) -> Result<bool> {
        let folder = tame(vm, folder)?;
        if folder.name.is_some() || folder.extension.is_some() {
            return Err(file_error(
                vm,
                &folder,
                &io::Error::other("a folder's name ends in a slash"),
            ));
        }
        Ok(vm.host.files.metadata(&folder.path(vm)?).is_ok_and(|found| found.is_folder))
    }

    /// Returns the full pathname of a file that exists.
    #[lisp("TRUENAME")]
    fn truename(vm: &mut Vm, file: Pathname) -> Result<Pathname> {
        let path = on_file(vm, &file, |files, path| files.canonical(path))?;
        let is_folder = !vm.host.files.is_file(&path);
        Ok(Pathname::parse(&format!("{}{}", path.display(), if is_folder { "/" } else { "" })))
    }

    /// Deletes a file. Returns its pathname, or NIL if there was no such file.
    #[lisp("DELETE-FILE")]
    fn delete_file(vm: &mut Vm, file: Pathname) -> Result<Option<Pathname>> {
        let Some(found) = probe_file(vm, file.clone())? else { return Ok(None) };
        on_file(vm, &file, |files, path| files.remove(path)).map(|()| Some(found))
    }

    /// Renames a file, and returns the new name and the full old and new ones.
    /// It will not replace another file, unless `if-exists` is `:overwrite`.
    #[lisp("RENAME-FILE")]
    fn rename_file(
        vm: &mut Vm,
        file: Pathname,
        new_name: Pathname,
        #[key] if_exists: Option<Value>,
    ) -> Result<(Pathname, Pathname, Pathname)> {
        let (old, new) = (truename(vm, file.clone())?, new_name.merged(file.clone()));
        let (source, may_replace) = (file.path(vm)?, if_exists == Some(vm.keyword("OVERWRITE")));
        on_file(vm, &new, |files, path| {
            if files.metadata(path).is_ok() && !may_replace {
                Err(io::ErrorKind::AlreadyExists.into())
            } else {
                files.rename(&source, path)
            }
        })?;
        Ok((new.clone(), old, truename(vm, new)?))
    }

    /// Returns the universal time at which a file was last written.
    #[lisp("FILE-WRITE-DATE")]
    fn file_write_date(vm: &mut Vm, file: Pathname) -> Result<Option<i64>> {
        let written = on_file(vm, &file, |files, path| files.metadata(path))?.modified;
        Ok(written
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
            .map(|age| age.as_secs() as i64 + UNIX_EPOCH_AS_UNIVERSAL))
    }

    /// Returns NIL, since the author of a file is not known.
    #[lisp("FILE-AUTHOR")]
    fn file_author(vm: &mut Vm, file: Pathname) -> Result<()> {
        truename(vm, file).map(drop)
    }

    /// Creates the folders that `file` lies in. The second value is true if any was missing.
    #[lisp("ENSURE-DIRECTORIES-EXIST")]
    fn ensure_directories_exist(
        vm: &mut Vm,
        file: Value,
        #[key] _verbose: Option<bool>,
    ) -> Result<(Value, bool)> {
        let folder = Pathname { name: None, extension: None, ..Pathname::designated(vm, file)? };
        if probe_file(vm, folder.clone())?.is_some() {
            return Ok((file, false));
        }
        on_file(vm, &folder, |files, path| files.create_folders(path)).map(|()| (file, true))
    }

    /// Returns the files that match a pattern such as `"*.lisp"`, or the folders that match one
    /// such as `"*/"`.
    #[lisp("DIRECTORY")]
    fn directory(
        vm: &mut Vm,
        pattern: OrNil<Pathname>,
        #[key] _full: Option<bool>,
    ) -> Result<Value> {
        let pattern =
            pattern.0.unwrap_or_else(|| Pathname::parse("*")).merged(Pathname::defaults(vm)?);
        let Directory { is_absolute, steps } = pattern.directory.clone().unwrap_or_default();
        let root = Pathname {
            directory: Some(Directory { is_absolute, steps: Vec::new() }),
            name: None,
            extension: None,
            ..pattern.clone()
        };
        let mut found = Vec::new();
        search(vm, root, &steps, &pattern, &mut found)?;
        let mut found: Vec<Pathname> =
            found.into_iter().filter_map(|file| truename(vm, file).ok()).collect();
        found.sort_by_cached_key(Pathname::to_string);
        found.dedup();
        Ok(vm.list_of(found.into_iter().map(|file| vm.foreign(file).value())))
    }
);

/// The pathname, unless it has wildcards.
pub fn tame(vm: &Vm, file: Pathname) -> Result<Pathname> {
    if is_wild(&file.to_string()) {
        return Err(file_error(vm, &file, &io::Error::other("its name has a wildcard")));
    }
    Ok(file)
}

fn on_file<T>(
    vm: &Vm,
    file: &Pathname,
    work: impl FnOnce(&dyn Files, &Path) -> io::Result<T>,
) -> Result<T> {
    work(&*vm.host.files, &tame(vm, file.clone())?.path(vm)?)
        .map_err(|error| file_error(vm, file, &error))
}

/// The names in a folder: those of its folders, or those of its files. Links to folders
/// are left out, because they can form a ring.
fn entries(vm: &Vm, folder: &Pathname, wants_folders: bool) -> Vec<String> {
    let Ok(path) = folder.path(vm) else { return Vec::new() };
    let is_wanted = |entry: &Entry| {
        if wants_folders { entry.is_folder } else { vm.host.files.is_file(&path.join(&entry.name)) }
    };
    vm.host
        .files
        .list(&path)
        .into_iter()
        .flatten()
        .filter(is_wanted)
        .map(|entry| entry.name)
        .collect()
}

/// Follows `steps` down from `folder`, and collects what matches the pattern's file name there.
fn search(
    vm: &Vm,
    folder: Pathname,
    steps: &[String],
    pattern: &Pathname,
    found: &mut Vec<Pathname>,
) -> Result<()> {
    vm.descend()?;
    let below = |step: &str| Pathname::parse(&format!("{step}/")).merged(folder.clone());
    match steps {
        [] if pattern.name.is_none() && pattern.extension.is_none() => found.push(folder),
        [] => {
            let wanted = Pathname { directory: None, device: None, ..pattern.clone() };
            let files = entries(vm, &folder, false).into_iter().map(|name| Pathname::parse(&name));
            found.extend(
                files
                    .filter(|file| super::pathnames::matches(file, &wanted))
                    .map(|file| file.merged(folder.clone())),
            );
        }
        [step, rest @ ..] if step == "**" => {
            search(vm, folder.clone(), rest, pattern, found)?;
            entries(vm, &folder, true)
                .iter()
                .try_for_each(|name| search(vm, below(name), steps, pattern, found))?;
        }
        [step, rest @ ..] if is_wild(step) => {
            let names = entries(vm, &folder, true).into_iter();
            names
                .filter(|name| matches_pattern(name, step))
                .try_for_each(|name| search(vm, below(&name), rest, pattern, found))?;
        }
        [step, rest @ ..] => search(vm, below(step), rest, pattern, found)?,
    }
    Ok(())
}
