//! Values as they were at one moment, which stay so whatever the search then does to them.
//!
//! Snapshots that look the same have the same number, so states are compared by their numbers.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::data::heap::{Root, Value};
use crate::runtime::Vm;
use crate::teaching::course::picture::anatomy::{Build, rebuild, take_apart, text_of};
use crate::text::shorten::shortened;

pub type Snapshot = u32;

/// The most parts of one value that are kept, and the most characters of one that are shown.
const MOST_PARTS: usize = 1000;
const WIDTH: usize = 400;

#[derive(PartialEq, Eq, Hash)]
pub enum Shape {
    Atom(String),
    /// The elements, and the last cdr if it is not NIL.
    List(Vec<Snapshot>, Option<Snapshot>),
    Object(Build, Vec<Snapshot>),
    /// A record inside another of its kind, as the parent of a search's node is.
    Link,
    /// What there was no room for. The number makes it differ from everything else.
    LeftOut(usize),
}

pub struct Snapshots {
    shapes: Vec<Rc<Shape>>,
    numbers: FxHashMap<Rc<Shape>, Snapshot>,
    /// For each snapshot, the first value that had it.
    examples: Root<RefCell<Vec<Value>>>,
    /// The snapshots of symbols and small numbers, by their bits, which saves printing them again.
    atoms: FxHashMap<u64, Snapshot>,
    parts_left: usize,
    /// The names of the records that are being taken.
    enclosing: Vec<String>,
}

impl Snapshots {
    pub fn new(vm: &Vm) -> Snapshots {
        Snapshots {
            shapes: Vec::new(),
            numbers: FxHashMap::default(),
            examples: vm.root(RefCell::default()),
            atoms: FxHashMap::default(),
            parts_left: 0,
            enclosing: Vec::new(),
        }
    }

    pub fn take(&mut self, vm: &mut Vm, value: Value) -> Snapshot {
        self.parts_left = MOST_PARTS;
        self.part(vm, value)
    }

    fn part(&mut self, vm: &mut Vm, value: Value) -> Snapshot {
        let Some(left) = self.parts_left.checked_sub(1) else {
            return self.number(Shape::LeftOut(self.shapes.len()), Value::NIL);
        };
        self.parts_left = left;
        if value.is_symbol() || value.is_fixnum() {
            let known = self.atoms.get(&value.bits()).copied();
            let atom = known.unwrap_or_else(|| self.atom(vm, value));
            // An example is kept alive, so no other symbol can come to have its bits.
            if self.examples.borrow()[atom as usize] == value {
                self.atoms.insert(value.bits(), atom);
            }
            return atom;
        }
        let shape = match take_apart(vm, value) {
            None => return self.atom(vm, value),
            Some((Build::Cons, _)) => self.list(vm, value),
            Some((Build::Record { name, .. }, _)) if self.enclosing.contains(&name) => Shape::Link,
            Some((build, values)) => {
                let depth = self.enclosing.len();
                if let Build::Record { name, .. } = &build {
                    self.enclosing.push(name.clone());
                }
                let mut parts = Vec::new();
                for part in values {
                    let is_last = self.parts_left == 0 && matches!(build, Build::Array { .. });
                    parts.push(self.part(vm, part));
                    if is_last {
                        break;
                    }
                }
                self.enclosing.truncate(depth);
                Shape::Object(build, parts)
            }
        };
        self.number(shape, value)
    }

    fn atom(&mut self, vm: &mut Vm, value: Value) -> Snapshot {
        self.number(Shape::Atom(text_of(vm, value, MOST_PARTS)), value)
    }

    fn list(&mut self, vm: &mut Vm, mut rest: Value) -> Shape {
        let mut elements = Vec::new();
        while rest.is_cons() && self.parts_left > 0 {
            elements.push(self.part(vm, rest.car()));
            rest = rest.cdr();
        }
        Shape::List(elements, rest.non_nil().map(|end| self.part(vm, end)))
    }

    fn number(&mut self, shape: Shape, example: Value) -> Snapshot {
        *self.numbers.entry(Rc::new(shape)).or_insert_with_key(|shape| {
            self.shapes.push(shape.clone());
            self.examples.borrow_mut().push(example);
            self.shapes.len() as Snapshot - 1
        })
    }

    /// Stands for a state that is not passed as an argument.
    pub fn nothing(&mut self) -> Snapshot {
        self.number(Shape::Atom(String::new()), Value::NIL)
    }

    pub fn shape(&self, snapshot: Snapshot) -> Rc<Shape> {
        self.shapes[snapshot as usize].clone()
    }

    pub fn all(&self) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().map(|shape| &**shape)
    }

    /// The cdr of a list that has more than one part.
    pub fn rest(&mut self, list: Snapshot) -> Option<Snapshot> {
        let Shape::List(elements, end) = &*self.shape(list) else { return None };
        match &elements[..] {
            [] | [_] => *end,
            [_, rest @ ..] => Some(self.number(Shape::List(rest.to_vec(), *end), Value::NIL)),
        }
    }

    /// A new value that looks as the old one did. A hash table is not copied.
    pub fn restore(&self, vm: &Vm, snapshot: Snapshot) -> Value {
        let example = self.examples.borrow()[snapshot as usize];
        let restore_all = |parts: &[Snapshot]| -> Vec<Value> {
            parts.iter().map(|part| self.restore(vm, *part)).collect()
        };
        match &*self.shape(snapshot) {
            Shape::List(elements, end) => {
                let end = end.map_or(Value::NIL, |end| self.restore(vm, end));
                vm.list_onto(&restore_all(elements), end)
            }
            Shape::Object(Build::Table { .. }, _) | Shape::Atom(_) => example,
            Shape::Object(build, parts) => rebuild(vm, example, build, &restore_all(parts)),
            Shape::Link | Shape::LeftOut(_) => Value::NIL,
        }
    }

    /// On one line, in about `width` characters at most.
    pub fn text(&self, snapshot: Snapshot, width: usize) -> String {
        shortened(&self.whole_text(snapshot), width)
    }

    pub fn whole_text(&self, snapshot: Snapshot) -> String {
        let texts = |parts: &[Snapshot]| -> Vec<String> {
            parts.iter().map(|part| self.whole_text(*part)).collect()
        };
        match &*self.shape(snapshot) {
            Shape::Atom(text) => text.clone(),
            Shape::List(elements, None) => format!("({})", texts(elements).join(" ")),
            Shape::List(elements, Some(end)) => {
                format!("({} . {})", texts(elements).join(" "), self.whole_text(*end))
            }
            Shape::Object(Build::Record { name, slots }, parts) => {
                let slot = |(slot, text)| format!(" :{slot} {text}");
                format!(
                    "#S({name}{})",
                    slots.iter().zip(texts(parts)).map(slot).collect::<String>()
                )
            }
            Shape::Object(_, parts) => format!("#({})", texts(parts).join(" ")),
            Shape::Link | Shape::LeftOut(_) => "...".to_owned(),
        }
    }

    /// A state as data: a board in rows and columns, a record with a line for each slot.
    pub fn picture(&self, snapshot: Snapshot) -> String {
        if let Shape::Object(Build::Record { slots, .. }, parts) = &*self.shape(snapshot) {
            let line = |(slot, part): (&String, &Snapshot)| match self.rows(*part) {
                Some(_) => self.picture(*part),
                None => format!("{} {}", slot.to_lowercase(), self.text(*part, WIDTH / 4)),
            };
            return slots.iter().zip(parts).map(line).collect::<Vec<_>>().join("\n");
        }
        let Some(rows) = self.rows(snapshot) else { return self.text(snapshot, WIDTH) };
        let cell = |part: &Snapshot| match self.whole_text(*part) {
            text if text == "NIL" => "·".to_owned(),
            text => text,
        };
        let width = rows.iter().flatten().map(|part| cell(part).chars().count()).max().unwrap_or(0);
        let line = |row: &Vec<Snapshot>| {
            row.iter().map(|part| format!("{:>width$}", cell(part))).collect::<Vec<_>>().join(" ")
        };
        rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// The rows of a two-dimensional array, or of a list of equally long lists, if all are atoms.
    fn rows(&self, snapshot: Snapshot) -> Option<Vec<Vec<Snapshot>>> {
        let rows: Vec<Vec<Snapshot>> = match &*self.shape(snapshot) {
            Shape::Object(Build::Array { dimensions }, parts) if dimensions.len() == 2 => {
                parts.chunks(dimensions[1].max(1)).map(<[_]>::to_vec).collect()
            }
            Shape::List(rows, None) => {
                let row = |row: &Snapshot| match &*self.shape(*row) {
                    Shape::List(cells, None) => Some(cells.clone()),
                    _ => None,
                };
                rows.iter().map(row).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let is_atom = |cell: &Snapshot| matches!(*self.shape(*cell), Shape::Atom(_));
        let fits = |row: &Vec<Snapshot>| row.len() == rows[0].len() && row.iter().all(is_atom);
        (rows.len() > 1 && rows[0].len() > 1 && rows.iter().all(fits)).then_some(rows)
    }
}
