//! Bytecode. The compiler writes a [`Draft`], and only the verifier can make [`Code`] of one,
//! which is why the dispatch loop need check no register, jump or index.

mod history;
mod listing;
mod liveness;
mod op;
mod operand;
#[cfg(test)]
mod tests;
mod verify;

use std::cell::{Cell, OnceCell, RefCell};

use super::jit;
use crate::data::error::{Arity, Incident};
use crate::data::heap::{Trace, Tracer, Value};
use crate::data::source::Site;
pub use liveness::Registers;
pub use op::{Check, Op};
pub use operand::Reg;

/// How arguments are spread over the first registers: required, optional, rest, keywords.
#[derive(Clone, Default)]
pub struct Signature {
    pub required: usize,
    pub optional: usize,
    pub has_rest: bool,
    pub keywords: Option<Vec<Value>>,
    pub allows_other_keywords: bool,
}

impl Signature {
    pub fn arity(&self) -> Arity {
        let is_open = self.has_rest || self.keywords.is_some();
        Arity {
            least: self.required,
            most: if is_open { usize::MAX } else { self.required + self.optional },
        }
    }

    fn registers(&self) -> usize {
        let keywords = self.keywords.as_ref().map_or(0, Vec::len);
        self.required + self.optional + usize::from(self.has_rest) + keywords
    }
}

/// Where an instruction came from.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Origin {
    pub site: Option<Site>,
    /// The operator that the user wrote or, for a read of a global, the variable. May be NIL.
    pub name: Value,
}

/// What is known about an instruction, for reports and for the collector.
#[derive(Clone, Copy, Default)]
pub struct Note {
    pub origin: Origin,
    /// The innermost variable in scope, as an index of the code's variables.
    pub scope: Option<u32>,
}

/// A variable of the user's code. If a macro made it, its name is in no package.
#[derive(Clone, Copy)]
pub struct Local {
    pub name: Value,
    pub home: Home,
    /// The next variable out, which is in scope wherever this one is. Scopes are chains rather
    /// than ranges of instructions because the assembler copies a loop's test to its end.
    pub outer: Option<u32>,
}

/// Where a variable's value is.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Home {
    Register(Reg),
    /// The register holds the variable's cell.
    Cell(Reg),
    Capture(u16),
    CapturedCell(u16),
    /// It never changes from this literal.
    Literal(u32),
    /// A register that has no value until the first turn of a loop gives it one.
    Element(Reg),
    /// The function has bound the symbol itself.
    Special,
}

#[derive(Default)]
pub struct Draft {
    pub ops: Vec<Op>,
    /// One for each instruction.
    pub notes: Vec<Note>,
    pub literals: Vec<Cell<Value>>,
    /// The malformed forms, each of which is an error only if it is reached.
    pub mistakes: RefCell<Vec<Incident>>,
    pub variables: Vec<Local>,
    pub signature: Signature,
    pub frame_size: usize,
}

/// Verified code, which nothing can change.
pub struct Code {
    draft: Draft,
    /// The symbols and foreign objects that the draft refers to, other than as literals.
    references: Vec<Value>,
    liveness: OnceCell<liveness::Liveness>,
    pub(super) jit: jit::CodeState,
}

impl Code {
    pub fn ops(&self) -> &[Op] {
        &self.draft.ops
    }

    pub fn signature(&self) -> &Signature {
        &self.draft.signature
    }

    pub fn frame_size(&self) -> usize {
        self.draft.frame_size
    }

    pub fn origin(&self, index: usize) -> Origin {
        self.draft.notes[index].origin
    }

    /// The index of the instruction that the one at `index` may jump to.
    pub fn target_of(&self, index: usize) -> Option<usize> {
        destination(index, self.ops()[index].target()?)
    }

    pub fn literal(&self, index: u32) -> Value {
        self.draft.literals[index as usize].get()
    }

    /// Every value that the instructions refer to.
    #[cfg(jit)]
    pub fn constants(&self) -> impl Iterator<Item = Value> {
        self.draft.literals.iter().map(Cell::get).chain(self.references.iter().copied())
    }

    pub fn mistake(&self, index: u32) -> Incident {
        self.draft.mistakes.borrow()[index as usize].clone()
    }

    /// The variables in scope at an instruction, innermost first.
    pub fn variables_at(&self, index: usize) -> impl Iterator<Item = &Local> {
        let local = |index: u32| &self.draft.variables[index as usize];
        let innermost = self.draft.notes[index].scope.map(local);
        std::iter::successors(innermost, move |inner| inner.outer.map(local))
    }

    pub fn bytes(&self) -> usize {
        let Draft { ops, notes, literals, variables, .. } = &self.draft;
        let tables = size_of_val(&literals[..]) + size_of_val(&variables[..]);
        let instructions = size_of_val(&ops[..]) + size_of_val(&notes[..]);
        size_of::<Code>()
            + instructions
            + tables
            + size_of_val(&self.references[..])
            + self.jit.bytes()
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.draft.literals.iter().for_each(|literal| literal.trace(tracer));
        self.draft.mistakes.borrow_mut().iter_mut().for_each(|mistake| mistake.trace(tracer));
        self.references.iter().for_each(|value| tracer.keep(*value));
        self.jit.trace(tracer);
    }
}

/// The index of the instruction that the one at `index` jumps to, if that is a whole one.
fn destination(index: usize, target: i32) -> Option<usize> {
    const SIZE: i32 = size_of::<Op>() as i32;
    (target % SIZE == 0).then(|| (index + 1).checked_add_signed((target / SIZE) as isize))?
}
