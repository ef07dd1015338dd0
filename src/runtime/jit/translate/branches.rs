//! Jumps, tests, and the steps of loops over lists.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::{KnownType, Translator, Word, routines};
use crate::data::heap::Value;
use crate::data::heap::layout::tag;
use crate::runtime::code::{Check, Op, Reg};
use routines::Routine;

/// A bit for each tag of a number in the heap, and for each of any pointer.
pub const BOXED: i64 = 1 << tag::NUMBER | 1 << tag::FOREIGN;
const POINTERS: i64 = BOXED | 1 << tag::CONS | 1 << tag::OBJECT | 1 << tag::CLOSURE;

impl Translator<'_> {
    /// False if the instruction is not one of these.
    pub(super) fn on_branches(&mut self, op: Op) -> bool {
        match op {
            Op::Jump { .. } => self.go_to(self.successor(true)),
            Op::Poll => self.poll(),
            Op::OrElse { dst, a, .. } => {
                let is_nil = self.holds(a, Value::NIL);
                self.branch_to(is_nil, true, self.successor(false));
                self.copy(dst, a);
                self.go_to(self.successor(true));
            }
            Op::IfIs { a, value, .. } | Op::IfIsNot { a, value, .. } => {
                let is_same = self.holds(a, value);
                self.branch(is_same, matches!(op, Op::IfIs { .. }));
            }
            Op::IfEq { a, b, .. } | Op::IfNotEq { a, b, .. } => {
                let is_same = self.are_same(a, b);
                self.branch(is_same, matches!(op, Op::IfEq { .. }));
            }
            Op::IfEql { a, b, when, .. } => self.equality(a, b, when, BOXED),
            Op::IfEqual { a, b, when, .. } => self.equality(a, b, when, POINTERS),
            Op::IfCons { a, .. } | Op::IfAtom { a, .. } => {
                let (word, jumps_if_cons) = (self.read(a), matches!(op, Op::IfCons { .. }));
                let is_atom = self.other_than(word, tag::CONS);
                self.branch_to(is_atom, true, self.successor(!jumps_if_cons));
                self.learn(a, KnownType::Cons);
                self.settle(jumps_if_cons);
            }
            Op::IfSymbol { a, when, .. } => {
                let word = self.read(a);
                let is_symbol = self.has_byte(word, tag::SYMBOL);
                self.branch(is_symbol, when);
            }
            Op::IfSameChar { a, b, when, .. } => {
                self.require_character(a);
                self.require_character(b);
                let is_same = self.are_same(a, b);
                self.branch(is_same, when);
            }
            Op::IfSameCharAs { a, when, character, .. } => {
                self.require_character(a);
                let is_same = self.holds(a, character.into());
                self.branch(is_same, when);
            }
            Op::If { a, check, when, .. } => self.check(a, check, when),
            Op::IfNext { dst, cursor, .. } | Op::IfNoNext { dst, cursor, .. } => {
                self.next(dst, cursor, None, matches!(op, Op::IfNext { .. }));
            }
            Op::CollectIfNext { dst, cursor, tail, item, .. } => {
                self.next(dst, cursor, Some((tail, item)), true)
            }
            Op::IfFirst { dst, cursor, .. } | Op::IfNoFirst { dst, cursor, .. } => {
                let (list, when) = (self.read(cursor), matches!(op, Op::IfFirst { .. }));
                self.on_list(list, when, |_| {});
                self.learn(cursor, KnownType::Cons);
                self.take_first(dst, list, when);
            }
            Op::IfFurther { dst, cursor, .. } | Op::IfNoFurther { dst, cursor, .. } => {
                self.further(dst, cursor, None, matches!(op, Op::IfFurther { .. }));
            }
            Op::CollectIfFurther { dst, cursor, tail, item, .. } => {
                self.further(dst, cursor, Some((tail, item)), true)
            }
            _ => return false,
        }
        true
    }

    /// A second way to reach an element, which suits strings and bit vectors too. False if the
    /// instruction reaches none.
    pub(super) fn on_any_vector(&mut self, op: Op) -> bool {
        match op {
            Op::Aref { dst, a, b } => {
                let element = self.ask_about(routines::element, a, b);
                self.write(dst, element, KnownType::Any);
            }
            Op::SetAref { value, a, b } => {
                let words = [value, a, b].map(|register| self.read(register));
                self.ask_with(routines::set_element as _, &words);
            }
            _ => {
                return self.next_in_vector(op, |this, vector, index| {
                    this.ask_about(routines::element, vector, index)
                });
            }
        }
        true
    }

    /// The quickest way for a loop that is not over a list. False if the instruction is no such.
    pub(super) fn on_simple_vector(&mut self, op: Op) -> bool {
        self.next_in_vector(op, |this, vector, index| {
            let (base, offset) = this.vector_element(vector, index);
            this.load(base, offset)
        })
    }

    fn next_in_vector(&mut self, op: Op, fetch: fn(&mut Self, Reg, Reg) -> Word) -> bool {
        match op {
            Op::IfNext { dst, cursor, sequence, .. }
            | Op::IfNoNext { dst, cursor, sequence, .. }
                if sequence != cursor =>
            {
                let (element, index) = (fetch(self, sequence, cursor), self.read(cursor));
                let next = self.plus(index, Value::fixnum(1).bits() as i64);
                self.write(cursor, next, KnownType::Fixnum);
                self.write(dst, element, KnownType::Any);
                self.settle(matches!(op, Op::IfNext { .. }));
                true
            }
            _ => false,
        }
    }

    /// Ends an instruction whose outcome is now known.
    fn settle(&mut self, jumps: bool) {
        if jumps {
            self.go_to(self.successor(true));
        }
    }

    fn holds(&mut self, register: Reg, value: Value) -> Word {
        let word = self.read(register);
        self.is(word, value)
    }

    fn are_same(&mut self, a: Reg, b: Reg) -> Word {
        let (a, b) = (self.read(a), self.read(b));
        self.ir.ins().icmp(IntCC::Equal, a, b)
    }

    pub(super) fn has_byte(&mut self, word: Word, tag: u64) -> Word {
        let byte = self.ir.ins().ireduce(cranelift_codegen::ir::types::I8, word);
        self.compare(IntCC::Equal, byte, tag as i64)
    }

    /// `tags` has a bit for each.
    pub(super) fn has_tag_among(&mut self, word: Word, tags: i64) -> Word {
        let (actual_tag, set) = (self.masked(word, tag::MASK as i64), self.integer(tags));
        let shifted = self.ir.ins().ushr(set, actual_tag);
        self.masked(shifted, 1)
    }

    fn require_character(&mut self, register: Reg) {
        let word = self.read(register);
        let is_character = self.has_byte(word, tag::CHARACTER);
        self.guard(is_character);
    }

    /// Two different words can be alike only if they have one of the `tags`.
    fn equality(&mut self, a: Reg, b: Reg, when: bool, tags: i64) {
        let is_same = self.are_same(a, b);
        if self.type_of(a).is_fixnum() || self.type_of(b).is_fixnum() {
            return self.branch(is_same, when);
        }
        self.branch_to(is_same, true, self.successor(when));
        let (left, right) = (self.read(a), self.read(b));
        let may_be_alike = self.has_tag_among(left, tags);
        if tags == BOXED {
            self.guard_against(may_be_alike);
            return self.settle(!when);
        }
        self.branch_to(may_be_alike, false, self.successor(!when));
        let answer = self.ask(routines::equal, left, right);
        let is_equal = self.is(answer, Value::T);
        self.branch(is_equal, when);
    }

    fn check(&mut self, register: Reg, check: Check, when: bool) {
        let word = self.read(register);
        let routine: Routine = match check {
            Check::List | Check::End => {
                let (is_atom, is_nil) =
                    (self.other_than(word, tag::CONS), self.is(word, Value::NIL));
                self.branch_to(is_atom, false, self.successor(when == (check == Check::List)));
                if check == Check::List {
                    return self.branch(is_nil, when);
                }
                self.guard(is_nil);
                return self.settle(when);
            }
            Check::Even => {
                self.require_fixnums(&[register]);
                let is_odd = self.masked(word, Value::fixnum(1).bits() as i64);
                return self.branch(is_odd, !when);
            }
            Check::Number => routines::is_number,
            Check::Integer => routines::is_integer,
            Check::String => routines::is_string,
        };
        if check != Check::String {
            let is_other = self.masked(word, 1);
            self.branch_to(is_other, false, self.successor(when));
        }
        let answer = self.call_routine(routine as *const (), &[word, word]);
        self.body.forget_words();
        let holds = self.is(answer, Value::T);
        self.branch(holds, when);
    }

    /// Goes on here if `list` is a cons. For NIL it does `at_end`, and jumps unless `when`.
    fn on_list(&mut self, list: Word, when: bool, at_end: impl FnOnce(&mut Self)) {
        let (is_atom, for_cons, known) =
            (self.other_than(list, tag::CONS), self.block(), self.body.known.clone());
        self.divert(is_atom, false, for_cons, &[]);
        let is_nil = self.is(list, Value::NIL);
        self.guard(is_nil);
        at_end(self);
        self.go_to(self.successor(!when));
        self.open(for_cons);
        self.body.known = known;
    }

    fn take_first(&mut self, dst: Reg, cons: Word, when: bool) {
        let element = self.car(cons);
        self.write(dst, element, KnownType::Any);
        self.settle(when);
    }

    /// Makes a cons for the `item`, if there is one, and returns a way to put it behind the `tail`.
    fn prepare(&mut self, collected: Option<(Reg, Reg)>) -> impl Fn(&mut Translator) + use<> {
        let prepared = collected.map(|(tail, item)| (tail, self.new_last(tail, item)));
        move |this: &mut Translator| {
            prepared.into_iter().for_each(|(tail, both)| this.attach(tail, both))
        }
    }

    fn next(&mut self, dst: Reg, cursor: Reg, collected: Option<(Reg, Reg)>, when: bool) {
        let (list, attach) = (self.read(cursor), self.prepare(collected));
        self.on_list(list, when, |this| attach(this));
        attach(self);
        let rest = self.cdr(list);
        self.write(cursor, rest, KnownType::Any);
        self.take_first(dst, list, when);
    }

    fn further(&mut self, dst: Reg, cursor: Reg, collected: Option<(Reg, Reg)>, when: bool) {
        let (list, attach) = (self.require_cons(cursor), self.prepare(collected));
        let rest = self.cdr(list);
        self.on_list(rest, when, |this| {
            attach(this);
            this.write(cursor, rest, KnownType::Any);
        });
        attach(self);
        self.write(cursor, rest, KnownType::Cons);
        self.take_first(dst, rest, when);
    }
}
