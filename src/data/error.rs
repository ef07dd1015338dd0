//! Every way in which evaluation can end without a value.
//!
//! A builtin returns a [`Fault`]; the VM then signals it as a Lisp condition before
//! anything unwinds. Non-local exits travel the same way, so they are `Result`s too.

use std::borrow::Cow;

use crate::data::heap::{ListEnd, Value};
use crate::data::number::NumberError;
use crate::data::source::Site;

pub type Result<T> = std::result::Result<T, Error>;

/// Boxed, so that a `Result<Value>` fits in two registers.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(pub Box<Exit>);

#[derive(Debug, thiserror::Error)]
pub enum Exit {
    /// An error that has not been signalled yet.
    #[error("{}", .0.message)]
    Fault(Fault),
    /// Not an error: the builtin's result is that of this call.
    #[error("a builtin handed over to a Lisp function")]
    Delegate { function: Value, arguments: Vec<Value> },
    /// A `throw`, `return-from` or `go` on its way to an entry of the dynamic stack.
    #[error("a non-local exit")]
    Throw { target: usize, values: Vec<Value> },
    /// The end of the whole evaluation, which no Lisp handler sees.
    #[error(transparent)]
    Stop(Failure),
}

/// Why an evaluation gave no value.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// An error that the program did not handle.
    #[error("{0}")]
    Error(Report),
    /// The program called `exit` with this status.
    #[error("the program called EXIT with status {0}")]
    Exit(i32),
    /// The user pressed Ctrl-C.
    #[error("*** - Interrupted")]
    Interrupted,
    /// The time limit ran out.
    #[error("*** - The time limit ran out")]
    TimeLimit,
    /// Output could not be written.
    #[error("the output was closed")]
    OutputClosed,
}

/// An error as the user is shown it: the message, the place, a hint and a backtrace.
#[derive(Clone, Debug, Default, thiserror::Error)]
#[error("*** - {message}{details}")]
pub struct Report {
    pub(crate) message: String,
    /// The lines under the message, each after a newline.
    pub(crate) details: String,
}

impl Report {
    /// What went wrong, without the place or the backtrace.
    pub fn message(&self) -> &str {
        &self.message
    }
}

#[derive(Debug, Default)]
pub struct Fault {
    /// The name of the condition type, such as `PROGRAM-ERROR`.
    pub class: &'static str,
    /// Each `{}` stands for the next piece.
    pub message: &'static str,
    pub pieces: Vec<Piece>,
    /// Initargs of the condition, by the keyword's name.
    pub slots: Vec<(&'static str, Value)>,
    /// The `:expected-type` of a type error, as Lisp text.
    pub expected: Option<Cow<'static, str>>,
    /// Shown before the message. The VM fills in the builtin's name; NIL shows none.
    pub operator: Option<Value>,
    /// Where the mistake is, if that is not the form being run.
    pub site: Option<Site>,
    /// Follows the message in a report. A handler sees the message alone, which is CLISP's.
    pub explanation: Option<String>,
    pub hint: Option<String>,
}

/// A part of a message. A value is printed as by `prin1`, shortened if it is big.
#[derive(Debug)]
pub enum Piece {
    Value(Value),
    Text(String),
}

impl From<Value> for Piece {
    fn from(value: Value) -> Piece {
        Piece::Value(value)
    }
}

macro_rules! pieces_from_text {
    ($($type:ty),*) => {$(
        impl From<$type> for Piece {
            fn from(text: $type) -> Piece {
                Piece::Text(text.to_string())
            }
        }
    )*};
}

pieces_from_text!(String, &str, char, usize, i64, u32);

/// Makes an [`Error`]: `fault!("PROGRAM-ERROR", "{} takes {} arguments", name, 2usize)`.
macro_rules! fault {
    ($class:expr, $message:expr $(, $piece:expr)* $(,)?) => {
        $crate::data::error::Error::fault($class, $message, vec![$($crate::data::error::Piece::from($piece)),*])
    };
}

pub(crate) use fault;

impl Error {
    #[cold]
    pub fn fault(class: &'static str, message: &'static str, pieces: Vec<Piece>) -> Error {
        Exit::Fault(Fault { class, message, pieces, ..Fault::default() }).into()
    }

    /// A type error. `expected` is a type specifier in lower case, such as `list`.
    #[cold]
    pub fn wrong_type(datum: Value, expected: impl Into<Cow<'static, str>>) -> Error {
        let expected = expected.into();
        fault!("TYPE-ERROR", "{} is not {}", datum, describe_type(&expected))
            .expecting(datum, expected)
    }

    /// Hands the rest of a builtin's work to a function, which may be given by its name.
    pub fn delegate(function: Value, arguments: &[Value]) -> Error {
        Exit::Delegate { function, arguments: arguments.to_vec() }.into()
    }

    /// The error for a list that does not end in NIL.
    #[cold]
    pub fn improper(list: Value) -> Error {
        match list.measure() {
            (_, ListEnd::Circular) => {
                fault!("TYPE-ERROR", "A proper list must not be circular: {}", list)
                    .expecting(list, "null")
            }
            (1.., ListEnd::Dotted(end)) => {
                fault!("TYPE-ERROR", "A proper list must not end with {}", end)
                    .expecting(end, "list")
            }
            _ => Error::wrong_type(list, "list"),
        }
    }

    /// Changes the fault, if this is one.
    pub fn amend(mut self, change: impl FnOnce(&mut Fault)) -> Error {
        if let Exit::Fault(fault) = &mut *self.0 {
            change(fault);
        }
        self
    }

    /// Gives a type error with its own message a datum and an expected type.
    pub fn expecting(self, datum: Value, expected: impl Into<Cow<'static, str>>) -> Error {
        self.with_slot("DATUM", datum).amend(|fault| fault.expected = Some(expected.into()))
    }

    pub fn with_slot(self, initarg: &'static str, value: Value) -> Error {
        self.amend(|fault| fault.slots.push((initarg, value)))
    }

    pub fn explained(self, explanation: impl Into<String>) -> Error {
        self.amend(|fault| fault.explanation = Some(explanation.into()))
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Error {
        self.amend(|fault| fault.hint = Some(hint.into()))
    }

    /// Names the operator, unless the fault already has one.
    pub fn in_operator(self, operator: Value) -> Error {
        self.amend(|fault| fault.operator = fault.operator.or(Some(operator)))
    }

    /// Gives the place, unless the fault already has one.
    pub fn at(self, site: Option<Site>) -> Error {
        self.amend(|fault| fault.site = fault.site.or(site))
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
        let class = match error {
            NumberError::DivisionByZero => "DIVISION-BY-ZERO",
            NumberError::Overflow => "FLOATING-POINT-OVERFLOW",
            NumberError::Underflow => "FLOATING-POINT-UNDERFLOW",
            _ => "ARITHMETIC-ERROR",
        };
        fault!(class, "{}", error.to_string())
    }
}

/// A type specifier in plain words.
fn describe_type(specifier: &str) -> String {
    let words = match specifier {
        "(integer 0 *)" => "a non-negative integer",
        "real" => "a real number",
        "rational" => "a rational number",
        "hash-table" => "a hash table",
        "cons" => "a cons (a list that is not empty)",
        "(or function symbol)" => "a function or the name of one",
        "(or string symbol character)" => "a string, a symbol or a character",
        compound if compound.starts_with('(') => {
            return format!("of type {}", compound.to_uppercase());
        }
        name if name.starts_with(['a', 'e', 'i', 'o']) => return format!("an {name}"),
        name => return format!("a {name}"),
    };
    words.to_owned()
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
