//! Hints for an undefined function.

use super::{Unknown, habits, is_function};
use crate::analysis::advice::Advice;
use crate::analysis::meaning::arity_of;
use crate::text::syntax::{DefinitionKind, SyntaxNode};

impl Unknown<'_> {
    pub(super) fn as_function(&self) -> Option<Advice> {
        let call = self.form.as_ref().filter(|form| form.operator() == self.name);
        self.in_source(DefinitionKind::is_operator).or_else(|| match call {
            Some(call) if self.is_variable(self.symbol) => {
                self.grouped_arguments(call).or_else(|| Some(self.variable_as_function().into()))
            }
            _ => {
                call.and_then(|_| self.not_a_call()).map(Advice::from).or_else(|| self.elsewhere())
            }
        })
    }

    /// For `(larger (left right))`, where `larger` takes two arguments.
    fn grouped_arguments(&self, group: &SyntaxNode) -> Option<Advice> {
        let call = group.enclosing().next()?;
        let function = self.vm.symbol(self.find(&call.operator())?).function.get();
        let (arity, given) = (arity_of(self.vm, function)?, call.elements().count() - 1);
        let ungrouped = given - 1 + group.elements().count();
        let hint = format!(
            "the arguments of {} have no parentheses of their own around them",
            call.operator().to_uppercase()
        );
        let (start, end) = (group.range.start, group.range.end);
        let edits = vec![(start..start + 1, String::new()), (end - 1..end, String::new())];
        (arity.check(given).is_err() && arity.check(ungrouped).is_ok())
            .then(|| group.advise(hint, edits))
    }

    fn variable_as_function(&self) -> String {
        let (name, words) = (&self.name, self.words());
        let local = self.known.variables.iter().find(|(local, _)| *local == self.symbol);
        let value = local.map_or(self.vm.symbol(self.symbol).value.get().bound(), |local| local.1);
        let is_callable = value
            .map(|value| value.is_function() || (value.is_symbol() && is_function(self.vm, value)));
        let remedy = match (words.get(1).map(String::as_str), is_callable) {
            (Some(operator @ ("+" | "-" | "*" | "/" | "<" | ">" | "=" | "<=" | ">=")), _) => {
                return format!("in Lisp the operator comes first: ({operator} {name} ...)");
            }
            (None, Some(false)) => "remove the parentheses around it".to_owned(),
            (None, None) => {
                format!("remove the parentheses around it, or call its value with (funcall {name})")
            }
            (Some(_), Some(false)) => format!("to make a list, write (list {name} ...)"),
            _ => format!("to call the function that it holds, write (funcall {name} ...)"),
        };
        format!("{} is a variable: {remedy}", self.shouted())
    }

    fn not_a_call(&self) -> Option<String> {
        let words = self.words();
        // A name between stars is meant as a variable, whether or not there is one.
        let is_bare_word = |word: &String| {
            !word.starts_with('*') && self.find(word).is_some_and(|word| !self.is_variable(word))
        };
        habits::for_operator(&self.name)
            .or_else(|| habits::for_arithmetic(&self.name, |word| self.names_variable(word)))
            .or_else(|| {
                // Where none of the "arguments" has a value either, the list is surely data.
                let list = self.form.as_ref()?.excerpt();
                (words.len() > 1 && words[1..].iter().all(is_bare_word))
                    .then(|| format!("if this list is data, quote it: '{list}"))
            })
    }

    fn elsewhere(&self) -> Option<Advice> {
        let defined = self.accessible().filter(|symbol| is_function(self.vm, *symbol));
        self.in_bundle(DefinitionKind::is_operator)
            .map(Advice::from)
            .or_else(|| self.did_you_mean(defined.chain(self.known.functions.iter().copied())))
    }
}
