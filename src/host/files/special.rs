//! Pipes, terminals and other devices, where any call may wait for ever.
//!
//! The system's own calls cannot be cut short. So each is made on another thread, which is left
//! behind if a stop comes first.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use crate::host::Stopper;

pub struct SpecialFile {
    file: Arc<File>,
    stopper: Stopper,
}

fn unless_stopped<T: Send + 'static>(
    stopper: &Stopper,
    call: impl FnOnce() -> io::Result<T> + Clone + Send + 'static,
) -> io::Result<T> {
    // The kind is not `Interrupted`, after which Rust's library would try again.
    stopper.run_aside(call, || match stopper.pending() {
        Some(_) => Err(io::Error::other("the wait for it was cut short")),
        None => Ok(()),
    })?
}

impl SpecialFile {
    pub fn open(path: &Path, options: OpenOptions, stopper: &Stopper) -> io::Result<SpecialFile> {
        let path = path.to_owned();
        let file = unless_stopped(stopper, move || options.open(path))?;
        Ok(SpecialFile { file: Arc::new(file), stopper: stopper.clone() })
    }
}

impl Read for SpecialFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (file, most) = (Arc::clone(&self.file), buffer.len());
        let bytes = unless_stopped(&self.stopper, move || {
            let mut bytes = vec![0; most];
            let count = (&*file).read(&mut bytes)?;
            bytes.truncate(count);
            Ok(bytes)
        })?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl Write for SpecialFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (file, bytes) = (Arc::clone(&self.file), bytes.to_vec());
        unless_stopped(&self.stopper, move || (&*file).write(&bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for SpecialFile {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        (&*self.file).seek(target)
    }
}
