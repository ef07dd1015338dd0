//! Backquote. The reader leaves `(backquote x)`, `(unquote x)` and `(splice x)` in place.

use super::Call;
use super::{form, literal_value, macros, quoted};
use crate::data::error::{Fault, Result};
use crate::data::heap::{ListEnd, Value, sym};
use crate::runtime::Vm;

macros!(
    /// What `` `template `` reads as.
    #[lisp("BACKQUOTE")]
    fn backquote(vm: &mut Vm, _call: Call, template: Value) -> Result<Value> {
        expand(vm, template)
    }

    /// What `,form` reads as.
    #[lisp("UNQUOTE")]
    fn unquote(_vm: &mut Vm, _call: Call, _form: Value) -> Result<Value> {
        Err(Fault::CommaInCode.raise())
    }
);

fn marker(form: Value) -> Option<Value> {
    let is_marked =
        matches!(form.car(), sym::BACKQUOTE | sym::UNQUOTE | sym::SPLICE | sym::NSPLICE);
    (is_marked && form.cdr().is_cons()).then(|| form.car())
}

/// Whether an enclosing backquote will turn this form into any number of forms, as in `,,@x`.
fn splices(form: Value) -> bool {
    let inside = std::iter::successors(Some(form), |form| {
        (marker(*form) == Some(sym::UNQUOTE)).then(|| form.nth(1))
    });
    inside.take(100).any(|form| matches!(marker(form), Some(sym::SPLICE | sym::NSPLICE)))
}

fn has_comma(vm: &Vm, template: Value) -> Result<bool> {
    vm.descend()?;
    let parts = match (template.as_simple_vector(), template.measure()) {
        (Some(items), _) => items.iter().map(|item| item.get()).collect(),
        (_, (0, _) | (_, ListEnd::Circular)) => Vec::new(),
        _ if template.conses().any(|cons| marker(cons.into()).is_some()) => return Ok(true),
        (_, (_, ListEnd::Dotted(end))) => template.items().chain([end]).collect(),
        _ => template.items().collect::<Vec<Value>>(),
    };
    parts.into_iter().try_fold(false, |found, part| Ok(found || has_comma(vm, part)?))
}

/// A form that builds `template`. An inner backquote is expanded first.
fn expand(vm: &Vm, template: Value) -> Result<Value> {
    if !has_comma(vm, template)? {
        return Ok(if literal_value(vm, template) == Some(template) {
            template
        } else {
            quoted(vm, template)
        });
    }
    match (marker(template), template.as_simple_vector()) {
        (Some(sym::UNQUOTE), _) => Ok(template.nth(1)),
        (Some(sym::BACKQUOTE), _) => expand(vm, expand(vm, template.nth(1))?),
        (Some(_), _) => Err(Fault::MisplacedSplice.raise().in_operator(Value::NIL)),
        (_, Some(items)) => {
            let list = expand(vm, vm.list_of(items.iter().map(|item| item.get())))?;
            Ok(form!(vm, "(apply (function (%builtin vector)) ,list)", list))
        }
        _ => expand_list(vm, template),
    }
}

fn expand_list(vm: &Vm, template: Value) -> Result<Value> {
    let items: Vec<Value> = template
        .conses()
        .take_while(|cons| marker((*cons).into()).is_none())
        .map(|cons| cons.car())
        .collect();
    let mut tail = expand(vm, template.skip(items.len()))?;
    if splices(tail) {
        tail = form!(vm, "(append ,tail)", tail);
    }
    // Single elements wait here, last first, to be put in front of the tail by one call.
    let mut singles = Vec::new();
    for item in items.into_iter().rev() {
        let piece = match marker(item) {
            Some(sym::SPLICE | sym::NSPLICE) => item.nth(1),
            _ if splices(item) && splices(item.nth(1)) => {
                form!(vm, "(list ,forms)", forms = item.nth(1))
            }
            _ => {
                singles.push(expand(vm, item)?);
                continue;
            }
        };
        tail = match prepended(vm, &mut singles, tail) {
            Value::NIL if !splices(piece) => piece,
            Value::NIL => form!(vm, "(append ,piece)", piece),
            tail => form!(vm, "(append ,piece ,tail)", piece, tail),
        };
    }
    Ok(prepended(vm, &mut singles, tail))
}

fn prepended(vm: &Vm, reversed: &mut Vec<Value>, tail: Value) -> Value {
    let items: Vec<Value> = reversed.drain(..).rev().collect();
    match (items.len(), tail) {
        (0, _) => tail,
        (_, Value::NIL) => form!(vm, "(list ,@items)", items),
        (1, _) => form!(vm, "(cons ,@items ,tail)", items, tail),
        _ => form!(vm, "(list* ,@items ,tail)", items, tail),
    }
}
