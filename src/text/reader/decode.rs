//! From the bytes of a source file or a transcript, however it was saved, to plain text.

use crate::text::charset::{self, Charset, Decoded};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is {0}, not plain text; copy the code into a text editor and save it from there")]
    NotText(&'static str),
    #[error("line {line} is not in the encoding {charset}")]
    WrongEncoding { line: usize, charset: String },
    #[error(
        "it has zero bytes among its letters, as UTF-16 without a byte-order mark has; \
         save it as UTF-8"
    )]
    Unmarked,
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

/// The text of a file whose encoding nobody has named.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    decode_as(bytes, None)
}

/// The text of a file, with a newline for each of its line ends.
pub fn decode_as(bytes: &[u8], named: Option<Charset>) -> Result<String, DecodeError> {
    let start = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(DecodeError::NotText(kind));
    }
    let Decoded { text, charset, has_errors } = charset::decode(bytes, named);
    if has_errors {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        return Err(DecodeError::WrongEncoding { line, charset: charset.name() });
    }
    if text.chars().take(2).any(|character| character == '\0') {
        return Err(DecodeError::Unmarked);
    }
    let text = if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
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
    // Without a mark the file extends ASCII, and no line end can be a part of another character.
    let (charset, mark) = Charset::of_mark(bytes).unwrap_or((Charset::UTF_8, 0));
    let encode = |ascii| charset.encode(ascii).unwrap_or_default().into_owned();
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
            encoding_rs::WINDOWS_1252.encode(TEXT).0.into_owned(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes).as_deref(), Ok(TEXT), "{bytes:?}");
        }
    }

    #[test]
    fn a_code_page_is_recognised_or_can_be_named() {
        let russian = ";; Найти все ходы, которые может сделать игрок\n(print 1)\n";
        let bytes = encoding_rs::WINDOWS_1251.encode(russian).0;
        assert_eq!(decode(&bytes).as_deref(), Ok(russian));
        assert_eq!(decode_as(b"\xE9", Charset::named("cp1251")).as_deref(), Ok("й"));
        let wrong = decode_as(b"1\n\xE9\n", Some(Charset::UTF_8)).unwrap_err();
        assert_eq!(wrong.to_string(), "line 2 is not in the encoding UTF-8");
    }

    #[test]
    fn documents_are_refused_as_what_they_are() {
        for (bytes, word) in [
            (&b"%PDF-1.4"[..], "PDF"),
            (b"{\\rtf1", "RTF"),
            (b"PK\x03\x04", "Word"),
            (b"(\0a\0", "UTF-16"),
        ] {
            assert!(decode(bytes).unwrap_err().to_string().contains(word));
        }
    }
}
