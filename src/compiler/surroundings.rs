//! Evaluating a form as if it stood inside a running function, for the debugger.
//!
//! A place's *surroundings* are a closure over all that is visible there, which is never called.
//! The form becomes another function with the same recipe and the same captures.

use super::compile_function;
use super::scope::{Binding, Scope};
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::{Captured, Function, Kind, Recipe};

/// Surroundings that have these variables, innermost first. One can be set if it is given a cell.
pub fn of_variables(vm: &Vm, variables: &[(Value, Value)]) -> Value {
    let scope = (variables.iter().enumerate()).rfold(Scope::default(), |scope, (id, variable)| {
        scope.with(vm, variable.0, Binding::Variable(id))
    });
    let places: Vec<Value> = variables.iter().map(|(_, place)| *place).collect();
    let captured =
        |(id, place): (usize, &Value)| Captured { id, is_cell: place.as_cell().is_some() };
    let mut function =
        Function::new(Value::NIL, Value::NIL, Kind::Fragment, None, false, places.len());
    function.recipe = Some(Recipe {
        environment: scope.0.into(),
        captures: places.iter().enumerate().map(captured).collect(),
        expansions: vm.cell(Value::NIL).into(),
    });
    vm.foreign(function).closure_over(vm, &places)
}

/// The recipe and the captures of a closure.
fn parts(surroundings: Value) -> Option<(Recipe, Vec<Value>)> {
    let recipe = Function::of(surroundings)?.recipe.clone()?;
    Some((recipe, surroundings.as_closure()?.captures.values().collect()))
}

/// The lexical variables of some surroundings, innermost first, each with its cell or its value.
pub fn variables(surroundings: Value) -> Vec<(Value, Value)> {
    let Some((recipe, places)) = parts(surroundings) else { return Vec::new() };
    let place = |(name, binding)| {
        let Binding::Variable(id) = binding else { return None };
        Some((name, places[recipe.captures.iter().position(|capture| capture.id == id)?]))
    };
    Scope(recipe.environment.get()).bindings().filter_map(place).collect()
}

/// A function of no arguments that evaluates `form` in some surroundings.
pub fn compile(vm: &mut Vm, form: Value, site: Option<Site>, surroundings: Value) -> Result<Value> {
    let (recipe, places) = parts(surroundings).unzip();
    let (source, places) = (vm.list(&[Value::NIL, form]), places.unwrap_or_default());
    let mut function = Function::new(Value::NIL, source, Kind::TopLevel, site, false, places.len());
    function.recipe = recipe;
    let function = vm.foreign(function);
    compile_function(vm, function)?;
    Ok(function.closure_over(vm, &places))
}
