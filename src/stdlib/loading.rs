//! Finding and reading source files. `load` itself is in `lisp/lib/loading.lisp`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::prelude::*;
use crate::analysis::diagnostics;
use crate::data::source::{BUNDLED_PREFIX, Site};
use crate::host::Access;
use crate::runtime::Frame;
use crate::text::reader::{self, Input, Reader, Start, scan};
use crate::text::streams;

const EXTENSIONS: [&str; 5] = ["", ".lisp", ".lsp", ".cl", ".fas"];

const MOST_NESTED_LOADS: usize = 200;

/// A file that `load` has found.
pub struct SourceFile {
    /// What error reports call it.
    pub name: String,
    /// `None` for a bundled file.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl SourceFile {
    /// Looks in the current folder, beside the file being loaded, on the load paths, and
    /// among the bundled files.
    pub fn find(vm: &mut Vm, designator: Value) -> Result<Option<SourceFile>> {
        let name = file_name(vm, designator)?;
        let beside = vm.variable(sym::SOURCE_FOLDER).to_text().map(PathBuf::from);
        let merged = streams::path_of(vm, vm.string(&name))?;
        let here = vm.options.directory.clone().unwrap_or_default();
        let elsewhere = beside
            .into_iter()
            .chain(vm.options.load_paths.iter().cloned())
            .map(|folder| here.join(folder).join(&name));
        if let Some((path, real)) =
            [merged].into_iter().chain(elsewhere).find_map(|path| find_variant(vm, &path))
        {
            return SourceFile::read(vm, path, &real).map(Some);
        }
        let bundled = |extension| {
            let name = format!("{}{extension}", name.to_lowercase());
            vm.options.files.bundled(&name).map(|text| SourceFile {
                name: format!("{BUNDLED_PREFIX}{name}"),
                path: None,
                text: text.to_owned(),
            })
        };
        Ok(EXTENSIONS.into_iter().find_map(bundled))
    }

    fn read(vm: &mut Vm, path: PathBuf, real: &Path) -> Result<SourceFile> {
        let name = path
            .strip_prefix(vm.options.directory.as_deref().unwrap_or(Path::new("")))
            .unwrap_or(&path)
            .display()
            .to_string();
        let unreadable = |vm: &Vm, why: String| {
            fault!("FILE-ERROR", "cannot load {}: {}", &*name, why)
                .with_slot("PATHNAME", vm.string(&name))
        };
        vm.reserve(real.metadata().map_or(0, |metadata| metadata.len() as usize), 4)?;
        let bytes = std::fs::read(real).map_err(|error| unreadable(vm, error.to_string()))?;
        if bytes.starts_with(b"(|SYSTEM|::|VERSION|") {
            return Err(unreadable(
                vm,
                "it was compiled by CLISP; load its source file instead".to_owned(),
            ));
        }
        let text =
            reader::decode::decode(&bytes).map_err(|error| unreadable(vm, error.to_string()))?;
        Ok(SourceFile { name, path: Some(path), text })
    }

    /// The folder that the file's own loads look in.
    pub fn folder(&self, vm: &Vm) -> Value {
        self.path
            .as_deref()
            .and_then(Path::parent)
            .map_or(Value::NIL, |folder| vm.string(&folder.to_string_lossy()))
    }
}

/// A symbol stands for its name in lower case.
fn file_name(vm: &mut Vm, designator: Value) -> Result<String> {
    match (vm.name_of(designator), designator.to_text()) {
        (Some(name), _) => Ok(name.to_lowercase()),
        (_, Some(text)) => Ok(text),
        _ => vm
            .call_library("NAMESTRING", &[designator])
            .and_then(|text| String::from_value(vm, text)),
    }
}

/// The file that `path` means, allowing for a missing extension and then for letter case.
/// Gives the path as the program sees it, and the real one.
fn find_variant(vm: &Vm, path: &Path) -> Option<(PathBuf, PathBuf)> {
    let resolve = |path: &Path| vm.options.files.resolve(path, Access::Read).ok();
    let existing = |path: PathBuf| {
        resolve(&path).filter(|real| real.exists() && !real.is_dir()).map(|real| (path, real))
    };
    let names = EXTENSIONS.map(|extension| {
        format!("{}{extension}", path.file_name().unwrap_or_default().to_string_lossy())
    });
    names.iter().find_map(|name| existing(path.with_file_name(name))).or_else(|| {
        let folder = resolve(
            path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new(".")),
        )?;
        let mut present: Vec<String> = folder
            .read_dir()
            .ok()?
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .collect();
        present.sort();
        let alike = |name: &String| {
            present.iter().find(|other| other.to_lowercase() == name.to_lowercase())
        };
        names.iter().filter_map(alike).find_map(|name| existing(path.with_file_name(name)))
    })
}

/// A stream on source text, whose forms will be recorded with their positions.
pub fn source_stream(vm: &mut Vm, name: &str, text: String) -> Value {
    let text = Rc::new(text);
    let origin = vm.sources.add(name, text.clone());
    streams::from_text(vm, text, origin)
}

pub fn missing_file(vm: &mut Vm, designator: Value) -> Error {
    let name = file_name(vm, designator).unwrap_or_default();
    let error = fault!("FILE-ERROR", "A file with name {} does not exist", &*name)
        .with_slot("PATHNAME", designator)
        .in_operator(sym::LOAD);
    let folder = vm
        .options
        .files
        .resolve(vm.options.directory.as_deref().unwrap_or(Path::new(".")), Access::Read);
    let entries = folder
        .and_then(|folder| folder.read_dir())
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let bundled = crate::teaching::course::files::BUNDLED
        .iter()
        .filter(|file| vm.options.files.bundled(file.name).is_some());
    let known: Vec<String> = entries.chain(bundled.map(|file| file.name.to_owned())).collect();
    let stems = known.iter().filter_map(|file| file.strip_suffix(".lisp"));
    match diagnostics::nearest(name.trim_end_matches(".lisp"), stems) {
        Some(near) => error.with_hint(format!("did you mean {near}.lisp?")),
        None => error,
    }
}

/// Whether this is a call of the library's `load`.
pub fn is_loading(frame: &Frame) -> bool {
    frame.function().is_some_and(|function| function.is_library && function.name.get() == sym::LOAD)
}

builtins!(
    /// Finds a source file. Returns a stream on it, its pathname and truename, its folder, and
    /// its name for notices; or NIL if there is none and that is no error.
    #[lisp("%OPEN-SOURCE")]
    fn open_source(vm: &mut Vm, designator: Value, must_exist: bool) -> Result<Values> {
        if vm.frames().take(100 * MOST_NESTED_LOADS).filter(is_loading).count() >= MOST_NESTED_LOADS
        {
            let error = fault!(
                "STORAGE-CONDITION",
                "Stack overflow: {} files are being loaded inside each other",
                MOST_NESTED_LOADS
            );
            return Err(error.with_hint("a file loads itself, directly or through another file"));
        }
        let Some(file) = SourceFile::find(vm, designator)? else {
            return if must_exist {
                Err(missing_file(vm, designator))
            } else {
                Ok(Values(vec![Value::NIL]))
            };
        };
        let (path, notice) = match (&file.path, file.name.strip_prefix(BUNDLED_PREFIX)) {
            (None, Some(name)) => (Path::new(name), format!("{name} (bundled)")),
            (path, _) => (path.as_deref().unwrap_or(Path::new("")), file.name.clone()),
        };
        let truename = streams::pathname_from(
            vm,
            &std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        );
        let (pathname, folder, is_compiled) =
            (streams::pathname_from(vm, path), file.folder(vm), file.name.ends_with(".fas"));
        Ok(Values(vec![
            source_stream(vm, &file.name, file.text),
            pathname,
            truename,
            folder,
            vm.string(&notice),
            is_compiled.into(),
        ]))
    }

    /// Reads a form and returns it with true, or NIL and NIL at the end. Notes where it began.
    #[lisp("%READ-SOURCE-FORM")]
    fn read_source_form(vm: &mut Vm, stream: Value) -> Result<(Value, bool)> {
        let (before, input) = (streams::lookahead(vm, stream)?, Input::from_stream(vm, stream)?);
        let mut reader = Reader::new(vm, input)?;
        let (form, site) = (reader.read(Start::Anywhere), reader.form_site());
        vm.symbol(sym::LOADING_SITE).value.set(Site::encode(site));
        if form.is_err() && before.origin.is_some() {
            // Whoever goes on should start at the next form, not in the middle of this one.
            let end = scan::form_at(&before.text, before.offset)
                .map_or(before.text.len(), |form| form.end);
            let reached = streams::lookahead(vm, stream)?.offset;
            streams::advance(vm, stream, end.saturating_sub(reached))?;
        }
        form.map(|form| (form.unwrap_or_default(), form.is_some()))
    }

    /// Returns true if `load` should go on after a form that fails.
    #[lisp("%KEEPS-LOADING-P")]
    fn keeps_loading_p(vm: &mut Vm) -> Result<bool> {
        Ok(vm.options.keep_loading)
    }

    /// Returns the text of a source file, and its truename.
    #[lisp("%SOURCE-TEXT")]
    fn source_text(vm: &mut Vm, designator: Value) -> Result<(String, Value)> {
        let file = SourceFile::find(vm, designator)?.ok_or_else(|| missing_file(vm, designator))?;
        let path = file.path.unwrap_or_else(|| file.name.trim_start_matches(BUNDLED_PREFIX).into());
        Ok((file.text, streams::pathname_from(vm, &std::path::absolute(&path).unwrap_or(path))))
    }
);

pub fn install(vm: &mut Vm) {
    for name in [
        "*LOAD-VERBOSE*",
        "*LOAD-PRINT*",
        "*LOAD-PATHNAME*",
        "*LOAD-TRUENAME*",
        "*SOURCE-FOLDER*",
        "*LOADING-SITE*",
        "*LOADING-COMPILED-FILE*",
    ] {
        vm.define_variable(name, Value::NIL);
    }
    for name in ["*COMPILE-PRINT*", "*COMPILE-FILE-PATHNAME*", "*COMPILE-FILE-TRUENAME*"] {
        vm.define_variable(name, Value::NIL);
    }
    vm.define_variable("*COMPILE-VERBOSE*", Value::T);
}
