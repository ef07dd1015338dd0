//! The compiler: forms, to a tree with macros expanded and names resolved, to bytecode.
//!
//! Even `eval` compiles. Students define things in any order, so a function's code is generated at
//! its first call, and again if a name that it used has since changed its meaning. Macros that were
//! known when it was defined keep the expansions they had then.

mod analyze;
pub mod counters;
mod expand;
mod generate;
pub mod instruments;
pub mod ir;
pub mod macros;
pub mod scope;
pub mod shapes;
pub mod surroundings;
pub mod watch;

use crate::data::error::Result;
use crate::data::heap::{Handle, Value};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::{Function, Kind};
use analyze::Analyzer;
pub use analyze::{Findings, LambdaList, Parameter, Use, list_path};
pub use expand::{
    Macro, TopLevel, expand_fully, expand_once, is_surveying, macro_of, top_level_forms,
    withhold_last_failed_macro, without_users_macros,
};
use ir::Tree;

/// A function of no arguments that evaluates `form`.
pub fn compile_form(
    vm: &mut Vm,
    form: Value,
    site: Option<Site>,
    is_library: bool,
) -> Result<Value> {
    top_level_function(vm, Value::NIL, form, site, is_library).map(|function| function.closure(vm))
}

fn top_level_function(
    vm: &mut Vm,
    parameters: Value,
    form: Value,
    site: Option<Site>,
    is_library: bool,
) -> Result<Handle<Function>> {
    let source = vm.list(&[parameters, form]);
    let function =
        vm.foreign(Function::new(Value::NIL, source, Kind::TopLevel, site, is_library, 0));
    compile_function(vm, function).map(|()| function)
}

/// Generates the code of a function that has none, or whose code is out of date.
pub fn compile_function(vm: &mut Vm, function: Handle<Function>) -> Result<()> {
    let (mut lambda, variables) =
        Analyzer::new(vm, function.is_library, function.site).whole_function(&function)?;
    if instruments::are_wanted(vm, &function) {
        instruments::add(vm, &mut lambda, &variables)?;
    }
    let code = generate::generate(vm, function, &lambda, &variables)?;
    vm.install_code(function, code)
}

/// Analyses a form without running it, and notes what it uses and what is wrong with it.
pub fn inspect(
    vm: &mut Vm,
    form: Value,
    site: Option<Site>,
    findings: &mut Findings,
) -> Result<Tree> {
    Analyzer::new(vm, false, site).inspect(form, findings)
}

/// Analyses a form, and runs none of the user's macros. Each call of one becomes a `Fail`.
pub fn survey(vm: &mut Vm, form: Value, site: Option<Site>) -> Result<Tree> {
    expand::without_users_macros(vm, |vm| inspect(vm, form, site, &mut Findings::default()))
}

/// The same for a function, whose macro calls have the expansions that were kept for it.
pub fn survey_function(vm: &mut Vm, function: Handle<Function>) -> Result<Tree> {
    expand::without_users_macros(vm, |vm| {
        Analyzer::new(vm, false, function.site).inspect_function(&function)
    })
}
