//! `print`, `format` and their kin.

use super::prelude::*;
use super::stream_data::Output;
use crate::text::format;
use crate::text::printer::{self, Item, Settings};
use crate::text::streams::{self, Stream};

/// The keywords of `write`. Each binds the printer variable of its name.
const WRITE_KEYWORDS: &str = "ARRAY BASE CASE CIRCLE ESCAPE GENSYM LENGTH LEVEL LINES MISER-WIDTH \
                              PPRINT-DISPATCH PRETTY RADIX READABLY RIGHT-MARGIN";

builtins!(
    /// Prints `object` on a new line, so that it could be read back, and then a space.
    #[lisp("PRINT")]
    fn print(vm: &mut Vm, object: Value, stream: Output) -> Result<Value> {
        streams::write(vm, stream.0, "\n")?;
        printer::write_object(vm, stream.0, object, true)?;
        streams::write(vm, stream.0, " ")?;
        Ok(object)
    }

    /// Prints `object` so that it could be read back, and returns it.
    #[lisp("PRIN1")]
    fn prin1(vm: &mut Vm, object: Value, stream: Output) -> Result<Value> {
        printer::write_object(vm, stream.0, object, true).map(|()| object)
    }

    /// Prints `object` for a person to read, without quotes or escapes, and returns it.
    #[lisp("PRINC")]
    fn princ(vm: &mut Vm, object: Value, stream: Output) -> Result<Value> {
        printer::write_object(vm, stream.0, object, false).map(|()| object)
    }

    /// Prints `object` on a new line, wrapping it if it is long.
    #[lisp("PPRINT")]
    fn pprint(vm: &mut Vm, object: Value, stream: Output) -> Result<Values> {
        streams::write(vm, stream.0, "\n")?;
        vm.with_bindings(&[(sym::PRINT_PRETTY, Value::T)], |vm| {
            printer::write_object(vm, stream.0, object, true)
        })?;
        Ok(Values(Vec::new()))
    }

    /// Prints `object` to `:stream`. Any other option, such as `:base` or `:escape`,
    /// sets the printer variable of that name.
    #[lisp("WRITE")]
    fn write(vm: &mut Vm, object: Value, options: &[Value]) -> Result<Value> {
        let key = vm.keyword("STREAM");
        let bindings = printer_bindings(vm, options, &[key])?;
        let stream = streams::output_stream(vm, option(options, key).unwrap_or_default())?;
        vm.with_bindings(&bindings, |vm| {
            printer::write_item(vm, stream, Item::Object(object), Settings::current(vm, None)?)
        })?;
        Ok(object)
    }

    /// Returns what `write` would print.
    #[lisp("WRITE-TO-STRING")]
    fn write_to_string(vm: &mut Vm, object: Value, options: &[Value]) -> Result<Value> {
        let bindings = printer_bindings(vm, options, &[])?;
        let text = vm.with_bindings(&bindings, |vm| {
            printer::render(vm, Item::Object(object), Settings::current(vm, None)?, 0)
        })?;
        long_string(vm, &text)
    }

    /// Returns what `prin1` would print.
    #[lisp("PRIN1-TO-STRING")]
    fn prin1_to_string(vm: &mut Vm, object: Value) -> Result<Value> {
        printer::to_text(vm, object, true).and_then(|text| long_string(vm, &text))
    }

    /// Returns what `princ` would print.
    #[lisp("PRINC-TO-STRING")]
    fn princ_to_string(vm: &mut Vm, object: Value) -> Result<Value> {
        printer::to_text(vm, object, false).and_then(|text| long_string(vm, &text))
    }

    /// Prints `control`, with directives such as `~a` and `~%` filled in from the arguments.
    /// The `destination` T is the screen, and NIL returns the text as a string.
    #[lisp("FORMAT")]
    fn format(
        vm: &mut Vm,
        destination: Value,
        control: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        let stream = match destination {
            Value::NIL => {
                return format::to_text(vm, control, arguments)
                    .and_then(|text| long_string(vm, &text));
            }
            Value::T => streams::output_stream(vm, Value::NIL)?,
            _ if destination.foreign::<Stream>().is_some() => destination,
            _ => super::streams::fill_pointer_stream(vm, destination)
                .map_err(|_| bad_destination(destination))?,
        };
        format::write(vm, stream, control, arguments).map(|_| Value::NIL)
    }

    /// Like `format` to a stream, but returns the arguments that were not used.
    #[lisp("%FORMAT-SOME")]
    fn format_some(vm: &mut Vm, stream: Value, control: Value, arguments: Value) -> Result<Value> {
        let stream = streams::output_stream(vm, stream)?;
        format::write(vm, stream, control, &arguments.to_vec()?).map(|used| arguments.skip(used))
    }

    /// Prints a structure or an instance as if there were no `print-object` method.
    #[lisp("%PRINT-STRUCTURE")]
    fn print_structure(vm: &mut Vm, object: Value, stream: Output) -> Result<Value> {
        let item =
            if object.as_instance().is_some() { Item::Plain(object) } else { Item::Object(object) };
        printer::write_item(vm, stream.0, item, Settings::current(vm, None)?).map(|()| object)
    }

    /// Returns how deep the printer is, if `stream` is the one that it has given to a method.
    #[lisp("%PRINT-DEPTH")]
    fn print_depth(_vm: &mut Vm, stream: Handle<Stream>) -> Result<usize> {
        Ok(if let streams::Kind::Page(page) = &stream.kind { page.borrow().depth() } else { 0 })
    }

    /// Does the work of `print-unreadable-object`. `body` is a function of no arguments, or NIL.
    #[lisp("%PRINT-UNREADABLE")]
    fn print_unreadable(
        vm: &mut Vm,
        object: Value,
        stream: Value,
        with_type: bool,
        with_identity: bool,
        body: Value,
    ) -> Result<()> {
        let stream = streams::output_stream(vm, stream)?;
        let type_name = with_type.then(|| vm.call_library("TYPE-OF", &[object])).transpose()?;
        printer::write_unreadable(vm, stream, object, type_name, body.non_nil(), with_identity)
    }
);

/// A Lisp string, if there is room for it.
pub fn long_string(vm: &Vm, text: &str) -> Result<Value> {
    vm.reserve(text.len(), size_of::<char>()).map(|()| vm.string(text))
}

fn option(options: &[Value], key: Value) -> Option<Value> {
    options.chunks_exact(2).find(|pair| pair[0] == key).map(|pair| pair[1])
}

fn printer_bindings(
    vm: &Vm,
    options: &[Value],
    other_keys: &[Value],
) -> Result<Vec<(Value, Value)>> {
    if options.is_empty() {
        return Ok(Vec::new());
    }
    let keys: Vec<Value> = WRITE_KEYWORDS
        .split(' ')
        .map(|name| vm.keyword(name))
        .chain(other_keys.iter().copied())
        .collect();
    crate::runtime::arguments::check_keywords(vm, options, &keys, false)?;
    let binding = |(name, key)| {
        option(options, key).map(|value| (vm.system_symbol(&format!("*PRINT-{name}*")), value))
    };
    Ok(WRITE_KEYWORDS.split(' ').zip(keys).filter_map(binding).collect())
}

fn bad_destination(destination: Value) -> Error {
    let error =
        Fault::BadDestination { destination }.raise().expecting(destination, "(or boolean stream)");
    match destination.as_string() {
        Some(_) => error.with_hint(
            "put T before the string to print it, or NIL to return it: (format t \"...\")",
        ),
        None => error,
    }
}
