//! `car`, `cdr`, their compositions and `first` to `tenth`, each with its `setf` function.

use crate::data::error::Arity;
use crate::runtime::arguments::ParameterKind::Required;
use crate::runtime::builtin::Builtin;
use crate::stdlib::prelude::*;

/// Takes cars and cdrs as the letters of `path` say, from right to left.
#[inline(always)]
fn follow(list: Value, path: &str) -> Result<Value> {
    path.bytes().try_rfold(list, |rest, step| if step == b'a' { rest.first() } else { rest.rest() })
}

fn store(new: Value, list: Value, path: &str) -> Result<Value> {
    let (last_step, approach) = path.split_at(1);
    let target = follow(list, approach)?;
    match target.as_cons() {
        Some(cons) if last_step == "a" => cons.set_car(new),
        Some(cons) => cons.set_cdr(new),
        None if target.is_nil() && list.is_cons() => {
            return Err(Fault::ListTooShort { list }.raise().expecting(target, "cons"));
        }
        None => return Err(Error::wrong_type(target, "cons")),
    }
    Ok(new)
}

macro_rules! accessors {
    ($($name:literal $path:literal,)*) => {
        pub static BUILTINS: &[Builtin] = &[$(
            Builtin {
                name: $name,
                doc: concat!(
                    "Returns the part of `list` at the path `", $path, "`, ",
                    "read from right to left:\n",
                    "`a` takes the first element, and `d` the rest. ",
                    "Both are NIL for an empty list.\n",
                ),
                parameters: "list",
                kinds: &[Required],
                is_macro: false,
                run: |_, arguments| {
                    Arity { least: 1, most: 1 }.check(arguments.len())?;
                    follow(arguments[0], $path)
                },
            },
            Builtin {
                name: concat!("(SETF ", $name, ")"),
                doc: concat!("Replaces the part of `list` that ", $name, " returns.\n"),
                parameters: "new list",
                kinds: &[Required, Required],
                is_macro: false,
                run: |_, arguments| {
                    Arity { least: 2, most: 2 }.check(arguments.len())?;
                    store(arguments[0], arguments[1], $path)
                },
            },
        )*];
    };
}

accessors! {
    "CAR" "a", "CDR" "d", "CAAR" "aa", "CADR" "ad", "CDAR" "da", "CDDR" "dd", "CAAAR" "aaa",
    "CAADR" "aad", "CADAR" "ada", "CADDR" "add", "CDAAR" "daa", "CDADR" "dad", "CDDAR" "dda",
    "CDDDR" "ddd", "CAAAAR" "aaaa", "CAAADR" "aaad", "CAADAR" "aada", "CAADDR" "aadd",
    "CADAAR" "adaa", "CADADR" "adad", "CADDAR" "adda", "CADDDR" "addd", "CDAAAR" "daaa",
    "CDAADR" "daad", "CDADAR" "dada", "CDADDR" "dadd", "CDDAAR" "ddaa", "CDDADR" "ddad",
    "CDDDAR" "ddda", "CDDDDR" "dddd",

    "REST" "d", "FIRST" "a", "SECOND" "ad", "THIRD" "add", "FOURTH" "addd", "FIFTH" "adddd",
    "SIXTH" "addddd", "SEVENTH" "adddddd", "EIGHTH" "addddddd", "NINTH" "adddddddd",
    "TENTH" "addddddddd",
}
