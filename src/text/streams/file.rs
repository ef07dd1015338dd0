//! File streams: what one keeps about its file, and the work that text and bytes share.

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;

use super::channel::Channel;
use super::characters::{Characters, ExternalFormat};
use super::{ByteFormat, Direction, Kind, Stream, stream_error, terminal, working_end};
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Handle, Value};
use crate::data::pathname::Pathname;
use crate::host::files::{Access, OpenFile};
use crate::runtime::Vm;

pub struct File {
    /// The name that the file was opened under.
    pub pathname: Pathname,
    pub path: PathBuf,
    pub access: Access,
    pub contents: Contents,
    /// `None` once the file is closed.
    channel: RefCell<Option<Channel>>,
}

/// What a file holds.
pub enum Contents {
    Text(RefCell<Characters>),
    Integers(ByteFormat),
}

impl Contents {
    pub fn text(format: ExternalFormat) -> Contents {
        Contents::Text(RefCell::new(Characters::new(format)))
    }
}

impl File {
    /// A file that is closed, until it is given something to [`attach`](Self::attach) to.
    pub fn new(pathname: Pathname, path: PathBuf, access: Access, contents: Contents) -> File {
        File { pathname, path, access, contents, channel: RefCell::new(None) }
    }

    pub fn attach(&self, open: Box<dyn OpenFile>, appends: bool) {
        let mut channel = Channel::new(open);
        if appends {
            channel.start_appending();
        }
        self.channel.replace(Some(channel));
    }

    /// `None` for a file of characters.
    pub fn byte_format(&self) -> Option<ByteFormat> {
        match self.contents {
            Contents::Integers(format) => Some(format),
            Contents::Text(_) => None,
        }
    }

    /// `None` for a binary file.
    pub fn characters(&self) -> Option<&RefCell<Characters>> {
        match &self.contents {
            Contents::Text(characters) => Some(characters),
            Contents::Integers(_) => None,
        }
    }

    pub(super) fn with_channel<T>(
        &self,
        work: impl FnOnce(&mut Channel) -> io::Result<T>,
    ) -> io::Result<T> {
        work(self.channel.borrow_mut().as_mut().ok_or_else(|| io::Error::other("it is closed"))?)
    }

    /// In bytes.
    pub fn position(&self) -> io::Result<u64> {
        let read = self.characters().map_or(0, |characters| characters.borrow().bytes_read());
        self.with_channel(|channel| Ok(channel.position() + read as u64))
    }

    pub fn seek(&self, position: u64) -> io::Result<()> {
        self.with_channel(|channel| match self.characters() {
            Some(characters) => characters.borrow_mut().seek(channel, position, self.access.reads),
            None => channel.seek(position),
        })
    }

    pub fn length(&self) -> io::Result<u64> {
        self.with_channel(Channel::length)
    }
}

/// The error for a file that cannot be opened or found. If the wait for it was cut short, it is the
/// stop that did that.
#[cold]
pub fn file_error(vm: &Vm, pathname: &Pathname, error: &io::Error) -> Error {
    if let Err(stop) = vm.guards.check_stopper() {
        return stop;
    }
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
    /// Turns a failure of the file into an error of this stream, or into the stop that caused it.
    pub fn checked<T>(self, vm: &Vm, outcome: io::Result<T>) -> Result<T> {
        outcome.or_else(|error| {
            vm.guards.check_stopper()?;
            Err(stream_error(self.value(), &format!("failed: {error}")))
        })
    }

    /// Does `work` on a text file.
    pub(super) fn with_characters<T>(
        self,
        vm: &Vm,
        work: impl FnOnce(&mut Characters, &mut Channel) -> io::Result<T>,
    ) -> Result<T> {
        let Some((file, characters)) =
            self.file().and_then(|file| Some((file, file.characters()?)))
        else {
            return Err(stream_error(self.value(), "holds bytes, not characters"));
        };
        self.checked(vm, file.with_channel(|channel| work(&mut characters.borrow_mut(), channel)))
    }
}

pub(super) fn write_text(vm: &Vm, stream: Handle<Stream>, text: &str) -> Result<()> {
    stream.with_characters(vm, |characters, channel| characters.write(channel, text))
}

/// Sends on whatever output is waiting in a buffer.
pub fn flush(vm: &mut Vm, stream: Value) -> Result<()> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, Direction::Output)?;
    match &stream.kind {
        Kind::Terminal(_) | Kind::ErrorTerminal => terminal::flush(vm),
        Kind::Broadcast(streams) => streams.iter().try_for_each(|part| flush(vm, *part)),
        _ => stream.checked(vm, save(&stream)),
    }
}

pub(super) fn save(stream: &Stream) -> io::Result<()> {
    stream.file().map_or(Ok(()), |file| file.with_channel(Channel::flush))
}

/// The console stays open, since the session needs it.
pub fn close(vm: &Vm, stream: Handle<Stream>) -> Result<()> {
    if matches!(stream.kind, Kind::Terminal(_) | Kind::ErrorTerminal)
        || !stream.is_open.replace(false)
    {
        return Ok(());
    }
    let saved = save(&stream);
    if let Some(file) = stream.file() {
        file.channel.take();
        if let Some(mut characters) = file.characters().map(RefCell::borrow_mut) {
            *characters = Characters::new(characters.format);
        }
    }
    stream.checked(vm, saved)
}

/// Saves the files that a program has left open, and ends the dribble.
pub fn close_all(vm: &Vm) -> Result<()> {
    terminal::set_dribble(vm, None);
    let files = vm.all_foreign::<Stream>().into_iter().filter(|stream| stream.file().is_some());
    // One that fails must not keep the others from being saved.
    files.map(|stream| close(vm, stream)).fold(Ok(()), Result::and)
}
