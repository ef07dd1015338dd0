//! Code for calls, tests and the operations that have instructions.

use std::ptr::null;

use super::assemble::Label;
use super::{Generator, Place, Want};
use crate::compiler::ir::{Expr, Node, Stride, Test, VarId};
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::data::objects::equality;
use crate::runtime::LINK_WORDS;
use crate::runtime::builtin::BuiltinFn;
use crate::runtime::code::{Op, Reg};

impl Generator<'_> {
    pub(super) fn operation(&mut self, node: &Node, want: Want) -> Result<()> {
        let (parts, count) = (&node.parts[..], node.parts.len() as u16);
        match node.expr {
            Expr::Global(symbol) => {
                let symbol = self.code.literal(symbol);
                self.produce(want, |dst| Op::Global { dst, symbol, cell: null() });
            }
            Expr::SetGlobal(symbol) => {
                let symbol = self.code.literal(symbol);
                self.storing(parts, want, |r| Op::SetGlobal { a: r[0], symbol, cell: null() })?;
            }
            Expr::FunctionOf(link) => self.produce(want, |dst| Op::FunctionOf { dst, link }),
            Expr::Call(link) => self.call(link, parts, want)?,
            Expr::Funcall { spreads } => {
                let (function, dst) =
                    (self.operand(&parts[0], &parts[1..])?, self.destination(want));
                self.allocate(LINK_WORDS);
                let (base, count) = (self.consecutive(&parts[1..])?, count.wrapping_sub(1));
                self.emit(if spreads {
                    Op::Apply { dst, base, count, function }
                } else {
                    Op::Funcall { dst, base, count, function }
                });
                self.deliver_all(dst, want);
            }
            Expr::Builtin(run) => self.builtin(run, parts, want)?,
            Expr::FirstValue(run, _) if want.takes_all_values() => {
                self.builtin(run, parts, want)?
            }
            Expr::Values if count == 1 => {
                let register = self.operand(&parts[0], &[])?;
                self.deliver(register, want);
            }
            Expr::Values => {
                let first = self.consecutive(parts)?;
                self.produce_all(want, |dst| Op::SetValues { dst, first, count });
            }
            Expr::ListValues => {
                let a = self.allocate(1);
                self.node(&parts[0], Want::All(a))?;
                self.produce(want, |dst| Op::ListValues { dst, a });
            }
            Expr::Add | Expr::Subtract | Expr::Multiply => self.arithmetic(node, want)?,
            Expr::Instruction(op) | Expr::FirstValue(_, op) => self.computing(parts, want, op)?,
            Expr::Store(op) => self.storing(parts, want, op)?,
            Expr::OnRun(op) => {
                let first = self.consecutive(parts)?;
                self.produce(want, |dst| op(dst, first, count));
            }
            Expr::List => {
                let first = if count == 1 {
                    self.operand(&parts[0], &[])?
                } else {
                    self.consecutive(parts)?
                };
                self.produce(want, |dst| Op::List { dst, first, count });
            }
            Expr::Slot(slot) => self.computing(parts, want, |dst, r| Op::Slot {
                dst,
                a: r[0],
                index: slot.index,
                class: slot.class.value(),
            })?,
            Expr::SetSlot(slot) => self.storing(parts, want, |r| Op::SetSlot {
                value: r[0],
                a: r[1],
                index: slot.index,
                class: slot.class.value(),
            })?,
            Expr::IsInstance(class) => {
                self.computing(parts, want, |dst, r| Op::IsInstance { dst, a: r[0], class })?
            }
            Expr::NewInstance(class) => {
                let first = self.consecutive(parts)?;
                self.produce(want, |dst| Op::NewInstance { dst, first, count, class });
            }
            _ => self.predicate(node, want)?,
        }
        Ok(())
    }

    fn computing(
        &mut self,
        parts: &[Node],
        want: Want,
        op: impl FnOnce(Reg, &[Reg]) -> Op,
    ) -> Result<()> {
        self.operands(parts).map(|registers| self.produce(want, |dst| op(dst, &registers)))
    }

    /// An instruction whose value is its first operand.
    fn storing(&mut self, parts: &[Node], want: Want, op: impl FnOnce(&[Reg]) -> Op) -> Result<()> {
        let registers = self.operands(parts)?;
        self.emit(op(&registers));
        self.deliver(registers[0], want);
        Ok(())
    }

    fn call(&mut self, link: u32, arguments: &[Node], want: Want) -> Result<()> {
        let dst = self.destination(want);
        self.allocate(LINK_WORDS);
        let op = if (1..=3).contains(&arguments.len()) {
            // The instruction copies from variables' own registers, which saves the moves.
            let (base, mut r) = (self.allocate(0), [0; 3]);
            for (index, argument) in arguments.iter().enumerate() {
                let slot = self.allocate(1);
                r[index] = match self.resident(argument, &arguments[index + 1..]) {
                    Some(register) => register,
                    None => self.node(argument, Want::One(slot)).map(|()| slot)?,
                };
            }
            match arguments.len() {
                1 => Op::Call1 { dst, base, a: r[0], link },
                2 => Op::Call2 { dst, base, a: r[0], b: r[1], link },
                _ => Op::Call3 { dst, base, a: r[0], b: r[1], c: r[2], link },
            }
        } else {
            Op::Call {
                dst,
                base: self.consecutive(arguments)?,
                count: arguments.len() as u16,
                link,
            }
        };
        self.emit(op);
        self.deliver_all(dst, want);
        Ok(())
    }

    fn builtin(&mut self, run: BuiltinFn, arguments: &[Node], want: Want) -> Result<()> {
        if let 1 | 2 = arguments.len() {
            let r = self.operands(arguments)?;
            self.produce_all(want, |dst| {
                if let [a, b] = r[..] {
                    Op::Builtin2 { dst, a, b, run }
                } else {
                    Op::Builtin1 { dst, a: r[0], run }
                }
            });
        } else {
            let first = self.consecutive(arguments)?;
            self.produce_all(want, |dst| Op::Builtin {
                dst,
                first,
                count: arguments.len() as u16,
                run,
            });
        }
        Ok(())
    }

    /// The operand that is not a constant that `fits`, that constant, and whether it came first.
    fn with_constant<'n>(
        &self,
        parts: &'n [Node],
        fits: impl Fn(&Value) -> bool,
    ) -> Option<(&'n Node, Value, bool)> {
        let second = self.known(&parts[1]).filter(&fits).map(|value| (&parts[0], value, false));
        second.or_else(|| self.known(&parts[0]).filter(&fits).map(|value| (&parts[1], value, true)))
    }

    fn arithmetic(&mut self, node: &Node, want: Want) -> Result<()> {
        let is_small =
            |value: &Value| value.as_fixnum().is_some_and(|integer| integer.abs() < 1 << 60);
        let (other, value) = match (&node.expr, self.with_constant(&node.parts, is_small)) {
            (Expr::Subtract, Some((other, value, false))) => {
                (other, Value::fixnum(-value.as_fixnum().unwrap_or(0)))
            }
            (Expr::Add | Expr::Multiply, Some((other, value, _))) => (other, value),
            (Expr::Add, _) => {
                return self.computing(&node.parts, want, |dst, r| Op::Add {
                    dst,
                    a: r[0],
                    b: r[1],
                });
            }
            (Expr::Subtract, _) => {
                return self.computing(&node.parts, want, |dst, r| Op::Subtract {
                    dst,
                    a: r[0],
                    b: r[1],
                });
            }
            _ => {
                return self.computing(&node.parts, want, |dst, r| Op::Multiply {
                    dst,
                    a: r[0],
                    b: r[1],
                });
            }
        };
        let (a, multiplies) = (self.operand(other, &[])?, matches!(node.expr, Expr::Multiply));
        self.produce(want, |dst| {
            if multiplies {
                Op::MultiplyConst { dst, a, value }
            } else {
                Op::AddConst { dst, a, value }
            }
        });
        Ok(())
    }

    /// A node that is a branch at heart.
    fn predicate(&mut self, node: &Node, want: Want) -> Result<()> {
        let Want::Branch { when, to } = want else {
            let (no, end) = (self.code.labels(1), self.code.labels(1));
            self.predicate(node, Want::Branch { when: false, to: no })?;
            self.constant(Value::T, want);
            self.emit(Op::Jump { to: end });
            self.code.place(no);
            self.constant(Value::NIL, want);
            self.code.place(end);
            return Ok(());
        };
        match node.expr {
            Expr::Test(Test::Not) => self.node(&node.parts[0], Want::Branch { when: !when, to })?,
            Expr::Test(test) => self.test(test, &node.parts, to).map(|op| self.branch(op, when))?,
            Expr::Next { stride, element, cursor, sequence } => {
                self.next(stride, [element, cursor, sequence], when, to)
            }
            _ => unreachable!("every other node is generated elsewhere"),
        }
        Ok(())
    }

    /// The instruction that jumps if the test holds.
    fn test(&mut self, test: Test, parts: &[Node], to: Label) -> Result<Op> {
        let fits = |value: &Value| match test {
            Test::Eq | Test::Eql | Test::Equal => equality::Test::Equal.is_identity_for(*value),
            Test::Less | Test::Greater | Test::Same => value.is_fixnum(),
            Test::SameChar => value.as_char().is_some(),
            _ => false,
        };
        if let Some((other, value, is_reversed)) =
            (parts.len() == 2).then(|| self.with_constant(parts, fits)).flatten()
        {
            let a = self.operand(other, &[])?;
            return Ok(match (test, is_reversed) {
                (Test::Less, false) | (Test::Greater, true) => Op::IfLessThan { a, to, value },
                (Test::Less, true) | (Test::Greater, false) => Op::IfGreaterThan { a, to, value },
                (Test::SameChar, _) => Op::IfSameCharAs {
                    a,
                    when: true,
                    to,
                    character: value.as_char().unwrap_or_default(),
                },
                (Test::Same, _) => Op::IfSameAs { a, to, value },
                _ => Op::IfIs { a, to, value },
            });
        }
        let registers = self.operands(parts)?;
        let (a, b, when) = (registers[0], registers[registers.len() - 1], true);
        Ok(match test {
            Test::Not => Op::IfIs { a, to, value: Value::NIL },
            Test::Eq => Op::IfEq { a, b, to },
            Test::Eql => Op::IfEql { a, b, when, to },
            Test::Equal => Op::IfEqual { a, b, when, to },
            Test::Less => Op::IfLess { a, b, to },
            Test::Greater => Op::IfLess { a: b, b: a, to },
            Test::Same => Op::IfSame { a, b, to },
            Test::SameChar => Op::IfSameChar { a, b, when, to },
            Test::Cons => Op::IfCons { a, to },
            Test::Symbol => Op::IfSymbol { a, when, to },
            Test::Other(check) => Op::If { a, check, when, to },
        })
    }

    /// Steps through a sequence. Variables that are not in registers go through copies.
    fn next(&mut self, stride: Stride, ids: [VarId; 3], when: bool, to: Label) {
        let is_resident = |id: &VarId| matches!(self.places[id], Place::Register(_));
        let is_direct = ids[..2].iter().all(is_resident);
        let [dst, cursor, sequence] = ids.map(|id| match self.places[&id] {
            Place::Register(register) => register,
            _ => {
                let copy = self.allocate(1);
                self.read(id, Want::One(copy));
                copy
            }
        });
        let sequence = if ids[2] == ids[1] { cursor } else { sequence };
        let taking = |to| match stride {
            Stride::Next => Op::IfNext { dst, cursor, sequence, to },
            Stride::First => Op::IfFirst { dst, cursor, to },
            Stride::Further => Op::IfFurther { dst, cursor, to },
        };
        if is_direct {
            return self.branch(taking(to), when);
        }
        let end = self.code.labels(1);
        self.branch(taking(if when { end } else { to }), false);
        self.store(ids[0], dst);
        self.store(ids[1], cursor);
        self.constant(Value::T, Want::Branch { when, to });
        self.code.place(end);
    }
}
