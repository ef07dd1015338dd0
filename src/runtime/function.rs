//! Functions and their code. A closure is a [`Function`] plus captured variables.

use std::cell::{Cell, RefCell};
use std::ptr::null;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::code::{Code, Draft, Op, Signature};
use super::{Vm, jit};
use crate::data::error::{Arity, Fault, Result};
use crate::data::heap::{self, Foreign, Handle, Heap, Trace, Tracer, Value};
use crate::data::objects::class::Class;
use crate::data::objects::generic::Generic;
use crate::data::source::Site;

/// What the compiler needs to generate a function's code later, and again.
#[derive(Clone)]
pub struct Recipe {
    /// The lexical environment that the function was written in.
    pub environment: Cell<Value>,
    pub captures: Vec<Captured>,
    /// How its macro calls were expanded when it was defined.
    pub expansions: Cell<Value>,
}

#[derive(Clone, Copy)]
pub struct Captured {
    /// The variable's number in the environment.
    pub id: usize,
    pub is_cell: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ordinary,
    /// Made by a standard macro, as `handler-case` makes a handler. The user never wrote it, so its
    /// calls are neither counted nor drawn.
    Implicit,
    /// Takes a form and an environment, and destructures the form.
    Expander,
    /// Runs one top-level form.
    TopLevel,
    /// A part of the calling function, compiled late because it used an undefined name.
    Fragment,
}

#[derive(Clone, Copy)]
pub struct SlotAccess {
    pub class: Handle<Class>,
    pub index: u16,
}

/// What the VM or the compiler may do instead of running the function's code.
#[derive(Clone, Copy)]
pub enum Role {
    Plain,
    Dispatcher(Handle<Generic>),
    Reader(SlotAccess),
    Writer(SlotAccess),
    Predicate(Handle<Class>),
    /// The keyword constructor of a structure.
    Constructor(Handle<Class>),
    Native(Handle<StandIn>),
}

/// Rust code that can sometimes give a function's result more quickly than the function can.
pub trait Answer: Trace {
    /// `None` leaves the call to the function's own code.
    fn answer(&self, vm: &Vm, arguments: &[Value]) -> Option<Value>;
}

pub struct StandIn(pub Box<dyn Answer>);

// SAFETY: its one part is traced.
unsafe impl Foreign for StandIn {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

pub const NO_DIRECT_ENTRY: u32 = u32::MAX;

pub struct Function {
    /// The first instruction of the current code; null if there is none yet, or it is out of date.
    pub(super) entry: Cell<*const Op>,
    /// The number of arguments with which a call can jump straight to `entry`.
    pub(super) direct_arity: Cell<u32>,
    pub(super) frame_size: Cell<usize>,
    /// That of the current code, while there is an `entry`.
    pub(super) signature: Cell<*const Signature>,
    /// What machine code calls, where it could jump straight to `entry`.
    pub(super) machine_entry: Cell<jit::Entry>,
    role: Cell<Role>,
    pub name: Cell<Value>,
    /// `(lambda-list . body)`
    pub source: Cell<Value>,
    pub site: Option<Site>,
    pub kind: Kind,
    pub is_library: bool,
    pub recipe: Option<Recipe>,
    /// The current code is last. Running frames may still be in the earlier ones.
    versions: RefCell<Vec<Rc<Code>>>,
    captures: usize,
}

impl Function {
    pub fn new(
        name: Value,
        source: Value,
        kind: Kind,
        site: Option<Site>,
        is_library: bool,
        captures: usize,
    ) -> Function {
        Function {
            entry: Cell::new(null()),
            direct_arity: Cell::new(NO_DIRECT_ENTRY),
            frame_size: Cell::new(0),
            signature: Cell::new(null()),
            machine_entry: Cell::default(),
            role: Cell::new(Role::Plain),
            name: Cell::new(name),
            source: Cell::new(source),
            site,
            kind,
            is_library,
            recipe: None,
            versions: RefCell::default(),
            captures,
        }
    }

    #[inline(always)]
    pub fn of(closure: Value) -> Option<Handle<Function>> {
        // SAFETY: that is the contract of `Heap::closure`.

        closure.as_closure().map(|closure| unsafe { closure.function.foreign_unchecked() })
    }

    /// How many variables each of its closures has captured.
    pub fn captures(&self) -> usize {
        self.captures
    }

    pub(super) fn current_code(&self) -> Option<Rc<Code>> {
        self.versions.borrow().last().cloned()
    }

    #[cfg(jit)]
    pub(super) fn versions(&self) -> Vec<Rc<Code>> {
        self.versions.borrow().clone()
    }

    /// Whether a new call would run this code.
    #[cfg(jit)]
    pub(super) fn is_current(&self, code: &Code) -> bool {
        self.entry.get() == code.ops().as_ptr()
    }

    /// The code that a frame is in, and the index of its next instruction.
    pub(super) fn code_at(&self, pc: *const Op) -> Option<(Rc<Code>, usize)> {
        let versions = self.versions.borrow();
        versions.iter().find_map(|code| Some((Rc::clone(code), index_in(code, pc)?)))
    }

    /// # Safety
    /// `running` has the next instruction of every frame.
    pub(super) unsafe fn drop_outdated_code(&self, running: &FxHashSet<*const Op>) {
        let mut versions = self.versions.borrow_mut();
        let current = versions.pop();
        versions.retain(|code| running.iter().any(|pc| index_in(code, *pc).is_some()));
        versions.extend(current);
    }

    pub fn role(&self) -> Role {
        self.role.get()
    }

    pub fn set_role(&self, role: Role) {
        self.role.set(role);
        self.direct_arity.set(NO_DIRECT_ENTRY);
    }

    /// Makes the next call generate the code again.
    pub(super) fn invalidate(&self) {
        self.entry.set(null());
        self.machine_entry.take();
        self.direct_arity.set(NO_DIRECT_ENTRY);
    }
}

/// `pc` may be just past the last instruction.
fn index_in(code: &Code, pc: *const Op) -> Option<usize> {
    let index = pc.addr().checked_sub(code.ops().as_ptr().addr())? / size_of::<Op>();
    (index <= code.ops().len()).then_some(index)
}

impl Handle<Function> {
    /// The closure of a function that captures nothing.
    pub fn closure(self, heap: &Heap) -> Value {
        self.closure_over(heap, &[])
    }

    pub fn closure_over(self, heap: &Heap, captures: &[Value]) -> Value {
        assert_eq!(self.captures, captures.len());
        // SAFETY: as just asserted.
        unsafe { heap.closure(self.value(), captures) }
    }
}

// SAFETY: every value is traced.
unsafe impl Foreign for Function {
    fn kind(&self) -> heap::Kind {
        match self.role() {
            Role::Dispatcher(_) => heap::Kind::Generic,
            _ => heap::Kind::Function,
        }
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.name.trace(tracer);
        self.source.trace(tracer);
        if let Some(recipe) = &self.recipe {
            recipe.environment.trace(tracer);
            recipe.expansions.trace(tracer);
        }
        tracer.keep(match self.role.get() {
            Role::Plain => Value::NIL,
            Role::Dispatcher(generic) => generic.value(),
            Role::Reader(SlotAccess { class, .. }) | Role::Writer(SlotAccess { class, .. }) => {
                class.value()
            }
            Role::Predicate(class) | Role::Constructor(class) => class.value(),
            Role::Native(stand_in) => stand_in.value(),
        });
        self.versions.borrow().iter().for_each(|code| code.trace(tracer));
    }

    fn owned_bytes(&self) -> usize {
        self.versions.borrow().iter().map(|code| code.bytes()).sum()
    }
}

impl Vm {
    /// Verifies code, and makes it what calls of the function run from now on.
    pub fn install_code(&mut self, function: Handle<Function>, draft: Draft) -> Result<()> {
        let code = draft
            .verified(self, &self.definitions.links, function.captures)
            .map_err(|flaw| Fault::InvalidCode { flaw: flaw.to_string() }.raise())?;
        self.note_growth(code.bytes());
        self.stack.allow_frame(code.frame_size());
        function.frame_size.set(function.frame_size.get().max(code.frame_size()));
        function.entry.set(code.ops().as_ptr());
        function.machine_entry.take();
        let Arity { least, most } = code.signature().arity();
        let is_direct =
            least == most && matches!(function.role(), Role::Plain | Role::Constructor(_));
        function.direct_arity.set(if is_direct { least as u32 } else { NO_DIRECT_ENTRY });
        if function.current_code().is_some() {
            self.definitions.has_outdated_code = true;
            self.forget_links();
        }
        let code = Rc::new(code);
        function.signature.set(code.signature());
        function.versions.borrow_mut().push(code);
        Ok(())
    }

    /// Has a function compiled, and makes sure that it then has code to enter.
    #[cold]
    pub(super) fn generate_code(&mut self, function: Handle<Function>) -> Result<()> {
        self.services.compile(self, function)?;
        assert!(!function.entry.get().is_null(), "compiling gives a function code");
        Ok(())
    }

    /// The code that a call would run. A builtin has none.
    pub fn code_of(&mut self, function: Value) -> Result<Option<Rc<Code>>> {
        let Some(function) = Function::of(function) else { return Ok(None) };
        if function.entry.get().is_null() && function.recipe.is_some() {
            self.generate_code(function)?;
        }
        Ok(function.current_code())
    }

    /// A function with no code, whose role is all that it does.
    pub fn make_role(&self, name: Value, role: Role) -> Value {
        let function = self.foreign(Function::new(name, Value::NIL, Kind::Ordinary, None, true, 0));
        function.set_role(role);
        function.closure(self)
    }

    pub fn make_dispatcher(&self, name: Value, generic: Handle<Generic>) -> Value {
        self.make_role(name, Role::Dispatcher(generic))
    }

    pub fn generic_of(&self, function: Value) -> Option<Handle<Generic>> {
        match Function::of(function)?.role() {
            Role::Dispatcher(generic) => Some(generic),
            _ => None,
        }
    }

    /// A symbol or `(setf name)`, and NIL for an anonymous function.
    pub fn function_name(&self, function: Value) -> Value {
        match Function::of(function) {
            Some(function) => function.name.get(),
            None => {
                self.builtin_name(function).map_or(Value::NIL, |symbol| self.name_behind(symbol))
            }
        }
    }

    /// `(lambda-list . body)`, for a function that the user wrote.
    pub fn function_source(&self, function: Value) -> Option<Value> {
        Function::of(function).filter(|function| !function.is_library)?.source.get().non_nil()
    }
}
