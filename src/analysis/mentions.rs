//! What a name means at one place in a form, for an editor's references and renaming.
//!
//! A symbol has no position, and macros move it about. So the form is analysed with a stand-in at
//! that place. What the stand-in is taken for, and what was in scope there, is the answer.

use super::outline;
use crate::compiler::ir::VarId;
use crate::compiler::scope::{Namespace, Scope};
use crate::compiler::{self, Findings};
use crate::data::source::Site;
use crate::stdlib::loading::{read_source_form, source_stream};
use crate::stdlib::prelude::*;

const STAND_IN: &str = "%stand-in%";

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// A global function or macro.
    Function,
    /// A global variable.
    Variable,
    /// A local function or variable is made here. A macro may make several from one word.
    Binds { ids: Vec<VarId>, is_function: bool },
    /// The numbers are those of one top-level form.
    Local { id: VarId, is_function: bool },
    /// Quoted, or part of some macro's syntax.
    Data,
}

/// The meaning of `word` in the top-level form `before`, `word`, `after`. `None` if it is not a
/// symbol, or the form cannot be read.
pub fn meaning(vm: &mut Vm, [before, word, after]: [&str; 3]) -> Result<Option<Meaning>> {
    let text = format!("({word} {STAND_IN} {before}{STAND_IN}{after}\n)");
    let stream = source_stream(vm, "", text);
    let outcome = vm.with_bindings(&[(sym::HANDLER_CLUSTERS, Value::NIL)], |vm| {
        let (parts, _) = read_source_form(vm, stream)?;
        let (name, stand_in, form) = (parts.car(), parts.nth(1), parts.nth(2));
        name.is_symbol().then(|| analyse(vm, name, stand_in, form)).transpose()
    });
    // Only a stop is passed on, since half-typed code fails in all sorts of ways.
    outcome.or_else(|_| vm.poll().map(|()| None))
}

fn analyse(vm: &mut Vm, name: Value, stand_in: Value, form: Value) -> Result<Meaning> {
    let (site, mut findings) = (vm.sources.site_of(form), Findings::default());
    let tree = compiler::inspect(vm, form, site, &mut findings)?;
    let is_it =
        |own: Value| own == stand_in || own.is_symbol() && vm.name_behind(own).nth(1) == stand_in;
    let local = |scope: Scope, namespace| {
        let id = *scope.find(name, namespace)?.variable_mut()?;
        Some(Meaning::Local { id, is_function: namespace == Namespace::Function })
    };
    let variables = tree.variables.iter().enumerate().map(|(id, own)| (own.name, id));
    for (bound, is_function) in [(variables.collect(), false), (findings.local_functions, true)] {
        let ids: Vec<VarId> = bound.iter().filter(|own| is_it(own.0)).map(|own| own.1).collect();
        if !ids.is_empty() {
            return Ok(Meaning::Binds { ids, is_function });
        }
    }
    if let Some(call) = findings.function_uses.iter().find(|own| is_it(own.name)) {
        return Ok(local(call.scope, Namespace::Function).unwrap_or(Meaning::Function));
    }
    let mut uses = findings.variable_uses.iter().chain(&findings.assignments);
    if let Some(mention) = uses.find(|own| is_it(own.name)) {
        return Ok(local(mention.scope, Namespace::Variable).unwrap_or(Meaning::Variable));
    }
    let is_passed = |site: Site| {
        let outline = outline::of(vm, form, site, &tree);
        outline.is_some_and(|own| own.calls.iter().any(|(called, _)| called == STAND_IN))
    };
    let is_defined = findings.functions.keys().chain(&findings.may_define).any(|own| is_it(*own));
    Ok(match findings.variables.contains(&stand_in) {
        true => Meaning::Variable,
        false if is_defined || site.is_some_and(is_passed) => Meaning::Function,
        false => Meaning::Data,
    })
}
