//! Hints that point to a name's definition: one that has not been evaluated, or that does not fit.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::Unknown;
use crate::analysis::advice::Advice;
use crate::analysis::misplaced;
use crate::data::heap::Value;
use crate::runtime::Vm;
use crate::runtime::function::Function;
use crate::stdlib::bundle::{self, BundledFile};
use crate::text::syntax::{self, DefinitionKind, SyntaxNode};

/// How many of the texts that were read last are searched for a definition.
const MOST_SOURCES: usize = 50;

/// Tells the definitions of functions from those of variables.
pub type IsWanted = fn(DefinitionKind) -> bool;

/// What the bundled files define, by name.
#[derive(Default)]
struct BundledDefinitions(OnceCell<FxHashMap<String, Vec<(DefinitionKind, BundledFile)>>>);

/// The bundled files that define a name, which is in lower case.
fn defining_files(vm: &Vm, name: &str, is_wanted: IsWanted) -> Vec<BundledFile> {
    let part = vm.plain_part::<BundledDefinitions>();
    let by_name = part.0.get_or_init(|| {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in bundle::files(vm) {
            for found in syntax::parse(file.text).definitions() {
                by_name.entry(found.name).or_default().push((found.kind, file));
            }
        }
        by_name
    });
    let definitions = by_name.get(name).into_iter().flatten();
    definitions.filter(|(kind, _)| is_wanted(*kind)).map(|(_, file)| *file).collect()
}

/// Whether a file of the bundle defines the name, and a program may use it without loading that.
pub fn is_supplied(vm: &Vm, symbol: Value, is_wanted: IsWanted) -> bool {
    let Some(name) = vm.name_of(symbol) else { return false };
    defining_files(vm, &name.to_lowercase(), is_wanted).iter().any(|file| file.is_assumed)
}

/// For a call that does not fit the parameters of a function that the user has defined.
pub fn for_misfit_call(vm: &Vm, name: Value) -> Option<String> {
    let function = Function::of(vm.symbol(vm.symbol_behind(name)?).function.get())?;
    let definition = SyntaxNode::at(vm, function.site?)?;
    let parameters = definition.element(2).filter(|_| definition.operator() == "defun")?;
    let (source, line) = (&definition.source.name, parameters.line());
    Some(format!("its parameters are {}, at {source}:{line}", parameters.excerpt()))
}

impl Unknown<'_> {
    pub(super) fn in_bundle(&self, is_wanted: IsWanted) -> Option<String> {
        let load = |file: &BundledFile| format!("(load '{})", file.name.trim_end_matches(".lisp"));
        let mut loads: Vec<String> =
            defining_files(self.vm, &self.name, is_wanted).iter().map(load).collect();
        loads.dedup();
        let description = bundle::installed(self.vm).bundle().description;
        (!loads.is_empty())
            .then(|| format!("it is in {description}; first run {}", loads.join(" or ")))
    }

    /// For a definition that another has swallowed, that is further down this file, or that is in
    /// a file which is not loaded.
    pub(super) fn in_source(&self, is_wanted: IsWanted) -> Option<Advice> {
        let here = self.form.as_ref()?;
        if let Some(advice) = self.swallowed(is_wanted) {
            return Some(advice);
        }
        let mut definitions = self.definitions_in(&SyntaxNode::root(&here.source), is_wanted);
        if let Some(later) = definitions.find(|form| form.range.start > here.range.start) {
            return Some(format!("it is not defined until line {}", later.line()).into());
        }
        let file = self.known.unloaded_file.as_ref()?;
        Some(format!("it is defined in {file}, which is not loaded: add (load {file:?})").into())
    }

    fn definitions_in(
        &self,
        root: &SyntaxNode,
        is_wanted: IsWanted,
    ) -> impl Iterator<Item = SyntaxNode> + use<'_> {
        let all = root.definitions();
        all.filter(move |found| found.name == self.name && is_wanted(found.kind))
            .map(|found| found.form)
    }

    fn swallowed(&self, is_wanted: IsWanted) -> Option<Advice> {
        let definition = (self.vm.sources.latest(MOST_SOURCES).iter())
            .filter(|source| !source.is_bundled())
            .find_map(|source| self.definitions_in(&SyntaxNode::root(source), is_wanted).next())?;
        let outer = definition.top_level();
        if outer == definition || outer.operator() != "defun" {
            return None;
        }
        let hint = format!(
            "its definition, at {}:{}, is inside that of {}, and so has not been run",
            definition.source.name,
            definition.line(),
            outer.element(1)?.text().to_uppercase()
        );
        let mut suspects = misplaced::find(&definition).into_iter();
        let Some(misplaced) = suspects.find(|suspect| suspect.strays.contains(&definition)) else {
            return Some(hint.into());
        };
        let advice = misplaced.advice();
        Some(Advice { hint: format!("{hint}; {}", advice.hint), ..advice })
    }
}
