//! Types: whether an object is of a type, and how types relate.
//!
//! A specifier is interpreted as it stands, with nothing allocated, so that `typep`
//! is cheap. `subtypep` rests on the same interpreter.

mod arrays;
mod names;
mod numbers;
mod subtypes;
mod witnesses;

use std::borrow::Cow;

use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Handle, Value, sym};
use crate::data::objects::class::Class;
use crate::data::objects::equality::eql;
use crate::data::objects::standard_classes::{class_of, find_class};
use crate::runtime::Vm;

pub use arrays::{element_specifier, upgraded_element_type};
pub use names::type_of;
pub use subtypes::is_subtype;

/// Lisp's `typep`.
pub fn is_of_type(vm: &mut Vm, value: Value, specifier: Value) -> Result<bool> {
    Predicates::Called.test(vm, value, specifier)
}

/// What a test makes of `(satisfies predicate)`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Predicates {
    Called,
    /// Whichever answer is likelier to give the whole test this result.
    Favouring(bool),
}

impl Predicates {
    fn test(self, vm: &mut Vm, value: Value, specifier: Value) -> Result<bool> {
        if let Some(name) = standard_name(vm, specifier) {
            // A student's game may well have a class called CHARACTER.
            let is_users_class =
                value.as_instance().is_some() && Class::named(vm, specifier).is_some();
            if !is_users_class && let Some(answer) = names::is_of_named_type(vm, value, name) {
                return Ok(answer);
            }
        } else if let Some(name) = standard_name(vm, specifier.car())
            && let Some(answer) = self.test_compound(vm, value, name, specifier)?
        {
            return Ok(answer);
        }
        if let Some(expansion) = expand_once(vm, specifier)? {
            return self.test(vm, value, expansion);
        }
        let class = named_class(vm, specifier).ok_or_else(|| invalid(specifier))?;
        Ok(is_in_class(vm, value, class))
    }

    /// `None` if `name` does not start a standard compound specifier.
    fn test_compound(
        self,
        vm: &mut Vm,
        value: Value,
        name: &str,
        specifier: Value,
    ) -> Result<Option<bool>> {
        vm.descend()?;
        let parts = specifier.cdr();
        let count = parts.proper_length().map_err(|_| invalid(specifier))?;
        Ok(Some(match (name, count) {
            ("OR" | "AND", _) => {
                let decisive = name == "OR";
                for part in parts.items() {
                    if self.test(vm, value, part)? == decisive {
                        return Ok(Some(decisive));
                    }
                }
                !decisive
            }
            ("NOT", 1) => !self.negated().test(vm, value, parts.car())?,
            ("MEMBER", _) | ("EQL", 1) => parts.items().any(|member| eql(member, value)),
            ("SATISFIES", 1) => match self {
                Predicates::Called => vm.call(parts.car(), &[value])?.is_true(),
                Predicates::Favouring(answer) => answer,
            },
            ("CONS", 0..=2) => {
                value.is_cons() && self.test_parts(vm, [value.car(), value.cdr()], parts)?
            }
            ("COMPLEX", 0..=1) => match numbers::complex_parts(vm, value) {
                Some([real, imaginary]) => {
                    self.test_parts(vm, [real], parts)?
                        && self.test_parts(vm, [imaginary], parts)?
                }
                None => false,
            },
            ("FUNCTION", 0..=2) if self != Predicates::Called => value.is_function(),
            _ => match arrays::ArrayType::parse(vm, name, specifier)? {
                Some(array_type) => array_type.contains(value),
                None => return numbers::is_in_range(vm, value, name, specifier),
            },
        }))
    }

    /// Tests each value against the specifier in the same position, unless that is `*` or missing.
    fn test_parts<const N: usize>(
        self,
        vm: &mut Vm,
        values: [Value; N],
        specifiers: Value,
    ) -> Result<bool> {
        for (value, specifier) in values.into_iter().zip(specifiers.items()) {
            if specifier != sym::TIMES && !self.test(vm, value, specifier)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn negated(self) -> Predicates {
        match self {
            Predicates::Called => Predicates::Called,
            Predicates::Favouring(answer) => Predicates::Favouring(!answer),
        }
    }
}

/// The name of a value that is a symbol of COMMON-LISP.
#[inline]
pub fn standard_name(vm: &Vm, value: Value) -> Option<&'static str> {
    let symbol = value.is_symbol().then(|| vm.symbol(value))?;
    match symbol.name() {
        Cow::Borrowed(name) if symbol.package.get() == vm.packages.lisp.value() => Some(name),
        _ => None,
    }
}

/// The symbol that a specifier is or starts with.
pub fn head(specifier: Value) -> Value {
    if specifier.is_cons() { specifier.car() } else { specifier }
}

/// What a specifier stands for, if `deftype` has defined it.
#[inline]
fn expand_once(vm: &mut Vm, specifier: Value) -> Result<Option<Value>> {
    let name = head(specifier);
    let Some(expander) = name.is_symbol().then(|| vm.property(name, sym::TYPE_EXPANDER)).flatten()
    else {
        return Ok(None);
    };
    vm.descend()?;
    let form = if specifier.is_cons() { specifier } else { vm.list(&[specifier]) };
    vm.call(expander, &[form, Value::NIL]).map(Some)
}

/// A specifier whose head is not one of `deftype`'s. A class of the standard becomes its name.
pub fn expand(vm: &mut Vm, specifier: Value) -> Result<Value> {
    const MOST_STEPS: usize = 1000;
    let mut expansion = specifier;
    for _ in 0..MOST_STEPS {
        match expand_once(vm, expansion)? {
            Some(next) => expansion = next,
            None => {
                let name = expansion.foreign::<Class>().map(|class| class.name.get());
                return Ok(name
                    .filter(|name| standard_name(vm, *name).is_some())
                    .unwrap_or(expansion));
            }
        }
    }
    Err(Fault::CircularType { specifier }.raise())
}

fn named_class(vm: &Vm, specifier: Value) -> Option<Handle<Class>> {
    specifier.foreign().or_else(|| find_class(vm, specifier))
}

fn is_in_class(vm: &Vm, value: Value, class: Handle<Class>) -> bool {
    match Class::of_instance(value) {
        Some(actual) => is_subclass(vm, actual, class),
        None => {
            vm.is_library_symbol(class.name.get()) && class_of(vm, value).is_within(class.value())
        }
    }
}

/// Allows for the two superclasses that a structure does not list.
#[inline]
fn is_subclass(vm: &Vm, class: Handle<Class>, other: Handle<Class>) -> bool {
    class.is_within(other.value())
        || matches!(standard_name(vm, other.name.get()), Some("T" | "STRUCTURE-OBJECT"))
            && class.precedence(vm).is_ok_and(|classes| classes.contains(&other.value()))
}

#[cold]
fn invalid(specifier: Value) -> Error {
    Fault::InvalidType { specifier }.raise()
}
