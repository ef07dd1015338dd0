//! From bytecode to Cranelift's IR, an instruction at a time.
//!
//! Each instruction tests for its usual case before it has any effect. If a test fails it *misses*:
//! native code leaves or, where the evidence expects other cases, has the dispatch loop run that
//! one instruction. So an instruction that is not named here works too, though more slowly.

mod branches;
mod calls;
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

use super::record::Assumptions;
use super::{Reason, Seen, routines};
use crate::data::heap::Value;
use crate::data::heap::layout::NO_VALUE;
use crate::runtime::Vm;
use crate::runtime::code::{Code, Op, Reg};
use flow::{Body, Known, Sort};

/// A value of the IR.
type Word = ir::Value;

/// Translating more at once would be a pause that a user could notice.
const MOST_INSTRUCTIONS: usize = 1500;
const MOST_REGISTERS: usize = 400;
const MOST_TRIVIAL: usize = 30;

pub fn is_small_enough(code: &Code) -> bool {
    code.ops().len() <= MOST_INSTRUCTIONS && code.frame_size() <= MOST_REGISTERS
}

/// Whether it is short, and has no loop and no call.
pub fn is_trivial(code: &Code) -> bool {
    let is_simple = |op: &Op| op.target().is_none_or(|to| to >= 0) && !op.is_call();
    code.ops().len() <= MOST_TRIVIAL && code.ops().iter().all(is_simple)
}

struct Translator<'a> {
    vm: &'a Vm,
    ir: FuncCursor<'a>,
    /// The addresses of the VM and of the frame's registers.
    machine: Word,
    registers: Word,
    body: Body,
    /// Whether the current block has not yet ended.
    is_open: bool,
    /// Where the current instruction goes to miss, and to pause. Each is made when first needed.
    miss: Option<Block>,
    pause: Option<Block>,
    /// The blocks that leave, each with the VM's `exit`.
    exits: Vec<(Block, usize)>,
    /// Leaves because something that was called has left.
    follow: Block,
    /// False once the functions that it calls have shown that they keep changing.
    trusts_links: bool,
    assumptions: Assumptions,
}

pub fn translate(vm: &Vm, code: &Rc<Code>, function: &mut ir::Function) -> Assumptions {
    let mut ir = FuncCursor::new(function);
    let [start, follow] = [(); 2].map(|()| ir.func.dfg.make_block());
    let [machine, registers, entrance] =
        [(); 3].map(|()| ir.func.dfg.append_block_param(start, I64));
    ir.insert_block(start);
    let evidence = code.ops().iter().map(|op| (vm.jit.evidence.of(op), false.into())).collect();
    let mut translator = Translator {
        vm,
        ir,
        machine,
        registers,
        body: Body::new(code, None),
        is_open: true,
        miss: None,
        pause: None,
        exits: Vec::new(),
        follow,
        trusts_links: code.native.discards.get() < 3,
        assumptions: Assumptions { evidence, ..Assumptions::default() },
    };
    translator.prologue(entrance);
    translator.instructions();
    translator.epilogue();
    translator.assumptions
}

impl Translator<'_> {
    fn prologue(&mut self, entrance: Word) {
        let entrances = self.find_loops();
        let (from_bytecode, from_call) = (self.cold_block(), self.block());
        self.ir.ins().brif(entrance, from_bytecode, &[], from_call, &[]);
        self.open(from_bytecode);
        for index in &entrances[1..] {
            let is_here = self.compare(IntCC::Equal, entrance, *index as i64 + 1);
            self.branch_to(is_here, true, *index);
        }
        self.go_to(0);
        self.body.forget();
        self.open(from_call);
        self.poll();
        let start = self.body.code.ops().as_ptr();
        self.exits
            .extend(self.pause.take().map(|block| (block, start.addr() | Reason::Poll as usize)));
        self.assumptions.entrances = entrances;
    }

    fn instructions(&mut self) {
        for index in 0..self.body.code.ops().len() {
            if !self.arrive_at(index) {
                continue;
            }
            let op = self.body.code.ops()[index];
            if self.body.is_inlined() {
                self.usual_case(op);
                continue;
            }
            let before = self.seen().has(Seen::OTHER).then(|| self.body.known.clone());
            // The dispatch loop is to come to the safepoint itself, as it takes the jump.
            if op.target().is_some_and(|to| to < 0) {
                self.poll();
            }
            self.usual_case(op);
            if let Some(known) = before
                && self.otherwise(known.clone())
                && (!self.on_any_vector(op) || self.otherwise(known))
            {
                self.step(op);
            }
            for (block, reason) in
                [(self.miss.take(), Reason::Miss), (self.pause.take(), Reason::Pause)]
            {
                let exit = self.pc().addr() | reason as usize;
                self.exits.extend(block.map(|block| (block, exit)));
            }
        }
    }

    fn usual_case(&mut self, op: Op) {
        let is_done =
            self.on_objects(op) || self.on_numbers(op) || self.on_branches(op) || self.on_calls(op);
        if !is_done {
            self.step(op);
        }
    }

    fn epilogue(&mut self) {
        let leave = self.cold_block();
        let exit = self.ir.func.dfg.append_block_param(leave, I64);
        for (block, exit) in std::mem::take(&mut self.exits) {
            self.open(block);
            let exit = self.integer(exit as i64);
            self.ir.ins().jump(leave, &[exit.into()]);
        }
        self.open(leave);
        self.store(exit, self.machine, offset_of!(Vm, jit.exit) as i32);
        self.store(self.registers, self.machine, offset_of!(Vm, frame.registers) as i32);
        self.ir.ins().jump(self.follow, &[]);
        self.ir.func.layout.set_cold(self.follow);
        self.open(self.follow);
        let none = self.constant(NO_VALUE);
        self.ir.ins().return_(&[none]);
    }

    /// Has the dispatch loop run the instruction.
    fn step(&mut self, op: Op) {
        assert!(!self.body.is_inlined(), "an inlined call has no frame");
        let pc = self.integer(self.pc().addr() as i64);
        let has_jumped = self.call_routine(routines::step as *const (), &[self.registers, pc]);
        self.follow_if_left(has_jumped);
        self.body.forget();
        op.for_each_written(|register| self.body.known[register] = Known::default());
        // A catch's target is reached only by a throw, which the dispatch loop lands.
        if op.target().is_some() && !matches!(op, Op::Catch { .. }) {
            let is_taken = self.is(has_jumped, Value::T);
            self.branch(is_taken, true);
        }
        if !op.falls_through() {
            self.ir.ins().jump(self.follow, &[]);
            self.is_open = false;
        }
    }

    fn pc(&self) -> *const Op {
        &self.body.code.ops()[self.body.index]
    }

    fn seen(&self) -> Seen {
        self.vm.jit.evidence.of(self.pc())
    }

    // Registers.

    fn place(register: Reg) -> i32 {
        i32::from(register) * size_of::<Value>() as i32
    }

    fn read(&mut self, register: Reg) -> Word {
        let word = match self.body.known[usize::from(register)] {
            Known { sort: Sort::Constant(value), .. } => return self.constant(value),
            Known { word: Some(word), .. } => return word,
            _ if self.body.is_inlined() => self.constant(Value::NIL),
            _ => self.load(self.registers, Self::place(register)),
        };
        *self.body.known[usize::from(register)].word.insert(word)
    }

    fn write(&mut self, register: Reg, word: Word, sort: Sort) {
        if !self.body.is_inlined() {
            self.store(word, self.registers, Self::place(register));
        }
        self.body.known[usize::from(register)] = Known { word: Some(word), sort };
    }

    fn write_constant(&mut self, register: Reg, value: Value) {
        let word = self.constant(value);
        self.write(register, word, Sort::Constant(value));
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        let word = self.read(from);
        self.write(to, word, self.sort(from));
    }

    fn sort(&self, register: Reg) -> Sort {
        self.body.known[usize::from(register)].sort
    }

    fn learn(&mut self, register: Reg, sort: Sort) {
        if self.sort(register) == Sort::Any {
            self.body.known[usize::from(register)].sort = sort;
        }
    }

    // Words.

    fn integer(&mut self, integer: i64) -> Word {
        self.ir.ins().iconst(I64, integer)
    }

    fn constant(&mut self, value: Value) -> Word {
        self.integer(value.bits() as i64)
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
