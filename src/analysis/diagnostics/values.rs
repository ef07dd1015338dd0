//! The values of the variables that a form mentions.

use super::backtrace;
use crate::data::error::diagnostic::Reading;
use crate::data::heap::Value;
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::text::printer;
use crate::text::syntax::SyntaxNode;

const MOST_SHOWN: usize = 6;
const WIDTH: usize = 70;

pub(super) fn in_running_form(vm: &mut Vm, site: Site) -> Vec<Reading> {
    let call =
        backtrace::calls(vm).take(1000).find(|call| call.running.origin().site == Some(site));
    match (call.map(|call| call.readings(vm)), SyntaxNode::at(vm, site)) {
        (Some(locals), Some(form)) => [asserted(vm, &form), in_form(vm, &form, &locals)].concat(),
        _ => Vec::new(),
    }
}

/// The values that `form` has compared, if it is an `assert` that has failed.
fn asserted(vm: &mut Vm, form: &SyntaxNode) -> Vec<Reading> {
    let pairs = vm.symbol(vm.system_symbol("*ASSERTED-VALUES*")).value.get();
    let mut readings = Vec::new();
    for pair in pairs.items() {
        if let Some(part) = SyntaxNode::of(vm, pair.car()).filter(|part| form.holds(part)) {
            let value = printer::brief(vm, pair.cdr(), WIDTH);
            readings.push(Reading { name: part.excerpt(), value });
        }
    }
    readings
}

/// `locals` are the lexical variables there, innermost first.
pub fn in_form(vm: &mut Vm, form: &SyntaxNode, locals: &[(Value, Value)]) -> Vec<Reading> {
    let mut found: Vec<(Value, Value)> = Vec::new();
    for word in form.words().filter(|word| !word.is_head()).take(1000) {
        let name = word.text().to_uppercase();
        let local = locals.iter().find(|(local, _)| vm.name_of(*local) == Some(&name)).copied();
        let global = || {
            let (symbol, _) = vm.current_package().find(&name)?;
            let value = vm.symbol(symbol).value.get().bound()?;
            (!vm.is_library_symbol(symbol)).then_some((symbol, value))
        };
        found.extend(local.or_else(global).filter(|variable| !found.contains(variable)));
    }
    found
        .into_iter()
        .take(MOST_SHOWN)
        .map(|(name, value)| reading(vm, name, value, WIDTH))
        .collect()
}

pub fn reading(vm: &mut Vm, name: Value, value: Value, width: usize) -> Reading {
    Reading { name: printer::brief(vm, name, width), value: printer::brief(vm, value, width) }
}
