//! The characters of a text file, over its bytes.
//!
//! The reader wants text to look ahead in, while positions and writing go by bytes. So the text is
//! only a view of the channel's unread bytes, which are taken once the text for them has been read.

use std::borrow::Cow;
use std::io;
use std::rc::Rc;

use super::Buffer;
use super::channel::Channel;
use crate::text::charset::{BYTE_ORDER_MARK, Charset, LONGEST_CHARACTER};

/// What `:external-format` says.
#[derive(Clone, Copy)]
pub struct ExternalFormat {
    /// With none, a file is read in the character set that it seems to have, and written in UTF-8.
    pub charset: Option<Charset>,
    /// What is written for a newline. Any of the three line ends is read as one.
    pub line_end: &'static str,
    pub on_bad_input: ErrorAction,
    pub on_bad_output: ErrorAction,
}

/// What becomes of bytes that are no character, or of a character that has no bytes.
#[derive(Clone, Copy, Default)]
pub enum ErrorAction {
    #[default]
    Error,
    Ignore,
    Replace(char),
}

impl ExternalFormat {
    pub fn of(charset: Option<Charset>) -> ExternalFormat {
        let action = ErrorAction::default();
        ExternalFormat { charset, line_end: "\n", on_bad_input: action, on_bad_output: action }
    }

    /// The bytes that are written for some text.
    pub fn encode<'a>(&self, text: &'a str) -> io::Result<Cow<'a, [u8]>> {
        let charset = self.charset.unwrap_or(Charset::UTF_8);
        if let Some(bytes) = charset.encode(text).filter(|_| self.line_end == "\n") {
            return Ok(bytes);
        }
        let encode = |character: char| Some(charset.encode(&character.to_string())?.into_owned());
        let mut bytes = Vec::new();
        for character in text.replace('\n', self.line_end).chars() {
            let encoded = encode(character).or_else(|| match self.on_bad_output {
                ErrorAction::Error => None,
                ErrorAction::Ignore => Some(Vec::new()),
                ErrorAction::Replace(other) => encode(other),
            });
            let lacking = || format!("the encoding {} has no {character:?}", charset.name());
            bytes.extend(encoded.ok_or_else(|| io::Error::other(lacking()))?);
        }
        Ok(bytes.into())
    }
}

pub struct Characters {
    pub format: ExternalFormat,
    /// The text for some of the channel's unread bytes.
    pub buffer: Buffer,
    /// Pairs of an offset in that text and the same place in those bytes, in order. Between them,
    /// the two go in step.
    anchors: Vec<(usize, usize)>,
    /// Whether the byte before those was a carriage return, which a line feed would belong to.
    follows_return: bool,
    /// Whether the text reaches the end of the file.
    pub is_complete: bool,
}

impl Characters {
    pub fn new(format: ExternalFormat) -> Characters {
        let (buffer, anchors) = Default::default();
        Characters { format, buffer, anchors, follows_return: false, is_complete: false }
    }

    /// How many of the channel's unread bytes stand for text that has been read.
    pub fn bytes_read(&self) -> usize {
        let offset = self.buffer.offset;
        // Bytes that give no text, such as a line feed after a return, go with the next character.
        let after = self.anchors.partition_point(|(text, _)| *text < offset);
        match (self.anchors.get(after), after.checked_sub(1)) {
            (Some(&(text, bytes)), _) if text == offset && offset > 0 => bytes,
            (_, Some(last)) => self.anchors[last].1 + (offset - self.anchors[last].0),
            (_, None) => offset,
        }
    }

    /// Takes the bytes that have been read from the channel, and forgets the text.
    pub fn settle(&mut self, channel: &mut Channel) {
        let count = self.bytes_read();
        if count > 0 {
            self.follows_return = self.ends_in_return(&channel.unread()[..count]);
            channel.take(count);
        }
        Rc::make_mut(&mut self.buffer.text).clear();
        self.buffer.offset = 0;
        self.anchors.clear();
        self.is_complete = false;
    }

    fn ends_in_return(&self, bytes: &[u8]) -> bool {
        let charset = self.format.charset.unwrap_or(Charset::UTF_8);
        charset.encode("\r").is_some_and(|carriage_return| bytes.ends_with(&carriage_return))
    }

    /// Moves to a position in bytes, which may be between the two parts of a line end.
    pub fn seek(&mut self, channel: &mut Channel, position: u64, can_read: bool) -> io::Result<()> {
        self.settle(channel);
        // The longest return is that of UTF-16.
        let before = if can_read { position.min(2) } else { 0 };
        channel.seek(position - before)?;
        if before > 0 {
            channel.fill()?;
        }
        let earlier = channel.unread().get(..before as usize);
        self.follows_return = earlier.is_some_and(|bytes| self.ends_in_return(bytes));
        match earlier {
            Some(bytes) => channel.take(bytes.len()),
            None => channel.seek(position)?,
        }
        Ok(())
    }

    pub fn write(&mut self, channel: &mut Channel, text: &str) -> io::Result<()> {
        self.settle(channel);
        self.follows_return = false;
        if self.format.charset == Some(Charset::MarkedUtf16) && channel.position() == 0 {
            channel.write(&self.format.encode(&BYTE_ORDER_MARK.to_string())?)?;
        }
        channel.write(&self.format.encode(text)?)
    }

    /// Makes the unread text longer, and returns false at the end of the file.
    pub fn extend(&mut self, channel: &mut Channel) -> io::Result<bool> {
        let unread = self.buffer.text.len() - self.buffer.offset;
        let mut is_at_end = false;
        loop {
            self.settle(channel);
            let bad_byte = self.decode(channel, is_at_end);
            if self.buffer.text.len() > unread {
                return Ok(true);
            } else if let Some(index) = bad_byte {
                return Err(self.refuse(channel, index));
            } else if is_at_end {
                self.is_complete = true;
                return Ok(false);
            }
            is_at_end = !channel.fill()?;
        }
    }

    /// The error for one of the unread bytes. Reading goes on after it, if it is the next.
    fn refuse(&mut self, channel: &mut Channel, index: usize) -> io::Error {
        let (byte, position) = (channel.unread()[index], channel.position() + index as u64);
        if self.buffer.text.is_empty() {
            self.anchors.clear();
            channel.take(index + 1);
        }
        let charset = self.format.charset.unwrap_or(Charset::UTF_8).name();
        io::Error::other(format!(
            "the byte #x{byte:02X} at position {position} is not in the encoding {charset}; \
             name the right one with :external-format"
        ))
    }

    /// Settles the character set if the bytes now need one. Returns the length of any mark.
    fn choose_charset(&mut self, channel: &Channel, is_at_end: bool) -> usize {
        let bytes = channel.unread();
        let mark = Charset::of_mark(bytes).filter(|_| channel.position() == 0);
        match (mark, self.format.charset) {
            (Some((marked, _)), None | Some(Charset::MarkedUtf16)) => {
                self.format.charset = Some(marked)
            }
            (None, None) if !bytes.is_ascii() => {
                // A short block is the last, unless it comes from a pipe.
                let is_whole = is_at_end || bytes.last().is_some_and(u8::is_ascii);
                self.format.charset = Some(Charset::guess(bytes, is_whole));
            }
            _ => {}
        }
        mark.filter(|(marked, _)| Some(*marked) == self.format.charset)
            .map_or(0, |(_, length)| length)
    }

    /// Fills the empty text from the unread bytes. It stops before a character that is not all
    /// there yet, or at a byte that is no character, whose index it returns.
    fn decode(&mut self, channel: &Channel, is_at_end: bool) -> Option<usize> {
        let mut index = self.choose_charset(channel, is_at_end);
        let (bytes, charset) = (channel.unread(), self.format.charset.unwrap_or(Charset::UTF_8));
        let text = Rc::make_mut(&mut self.buffer.text);
        let mut follows_return = self.follows_return;
        self.anchors.push((0, index));
        while index < bytes.len() {
            let rest = &bytes[index..];
            if charset.extends_ascii() && !follows_return {
                let plain =
                    rest.iter().take_while(|byte| byte.is_ascii() && **byte != b'\r').count();
                if plain > 0 {
                    text.push_str(&charset.decode(&rest[..plain]).0);
                    index += plain;
                    continue;
                }
            }
            let (character, length) =
                match (first_character(charset, rest), self.format.on_bad_input) {
                    (Some(found), _) => found,
                    _ if rest.len() < LONGEST_CHARACTER && !is_at_end => break,
                    (None, ErrorAction::Error) => return Some(index),
                    (None, ErrorAction::Ignore) => ("".into(), 1),
                    (None, ErrorAction::Replace(other)) => (other.to_string().into(), 1),
                };
            match &*character {
                "\n" if follows_return => {}
                "\r" => text.push('\n'),
                other => text.push_str(other),
            }
            follows_return = character == "\r";
            index += length;
            self.anchors.push((text.len(), index));
        }
        None
    }
}

/// The first character of some bytes, and how many it takes.
fn first_character(charset: Charset, bytes: &[u8]) -> Option<(Cow<'_, str>, usize)> {
    (1..=bytes.len().min(LONGEST_CHARACTER)).find_map(|length| {
        let (text, has_errors) = charset.decode(&bytes[..length]);
        (!has_errors).then_some((text, length))
    })
}
