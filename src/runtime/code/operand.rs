//! The roles that an instruction's operands can have, and how the table of instructions is
//! declared.

use std::cell::Cell;

use super::op::Check;
use crate::data::heap::Value;
use crate::runtime::builtin::BuiltinFn;

pub type Reg = u16;

macro_rules! roles {
    ($($(#[doc = $doc:literal])* $role:ident: $type:ty,)*) => {
        /// The Rust type of an operand in each role.
        pub mod role {
            use super::*;
            $(pub type $role = $type;)*
        }

        /// One operand of an instruction.
        pub enum Operand<'a> {
            $($(#[doc = $doc])* $role(&'a mut $type),)*
        }
    };
}

roles! {
    /// A register that is read.
    In: Reg,
    /// A register that is written, after all the others have been read.
    Out: Reg,
    /// A register that is read and then written.
    InOut: Reg,
    /// A register that is written only if the instruction jumps.
    OutIfTaken: Reg,
    /// A register that is written only if the instruction does not jump.
    OutUnlessTaken: Reg,
    /// The first of `Count` registers that are read.
    InRun: Reg,
    /// The first of `Count` registers that are written.
    OutRun: Reg,
    Count: u16,
    /// Where the callee's frame starts. Its `Count` arguments are there already or, with no count,
    /// are copied there from the `In` registers.
    Base: Reg,
    /// The first register that holds nothing of use.
    Unused: Reg,
    /// A label while code is being generated, and then a distance in bytes from the next
    /// instruction.
    Target: i32,
    /// A value that never moves.
    Fixed: Value,
    Symbol: Value,
    Class: Value,
    /// A function that takes `Count` captures.
    Function: Value,
    /// An index of the code's literals.
    Literal: u32,
    /// An index of the code's literals, where there is a symbol.
    Global: u32,
    /// The place that the `Literal` or `Global` stands for. It is filled in when code is verified.
    Place: *const Cell<Value>,
    /// An index of the running closure's captures.
    Capture: u16,
    /// An index of the VM's links, each of which stands for a global function.
    Link: u32,
    /// An index of the code's mistakes.
    Mistake: u32,
    /// A number of entries of the dynamic stack.
    Entries: u32,
    Slot: u16,
    Builtin: BuiltinFn,
    Test: Check,
    Flag: bool,
    Character: char,
}

/// Declares `Op`, with a way to visit the operands of any instruction by their roles.
macro_rules! instructions {
    (@is_pure Pure) => { true };
    (@is_pure) => { false };
    ($(
        $(#[doc = $doc:literal])+
        $name:ident $({ $($operand:ident: $role:ident),* })? $(: $purity:ident)?,
    )*) => {
        #[derive(Clone, Copy, Debug)]
        #[repr(u16)]
        pub enum Op {
            $($(#[doc = $doc])+ $name $({ $($operand: role::$role),* })?,)*
        }

        impl Op {
            pub fn name(self) -> &'static str {
                match self {
                    $(Op::$name { .. } => stringify!($name),)*
                }
            }

            #[cfg(jit)]
            pub fn is_pure(self) -> bool {
                match self {
                    $(Op::$name { .. } => instructions!(@is_pure $($purity)?),)*
                }
            }

            #[inline(always)]
            pub fn for_each_operand(&mut self, mut visit: impl FnMut(Operand)) {
                match self {
                    $(Op::$name $({ $($operand),* })? => {
                        $($(visit(Operand::$role($operand));)*)?
                    })*
                }
            }
        }
    };
}

pub(super) use instructions;
