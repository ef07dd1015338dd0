//! Code generation: from the tree to register bytecode.
//!
//! Registers are handed out like a stack. Each node is told what is wanted of it, so that
//! a test becomes a branch and a value is computed straight into its destination. That
//! destination may be a variable that the node reads, so **it is always written last.**

mod assemble;
mod control;
mod operations;

use super::counters;
use super::ir::{Expr, Lambda, Node, Target, VarId, Variable};
use crate::data::error::{Fault, Result};
use crate::data::heap::{Handle, Value};
use crate::runtime::Vm;
use crate::runtime::code::{Draft, Home, Note, Op, Origin, Reg};
use crate::runtime::function::{Captured, Function, Recipe};
use assemble::{Assembly, Label};

/// Looking further for assignments would make a long form cost the square of its length.
const MOST_LOOKED_AHEAD: usize = 64;

#[derive(Clone, Copy)]
enum Want {
    Nothing,
    One(Reg),
    /// The first value in this register, and the count of values set.
    All(Reg),
    Return,
    /// A jump if the value's truth is `when`.
    Branch {
        when: bool,
        to: Label,
    },
}

impl Want {
    fn takes_all_values(self) -> bool {
        matches!(self, Want::All(_) | Want::Return)
    }
}

/// Where a variable of the function being generated is.
#[derive(Clone, Copy)]
enum Place {
    Register(Reg),
    /// The register holds the variable's cell.
    Cell(Reg),
    Constant(Value),
    Capture(u16),
    CapturedCell(u16),
}

struct Generator<'a> {
    vm: &'a mut Vm,
    variables: &'a [Variable],
    is_library: bool,
    places: rustc_hash::FxHashMap<VarId, Place>,
    code: Assembly,
    origin: Origin,
    /// The innermost variable in scope, in the code's table.
    scope: Option<u32>,
    next_register: usize,
    frame_size: usize,
    /// How many entries this function has on the dynamic stack.
    dynamic_depth: u32,
    exits: Vec<control::Exit>,
    /// The variables that have been bound with no value, for a loop to give them one.
    elements: rustc_hash::FxHashSet<VarId>,
    is_profiled: bool,
}

pub fn generate(
    vm: &mut Vm,
    function: Handle<Function>,
    lambda: &Lambda,
    variables: &[Variable],
) -> Result<Draft> {
    let counter = counters::counter_for(vm, function);
    let mut generator = Generator {
        vm,
        variables,
        is_library: function.is_library,
        is_profiled: counter.is_some(),
        elements: Default::default(),
        places: Default::default(),
        code: Assembly::default(),
        origin: lambda.body.origin,
        scope: None,
        next_register: 0,
        frame_size: 1,
        dynamic_depth: 0,
        exits: Vec::new(),
    };
    for (index, id) in lambda.captures.iter().enumerate() {
        let place = if variables[*id].needs_cell() {
            Place::CapturedCell(index as u16)
        } else {
            Place::Capture(index as u16)
        };
        generator.places.insert(*id, place);
        generator.reveal(*id);
    }
    for id in &lambda.parameters {
        let register = generator.allocate(1);
        generator.house(*id, register);
        generator.reveal(*id);
    }
    if let Some(counter) = counter {
        let symbol = generator.code.literal(counter);
        generator.emit(Op::Tally { symbol, cell: std::ptr::null() });
    }
    generator.node(&lambda.body, Want::Return)?;
    if generator.frame_size.max(lambda.captures.len()) > usize::from(Reg::MAX) {
        return Err(Fault::FunctionTooLarge { most: usize::from(Reg::MAX) }.raise());
    }
    Ok(generator.code.finish(lambda.signature.clone(), generator.frame_size))
}

impl Generator<'_> {
    fn emit(&mut self, op: Op) {
        let note = Note { origin: self.origin, scope: self.scope };
        // Otherwise the time since the last safepoint would be taken for the caller's.
        if self.is_profiled && op.is_return() {
            self.code.emit(Op::Poll, note);
        }
        self.code.emit(op, note);
    }

    /// Takes consecutive registers. Running out is reported when the function is finished.
    fn allocate(&mut self, count: usize) -> Reg {
        let first = self.next_register;
        self.next_register += count;
        self.frame_size = self.frame_size.max(self.next_register);
        first as Reg
    }

    /// Makes a register that holds a variable's first value its home.
    fn house(&mut self, id: VarId, register: Reg) {
        let needs_cell = self.variables[id].needs_cell();
        if needs_cell {
            self.emit(Op::NewCell { dst: register, a: register });
        }
        self.places
            .insert(id, if needs_cell { Place::Cell(register) } else { Place::Register(register) });
    }

    /// Enters a variable in the table from here to the end of its scope. Those that macros make
    /// count too: an endless `(loop collect x)` never reads its list, yet must run out of memory.
    fn reveal(&mut self, id: VarId) {
        let name = self.variables[id].name;
        if self.is_library || !name.is_symbol() {
            return;
        }
        let home = match self.places[&id] {
            Place::Register(register) if self.elements.contains(&id) => Home::Element(register),
            Place::Register(register) => Home::Register(register),
            Place::Cell(register) => Home::Cell(register),
            Place::Capture(index) => Home::Capture(index),
            Place::CapturedCell(index) => Home::CapturedCell(index),
            Place::Constant(value) => Home::Literal(self.code.literal(value)),
        };
        self.scope = Some(self.code.variable(name, home, self.scope));
    }

    fn reveal_special(&mut self, name: Value) {
        if !self.is_library {
            self.scope = Some(self.code.variable(name, Home::Special, self.scope));
        }
    }

    fn node(&mut self, node: &Node, want: Want) -> Result<()> {
        self.vm.check_depth()?;
        let scope = self.scope;
        let (registers, origin) =
            (self.next_register, std::mem::replace(&mut self.origin, node.origin));
        match (&node.expr, &node.parts[..]) {
            (Expr::Const(value), _) => self.constant(*value, want),

            (Expr::Unset, _) => self.constant(Value::NIL, want),
            (Expr::Written(_), [inner]) => self.node(inner, want)?,
            (Expr::Local(id), _) => self.read(*id, want),
            (Expr::SetLocal(id), [value]) => self.assign(*id, value, want)?,
            (Expr::Progn, [earlier @ .., last]) => {
                earlier.iter().try_for_each(|part| self.node(part, Want::Nothing))?;
                self.node(last, want)?;
            }
            (Expr::Let { targets, is_parallel }, _) => {
                self.bind(node, targets, *is_parallel, want)?
            }
            (Expr::Receive(variables), [producer, body]) => {
                let first = self.allocate(variables.len().max(1));
                self.node(producer, Want::All(first))?;
                let count = variables.len().saturating_sub(1) as u16;
                self.emit(Op::TakeValues { first: first.wrapping_add(1), count });
                for (index, id) in variables.iter().enumerate() {
                    self.house(*id, first.wrapping_add(index as Reg));
                    self.reveal(*id);
                }
                self.node(body, want)?;
            }
            (Expr::Lambda(lambda), _) => self.lambda(lambda, want)?,
            (Expr::Deferred { function, captures }, _) => self.closure(*function, captures, want),
            _ => {
                if !self.control(node, want)? {
                    self.operation(node, want)?;
                }
            }
        }
        (self.next_register, self.origin, self.scope) = (registers, origin, scope);
        Ok(())
    }

    /// Where an instruction should put its result.
    fn destination(&mut self, want: Want) -> Reg {
        match want {
            Want::One(register) | Want::All(register) => register,
            _ => self.allocate(1),
        }
    }

    /// Emits an instruction that has one value.
    fn produce(&mut self, want: Want, op: impl FnOnce(Reg) -> Op) {
        let dst = self.destination(want);
        self.emit(op(dst));
        self.deliver(dst, want);
    }

    /// Emits an instruction that sets the count of values.
    fn produce_all(&mut self, want: Want, op: impl FnOnce(Reg) -> Op) {
        let dst = self.destination(want);
        self.emit(op(dst));
        self.deliver_all(dst, want);
    }

    fn deliver(&mut self, a: Reg, want: Want) {
        match want {
            Want::Nothing => {}
            Want::One(dst) => self.copy(dst, a),
            Want::All(dst) => {
                self.copy(dst, a);
                self.emit(Op::OneValue);
            }
            Want::Return => self.emit(Op::Return { a }),
            Want::Branch { when, to } => {
                self.branch(Op::IfIsNot { a, to, value: Value::NIL }, when)
            }
        }
    }

    /// Like `deliver`, when the count of values is already set.
    fn deliver_all(&mut self, a: Reg, want: Want) {
        match want {
            Want::All(dst) => self.copy(dst, a),
            Want::Return => self.emit(Op::ReturnValues { a }),
            _ => self.deliver(a, want),
        }
    }

    fn copy(&mut self, dst: Reg, a: Reg) {
        if dst != a {
            self.emit(Op::Move { dst, a });
        }
    }

    /// Emits a conditional jump, or its opposite if `when` is false.
    fn branch(&mut self, op: Op, when: bool) {
        self.emit(if when { op } else { op.negated().expect("every test has an opposite") });
    }

    fn constant(&mut self, value: Value, want: Want) {
        match want {
            Want::Nothing => {}
            Want::Branch { when, to } if when == value.is_true() => self.emit(Op::Jump { to }),
            Want::Branch { .. } => {}
            _ if value.moves() => {
                let index = self.code.literal(value);
                self.produce(want, |dst| Op::Literal { dst, index, cell: std::ptr::null() });
            }
            Want::Return => self.emit(Op::ReturnConst { value }),
            _ => self.produce(want, |dst| Op::Const { dst, value }),
        }
    }

    fn read(&mut self, id: VarId, want: Want) {
        match self.places[&id] {
            _ if matches!(want, Want::Nothing) => {}
            Place::Register(register) => self.deliver(register, want),
            Place::Constant(value) => self.constant(value, want),
            Place::Cell(a) => self.produce(want, |dst| Op::CellValue { dst, a }),
            Place::Capture(index) => self.produce(want, |dst| Op::Capture { dst, index }),
            Place::CapturedCell(index) => self.produce(want, |dst| Op::CapturedCell { dst, index }),
        }
    }

    fn assign(&mut self, id: VarId, value: &Node, want: Want) -> Result<()> {
        let register = match self.places[&id] {
            Place::Register(register) => {
                self.node(value, Want::One(register)).map(|()| register)?
            }
            _ => self.operand(value, &[])?,
        };
        self.store(id, register);
        self.deliver(register, want);
        Ok(())
    }

    fn store(&mut self, id: VarId, value: Reg) {
        match self.places[&id] {
            Place::Register(register) => self.copy(register, value),
            Place::Cell(a) => self.emit(Op::SetCell { a, b: value }),
            Place::CapturedCell(index) => self.emit(Op::SetCapturedCell { a: value, index }),
            Place::Constant(_) | Place::Capture(_) => {
                unreachable!("an assigned variable has a register or a cell")
            }
        }
    }

    /// The node's value if it is known now.
    fn known(&self, node: &Node) -> Option<Value> {
        match node.expr {
            Expr::Const(value) => Some(value),
            Expr::Local(id) => match self.places[&id] {
                Place::Constant(value) => Some(value),
                _ => None,
            },
            _ => None,
        }
    }

    /// The register of the variable that `node` reads, if the `later` nodes leave it alone.
    fn resident(&self, node: &Node, later: &[Node]) -> Option<Reg> {
        let Expr::Local(id) = node.expr else { return None };
        let Place::Register(register) = self.places[&id] else { return None };
        let is_left_alone =
            || later.len() <= MOST_LOOKED_AHEAD && later.iter().all(|node| !node.may_assign(id));
        (!self.variables[id].is_assigned || is_left_alone()).then_some(register)
    }

    /// A register that holds the node's value, and still will after the `later` nodes have run.
    fn operand(&mut self, node: &Node, later: &[Node]) -> Result<Reg> {
        if let Some(register) = self.resident(node, later) {
            return Ok(register);
        }
        let register = self.allocate(1);
        self.node(node, Want::One(register)).map(|()| register)
    }

    fn operands(&mut self, nodes: &[Node]) -> Result<Vec<Reg>> {
        nodes
            .iter()
            .enumerate()
            .map(|(index, node)| self.operand(node, &nodes[index + 1..]))
            .collect()
    }

    /// Computes the nodes into consecutive new registers, and returns the first.
    fn consecutive(&mut self, nodes: &[Node]) -> Result<Reg> {
        let first = self.allocate(0);
        for node in nodes {
            let register = self.allocate(1);
            self.node(node, Want::One(register))?;
        }
        Ok(first)
    }

    fn bind(
        &mut self,
        node: &Node,
        targets: &[Target],
        is_parallel: bool,
        want: Want,
    ) -> Result<()> {
        let (mut waiting, mut bound) = (Vec::new(), 0);
        for (index, (target, value)) in targets.iter().zip(&node.parts).enumerate() {
            let later = &node.parts[index + 1..];
            match *target {
                Target::Lexical(id) => self.bind_lexical(id, value, later)?,
                Target::Special(symbol) => {
                    waiting.push(Op::Bind { a: self.operand(value, later)?, symbol })
                }
            }
            if !is_parallel || index + 1 == targets.len() {
                bound += waiting.len() as u32;
                self.dynamic_depth += waiting.len() as u32;
                waiting.drain(..).for_each(|op| self.emit(op));
                for target in &targets[if is_parallel { 0 } else { index }..=index] {
                    match *target {
                        Target::Lexical(id) => self.reveal(id),
                        Target::Special(name) => self.reveal_special(name),
                    }
                }
            }
        }
        let body = &node.parts[targets.len()];
        if bound == 0 {
            self.node(body, want)
        } else {
            self.finish_extent(body, bound, Op::Unbind, want)
        }
    }

    /// A variable that never changes can stand for a constant or share another's register.
    fn bind_lexical(&mut self, id: VarId, value: &Node, later: &[Node]) -> Result<()> {
        let shared = self
            .known(value)
            .map(Place::Constant)
            .or_else(|| self.resident(value, later).map(Place::Register));
        match shared.filter(|_| !self.variables[id].is_assigned) {
            Some(place) => drop(self.places.insert(id, place)),
            None => {
                let register = self.allocate(1);
                match value.expr {
                    Expr::Unset if self.variables[id].needs_cell() => {
                        self.constant(Value::NIL, Want::One(register))
                    }
                    Expr::Unset => drop(self.elements.insert(id)),
                    _ => self.node(value, Want::One(register))?,
                }
                self.house(id, register);
            }
        }
        Ok(())
    }

    /// The function gets a recipe, so that its closures can be compiled again like any other.
    fn lambda(&mut self, lambda: &Lambda, want: Want) -> Result<()> {
        let Lambda { name, source, kind, ref captures, .. } = *lambda;
        let mut function =
            Function::new(name, source, kind, self.origin.site, self.is_library, captures.len());
        let captured = |id: &VarId| Captured { id: *id, is_cell: self.variables[*id].needs_cell() };
        function.recipe = (!self.is_library).then(|| Recipe {
            environment: lambda.environment.into(),
            captures: captures.iter().map(captured).collect(),
            expansions: lambda.expansions.into(),
        });
        let function = self.vm.foreign(function);
        let code = generate(self.vm, function, lambda, self.variables)?;
        self.vm.install_code(function, code)?;
        self.closure(function, captures, want);
        Ok(())
    }

    fn closure(&mut self, function: Handle<Function>, captures: &[VarId], want: Want) {
        if captures.is_empty() {
            return self.constant(function.closure(self.vm), want);
        }
        let first = self.allocate(0);
        for id in captures {
            let dst = self.allocate(1);
            match self.places[id] {
                Place::Register(a) | Place::Cell(a) => self.copy(dst, a),
                Place::Capture(index) | Place::CapturedCell(index) => {
                    self.emit(Op::Capture { dst, index })
                }
                Place::Constant(value) => self.constant(value, Want::One(dst)),
            }
        }
        self.produce(want, |dst| Op::Closure {
            dst,
            first,
            count: captures.len() as u16,
            function: function.value(),
        });
    }
}
