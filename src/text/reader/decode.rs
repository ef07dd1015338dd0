//! From the bytes of a file, however it was saved, to text with plain newlines.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is {kind}, not plain text; copy the code into a text editor and save it from there")]
pub struct DecodeError {
    kind: &'static str,
}

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "a Rich Text (RTF) document"),
    (b"PK\x03\x04", "a Word document or another zip archive"),
    (b"\xD0\xCF\x11\xE0", "a Word document"),
    (b"\x89PNG", "a PNG picture"),
    (b"\xFF\xD8\xFF", "a JPEG picture"),
    (b"\x7FELF", "a compiled program"),
];

pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let start = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(DecodeError { kind });
    }
    let (encoding, mark) = encoding_and_mark(bytes);
    let body = &bytes[mark..];
    let text = if encoding == UTF_8 {
        mixed_text(body)
    } else {
        encoding.decode_without_bom_handling(body).0.into_owned()
    };
    let text = if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    };
    // DOS editors end a file with Ctrl-Z.
    Ok(match text.trim_end().strip_suffix('\x1A') {
        Some(before) => before.trim_end_matches('\x1A').to_owned(),
        None => text,
    })
}

/// The same file, with other white space at the start of some lines. Each change is a line's
/// number in the decoded text, how many ASCII characters go, and how many spaces come.
pub fn with_margins(bytes: &[u8], changes: impl Iterator<Item = (usize, usize, usize)>) -> Vec<u8> {
    let (encoding, mark) = encoding_and_mark(bytes);
    let encode = |ascii: &str| -> Vec<u8> {
        match encoding {
            _ if encoding == UTF_16LE => ascii.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => ascii.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => ascii.into(),
        }
    };
    let (space, line_ends) = (encode(" "), ["\r\r\r\n", "\r\r\n", "\r\n", "\r", "\n"].map(encode));
    let (mut changed, mut rest, mut line) = (bytes[..mark].to_vec(), &bytes[mark..], 1);
    for (number, old_length, spaces) in changes {
        while line < number && rest.len() >= space.len() {
            let line_end = line_ends.iter().find(|end| rest.starts_with(end));
            let (kept, after) = rest.split_at(line_end.unwrap_or(&space).len());
            changed.extend(kept);
            (rest, line) = (after, line + usize::from(line_end.is_some()));
        }
        changed.extend(space.repeat(spaces));
        rest = rest.get(old_length * space.len()..).unwrap_or_default();
    }
    [&changed, rest].concat()
}

fn encoding_and_mark(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0))
}

/// Code is mostly ASCII, so in UTF-16 with no mark most second bytes are zero.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(512)];
    let mostly_zero = |first| {
        sample.iter().skip(first).step_by(2).filter(|byte| **byte == 0).count() * 4 > sample.len()
    };
    match (mostly_zero(0), mostly_zero(1)) {
        (true, false) => UTF_16BE,
        (false, true) => UTF_16LE,
        _ => UTF_8,
    }
}

/// UTF-8 where it is valid and Windows-1252 where it is not, since pasting can mix the two.
fn mixed_text(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let line = |line| {
        str::from_utf8(line)
            .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(line).0, Into::into)
    };
    bytes.split_inclusive(|byte| *byte == b'\n').map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "(print \"café\")\n(print 2)\n";

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let little: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let saved = [
            TEXT.replace('\n', "\r\n").into_bytes(),
            TEXT.replace('\n', "\r").into_bytes(),
            format!("\u{FEFF}{TEXT}").into_bytes(),
            format!("{TEXT}\x1A").into_bytes(),
            WINDOWS_1252.encode(TEXT).0.into_owned(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
            little,
            big,
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes).as_deref(), Ok(TEXT), "{bytes:?}");
        }
    }

    #[test]
    fn documents_are_refused_as_what_they_are() {
        for (bytes, word) in
            [(&b"%PDF-1.4"[..], "PDF"), (b"{\\rtf1", "RTF"), (b"PK\x03\x04", "Word")]
        {
            assert!(decode(bytes).unwrap_err().to_string().contains(word));
        }
    }
}
