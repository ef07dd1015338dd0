//! Between bytes and characters. Every file, sheet and name in an archive is decoded here.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub const BYTE_ORDER_MARK: char = '\u{feff}';
/// No character takes more bytes than this, in any character set.
pub const LONGEST_CHARACTER: usize = 4;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Charset {
    /// Each byte up to this one is the character with that code, as in ASCII and ISO-8859-1. The
    /// web's standard, which `encoding_rs` follows, takes both names for Windows-1252.
    UpTo(u8),
    /// UTF-16, whose byte order is given by a mark at the start of the file.
    MarkedUtf16,
    Standard(&'static Encoding),
}

/// Some bytes as text.
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub charset: Charset,
    /// Whether some bytes meant nothing in that character set. Each is now U+FFFD.
    pub has_errors: bool,
}

/// Decodes bytes in the character set that the user has named, or else in the likeliest one.
/// A byte-order mark overrules both, and is left out of the text.
pub fn decode(bytes: &[u8], named: Option<Charset>) -> Decoded<'_> {
    let (charset, mark) = Charset::of_mark(bytes)
        .unwrap_or_else(|| (named.unwrap_or_else(|| Charset::guess(bytes, true)), 0));
    let (text, has_errors) = charset.decode(&bytes[mark..]);
    Decoded { text, charset, has_errors }
}

impl Charset {
    pub const UTF_8: Charset = Charset::Standard(UTF_8);

    /// By any of CLISP's names or the web's, in any letter case. `None` if it is not supported.
    pub fn named(name: &str) -> Option<Charset> {
        let name = name.to_uppercase();
        let label = match name.as_str() {
            "ASCII" | "US-ASCII" => return Some(Charset::UpTo(0x7F)),
            "ISO-8859-1" | "LATIN-1" | "LATIN1" | "1:1" => return Some(Charset::UpTo(0xFF)),
            "UTF-16" => return Some(Charset::MarkedUtf16),
            "UCS-2" | "UNICODE-16" | "UNICODE-16-BIG-ENDIAN" => "UTF-16BE",
            "UNICODE-16-LITTLE-ENDIAN" => "UTF-16LE",
            "CP874" => "WINDOWS-874",
            "CP932" => "SHIFT_JIS",
            "CP936" | "EUC-CN" => "GBK",
            "CP949" => "EUC-KR",
            "CP950" => "BIG5",
            "MAC-ROMAN" => "MACINTOSH",
            "MAC-CYRILLIC" => "X-MAC-CYRILLIC",
            other => other,
        };
        // In ISO-2022-JP a byte's meaning depends on those before it, so a file has no positions.
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
        (encoding != encoding_rs::ISO_2022_JP).then_some(Charset::Standard(encoding))
    }

    pub fn name(self) -> String {
        match self {
            Charset::UpTo(0x7F) => "ASCII".into(),
            Charset::UpTo(_) => "ISO-8859-1".into(),
            Charset::MarkedUtf16 => "UTF-16".into(),
            Charset::Standard(encoding) => encoding.name().to_uppercase(),
        }
    }

    /// The likeliest character set of some text, or of its start unless it `is_whole`.
    pub fn guess(bytes: &[u8], is_whole: bool) -> Charset {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, is_whole);
        Charset::Standard(detector.guess(None, Utf8Detection::Allow))
    }

    /// What the byte-order mark at the start of `bytes` says, if there is one, and its length.
    pub fn of_mark(bytes: &[u8]) -> Option<(Charset, usize)> {
        Encoding::for_bom(bytes).map(|(encoding, length)| (Charset::Standard(encoding), length))
    }

    /// Whether each byte below 128 that starts a character is that character of ASCII.
    pub fn extends_ascii(self) -> bool {
        match self {
            Charset::UpTo(_) => true,
            Charset::MarkedUtf16 => false,
            Charset::Standard(encoding) => encoding.is_ascii_compatible(),
        }
    }

    /// Also says whether some bytes meant nothing. A byte-order mark is an ordinary character here.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        match self {
            Charset::UpTo(last) => {
                let character = |&byte: &u8| {
                    if byte <= last { char::from(byte) } else { char::REPLACEMENT_CHARACTER }
                };
                (bytes.iter().map(character).collect(), bytes.iter().any(|byte| *byte > last))
            }
            Charset::MarkedUtf16 => UTF_16LE.decode_without_bom_handling(bytes),
            Charset::Standard(encoding) => encoding.decode_without_bom_handling(bytes),
        }
    }

    /// `None` if the character set lacks one of the characters.
    pub fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        let units = text.encode_utf16();
        match self {
            Charset::UpTo(last) => {
                let byte = |character| u8::try_from(character).ok().filter(|byte| *byte <= last);
                text.chars().map(byte).collect::<Option<Vec<u8>>>().map(Cow::from)
            }
            Charset::Standard(encoding) if encoding == UTF_16BE => {
                Some(units.flat_map(u16::to_be_bytes).collect())
            }
            Charset::Standard(encoding) if encoding != UTF_16LE => {
                let (bytes, _, has_errors) = encoding.encode(text);
                (!has_errors).then_some(bytes)
            }
            _ => Some(units.flat_map(u16::to_le_bytes).collect()),
        }
    }
}
