//! Hints for an undefined function.

use super::{Unknown, habits, is_function};
use crate::analysis::advice::Advice;
use crate::text::syntax::DefinitionKind;

impl Unknown<'_> {
    pub(super) fn as_function(&self) -> Option<Advice> {
        let is_called = self.form.as_ref().is_some_and(|form| form.operator() == self.name);
        self.in_source(DefinitionKind::is_operator)
            .or_else(|| is_called.then(|| self.not_a_function()).flatten().map(Advice::from))
            .or_else(|| self.elsewhere())
    }

    fn not_a_function(&self) -> Option<String> {
        if self.is_variable(self.symbol) {
            let name = self.shouted();
            return Some(format!("{name} is a variable, but a parenthesis before a name calls it"));
        }
        habits::for_operator(&self.name)
            .or_else(|| habits::for_arithmetic(&self.name, |word| self.names_variable(word)))
    }

    fn elsewhere(&self) -> Option<Advice> {
        let defined = self.accessible().filter(|symbol| is_function(self.vm, *symbol));
        self.in_bundle(DefinitionKind::is_operator)
            .map(Advice::from)
            .or_else(|| self.did_you_mean(defined.chain(self.known.functions.iter().copied())))
    }
}
