//! The everyday macros. They are Rust so that start-up has nothing to read or compile.

mod backquote;
mod control;
pub mod definitions;
pub mod destructuring;
mod iteration;
pub mod places;
pub mod structure;
pub mod template;

use super::expand::placed;
use crate::compiler::scope::Scope;
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Value, sym};

use crate::runtime::Vm;
use crate::runtime::builtin::Builtin;
pub(crate) use template::form;

pub static TOPICS: &[&[Builtin]] = &[
    backquote::MACROS,
    control::MACROS,
    definitions::MACROS,
    destructuring::MACROS,
    iteration::MACROS,
    places::MACROS,
    structure::MACROS,
];

/// The macro call being expanded.
#[derive(Clone, Copy)]
pub struct Call {
    pub form: Value,
    pub scope: Scope,
}

impl Call {
    /// From the two arguments of an expander. Also gives the call's own arguments.
    fn parse(arguments: &[Value]) -> Result<(Call, Vec<Value>)> {
        crate::data::error::Arity { least: 2, most: 2 }.check(arguments.len())?;
        let (form, environment) = (arguments[0], arguments[1]);
        let scope = Scope::from_environment(environment)
            .ok_or_else(|| Fault::NotAnEnvironment { object: environment }.raise())?;
        Ok((Call { form, scope }, form.rest()?.to_vec()?))
    }
}

/// Declares macros as `builtins!` declares functions. Each takes the VM and its [`Call`].
macro_rules! macros {
    ($(
        $(#[doc = $doc:literal])*
        #[lisp($name:literal)]
        fn $function:ident(
            $vm:ident: &mut Vm, $call:ident: $call_type:ty $(, $parameter:ident: $type:ty)* $(,)?
        ) -> $result:ty $body:block
    )*) => {
        $(
            $(#[doc = $doc])*
            fn $function(
                $vm: &mut Vm, $call: $call_type $(, $parameter: $type)*
            ) -> $result $body
        )*

        pub static MACROS: &[$crate::runtime::builtin::Builtin] = &[$({
            use $crate::runtime::arguments::{Parameter, ParameterKind};
            use $crate::data::error::Arity;
            use $crate::runtime::builtin::Builtin;
            #[allow(unused_imports)]
            use Parameter as _;
            const KINDS: &[ParameterKind] = &[$(<$type as Parameter>::KIND),*];
            Builtin {
                name: $name,
                doc: concat!($($doc, "\n"),*),
                parameters: stringify!($($parameter)*),
                kinds: KINDS,
                is_macro: true,
                #[allow(unused_mut, unused_variables)]
                run: |vm, arguments| {
                    let (call, arguments) = $crate::compiler::macros::Call::parse(arguments)?;
                    let mut arguments = &arguments[..];
                    const { Arity::of(KINDS, false) }.check(arguments.len())?;
                    $(let $parameter = <$type as Parameter>::take(vm, &mut arguments)?;)*
                    let expansion = self::$function(vm, call $(, $parameter)*)?;
                    Ok(vm.set_values(&[expansion]))
                },
            }
        }),*];
    };
}

use macros;

pub fn quoted(vm: &Vm, object: Value) -> Value {
    vm.list(&[sym::QUOTE, object])
}

/// The value of a form that is quoted or evaluates to itself.
pub fn literal_value(vm: &Vm, form: Value) -> Option<Value> {
    match form {
        _ if form.is_cons() => (form.car() == sym::QUOTE).then(|| form.nth(1)),
        Value::NIL | Value::T => Some(form),
        _ => (!form.is_symbol() || vm.is_keyword(form)).then_some(form),
    }
}

/// The error for a part of a macro call that does not have the shape `example`.
fn malformed(vm: &Vm, part: Value, example: &'static str) -> Error {
    Fault::MalformedPart { part, example }.raise().at(vm.sources.site_of(part))
}

/// The elements of a part of a macro call, which must number `least` to `most`.
fn parts_of(
    vm: &Vm,
    part: Value,
    least: usize,
    most: usize,
    example: &'static str,
) -> Result<Vec<Value>> {
    part.to_vec()
        .ok()
        .filter(|parts| (least..=most).contains(&parts.len()))
        .ok_or_else(|| malformed(vm, part, example))
}
