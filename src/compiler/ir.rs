//! The tree that analysis makes and code generation consumes.
//!
//! Macros are gone and every name is resolved. What is not yet known when a node is
//! made, such as whether a variable is captured, is in the table of variables.

use crate::data::error::Incident;
use crate::data::heap::{Handle, Value};
use crate::data::source::Site;
use crate::runtime::builtin::BuiltinFn;
use crate::runtime::code::{Check, Op, Origin, Reg, Signature};
use crate::runtime::function::{Function, Kind, SlotAccess};

/// A lexical variable, a local function, or the tag of a block or tagbody.
pub type VarId = usize;

pub struct Variable {
    pub name: Value,
    pub site: Option<Site>,
    /// How many functions enclose its binding.
    pub depth: usize,
    pub is_captured: bool,
    pub is_assigned: bool,
    pub is_used: bool,
}

impl Variable {
    pub fn needs_cell(&self) -> bool {
        self.is_captured && self.is_assigned
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    Lexical(VarId),
    Special(Value),
}

pub struct Lambda {
    pub name: Value,
    pub source: Value,
    pub kind: Kind,
    pub signature: Signature,
    /// One for each of the signature's registers.
    pub parameters: Vec<VarId>,
    pub captures: Vec<VarId>,
    /// The scope that it was written in, and the box of its macros' expansions.
    pub environment: Value,
    pub expansions: Value,
    pub body: Node,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Not,
    Eq,
    Eql,
    Equal,
    Less,
    Greater,
    Same,
    SameChar,
    Cons,
    Symbol,
    Other(Check),
}

/// How a loop takes an element of a sequence.
#[derive(Clone, Copy)]
pub enum Stride {
    /// Takes it and moves past it, as `mapcar` does.
    Next,
    /// Takes the first of a list, and stays there.
    First,
    /// Moves on and then takes the first. So `dolist` sees what its body has added to the list.
    Further,
}

/// The comments name a node's parts.
pub enum Expr {
    /// what it means. Marks a form of the source, in a tree that is made to be looked at.
    Written(Value),
    /// the code for it. Marks a call of this global function, for the instruments.
    CallOf(Value),
    /// what is recorded. The symbol's value is NIL until the record begins.
    Probe {
        probe: u32,
        counter: Value,
    },
    Const(Value),
    /// The first value of a variable that is always assigned before it is read.
    Unset,
    Local(VarId),
    /// value
    SetLocal(VarId),
    Global(Value),
    /// value
    SetGlobal(Value),
    FunctionOf(u32),
    Lambda(Box<Lambda>),
    /// A closure over a function whose code is generated at its first call.
    Deferred {
        function: Handle<Function>,
        captures: Vec<VarId>,
    },

    /// test, then, else
    If,
    Or,
    Progn,
    /// a value for each target, body
    Let {
        targets: Vec<Target>,
        is_parallel: bool,
    },
    /// producer of multiple values, body
    Receive(Vec<VarId>),
    /// body
    Block(VarId),
    /// value. Leaves a block of the same function.
    Leave(VarId),
    /// statements and tags
    Tagbody {
        id: VarId,
        tags: usize,
    },
    Tag(VarId, usize),
    /// Jumps within the same function.
    Go(VarId, usize),
    /// tag, body
    Catch,
    /// tag, value
    Throw {
        is_lexical: bool,
    },
    /// cleanup function, body. Does not run the cleanup after a normal exit.
    Protect,
    /// symbols, values, body
    Progv,
    Values,
    /// producer
    ListValues,
    /// producer, what runs after it. Holds `values-list`.
    KeepValues(BuiltinFn),

    Call(u32),
    /// function, arguments
    Funcall {
        spreads: bool,
    },
    Builtin(BuiltinFn),
    Test(Test),
    Next {
        stride: Stride,
        element: VarId,
        cursor: VarId,
        sequence: VarId,
    },
    Add,
    Subtract,
    Multiply,
    /// A builtin, and an instruction that gives only the first of its values.
    FirstValue(BuiltinFn, fn(Reg, &[Reg]) -> Op),
    /// An instruction, given its `dst` and a register for each part.
    Instruction(fn(Reg, &[Reg]) -> Op),
    /// An instruction, given its `dst` and the first and the number of its parts' registers.
    OnRun(fn(Reg, Reg, u16) -> Op),
    /// An instruction that stores, given a register for each part. Its value is the first part's.
    Store(fn(&[Reg]) -> Op),
    List,
    Slot(SlotAccess),
    /// new value, instance
    SetSlot(SlotAccess),
    IsInstance(Value),
    NewInstance(Value),
    Fail(Box<Incident>),
}

pub struct Node {
    pub expr: Expr,
    pub parts: Vec<Node>,
    pub origin: Origin,
    /// A bit for each variable assigned in this tree, by its number modulo 64.
    assignments: u64,
}

/// A form or a function, analysed to be looked at. Nothing in it is inlined or put off.
pub struct Tree {
    pub root: Node,
    pub variables: Vec<Variable>,
}

fn bit(variable: VarId) -> u64 {
    1 << (variable % 64)
}

impl Node {
    /// Its parts, or the body of a function that it makes.
    pub fn children(&self) -> &[Node] {
        match &self.expr {
            Expr::Lambda(lambda) => std::slice::from_ref(&lambda.body),
            _ => &self.parts,
        }
    }

    /// Itself and all that is inside it, in the order written.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|node| pending.extend(node.children().iter().rev()))
        })
    }

    /// What it is, without the marks of the source around it.
    pub fn bare(&self) -> &Node {
        let mut node = self;
        while let Expr::Written(_) = node.expr {
            node = &node.parts[0];
        }
        node
    }

    pub fn new(expr: Expr, parts: Vec<Node>, origin: Origin) -> Node {
        let assigned_here = match expr {
            Expr::SetLocal(variable) => bit(variable),
            Expr::Next { element, cursor, .. } => bit(element) | bit(cursor),
            _ => 0,
        };
        let assignments = parts.iter().fold(assigned_here, |bits, part| bits | part.assignments);
        Node { expr, parts, origin, assignments }
    }

    /// False only if running this tree certainly leaves the variable's register alone.
    pub fn may_assign(&self, variable: VarId) -> bool {
        self.assignments & bit(variable) != 0
    }
}
