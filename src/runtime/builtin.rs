//! How a builtin is declared: once, as a typed Rust function with a doc comment.
//!
//! Its arity check, its type errors, its lambda list and its documentation all
//! derive from that declaration.

use super::arguments::ParameterKind;
use crate::data::error::{Arity, Result};
use crate::data::heap::Value;
use crate::runtime::Vm;

pub type BuiltinFn = fn(&mut Vm, &[Value]) -> Result<Value>;

pub struct Builtin {
    /// A name as the SYSTEM package reads it, or `(SETF NAME)`.
    pub name: &'static str,
    pub doc: &'static str,
    /// The parameters' Rust names, separated by spaces. Those after `kinds` are keywords.
    pub parameters: &'static str,
    pub kinds: &'static [ParameterKind],
    pub is_macro: bool,
    pub run: BuiltinFn,
}

impl Builtin {
    /// Such as `(item sequence &key start end)`.
    pub fn lambda_list(&self) -> String {
        let (mut words, mut section) = (Vec::new(), "");
        for (index, name) in self.parameters.split_whitespace().enumerate() {
            let marker = match self.kinds.get(index) {
                Some(ParameterKind::Required) => "",
                Some(ParameterKind::Optional) => "&optional",
                Some(ParameterKind::Rest) => "&rest",
                None => "&key",
            };
            if marker != section {
                words.push(marker.to_owned());
                section = marker;
            }
            words.push(name.trim_matches('_').replace('_', "-"));
        }
        format!("({})", words.join(" "))
    }

    pub fn arity(&self) -> Arity {
        Arity::of(self.kinds, self.parameters.split_whitespace().count() > self.kinds.len())
    }
}

impl Arity {
    /// Of a builtin with these parameters.
    pub const fn of(mut kinds: &[ParameterKind], has_keywords: bool) -> Arity {
        let mut arity =
            Arity { least: 0, most: if has_keywords { usize::MAX } else { kinds.len() } };
        while let [kind, others @ ..] = kinds {
            match kind {
                ParameterKind::Required => arity.least += 1,
                ParameterKind::Optional => {}
                ParameterKind::Rest => arity.most = usize::MAX,
            }
            kinds = others;
        }
        arity
    }
}

/// Declares Rust functions, and a `BUILTINS` table that gives them to Lisp.
///
/// A parameter's type says whether it is required, optional (`Option<T>`, `OrNil<T>`)
/// or the rest (`&[Value]`). One marked `#[key]` is a keyword. The invocation has round
/// brackets, because rustfmt leaves whatever is in curly ones alone.
macro_rules! builtins {
    ($(
        $(#[doc = $doc:literal])*
        #[lisp($name:literal)]
        fn $function:ident(
            $vm:ident: &mut Vm
            $(, $parameter:ident: $type:ty)*
            $($(, #[key] $key:ident: $key_type:ty)+)?
            $(,)?
        ) -> $result:ty $body:block
    )*) => {
        $(
            $(#[doc = $doc])*
            #[allow(clippy::too_many_arguments)]
            #[inline]
            pub fn $function(
                $vm: &mut Vm $(, $parameter: $type)* $($(, $key: $key_type)+)?
            ) -> $result $body
        )*

        pub static BUILTINS: &[$crate::runtime::builtin::Builtin] = &[$({
            #[allow(unused_imports)]
            use $crate::runtime::arguments::{
                IntoValue, Parameter, ParameterKind, keywords, without_padding,
            };
            use $crate::data::error::Arity;
            use $crate::runtime::builtin::Builtin;

            const KINDS: &[ParameterKind] = &[$(<$type as Parameter>::KIND),*];
            const KEYS: &[&str] = &[$($(without_padding(stringify!($key))),+)?];
            Builtin {
                name: $name,
                doc: concat!($($doc, "\n"),*),
                parameters: stringify!($($parameter)* $($($key)+)?),
                kinds: KINDS,
                is_macro: false,
                #[allow(unused_mut, unused_variables)]
                run: |vm, mut arguments| {
                    const { Arity::of(KINDS, !KEYS.is_empty()) }.check(arguments.len())?;
                    $(let $parameter = <$type as Parameter>::take(vm, &mut arguments)?;)*
                    $(
                        let [$($key),+] = keywords(vm, arguments, KEYS)?;
                        $(let $key = <$key_type as Parameter>::take(vm, &mut $key.as_slice())?;)+
                    )?
                    Ok(self::$function(vm $(, $parameter)* $($(, $key)+)?)?.into_value(vm))
                },
            }
        }),*];
    };
}

pub(crate) use builtins;
