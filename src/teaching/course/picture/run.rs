//! The notes that `draw-run` takes: what happened, in order, and where in the source.
//!
//! An event's index is its *time*, by which the page finds what any object then held.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::anatomy::text_of;
use super::objects::{Code, Objects};
use crate::analysis::diagnostics::backtrace::is_nameable;
use crate::analysis::meaning::{standard, standard_name};
use crate::compiler::instruments::live::{self, CallStart, Spectator};
use crate::compiler::instruments::record::{Identity, ProbeId, Role};
use crate::data::error::Result;
use crate::data::heap::{Value, sym};
use crate::data::source::Site;
use crate::runtime::function::{self, Function};
use crate::runtime::{Instruments, Vm};
use crate::text::streams;
use crate::text::syntax::SyntaxNode;

/// Past any of these three, only calls are kept.
const MOST_FORMS: usize = 100_000;
const MOST_PARTS_STORED: usize = 600_000;
const MOST_PARTS_COMPARED: usize = 50_000_000;
/// Past this, nothing is.
const MOST_CALLS: usize = 100_000;
const MOST_OUTPUT: usize = 200_000;
/// How many of a form's latest values are searched for what a function has changed.
const OPERANDS_KEPT: usize = 16;

/// An event is one of these, a place and a value. What it lacks is zero.
#[derive(Clone, Copy)]
enum Event {
    Enter,
    Argument,
    Leave,
    Abandon,
    Variable,
}

/// A form, a function or a mention of a variable.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Place {
    Form { text: Option<Stretch>, is_call: bool, is_result: bool },
    Function { text: Option<Stretch>, name: String },
    Read(Variable),
    Bind(Variable),
    Assign(Variable),
}

/// Some bytes of a source, and those of each element if it is a list.
#[derive(Serialize)]
struct Stretch {
    source: usize,
    range: (usize, usize),
    elements: Vec<(usize, usize)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Variable {
    name: String,
    number: Option<usize>,
    is_special: bool,
}

#[derive(Serialize)]
struct SourceText {
    name: String,
    text: String,
    #[serde(skip)]
    start: u32,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "run", rename_all = "camelCase")]
pub struct Notes {
    sources: Vec<SourceText>,
    places: Vec<Place>,
    /// Three numbers for each event.
    events: Vec<u32>,
    #[serde(flatten)]
    data: Objects,
    output: Vec<(usize, String)>,
    /// The time from which only calls were kept, and whether even those came to be too many.
    detail_ends: Option<usize>,
    is_cut_short: bool,
    failure: Option<String>,
}

struct Recorder {
    notes: Notes,
    /// Each probe's index among the places. It is `None` for a variable that a macro has made.
    places: FxHashMap<ProbeId, Option<u32>>,
    /// Whether the function that each probe calls may change its arguments unseen.
    are_changers: FxHashMap<ProbeId, bool>,
    /// For each form and call that is open, its latest values. `None` if it is not in the notes.
    open: Vec<Option<Vec<Code>>>,
    forms: usize,
    calls: usize,
    output_length: usize,
}

/// Does `work`, and takes notes on all that the user's code does meanwhile.
pub fn watch<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Result<T>) -> (Result<T>, Notes) {
    let notes = Notes {
        sources: Vec::new(),
        places: Vec::new(),
        events: Vec::new(),
        data: Objects::new(vm),
        output: Vec::new(),
        detail_ends: None,
        is_cut_short: false,
        failure: None,
    };
    let recorder = Rc::new(RefCell::new(Recorder {
        notes,
        places: FxHashMap::default(),
        are_changers: FxHashMap::default(),
        open: Vec::new(),
        forms: 0,
        calls: 0,
        output_length: 0,
    }));
    streams::take_copy(vm, true);
    let outcome = live::watch(vm, Instruments::Steps, recorder.clone(), work);
    let mut recorder = Rc::into_inner(recorder).expect("the watch is over").into_inner();
    recorder.note_output(vm);
    streams::take_copy(vm, false);
    recorder.notes.failure = super::ending(&outcome);
    (outcome, recorder.notes)
}

impl Spectator for Recorder {
    fn enter_call(&mut self, vm: &mut Vm, call: CallStart) -> Result<()> {
        self.calls += 1;
        if self.calls > MOST_CALLS {
            self.open.push(None);
            if !std::mem::replace(&mut self.notes.is_cut_short, true) {
                self.notes.detail_ends.get_or_insert(self.notes.events.len() / 3);
                live::refit(vm, Instruments::None);
            }
            return Ok(());
        }
        self.enter(vm, call.probe);
        for argument in call.arguments {
            let code = self.code(vm, argument)?;
            self.add(vm, Event::Argument, 0, code);
        }
        Ok(())
    }

    fn enter_form(&mut self, vm: &mut Vm, probe: ProbeId) -> Result<()> {
        self.forms += 1;
        self.check_limits(vm);
        if self.has_detail() {
            self.enter(vm, probe);
        } else {
            self.open.push(None);
        }
        Ok(())
    }

    fn leave(&mut self, vm: &mut Vm, value: Option<Value>) -> Result<()> {
        if self.open.pop().flatten().is_none() {
            return Ok(());
        }
        let Some(value) = value else {
            self.add(vm, Event::Abandon, 0, 0);
            return Ok(());
        };
        let code = self.code(vm, value)?;
        self.add(vm, Event::Leave, 0, code);
        Ok(())
    }

    fn note(&mut self, vm: &mut Vm, probe: ProbeId, value: Value) -> Result<()> {
        self.check_limits(vm);
        if !self.has_detail() || value.bound().is_none() {
            return Ok(());
        }
        if let Role::Call(name) = live::probe(vm, probe).role {
            let time = self.time();
            if *self.are_changers.entry(probe).or_insert_with(|| may_change_data(vm, name))
                && let Some(Some(operands)) = self.open.last()
            {
                self.notes.data.note_changes(vm, operands, time)?;
            }
            return Ok(());
        }
        let code = self.code(vm, value)?;
        if let Some(place) = self.place(vm, probe) {
            self.add(vm, Event::Variable, place, code);
        }
        Ok(())
    }
}

/// Whether a function can change data out of our sight. The user's are seen from inside.
fn may_change_data(vm: &Vm, name: Value) -> bool {
    if let Some(name) = standard_name(vm, name) {
        let calls_another = standard::function_argument(name).is_some() || name.starts_with('%');
        return calls_another || !(standard::is_pure(name) || standard::PRINTERS.contains(name));
    }
    let role = Function::of(vm.symbol(name).function.get()).map(|function| function.role());
    !matches!(role, Some(function::Role::Plain | function::Role::Reader(_)))
}

impl Recorder {
    fn time(&self) -> usize {
        self.notes.events.len() / 3
    }

    fn has_detail(&self) -> bool {
        self.notes.detail_ends.is_none()
    }

    fn check_limits(&mut self, vm: &mut Vm) {
        let Objects { size, work, .. } = self.notes.data;
        // A loop can read and assign variables for ever, and enter no form.
        let is_long = self.forms > MOST_FORMS || self.time() > 10 * MOST_FORMS;
        if self.has_detail() && (is_long || size > MOST_PARTS_STORED || work > MOST_PARTS_COMPARED)
        {
            self.notes.detail_ends = Some(self.time());
            live::refit(vm, Instruments::Calls);
        }
    }

    fn enter(&mut self, vm: &mut Vm, probe: ProbeId) {
        let place = self.place(vm, probe).unwrap_or(0);
        self.add(vm, Event::Enter, place, 0);
        self.open.push(Some(Vec::new()));
    }

    fn add(&mut self, vm: &Vm, event: Event, place: u32, value: Code) {
        self.note_output(vm);
        self.notes.events.extend([event as u32, place, value]);
    }

    fn note_output(&mut self, vm: &Vm) {
        let goes_on = self.output_length < MOST_OUTPUT && !self.notes.is_cut_short;
        let mut text = streams::take_copy(vm, goes_on);
        if !text.is_empty() {
            self.output_length += text.len();
            if self.output_length >= MOST_OUTPUT {
                text.truncate(text.floor_char_boundary(MOST_OUTPUT));
                text += "\n[The rest of the output is left out.]";
            }
            self.notes.output.push((self.time(), text));
        }
    }

    /// The code of a value that the innermost form has come by.
    fn code(&mut self, vm: &mut Vm, value: Value) -> Result<Code> {
        if !self.has_detail() {
            return Ok(self.notes.data.as_text(vm, value));
        }
        let time = self.time();
        let code = self.notes.data.code(vm, value, time)?;
        if let Some(Some(operands)) = self.open.last_mut() {
            operands.retain(|operand| *operand != code);
            operands.push(code);
            if operands.len() > OPERANDS_KEPT {
                operands.remove(0);
            }
        }
        Ok(code)
    }

    fn place(&mut self, vm: &mut Vm, id: ProbeId) -> Option<u32> {
        if let Some(place) = self.places.get(&id) {
            return *place;
        }
        let index = self.describe(vm, id).map(|place| {
            self.notes.places.push(place);
            self.notes.places.len() as u32 - 1
        });
        self.places.insert(id, index);
        index
    }

    fn describe(&mut self, vm: &mut Vm, id: ProbeId) -> Option<Place> {
        let probe = live::probe(vm, id);
        Some(match probe.role {
            Role::Form { is_call, is_result } => {
                Place::Form { text: self.stretch(vm, probe.site), is_call, is_result }
            }
            Role::Function(name, _) => Place::Function {
                text: self.stretch(vm, probe.site),
                name: text_of(vm, name.non_nil().unwrap_or(sym::LAMBDA), 100),
            },
            Role::Read(identity) => Place::Read(variable(vm, identity)?),
            Role::Assign(identity) => Place::Assign(variable(vm, identity)?),
            Role::Bind(identity) | Role::Parameter(identity, _) | Role::Element(identity, _) => {
                Place::Bind(variable(vm, identity)?)
            }
            _ => return None,
        })
    }

    fn stretch(&mut self, vm: &Vm, site: Option<Site>) -> Option<Stretch> {
        let form = SyntaxNode::at(vm, site?)?;
        let sources = &mut self.notes.sources;
        let known = sources.iter().position(|source| source.start == form.source.start);
        let source = known.unwrap_or_else(|| {
            let (name, text) = (form.source.name.clone(), form.source.text.to_string());
            sources.push(SourceText { name, text, start: form.source.start });
            sources.len() - 1
        });
        let bounds = |node: &SyntaxNode| (node.range.start, node.range.end);
        let elements = form.elements().map(|element| bounds(&element)).collect();
        Some(Stretch { source, range: bounds(&form), elements })
    }
}

/// `None` for one that the user has not named, or that belongs to the language.
fn variable(vm: &Vm, Identity { name, number }: Identity) -> Option<Variable> {
    let text = vm.name_of(name)?;
    let is_special = number.is_none() && vm.symbol(name).value.get().bound().is_some();
    let is_users = is_nameable(vm, name) && !(is_special && vm.is_library_symbol(name));
    is_users.then(|| Variable { name: text.to_owned(), number, is_special })
}
