//! Walking along lists. `runtime/sequences.rs` has the same rules.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::branches::BOXED;
use super::{KnownType, Seen, Translator, Word};
use crate::data::heap::Value;
use crate::data::heap::layout::{tag, word};
use crate::runtime::code::Reg;
use crate::runtime::sequences::LONGEST_WALK;

pub const CAR: i32 = word(tag::CONS, 0);
pub const CDR: i32 = word(tag::CONS, 1);

impl Translator<'_> {
    pub(super) fn car(&mut self, cons: Word) -> Word {
        self.load(cons, CAR)
    }

    pub(super) fn cdr(&mut self, cons: Word) -> Word {
        self.load(cons, CDR)
    }

    pub(super) fn require_tag(&mut self, value: Word, tag: u64) {
        let is_other = self.other_than(value, tag);
        self.guard_against(is_other);
    }

    pub(super) fn require_cons(&mut self, register: Reg) -> Word {
        let value = self.read(register);
        if self.type_of(register) != KnownType::Cons {
            self.require_tag(value, tag::CONS);
            self.learn(register, KnownType::Cons);
        }
        value
    }

    pub(super) fn follow_path(&mut self, register: Reg, fields: &[i32]) -> Word {
        if !self.seen().has(Seen::VARIANT) {
            let cons = self.require_cons(register);
            return fields[1..].iter().fold(self.load(cons, fields[0]), |cons, field| {
                self.require_tag(cons, tag::CONS);
                self.load(cons, *field)
            });
        }
        let ((at_atom, atom), (done, result)) = (self.junction(), self.junction());
        let found = fields.iter().fold(self.read(register), |list, field| {
            let is_atom = self.other_than(list, tag::CONS);
            self.divert(is_atom, true, at_atom, &[list.into()]);
            self.load(list, *field)
        });
        self.ir.ins().jump(done, &[found.into()]);
        self.open(at_atom);
        let (is_nil, miss) = (self.is(atom, Value::NIL), self.guard_failure_block());
        self.ir.ins().brif(is_nil, done, &[atom.into()], miss, &[]);
        self.open(done);
        result
    }

    pub(super) fn nth_cons(&mut self, index: Reg, list: Reg) -> Word {
        self.require_fixnums(&[index]);
        let (count, first) = (self.read(index), self.require_cons(list));
        let is_near = self.compare(IntCC::UnsignedLessThan, count, 2 * LONGEST_WALK as i64);
        self.guard(is_near);
        let ((again, cons), (done, found)) = (self.junction(), self.junction());
        let steps = self.ir.func.dfg.append_block_param(again, I64);
        self.ir.ins().brif(count, again, &[first.into(), count.into()], done, &[first.into()]);
        self.open(again);
        let rest = self.cdr(cons);
        self.require_tag(rest, tag::CONS);
        let left = self.plus(steps, -2);
        self.ir.ins().brif(left, again, &[rest.into(), left.into()], done, &[rest.into()]);
        self.open(done);
        found
    }

    pub(super) fn member(&mut self, item: Reg, list: Reg) -> Word {
        self.search(item, list, Value::NIL, |this, item, cons, nil, done| {
            let element = this.car(cons);
            let is_it = this.ir.ins().icmp(IntCC::Equal, element, item);
            this.divert(is_it, true, done, &[cons.into()]);
            nil
        })
    }

    pub(super) fn assoc(&mut self, item: Reg, list: Reg) -> Word {
        self.search(item, list, Value::NIL, |this, item, cons, nil, done| {
            let entry = this.car(cons);
            this.require_tag(entry, tag::CONS);
            let key = this.car(entry);
            let is_it = this.ir.ins().icmp(IntCC::Equal, key, item);
            this.divert(is_it, true, done, &[entry.into()]);
            nil
        })
    }

    pub(super) fn count(&mut self, item: Reg, list: Reg) -> Word {
        self.search(item, list, Value::fixnum(0), |this, item, cons, count, _| {
            let (element, more) =
                (this.car(cons), this.plus(count, Value::fixnum(1).bits() as i64));
            let is_it = this.ir.ins().icmp(IntCC::Equal, element, item);
            this.ir.ins().select(is_it, more, count)
        })
    }

    /// Shows `visit` the item, each cons, the result so far, and the block that takes the last.
    /// Guards that `eq` will do for the item, and the list is proper and not too long.
    fn search(
        &mut self,
        item: Reg,
        list: Reg,
        start: Value,
        visit: impl FnOnce(&mut Self, Word, Word, Word, Block) -> Word,
    ) -> Word {
        let (wanted, first) = (self.read(item), self.read(list));
        if self.type_of(item) == KnownType::Any
            || matches!(self.type_of(item), KnownType::Constant(constant) if constant.is_foreign())
        {
            let is_boxed = self.has_tag_among(wanted, BOXED);
            self.guard_against(is_boxed);
        }
        let ((again, rest), (done, result), for_cons) =
            (self.junction(), self.junction(), self.block());
        let [so_far, steps] = [(); 2].map(|()| self.ir.func.dfg.append_block_param(again, I64));
        let words = [first, self.constant(start), self.integer(LONGEST_WALK as i64)];
        self.ir.ins().jump(again, &words.map(Into::into));

        self.open(again);
        let is_atom = self.other_than(rest, tag::CONS);
        self.divert(is_atom, false, for_cons, &[]);
        let (is_nil, miss) = (self.is(rest, Value::NIL), self.guard_failure_block());
        self.ir.ins().brif(is_nil, done, &[so_far.into()], miss, &[]);

        self.open(for_cons);
        let so_far = visit(self, wanted, rest, so_far, done);
        let words = [self.cdr(rest), so_far, self.plus(steps, -1)];
        self.ir.ins().brif(words[2], again, &words.map(Into::into), miss, &[]);
        self.open(done);
        result
    }
}
