//! The verifier: it checks, once, everything that the dispatch loop takes on trust.

use std::cell::OnceCell;

use super::operand::Operand;
use super::{Code, Draft, Home, Op, destination};
use crate::data::heap::{Heap, Value};
use crate::data::objects::class::Class;
use crate::runtime::LINK_WORDS;
use crate::runtime::function::Function;
use crate::runtime::links::Links;

#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Flaw {
    #[error("a register lies outside the frame")]
    Register,
    #[error("a jump does not lead to an instruction")]
    Jump,
    #[error("an index lies outside its table")]
    Index,
    #[error("a constant has the wrong type")]
    Constant,
    #[error("an instruction has too few operands")]
    Count,
    #[error("it does not end in a return")]
    Ending,
    #[error("it leaves the dynamic stack unbalanced")]
    DynamicStack,
}

fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

struct Verifier<'a> {
    heap: &'a Heap,
    links: &'a Links,
    draft: &'a Draft,
    captures: usize,
    references: Vec<Value>,
}

impl Draft {
    /// Checks code for a function with this many `captures`, and fills in its `Place` operands.
    pub(in crate::runtime) fn verified(
        mut self,
        heap: &Heap,
        links: &Links,
        captures: usize,
    ) -> Result<Code, Flaw> {
        let mut ops = std::mem::take(&mut self.ops);
        // The address after the last instruction must not be the start of other code.
        ops.reserve_exact(1);
        let mut verifier = Verifier { heap, links, draft: &self, captures, references: Vec::new() };
        verifier.tables(ops.len())?;
        ops.iter_mut().try_for_each(|op| verifier.instruction(op))?;
        follow_control(&ops)?;
        let mut references = verifier.references;
        references.retain(|value| value.is_foreign() || value.is_symbol());
        references.sort_unstable_by_key(|value| value.bits());
        references.dedup();
        Ok(Code {
            draft: Draft { ops, ..self },
            references,
            liveness: OnceCell::new(),
            jit: Default::default(),
        })
    }
}

impl Verifier<'_> {
    fn refer(&mut self, value: Value, has_right_type: bool) -> Result<(), Flaw> {
        self.references.push(value);
        require(has_right_type && !value.moves(), Flaw::Constant)
    }

    fn run_of(&self, first: u16, count: usize) -> Result<(), Flaw> {
        require(usize::from(first) + count <= self.draft.frame_size, Flaw::Register)
    }

    fn tables(&mut self, instructions: usize) -> Result<(), Flaw> {
        let Draft { notes, variables, literals, signature, frame_size, .. } = self.draft;
        require(*frame_size <= u16::MAX.into(), Flaw::Register)?;
        self.run_of(0, signature.registers())?;
        require(notes.len() == instructions, Flaw::Index)?;
        signature.keywords.iter().flatten().try_for_each(|keyword| self.refer(*keyword, true))?;
        let is_below =
            |index: Option<u32>, limit| index.is_none_or(|index| (index as usize) < limit);
        for note in notes {
            require(is_below(note.scope, variables.len()), Flaw::Index)?;
            self.refer(note.origin.name, true)?;
        }
        for (index, variable) in variables.iter().enumerate() {
            self.refer(variable.name, variable.name.is_symbol())?;
            let (number, limit) = match variable.home {
                Home::Special => (0, 1),
                Home::Register(register) | Home::Cell(register) | Home::Element(register) => {
                    (register.into(), *frame_size)
                }
                Home::Capture(capture) | Home::CapturedCell(capture) => {
                    (capture.into(), self.captures)
                }
                Home::Literal(literal) => (literal, literals.len()),
            };
            require(is_below(Some(number), limit) && is_below(variable.outer, index), Flaw::Index)?;
        }
        Ok(())
    }

    fn instruction(&mut self, op: &mut Op) -> Result<(), Flaw> {
        let least = match op {
            Op::SetArefN { .. } => 3,
            Op::Clear { .. } | Op::ArefN { .. } => 2,
            Op::Apply { .. } => 1,
            _ => 0,
        };
        let (count, mut place, mut verdict) = (op.count(), std::ptr::null(), Ok(()));
        op.for_each_operand(|operand| {
            verdict = verdict.and(self.operand(operand, count, &mut place))
        });
        verdict.and(require(count >= least, Flaw::Count))
    }

    #[inline(never)]
    fn operand(
        &mut self,
        operand: Operand,
        count: usize,
        place: &mut super::operand::role::Place,
    ) -> Result<(), Flaw> {
        use Operand::*;
        let literal = |index: u32| self.draft.literals.get(index as usize).ok_or(Flaw::Index);
        match operand {
            In(register)
            | Out(register)
            | InOut(register)
            | OutIfTaken(register)
            | OutUnlessTaken(register) => self.run_of(*register, 1)?,
            InRun(first) | OutRun(first) => self.run_of(*first, count)?,
            Unused(first) => self.run_of(*first, 0)?,
            Base(base) => {
                require(usize::from(*base) >= LINK_WORDS, Flaw::Register)?;
                self.run_of(*base, count)?
            }
            Fixed(value) => self.refer(*value, true)?,
            Symbol(value) => self.refer(*value, value.is_symbol())?,
            Class(value) => self.refer(*value, value.foreign::<self::Class>().is_some())?,
            Function(value) => {
                let function = value.foreign::<self::Function>();
                self.refer(*value, function.is_some_and(|closed| closed.captures() == count))?
            }
            Literal(index) => *place = literal(*index)?,
            Global(index) => {
                let symbol = literal(*index)?.get();
                require(symbol.is_symbol(), Flaw::Constant)?;
                *place = &self.heap.symbol(symbol).value;
            }
            Place(target) => *target = *place,
            Capture(index) => require(usize::from(*index) < self.captures, Flaw::Index)?,
            Link(index) => self.refer(self.links.symbol(*index).ok_or(Flaw::Index)?, true)?,
            Mistake(index) => {
                require((*index as usize) < self.draft.mistakes.borrow().len(), Flaw::Index)?
            }
            Count(_) | Target(_) | Entries(_) | Slot(_) => {}
            Builtin(_) | Test(_) | Flag(_) | Character(_) => {}
        }
        Ok(())
    }
}

/// Checks that every path stays in the code, and that no catch or cleanup outlives its frame.
fn follow_control(ops: &[Op]) -> Result<(), Flaw> {
    let (mut depths, mut pending) = (vec![None; ops.len()], vec![(0, 0u32)]);
    while let Some((index, depth)) = pending.pop() {
        let op = *ops.get(index).filter(|op| !matches!(op, Op::Halt)).ok_or(Flaw::Ending)?;
        if let Some(known) = depths[index].replace(depth) {
            require(known == depth, Flaw::DynamicStack)?;
            continue;
        }
        let after = match op {
            Op::Bind { .. } | Op::Progv { .. } | Op::Catch { .. } | Op::Protect { .. } => {
                Some(depth + 1)
            }
            Op::Unbind | Op::Unprotect => depth.checked_sub(1),
            Op::Unwind { count } => depth.checked_sub(count),
            _ if op.is_return() => (depth == 0).then_some(0),
            _ => Some(depth),
        };
        let after = after.ok_or(Flaw::DynamicStack)?;
        if let Some(target) = op.target() {
            let to = destination(index, target).filter(|to| *to < ops.len());
            // A throw has popped its catch by the time that it lands.
            pending.push((to.ok_or(Flaw::Jump)?, depth));
        }
        pending.extend(op.falls_through().then_some((index + 1, after)));
    }
    Ok(())
}

impl Op {
    /// The length of the instruction's run of registers, or the number of its arguments.
    pub(super) fn count(mut self) -> usize {
        let (mut count, mut inputs) = (None, 0);
        self.for_each_operand(|operand| match operand {
            Operand::Count(given) => count = Some(usize::from(*given)),
            Operand::In(_) => inputs += 1,
            _ => {}
        });
        count.unwrap_or(inputs)
    }
}
