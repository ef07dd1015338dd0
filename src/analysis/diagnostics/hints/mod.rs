//! Hints. A wrong hint costs a beginner more than none, so each needs good evidence.

mod definitions;
mod functions;
mod habits;
mod recursion;
mod variables;

use super::backtrace;
use crate::analysis::advice::Advice;
use crate::compiler::scope::{Binding, Scope};
use crate::data::error::{Fault, Incident};
use crate::data::heap::{Symbol, Value, sym};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::Kind;
use crate::text::spans;
use crate::text::spelling::nearest;
use crate::text::syntax::SyntaxNode;
pub use definitions::is_supplied;

/// The user's names that are known at the place of a mistake, and may have been meant.
#[derive(Default)]
pub struct Known {
    /// Each with its value, if the program is running.
    pub variables: Vec<(Value, Option<Value>)>,
    pub functions: Vec<Value>,
    /// A file beside the program's that defines the name which is unknown.
    pub unloaded_file: Option<String>,
}

impl Known {
    pub fn add_scope(&mut self, scope: Scope) {
        for (name, binding) in scope.bindings() {
            match binding {
                Binding::Variable(_) => self.variables.push((name, None)),
                Binding::Function(_) => self.functions.push(name),
                _ => {}
            }
        }
    }
}

/// A name that has no meaning where it is used.
struct Unknown<'a> {
    vm: &'a Vm,
    symbol: Value,
    /// In lower case.
    name: String,
    /// The innermost list around it.
    form: Option<SyntaxNode>,
    known: &'a Known,
}

/// For an incident in the calls that are running.
pub fn for_incident(vm: &mut Vm, incident: &Incident, site: Option<Site>) -> Option<Advice> {
    if let Some(hint) = recursion::for_exhaustion(vm, &incident.fault) {
        return Some(hint.into());
    }
    let mut known = Known::default();
    if let Some(call) = backtrace::calls(vm).next() {
        known
            .variables
            .extend(call.readings(vm).into_iter().map(|(name, value)| (name, Some(value))));
        let function = call.running.function();
        let recipe = function.as_ref().and_then(|function| function.recipe.as_ref());
        known.add_scope(recipe.map_or(Scope::default(), |recipe| Scope(recipe.environment.get())));
        if let Fault::AssignedTooLate { .. } = incident.fault {
            return Some(Advice::from(match call.function.kind {
                Kind::TopLevel => "only the variables of the call that has stopped can be set",
                _ => "a macro that is newer than this closure assigns it: make the closure again",
            }));
        }
    }
    for_mistake(vm, incident, site, &known)
}

/// For an incident that has happened at `site`, or that would.
pub fn for_mistake(
    vm: &Vm,
    incident: &Incident,
    site: Option<Site>,
    known: &Known,
) -> Option<Advice> {
    let form = site.and_then(|site| SyntaxNode::at(vm, site));
    let unknown = |symbol: Value| {
        let name = vm.name_of(symbol)?.to_lowercase();
        Some(Unknown { vm, symbol, name, form: form.clone(), known })
    };
    if let Fault::MissingSource { .. } | Fault::BadFile { .. } = incident.fault
        && let Some(advice) = form.as_ref().and_then(habits::for_backslashes)
    {
        return Some(advice);
    }
    if let Some(hint) = &incident.hint {
        return Some(hint.clone().into());
    }
    match incident.fault {
        Fault::UnboundVariable { name } => unknown(name)?.as_variable(),
        Fault::UndefinedFunction { name } if name.car() == sym::SETF => {
            Some(Advice::from(format!(
                "SETF cannot assign to a call of {}; it needs a variable, or a part of a list, an \
             array or a structure",
                vm.name_of(name.nth(1))?
            )))
        }
        Fault::UndefinedFunction { name } => unknown(name)?.as_function(),
        Fault::MacroAsFunction { name } | Fault::SpecialOperatorAsFunction { name } => {
            Some(habits::for_macro_as_function(vm.name_of(name)?).into())
        }
        Fault::TooFewArguments { .. } | Fault::TooManyArguments { .. } => {
            definitions::for_misfit_call(vm, incident.operator?).map(Advice::from)
        }
        Fault::WrongType { datum, ref expected } => {
            habits::for_argument(vm, incident.operator?, datum, expected).map(Advice::from)
        }
        _ => None,
    }
}

impl Unknown<'_> {
    fn shouted(&self) -> String {
        self.name.to_uppercase()
    }

    /// The symbol that a word of source stands for, if it has been read before.
    fn find(&self, word: &str) -> Option<Value> {
        self.vm.current_package().find(&word.to_uppercase()).map(|(symbol, _)| symbol)
    }

    /// The symbols that may mean something. Every earlier slip has left one that does not.
    fn accessible(&self) -> impl Iterator<Item = Value> {
        let standard = self.vm.packages.lisp.value();
        let has_meaning = |symbol: &Symbol| {
            symbol.package.get() == standard
                || symbol.function.get() != Value::UNBOUND
                || symbol.value.get() != Value::UNBOUND
        };
        let found = self.vm.current_package().accessible_where(has_meaning);
        found.into_iter().map(|(symbol, _)| symbol)
    }

    fn is_variable(&self, symbol: Value) -> bool {
        self.known.variables.iter().any(|(name, _)| *name == symbol)
            || self.vm.symbol(symbol).value.get() != Value::UNBOUND
    }

    fn names_variable(&self, word: &str) -> bool {
        self.find(word).is_some_and(|symbol| self.is_variable(symbol))
    }

    fn did_you_mean(&self, candidates: impl Iterator<Item = Value>) -> Option<Advice> {
        let others = candidates.filter(|other| *other != self.symbol);
        let names: Vec<&str> = others.filter_map(|other| self.vm.name_of(other)).collect();
        let name = self.vm.name_of(self.symbol)?;
        let with_stars =
            names.iter().copied().find(|other| other.trim_matches('*') == name.trim_matches('*'));
        let near = with_stars.or_else(|| nearest(name, names.iter().copied()))?;
        let hint = format!("did you mean {near}?");
        let word = self.form.as_ref().and_then(|form| spans::find_symbol(form, name));
        Some(match word {
            Some(word) if word.text() == name => word.advise(hint, word.replaced(near)),
            Some(word) => word.advise(hint, word.replaced(near.to_lowercase())),
            None => hint.into(),
        })
    }
}

pub fn is_function(vm: &Vm, symbol: Value) -> bool {
    let is_in_library = vm.symbol(symbol).package.get() == vm.packages.lisp.value()
        && crate::stdlib::library::holds_operator(vm.symbol(symbol).name());
    vm.symbol(symbol).function.get() != Value::UNBOUND
        || sym::is_special_operator(symbol)
        || is_in_library
}
