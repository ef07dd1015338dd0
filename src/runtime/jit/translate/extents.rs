//! Special bindings, catches and cleanups. `runtime/dynamic.rs` has the layout of their entries.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};

use super::{Translator, Word, routines};
use crate::data::heap::layout::word;
use crate::runtime::Vm;
use crate::runtime::code::{Op, Reg};
use crate::runtime::dynamic::{BINDING, CATCH, CLEANUP, Dynamic};

const USED: i32 = offset_of!(Vm, dynamic.used) as i32;
const LANDING: i32 = offset_of!(Vm, jit.departure.landing) as i32;

impl Translator<'_> {
    /// False if the instruction is not one of these.
    pub(super) fn on_extents(&mut self, op: Op) -> bool {
        match op {
            Op::Bind { a, symbol } => {
                let cell = self.address(&raw const *self.vm.value_cell(symbol));
                let (fields, value) =
                    ([self.constant(symbol), cell, self.load(cell, 0)], self.read(a));
                self.push_entry(BINDING, fields);
                self.store(value, cell, 0);
            }
            Op::Unbind => {
                let entry = self.pop_entry(BINDING);
                let [cell, outer] = [2, 3].map(|index| self.load(entry, word(0, index)));
                self.store(outer, cell, 0);
            }
            Op::Catch { dst, tag, live, .. } => {
                let landing = &raw const self.body.code.ops()[self.successor(true)];
                let fields = [self.read(tag), self.registers, self.address(landing)];
                let entry = self.push_entry(CATCH, fields);
                for (register, offset) in [(dst, 0), (live, size_of::<Reg>() as i32)] {
                    let register = self.integer(register.into());
                    self.ir.ins().istore16(
                        MemFlagsData::trusted(),
                        register,
                        entry,
                        word(0, 4) + offset,
                    );
                }
            }
            Op::Protect { a } => {
                let fields =
                    [self.read(a), self.registers, self.address(self.pc().wrapping_add(1))];
                self.push_entry(CLEANUP, fields);
            }
            Op::Unprotect => drop(self.pop_entry(CLEANUP)),
            // This is how a catch ends when nothing has been thrown.
            Op::Unwind { count: 1 } => drop(self.pop_entry(CATCH)),
            Op::Throw { tag, a, .. } => {
                let words = [self.read(tag), self.read(a)];
                let outcome = self.call_routine(routines::throw as _, &words);
                self.exit_if_callee_did(outcome);
                self.step(op);
            }
            _ => return false,
        }
        true
    }

    /// Goes to `enter` with an entry point, if what is exiting is a throw to this very frame.
    pub(super) fn resume_after_throw(&mut self, enter: Block) {
        let ops = self.body.code.ops();
        if !ops.iter().any(|op| matches!(op, Op::Catch { .. })) {
            return;
        }
        let before_first = ops.as_ptr().wrapping_sub(1).addr();
        let (landing, outwards) = (self.load(self.machine, LANDING), self.block());
        let is_here = self.ir.ins().icmp(IntCC::Equal, landing, self.registers);
        self.divert(is_here, false, outwards, &[]);
        let nowhere = self.integer(0);
        self.store(nowhere, self.machine, LANDING);
        let next = self.load(self.machine, offset_of!(Vm, frame.pc) as i32);
        let distance = self.plus(next, -(before_first as i64));
        let entry_point = self.ir.ins().ushr_imm_u(distance, i64::from(size_of::<Op>().ilog2()));
        self.ir.ins().jump(enter, &[entry_point.into()]);
        self.open(outwards);
    }

    fn entry_at(&mut self, index: Word) -> Word {
        let start = self.load(self.machine, offset_of!(Vm, dynamic.start) as i32);
        let size = self.integer(size_of::<Dynamic>() as i64);
        let distance = self.ir.ins().imul(index, size);
        self.ir.ins().iadd(start, distance)
    }

    /// Returns the new entry's address. The code exits if the stack must grow.
    fn push_entry(&mut self, variant: u64, fields: [Word; 3]) -> Word {
        let used = self.load(self.machine, USED);
        let room = self.load(self.machine, offset_of!(Vm, dynamic.room) as i32);
        let is_full = self.ir.ins().icmp(IntCC::Equal, used, room);
        self.exit_for_safepoint_if(is_full);
        let (entry, variant) = (self.entry_at(used), self.integer(variant as i64));
        for (index, field) in [variant].into_iter().chain(fields).enumerate() {
            self.store(field, entry, word(0, index));
        }
        let more = self.plus(used, 1);
        self.store(more, self.machine, USED);
        entry
    }

    /// Guards that the entry on top, which the verifier knows to exist, is of this variant.
    fn pop_entry(&mut self, variant: u64) -> Word {
        let used = self.load(self.machine, USED);
        let fewer = self.plus(used, -1);
        let entry = self.entry_at(fewer);
        let found = self.load(entry, 0);
        let is_expected = self.compare(IntCC::Equal, found, variant as i64);
        self.guard(is_expected);
        self.store(fewer, self.machine, USED);
        entry
    }
}
