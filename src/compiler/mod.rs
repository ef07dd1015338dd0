//! The compiler: forms, to a tree with macros expanded and names resolved, to bytecode.
//!
//! `eval` compiles, but for one small shortcut. Students define things in any order, so a
//! function's code is generated at its first call, and again if a name that it used has
//! since changed its meaning. Macros that were known when it was defined keep the
//! expansions they had then.

mod analyze;
mod generate;
mod ir;
pub mod macros;
pub mod scope;
pub mod shortcut;

use crate::data::error::Result;
use crate::data::heap::{Handle, Value, sym};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::{Function, Kind};
use analyze::Analyzer;
pub use analyze::{Body, Findings, LambdaList, Parameter, Use};
use scope::{Binding, Namespace, Scope};

#[rustfmt::skip]
pub fn is_special_operator(symbol: Value) -> bool {
    use sym::*;
    matches!(
        symbol,
        BLOCK | CATCH | EVAL_WHEN | FLET | FUNCTION | GO | IF | LABELS | LET | LET_STAR
            | LOAD_TIME_VALUE | LOCALLY | MACROLET | MULTIPLE_VALUE_CALL | MULTIPLE_VALUE_PROG1
            | PROGN | PROGV | QUOTE | RETURN_FROM | SETQ | SYMBOL_MACROLET | TAGBODY | THE | THROW
            | UNWIND_PROTECT
    )
}

/// A function of no arguments that evaluates `form`.
pub fn compile_form(
    vm: &mut Vm,
    form: Value,
    site: Option<Site>,
    is_library: bool,
) -> Result<Value> {
    let source = vm.list(&[Value::NIL, form]);
    let function = vm.foreign(Function::new(Value::NIL, source, Kind::TopLevel, site, is_library));
    compile_function(vm, function)?;
    Ok(vm.closure(function.value(), &[]))
}

/// Generates the code of a function that has none, or whose code is out of date.
pub fn compile_function(vm: &mut Vm, function: Handle<Function>) -> Result<()> {
    let (lambda, variables) =
        Analyzer::new(vm, function.is_library, function.site).whole_function(&function)?;
    let code = generate::generate(vm, &lambda, &variables, function.is_library)?;
    vm.install_code(&function, code);
    Ok(())
}

/// Analyses a form without running it, and notes what it uses and what is wrong with it.
pub fn inspect(
    vm: &mut Vm,
    form: Value,
    site: Option<Site>,
    findings: &mut Findings,
) -> Result<()> {
    Analyzer::new(vm, false, site).inspect(form, findings)
}

/// Whether `name`, written at `site`, means the built-in even if the user has redefined it.
fn is_guarded(vm: &Vm, name: Value, site: Option<Site>) -> bool {
    let source = || site.and_then(|site| vm.sources.find(site));
    vm.options.guard_prompt
        && vm.is_library_symbol(name)
        && source().is_some_and(|(source, _)| source.name == crate::data::source::PROMPT)
}

/// What a form is a use of.
pub enum Macro {
    Symbol(Value),
    Expander(Value),
}

pub fn macro_of(
    vm: &mut Vm,
    form: Value,
    scope: Scope,
    for_library: bool,
) -> Result<Option<Macro>> {
    if form.is_symbol() {
        return Ok(match scope.find(form, Namespace::Variable) {
            Some(Binding::SymbolMacro(expansion)) => Some(Macro::Symbol(expansion)),
            Some(_) => None,
            None => vm.property(form, sym::SYMBOL_MACRO).map(|boxed| Macro::Symbol(boxed.car())),
        });
    }
    let (operator, for_library) = match form.car() {
        head if head.car() == sym::BUILTIN => (head.nth(1), true),
        head => match scope.find(head, Namespace::Function) {
            Some(Binding::Macro(expander)) => return Ok(Some(Macro::Expander(expander))),
            Some(_) => return Ok(None),
            None => (head, for_library),
        },
    };
    if !form.is_cons() || !operator.is_symbol() || is_special_operator(operator) {
        return Ok(None);
    }
    Ok(vm.definition(operator, for_library)?.and_then(Value::as_macro).map(Macro::Expander))
}

/// The expansion of `form`, if it is a macro call or a symbol macro.
pub fn expand_once(
    vm: &mut Vm,
    form: Value,
    scope: Scope,
    site: Option<Site>,
    for_library: bool,
) -> Result<Option<Value>> {
    match macro_of(vm, form, scope, for_library || is_guarded(vm, form.car(), site))? {
        Some(Macro::Symbol(expansion)) => Ok(Some(expansion)),
        Some(Macro::Expander(expander)) => {
            let site = vm.sources.site_of(form).or(site);
            vm.call_at(site, expander, &[form, scope.to_environment(vm)])
                .map(Some)
                .map_err(|error| error.at(site))
        }
        None => Ok(None),
    }
}

/// Expands until the form is no longer a macro call. Also says whether it was one.
pub fn expand_fully(
    vm: &mut Vm,
    mut form: Value,
    scope: Scope,
    site: Option<Site>,
    for_library: bool,
) -> Result<(Value, bool)> {
    for steps in 0..analyze::MOST_NESTING {
        match expand_once(vm, form, scope, site, for_library)? {
            Some(expansion) => form = expansion,
            None => return Ok((form, steps > 0)),
        }
    }
    Err(analyze::too_nested().at(site))
}
