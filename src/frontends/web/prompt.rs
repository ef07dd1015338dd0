//! The prompt, with the page for its console. The page's files are copied here as they change,
//! and what a program has written goes back whenever it waits for a line.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::channel;
use super::messages::{Changes, Event, Input};
use crate::data::error::diagnostic::Place;
use crate::frontends::editing::vocabulary::Vocabulary;
use crate::host::files::MemoryFiles;
use crate::host::{Console, Host, Names, Stopper, SystemClock, platform};
use crate::runtime::Options;
use crate::session::AfterError;
use crate::session::observer::{FailedCall, Observer, Position};
use crate::teaching::course;
use crate::teaching::course::events::Audience;
use crate::teaching::edition::contents::Contents;

const TIME_TO_CATCH_UP: Duration = Duration::from_millis(10);

type Origin = Arc<Mutex<Option<Place>>>;

/// Returns when the program exits.
pub fn run() {
    let (files, origin) = (Rc::new(MemoryFiles::default()), Origin::default());
    let mut console = Page::default();
    (console.files, console.origin) = (Rc::clone(&files), Arc::clone(&origin));
    let (clock, stopper) = (Box::new(SystemClock::default()), Stopper::default());
    platform::stop_when_pressed(stopper.clone());
    let host = Host { console: Box::new(console), files, clock, stopper };
    let options = Options {
        warns_of_clashes: true,
        has_debugger: true,
        keeps_journal: true,
        ..Options::default()
    };
    let mut session = course::session(options, host, true).with_observer(Watcher(origin));
    session.part::<Audience>().0.get_or_init(|| |event| channel::send(Event::Game(event)));
    session.review_loads();
    session.set_load_verbose(true);
    // However it ends, the files that are open are saved, and the page starts another.
    let _ = session.repl(AfterError::GoOn);
    let _ = session.finish();
}

#[derive(Default)]
struct Page {
    files: Rc<MemoryFiles>,
    /// The files as the page has them.
    shared: BTreeMap<String, Vec<u8>>,
    vocabulary: Vocabulary,
    origin: Origin,
    expects_form: bool,
}

impl Page {
    fn print(text: &str, is_error: bool) -> io::Result<()> {
        if channel::print(text, is_error) {
            platform::rest(TIME_TO_CATCH_UP);
        }
        Ok(())
    }

    fn send_changes(&mut self) {
        let now = self.files.all();
        let written = now.iter().filter(|(name, bytes)| self.shared.get(*name) != Some(bytes));
        let written = written.map(|(name, bytes)| (name.clone(), Some(Contents::exactly(bytes))));
        let removed = self.shared.keys().filter(|name| !now.contains_key(*name));
        let changes: Changes = written.chain(removed.map(|name| (name.clone(), None))).collect();
        if !changes.is_empty() {
            channel::send(Event::Changes(changes));
        }
        self.shared = now;
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.send_changes();
    }
}

impl Console for Page {
    fn write(&mut self, text: &str) -> io::Result<()> {
        Page::print(text, false)
    }

    fn write_error(&mut self, text: &str) -> io::Result<()> {
        Page::print(text, true)
    }

    /// The worker sends on what it holds at every pause.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        self.send_changes();
        channel::send(Event::Waiting { is_for_form: self.expects_form });
        let input: Input = channel::receive().ok_or(io::ErrorKind::Interrupted)?;
        if !input.changes.is_empty() {
            for (name, contents) in input.changes {
                self.files.set(&name, contents.map(Contents::into_bytes));
            }
            self.shared = self.files.all();
        }
        if let Some(origin) = input.origin {
            *self.origin.lock().expect("there is one thread") = Some(origin);
        }
        Ok(input.line.map(|line| line + "\n"))
    }

    fn expect_form(&mut self, is_form: bool) {
        self.expects_form = is_form;
    }

    fn offer_names(&mut self, names: Names) {
        if names != *self.vocabulary.0 {
            self.vocabulary = Vocabulary(Arc::new(names));
            let with_usage = |name: &String| (name.clone(), self.vocabulary.usage(name));
            channel::send(Event::Names(self.vocabulary.0.keys().map(with_usage).collect()));
        }
    }

    fn echoes_input(&self) -> bool {
        true
    }

    fn is_terminal(&self) -> bool {
        true
    }
}

struct Watcher(Origin);

impl Observer for Watcher {
    fn show_opening(&self, text: &str) {
        channel::send(Event::Opening(text.into()));
    }

    fn show_report(&self, text: &str, calls: Vec<FailedCall>) {
        channel::send(Event::Report { text: text.into(), calls });
    }

    fn note_prompt(&self, Position { is_at_top, is_new_stop, stopped_at, can_step }: Position) {
        self.take_origin();
        channel::send(Event::Prompt { is_at_top, is_new_stop, stopped_at, can_step });
    }

    fn take_origin(&self) -> Option<Place> {
        self.0.lock().expect("there is one thread").take()
    }
}
