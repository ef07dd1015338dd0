//! Opening files, and moving about in them.

use std::cell::{Cell, RefCell};

use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use super::prelude::*;
use crate::data::number::{Number, integer};
use crate::data::pathname::Pathname;
use crate::host::Files;
use crate::text::reader::decode::decode;
use crate::text::streams::{
    self, Buffer, ByteFormat, Direction, File, FileOutput, Kind, Stream, file_error,
};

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
        #[key] _external_format: Option<Value>,
    ) -> Result<Option<Handle<Stream>>> {
        let directions: &[Direction] =
            match choice(vm, direction, ":input :output :io :probe")?.unwrap_or("input") {
                "input" => &[Direction::Input],
                "output" => &[Direction::Output],
                "io" => &[Direction::Input, Direction::Output],
                _ => &[],
            };
        let writes = directions.contains(&Direction::Output);
        let if_exists = choice(
            vm,
            if_exists,
            ":supersede :append :overwrite :new-version :rename :rename-and-delete :error nil",
        )?;
        let keeps_contents = !writes || matches!(if_exists, Some("append" | "overwrite"));
        let usual = if directions.is_empty() {
            "nil"
        } else if keeps_contents {
            "error"
        } else {
            "create"
        };
        let if_missing = choice(vm, if_does_not_exist, ":create :error nil")?.unwrap_or(usual);
        let bytes = element_type.map(|specifier| byte_format(vm, specifier)).transpose()?.flatten();

        let pathname = super::files::tame(vm, file)?.merged(Pathname::defaults(vm)?);
        let (path, files) = (pathname.path(vm)?, Rc::clone(&vm.host.files));
        let exists = match files.metadata(&path) {
            Ok(found) if found.is_folder => Err(ErrorKind::IsADirectory.into()),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
            found => Ok(found.is_ok()),
        };
        let failed = |error: io::Error| file_error(vm, &pathname, &error);
        let prepared = match (exists.map_err(failed)?, if_exists.filter(|_| writes), if_missing) {
            (true, Some("nil"), _) | (false, _, "nil") => return Ok(None),
            (true, Some("error"), _) => Err(ErrorKind::AlreadyExists.into()),
            (true, Some("rename"), _) => {
                let backup = Pathname::parse(&format!("{pathname}%")).path(vm)?;
                files.rename(&path, &backup).and_then(|()| files.write(&path, &[]))
            }
            (true, ..) if keeps_contents => Ok(()),
            (false, _, "create") if !has_folder(&*files, &path) => {
                Err(io::Error::other("its folder does not exist"))
            }
            (true, ..) | (false, _, "create") => files.write(&path, &[]),
            (false, ..) => Err(ErrorKind::NotFound.into()),
        };
        prepared.map_err(failed)?;
        let file = File { pathname, path, files, directions, bytes, is_changed: Cell::new(false) };
        let kind = contents(vm, &file)?;
        let stream = vm.foreign(Stream {
            kind,
            is_open: Cell::new(!directions.is_empty()),
            column: Cell::new(0),
            is_elastic: Cell::new(false),
            file: Some(Box::new(file)),
        });
        if writes && if_exists == Some("append") {
            seek(stream, None)?;
        }
        Ok(Some(stream))
    }

    /// Returns the position in a file or string. Given a `position`, which may be `:start`
    /// or `:end`, moves there and returns true if it could.
    #[lisp("FILE-POSITION")]
    fn file_position(vm: &mut Vm, stream: Value, position: Option<Value>) -> Result<Value> {
        let Some(stream) = positioned(vm, stream)? else { return Ok(Value::fixnum(0)) };
        let Some(position) = position else {
            return Ok(tell(stream)?.map_or(Value::NIL, |bytes| (bytes / unit(&stream)).into()));
        };
        let target = match vm.keyword_name(position) {
            Some("START") => Some(0),
            Some("END") => None,
            _ => Some(usize::from_value(vm, position)?.saturating_mul(unit(&stream))),
        };
        Ok(if seek(stream, target)? {
            tell(stream)?.map_or(Value::T, |bytes| (bytes / unit(&stream)).into())
        } else {
            Value::NIL
        })
    }

    /// Returns the length of the file that `stream` is open to.
    #[lisp("FILE-LENGTH")]
    fn file_length(vm: &mut Vm, stream: Value) -> Result<usize> {
        let Some(end) = positioned(vm, stream)? else { return Ok(0) };
        let file = end.file.as_ref().ok_or_else(|| Error::wrong_type(stream, "file-stream"))?;
        if end.is_open.get() && end.allows(Direction::Output) {
            streams::flush(vm, end.value())?;
        }
        Ok(end.checked(file.files.metadata(&file.path))?.length as usize / unit(&end))
    }

    /// Returns how far writing a character or a string would move the file's position.
    #[lisp("FILE-STRING-LENGTH")]
    fn file_string_length(vm: &mut Vm, stream: Value, text: StringDesignator) -> Result<usize> {
        Ok(positioned(vm, stream)?.map_or(1, |_| text.to_text().len()))
    }
);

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

/// The outer error is a limit, and the inner one is the file's.
pub fn read_whole(vm: &Vm, path: &Path) -> Result<io::Result<Vec<u8>>> {
    const PIECE: u64 = 1 << 22;
    let (mut input, mut bytes) = match vm.host.files.open(path) {
        Ok(input) => (input, Vec::new()),
        Err(error) => return Ok(Err(error)),
    };
    // In pieces, because a device need not end.
    loop {
        match input.by_ref().take(PIECE).read_to_end(&mut bytes) {
            Ok(0) => return Ok(Ok(bytes)),
            Ok(_) => vm.reserve(bytes.len(), 2).and_then(|()| vm.poll())?,
            Err(error) => return Ok(Err(error)),
        }
    }
}

fn contents(vm: &Vm, file: &File) -> Result<Kind> {
    let failed = |error: io::Error| file_error(vm, &file.pathname, &error);
    match file.directions {
        [] => return Ok(Kind::Text(RefCell::default())),
        [Direction::Output] => {
            let output = file.files.create(&file.path, true).map_err(failed)?;
            return Ok(Kind::FileOutput(RefCell::new(FileOutput(Some(BufWriter::new(output))))));
        }
        _ => {}
    }
    let bytes = read_whole(vm, &file.path)?.map_err(failed)?;
    if file.bytes.is_some() {
        return Ok(Kind::Bytes(RefCell::new(bytes), Cell::new(0)));
    }
    let text = Rc::new(decode(&bytes).map_err(|error| failed(io::Error::other(error)))?);
    Ok(Kind::Text(RefCell::new(Buffer { text, ..Buffer::default() })))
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

/// The size of one element.
fn unit(stream: &Stream) -> usize {
    stream.file.as_ref().and_then(|file| file.bytes).map_or(1, ByteFormat::size)
}

/// The position: in bytes for a file, and in characters for a string.
fn tell(stream: Handle<Stream>) -> Result<Option<usize>> {
    Ok(Some(match &stream.kind {
        Kind::Text(buffer) if stream.file.is_some() => buffer.borrow().offset,
        Kind::Text(buffer) => buffer.borrow().characters_read(),
        Kind::Bytes(_, position) => position.get(),
        Kind::FileOutput(output) => {
            stream.checked(output.borrow_mut().writer().and_then(Seek::stream_position))? as usize
        }
        Kind::StringOutput(text) => text.borrow().chars().count(),
        Kind::FillPointer(string) => string.get().as_string().map_or(0, |text| text.len()),
        _ => return Ok(None),
    }))
}

/// Moves to a position as `tell` gives it, or with `None` to the end. Returns whether it could.
fn seek(stream: Handle<Stream>, target: Option<usize>) -> Result<bool> {
    match &stream.kind {
        Kind::Text(buffer) => {
            let Buffer { text, offset, .. } = &mut *buffer.borrow_mut();
            let found = match target {
                None => Some(text.len()),
                Some(bytes) if stream.file.is_some() => {
                    Some(bytes).filter(|bytes| text.is_char_boundary(*bytes))
                }
                Some(index) => {
                    text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(index)
                }
            };
            Ok(found.map(|found| *offset = found).is_some())
        }
        Kind::Bytes(bytes, position) => {
            let length = bytes.borrow().len();
            Ok(Some(target.unwrap_or(length))
                .filter(|target| *target <= length)
                .map(|target| position.set(target))
                .is_some())
        }
        Kind::FileOutput(output) => {
            let target = target.map_or(SeekFrom::End(0), |bytes| SeekFrom::Start(bytes as u64));
            Ok(stream.checked(output.borrow_mut().writer())?.seek(target).is_ok())
        }
        _ => Ok(false),
    }
}
