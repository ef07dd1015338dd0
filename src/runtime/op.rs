//! The instruction set. Every instruction is 16 bytes, and works on the registers of one frame.
//!
//! `to` is a label while code is being generated, and then a distance in bytes from
//! the next instruction. An instruction with a result has `dst` as its first field,
//! which is how a returning function finds where its value goes.

use std::cell::Cell;

use crate::data::heap::Value;
use crate::runtime::builtin::Native;

pub type Reg = u16;
pub type CellPointer = *const Cell<Value>;

/// A test that is too rare to deserve its own pair of instructions.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Check {
    List,
    Number,
    Integer,
    String,
    Even,
    /// Like `null`, but an error for an atom other than NIL.
    End,
}

#[derive(Clone, Copy, Debug)]
#[repr(u16)]
#[expect(dead_code, reason = "the `dst` of a call is read by its position")]
#[rustfmt::skip]
pub enum Op {
    Move { dst: Reg, a: Reg },
    /// Two moves, one after the other.
    Move2 { dst: Reg, a: Reg, second: Reg, b: Reg },
    /// Sets consecutive registers to NIL.
    Clear { first: Reg, count: u16 },
    /// A constant that never moves.
    Const { dst: Reg, value: Value },
    /// A constant that the collector updates in the code's table.
    Literal { dst: Reg, index: u32, cell: CellPointer },
    Global { dst: Reg, cell: CellPointer },
    SetGlobal { a: Reg, cell: CellPointer },
    FunctionOf { dst: Reg, link: u32 },

    // Closures. A variable that is both captured and assigned lives in a cell.
    Closure { dst: Reg, first: Reg, count: u16, function: Value },
    Capture { dst: Reg, index: u16 },
    CapturedCell { dst: Reg, index: u16 },
    SetCapturedCell { a: Reg, index: u16 },
    NewCell { dst: Reg, a: Reg },
    CellValue { dst: Reg, a: Reg },
    SetCell { a: Reg, b: Reg },

    Jump { to: i32 },
    /// Copies `a` and jumps, unless it is NIL.
    OrElse { dst: Reg, a: Reg, to: i32 },
    IfIs { a: Reg, to: i32, value: Value },
    IfIsNot { a: Reg, to: i32, value: Value },
    IfEq { a: Reg, b: Reg, to: i32 },
    IfNotEq { a: Reg, b: Reg, to: i32 },
    IfEql { a: Reg, b: Reg, when: bool, to: i32 },
    IfEqual { a: Reg, b: Reg, when: bool, to: i32 },
    IfCons { a: Reg, to: i32 },
    IfAtom { a: Reg, to: i32 },
    IfSymbol { a: Reg, when: bool, to: i32 },
    IfSameChar { a: Reg, b: Reg, when: bool, to: i32 },
    If { a: Reg, check: Check, when: bool, to: i32 },
    IfLess { a: Reg, b: Reg, to: i32 },
    IfNotLess { a: Reg, b: Reg, to: i32 },
    IfSame { a: Reg, b: Reg, to: i32 },
    IfDifferent { a: Reg, b: Reg, to: i32 },
    IfLessThan { a: Reg, to: i32, value: Value },
    IfNotLessThan { a: Reg, to: i32, value: Value },
    IfGreaterThan { a: Reg, to: i32, value: Value },
    IfNotGreaterThan { a: Reg, to: i32, value: Value },
    IfSameAs { a: Reg, to: i32, value: Value },
    IfDifferentFrom { a: Reg, to: i32, value: Value },
    /// Adds 1 to `a`, and jumps if it is then less than `b`, or than `value`.
    StepBelow { a: Reg, b: Reg, to: i32 },
    StepBelowConst { a: Reg, to: i32, value: Value },
    StepAndJump { a: Reg, to: i32 },
    /// `AddLast` of `item` to `tail`, and then `IfNext` on a list.
    CollectIfNext { dst: Reg, cursor: Reg, tail: Reg, item: Reg, to: i32 },
    IfSameCharAs { a: Reg, when: bool, to: i32, character: char },
    /// Takes the next element of a sequence. `cursor` is a list's tail or a vector's index.
    IfNext { dst: Reg, cursor: Reg, sequence: Reg, to: i32 },
    IfNoNext { dst: Reg, cursor: Reg, sequence: Reg, to: i32 },

    Add { dst: Reg, a: Reg, b: Reg },
    AddConst { dst: Reg, a: Reg, value: Value },
    Subtract { dst: Reg, a: Reg, b: Reg },
    Multiply { dst: Reg, a: Reg, b: Reg },
    MultiplyConst { dst: Reg, a: Reg, value: Value },
    Divide { dst: Reg, a: Reg, b: Reg },
    Negate { dst: Reg, a: Reg },
    Abs { dst: Reg, a: Reg },
    Min { dst: Reg, a: Reg, b: Reg },
    Max { dst: Reg, a: Reg, b: Reg },
    Mod { dst: Reg, a: Reg, b: Reg },
    /// The quotient only.
    Floor { dst: Reg, a: Reg, b: Reg },

    Car { dst: Reg, a: Reg },
    Cdr { dst: Reg, a: Reg },
    Cadr { dst: Reg, a: Reg },
    Caddr { dst: Reg, a: Reg },
    Nth { dst: Reg, a: Reg, b: Reg },
    Nthcdr { dst: Reg, a: Reg, b: Reg },
    Member { dst: Reg, a: Reg, b: Reg },
    Assoc { dst: Reg, a: Reg, b: Reg },
    Count { dst: Reg, a: Reg, b: Reg },
    Get { dst: Reg, a: Reg, b: Reg },
    SymbolName { dst: Reg, a: Reg },
    Cons { dst: Reg, a: Reg, b: Reg },
    List2 { dst: Reg, a: Reg, b: Reg },
    List3 { dst: Reg, a: Reg, b: Reg, c: Reg },
    /// A cons of NIL and NIL, to collect a list behind.
    ListHead { dst: Reg, copy: Reg },
    List { dst: Reg, first: Reg, count: u16 },
    /// Makes a new last cons that holds `b` follow the cons `a`.
    AddLast { dst: Reg, a: Reg, b: Reg },
    SetCar { a: Reg, b: Reg },
    SetCdr { a: Reg, b: Reg },
    Length { dst: Reg, a: Reg },
    Aref { dst: Reg, a: Reg, b: Reg },
    Aref2 { dst: Reg, a: Reg, b: Reg, c: Reg },
    SetAref { value: Reg, a: Reg, b: Reg },
    SetAref2 { value: Reg, a: Reg, b: Reg, c: Reg },
    Char { dst: Reg, a: Reg, b: Reg },
    Slot { dst: Reg, a: Reg, index: u16, class: Value },
    SetSlot { value: Reg, a: Reg, index: u16, class: Value },
    IsInstance { dst: Reg, a: Reg, class: Value },
    NewInstance { dst: Reg, first: Reg, count: u16, class: Value },

    // The callee's frame starts at `base`. `Call` finds its arguments already there.
    Call { dst: Reg, base: Reg, count: u16, link: u32 },
    Call1 { dst: Reg, base: Reg, a: Reg, link: u32 },
    Call2 { dst: Reg, base: Reg, a: Reg, b: Reg, link: u32 },
    Call3 { dst: Reg, base: Reg, a: Reg, b: Reg, c: Reg, link: u32 },
    Funcall { dst: Reg, base: Reg, count: u16, function: Reg },
    /// The last argument is a list of more arguments.
    Apply { dst: Reg, base: Reg, count: u16, function: Reg },
    Builtin { dst: Reg, first: Reg, count: u16, run: Native },
    Builtin1 { dst: Reg, a: Reg, run: Native },
    Builtin2 { dst: Reg, a: Reg, b: Reg, run: Native },
    Return { a: Reg },
    ReturnConst { value: Value },
    /// Returns `a` and whatever further values the last call left.
    ReturnValues { a: Reg },
    /// Leaves the dispatch loop with register 0.
    Halt,

    // The first of several values is in a register; the others are in the VM's buffer.
    OneValue,
    SetValues { dst: Reg, first: Reg, count: u16 },
    TakeValues { first: Reg, count: u16 },
    ListValues { dst: Reg, a: Reg },

    // The dynamic stack.
    Bind { a: Reg, symbol: Value },
    /// Undoes the binding on top.
    Unbind,
    Progv { a: Reg, b: Reg },
    /// A throw puts its value in `dst`, clears the registers from `live` on, and jumps.
    Catch { dst: Reg, tag: Reg, live: Reg, to: i32 },
    Protect { a: Reg },
    /// Pops entries, undoing bindings and running cleanups.
    Unwind { count: u32 },
    /// Pops a cleanup without running it.
    Unprotect,
    Throw { tag: Reg, a: Reg, is_lexical: bool },
    /// Signals a mistake that the compiler found.
    Fail { index: u32 },
}

const _: () = assert!(size_of::<Op>() == 16);

impl Op {
    #[rustfmt::skip]
    pub fn target(&mut self) -> Option<&mut i32> {
        use Op::*;
        match self {
            Jump { to } | OrElse { to, .. } | Catch { to, .. } | If { to, .. }
            | IfIs { to, .. } | IfIsNot { to, .. } | IfEq { to, .. } | IfNotEq { to, .. }
            | IfEql { to, .. } | IfEqual { to, .. } | IfSameChar { to, .. }
            | IfCons { to, .. } | IfAtom { to, .. } | IfSymbol { to, .. }
            | IfLess { to, .. } | IfNotLess { to, .. } | IfSame { to, .. } | IfDifferent { to, .. }
            | IfLessThan { to, .. } | IfNotLessThan { to, .. }
            | IfGreaterThan { to, .. } | IfNotGreaterThan { to, .. }
            | IfSameAs { to, .. } | IfDifferentFrom { to, .. }
            | StepAndJump { to, .. } | CollectIfNext { to, .. } | IfSameCharAs { to, .. }
            | StepBelow { to, .. } | StepBelowConst { to, .. }
            | IfNext { to, .. } | IfNoNext { to, .. } => Some(to),
            _ => None,
        }
    }

    /// The branch that is taken exactly when this one is not.
    pub fn negated(self) -> Option<Op> {
        macro_rules! opposites {
            ($($yes:ident $no:ident $fields:tt)*) => {
                match self {
                    $(Op::$yes $fields => Op::$no $fields, Op::$no $fields => Op::$yes $fields,)*
                    Op::IfEql { a, b, when, to } => Op::IfEql { a, b, when: !when, to },
                    Op::IfEqual { a, b, when, to } => Op::IfEqual { a, b, when: !when, to },
                    Op::IfSameChar { a, b, when, to } => Op::IfSameChar { a, b, when: !when, to },
                    Op::IfSameCharAs { a, when, to, character } => Op::IfSameCharAs { a, when: !when, to, character },
                    Op::IfSymbol { a, when, to } => Op::IfSymbol { a, when: !when, to },
                    Op::If { a, check, when, to } => Op::If { a, check, when: !when, to },
                    _ => return None,
                }
            };
        }
        Some(opposites! {
            IfIs IfIsNot { a, to, value }
            IfEq IfNotEq { a, b, to }
            IfCons IfAtom { a, to }
            IfLess IfNotLess { a, b, to }
            IfSame IfDifferent { a, b, to }
            IfLessThan IfNotLessThan { a, to, value }
            IfGreaterThan IfNotGreaterThan { a, to, value }
            IfSameAs IfDifferentFrom { a, to, value }
            IfNext IfNoNext { dst, cursor, sequence, to }
        })
    }

    pub fn is_return(self) -> bool {
        matches!(self, Op::Return { .. } | Op::ReturnConst { .. } | Op::ReturnValues { .. })
    }

    /// Whether the next instruction can run after this one.
    pub fn falls_through(self) -> bool {
        !self.is_return() && !matches!(self, Op::Jump { .. } | Op::Throw { .. } | Op::Fail { .. })
    }
}
