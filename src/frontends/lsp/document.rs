//! One file's text, and places in it as the protocol counts them: from 0, and in UTF-16.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::data::error::diagnostic::Point;
use crate::frontends::editing::definitions::{Definition, definitions};
use crate::text::reader::scan::{self, Kind};

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Stretch {
    pub start: Position,
    pub end: Position,
}

pub struct Document {
    pub uri: String,
    /// One that has never been saved is given a name all the same.
    pub path: PathBuf,
    /// `None` unless it is open in the editor.
    pub version: Option<i64>,
    /// With plain newlines, as the reader will have it.
    pub text: String,
    pub has_crlf: bool,
    line_starts: Vec<usize>,
    definitions: OnceCell<Vec<Definition>>,
}

impl Document {
    pub fn new(uri: String, path: PathBuf, text: &str) -> Document {
        let has_crlf = text.contains("\r\n");
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        let (line_starts, definitions) = (line_starts.collect(), OnceCell::new());
        Document { uri, path, version: None, text, has_crlf, line_starts, definitions }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn definitions(&self) -> &[Definition] {
        self.definitions.get_or_init(|| definitions(&self.text).collect())
    }

    /// Without its newline. Past the last line, there is only the end of the text.
    pub fn line(&self, index: usize) -> Range<usize> {
        let start = self.line_starts.get(index).copied().unwrap_or(self.text.len());
        let next = self.line_starts.get(index.saturating_add(1));
        start..next.map_or(self.text.len(), |next| next - 1)
    }

    /// A position past the end of its line is at that end.
    pub fn offset(&self, position: Position) -> usize {
        let (line, mut units) = (self.line(position.line), 0);
        let found = self.text[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character
        });
        found.map_or(line.end, |(index, _)| line.start + index)
    }

    pub fn offset_of_point(&self, point: Point) -> usize {
        let line = self.line(point.line - 1);
        let found = self.text[line.clone()].char_indices().nth(point.column - 1);
        found.map_or(line.end, |(index, _)| line.start + index)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let character = self.text[self.line_starts[line]..offset].encode_utf16().count();
        Position { line, character }
    }

    pub fn stretch(&self, range: &Range<usize>) -> Stretch {
        Stretch { start: self.position(range.start), end: self.position(range.end) }
    }

    pub fn location(&self, range: &Range<usize>) -> Json {
        json!({ "uri": self.uri, "range": self.stretch(range) })
    }

    pub fn edit(&self, range: &Range<usize>, text: &str) -> Json {
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.into() };
        json!({ "range": self.stretch(range), "newText": text })
    }

    /// The atom that the cursor is in or beside.
    pub fn word_at(&self, cursor: usize) -> Option<Range<usize>> {
        let mut tokens = scan::tokens(&self.text, 0).take_while(|own| own.range.start <= cursor);
        Some(tokens.find(|own| own.kind == Kind::Atom && own.range.end >= cursor)?.range)
    }
}
