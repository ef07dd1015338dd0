//! From bytecode to Cranelift's IR, an instruction at a time.
//!
//! Each instruction tests for its usual case, with *guards*, before it has any effect. If a guard
//! fails, machine code exits or, where the feedback expects other cases, has the dispatch loop run
//! that one instruction. So an instruction that is not named here works too, though more slowly.

mod branches;
mod calls;
mod extents;
mod flow;
mod generics;
mod inlining;
mod lists;
mod numbers;
mod objects;

use std::mem::offset_of;
use std::rc::Rc;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder, MemFlagsData};

use super::activation::Reason;
use super::unit::Assumptions;
use super::{Seen, routines};
use crate::data::heap::Value;
use crate::data::heap::layout::NO_VALUE;
use crate::runtime::Vm;
use crate::runtime::code::{Code, Op, Reg};
use flow::{Body, Known, KnownType};

/// A value of the IR.
type Word = ir::Value;

/// Translating more at once would be a pause that a user could notice.
const MOST_INSTRUCTIONS: usize = 1500;
const MOST_REGISTERS: usize = 400;
const MOST_TRIVIAL: usize = 30;
/// After this many redefinitions of its callees, code looks them up at each call.
const MOST_INVALIDATIONS: u32 = 3;

pub fn is_small_enough(code: &Code) -> bool {
    code.ops().len() <= MOST_INSTRUCTIONS && code.frame_size() <= MOST_REGISTERS
}

/// Whether it is short, and has no loop and no call.
pub fn is_trivial(code: &Code) -> bool {
    code.ops().len() <= MOST_TRIVIAL
        && code.ops().iter().all(|op| !op.jumps_back() && !op.is_call())
}

struct Translator<'a> {
    vm: &'a Vm,
    ir: FuncCursor<'a>,
    /// The address of the VM.
    machine: Word,
    /// The address of the frame's registers.
    registers: Word,
    body: Body,
    /// Whether the current block has not yet ended.
    is_open: bool,
    /// Where the current instruction goes if a guard fails. It is made when it is first needed.
    on_failed_guard: Option<Block>,
    /// The same, for when it needs a safepoint.
    on_safepoint: Option<Block>,
    /// The blocks that exit, each with the word that tells the VM where and why.
    exits: Vec<(Block, usize)>,
    /// Exits because something that was called has exited.
    propagate_exit: Block,
    /// False once the functions that it calls have shown that they keep changing.
    trusts_links: bool,
    assumptions: Assumptions,
}

/// Fills in `function` with the IR for some code, and returns what that takes for granted.
pub fn translate(vm: &Vm, code: &Rc<Code>, function: &mut ir::Function) -> Assumptions {
    let mut ir = FuncCursor::new(function);
    let start = ir.func.dfg.make_block();
    let propagate_exit = ir.func.dfg.make_block();
    let machine = ir.func.dfg.append_block_param(start, I64);
    let registers = ir.func.dfg.append_block_param(start, I64);
    let entry_point = ir.func.dfg.append_block_param(start, I64);
    ir.insert_block(start);
    let feedback = (0..code.ops().len()).map(|index| code.jit.feedback.of(index)).collect();
    let mut translator = Translator {
        vm,
        ir,
        machine,
        registers,
        body: Body::new(code, None),
        is_open: true,
        on_failed_guard: None,
        on_safepoint: None,
        exits: Vec::new(),
        propagate_exit,
        trusts_links: code.jit.invalidations.get() < MOST_INVALIDATIONS,
        assumptions: Assumptions { feedback, ..Assumptions::default() },
    };
    let enter = translator.prologue(entry_point);
    translator.instructions();
    translator.epilogue(enter);
    translator.assumptions
}

impl Translator<'_> {
    /// Goes to the entry point that the dispatch loop has asked for, or starts a new call with a
    /// poll. Returns the block that does the former.
    fn prologue(&mut self, asked: Word) -> Block {
        let entry_points = self.find_entry_points();
        let ((from_bytecode, entry_point), from_call) = (self.junction(), self.block());
        self.ir.func.layout.set_cold(from_bytecode);
        self.ir.ins().brif(asked, from_bytecode, &[asked.into()], from_call, &[]);
        self.open(from_bytecode);
        for index in &entry_points[1..] {
            let is_here = self.compare(IntCC::Equal, entry_point, *index as i64 + 1);
            self.branch_to(is_here, true, *index);
        }
        self.go_to(0);
        self.body.forget_words();
        self.open(from_call);
        self.poll();
        self.add_exits(Reason::Poll);
        self.assumptions.entry_points = entry_points;
        from_bytecode
    }

    /// Translates each instruction of the body that can be reached.
    fn instructions(&mut self) {
        for index in 0..self.body.code.ops().len() {
            if !self.arrive_at(index) {
                continue;
            }
            let op = self.body.code.ops()[index];
            if self.body.is_inlined() {
                self.usual_case(op);
            } else {
                self.every_case(op);
                self.add_exits(Reason::Safepoint);
            }
        }
    }

    /// Translates the usual case, and then the others if the feedback says that they happen.
    fn every_case(&mut self, op: Op) {
        let known_before = self.seen().has(Seen::OTHER).then(|| self.body.known.clone());
        // The dispatch loop is to come to the safepoint itself, as it takes the jump.
        if op.jumps_back() {
            self.poll();
        }
        self.usual_case(op);
        let Some(known) = known_before else { return };
        let mut has_other_cases = self.otherwise(known.clone());
        for way in [Self::on_simple_vector, Self::on_any_vector] {
            if has_other_cases && way(self, op) {
                has_other_cases = self.otherwise(known.clone());
            }
        }
        if has_other_cases {
            self.step(op);
        }
    }

    /// Makes exits of the blocks that the current instruction has jumped to and not filled.
    fn add_exits(&mut self, reason_for_safepoint: Reason) {
        if let Some(block) = self.on_failed_guard.take() {
            self.exits.push((block, Reason::FailedGuard.at(self.pc())));
        }
        if let Some(block) = self.on_safepoint.take() {
            self.exits.push((block, reason_for_safepoint.at(self.pc())));
        }
    }

    fn usual_case(&mut self, op: Op) {
        let is_done = self.on_objects(op)
            || self.on_numbers(op)
            || self.on_branches(op)
            || self.on_calls(op)
            || self.on_extents(op);
        if !is_done {
            self.step(op);
        }
    }

    /// Fills in the blocks that exit.
    fn epilogue(&mut self, enter: Block) {
        let common = self.cold_block();
        let exit = self.ir.func.dfg.append_block_param(common, I64);
        for (block, word) in std::mem::take(&mut self.exits) {
            self.open(block);
            let word = self.integer(word as i64);
            self.ir.ins().jump(common, &[word.into()]);
        }
        self.open(common);
        self.store(exit, self.machine, offset_of!(Vm, jit.departure.exit) as i32);
        self.store(self.registers, self.machine, offset_of!(Vm, frame.registers) as i32);
        self.ir.ins().jump(self.propagate_exit, &[]);
        self.ir.func.layout.set_cold(self.propagate_exit);
        self.open(self.propagate_exit);
        self.resume_after_throw(enter);
        let no_value = self.constant(NO_VALUE);
        self.ir.ins().return_(&[no_value]);
    }

    /// Has the dispatch loop run the instruction.
    fn step(&mut self, op: Op) {
        // An inlined call has no frame to run it in, so the dispatch loop makes the whole call.
        if self.body.is_inlined() {
            return self.fail_guard();
        }
        let pc = self.address(self.pc());
        let has_jumped = self.call_routine(routines::step as *const (), &[self.registers, pc]);
        self.exit_if_callee_did(has_jumped);
        self.body.forget_words();
        op.for_each_written(|register| self.body.known[register] = Known::default());
        if op.target().is_some() {
            let is_taken = self.is(has_jumped, Value::T);
            self.branch(is_taken, true);
        }
        if !op.falls_through() {
            self.end_with_jump(self.propagate_exit);
        }
    }

    fn end_with_jump(&mut self, block: Block) {
        self.ir.ins().jump(block, &[]);
        self.is_open = false;
    }

    fn pc(&self) -> *const Op {
        &self.body.code.ops()[self.body.index]
    }

    /// The feedback of the current instruction.
    fn seen(&self) -> Seen {
        self.body.code.jit.feedback.of(self.body.index)
    }

    // Registers.

    fn offset_of(register: Reg) -> i32 {
        i32::from(register) * size_of::<Value>() as i32
    }

    fn read(&mut self, register: Reg) -> Word {
        let word = match self.body.known[usize::from(register)] {
            Known { known_type: KnownType::Constant(value), .. } => return self.constant(value),
            Known { word: Some(word), .. } => return word,
            _ => {
                assert!(!self.body.is_inlined(), "an inlined call carries every live register");
                self.load(self.registers, Self::offset_of(register))
            }
        };
        *self.body.known[usize::from(register)].word.insert(word)
    }

    fn write(&mut self, register: Reg, word: Word, known_type: KnownType) {
        if !self.body.is_inlined() {
            self.store(word, self.registers, Self::offset_of(register));
        }
        self.body.known[usize::from(register)] = Known { word: Some(word), known_type };
    }

    fn write_constant(&mut self, register: Reg, value: Value) {
        let word = self.constant(value);
        self.write(register, word, KnownType::Constant(value));
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        let word = self.read(from);
        self.write(to, word, self.type_of(from));
    }

    fn type_of(&self, register: Reg) -> KnownType {
        self.body.known[usize::from(register)].known_type
    }

    fn learn(&mut self, register: Reg, known_type: KnownType) {
        if self.type_of(register) == KnownType::Any {
            self.body.known[usize::from(register)].known_type = known_type;
        }
    }

    // Words.

    fn integer(&mut self, integer: i64) -> Word {
        self.ir.ins().iconst(I64, integer)
    }

    fn constant(&mut self, value: Value) -> Word {
        self.integer(value.bits() as i64)
    }

    /// The address of a cell that holds the value, wherever the collector moves it.
    fn constant_cell(&mut self, value: Value) -> Word {
        let cell = self.assumptions.constants.add(value);
        self.address(cell)
    }

    fn address<T>(&mut self, pointer: *const T) -> Word {
        self.integer(pointer.expose_provenance() as i64)
    }

    fn load(&mut self, base: Word, offset: i32) -> Word {
        self.ir.ins().load(I64, MemFlagsData::trusted(), base, offset)
    }

    fn store(&mut self, word: Word, base: Word, offset: i32) {
        self.ir.ins().store(MemFlagsData::trusted(), word, base, offset);
    }

    fn plus(&mut self, word: Word, integer: i64) -> Word {
        self.ir.ins().iadd_imm_s(word, integer)
    }

    fn masked(&mut self, word: Word, mask: i64) -> Word {
        self.ir.ins().band_imm_s(word, mask)
    }

    fn compare(&mut self, relation: IntCC, word: Word, integer: i64) -> Word {
        self.ir.ins().icmp_imm_s(relation, word, integer)
    }

    fn is(&mut self, word: Word, value: Value) -> Word {
        self.compare(IntCC::Equal, word, value.bits() as i64)
    }

    /// Zero if the value has this pointer tag.
    fn other_than(&mut self, word: Word, tag: u64) -> Word {
        let address = self.plus(word, -(tag as i64));
        self.masked(address, crate::data::heap::layout::tag::MASK as i64)
    }
}
