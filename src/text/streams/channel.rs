//! The bytes of an open file, through one buffer that serves both reading and writing.

use std::io::{self, ErrorKind, SeekFrom};

use crate::host::files::OpenFile;

/// How much is read or written at a time.
pub const BLOCK: usize = 32 << 10;

pub struct Channel {
    file: Box<dyn OpenFile>,
    /// What has been read from the file, of which the program has had the first `taken` bytes.
    ahead: Vec<u8>,
    taken: usize,
    unwritten: Vec<u8>,
    /// The position of the next byte that the program will take or write.
    position: u64,
    /// Whether each write goes to the end, wherever that is by then. Moving elsewhere ends this.
    appends: bool,
}

impl Channel {
    pub fn new(file: Box<dyn OpenFile>) -> Channel {
        Channel {
            file,
            ahead: Vec::new(),
            taken: 0,
            unwritten: Vec::new(),
            position: 0,
            appends: false,
        }
    }

    pub fn start_appending(&mut self) {
        self.appends = true;
        self.go_to_end();
    }

    /// A pipe has no end to go to, and what is written to one is appended anyway.
    fn go_to_end(&mut self) {
        if let Ok(end) = self.file.seek(SeekFrom::End(0)) {
            self.position = end + self.unwritten.len() as u64;
        }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// The bytes that have been read ahead.
    pub fn unread(&self) -> &[u8] {
        &self.ahead[self.taken..]
    }

    pub fn take(&mut self, count: usize) {
        self.taken += count;
        self.position += count as u64;
    }

    /// Reads further ahead, and returns false at the end of the file. It asks for as much again as
    /// is unread, so that a caller who starts over each time still takes linear time.
    pub fn fill(&mut self) -> io::Result<bool> {
        self.flush()?;
        self.ahead.drain(..std::mem::take(&mut self.taken));
        let unread = self.ahead.len();
        self.ahead.resize(unread + unread.max(BLOCK), 0);
        let outcome = self.file.read(&mut self.ahead[unread..]);
        self.ahead.truncate(unread + outcome.as_ref().map_or(0, |count| *count));
        outcome.map(|count| count > 0)
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        // The file itself is past what has been read ahead. A pipe's two directions are separate.
        if !self.unread().is_empty() {
            match self.move_to(self.position) {
                Err(error) if error.kind() == ErrorKind::NotSeekable => {}
                moved => moved?,
            }
        }
        self.unwritten.extend(bytes);
        self.position += bytes.len() as u64;
        if self.unwritten.len() >= BLOCK { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        if self.appends {
            self.go_to_end();
        }
        // After a failure, writing the same bytes again could put some of them in twice.
        let written = self.file.write_all(&self.unwritten);
        self.unwritten.clear();
        written
    }

    pub fn seek(&mut self, position: u64) -> io::Result<()> {
        self.move_to(position)?;
        self.appends = false;
        Ok(())
    }

    fn move_to(&mut self, position: u64) -> io::Result<()> {
        self.flush()?;
        self.position = self.file.seek(SeekFrom::Start(position))?;
        self.ahead.clear();
        self.taken = 0;
        Ok(())
    }

    pub fn length(&mut self) -> io::Result<u64> {
        self.flush()?;
        let here = self.file.stream_position()?;
        let end = self.file.seek(SeekFrom::End(0))?;
        self.file.seek(SeekFrom::Start(here))?;
        Ok(end)
    }
}

impl Drop for Channel {
    /// A file that became garbage while it was open is still saved.
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
