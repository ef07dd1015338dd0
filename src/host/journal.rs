//! A journal of what a program learns from its host, and a host that tells it the same again.
//!
//! A program is deterministic apart from what is typed, what is in its files, and the clock. So a
//! run can be repeated from these alone. The host of the repeat has no effect on anything: it
//! shows no text, asks for none, never waits, and keeps what is written to files in memory.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use chrono::{DateTime, NaiveDateTime, Utc};

use super::files::{Access, Entry, MemoryFiles, Metadata, OpenFile};
use super::{Clock, Console, Files, Host, Names, Stopper, SystemClock};

/// How many bytes one evaluation may add to the journal. A replay does without the rest: it reads
/// the files as they are now, and makes up the time.
const MOST_BYTES: usize = 1 << 20;
/// What an item takes of those bytes, besides its text.
const ITEM_BYTES: usize = 32;
/// A replay that prints more than this is taken to be endless.
const MOST_OUTPUT: usize = 16 << 20;
/// How far a replay's clock moves at each look, once the readings that were noted have run out.
const TICK: Duration = Duration::from_millis(1);

/// What one evaluation has learnt.
#[derive(Default)]
pub struct Inputs {
    /// `None` is the end of the input.
    lines: Vec<Option<String>>,
    dates: Vec<DateTime<Utc>>,
    times: Vec<Duration>,
    seeds: Vec<u64>,
    /// Each file as it was before the evaluation first touched it. `None` if there was none.
    files: BTreeMap<PathBuf, Option<Vec<u8>>>,
    pub bytes: usize,
}

/// Where inputs are noted. It holds nothing between evaluations.
#[derive(Clone, Default)]
struct Notes(Rc<RefCell<Option<Inputs>>>);

impl Notes {
    fn add(&self, bytes: usize, write: impl FnOnce(&mut Inputs)) {
        if let Some(inputs) = &mut *self.0.borrow_mut()
            && inputs.bytes + ITEM_BYTES + bytes <= MOST_BYTES
        {
            inputs.bytes += ITEM_BYTES + bytes;
            write(inputs);
        }
    }
}

pub struct Journal {
    notes: Notes,
    files: Rc<dyn Files>,
    manner: Manner,
}

/// What a program can tell about its console.
#[derive(Clone, Copy)]
struct Manner {
    is_terminal: bool,
    echoes_input: bool,
}

impl Journal {
    /// Gives a host that acts as `host` does, and the journal in which it takes notes.
    pub fn attach(host: Host) -> (Host, Journal) {
        let Host { console, files, clock, stopper } = host;
        let notes = Notes::default();
        let manner =
            Manner { is_terminal: console.is_terminal(), echoes_input: console.echoes_input() };
        let noting = Host {
            console: Box::new(Noting { inner: console, notes: notes.clone() }),
            files: Rc::new(Noting { inner: Rc::clone(&files), notes: notes.clone() }),
            clock: Box::new(Noting { inner: clock, notes: notes.clone() }),
            stopper,
        };
        (noting, Journal { notes, files, manner })
    }

    pub fn begin_evaluation(&self) {
        self.notes.0.replace(Some(Inputs::default()));
    }

    pub fn end_evaluation(&self) -> Inputs {
        self.notes.0.take().unwrap_or_default()
    }

    /// A host on which to repeat the evaluation that had these inputs. It adds to `output`.
    pub fn replaying(&self, inputs: &Rc<Inputs>, output: Output, stopper: Stopper) -> Host {
        let folder = self.files.current_folder().unwrap_or_default();
        let files = MemoryFiles::sharing(Rc::clone(&self.files), &folder);
        for (path, contents) in &inputs.files {
            files.set(&path.to_string_lossy(), contents.clone());
        }
        let console =
            ReplayConsole { inputs: Rc::clone(inputs), manner: self.manner, read: 0, output };
        let clock = ReplayClock { inputs: Rc::clone(inputs), ..ReplayClock::default() };
        Host { console: Box::new(console), files: Rc::new(files), clock: Box::new(clock), stopper }
    }
}

/// A part of a host, which notes what it tells the program.
struct Noting<T> {
    inner: T,
    notes: Notes,
}

impl Console for Noting<Box<dyn Console>> {
    fn read_line(&mut self) -> io::Result<Option<String>> {
        let line = self.inner.read_line()?;
        let length = line.as_ref().map_or(0, String::len);
        self.notes.add(length, |inputs| inputs.lines.push(line.clone()));
        Ok(line)
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        self.inner.write(text)
    }

    fn write_error(&mut self, text: &str) -> io::Result<()> {
        self.inner.write_error(text)
    }

    fn write_note(&mut self, line: &str) -> io::Result<()> {
        self.inner.write_note(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }

    fn echoes_input(&self) -> bool {
        self.inner.echoes_input()
    }

    fn has_ended(&mut self) -> bool {
        self.inner.has_ended()
    }

    fn expect_form(&mut self, is_form: bool) {
        self.inner.expect_form(is_form);
    }

    fn offer_names(&mut self, names: Names) {
        self.inner.offer_names(names);
    }

    fn discard_input(&mut self) {
        self.inner.discard_input();
    }

    fn is_terminal(&self) -> bool {
        self.inner.is_terminal()
    }

    fn wants_colour(&self) -> bool {
        self.inner.wants_colour()
    }

    fn is_in_emacs(&self) -> bool {
        self.inner.is_in_emacs()
    }
}

impl Clock for Noting<Box<dyn Clock>> {
    fn now(&self) -> DateTime<Utc> {
        let date = self.inner.now();
        self.notes.add(0, |inputs| inputs.dates.push(date));
        date
    }

    fn elapsed(&self) -> Duration {
        let time = self.inner.elapsed();
        self.notes.add(0, |inputs| inputs.times.push(time));
        time
    }

    fn fresh_seed(&self) -> u64 {
        let seed = self.inner.fresh_seed();
        self.notes.add(0, |inputs| inputs.seeds.push(seed));
        seed
    }

    fn offset_at(&self, instant: DateTime<Utc>) -> i64 {
        self.inner.offset_at(instant)
    }

    fn offset_when_showing(&self, time: NaiveDateTime) -> Option<i64> {
        self.inner.offset_when_showing(time)
    }

    fn sleep(&self, length: Duration) {
        self.inner.sleep(length);
    }

    fn set_alarm(&self, period: Duration, ring: Box<dyn Fn() + Send>) -> Box<dyn Any> {
        self.inner.set_alarm(period, ring)
    }
}

impl Noting<Rc<dyn Files>> {
    /// Notes what a file holds, if this evaluation has not touched it yet.
    fn keep_copy(&self, path: &Path) {
        let is_new = |inputs: &Inputs| !inputs.files.contains_key(path);
        if !self.notes.0.borrow().as_ref().is_some_and(is_new) {
            return;
        }
        let found = match self.inner.metadata(path) {
            Ok(found) if found.is_folder => return,
            found => found.ok(),
        };
        let length = found.as_ref().map_or(0, |found| found.length.min(MOST_BYTES as u64));
        self.notes.add(length as usize, |inputs| {
            let mut bytes = Vec::new();
            // A pipe or a device has no length, and reading it would take the program's input.
            if length > 0
                && let Ok(file) = self.inner.open(path, Access::READ, &Stopper::default())
            {
                let _ = file.take(length).read_to_end(&mut bytes);
            }
            inputs.files.insert(path.to_owned(), found.map(|_| bytes));
        });
    }
}

impl Files for Noting<Rc<dyn Files>> {
    fn open(
        &self,
        path: &Path,
        access: Access,
        stopper: &Stopper,
    ) -> io::Result<Box<dyn OpenFile>> {
        self.keep_copy(path);
        self.inner.open(path, access, stopper)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.keep_copy(from);
        self.keep_copy(to);
        self.inner.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.keep_copy(path);
        self.inner.remove(path)
    }

    fn current_folder(&self) -> io::Result<PathBuf> {
        self.inner.current_folder()
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.inner.metadata(path)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.inner.canonical(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        self.inner.list(folder)
    }

    fn create_folders(&self, path: &Path) -> io::Result<()> {
        self.inner.create_folders(path)
    }

    fn home(&self) -> Option<PathBuf> {
        self.inner.home()
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        self.inner.environment_variable(name)
    }
}

/// All that a replay has printed.
pub type Output = Rc<RefCell<String>>;

struct ReplayConsole {
    inputs: Rc<Inputs>,
    manner: Manner,
    /// How many lines have been read.
    read: usize,
    output: Output,
}

impl Console for ReplayConsole {
    fn write(&mut self, text: &str) -> io::Result<()> {
        let mut output = self.output.borrow_mut();
        output.push_str(text);
        if output.len() > MOST_OUTPUT { Err(ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    }

    fn write_error(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// A program that asks for more than was typed is stopped, since nobody knows the answer.
    fn read_line(&mut self) -> io::Result<Option<String>> {
        let lines = &self.inputs.lines;
        let line = lines.get(self.read).or(lines.last().filter(|last| last.is_none()));
        self.read += 1;
        line.cloned().ok_or(ErrorKind::Interrupted.into())
    }

    fn echoes_input(&self) -> bool {
        self.manner.echoes_input
    }

    fn is_terminal(&self) -> bool {
        self.manner.is_terminal
    }
}

#[derive(Default)]
struct ReplayClock {
    inputs: Rc<Inputs>,
    system: SystemClock,
    /// How many of each have been given.
    dates: Cell<usize>,
    times: Cell<usize>,
    seeds: Cell<usize>,
    /// The time that has been made up, since the readings ran out.
    invented: Cell<Duration>,
}

fn next<T: Copy>(noted: &[T], given: &Cell<usize>) -> Option<T> {
    noted.get(given.replace(given.get() + 1)).copied()
}

impl ReplayClock {
    fn tick(&self) -> Duration {
        self.invented.update(|time| time + TICK);
        self.invented.get()
    }
}

impl Clock for ReplayClock {
    fn now(&self) -> DateTime<Utc> {
        let dates = &self.inputs.dates;
        let last = || dates.last().copied().unwrap_or_else(|| self.system.now());
        next(dates, &self.dates).unwrap_or_else(|| last() + self.tick())
    }

    fn elapsed(&self) -> Duration {
        let times = &self.inputs.times;
        let last = times.last().copied().unwrap_or_default();
        next(times, &self.times).unwrap_or_else(|| last + self.tick())
    }

    fn fresh_seed(&self) -> u64 {
        next(&self.inputs.seeds, &self.seeds).unwrap_or(self.seeds.get() as u64)
    }

    fn offset_at(&self, instant: DateTime<Utc>) -> i64 {
        self.system.offset_at(instant)
    }

    fn offset_when_showing(&self, time: NaiveDateTime) -> Option<i64> {
        self.system.offset_when_showing(time)
    }

    fn sleep(&self, length: Duration) {
        if self.times.get() >= self.inputs.times.len() {
            self.invented.update(|time| time + length);
        }
    }

    /// Whoever runs a replay keeps its time.
    fn set_alarm(&self, _: Duration, _: Box<dyn Fn() + Send>) -> Box<dyn Any> {
        Box::new(())
    }
}
