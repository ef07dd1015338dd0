//! Defining functions, macros and variables, and asking about their definitions.

use super::bundle;
use super::prelude::*;
use crate::data::body::Body;
use crate::data::error::diagnostic::Place;
use crate::data::source::Site;
use crate::text::spans;

use crate::data::heap::{Cons, Flag};
use crate::runtime::function::Function;
use crate::stdlib::library::usage;
use crate::text::printer;
use crate::text::streams;

builtins!(
    /// What `defun` calls.
    #[lisp("%DEFINE-FUNCTION")]
    fn define_function(vm: &mut Vm, name: Value, function: Callable) -> Result<Value> {
        define(vm, name, function.0).map(|()| name)
    }

    /// What `defmacro` calls.
    #[lisp("%DEFINE-MACRO")]
    fn define_macro(vm: &mut Vm, name: Sym, expander: Callable) -> Result<Value> {
        define(vm, name.0, vm.macro_definition(expander.0)).map(|()| name.0)
    }

    /// Makes `name` special.
    #[lisp("%DEFINE-VARIABLE")]
    fn define_variable(vm: &mut Vm, name: Sym, documentation: Option<Value>) -> Result<()> {
        if vm.symbol(name.0).has(Flag::Constant) {
            return Err(Fault::ConstantMadeVariable { name: name.0 }.raise());
        }
        vm.proclaim_special(name.0);
        vm.set_property(name.0, sym::DEFINED_AT, Site::encode(vm.current_site()));
        document_variable(vm, name, documentation)
    }

    /// What `defconstant` calls.
    #[lisp("%DEFINE-CONSTANT")]
    fn define_constant(
        vm: &mut Vm,
        name: Sym,
        value: Value,
        documentation: Option<Value>,
    ) -> Result<Value> {
        let symbol = vm.symbol(name.0);
        if matches!(name.0, Value::NIL | Value::T) || vm.is_keyword(name.0) {
            return Err(Fault::FixedValue { name: name.0 }.raise());
        }
        symbol.value.set(value);
        symbol.set(Flag::Constant, true);
        symbol.set(Flag::StandardConstant, false);
        vm.revise(name.0, Flag::AssumedValue);
        vm.definitions.redefinitions += 1;
        document_variable(vm, name, documentation).map(|()| name.0)
    }

    /// Makes a global declaration. Only `special` has any effect.
    #[lisp("PROCLAIM")]
    fn proclaim(vm: &mut Vm, specifier: Cons) -> Result<()> {
        let names = specifier.cdr().to_vec()?;
        for name in names.into_iter().filter(|_| specifier.car() == sym::SPECIAL) {
            let name = Sym::from_value(vm, name)?;
            define_variable(vm, name, None)?;
        }
        Ok(())
    }

    /// Returns true if `name` is defined as a function, a macro or a special operator.
    #[lisp("FBOUNDP")]
    fn fboundp(vm: &mut Vm, name: Value) -> Result<bool> {
        let symbol = symbol_behind(vm, name)?;
        Ok(vm.definition(symbol, false)?.is_some() || sym::is_special_operator(symbol))
    }

    /// Returns the function called `name`, which is a symbol or `(setf symbol)`.
    #[lisp("FDEFINITION")]
    fn fdefinition(vm: &mut Vm, name: Value) -> Result<Value> {
        let symbol = symbol_behind(vm, name)?;
        match vm.definition(symbol, false)? {
            Some(definition) => Ok(definition),
            None if sym::is_special_operator(symbol) => {
                Ok(vm.list(&[vm.system_symbol("SPECIAL-OPERATOR"), symbol]))
            }
            None => vm.designated_function(symbol),
        }
    }

    /// Makes `function` the definition of `name`.
    #[lisp("(SETF FDEFINITION)")]
    fn set_fdefinition(vm: &mut Vm, function: Value, name: Value) -> Result<Value> {
        if !function.is_function() && function.as_macro().is_none() {
            return Err(Error::wrong_type(function, "function"));
        }
        let symbol = redefinable(vm, name)?;
        vm.set_function(symbol, function);
        Ok(function)
    }

    /// Returns the function that `symbol` names.
    #[lisp("SYMBOL-FUNCTION")]
    fn symbol_function(vm: &mut Vm, symbol: Sym) -> Result<Value> {
        fdefinition(vm, symbol.0)
    }

    /// Makes `function` the definition of `symbol`.
    #[lisp("(SETF SYMBOL-FUNCTION)")]
    fn set_symbol_function(vm: &mut Vm, function: Value, symbol: Sym) -> Result<Value> {
        set_fdefinition(vm, function, symbol.0)
    }

    /// Makes `name` a macro, whose `expander` takes a form and an environment.
    #[lisp("(SETF MACRO-FUNCTION)")]
    fn set_macro_function(
        vm: &mut Vm,
        expander: Callable,
        name: Sym,
        _environment: Option<Value>,
    ) -> Result<Value> {
        set_fdefinition(vm, vm.macro_definition(expander.0), name.0).map(|_| expander.0)
    }

    /// Removes the function or macro called `name`.
    #[lisp("FMAKUNBOUND")]
    fn fmakunbound(vm: &mut Vm, name: Value) -> Result<Value> {
        let symbol = redefinable(vm, name)?;
        vm.set_function(symbol, Value::UNBOUND);
        Ok(name)
    }

    /// Returns the library's own definition of `name`, if it is loaded.
    #[lisp("%LIBRARY-DEFINITION")]
    fn library_definition(vm: &mut Vm, name: Value) -> Result<Option<Value>> {
        Ok(vm.symbol(symbol_behind(vm, name)?).original.get().bound())
    }

    /// Returns a string for each instruction and each variable of `function`.
    #[lisp("%INSTRUCTIONS")]
    fn instructions(vm: &mut Vm, function: Callable) -> Result<Value> {
        let code = vm.code_of(function.0)?;
        let show = |vm: &mut Vm, value| printer::brief(vm, value, 40);
        let lines = code.map_or(Vec::new(), |code| code.listing(vm, show));
        Ok(vm.list_of(lines.iter().map(|line| vm.string(line))))
    }

    /// Returns true for any function, since all are compiled.
    #[lisp("COMPILED-FUNCTION-P")]
    fn compiled_function_p(_vm: &mut Vm, object: Value) -> Result<bool> {
        Ok(object.is_function())
    }

    /// Returns the lambda expression of a function, whether it is a closure, and its name.
    #[lisp("FUNCTION-LAMBDA-EXPRESSION")]
    fn function_lambda_expression(
        vm: &mut Vm,
        function: Callable,
    ) -> Result<(Option<Value>, bool, Value)> {
        let is_closure =
            function.0.as_closure().is_some_and(|closure| !closure.captures.is_empty());
        Ok((
            vm.function_source(function.0).map(|source| vm.cons(sym::LAMBDA, source)),
            is_closure,
            vm.function_name(function.0),
        ))
    }

    /// Returns the documentation string of `object`. `kind` is `function`, `variable`, `type`, ...
    #[lisp("DOCUMENTATION")]
    fn documentation(vm: &mut Vm, object: Value, kind: Sym) -> Result<Option<Value>> {
        let (object, kind) = documented(vm, object, kind.0);
        let symbol = documented_symbol(vm, object);
        if let Some(stored) = symbol.and_then(|symbol| {
            vm.property(symbol, sym::DOCUMENTATION)?.items().find(|entry| entry.car() == kind)
        }) {
            return Ok(Some(stored.cdr()));
        }
        let Some(function) = callable_behind(vm, object)?.filter(|_| kind == sym::FUNCTION) else {
            return Ok(None);
        };
        Ok(match (vm.builtin(function), Function::of(function)) {
            (Some(builtin), _) => {
                Some(vm.string(&builtin.doc.lines().map(str::trim).collect::<Vec<_>>().join("\n")))
            }
            (_, Some(function)) => {
                Body::parse(&function.source.get().cdr().to_vec()?, true).documentation
            }
            _ => None,
        })
    }

    /// Sets the documentation string of `object`.
    #[lisp("(SETF DOCUMENTATION)")]
    fn set_documentation(vm: &mut Vm, text: Value, object: Value, kind: Sym) -> Result<Value> {
        let (object, kind) = documented(vm, object, kind.0);
        if let Some(symbol) = documented_symbol(vm, object) {
            let others = vm
                .property(symbol, sym::DOCUMENTATION)
                .unwrap_or_default()
                .items()
                .filter(|entry| entry.car() != kind);
            vm.set_property(
                symbol,
                sym::DOCUMENTATION,
                vm.cons(vm.cons(kind, text), vm.list_of(others)),
            );
        }
        Ok(text)
    }

    /// Returns the text of a call of a function or macro, with its lambda list for arguments.
    #[lisp("%USAGE")]
    fn usage(vm: &mut Vm, designator: Value) -> Result<Option<String>> {
        let name = vm.name_of(designator).filter(|_| vm.is_library_symbol(designator));
        Ok(usage::of_definition(vm, designator)
            .or_else(|| usage::in_library(&name?.to_lowercase())))
    }
);

fn symbol_behind(vm: &Vm, name: Value) -> Result<Value> {
    let error = || {
        Fault::NotAFunctionName { name }
            .raise()
            .expecting(name, "(or symbol (cons (eql setf) (cons symbol null)))")
    };
    vm.symbol_behind(name).ok_or_else(error)
}

/// The symbol behind a name that is about to be defined. The library keeps its own definition.
fn redefinable(vm: &mut Vm, name: Value) -> Result<Value> {
    let symbol = symbol_behind(vm, name)?;
    if sym::is_special_operator(symbol) {
        return Err(Fault::SpecialOperatorRedefined { name }.raise());
    }
    vm.definition(symbol, true).map(|_| symbol)
}

pub fn define(vm: &mut Vm, name: Value, definition: Value) -> Result<()> {
    let symbol = redefinable(vm, name).map_err(|error| error.in_operator(sym::DEFUN))?;
    if !vm.definitions.is_loading_library {
        warn_of_redefinition(vm, name, symbol, definition)?;
    }
    if name.is_symbol() && !vm.definitions.is_loading_library {
        vm.set_property(
            name,
            sym::DOCUMENTATION,
            vm.list_of(
                vm.property(name, sym::DOCUMENTATION)
                    .unwrap_or_default()
                    .items()
                    .filter(|entry| entry.car() != sym::FUNCTION),
            ),
        );
    }
    vm.set_function(symbol, definition);
    Ok(())
}

fn warn_of_redefinition(vm: &mut Vm, name: Value, symbol: Value, new: Value) -> Result<()> {
    let cells = vm.symbol(symbol);
    let warning = if cells.original.get() != Value::UNBOUND && !cells.has(Flag::Shadowed) {
        let name = printer::brief(vm, name, 80);
        format!(
            "redefining the built-in {name}. \
             Your code will use your definition; the library keeps its own."
        )
    } else if let Some(earlier) = other_home(vm, cells.function.get(), new) {
        format!("redefining {}, which was defined at {earlier}.", printer::brief(vm, name, 80))
    } else {
        return Ok(());
    };
    let place = vm.current_site().and_then(|site| spans::place(vm, site));
    let place = place.map_or(String::new(), |place| format!("{place}: "));
    let errors = streams::output_stream(vm, vm.variable(sym::ERROR_OUTPUT))?;
    streams::fresh_line(vm, errors)?;
    streams::write(vm, errors, &format!("WARNING: {place}{warning}\n"))
}

/// Where the old definition is, if the two are in different files of the user's.
fn other_home(vm: &Vm, old: Value, new: Value) -> Option<Place> {
    let place = |definition: Value| {
        let site = Function::of(definition.as_macro().unwrap_or(definition))?.site?;
        let (source, _) = vm.sources.find(site)?;
        // A bundled definition is there to be replaced.
        if bundle::holds(vm, &source) { None } else { spans::place(vm, site) }
    };
    let (old, new) = (place(old)?, place(new).filter(|_| vm.options.warns_of_clashes)?);
    // A compiled file is a copy of its source.
    let file = |place: &Place| {
        Some(vm.host.files.canonical(place.source.as_ref()).ok()?.with_extension(""))
    };
    (old.source != new.source && file(&old)? != file(&new)?).then_some(old)
}

fn document_variable(vm: &mut Vm, name: Sym, documentation: Option<Value>) -> Result<()> {
    let kind = Sym(vm.system_symbol("VARIABLE"));
    documentation.map_or(Ok(()), |text| set_documentation(vm, text, name.0, kind).map(drop))
}

/// The symbol that keeps an object's documentation.
fn documented_symbol(vm: &Vm, object: Value) -> Option<Value> {
    let name = if object.is_function() { vm.function_name(object).non_nil()? } else { object };
    vm.symbol_behind(name)
}

/// A function itself, or the function or macro expander that a name has.
fn callable_behind(vm: &mut Vm, object: Value) -> Result<Option<Value>> {
    let Some(symbol) = vm.symbol_behind(object) else {
        return Ok(object.is_function().then_some(object));
    };
    Ok(vm.definition(symbol, false)?.map(|definition| definition.as_macro().unwrap_or(definition)))
}

/// A class shares its documentation with its name as a type. For anything else, T means `function`.
fn documented(vm: &Vm, object: Value, kind: Value) -> (Value, Value) {
    match object.foreign::<crate::data::objects::class::Class>() {
        Some(class) => (class.name.get(), vm.system_symbol("TYPE")),
        None => (object, if kind == Value::T { sym::FUNCTION } else { kind }),
    }
}
