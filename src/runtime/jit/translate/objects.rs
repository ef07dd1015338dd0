//! Registers, variables, lists, arrays, structures and closures.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I16;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData};

use super::lists::{CAR, CDR};
use super::{KnownType, Seen, Translator, Word, routines};
use crate::data::heap::Value;
use crate::data::heap::layout::{self, Kind, NO_VALUE, tag, word};
use crate::data::objects::class::Class;
use crate::runtime::code::{Op, Reg};
use crate::runtime::{LINK_WORDS, Vm};
use routines::Routine;

/// The first word after an object's header.
const CONTENTS: i32 = word(tag::OBJECT, 1);

/// An address, and a distance from it.
type Place = (Word, i32);

impl Translator<'_> {
    /// False if the instruction is not one of these.
    pub(super) fn on_objects(&mut self, op: Op) -> bool {
        if let Some((dst, word, known_type)) = self.result_of(op) {
            self.write(dst, word, known_type);
            return true;
        }
        if let Some((value, (base, offset))) = self.place_of(op) {
            let word = self.read(value);
            self.store(word, base, offset);
            return true;
        }
        match op {
            Op::Move { dst, a } => self.copy(dst, a),
            Op::Move2 { dst, a, second, b } => {
                self.copy(dst, a);
                self.copy(second, b);
            }
            Op::Clear { first, count } => (first..first + count)
                .for_each(|register| self.write_constant(register, Value::NIL)),
            Op::Const { dst, value } => self.write_constant(dst, value),
            Op::ListHead { dst, copy } => {
                let nil = self.constant(Value::NIL);
                let head = self.allocate(&[nil, nil], tag::CONS);
                self.write(dst, head, KnownType::Cons);
                self.write(copy, head, KnownType::Cons);
            }
            Op::SetArefN { dst, first, count } => {
                let subscripts = Vec::from_iter(first + 2..first + count);
                let ((base, offset), new) =
                    (self.array_element(first + 1, &subscripts), self.read(first));
                self.store(new, base, offset);
                self.copy(dst, first);
            }
            Op::AddLast { dst, a, b } => {
                let both = self.new_last(a, b);
                self.attach(dst, both);
            }
            _ => return false,
        }
        true
    }

    /// For an instruction that only computes a value: its `dst`, that value and what it is.
    fn result_of(&mut self, op: Op) -> Option<(Reg, Word, KnownType)> {
        let (dst, (base, offset)) = match op {
            Op::Literal { dst, index, .. } => {
                (dst, (self.constant_cell(self.body.code.literal(index)), 0))
            }
            Op::Capture { dst, index } => (dst, self.capture(index)),
            Op::CapturedCell { dst, index } => (dst, self.captured_cell(index)),
            Op::CellValue { dst, a } => (dst, self.cell_in(a)),
            Op::Aref { dst, a, b } if self.seen().has(Seen::VARIANT) => {
                (dst, self.array_element(a, &[b]))
            }
            Op::Aref { dst, a, b } | Op::Svref { dst, a, b } => (dst, self.vector_element(a, b)),
            Op::Aref2 { dst, a, b, c } => (dst, self.array_element(a, &[b, c])),
            Op::ArefN { dst, first, count } => {
                (dst, self.array_element(first, &Vec::from_iter(first + 1..first + count)))
            }
            Op::Slot { dst, a, index, class } => (dst, self.slot(a, index, class)?),
            Op::Nth { dst, a, b } => (dst, (self.nth_cons(a, b), CAR)),
            Op::Nthcdr { dst, a, b } => return Some((dst, self.nth_cons(a, b), KnownType::Cons)),
            _ => return self.found_by(op).or_else(|| self.made_by(op)),
        };
        Some((dst, self.load(base, offset), KnownType::Any))
    }

    fn found_by(&mut self, op: Op) -> Option<(Reg, Word, KnownType)> {
        Some(match op {
            Op::Global { dst, cell, .. } => {
                let cell = self.address(cell);
                let value = self.load(cell, 0);
                let is_unbound = self.is(value, Value::UNBOUND);
                self.guard_against(is_unbound);
                (dst, value, KnownType::Any)
            }
            Op::Car { dst, a } => (dst, self.follow_path(a, &[CAR]), KnownType::Any),
            Op::Cdr { dst, a } => (dst, self.follow_path(a, &[CDR]), KnownType::Any),
            Op::Cadr { dst, a } => (dst, self.follow_path(a, &[CDR, CAR]), KnownType::Any),
            Op::Caddr { dst, a } => (dst, self.follow_path(a, &[CDR, CDR, CAR]), KnownType::Any),
            Op::Member { dst, a, b } => (dst, self.member(a, b), KnownType::Any),
            Op::Assoc { dst, a, b } => (dst, self.assoc(a, b), KnownType::Any),
            Op::Get { dst, a, b } => (dst, self.ask_about(routines::get, a, b), KnownType::Any),
            Op::Elt { dst, a, b } => (dst, self.ask_about(routines::elt, a, b), KnownType::Any),
            Op::Count { dst, a, b } => (dst, self.count(a, b), KnownType::Fixnum),
            Op::Length { dst, a } => {
                (dst, self.ask_about(routines::length, a, a), KnownType::Fixnum)
            }
            Op::SymbolName { dst, a, .. } => {
                (dst, self.ask_about(routines::symbol_name, a, a), KnownType::Any)
            }
            Op::IsInstance { dst, a, class } => {
                let (object, class) = (self.read(a), self.constant(class));
                (dst, self.ask(routines::is_instance, object, class), KnownType::Any)
            }
            Op::Char { dst, a, b, .. } => {
                self.require_fixnums(&[b]);
                let (string, index) = (self.read(a), self.read(b));
                let address = self.element(string, Kind::String, index, size_of::<char>());
                let code = self.ir.ins().uload32(MemFlagsData::trusted(), address, CONTENTS);
                let payload = self.ir.ins().ishl_imm_u(code, 32);
                (dst, self.plus(payload, tag::CHARACTER as i64), KnownType::Any)
            }
            _ => return None,
        })
    }

    fn made_by(&mut self, op: Op) -> Option<(Reg, Word, KnownType)> {
        Some(match op {
            Op::Cons { dst, a, b } => {
                let fields = [self.read(a), self.read(b)];
                (dst, self.allocate(&fields, tag::CONS), KnownType::Cons)
            }
            Op::List2 { dst, a, b } => (dst, self.list(&[a, b]), KnownType::Cons),
            Op::List3 { dst, a, b, c } => (dst, self.list(&[a, b, c]), KnownType::Cons),
            Op::List { dst, count: 0, .. } => (dst, self.constant(Value::NIL), KnownType::Any),
            Op::List { dst, first, count } => {
                (dst, self.list(&Vec::from_iter(first..first + count)), KnownType::Cons)
            }
            Op::NewCell { dst, a } => {
                let fields = [self.constant(layout::header(Kind::Cell, 1)), self.read(a)];
                (dst, self.allocate(&fields, tag::OBJECT), KnownType::Any)
            }
            Op::NewInstance { dst, first, count, class } => (
                dst,
                self.object(Kind::Instance, class, first..first + count, tag::OBJECT),
                KnownType::Any,
            ),
            Op::Closure { dst, first, count, function } => (
                dst,
                self.object(Kind::Closure, function, first..first + count, tag::CLOSURE),
                KnownType::Any,
            ),
            _ => return None,
        })
    }

    /// For an instruction that only stores a register: that register, and where it goes.
    fn place_of(&mut self, op: Op) -> Option<(Reg, Place)> {
        Some(match op {
            Op::SetGlobal { a, cell, .. } => (a, (self.address(cell), 0)),
            Op::SetCapturedCell { a, index } => (a, self.captured_cell(index)),
            Op::SetCell { a, b } => (b, self.cell_in(a)),
            Op::SetCar { a, b } => (b, (self.require_cons(a), CAR)),
            Op::SetCdr { a, b } => (b, (self.require_cons(a), CDR)),
            Op::SetAref { value, a, b } if self.seen().has(Seen::VARIANT) => {
                (value, self.array_element(a, &[b]))
            }
            Op::SetAref { value, a, b } | Op::SetSvref { value, a, b } => {
                (value, self.vector_element(a, b))
            }
            Op::SetAref2 { value, a, b, c } => (value, self.array_element(a, &[b, c])),
            Op::SetSlot { value, a, index, class } => (value, self.slot(a, index, class)?),
            _ => return None,
        })
    }

    /// Guards that the routine has a quick answer.
    pub(super) fn ask(&mut self, routine: Routine, a: Word, b: Word) -> Word {
        self.ask_with(routine as _, &[a, b])
    }

    pub(super) fn ask_with(&mut self, routine: *const (), words: &[Word]) -> Word {
        let answer = self.call_routine(routine, words);
        self.body.forget_words();
        let has_none = self.is(answer, NO_VALUE);
        self.guard_against(has_none);
        answer
    }

    pub(super) fn ask_about(&mut self, routine: Routine, a: Reg, b: Reg) -> Word {
        let (a, b) = (self.read(a), self.read(b));
        self.ask(routine, a, b)
    }

    // Allocation.

    /// The address of some new words. The code exits if the chunk has no room for them.
    fn reserve(&mut self, words: usize) -> Word {
        let [next, end] =
            layout::FREE_SPACE.map(|field| (offset_of!(Vm, image.heap) + field) as i32);
        let (start, limit) = (self.load(self.machine, next), self.load(self.machine, end));
        let after = self.plus(start, word(0, words.next_multiple_of(2)).into());
        let is_full = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, after, limit);
        self.exit_for_safepoint_if(is_full);
        self.store(after, self.machine, next);
        start
    }

    pub(super) fn allocate(&mut self, fields: &[Word], tag: u64) -> Word {
        let start = self.reserve(fields.len());
        fields
            .iter()
            .enumerate()
            .for_each(|(index, field)| self.store(*field, start, word(0, index)));
        self.plus(start, tag as i64)
    }

    fn object(&mut self, kind: Kind, first: Value, others: std::ops::Range<Reg>, tag: u64) -> Word {
        let mut fields =
            vec![self.constant(layout::header(kind, others.len() + 1)), self.constant(first)];
        fields.extend(others.map(|register| self.read(register)));
        self.allocate(&fields, tag)
    }

    pub(super) fn list(&mut self, items: &[Reg]) -> Word {
        let (start, mut rest) = (self.reserve(2 * items.len()), self.constant(Value::NIL));
        for (index, register) in items.iter().enumerate().rev() {
            let item = self.read(*register);
            self.store(item, start, word(0, 2 * index));
            self.store(rest, start, word(0, 2 * index + 1));
            rest = self.plus(start, i64::from(word(0, 2 * index)) + tag::CONS as i64);
        }
        rest
    }

    /// The last cons of a list that is being collected, and a new one to follow it.
    pub(super) fn new_last(&mut self, tail: Reg, item: Reg) -> [Word; 2] {
        let (last, fields) =
            (self.require_cons(tail), [self.read(item), self.constant(Value::NIL)]);
        [last, self.allocate(&fields, tag::CONS)]
    }

    pub(super) fn attach(&mut self, dst: Reg, [last, new]: [Word; 2]) {
        self.store(new, last, CDR);
        self.write(dst, new, KnownType::Cons);
    }

    // Objects with a header.

    fn require_word(&mut self, object: Word, index: usize, expected: Value) {
        let found = self.load(object, word(tag::OBJECT, index));
        let is_expected = self.is(found, expected);
        self.guard(is_expected);
    }

    pub(super) fn require_object(&mut self, value: Word, kind: Kind, length: usize) {
        self.require_tag(value, tag::OBJECT);
        self.require_word(value, 0, layout::header(kind, length));
    }

    fn capture(&mut self, index: u16) -> Place {
        let closure = self.load(self.registers, -word(0, LINK_WORDS));
        (closure, word(tag::CLOSURE, 2 + usize::from(index)))
    }

    fn captured_cell(&mut self, index: u16) -> Place {
        let (closure, offset) = self.capture(index);
        let cell = self.load(closure, offset);
        self.require_object(cell, Kind::Cell, 1);
        (cell, CONTENTS)
    }

    fn cell_in(&mut self, register: Reg) -> Place {
        let cell = self.read(register);
        self.require_object(cell, Kind::Cell, 1);
        (cell, CONTENTS)
    }

    fn slot(&mut self, register: Reg, index: u16, class: Value) -> Option<Place> {
        let count = class.foreign::<Class>()?.slot_names.borrow().len();
        if usize::from(index) >= count {
            return None;
        }
        let object = self.read(register);
        if self.type_of(register) != KnownType::Instance(class) {
            self.require_object(object, Kind::Instance, count + 1);
            self.require_word(object, 1, class);
            self.learn(register, KnownType::Instance(class));
        }
        Some((object, word(tag::OBJECT, 2 + usize::from(index))))
    }

    /// The address that is `CONTENTS` below an element of a simple vector. The index is doubled.
    fn element(&mut self, vector: Word, kind: Kind, index: Word, size: usize) -> Word {
        self.require_tag(vector, tag::OBJECT);
        let header = self.load(vector, word(tag::OBJECT, 0));
        let low_bits = self.ir.ins().ireduce(I16, header);
        let is_right = self.is(low_bits, layout::header(kind, 0));
        self.guard(is_right);
        let doubled_length = self.ir.ins().ushr_imm_u(header, layout::LENGTH_SHIFT - 1);
        self.require_below(index, doubled_length);
        self.unchecked_element(vector, index, size)
    }

    fn unchecked_element(&mut self, vector: Word, index: Word, size: usize) -> Word {
        let distance = self.ir.ins().ishl_imm_u(index, i64::from(size.ilog2() - 1));
        self.ir.ins().iadd(vector, distance)
    }

    /// Compared unsigned, a negative index is too large.
    fn require_below(&mut self, index: Word, limit: Word) {
        let is_inside = self.ir.ins().icmp(IntCC::UnsignedLessThan, index, limit);
        self.guard(is_inside);
    }

    pub(super) fn vector_element(&mut self, vector: Reg, index: Reg) -> Place {
        self.require_fixnums(&[index]);
        let (vector, index) = (self.read(vector), self.read(index));
        self.element_of_vector(vector, index)
    }

    /// Guards that `vector` is a simple vector, and that the fixnum `index` is within it.
    pub(super) fn element_of_vector(&mut self, vector: Word, index: Word) -> Place {
        (self.element(vector, Kind::Vector, index, size_of::<Value>()), CONTENTS)
    }

    fn array_element(&mut self, array: Reg, subscripts: &[Reg]) -> Place {
        self.require_fixnums(subscripts);
        let (array, mut index) = (self.read(array), None);
        self.require_object(array, Kind::Array, layout::DIMENSIONS + subscripts.len());
        self.require_word(array, 1 + layout::OFFSET, Value::NIL);
        for (axis, subscript) in subscripts.iter().enumerate() {
            let (subscript, size) = (
                self.read(*subscript),
                self.load(array, word(tag::OBJECT, 1 + layout::DIMENSIONS + axis)),
            );
            self.require_below(subscript, size);
            index = Some(index.map_or(subscript, |outer| {
                let length = self.ir.ins().ushr_imm_u(size, 1);
                let row = self.ir.ins().imul(outer, length);
                self.ir.ins().iadd(row, subscript)
            }));
        }
        let target = self.load(array, word(tag::OBJECT, 1 + layout::TARGET));
        let index = index.expect("there is a subscript");
        (self.unchecked_element(target, index, size_of::<Value>()), CONTENTS)
    }
}
