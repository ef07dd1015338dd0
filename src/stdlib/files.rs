//! Finding, renaming and deleting files.

use std::path::Path;
use std::time::UNIX_EPOCH;
use std::{fs, io};

use super::clock::UNIX_EPOCH_AS_UNIVERSAL;
use super::pathnames::{is_wild, matches_pattern};
use super::prelude::*;
use crate::host::Access;
use crate::text::streams::{Directory, Pathname, file_error};

builtins!(
    /// Returns the full pathname of a file, or NIL if there is no such file.
    #[lisp("PROBE-FILE")]
    fn probe_file(vm: &mut Vm, file: Pathname) -> Result<Option<Pathname>> {
        Ok(truename(vm, tame(vm, file)?).ok())
    }

    /// Returns the full pathname of a file that exists.
    #[lisp("TRUENAME")]
    fn truename(vm: &mut Vm, file: Pathname) -> Result<Pathname> {
        let path = on_file(vm, &file, Access::Read, |path| fs::canonicalize(path))?;
        Ok(Pathname::parse(&format!("{}{}", path.display(), if path.is_dir() { "/" } else { "" })))
    }

    /// Deletes a file. Returns its pathname, or NIL if there was no such file.
    #[lisp("DELETE-FILE")]
    fn delete_file(vm: &mut Vm, file: Pathname) -> Result<Option<Pathname>> {
        let Some(found) = probe_file(vm, file.clone())? else { return Ok(None) };
        on_file(vm, &file, Access::Write, |path| fs::remove_file(path)).map(|()| Some(found))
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
        let (source, may_replace) =
            (file.resolve(vm, Access::Write)?, if_exists == Some(vm.keyword("OVERWRITE")));
        on_file(vm, &new, Access::Write, |path| {
            if path.exists() && !may_replace {
                Err(io::ErrorKind::AlreadyExists.into())
            } else {
                fs::rename(&source, path)
            }
        })?;
        Ok((new.clone(), old, truename(vm, new)?))
    }

    /// Returns the universal time at which a file was last written.
    #[lisp("FILE-WRITE-DATE")]
    fn file_write_date(vm: &mut Vm, file: Pathname) -> Result<Option<i64>> {
        let written = on_file(vm, &file, Access::Read, |path| fs::metadata(path)?.modified())?;
        Ok(written
            .duration_since(UNIX_EPOCH)
            .ok()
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
        on_file(vm, &folder, Access::Write, |path| fs::create_dir_all(path)).map(|()| (file, true))
    }

    /// Returns the files that match a pattern such as `"*.lisp"`, or the folders that match one such as `"*/"`.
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
    access: Access,
    work: impl FnOnce(&Path) -> io::Result<T>,
) -> Result<T> {
    work(&tame(vm, file.clone())?.resolve(vm, access)?)
        .map_err(|error| file_error(vm, file, &error))
}

/// The names in a folder: those of its folders, or those of its files. Links to folders
/// are left out, because they can form a ring.
fn entries(vm: &Vm, folder: &Pathname, wants_folders: bool) -> Vec<String> {
    let listing = folder.resolve(vm, Access::Read).ok().and_then(|path| fs::read_dir(path).ok());
    let is_wanted = |entry: &fs::DirEntry| {
        if wants_folders {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
        } else {
            entry.path().is_file()
        }
    };
    listing
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_wanted)
        .filter_map(|entry| entry.file_name().into_string().ok())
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
    vm.poll()?;
    vm.check_depth()?;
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
