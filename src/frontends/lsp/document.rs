//! One file's text, and places in it as the protocol counts them: from 0, and in UTF-16.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, TextEdit, Uri};

use crate::data::error::diagnostic::Point;
use crate::text::syntax::{self, Definition, DefinitionKind, SyntaxNode};

pub struct Document {
    pub uri: Uri,
    /// One that has never been saved is given a name all the same.
    pub path: PathBuf,
    /// `None` unless it is open in the editor.
    pub version: Option<i32>,
    /// Its text has plain newlines, as the reader will have it.
    pub root: SyntaxNode,
    pub has_crlf: bool,
    /// Whether we have had to guess its encoding, so that the editor may count columns otherwise.
    pub is_encoding_guessed: bool,
    line_starts: Vec<usize>,
    /// The end of each character that is not ASCII, and by how much the bytes up to there
    /// outnumber the UTF-16 units.
    surpluses: Vec<(usize, usize)>,
    definitions: OnceCell<Vec<Definition>>,
    loaded_names: OnceCell<Vec<String>>,
}

impl Document {
    pub fn new(uri: Uri, path: PathBuf, text: &str) -> Document {
        let plain = text.replace("\r\n", "\n").replace('\r', "\n");
        let later_lines = plain.match_indices('\n').map(|(newline, _)| newline + 1);
        let mut surplus = 0;
        let mut surpluses = Vec::new();
        for (offset, wide) in plain.char_indices().filter(|(_, character)| !character.is_ascii()) {
            surplus += wide.len_utf8() - wide.len_utf16();
            surpluses.push((offset + wide.len_utf8(), surplus));
        }
        Document {
            uri,
            path,
            version: None,
            root: syntax::parse(&plain),
            has_crlf: text.contains("\r\n"),
            is_encoding_guessed: false,
            line_starts: std::iter::once(0).chain(later_lines).collect(),
            surpluses,
            definitions: OnceCell::new(),
            loaded_names: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &str {
        self.root.text()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Those that are sure to be definitions, in the order written.
    pub fn definitions(&self) -> &[Definition] {
        self.definitions.get_or_init(|| {
            self.root.definitions().filter(|found| found.kind != DefinitionKind::Other).collect()
        })
    }

    pub fn loaded_names(&self) -> &[String] {
        self.loaded_names.get_or_init(|| self.root.loaded_names())
    }

    /// Without its newline. Past the last line, there is only the end of the text.
    pub fn line(&self, index: usize) -> Range<usize> {
        let start = self.line_starts.get(index).copied().unwrap_or(self.text().len());
        let next = self.line_starts.get(index + 1);
        start..next.map_or(self.text().len(), |next| next - 1)
    }

    /// A position past the end of its line is at that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line as usize);
        let mut units = 0;
        let found = self.text()[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        found.map_or(line.end, |(index, _)| line.start + index)
    }

    pub fn offset_of_point(&self, point: Point) -> usize {
        let line = self.line(point.line - 1);
        let found = self.text()[line.clone()].char_indices().nth(point.column - 1);
        found.map_or(line.end, |(index, _)| line.start + index)
    }

    fn units_before(&self, offset: usize) -> usize {
        let count = self.surpluses.partition_point(|(end, _)| *end <= offset);
        offset - self.surpluses[..count].last().map_or(0, |(_, surplus)| *surplus)
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let character = self.units_before(offset) - self.units_before(self.line_starts[line]);
        Position::new(line as u32, character as u32)
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub fn location(&self, bytes: &Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(bytes))
    }

    pub fn edit(&self, bytes: &Range<usize>, text: &str) -> TextEdit {
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.into() };
        TextEdit::new(self.range(bytes), text)
    }
}
