//! The line editor: rustyline, taught about Lisp.
//!
//! It edits a whole form at a time, however many lines that takes. When a program
//! asks for input it is a plain editor of one line.

mod colour;
mod keys;
mod screen;

use std::borrow::Cow;
use std::cell::Cell;
use std::io;
use std::path::PathBuf;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{ColorMode, CompletionType, Config, Context, Event, EventHandler, Helper};

use crate::frontends::editing::vocabulary::Vocabulary;
use crate::frontends::editing::{completion, cursor::operators};
use crate::host::SystemFiles;
use crate::text::streams::column_after;
use keys::Keys;
pub use screen::Screen;

const HISTORY_FILE: &str = ".courselisp_history";
const HISTORY_LENGTH: usize = 1000;

struct Editor {
    editor: rustyline::Editor<Assistant, FileHistory>,
    keys: Keys,
    history_file: Option<PathBuf>,
}

impl Editor {
    fn new(wants_colour: bool) -> rustyline::Result<Editor> {
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .color_mode(if wants_colour { ColorMode::Enabled } else { ColorMode::Disabled })
            .max_history_size(HISTORY_LENGTH)?
            .build();
        let (mut editor, keys) = (rustyline::Editor::with_config(config)?, Keys::default());
        editor.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(keys.clone())));
        let history_file = std::env::home_dir().map(|home| home.join(HISTORY_FILE));
        if let Some(file) = &history_file {
            // There is none at the first start, and the editor works without one.
            let _ = editor.load_history(file);
        }
        Ok(Editor { editor, keys, history_file })
    }

    /// Lets the user type one or more whole forms.
    fn read_forms(&mut self, prompt: &str, vocabulary: Vocabulary) -> io::Result<Option<String>> {
        self.keys.expect_form(column_after(0, prompt), vocabulary.clone());
        self.editor.set_helper(Some(Assistant { vocabulary, shows_pair: Cell::new(true) }));
        let text = self.read(prompt)?;
        if let Some(text) = text.as_ref().filter(|text| !text.trim().is_empty()) {
            let _ = self.editor.add_history_entry(text.trim_end());
            let _ = self.history_file.as_ref().map(|file| self.editor.append_history(file));
        }
        Ok(text)
    }

    /// Lets the user answer a program. `prompt` is the line that the program has begun.
    fn read_answer(&mut self, prompt: &str) -> io::Result<Option<String>> {
        self.keys.expect_answer();
        self.editor.set_helper(None);
        self.read(prompt)
    }

    fn columns(&mut self) -> Option<usize> {
        self.editor.dimensions().map(|(columns, _)| columns.into())
    }

    fn read(&mut self, prompt: &str) -> io::Result<Option<String>> {
        match self.editor.readline(prompt) {
            Ok(text) => Ok(Some(text)),
            Err(ReadlineError::Eof) => Ok(None),
            Err(ReadlineError::Interrupted) => Err(io::ErrorKind::Interrupted.into()),
            // Bytes that are not UTF-8 spoil the line, but must not end the session.
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Err(io::ErrorKind::Interrupted.into())
            }
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

/// Completes, hints and colours.
struct Assistant {
    vocabulary: Vocabulary,
    /// False for the last drawing of a form, which stays on the screen.
    shows_pair: Cell<bool>,
}

impl Helper for Assistant {}

impl Validator for Assistant {}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        text: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(completion::candidates(&text[..cursor], &self.vocabulary, &SystemFiles))
    }
}

/// A hint that is only there to be read: the right arrow does not insert it.
struct Reminder(String);

impl Hint for Reminder {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Reminder;

    fn hint(&self, text: &str, cursor: usize, _: &Context) -> Option<Reminder> {
        let call =
            operators(&text[..cursor]).find_map(|operator| self.vocabulary.usage(operator))?;
        // After a full row, the editor counts one more row than a newline alone would make.
        Some(Reminder(format!(" \n; {call}")))
    }
}

impl Highlighter for Assistant {
    fn highlight<'t>(&self, text: &'t str, cursor: usize) -> Cow<'t, str> {
        let cursor = Some(cursor).filter(|_| self.shows_pair.get());
        colour::highlighted(text, cursor, |name| self.vocabulary.usage(name).is_some()).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        colour::styled(hint, colour::FAINT).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.shows_pair.set(kind != CmdKind::ForcedRefresh);
        true
    }
}
