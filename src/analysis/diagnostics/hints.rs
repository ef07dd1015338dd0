//! Hints. A wrong hint costs a beginner more than none, so each needs good evidence.

use super::habits;
use crate::compiler::scope::{Binding, Namespace, Scope};
use crate::data::error::{Fault, Incident};
use crate::data::heap::{Value, sym};
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::stdlib::bundle::{self, Shelf};
use crate::text::reader::scan::{self, Kind};
use crate::text::spelling::nearest;

pub const VARIABLE_DEFINERS: &[&str] = &["defvar", "defparameter", "defconstant"];
pub const FUNCTION_DEFINERS: &[&str] = &["defun", "defmacro"];

pub(super) fn for_incident(vm: &Vm, incident: &Incident, site: Option<Site>) -> Option<String> {
    let function =
        vm.frames().filter_map(|frame| frame.function()).find(|function| !function.is_library);
    let source = function.map_or(Value::NIL, |function| function.source.get());
    match incident.fault {
        Fault::UnboundVariable { name } => for_variable(vm, name, site, &symbols_in(source)),
        Fault::UndefinedFunction { name } => {
            let scope = function
                .and_then(|function| Some(Scope(function.recipe.as_ref()?.environment.get())));
            for_function(vm, name, site, scope.unwrap_or_default(), &[])
        }
        Fault::StackOverflow => {
            Some("check that there is a base case, and that each call gets closer to it".to_owned())
        }
        Fault::WrongType { datum, ref expected } => {
            habits::for_argument(vm, incident.operator?, datum, expected)
        }
        _ => None,
    }
}

/// The symbols in a piece of code.
fn symbols_in(code: Value) -> Vec<Value> {
    let (mut pending, mut symbols) = (vec![code], Vec::new());
    for _ in 0..10_000 {
        match pending.pop() {
            Some(symbol) if symbol.is_symbol() => symbols.push(symbol),
            Some(cons) if cons.is_cons() => pending.extend([cons.cdr(), cons.car()]),
            _ => {}
        }
    }
    symbols
}

/// The text around a site, in lower case.
struct Surroundings {
    text: String,
    offset: usize,
}

impl Surroundings {
    fn of(vm: &Vm, site: Option<Site>) -> Option<Surroundings> {
        vm.sources
            .find(site?)
            .map(|(source, offset)| Surroundings { text: source.text.to_ascii_lowercase(), offset })
    }

    /// The elements of the list that opens at `start`.
    fn words(&self, start: usize) -> Vec<&str> {
        scan::elements(&self.text, start).map(|range| &self.text[range]).collect()
    }

    /// The line of the site.
    fn line(&self) -> &str {
        let start = self.text[..self.offset].rfind('\n').map_or(0, |newline| newline + 1);
        self.text[start..].lines().next().unwrap_or_default()
    }

    /// Where the lists that enclose the site open, outermost first.
    fn enclosing(&self) -> Vec<usize> {
        let mut open = Vec::new();
        for token in
            scan::tokens(&self.text, 0).take_while(|token| token.range.start <= self.offset)
        {
            match token.kind {
                Kind::Open => open.push(token.range.start),
                Kind::Close => drop(open.pop()),
                _ => {}
            }
        }
        open
    }

    /// Whether the site is in the bindings of a `let` that has already bound `name`.
    fn needs_let_star(&self, name: &str) -> bool {
        self.enclosing().windows(2).any(|pair| {
            let is_bindings = self.words(pair[0]).first() == Some(&"let")
                && scan::elements(&self.text, pair[0])
                    .nth(1)
                    .is_some_and(|second| second.start == pair[1]);
            let mut earlier = scan::elements(&self.text, pair[1])
                .take_while(|binding| binding.end <= self.offset);
            is_bindings && earlier.any(|binding| self.words(binding.start).first() == Some(&name))
        })
    }

    /// The line of a definition of `name` further down in the file.
    fn later_definition(&self, definers: &[&str], name: &str) -> Option<usize> {
        let start = definers
            .iter()
            .find_map(|definer| find_definition(&self.text[self.offset..], definer, name))?;
        Some(self.text[..self.offset + start].matches('\n').count() + 1)
    }
}

fn find_definition(text: &str, definer: &str, name: &str) -> Option<usize> {
    let heading = format!("({definer} {name}");
    text.match_indices(&heading)
        .map(|(start, _)| start)
        .find(|start| text[start + heading.len()..].starts_with([' ', '\n', '\t', '(', ')']))
}

fn bundled_definition(vm: &Vm, definers: &[&str], name: &str) -> Option<String> {
    let available = bundle::files(vm).into_iter().filter(|file| file.is_suggested);
    let files: Vec<&str> = available
        .filter(|file| {
            definers.iter().any(|definer| find_definition(file.text, definer, name).is_some())
        })
        .map(|file| file.name)
        .collect();
    let loads: Vec<String> =
        files.iter().map(|file| format!("(load '{})", file.trim_end_matches(".lisp"))).collect();
    let description = vm.plain_part::<Shelf>().bundle().description;
    (!loads.is_empty()).then(|| format!("it is in {description}; first run {}", loads.join(" or ")))
}

/// Whether a suggested file of the bundle defines the name, so that a program may use it unloaded.
pub fn is_supplied(vm: &Vm, name: Value, definers: &[&str]) -> bool {
    vm.name_of(name)
        .is_some_and(|name| bundled_definition(vm, definers, &name.to_lowercase()).is_some())
}

fn is_function(vm: &Vm, symbol: Value) -> bool {
    let is_in_library = vm.symbol(symbol).package.get() == vm.packages.lisp.value()
        && crate::stdlib::library::holds_operator(vm.symbol(symbol).name());
    vm.symbol(symbol).function.get() != Value::UNBOUND
        || sym::is_special_operator(symbol)
        || is_in_library
}

fn did_you_mean(vm: &Vm, name: Value, candidates: impl Iterator<Item = Value>) -> Option<String> {
    let names: Vec<&str> =
        candidates.filter(|other| *other != name).filter_map(|other| vm.name_of(other)).collect();
    let name = vm.name_of(name)?;
    let with_stars =
        names.iter().copied().find(|other| other.trim_matches('*') == name.trim_matches('*'));
    with_stars
        .or_else(|| nearest(name, names.iter().copied()))
        .map(|near| format!("did you mean {near}?"))
}

/// The symbol that a word of source stands for, if it has been read before.
fn find(vm: &Vm, word: &str) -> Option<Value> {
    vm.current_package().find(&word.to_uppercase()).map(|(symbol, _)| symbol)
}

fn accessible(vm: &Vm) -> impl Iterator<Item = Value> {
    vm.current_package().accessible().into_iter().map(|(symbol, _)| symbol)
}

/// For a variable with no value. `nearby` are the names that it may be a misspelling of.
pub fn for_variable(
    vm: &Vm,
    variable: Value,
    site: Option<Site>,
    nearby: &[Value],
) -> Option<String> {
    let name = vm.name_of(variable)?.to_lowercase();
    let around = Surroundings::of(vm, site);
    let words = around.as_ref().map_or(Vec::new(), |around| around.words(around.offset));
    if let ["load" | "require" | "compile-file", argument, ..] = words[..]
        && argument == name
    {
        return Some(format!("the name needs a quote: ({} '{name})", words[0]));
    }
    if around.as_ref().is_some_and(|around| around.needs_let_star(&name)) {
        return Some(format!(
            "the bindings of a LET cannot see each other; use LET* to refer to {} here",
            name.to_uppercase()
        ));
    }
    if let Some(line) =
        around.as_ref().and_then(|around| around.later_definition(VARIABLE_DEFINERS, &name))
    {
        return Some(format!("it is not defined until line {line}"));
    }
    if vm.symbol(variable).has(crate::data::heap::Flag::Special) {
        return Some("it is declared, but has not been given a value".to_owned());
    }
    let is_variable = |symbol: &Value| !vm.is_library_symbol(*symbol) && !is_function(vm, *symbol);
    let globals = accessible(vm).filter(|symbol| vm.symbol(*symbol).value.get() != Value::UNBOUND);
    if is_function(vm, variable) && !matches!(variable, sym::LIST | sym::LENGTH) {
        let takes_function = words.first().is_some_and(|operator| {
            ["map", "reduce", "apply", "funcall", "sort", "-if", "some", "every"]
                .iter()
                .any(|part| operator.contains(part))
        });
        return Some(match words.first() {
            Some(&"cond") => {
                format!("the test of a clause needs its own parentheses: (({name} ...) ...)")
            }
            _ if takes_function => format!("to pass the function, write #'{name}"),
            _ => format!(
                "{} is a function: call it as ({name} ...), with the parenthesis first, or pass \
                 it as #'{name}",
                name.to_uppercase()
            ),
        });
    }
    let is_nearby = |word: &str| find(vm, word).is_some_and(|symbol| nearby.contains(&symbol));
    habits::for_word(&name, around.as_ref().map_or("", Surroundings::line))
        .map(str::to_owned)
        .or_else(|| {
            did_you_mean(vm, variable, nearby.iter().copied().filter(is_variable).chain(globals))
        })
        .or_else(|| bundled_definition(vm, VARIABLE_DEFINERS, &name))
        .or_else(|| habits::for_arithmetic(&name, is_nearby))
        .or_else(|| {
            (vm.plain_part::<Shelf>().bundle().marks.contains(&name.as_str()))
                .then(|| format!("if you mean the symbol itself, quote it: '{name}"))
        })
}

/// For an undefined function. `others` are functions that are known but not defined yet.
pub fn for_function(
    vm: &Vm,
    function: Value,
    site: Option<Site>,
    scope: Scope,
    others: &[Value],
) -> Option<String> {
    if function.car() == sym::SETF {
        return Some(format!(
            "SETF cannot assign to a call of {}; it needs a variable, or a part of a list, an \
             array or a structure",
            vm.name_of(function.nth(1))?
        ));
    }
    let name = vm.name_of(function)?.to_lowercase();
    let around = Surroundings::of(vm, site);
    let words = around.as_ref().map_or(Vec::new(), |around| around.words(around.offset));
    let is_call = words.first() == Some(&name.as_str());
    if let Some(line) =
        around.as_ref().and_then(|around| around.later_definition(FUNCTION_DEFINERS, &name))
    {
        return Some(format!("it is not defined until line {line}"));
    }
    let is_variable = |symbol: Value| {
        matches!(scope.find(symbol, Namespace::Variable), Some(Binding::Variable(_)))
            || vm.symbol(symbol).value.get() != Value::UNBOUND
    };
    if is_call && is_variable(function) {
        return Some(match words[1..] {
            [] => format!(
                "{} is a variable: remove the parentheses around it, or call its value with \
                 (funcall {name})",
                name.to_uppercase()
            ),
            ["+" | "-" | "*" | "/" | "<" | ">" | "=" | "<=" | ">=", ..] => {
                format!("in Lisp the operator comes first: ({} {name} ...)", words[1])
            }
            _ => format!(
                "{} is a variable: to call the function that it holds, write (funcall {name} ...)",
                name.to_uppercase()
            ),
        });
    }
    let habit = habits::for_operator(&name)
        .or_else(|| habits::for_arithmetic(&name, |word| find(vm, word).is_some_and(is_variable)));
    if is_call && habit.is_some() {
        return habit;
    }
    let local = scope
        .bindings()
        .filter(|(_, binding)| matches!(binding, Binding::Function(_)))
        .map(|(name, _)| name);
    let functions = accessible(vm)
        .filter(|symbol| is_function(vm, *symbol))
        .chain(local)
        .chain(others.iter().copied());
    let is_bare_word = |word: &&str| find(vm, word).is_some_and(|symbol| !is_variable(symbol));
    // Where none of the "arguments" has a value either, the list is surely data.
    if is_call && words.len() > 1 && words[1..].iter().all(is_bare_word) {
        return Some(format!(
            "if this list is data, quote it: '({})",
            words.iter().take(8).copied().collect::<Vec<_>>().join(" ")
        ));
    }
    bundled_definition(vm, FUNCTION_DEFINERS, &name)
        .or_else(|| did_you_mean(vm, function, functions))
}
