//! Character input: looking ahead, asking for more, and consuming.

use std::cell::{Cell, RefMut};
use std::ops::Range;
use std::rc::Rc;

use super::{Direction, File, Kind, Stream, stream_error, terminal, working_end, write};
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::runtime::Vm;

/// Text, of which what comes before `offset` has been read.
#[derive(Default)]
pub struct Buffer {
    pub text: Rc<String>,
    pub offset: usize,
    pub origin: Option<u32>,
    /// For part of a string, the index at which the part starts.
    pub first_index: usize,
    /// A Lisp string, and the indexes of its characters that are yet to be copied to `text`.
    /// Copying them only as they are needed keeps a walk along a long string linear.
    pub string: Cell<Value>,
    pub uncopied: Range<usize>,
}

/// How many characters of a string are copied at first.
const FIRST_COPY: usize = 128;

impl Buffer {
    /// Doubles the text. False if there is no more to copy.
    pub fn copy_more(&mut self) -> bool {
        let Some(characters) = self.string.get().as_string() else { return false };
        // The string may have been made shorter since the stream was opened.
        let end = self.uncopied.end.min(characters.len());
        let part = self.uncopied.start..end.min(self.uncopied.start + FIRST_COPY + self.text.len());
        let Some(copied) = characters.get(part.clone()) else { return false };
        Rc::make_mut(&mut self.text).extend(copied.iter().map(Cell::get));
        self.uncopied = part.end..end;
        !part.is_empty()
    }

    pub fn characters_read(&self) -> usize {
        self.text[..self.offset].chars().count()
    }
}

pub struct Lookahead {
    pub text: Rc<String>,
    pub offset: usize,
    pub origin: Option<u32>,
}

impl Lookahead {
    pub fn unread(&self) -> &str {
        &self.text[self.offset..]
    }
}

/// Moves a stream on a text to an offset in it, which may lie behind.
pub fn move_to(vm: &mut Vm, stream: Value, offset: usize) -> Result<()> {
    if let Kind::Text(buffer) = &working_end(vm, stream, Direction::Input)?.kind {
        buffer.borrow_mut().offset = offset;
    }
    Ok(())
}

/// The text of a stream that holds its own, as one that is made of others does not.
fn buffer_of(stream: &Stream) -> Option<RefMut<'_, Buffer>> {
    match &stream.kind {
        Kind::Terminal(buffer) | Kind::Text(buffer) => Some(buffer.borrow_mut()),
        Kind::File(file) => {
            Some(RefMut::map(file.characters()?.borrow_mut(), |characters| &mut characters.buffer))
        }
        _ => None,
    }
}

/// Whether a stream is known to have no more text than it has buffered.
fn is_complete(vm: &Vm, stream: Value) -> Result<bool> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, Direction::Input)?;
    match &stream.kind {
        Kind::Terminal(_) => Ok(false),
        Kind::Text(buffer) => Ok(buffer.borrow().uncopied.is_empty()),
        Kind::Echo { input, .. } => is_complete(vm, *input),
        Kind::Concatenated(parts) => parts
            .borrow()
            .iter()
            .try_fold(true, |so_far, part| Ok(so_far && is_complete(vm, *part)?)),
        _ => Ok(stream
            .file()
            .and_then(File::characters)
            .is_none_or(|text| text.borrow().is_complete)),
    }
}

/// What is buffered and unread. It never waits for input.
pub fn lookahead(vm: &mut Vm, stream: Value) -> Result<Lookahead> {
    let stream = working_end(vm, stream, Direction::Input)?;
    if let Some(Buffer { text, offset, origin, .. }) = buffer_of(&stream).as_deref() {
        return Ok(Lookahead { text: Rc::clone(text), offset: *offset, origin: *origin });
    }
    vm.check_depth()?;
    match &stream.kind {
        Kind::Echo { input, .. } => lookahead(vm, *input),
        Kind::Concatenated(streams) => {
            let mut text = String::new();
            for part in streams.borrow().iter().rev() {
                text += lookahead(vm, *part)?.unread();
                if !is_complete(vm, *part)? {
                    break;
                }
            }
            Ok(Lookahead { text: Rc::new(text), offset: 0, origin: None })
        }
        _ => Err(stream_error(stream.value(), "holds bytes, not characters")),
    }
}

/// Appends more to the unread text. Returns false at the end of input.
pub fn extend(vm: &mut Vm, stream: Value) -> Result<bool> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, Direction::Input)?;
    match &stream.kind {
        Kind::Terminal(buffer) => {
            // Ctrl-C throws away what has been typed of a form.
            let line = terminal::read_line(vm, &stream).inspect_err(|_| drop(buffer.take()))?;
            let Some(line) = line else { return Ok(false) };
            let Buffer { text, offset, .. } = &mut *buffer.borrow_mut();
            vm.reserve(text.len() + line.len(), 1)?;
            let text = Rc::make_mut(text);
            text.drain(..std::mem::take(offset));
            text.push_str(&line);
            Ok(true)
        }
        Kind::File(_) => {
            // An endless file can hold an endless token.
            let unread = lookahead(vm, stream.value())?.unread().len();
            vm.reserve(unread, 4)?;
            vm.poll()?;
            stream.with_characters(vm, |characters, channel| characters.extend(channel))
        }
        Kind::Text(buffer) => Ok(buffer.borrow_mut().copy_more()),
        Kind::Echo { input, .. } => extend(vm, *input),
        Kind::Concatenated(streams) => {
            let unread = lookahead(vm, stream.value())?.unread().len();
            for part in streams.borrow().iter().rev() {
                if extend(vm, *part)? {
                    return Ok(true);
                }
                // Finding the end of one part brings what the next has buffered into view.
                if lookahead(vm, stream.value())?.unread().len() > unread {
                    return Ok(true);
                }
            }
            Ok(false)
        }
        _ => Ok(false),
    }
}

/// Consumes this much of the unread text.
pub fn advance(vm: &mut Vm, stream: Value, mut bytes: usize) -> Result<()> {
    let stream = working_end(vm, stream, Direction::Input)?;
    if let Some(mut buffer) = buffer_of(&stream) {
        buffer.offset = (buffer.offset + bytes).min(buffer.text.len());
    }
    match &stream.kind {
        Kind::Echo { input, output, echoed } => {
            let ahead = lookahead(vm, *input)?;
            advance(vm, *input, bytes)?;
            let already = echoed.replace(echoed.get().saturating_sub(bytes));
            write(vm, *output, ahead.unread().get(already..bytes).unwrap_or_default())?;
        }
        Kind::Concatenated(streams) => loop {
            let Some(first) = streams.borrow().last().copied() else { break };
            let share = lookahead(vm, first)?.unread().len().min(bytes);
            advance(vm, first, share)?;
            bytes -= share;
            if bytes == 0 {
                break;
            }
            streams.borrow_mut().pop();
        },
        _ => {}
    }
    Ok(())
}

/// The next character, which stays unread. It waits for one if it must.
pub fn peek_char(vm: &mut Vm, stream: Value) -> Result<Option<char>> {
    if let Kind::Concatenated(streams) = &working_end(vm, stream, Direction::Input)?.kind {
        vm.check_depth()?;
        loop {
            let Some(first) = streams.borrow().last().copied() else { return Ok(None) };
            match peek_char(vm, first)? {
                None => streams.borrow_mut().pop(),
                found => return Ok(found),
            };
        }
    }
    loop {
        let next = lookahead(vm, stream)?.unread().chars().next();
        if next.is_some() || !extend(vm, stream)? {
            return Ok(next);
        }
    }
}

pub fn read_char(vm: &mut Vm, stream: Value) -> Result<Option<char>> {
    let Some(character) = peek_char(vm, stream)? else { return Ok(None) };
    advance(vm, stream, character.len_utf8())?;
    Ok(Some(character))
}

pub fn unread_char(vm: &mut Vm, stream: Value, character: char) -> Result<()> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, Direction::Input)?;
    if let Some(mut buffer) = buffer_of(&stream)
        && buffer.text[..buffer.offset].ends_with(character)
    {
        buffer.offset -= character.len_utf8();
        return Ok(());
    }
    match &stream.kind {
        Kind::Echo { input, echoed, .. } => {
            unread_char(vm, *input, character)?;
            echoed.set(echoed.get() + character.len_utf8());
            return Ok(());
        }
        Kind::Concatenated(streams) => {
            if let Some(first) = streams.borrow().last() {
                return unread_char(vm, *first, character);
            }
        }
        _ => {}
    }
    Err(stream_error(stream.value(), "did not give that character last"))
}

/// The next line without its newline, and whether the input ended before one.
pub fn read_line(vm: &mut Vm, stream: Value) -> Result<Option<(String, bool)>> {
    let mut line = String::new();
    while peek_char(vm, stream)?.is_some() {
        let ahead = lookahead(vm, stream)?;
        let unread = ahead.unread();
        let newline = unread.find('\n');
        vm.reserve(line.len(), size_of::<char>())?;
        line += &unread[..newline.unwrap_or(unread.len())];
        advance(vm, stream, newline.map_or(unread.len(), |index| index + 1))?;
        if newline.is_some() {
            return Ok(Some((line, false)));
        }
    }
    Ok((!line.is_empty()).then_some((line, true)))
}

/// Drops the rest of a line that was typed at the console.
pub fn clear_input(vm: &mut Vm, stream: Value) -> Result<()> {
    if let Kind::Terminal(buffer) = &working_end(vm, stream, Direction::Input)?.kind
        && vm.host.console.echoes_input()
    {
        buffer.take();
        vm.host.console.discard_input();
    }
    Ok(())
}
