//! A Gradescope autograder: one zip with a scheme, its files, and the program that marks.
//!
//! Gradescope unpacks the zip into `/autograder/source`, and runs its `setup.sh` once. Then it runs
//! `run_autograder` for each upload.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::scheme::Scheme;
use crate::host::files::normalised;

const SET_UP: &str = r#"#!/bin/sh
set -e
program=${AUTOGRADER:-/autograder}/source/courselisp
chmod +x "$program"
"$program" --version
"#;

/// The process may take four times its limit of live data, and the usual container has 768 MB.
const RUN: &str = r#"#!/bin/sh
top=${AUTOGRADER:-/autograder}
cd "$top/source" || exit
exec ./courselisp mark SCHEME "$top/submission" --memory-limit 128M \
  --gradescope "$top/results/results.json"
"#;

/// Whether these are the bytes of a 64-bit ELF program for x86-64.
pub fn is_for_the_grader(program: &[u8]) -> bool {
    program.starts_with(b"\x7fELF\x02") && program.get(18..20) == Some(&[62, 0])
}

/// `name` is what the scheme has been read by: a path, or a bundled scheme's name.
pub fn zip(scheme: &Scheme, name: &Path, program: &[u8]) -> io::Result<Vec<u8>> {
    let (files, inner_name) = match name.is_file() || scheme.folder.is_some() {
        true => gather(scheme, name)?,
        false => (BTreeMap::new(), name.to_string_lossy().into_owned()),
    };
    let run = RUN.replace("SCHEME", &format!("'{}'", inner_name.replace('\'', r"'\''")));
    let programs = [
        ("setup.sh", SET_UP.as_bytes()),
        ("run_autograder", run.as_bytes()),
        ("courselisp", program),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in programs {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(0o755))?;
        zip.write_all(bytes)?;
    }
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// The scheme's files by their names in the zip, where they keep their layout, and its own name.
fn gather(scheme: &Scheme, name: &Path) -> io::Result<(BTreeMap<String, Vec<u8>>, String)> {
    let here = std::env::current_dir()?;
    let on_disk = scheme.sources.iter().filter(|path| path.is_file());
    let paths: Vec<PathBuf> = on_disk.map(|path| normalised(&here, path)).collect();
    let scheme_path = normalised(&here, scheme.folder.as_deref().unwrap_or(name));
    let top =
        scheme_path.ancestors().skip(1).find(|top| paths.iter().all(|path| path.starts_with(top)));
    let inner = |path: &Path| {
        let steps = path.iter().skip(top.map_or(0, |top| top.iter().count()));
        steps.fold("scheme".to_owned(), |name, step| name + "/" + &step.to_string_lossy())
    };
    let files =
        paths.iter().map(|path| Ok((inner(path), fs::read(path)?))).collect::<io::Result<_>>()?;
    check_that_it_moves(scheme, &files, &inner(&scheme_path))?;
    Ok((files, inner(&scheme_path)))
}

/// A file that is named by its full path would be missing on the grader.
fn check_that_it_moves(
    scheme: &Scheme,
    files: &BTreeMap<String, Vec<u8>>,
    name: &str,
) -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, bytes)?;
    }
    let moved = Scheme::read(&folder.path().join(name)).map_err(io::Error::other)?;
    let stayed = moved.sources.iter().find(|path| path.is_file() && !path.starts_with(&folder));
    let is_whole = moved
        .papers
        .iter()
        .map(|paper| &paper.model)
        .eq(scheme.papers.iter().map(|paper| &paper.model));
    match stayed {
        None if is_whole => Ok(()),
        None => Err(io::Error::other("the model loads a file that is not beside it")),
        Some(path) => {
            Err(io::Error::other(format!("name {} by its path from the scheme", path.display())))
        }
    }
}
