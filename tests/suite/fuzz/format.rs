//! Random control strings, with arbitrary arguments.

use fastrand::Rng;

use super::{Fuzzer, objects, pick, string_literal};

const PARAMETERS: [&str; 14] = [
    "",
    "",
    "0",
    "1",
    "2",
    "7",
    "40",
    "-3",
    "v",
    "v",
    "#",
    "'x",
    "99999999999",
    "99999999999999999999999",
];
const MODIFIERS: [&str; 6] = ["", "", "", ":", "@", ":@"];
const DIRECTIVES: &str = "aaassddboxrrpcffeegg$$%&|~t*?^;w_i/\n{}[]()<>z";
const BRACKETS: [(char, char); 4] = [('{', '}'), ('[', ']'), ('(', ')'), ('<', '>')];

fn directive(random: &mut Rng, character: char) -> String {
    let count = if random.bool() { 0 } else { random.usize(1..=5) };
    let parameters: Vec<&str> = (0..count).map(|_| pick(random, &PARAMETERS)).collect();
    format!("~{}{}{character}", parameters.join(","), pick(random, &MODIFIERS))
}

fn control(random: &mut Rng, depth: usize) -> String {
    let piece = |random: &mut Rng| match random.u8(..8) {
        0 => pick(random, &["text ", "\n", "é", "~", "~;", "~^"]).to_owned(),
        1 | 2 if depth > 0 => {
            let (open, close) = BRACKETS[random.usize(..BRACKETS.len())];
            let closer = format!("~{}{close}", pick(random, &MODIFIERS));
            directive(random, open) + &control(random, depth - 1) + &closer
        }
        _ => {
            let character = random.choice(DIRECTIVES.bytes()).unwrap();
            directive(random, character.into())
        }
    };
    (0..random.usize(..4)).map(|_| piece(random)).collect()
}

#[test]
fn no_control_string_crashes() {
    let form = |random: &mut Rng| {
        format!(
            "(length (format nil {} {}))",
            string_literal(&control(random, 3)),
            objects(random, 6).join(" ")
        )
    };
    let batch = |random: &mut Rng, _: &_| (0..1000).map(|_| form(random)).collect();
    Fuzzer { quick_batches: 2, gc_stress: false, batch }.run();
}
