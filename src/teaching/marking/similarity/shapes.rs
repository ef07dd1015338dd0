//! The shapes of a program's forms, which no renaming, comment or layout changes.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::data::source::SyntaxKind;
use crate::text::syntax::{self, SyntaxNode};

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

/// What a form contributes to the shape of the list that it is in.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// Its hash to each depth, and then whole.
    hashes: [u64; DEPTHS + 1],
    atoms: usize,
}

impl Summary {
    fn add(&mut self, element: Summary) {
        for (so_far, next) in self.hashes.iter_mut().zip(element.hashes) {
            *so_far = hash((*so_far, next));
        }
        self.atoms += element.atoms;
    }

    /// From the list around it, a list is seen to one depth less.
    fn seen_from_above(self) -> Summary {
        let hashes = std::array::from_fn(|depth| match depth {
            0 => 0,
            DEPTHS => self.hashes[DEPTHS],
            _ => self.hashes[depth - 1],
        });
        Summary { hashes, ..self }
    }
}

fn hash(item: impl Hash) -> u64 {
    FxBuildHasher.hash_one(item)
}

/// Only the operators in `vocabulary` keep their names.
pub fn of(text: &str, vocabulary: &HashSet<String>) -> Vec<Shape> {
    let mut shapes = Vec::new();
    // The summaries of the forms whose lists are yet to come, by where each starts. Going
    // backwards, every node comes after those inside it.
    let mut summaries: FxHashMap<usize, Summary> = FxHashMap::default();
    let nodes: Vec<SyntaxNode> = syntax::parse(text).descendants().collect();
    for node in nodes.into_iter().rev() {
        let mut summary_of = |form: SyntaxNode| summaries.remove(&form.range.start);
        let summary = match node.kind() {
            SyntaxKind::Atom => {
                Some(Summary { hashes: [hash(label(&node, vocabulary)); DEPTHS + 1], atoms: 1 })
            }
            SyntaxKind::List if node.operator() != "declare" => {
                let mut list = Summary::default();
                node.elements().filter_map(summary_of).for_each(|element| list.add(element));
                if list.atoms >= FEWEST_ATOMS {
                    shapes.extend(list.hashes.iter().rev().map(|&hash| Shape {
                        hash,
                        whole: (hash == list.hashes[DEPTHS]).then(|| node.range.clone()),
                    }));
                }
                Some(list.seen_from_above())
            }
            _ => node.operand().and_then(&mut summary_of),
        };
        summaries.extend(summary.map(|summary| (node.range.start, summary)));
    }
    shapes
}

/// What is left of an atom once the names that a copier could change are blanked out.
fn label(atom: &SyntaxNode, vocabulary: &HashSet<String>) -> String {
    let name = atom.name();
    let is_literal = !atom.is_name() || ["nil", "t"].contains(&&*name);
    let is_in_loop = || atom.parent().is_some_and(|list| list.operator() == "loop");
    let is_called = atom.is_head() || atom.has_prefix("'") || atom.has_prefix("#'");
    if is_literal || LOOP_WORDS.contains(&&*name) && is_in_loop() {
        name
    } else if is_called && vocabulary.contains(&name) {
        let synonym = SYNONYMS.iter().find(|(synonym, _)| *synonym == name);
        synonym.map_or(name, |(_, usual)| usual.to_string())
    } else {
        String::new()
    }
}
