//! Collects instructions, tidies their jumps, and resolves their labels.

use std::cell::Cell;

use crate::data::error::Incident;
use crate::data::heap::Value;
use crate::runtime::code::{Draft, Home, Local, Note, Op, Signature};

pub type Label = i32;

#[derive(Default)]
pub struct Assembly {
    ops: Vec<(Op, Note)>,
    /// The index of the instruction that follows each label.
    labels: Vec<usize>,
    literals: Vec<Cell<Value>>,
    mistakes: Vec<Incident>,
    variables: Vec<Local>,
}

impl Assembly {
    pub fn emit(&mut self, op: Op, note: Note) {
        self.ops.push((op, note));
    }

    /// Makes consecutive labels, and returns the first.
    pub fn labels(&mut self, count: usize) -> Label {
        self.labels.resize(self.labels.len() + count, 0);
        (self.labels.len() - count) as Label
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.ops.len();
    }

    pub fn literal(&mut self, value: Value) -> u32 {
        self.literals.push(Cell::new(value));
        self.literals.len() as u32 - 1
    }

    pub fn mistake(&mut self, mistake: &Incident) -> u32 {
        self.mistakes.push(mistake.clone());
        self.mistakes.len() as u32 - 1
    }

    /// Adds a variable inside the scope `outer`, and returns its own scope.
    pub fn variable(&mut self, name: Value, home: Home, outer: Option<u32>) -> u32 {
        self.variables.push(Local { name, home, outer });
        self.variables.len() as u32 - 1
    }

    pub fn finish(self, signature: Signature, frame_size: usize) -> Draft {
        let Assembly { mut ops, labels, literals, mistakes, variables } = self;
        retarget(&mut ops, |_, label| labels[label] as i32);
        if !labels.is_empty() {
            ops = tidy(invert_loops(&tidy(tidy(ops))));
        }
        ops = fuse(&ops);
        retarget(&mut ops, |index, target| {
            (target as i32 - index as i32 - 1) * size_of::<Op>() as i32
        });
        let (ops, notes) = ops.into_iter().unzip();
        Draft { ops, notes, literals, mistakes: mistakes.into(), variables, signature, frame_size }
    }
}

type Ops = Vec<(Op, Note)>;

fn retarget(ops: &mut Ops, new_target: impl Fn(usize, usize) -> i32) {
    for (index, (op, _)) in ops.iter_mut().enumerate() {
        if let Some(to) = target(*op) {
            *op = op.aimed(new_target(index, to));
        }
    }
}

fn target(op: Op) -> Option<usize> {
    op.target().map(|to| to as usize)
}

fn aimed(op: Op, target: usize) -> Op {
    op.aimed(target as i32)
}

/// Replaces each instruction by any number of others, whose targets are still old indices.
fn rewrite(ops: &Ops, mut replace: impl FnMut(usize, &mut Ops)) -> Ops {
    let (mut new, mut moved) = (Vec::with_capacity(ops.len()), Vec::with_capacity(ops.len() + 1));
    for index in 0..ops.len() {
        moved.push(new.len() as i32);
        replace(index, &mut new);
    }
    moved.push(new.len() as i32);
    retarget(&mut new, |_, target| moved[target]);
    new
}

/// Shortens chains of jumps, and drops dead code, jumps to the next instruction, and
/// jumps that the branch before them can make instead.
fn tidy(mut ops: Ops) -> Ops {
    for index in 0..ops.len() {
        let Some(mut to) = target(ops[index].0) else { continue };
        for _ in 0..8 {
            if let Some((Op::Jump { to: further }, _)) = ops.get(to) {
                to = *further as usize;
            }
        }
        ops[index].0 = match (ops[index].0, ops.get(to)) {
            (Op::Jump { .. }, Some((last, _))) if last.is_return() => *last,
            (op, _) => aimed(op, to),
        };
    }
    let (mut is_reached, mut is_target, mut pending) =
        (vec![false; ops.len() + 1], vec![false; ops.len() + 1], vec![0]);
    while let Some(index) = pending.pop() {
        if let (false, Some((op, _))) =
            (std::mem::replace(&mut is_reached[index], true), ops.get(index))
        {
            pending.extend(target(*op).inspect(|to| is_target[*to] = true));
            pending.extend(op.falls_through().then_some(index + 1));
        }
    }
    let after =
        |is_reached: &[bool], index: usize| (index + 1..ops.len()).find(|next| is_reached[*next]);
    rewrite(&ops, |index, new| {
        let ((op, note), true) = (ops[index], is_reached[index]) else { return };
        match (op, op.negated(), ops.get(index + 1)) {
            (Op::Jump { .. }, ..) if target(op) == after(&is_reached, index) => {}
            (_, Some(opposite), Some((Op::Jump { to }, _)))
                if !is_target[index + 1] && target(op) == after(&is_reached, index + 1) =>
            {
                new.push((aimed(opposite, *to as usize), note));
                is_reached[index + 1] = false;
            }
            _ => new.push((op, note)),
        }
    })
}

/// Replaces a jump back to a loop's test by the test itself, which saves an instruction a turn.
fn invert_loops(ops: &Ops) -> Ops {
    rewrite(ops, |index, new| {
        if let (Op::Jump { to }, note) = ops[index]
            && let Some((test, test_note)) = ops[..index].get(to as usize)
            && let (Some(opposite), Some(exit)) = (test.negated(), target(*test))
        {
            new.extend([
                (aimed(opposite, to as usize + 1), *test_note),
                (Op::Jump { to: exit as i32 }, note),
            ]);
        } else {
            new.push(ops[index]);
        }
    })
}

/// Makes one instruction of two that often follow each other.
fn fuse(ops: &Ops) -> Ops {
    let mut is_target = vec![false; ops.len() + 1];
    ops.iter().filter_map(|(op, _)| target(*op)).for_each(|to| is_target[to] = true);
    rewrite(ops, |index, new| {
        let (op, note) = ops[index];
        if let Some(last) = new.last_mut().filter(|_| !is_target[index])
            && let Some(both) = fused(last.0, op)
        {
            // A jump cannot fail, so the step before it is what an error would be about.
            *last = (both, if matches!(op, Op::Jump { .. }) { last.1 } else { note });
        } else {
            new.push((op, note));
        }
    })
}

fn fused(first: Op, second: Op) -> Option<Op> {
    const ONE: Value = Value::fixnum(1);
    Some(match (first, second) {
        (Op::Move { dst, a }, Op::Move { dst: second, a: b }) => Op::Move2 { dst, a, second, b },
        (Op::Const { dst, value: Value::NIL }, Op::Const { dst: next, value: Value::NIL })
            if next.checked_sub(dst) == Some(1) =>
        {
            Op::Clear { first: dst, count: 2 }
        }
        (Op::Clear { first, count }, Op::Const { dst, value: Value::NIL })
            if dst.checked_sub(first) == Some(count) =>
        {
            Op::Clear { first, count: count + 1 }
        }
        (Op::ListHead { dst, copy }, Op::Move { dst: other, a }) if a == dst && copy == dst => {
            Op::ListHead { dst, copy: other }
        }
        (Op::AddLast { dst: tail, a, b: item }, Op::IfNext { dst, cursor, sequence, to })
            if a == tail && sequence == cursor =>
        {
            Op::CollectIfNext { dst, cursor, tail, item, to }
        }
        (Op::AddLast { dst: tail, a, b: item }, Op::IfFurther { dst, cursor, to }) if a == tail => {
            Op::CollectIfFurther { dst, cursor, tail, item, to }
        }
        (Op::AddConst { dst, a: counter, value: ONE }, test) if dst == counter => match test {
            Op::Jump { to } => Op::StepAndJump { a: counter, to },
            Op::IfLess { a, b, to } if a == counter => Op::StepBelow { a, b, to },
            Op::IfLessThan { a, to, value } if a == counter => Op::StepBelowConst { a, to, value },
            _ => return None,
        },
        _ => return None,
    })
}
