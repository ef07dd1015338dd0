//! The names of characters, and letter case as Lisp has it.

/// The names of the characters up to the space, in the order of their codes.
#[rustfmt::skip]
const CONTROL_NAMES: [&str; 33] = [
    "Null", "Soh", "Stx", "Etx", "Eot", "Enq", "Ack", "Bell", "Backspace", "Tab", "Newline", "Vt",
    "Page", "Return", "So", "Si", "Dle", "Dc1", "Dc2", "Dc3", "Dc4", "Nak", "Syn", "Etb", "Can",
    "Em", "Sub", "Escape", "Fs", "Gs", "Rs", "Us", "Space",
];

const OTHER_NAMES: [(&str, char); 13] = [
    ("Rubout", '\x7F'),
    ("Delete", '\x7F'),
    ("Del", '\x7F'),
    ("Linefeed", '\n'),
    ("Lf", '\n'),
    ("Nul", '\0'),
    ("Bel", '\x07'),
    ("Bs", '\x08'),
    ("Ht", '\t'),
    ("Ff", '\x0C'),
    ("Cr", '\r'),
    ("Esc", '\x1B'),
    ("Sp", ' '),
];

/// The name of the space or of a control character. Others have none.
pub fn name_of(character: char) -> Option<String> {
    match character {
        '\0'..=' ' => Some(CONTROL_NAMES[character as usize].to_owned()),
        '\x7F' => Some("Rubout".to_owned()),
        _ => character.is_control().then(|| format!("U{:04X}", u32::from(character))),
    }
}

/// The character with this name, in any letter case, or with a code such as `U00E9`.
pub fn named(name: &str) -> Option<char> {
    let mut known = CONTROL_NAMES.into_iter().zip('\0'..).chain(OTHER_NAMES);
    known
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, character)| character)
        .or_else(|| {
            let code = name
                .strip_prefix(['U', 'u'])
                .filter(|code| matches!(code.len(), 4 | 8) && !code.starts_with('+'))?;
            char::from_u32(u32::from_str_radix(code, 16).ok()?)
        })
}

/// Lisp has letter case only where it goes one to one, so `ß` has none.
#[inline]
pub fn upcase(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_uppercase();
    }
    character
        .to_uppercase()
        .next()
        .filter(|upper| is_case_pair(*upper, character))
        .unwrap_or(character)
}

#[inline]
pub fn downcase(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    character
        .to_lowercase()
        .next()
        .filter(|lower| is_case_pair(character, *lower))
        .unwrap_or(character)
}

fn is_case_pair(upper: char, lower: char) -> bool {
    upper.to_lowercase().eq([lower]) && lower.to_uppercase().eq([upper])
}

pub fn is_alphanumeric(character: char) -> bool {
    character.is_alphabetic() || character.is_ascii_digit()
}
