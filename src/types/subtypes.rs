//! `subtypep`, by Baker's method of witnesses.
//!
//! The two specifiers divide all objects into finitely many groups whose members
//! they treat alike. With a witness from every group, one type is within the other
//! exactly if each of its witnesses is.

use super::witnesses::witnesses;
use super::{Predicates, expand, is_subclass, named_class};
use crate::error::Result;
use crate::heap::Value;
use crate::objects::class::Metaclass;
use crate::objects::equality::equal;
use crate::vm::Vm;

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
