//! Every way in which evaluation can end without a value.
//!
//! A builtin raises a [`Fault`]; the VM then signals it as a Lisp condition before
//! anything unwinds. Non-local exits travel the same way, so they are `Result`s too.

pub mod diagnostic;
mod fault;
mod wording;

use std::borrow::Cow;

use super::heap::{ListEnd, Tracer, Value};
use super::number::NumberError;
use super::source::Site;
use crate::host::Stop;
use diagnostic::Diagnostic;
pub use fault::{Condition, Fault};
pub use wording::{Arity, TypeName};

pub type Result<T> = std::result::Result<T, Error>;

/// Boxed, so that a `Result<Value>` fits in two registers.
#[derive(Debug)]
pub struct Error(pub Box<Exit>);

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "it is only ever inside the box of an `Error`")]
pub enum Exit {
    /// An error that has not been signalled yet.
    Fault(Incident),
    /// Not an error: the builtin's result is that of this call.
    Delegate { function: Value, arguments: Vec<Value> },
    /// A `throw`, `return-from` or `go` on its way to an entry of the dynamic stack.
    Throw { target: usize, values: Vec<Value> },
    /// The end of the whole evaluation, which no Lisp handler sees.
    Stop(Failure),
}

/// Why an evaluation gave no value. It holds no Lisp value, so it can be kept.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// An error that the program did not handle.
    #[error("{}", .0.message)]
    Error(Box<Diagnostic>),
    #[error("the program called EXIT with status {0}")]
    Exit(i32),
    #[error("the process was sent signal {0}")]
    Signal(i32, Whereabouts),
    /// The user pressed Ctrl-C.
    #[error("Interrupted")]
    Interrupted(Whereabouts),
    #[error("The time limit ran out")]
    TimeLimit(Whereabouts),
    /// Whoever was reading the output wants no more.
    #[error("the output was closed")]
    OutputClosed,
    #[error("the output could not be written: {0}")]
    OutputFailed(String),
}

/// Where the program was when it was stopped, once the VM has noted that.
pub type Whereabouts = Option<Box<Diagnostic>>;

impl Failure {
    /// Whether a prompt goes on after it.
    pub fn leaves_session_open(&self) -> bool {
        matches!(self, Failure::Error(_) | Failure::Interrupted(_) | Failure::TimeLimit(_))
    }
}

/// A fault, and what is known about how it came about.
#[derive(Clone, Debug)]
pub struct Incident {
    pub fault: Fault,
    /// What it is signalled as. That is the fault's own type, unless the context calls for another.
    pub condition: Condition,
    /// Initargs of the condition, by the keyword's name.
    pub slots: Vec<(&'static str, Value)>,
    /// The `:expected-type` of a type error.
    pub expected: Option<TypeName>,
    /// Shown before the message. The VM fills in the builtin's name; NIL shows none.
    pub operator: Option<Value>,
    /// Where the mistake is, if that is not the form being run.
    pub site: Option<Site>,
    /// Follows the message in a report. A handler sees the message alone, which is CLISP's.
    pub explanation: Option<String>,
    pub hint: Option<String>,
}

impl Incident {
    pub fn trace(&mut self, tracer: &mut Tracer) {
        self.fault.for_each_value(&mut |value| tracer.update(value));
        self.slots.iter_mut().for_each(|(_, value)| tracer.update(value));
        self.operator.iter_mut().for_each(|operator| tracer.update(operator));
    }
}

impl From<Fault> for Incident {
    fn from(fault: Fault) -> Incident {
        Incident {
            condition: fault.condition(),
            fault,
            slots: Vec::new(),
            expected: None,
            operator: None,
            site: None,
            explanation: None,
            hint: None,
        }
    }
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub fn raise(self) -> Error {
        Exit::Fault(self.into()).into()
    }
}

impl Error {
    /// A type error. `expected` is a type specifier in lower case, such as `list`.
    #[cold]
    pub fn wrong_type(datum: Value, expected: impl Into<Cow<'static, str>>) -> Error {
        let expected = expected.into();
        let fault = Fault::WrongType { datum, expected: TypeName(expected.clone()) };
        fault.raise().expecting(datum, expected)
    }

    /// Hands the rest of a builtin's work to a function, which may be given by its name.
    pub fn delegate(function: Value, arguments: &[Value]) -> Error {
        Exit::Delegate { function, arguments: arguments.to_vec() }.into()
    }

    /// The error for a list that does not end in NIL.
    #[cold]
    pub fn improper(list: Value) -> Error {
        match list.measure() {
            (_, ListEnd::Circular) => Fault::CircularList { list }.raise().expecting(list, "null"),
            (1.., ListEnd::Dotted(end)) => Fault::DottedList { end }.raise().expecting(end, "list"),
            _ => Error::wrong_type(list, "list"),
        }
    }

    /// Changes the incident, if this is one.
    pub fn amend(mut self, change: impl FnOnce(&mut Incident)) -> Error {
        if let Exit::Fault(incident) = &mut *self.0 {
            change(incident);
        }
        self
    }

    /// Gives a type error with its own message a datum and an expected type.
    pub fn expecting(self, datum: Value, expected: impl Into<Cow<'static, str>>) -> Error {
        let expected = Some(TypeName(expected.into()));
        self.with_slot("DATUM", datum).amend(|incident| incident.expected = expected)
    }

    pub fn with_slot(self, initarg: &'static str, value: Value) -> Error {
        self.amend(|incident| incident.slots.push((initarg, value)))
    }

    pub fn explained(self, explanation: impl Into<String>) -> Error {
        self.amend(|incident| incident.explanation = Some(explanation.into()))
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Error {
        self.amend(|incident| incident.hint = Some(hint.into()))
    }

    /// Names the operator, unless the incident already has one.
    pub fn in_operator(self, operator: Value) -> Error {
        self.amend(|incident| incident.operator = incident.operator.or(Some(operator)))
    }

    /// Gives the place, unless the incident already has one.
    pub fn at(self, site: Option<Site>) -> Error {
        self.amend(|incident| incident.site = incident.site.or(site))
    }
}

impl From<Exit> for Error {
    fn from(exit: Exit) -> Error {
        Error(Box::new(exit))
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        Exit::Stop(failure).into()
    }
}

impl From<NumberError> for Error {
    #[cold]
    fn from(error: NumberError) -> Error {
        Fault::from(error).raise()
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        match stop {
            Stop::Interrupt => Failure::Interrupted(None),
            Stop::TimeOut => Failure::TimeLimit(None),
            Stop::Signal(number) => Failure::Signal(number, None),
        }
    }
}

/// For a write to the console.
impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Failure {
        match error.kind() {
            std::io::ErrorKind::BrokenPipe => Failure::OutputClosed,
            _ => Failure::OutputFailed(error.to_string()),
        }
    }
}

/// List operations that check their argument.
impl Value {
    /// Lisp's `car`.
    #[inline]
    pub fn first(self) -> Result<Value> {
        if self.is_list() { Ok(self.car()) } else { Err(Error::wrong_type(self, "list")) }
    }

    /// Lisp's `cdr`.
    #[inline]
    pub fn rest(self) -> Result<Value> {
        if self.is_list() { Ok(self.cdr()) } else { Err(Error::wrong_type(self, "list")) }
    }

    #[inline]
    pub fn proper_length(self) -> Result<usize> {
        match self.measure() {
            (length, ListEnd::Proper) => Ok(length),
            _ => Err(Error::improper(self)),
        }
    }

    /// The elements of a proper list.
    pub fn to_vec(self) -> Result<Vec<Value>> {
        let mut items = Vec::with_capacity(self.proper_length()?);
        items.extend(self.items());
        Ok(items)
    }
}
