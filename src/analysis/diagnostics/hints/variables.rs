//! Hints for a variable that has no value.

use super::{Unknown, habits, is_function};
use crate::analysis::advice::Advice;
use crate::data::heap::{Flag, Value};
use crate::runtime::function::Function;
use crate::stdlib::bundle;
use crate::text::syntax::{DefinitionKind, SyntaxNode};

/// Standard functions whose names are more often meant as variables.
const NOUNS: &[&str] =
    &["count", "length", "list", "position", "string", "time", "values", "vector"];

impl Unknown<'_> {
    pub(super) fn as_variable(&self) -> Option<Advice> {
        let form = self.form.as_ref();
        let by_place =
            form.and_then(|form| self.unquoted_file(form).or_else(|| self.missing_comma(form)));
        (by_place.or_else(|| self.in_source(DefinitionKind::is_variable)))
            .or_else(|| self.by_name())
    }

    fn unquoted_file(&self, form: &SyntaxNode) -> Option<Advice> {
        let operator = form.operator();
        let name = form.element(1).filter(|name| name.is(&self.name))?;
        let hint = format!("the name needs a quote: ({operator} '{})", self.name);
        let is_file = matches!(&*operator, "load" | "require" | "compile-file");
        is_file.then(|| name.advise(hint, name.wrapped("'", "")))
    }

    /// For a macro's parameter that its template has with no comma.
    fn missing_comma(&self, form: &SyntaxNode) -> Option<Advice> {
        let called = self.find(&form.operator()).and_then(|operator| {
            let expander = Function::of(self.vm.symbol(operator).function.get().as_macro()?)?;
            SyntaxNode::at(self.vm, expander.site?)
        });
        let definition = called.unwrap_or_else(|| form.top_level());
        let parameters = definition.element(2).filter(|_| definition.operator() == "defmacro")?;
        parameters.words().find(|word| word.is(&self.name))?;
        let is_bare = |word: &SyntaxNode| {
            let mut prefixes = word.with_ancestors().map(|outer| outer.prefix().to_owned());
            let innermost = prefixes.find(|prefix| prefix.starts_with(['`', ',']));
            word.is(&self.name) && !word.is_head() && innermost.is_some_and(|prefix| prefix == "`")
        };
        let word = definition.words().find(is_bare)?;
        let hint = format!(
            "{} is a parameter of the macro {}, so on line {} it needs a comma: ,{}",
            self.shouted(),
            definition.element(1)?.text().to_uppercase(),
            word.line(),
            self.name
        );
        Some(word.advise(hint, word.wrapped(",", "")))
    }

    fn by_name(&self) -> Option<Advice> {
        let (vm, name) = (self.vm, &self.name);
        if vm.symbol(self.symbol).has(Flag::Special) {
            return Some("it is declared, but has not been given a value".into());
        }
        let locals = self.known.variables.iter().map(|(name, _)| *name);
        let globals =
            self.accessible().filter(|symbol| vm.symbol(*symbol).value.get() != Value::UNBOUND);
        if is_function(vm, self.symbol) && !NOUNS.contains(&&**name) {
            return Some(self.function_as_variable().into());
        }
        let line = self.form.as_ref().map(|form| form.span().first_line).unwrap_or_default();
        let by_habit = habits::for_word(name, &line).map(Advice::from);
        by_habit.or_else(|| self.did_you_mean(locals.chain(globals))).or_else(|| {
            let is_mark = bundle::installed(vm).bundle().marks.contains(&name.as_str());
            self.in_bundle(DefinitionKind::is_variable)
                .or_else(|| habits::for_arithmetic(name, |word| self.names_variable(word)))
                .or_else(|| {
                    is_mark.then(|| format!("if you mean the symbol itself, quote it: '{name}"))
                })
                .map(Advice::from)
        })
    }

    fn function_as_variable(&self) -> String {
        let (name, shouted) = (&self.name, self.shouted());
        let call = format!("({name} ...), with the parenthesis first");
        match self.vm.symbol(self.symbol).function.get().is_function() {
            true => format!("{shouted} is a function: call it as {call}, or pass it as #'{name}"),
            false => format!("{shouted} is an operator: write {call}"),
        }
    }
}
