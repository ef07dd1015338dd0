//! `read` and its kin, and readtables.

use super::prelude::*;
use super::streams::make_string_input_stream;
use crate::text::reader::readtable::{Case, Readtable, Syntax};
use crate::text::reader::{Input, Reader, Start};
use crate::text::streams;

impl LispType for Readtable {
    const TYPE: &'static str = "readtable";
}

const CASES: [(Case, &str); 4] = [
    (Case::Upcase, "UPCASE"),
    (Case::Downcase, "DOWNCASE"),
    (Case::Preserve, "PRESERVE"),
    (Case::Invert, "INVERT"),
];

builtins!(
    /// Reads one form. At the end of input, returns `eof-value` if `eof-error-p` is NIL.
    #[lisp("READ")]
    fn read(
        vm: &mut Vm,
        stream: Option<Value>,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
        recursive_p: Option<bool>,
    ) -> Result<Value> {
        let stream = streams::input_stream(vm, stream.unwrap_or_default())?;
        let form = reader_on(vm, stream, recursive_p)?.read(Start::Anywhere)?;
        or_at_end(form, stream, eof_error_p, eof_value)
    }

    /// Like `read`, but leaves the white space after the form unread.
    #[lisp("READ-PRESERVING-WHITESPACE")]
    fn read_preserving_whitespace(
        vm: &mut Vm,
        stream: Option<Value>,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
        recursive_p: Option<bool>,
    ) -> Result<Value> {
        let stream = streams::input_stream(vm, stream.unwrap_or_default())?;
        let mut reader = reader_on(vm, stream, recursive_p)?;
        reader.preserves_whitespace = true;
        or_at_end(reader.read(Start::Anywhere)?, stream, eof_error_p, eof_value)
    }

    /// Reads one form from `string`. Also returns the index of the first character not read.
    #[lisp("READ-FROM-STRING")]
    fn read_from_string(
        vm: &mut Vm,
        string: Value,
        eof_error_p: Option<bool>,
        eof_value: Option<Value>,
        #[key] start: Option<usize>,
        #[key] end: OrNil<usize>,
        #[key] preserve_whitespace: Option<bool>,
    ) -> Result<(Value, usize)> {
        let stream = make_string_input_stream(vm, string, start, end)?;
        let read =
            if preserve_whitespace == Some(true) { read_preserving_whitespace } else { read };
        let form = read(vm, Some(stream), eof_error_p, eof_value, None)?;
        let ahead = streams::lookahead(vm, stream)?;
        Ok((form, start.unwrap_or(0) + ahead.text[..ahead.offset].chars().count()))
    }

    /// Reads forms up to the character `closer`, and returns a list of them.
    #[lisp("READ-DELIMITED-LIST")]
    fn read_delimited_list(
        vm: &mut Vm,
        closer: char,
        stream: Option<Value>,
        recursive_p: Option<bool>,
    ) -> Result<Option<Value>> {
        let stream = streams::input_stream(vm, stream.unwrap_or_default())?;
        reader_on(vm, stream, recursive_p)?.read(Start::InList(closer))
    }

    /// Reads as the standard syntax does after `character`, or after `#`, `argument` and
    /// `character`.
    #[lisp("%READ-STANDARD")]
    fn read_standard(
        vm: &mut Vm,
        stream: Value,
        character: char,
        argument: Option<Value>,
    ) -> Result<Values> {
        let stream = streams::input_stream(vm, stream)?;
        let start = argument.map_or(Start::After(character), |argument| {
            Start::AfterSharp(argument.as_index(), character)
        });
        Ok(Values(reader_on(vm, stream, Some(true))?.read(start)?.into_iter().collect()))
    }

    /// Returns true if `object` is a readtable.
    #[lisp("READTABLEP")]
    fn readtablep(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.foreign::<Readtable>().is_some())
    }

    /// Copies the readtable `from` (NIL for the standard one) into `to`, or into a new one.
    #[lisp("COPY-READTABLE")]
    fn copy_readtable(
        vm: &mut Vm,
        from: Option<Value>,
        to: OrNil<Handle<Readtable>>,
    ) -> Result<Handle<Readtable>> {
        let Readtable { case, characters, dispatch } = (*readtable(vm, from)?).clone();
        let to = to.0.unwrap_or_else(|| vm.foreign(Readtable::default()));
        to.case.swap(&case);
        to.characters.swap(&characters);
        to.dispatch.swap(&dispatch);
        Ok(to)
    }

    /// Returns what the reader does with letters: `:upcase`, `:downcase`, `:preserve` or `:invert`.
    #[lisp("READTABLE-CASE")]
    fn readtable_case(vm: &mut Vm, table: Handle<Readtable>) -> Result<Option<Value>> {
        Ok(CASES
            .iter()
            .find(|(case, _)| *case == table.case.get())
            .map(|(_, name)| vm.keyword(name)))
    }

    /// Sets what the reader does with letters.
    #[lisp("(SETF READTABLE-CASE)")]
    fn set_readtable_case(vm: &mut Vm, mode: Value, table: Handle<Readtable>) -> Result<Value> {
        let case = CASES.iter().find(|(_, name)| vm.keyword_name(mode) == Some(name));
        table.case.set(
            case.ok_or_else(|| {
                Error::wrong_type(mode, "(member :upcase :downcase :preserve :invert)")
            })?
            .0,
        );
        Ok(mode)
    }

    /// Makes the reader call `function`, with the stream and the character, when it meets
    /// `character`.
    #[lisp("SET-MACRO-CHARACTER")]
    fn set_macro_character(
        vm: &mut Vm,
        character: char,
        function: Value,
        non_terminating_p: Option<bool>,
        table: Option<Value>,
    ) -> Result<bool> {
        set_syntax(
            vm,
            character,
            Syntax::Macro { function, terminates: non_terminating_p != Some(true) },
            table,
        )
    }

    /// Returns the function of a macro character, or NIL, and whether it can be inside a symbol.
    #[lisp("GET-MACRO-CHARACTER")]
    fn get_macro_character(
        vm: &mut Vm,
        character: char,
        table: Option<Value>,
    ) -> Result<(Value, bool)> {
        let syntax = readtable(vm, table)?.syntax(character);
        let function = match syntax {
            Syntax::Macro { function, .. } => function,
            Syntax::Like(like) if !"()'\";`,#".contains(like) => return Ok((Value::NIL, false)),
            Syntax::Like(like) => vm.call_library("%STANDARD-READER", &[like.into()])?,
            Syntax::Dispatch { .. } => vm.call_library("%STANDARD-READER", &['#'.into()])?,
        };
        Ok((function, !syntax.ends_atom()))
    }

    /// Makes `character` work like `#`, with no sub-characters yet.
    #[lisp("MAKE-DISPATCH-MACRO-CHARACTER")]
    fn make_dispatch_macro_character(
        vm: &mut Vm,
        character: char,
        non_terminating_p: Option<bool>,
        table: Option<Value>,
    ) -> Result<bool> {
        set_syntax(
            vm,
            character,
            Syntax::Dispatch { terminates: non_terminating_p != Some(true) },
            table,
        )
    }

    /// Makes the reader call `function`, with the stream, `sub` and any number, after `character`
    /// and `sub`.
    #[lisp("SET-DISPATCH-MACRO-CHARACTER")]
    fn set_dispatch_macro_character(
        vm: &mut Vm,
        character: char,
        sub: char,
        function: Value,
        table: Option<Value>,
    ) -> Result<bool> {
        dispatching_table(vm, character, table)?
            .dispatch
            .borrow_mut()
            .insert((character, sub.to_ascii_uppercase()), function);
        Ok(true)
    }

    /// Returns the function for `character` followed by `sub`, or NIL.
    #[lisp("GET-DISPATCH-MACRO-CHARACTER")]
    fn get_dispatch_macro_character(
        vm: &mut Vm,
        character: char,
        sub: char,
        table: Option<Value>,
    ) -> Result<Value> {
        let sub = sub.to_ascii_uppercase();
        let defined = dispatching_table(vm, character, table)?
            .dispatch
            .borrow()
            .get(&(character, sub))
            .copied();
        match defined {
            None if character == '#' && "'(|\\:*BOXR+-=#ACSP.<".contains(sub) => {
                vm.call_library("%STANDARD-READER", &[sub.into()])
            }
            _ => Ok(defined.unwrap_or_default()),
        }
    }

    /// Gives the character `to` the syntax that `from` has in `from-table`, or else the standard
    /// one.
    #[lisp("SET-SYNTAX-FROM-CHAR")]
    fn set_syntax_from_char(
        vm: &mut Vm,
        to: char,
        from: char,
        to_table: Option<Value>,
        from_table: Option<Value>,
    ) -> Result<bool> {
        let syntax = readtable(vm, Some(from_table.unwrap_or_default()))?.syntax(from);
        set_syntax(vm, to, syntax, to_table)
    }
);

fn reader_on(
    vm: &mut Vm,
    stream: Value,
    is_recursive: Option<bool>,
) -> Result<Reader<'_, 'static>> {
    let input = Input::from_stream(vm, stream)?;
    Reader::new(vm, input)
        .map(|reader| if is_recursive == Some(true) { reader.recursive() } else { reader })
}

fn or_at_end(
    form: Option<Value>,
    stream: Value,
    is_error: Option<bool>,
    eof_value: Option<Value>,
) -> Result<Value> {
    form.or((is_error == Some(false)).then(|| eof_value.unwrap_or_default()))
        .ok_or_else(|| streams::end_of_file(stream))
}

/// The current readtable if none is given, and a standard one for NIL.
fn readtable(vm: &mut Vm, designator: Option<Value>) -> Result<Handle<Readtable>> {
    match designator.unwrap_or(vm.variable(sym::READTABLE)) {
        Value::NIL => Ok(vm.foreign(Readtable::default())),
        table => Handle::from_value(vm, table),
    }
}

fn dispatching_table(
    vm: &mut Vm,
    character: char,
    designator: Option<Value>,
) -> Result<Handle<Readtable>> {
    let table = readtable(vm, designator)?;
    let dispatches = matches!(table.syntax(character), Syntax::Like('#') | Syntax::Dispatch { .. });
    if dispatches {
        Ok(table)
    } else {
        Err(Fault::NotADispatchCharacter { character: Value::from(character) }.raise())
    }
}

fn set_syntax(vm: &mut Vm, character: char, syntax: Syntax, table: Option<Value>) -> Result<bool> {
    readtable(vm, table)?.characters.borrow_mut().insert(character, syntax);
    Ok(true)
}

pub fn install(vm: &mut Vm) {
    vm.define_variable("*READ-LABELS*", Value::NIL);
    vm.define_variable("*PACKAGE*", vm.packages.user.value());
    vm.define_variable("*READTABLE*", vm.foreign(Readtable::default()).value());
    vm.define_variable("*READ-BASE*", Value::fixnum(10));
    vm.define_variable("*READ-DEFAULT-FLOAT-FORMAT*", sym::SINGLE_FLOAT);
    vm.define_variable("*READ-EVAL*", Value::T);
    vm.define_variable("*READ-SUPPRESS*", Value::NIL);
}
