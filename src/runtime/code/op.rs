//! The instruction set, declared once. The assembler, the verifier, the collector and
//! `disassemble` all learn what they need of an instruction from the roles of its operands.
//!
//! Every instruction is 16 bytes, and works on the registers of one frame. One that can call a
//! function has `dst` as its first operand, which is how a return finds where its value goes.
//! An instruction that is named after a standard function gives the same results and errors.
//! One that is marked `Pure` needs no frame, and changes nothing but registers and new objects, so
//! it can safely be abandoned and done again.

use super::operand::{Operand, instructions, role};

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

instructions! {
    // Registers, constants and global names.

    /// Copies `a`.
    Move { dst: Out, a: In }: Pure,
    /// Two moves, one after the other.
    Move2 { dst: Out, a: In, second: Out, b: In }: Pure,
    /// Sets two or more registers to NIL.
    Clear { first: OutRun, count: Count }: Pure,
    /// Loads a constant that never moves.
    Const { dst: Out, value: Fixed }: Pure,
    /// Loads a constant that the collector keeps up to date.
    Literal { dst: Out, index: Literal, cell: Place }: Pure,
    /// Reads a special variable, which must be bound.
    Global { dst: Out, symbol: Global, cell: Place }: Pure,
    /// Assigns a special variable.
    SetGlobal { a: In, symbol: Global, cell: Place },
    /// Loads a global function, as `#'` does.
    FunctionOf { dst: Out, link: Link },

    // Closures. A variable that is both captured and assigned lives in a cell.

    /// Makes a closure over the values or cells in the registers.
    Closure { dst: Out, first: InRun, count: Count, function: Function },
    /// Loads a capture as it is.
    Capture { dst: Out, index: Capture },
    /// Reads the cell that a capture is.
    CapturedCell { dst: Out, index: Capture },
    /// Writes `a` to the cell that a capture is.
    SetCapturedCell { a: In, index: Capture },
    /// Makes a cell that holds `a`.
    NewCell { dst: Out, a: In },
    /// Reads the cell `a`.
    CellValue { dst: Out, a: In },
    /// Writes `b` to the cell `a`.
    SetCell { a: In, b: In },

    // Branches. One with a `when` jumps if its test has that truth.

    /// Jumps always.
    Jump { to: Target }: Pure,
    /// Copies `a` and jumps, unless it is NIL.
    OrElse { dst: OutIfTaken, a: In, to: Target }: Pure,
    /// Jumps if `a` is `eq` to the constant.
    IfIs { a: In, to: Target, value: Fixed }: Pure,
    /// Jumps unless `a` is `eq` to the constant.
    IfIsNot { a: In, to: Target, value: Fixed }: Pure,
    /// Jumps if `(eq a b)`.
    IfEq { a: In, b: In, to: Target }: Pure,
    /// Jumps unless `(eq a b)`.
    IfNotEq { a: In, b: In, to: Target }: Pure,
    /// Tests `(eql a b)`.
    IfEql { a: In, b: In, when: Flag, to: Target }: Pure,
    /// Tests `(equal a b)`.
    IfEqual { a: In, b: In, when: Flag, to: Target }: Pure,
    /// Jumps if `(consp a)`.
    IfCons { a: In, to: Target }: Pure,
    /// Jumps if `(atom a)`.
    IfAtom { a: In, to: Target }: Pure,
    /// Tests `(symbolp a)`.
    IfSymbol { a: In, when: Flag, to: Target }: Pure,
    /// Tests `(char= a b)`.
    IfSameChar { a: In, b: In, when: Flag, to: Target }: Pure,
    /// Tests `char=` of `a` and a constant.
    IfSameCharAs { a: In, when: Flag, to: Target, character: Character }: Pure,
    /// Makes one of the rarer tests of `a`.
    If { a: In, check: Test, when: Flag, to: Target }: Pure,
    /// Jumps if `(< a b)`.
    IfLess { a: In, b: In, to: Target }: Pure,
    /// Jumps if `(>= a b)`.
    IfNotLess { a: In, b: In, to: Target }: Pure,
    /// Jumps if `(= a b)`.
    IfSame { a: In, b: In, to: Target }: Pure,
    /// Jumps if `(/= a b)`.
    IfDifferent { a: In, b: In, to: Target }: Pure,
    /// Jumps if `(< a value)`.
    IfLessThan { a: In, to: Target, value: Fixed }: Pure,
    /// Jumps if `(>= a value)`.
    IfNotLessThan { a: In, to: Target, value: Fixed }: Pure,
    /// Jumps if `(> a value)`.
    IfGreaterThan { a: In, to: Target, value: Fixed }: Pure,
    /// Jumps if `(<= a value)`.
    IfNotGreaterThan { a: In, to: Target, value: Fixed }: Pure,
    /// Jumps if `(= a value)`.
    IfSameAs { a: In, to: Target, value: Fixed }: Pure,
    /// Jumps if `(/= a value)`.
    IfDifferentFrom { a: In, to: Target, value: Fixed }: Pure,

    // Loops. A `cursor` is a list's tail or a vector's index, and starts as the sequence itself.
    // Where `sequence` is the cursor's own register, only a list will do.

    /// Adds 1 to `a`, and jumps if it is then less than `b`.
    StepBelow { a: InOut, b: In, to: Target },
    /// Adds 1 to `a`, and jumps if it is then less than the constant.
    StepBelowConst { a: InOut, to: Target, value: Fixed },
    /// Adds 1 to `a`, and jumps.
    StepAndJump { a: InOut, to: Target },
    /// Takes the next element and jumps, if there is one.
    IfNext { dst: OutIfTaken, cursor: InOut, sequence: In, to: Target }: Pure,
    /// Takes the next element, or jumps if there is none.
    IfNoNext { dst: OutUnlessTaken, cursor: InOut, sequence: In, to: Target }: Pure,
    /// `AddLast` of `item` to `tail`, and then `IfNext` on a list.
    CollectIfNext { dst: OutIfTaken, cursor: InOut, tail: InOut, item: In, to: Target },
    /// Takes the first element of a list and jumps, if there is one.
    IfFirst { dst: OutIfTaken, cursor: In, to: Target }: Pure,
    /// Takes the first element of a list, or jumps if there is none.
    IfNoFirst { dst: OutUnlessTaken, cursor: In, to: Target }: Pure,
    /// Moves on to the rest of a list, and then does `IfFirst`.
    IfFurther { dst: OutIfTaken, cursor: InOut, to: Target }: Pure,
    /// Moves on to the rest of a list, and then does `IfNoFirst`.
    IfNoFurther { dst: OutUnlessTaken, cursor: InOut, to: Target }: Pure,
    /// `AddLast` of `item` to `tail`, and then `IfFurther`.
    CollectIfFurther { dst: OutIfTaken, cursor: InOut, tail: InOut, item: In, to: Target },
    /// Makes a cons of NIL and NIL, to collect a list behind, and puts it in both registers.
    ListHead { dst: Out, copy: Out },
    /// Makes a new last cons that holds `b` follow the cons `a`.
    AddLast { dst: Out, a: In, b: In },

    // Numbers.

    /// `(+ a b)`
    Add { dst: Out, a: In, b: In }: Pure,
    /// `(+ a value)`
    AddConst { dst: Out, a: In, value: Fixed }: Pure,
    /// `(- a b)`
    Subtract { dst: Out, a: In, b: In }: Pure,
    /// `(* a b)`
    Multiply { dst: Out, a: In, b: In }: Pure,
    /// `(* a value)`
    MultiplyConst { dst: Out, a: In, value: Fixed }: Pure,
    /// `(/ a b)`
    Divide { dst: Out, a: In, b: In }: Pure,
    /// `(- a)`
    Negate { dst: Out, a: In }: Pure,
    /// `(abs a)`
    Abs { dst: Out, a: In }: Pure,
    /// `(min a b)`
    Min { dst: Out, a: In, b: In }: Pure,
    /// `(max a b)`
    Max { dst: Out, a: In, b: In }: Pure,
    /// `(mod a b)`
    Mod { dst: Out, a: In, b: In }: Pure,
    /// The first value of `(floor a b)`.
    Floor { dst: Out, a: In, b: In }: Pure,
    /// `(rem a b)`
    Rem { dst: Out, a: In, b: In }: Pure,
    /// The first value of `(truncate a b)`.
    Truncate { dst: Out, a: In, b: In }: Pure,
    /// `(logand a b)`
    Logand { dst: Out, a: In, b: In }: Pure,
    /// `(logior a b)`
    Logior { dst: Out, a: In, b: In }: Pure,
    /// `(logxor a b)`
    Logxor { dst: Out, a: In, b: In }: Pure,
    /// `(ash a b)`
    Ash { dst: Out, a: In, b: In }: Pure,

    // Lists and symbols.

    /// `(car a)`
    Car { dst: Out, a: In }: Pure,
    /// `(cdr a)`
    Cdr { dst: Out, a: In }: Pure,
    /// `(cadr a)`
    Cadr { dst: Out, a: In }: Pure,
    /// `(caddr a)`
    Caddr { dst: Out, a: In }: Pure,
    /// `(nth a b)`
    Nth { dst: Out, a: In, b: In }: Pure,
    /// `(nthcdr a b)`
    Nthcdr { dst: Out, a: In, b: In }: Pure,
    /// `(member a b)`
    Member { dst: Out, a: In, b: In }: Pure,
    /// `(assoc a b)`
    Assoc { dst: Out, a: In, b: In }: Pure,
    /// `(count a b)`
    Count { dst: Out, a: In, b: In }: Pure,
    /// `(get a b)`
    Get { dst: Out, a: In, b: In }: Pure,
    /// `(symbol-name a)`, or `string` if it `takes_any` designator.
    SymbolName { dst: Out, a: In, takes_any: Flag }: Pure,
    /// `(cons a b)`
    Cons { dst: Out, a: In, b: In }: Pure,
    /// `(list a b)`
    List2 { dst: Out, a: In, b: In }: Pure,
    /// `(list a b c)`
    List3 { dst: Out, a: In, b: In, c: In }: Pure,
    /// Makes a list of the registers.
    List { dst: Out, first: InRun, count: Count }: Pure,
    /// `(setf (car a) b)`
    SetCar { a: In, b: In },
    /// `(setf (cdr a) b)`
    SetCdr { a: In, b: In },

    // Arrays and structures.

    /// `(length a)`
    Length { dst: Out, a: In }: Pure,
    /// `(elt a b)`
    Elt { dst: Out, a: In, b: In }: Pure,
    /// `(aref a b)`
    Aref { dst: Out, a: In, b: In }: Pure,
    /// `(aref a b c)`
    Aref2 { dst: Out, a: In, b: In, c: In }: Pure,
    /// `aref` of the registers, which hold an array and any number of subscripts.
    ArefN { dst: Out, first: InRun, count: Count }: Pure,
    /// `(setf (aref a b) value)`
    SetAref { value: In, a: In, b: In },
    /// `(setf (aref a b c) value)`
    SetAref2 { value: In, a: In, b: In, c: In },
    /// `(setf aref)` of the registers, which hold the value, an array and its subscripts.
    SetArefN { dst: Out, first: InRun, count: Count },
    /// `(svref a b)`
    Svref { dst: Out, a: In, b: In }: Pure,
    /// `(setf (svref a b) value)`
    SetSvref { value: In, a: In, b: In },
    /// `(char a b)`, or `schar` if it `is_simple`.
    Char { dst: Out, a: In, b: In, is_simple: Flag }: Pure,
    /// Reads a slot of `a`, which must be a structure of the class.
    Slot { dst: Out, a: In, index: Slot, class: Class }: Pure,
    /// Writes a slot of `a`, which must be a structure of the class.
    SetSlot { value: In, a: In, index: Slot, class: Class },
    /// Whether `a` is a structure of the class.
    IsInstance { dst: Out, a: In, class: Class }: Pure,
    /// Makes a structure with the registers as its slots.
    NewInstance { dst: Out, first: InRun, count: Count, class: Class }: Pure,

    // Calls and returns.

    /// Calls a global function.
    Call { dst: Out, base: Base, count: Count, link: Link },
    /// Calls a global function with `a`.
    Call1 { dst: Out, base: Base, a: In, link: Link },
    /// Calls a global function with `a` and `b`.
    Call2 { dst: Out, base: Base, a: In, b: In, link: Link },
    /// Calls a global function with `a`, `b` and `c`.
    Call3 { dst: Out, base: Base, a: In, b: In, c: In, link: Link },
    /// Calls the function that a register designates.
    Funcall { dst: Out, base: Base, count: Count, function: In },
    /// Like `Funcall`, but the last argument is a list of more arguments.
    Apply { dst: Out, base: Base, count: Count, function: In },
    /// Runs a builtin on the registers.
    Builtin { dst: Out, first: InRun, count: Count, run: Builtin },
    /// Runs a builtin on `a`.
    Builtin1 { dst: Out, a: In, run: Builtin },
    /// Runs a builtin on `a` and `b`.
    Builtin2 { dst: Out, a: In, b: In, run: Builtin },
    /// Returns `a` as the only value.
    Return { a: In }: Pure,
    /// Returns a constant as the only value.
    ReturnConst { value: Fixed }: Pure,
    /// Returns `a` and whatever further values the last call left.
    ReturnValues { a: In }: Pure,
    /// Ends a call from Rust with register 0. No function has it.
    Halt,

    // Multiple values. The first is in a register, and the others are in the VM's buffer.

    /// Says that there is exactly one value.
    OneValue,
    /// Makes the registers the values, and gives the first.
    SetValues { dst: Out, first: InRun, count: Count },
    /// Puts the second value and those after it in the registers, with NIL for any missing.
    TakeValues { first: OutRun, count: Count },
    /// Makes a list of the values, of which `a` is the first.
    ListValues { dst: Out, a: In },

    // The dynamic stack.

    /// Binds a special variable to `a`.
    Bind { a: In, symbol: Symbol },
    /// Undoes the binding on top.
    Unbind,
    /// Binds the symbols of the list `a` to the values of the list `b`, as one entry.
    Progv { a: In, b: In },
    /// Sets up a catch. A throw to it clears the unused registers, fills `dst`, and jumps.
    Catch { dst: OutIfTaken, tag: In, live: Unused, to: Target },
    /// Makes the function `a` a cleanup.
    Protect { a: In },
    /// Pops a cleanup without running it.
    Unprotect,
    /// Pops entries, undoing bindings and running cleanups.
    Unwind { count: Entries },
    /// Throws `a` and the further values. A lexical tag is that of a block or a tagbody.
    Throw { tag: In, a: In, is_lexical: Flag },
    /// Signals a mistake that the compiler found.
    Fail { index: Mistake },

    // For the profiler, in code that is compiled while it runs.

    /// Adds 1 to the count that is the value of `symbol`.
    Tally { symbol: Global, cell: Place },
    /// Comes to a safepoint, if one is wanted.
    Poll,
}

const _: () = assert!(size_of::<Op>() == 16);

impl Op {
    pub fn target(mut self) -> Option<i32> {
        let mut target = None;
        self.for_each_operand(|operand| {
            if let Operand::Target(to) = operand {
                target = Some(*to);
            }
        });
        target
    }

    /// The same instruction with another target, if it has one.
    pub fn aimed(mut self, target: i32) -> Op {
        self.for_each_operand(|operand| {
            if let Operand::Target(to) = operand {
                *to = target;
            }
        });
        self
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
                    Op::IfSameCharAs { a, when, to, character } => {
                        Op::IfSameCharAs { a, when: !when, to, character }
                    }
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
            IfFirst IfNoFirst { dst, cursor, to }
            IfFurther IfNoFurther { dst, cursor, to }
        })
    }

    pub fn is_return(self) -> bool {
        matches!(self, Op::Return { .. } | Op::ReturnConst { .. } | Op::ReturnValues { .. })
    }

    /// Whether the next instruction can run after this one.
    pub fn falls_through(self) -> bool {
        !self.is_return()
            && !matches!(
                self,
                Op::Jump { .. } | Op::StepAndJump { .. } | Op::Throw { .. } | Op::Fail { .. }
            )
    }
}
