//! Finds the hand-ins that are built alike, for a teacher to read side by side.
//!
//! Each is a set of [`shapes`]. A shape weighs more the fewer students have it, and nothing if it
//! was handed out or most of the class has it. Two hand-ins are as similar as the share of the
//! lighter one's weight that they have in common, so padding a copy hides nothing.

mod shapes;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::Marks;
use super::scheme::Scheme;
use crate::stdlib::reference;
use crate::teaching::batch::table::Table;
use crate::teaching::class::names;
use crate::teaching::course::files;
use crate::text::reader::decode::decode;
use crate::text::syntax::{self, SyntaxNode};

/// In a small class, "most of the class" could be a few who copied from each other.
const LARGEST_RING: usize = 4;
/// A lighter hand-in counts as this heavy, since a few shapes are easily shared by chance.
const LEAST_WEIGHT: f64 = 20.0;
const MOST_PARTNERS: usize = 10;
const MOST_FORMS: usize = 300;
const LONGEST_TEXT: usize = 200_000;

pub struct Work {
    pub name: String,
    /// All of its Lisp files.
    pub text: String,
}

pub struct Pair {
    pub works: [usize; 2],
    pub similarity: f64,
}

pub struct Comparison {
    /// The hand-ins in order, and then the models.
    pub works: Vec<Work>,
    /// The most alike first.
    pub pairs: Vec<Pair>,
    vocabulary: HashSet<String>,
    weights: FxHashMap<u64, f64>,
}

fn program<'a>(files: impl Iterator<Item = (&'a String, &'a [u8])>) -> String {
    let texts =
        files.filter(|(name, _)| names::is_lisp(name)).filter_map(|(_, bytes)| decode(bytes).ok());
    let mut text = texts.collect::<Vec<_>>().join("\n");
    text.truncate(text.floor_char_boundary(LONGEST_TEXT));
    text
}

fn models(scheme: &Scheme) -> Vec<Work> {
    let exercises = scheme.submitted().into_iter().filter_map(|name| files::exercise(&name));
    let bundled: Vec<_> = exercises.map(|exercise| exercise.solution).collect();
    let mut teachers: Vec<_> = scheme.papers.iter().flat_map(|paper| &paper.model).collect();
    teachers.retain(|(_, bytes)| bundled.iter().all(|text| text.as_bytes() != bytes));
    let teachers = program(teachers.into_iter().map(|(name, bytes)| (name, &bytes[..])));
    let works = [("(bundled model)", bundled.join("\n")), ("(model)", teachers)].into_iter();
    works
        .filter(|(_, text)| !text.is_empty())
        .map(|(name, text)| Work { name: name.into(), text })
        .collect()
}

/// Everything that students were given, or could see.
pub fn handed_out(scheme: &Scheme) -> Vec<String> {
    let supplied =
        scheme.papers.iter().flat_map(|paper| paper.supplied.iter().chain(&paper.starters));
    let examples = scheme.papers.iter().flat_map(|paper| paper.forms());
    let examples = examples.map(|form| form.text().to_owned());
    let given = files::handouts().map(|(_, text)| text.to_owned()).chain(examples);
    given.chain(supplied.filter_map(|(_, bytes)| decode(bytes).ok())).collect()
}

impl Comparison {
    pub fn new(scheme: &Scheme, class: &[Marks]) -> Comparison {
        let work = |marks: &Marks| {
            let files = marks.selection.distinct().map(|(name, bytes)| (name, *bytes));
            Work { name: marks.name().to_owned(), text: program(files) }
        };
        let works: Vec<Work> = class.iter().map(work).chain(models(scheme)).collect();
        Comparison::of_works(works, class.len(), &handed_out(scheme))
    }

    fn of_works(works: Vec<Work>, students: usize, handed_out: &[String]) -> Comparison {
        let given_functions = handed_out
            .iter()
            .flat_map(|text| syntax::parse(text).definitions())
            .map(|definition| definition.name);
        let vocabulary = reference::names().map(str::to_lowercase).chain(given_functions).collect();
        let hashes = |text: &str| -> FxHashSet<u64> {
            shapes::of(text, &vocabulary).into_iter().map(|shape| shape.hash).collect()
        };
        let sets: Vec<_> = works.iter().map(|work| hashes(&work.text)).collect();
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (index, set) in sets.iter().enumerate() {
            set.iter().for_each(|shape| holders.entry(*shape).or_default().push(index));
        }
        handed_out
            .iter()
            .flat_map(|text| hashes(text))
            .for_each(|shape| drop(holders.remove(&shape)));
        let size = sets[..students].iter().filter(|set| !set.is_empty()).count().max(2);
        let weight = |(shape, holders): (&u64, &Vec<usize>)| {
            let count = holders.partition_point(|&index| index < students).max(2);
            let rarity = (size as f64 / count as f64).ln_1p() / (size as f64 / 2.0).ln_1p();
            (count <= LARGEST_RING.max(size / 2)).then_some((*shape, rarity))
        };
        let weights: FxHashMap<u64, f64> = holders.iter().filter_map(weight).collect();
        let pairs = closest_pairs(&sets, &holders, &weights, students);
        Comparison { works, pairs, vocabulary, weights }
    }

    /// For each side, the forms that count and that the other side has too.
    pub fn shared_forms(&self, pair: &Pair) -> [Vec<Range<usize>>; 2] {
        let sides = pair.works.map(|index| shapes::of(&self.works[index].text, &self.vocabulary));
        [0, 1].map(|side| {
            let others: FxHashSet<u64> = sides[1 - side].iter().map(|shape| shape.hash).collect();
            let is_shared = |shape: &&shapes::Shape| {
                others.contains(&shape.hash) && self.weights.contains_key(&shape.hash)
            };
            sides[side].iter().filter(is_shared).filter_map(|shape| shape.whole.clone()).collect()
        })
    }

    /// The lines, from 0, of top-level forms that have much in common: one from each side. They are
    /// in the first side's order.
    pub fn matching_lines(&self, pair: &Pair) -> Vec<[Range<usize>; 2]> {
        let [left, right] = pair.works.map(|index| {
            let form_with_shapes = |form: SyntaxNode| {
                let shapes =
                    shapes::of(form.text(), &self.vocabulary).into_iter().map(|shape| shape.hash);
                let shapes: FxHashSet<u64> =
                    shapes.filter(|hash| self.weights.contains_key(hash)).collect();
                let lines = form.line() - 1..form.source.line_at(form.range.end).0;
                (!shapes.is_empty()).then_some((lines, shapes))
            };
            Vec::from_iter(
                syntax::parse(&self.works[index].text)
                    .elements()
                    .filter_map(form_with_shapes)
                    .take(MOST_FORMS),
            )
        });
        let mut candidates = Vec::new();
        for (first, (_, shapes)) in left.iter().enumerate() {
            for (second, (_, others)) in right.iter().enumerate() {
                candidates.push((shapes.intersection(others).count(), first, second));
            }
        }
        candidates.retain(|(in_common, ..)| *in_common > 0);
        candidates.sort_by_key(|(in_common, ..)| std::cmp::Reverse(*in_common));
        let mut matches: BTreeMap<usize, usize> = BTreeMap::new();
        for (_, first, second) in candidates {
            if !matches.contains_key(&first) && matches.values().all(|taken| *taken != second) {
                matches.insert(first, second);
            }
        }
        matches
            .into_iter()
            .map(|(first, second)| [left[first].0.clone(), right[second].0.clone()])
            .collect()
    }

    pub fn table(&self) -> Table {
        let row = |pair: &Pair| {
            let [first, second] = pair.works.map(|index| self.works[index].name.clone());
            vec![first, second, format!("{:.3}", pair.similarity)]
        };
        let heading = ["first", "second", "similarity"].map(String::from).to_vec();
        Table([heading].into_iter().chain(self.pairs.iter().map(row)).collect())
    }
}

/// Each student with their closest partners, the most alike first.
fn closest_pairs(
    sets: &[FxHashSet<u64>],
    holders: &FxHashMap<u64, Vec<usize>>,
    weights: &FxHashMap<u64, f64>,
    students: usize,
) -> Vec<Pair> {
    let total = |set: &FxHashSet<u64>| set.iter().filter_map(|shape| weights.get(shape)).sum();
    let totals: Vec<f64> = sets.iter().map(total).collect();
    let most_alike_first =
        |a: &Pair, b: &Pair| b.similarity.total_cmp(&a.similarity).then(a.works.cmp(&b.works));
    let mut pairs = Vec::new();
    for (student, set) in sets[..students].iter().enumerate() {
        let mut shared = vec![0.0; sets.len()];
        for (shape, weight) in set.iter().filter_map(|shape| weights.get_key_value(shape)) {
            holders[shape].iter().for_each(|&other| shared[other] += weight);
        }
        let pair = |other: usize| {
            let share = shared[other] / totals[student].min(totals[other]).max(LEAST_WEIGHT);
            // Rounding keeps the order in which the weights were added from mattering.
            Pair {
                works: [student.min(other), student.max(other)],
                similarity: (share * 1000.0).round() / 1000.0,
            }
        };
        let mut partners: Vec<Pair> =
            (0..sets.len()).filter(|&other| other != student).map(pair).collect();
        partners.retain(|pair| pair.similarity > 0.0);
        partners.sort_by(most_alike_first);
        pairs.extend(partners.into_iter().take(MOST_PARTNERS));
    }
    pairs.sort_by(most_alike_first);
    pairs.dedup_by_key(|pair| pair.works);
    pairs
}
