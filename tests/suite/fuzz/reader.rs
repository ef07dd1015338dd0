//! Soups of tokens, damaged source files and stray bytes.

use std::path::Path;

use fastrand::Rng;

use super::{Fuzzer, pick, string_literal};

const SAMPLE: &[u8] = include_bytes!("../../../lisp/connect-4.lisp");

const TOKENS: &[&str] = &[
    "(",
    "(",
    "(",
    ")",
    ")",
    ")",
    " ",
    " ",
    " ",
    "\n",
    "\r",
    ".",
    " . ",
    "'",
    "`",
    ",",
    ",@",
    ",.",
    "\"",
    "|",
    "\\",
    ";",
    ":",
    "::",
    "#",
    "#'",
    "#(",
    "#\\",
    "#:",
    "#.",
    "#*",
    "#b",
    "#x",
    "#36r",
    "#c",
    "#0a",
    "#2a",
    "#s",
    "#p",
    "#+",
    "#-",
    "#|",
    "|#",
    "#1=",
    "#1#",
    "#2=",
    "#2#",
    "#3(",
    "#5*",
    "#99999999999(",
    "#99999999999*",
    "#99999999999a",
    "#<",
    "0",
    "1",
    "-",
    "+",
    "/",
    "e",
    "d",
    "L",
    "1.5",
    "99999999999999999999",
    "1e999999999",
    "a",
    "nil",
    "or",
    "not",
    "cl",
    "keyword",
    "Space",
    "U0041",
    "quote",
    "é",
    "λ",
    "‘",
    "’",
    "“",
    "”",
    "\u{a0}",
    "\u{200b}",
    "\u{feff}",
    "\u{1a}",
    "\0",
];

fn soup(random: &mut Rng) -> String {
    (0..random.usize(1..14)).map(|_| pick(random, TOKENS)).collect()
}

fn damaged_sample(random: &mut Rng) -> Vec<u8> {
    let start = random.usize(..SAMPLE.len());
    let mut bytes = SAMPLE[start..SAMPLE.len().min(start + 400)].to_vec();
    for _ in 0..random.usize(1..6) {
        let at = random.usize(..=bytes.len());
        let end = bytes.len().min(at + random.usize(..4));
        let patch = if random.bool() { pick(random, TOKENS).into() } else { vec![random.u8(..)] };
        bytes.splice(at..end, patch);
    }
    let marks: [&[u8]; 5] = [b"", b"", b"\xFF\xFE", b"\xFE\xFF", b"\xEF\xBB\xBF"];
    [marks[random.usize(..marks.len())], &bytes].concat()
}

fn form(random: &mut Rng, folder: &Path, index: usize) -> String {
    let contents = match random.u8(..8) {
        0 => damaged_sample(random),
        1 => soup(random).into(),
        2 => {
            return format!(
                "(let ((*read-suppress* t)) (read-from-string {}))",
                string_literal(&soup(random))
            );
        }
        3 if random.u8(..50) == 0 => {
            let opener = pick(random, &["(", "'", "`", "#(", "#'", "`(,", "#+a ", "#|", "#c("]);
            format!("'{}a{}", opener.repeat(50_000), ")".repeat(50_000)).into()
        }
        _ => return format!("(read-from-string {})", string_literal(&soup(random))),
    };
    std::fs::write(folder.join(format!("{index}.lisp")), contents).unwrap();
    format!("(load \"{index}.lisp\")")
}

#[test]
fn no_text_crashes() {
    let batch = |random: &mut Rng, folder: &Path| {
        (0..1000).map(|index| form(random, folder, index)).collect()
    };
    Fuzzer { quick_batches: 2, gc_stress: false, batch }.run();
}
