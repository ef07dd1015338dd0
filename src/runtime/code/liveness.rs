//! Which registers still matter at each instruction.
//!
//! A register keeps its last value until it is used again, so a finished temporary can keep a large
//! object alive. That is harmless until memory runs short, so nothing is worked out before then.

use super::operand::Operand;
use super::{Code, Home, Op, Reg};
use crate::runtime::LINK_WORDS;

/// A set of the registers of one frame.
#[derive(Clone, PartialEq)]
pub struct Registers(Vec<u64>);

impl Registers {
    fn none(frame_size: usize) -> Registers {
        Registers(vec![0; frame_size.div_ceil(64)])
    }

    pub fn contains(&self, register: usize) -> bool {
        self.0.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 == 1)
    }

    fn set(&mut self, registers: impl IntoIterator<Item = usize>, is_member: bool) {
        for register in registers {
            let (word, bit) = (&mut self.0[register / 64], 1 << (register % 64));
            *word = if is_member { *word | bit } else { *word & !bit };
        }
    }

    pub fn add(&mut self, other: &Registers) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

/// What one instruction does to registers.
#[derive(Default)]
pub(super) struct Effects {
    pub reads: Vec<usize>,
    pub writes_if_taken: Vec<usize>,
    pub writes_unless_taken: Vec<usize>,
    /// For a call, the first word that belongs to the callee.
    callee: Option<usize>,
}

impl Effects {
    pub fn of(mut op: Op) -> Effects {
        let (count, mut effects) = (op.count(), Effects::default());
        let has_arguments_in_place =
            matches!(op, Op::Call { .. } | Op::Funcall { .. } | Op::Apply { .. });
        let run = |first: &Reg, count: usize| usize::from(*first)..usize::from(*first) + count;
        op.for_each_operand(|operand| match operand {
            Operand::In(register) | Operand::InOut(register) => {
                effects.reads.extend(run(register, 1))
            }
            Operand::InRun(first) => effects.reads.extend(run(first, count)),
            Operand::Out(register) | Operand::OutUnlessTaken(register) => {
                effects.writes_unless_taken.extend(run(register, 1))
            }
            Operand::OutRun(first) => effects.writes_unless_taken.extend(run(first, count)),
            Operand::OutIfTaken(register) => effects.writes_if_taken.extend(run(register, 1)),
            Operand::Base(base) => {
                effects.reads.extend(run(base, if has_arguments_in_place { count } else { 0 }));
                effects.callee = Some(usize::from(*base) - LINK_WORDS);
            }
            _ => {}
        });
        effects
    }
}

#[cfg(jit)]
impl Op {
    pub fn jumps_back(self) -> bool {
        self.target().is_some_and(|distance| distance < 0)
    }

    pub fn is_call(self) -> bool {
        Effects::of(self).callee.is_some()
    }

    /// Visits each register that it may change.
    pub fn for_each_written(mut self, mut visit: impl FnMut(usize)) {
        let count = self.count();
        self.for_each_operand(|operand| match operand {
            Operand::Out(register)
            | Operand::InOut(register)
            | Operand::OutIfTaken(register)
            | Operand::OutUnlessTaken(register) => visit((*register).into()),
            Operand::OutRun(first) => {
                (0..count).for_each(|index| visit(usize::from(*first) + index))
            }
            _ => {}
        });
    }
}

/// For each instruction, the registers that may be read from there on before they are written.
pub(super) struct Liveness(Vec<Registers>);

impl Liveness {
    fn of(code: &Code) -> Liveness {
        let mut liveness = Liveness(vec![Registers::none(code.frame_size()); code.ops().len()]);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for index in (0..code.ops().len()).rev() {
                let live = liveness.before(code, index);
                has_changed |= live != liveness.0[index];
                liveness.0[index] = live;
            }
        }
        liveness
    }

    fn before(&self, code: &Code, index: usize) -> Registers {
        let mut live = Registers::none(code.frame_size());
        for (next, writes) in code.ways_on(index) {
            if let Some(mut later) = self.0.get(next).cloned() {
                later.set(writes, false);
                live.add(&later);
            }
        }
        live.set(Effects::of(code.ops()[index]).reads, true);
        live
    }
}

impl Code {
    /// Each instruction that can run after this one, and the registers written on the way there.
    pub(super) fn ways_on(&self, index: usize) -> impl Iterator<Item = (usize, Vec<usize>)> {
        let op = self.ops()[index];
        let Effects { writes_if_taken, writes_unless_taken, .. } = Effects::of(op);
        let taken = self.target_of(index);
        let untaken = op.falls_through().then_some(index + 1);
        taken.zip(Some(writes_if_taken)).into_iter().chain(untaken.zip(Some(writes_unless_taken)))
    }

    pub fn live_before(&self, index: usize) -> &Registers {
        &self.liveness.get_or_init(|| Liveness::of(self)).0[index]
    }

    /// Whether some way through the code reads a register that is no parameter before writing it.
    #[cfg(jit)]
    pub fn may_read_unset_register(&self) -> bool {
        let live = self.live_before(0);
        (self.signature().registers()..self.frame_size()).any(|register| live.contains(register))
    }

    /// What is live before an instruction, and what a report or a debugger could show there.
    pub fn needed_at(&self, index: usize) -> Registers {
        let mut needed = self.live_before(index).clone();
        needed.set(0..self.signature().registers(), true);
        let register = |home| match home {
            Home::Register(register) | Home::Cell(register) | Home::Element(register) => {
                Some(usize::from(register))
            }
            _ => None,
        };
        needed.set(self.variables_at(index).filter_map(|local| register(local.home)), true);
        needed
    }

    /// What a frame needs while an instruction is waiting for a call that it has made.
    pub fn needed_during(&self, index: usize) -> Registers {
        let mut needed = self.needed_at(index);
        let callee = Effects::of(self.ops()[index]).callee.unwrap_or(self.frame_size());
        needed.set(callee..self.frame_size(), true);
        needed
    }

    /// What a frame needs at a safepoint, with the instruction at `next` still to run.
    pub fn needed_at_safepoint(&self, next: usize) -> Registers {
        let mut needed = Registers::none(self.frame_size());
        if next < self.ops().len() {
            needed = self.needed_at(next);
        }
        // A branch comes to its safepoint before it jumps.
        if let Some(last) = next.checked_sub(1)
            && let Some(to) = self.target_of(last)
        {
            needed.add(&self.needed_at(last));
            needed.add(&self.needed_at(to));
        }
        needed
    }
}
