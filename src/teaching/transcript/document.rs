//! A file of transcripts: reading it, and replacing it in one step.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::markdown::{Block, transcript_blocks};
use super::parse::{Comment, Example, Transcript, UnclosedForm, parse};
use crate::host::replace_file;
use crate::text::reader::decode::{DecodeError, decode};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    #[error("{}: {}", .0.display(), .1)]
    NotText(PathBuf, DecodeError),
    #[error("{}:{}: {}", .0.display(), .1.line, .1)]
    Unclosed(PathBuf, UnclosedForm),
}

/// A `.transcript` file, which is one transcript, or a Markdown file, which has one per block.
pub struct Document {
    pub path: PathBuf,
    pub transcripts: Vec<Transcript>,
    lines: Vec<String>,
    blocks: Vec<Block>,
    has_byte_order_mark: bool,
    line_end: &'static str,
}

pub fn is_markdown(path: &Path) -> bool {
    has_extension(path, "md") || has_extension(path, "markdown")
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

impl Document {
    pub fn read(path: &Path) -> Result<Document, DocumentError> {
        let bytes = fs::read(path).map_err(|error| DocumentError::Io(path.into(), error))?;
        Document::from_bytes(path, &bytes)
    }

    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Document, DocumentError> {
        let text = decode(bytes).map_err(|error| DocumentError::NotText(path.into(), error))?;
        let blocks = match is_markdown(path) {
            true => transcript_blocks(&text),
            false => vec![Block { offset: 0, text: text.to_string(), margin: String::new() }],
        };
        let parse_block = |block: &Block| {
            parse(&block.text.lines().collect::<Vec<_>>(), block.offset)
                .map_err(|error| DocumentError::Unclosed(path.into(), error))
        };
        Ok(Document {
            path: path.into(),
            transcripts: blocks.iter().map(parse_block).collect::<Result<_, _>>()?,
            lines: text.lines().map(str::to_owned).collect(),
            blocks,
            has_byte_order_mark: bytes.starts_with(BYTE_ORDER_MARK.as_bytes()),
            line_end: if bytes.contains(&b'\r') { "\r\n" } else { "\n" },
        })
    }

    /// The lines of its transcripts, each with its number in the file.
    pub fn numbered_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.blocks.iter().flat_map(|block| (block.offset + 1..).zip(block.text.lines()))
    }

    pub fn comments(&self) -> impl Iterator<Item = &Comment> {
        self.transcripts.iter().flat_map(|transcript| &transcript.comments)
    }

    /// Gives each of these examples, which are in the file's order, new expected lines.
    pub fn rewrite(&self, changes: &[(&Example, Vec<String>)]) -> Result<(), DocumentError> {
        let mut lines = self.lines.clone();
        for (example, expected) in changes.iter().rev() {
            let block =
                self.blocks.iter().find(|block| block.lines().contains(&(example.line - 1)));
            let margin = block.map_or("", |block| &block.margin);
            let with_margin = |line: &String| match line.is_empty() {
                true => margin.trim_end().to_owned(),
                false => format!("{margin}{line}"),
            };
            let start = example.expected_offset;
            lines.splice(start..start + example.expected.len(), expected.iter().map(with_margin));
        }
        let start = if self.has_byte_order_mark { BYTE_ORDER_MARK } else { "" };
        let text = [start, &lines.join(self.line_end), self.line_end].concat();
        replace_file(&self.path, text.as_bytes())
            .map_err(|error| DocumentError::Io(self.path.clone(), error))
    }
}
