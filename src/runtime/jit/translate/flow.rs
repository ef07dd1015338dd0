//! Blocks and jumps, and what is known about the registers along each way through the code.

use std::rc::Rc;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder};

use super::{Translator, Word};
use crate::data::heap::Value;
use crate::data::heap::layout::NO_VALUE;
use crate::runtime::code::{Code, Op, Reg};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum KnownType {
    #[default]
    Any,
    Fixnum,
    Cons,
    /// A structure of exactly this class.
    Instance(Value),
    /// One that never moves.
    Constant(Value),
}

impl KnownType {
    pub fn is_fixnum(self) -> bool {
        matches!(self, KnownType::Constant(value) if value.is_fixnum()) || self == KnownType::Fixnum
    }
}

/// What is known of one register.
#[derive(Clone, Copy, Default)]
pub struct Known {
    /// Its value, if that is at hand without a load from the frame.
    pub word: Option<Word>,
    pub known_type: KnownType,
}

impl Known {
    /// What holds on both of two ways.
    fn meet(&mut self, other: &Known) {
        self.word = self.word.filter(|_| self.word == other.word);
        if self.known_type != other.known_type {
            self.known_type = if self.known_type.is_fixnum() && other.known_type.is_fixnum() {
                KnownType::Fixnum
            } else {
                KnownType::Any
            };
        }
    }
}

/// An instruction that is jumped to.
#[derive(Clone)]
struct Label {
    block: Block,
    /// The registers whose values are passed to the block.
    carried: Vec<Reg>,
    known: Vec<Known>,
}

/// The bytecode in hand: the function's own, or that of a call which is being inlined.
pub struct Body {
    pub code: Rc<Code>,
    pub index: usize,
    pub known: Vec<Known>,
    labels: Vec<Option<Label>>,
    /// Where an inlined call passes its value.
    pub return_to: Option<Block>,
}

impl Body {
    pub fn new(code: &Rc<Code>, return_to: Option<Block>) -> Body {
        let (known, labels) =
            (vec![Known::default(); code.frame_size()], vec![None; code.ops().len()]);
        Body { code: Rc::clone(code), index: 0, known, labels, return_to }
    }

    pub fn is_inlined(&self) -> bool {
        self.return_to.is_some()
    }

    /// After a call, loading a value again is cheaper than having kept it.
    pub fn forget_words(&mut self) {
        if !self.is_inlined() {
            self.known.iter_mut().for_each(|known| known.word = None);
        }
    }
}

impl Translator<'_> {
    pub(super) fn block(&mut self) -> Block {
        self.ir.func.dfg.make_block()
    }

    pub(super) fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.ir.func.layout.set_cold(block);
        block
    }

    /// A block that takes a word, and that word.
    pub(super) fn junction(&mut self) -> (Block, Word) {
        let block = self.block();
        (block, self.ir.func.dfg.append_block_param(block, I64))
    }

    /// Goes on in a block that has not been filled yet.
    pub(super) fn open(&mut self, block: Block) {
        self.ir.func.layout.append_block(block);
        self.ir.goto_bottom(block);
        self.is_open = true;
    }

    fn add_label(&mut self, index: usize, carried: Vec<Reg>, known: Vec<Known>) {
        let block = self.block();
        for _ in &carried {
            self.ir.func.dfg.append_block_param(block, I64);
        }
        self.body.labels[index] = Some(Label { block, carried, known });
    }

    /// Returns 0, the start of each loop and the landing of each catch. The dispatch loop can come
    /// in at any of these, so nothing is known there. An innermost loop keeps the variables that it
    /// changes at hand.
    pub(super) fn find_entry_points(&mut self) -> Vec<usize> {
        let code = Rc::clone(&self.body.code);
        let mut ends = std::collections::BTreeMap::from([(0, None)]);
        for (index, op) in code.ops().iter().enumerate() {
            match code.target_of(index) {
                Some(landing) if matches!(op, Op::Catch { .. }) => {
                    ends.entry(landing).or_default();
                }
                Some(start) if start <= index => drop(ends.insert(start, Some(index))),
                _ => {}
            }
        }
        for (start, end) in &ends {
            let mut carried = Vec::new();
            let is_innermost = |end: &usize| ends.range(start + 1..end + 1).next().is_none();
            for op in end.filter(is_innermost).map_or(&[][..], |end| &code.ops()[*start..=end]) {
                op.for_each_written(|register| carried.push(register as Reg));
            }
            carried.sort_unstable();
            carried.dedup();
            carried.retain(|register| code.live_before(*start).contains((*register).into()));
            self.add_label(*start, carried, vec![Known::default(); code.frame_size()]);
        }
        ends.into_keys().collect()
    }

    /// The block for an instruction, and the words to pass it from here.
    fn edge(&mut self, index: usize) -> (Block, Vec<BlockArg>) {
        if self.body.labels[index].is_none() {
            // With no frame to load them from, all that are still needed must be passed along.
            let is_carried = |register: &usize| {
                self.body.is_inlined() && self.body.code.live_before(index).contains(*register)
            };
            let carried =
                (0..self.body.known.len()).filter(is_carried).map(|register| register as Reg);
            self.add_label(index, carried.collect(), self.body.known.clone());
        }
        let label = self.body.labels[index].as_mut().expect("it has just been made");
        label.known.iter_mut().zip(&self.body.known).for_each(|(known, other)| known.meet(other));
        let (block, carried) = (label.block, label.carried.clone());
        (block, carried.into_iter().map(|register| self.read(register).into()).collect())
    }

    /// Moves on to an instruction. False if nothing leads there.
    pub(super) fn arrive_at(&mut self, index: usize) -> bool {
        self.body.index = index;
        if self.body.labels[index].is_some() {
            self.go_to(index);
        }
        if let Some(Label { block, carried, known }) = self.body.labels[index].clone() {
            self.open(block);
            self.body.known = known;
            for (register, word) in carried.into_iter().zip(self.ir.func.dfg.block_params(block)) {
                self.body.known[usize::from(register)].word = Some(*word);
            }
        }
        self.is_open
    }

    pub(super) fn go_to(&mut self, index: usize) {
        if self.is_open {
            let (block, words) = self.edge(index);
            self.ir.ins().jump(block, &words);
            self.is_open = false;
        }
    }

    /// Where the current instruction goes if it `jumps`, or else if it does not.
    pub(super) fn successor(&self, jumps: bool) -> usize {
        let Body { code, index, .. } = &self.body;
        code.target_of(*index).filter(|_| jumps).unwrap_or(index + 1)
    }

    /// Goes to a block if the condition, which is any word but zero, has the truth `when`.
    pub(super) fn divert(&mut self, condition: Word, when: bool, block: Block, words: &[BlockArg]) {
        let next = self.block();
        match when {
            true => self.ir.ins().brif(condition, block, words, next, &[]),
            false => self.ir.ins().brif(condition, next, &[], block, words),
        };
        self.open(next);
    }

    pub(super) fn branch_to(&mut self, condition: Word, when: bool, index: usize) {
        let (block, words) = self.edge(index);
        self.divert(condition, when, block, &words);
    }

    /// Takes the current instruction's jump if the condition has the truth `when`.
    pub(super) fn branch(&mut self, condition: Word, when: bool) {
        self.branch_to(condition, when, self.successor(true));
    }

    pub(super) fn guard_failure_block(&mut self) -> Block {
        let block = self.on_failed_guard.unwrap_or_else(|| self.cold_block());
        *self.on_failed_guard.insert(block)
    }

    pub(super) fn fail_guard(&mut self) {
        let failure = self.guard_failure_block();
        self.end_with_jump(failure);
    }

    pub(super) fn guard(&mut self, condition: Word) {
        let block = self.guard_failure_block();
        self.divert(condition, false, block, &[]);
    }

    pub(super) fn guard_against(&mut self, condition: Word) {
        let block = self.guard_failure_block();
        self.divert(condition, true, block, &[]);
    }

    pub(super) fn exit_for_safepoint_if(&mut self, condition: Word) {
        let block = self.on_safepoint.unwrap_or_else(|| self.cold_block());
        self.on_safepoint = Some(block);
        self.divert(condition, true, block, &[]);
    }

    pub(super) fn poll(&mut self) {
        let tripwire = self.address(self.vm.tripwire.word());
        let limit = self.load(tripwire, 0);
        let is_tripped = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, self.registers, limit);
        self.exit_for_safepoint_if(is_tripped);
    }

    pub(super) fn exit_if_callee_did(&mut self, result: Word) {
        let has_left = self.is(result, NO_VALUE);
        self.divert(has_left, true, self.propagate_exit, &[]);
    }

    /// Starts another way to do the current instruction, for when a guard of the last has failed.
    /// `known` is what held before that. Returns false if the last way had no guard.
    pub(super) fn otherwise(&mut self, known: Vec<Known>) -> bool {
        let Some(block) = self.on_failed_guard.take() else { return false };
        self.go_to(self.body.index + 1);
        self.open(block);
        self.body.known = known;
        true
    }
}
