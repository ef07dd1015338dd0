//! Arithmetic and comparisons, on fixnums and floats. `runtime/arithmetic.rs` has the same rules.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type};

use super::{KnownType, Seen, Translator, Word, routines};
use crate::data::heap::Value;
use crate::data::heap::layout::{self, Kind, tag};
use crate::runtime::arithmetic::LEAST_INEXACT;
use crate::runtime::code::{Op, Reg};

#[derive(Clone, Copy)]
enum Input {
    Register(Reg),
    Constant(Value),
}

use Input::{Constant, Register};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Translator<'_> {
    /// False if the instruction is not one of these.
    pub(super) fn on_numbers(&mut self, op: Op) -> bool {
        use IntCC::*;
        use Operation::*;
        match op {
            Op::Add { dst, a, b } => self.arithmetic(Add, dst, a, Register(b)),
            Op::AddConst { dst, a, value } => self.arithmetic(Add, dst, a, Constant(value)),
            Op::Subtract { dst, a, b } => self.arithmetic(Subtract, dst, a, Register(b)),
            Op::Multiply { dst, a, b } => self.arithmetic(Multiply, dst, a, Register(b)),
            Op::MultiplyConst { dst, a, value } => {
                self.arithmetic(Multiply, dst, a, Constant(value))
            }
            Op::Divide { dst, a, b } => self.arithmetic(Divide, dst, a, Register(b)),
            Op::Negate { dst, a } | Op::Abs { dst, a } => {
                let ([x, _], zero) = (self.fixnums(a, Register(a)), self.integer(0));
                let mut result = self.exactly(Subtract, zero, x);
                if let Op::Abs { .. } = op {
                    result = self.ir.ins().smax(x, result);
                }
                self.write(dst, result, KnownType::Fixnum);
            }
            Op::Min { dst, a, b } | Op::Max { dst, a, b } => {
                let [x, y] = self.fixnums(a, Register(b));
                let result = if let Op::Min { .. } = op {
                    self.ir.ins().smin(x, y)
                } else {
                    self.ir.ins().smax(x, y)
                };
                self.write(dst, result, KnownType::Fixnum);
            }
            Op::Floor { dst, a, b } | Op::Mod { dst, a, b } => {
                let (quotient, modulus) = self.floor(a, Register(b));
                self.write(
                    dst,
                    if let Op::Mod { .. } = op { modulus } else { quotient },
                    KnownType::Fixnum,
                );
            }
            Op::Truncate { dst, a, b } | Op::Rem { dst, a, b } => {
                // These are the same as the two above, unless the dividend is negative.
                let ((quotient, remainder), x) = (self.floor(a, Register(b)), self.read(a));
                let is_negative = self.compare(SignedLessThan, x, 0);
                self.guard_against(is_negative);
                self.write(
                    dst,
                    if let Op::Rem { .. } = op { remainder } else { quotient },
                    KnownType::Fixnum,
                );
            }
            Op::Logand { dst, a, b } | Op::Logior { dst, a, b } | Op::Logxor { dst, a, b } => {
                let [x, y] = self.fixnums(a, Register(b));
                let result = match op {
                    Op::Logand { .. } => self.ir.ins().band(x, y),
                    Op::Logior { .. } => self.ir.ins().bor(x, y),
                    _ => self.ir.ins().bxor(x, y),
                };
                self.write(dst, result, KnownType::Fixnum);
            }
            Op::Ash { dst, a, b } => {
                let result = self.shift(a, b);
                self.write(dst, result, KnownType::Fixnum);
            }
            Op::IfLess { a, b, .. } => self.comparison(SignedLessThan, a, Register(b)),
            Op::IfNotLess { a, b, .. } => self.comparison(SignedGreaterThanOrEqual, a, Register(b)),
            Op::IfSame { a, b, .. } => self.comparison(Equal, a, Register(b)),
            Op::IfDifferent { a, b, .. } => self.comparison(NotEqual, a, Register(b)),
            Op::IfLessThan { a, value, .. } => self.comparison(SignedLessThan, a, Constant(value)),
            Op::IfNotLessThan { a, value, .. } => {
                self.comparison(SignedGreaterThanOrEqual, a, Constant(value))
            }
            Op::IfGreaterThan { a, value, .. } => {
                self.comparison(SignedGreaterThan, a, Constant(value))
            }
            Op::IfNotGreaterThan { a, value, .. } => {
                self.comparison(SignedLessThanOrEqual, a, Constant(value))
            }
            Op::IfSameAs { a, value, .. } => self.comparison(Equal, a, Constant(value)),
            Op::IfDifferentFrom { a, value, .. } => self.comparison(NotEqual, a, Constant(value)),
            Op::StepBelow { a, b, .. } => self.count_up(a, Some(Register(b))),
            Op::StepBelowConst { a, value, .. } => self.count_up(a, Some(Constant(value))),
            Op::StepAndJump { a, .. } => self.count_up(a, None),
            _ => return false,
        }
        true
    }

    fn input(&mut self, input: Input) -> Word {
        match input {
            Register(register) => self.read(register),
            Constant(value) => self.constant(value),
        }
    }

    fn known_fixnum(&self, input: Input) -> Option<i64> {
        match input {
            Register(register) if let KnownType::Constant(value) = self.type_of(register) => {
                value.as_fixnum()
            }
            Register(_) => None,
            Constant(value) => value.as_fixnum(),
        }
    }

    pub(super) fn require_fixnums(&mut self, registers: &[Reg]) {
        let mut all = None;
        for register in registers {
            if !self.type_of(*register).is_fixnum() {
                let word = self.read(*register);
                all = Some(all.map_or(word, |others| self.ir.ins().bor(others, word)));
                self.learn(*register, KnownType::Fixnum);
            }
        }
        if let Some(all) = all {
            let is_other = self.masked(all, 1);
            self.guard_against(is_other);
        }
    }

    /// Both as doubled integers.
    fn fixnums(&mut self, a: Reg, b: Input) -> [Word; 2] {
        match b {
            Register(b) => self.require_fixnums(&[a, b]),
            Constant(value) => {
                assert!(value.is_fixnum(), "the compiler builds in only small integers");
                self.require_fixnums(&[a]);
            }
        }
        [self.read(a), self.input(b)]
    }

    /// Guards that the result of adding, subtracting or multiplying fits in a fixnum.
    fn exactly(&mut self, operation: Operation, x: Word, y: Word) -> Word {
        let (result, overflows) = match operation {
            Operation::Add => self.ir.ins().sadd_overflow(x, y),
            Operation::Subtract => self.ir.ins().ssub_overflow(x, y),
            _ => self.ir.ins().smul_overflow(x, y),
        };
        self.guard_against(overflows);
        result
    }

    /// Shifts left and then right. One of the two distances is zero.
    fn shift(&mut self, integer: Reg, count: Reg) -> Word {
        let ([x, doubled], zero) = (self.fixnums(integer, Register(count)), self.integer(0));
        let count = self.ir.ins().sshr_imm_u(doubled, 1);
        let raised = self.plus(count, 63);
        let is_within_word = self.compare(IntCC::UnsignedLessThan, raised, 2 * 63 + 1);
        self.guard(is_within_word);
        let left = self.ir.ins().smax(count, zero);
        let right = self.ir.ins().isub(left, count);
        let shifted = self.ir.ins().ishl(x, left);
        let restored = self.ir.ins().sshr(shifted, left);
        let fits = self.ir.ins().icmp(IntCC::Equal, restored, x);
        self.guard(fits);
        let result = self.ir.ins().sshr(shifted, right);
        self.masked(result, !1)
    }

    fn floor(&mut self, a: Reg, b: Input) -> (Word, Word) {
        let ([x, y], divisor) =
            (self.fixnums(a, b), self.known_fixnum(b).filter(|divisor| *divisor > 0));
        if let Some(power) = divisor.filter(|divisor| divisor.count_ones() == 1) {
            let shifted = self.ir.ins().sshr_imm_u(x, i64::from(power.trailing_zeros()));
            return (self.masked(shifted, !1), self.masked(x, 2 * power - 1));
        }
        if divisor.is_none() {
            let is_positive = self.compare(IntCC::SignedGreaterThan, y, 0);
            self.guard(is_positive);
        }
        // For a negative x, the floor of x/y is the complement of the floor of its complement's.
        let sign = self.ir.ins().sshr_imm_u(x, 63);
        let natural = self.ir.ins().bxor(x, sign);
        let quotient = match divisor {
            Some(divisor) => self.divide_by_constant(natural, 2 * divisor as u64),
            None => self.ir.ins().udiv(natural, y),
        };
        let quotient = self.ir.ins().bxor(quotient, sign);
        let product = self.ir.ins().imul(quotient, y);
        (self.ir.ins().iadd(quotient, quotient), self.ir.ins().isub(x, product))
    }

    /// Multiplies a 63-bit number by the reciprocal, as Granlund and Montgomery show (1994).
    fn divide_by_constant(&mut self, natural: Word, divisor: u64) -> Word {
        let bits = divisor.next_power_of_two().trailing_zeros();
        let reciprocal = self.integer((1u128 << (63 + bits)).div_ceil(divisor.into()) as i64);
        let high = self.ir.ins().umulhi(natural, reciprocal);
        self.ir.ins().ushr_imm_u(high, i64::from(bits - 1))
    }

    fn count_up(&mut self, counter: Reg, limit: Option<Input>) {
        let ([x, _], one) = (
            self.fixnums(counter, limit.unwrap_or(Register(counter))),
            self.constant(Value::fixnum(1)),
        );
        let next = self.exactly(Operation::Add, x, one);
        self.write(counter, next, KnownType::Fixnum);
        let Some(limit) = limit.map(|register| self.input(register)) else {
            return self.go_to(self.successor(true));
        };
        let is_below = self.ir.ins().icmp(IntCC::SignedLessThan, next, limit);
        self.branch(is_below, true);
    }

    /// Does `on_fixnums`, or `on_floats` with the format that has been seen. Where there have been
    /// other cases, it tries those two and then `on_bignums`.
    fn by_feedback(
        &mut self,
        on_fixnums: impl FnOnce(&mut Self),
        on_floats: impl FnOnce(&mut Self, Type),
        on_bignums: impl FnOnce(&mut Self),
    ) {
        let (seen, known) = (self.seen(), self.body.known.clone());
        let has = |kind| seen.operands().iter().any(|side| side.has(kind));
        let format = has(Seen::DOUBLE).then_some(F64).or(has(Seen::SINGLE).then_some(F32));
        if !seen.has(Seen::OTHER) {
            return match format {
                Some(format) => on_floats(self, format),
                None => on_fixnums(self),
            };
        }
        on_fixnums(self);
        let mut may_fail = self.otherwise(known.clone());
        if let (true, Some(format)) = (may_fail, format) {
            on_floats(self, format);
            may_fail = self.otherwise(known);
        }
        if may_fail {
            on_bignums(self);
        }
    }

    fn arithmetic(&mut self, operation: Operation, dst: Reg, a: Reg, b: Input) {
        let on_fixnums = |this: &mut Self| {
            let [x, mut y] = this.fixnums(a, b);
            if operation == Operation::Divide {
                let (quotient, modulus) = this.floor(a, b);
                this.guard_against(modulus);
                return this.write(dst, quotient, KnownType::Fixnum);
            } else if operation == Operation::Multiply {
                y = match this.known_fixnum(b) {
                    Some(factor) => this.integer(factor),
                    None => this.ir.ins().sshr_imm_u(y, 1),
                };
            }
            let result = this.exactly(operation, x, y);
            this.write(dst, result, KnownType::Fixnum);
        };
        let on_floats = |this: &mut Self, format| {
            let [x, y] = this.floats([Register(a), b], format, false);
            let result = this.on_floats(operation, x, y, format);
            let value = this.boxed(result, format);
            this.write(dst, value, KnownType::Any);
        };
        self.by_feedback(on_fixnums, on_floats, |this| {
            let routine = match operation {
                Operation::Add => routines::sum,
                Operation::Subtract => routines::difference,
                Operation::Multiply => routines::product,
                Operation::Divide => return this.fail_guard(),
            };
            let (x, y) = (this.read(a), this.input(b));
            let result = this.ask(routine, x, y);
            this.write(dst, result, KnownType::Any);
        });
    }

    fn comparison(&mut self, relation: IntCC, a: Reg, b: Input) {
        let on_fixnums = |this: &mut Self| {
            let [x, y] = this.fixnums(a, b);
            let holds = this.ir.ins().icmp(relation, x, y);
            this.branch(holds, true);
        };
        let on_floats = |this: &mut Self, format| {
            let [x, y] = this.floats([Register(a), b], format, true);
            let relation = match relation {
                IntCC::Equal => FloatCC::Equal,
                IntCC::NotEqual => FloatCC::NotEqual,
                IntCC::SignedLessThan => FloatCC::LessThan,
                IntCC::SignedLessThanOrEqual => FloatCC::LessThanOrEqual,
                IntCC::SignedGreaterThan => FloatCC::GreaterThan,
                _ => FloatCC::GreaterThanOrEqual,
            };
            let holds = this.ir.ins().fcmp(relation, x, y);
            this.branch(holds, true);
        };
        self.by_feedback(on_fixnums, on_floats, |this| {
            let (x, y) = (this.read(a), this.input(b));
            let order = this.ask(routines::order, x, y);
            let holds = this.compare(relation, order, 0);
            this.branch(holds, true);
        });
    }

    /// An input that has never been a float of this format must be a small integer. The other then
    /// has been, which is why the format was chosen.
    fn floats(&mut self, inputs: [Input; 2], format: Type, allows_zero: bool) -> [Word; 2] {
        let kind = if format == F64 { Seen::DOUBLE } else { Seen::SINGLE };
        let are_floats = self.seen().operands().map(|side| side.has(kind));
        [0, 1].map(|side| {
            let word = self.input(inputs[side]);
            if are_floats[side] {
                self.unboxed(word, format)
            } else {
                self.converted(word, format, allows_zero)
            }
        })
    }

    fn converted(&mut self, word: Word, format: Type, allows_zero: bool) -> Word {
        let (is_other, integer) = (self.masked(word, 1), self.ir.ins().sshr_imm_u(word, 1));
        self.guard_against(is_other);
        let raised = self.plus(integer, LEAST_INEXACT - 1);
        let is_small = self.compare(IntCC::UnsignedLessThan, raised, 2 * LEAST_INEXACT - 1);
        self.guard(is_small);
        if !allows_zero {
            self.guard(word);
        }
        self.ir.ins().fcvt_from_sint(format, integer)
    }

    fn unboxed(&mut self, word: Word, format: Type) -> Word {
        if format == F64 {
            self.require_tag(word, tag::NUMBER);
            let header = self.load(word, layout::word(tag::NUMBER, 0));
            let is_double = self.is(header, layout::header(Kind::Double, 1));
            self.guard(is_double);
            return self.ir.ins().load(
                F64,
                MemFlagsData::trusted(),
                word,
                layout::word(tag::NUMBER, 1),
            );
        }
        let is_single = self.has_byte(word, tag::SINGLE);
        self.guard(is_single);
        let payload = self.ir.ins().ushr_imm_u(word, 32);
        let bits = self.ir.ins().ireduce(I32, payload);
        self.ir.ins().bitcast(F32, MemFlagsData::new(), bits)
    }

    fn boxed(&mut self, float: Word, format: Type) -> Word {
        if format == F64 {
            let header = self.constant(layout::header(Kind::Double, 1));
            return self.allocate(&[header, float], tag::NUMBER);
        }
        let bits = self.ir.ins().bitcast(I32, MemFlagsData::new(), float);
        let wide = self.ir.ins().uextend(I64, bits);
        let payload = self.ir.ins().ishl_imm_u(wide, 32);
        self.plus(payload, tag::SINGLE as i64)
    }

    /// Guards that there is no overflow or underflow.
    fn on_floats(&mut self, operation: Operation, x: Word, y: Word, format: Type) -> Word {
        let result = match operation {
            Operation::Add => self.ir.ins().fadd(x, y),
            Operation::Subtract => self.ir.ins().fsub(x, y),
            Operation::Multiply => self.ir.ins().fmul(x, y),
            Operation::Divide => self.ir.ins().fdiv(x, y),
        };
        let (integer, fraction_bits, exponents) =
            if format == F64 { (I64, 52, 2047) } else { (I32, 23, 255) };
        let bits = self.ir.ins().bitcast(integer, MemFlagsData::new(), result);
        let unsigned = self.ir.ins().iadd(bits, bits);
        let exponent = self.ir.ins().ushr_imm_u(unsigned, fraction_bits + 1);
        let lowered = self.plus(exponent, -1);
        let is_normal = self.compare(IntCC::UnsignedLessThan, lowered, exponents - 1);
        let (done, unusual) = (self.block(), self.cold_block());
        let checked = self.ir.func.dfg.append_block_param(done, format);
        self.ir.ins().brif(is_normal, done, &[result.into()], unusual, &[]);

        self.open(unusual);
        self.guard_against(unsigned);
        let zero =
            if format == F64 { self.ir.ins().f64const(0.0) } else { self.ir.ins().f32const(0.0) };
        if let Operation::Multiply | Operation::Divide = operation {
            let [left, right] =
                [x, y].map(|operand| self.ir.ins().fcmp(FloatCC::Equal, operand, zero));
            let is_exact = self.ir.ins().bor(left, right);
            self.guard(is_exact);
        }
        self.ir.ins().jump(done, &[zero.into()]);
        self.open(done);
        checked
    }
}
