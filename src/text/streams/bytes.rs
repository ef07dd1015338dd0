//! Binary input and output. Each integer takes whole bytes, the lowest first.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};

use super::channel::Channel;
use super::{Direction, File, Kind, stream_error, working_end};
use crate::data::error::{Error, Result};
use crate::data::heap::Value;
use crate::data::number::Number;
use crate::runtime::Vm;

/// The integers that a binary file holds.
#[derive(Clone, Copy)]
pub struct ByteFormat {
    pub bits: usize,
    pub signed: bool,
}

impl ByteFormat {
    pub const WIDEST: usize = 1024;

    pub fn size(self) -> usize {
        self.bits.div_ceil(8)
    }

    pub fn type_name(self) -> &'static str {
        if self.signed { "SIGNED-BYTE" } else { "UNSIGNED-BYTE" }
    }

    pub fn specifier(self) -> String {
        format!("({} {})", self.type_name(), self.bits)
    }

    fn encode(self, value: Value) -> Option<Vec<u8>> {
        let Number::Integer(integer) = value.as_number()?.into_owned() else { return None };
        let is_negative = integer < IBig::ZERO;
        let magnitude = if is_negative { !&integer } else { integer.clone() };
        let fits = if self.signed {
            magnitude.bit_len() < self.bits
        } else {
            !is_negative && magnitude.bit_len() <= self.bits
        };
        let mut bytes = integer.to_le_bytes().into_vec();
        bytes.resize(self.size(), if is_negative { u8::MAX } else { 0 });
        fits.then_some(bytes)
    }

    fn decode(self, bytes: &[u8]) -> Number {
        Number::Integer(if self.signed {
            IBig::from_le_bytes(bytes)
        } else {
            UBig::from_le_bytes(bytes).into()
        })
    }
}

/// What a stream carries in one direction, or `None` for characters.
pub fn byte_format(vm: &Vm, stream: Value, direction: Direction) -> Result<Option<ByteFormat>> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, direction)?;
    let part = match &stream.kind {
        Kind::Echo { input, .. } => Some(*input),
        Kind::Concatenated(inputs) => inputs.borrow().last().copied(),
        Kind::Broadcast(outputs) => outputs.last().copied(),
        _ => None,
    };
    part.map_or(Ok(stream.file().and_then(File::byte_format)), |part| {
        byte_format(vm, part, direction)
    })
}

/// Reads ahead until there is a whole integer. Returns false at the end of the file.
fn fill(channel: &mut Channel, format: ByteFormat) -> std::io::Result<bool> {
    while channel.unread().len() < format.size() {
        if !channel.fill()? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a binary file has another integer. `None` for any other stream.
pub fn has_byte(vm: &Vm, stream: Value) -> Result<Option<bool>> {
    let stream = working_end(vm, stream, Direction::Input)?;
    let Some((file, format)) = stream.file().and_then(|file| Some((file, file.byte_format()?)))
    else {
        return Ok(None);
    };
    stream.checked(vm, file.with_channel(|channel| fill(channel, format))).map(Some)
}

pub fn read_byte(vm: &mut Vm, stream: Value) -> Result<Option<Value>> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, Direction::Input)?;
    match (&stream.kind, stream.file().and_then(File::byte_format)) {
        (Kind::File(file), Some(format)) => {
            let read = file.with_channel(|channel| {
                if !fill(channel, format)? {
                    return Ok(None);
                }
                let integer = format.decode(&channel.unread()[..format.size()]);
                channel.take(format.size());
                Ok(Some(integer))
            });
            Ok(stream.checked(vm, read)?.map(|integer| vm.number(integer)))
        }
        (Kind::Echo { input, output, .. }, _) => read_byte(vm, *input)?
            .map(|byte| write_byte(vm, *output, byte).map(|()| byte))
            .transpose(),
        (Kind::Concatenated(inputs), _) => loop {
            let Some(first) = inputs.borrow().last().copied() else { return Ok(None) };
            match read_byte(vm, first)? {
                None => inputs.borrow_mut().pop(),
                found => return Ok(found),
            };
        },
        _ => Err(stream_error(stream.value(), "holds characters, not bytes")),
    }
}

pub fn write_byte(vm: &mut Vm, stream: Value, byte: Value) -> Result<()> {
    vm.check_depth()?;
    let stream = working_end(vm, stream, Direction::Output)?;
    if let Kind::Broadcast(outputs) = &stream.kind {
        return outputs.iter().try_for_each(|output| write_byte(vm, *output, byte));
    }
    let Some((file, format)) = stream.file().and_then(|file| Some((file, file.byte_format()?)))
    else {
        return Err(stream_error(stream.value(), "holds characters, not bytes"));
    };
    let new = format
        .encode(byte)
        .ok_or_else(|| Error::wrong_type(byte, format.specifier().to_lowercase()))?;
    stream.checked(vm, file.with_channel(|channel| channel.write(&new)))
}
