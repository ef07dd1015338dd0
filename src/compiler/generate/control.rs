//! Code for conditionals, exits and dynamic extents.

use super::assemble::Label;
use super::{Generator, Want};
use crate::compiler::instruments::record;
use crate::compiler::ir::{Expr, Node, VarId};
use crate::data::error::Result;
use crate::data::heap::{Value, sym};
use crate::runtime::code::{Op, Reg};

/// A block or a tagbody that encloses the code being generated.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    id: VarId,
    want: Want,
    /// A block's end, or the first of a tagbody's consecutive labels.
    label: Label,
    dynamic_depth: u32,
}

impl Generator<'_> {
    /// False if the node is not one of these.
    pub(super) fn control(&mut self, node: &Node, want: Want) -> Result<bool> {
        match (&node.expr, &node.parts[..]) {
            (Expr::If, [test, then, otherwise]) => {
                let (skip, end) = (self.code.labels(1), self.code.labels(1));
                self.node(test, Want::Branch { when: false, to: skip })?;
                self.node(then, want)?;
                self.emit(Op::Jump { to: end });
                self.code.place(skip);
                self.node(otherwise, want)?;
                self.code.place(end);
            }
            (Expr::Or, [earlier @ .., last]) => self.or(earlier, last, want)?,
            (Expr::Block(id), [body]) => self.block(*id, body, want)?,
            (Expr::Leave(id), [value]) => self.leave(self.exit(*id), value)?,
            (Expr::Tagbody { id, tags }, statements) => {
                self.tagbody(*id, *tags, statements, want)?
            }
            (Expr::Tag(id, index), _) => self.code.place(self.exit(*id).label + *index as Label),
            (Expr::Go(id, index), _) => {
                let exit = self.exit(*id);
                self.unwind_to(exit);
                self.emit(Op::Jump { to: exit.label + *index as Label });
            }
            (Expr::Catch, [tag, body]) => {
                let tag = self.operand(tag, &[])?;
                self.catching(tag, want, |this, inner| this.node(body, inner))?;
            }
            (Expr::Throw { is_lexical }, [tag, value]) => {
                let (tag, a) = (self.operand(tag, &node.parts[1..])?, self.allocate(1));
                self.node(value, Want::All(a))?;
                self.emit(Op::Throw { tag, a, is_lexical: *is_lexical });
            }
            (Expr::Protect, [cleanup, body]) => {
                let a = self.operand(cleanup, &[])?;
                self.emit(Op::Protect { a });
                self.dynamic_depth += 1;
                self.finish_extent(body, 1, Op::Unprotect, want)?;
            }
            (Expr::Progv, [operands @ .., body]) => {
                let registers = self.operands(operands)?;
                self.emit(Op::Progv { a: registers[0], b: registers[1] });
                self.dynamic_depth += 1;
                self.finish_extent(body, 1, Op::Unwind { count: 1 }, want)?;
            }
            (Expr::KeepValues(run), [producer, after]) => {
                let (a, inner) = self.stand_in(want);
                self.node(producer, inner)?;
                if want.takes_all_values() {
                    self.emit(Op::ListValues { dst: a, a });
                    self.node(after, Want::Nothing)?;
                    self.emit(Op::Builtin1 { dst: a, a, run: *run });
                } else {
                    self.node(after, Want::Nothing)?;
                }
                self.deliver_all(a, want);
            }
            (Expr::Probe { probe, counter }, [inner]) => {
                self.probe(*probe, *counter, inner, want)?
            }
            (Expr::Fail(mistake), _) => {
                let index = self.code.mistake(mistake);
                self.emit(Op::Fail { index });
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn or(&mut self, earlier: &[Node], last: &Node, want: Want) -> Result<()> {
        let [found, holds, end] = [(); 3].map(|()| self.code.labels(1));
        let dst = self.destination(want);
        for node in earlier {
            match want {
                Want::Branch { when: true, .. } => self.node(node, want)?,
                Want::Branch { .. } | Want::Nothing => {
                    self.node(node, Want::Branch { when: true, to: end })?
                }
                _ if matches!(node.expr, Expr::Test(_)) => {
                    self.node(node, Want::Branch { when: true, to: holds })?
                }
                _ => {
                    let registers = self.next_register;
                    let a = self.operand(node, &[])?;
                    self.emit(Op::OrElse { dst, a, to: found });
                    self.next_register = registers;
                }
            }
        }
        self.node(last, want)?;
        self.emit(Op::Jump { to: end });
        self.code.place(holds);
        self.constant(Value::T, want);
        self.emit(Op::Jump { to: end });
        self.code.place(found);
        self.deliver(dst, want);
        self.code.place(end);
        Ok(())
    }

    /// Until the record begins, this costs two reads of the `counter` and a jump.
    fn probe(&mut self, probe: u32, counter: Value, inner: &Node, want: Want) -> Result<()> {
        let first = self.allocate(2);
        let (result, inner_want) = self.stand_in(want);
        let symbol = self.code.literal(counter);
        let read_counter = |dst| Op::Global { dst, symbol, cell: std::ptr::null() };
        let end = self.code.labels(1);
        let began = first.wrapping_add(1);
        self.emit(read_counter(began));
        self.node(inner, inner_want)?;
        // The record cannot have begun in the meantime, unless some Lisp code has run.
        let is_leaf = matches!(inner.expr, Expr::Const(_) | Expr::Local(_) | Expr::Global(_));
        if !is_leaf {
            self.emit(read_counter(first));
        }
        self.emit(Op::IfIs { a: if is_leaf { began } else { first }, to: end, value: Value::NIL });
        if !want.takes_all_values() {
            self.emit(Op::OneValue);
        }
        self.emit(Op::ListValues { dst: result, a: result });
        self.emit(Op::Const { dst: first, value: Value::fixnum(probe.into()) });
        self.emit(Op::Builtin { dst: result, first, count: 3, run: record::add_step });
        self.code.place(end);
        self.deliver_all(result, want);
        Ok(())
    }

    /// A register and a want that hold a result while something else is done.
    fn stand_in(&mut self, want: Want) -> (Reg, Want) {
        let register = self.allocate(1);
        (register, if want.takes_all_values() { Want::All(register) } else { Want::One(register) })
    }

    /// Generates the body of a dynamic extent, and then `end` for each of its entries.
    pub(super) fn finish_extent(
        &mut self,
        body: &Node,
        entries: u32,
        end: Op,
        want: Want,
    ) -> Result<()> {
        let (result, inner) = self.stand_in(want);
        self.node(body, inner)?;
        (0..entries).for_each(|_| self.emit(end));
        self.dynamic_depth -= entries;
        self.deliver_all(result, want);
        Ok(())
    }

    fn catching(
        &mut self,
        tag: Reg,
        want: Want,
        body: impl FnOnce(&mut Self, Want) -> Result<()>,
    ) -> Result<()> {
        let ((dst, inner), landing) = (self.stand_in(want), self.code.labels(1));
        let live = self.allocate(0);
        self.emit(Op::Catch { dst, tag, live, to: landing });
        self.dynamic_depth += 1;
        body(self, inner)?;
        self.dynamic_depth -= 1;
        self.emit(Op::Unwind { count: 1 });
        self.code.place(landing);
        self.deliver_all(dst, want);
        Ok(())
    }

    /// Makes the tag that inner functions throw to, if any do. It is new on every entry.
    fn fresh_tag(&mut self, id: VarId, operator: Value) -> Option<Reg> {
        if !self.variables[id].is_captured {
            return None;
        }
        let (tag, variable) = (self.allocate(1), self.allocate(1));
        self.emit(Op::Const { dst: tag, value: operator });
        self.emit(Op::List { dst: tag, first: tag, count: 1 });
        self.copy(variable, tag);
        self.house(id, variable);
        Some(tag)
    }

    fn exit(&self, id: VarId) -> Exit {
        *self
            .exits
            .iter()
            .rfind(|exit| exit.id == id)
            .expect("analysis has found the exit in scope")
    }

    fn block(&mut self, id: VarId, body: &Node, want: Want) -> Result<()> {
        let generate_body = |this: &mut Self, want| {
            let label = this.code.labels(1);
            this.exits.push(Exit { id, want, label, dynamic_depth: this.dynamic_depth });
            this.node(body, want)?;
            this.exits.pop();
            this.code.place(label);
            Ok(())
        };
        match self.fresh_tag(id, sym::BLOCK) {
            Some(tag) => self.catching(tag, want, generate_body),
            None => generate_body(self, want),
        }
    }

    fn leave(&mut self, exit: Exit, value: &Node) -> Result<()> {
        if exit.dynamic_depth == self.dynamic_depth {
            self.node(value, exit.want)?;
        } else {
            let (result, inner) = self.stand_in(exit.want);
            self.node(value, inner)?;
            self.unwind_to(exit);
            self.deliver_all(result, exit.want);
        }
        self.emit(Op::Jump { to: exit.label });
        Ok(())
    }

    fn unwind_to(&mut self, exit: Exit) {
        if exit.dynamic_depth < self.dynamic_depth {
            self.emit(Op::Unwind { count: self.dynamic_depth - exit.dynamic_depth });
        }
    }

    fn tagbody(&mut self, id: VarId, tags: usize, statements: &[Node], want: Want) -> Result<()> {
        let (label, tag) = (self.code.labels(tags), self.fresh_tag(id, sym::TAGBODY));
        if let Some(tag) = tag {
            // A throw brings a tag's number back here, to catch again and then jump.
            let (dst, again) = (self.allocate(1), self.code.labels(1));
            let live = self.allocate(0);
            self.emit(Op::Const { dst, value: Value::NIL });
            self.code.place(again);
            self.emit(Op::Catch { dst, tag, live, to: again });
            (0..tags).for_each(|index| {
                self.emit(Op::IfIs { a: dst, to: label + index as Label, value: index.into() })
            });
            self.dynamic_depth += 1;
        }
        self.exits.push(Exit { id, want, label, dynamic_depth: self.dynamic_depth });
        statements.iter().try_for_each(|statement| self.node(statement, Want::Nothing))?;
        self.exits.pop();
        if tag.is_some() {
            self.dynamic_depth -= 1;
            self.emit(Op::Unwind { count: 1 });
        }
        self.constant(Value::NIL, want);
        Ok(())
    }
}
