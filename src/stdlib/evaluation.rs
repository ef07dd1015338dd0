//! Evaluating, expanding and calling.

use super::prelude::*;
use crate::compiler::macros::places::Place;
use crate::compiler::macros::{form, literal_value};
use crate::compiler::scope::Scope;
use crate::compiler::{self, TopLevel, shapes, top_level_forms};
use crate::data::error::Incident;
use crate::data::heap::Flag;
use crate::data::source::Site;

impl FromValue for Scope {
    fn from_value(_: &mut Vm, environment: Value) -> Result<Scope> {
        Scope::from_environment(environment).ok_or_else(|| Error::wrong_type(environment, "null"))
    }
}

builtins!(
    /// Evaluates `form`, with no lexical variables in sight, and returns its values.
    #[lisp("EVAL")]
    fn eval(vm: &mut Vm, form: Value) -> Result<Value> {
        eval_at(vm, form, Value::NIL)
    }

    /// Like `eval`, for a form that was read at `site`.
    #[lisp("%EVAL-AT")]
    fn eval_at(vm: &mut Vm, form: Value, site: Value) -> Result<Value> {
        if let Some(value) = literal_value(vm, form).filter(|_| !form.is_cons()) {
            return Ok(value);
        }
        if site.is_nil()
            && let Some((function, constants)) = shapes::call_for(vm, form)?
        {
            return Err(Error::delegate(function, &constants));
        }
        let (written_at, outer_site) = (vm.sources.site_of(form), Site::decode(site));
        let site = written_at.or(outer_site);
        // An error is not blamed on an operator that a macro has written.
        let operator = if written_at == site { form.car() } else { Value::NIL };
        Err(match top_level_forms(vm, form, site, false)? {
            TopLevel::Several(forms) => {
                Error::delegate(sym::EVAL_FORMS, &[forms, Site::encode(site)])
            }
            TopLevel::One(expansion) => {
                let form = vm.list(&[sym::AT, Site::encode(site), expansion, operator]);
                Error::delegate(compiler::compile_form(vm, form, site, false)?, &[])
            }
        })
    }

    /// Like `eval`, but compiles as the library is compiled, so redefinitions do not apply.
    #[lisp("%EVAL-APART")]
    fn eval_apart(vm: &mut Vm, form: Value) -> Result<Value> {
        Err(match top_level_forms(vm, form, None, true)? {
            TopLevel::Several(forms) => {
                Error::delegate(vm.system_symbol("%EVAL-FORMS-APART"), &[forms])
            }
            TopLevel::One(form) => {
                Error::delegate(compiler::compile_form(vm, form, None, true)?, &[])
            }
        })
    }

    /// Returns `file:line` for the innermost running code that is not the library's.
    #[lisp("%CALLER-PLACE")]
    fn caller_place(vm: &mut Vm) -> Result<Option<String>> {
        let place = vm.sites().next().and_then(|site| crate::text::spans::place(vm, site));
        Ok(place.map(|place| format!("{}:{}", place.source, place.point.line)))
    }

    /// Evaluates a form of the library's own.
    #[lisp("%EVAL-IN-LIBRARY")]
    fn eval_in_library(vm: &mut Vm, form: Value) -> Result<()> {
        match top_level_forms(vm, form, None, true)? {
            TopLevel::Several(forms) => {
                forms.items().try_for_each(|form| eval_in_library(vm, form))
            }
            TopLevel::One(form) => compiler::compile_form(vm, form, None, true)
                .and_then(|function| vm.call(function, &[]))
                .map(drop),
        }
    }

    /// Returns the expansion of a macro call and true, or else `form` and NIL.
    #[lisp("MACROEXPAND-1")]
    fn macroexpand_1(
        vm: &mut Vm,
        form: Value,
        environment: Option<Scope>,
    ) -> Result<(Value, bool)> {
        let expansion =
            compiler::expand_once(vm, form, environment.unwrap_or_default(), None, false)?;
        Ok((expansion.unwrap_or(form), expansion.is_some()))
    }

    /// Like `macroexpand-1`, but goes on until the form is no longer a macro call.
    #[lisp("MACROEXPAND")]
    fn macroexpand(vm: &mut Vm, form: Value, environment: Option<Scope>) -> Result<(Value, bool)> {
        compiler::expand_fully(vm, form, environment.unwrap_or_default(), None, false)
    }

    /// Returns the expander of the macro `name`, or NIL.
    #[lisp("MACRO-FUNCTION")]
    fn macro_function(vm: &mut Vm, name: Sym, environment: Option<Scope>) -> Result<Value> {
        Ok(
            match compiler::macro_of(
                vm,
                vm.list(&[name.0]),
                environment.unwrap_or_default(),
                false,
            )? {
                Some(compiler::Macro::Expander(expander)) => expander,
                _ => Value::NIL,
            },
        )
    }

    /// Returns the five values that say how to read and write `place`.
    #[lisp("GET-SETF-EXPANSION")]
    fn get_setf_expansion(vm: &mut Vm, place: Value, environment: Option<Scope>) -> Result<Values> {
        let Place { temporaries, subforms, stores, writer, reader } =
            Place::of(vm, place, environment.unwrap_or_default())?;
        Ok(Values(vec![
            vm.list(&temporaries),
            vm.list(&subforms),
            vm.list(&stores),
            writer,
            reader,
        ]))
    }

    /// Returns true if `symbol` names a special operator, such as `if`.
    #[lisp("SPECIAL-OPERATOR-P")]
    fn special_operator_p(_vm: &mut Vm, symbol: Sym) -> Result<bool> {
        Ok(sym::is_special_operator(symbol.0))
    }

    /// Returns true if `form` is known always to have the same value.
    #[lisp("CONSTANTP")]
    fn constantp(vm: &mut Vm, form: Value, _environment: Option<Scope>) -> Result<bool> {
        Ok(literal_value(vm, form).is_some()
            || (form.is_symbol() && vm.symbol(form).has(Flag::Constant)))
    }

    /// Makes a function of a lambda expression. With a name, defines it and returns the name.
    #[lisp("COMPILE")]
    fn compile(vm: &mut Vm, name: Value, definition: Option<Value>) -> Result<(Value, bool, bool)> {
        let function = match definition {
            Some(lambda) if lambda.car() == sym::LAMBDA => {
                let lambda = copy_code(vm, lambda)?;
                vm.call_library("EVAL", &[form!(vm, "(function ,lambda)", lambda)])?
            }
            Some(other) => vm.designated_function(other)?,
            // Every function is compiled already.
            None => return super::definitions::fdefinition(vm, name).map(|_| (name, false, false)),
        };
        if name.is_true() {
            super::definitions::set_fdefinition(vm, function, name)?;
        }
        Ok((name.non_nil().unwrap_or(function), false, false))
    }

    /// Calls `function` with `arguments`.
    #[lisp("FUNCALL")]
    fn funcall(_vm: &mut Vm, function: Callable, arguments: &[Value]) -> Result<Value> {
        Err(Error::delegate(function.0, arguments))
    }

    /// Calls `function` with the arguments, the last of which is a list of further ones.
    #[lisp("APPLY")]
    fn apply(
        _vm: &mut Vm,
        function: Callable,
        argument: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        let mut all = [&[argument], arguments].concat();
        let spread = all.pop().unwrap_or_default().to_vec()?;
        Err(Error::delegate(function.0, &[all, spread].concat()))
    }

    /// Returns each argument as a separate value.
    #[lisp("VALUES")]
    fn values(_vm: &mut Vm, objects: &[Value]) -> Result<Values> {
        Ok(Values(objects.to_vec()))
    }

    /// Returns each element of `list` as a separate value.
    #[lisp("VALUES-LIST")]
    fn values_list(_vm: &mut Vm, list: Value) -> Result<Values> {
        list.to_vec().map(Values)
    }

    /// Returns `object`.
    #[lisp("IDENTITY")]
    fn identity(_vm: &mut Vm, object: Value) -> Result<Value> {
        Ok(object)
    }

    /// Returns true if `object` is NIL.
    #[lisp("NOT")]
    fn not(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_nil())
    }

    /// Returns true if `object` is a function. The name of one is not.
    #[lisp("FUNCTIONP")]
    fn functionp(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_function())
    }

    /// Ends the program with this exit status, or else 0. SBCL's `(exit :code 1)` works too.
    #[lisp("EXIT")]
    fn exit(_vm: &mut Vm, status: Option<Value>, code: Option<Value>) -> Result<()> {
        let status = code.or(status).unwrap_or_default();
        Err(crate::data::error::Failure::Exit(
            status.as_fixnum().map_or(status.is_true().into(), |status| status as i32),
        )
        .into())
    }

    /// Ends the evaluation with the report of an error that nothing handled.
    #[lisp("%ABANDON")]
    fn abandon(vm: &mut Vm, message: String) -> Result<()> {
        let incident = Incident {
            operator: Some(Value::NIL),
            ..Fault::Unhandled { text: message.trim_end().into() }.into()
        };
        Err(vm.abandon(&incident))
    }
);

/// A copy that shares only quoted data. Code is generated at a function's first call, and by then
/// the program may have changed the list that it gave to `compile`.
fn copy_code(vm: &Vm, form: Value) -> Result<Value> {
    vm.descend()?;
    if !form.is_cons() || !form.is_proper_list() {
        return Ok(form);
    }
    let copy = match form.car() {
        sym::QUOTE => vm.list_of(form.items()),
        _ => vm.list(&form.items().map(|part| copy_code(vm, part)).collect::<Result<Vec<_>>>()?),
    };
    vm.sources.site_of(form).inspect(|site| vm.sources.record(copy, site.position));
    Ok(copy)
}

pub fn install(vm: &mut Vm) {
    for name in [
        "*",
        "**",
        "***",
        "+",
        "++",
        "+++",
        "/",
        "//",
        "///",
        "-",
        "*ARGS*",
        "*DEBUGGER-HOOK*",
        "*HANDLER-CLUSTERS*",
    ] {
        vm.define_variable(name, Value::NIL);
    }
    vm.define_variable("*MACROEXPAND-HOOK*", vm.symbol(sym::FUNCALL).function.get());
    vm.define_variable("*GENSYM-COUNTER*", Value::fixnum(1));
    let features = [
        "COURSELISP",
        "COMMON-LISP",
        "ANSI-CL",
        "CLISP",
        "CLOS",
        "LOOP",
        "UNICODE",
        if cfg!(windows) { "WIN32" } else { "UNIX" },
    ];
    vm.define_variable("*FEATURES*", vm.list_of(features.map(|name| vm.keyword(name))));
    vm.define_constant("NIL", Value::NIL);
    vm.define_constant("T", Value::T);
    for (name, limit) in [
        ("CALL-ARGUMENTS-LIMIT", 4096),
        ("LAMBDA-PARAMETERS-LIMIT", 4096),
        ("MULTIPLE-VALUES-LIMIT", 128),
    ] {
        vm.define_constant(name, Value::fixnum(limit));
    }
    vm.define_constant(
        "LAMBDA-LIST-KEYWORDS",
        form!(vm, "(&optional &rest &key &allow-other-keys &aux &body &whole &environment)"),
    );
}
