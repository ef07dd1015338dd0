//! The shapes of a program's forms, which no renaming, comment or layout changes.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::teaching::transcript::forms;
use crate::text::reader::scan::{self, Kind, Token};

/// A form has a shape to each of these depths, so one small change leaves most shapes alone.
const DEPTHS: usize = 3;
/// A form with fewer atoms than this says nothing about who wrote it.
const FEWEST_ATOMS: usize = 3;

#[rustfmt::skip]
const LOOP_WORDS: &[&str] = &[
    "across", "always", "append", "below", "by", "collect", "count", "do", "downto", "finally",
    "for", "from", "in", "into", "never", "on", "repeat", "return", "sum", "then", "thereis", "to",
    "unless", "until", "when", "while", "with",
];

/// Each stands for the name after it, since a search and replace could swap them.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("car", "first"), ("cadr", "second"), ("caddr", "third"), ("cdr", "rest"), ("setq", "setf"),
    ("eq", "equal"), ("eql", "equal"), ("equalp", "equal"), ("null", "not"), ("endp", "not"),
    ("let*", "let"), ("defvar", "defparameter"), ("when", "if"),
];

pub struct Shape {
    pub hash: u64,
    /// The form's place in the text, if the shape is of all of it.
    pub whole: Option<Range<usize>>,
}

/// A list that is being read.
#[derive(Default)]
struct List {
    start: usize,
    operator: String,
    length: usize,
    atoms: usize,
    /// The hash of its elements so far: to each depth, and then whole.
    hashes: [u64; DEPTHS + 1],
}

impl List {
    fn push(&mut self, element: [u64; DEPTHS + 1], atoms: usize) {
        for (own, next) in self.hashes.iter_mut().zip(element) {
            *own = hash((*own, next));
        }
        self.length += 1;
        self.atoms += atoms;
    }
}

fn hash(item: impl Hash) -> u64 {
    FxBuildHasher.hash_one(item)
}

/// Only the operators in `vocabulary` keep their names.
pub fn of(text: &str, vocabulary: &HashSet<String>) -> Vec<Shape> {
    let (mut shapes, mut open) = (Vec::new(), Vec::<List>::new());
    for Token { kind, range } in scan::tokens(text, 0) {
        match (kind, open.last_mut()) {
            (Kind::Open, _) => open.push(List { start: range.start, ..List::default() }),
            (Kind::Atom, Some(list)) => {
                let word = text[range.clone()].to_lowercase();
                let is_called = list.length == 0 || text[..range.start].ends_with('\'');
                let label = hash(label(&word, is_called, &list.operator, vocabulary));
                if list.length == 0 {
                    list.operator = word;
                }
                list.push([label; DEPTHS + 1], 1);
            }
            (Kind::Close, Some(_)) => {
                let Some(list) = open.pop().filter(|list| list.operator != "declare") else {
                    continue;
                };
                let [.., all] = list.hashes;
                let shape = |own: u64| Shape {
                    hash: own,
                    whole: (own == all).then_some(list.start..range.end),
                };
                shapes.extend(
                    list.hashes.map(shape).into_iter().filter(|_| list.atoms >= FEWEST_ATOMS),
                );
                let seen_from_above = std::array::from_fn(|depth| match depth {
                    0 => 0,
                    DEPTHS => all,
                    _ => list.hashes[depth - 1],
                });
                open.last_mut()
                    .into_iter()
                    .for_each(|outer| outer.push(seen_from_above, list.atoms));
            }
            _ => {}
        }
    }
    shapes
}

fn label(word: &str, is_called: bool, operator: &str, vocabulary: &HashSet<String>) -> String {
    let name = forms::name(word);
    let is_literal = word.starts_with([':', '&', '#'])
        || word.parse::<f64>().is_ok()
        || ["nil", "t"].contains(&word);
    if is_literal || operator == "loop" && LOOP_WORDS.contains(&word) {
        word.to_owned()
    } else if is_called && vocabulary.contains(&name) {
        SYNONYMS.iter().find(|(own, _)| *own == name).map_or(name, |(_, usual)| usual.to_string())
    } else {
        String::new()
    }
}
