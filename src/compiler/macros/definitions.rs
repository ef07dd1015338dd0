//! The macros that define functions, macros and variables.

use super::Call;
use super::{form, macros};
use crate::compiler::LambdaList;
use crate::data::body::Body;
use crate::data::error::{Fault, Result};
use crate::data::heap::{Value, sym};
use crate::runtime::Vm;

macros!(
    /// Defines a function. A string at the start of `body` is its documentation.
    #[lisp("DEFUN")]
    fn defun(
        vm: &mut Vm,
        call: Call,
        name: Value,
        parameters: Value,
        _body: &[Value],
    ) -> Result<Value> {
        let source = source_with_block(vm, name, call.form.skip(2))?;
        let list = LambdaList::parse(vm, parameters, false)?;
        if let Some(bad) = list.required.iter().find(|parameter| !parameter.is_symbol()) {
            let error = Fault::ParameterNotASymbol { parameter: *bad, function: name }.raise();
            return Err(error.at(vm.sources.site_of(parameters)).with_hint(
                "the name is followed by a list of parameters, which is () if there are none",
            ));
        }
        Ok(form!(vm, "(%define-function ',name (%named-lambda ,name ,@source))", name, source))
    }

    /// Defines a macro, whose `body` computes the form that replaces a call of it.
    #[lisp("DEFMACRO")]
    fn defmacro(
        vm: &mut Vm,
        call: Call,
        name: Value,
        parameters: Value,
        _body: &[Value],
    ) -> Result<Value> {
        let source = source_with_block(vm, symbol(name)?, call.form.skip(2))?;
        LambdaList::parse(vm, parameters, true)?;
        Ok(form!(vm, "(%define-macro ',name (%macro-lambda ,name ,@source))", name, source))
    }

    /// Declares a special variable, and gives it `value` only if it has none yet.
    #[lisp("DEFVAR")]
    fn defvar(
        vm: &mut Vm,
        _call: Call,
        name: Value,
        value: Option<Value>,
        documentation: Option<Value>,
    ) -> Result<Value> {
        let name = symbol(name)?;
        let assignment = value
            .map(|value| form!(vm, "(if (boundp ',name) nil (set ',name ,value))", name, value));
        Ok(variable_definition(vm, name, assignment, documentation))
    }

    /// Declares a special variable, and gives it `value`.
    #[lisp("DEFPARAMETER")]
    fn defparameter(
        vm: &mut Vm,
        _call: Call,
        name: Value,
        value: Value,
        documentation: Option<Value>,
    ) -> Result<Value> {
        let name = symbol(name)?;
        Ok(variable_definition(
            vm,
            name,
            Some(form!(vm, "(set ',name ,value)", name, value)),
            documentation,
        ))
    }

    /// Defines a name for a value that cannot be assigned or bound.
    #[lisp("DEFCONSTANT")]
    fn defconstant(
        vm: &mut Vm,
        _call: Call,
        name: Value,
        value: Value,
        documentation: Option<Value>,
    ) -> Result<Value> {
        let name = symbol(name)?;
        Ok(form!(
            vm,
            "(%define-constant (progn (%will-be-special ,name) ',name) ,value ,@documentation)",
            name,
            value,
            documentation
        ))
    }

    /// Makes global declarations. Only `special` has any effect.
    #[lisp("DECLAIM")]
    fn declaim(vm: &mut Vm, _call: Call, specifiers: &[Value]) -> Result<Value> {
        let is_special =
            |specifier: &&Value| specifier.car() == sym::SPECIAL && specifier.is_proper_list();
        let specials =
            specifiers.iter().filter(is_special).flat_map(|specifier| specifier.cdr().items());
        let notes: Vec<Value> =
            specials.map(|name| vm.list(&[sym::WILL_BE_SPECIAL, name])).collect();
        let calls: Vec<Value> = specifiers
            .iter()
            .map(|specifier| form!(vm, "(proclaim ',specifier)", specifier))
            .collect();
        Ok(form!(vm, "(progn ,@notes ,@calls)", notes, calls))
    }
);

fn symbol(name: Value) -> Result<Value> {
    if name.is_symbol() {
        return Ok(name);
    }
    let error = Fault::NameNotASymbol { name }.raise();
    Err(if name.car() == sym::QUOTE {
        error.with_hint("the name is not evaluated, so leave the quote out")
    } else {
        error
    })
}

fn variable_definition(
    vm: &Vm,
    name: Value,
    assignment: Option<Value>,
    documentation: Option<Value>,
) -> Value {
    let template = "(let ()
                      (%will-be-special ,name)
                      (%define-variable ',name ,@documentation)
                      ,@assignment
                      ',name)";
    form!(vm, template, name, assignment, documentation)
}

/// `(lambda-list . body)` with the body's forms inside the block that a function of this name has.
pub fn source_with_block(vm: &Vm, name: Value, source: Value) -> Result<Value> {
    if vm.symbol_behind(name).is_none() {
        let error = Fault::FunctionNameNotASymbol { name }.raise();
        return Err(if name.is_cons() {
            error.with_hint("the name comes before the parameters: (defun square (x) ...)")
        } else {
            error
        });
    }
    let (parameters, body) = (source.car(), source.cdr().to_vec()?);
    let Body { declarations, documentation, forms } = Body::parse(&body, true);
    let block = if name.is_cons() { name.nth(1) } else { name };
    Ok(form!(
        vm,
        "(,parameters ,@documentation ,@declarations (block ,block ,@forms))",
        parameters,
        documentation,
        declarations,
        block,
        forms
    ))
}
