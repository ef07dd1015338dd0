//! What Enter and Tab do while a form is being typed.
//!
//! A terminal that does not bracket a paste sends it as keys, and only their speed tells a tab in
//! pasted code from a wish for completion. A slow link hands over typed keys at that speed too, so
//! a hasty tab still completes a word that has one completion, until the next key shows otherwise.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustyline::{
    Cmd, ConditionalEventHandler, Event, EventContext, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use crate::analysis::indent;
use crate::frontends::editing::vocabulary::Vocabulary;
use crate::frontends::editing::{completion, cursor};
use crate::host::SystemFiles;

/// Nobody types two keys in less.
const HASTY: Duration = Duration::from_millis(20);
const TAB: &str = "  ";

struct Typing {
    /// The column at which the form's first line starts.
    margin: usize,
    vocabulary: Vocabulary,
    last_key: Option<Instant>,
    /// Whether the last key was a hasty tab that completed a word.
    has_completed: bool,
    /// What goes in with the next key, because one key can make only one change.
    held: String,
}

/// It leaves every key alone while a program is being answered.
#[derive(Clone, Default)]
pub struct Keys(Arc<Mutex<Option<Typing>>>);

impl Keys {
    pub fn expect_form(&self, margin: usize, vocabulary: Vocabulary) {
        self.set(Some(Typing {
            margin,
            vocabulary,
            last_key: None,
            has_completed: false,
            held: String::new(),
        }));
    }

    pub fn expect_answer(&self) {
        self.set(None);
    }

    fn set(&self, typing: Option<Typing>) {
        if let Ok(mut shared) = self.0.lock() {
            *shared = typing;
        }
    }
}

impl ConditionalEventHandler for Keys {
    fn handle(
        &self,
        event: &Event,
        _: RepeatCount,
        _: bool,
        context: &EventContext,
    ) -> Option<Cmd> {
        self.0.lock().ok()?.as_mut()?.press(*event.get(0)?, context.line(), context.pos())
    }
}

impl Typing {
    fn press(&mut self, key: KeyEvent, text: &str, cursor: usize) -> Option<Cmd> {
        let is_hasty =
            self.last_key.replace(Instant::now()).is_some_and(|last| last.elapsed() < HASTY);
        let held = std::mem::take(&mut self.held);
        let was_pasted_tab = std::mem::take(&mut self.has_completed)
            && is_hasty
            && !matches!(key.0, KeyCode::Char(' ' | ')'));
        let before = text[..cursor].to_owned() + &held;
        let typed = match key {
            KeyEvent(KeyCode::Enter, Modifiers::NONE)
            | KeyEvent(KeyCode::Char('J'), Modifiers::CTRL)
                if held.is_empty() && cursor::is_whole(text) =>
            {
                return Some(Cmd::AcceptLine);
            }
            // On Windows every paste comes as keys, and brings its own indentation.
            KeyEvent(KeyCode::Enter, _) if cfg!(windows) && is_hasty => "\n".to_owned(),
            KeyEvent(KeyCode::Enter, _) | KeyEvent(KeyCode::Char('J'), Modifiers::CTRL) => {
                format!("\n{}", " ".repeat(indent::after(&before, self.margin)))
            }
            KeyEvent(KeyCode::Tab, Modifiers::NONE) if was_pasted_tab => TAB.to_owned(),
            KeyEvent(KeyCode::Tab, Modifiers::NONE) => self.tab(&before, is_hasty)?,
            KeyEvent(KeyCode::Char(character), Modifiers::NONE) => character.to_string(),
            _ => return None,
        };
        if was_pasted_tab && !typed.starts_with('\n') {
            self.held = format!("{TAB}{typed}");
            return Some(Cmd::Undo(1));
        }
        let is_ordinary =
            held.is_empty() && matches!(key, KeyEvent(KeyCode::Char(_), Modifiers::NONE));
        (!is_ordinary).then(|| Cmd::Insert(1, held + &typed))
    }

    /// What a tab puts in. `None` leaves it to the editor's own completion.
    fn tab(&mut self, before: &str, is_hasty: bool) -> Option<String> {
        if before.chars().next_back().is_none_or(char::is_whitespace) {
            return Some(TAB.to_owned());
        }
        if !is_hasty {
            return None;
        }
        let (start, candidates) = completion::candidates(before, &self.vocabulary, &SystemFiles);
        let is_in_string = cursor::ends_in_text(before);
        let rest = match &candidates[..] {
            [only] => only.get(before.len() - start..).filter(|rest| !rest.is_empty()),
            _ => None,
        };
        self.has_completed = rest.is_some() && !is_in_string;
        Some(rest.unwrap_or(if is_in_string { "\t" } else { TAB }).to_owned())
    }
}
