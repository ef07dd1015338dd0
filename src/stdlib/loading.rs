//! Finding and reading source files. `load` itself is in `lisp/lib/loading.lisp`.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::encodings::external_format;
use super::prelude::*;
use super::{bundle, missing_file};

use crate::data::source::{BUNDLED_PREFIX, Site};

use crate::data::pathname::Pathname;
use crate::host::files::Access;
use crate::runtime::Call;
use crate::text::charset::Charset;
use crate::text::reader::{self, Input, Reader, Start};
use crate::text::syntax::SyntaxNode;
use crate::text::{printer, streams};

const ENDINGS_TRIED: [&str; 5] = ["", ".lisp", ".lsp", ".cl", ".fas"];

/// The folder, inside the current one, in which a project keeps its Lisp files.
pub const LISP_FOLDER: &str = "lisp";

const MOST_NESTED_LOADS: usize = 200;

/// A file that `load` has found.
pub struct SourceFile {
    /// What error reports call it.
    pub name: String,
    /// `None` for a bundled file.
    pub path: Option<PathBuf>,
    pub text: String,
    /// A hash of its bytes.
    pub fingerprint: u64,
}

impl SourceFile {
    /// Looks in the current folder, beside the file being loaded, on the load paths, in the
    /// project's folder of Lisp files, and among the bundled files.
    pub fn find(
        vm: &mut Vm,
        designator: Value,
        format: Option<Value>,
    ) -> Result<Option<SourceFile>> {
        let charset = external_format(vm, format)?.charset;
        let name = file_name(vm, designator)?;
        // Scripts start by loading Quicklisp, whose own code needs the network.
        if name.trim_end_matches(".lisp").ends_with("quicklisp/setup") {
            let (name, text) = (format!("{BUNDLED_PREFIX}setup.lisp"), "(require \"quicklisp\")");
            return Ok(Some(SourceFile { name, path: None, text: text.into(), fingerprint: 0 }));
        }
        match SourceFile::find_named(vm, &name, charset)? {
            None if vm.options.keep_loading => SourceFile::find_away_from_home(vm, &name, charset),
            found => Ok(found),
        }
    }

    /// A file may name another by its path on the machine where both were written.
    fn find_away_from_home(
        vm: &mut Vm,
        path: &str,
        charset: Option<Charset>,
    ) -> Result<Option<SourceFile>> {
        let found = SourceFile::find_named(
            vm,
            path.rsplit(['/', '\\', ':']).next().unwrap_or(path),
            charset,
        )?;
        let running = vm.sites().next().and_then(|site| vm.sources.find(site));
        Ok(found.filter(|file| running.is_none_or(|(source, _)| *source.text != file.text)))
    }

    fn find_named(vm: &mut Vm, name: &str, charset: Option<Charset>) -> Result<Option<SourceFile>> {
        let beside = vm.variable(sym::SOURCE_FOLDER).to_text().map(PathBuf::from);
        let merged = Pathname::typed(vm, name).path(vm)?;
        let folders = beside
            .into_iter()
            .chain(vm.options.load_paths.iter().cloned())
            .chain([Pathname::typed(vm, &format!("{LISP_FOLDER}/")).path(vm)?]);
        let mut candidates = [merged].into_iter().chain(folders.map(|folder| folder.join(name)));
        if let Some(path) = candidates.find_map(|path| find_variant(vm, &path)) {
            return SourceFile::read(vm, path, charset).map(Some);
        }
        let (files, name) =
            (bundle::files(vm), name.trim_start_matches(BUNDLED_PREFIX).to_lowercase());
        let bundled =
            |extension| files.iter().find(|file| file.name.strip_suffix(extension) == Some(&name));
        Ok(ENDINGS_TRIED.into_iter().find_map(bundled).map(|file| SourceFile {
            name: format!("{BUNDLED_PREFIX}{}", file.name),
            path: None,
            text: file.text.to_owned(),
            fingerprint: 0,
        }))
    }

    pub fn read(vm: &Vm, path: PathBuf, charset: Option<Charset>) -> Result<SourceFile> {
        let name = path.display().to_string();
        let unreadable = |vm: &Vm, why: String| {
            Fault::UnloadableFile { name: name.clone(), why }
                .raise()
                .with_slot("PATHNAME", vm.string(&name))
        };
        vm.reserve(vm.host.files.metadata(&path).map_or(0, |found| found.length as usize), 4)?;
        let bytes = read_whole(vm, &path, |error| unreadable(vm, error.to_string()))?;
        if bytes.starts_with(b"(|SYSTEM|::|VERSION|") {
            return Err(unreadable(
                vm,
                "it was compiled by CLISP; load its source file instead".to_owned(),
            ));
        }
        // `compile-file` writes UTF-8, whatever the source was in.
        let charset = if name.ends_with(".fas") { Some(Charset::UTF_8) } else { charset };
        let text = reader::decode::decode_as(&bytes, charset)
            .map_err(|error| unreadable(vm, error.to_string()))?;
        Ok(SourceFile { name, path: Some(path), text, fingerprint: FxBuildHasher.hash_one(&bytes) })
    }

    pub fn into_stream(self, vm: &mut Vm) -> Value {
        let text = revised(vm, &self.name, self.text);
        let origin = vm.sources.add(&self.name, text.clone());
        let source = origin.and_then(|start| vm.sources.find(Site::at(start)));
        if let (Some((source, _)), Some(path)) = (source, self.path) {
            source
                .path
                .get_or_init(|| vm.host.files.current_folder().unwrap_or_default().join(path));
            source.fingerprint.set(self.fingerprint);
        }
        streams::from_text(vm, text, origin)
    }

    /// The folder that the file's own loads look in.
    pub fn folder(&self, vm: &Vm) -> Value {
        self.path
            .as_deref()
            .and_then(Path::parent)
            .map_or(Value::NIL, |folder| vm.string(&folder.to_string_lossy()))
    }
}

/// The bytes of a file, within the limits. `unreadable` makes the error for a failure of the file.
fn read_whole(vm: &Vm, path: &Path, unreadable: impl Fn(io::Error) -> Error) -> Result<Vec<u8>> {
    const PIECE: u64 = 1 << 22;
    let failed = |error| vm.guards.check_stopper().err().unwrap_or_else(|| unreadable(error));
    let mut file = vm.host.files.open(path, Access::READ, &vm.host.stopper).map_err(failed)?;
    let mut bytes = Vec::new();
    // It is read in pieces because a device need not end.
    while (&mut file).take(PIECE).read_to_end(&mut bytes).map_err(failed)? > 0 {
        vm.reserve(bytes.len(), 2)?;
        vm.poll()?;
    }
    Ok(bytes)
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
fn find_variant(vm: &Vm, path: &Path) -> Option<PathBuf> {
    let existing = |path: PathBuf| vm.host.files.is_file(&path).then_some(path);
    let names = ENDINGS_TRIED.map(|extension| {
        format!("{}{extension}", path.file_name().unwrap_or_default().to_string_lossy())
    });
    names.iter().find_map(|name| existing(path.with_file_name(name))).or_else(|| {
        let mut present = names_in(vm, path.parent().unwrap_or(Path::new("")));
        present.sort();
        let alike = |name: &String| {
            present.iter().find(|other| other.to_lowercase() == name.to_lowercase())
        };
        names.iter().filter_map(alike).find_map(|name| existing(path.with_file_name(name)))
    })
}

fn names_in(vm: &Vm, folder: &Path) -> Vec<String> {
    let entries = vm.host.files.list(&Path::new(".").join(folder));
    entries.into_iter().flatten().map(|entry| entry.name).collect()
}

/// The full pathname of a file, which need not exist.
fn full_pathname(vm: &mut Vm, path: &Path) -> Value {
    let folder = vm.host.files.current_folder().unwrap_or_default();
    streams::pathname_from(vm, &folder.join(path))
}

/// A change to one source, which is made whenever that is read. It is how a mend is tried.
pub struct Revision {
    pub name: String,
    pub original: String,
    pub revised: String,
}

pub fn revise(vm: &Vm, revision: Revision) {
    vm.plain_part::<OnceCell<Revision>>().get_or_init(|| revision);
}

fn revised(vm: &Vm, name: &str, text: String) -> Rc<String> {
    let revision = vm.plain_part::<OnceCell<Revision>>();
    let revision = revision.get().filter(|found| found.name == name && found.original == text);
    Rc::new(revision.map_or(text, |revision| revision.revised.clone()))
}

/// A stream on source text, whose forms will be recorded with their positions.
pub fn source_stream(vm: &mut Vm, name: &str, text: String) -> Value {
    let text = revised(vm, name, text);
    let origin = vm.sources.add(name, text.clone());
    streams::from_text(vm, text, origin)
}

/// The extensions that people give to Lisp files.
pub const EXTENSIONS: [&str; 3] = ["lisp", "lsp", "cl"];

pub fn has_lisp_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|usual| extension.eq_ignore_ascii_case(usual))
}

pub fn missing_file(vm: &mut Vm, designator: Value) -> Error {
    let name = file_name(vm, designator).unwrap_or_default();
    let hint = missing_file::hint(vm, &name);
    let error = Fault::MissingSource { name }.raise();
    error.with_slot("PATHNAME", designator).in_operator(sym::LOAD).with_hint(hint)
}

/// Reads the next form of a source, if there is one, and notes where it began.
fn read_next(vm: &mut Vm, stream: Value) -> Result<Option<Value>> {
    let input = Input::from_stream(vm, stream)?;
    let mut reader = Reader::new(vm, input)?;
    let (form, site) = (reader.read(Start::Anywhere), reader.form_site());
    vm.symbol(sym::LOADING_SITE).value.set(Site::encode(site));
    if form.is_err()
        && let Some(unread) = site.and_then(|site| SyntaxNode::at(vm, site))
    {
        // Whoever goes on should start at the next form, not in the middle of this one.
        streams::move_to(vm, stream, unread.top_level().range.end)?;
    }
    form
}

/// Whether this is a call of the library's `load`.
pub fn is_loading(frame: &Call) -> bool {
    frame.function().is_some_and(|function| function.is_library && function.name.get() == sym::LOAD)
}

builtins!(
    /// Finds a source file. Returns a stream on it, its pathname and truename, its folder, and
    /// its name for notices; or NIL if there is none and that is no error.
    #[lisp("%OPEN-SOURCE")]
    fn open_source(
        vm: &mut Vm,
        designator: Value,
        must_exist: bool,
        format: Option<Value>,
    ) -> Result<Values> {
        if vm.frames().take(100 * MOST_NESTED_LOADS).filter(is_loading).count() >= MOST_NESTED_LOADS
        {
            let error = Fault::LoadsTooDeep { most: MOST_NESTED_LOADS }.raise();
            return Err(error.with_hint("a file loads itself, directly or through another file"));
        }
        let Some(file) = SourceFile::find(vm, designator, format)? else {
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
        let truename = full_pathname(vm, path);
        let (pathname, folder, is_compiled) =
            (streams::pathname_from(vm, path), file.folder(vm), file.name.ends_with(".fas"));
        Ok(Values(vec![
            file.into_stream(vm),
            pathname,
            truename,
            folder,
            vm.string(&notice),
            is_compiled.into(),
        ]))
    }

    /// Reads a form and returns it with true, or NIL and NIL at the end. It passes over each form
    /// of a bundled file that would replace a definition of the user's.
    #[lisp("%READ-SOURCE-FORM")]
    fn read_source_form(vm: &mut Vm, stream: Value) -> Result<(Value, bool)> {
        while let Some(form) = read_next(vm, stream)? {
            let taken = match Site::decode(vm.variable(sym::LOADING_SITE)) {
                Some(site) => bundle::name_taken_by_user(vm, form, site)?,
                None => None,
            };
            let Some(name) = taken else { return Ok((form, true)) };
            let name = printer::brief(vm, name, 80);
            streams::write_note(vm, &format!(";; Your own {name} stays as it is."))?;
        }
        Ok((Value::NIL, false))
    }

    /// Returns true if `load` should go on after a form that fails.
    #[lisp("%KEEPS-LOADING-P")]
    fn keeps_loading_p(vm: &mut Vm) -> Result<bool> {
        Ok(vm.options.keep_loading)
    }

    /// Returns the text of a source file, and its truename.
    #[lisp("%SOURCE-TEXT")]
    fn source_text(
        vm: &mut Vm,
        designator: Value,
        format: Option<Value>,
    ) -> Result<(String, Value)> {
        let file = SourceFile::find(vm, designator, format)?
            .ok_or_else(|| missing_file(vm, designator))?;
        let path = file.path.unwrap_or_else(|| file.name.trim_start_matches(BUNDLED_PREFIX).into());
        Ok((file.text, full_pathname(vm, &path)))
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
