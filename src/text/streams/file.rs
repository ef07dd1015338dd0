//! What a stream keeps about its file, and how its data gets there.
//!
//! A file that is only written goes through a buffer. One that is read is held in
//! memory, and if it is written as well it is saved whole when it is flushed.

use std::cell::Cell;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::rc::Rc;

use super::{Buffer, ByteFormat, Direction, Kind, Stream, stream_error, terminal, working_end};
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Handle, Value};
use crate::data::pathname::Pathname;
use crate::host::files::{Files, Output};
use crate::runtime::Vm;

pub struct File {
    /// The name that the file was opened under.
    pub pathname: Pathname,
    pub path: PathBuf,
    /// Where it is saved, which may have to be done as the stream is dropped.
    pub files: Rc<dyn Files>,
    pub directions: &'static [Direction],
    /// `None` for a file of characters.
    pub bytes: Option<ByteFormat>,
    /// Whether a copy in memory differs from the file.
    pub is_changed: Cell<bool>,
}

/// `None` once the file is closed.
pub struct FileOutput(pub Option<BufWriter<Box<dyn Output>>>);

impl FileOutput {
    pub fn writer(&mut self) -> io::Result<&mut BufWriter<Box<dyn Output>>> {
        self.0.as_mut().ok_or_else(|| io::Error::other("the file is closed"))
    }
}

#[cold]
pub fn file_error(vm: &Vm, pathname: &Pathname, error: &io::Error) -> Error {
    let pathname = vm.foreign(pathname.clone()).value();
    let problem = match error.kind() {
        io::ErrorKind::NotFound => "does not exist".to_owned(),
        io::ErrorKind::AlreadyExists => "already exists".to_owned(),
        io::ErrorKind::IsADirectory => "is a directory, not a file".to_owned(),
        _ => format!("cannot be used: {error}"),
    };
    Fault::BadFile { pathname, problem }.raise().with_slot("PATHNAME", pathname)
}

impl Handle<Stream> {
    /// Turns a failure of the operating system into an error of this stream.
    pub fn checked<T>(self, outcome: io::Result<T>) -> Result<T> {
        outcome.map_err(|error| stream_error(self.value(), &format!("failed: {error}")))
    }
}

pub(super) fn write_text(vm: &Vm, stream: Handle<Stream>, new: &str) -> Result<()> {
    match (&stream.kind, &stream.file) {
        (Kind::FileOutput(output), Some(file)) if file.bytes.is_none() => stream.checked(
            output.borrow_mut().writer().and_then(|writer| writer.write_all(new.as_bytes())),
        ),
        (Kind::Text(buffer), Some(file)) => {
            let Buffer { text, offset, .. } = &mut *buffer.borrow_mut();
            vm.reserve(*offset + new.len(), 1)?;
            let overwritten: usize =
                text[*offset..].chars().take(new.chars().count()).map(char::len_utf8).sum();
            Rc::make_mut(text).replace_range(*offset..*offset + overwritten, new);
            *offset += new.len();
            file.is_changed.set(true);
            Ok(())
        }
        _ => Err(stream_error(stream.value(), "holds bytes, not characters")),
    }
}

/// Sends on whatever output is waiting in a buffer.
pub fn flush(vm: &mut Vm, stream: Value) -> Result<()> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, Direction::Output)?;
    match &stream.kind {
        Kind::Terminal(_) | Kind::ErrorTerminal => terminal::flush(vm),
        Kind::Broadcast(streams) => streams.iter().try_for_each(|part| flush(vm, *part)),
        _ => stream.checked(save(&stream)),
    }
}

pub(super) fn save(stream: &Stream) -> io::Result<()> {
    let changed = stream.file.as_ref().filter(|file| file.is_changed.replace(false));
    match (&stream.kind, changed) {
        (Kind::FileOutput(output), _) => output.borrow_mut().writer()?.flush(),
        (Kind::Text(buffer), Some(file)) => {
            file.files.write(&file.path, buffer.borrow().text.as_bytes())
        }
        (Kind::Bytes(bytes, _), Some(file)) => file.files.write(&file.path, &bytes.borrow()),
        _ => Ok(()),
    }
}

/// The console stays open, since the session needs it.
pub fn close(stream: Handle<Stream>) -> Result<()> {
    if matches!(stream.kind, Kind::Terminal(_) | Kind::ErrorTerminal)
        || !stream.is_open.replace(false)
    {
        return Ok(());
    }
    let saved = save(&stream);
    match &stream.kind {
        Kind::FileOutput(output) => output.borrow_mut().0 = None,
        Kind::Text(buffer) if stream.file.is_some() => drop(buffer.take()),
        Kind::Bytes(bytes, _) => drop(bytes.take()),
        _ => {}
    }
    stream.checked(saved)
}

/// Saves the files that a program has left open, and ends the dribble.
pub fn close_all(vm: &Vm) -> Result<()> {
    terminal::set_dribble(vm, None);
    let files = vm.all_foreign::<Stream>().into_iter().filter(|stream| stream.file.is_some());
    // One that fails must not keep the others from being saved.
    files.map(close).fold(Ok(()), Result::and)
}

impl Drop for Stream {
    /// A file that became garbage while it was open is still saved.
    fn drop(&mut self) {
        if self.is_open.get() {
            let _ = save(self);
        }
    }
}
