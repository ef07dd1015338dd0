//! The data of a run: every object that it has shown, and each state that the object has been in.
//!
//! A value is written as a *code*. An even one is twice the index of an atom's text, and an odd one
//! is one more than twice the index of an object.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::anatomy::{Build, take_apart, text_of};
use crate::data::error::Result;
use crate::data::heap::{Root, Value};
use crate::data::objects::equality::Test;
use crate::data::objects::table::Table;
use crate::runtime::Vm;

pub type Code = u32;

const ATOM_WIDTH: usize = 60;
/// How many new objects one value can bring. The rest of it is left out.
const MOST_NEW_AT_ONCE: usize = 5000;
const LEFT_OUT: &str = "...";

/// What an object held from some time on.
#[derive(Serialize)]
struct State {
    time: usize,
    #[serde(flatten)]
    build: Build,
    parts: Vec<Code>,
}

#[derive(Serialize)]
pub struct Objects {
    atoms: Vec<String>,
    /// The states of each object, oldest first.
    objects: Vec<Vec<State>>,
    #[serde(skip)]
    atom_codes: FxHashMap<String, Code>,
    /// The first is an `eql` table from values to their codes. The objects follow, in order.
    #[serde(skip)]
    values: Root<RefCell<Vec<Value>>>,
    /// How many parts have been stored, and how many have been looked at.
    #[serde(skip)]
    pub size: usize,
    #[serde(skip)]
    pub work: usize,
}

impl Objects {
    pub fn new(vm: &Vm) -> Objects {
        let table = vm.foreign(Table::new(Test::Eql)).value();
        Objects {
            atoms: Vec::new(),
            objects: Vec::new(),
            atom_codes: FxHashMap::default(),
            values: vm.root(RefCell::new(vec![table])),
            size: 0,
            work: 0,
        }
    }

    /// The code of a value's printed text, for when its parts are not wanted.
    pub fn as_text(&mut self, vm: &mut Vm, value: Value) -> Code {
        self.atom(text_of(vm, value, ATOM_WIDTH))
    }

    /// The code of a value. Any objects in it that are new are noted as they are at `time`.
    pub fn code(&mut self, vm: &mut Vm, value: Value, time: usize) -> Result<Code> {
        let first_new = self.objects.len();
        let code = self.shallow_code(vm, value, true)?;
        self.open_new_objects(vm, first_new, time)?;
        Ok(code)
    }

    /// Notes each change to the objects that could be reached from these codes.
    pub fn note_changes(&mut self, vm: &mut Vm, codes: &[Code], time: usize) -> Result<()> {
        let first_new = self.objects.len();
        let (mut pending, mut seen) = (codes.to_vec(), FxHashSet::default());
        while let Some(code) = pending.pop() {
            let index = (code / 2) as usize;
            if code % 2 == 1 && index < first_new && seen.insert(index) {
                // A part that has been cut off may have been changed too, as by NREVERSE.
                pending.extend(self.objects[index].last().iter().flat_map(|state| &state.parts));
                self.note_state(vm, index, time, first_new)?;
            }
        }
        self.open_new_objects(vm, first_new, time)
    }

    fn open_new_objects(&mut self, vm: &mut Vm, first_new: usize, time: usize) -> Result<()> {
        let mut index = first_new;
        while index < self.objects.len() {
            self.note_state(vm, index, time, first_new)?;
            index += 1;
        }
        Ok(())
    }

    fn note_state(
        &mut self,
        vm: &mut Vm,
        index: usize,
        time: usize,
        first_new: usize,
    ) -> Result<()> {
        let value = self.values.borrow()[index + 1];
        let Some((build, values)) = take_apart(vm, value) else { return Ok(()) };
        let mut parts = Vec::with_capacity(values.len());
        for part in values {
            let has_room = self.objects.len() - first_new < MOST_NEW_AT_ONCE;
            parts.push(self.shallow_code(vm, part, has_room)?);
        }
        self.work += parts.len() + 1;
        let states = &mut self.objects[index];
        if states.last().is_none_or(|last| last.parts != parts || last.build != build) {
            self.size += parts.len() + 1;
            states.push(State { time, build, parts });
        }
        Ok(())
    }

    /// A new object gets a code, if there is room for it, but no state yet.
    fn shallow_code(&mut self, vm: &mut Vm, value: Value, has_room: bool) -> Result<Code> {
        // A string can change, so it is known by its text.
        if value.as_string().is_some() || value.bound().is_none() {
            return Ok(self.as_text(vm, value));
        }
        let table = self.values.borrow()[0].foreign::<Table>().expect("the table is first");
        if let Some(code) = table.get(vm, value)?.and_then(Value::as_index) {
            return Ok(code as Code);
        }
        let code = match take_apart(vm, value) {
            None => self.as_text(vm, value),
            Some(_) if !has_room => return Ok(self.atom(LEFT_OUT.to_owned())),
            Some(_) => {
                self.values.borrow_mut().push(value);
                self.objects.push(Vec::new());
                2 * self.objects.len() as Code - 1
            }
        };
        table.insert(vm, value, Value::fixnum(code.into()))?;
        Ok(code)
    }

    fn atom(&mut self, text: String) -> Code {
        *self.atom_codes.entry(text).or_insert_with_key(|text| {
            self.atoms.push(text.clone());
            2 * (self.atoms.len() as Code - 1)
        })
    }
}
