//! Expanding macros.

use std::cell::{Cell, RefCell};

use super::analyze;
use super::scope::{Binding, Namespace, Scope};
use crate::data::error::{Fault, Result};
use crate::data::heap::{Value, sym};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::Function;

/// What is known about the expansion in progress.
#[derive(Default)]
struct Expanding {
    is_for_compiler: Cell<bool>,
    /// How many times a macro of the user's has run.
    users_macros_run: Cell<u64>,
    withholds_users_macros: Cell<bool>,
    /// Where the macro of the user's is defined whose expansion failed last.
    last_failed: Cell<Option<Site>>,
    /// Where those are defined that are never to be run again.
    withheld: RefCell<Vec<Site>>,
}

/// For a macro that has been stopped because it does not finish. Each later call of it is a fault.
pub fn withhold_last_failed_macro(vm: &Vm) {
    let expanding = vm.plain_part::<Expanding>();
    expanding.withheld.borrow_mut().extend(expanding.last_failed.take());
}

/// The program must not be able to tell that `work` was done, so its handlers see nothing either.
pub fn without_users_macros<T>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
    let expanding = vm.plain_part::<Expanding>();
    let outer = expanding.withholds_users_macros.replace(true);
    let unseen = [
        (sym::HANDLER_CLUSTERS, Value::NIL),
        (sym::DEBUGGER_HOOK, Value::NIL),
        (sym::GENSYM_COUNTER, vm.variable(sym::GENSYM_COUNTER)),
    ];
    let result = vm.with_bindings(&unseen, work);
    expanding.withholds_users_macros.set(outer);
    result
}

/// Whether code is being analysed only to be looked at, so that its mistakes are not news.
pub fn is_surveying(vm: &Vm) -> bool {
    vm.plain_part::<Expanding>().withholds_users_macros.get()
}

fn for_whom<T>(vm: &mut Vm, is_for_compiler: bool, work: impl FnOnce(&mut Vm) -> T) -> T {
    let expanding = vm.plain_part::<Expanding>();
    let outer = expanding.is_for_compiler.replace(is_for_compiler);
    let result = work(vm);
    expanding.is_for_compiler.set(outer);
    result
}

/// Makes errors in `form` point at `site`. Only the compiler is shown the mark.
pub(super) fn placed(vm: &Vm, site: Option<Site>, form: Value) -> Value {
    let is_marked = site.is_some() && vm.plain_part::<Expanding>().is_for_compiler.get();
    if is_marked { vm.list(&[sym::AT, Site::encode(site), form]) } else { form }
}

pub(super) fn is_users(expander: Value) -> bool {
    Function::of(expander).is_some_and(|function| !function.is_library)
}

/// Calls a macro's expander, or that of a place.
pub(super) fn call_expander(
    vm: &mut Vm,
    site: Option<Site>,
    expander: Value,
    form: Value,
    scope: Scope,
) -> Result<Value> {
    let call = |vm: &mut Vm| vm.call_at(site, expander, &[form, scope.to_environment(vm)]);
    if expander.builtin_index().is_some() {
        return call(vm);
    }
    if !is_users(expander) {
        return for_whom(vm, false, call);
    }
    let expanding = vm.plain_part::<Expanding>();
    let definition = Function::of(expander).and_then(|function| function.site);
    if is_surveying(vm)
        || definition.is_some_and(|site| expanding.withheld.borrow().contains(&site))
    {
        return Err(Fault::MacroWithheld.raise());
    }
    expanding.users_macros_run.update(|runs| runs + 1);
    let expansion = for_whom(vm, false, call);
    expanding.last_failed.set(definition.filter(|_| expansion.is_err()));
    expansion
}

/// Expands a form for the compiler. Also says whether a macro of the user's had a part in that.
pub(super) fn expand_to_compile(
    vm: &mut Vm,
    site: Option<Site>,
    expander: Value,
    form: Value,
    scope: Scope,
) -> Result<(Value, bool)> {
    let expanding = vm.plain_part::<Expanding>();
    let before = expanding.users_macros_run.get();
    let expansion = for_whom(vm, true, |vm| call_expander(vm, site, expander, form, scope))?;
    Ok((expansion, expanding.users_macros_run.get() != before))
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
    if !form.is_cons() || !operator.is_symbol() || sym::is_special_operator(operator) {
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
    match macro_of(vm, form, scope, for_library)? {
        Some(Macro::Symbol(expansion)) => Ok(Some(expansion)),
        Some(Macro::Expander(expander)) => {
            let site = vm.sources.site_of(form).or(site);
            call_expander(vm, site, expander, form, scope).map(Some).map_err(|error| error.at(site))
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

pub enum TopLevel {
    One(Value),
    /// Each must run before the next is expanded, since it may define a macro.
    Several(Value),
}

pub fn top_level_forms(
    vm: &mut Vm,
    form: Value,
    site: Option<Site>,
    is_library: bool,
) -> Result<TopLevel> {
    let (expansion, _) =
        for_whom(vm, true, |vm| expand_fully(vm, form, Scope::default(), site, is_library))?;
    Ok(match expansion.car() {
        _ if !expansion.is_proper_list() => TopLevel::One(expansion),
        sym::PROGN => TopLevel::Several(expansion.cdr()),
        sym::EVAL_WHEN if runs_now(vm, expansion.nth(1)).unwrap_or(false) => {
            TopLevel::Several(expansion.skip(2))
        }
        _ => TopLevel::One(expansion),
    })
}

/// Whether the body of an `eval-when` with these situations is evaluated.
pub fn runs_now(vm: &Vm, situations: Value) -> Result<bool> {
    let is_compiled = vm.variable(sym::LOADING_COMPILED_FILE).is_true();
    let applies = |situation: &Value| match vm.name_of(*situation) {
        Some("EXECUTE" | "EVAL") => true,
        Some("LOAD-TOPLEVEL" | "LOAD") => is_compiled,
        _ => false,
    };
    Ok(situations.to_vec()?.iter().any(applies))
}
