//! How the table of faults is declared, and how the parts of a fault are put into words.

use std::borrow::Cow;
use std::fmt;

use super::{Condition, Fault};
use crate::data::heap::Value;
use crate::data::number::NumberError;

/// Declares `Condition` and `Fault`, with what each fault is signalled as and how it is worded.
macro_rules! faults {
    ($($condition:ident {
        $($fault:ident $({ $($part:ident: $type:ty),* })? => $wording:literal,)*
    })*) => {
        /// A standard condition type.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[expect(clippy::enum_variant_names, reason = "the names are the standard's")]
        pub enum Condition {
            $($condition,)*
        }

        /// What went wrong.
        #[derive(Clone, Debug)]
        pub enum Fault {
            $($($fault $({ $($part: $type),* })?,)*)*
        }

        impl Condition {
            pub(super) fn rust_name(self) -> &'static str {
                match self {
                    $(Condition::$condition => stringify!($condition),)*
                }
            }
        }

        impl Fault {
            pub fn condition(&self) -> Condition {
                match self {
                    $($(Fault::$fault { .. })|* => Condition::$condition,)*
                }
            }

            /// The name of the variant.
            pub fn kind(&self) -> &'static str {
                match self {
                    $($(Fault::$fault { .. } => stringify!($fault),)*)*
                }
            }

            /// The message, with each Lisp value as `show` gives it.
            pub fn wording(&self, show: &mut dyn FnMut(Value) -> String) -> String {
                match self {
                    $($(Fault::$fault $({ $($part),* })? => {
                        $($(let $part = $part.spell(show);)*)?
                        format!($wording)
                    })*)*
                }
            }

            pub(super) fn for_each_value(&mut self, visit: &mut dyn FnMut(&mut Value)) {
                match self {
                    $($(Fault::$fault $({ $($part),* })? => {
                        $($($part.value().into_iter().for_each(&mut *visit);)*)?
                    })*)*
                }
            }
        }
    };
}

pub(super) use faults;

impl Condition {
    /// The name of the Lisp class, such as `PROGRAM-ERROR`.
    pub fn name(self) -> String {
        let mut name = String::new();
        for letter in self.rust_name().chars() {
            name.extend((letter.is_uppercase() && !name.is_empty()).then_some('-'));
            name.push(letter.to_ascii_uppercase());
        }
        name
    }
}

/// A field of a fault.
pub(super) trait Part {
    fn spell(&self, show: &mut dyn FnMut(Value) -> String) -> String;

    fn value(&mut self) -> Option<&mut Value> {
        None
    }
}

impl Part for Value {
    fn spell(&self, show: &mut dyn FnMut(Value) -> String) -> String {
        show(*self)
    }

    fn value(&mut self) -> Option<&mut Value> {
        Some(self)
    }
}

impl<T: fmt::Display> Part for T {
    fn spell(&self, _: &mut dyn FnMut(Value) -> String) -> String {
        self.to_string()
    }
}

/// A type specifier as Lisp text in lower case, such as `list`.
#[derive(Clone, Debug)]
pub struct TypeName(pub Cow<'static, str>);

/// In plain words.
impl fmt::Display for TypeName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let words = match &*self.0 {
            "(integer 0 *)" => "a non-negative integer",
            "real" => "a real number",
            "rational" => "a rational number",
            "hash-table" => "a hash table",
            "cons" => "a cons (a list that is not empty)",
            "(or function symbol)" => "a function or the name of one",
            "(or string symbol character)" => "a string, a symbol or a character",
            compound if compound.starts_with('(') => {
                return write!(out, "of type {}", compound.to_uppercase());
            }
            name if name.starts_with(['a', 'e', 'i', 'o']) => return write!(out, "an {name}"),
            name => return write!(out, "a {name}"),
        };
        out.write_str(words)
    }
}

/// How many arguments a function takes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Arity {
    pub least: usize,
    /// `usize::MAX` for any number.
    pub most: usize,
}

impl Arity {
    #[inline(always)]
    pub fn allows(self, given: usize) -> bool {
        (self.least..=self.most).contains(&given)
    }

    #[inline(always)]
    pub fn check(self, given: usize) -> super::Result<()> {
        if self.allows(given) { Ok(()) } else { Err(self.mismatch(given)) }
    }

    #[cold]
    fn mismatch(self, given: usize) -> super::Error {
        match given < self.least {
            true => Fault::TooFewArguments { accepted: self, given }.raise(),
            false => Fault::TooManyArguments { accepted: self, given }.raise(),
        }
    }
}

impl fmt::Display for Arity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Arity { least, most } if least == most => write!(out, "{least}"),
            Arity { least, most: usize::MAX } => write!(out, "at least {least}"),
            Arity { least, most } => write!(out, "{least} to {most}"),
        }
    }
}

impl From<NumberError> for Fault {
    fn from(error: NumberError) -> Fault {
        match error {
            NumberError::DivisionByZero => Fault::DivisionByZero { error },
            NumberError::Overflow => Fault::FloatOverflow { error },
            NumberError::Underflow => Fault::FloatUnderflow { error },
            NumberError::TooLarge => Fault::IntegerTooLarge { error },
        }
    }
}
