//! The console of a user at a terminal, whose typing goes through the line editor.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use super::{Editor, Vocabulary};
use crate::frontends::cli::console::Stdio;
use crate::host::{Console, Names};
use crate::text::streams::column_after;

/// More than fits on one row of any terminal.
const LONGEST_PROMPT: usize = 2000;

pub struct Screen {
    output: Stdio,
    editor: Editor,
    vocabulary: Vocabulary,
    /// The unfinished line of output. The editor draws it again as its prompt.
    line: String,
    /// The REPL's prompt, while it is a form that is wanted.
    form_prompt: Option<String>,
    /// The lines that are left of what was typed or pasted last.
    waiting: VecDeque<String>,
}

impl Screen {
    /// Gives `output` back if it is no terminal that the editor can draw on.
    pub fn or_plain(output: Stdio) -> Box<dyn Console> {
        let can_draw = output.is_terminal() && output.is_unicode() && !output.is_in_emacs();
        match can_draw.then(|| Editor::new(output.wants_colour())) {
            Some(Ok(editor)) => Box::new(Screen {
                output,
                editor,
                vocabulary: Vocabulary::default(),
                line: String::new(),
                form_prompt: None,
                waiting: VecDeque::new(),
            }),
            _ => Box::new(output),
        }
    }

    fn note(&mut self, text: &str) {
        if let Some((_, last)) = text.rsplit_once(['\n', '\r']) {
            self.line = last.to_owned();
        } else if !text.starts_with('\x1b') && self.line.len() < LONGEST_PROMPT {
            self.line.push_str(text);
        }
    }

    /// A pasted form is on the screen already, so its prompt is taken away. A pasted
    /// answer is shown after its question.
    fn show_pasted(&mut self, line: &str) -> io::Result<()> {
        match self.form_prompt {
            Some(_) => self.write(&format!("\r{}\r", " ".repeat(self.line.len()))),
            None => self.write(line),
        }
    }

    fn edit(&mut self) -> io::Result<Option<String>> {
        // The editor can redraw only the last row.
        if self.editor.columns().is_some_and(|columns| column_after(0, &self.line) >= columns) {
            self.write("\n")?;
        }
        let question = std::mem::take(&mut self.line);
        match &self.form_prompt {
            Some(prompt) => self.editor.read_forms(prompt, self.vocabulary.clone()),
            None => self.editor.read_answer(&question),
        }
    }
}

impl Console for Screen {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.note(text);
        self.output.write(text)
    }

    fn write_error(&mut self, text: &str) -> io::Result<()> {
        self.note(text);
        self.output.write_error(text)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        if let Some(line) = self.waiting.pop_front() {
            return self.show_pasted(&line).map(|()| Some(line));
        }
        let Some(text) = self.edit()? else { return Ok(None) };
        let text = text.strip_suffix('\n').unwrap_or(&text);
        self.waiting.extend(text.split('\n').map(|line| format!("{line}\n")));
        Ok(self.waiting.pop_front())
    }

    fn expect_form(&mut self, is_expected: bool) {
        self.form_prompt = is_expected.then(|| self.line.clone());
    }

    fn offer_names(&mut self, names: Names) {
        self.vocabulary = Vocabulary(Arc::new(names));
    }

    fn discard_input(&mut self) {
        self.waiting.clear();
    }

    fn echoes_input(&self) -> bool {
        true
    }

    fn is_terminal(&self) -> bool {
        true
    }

    fn wants_colour(&self) -> bool {
        self.output.wants_colour()
    }
}
