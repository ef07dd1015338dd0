//! `subtypep`, by Baker's method of witnesses.
//!
//! The two specifiers divide all objects into finitely many groups whose members
//! they treat alike. With a witness from every group, one type is within the other
//! exactly if each of its witnesses is.

use super::witnesses::witnesses;
use super::{Predicates, expand, is_subclass, named_class, standard_name};
use crate::data::error::Result;
use crate::data::heap::{Handle, Value, sym};
use crate::data::objects::class::Metaclass;
use crate::data::objects::equality::{Test, equal};
use crate::data::objects::table::Table;
use crate::runtime::Vm;

const MOST_REMEMBERED_PARTS: usize = 32;
const MOST_REMEMBERED_ANSWERS: usize = 4096;

/// Whether every object of the type `narrow` is of the type `wide`. `None` if that
/// depends on what a `satisfies` predicate does.
pub fn is_subtype(vm: &mut Vm, narrow: Value, wide: Value) -> Result<Option<bool>> {
    let (narrow, wide) = (expand(vm, narrow)?, expand(vm, wide)?);
    if let (Some(class), Some(other)) = (named_class(vm, narrow), named_class(vm, wide))
        && class.metaclass != Metaclass::BuiltIn
    {
        // A class that lacks a superclass so far is only known to be within itself.
        return Ok(Some(
            class.precedence(vm).map_or(class == other, |_| is_subclass(vm, class, other)),
        ));
    }
    let mut budget = MOST_REMEMBERED_PARTS;
    if !is_fixed(vm, narrow, &mut budget) || !is_fixed(vm, wide, &mut budget) {
        return compare_witnesses(vm, narrow, wide);
    }
    let (question, answers) = (vm.cons(narrow, wide), remembered_answers(vm));
    if let Some(answer) = answers.get(vm, question)? {
        return Ok(Some(answer.is_true()));
    }
    let answer = compare_witnesses(vm, narrow, wide)?;
    if let Some(answer) = answer.filter(|_| answers.len() < MOST_REMEMBERED_ANSWERS) {
        let question = vm.call_library("COPY-TREE", &[question])?;
        answers.insert(vm, question, answer.into())?;
    }
    Ok(answer)
}

/// Whether a specifier is small, and made only of what no definition can change.
fn is_fixed(vm: &Vm, part: Value, budget: &mut usize) -> bool {
    if !part.is_cons() {
        return part.is_number() || part.as_char().is_some() || standard_name(vm, part).is_some();
    }
    *budget = budget.saturating_sub(1);
    *budget > 0 && is_fixed(vm, part.car(), budget) && is_fixed(vm, part.cdr(), budget)
}

/// Making witnesses is slow, and `make-array` and `coerce` ask the same few questions.
fn remembered_answers(vm: &Vm) -> Handle<Table> {
    vm.property(sym::TYPEP, sym::EQUAL).and_then(Value::foreign).unwrap_or_else(|| {
        let answers = vm.foreign(Table::new(Test::Equal));
        vm.set_property(sym::TYPEP, sym::EQUAL, answers.value());
        answers
    })
}

fn compare_witnesses(vm: &mut Vm, narrow: Value, wide: Value) -> Result<Option<bool>> {
    let mut answer = Some(true);
    for witness in witnesses(vm, &[narrow, wide])? {
        let mut escapes = |surely: bool| -> Result<bool> {
            Ok(Predicates::Favouring(!surely).test(vm, witness, narrow)?
                && !Predicates::Favouring(surely).test(vm, witness, wide)?)
        };
        if escapes(false)? {
            if escapes(true)? {
                return Ok(Some(false));
            }
            answer = None;
        }
    }
    Ok(if answer.is_none() && equal(vm, narrow, wide)? { Some(true) } else { answer })
}
