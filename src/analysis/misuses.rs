//! Names that nothing defines, and calls with the wrong number of arguments.

use super::diagnostics::hints;
use super::meaning::arity_of;
use crate::compiler::{Findings, Use};
use crate::data::error::{Exit, Incident};
use crate::data::heap::Flag;
use crate::stdlib::prelude::*;
use crate::text::syntax::DefinitionKind;

/// A use of a global name, and the error that it would give.
pub struct Misuse<'f> {
    pub usage: &'f Use,
    pub incident: Incident,
}

impl Misuse<'_> {
    pub fn is_undefined(&self) -> bool {
        use Fault::{UnboundVariable, UndefinedFunction, Unsupported};
        matches!(
            self.incident.fault,
            UnboundVariable { .. } | UndefinedFunction { .. } | Unsupported { .. }
        )
    }
}

/// The uses in some `code` that do not fit the definitions of the whole `program`.
pub fn find<'f>(vm: &mut Vm, code: &'f Findings, program: &Findings) -> Result<Vec<Misuse<'f>>> {
    let mut found = Vec::new();
    for usage in &code.function_uses {
        if let Some(incident) = fault_of_call(vm, usage, program)? {
            found.push(Misuse { usage, incident });
        }
    }
    for usage in &code.variable_uses {
        if !is_variable(vm, usage.name, program) {
            let incident = Fault::UnboundVariable { name: usage.name }.into();
            found.push(Misuse { usage, incident });
        }
    }
    Ok(found)
}

fn is_variable(vm: &Vm, name: Value, program: &Findings) -> bool {
    program.has_unknown_loads
        || vm.symbol(name).value.get() != Value::UNBOUND
        || vm.symbol(name).has(Flag::Special)
        || program.variables.contains(&name)
        || program.local_specials.contains(&name)
        || hints::is_supplied(vm, name, DefinitionKind::is_variable)
}

fn fault_of_call(vm: &mut Vm, call: &Use, program: &Findings) -> Result<Option<Incident>> {
    let name = vm.name_behind(call.name);
    let mut arities = program.functions.get(&call.name).cloned().unwrap_or_default();
    if arities.is_empty() {
        let Some(function) = vm.definition(call.name, false)? else {
            let may_be_defined = program.has_unknown_loads
                || program.may_define.contains(&call.name)
                || hints::is_supplied(vm, name, DefinitionKind::is_operator);
            return Ok(match vm.symbol(call.name).has(Flag::LeftOut) {
                _ if may_be_defined => None,
                true => Some(Fault::Unsupported { name }.into()),
                false => Some(Fault::UndefinedFunction { name }.into()),
            });
        };
        arities.extend(arity_of(vm, function));
    }
    let Some(count) = call.count else { return Ok(None) };
    // With several definitions of one name, a call that fits any of them may be right.
    if arities.iter().any(|arity| arity.check(count).is_ok()) {
        return Ok(None);
    }
    let misfit = arities.last().and_then(|arity| arity.check(count).err());
    Ok(match misfit.map(|error| *error.in_operator(name).0) {
        Some(Exit::Fault(incident)) => Some(incident),
        _ => None,
    })
}
