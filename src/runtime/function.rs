//! Functions and their code. A closure is a [`Function`] plus captured variables.

use std::cell::{Cell, Ref, RefCell};
use std::ptr::null;

use super::Vm;
use super::op::Op;
use crate::data::error::{Error, fault};
use crate::data::heap::{Foreign, Handle, Trace, Tracer, Value};
use crate::data::objects::class::Class;
use crate::data::objects::generic::Generic;
use crate::data::source::Site;
use crate::runtime::builtin::Arity;
use crate::teaching::course::natives::Shortcut;

/// How arguments are spread over the first registers: required, optional, rest, keywords.
#[derive(Clone, Default)]
pub struct Signature {
    pub required: usize,
    pub optional: usize,
    pub has_rest: bool,
    pub keywords: Option<Vec<Value>>,
    pub allows_other_keywords: bool,
}

impl Signature {
    pub fn arity(&self) -> Arity {
        let is_open = self.has_rest || self.keywords.is_some();
        Arity {
            least: self.required,
            most: if is_open { usize::MAX } else { self.required + self.optional },
        }
    }
}

/// Where an instruction came from.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Origin {
    pub site: Option<Site>,
    /// The operator that the user wrote or, for a read of a global, the variable. May be NIL.
    pub name: Value,
}

/// A malformed form, which is an error only if it is reached.
#[derive(Clone)]
pub struct Mistake {
    pub class: &'static str,
    pub message: String,
    pub hint: Option<String>,
    pub site: Option<Site>,
}

impl From<Mistake> for Error {
    fn from(mistake: Mistake) -> Error {
        let error =
            fault!(mistake.class, "{}", mistake.message).in_operator(Value::NIL).at(mistake.site);
        error.amend(|fault| fault.hint = mistake.hint)
    }
}

pub struct Code {
    pub ops: Box<[Op]>,
    /// One for each instruction.
    pub origins: Box<[Origin]>,
    pub literals: Box<[Cell<Value>]>,
    /// The symbols and foreign objects that the instructions refer to.
    pub references: Vec<Value>,
    pub mistakes: Vec<Mistake>,
    pub signature: Signature,
    pub frame_size: usize,
}

/// What the compiler needs to generate a function's code later, and again.
pub struct Recipe {
    /// The lexical environment, with its variables numbered in the order of the captures.
    pub environment: Cell<Value>,
    pub captures: usize,
    /// An alist from macro calls to their expansions as of the function's definition.
    pub expansions: Cell<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ordinary,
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
    Native(Handle<Shortcut>),
}

pub const NO_DIRECT_ENTRY: u32 = u32::MAX;

pub struct Function {
    /// The first instruction of the current code; null if there is none yet, or it is out of date.
    pub(super) entry: Cell<*const Op>,
    /// The number of arguments with which a call can jump straight to `entry`.
    pub(super) direct_arity: Cell<u32>,
    pub(super) frame_size: Cell<usize>,
    role: Cell<Role>,
    pub name: Cell<Value>,
    /// `(lambda-list . body)`
    pub source: Cell<Value>,
    pub site: Option<Site>,
    pub kind: Kind,
    pub is_library: bool,
    pub recipe: Option<Recipe>,
    /// The current code is last. Running frames may still be in the earlier ones.
    versions: RefCell<Vec<Code>>,
}

impl Function {
    pub fn new(
        name: Value,
        source: Value,
        kind: Kind,
        site: Option<Site>,
        is_library: bool,
    ) -> Function {
        Function {
            entry: Cell::new(null()),
            direct_arity: Cell::new(NO_DIRECT_ENTRY),
            frame_size: Cell::new(0),
            role: Cell::new(Role::Plain),
            name: Cell::new(name),
            source: Cell::new(source),
            site,
            kind,
            is_library,
            recipe: None,
            versions: RefCell::default(),
        }
    }

    #[inline(always)]
    pub fn of(closure: Value) -> Option<Handle<Function>> {
        // SAFETY: closures are made only from functions.
        closure.as_closure().map(|closure| unsafe { closure.function.foreign_unchecked() })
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
        self.direct_arity.set(NO_DIRECT_ENTRY);
    }

    pub(super) fn current_code(&self) -> Option<Ref<'_, Code>> {
        Ref::filter_map(self.versions.borrow(), |versions| versions.last()).ok()
    }

    /// The code in which `pc` follows an instruction, and that instruction's index.
    pub(super) fn code_before(&self, pc: *const Op) -> Option<(Ref<'_, Code>, usize)> {
        let last = pc.wrapping_sub(1);
        let holds = |code: &&Code| code.ops.as_ptr_range().contains(&last);
        let code =
            Ref::filter_map(self.versions.borrow(), |versions| versions.iter().find(holds)).ok()?;
        let index = (last as usize - code.ops.as_ptr() as usize) / size_of::<Op>();
        Some((code, index))
    }
}

impl Foreign for Function {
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
            Role::Native(shortcut) => shortcut.value(),
        });
        for code in self.versions.borrow().iter() {
            code.literals.iter().for_each(|literal| literal.trace(tracer));
            code.references
                .iter()
                .chain(code.signature.keywords.iter().flatten())
                .for_each(|value| tracer.keep(*value));
        }
    }

    fn owned_bytes(&self) -> usize {
        self.versions.borrow().iter().map(Code::bytes).sum()
    }
}

impl Code {
    fn bytes(&self) -> usize {
        size_of::<Code>()
            + size_of_val(&*self.ops)
            + size_of_val(&*self.origins)
            + size_of_val(&*self.references)
    }
}

impl Vm {
    /// Makes `code` what calls of the function run from now on.
    pub fn install_code(&mut self, function: &Function, code: Code) {
        self.note_growth(code.bytes());
        self.stack.allow_frame(code.frame_size);
        function.frame_size.set(function.frame_size.get().max(code.frame_size));
        function.entry.set(code.ops.as_ptr());
        let Arity { least, most } = code.signature.arity();
        if least == most && matches!(function.role(), Role::Plain | Role::Constructor(_)) {
            function.direct_arity.set(least as u32);
        }
        function.versions.borrow_mut().push(code);
    }

    /// A function with no code, whose role is all that it does.
    pub fn make_role(&self, name: Value, role: Role) -> Value {
        let function = self.foreign(Function::new(name, Value::NIL, Kind::Ordinary, None, true));
        function.set_role(role);
        self.closure(function.value(), &[])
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

    /// A line for each instruction of a function, and none for a builtin.
    pub fn instructions(&mut self, function: Value) -> crate::data::error::Result<Vec<String>> {
        let Some(function) = Function::of(function) else { return Ok(Vec::new()) };
        if function.entry.get().is_null() && function.recipe.is_some() {
            crate::compiler::compile_function(self, function)?;
        }
        let code = function.current_code();
        let ops = code.iter().flat_map(|code| code.ops.iter().enumerate());
        Ok(ops.map(|(index, op)| format!("{index:4}  {op:?}")).collect())
    }

    /// `(lambda-list . body)`, for a function that the user wrote.
    pub fn function_source(&self, function: Value) -> Option<Value> {
        Function::of(function).filter(|function| !function.is_library)?.source.get().non_nil()
    }
}
