//! Opening files, and moving about in them.

use std::io::{self, ErrorKind};
use std::path::Path;

use super::encodings::external_format;
use super::prelude::*;
use crate::data::number::{Number, integer};
use crate::data::pathname::Pathname;
use crate::host::Files;
use crate::host::files::Access;
use crate::text::streams::{self, Buffer, ByteFormat, Contents, File, Kind, Stream, file_error};

builtins!(
    /// Opens a file and returns a stream. `direction` is `:input`, `:output`, `:io` or `:probe`.
    /// `if-exists` is `:supersede`, `:append`, `:overwrite`, `:rename`, `:error` or NIL, and
    /// `if-does-not-exist` is `:create`, `:error` or NIL.
    #[lisp("OPEN")]
    fn open(
        vm: &mut Vm,
        file: Pathname,
        #[key] direction: Option<Value>,
        #[key] element_type: Option<Value>,
        #[key] if_exists: Option<Value>,
        #[key] if_does_not_exist: Option<Value>,
        #[key] external_format: Option<Value>,
    ) -> Result<Option<Handle<Stream>>> {
        let direction = choice(vm, direction, ":input :output :io :probe")?.unwrap_or("input");
        let (reads, writes) =
            (matches!(direction, "input" | "io"), matches!(direction, "output" | "io"));
        let if_exists = choice(
            vm,
            if_exists,
            ":supersede :append :overwrite :new-version :rename :rename-and-delete :error nil",
        )?;
        let if_exists = if_exists.filter(|_| writes);
        let truncates = writes && !matches!(if_exists, Some("append" | "overwrite"));
        let usually = match direction {
            "probe" => "nil",
            _ if truncates => "create",
            _ => "error",
        };
        let if_missing = choice(vm, if_does_not_exist, ":create :error nil")?.unwrap_or(usually);
        let contents = contents(vm, element_type, external_format)?;

        let pathname = super::files::tame(vm, file)?.merged(Pathname::defaults(vm)?);
        let path = pathname.path(vm)?;
        let file = File::new(pathname, path, Access { reads, writes, truncates }, contents);
        let failed = |error: io::Error| file_error(vm, &file.pathname, &error);
        if !prepare(&*vm.host.files, &file, if_exists, if_missing).map_err(failed)? {
            return Ok(None);
        }
        if direction != "probe" {
            let open = vm.host.files.open(&file.path, file.access, &vm.host.stopper);
            file.attach(open.map_err(failed)?, if_exists == Some("append"));
        }
        let stream = Stream::new(Kind::File(Box::new(file)));
        stream.is_open.set(direction != "probe");
        Ok(Some(vm.foreign(stream)))
    }

    /// Returns the position in a file or string. Given a `position`, which may be `:start`
    /// or `:end`, moves there and returns true if it could.
    #[lisp("FILE-POSITION")]
    fn file_position(vm: &mut Vm, stream: Value, position: Option<Value>) -> Result<Value> {
        let Some(stream) = positioned(vm, stream)? else { return Ok(Value::fixnum(0)) };
        if let Some(position) = position {
            let target = match vm.keyword_name(position) {
                Some("START") => Some(0),
                Some("END") => None,
                _ => Some(usize::from_value(vm, position)?),
            };
            if !seek(vm, stream, target)? {
                return Ok(Value::NIL);
            }
        }
        Ok(tell(vm, stream)?.map_or(Value::NIL, Value::from))
    }

    /// Returns the length of the file that `stream` is open to.
    #[lisp("FILE-LENGTH")]
    fn file_length(vm: &mut Vm, stream: Value) -> Result<usize> {
        let Some(end) = positioned(vm, stream)? else { return Ok(0) };
        let file = end.file().ok_or_else(|| Error::wrong_type(stream, "file-stream"))?;
        let length = match end.is_open.get() {
            true => file.length(),
            false => vm.host.files.metadata(&file.path).map(|found| found.length),
        };
        Ok(end.checked(vm, length)? as usize / element_size(file))
    }

    /// Returns how far writing a character or a string would move the file's position.
    #[lisp("FILE-STRING-LENGTH")]
    fn file_string_length(vm: &mut Vm, stream: Value, text: StringDesignator) -> Result<usize> {
        let Some(stream) = positioned(vm, stream)? else { return Ok(1) };
        let text = text.to_text();
        match stream.file().and_then(File::characters) {
            Some(characters) => {
                Ok(stream.checked(vm, characters.borrow().format.encode(&text))?.len())
            }
            None => Ok(text.len()),
        }
    }
);

/// Does what the options say about a file that is there or not. False if `open` is to return NIL.
fn prepare(
    files: &dyn Files,
    file: &File,
    if_exists: Option<&str>,
    if_missing: &str,
) -> io::Result<bool> {
    let exists = match files.metadata(&file.path) {
        Ok(found) if found.is_folder => return Err(ErrorKind::IsADirectory.into()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(error),
        found => found.is_ok(),
    };
    match (exists, if_exists, if_missing) {
        (true, Some("nil"), _) | (false, _, "nil") => return Ok(false),
        (true, Some("error"), _) => return Err(ErrorKind::AlreadyExists.into()),
        (true, Some("rename"), _) => {
            let mut backup = file.path.clone().into_os_string();
            backup.push("%");
            files.rename(&file.path, backup.as_ref())?;
        }
        (true, ..) => {}
        (false, _, "create") if !has_folder(files, &file.path) => {
            return Err(io::Error::other("its folder does not exist"));
        }
        (false, _, "create") => files.write(&file.path, &[])?,
        (false, ..) => return Err(ErrorKind::NotFound.into()),
    }
    Ok(true)
}

/// What a file holds, by the `:element-type` and the `:external-format` that it is opened with.
fn contents(vm: &mut Vm, element_type: Option<Value>, format: Option<Value>) -> Result<Contents> {
    match element_type.map(|specifier| byte_format(vm, specifier)).transpose()?.flatten() {
        Some(integers) => Ok(Contents::Integers(integers)),
        None => external_format(vm, format).map(Contents::text),
    }
}

/// The name of an option that must be one of `choices`, if it was given.
fn choice(vm: &Vm, option: Option<Value>, choices: &'static str) -> Result<Option<&'static str>> {
    let name_of = |option: Value| {
        let name = if option.is_nil() { Some("nil") } else { vm.keyword_name(option) };
        let mut listed = choices.split(' ').map(|choice| choice.trim_start_matches(':'));
        listed
            .find(|choice| name.is_some_and(|name| choice.eq_ignore_ascii_case(name)))
            .ok_or_else(|| Error::wrong_type(option, format!("(member {choices})")))
    };
    option.map(name_of).transpose()
}

/// The format for an `:element-type`, or `None` for characters.
fn byte_format(vm: &mut Vm, specifier: Value) -> Result<Option<ByteFormat>> {
    let expanded = crate::stdlib::types::expand(vm, specifier)?;
    let (name, first, second) =
        (vm.name_of(crate::stdlib::types::head(expanded)), expanded.nth(1), expanded.nth(2));
    let length = |bound: Value| match bound.as_number().as_deref() {
        Some(Number::Integer(bound)) => Some((integer::length(bound), *bound < 0.into())),
        _ => None,
    };
    let (bits, signed) = match (name.unwrap_or_default(), length(first), length(second)) {
        ("CHARACTER" | "BASE-CHAR" | "STANDARD-CHAR" | "DEFAULT", ..) => return Ok(None),
        ("BIT", ..) => (1, false),
        (name @ ("UNSIGNED-BYTE" | "SIGNED-BYTE"), ..) => {
            (first.as_index().unwrap_or(8), name == "SIGNED-BYTE")
        }
        ("MOD", Some((bits, _)), _) => (bits, false),
        ("INTEGER", Some((low, signed)), Some((high, _))) => {
            (low.max(high).max(1) + usize::from(signed), signed)
        }
        _ => (0, false),
    };
    if !(1..=ByteFormat::WIDEST).contains(&bits) {
        return Err(Fault::BadFileElementType { specifier }.raise());
    }
    Ok(Some(ByteFormat { bits, signed }))
}

fn has_folder(files: &dyn Files, path: &Path) -> bool {
    path.parent().is_none_or(|folder| folder == "" || files.metadata(folder).is_ok())
}

/// The stream whose position counts as this one's. A broadcast to nowhere has none.
fn positioned(vm: &Vm, stream: Value) -> Result<Option<Handle<Stream>>> {
    vm.check_depth()?;
    let stream = streams::without_synonyms(vm, stream)?;
    match &stream.kind {
        Kind::Broadcast(outputs) => outputs.last().map_or(Ok(None), |last| positioned(vm, *last)),
        _ => Ok(Some(stream)),
    }
}

/// How many bytes a step of a file's position is.
fn element_size(file: &File) -> usize {
    file.byte_format().map_or(1, ByteFormat::size)
}

/// The position: in bytes for a text file, and otherwise in elements.
fn tell(vm: &Vm, stream: Handle<Stream>) -> Result<Option<usize>> {
    Ok(Some(match &stream.kind {
        Kind::File(file) => stream.checked(vm, file.position())? as usize / element_size(file),
        Kind::Text(buffer) => buffer.borrow().characters_read(),
        Kind::StringOutput(text) => text.borrow().chars().count(),
        Kind::FillPointer(string) => string.get().as_string().map_or(0, |text| text.len()),
        _ => return Ok(None),
    }))
}

/// Moves to a position as `tell` gives it, or with `None` to the end. Returns whether it could.
fn seek(vm: &Vm, stream: Handle<Stream>, target: Option<usize>) -> Result<bool> {
    match &stream.kind {
        Kind::Text(buffer) => {
            while buffer.borrow_mut().copy_more() {}
            let Buffer { text, offset, .. } = &mut *buffer.borrow_mut();
            let mut starts = text.char_indices().map(|(start, _)| start).chain([text.len()]);
            let found = target.map_or(Some(text.len()), |index| starts.nth(index));
            Ok(found.map(|found| *offset = found).is_some())
        }
        Kind::File(file) => {
            let length = match file.length() {
                Err(error) if error.kind() == ErrorKind::NotSeekable => return Ok(false),
                length => stream.checked(vm, length)?,
            };
            let position =
                target.map_or(length, |index| index.saturating_mul(element_size(file)) as u64);
            if position > length && !file.access.writes {
                return Ok(false);
            }
            stream.checked(vm, file.seek(position)).map(|()| true)
        }
        _ => Ok(false),
    }
}
